package consul

import (
	"cmp"
	"fmt"
	"slices"

	"raftarium/engine/internal/client"
)

// These are the endpoints about membership.

func (s *server) members(wan bool) (list []client.GossipMember) {
	for _, m := range s.node.World().MembersOf(Product) {
		known := s.lan[m]
		entry := client.GossipMember{Name: m.Name, Address: host(m) + portLAN, Datacenter: m.Group.Name}
		if wan {
			known, entry.Name, entry.Address = s.wan[m], m.Name+"."+m.Group.Name, host(m)+portWAN
		}
		if known != nil {
			entry.Status, entry.Version = string(known.status), m.Version
			list = append(list, entry)
		}
	}
	slices.SortFunc(list, func(a, b client.GossipMember) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// datacenters lists its own first. The others are all equally far, so they go by name.
func (s *server) datacenters() []string {
	var others []string
	for _, m := range s.members(true) {
		if m.Datacenter != s.node.Group.Name && m.Status != string(left) {
			others = append(others, m.Datacenter)
		}
	}
	slices.Sort(others)
	return append([]string{s.node.Group.Name}, slices.Compact(others)...)
}

func (s *server) join(address string, wan bool) error {
	m, port := lookup(s.node.World().MembersOf(Product), address), portLAN
	if wan {
		port = portWAN
	}
	var why string
	switch {
	case m == nil:
		return joinError("Failed to resolve " + address + ": no server has that name or address")
	case s.reach(m) == nil || serverOf(m).departure.leftLAN:
		why = fmt.Sprintf("dial tcp %s%s: connect: connection refused", host(m), port)
	case wan:
		return nil // every datacenter is federated already
	case m.Group != s.node.Group:
		why = fmt.Sprintf("Member '%s' part of wrong datacenter '%s'", m.Name, m.Group.Name)
	default:
		s.meet(serverOf(m))
		return nil
	}
	return joinError("Failed to join " + host(m) + ": " + why)
}

func joinError(cause string) error {
	return fmt.Errorf("1 error occurred:\n\t* %s\n\n", cause) //nolint:staticcheck,revive // The layout is Consul's.
}

func (s *server) forceLeave(name string, prune bool) error {
	m := lookup(s.node.Group.Members, name)
	if m == nil || m.Name != name || s.lan[m] == nil {
		return fmt.Errorf("agent: No node found with name '%s'", name)
	}
	// A server that is alive denies it.
	if s.reach(m) == nil {
		s.announceLAN(m, prune)
		s.announceWAN(m, prune)
	}
	return nil
}

// lanMembers is this server's view of its datacenter.
func (s *server) lanMembers() (list []lanMember) {
	for _, m := range s.node.Group.Members {
		if known := s.lan[m]; known != nil {
			list = append(list, lanMember{
				name: m.Name, nodeID: s.datacenter.nodeIDs[m.ID], host: host(m), version: m.Version,
				isServer: true, raftPort: 8300, status: known.status,
			})
		}
	}
	return list
}

// peerIDs lists the configuration in the order of the members.
func (s *server) peerIDs() (ids []uint64) {
	config := s.node.Config()
	for _, m := range s.node.Group.Members {
		for _, id := range slices.Concat(config.Voters, config.Learners) {
			if s.node.Group.ByID(id) == m {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (s *server) peers() (list []client.Peer) {
	for _, id := range s.peerIDs() {
		m := s.node.Group.ByID(id)
		peer := client.Peer{
			Node: "(unknown)", Protocol: "unknown", ID: s.datacenter.nodeIDs[id], Address: host(m) + portRaft,
			Leader: s.node.Raft.Leader() == m && id == m.ID, Voter: slices.Contains(s.node.Config().Voters, id),
		}
		if s.lan[m] != nil {
			peer.Node, peer.Protocol = m.Name, "3"
		}
		list = append(list, peer)
	}
	return list
}

func (s *server) removePeer(nodeID, address string, respond responder) {
	config := s.node.Config()
	ids := slices.Concat(config.Voters, config.Learners)
	at := slices.IndexFunc(ids, func(id uint64) bool {
		return s.datacenter.nodeIDs[id] == nodeID || hasRaftAddress(s.node.Group.ByID(id), address)
	})
	switch {
	case at < 0 && address != "":
		respond(nil, fmt.Errorf("address %q was not found in the Raft configuration", address))
		return
	case at < 0:
		respond(nil, fmt.Errorf("id %q was not found in the Raft configuration", nodeID))
		return
	}
	s.await(func() bool {
		switch config := s.node.Config(); {
		case !config.Has(ids[at]):
			respond(client.NoContent{}, nil)
		case !s.node.Raft.IsLeader():
			respond(nil, errLeadershipLost)
		case len(config.Without(ids[at]).Voters) == 0:
			respond(nil, errNoVoter)
		case s.node.Steady():
			s.remove(ids[at], "an operator asked for it")
			return false
		default:
			return false
		}
		return true
	})
}
