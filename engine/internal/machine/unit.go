package machine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"raftarium/engine/internal/sim"
)

const journalLines = 10_000

// Unit is what systemd knows of one service on a machine: its process and its journal.
type Unit struct {
	// Name has no ".service".
	Name        string
	Description string
	// Loaded is the text of its unit file as systemd last read it, or empty.
	Loaded  string
	Enabled bool
	// Process is the latest, which may have ended. It is nil before the first start.
	Process *Process
	// Stopping is true from when the service is told to stop until it is next started.
	Stopping bool
	// Result is empty unless the service has failed, and then is systemd's word for how.
	Result string
	// Since is when it last started or ended.
	Since time.Duration
	// Restart is the timer of an automatic restart, if one is due. Starts are the times of the latest starts.
	Restart *sim.Timer
	Starts  []time.Duration
	// Restarts counts the automatic ones.
	Restarts int

	machine *Machine
	journal []JournalLine
}

// JournalLine is one line of a service's journal.
type JournalLine struct {
	At time.Duration
	// Source is a program's name, and PID its process.
	Source string
	PID    int
	Text   fmt.Stringer
}

// Unit returns the state of a service, which need not have a unit file.
func (m *Machine) Unit(name string) *Unit {
	if m.units[name] == nil {
		m.units[name] = &Unit{Name: name, Description: name + ".service", machine: m}
	}
	return m.units[name]
}

// FindUnit is Unit for a service that systemd has heard of, and is otherwise nil.
func (m *Machine) FindUnit(name string) *Unit { return m.units[name] }

// Units lists the services that systemd has heard of, by name.
func (m *Machine) Units() (units []*Unit) {
	for _, name := range slices.Sorted(maps.Keys(m.units)) {
		units = append(units, m.units[name])
	}
	return units
}

// Running reports whether the service has a process.
func (u *Unit) Running() bool { return u.Process != nil && !u.Process.Ended() }

// Journal returns the most recent lines. The caller must not change them.
func (u *Unit) Journal() []JournalLine { return u.journal }

// Record adds a line of a program's to the journal.
func (u *Unit) Record(source string, pid int, text fmt.Stringer) {
	u.journal = append(u.journal, JournalLine{u.machine.Network.loop.Now(), source, pid, text})
	if len(u.journal) > journalLines {
		u.journal = u.journal[1:]
	}
}

// Notef adds a line of systemd's own to the journal.
func (u *Unit) Notef(format string, args ...any) {
	u.Record("systemd", 1, Text(fmt.Sprintf(format, args...)))
}

// Spawn makes the service's process, whose output goes to the journal.
func (u *Unit) Spawn(invocation Invocation) *Process {
	invocation.Machine = u.machine
	p := Spawn(invocation)
	p.Log = func(line fmt.Stringer) { u.Record(p.Args[0], p.PID, line) }
	p.Print = p.Log
	p.Unit = u
	u.Restart.Cancel()
	u.Restart = nil
	u.Process = p
	u.Stopping = false
	u.Result = ""
	u.Since = p.Started
	u.Notef("Started %s.service - %s.", u.Name, u.Description)
	p.OnExit(func() { u.noteExit(p) })
	return p
}

func (u *Unit) noteExit(p *Process) {
	u.Since = u.machine.Network.loop.Now()
	switch signal, signaled := p.EndedBy(); {
	case u.Result == "timeout":
		u.Notef("%s.service: Failed with result 'timeout'.", u.Name)
		return
	case p.Status() == 0 || signal == SIGHUP || signal == SIGINT || signal == SIGTERM:
		u.Notef("%s.service: Deactivated successfully.", u.Name)
		return
	case signaled:
		u.Result = "signal"
	default:
		u.Result = "exit-code"
	}
	u.Notef("%s.service: Main process exited, %s", u.Name, p.DescribeExit())
	u.Notef("%s.service: Failed with result '%s'.", u.Name, u.Result)
}

// EndedBy returns the signal that ended the process, if one did.
func (p *Process) EndedBy() (signal Signal, signaled bool) {
	signal = Signal(p.status - Signal(0).Status())
	return signal, signal > 0
}

// DescribeExit says how the process ended, as systemd does.
func (p *Process) DescribeExit() string {
	if signal, signaled := p.EndedBy(); signaled {
		return fmt.Sprintf("code=killed, status=%d/%v", int(signal), signal)
	}
	names := [...]string{"SUCCESS", "FAILURE", "INVALIDARGUMENT"}
	return fmt.Sprintf("code=exited, status=%d/%s", p.status, names[min(p.status, len(names)-1)])
}
