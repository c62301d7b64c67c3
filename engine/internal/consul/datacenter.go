package consul

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

// datacenter is one Raft cluster with its client agents. It outlives any one process.
type datacenter struct {
	fleet *Fleet
	// name is Consul's. The group has another only if this one was taken, as it is by a second agent in dev mode.
	name string
	// group joins the run with its first server.
	group    *member.Group
	seats    []*seat
	servers  map[*member.Member]*seat
	commands member.Decoder[command]
	// nodeIDs maps each Raft ID that there has been to its node ID, which is text.
	nodeIDs map[uint64]string
	// reportedSessions are those that the trace takes to be live. Their last leader is sessionReporter.
	reportedSessions map[string]consuldb.Session
	sessionReporter  *sessionTimers
}

func (f *Fleet) newDatacenter(name, shownAs string) *datacenter {
	d := &datacenter{fleet: f, name: name, servers: map[*member.Member]*seat{}, nodeIDs: map[uint64]string{}}
	d.reportedSessions = map[string]consuldb.Session{}
	d.group = &member.Group{
		Name: shownAs, Product: Product, Settled: d.settled, Age: d.age,
		NewMachine: func(node *member.Node) member.Machine { return newServer(node, d.servers[node.Member].agent) },
		Prepare:    func(m *member.Member) error { return d.servers[m].prepare() },
		Terminate:  func(_ *sim.Task, m *member.Member, interrupt bool) { d.servers[m].agent.terminate(interrupt) },
		Erase:      func(m *member.Member) { d.servers[m].erase() },
	}
	f.datacenters = append(f.datacenters, d)
	return d
}

// configuredName is the datacenter's name as a configuration has it, which allows fewer names than `sim` does.
func (d *datacenter) configuredName() string {
	return strings.ToLower(strings.ReplaceAll(d.name, ".", "-"))
}

// seatServer gives a member a seat, at the datacenter's site unless it has another. It is not yet in the group.
func (d *datacenter) seatServer(m *member.Member, node string) *seat {
	m.Site = cmp.Or(m.Site, d.group.Name)
	d.servers[m] = d.add(&seat{Host: m, member: m, node: node, release: &m.Release})
	return d.servers[m]
}

// addToGroup brings seated servers into the run.
func (d *datacenter) addToGroup(members ...*member.Member) {
	if len(d.group.Members) > 0 {
		d.group.Add(members...)
		return
	}
	d.group.Members = members
	d.fleet.world.AddGroup(d.group)
}

// seatClient gives a client agent a seat. Its relay is not yet in the run.
func (d *datacenter) seatClient(name, site, node string, release member.Release) *seat {
	relay := &member.Relay{Name: name, Site: cmp.Or(site, d.group.Name), Cluster: d.group.Name}
	s := d.add(&seat{Host: relay, relay: relay, node: node, release: &release})
	relay.Describe, relay.Erase = s.describeClient, s.erase
	relay.Interrupt = func(interrupt bool) { s.agent.terminate(interrupt) }
	relay.Launch = func() error {
		err := s.prepare()
		if err == nil {
			s.agent.boot()
		}
		return err
	}
	return s
}

func (d *datacenter) add(s *seat) *seat {
	s.datacenter, s.number = d, len(d.fleet.seats)
	d.seats = append(d.seats, s)
	d.fleet.seats = append(d.fleet.seats, s)
	return s
}

// isVacant reports whether none of its servers has a process or any data.
func (d *datacenter) isVacant() bool {
	return !slices.ContainsFunc(d.group.Members, func(m *member.Member) bool {
		return m.Node() != nil || m.StoredTerm() > 0
	})
}

// promisesDurability is false of a datacenter with a server in dev mode, which is meant to forget everything.
func (d *datacenter) promisesDurability() bool {
	return !slices.ContainsFunc(d.group.Members, func(m *member.Member) bool {
		s := serverOf(m)
		return s != nil && !s.keepsData()
	})
}

// raftIDOf is the number that stands for a node ID in the Raft library.
func raftIDOf(nodeID string) uint64 {
	sum := sha256.Sum256([]byte(nodeID))
	return binary.BigEndian.Uint64(sum[:]) | 1
}

func (d *datacenter) raftAddressOf(m *member.Member) string { return d.servers[m].raft.String() }

// age spares a new datacenter the wait for its first election, once an election timeout has passed.
func (d *datacenter) age(by time.Duration) {
	members := d.group.Members
	if by < members[0].Settings.ElectionTimeout {
		return
	}
	// The founders first need a moment to meet, and to write their configuration.
	const founding = 10 * time.Millisecond
	first := members[serverOf(members[0]).random().Below(len(members))].Node()
	first.After(founding, first.Raft.Timeout)
}

func (d *datacenter) settled() bool {
	leader := d.group.Leader()
	if leader == nil {
		return false
	}
	last, _ := leader.Node().Raft.LastEntry()
	isBehind := func(m *member.Member) bool {
		if !m.Running() || !slices.Contains(leader.Config().Voters, m.ID) {
			return true
		}
		index, term := m.Node().Applier.Applied()
		return term != leader.Node().Raft.Term() || index < last
	}
	isUnsynced := func(s *seat) bool { return s.installation != nil && s.live() != nil && !s.agent.local.IsSynced() }
	return !slices.ContainsFunc(d.group.Members, isBehind) && !slices.ContainsFunc(d.seats, isUnsynced)
}

// serverOf returns a member's server, or nil if it is down.
func serverOf(m *member.Member) *server {
	if m.Node() == nil {
		return nil
	}
	s, _ := m.Node().Machine.(*server)
	return s
}
