package consul

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/client"
)

// This file is what an agent says of itself and of those that it knows. A figure that the model lacks is left out.

type figures = map[string]string

func (p *pool) list() (list []client.GossipMember) {
	for _, known := range p.members {
		list = append(list, known.of.describe(known.status))
	}
	return list
}

func (p *pool) describe(status status) client.GossipMember {
	a := p.agent
	return client.GossipMember{
		Name: p.name, Address: p.address.String(), Status: string(status), Version: a.version(),
		Datacenter: a.config.Datacenter, IsClient: !p.isServer(), Tags: p.tags(),
	}
}

func (p *pool) tags() map[string]string {
	a, c := p.agent, p.agent.config
	tags := map[string]string{
		"acls": "0", "build": a.version() + ":", "dc": c.Datacenter, "id": a.nodeID, "role": "node", "segment": "",
		"vsn": "2", "vsn_min": "2", "vsn_max": "3",
	}
	if a.options.ACLToken != "" {
		tags["acls"] = "1"
	}
	if !c.Server {
		return tags
	}
	tags["role"], tags["port"], tags["raft_vsn"] = "consul", strconv.Itoa(c.Ports.Server), "3"
	if c.Bootstrap {
		tags["bootstrap"] = "1"
	}
	if c.BootstrapExpect > 0 {
		tags["expect"] = strconv.Itoa(c.BootstrapExpect)
	}
	if a.hasWAN() && !p.isWAN {
		tags["wan_join_port"] = strconv.Itoa(c.Ports.SerfWAN)
	}
	return tags
}

func (p *pool) stats() figures {
	counts := map[status]int{}
	for _, known := range p.members {
		counts[known.status]++
	}
	return figures{
		"encrypted": fmt.Sprint(p.key != ""), "members": fmt.Sprint(len(p.members)),
		"failed": fmt.Sprint(counts[failed]), "left": fmt.Sprint(counts[left]),
	}
}

func (a *agent) self() client.Self {
	checks, timed := a.local.Checks(), 0
	for _, check := range checks {
		if check.Type != "maintenance" {
			timed++
		}
	}
	stats := map[string]figures{
		"agent": {
			"check_monitors": "0", "check_ttls": fmt.Sprint(timed),
			"checks": fmt.Sprint(len(checks)), "services": fmt.Sprint(len(a.local.Services())),
		},
		"build":    {"prerelease": "", "revision": "", "version": a.version()},
		"consul":   {"acl": "disabled", "server": fmt.Sprint(a.config.Server)},
		"runtime":  {"arch": "amd64", "os": "linux"},
		"serf_lan": a.lan.stats(),
	}
	if a.options.ACLToken != "" {
		stats["consul"]["acl"] = "enabled"
	}
	if a.hasWAN() {
		stats["serf_wan"] = a.wan.stats()
	}
	if a.server != nil {
		a.server.addStats(stats)
	} else {
		stats["consul"]["known_servers"] = fmt.Sprint(len(a.knownServers()))
	}
	meta := map[string]string{"consul-network-segment": ""}
	maps.Copy(meta, a.config.NodeMeta)
	own := a.lan.describe(a.lan.byName[a.lan.name].status)
	return client.Self{Member: own, Meta: meta, Stats: stats, Settings: a.settings()}
}

