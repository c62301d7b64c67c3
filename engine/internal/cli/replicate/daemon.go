// Package replicate holds consul-replicate 0.4.0 and consul-template 0.25.0. They are ordinary
// clients, and share their flags, their log and the way they watch Consul.
package replicate

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
)

// The real programs' exit statuses.
const (
	statusInterrupted = 12
	statusBadFlags    = 13
	statusRunnerError = 14
	statusBadConfig   = 15
)

const startUp = 20 * time.Millisecond

// errReload ends the work of a daemon that is to begin it again.
var errReload = errors.New("reloading")

// configError is a mistake in the settings, which has an exit status of its own.
type configError struct{ error }

func (c configError) Unwrap() error { return c.error }

// options are the settings that both programs have.
type options struct {
	address, token string
	maxStale       time.Duration
	retry          client.RetryPolicy
	once           bool
	logLevel       string
}

// daemon is one process of either program.
type daemon struct {
	*shell.Process
	options
	dial  client.ConsulDialer
	bus   *record.Bus
	flags *flag.FlagSet
	// configure, if set, reads what the flags name, at the start and at each reload.
	configure func() error
	// onData, if set, hears of each view that has new data.
	onData func(*view)
	level  int
	// pace is the least time that a view spends on each answer.
	pace   time.Duration
	views  []*view
	viewOf map[dependency]*view
	news   bool // some view has data that the runner has not seen
	err    error
}

func levels() []string { return []string{"TRACE", "DEBUG", "INFO", "WARN", "ERR"} }

func newDaemon(p *shell.Process, dial client.ConsulDialer, bus *record.Bus) *daemon {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	d := &daemon{Process: p, dial: dial, bus: bus, flags: flags, viewOf: map[dependency]*view{}}
	d.level = slices.Index(levels(), "WARN")
	token, retry := cmp.Or(p.Getenv("CONSUL_TOKEN"), p.Getenv("CONSUL_HTTP_TOKEN")), client.DefaultRetryPolicy()
	flags.SetOutput(io.Discard)
	flags.StringVar(&d.address, "consul-addr", p.Getenv("CONSUL_HTTP_ADDR"), "the agent, by address or name")
	flags.StringVar(&d.token, "consul-token", token, "the ACL token")
	flags.DurationVar(&d.maxStale, "max-stale", 2*time.Second,
		"how long ago a server may have heard from its leader; 0s asks the leader")
	flags.BoolVar(&d.once, "once", false, "do the work once, and exit")
	flags.StringVar(&d.logLevel, "log-level", "WARN", "what to log (warn by default): trace, debug, info, warn or err")
	flags.BoolVar(&d.retry.Enabled, "consul-retry", retry.Enabled, "make a query again if it fails (default: true)")
	flags.IntVar(&d.retry.Attempts, "consul-retry-attempts", retry.Attempts, "how often; 0 is for ever (default: 12)")
	flags.DurationVar(&d.retry.Backoff, "consul-retry-backoff", retry.Backoff,
		"the first delay, which doubles (default: 250ms)")
	flags.DurationVar(&d.retry.MaxBackoff, "consul-retry-max-backoff", retry.MaxBackoff,
		"the longest delay (default: 1m)")
	return d
}

// run parses the flags, and then has work go on until it ends or the process is killed.
func (d *daemon) run(work func(client.Consul) error) int {
	d.Task.Sleep(startUp)
	d.HandleSignals(d.handleSignal)
	switch err := d.flags.Parse(d.Args[1:]); {
	case errors.Is(err, flag.ErrHelp):
		d.Printf("Usage: %s [options]\n\n", d.Args[0])
		d.flags.VisitAll(func(f *flag.Flag) { d.Printf("  -%-26s%s\n", f.Name, f.Usage) })
		return 0
	case err != nil:
		d.Errorf("%v\n", err)
		d.ReportRefusal(refusal.Mark(err))
		if refusal.UnknownFlag(d.flags, d.Args[1:]) {
			d.Errorf("Raftarium has only the flags that `%s -help` lists.\n", d.Args[0])
		}
		return statusBadFlags
	case d.flags.NArg() > 0:
		d.Errorf("cli: extra args: %q\n", d.flags.Args())
		return statusBadFlags
	}
	defer d.stopViews()
	err := d.serve(work)
	if err == nil {
		return 0
	}
	d.ReportRefusal(err)
	d.logf("ERR", "(cli) %v", err)
	if _, isConfig := errors.AsType[configError](err); isConfig {
		return statusBadConfig
	}
	return statusRunnerError
}

func (d *daemon) logs(level string) bool { return slices.Index(levels(), level) >= d.level }

// serve does the work, and begins it afresh after each SIGHUP.
func (d *daemon) serve(work func(client.Consul) error) error {
	var consul client.Consul
	for {
		before := d.options
		err := d.readSettings()
		if err == nil && (consul == nil || d.options != before) {
			d.address = client.WithConsulScheme(d.address, d.Getenv("CONSUL_HTTP_SSL"))
			consul, err = d.dial(d.Task, d.Args[0], d.address, d.token)
		}
		if err == nil {
			err = work(consul)
		}
		if !errors.Is(err, errReload) {
			return err
		}
		d.stopViews()
		clear(d.viewOf)
		d.views, d.news, d.err = nil, false, nil
	}
}

func (d *daemon) readSettings() error {
	if d.configure != nil {
		if err := d.configure(); err != nil {
			return configError{err}
		}
	}
	level := slices.Index(levels(), strings.ToUpper(d.logLevel))
	if level < 0 {
		const format = "invalid log level %q, valid log levels are %s"
		return configError{fmt.Errorf(format, d.logLevel, strings.Join(levels(), ", "))}
	}
	d.level = level
	return nil
}

func (d *daemon) stopViews() {
	for _, v := range d.views {
		v.task.Kill()
	}
}

// handleSignal does as both real programs do by default. In particular, they ignore SIGTERM.
func (d *daemon) handleSignal(name string) (exits bool, status int) {
	switch name {
	case "INT":
		d.Errorf("Cleaning up...\n")
		return true, statusInterrupted
	case "HUP":
		d.Errorf("Reloading configuration...\n")
		d.err = cmp.Or(d.err, errReload)
		d.Task.Wake()
	}
	return false, 0
}

// date is the time of day. A simulated run's clock starts on the day of these programs' incident.
func (d *daemon) date() time.Time {
	return d.Task.Date(time.Date(2020, time.July, 21, 0, 0, 0, 0, time.UTC))
}

// logf stamps a line as the real programs do.
func (d *daemon) logf(level, format string, args ...any) {
	if d.logs(level) {
		message := strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")
		d.Errorf("%s [%s] %s\n", d.date().Format("2006/01/02 15:04:05.000000"), level, message)
	}
}

// awaitNews blocks until a view has new data, or has given up.
func (d *daemon) awaitNews() error {
	d.Task.Await(d.hasNews)
	d.news = false
	if d.err != nil && !errors.Is(d.err, errReload) {
		d.logf("ERR", "(runner) watcher reported error: %v", d.err)
	}
	return d.err
}

func (d *daemon) hasNews() bool { return d.news || d.err != nil }
