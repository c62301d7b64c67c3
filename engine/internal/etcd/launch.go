package etcd

import (
	"errors"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// The program's exit statuses.
const (
	statusFatal = 1
	statusUsage = 2
	statusPanic = 2
)

// etcd waits for a database that is locked, and says so after this long.
const lockWarning = 10 * time.Second

// launch is one process of etcd, from its command line to its exit. `etcd`, a systemd service and `sim start`
// all start a member through it.
type launch struct {
	fleet   *Fleet
	process *machine.Process
	log     *logger
	release member.Release
	options Options
	// seat is nil until the data folder or the peers have said which member this is. `sim start` knows at once.
	seat *seat
	// server is nil until the member has booted.
	server             *server
	clientTLS, peerTLS *portTLS
	// dataDisk is where the data folder is.
	dataDisk files.FS
	// origin is who the member is, and how it comes by its log.
	origin origin
	// exitStatus is what the process ends with, if it is not a panic that ends it.
	exitStatus int
	// hasBegun is true once it has something to close if it fails.
	hasBegun bool
	// isClosing is true once it has begun to end cleanly, which a kill can still cut short.
	isClosing bool
}

func (f *Fleet) newLaunch(p *machine.Process, release member.Release) *launch {
	l := &launch{fleet: f, process: p, log: newLogger(f.world.Loop.Now, p), release: release}
	l.options = release.Options.(Options)
	l.dataDisk = p.Files
	l.exitStatus = machine.SIGKILL.Status()
	p.OnSignal = l.signal
	return l
}

// Run is the program `etcd`.
func (f *Fleet) Run(p *machine.Process) {
	l := f.newLaunch(p, f.releaseOn(p.Machine))
	if !l.configure() {
		return
	}
	if err := l.chooseMachine(); err != nil {
		l.fail(err)
		return
	}
	if err := l.begin(); err != nil {
		l.fail(err)
		return
	}
	l.openWhenUnlocked()
}

// begin does all that comes before the data is opened.
func (l *launch) begin() error {
	if err := l.surveyFolder(); err != nil {
		return err
	}
	l.hasBegun = true
	if err := l.listen(); err != nil {
		return err
	}
	l.logStart()
	return nil
}

// NoteCommandLine hears of `etcd` as soon as it is typed, which is a moment before its process starts.
func (f *Fleet) NoteCommandLine(args []string) {
	asksOnly := func(arg string) bool {
		return slices.Contains([]string{"version", "help", "h"}, strings.TrimLeft(arg, "-"))
	}
	f.Launched = f.Launched || !slices.ContainsFunc(args, asksOnly)
}

// configure reads the command line. It returns false if that has ended the process.
func (l *launch) configure() bool {
	p := l.process
	l.fleet.NoteCommandLine(p.Args)
	parsed := config.Config{Settings: l.release.Settings, Options: l.options}
	sources, err := parsed.Parse(seriesOf(l.release.Version), p.Invocation)
	l.logSources(sources)
	if err == nil {
		err = l.log.configure(p, parsed.Options)
	}
	if err != nil {
		p.Exit(l.explain(err))
		return false
	}
	l.options = parsed.Options
	l.release.Settings = parsed.Settings
	l.release.Options = parsed.Options
	l.logConfiguration(sources)
	return true
}

// explain says why the command line has ended the process, and returns the exit status.
func (l *launch) explain(err error) int {
	p := l.process
	var usage config.Usage
	var help config.Help
	var conflict config.Conflict
	var panicked config.Panic
	switch {
	case errors.Is(err, config.ErrVersion):
		p.Print(machine.Text("etcd Version: " + l.release.Version + "\nGit SHA: Not provided (simulated by Raftarium)\n" +
			"Go Version: go1.26\nGo OS/Arch: linux/amd64"))
		return 0
	case errors.As(err, &help):
		p.Print(machine.Text(help))
		return 0
	case errors.As(err, &usage):
		p.Log(machine.Text(usage.Error() + "\nUsage:\n\n  etcd [flags]\n\n`etcd --help` lists the flags."))
		return statusUsage
	case errors.As(err, &panicked):
		p.Log(machine.Text("panic: " + panicked.Error()))
		return statusPanic
	case errors.As(err, &conflict):
		l.log.fatal("conflicting environment variable is shadowed by corresponding command-line flag "+
			"(either unset environment variable or disable flag))", "environment-variable", conflict)
	case refusal.Is(err):
		l.refuse(err)
	default:
		l.log.warn("failed to verify flags", "error", err)
	}
	return statusFatal
}

func (l *launch) refuse(err error) {
	l.process.Refusal = err
	l.process.Log(machine.Text("etcd: " + err.Error()))
}

// startError is a failure to start that etcd does not log as "discovery failed".
type startError struct {
	level, message string
	error
}

func (e startError) Unwrap() error { return e.error }

// fail ends a process that could not start.
func (l *launch) fail(err error) {
	logged := startError{"fatal", "discovery failed", err}
	errors.As(err, &logged)
	status := statusFatal
	switch {
	case refusal.Is(err):
		l.refuse(err)
	case logged.level == "panic":
		status = statusPanic
		l.log.write(logged.level, "", logged.message, []any{"error", logged.error})
		l.process.Log(machine.Text("panic: " + logged.message))
	default:
		if l.hasBegun {
			l.logClosing("closing etcd server")
			l.logClosing("closed etcd server")
		}
		l.log.write(logged.level, "", logged.message, []any{"error", logged.error})
	}
	l.process.Exit(status)
}

// openWhenUnlocked waits for any other process that has the same data folder, and then starts the member.
func (l *launch) openWhenUnlocked() {
	if l.process.Ended() {
		return
	}
	loop := l.fleet.world.Loop
	if holder := l.lockHolder(); holder != nil {
		warning := loop.After(lockWarning, func() {
			l.log.info("db file is flocked by another process, or taking too long",
				"path", l.databasePath(), "took", lockWarning)
		})
		l.process.OnExit(warning.Cancel)
		holder.OnExit(func() {
			warning.Cancel()
			loop.After(0, l.openWhenUnlocked)
		})
		return
	}
	if err := l.open(); err != nil {
		l.fail(err)
		return
	}
	l.seat.Boot()
}

// open finds out which member the process is, and gives that member its disk and its configuration.
func (l *launch) open() error {
	o := l.options
	if err := l.bootstrap(); err != nil {
		return err
	}
	if err := l.keepData(); err != nil {
		return err
	}
	s := l.seat
	if s.process != nil && s.Version == l.release.Version {
		l.keepSimulatedSettings()
	}
	if s.unit != nil && s.machine != l.process.Machine {
		s.unit = nil
	}
	s.Release = l.release
	s.process = l.process
	s.launch = l
	s.machine = l.process.Machine
	s.listedAs = o.Name
	if s.ID == s.Awaited {
		s.isAdded = false
	}
	s.Address = o.AdvertiseClient[0].Resolved().String()
	s.ClusterID = l.origin.clusterID
	l.fleet.installed[l.process.Machine] = s
	return nil
}

// keepSimulatedSettings keeps what only `sim` can set, which no command line could repeat.
func (l *launch) keepSimulatedSettings() {
	from, to := l.seat.Settings, &l.release.Settings
	to.CheckQuorum = from.CheckQuorum
	to.SnapshotInstall = from.SnapshotInstall
	to.MaxEntriesPerAppend = from.MaxEntriesPerAppend
	l.release.Bugs = l.seat.Bugs
}

func (l *launch) signal(signal machine.Signal) {
	if l.server == nil {
		if signal != machine.SIGSTOP && signal != machine.SIGCONT {
			l.process.Exit(signal.Status())
		}
		return
	}
	m := l.seat.Member
	switch signal {
	case machine.SIGSTOP:
		m.Pause()
	case machine.SIGCONT:
		m.Resume()
	case machine.SIGINT, machine.SIGTERM:
		l.fleet.world.Loop.Go(func(task *sim.Task) {
			if !l.process.Ended() {
				m.Terminate(task, signal == machine.SIGINT)
			}
		})
	case machine.SIGQUIT:
		l.exitStatus = statusPanic // Go dumps its stacks, and exits as after a panic.
		m.Crash()
	default:
		l.exitStatus = signal.Status()
		m.Crash()
	}
}

// beginShutdown follows SIGINT or SIGTERM. etcd closes, and then raises the signal again.
func (l *launch) beginShutdown(interrupt bool) {
	signal, name := machine.SIGTERM, "terminated"
	if interrupt {
		signal, name = machine.SIGINT, "interrupt"
	}
	l.exitStatus = signal.Status()
	l.isClosing = true
	l.log.info("received signal; shutting down", "signal", name)
	l.logClosing("closing etcd server")
}

// halted ends the process once its member has ended.
func (l *launch) halted(status member.Status, panicked string) {
	switch {
	case panicked != "":
		l.exitStatus = statusPanic
		l.log.library("panic", panicked)
		l.process.Log(machine.Text("panic: " + panicked))
	case status == member.Crashed && l.isClosing:
		l.exitStatus = machine.SIGKILL.Status()
	case status == member.Stopped:
		l.releaseSpare()
		l.server.logStop()
		l.logClosing("closed etcd server")
	}
	l.process.Exit(l.exitStatus)
	l.seat.cluster.reconnect()
}
