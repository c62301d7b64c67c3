// Package etcd is etcd's server on the shared member and store: its request path, state machine,
// defaults and errors.
package etcd

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // etcd derives its IDs with it.
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// Product names etcd in the trace and in commands.
const Product = "etcd"

// DefaultToken is etcd's --initial-cluster-token.
const DefaultToken = "etcd-cluster"

var machineName = regexp.MustCompile(`^[A-Za-z][\w.-]{0,31}$`)

// cluster is what outlives any one server's process.
type cluster struct {
	commands member.Decoder[command]
	group    *member.Group
	world    *member.World
	files    files.FS
	// origin is the state before the first entry, which a member with an empty log starts from.
	origin   data
	founders []*member.Member
	token    string
	// restorations are read from data folders, for the starts under way.
	restorations map[*member.Member]data
	lastRestored string
}

// NewGroup gives members their addresses and IDs, and returns their cluster, ready to be founded.
func NewGroup(world *member.World, name, token string, members []*member.Member) *member.Group {
	c := &cluster{world: world, files: world.Machines.Local.Home(), founders: members, token: token, restorations: map[*member.Member]data{}}
	urls := map[string]string{}
	for _, m := range members {
		m.Address = freeAddress(world, members)
		m.ID, urls[m.Name] = c.founderID(m), peerURL(m)
	}
	c.origin = founding(mvcc.New(), urls, token)
	c.group = &member.Group{
		Name: name, Product: Product, Members: members, Terminate: terminate, Prepare: c.prepare, Age: c.age,
		RunsLibrary: true,
		NewMachine:  func(node *member.Node) member.Machine { return newServer(node, c) },
		Erase:       func(m *member.Member) { _ = c.files.Remove(m.DataPath(""), true) }, // it may be gone already
		Settled:     func() bool { return settled(c.group) },
	}
	return c.group
}

// founderID is the ID that a member derives for itself when it founds a cluster.
func (c *cluster) founderID(m *member.Member) uint64 { return sha1Prefix([]byte(peerURL(m) + c.token)) }

// age counts the members of a new cluster as connected to each other for that much longer.
func (c *cluster) age(by time.Duration) {
	for _, m := range c.group.Members {
		s := m.Node().Machine.(*server)
		s.notePeers()
		for peer := range s.connectedSince {
			s.connectedSince[peer] -= by
		}
	}
}

// founding is the first state of a cluster, given its founders' peer URLs by name.
func founding(store *mvcc.Store, urls map[string]string, token string) data {
	d := data{store: store}
	for name, url := range urls {
		id := sha1Prefix([]byte(url + token))
		d.members = append(d.members, client.Member{ID: id, Name: name, PeerURLs: []string{url}})
	}
	d.sortMembers()
	var joined []byte
	for _, m := range d.members {
		joined = binary.BigEndian.AppendUint64(joined, m.ID)
	}
	d.clusterID = sha1Prefix(joined)
	return d
}

// await ties a new member's ID to a machine: the one with that peer URL or name, or a new one.
func (c *cluster) await(id uint64, name, url string, current *data) error {
	at := slices.IndexFunc(c.group.Members, func(m *member.Member) bool { return m.Name == name || peerURL(m) == url })
	if at >= 0 {
		m := c.group.Members[at]
		if held, taken := current.member(cmp.Or(m.Awaited, m.ID)); taken {
			const format = "the machine %s is already member %x; remove that first, or choose another name and URL"
			return refusal.Errorf(format, m.Name, held.ID)
		}
	}
	if at < 0 {
		_, err := c.world.Lookup(name)
		isTaken := err == nil
		if isTaken || !machineName.MatchString(name) || len(c.group.Members) >= member.MaxMachines {
			return refusal.Errorf("no machine can be made for %q: "+
				"it needs a plain name that no other cluster uses, and at most %d may be made", name, member.MaxMachines)
		}
		m := &member.Member{Name: name, Release: c.group.Members[0].Release, Address: freeAddress(c.world, nil)}
		m.Bugs = maps.Clone(m.Bugs)
		wanted := strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "80") + "79"
		if strings.HasSuffix(url, "80") && !addressTaken(c.world.MembersOf(Product), wanted) {
			m.Address = wanted
		}
		at = len(c.group.Members)
		c.group.Add(m)
		m.Report()
	}
	c.group.Members[at].Awaited = id
	c.group.Retire(id, c.group.Members[at])
	return nil
}

func addressTaken(members []*member.Member, address string) bool {
	return slices.ContainsFunc(members, func(m *member.Member) bool { return m.Address == address })
}

func freeAddress(world *member.World, coming []*member.Member) string {
	for number := 1; ; number++ {
		if address := clientAddress(number); !addressTaken(slices.Concat(world.MembersOf(Product), coming), address) {
			return address
		}
	}
}

// terminate has a leader hand over before it goes.
func terminate(task *sim.Task, m *member.Member, _ bool) {
	node := m.Node()
	if heir := node.Raft.Heir(); heir != nil {
		node.Raft.TransferLeader(heir)
		task.Poll(task.Now()+m.Settings.ElectionTimeout, func() bool { return !node.Alive() || node.Raft.Leader() == heir })
	}
	node.Exit(func() {})
}

// settled reports whether every member serves clients and has applied all of the cluster's start-up.
func settled(group *member.Group) bool {
	leader := group.Leader()
	return leader != nil && !slices.ContainsFunc(group.Members, func(m *member.Member) bool {
		s := serving(m)
		if s == nil {
			return true
		}
		applied, _ := s.node.Applier.Applied()
		last, _ := leader.Node().Raft.LastEntry()
		return s.clusterVersion == "" || applied < last
	})
}

// clientAddress follows the ports of etcd's own Procfile for as long as they stay below 65536.
func clientAddress(number int) string {
	switch {
	case number == 1:
		return "127.0.0.1:2379"
	case number <= 6:
		return fmt.Sprintf("127.0.0.1:%d2379", number)
	default:
		return fmt.Sprintf("127.0.0.%d:2379", number)
	}
}

func peerURL(m *member.Member) string { return "http://" + strings.TrimSuffix(m.Address, "79") + "80" }

func sha1Prefix(data []byte) uint64 {
	sum := sha1.Sum(data) //nolint:gosec // See the import.
	return binary.BigEndian.Uint64(sum[:8])
}
