package consul

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
)

// These are the endpoints about membership, and the views of gossip that a server's other parts take.

// sightingOf returns nil unless the pool knows a process of the seat by the seat's name.
func (p *pool) sightingOf(s *seat) *sighting {
	if known := p.byName[s.node]; known != nil && known.of.agent.seat == s {
		return known
	}
	return nil
}

func (s *server) sightingOf(m *member.Member) *sighting {
	return s.lan.sightingOf(s.datacenter.servers[m])
}

// statusOf is empty for a server that this one does not know.
func (s *server) statusOf(m *member.Member) status {
	if known := s.sightingOf(m); known != nil {
		return known.status
	}
	return ""
}

// lanMembers is this server's view of its datacenter.
func (s *server) lanMembers() (list []lanMember) {
	for _, known := range s.lan.members {
		a := known.of.agent
		list = append(list, lanMember{
			name: known.of.name, nodeID: a.nodeID, host: known.of.address.Host, version: a.version(),
			isServer: a.config.Server, raftPort: a.config.Ports.Server, status: known.status,
		})
	}
	return list
}

// datacenters lists its own first. The others are all equally far, so they go by name.
func (s *server) datacenters() []string {
	var others []string
	for _, known := range s.wan.members {
		if name := known.of.agent.config.Datacenter; name != s.config.Datacenter && known.status != left {
			others = append(others, name)
		}
	}
	slices.Sort(others)
	return append([]string{s.config.Datacenter}, slices.Compact(others)...)
}

func (a *agent) pool(isWAN bool) *pool {
	if isWAN {
		return a.wan
	}
	return a.lan
}

func (a *agent) forceLeave(node string, prune bool) error {
	a.log("INFO", "", "Force leaving node: node=%s", node)
	if a.lan.byName[node] == nil {
		return fmt.Errorf("agent: No node found with name '%s'", node)
	}
	a.dismiss(node, prune)
	return nil
}

// dismiss tells both pools that a node has left.
func (a *agent) dismiss(node string, prune bool) {
	a.lan.forceLeave(node, prune)
	a.wan.forceLeave(node+"."+a.config.Datacenter, prune)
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
			Node: "(unknown)", Protocol: "unknown", ID: s.datacenter.nodeIDs[id], Address: s.datacenter.raftAddressOf(m),
			Leader: s.node.Raft.Leader() == m && id == m.ID, Voter: slices.Contains(s.node.Config().Voters, id),
		}
		if known := s.sightingOf(m); known != nil {
			peer.Node, peer.Protocol = known.of.name, "3"
		}
		list = append(list, peer)
	}
	return list
}

func (s *server) removePeer(nodeID, address string, respond responder) {
	config := s.node.Config()
	ids := slices.Concat(config.Voters, config.Learners)
	at := slices.IndexFunc(ids, func(id uint64) bool {
		return s.datacenter.nodeIDs[id] == nodeID || s.datacenter.servers[s.node.Group.ByID(id)].hasRaftAddress(address)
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
