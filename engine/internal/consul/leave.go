package consul

import (
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/trace"
)

// This file is how an agent ends: by a signal, by leaving, or by a failure of its own.

// Consul's waits, which make a server's leave take 11 to 17 seconds.
const (
	propagation = 3 * time.Second // after each gossip pool is told
	drainTime   = 5 * time.Second
	removeGrace = 5 * time.Second
	// A client agent takes this long to tell its pool, before it waits for the news to propagate.
	broadcastTime = 400 * time.Millisecond
	// A leave that a signal began is cut short after this long.
	gracefulTimeout = 15 * time.Second
)

// Go dumps its stacks on SIGQUIT, and exits as after a panic.
const statusQuit = 2

// departure is how far an agent has got with leaving.
type departure struct {
	begun bool
	// isSignalled is true if a signal began it.
	isSignalled bool
	// draining turns away every request that would need the leader.
	draining bool
	waiting  []func()
}

func (a *agent) signal(signal machine.Signal) {
	if a.life == nil {
		if signal != machine.SIGSTOP && signal != machine.SIGCONT && signal != machine.SIGHUP {
			a.process.Exit(signal.Status())
		}
		return
	}
	switch signal {
	case machine.SIGSTOP:
		a.seat.Pause()
	case machine.SIGCONT:
		a.seat.Resume()
	case machine.SIGHUP:
		a.life.Do(func() {
			a.log("INFO", "", "Caught: signal=hangup")
			_ = a.reload() // It logs a failure.
		})
	case machine.SIGINT, machine.SIGTERM:
		// A shell and systemd both send SIGCONT with these.
		a.seat.Resume()
		a.terminate(signal == machine.SIGINT)
	case machine.SIGQUIT:
		a.process.Log(machine.Text("SIGQUIT: quit"))
		a.killedBy = statusQuit
		a.seat.Crash()
	default:
		a.killedBy = signal.Status()
		a.seat.Crash()
	}
}

// terminate is SIGINT or SIGTERM.
func (a *agent) terminate(interrupt bool) {
	name, leaves := "terminated", a.options.LeaveOnTerminate
	if interrupt {
		name, leaves = "interrupt", !a.options.SkipLeaveOnInterrupt
	}
	a.life.Do(func() {
		switch {
		case a.isExiting:
		case a.departure.isSignalled:
			a.log("INFO", "", "Caught second signal, Exiting: signal=%s", name)
			a.exit(statusFailure)
		case leaves:
			a.log("INFO", "", "Caught: signal=%s", name)
			a.leaveOnSignal()
		default:
			a.log("INFO", "", "Caught: signal=%s", name)
			a.log("INFO", "", "Graceful shutdown disabled. Exiting")
			a.exit(statusFailure)
		}
	})
}

func (a *agent) leaveOnSignal() {
	a.log("INFO", "", "Gracefully shutting down agent...")
	a.departure.isSignalled = true
	a.leave(func() { a.log("INFO", "", "Graceful exit completed") })
	if a.options.Legacy {
		return
	}
	a.life.After(gracefulTimeout, func() {
		if !a.isExiting {
			a.log("INFO", "", "Timeout on graceful leave. Exiting")
			a.exit(statusFailure)
		}
	})
}

// leave takes the agent out of its cluster as far as it can, calls done, and ends the process.
func (a *agent) leave(done func()) {
	a.departure.waiting = append(a.departure.waiting, done)
	if a.departure.begun {
		return
	}
	a.departure.begun = true
	a.logf("INFO", "%s starting leave", a.role())
	if a.server != nil {
		a.server.leaveQuorum()
		return
	}
	a.life.After(broadcastTime, a.lan.leave)
	a.life.After(broadcastTime+propagation, func() { a.exit(0) })
}

// leaveQuorum has a leader remove itself. A follower can only tell gossip, and hope that a leader removes it.
func (s *server) leaveQuorum() {
	n := s.node
	n.Bus().Emit(trace.Gossip{Member: n.Name, Status: string(leaving)})
	wasLeader := n.Raft.IsLeader()
	s.await(func() bool {
		if n.Steady() && len(n.Config().Voters) > 1 && wasLeader {
			s.remove(n.ID, "it is the leader, and is leaving")
		}
		return !n.Raft.IsLeader() || len(n.Config().Voters) == 1 || !wasLeader
	})
	s.wan.leave()
	n.After(propagation, s.lan.leave)
	n.After(2*propagation, func() {
		s.logf("INFO", "Waiting to drain RPC traffic: drain_time=%v", drainTime)
		s.departure.draining = true
	})
	n.After(2*propagation+drainTime, func() {
		if wasLeader || !n.Config().Has(n.ID) {
			s.exit(0)
			return
		}
		n.After(removeGrace, func() {
			if n.Config().Has(n.ID) {
				s.logf("WARN", "failed to leave raft configuration gracefully, timeout")
			}
			s.exit(0)
		})
	})
}

// exit ends the process cleanly. Only a leave that has run its course has the status 0.
func (a *agent) exit(status int) {
	if a.isExiting {
		return
	}
	a.isExiting, a.exitStatus = true, status
	a.life.Exit(func() {
		if status == 0 {
			for _, done := range a.departure.waiting {
				done()
			}
		}
		if s := a.server; s != nil && a.lan.hasLeft {
			s.node.Bus().Emit(trace.Gossip{Member: s.node.Name, Status: string(left)})
			if s.node.Bugs[bug.ForgetPeersOnLeave] {
				s.node.ForgetPeers()
			}
		}
		if file := a.config.PIDFile; file != "" {
			_ = a.process.Files.Remove(file, false) // It may be gone already.
		}
		a.logShutdown()
	})
}

// halted ends the process once its member or its relay has ended.
func (a *agent) halted(status member.Status) {
	a.lan.close()
	a.wan.close()
	if m := a.seat.member; m != nil && !a.keepsData() {
		m.WipeRaft()
	}
	if status == member.Crashed {
		a.exitStatus = a.killedBy
	}
	a.process.Exit(a.exitStatus)
}