// settings has those of Consul's DebugConfig that are modelled. The gossip key is hidden even if there is none.
func (a *agent) settings() map[string]any {
	c, o, pilot := a.config, a.options, a.options.AutopilotConfig
	list := func(items []string) []string { return append([]string{}, items...) }
	httpAddresses, meta := list(nil), map[string]string{}
	for _, host := range c.HTTPHosts {
		httpAddresses = append(httpAddresses, fmt.Sprint("tcp://", addressOf(host, c.Ports.HTTP)))
	}
	maps.Copy(meta, c.NodeMeta)
	return map[string]any{
		"ACLsEnabled": o.ACLToken != "", "Datacenter": c.Datacenter, "DataDir": c.DataDir, "DevMode": c.Dev,
		"EnableUI": c.UI, "EncryptKey": "hidden", "LogLevel": c.LogLevel, "PidFile": c.PIDFile, "Version": a.version(),
		"NodeID": a.nodeID, "NodeName": c.NodeName, "NodeMeta": meta,
		"ServerMode": c.Server, "Bootstrap": c.Bootstrap, "BootstrapExpect": c.BootstrapExpect,
		"LeaveOnTerm": o.LeaveOnTerminate, "SkipLeaveOnInt": o.SkipLeaveOnInterrupt, "RejoinAfterLeave": c.Rejoin,

		"AdvertiseAddrLAN": c.Advertise, "AdvertiseAddrWAN": c.AdvertiseWAN, "BindAddr": c.Bind,
		"ClientAddrs": list(c.ClientHosts), "HTTPAddrs": httpAddresses,
		"DNSPort": c.Ports.DNS, "GRPCPort": c.Ports.GRPC, "HTTPPort": c.Ports.HTTP, "HTTPSPort": c.Ports.HTTPS,
		"SerfPortLAN": c.Ports.SerfLAN, "SerfPortWAN": c.Ports.SerfWAN, "ServerPort": c.Ports.Server,

		"StartJoinAddrsLAN": list(c.Join), "StartJoinAddrsWAN": list(c.JoinWAN),
		"RetryJoinLAN": list(c.RetryJoin.Addresses), "RetryJoinWAN": list(c.RetryJoinWAN.Addresses),
		"RetryJoinIntervalLAN": c.RetryJoin.Interval.String(), "RetryJoinMaxAttemptsLAN": c.RetryJoin.MaxAttempts,

		"AutopilotCleanupDeadServers":      pilot.CleanupDeadServers,
		"AutopilotLastContactThreshold":    pilot.LastContactThreshold.String(),
		"AutopilotMaxTrailingLogs":         pilot.MaxTrailingLogs,
		"AutopilotMinQuorum":               pilot.MinQuorum,
		"AutopilotServerStabilizationTime": pilot.ServerStabilizationTime.String(),
	}
}

func (s *server) addStats(stats map[string]figures) {
	raft, state := s.node.Raft, s.raftState()
	maps.Copy(stats["consul"], figures{
		"bootstrap": fmt.Sprint(s.config.Bootstrap), "known_datacenters": fmt.Sprint(len(s.datacenters())),
		"leader": fmt.Sprint(raft.IsLeader()), "leader_addr": state.leader,
	})
	applied, _ := s.node.Applier.Applied()
	lastIndex, lastTerm := raft.LastEntry()
	contact := "never"
	if ago := s.lastContactOf(s.node); ago > 0 {
		contact = ago.String()
	} else if ago == 0 {
		contact = "0"
	}
	peers := 0
	if voters := s.node.Config().Voters; slices.Contains(voters, s.node.ID) {
		peers = len(voters) - 1
	}
	stats["raft"] = figures{
		"applied_index": fmt.Sprint(applied), "commit_index": fmt.Sprint(raft.Commit()), "last_contact": contact,
		"last_log_index": fmt.Sprint(lastIndex), "last_log_term": fmt.Sprint(lastTerm),
		"last_snapshot_index":  fmt.Sprint(s.node.Durable().SnapshotIndex()),
		"last_snapshot_term":   fmt.Sprint(s.node.Durable().SnapshotTerm()),
		"latest_configuration": s.showConfiguration(), "num_peers": fmt.Sprint(peers),
		"protocol_version": "3", "protocol_version_max": "3", "protocol_version_min": "0",
		"snapshot_version_max": "1", "snapshot_version_min": "0", "state": state.role, "term": fmt.Sprint(state.term),
	}
}

func (s *server) showConfiguration() string {
	var servers []string
	for _, peer := range s.peers() {
		suffrage := peerEntry{NonVoter: !peer.Voter}.suffrage()
		servers = append(servers, fmt.Sprintf("{Suffrage:%s ID:%s Address:%s}", suffrage, peer.ID, peer.Address))
	}
	return "[" + strings.Join(servers, " ") + "]"
}
