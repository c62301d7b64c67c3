// Package engine runs clusters in simulated time. A seed and a list of commands give one run, the
// same natively and in WebAssembly. A Run is not safe for concurrent use.
package engine

import (
	"cmp"
	"encoding/json"
	"maps"
	"time"

	"raftarium/engine/external"
	"raftarium/engine/internal/check"
	"raftarium/engine/internal/cli/certs"
	"raftarium/engine/internal/cli/consulctl"
	"raftarium/engine/internal/cli/curl"
	"raftarium/engine/internal/cli/etcdctl"
	"raftarium/engine/internal/cli/host"
	"raftarium/engine/internal/cli/replicate"
	"raftarium/engine/internal/cli/simctl"
	"raftarium/engine/internal/cli/systemd"
	"raftarium/engine/internal/cli/workload"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/console"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/tools"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const defaultSeed = 1

// Options configure a run.
type Options struct {
	// Seed, if set, replaces the default and overrides every `sim seed`.
	Seed *uint64
	// Trace records events for Drain. It does not change the run.
	Trace bool
	// Recorder, if set, is given the trace, and Drain returns none of it.
	Recorder Recorder
	// TraceLimit is the most bytes of trace, if not the default of 2,000 MiB.
	TraceLimit int
}

// Recorder keeps a trace in a form of its own. What it is given holds only during the call.
type Recorder interface {
	// Record takes an event, which may be a pointer. An idle one is a heartbeat, a timer or a review.
	Record(at time.Duration, event trace.Event, idle bool)
	// Full asks for a call of Cut, which takes events that rebuild the world from nothing.
	Full() bool
	Cut(at time.Duration, state []trace.Event)
	// Bytes is held against Options.TraceLimit.
	Bytes() int
}

// Run is one simulation. Close it when done.
type Run struct {
	world      *member.World
	shell      *shell.Shell
	operator   *simctl.Operator
	console    *console.Console
	external   *external.Clients
	checker    *check.Checker
	digest     *digest
	recorder   Recorder // nil without a trace
	traceLimit int
	steps      int64
	notable    bool // something other than heartbeats has happened in this Advance
	script     scriptGuard
	serving    *serving // nil unless Serve has been called
}

// New starts a run at time zero, with no cluster.
func New(options Options) *Run {
	recorder := options.Recorder
	if recorder == nil && options.Trace {
		recorder = record.NewRecorder()
	}
	bus, seed := &record.Bus{Detailed: recorder != nil}, uint64(defaultSeed)
	if options.Seed != nil {
		seed = *options.Seed
	}
	world := member.NewWorld(seed, bus)
	world.Loop.OnPanic = func(cause sim.Panic) { world.Fail("a command", cause) }
	r := &Run{world: world, checker: check.New(world.Loop, bus.Emit), digest: newDigest(world.Loop.Now)}
	if recorder != nil {
		r.recorder, r.traceLimit = recorder, cmp.Or(options.TraceLimit, defaultTraceBytes)
		bus.Observe(r.record)
	}
	bus.Observe(r.checker.Observe)
	bus.Observe(r.digest.event)

	fleet := etcd.NewFleet(world)
	agents := consul.NewFleet(world)
	operator := &simctl.Operator{World: world, Etcd: fleet, Consul: agents, Checker: r.checker, SeedFixed: options.Seed != nil}
	clients := new(etcdctl.Installation)
	operator.Installers = map[string]func(string) error{"etcd": fleet.Install, "etcdctl": clients.Install}
	services := &systemd.Manager{
		Loop: world.Loop, ExpectService: operator.ExpectService,
		Daemons: map[string]machine.Daemon{"etcd": fleet.Run, "consul": agents.Run},
	}
	programs := tools.All()
	maps.Copy(programs, host.Programs(operator))
	maps.Copy(programs, certs.Programs())
	maps.Copy(programs, services.Programs())
	programs["etcd"] = shell.Program{Summary: "etcd's server, with its real flags", Run: func(p *shell.Process) int {
		fleet.NoteCommandLine(p.Args)
		operator.WantsOwnCluster = true
		return p.RunDaemon(fleet.Run)
	}}
	programs["sim"] = operator.Program()
	dialer := dialer{world, operator}
	programs["etcdctl"] = etcdctl.Program(clients, dialer.etcdInAnyOrder, fleet.HasInstalled, world.NextID, bus)
	programs["etcdutl"] = etcdctl.Utility(clients, fleet.HasInstalled)
	programs["curl"] = curl.Program(dialer.http)
	maps.Copy(programs, consulPrograms(dialer))
	operator.Environment = &workload.Environment{
		DialEtcd: dialer.etcdInOrder, DialConsul: dialer.consulFrom(world.Machines.Local),
		Random: world.Random, Bus: bus,
	}
	sh := shell.New(world.Loop, world.Random.Stream("shell"), world.Machines.Local, programs)
	sh.OnStart = r.digest.program
	sh.OnNotice = r.notice
	r.console = console.New(world.Loop, sh, bus, r.digest.output)
	r.console.Passwords = &fleet.Passwords
	r.console.IDs.KindOf = newKnownIDs(world).kindOf
	operator.Schedule = r.console.Schedule
	operator.ScheduleKey = r.console.ScheduleKey
	r.shell, r.operator = sh, operator
	r.openToPrograms()
	return r
}

// consulPrograms returns Consul's programs, each of which reaches the agents from the machine that it runs on.
func consulPrograms(d dialer) map[string]shell.Program {
	world, programs := d.world, map[string]shell.Program{}
	for name, build := range map[string]func(client.ConsulDialer) shell.Program{
		"consul": func(dial client.ConsulDialer) shell.Program {
			return withAgent(consulctl.Program(dial, world.Bus), d.operator)
		},
		"consul-replicate": func(dial client.ConsulDialer) shell.Program {
			return replicate.Replicator(dial, world.NextID, world.Bus)
		},
		"consul-template": func(dial client.ConsulDialer) shell.Program { return replicate.Templater(dial, world.Bus) },
	} {
		program := build(nil)
		program.Run = func(p *shell.Process) int { return build(d.consulFrom(p.Machine())).Run(p) }
		programs[name] = program
	}
	return programs
}

// withAgent gives `consul` the one command that is a daemon.
func withAgent(program shell.Program, operator *simctl.Operator) shell.Program {
	runClient := program.Run
	program.Run = func(p *shell.Process) int {
		if len(p.Args) < 2 || p.Args[1] != "agent" {
			return runClient(p)
		}
		operator.Consul.NoteCommandLine(p.Args)
		return p.RunDaemon(operator.Consul.Run)
	}
	return program
}

func (r *Run) record(event trace.Event) {
	// A reader that stops at the end of a command must have all that the command changed.
	if _, ends := event.(trace.Exit); ends {
		r.world.ReportQuorums()
	}
	idle := record.Idle(event)
	r.recorder.Record(r.Now(), event, idle)
	r.notable = r.notable || !idle
}

// notice keeps what was assumed for Notices. A hint is only for the page.
func (r *Run) notice(notice trace.Notice) {
	if notice.Kind == "assumed" {
		r.world.AddNotice(notice.Text)
	} else {
		notice.WantsOwnCluster = notice.WantsOwnCluster && r.operator.WantsOwnCluster
	}
	r.console.Flush()
	r.world.Bus.Emit(notice)
}

// FirstCluster reports whether the run has begun to make a cluster. That one is the commands' own if the first of
// them started `etcd` or `consul agent`, or gave the default cluster other addresses or TLS.
func (r *Run) FirstCluster() (isBegun, isOwn bool) {
	isBegun = len(r.world.Groups) > 0 || r.operator.Etcd.Launched || r.operator.Consul.Launched
	return isBegun, isBegun && !r.operator.FoundedFirst
}

// HasProgram reports whether the shell has a program of this name.
func (r *Run) HasProgram(name string) bool { return r.shell.Has(name) }

// Now is the simulated time.
func (r *Run) Now() time.Duration { return r.world.Loop.Now() }

// Digest is a hash, in hexadecimal, of the programs run, their output and the entries applied,
// each with its time. Equal digests mean equal runs.
func (r *Run) Digest() string { return r.digest.sum() }

// Check returns what `sim check` would print now, and whether that is "ok".
func (r *Run) Check() (verdict string, ok bool) { return r.checker.Verdict() }

// Notices returns a sentence for each thing that the run has assumed, such as
// "consul 1.9.16 is modelled as 1.7.3". They are no part of the terminal's output.
func (r *Run) Notices() []string { return r.world.Notices }

// Drain returns the trace's events since the last call, and the chunks completed in that time, all
// in JSON. Both are empty without Options.Trace.
func (r *Run) Drain() (events []json.RawMessage, chunks [][]byte) {
	if own, ok := r.recorder.(*record.Recorder); ok {
		return own.Drain()
	}
	return nil, nil
}

// Cut completes the open chunk for Drain, and begins the next with a keyframe of the present.
func (r *Run) Cut() {
	if r.recorder != nil {
		r.recorder.Cut(r.Now(), r.world.State())
	}
}

// Close ends every job and frees the run.
func (r *Run) Close() { r.world.Loop.Close() }

// step fires the next event due by limit. A keyframe is cut only here, where state is consistent.
func (r *Run) step(limit time.Duration) bool {
	if r.Err() != nil {
		limit = r.Now() // the instant runs out, as it will in a replay
	}
	fired := r.world.Loop.Step(min(limit, longestRun))
	if fired {
		r.steps++
	}
	r.console.Flush()
	r.world.ReportQuorums()
	if r.recorder != nil && r.recorder.Full() {
		r.Cut()
	}
	return fired
}
