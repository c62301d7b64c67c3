// Package outside is the shell and its commands with no simulated cluster behind them. Its caller
// supplies the clients and moves the clock, so that they can be real ones.
package outside

import (
	"time"

	"raftarium/engine"
	"raftarium/engine/internal/cli/consulctl"
	"raftarium/engine/internal/cli/etcdctl"
	"raftarium/engine/internal/cli/replicate"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/console"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/tools"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Options are all that a Shell knows of the world.
type Options struct {
	DialEtcd   client.EtcdDialer
	DialConsul client.ConsulDialer
	// Sim stands in for `sim`, given its arguments.
	Sim func(args []string) error
	// Emit hears every Command, Output and Exit.
	Emit func(trace.Event)
}

// Shell is not safe for concurrent use.
type Shell struct {
	loop    *sim.Loop
	console *console.Console
}

// New makes a shell at time zero, with no variables and no files.
func New(options Options) *Shell {
	loop, bus, lastID := &sim.Loop{}, &record.Bus{Detailed: true}, uint64(0)
	bus.Observe(func(event trace.Event) {
		switch event.(type) {
		case trace.Command, trace.Output, trace.Exit:
			options.Emit(event)
		}
	})
	nextID := func() uint64 {
		lastID++
		return lastID
	}
	programs := tools.All()
	programs["etcdctl"] = etcdctl.Program(options.DialEtcd, nextID, bus)
	programs["consul"] = consulctl.Program(options.DialConsul)
	programs["consul-replicate"] = replicate.Replicator(options.DialConsul, nextID, bus)
	programs["consul-template"] = replicate.Templater(options.DialConsul, bus)
	programs["etcdutl"] = etcdctl.Utility()
	programs["sim"] = shell.Program{Summary: "not for real clusters", Run: func(p *shell.Process) int {
		if err := options.Sim(p.Args[1:]); err != nil {
			p.Errorf("%v\n", err)
			return 1
		}
		return 0
	}}
	sh := shell.New(loop, sim.NewRandom(1).Stream("shell"), shell.Files{}, programs)
	return &Shell{loop, console.New(loop, sh, bus, func([]byte) {})}
}

// Step does the next thing that is due by now. With nothing, it moves the clock there and returns false.
func (s *Shell) Step(now time.Duration) bool {
	defer s.console.Flush()
	return s.loop.Step(now)
}

// Next is when something is next due, or Forever.
func (s *Shell) Next() time.Duration { return s.loop.Next() }

// Type enters a line, or several pasted ones.
func (s *Shell) Type(text string) { s.console.Type(text) }

// Submit queues a whole command, with no standard input.
func (s *Shell) Submit(command string) { s.console.Submit(command) }

// Interrupt is Ctrl-C.
func (s *Shell) Interrupt() { s.console.Interrupt() }

// EndInput is Ctrl-D.
func (s *Shell) EndInput() { s.console.EndInput() }

// State says what the terminal is doing.
func (s *Shell) State() engine.TerminalState {
	c := s.console
	return engine.TerminalState{Busy: c.Busy(), Waiting: c.Waiting(), Unfinished: c.Unfinished(), Queued: c.Queued()}
}

// Last is the command that ended last.
func (s *Shell) Last() engine.Exchange { return engine.Exchange(s.console.Last()) }

// Close ends every job.
func (s *Shell) Close() { s.loop.Close() }
