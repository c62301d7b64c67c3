package member

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/transport"
	"raftarium/engine/trace"
)

// MaxRelays is the most in a run.
const MaxRelays = 100

// Relay is a machine whose process has no Raft. It takes clients' requests and passes them to members, as a client
// agent of Consul's does. Like a Member, it outlasts any one process.
type Relay struct {
	Name, Site, Cluster string
	// Describe gives the product's event for its present state.
	Describe func() trace.Event
	// Launch starts a process for `sim start`, which ends in Boot. Interrupt is what SIGINT does, or with false SIGTERM.
	Launch    func() error
	Interrupt func(interrupt bool)
	// Erase removes its data.
	Erase func()

	world   *World
	status  Status
	life    *RelayLife // nil while it is down
	journal journal
	clients map[string]clientLinks
}

// RelayLife is one life of a relay's process.
type RelayLife struct {
	relay    *Relay
	process  *sim.Process
	endpoint transport.Endpoint
	calls    openCalls
	halted   func(Status)
}

// AddRelay adds a relay, which is not yet started.
func (w *World) AddRelay(r *Relay) {
	r.world, r.status, r.clients = w, Stopped, map[string]clientLinks{}
	w.Relays = append(w.Relays, r)
	w.Network.Place(r.Name, r.Site)
	r.Report()
	w.joinSite(r, w.Hosts())
}

// Whereabouts implements Host.
func (r *Relay) Whereabouts() Whereabouts { return Whereabouts{r.Name, r.Site, r.Cluster} }

func (r *Relay) linkChanged() {}

// Status is the state of its process.
func (r *Relay) Status() Status { return r.status }

// Report emits its state.
func (r *Relay) Report() { r.world.Bus.Emit(r.Describe()) }

func (r *Relay) setStatus(status Status) {
	r.status = status
	r.world.Disturbances++
	r.Report()
}

// Start does nothing to a relay that is up.
func (r *Relay) Start() error {
	if r.life != nil {
		return nil
	}
	if err := r.Launch(); err != nil {
		return fmt.Errorf("%s did not start: %w", r.Name, err)
	}
	return nil
}

// Boot begins a life of a relay that is down. Halted follows its end.
func (r *Relay) Boot(halted func(Status)) *RelayLife {
	process := sim.NewProcess(r.world.Loop, func(work func()) { work() })
	r.life = &RelayLife{relay: r, process: process, endpoint: transport.Endpoint{Process: process}, halted: halted}
	r.life.calls = openCalls{name: r.Name, world: r.world, process: process}
	r.setStatus(Running)
	return r.life
}

// Crash is SIGKILL.
func (r *Relay) Crash() { r.halt(Crashed) }

// Pause is SIGSTOP.
func (r *Relay) Pause() {
	if r.status == Running {
		r.life.process.Pause()
		r.setStatus(Paused)
	}
}

// Resume is SIGCONT.
func (r *Relay) Resume() {
	if r.status == Paused {
		r.setStatus(Running)
		r.life.process.Resume()
	}
}

// Terminate is SIGTERM or SIGINT. It blocks the task until the process has ended.
func (r *Relay) Terminate(task *sim.Task, interrupt bool) {
	r.Resume()
	if life := r.life; life != nil {
		r.Interrupt(interrupt)
		task.Poll(task.Now()+time.Minute, func() bool { return r.life != life })
	}
}

// Wipe erases its data, killing the process first if need be.
func (r *Relay) Wipe() {
	r.Crash()
	r.Erase()
}

func (r *Relay) halt(status Status) {
	life := r.life
	if life == nil {
		return
	}
	life.process.Kill()
	r.life = nil
	r.setStatus(status)
	life.calls.drop()
	life.halted(status)
}

// Logf adds a line to what `sim logs` prints.
func (r *Relay) Logf(level, format string, args ...any) {
	r.journal.add(r.world.Loop.Now(), level, fmt.Sprintf(format, args...))
}

// Journal returns its most recent log lines.
func (r *Relay) Journal() []string { return r.journal }

// Call is Member.Call for a relay that is up.
func (r *Relay) Call(caller Caller, info RequestInfo, deadline time.Duration, serve func(*Call)) (any, error) {
	return r.life.calls.start(caller, r.world.linksOf(caller, r.Name, r.clients), info, serve).await(deadline)
}

// After runs work later, as part of this process.
func (l *RelayLife) After(d time.Duration, work func()) *sim.Timer { return l.process.After(d, work) }

// Do runs work now, as part of this process.
func (l *RelayLife) Do(work func()) { l.process.Do(work) }

// Alive reports whether this life goes on.
func (l *RelayLife) Alive() bool { return l.process.Alive() }

// Exit calls lastly, and ends the process cleanly.
func (l *RelayLife) Exit(lastly func()) {
	l.Do(func() {
		lastly()
		l.relay.halt(Stopped)
	})
}

func (l *RelayLife) port() (Host, *transport.Endpoint) { return l.relay, &l.endpoint }

// FindRelay returns the relay that has a name, or nil.
func (w *World) FindRelay(name string) *Relay {
	if at := slices.IndexFunc(w.Relays, func(r *Relay) bool { return r.Name == name }); at >= 0 {
		return w.Relays[at]
	}
	return nil
}
