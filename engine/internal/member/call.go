package member

import (
	"errors"
	"slices"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
	"raftarium/engine/trace"
)

// How a call can end without an answer. The request may have taken effect all the same.
var (
	ErrDeadline       = errors.New("context deadline exceeded")
	ErrConnectionLost = errors.New("connection lost")
)

// DoubtError is an answer after which a write may still take effect.
type DoubtError string

func (e DoubtError) Error() string { return string(e) }

// Intent is what a request is for. trace.Request explains each.
type Intent string

// The intents.
const (
	Read   Intent = "read"
	Write  Intent = "write"
	Change Intent = "change"
	Wait   Intent = "wait"
)

// Question describes a request for the trace. It has no bearing on how the request is served.
type Question struct {
	Label      string
	Intent     Intent
	Background bool
	// Text and Result put the request and its answer into words. Either may be nil.
	Text   func() string
	Result func(answer any) string
	// May is all that the request can do, and Did what an answer says it did. Did may be nil.
	May trace.Effect
	Did func(answer any) trace.Effect
}

func (q Question) hasEffect() bool { return q.Intent == Write || q.Intent == Change }

// Caller is a client program. Clients reach every member, whatever the partitions between them.
type Caller struct {
	Task *sim.Task
	Name string
}

// Call is a client's request at the member that serves it.
type Call struct {
	ID       uint64
	node     *Node
	task     *sim.Task
	back     *sim.Link
	question Question
	open     bool // the member believes that the client is waiting
	arrived  bool // the answer has reached the client
	left     bool // the client has stopped waiting
	value    any
	err      error
	receipt  Receipt
	whenDone []func()
}

// Call sends a request to a member that is up, and blocks until its answer or the deadline. Serve
// runs in the member's process, and must see to it that the call is answered.
func (m *Member) Call(caller Caller, question Question, deadline time.Duration, serve func(*Call)) (any, error) {
	node, links := m.node, m.linksOf(caller)
	link := links.out
	call := &Call{ID: m.world.NextID(), node: node, task: caller.Task, back: links.back, question: question, open: true}
	node.calls.waiting = append(node.calls.waiting, call)
	flight, _ := link.Send(false, func() { node.process.Do(func() { serve(call) }) })
	request := trace.Request{
		ID: call.ID, Client: caller.Name, Member: m.Name, Flight: flight.Microseconds(),
		Label: question.Label, Kind: string(question.Intent), Background: question.Background, Effect: question.May,
	}
	if m.world.Bus.Detailed && question.Text != nil {
		request.Text = question.Text()
	}
	m.world.Bus.Emit(request)

	// This also runs when the client is killed.
	defer func() {
		call.left = true
		if !call.arrived {
			m.world.Bus.Emit(trace.Reply{ID: call.ID, Member: m.Name, GaveUp: true, Unknown: question.hasEffect()})
		}
		if call.open {
			link.Send(false, func() { node.process.Do(call.close) })
		}
	}()
	if !caller.Task.AwaitUntil(deadline, func() bool { return call.arrived }) {
		return nil, ErrDeadline
	}
	return call.value, call.err
}

type clientLinks struct{ out, back *sim.Link }

func (m *Member) linksOf(caller Caller) clientLinks {
	links, known := m.clients[caller.Name]
	if !known {
		// This keeps a client's name apart from the members' in the network.
		name := "client " + caller.Name
		links = clientLinks{m.world.Network.Link(name, m.Name), m.world.Network.Link(m.Name, name)}
		m.clients[caller.Name] = links
	}
	return links
}

// Open reports whether the call still wants an answer.
func (c *Call) Open() bool { return c.open }

// WhenDone runs cleanUp once the call is answered or abandoned.
func (c *Call) WhenDone(cleanUp func()) { c.whenDone = append(c.whenDone, cleanUp) }

// Receipt names the entry that a write became.
type Receipt struct {
	Cluster     string
	Index, Term uint64
}

// Acknowledge marks the coming answer as a promise that an entry is durable.
func (c *Call) Acknowledge(receipt Receipt) { c.receipt = receipt }

// Answer sends the result, unless the call is over.
func (c *Call) Answer(value any, err error) {
	if !c.open {
		return
	}
	c.close()
	n := c.node
	if c.left {
		return
	}
	if !n.Alive() || !n.Traps.Armed() {
		c.send(value, err)
		return
	}
	n.calls.trapped = append(n.calls.trapped, c)
	n.traps.pass(trap.BeforeAnswer, n.Applier.current, func() {
		n.calls.trapped = slices.DeleteFunc(n.calls.trapped, func(other *Call) bool { return other == c })
		c.send(value, err)
	})
}

func (c *Call) send(value any, err error) {
	if c.left {
		return
	}
	c.value, c.err = value, err
	flight, _ := c.back.Send(false, func() {
		c.arrived = true
		c.task.Wake()
	})
	reply := trace.Reply{ID: c.ID, Member: c.node.Name, Flight: flight.Microseconds()}
	reply.Cluster, reply.Index, reply.Term = c.receipt.Cluster, c.receipt.Index, c.receipt.Term
	if err != nil {
		reply.Error, reply.GaveUp = err.Error(), errors.Is(err, ErrConnectionLost)
		reply.Unknown = c.question.hasEffect() && (reply.GaveUp || errors.As(err, new(DoubtError)))
	} else if c.node.Bus().Detailed && c.question.Result != nil {
		reply.Result = c.question.Result(value)
	}
	if err == nil && c.question.Did != nil {
		reply.Effect = c.question.Did(value)
	}
	c.node.Bus().Emit(reply)
}

func (c *Call) close() {
	if !c.open {
		return
	}
	c.open = false
	c.node.calls.waiting = slices.DeleteFunc(c.node.calls.waiting, func(other *Call) bool { return other == c })
	for _, cleanUp := range c.whenDone {
		cleanUp()
	}
}

// openCalls are the calls that a process has yet to send an answer to.
type openCalls struct {
	waiting []*Call
	// trapped calls have been answered, but a trap has stopped the answer.
	trapped []*Call
}

// drop closes the connections of a process that has ended.
func (o *openCalls) drop() {
	for _, c := range o.trapped {
		c.receipt = Receipt{}
		c.send(nil, ErrConnectionLost)
	}
	for len(o.waiting) > 0 {
		o.waiting[0].Answer(nil, ErrConnectionLost)
	}
}
