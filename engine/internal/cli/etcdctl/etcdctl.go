// Package etcdctl is etcd's command-line clients, with the flags, output and exit statuses of release 3.7.4.
// release.go has how the older ones differ. Help texts are our own.
package etcdctl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const (
	// How long the real program takes to start and connect.
	startUp = 20 * time.Millisecond

	summary = "etcd's client: put, get, txn, watch, lease, lock, member, snapshot and more"

	noEndpointsText = "etcdclient: no available endpoints"
)

// The real program's exit statuses.
const (
	statusError         = 1
	statusBadConnection = 2
	statusInvalidInput  = 3
	statusBadFeature    = 4
	statusInterrupted   = 5
	statusBadArguments  = 128
	// statusPanic is Go's.
	statusPanic = 2
)

// failure is an error with an exit status.
type failure struct {
	status int
	cause  error
}

func (f failure) Error() string { return f.cause.Error() }

func (f failure) Unwrap() error { return f.cause }

// errAlreadySaid ends a command that has printed its own error.
var errAlreadySaid = failure{statusError, errors.New("")}

func fail(status int, format string, args ...any) error {
	return failure{status, fmt.Errorf(format, args...)}
}

// refuse is fail for what Raftarium does not know or does not model.
func refuse(status int, format string, args ...any) error {
	return failure{status, refusal.Errorf(format, args...)}
}

// invocation is one run of the program.
type invocation struct {
	*shell.Process
	dialer      client.EtcdDialer
	caller      string // its name in the trace, if not etcdctl
	endpoints   []string
	tls         client.TLSFiles
	account     account
	dialTimeout time.Duration
	// passwords are those that the shell's etcdctl has set, by user.
	passwords map[string]password.Given
	// installed is nil if the shell has only the default release.
	installed *Installation
	release   release
	// debugged are the flags that --debug has yet to print.
	debugged *pflag.FlagSet
	// isReal is true if the clusters are not simulated.
	isReal bool
	// isSimulated reports whether `sim` has made a member of some name.
	isSimulated  func(member string) bool
	timeout      time.Duration
	format       string
	hex          bool
	plain        bool
	timeoutGiven bool
	noEndpoints  bool // --endpoints was given an empty list
	dash         int  // how many arguments came before --, or -1
	// make-mirror and lock report their work with these.
	nextID func() uint64
	bus    *record.Bus
}

// Program returns etcdctl for a shell.
func Program(
	installed *Installation, dial client.EtcdDialer, isSimulated func(member string) bool,
	nextID func() uint64, bus *record.Bus,
) shell.Program {
	template := invocation{installed: installed, dialer: dial, isSimulated: isSimulated, nextID: nextID, bus: bus}
	return program(summary, root(), template)
}

// Utility returns etcdutl, which works on files and talks to no member.
func Utility(installed *Installation, isSimulated func(member string) bool) shell.Program {
	const summary = "inspect or restore an etcd snapshot; defragment or hash a data folder"
	return program(summary, utilityRoot(), invocation{installed: installed, isSimulated: isSimulated})
}

func program(summary string, top command, template invocation) shell.Program {
	template.passwords = map[string]password.Given{}
	return shell.Program{Summary: summary, Run: func(p *shell.Process) int {
		in := template
		in.release = cmp.Or(in.installed, new(Installation)).release()
		if !in.release.has(top.name) {
			p.Hint("etcd %s has no %s. Its etcdctl does that work.", in.release.series, top.name)
			p.Errorf("sh: %s: command not found\n", top.name)
			return shell.StatusNotFound
		}
		if reference := references[in.release.series]; in.release.version != reference && !in.installed.isNoted {
			in.installed.isNoted = true
			p.Assume("etcdctl %s is modelled as %s", in.release.version, reference)
		}
		p.Task.Sleep(startUp)
		in.Process = p
		in.tls.Disk = p.Files
		err := in.run(in.release.commandsOf(top, top.name))
		if err == nil {
			return 0
		}
		p.ReportRefusal(err)
		exit := failure{statusError, err}
		errors.As(err, &exit)
		if !errors.Is(err, errAlreadySaid) {
			p.Errorf("Error: %v\n", exit)
		}
		in.hintDenied(err)
		return exit.status
	}}
}

