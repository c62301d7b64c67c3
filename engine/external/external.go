// Package external lets real programs use a run. Each of their requests, messages and departures is an input that
// lands on a whole millisecond and is recorded, so the run replays exactly with no program present.
//
// Every request is HTTP. A gRPC call comes as the JSON of etcd's gateway, which has all of its methods, or as
// the typed message that the gateway would make of that.
package external

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

const (
	// Window is how many bytes of a response may be unread before its member is held back, as by a socket.
	Window = 256 << 10
	// MaxUnserved is how many messages of one stream may wait for its member. Its client must then wait too.
	MaxUnserved = 1000
	// MaxCalls is the most that may be under way at once.
	MaxCalls = 20_000
	// A call looks this often at a member that does not answer.
	silenceInterval = 10 * time.Millisecond
)

// These types are what it takes to make a request.
type (
	// Port is where one member takes clients.
	Port = client.ExternalPort
	// Header is the fields of a request or a response, in order.
	Header = client.HTTPHeader
	// Field is one line of a Header.
	Field = client.HTTPField
)

// MethodRPC takes the place of an HTTP method in a gRPC call.
const MethodRPC = "RPC"

// Request is one call of a program's.
type Request struct {
	// Client names the program's connection in the trace, and Member is the one that it has dialled.
	Client, Member string
	Method         string
	// Target is the path and the query, as they are in a URL.
	Target string
	Header Header
	Body   string
	// Message, if set, stands for the body of a gRPC call. It must be the one of this package's that Target takes.
	Message any
}

// Event is the next part of an answer. A call that gets an answer has one with a Status first.
type Event struct {
	Status int
	Header Header
	// Body is the next part of the body, or of a command's output.
	Body string
	// Message stands for the body of a success, if the request had one.
	Message any
	// IsStderr marks output that a command has written to standard error.
	IsStderr bool
	// IsLast marks the end of the call. That of a command has its ExitStatus.
	IsLast     bool
	ExitStatus int
	// Err is why a call has ended early. It is ErrConnectionLost, or else says what cannot be served.
	Err error
}

// ErrConnectionLost is a call whose member is down, or went down before it had answered.
var ErrConnectionLost = errors.New("the connection to the member was lost")

// World is what the calls need of their run.
type World struct {
	Loop  *sim.Loop
	Ports func() []Port
	// Exec runs a shell line to its end, and returns its status.
	Exec func(task *sim.Task, command string, stdout, stderr io.Writer) int
	// OnAnswer hears of each answer that begins, for the run's digest.
	OnAnswer func(call int64, status int)
}

// Clients is all the real programs of one run.
type Clients struct {
	world  World
	calls  map[int64]*call
	lastID int64
	// due are the inputs that have yet to land, in order of time. The timer is for the first.
	due   []*input
	timer *sim.Timer
	recording
}

// call is a request while it is served.
type call struct {
	task *sim.Task
	// deliver is nil in a replay.
	deliver func(Event)
	stream  client.HTTPStream
	// unsent are messages that came before the stream was open.
	unsent []string
	unread int
}

// New returns the clients of a run that has had none.
func New(world World) *Clients { return &Clients{world: world, calls: map[int64]*call{}} }

// Ports lists those of all members and client agents, oldest first.
func (c *Clients) Ports() []Port { return c.world.Ports() }

// Start makes a request at the next millisecond, and returns the call's ID. Deliver must not call into the run.
func (c *Clients) Start(request Request, deliver func(Event)) int64 {
	c.lastID++
	c.take(input{call: c.lastID, verb: verbRequest, request: request, deliver: deliver})
	return c.lastID
}

// Exec is Start for a line of the shell, which runs beside the first terminal's command.
func (c *Clients) Exec(command string, deliver func(Event)) int64 {
	c.lastID++
	c.take(input{call: c.lastID, verb: verbExec, text: command, deliver: deliver})
	return c.lastID
}

// Send gives a call that streams both ways its client's next message.
func (c *Clients) Send(call int64, message string) {
	c.take(input{call: call, verb: verbSend, text: message})
}

// Room is how many more messages a call's client may send now. A member takes none while its answers are not read.
func (c *Clients) Room(call int64) int {
	room := MaxUnserved
	for _, in := range c.due {
		if in.call == call && in.verb == verbSend {
			room--
		}
	}
	if existing := c.calls[call]; existing != nil {
		room -= len(existing.unsent)
		if sender, takesMessages := existing.stream.(client.HTTPSender); takesMessages {
			room -= sender.Unserved()
		}
	}
	return max(room, 0)
}

// Read says that a client has read so many bytes of its answer. It need do so only once for each half Window.
func (c *Clients) Read(call int64, bytes int) {
	c.take(input{call: call, verb: verbRead, bytes: bytes})
}

