package member

import (
	"fmt"
	"slices"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/transport"
	"raftarium/engine/internal/trap"
	"raftarium/engine/trace"
)

// DataPath is where a file of this member's data folder is.
func (m *Member) DataPath(file string) string { return "/data/" + m.Name + "/" + file }

// Status is the state of a member's process.
type Status string

// The statuses.
const (
	Running Status = "running"
	Paused  Status = "paused"
	Stopped Status = "stopped"
	Crashed Status = "crashed"
)

// Member is one server through all its lives: a disk, and a process that may be running on it.
type Member struct {
	Name    string
	Site    string
	Address string // for clients
	ID      uint64
	// ClusterID is that of its data, if its product has such a thing.
	ClusterID uint64
	// Awaited is an ID that the cluster has given it, and that it takes at its next start on an empty disk.
	Awaited uint64
	Release
	Group *Group
	Traps *trap.Set

	world   *World
	disk    *sim.Disk
	durable *Durable
	node    *Node // nil while it is down
	status  Status
	panic   string
	wiped   bool
	// remounted is true from when it is given a disk with another log until it has described that log.
	remounted bool
	journal   journal
	config    *pb.ConfState
	links     map[*Member]*transport.Link // by receiver
	clients   map[string]clientLinks

	stallEnd   *sim.Timer
	watchDelay time.Duration

	// What was last reported. A member that is down is shown as it was left.
	role   trace.Role
	log    trace.Log
	stored shownDisk
	keys   func() trace.Keys
}

// Status is the state of its process.
func (m *Member) Status() Status { return m.status }

// Running reports whether its process is up and not paused.
func (m *Member) Running() bool { return m.status == Running }

// Node is its process, or nil while it is down.
func (m *Member) Node() *Node { return m.node }

// LinkTo is the link that carries this member's messages to another.
func (m *Member) LinkTo(to *Member) *transport.Link {
	link := m.links[to]
	if link == nil {
		link = m.world.Transport.NewLink(m.Name, to.Name)
		link.OnChange = m.Group.quorumChanged
		m.links[to] = link
	}
	return link
}

// Refuse makes the processes' own link from this member to another fail, though the network would carry it.
func (m *Member) Refuse(to *Member, refusal transport.Refusal) {
	if link := m.links[to]; link == nil && refusal == (transport.Refusal{}) || link != nil && link.Refusal == refusal {
		return
	}
	m.LinkTo(to).Refusal = refusal
	m.Group.quorumChanged()
}

// Connected reports whether messages can pass both ways between two members, rules apart.
func (m *Member) Connected(to *Member) bool {
	link := m.links[to]
	return m.world.Network.Connected(m.Name, to.Name) && (link == nil || !link.Refusal.All)
}

// Hindered reports whether a rule with no end catches m's messages of these kinds to another member,
// or the answers.
func (m *Member) Hindered(to *Member, kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return m.LinkTo(to).Blocks(kind, to.LinkTo(m)) })
}

// Start runs the member from what its disk holds. It does nothing to one that is up.
func (m *Member) Start() error {
	if m.node != nil {
		return nil
	}
	if m.Group.Prepare != nil {
		if err := m.Group.Prepare(m); err != nil {
			m.Logf("ERROR", "%v", err)
			m.Report()
			return fmt.Errorf("%s did not start: %w", m.Name, err)
		}
	}
	m.Boot()
	return nil
}

// Boot is Start for a member that is down, once its product has prepared it.
func (m *Member) Boot() {
	m.world.noteRelease(m)
	m.node = newNode(m)
	m.status, m.panic, m.wiped = Running, "", false
	m.Report()
	m.Logf("INFO", "starting %s %s as member %x", m.Group.Product, m.Version, m.ID)
	m.node.process.Do(m.node.boot)
}

// StoredTerm is the term on its disk, which is 0 if that is empty.
func (m *Member) StoredTerm() uint64 { return m.durable.hard.GetTerm() }

// Durable is its disk.
func (m *Member) Durable() *Durable { return m.durable }

// Mount gives a member that is down another disk. To the trace, the old one is erased.
func (m *Member) Mount(disk *Durable) {
	if disk == m.durable {
		return
	}
	if m.StoredTerm() > 0 {
		m.WipeRaft()
	}
	m.durable = disk
	m.remounted = m.StoredTerm() > 0
}

// Crash is SIGKILL: memory and unsynced writes are lost.
func (m *Member) Crash() { m.halt(Crashed, "") }

// Pause is SIGSTOP.
func (m *Member) Pause() {
	if m.status == Running {
		m.node.process.Pause()
		m.status = Paused
		m.Report()
		m.node.Raft.reportTimer()
	}
}

// Resume is SIGCONT.
func (m *Member) Resume() {
	if m.status == Paused {
		m.status = Running
		m.Report()
		m.node.process.Resume()
		if m.node != nil {
			m.node.Raft.reportTimer()
		}
	}
}

// Terminate is SIGTERM or SIGINT. It blocks the task until the process has ended.
func (m *Member) Terminate(task *sim.Task, interrupt bool) {
	m.Resume()
	if node := m.node; node != nil {
		m.Group.Terminate(task, m, interrupt)
		task.Poll(task.Now()+time.Minute, func() bool { return m.node != node })
	}
}

// Wipe erases the disk, killing the process first if need be.
func (m *Member) Wipe() {
	m.WipeRaft()
	if m.Group.Erase != nil {
		m.Group.Erase(m)
	}
}

// WipeRaft is Wipe for the Raft state alone.
func (m *Member) WipeRaft() {
	m.Crash()
	m.setConfig(nil)
	m.durable, m.wiped = NewDurable(), true
	m.keys = func() trace.Keys { return trace.Keys{Member: m.Name} }
	m.Report()
	m.setRole(trace.Role{Member: m.Name, Role: "follower"})
	m.setLog(&trace.Log{Member: m.Name, First: 1})
	m.world.Bus.Emit(m.keys())
}

// SetBug turns a switch on or off, at once.
func (m *Member) SetBug(name bug.Name, on bool) {
	if m.Bugs[name] != on {
		m.Bugs[name] = on
		m.Report()
	}
}

func (m *Member) halt(status Status, panicked string) {
	node := m.node
	if node == nil {
		return
	}
	node.process.Kill()
	m.disk.Crash()
	m.node, m.status, m.panic = nil, status, panicked
	m.Report()
	m.Traps.DropHolds()
	m.world.Bus.Emit(&trace.Timer{Member: m.Name})
	hard := m.durable.hard
	m.setRole(trace.Role{Member: m.Name, Role: "follower", Term: hard.GetTerm(), Vote: m.Group.nameOf(hard.GetVote())})
	left := m.durable.shape(m.Name)
	left.Commit, left.Applied = min(m.log.Commit, left.Last), min(m.log.Applied, left.Last)
	m.setLog(&left)
	node.calls.drop()
	for _, from := range m.world.Members() {
		if link := from.links[m]; link != nil {
			link.Disconnect(&node.Transport.endpoint)
		}
	}
	if node.Hooks.Halted != nil {
		node.Hooks.Halted(status, panicked)
	}
}