func (in *invocation) run(top command) error {
	// This comes first, since the commands of v2 are unknown to v3.
	if api := in.Getenv("ETCDCTL_API"); api != "" && api != "3" {
		return refuse(statusBadFeature, "ETCDCTL_API=%s is not supported: Raftarium has only the v3 API", api)
	}
	globals := in.release.flagsOf(in.globalFlags(), "")
	flags := newFlags()
	flags.AddFlagSet(globals)
	chosen, path, args, err := resolve(top, flags, in.Args[1:])
	if err != nil {
		return err
	}
	if chosen.absent != "" {
		return refuse(statusBadFeature, "`%s` is not supported: %s", path, chosen.absent)
	}
	own := newFlags()
	var act action
	if chosen.define != nil {
		act = in.release.adapt(path, chosen.define(own))
		own = in.release.flagsOf(own, path)
		flags.AddFlagSet(own)
	}
	// Only a command's own flags are known, so a group with a stray one still shows its help.
	isLacked := act == nil && in.lacksSubcommand(path, flags, args)
	flags.ParseErrorsAllowlist.UnknownFlags = act == nil && path != top.name && !isLacked
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp) || err == nil && act == nil:
		if err == nil && flags.NArg() > 0 {
			// The real program also takes this for a request for help.
			in.Report(fmt.Sprintf("%s: unknown command %q", path, flags.Arg(0)))
		}
		in.Printf("%s", chosen.help(path, own))
		return nil
	case err != nil:
		// A flag that only this release lacks is the real program's error, and not our refusal.
		if unknown, isUnknown := errors.AsType[*pflag.NotExistError](err); isUnknown && !isLacked {
			if flag := "--" + unknown.GetSpecifiedName(); in.release.has(flag) && in.release.has(path+" "+flag) {
				err = refusal.Mark(err)
			}
		}
		return fail(statusError, "%w\n%s", err, strings.TrimSuffix(chosen.usage(path, own), "\n"))
	}
	if err := cmp.Or(in.readEnvironment(globals), refuseAbsent(own)); err != nil {
		return err
	}
	in.timeoutGiven, in.dash = globals.Changed("command-timeout"), flags.ArgsLenAtDash()
	if debug, _ := globals.GetBool("debug"); debug {
		in.debugged = globals
	}
	if in.dialTimeout <= 0 {
		in.dialTimeout = sim.Forever
	}
	in.tidyEndpoints(globals.Changed("endpoints"))
	return act(in, flags.Args())
}

func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

const absentAnnotation = "absent"

// absent declares real flags that we lack, so that they are refused with a reason.
func absent(flags *pflag.FlagSet, why string, names ...string) {
	for _, name := range names {
		if flags.Lookup(name) == nil {
			flags.String(name, "", "")
		}
		flags.Lookup(name).Hidden, flags.Lookup(name).Annotations = true, map[string][]string{absentAnnotation: {why}}
	}
}

func refuseAbsent(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if why := flag.Annotations[absentAnnotation]; why != nil && flag.Changed && err == nil {
			err = refuse(statusBadFeature, "--%s is not supported: %s", flag.Name, why[0])
		}
	})
	return err
}

func (in *invocation) globalFlags() *pflag.FlagSet {
	flags := newFlags()
	flags.StringSliceVar(&in.endpoints, "endpoints", nil, "members to talk to, by address or name (default: the first member)")
	flags.StringVarP(&in.format, "write-out", "w", "simple", "output format: simple, json, fields or table")
	flags.BoolVar(&in.hex, "hex", false, "print keys, values and IDs in hexadecimal")
	flags.DurationVar(&in.timeout, "command-timeout", 5*time.Second, "how long to wait for an answer")
	flags.Duration("keepalive-time", 2*time.Second, "accepted; a simulated connection never stalls")
	flags.Duration("keepalive-timeout", 6*time.Second, "accepted; a simulated connection never stalls")
	flags.Bool("debug", false, "print each setting before connecting; gRPC's own log is left out")
	flags.StringVar(&in.tls.CA, "cacert", "", "the authority that the members' certificates must be from")
	flags.StringVar(&in.tls.Certificate, "cert", "", "this client's certificate")
	flags.StringVar(&in.tls.Key, "key", "", "the key of that certificate")
	flags.BoolVar(&in.tls.SkipVerify, "insecure-skip-tls-verify", false, "accept any member's certificate")
	flags.BoolVar(&in.plain, "insecure-transport", true, "speak no TLS to an endpoint with no scheme, unless a certificate is given")

	flags.Bool("insecure-discovery", true, "")
	flags.Int("max-request-bytes", 0, "")
	flags.Int("max-recv-bytes", 0, "")
	flags.StringP("discovery-srv", "d", "", "")
	in.declareLogin(flags)
	absent(flags, "Raftarium does not model DNS discovery", "discovery-srv", "discovery-srv-name", "insecure-discovery")
	absent(flags, "Raftarium does not model the gRPC client", "max-request-bytes", "max-recv-bytes")
	return flags
}

