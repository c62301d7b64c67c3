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
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// The real programs' exit statuses.
const (
	statusInterrupted = 12
	statusBadFlags    = 13
	statusRunnerError = 14
)

const startUp = 20 * time.Millisecond

// errReload ends the work of a daemon that is to begin it again.
var errReload = errors.New("reloading")

// daemon is one process of either program.
type daemon struct {
	*shell.Process
	dial           client.ConsulDialer
	bus            *record.Bus
	flags          *flag.FlagSet
	address, token string
	maxStale       time.Duration
	once           bool
	level          int
	// pace is the least time that a view spends on each answer.
	pace   time.Duration
	views  []*view
	viewOf map[dependency]*view
	news   bool // some view has data that the runner has not seen
	err    error
}

func levels() []string { return []string{"TRACE", "DEBUG", "INFO", "WARN", "ERR"} }

func newDaemon(p *shell.Process, dial client.ConsulDialer, bus *record.Bus) *daemon {
	d := &daemon{Process: p, dial: dial, bus: bus, flags: flag.NewFlagSet("", flag.ContinueOnError), level: slices.Index(levels(), "WARN")}
	d.viewOf = map[dependency]*view{}
	d.flags.SetOutput(io.Discard)
	d.flags.StringVar(&d.address, "consul-addr", p.Getenv("CONSUL_HTTP_ADDR"), "the agent, by address or name")
	d.flags.StringVar(&d.token, "consul-token", cmp.Or(p.Getenv("CONSUL_TOKEN"), p.Getenv("CONSUL_HTTP_TOKEN")), "the ACL token")
	d.flags.DurationVar(&d.maxStale, "max-stale", 2*time.Second, "how long ago a server may have heard from its leader; 0s asks the leader")
	d.flags.BoolVar(&d.once, "once", false, "do the work once, and exit")
	d.flags.Func("log-level", "debug, info, warn (the default) or err", func(name string) error {
		d.level = slices.Index(levels(), strings.ToUpper(name))
		if d.level < 0 {
			return fmt.Errorf("valid log levels are %s", strings.Join(levels(), ", "))
		}
		return nil
	})
	d.flags.Func("config", "not supported", func(string) error { return errors.New("configuration files are not supported by Raftarium; use flags") })
	return d
}

// run parses the flags, and then has work go on until it ends or the process is killed.
func (d *daemon) run(work func(client.Consul) error) int {
	d.Task.Sleep(startUp)
	d.HandleSignals(d.handleSignal)
	switch err := d.flags.Parse(d.Args[1:]); {
	case errors.Is(err, flag.ErrHelp):
		d.Printf("Usage: %s [options]\n\n", d.Args[0])
		d.flags.VisitAll(func(f *flag.Flag) { d.Printf("  -%-14s%s\n", f.Name, f.Usage) })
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
	consul, err := d.dial(d.Task, d.Args[0], d.address, d.token)
	if err == nil {
		err = d.serve(consul, work)
	}
	if err != nil {
		d.ReportRefusal(err)
		d.logf("ERR", "(cli) %v", err)
		return statusRunnerError
	}
	return 0
}

func (d *daemon) logs(level string) bool { return slices.Index(levels(), level) >= d.level }

// serve does the work, and begins it afresh after each SIGHUP.
func (d *daemon) serve(consul client.Consul, work func(client.Consul) error) error {
	for {
		d.logf("INFO", "(runner) starting")
		if err := work(consul); !errors.Is(err, errReload) {
			return err
		}
		d.stopViews()
		clear(d.viewOf)
		d.views, d.news, d.err = nil, false, nil
	}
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

// logf stamps a line as the real programs do. A simulated run's clock starts on the day of their incident.
func (d *daemon) logf(level, format string, args ...any) {
	if d.logs(level) {
		now := d.Task.Date(time.Date(2020, time.July, 21, 0, 0, 0, 0, time.UTC))
		d.Errorf("%s [%s] %s\n", now.Format("2006/01/02 15:04:05.000000"), level, fmt.Sprintf(format, args...))
	}
}

// awaitNews blocks until a view has new data, or has given up.
func (d *daemon) awaitNews() error {
	d.Task.Await(func() bool { return d.news || d.err != nil })
	d.news = false
	return d.err
}

// dependency is something to watch.
type dependency struct {
	// kind is "list", "get", or "block" for a key that has no data until it exists.
	kind, key, datacenter string
}

func (w dependency) String() string {
	if w.datacenter != "" {
		return fmt.Sprintf("kv.%s(%s@%s)", w.kind, w.key, w.datacenter)
	}
	return fmt.Sprintf("kv.%s(%s)", w.kind, w.key)
}

// view is the latest data of one dependency, kept fresh by a task of its own.
type view struct {
	dependency
	task     *sim.Task
	received bool
	listing
	query client.BlockingQuery
	// onChange, if set, hears of the keys that each answer adds, changes or removes.
	onChange func(keys []string)
}

func (d *daemon) watch(wanted dependency) *view {
	if known := d.viewOf[wanted]; known != nil {
		return known
	}
	v := &view{dependency: wanted, listing: newListing()}
	v.query = client.BlockingQuery{
		Key: wanted.key, Datacenter: wanted.datacenter, Recurse: wanted.kind == "list",
		MaxStale: d.maxStale, Pace: d.pace,
		OnRetry: func(err error, attempt int, delay time.Duration) {
			d.logf("WARN", "(view) %v: %v (retry attempt %d after %q)", v, err, attempt, delay)
		},
	}
	v.task = d.Task.Go(func(task *sim.Task) {
		consul, err := d.dial(task, d.Args[0], d.address, d.token)
		if err == nil {
			err = d.poll(consul, v)
		}
		d.err = cmp.Or(d.err, err)
		d.Task.Wake()
	})
	d.views = append(d.views, v)
	d.viewOf[wanted] = v
	return v
}

func (d *daemon) poll(consul client.Consul, v *view) error {
	for !d.once || !v.received {
		pairs, meta, err := v.query.Next(v.task, consul, v.bookmark)
		if err != nil {
			d.logf("ERR", "(view) %v: %v (exceeded maximum retries)", v, err)
			return fmt.Errorf("%v: %w", v, err)
		}
		if v.accept(pairs, meta) {
			d.news = true
			d.Task.Wake()
		}
	}
	return nil
}

// accept takes an answer with a higher index than the last, and reports whether the runner must look at it.
func (v *view) accept(pairs []consuldb.Pair, meta client.Meta) bool {
	if v.kind == "block" && len(pairs) == 0 {
		return false
	}
	changed := v.update(pairs, meta)
	if v.onChange != nil {
		v.onChange(changed)
	}
	isNews := !v.received || len(changed) > 0
	v.received = true
	return isNews
}
