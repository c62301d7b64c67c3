package member

import (
	"fmt"
	"slices"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Files is the operator's view of the members' data folders.
type Files interface {
	Read(name string) (string, error)
	Write(name, content string) error
	Remove(name string, recursive bool) error
}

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

// Settings are a member's Raft options. A change takes effect at its next start.
type Settings struct {
	Heartbeat       time.Duration
	ElectionTimeout time.Duration
	PreVote         bool
	CheckQuorum     bool
	SnapshotCount   uint64
	CatchUpEntries  uint64
	// TrimEvery, if set, also cuts the log down to CatchUpEntries between snapshots, after this many entries.
	TrimEvery uint64
	// SnapshotInstall is how long this member takes to receive a snapshot. Setting it stands for a
	// large store, whose log no longer reaches back to its first entry.
	SnapshotInstall time.Duration
	// MaxEntriesPerAppend is 0 if only their size limits them.
	MaxEntriesPerAppend int
	// HeadStart skips most of the first election timeout after a start, as etcd does.
	HeadStart bool
	// ForgetfulFollowers has a leader take back a follower that has lost its log, as in Consul.
	ForgetfulFollowers bool
	// EagerConfig has a follower obey a membership entry as soon as it holds it, as in Consul.
	EagerConfig bool
	// SteadyTimer keeps a follower's timer running when it refuses a candidate, as in Consul.
	SteadyTimer bool
}

// Release is a version of a product, with its defaults and its bugs.
type Release struct {
	Version string
	// ModelledAs is the release that stands in for Version, if the engine does not model Version itself.
	ModelledAs string
	Settings   Settings
	Bugs       bug.Set
	// Options are the product's own settings.
	Options any
}

// Member is one machine: a disk, and a process that may be running on it.
type Member struct {
	Name    string
	Site    string
	Address string // for clients
	ID      uint64
	// Awaited is an ID that the cluster has given it, and that it takes at its next start on an empty disk.
	Awaited uint64
	Release
	Group *Group

	world   *World
	disk    *sim.Disk
	durable *durable
	node    *Node // nil while it is down
	status  Status
	panic   string
	wiped   bool
	journal journal
	config  *pb.ConfState
	gates   map[*Member]*gate // by receiver
	clients map[string]clientLinks

	traps    []*Trap
	holds    []*hold
	stallEnd *sim.Timer

	// What was last reported. A member that is down is shown as it was left.
	role   trace.Role
	log    trace.Log
	stored trace.Disk
	keys   func() trace.Keys
}

// Status is the state of its process.
func (m *Member) Status() Status { return m.status }

// Running reports whether its process is up and not paused.
func (m *Member) Running() bool { return m.status == Running }

// Node is its process, or nil while it is down.
func (m *Member) Node() *Node { return m.node }

// Start runs the member from what its disk holds. It does nothing to one that is up.
func (m *Member) Start() error {
	if m.node != nil {
		return nil
	}
	if m.Group.Prepare != nil {
		if err := m.Group.Prepare(m); err != nil {
			m.Logf("ERROR", "%v", err)
			m.report()
			return fmt.Errorf("%s did not start: %w", m.Name, err)
		}
	}
	m.world.noteRelease(m)
	m.node = newNode(m)
	m.status, m.panic, m.wiped = Running, "", false
	m.report()
	m.Logf("INFO", "starting %s %s as member %x", m.Group.Product, m.Version, m.ID)
	m.node.process.Do(m.node.boot)
	return nil
}

// StoredTerm is the term on its disk, which is 0 if that is empty.
func (m *Member) StoredTerm() uint64 { return m.durable.hard.GetTerm() }

// Crash is SIGKILL: memory and unsynced writes are lost.
func (m *Member) Crash() { m.halt(Crashed, "") }

// Pause is SIGSTOP.
func (m *Member) Pause() {
	if m.status == Running {
		m.node.process.Pause()
		m.status = Paused
		m.report()
		m.node.reportTimer()
	}
}

// Resume is SIGCONT.
func (m *Member) Resume() {
	if m.status == Paused {
		m.status = Running
		m.report()
		m.node.process.Resume()
		if m.node != nil {
			m.node.reportTimer()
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

// Exit commits the store, calls lastly, and ends the process cleanly.
func (n *Node) Exit(lastly func()) {
	n.Do(func() {
		n.CommitStore(func() {
			lastly()
			n.halt(Stopped, "")
		})
	})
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
	m.durable, m.wiped = newDurable(), true
	m.keys = func() trace.Keys { return trace.Keys{Member: m.Name} }
	m.report()
	m.setRole(trace.Role{Member: m.Name, Role: "follower"})
	m.setLog(&trace.Log{Member: m.Name, First: 1})
	m.world.Bus.Emit(m.keys())
}

// SetBug turns a switch on or off, at once.
func (m *Member) SetBug(name bug.Name, on bool) {
	if m.Bugs[name] != on {
		m.Bugs[name] = on
		m.report()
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
	m.report()
	m.dropHolds()
	m.world.Bus.Emit(&trace.Timer{Member: m.Name})
	hard := m.durable.hard
	m.setRole(trace.Role{Member: m.Name, Role: "follower", Term: hard.GetTerm(), Vote: m.Group.nameOf(hard.GetVote())})
	left := m.durable.shape(m.Name)
	left.Commit, left.Applied = min(m.log.Commit, left.Last), min(m.log.Applied, left.Last)
	m.setLog(&left)
	node.dropCalls()
	node.dropHeld()
}

// guard runs a piece of the process's work. A panic in it kills this member and nothing else.
func (m *Member) guard(work func()) {
	defer func() {
		if recovered := recover(); recovered != nil {
			m.Logf("PANIC", "%v", recovered)
			m.halt(Crashed, fmt.Sprint(recovered))
		}
	}()
	node := m.node
	work()
	if m.node == node {
		node.pump()
	}
}

func (m *Member) event() trace.Member {
	released := bug.InRelease(m.Group.Product, m.Version)
	return trace.Member{
		Member: m.Name, Cluster: m.Group.Name, Site: m.Site, Address: m.Address, ID: fmt.Sprintf("%x", m.ID),
		Version: m.Version, Bugs: m.Bugs.Names(), Status: string(m.status), Panic: m.panic, Wiped: m.wiped,
		ElectionTimeout: m.Settings.ElectionTimeout.Microseconds(), ModelledAs: m.ModelledAs,
		BugsAdded: m.Bugs.Without(released).Names(), BugsRemoved: released.Without(m.Bugs).Names(),
	}
}

// Report emits the state of its process.
func (m *Member) Report() { m.report() }

func (m *Member) report() { m.world.Bus.Emit(m.event()) }

func (m *Member) setRole(role trace.Role) {
	if role != m.role {
		m.role = role
		m.world.Bus.Emit(role)
	}
}

func (m *Member) setLog(log *trace.Log) {
	old := &m.log
	log.SyncedCommit = m.durable.hard.GetCommit()
	if log.First != old.First || log.Last != old.Last || log.Synced != old.Synced || log.Commit != old.Commit ||
		log.Applied != old.Applied || log.SyncedCommit != old.SyncedCommit || !slices.Equal(log.Terms, old.Terms) {
		m.log = *log
		m.world.Bus.Emit(&m.log)
	}
	if m.world.Bus.Detailed {
		if stored := m.diskEvent(); stored != m.stored {
			m.stored = stored
			m.world.Bus.Emit(stored)
		}
	}
}

func (m *Member) diskEvent() trace.Disk {
	hard, store := m.durable.hard, &m.durable.store
	return trace.Disk{
		Member: m.Name, Term: hard.GetTerm(), Vote: m.Group.nameOf(hard.GetVote()),
		Store: store.index, Unapplied: store.unapplied,
	}
}

func (m *Member) state() []trace.Event {
	events := []trace.Event{m.event(), m.role, m.peersEvent(), m.log, m.keys()}
	if m.stored.Member != "" {
		events = append(events, m.stored)
	}
	if m.diskIsFaulty() {
		events = append(events, m.diskFaultEvent())
	}
	if len(m.traps)+len(m.holds) > 0 {
		events = append(events, m.trapsEvent())
	}
	if m.node != nil {
		events = append(events, m.node.timerEvent())
		for _, progress := range m.node.reported {
			events = append(events, progress)
		}
	}
	return events
}
