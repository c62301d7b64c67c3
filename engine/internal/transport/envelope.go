package transport

import (
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
)

// Envelope is a message on its way over a link.
type Envelope struct {
	// Message describes the content for the trace and for rules.
	Message trace.Message
	// The content is either a Raft message, or a product's own request that runs in the receiver.
	Raft    *pb.Message
	Request func()
	// Snapshot is set beside a Raft message that announces one.
	Snapshot *Snapshot

	link     *Link
	receiver *Endpoint // nil if no process was listening
	sent     time.Duration
	// muted is true for a heartbeat that a rule stopped at the outset.
	muted bool
	// These are bound once, so that using the envelope again allocates nothing.
	onLanded, onReceived func()
}

// Snapshot is a store in transit. It goes by a connection of its own, so heartbeats do not wait behind it.
type Snapshot struct {
	Content any
	// Transfer is how long it takes on top of the flight.
	Transfer time.Duration
	// Done is called once a snapshot that set out has been delivered or lost.
	Done func(delivered bool)
}

// NewEnvelope returns an empty envelope for the process at the far end, or for nil if there is none.
func (l *Link) NewEnvelope(receiver *Endpoint) *Envelope {
	network := l.network
	var e *Envelope
	if last := len(network.spare) - 1; last >= 0 {
		e = network.spare[last]
		network.spare = network.spare[:last]
		e.Raft, e.Request, e.Snapshot = nil, nil, nil
	} else {
		e = &Envelope{}
		e.onLanded = e.land
		e.onReceived = func() { e.receiver.Receive(e) }
	}
	e.link = l
	e.receiver = receiver
	e.sent = network.loop.Now()
	return e
}

// Send puts the envelope on its link. It reports the time of flight, and whether the envelope set out.
func (e *Envelope) Send() (flight time.Duration, setOut bool) {
	link := e.link
	isHeartbeat := e.Message.Kind == "heartbeat"
	e.muted = isHeartbeat && link.filter.mutes(e)
	flight, lost := link.wire.Send(isHeartbeat, e.onLanded)
	e.Message.Flight = (flight + e.transfer()).Microseconds()
	e.Message.Lost = lost || e.muted || e.receiver == nil
	if e.muted {
		e.Message.Why = "a rule stops heartbeats"
	} else if !lost {
		link.inFlight = append(link.inFlight, e)
	}
	if bus := link.network.bus; bus.Detailed {
		bus.Emit(&e.Message)
	}
	return flight, !lost
}

func (e *Envelope) transfer() time.Duration {
	if e.Snapshot == nil {
		return 0
	}
	return e.Snapshot.Transfer
}

func (e *Envelope) land() {
	switch {
	case e.muted:
	case e.transfer() > 0:
		e.link.network.loop.Later(e.transfer(), func() { e.link.arrive(e) })
	default:
		e.link.arrive(e)
	}
}

// deliverable is false once the receiver has ended. A cut also loses a Raft message that is in flight.
func (e *Envelope) deliverable() bool {
	return e.receiver != nil && e.receiver.Process.Alive() && (e.Request != nil || !e.link.Cut())
}

// deliver hands the content to the receiver, or reports why it cannot.
func (e *Envelope) deliver() {
	link, network := e.link, e.link.network
	delivered := e.deliverable()
	// A paused process needs the envelope until it runs again.
	kept := delivered && e.receiver.Process.Paused()
	switch {
	case e.Request != nil:
		e.receiver.Process.Do(e.Request)
	case delivered:
		if e.Message.Answer {
			link.lastAnswer = network.loop.Now()
		}
		e.receiver.Process.Do(e.onReceived)
	case e.receiver == nil || e.Message.Kind == "heartbeat":
		// The first was reported as lost when it was sent, and the second is not worth an event.
	case link.Cut():
		network.ReportDrop(link.from, link.to, "the link was cut")
	default:
		network.ReportDrop(link.from, link.to, link.to+" went down")
	}
	e.reportOutcome(delivered)
	if !kept {
		network.spare = append(network.spare, e)
	}
}

func (e *Envelope) reportOutcome(delivered bool) {
	if e.Snapshot != nil {
		e.Snapshot.Done(delivered)
	}
}
