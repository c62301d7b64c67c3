package consul

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"raftarium/engine/internal/member"
)

// This file is the outage guide's peers.json, which forces a Raft configuration on a server as it starts.

// peerEntry is one server in the file.
type peerEntry struct {
	ID       string `json:"id"`
	Address  string `json:"address"`
	NonVoter bool   `json:"non_voter"`
}

// readPeersFile sets the agent's recovery, if there is such a file.
func (a *agent) readPeersFile() error {
	text, missing := a.disk.Read(a.pathOf(peersFile))
	// A release before 0.7 kept its peers in a file of this name, so Consul does not trust one in a folder that is new.
	if !a.disk.Exists(a.pathOf(peersInfoFile)) {
		if missing == nil {
			_ = a.disk.Remove(a.pathOf(peersFile), false) // It was read a moment ago.
			a.logf("INFO", "deleted peers.json file (see peers.info for details)")
		}
		return a.write(a.pathOf(peersInfoFile), peersInfoText)
	}
	if missing != nil {
		return nil //nolint:nilerr // There is nothing to recover.
	}
	a.logf("INFO", "found peers.json file, recovering Raft configuration...")
	config, err := a.parsePeers(text)
	if err != nil {
		return fmt.Errorf("recovery failed to parse peers.json: %w", err)
	}
	if a.seat.member.StoredTerm() == 0 {
		return errors.New("recovery failed: refused to recover cluster with no initial state, " +
			"this is probably an operator error")
	}
	a.recovery = &config
	return nil
}

func (a *agent) parsePeers(text string) (config member.Config, err error) {
	var peers []peerEntry
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&peers); err != nil {
		a.process.Hint = `The file must be an array of objects, each with "id", "address" and optionally "non_voter".`
		return config, errors.New(strings.ReplaceAll(err.Error(), "consul.peerEntry", "raft.configEntry"))
	}
	ids, addresses := map[string]bool{}, map[string]bool{}
	for _, peer := range peers {
		switch {
		case peer.ID == "":
			return config, fmt.Errorf("Empty ID in configuration: %s", showPeers(peers))
		case peer.Address == "":
			return config, fmt.Errorf("Empty address in configuration: %s", peer)
		case ids[peer.ID]:
			return config, fmt.Errorf("Found duplicate ID in configuration: %s", peer.ID)
		case addresses[peer.Address]:
			return config, fmt.Errorf("Found duplicate address in configuration: %s", peer.Address)
		case len(ids) >= member.MaxMachines:
			return config, fmt.Errorf("a datacenter can have at most %d servers in Raftarium", member.MaxMachines)
		}
		ids[peer.ID], addresses[peer.Address] = true, true
		id, err := a.datacenter.resolvePeer(peer)
		if err != nil {
			return config, err
		}
		config = config.With(id, !peer.NonVoter)
	}
	if len(config.Voters) == 0 {
		return config, fmt.Errorf("Need at least one voter in configuration: %s", showPeers(peers))
	}
	return config, nil
}

// resolvePeer gives the Raft ID of an entry. As in Consul, the node ID decides, since gossip says where that server
// is now. An ID that no server has is taken as given, and nothing answers to it.
func (d *datacenter) resolvePeer(peer peerEntry) (uint64, error) {
	id := raftIDOf(peer.ID)
	host, _, _ := strings.Cut(peer.Address, ":")
	s := d.servers[d.group.ByID(id)]
	if s == nil {
		s = find(d.seats, func(s *seat) bool { return s.member != nil && s.hasRaftAddress(peer.Address) })
		if s == nil {
			return 0, fmt.Errorf("id %q at address %q is not a server of %s", peer.ID, peer.Address, d.name)
		}
		d.nodeIDs[id] = peer.ID
		d.group.Retire(id, s.member)
	}
	if host == s.raft.Host && !s.hasRaftAddress(peer.Address) {
		return 0, fmt.Errorf("%q is not a Raft address; that of %s is %s", peer.Address, s.name(), s.raft)
	}
	return id, nil
}

// hasRaftAddress also takes the server's name for its host. Raft compares the port too.
func (s *seat) hasRaftAddress(address string) bool {
	return address == s.raft.String() || address == s.name()+":"+s.raft.Port || address == s.name()
}

func (p peerEntry) suffrage() string {
	if p.NonVoter {
		return "Nonvoter"
	}
	return "Voter"
}

func (p peerEntry) String() string { return fmt.Sprintf("{%s %s %s}", p.suffrage(), p.ID, p.Address) }

func showPeers(peers []peerEntry) string { return fmt.Sprintf("{%v}", peers) }
