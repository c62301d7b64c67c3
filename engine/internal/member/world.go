// Package member runs Raft processes in the simulated world. A Member is a machine with a disk, and a Node
// is one life of its process: a Ready loop around the library (ready.go), an Applier, a Backend and a
// Transport. What an entry means is left to a product's Machine.
package member

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.etcd.io/raft/v3"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/transport"
	"raftarium/engine/internal/trap"
	"raftarium/engine/trace"
)

const (
	// MaxMachines is the most that a cluster may have over its life.
	MaxMachines = 33
	// MaxMembers is the most in a run. Each may take one loopback address.
	MaxMembers = 250
)

const maxNotices = 100

// World holds every cluster of a run, and what they share.
type World struct {
	Loop      *sim.Loop
	Random    *sim.Random
	Network   *sim.Network
	Transport *transport.Network
	Machines  *machine.Network
	Bus       *record.Bus
	Groups    []*Group
	Relays    []*Relay
	// Disturbances rises whenever a process changes its status, or a link its fault.
	Disturbances uint64
	// Bugs are the switches set for the whole run. They override a release's own.
	Bugs bug.Set
	// Notices say what the run has assumed, such as a release that another stands in for.
	Notices []string
	// Proposed is the bytes of all entries, with what the run keeps about each.
	Proposed int
	// IsEndless is true of a run that serves real programs, from when nothing will replay it. It may last for days.
	IsEndless bool
	// Fault wraps ErrEngineFault once Fail has been called.
	Fault    error
	requests uint64
	// staleQuorums are the clusters whose trace.Quorum may have changed since it was reported.
	staleQuorums []*Group
	relayLinks   map[[2]Host]*transport.Link
}

// Group is one Raft cluster.
type Group struct {
	Name    string
	Product string
	Members []*Member
	// ClientVariables name the certificates that were written for its clients, if any were.
	ClientVariables []string
	// RunsLibrary is true if the real product runs the same Raft library, and so has its panics.
	RunsLibrary bool
	// NewMachine makes the state machine for one life of a member.
	NewMachine func(*Node) Machine
	// Prepare, if set, comes before each start, and may refuse it.
	Prepare func(*Member) error
	// Terminate is what SIGINT or SIGTERM does. It blocks the task until the process has ended.
	Terminate func(task *sim.Task, m *Member, interrupt bool)
	// Erase, if set, removes what a wipe must besides the Raft state.
	Erase func(*Member)
	// Age gives a cluster that has just been founded the effects of having run for a while.
	Age func(by time.Duration)
	// Settled reports whether a new cluster has finished starting.
	Settled func() bool

	world     *World
	retired   map[uint64]*Member // IDs that no process answers to
	described map[uint64]uint64  // by term, the last index given an Entry event
	// The rest is kept only for a detailed trace. quorum is the last one reported.
	uncommitted uncommitted
	quorum      trace.Quorum
}

// NewWorld makes a world with no clusters.
func NewWorld(seed uint64, bus *record.Bus) *World {
	loop, random := &sim.Loop{}, sim.NewRandom(seed)
	network := sim.NewNetwork(loop, random)
	return &World{
		Loop: loop, Random: random, Network: network, Transport: transport.NewNetwork(loop, network, bus),
		Machines: machine.NewNetwork(loop), Bus: bus, Bugs: bug.Set{}, relayLinks: map[[2]Host]*transport.Link{},
	}
}

// AddGroup adds a cluster, whose members are not yet started.
func (w *World) AddGroup(group *Group) {
	founders := group.Members
	group.world, group.described, group.retired, group.Members = w, map[uint64]uint64{}, map[uint64]*Member{}, nil
	w.Groups = append(w.Groups, group)
	group.Add(founders...)
}

// Found adds a cluster and starts its members.
func (w *World) Found(group *Group) (err error) {
	w.AddGroup(group)
	for _, m := range group.Members {
		err = errors.Join(err, m.Start())
	}
	return err
}

// Add gives a cluster more machines, which are not yet started and not in its configuration.
func (g *Group) Add(members ...*Member) {
	w := g.world
	g.Members = append(g.Members, members...)
	w.Bus.Emit(g.event())
	for _, m := range members {
		m.Group = g
		w.Network.Place(m.Name, m.Site)
	}
	for _, m := range members {
		m.world, m.durable, m.status = w, NewDurable(), Stopped
		m.disk = sim.NewDisk(w.Loop, w.Random.Stream("disk "+m.Name))
		m.keys = func() trace.Keys { return trace.Keys{Member: m.Name} }
		m.role, m.log = trace.Role{Member: m.Name, Role: "follower"}, trace.Log{Member: m.Name, First: 1}
		m.links, m.clients = map[*Member]*transport.Link{}, map[string]clientLinks{}
		m.Traps = trap.NewSet(w.Loop, w.Bus, m.Name, m)
		w.joinSite(m, AsHosts(g.Members))
	}
}

// Place puts a machine that has no site at one.
func (m *Member) Place(site string) {
	m.Site = site
	m.world.Network.Place(m.Name, site)
	m.world.joinSite(m, AsHosts(m.Group.Members))
	m.Report()
}

func (w *World) noteRelease(m *Member) {
	if m.ModelledAs != "" {
		w.AddNotice(fmt.Sprintf("%s %s is modelled as %s", m.Group.Product, m.Version, m.ModelledAs))
	}
}