// readEnvironment lets ETCDCTL_ENDPOINTS and its like stand for global flags, then vets them all.
func (in *invocation) readEnvironment(globals *pflag.FlagSet) (err error) {
	globals.VisitAll(func(flag *pflag.Flag) {
		variable := variableOf(flag)
		value := in.Getenv(variable)
		switch why := flag.Annotations[absentAnnotation]; {
		case err != nil:
		case why != nil && (flag.Changed || value != ""):
			err = refuse(statusBadFeature, "--%s is not supported: %s", flag.Name, why[0])
		case value != "" && flag.Changed:
			err = fail(statusError, "conflicting environment variable %s is shadowed by corresponding command-line flag "+
				"(either unset environment variable or disable flag)", variable)
		case value != "":
			if invalid := flag.Value.Set(value); invalid != nil {
				err = fail(statusError, "invalid value %q for %s: %v", value, variable, invalid)
			}
		}
	})
	return err
}

func variableOf(flag *pflag.Flag) string {
	return "ETCDCTL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// printSettings is --debug, before the first connection.
func (in *invocation) printSettings() {
	if in.debugged == nil {
		return
	}
	in.debugged.VisitAll(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if flag.Name == "endpoints" && len(in.endpoints) == 0 && !in.noEndpoints {
			value = "[127.0.0.1:2379]"
		}
		in.Errorf("%s=%s\n", variableOf(flag), value)
	})
	in.debugged = nil
}

// tidyEndpoints trims the endpoints, and drops the empty ones, which the real client never reaches.
func (in *invocation) tidyEndpoints(given bool) {
	var endpoints []string
	for _, endpoint := range in.endpoints {
		if trimmed := strings.TrimSpace(endpoint); trimmed != "" {
			endpoints = append(endpoints, trimmed)
		}
	}
	in.endpoints, in.noEndpoints = endpoints, given && len(endpoints) == 0
}

// connect is also where the real program first looks at the output format.
func (in *invocation) connect() (client.Etcd, error) {
	if err := in.vetFormat(); err != nil {
		return nil, err
	}
	return in.dial(in.Task, in.endpoints)
}

func (in *invocation) dial(task *sim.Task, endpoints []string) (client.Etcd, error) {
	login, err := in.loginOf(&in.account)
	if err != nil {
		return nil, err
	}
	return in.dialAs(task, endpoints, in.ownTLS(), login)
}

func (in *invocation) dialAs(
	task *sim.Task, endpoints []string, tls client.TLSFiles, login *client.Login,
) (client.Etcd, error) {
	if in.noEndpoints && len(endpoints) == 0 {
		return nil, fail(statusBadConnection, noEndpointsText)
	}
	etcd, err := in.dialer(task, cmp.Or(in.caller, "etcdctl"), client.EtcdConfig{
		Endpoints: endpoints, From: in.Machine(), TLS: tls, Login: login,
		Assumed: func(text string) { in.Assume("%s", text) }, Unreachable: in.hintUnreachable,
	})
	if _, isBadTLS := errors.AsType[client.BadTLSError](err); isBadTLS {
		return nil, failure{statusBadArguments, err}
	}
	in.ReportRefusal(err) // some commands print this error and go on
	return etcd, withLoginStatus(statusBadConnection, err)
}

func (in *invocation) vetFormat() error {
	if in.dialer != nil {
		in.printSettings()
	}
	if in.format == "protobuf" {
		return refuse(statusBadFeature, "the output format protobuf is not supported: use json")
	}
	if !slices.Contains([]string{"simple", "json", "fields", "table"}, in.format) {
		return fail(statusBadFeature, "unsupported output format")
	}
	return nil
}

func (in *invocation) deadline() time.Duration {
	return in.Task.Now() + min(in.timeout, sim.Forever)
}
