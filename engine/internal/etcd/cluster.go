package etcd

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // etcd derives its IDs with it.
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

// cluster is the members that are drawn and checked together. They are those that were told about each
// other, even if a mistake has given some of them another cluster's ID.
type cluster struct {
	fleet    *Fleet
	group    *member.Group
	seats    []*seat
	commands member.Decoder[command]
	rows     mvcc.SharedRows
	// founding is how the cluster last began, which `sim start` assumes of a member with an empty disk.
	founding founding
	// foundsAgain is false once it has begun from a backup or by force, which no empty disk can repeat.
	foundsAgain bool
	// lastRestored tells the last restore from any other.
	lastRestored string
	// tls is set if `sim` gives its members certificates.
	tls *TLSLayout
}

// founding is a cluster's state before its first entry.
type founding struct {
	clusterID uint64
	// members are in order of ID.
	members []client.Member
	list    client.InitialCluster
	token   string
}

func (f *Fleet) newCluster(name string) *cluster {
	c := &cluster{fleet: f}
	c.group = &member.Group{
		Name: name, Product: Product, RunsLibrary: true, Age: c.age, Settled: c.settled,
		Prepare:    func(m *member.Member) error { return f.seatOf(m).prepare() },
		Erase:      func(m *member.Member) { f.seatOf(m).erase() },
		NewMachine: func(node *member.Node) member.Machine { return newServer(node, f.seatOf(node.Member)) },
		Terminate:  terminate,
	}
	return c
}

// newFounding derives the IDs that every founder derives from the same list and token.
func newFounding(list client.InitialCluster, token string) founding {
	d := data{}
	for name, urls := range list {
		id := sha1Prefix([]byte(strings.Join(urls.Strings(), "") + token))
		d.members = append(d.members, client.Member{ID: id, Name: name, PeerURLs: urls.Strings()})
	}
	d.sortMembers()
	var joined []byte
	for _, m := range d.members {
		joined = binary.BigEndian.AppendUint64(joined, m.ID)
	}
	return founding{sha1Prefix(joined), d.members, list, token}
}

func (f founding) idOf(name string) uint64 {
	return f.members[slices.IndexFunc(f.members, func(m client.Member) bool { return m.Name == name })].ID
}

// state is what a member with an empty log starts from.
func (f founding) state(store *mvcc.Store) data {
	return data{store: store, clusterID: f.clusterID, members: f.members}
}

// age counts the members of a new cluster as connected to each other for that much longer.
func (c *cluster) age(by time.Duration) {
	for _, seat := range c.seats {
		s := seat.server()
		s.notePeers()
		for peer := range s.connectedSince {
			s.connectedSince[peer] -= by
		}
	}
}

// await gives a seat to a member that is being added: a free one with that name or peer URL, or a new one.
func (c *cluster) await(change client.MemberChange, current *data) error {
	urls, err := client.ParseURLs(strings.Join(change.PeerURLs, ","))
	if err != nil {
		return err
	}
	s := findSeat(c.seats, func(s *seat) bool {
		_, isMember := current.member(cmp.Or(s.Awaited, s.ID))
		return !isMember && (s.listedAs == change.Name || slices.Equal(s.peerURLs, urls))
	})
	if s == nil {
		s, err = c.addSeat(change.Name, urls, c.seats[0].Release)
		if err != nil {
			return err
		}
	}
	s.peerURLs = urls
	s.isAdded = true
	s.Awaited = change.ID
	c.group.Retire(change.ID, s.Member)
	return nil
}

// terminate has a leader hand over before it goes.
func terminate(task *sim.Task, m *member.Member, interrupt bool) {
	node := m.Node()
	s := node.Machine.(*server)
	s.launch.beginShutdown(interrupt)
	if heir := node.Raft.Heir(); heir != nil {
		s.logTransfer("starting", heir)
		node.Raft.TransferLeader(heir)
		task.Poll(task.Now()+m.Settings.ElectionTimeout, func() bool { return !node.Alive() || node.Raft.Leader() == heir })
		if node.Alive() && node.Raft.Leader() == heir {
			s.logTransfer("finished", heir)
		} else if node.Alive() {
			s.log.warn("leadership transfer failed", "local-member-id", hexID(m.ID), "error", errTransferTimeout)
		}
	} else {
		s.logNoTransfer()
	}
	node.Exit(func() {})
}

// settled reports whether every member serves clients and has applied all of the cluster's start-up.
func (c *cluster) settled() bool {
	leader := c.group.Leader()
	return leader != nil && !slices.ContainsFunc(c.group.Members, func(m *member.Member) bool {
		s := serving(m)
		if s == nil {
			return true
		}
		applied, _ := s.node.Applier.Applied()
		last, _ := leader.Node().Raft.LastEntry()
		return s.clusterVersion == "" || applied < last
	})
}

func sha1Prefix(data []byte) uint64 {
	sum := sha1.Sum(data) //nolint:gosec // See the import.
	return binary.BigEndian.Uint64(sum[:8])
}
