// Package outside is the shell and its commands with no simulated cluster behind them. Its caller
// supplies the clients and moves the clock, so that they can be real ones.
package outside

import (
	"slices"
	"time"

	"raftarium/engine"
	"raftarium/engine/internal/cli/consulctl"
	"raftarium/engine/internal/cli/etcdctl"
	"raftarium/engine/internal/cli/replicate"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/console"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/tools"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Options are all that a Shell knows of the world.
type Options struct {
	// DialEtcd is given endpoints as they were typed. The caller has its own certificates.
	DialEtcd   func(task *Task, program string, endpoints []string) (Etcd, error)
	DialConsul client.ConsulDialer
	// Sim stands in for `sim`, given its arguments.
	Sim func(args []string) error
	// Calendar gives the date and time that programs put in their logs.
	Calendar func() time.Time
	// Emit hears every Command, Output and Exit.
	Emit func(trace.Event)
}

// Shell is not safe for concurrent use.
type Shell struct {
	loop    *sim.Loop
	shell   *shell.Shell
	bus     *record.Bus
	console *console.Console
	printed int
	// unflushed are the earlier consoles written to in this step. A background job keeps the one it began on.
	unflushed []*console.Console
}

// A console keeps all that it prints, and falls silent for good at 64 MiB. That suits a run that can be
// saved, but this shell may be open for days, so past this much the next command gets a new console.
const renewAfterBytes = 1 << 20

// New makes a shell at time zero, with no variables and no files.
func New(options Options) *Shell {
	loop, bus, lastID := &sim.Loop{Calendar: options.Calendar}, &record.Bus{Detailed: true}, uint64(0)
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
	programs["etcdctl"] = etcdctl.ForRealClusters(options.dialEtcd, nextID, bus)
	programs["consul"] = consulctl.Program(options.DialConsul, bus)
	programs["consul-replicate"] = replicate.Replicator(options.DialConsul, nextID, bus)
	programs["consul-template"] = replicate.Templater(options.DialConsul, bus)
	programs["etcdutl"] = etcdctl.Utility(nil, isSimulated)
	programs["sim"] = shell.Program{Summary: "not for real clusters", Run: func(p *shell.Process) int {
		if err := options.Sim(p.Args[1:]); err != nil {
			p.Errorf("%v\n", err)
			return 1
		}
		return 0
	}}
	sh := shell.New(loop, sim.NewRandom(1).Stream("shell"), machine.NewNetwork(loop).Local, programs)
	s := &Shell{loop: loop, shell: sh, bus: bus}
	s.openConsole()
	return s
}

func isSimulated(string) bool { return false }

func (o Options) dialEtcd(task *Task, program string, config client.EtcdConfig) (Etcd, error) {
	if config.TLS.Given() {
		return nil, refusal.Errorf("certificates for a real cluster are given to raftarium when it starts, and not here")
	}
	return o.DialEtcd(task, program, config.Endpoints)
}

func (s *Shell) openConsole() {
	var c *console.Console
	c = console.New(s.loop, s.shell, s.bus, func(_ int, text []byte) {
		if c == s.console {
			s.printed += len(text)
		} else if !slices.Contains(s.unflushed, c) {
			s.unflushed = append(s.unflushed, c)
		}
	})
	s.console, s.printed = c, 0
}

// fresh returns the terminal that takes the next input.
func (s *Shell) fresh() *console.Terminal {
	if s.printed > renewAfterBytes && s.State() == (engine.TerminalState{}) {
		s.console.Flush()
		s.openConsole()
	}
	return s.console.First()
}

func (s *Shell) flush() {
	for _, c := range s.unflushed {
		c.Flush()
	}
	s.unflushed = nil
	s.console.Flush()
}

// Step does the next thing that is due by now. With nothing, it moves the clock there and returns false.
func (s *Shell) Step(now time.Duration) bool {
	defer s.flush()
	return s.loop.Step(now)
}

// Next is when something is next due, or Forever.
func (s *Shell) Next() time.Duration { return s.loop.Next() }

// Type enters a line, or several pasted ones.
func (s *Shell) Type(text string) { s.fresh().Type(text) }

// Submit queues a whole command, with no standard input.
func (s *Shell) Submit(command string) { s.fresh().Submit(command) }

// Interrupt is Ctrl-C.
func (s *Shell) Interrupt() { s.console.First().Interrupt() }

// EndInput is Ctrl-D.
func (s *Shell) EndInput() { s.console.First().EndInput() }

// State says what the terminal is doing. The clock is the caller's, so Waiting says no more than Reading.
func (s *Shell) State() engine.TerminalState {
	state := s.console.State(1)
	state.Waiting = state.Reading
	return state
}

// Last is the command that ended last.
func (s *Shell) Last() engine.Exchange { return s.console.Last() }

// Close ends every job.
func (s *Shell) Close() { s.loop.Close() }
