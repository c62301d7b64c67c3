package member

import (
	"slices"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/transport"
	"raftarium/engine/trace"
)

// Host is a Member or a Relay: a machine on the network, with a process that can be signalled.
type Host interface {
	Whereabouts() Whereabouts
	Status() Status
	Start() error
	Crash()
	Pause()
	Resume()
	Terminate(task *sim.Task, interrupt bool)
	Wipe()
	Logf(level, format string, args ...any)
	Journal() []string
	Call(caller Caller, info RequestInfo, deadline time.Duration, serve func(*Call)) (any, error)

	// linkChanged follows a new fault on a link from the host.
	linkChanged()
}

// Whereabouts are a host's name, and the names that also stand for it. Site may be empty.
type Whereabouts struct{ Name, Site, Cluster string }

// Life is one life of a host's process: a Node or a RelayLife.
type Life interface {
	After(time.Duration, func()) *sim.Timer
	Do(func())
	Alive() bool
	Exit(lastly func())

	port() (Host, *transport.Endpoint)
}

// Whereabouts implements Host.
func (m *Member) Whereabouts() Whereabouts { return Whereabouts{m.Name, m.Site, m.Group.Name} }

func (m *Member) linkChanged() { m.Group.quorumChanged() }

func (n *Node) port() (Host, *transport.Endpoint) { return n.Member, &n.Transport.endpoint }

// Hosts lists the members, and then the relays.
func (w *World) Hosts() []Host {
	all := AsHosts(w.Members())
	for _, r := range w.Relays {
		all = append(all, r)
	}
	return all
}

// AsHosts converts a list of members.
func AsHosts(members []*Member) (hosts []Host) {
	for _, m := range members {
		hosts = append(hosts, m)
	}
	return hosts
}

// Forward sends a client's request, or the answer to it, from one process to another. It reports whether the
// message set out; one that did is still lost if the receiver ends first.
func (w *World) Forward(from, to Life, request uint64, label string, answer bool, deliver func()) bool {
	sender, _ := from.port()
	receiver, endpoint := to.port()
	e := w.linkBetween(sender, receiver).NewEnvelope(endpoint)
	e.Request = deliver
	e.Message = trace.Message{
		From: sender.Whereabouts().Name, To: receiver.Whereabouts().Name,
		Kind: "forward", Answer: answer, Why: label, Request: request,
	}
	_, setOut := e.Send()
	return setOut
}

func (w *World) linkBetween(from, to Host) *transport.Link {
	sender, isFromMember := from.(*Member)
	if receiver, isToMember := to.(*Member); isFromMember && isToMember {
		return sender.LinkTo(receiver)
	}
	ends := [2]Host{from, to}
	if w.relayLinks[ends] == nil {
		w.relayLinks[ends] = w.Transport.NewLink(from.Whereabouts().Name, to.Whereabouts().Name)
	}
	return w.relayLinks[ends]
}

// joinSite puts a newcomer to a site behind the same links as the first of some others that is there.
func (w *World) joinSite(newcomer Host, others []Host) {
	site := newcomer.Whereabouts().Site
	at := slices.IndexFunc(others, func(old Host) bool { return old.Whereabouts().Site == site && old != newcomer })
	if site == "" || at < 0 {
		return
	}
	neighbour := others[at].Whereabouts().Name
	for _, far := range w.Hosts() {
		if place := far.Whereabouts(); place.Site != site {
			w.copyLink(w.Network.Link(neighbour, place.Name), newcomer, far)
			w.copyLink(w.Network.Link(place.Name, neighbour), far, newcomer)
		}
	}
}

func (w *World) copyLink(original *sim.Link, from, to Host) {
	w.SetBaseLatency(from, to, original.BaseLatency)
	w.SetFault(from, to, original.Fault)
}

// Wire is the network's link from one host to another.
func (w *World) Wire(from, to Host) *sim.Link {
	return w.Network.Link(from.Whereabouts().Name, to.Whereabouts().Name)
}