// Cancel says that a client has left. Nothing more is delivered once that has landed.
func (c *Clients) Cancel(call int64) { c.take(input{call: call, verb: verbCancel}) }

func (c *Clients) take(in input) {
	in.at = sim.NextMillisecond(c.world.Loop.Now())
	c.add(in)
	c.schedule(in)
}

func (c *Clients) schedule(in input) {
	place, _ := slices.BinarySearchFunc(c.due, in.at+1, func(due *input, at time.Duration) int { return cmp.Compare(due.at, at) })
	c.due = slices.Insert(c.due, place, &in)
	if place == 0 {
		c.timer.Cancel()
		c.timer = c.world.Loop.At(in.at, sim.PhaseExternal, c.landFirst)
	}
}

// landFirst takes one input, so that all it sets off in this instant happens before the next.
func (c *Clients) landFirst() {
	in := c.due[0]
	c.due[0] = nil
	c.due = c.due[1:]
	if len(c.due) > 0 {
		c.timer = c.world.Loop.At(c.due[0].at, sim.PhaseExternal, c.landFirst)
	}
	switch existing := c.calls[in.call]; {
	case in.verb == verbRequest || in.verb == verbExec:
		c.begin(in)
	case existing == nil:
	case in.verb == verbSend:
		existing.unsent = append(existing.unsent, in.text)
		existing.flush()
	case in.verb == verbRead:
		existing.unread -= in.bytes
		existing.resume()
		existing.task.Wake()
	default:
		existing.deliver = nil
		existing.task.Terminate(false)
	}
}

func (c *Clients) begin(in *input) {
	started := &call{deliver: in.deliver}
	if len(c.calls) >= MaxCalls {
		started.tell(Event{IsLast: true, Err: fmt.Errorf("%d calls are under way, which is the limit", MaxCalls)})
		return
	}
	c.calls[in.call] = started
	started.task = c.world.Loop.Go(func(task *sim.Task) {
		if in.verb == verbExec {
			status := c.world.Exec(task, in.text, output{started, false}, output{started, true})
			started.tell(Event{IsLast: true, ExitStatus: status})
		} else if err := c.serve(started, in); err != nil {
			started.tell(Event{IsLast: true, Err: simplify(err)})
		}
	})
	started.task.OnDone(func() {
		delete(c.calls, in.call)
		// A job that a command has left running may still write, and nobody will read that.
		started.deliver = nil
		started.task.Continue()
	})
}

// simplify leaves a refusal as it is. Any other failure is, to a real client, a connection that has closed.
func simplify(err error) error {
	if refusal.Is(err) {
		return err
	}
	return ErrConnectionLost
}

func (c *call) tell(event Event) {
	if c.deliver != nil {
		c.deliver(event)
	}
}

func (c *call) flush() {
	if c.stream == nil {
		return
	}
	if sender, takesMessages := c.stream.(client.HTTPSender); takesMessages {
		for _, message := range c.unsent {
			sender.Send(message)
		}
	}
	c.unsent = nil
}

// connect waits for as long as the member accepts a connection and says nothing.
func (c *Clients) connect(task *sim.Task, request Request) (client.HTTPHandler, error) {
	ports := c.world.Ports()
	at := slices.IndexFunc(ports, func(port Port) bool { return port.Member == request.Member })
	if at < 0 || ports[at].Accept == nil {
		return nil, ErrConnectionLost
	}
	for {
		handler, err := ports[at].Accept(request.Method == MethodRPC)
		if !errors.Is(err, client.ErrNotServing) {
			return handler, err
		}
		task.Sleep(silenceInterval)
	}
}

// serve delivers the whole answer, unless it returns an error.
func (c *Clients) serve(served *call, in *input) error {
	request, err := in.request.toHTTP()
	if err != nil {
		return refusal.Mark(err)
	}
	handler, err := c.connect(served.task, in.request)
	if err != nil {
		return err
	}
	caller := client.Caller{Task: served.task, Name: in.request.Client, IsExternal: true}
	response, err := handler(caller, request)
	if err != nil {
		return err
	}
	c.world.OnAnswer(in.call, response.Status)
	served.tell(Event{
		Status: response.Status, Header: response.Header, Body: response.Body, Message: response.Message,
		IsLast: response.Stream == nil,
	})
	if response.Stream == nil {
		return nil
	}
	defer response.Stream.Close()
	served.stream, served.unread = response.Stream, len(response.Body)
	served.flush()
	return served.follow()
}

func (c *call) follow() error {
	for {
		c.task.Await(func() bool { return c.unread < Window })
		part, err := c.stream.Next()
		if errors.Is(err, io.EOF) {
			c.tell(Event{IsLast: true})
			return nil
		} else if err != nil {
			return err
		}
		c.unread += len(part)
		c.tell(Event{Body: part})
	}
}
