// Package etcd is etcd's server on the shared member and store: its request path, state machine,
// defaults and errors.
package etcd

import (
	"crypto/sha1" //nolint:gosec // etcd derives its IDs with it.
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

// Product names etcd in the trace and in commands.
const Product = "etcd"

// DefaultToken is etcd's --initial-cluster-token.
const DefaultToken = "etcd-cluster"

// NewGroup gives members their addresses and IDs, and returns their cluster, ready to be founded.
func NewGroup(world *member.World, name, token string, members []*member.Member) *member.Group {
	taken := len(world.MembersOf(Product))
	var ids []uint64
	for i, m := range members {
		m.Address = clientAddress(taken + i + 1)
		m.ID = sha1Prefix([]byte(peerURL(m) + token))
		ids = append(ids, m.ID)
	}
	slices.Sort(ids)
	var joined []byte
	for _, id := range ids {
		joined = binary.BigEndian.AppendUint64(joined, id)
	}
	clusterID := sha1Prefix(joined)
	group := &member.Group{
		Name: name, Product: Product, Members: members, Terminate: terminate,
		NewMachine: func(node *member.Node) member.Machine { return newServer(node, clusterID) },
	}
	group.Settled = func() bool { return settled(group) }
	return group
}

// terminate has a leader hand over before it goes.
func terminate(task *sim.Task, m *member.Member, _ bool) {
	node := m.Node()
	if heir := node.Heir(); heir != nil {
		node.TransferLeader(heir)
		task.Poll(task.Now()+m.Settings.ElectionTimeout, func() bool { return !node.Alive() || node.Leader() == heir })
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
		applied, _ := s.node.Applied()
		last, _ := leader.Node().LastEntry()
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
