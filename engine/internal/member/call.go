package member

import (
	"errors"
	"slices"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
	"raftarium/engine/trace"
)

// These are the ways in which a call can end without an answer. The request may have taken effect all the same.
var (
	ErrDeadline       = errors.New("context deadline exceeded")
	ErrConnectionLost = errors.New("connection lost")
)

type ambiguous struct{ error }

func (a ambiguous) Unwrap() error { return a.error }

// Ambiguous marks an error as an answer after which a write may still take effect. Its text stays the same.
func Ambiguous(err error) error { return ambiguous{err} }

// Intent is what a request is for. trace.Request explains each.
type Intent string

// The intents.
const (
	Read   Intent = "read"
	Write  Intent = "write"
	Change Intent = "change"
	Wait   Intent = "wait"
)

// RequestInfo describes a request for the trace. It has no bearing on how the request is served.
type RequestInfo struct {
	Label string
	// Text says more than Label. Only a detailed trace needs it.
	Text       string
	User       string
	Intent     Intent
	Background bool
	// May is all that the request can do.
	May trace.Effect
	// Result puts an answer into words, and Did says what an answer shows was done. Either may be nil.
	Result func(answer any) string
	Did    func(answer any) trace.Effect
	// Status gives the product's code for an error, and its message. It may be nil.
	Status func(error) (code, message string)
	// Denial says why access control gave an error, if it did. It may be nil.
	Denial func(error) string
}

func (i *RequestInfo) hasEffect() bool { return i.Intent == Write || i.Intent == Change }

// Caller is a client program. Clients reach every member, whatever the partitions between them.
type Caller struct {
	Task *sim.Task
	Name string
	// IsExternal is true of a real program, outside the run.
	IsExternal bool
}

// Call is a client's request at the member that serves it.
type Call struct {
	ID    uint64
	at    *openCalls
	task  *sim.Task
	links clientLinks
	info  RequestInfo
	// open is true while the member believes that the client is waiting.
	open bool
	// arrived is true once the answer has reached the client.
	arrived bool
	// left is true once the client has stopped waiting.
	left     bool
	value    any
	err      error
	receipt  Receipt
	whenDone []func()
}

// Call sends a request to a member that is up, and blocks until its answer or the deadline. Serve
// runs in the member's process, and must see to it that the call is answered.
func (m *Member) Call(caller Caller, info RequestInfo, deadline time.Duration, serve func(*Call)) (any, error) {
	return m.startCall(caller, info, serve).await(deadline)
}

func (c *Call) await(deadline time.Duration) (any, error) {
	// A deferred call also runs when the client is killed.
	defer c.leave()
	if !c.task.AwaitUntil(deadline, func() bool { return c.arrived }) {
		return nil, ErrDeadline
	}
	return c.value, c.err
}

func (m *Member) startCall(caller Caller, info RequestInfo, serve func(*Call)) *Call {
	return m.node.calls.start(caller, m.world.linksOf(caller, m.Name, m.clients), info, serve)
}

func (o *openCalls) start(caller Caller, links clientLinks, info RequestInfo, serve func(*Call)) *Call {
	call := &Call{ID: o.world.NextID(), at: o, task: caller.Task, links: links, info: info, open: true}
	o.waiting = append(o.waiting, call)
	flight, _ := call.links.out.Send(false, func() { o.process.Do(func() { serve(call) }) })
	o.world.Bus.Emit(trace.Request{
		ID: call.ID, Client: caller.Name, Member: o.name, Flight: flight.Microseconds(), User: info.User,
		Label: info.Label, Text: info.Text, Kind: string(info.Intent), Background: info.Background, Effect: info.May,
		External: caller.IsExternal,
	})
	return call
}

// leave is the client's end of a call. A member that has not answered yet hears of it.
func (c *Call) leave() {
	c.left = true
	if !c.arrived {
		c.at.world.Bus.Emit(trace.Reply{ID: c.ID, Member: c.at.name, GaveUp: true, Unknown: c.info.hasEffect()})
	}
	if c.open {
		c.toMember(c.close)
	}
}

// toMember runs work in the member's process, once a message from the client has had time to get there.
func (c *Call) toMember(work func()) {
	c.links.out.Send(false, func() { c.at.process.Do(work) })
}

type clientLinks struct{ out, back *sim.Link }

// linksOf returns the links between a client and a host, which keeps those that it has used.
func (w *World) linksOf(caller Caller, host string, kept map[string]clientLinks) clientLinks {
	links, known := kept[caller.Name]
	if !known {
		// The prefix keeps a client's name apart from the members' in the network.
		name := "client " + caller.Name
		links = clientLinks{w.Network.Link(name, host), w.Network.Link(host, name)}
		kept[caller.Name] = links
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
	n := c.at.node
	if c.left {
		return
	}
	if n == nil || !n.Alive() || !n.Traps.Armed() {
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
	flight, _ := c.links.back.Send(false, func() {
		c.arrived = true
		c.task.Wake()
	})
	reply := trace.Reply{ID: c.ID, Member: c.at.name, Flight: flight.Microseconds()}
	reply.Cluster, reply.Index, reply.Term = c.receipt.Cluster, c.receipt.Index, c.receipt.Term
	if err != nil {
		c.describeError(&reply, err)
	} else if c.at.world.Bus.Detailed && c.info.Result != nil {
		reply.Result = c.info.Result(value)
	}
	if err == nil && c.info.Did != nil {
		reply.Effect = c.info.Did(value)
	}
	c.at.world.Bus.Emit(reply)
}

func (c *Call) describeError(reply *trace.Reply, err error) {
	reply.Error = err.Error()
	reply.GaveUp = errors.Is(err, ErrConnectionLost)
	reply.Unknown = c.info.hasEffect() && (reply.GaveUp || errors.As(err, new(ambiguous)))
	if !reply.GaveUp && c.info.Status != nil {
		reply.Code, reply.Error = c.info.Status(err)
	}
	if c.info.Denial != nil {
		reply.Denied = c.info.Denial(err)
	}
}

func (c *Call) close() {
	if !c.open {
		return
	}
	c.open = false
	c.at.waiting = slices.DeleteFunc(c.at.waiting, func(other *Call) bool { return other == c })
	for _, cleanUp := range c.whenDone {
		cleanUp()
	}
}

// openCalls are the calls that a process has yet to send an answer to.
type openCalls struct {
	name    string
	world   *World
	process *sim.Process
	// node is nil in a relay.
	node    *Node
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
