// Package consul is a model of Consul's agents: how one starts, gossips and stops, and what a server does on the
// shared member. The real ones use hashicorp/raft and Serf; docs/fidelity.md says where the model departs from them.
package consul

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// Product names Consul in the trace and in commands.
const Product = "consul"

// Fleet is all the Consul of a run.
type Fleet struct {
	// Launched is true once someone has run `consul agent`. No cluster is then made for a client that finds none.
	Launched bool

	world       *member.World
	datacenters []*datacenter
	seats       []*seat
	gossip      *gossip
	// nodeIDs counts those that have been made.
	nodeIDs int
}

// seat is an agent as the picture has it. Processes and data folders come and go, and it stays.
type seat struct {
	// Host is the member of a server, or the relay of a client agent. The other of the two is nil.
	member.Host
	member *member.Member
	relay  *member.Relay

	datacenter *datacenter
	// number is its place among all seats.
	number int
	// node is the name that Consul knows it by.
	node string
	// release is what its next process runs. A server's is its member's.
	release *member.Release
	// These are the addresses that it last had, or has been given. An agent outside the WAN pool has none there.
	raft, lan, wan, http machine.Address
	// agent is the latest, and is nil until the first start.
	agent *agent
	// installation is nil for an agent that was started by hand.
	installation *installation
	// The trace shows these of a client agent.
	services []string
	believed status
}

// NewFleet makes a run's Consul, with no agents.
func NewFleet(world *member.World) *Fleet {
	return &Fleet{world: world, gossip: &gossip{world: world}}
}

// NoteCommandLine hears of `consul agent` as soon as it is typed, which is a moment before its process starts.
func (f *Fleet) NoteCommandLine(args []string) {
	asksForHelp := func(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }
	f.Launched = f.Launched || !slices.ContainsFunc(args, asksForHelp)
}

// Names lists the agents, servers and clients alike.
func (f *Fleet) Names() (names []string) {
	for _, s := range f.seats {
		names = append(names, s.name())
	}
	return names
}

// Serverless lists the datacenters that so far have only client agents.
func (f *Fleet) Serverless() (names []string) {
	for _, d := range f.datacenters {
		if len(d.group.Members) == 0 {
			names = append(names, d.group.Name)
		}
	}
	return names
}

// defaultRelease is what `consul agent` runs, with the switches that are set for the whole run.
func (f *Fleet) defaultRelease() member.Release {
	release, _ := ParseRelease(DefaultVersion) // It is a good one.
	for name, on := range f.world.Bugs {
		if name.Product() == Product {
			release.Bugs[name] = on
		}
	}
	return release
}

// newNodeID makes an ID that no earlier call has.
func (f *Fleet) newNodeID(node string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", node, f.nodeIDs))
	f.nodeIDs++
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func (f *Fleet) named(name string) *seat {
	return find(f.seats, func(s *seat) bool { return s.name() == name })
}

// find returns the first item that matches, or nil.
func find[T any](items []*T, matches func(*T) bool) *T {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return nil
}

// name is the one in the picture, and for `sim`.
func (s *seat) name() string {
	if s.member != nil {
		return s.member.Name
	}
	return s.relay.Name
}

// live returns its agent if that has a process, even one that is paused. Otherwise it returns nil.
func (s *seat) live() *agent {
	if status := s.Status(); status == member.Running || status == member.Paused {
		return s.agent
	}
	return nil
}

// takeAddresses notes those of its new process.
func (s *seat) takeAddresses(a *agent) {
	c := a.config
	s.raft, s.lan = addressOf(c.Advertise, c.Ports.Server), addressOf(c.Advertise, c.Ports.SerfLAN)
	s.wan, s.http = machine.Address{}, machine.Address{Host: c.Advertise}
	if a.hasWAN() {
		s.wan = addressOf(c.AdvertiseWAN, c.Ports.SerfWAN)
	}
	if len(c.HTTPHosts) > 0 {
		s.http = addressOf(c.HTTPHosts[0], c.Ports.HTTP)
	}
	if machine.IsWildcard(s.http.Host) {
		s.http.Host = c.Advertise
	}
	if s.member != nil {
		s.member.Address = s.shownAddress()
	}
}

func (s *seat) shownAddress() string { return strings.TrimSuffix(s.http.String(), ":") }

func addressOf(host string, port int) machine.Address {
	return machine.Address{Host: host, Port: fmt.Sprint(port)}
}

func (s *seat) describeClient() trace.Event {
	return trace.Agent{
		Agent: s.relay.Name, Cluster: s.relay.Cluster, Node: record.Display(s.node), Site: s.relay.Site,
		Address: s.shownAddress(), Status: string(s.Status()), Gossip: string(s.believed), Services: s.services,
	}
}
