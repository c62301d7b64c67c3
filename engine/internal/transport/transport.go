// Package transport carries envelopes between the processes of members, and keeps the rules that hold
// or drop them. It does not look inside a Raft message.
package transport

import (
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Network is what the links of a run share.
type Network struct {
	loop  *sim.Loop
	wires *sim.Network
	bus   *record.Bus
	// spare holds delivered envelopes. A run sends millions, so each is used again.
	spare []*Envelope
}

// NewNetwork makes a transport over the simulated wires, which decide latency and loss.
func NewNetwork(loop *sim.Loop, wires *sim.Network, bus *record.Bus) *Network {
	return &Network{loop: loop, wires: wires, bus: bus}
}

// Endpoint is one life of a process. A connection belongs to that life, so a restarted process gets
// nothing that was sent before its start.
type Endpoint struct {
	Process *sim.Process
	// Receive is given each Raft message, inside the process. It must not keep the envelope.
	Receive func(*Envelope)
}

// ReportDrop says in the trace why a message came to nothing.
func (n *Network) ReportDrop(from, to, why string) {
	if n.bus.Detailed {
		n.bus.Emit(trace.Drop{From: from, To: to, Why: why})
	}
}
