package member

import (
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
)

// parcel is a message on its way. A run makes millions, so each is used again once it is delivered.
type parcel struct {
	message trace.Message
	sent    time.Duration
	gate    *gate
	// A connection belongs to one life of the peer: a restarted process gets nothing sent before.
	sender, receiver *Node
	// It carries either a Raft message, with its snapshot if any, or a product's own request.
	raft     *pb.Message
	snapshot *checkpoint
	request  func()
	// transfer is how long a snapshot takes after its flight.
	transfer time.Duration
	muted    bool

	onLanded, onReceived func()
}

func (n *Node) newParcel(to *Member) *parcel {
	var p *parcel
	if last := len(n.world.spareParcels) - 1; last >= 0 {
		p, n.world.spareParcels = n.world.spareParcels[last], n.world.spareParcels[:last]
	} else {
		p = &parcel{}
		p.onLanded, p.onReceived = p.land, func() { p.receiver.receive(p.raft, p.snapshot) }
	}
	p.sent, p.gate, p.sender, p.receiver = n.Now(), n.gateTo(to), n, to.node
	p.raft, p.snapshot, p.request, p.transfer, p.muted = nil, nil, nil, 0, false
	return p
}

// launch reports whether the message set out.
func (p *parcel) launch(steady bool) (flight time.Duration, flying bool) {
	flight, lost := p.gate.link.Send(steady, p.onLanded)
	p.message.Flight, p.message.Lost = (flight + p.transfer).Microseconds(), lost || p.muted || p.receiver == nil
	if p.muted {
		p.message.Why = "a rule stops heartbeats"
	} else if !lost {
		p.gate.flying = append(p.gate.flying, p)
	}
	if bus := p.sender.Bus(); bus.Detailed {
		bus.Emit(&p.message)
	}
	return flight, !lost
}

func (p *parcel) land() {
	switch {
	case p.muted:
	case p.transfer > 0:
		p.sender.world.Loop.Later(p.transfer, func() { p.gate.arrive(p) })
	default:
		p.gate.arrive(p)
	}
}

func (p *parcel) deliverable() bool {
	return p.receiver != nil && p.receiver.Alive() && (p.request != nil || !p.gate.link.Cut)
}

// deliver hands it over, or says why it cannot.
func (p *parcel) deliver() {
	from, to, delivered := p.gate.from, p.gate.to, p.deliverable()
	// A paused process keeps the parcel until it runs again.
	kept := delivered && to.status == Paused
	switch {
	case p.request != nil:
		p.receiver.process.Do(p.request)
	case delivered:
		if p.message.Answer {
			p.gate.answered = from.world.Loop.Now()
		}
		p.receiver.process.Do(p.onReceived)
	case p.receiver == nil || p.message.Kind == "heartbeat":
	case p.gate.link.Cut:
		p.sender.drop(from, to, "the link was cut")
	default:
		p.sender.drop(from, to, to.Name+" went down")
	}
	if p.reportSnapshot(delivered); !kept {
		from.world.spareParcels = append(from.world.spareParcels, p)
	}
}

func (p *parcel) reportSnapshot(delivered bool) {
	if p.snapshot != nil {
		sender, to := p.sender, p.raft.GetTo()
		sender.process.Do(func() { sender.reportSnapshot(to, delivered) })
	}
}