// AddNotice records something that the run has assumed, once.
func (w *World) AddNotice(notice string) {
	if len(w.Notices) < maxNotices && !slices.Contains(w.Notices, notice) {
		w.Notices = append(w.Notices, notice)
	}
}

// MembersOf lists the members of every cluster of one product.
func (w *World) MembersOf(product string) []*Member {
	return slices.DeleteFunc(w.Members(), func(m *Member) bool { return m.Group.Product != product })
}

// NextID is a number that nothing else in the run has.
func (w *World) NextID() uint64 {
	w.requests++
	return w.requests
}

// Members lists the members of every cluster, in the order they were made.
func (w *World) Members() []*Member {
	var all []*Member
	for _, group := range w.Groups {
		all = append(all, group.Members...)
	}
	return all
}

// HasName reports whether a host, a site or a cluster has a name.
func (w *World) HasName(name string) bool {
	return slices.ContainsFunc(w.Hosts(), func(h Host) bool {
		place := h.Whereabouts()
		return place.Name == name || place.Site == name || place.Cluster == name
	})
}

var notInNames = regexp.MustCompile(`[^\w.-]`)

// UnusedName turns what a product calls something, which may be any text, into a name for the picture and for
// `sim`. It passes over one more name, which is about to be taken.
func (w *World) UnusedName(wanted, reserved string) string {
	const longest = 28 // This leaves room for a number.
	stem := notInNames.ReplaceAllString(wanted, "-")
	if first := strings.ToLower(stem + " ")[0]; first < 'a' || first > 'z' {
		stem = "m" + stem
	}
	stem = stem[:min(len(stem), longest)]
	name := stem
	for number := 2; w.HasName(name) || name == reserved; number++ {
		name = fmt.Sprintf("%s-%d", stem, number)
	}
	return name
}

// Lookup finds a member by name.
func (w *World) Lookup(name string) (*Member, error) {
	var names []string
	for _, m := range w.Members() {
		if m.Name == name {
			return m, nil
		}
		names = append(names, m.Name)
	}
	if w.FindRelay(name) != nil {
		return nil, fmt.Errorf("%s is a client agent, and this needs a member, which has Raft", name)
	}
	for _, r := range w.Relays {
		names = append(names, r.Name)
	}
	return nil, fmt.Errorf("no member is named %q; there are %s", name, strings.Join(names, ", "))
}

// State returns events that rebuild the present from nothing.
func (w *World) State() []trace.Event {
	var events []trace.Event
	for _, group := range w.Groups {
		events = append(events, group.event())
		if group.quorum.Cluster != "" {
			events = append(events, group.quorum)
		}
	}
	members := w.Members()
	for _, m := range members {
		events = append(events, m.state()...)
		for _, to := range members {
			events = w.appendLinkState(events, m, to)
			if link := m.links[to]; link != nil {
				events = append(events, link.State()...)
			}
		}
	}
	earlier := AsHosts(members)
	for _, r := range w.Relays {
		events = append(events, r.Describe())
		for _, other := range earlier {
			events = w.appendLinkState(w.appendLinkState(events, r, other), other, r)
		}
		earlier = append(earlier, r)
	}
	return events
}

func (w *World) appendLinkState(events []trace.Event, from, to Host) []trace.Event {
	link := w.Network.Existing(from.Whereabouts().Name, to.Whereabouts().Name)
	if link != nil && (link.Fault != (sim.Fault{}) || link.BaseLatency > 0) {
		return append(events, linkEvent(from, to, link))
	}
	return events
}

func linkEvent(from, to Host, link *sim.Link) trace.Link {
	return trace.Link{
		From: from.Whereabouts().Name, To: to.Whereabouts().Name, Cut: link.Cut, Loss: link.Loss,
		Latency: cmp.Or(link.Latency, link.BaseLatency).Microseconds(), BaseLatency: link.BaseLatency.Microseconds(),
		Down: link.Burst.Down.Microseconds(), Up: link.Burst.Up.Microseconds(),
	}
}

// Leader is the running member that leads in the highest term, unless a majority has moved past
// that term. An isolated old leader counts until then.
func (g *Group) Leader() *Member {
	var leader *Member
	for _, m := range g.Members {
		if m.Running() && m.node.Raft.IsLeader() && (leader == nil || m.node.Raft.Term() > leader.node.Raft.Term()) {
			leader = m
		}
	}
	if leader == nil {
		return nil
	}
	ahead := 0
	for _, m := range leader.Voters() {
		if m.role.Term > leader.node.Raft.Term() {
			ahead++
		}
	}
	if ahead >= leader.Quorum() {
		return nil
	}
	return leader
}

// Retire ties an ID that no process answers to, to the machine that it stands for.
func (g *Group) Retire(id uint64, m *Member) { g.retired[id] = m }

// ByID finds the machine that has or once had a Raft ID, or returns nil.
func (g *Group) ByID(id uint64) *Member {
	for _, m := range g.Members {
		// A machine that has been added and not yet started has no ID, and 0 stands for nobody.
		if m.ID == id && id != raft.None {
			return m
		}
	}
	return g.retired[id]
}

func (g *Group) nameOf(id uint64) string {
	switch m := g.ByID(id); {
	case m == nil:
		return ""
	case m.ID != id && m.Awaited != id:
		return "old " + m.Name
	default:
		return m.Name
	}
}

func (g *Group) event() trace.Cluster {
	event := trace.Cluster{Name: g.Name, Product: g.Product, ClientVariables: g.ClientVariables}
	for _, m := range g.Members {
		event.Members = append(event.Members, m.Name)
	}
	return event
}
