package consul

import (
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

const healthInterval = 2 * time.Second

// autopilotConfig is the stored one. Until there is any, it is what this server would store.
func (s *server) autopilotConfig() consuldb.AutopilotConfig {
	if stored := s.store.Autopilot(); stored != nil {
		return *stored
	}
	return s.options.AutopilotConfig
}

// storeAutopilotConfig gives a new datacenter the settings of its first leader. No server's own count after that.
func (s *server) storeAutopilotConfig() {
	if s.options.Autopilot && s.store.Autopilot() == nil {
		s.proposeOwn(fromLeader, consuldb.Command{Autopilot: &consuldb.AutopilotChange{Config: s.options.AutopilotConfig}}, nil)
	}
}

// healthMonitor is autopilot's regular look at each server of the configuration. Like gossip, it sends no messages.
type healthMonitor struct {
	*server
	last client.ClusterHealth
	next *sim.Timer
}

func newHealthMonitor(s *server) *healthMonitor {
	h := &healthMonitor{server: s}
	h.next = s.node.After(healthInterval, h.look)
	return h
}

func (h *healthMonitor) stop() { h.next.Cancel() }

func (h *healthMonitor) look() {
	if h.leadership == nil || h.leadership.health != h {
		return
	}
	h.next = h.node.After(healthInterval, h.look)
	now := client.ClusterHealth{Healthy: true}
	config := h.node.Config()
	healthyVoters := 0
	for _, id := range h.peerIDs() {
		server := h.healthOf(id)
		server.Voter = slices.Contains(config.Voters, id)
		now.Servers = append(now.Servers, server)
		now.Healthy = now.Healthy && server.Healthy
		if server.Healthy && server.Voter {
			healthyVoters++
		}
	}
	now.FailureTolerance = max(0, healthyVoters-h.node.Quorum())
	h.last = now
}

func (h *healthMonitor) healthOf(id uint64) client.ServerHealth {
	m := h.node.Group.ByID(id)
	health := client.ServerHealth{
		ID: h.datacenter.nodeIDs[id], Address: h.datacenter.raftAddressOf(m), Leader: id == h.node.ID, LastContact: -1, SerfStatus: "none",
	}
	status := h.statusOf(m)
	if m.ID != id || status == "" || status == left {
		return health
	}
	health.Name, health.SerfStatus, health.Version = h.datacenter.servers[m].node, string(status), m.Version
	peer := h.reach(m)
	if peer == nil {
		return health
	}
	health.LastContact = h.lastContactOf(peer.node)
	health.LastIndex, health.LastTerm = peer.node.Raft.LastEntry()
	lastIndex, lastTerm := h.node.Raft.LastEntry()
	limits := h.autopilotConfig()
	isInTouch := health.LastContact >= 0 && health.LastContact <= limits.LastContactThreshold
	isCaughtUp := health.LastTerm == lastTerm && lastIndex-min(lastIndex, health.LastIndex) <= limits.MaxTrailingLogs
	health.Healthy = status == alive && isInTouch && isCaughtUp
	health.StableSince = sim.Epoch.Add(h.node.Now())
	if before := h.lastOf(health.ID); before != nil && before.Healthy == health.Healthy {
		health.StableSince = before.StableSince
	}
	return health
}

func (h *healthMonitor) lastOf(nodeID string) *client.ServerHealth {
	if at := slices.IndexFunc(h.last.Servers, func(s client.ServerHealth) bool { return s.ID == nodeID }); at >= 0 {
		return &h.last.Servers[at]
	}
	return nil
}

// lastContactOf is how long ago a server heard from its leader, or -1 if it never has. A real leader sends far more
// often than ours does, so a server that has had our last heartbeat would have heard within a contactInterval.
func (s *server) lastContactOf(node *member.Node) time.Duration {
	ago, ever := node.Raft.LastContact()
	switch {
	case node.Raft.IsLeader():
		return 0
	case !ever:
		return -1
	case ago <= node.Settings.Heartbeat+contactInterval:
		return ago % contactInterval
	default:
		return ago
	}
}
