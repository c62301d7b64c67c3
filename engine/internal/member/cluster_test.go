package member

import (
	"slices"
	"testing"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/trap"
	"raftarium/engine/trace"
)

// list is the simplest state machine: the commands that it has applied, in order.
type list struct {
	node     *Node
	commands []string
}

func (l *list) Open() {}

func (l *list) Start() {
	if l.node.Raft.Blank() {
		l.node.Raft.Bootstrap(IDs(l.node.Group.Members))
	}
}

func (l *list) Apply(data []byte, _ *trace.Applied) bool {
	l.commands = append(l.commands, string(data))
	return true
}

func (l *list) Describe([]byte) trace.Entry           { return trace.Entry{} }
func (l *list) MayWrite(data []byte, key string) bool { return string(data) == key }
func (l *list) Settle()                               {}
func (l *list) ReadIndex([]byte, uint64)              {}
func (l *list) Image() Image                          { return slices.Clone(l.commands) }
func (l *list) Restore(image Image)                   { l.commands = slices.Clone(image.([]string)) }
func (l *list) Summary() trace.Store                  { return trace.Store{} }
func (l *list) Keys() []trace.Key                     { return nil }

// cluster is three members that keep a list, of which m1 leads.
type cluster struct {
	*World
	t          *testing.T
	m1, m2, m3 *Member
	messages   []trace.Message
	skipped    []trace.Skipped
}

func newCluster(t *testing.T, adjust ...func(*Settings)) *cluster {
	t.Helper()
	bus := &record.Bus{Detailed: true}
	c := &cluster{World: NewWorld(1, bus), t: t}
	t.Cleanup(c.Loop.Close)
	bus.Observe(func(event trace.Event) {
		switch event := event.(type) {
		case *trace.Message:
			c.messages = append(c.messages, *event)
		case trace.Skipped:
			c.skipped = append(c.skipped, event)
		}
	})
	settings := Settings{
		Heartbeat: 100 * time.Millisecond, ElectionTimeout: time.Second, PreVote: true, CheckQuorum: true,
		SnapshotCount: 1000, CatchUpEntries: 1000,
	}
	for _, change := range adjust {
		change(&settings)
	}
	group := &Group{Name: "test", RunsLibrary: true, NewMachine: func(n *Node) Machine { return &list{node: n} }}
	for i, name := range []string{"m1", "m2", "m3"} {
		group.Members = append(group.Members, &Member{Name: name, ID: uint64(i + 1), Release: Release{Settings: settings}})
	}
	c.m1, c.m2, c.m3 = group.Members[0], group.Members[1], group.Members[2]
	if err := c.Found(group); err != nil {
		t.Fatal(err)
	}
	c.wait(50 * time.Millisecond)
	c.m1.node.Raft.Timeout()
	c.wait(time.Second)
	if group.Leader() != c.m1 {
		t.Fatal("m1 was not elected")
	}
	return c
}

func (c *cluster) wait(d time.Duration) {
	until := c.Loop.Now() + d
	c.Loop.After(d, func() {})
	for c.Loop.Now() < until {
		c.Loop.Step(until)
	}
}

// write proposes commands to m1. It leaves time to apply them, and not for the backend to commit.
func (c *cluster) write(commands ...string) {
	node := c.m1.node
	node.Do(func() {
		for _, command := range commands {
			must(node.Raft.Propose([]byte(command)))
		}
	})
	c.wait(commitDelay / 4)
}

func (c *cluster) hold(m *Member, point trap.Point) {
	must(m.Traps.Add(trap.Trap{Point: point, Action: trap.Hold, Count: 1}))
}

func (c *cluster) restart(m *Member) {
	m.Crash()
	must(m.Start())
}

func (c *cluster) expectApplied(m *Member, want ...string) {
	c.t.Helper()
	if got := m.node.Machine.(*list).commands; !slices.Equal(got, want) {
		c.t.Errorf("%s has applied %q, want %q", m.Name, got, want)
	}
}

// sent counts a member's messages of one of the library's types, and forgets all that have been sent so far.
func (c *cluster) sent(from *Member, library string) (count int) {
	for _, message := range c.messages {
		if message.From == from.Name && message.Library == library {
			count++
		}
	}
	c.messages = nil
	return count
}
