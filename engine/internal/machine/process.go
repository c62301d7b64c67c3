package machine

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/files"
)

// A daemon that no shell has started gets a number far from those of the shell's jobs.
const firstDaemonPID = 400_001

// Signal has Linux's number.
type Signal int

// The signals that are modelled.
const (
	SIGHUP  Signal = 1
	SIGINT  Signal = 2
	SIGQUIT Signal = 3
	SIGKILL Signal = 9
	SIGTERM Signal = 15
	SIGCONT Signal = 18
	SIGSTOP Signal = 19
)

var signalNames = map[Signal]string{
	SIGHUP: "HUP", SIGINT: "INT", SIGQUIT: "QUIT", SIGKILL: "KILL", SIGTERM: "TERM", SIGCONT: "CONT", SIGSTOP: "STOP",
}

func (s Signal) String() string { return signalNames[s] }

// ParseSignal reads a signal's number, or its name in capitals with or without SIG.
func ParseSignal(text string) (Signal, bool) {
	for signal, name := range signalNames {
		if text == name || text == "SIG"+name || text == fmt.Sprint(int(signal)) {
			return signal, true
		}
	}
	return 0, false
}

// Status is the exit status that a shell gives a process which the signal has ended.
func (s Signal) Status() int { return 128 + int(s) }

// Invocation is all that a daemon is started with.
type Invocation struct {
	// Args[0] is the program's name.
	Args    []string
	Env     map[string]string
	Machine *Machine
	Files   files.FS
	// PID is 0 if the machine is to choose one.
	PID int
	// Log takes each line that the daemon writes to standard error, and Print each for standard output.
	// A line is put into words only if someone reads it.
	Log, Print func(line fmt.Stringer)
}

// Text is a line that is in words already.
type Text string

func (t Text) String() string { return string(t) }

// Daemon runs a server program in a process that has just been spawned. It returns once the program has
// started, or has ended the process.
type Daemon func(*Process)

// Process is a daemon on a machine. A job of the shell that is not a daemon has none.
type Process struct {
	Invocation
	Started time.Duration
	// OnSignal is set by the daemon, and must see to it that Exit is called when a signal ends the process.
	OnSignal func(Signal)
	// Ready is true once the daemon would have told systemd so.
	Ready bool
	// MayGiveUp is true once the daemon has begun a number of tries, after which it could exit however late.
	MayGiveUp bool
	// Unit is the service that it runs as, if any.
	Unit *Unit
	// Assumed says what had to be assumed for it to start.
	Assumed []string
	// Hint says more about a failure to start than the daemon's log does, or is empty.
	Hint string
	// Refusal is set if the daemon ended because it was asked for something that is not modelled.
	Refusal error

	ended   bool
	status  int
	waiters []func()
}

// Spawn enters a process in the table of its machine.
func Spawn(invocation Invocation) *Process {
	m := invocation.Machine
	p := &Process{Invocation: invocation, Started: m.Network.loop.Now()}
	if p.PID == 0 {
		m.Network.lastPID++
		p.PID = m.Network.lastPID
	}
	m.processes = append(m.processes, p)
	return p
}

// MoveTo puts a process that has bound no port on another machine.
func (p *Process) MoveTo(m *Machine) {
	p.leaveTable()
	p.Machine = m
	m.processes = append(m.processes, p)
}

// ClaimHosts gives the process a machine that has its addresses, and names it as who if it moves.
// A manual says "on each machine" and shows no ssh, so a command typed at the operator's own machine runs on the one
// that has the first address. It stays if there is no such machine, and the operator's is free to become it.
func (p *Process) ClaimHosts(hosts []string, who string, isLocalFree bool) error {
	network := p.Machine.Network
	if p.Machine == network.Local && p.Unit == nil && (!isLocalFree || network.Find(hosts[0]) != nil) {
		chosen, err := network.Provide(hosts[0])
		if err != nil {
			return err
		}
		if chosen != p.Machine {
			p.MoveTo(chosen)
			p.Assumed = append(p.Assumed, who+" runs on the machine "+hosts[0]+", since that is its address")
		}
	}
	for _, host := range hosts {
		p.Machine.Claim(host)
	}
	return nil
}

func (p *Process) leaveTable() {
	p.Machine.processes = slices.DeleteFunc(p.Machine.processes, func(other *Process) bool { return other == p })
}

// Processes lists the daemons that run on the machine, oldest first.
func (m *Machine) Processes() []*Process { return slices.Clone(m.processes) }

// Signal sends a signal, and does not wait for its effect.
func (p *Process) Signal(signal Signal) {
	if !p.ended {
		p.OnSignal(signal)
	}
}

// Exit ends the process, and frees its ports. The status is as a shell reports it.
func (p *Process) Exit(status int) {
	if p.ended {
		return
	}
	p.ended = true
	p.status = status
	p.freePorts()
	p.leaveTable()
	for _, notify := range p.waiters {
		notify()
	}
	p.waiters = nil
}

// Ended reports whether the process has ended.
func (p *Process) Ended() bool { return p.ended }

// Status is the exit status of a process that has ended.
func (p *Process) Status() int { return p.status }

// OnExit calls notify when the process ends, or at once if it has.
func (p *Process) OnExit(notify func()) {
	if p.ended {
		notify()
		return
	}
	p.waiters = append(p.waiters, notify)
}
