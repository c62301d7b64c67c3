// Package consul is a model of Consul's servers on the shared member and store. The real ones use
// hashicorp/raft and gossip; docs/fidelity.md says where the model departs from them.
package consul

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

// Product names Consul in the trace and in commands.
const Product = "consul"

// A server's ports.
const (
	portRaft = ":8300"
	portLAN  = ":8301"
	portWAN  = ":8302"
	portHTTP = ":8500"
)

// datacenter is what outlives any one server's process.
type datacenter struct {
	group    *member.Group
	files    files.FS
	commands member.Decoder[command]
	// nodeIDs maps each Raft ID that there has been to its node ID, which is text.
	nodeIDs  map[uint64]string
	recovery map[*member.Member]member.Config // read from peers.json, for the start under way
	// reportedSessions are those that the trace takes to be live. Their last leader is sessionReporter.
	reportedSessions map[string]consuldb.Session
	sessionReporter  *sessionTimers
}

// NewGroup returns a datacenter, ready to be founded.
func NewGroup(world *member.World, name string, members []*member.Member) *member.Group {
	d := &datacenter{files: world.Machines.Local.Home(), nodeIDs: map[uint64]string{}, recovery: map[*member.Member]member.Config{}}
	d.reportedSessions = map[string]consuldb.Session{}
	d.group = &member.Group{
		Name: name, Product: Product, Members: members, Prepare: d.prepare, Terminate: terminate, Settled: d.settled, Age: d.age,
		NewMachine: func(node *member.Node) member.Machine { return newServer(node, d) },
		Erase:      func(m *member.Member) { _ = d.files.Remove(m.DataPath(""), true) }, // it may be gone already
	}
	Place(world, name, members)
	return d.group
}

// Place gives new servers their addresses, and puts them at their datacenter's site.
func Place(world *member.World, datacenter string, members []*member.Member) {
	taken := len(world.MembersOf(Product))
	for i, m := range members {
		m.Address = fmt.Sprintf("127.0.0.%d%s", taken+i+1, portHTTP)
		if m.Site == "" {
			m.Site = datacenter
		}
	}
}

func host(m *member.Member) string { return strings.TrimSuffix(m.Address, portHTTP) }

// lookup finds a server by its name or its host, with or without a port.
func lookup(members []*member.Member, address string) *member.Member {
	name, _, _ := strings.Cut(address, ":")
	if name == "localhost" {
		name = "127.0.0.1"
	}
	if at := slices.IndexFunc(members, func(m *member.Member) bool { return m.Name == name || host(m) == name }); at >= 0 {
		return members[at]
	}
	return nil
}

// hasRaftAddress reports whether an address is a server's Raft address. Raft compares the port too.
func hasRaftAddress(m *member.Member, address string) bool {
	return address == host(m)+portRaft || address == m.Name+portRaft || address == m.Name
}

// newID makes a Raft ID and a node ID that no earlier call has.
func (d *datacenter) newID(m *member.Member) (raftID uint64, nodeID string) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", m.Name, len(d.nodeIDs)))
	return binary.BigEndian.Uint64(sum[:]) | 1, fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// prepare reads a server's data folder, and writes what a first start puts there.
func (d *datacenter) prepare(m *member.Member) error {
	const marker = "raft/raft.db"
	if _, err := d.files.Read(m.DataPath(marker)); err != nil {
		if m.StoredTerm() > 0 {
			m.WipeRaft()
		}
		raftID, nodeID := d.newID(m)
		if kept, err := d.files.Read(m.DataPath("node-id")); err == nil {
			nodeID = strings.TrimSpace(kept)
		}
		// A server that keeps its node ID is the same voter to the others, though it has forgotten its log and its vote.
		if m.ID == 0 || d.nodeIDs[m.ID] != nodeID {
			d.nodeIDs[raftID] = nodeID
			m.Renumber(raftID)
		}
	}
	err := errors.Join(
		d.files.WriteAll(m.DataPath("node-id"), d.nodeIDs[m.ID]),
		d.files.WriteAll(m.DataPath(marker), "This stands for the server's Raft log. Removing it erases the log at the next start.\n"),
	)
	if peers, missing := d.files.Read(m.DataPath("raft/peers.json")); missing == nil && err == nil {
		m.Logf("INFO", "found peers.json file, recovering Raft configuration...")
		config, err := d.parsePeers(peers)
		if err != nil {
			return fmt.Errorf("recovery failed to parse peers.json: %w", err)
		}
		if m.StoredTerm() == 0 {
			return errors.New("recovery failed: refused to recover cluster with no initial state, this is probably an operator error")
		}
		d.recovery[m] = config
	}
	return err
}

func (d *datacenter) parsePeers(text string) (config member.Config, err error) {
	var peers []struct {
		ID       string `json:"id"`
		Address  string `json:"address"`
		NonVoter bool   `json:"non_voter"`
	}
	if json.Unmarshal([]byte(text), &peers) != nil {
		return config, errors.New(`it must be an array of objects, each with "id", "address" and optionally "non_voter"`)
	}
	seen := map[string]bool{}
	for _, peer := range peers {
		m := lookup(d.group.Members, peer.Address)
		switch {
		case m == nil || peer.ID == "":
			return config, fmt.Errorf("id %q at address %q is not a server of %s", peer.ID, peer.Address, d.group.Name)
		case !hasRaftAddress(m, peer.Address):
			return config, fmt.Errorf("%q is not a Raft address; that of %s is %s", peer.Address, m.Name, host(m)+portRaft)
		case seen[peer.ID]:
			return config, fmt.Errorf("found duplicate ID in configuration: %s", peer.ID)
		case seen[m.Address]:
			return config, fmt.Errorf("found duplicate address in configuration: %s", peer.Address)
		}
		seen[peer.ID], seen[m.Address] = true, true
		id := m.ID
		if d.nodeIDs[id] != peer.ID { // Consul takes a wrong ID as given, and nothing ever answers to it
			sum := sha256.Sum256([]byte(peer.ID))
			id = binary.BigEndian.Uint64(sum[:]) | 1<<63
			d.nodeIDs[id] = peer.ID
			d.group.Retire(id, m)
		}
		config = config.With(id, !peer.NonVoter)
	}
	if len(config.Voters) == 0 {
		return config, errors.New("need at least one voter in configuration")
	}
	return config, nil
}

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
	return leader != nil && !slices.ContainsFunc(d.group.Members, func(m *member.Member) bool {
		if !m.Running() || !slices.Contains(leader.Config().Voters, m.ID) {
			return true
		}
		index, term := m.Node().Applier.Applied()
		last, _ := leader.Node().Raft.LastEntry()
		return term != leader.Node().Raft.Term() || index < last || !serverOf(m).local.IsSynced()
	})
}

// serverOf returns a member's server, or nil if it is down.
func serverOf(m *member.Member) *server {
	if m.Node() == nil {
		return nil
	}
	s, _ := m.Node().Machine.(*server)
	return s
}

func terminate(_ *sim.Task, m *member.Member, interrupt bool) {
	s := serverOf(m)
	if interrupt && !s.options.SkipLeaveOnInterrupt || !interrupt && s.options.LeaveOnTerminate {
		m.Logf("INFO", "Gracefully shutting down agent...")
		s.node.Do(func() { s.leave(func() {}) })
	} else {
		m.Logf("INFO", "Graceful shutdown disabled. Exiting")
		s.node.Exit(func() {})
	}
}
