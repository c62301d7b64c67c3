package member

// streamWindow is how many bytes a member may send that the client has not read. It is HTTP/2's initial window.
const streamWindow = 64 << 10

// StreamHandler is a server's side of a stream. Its methods run in the member's process.
type StreamHandler[Request any] interface {
	// Receive takes the client's next message.
	Receive(Request)
	// Flush is called when the client has made room for more responses.
	Flush()
}

// Stream is a call that carries messages both ways, in order, until either side ends it. The server ends it by
// answering the call with an error.
type Stream[Request, Response any] struct {
	*Call
	handler StreamHandler[Request]
	// window is how many more bytes the member may send.
	window int
	// unread are the responses that have reached the client.
	unread []sized[Response]
	// consumed is the bytes that the client has read since it last told the member so.
	consumed int
	// unserved counts the client's messages that are on their way, or that wait at the server.
	unserved int
}

type sized[Response any] struct {
	response Response
	bytes    int
}

// OpenStream starts a stream to a member that is up, without waiting for it. Serve runs in the member's
// process. It returns the handler, or else answers the call.
func OpenStream[Request, Response any](
	m *Member, caller Caller, info RequestInfo, serve func(*Stream[Request, Response]) StreamHandler[Request],
) *Stream[Request, Response] {
	s := &Stream[Request, Response]{window: streamWindow}
	s.Call = m.startCall(caller, info, func(*Call) { s.handler = serve(s) })
	return s
}

// Send is for the client. A message on a stream that has ended is lost, and Receive says why.
func (s *Stream[Request, Response]) Send(request Request) {
	s.unserved++
	s.toMember(func() {
		if s.open {
			s.handler.Receive(request)
		}
	})
}

// Served is for the server, each time that it has taken a message from those that wait.
func (s *Stream[Request, Response]) Served() { s.unserved-- }

// Unserved is for a client that must not send faster than the server takes, as flow control would have it.
func (s *Stream[Request, Response]) Unserved() int { return s.unserved }

// Receive is for the client. It blocks until the next response, and fails once the stream has ended.
func (s *Stream[Request, Response]) Receive() (Response, error) {
	s.task.Await(func() bool { return len(s.unread) > 0 || s.arrived })
	if len(s.unread) == 0 {
		var none Response
		return none, s.err
	}
	next := s.unread[0]
	s.unread[0] = sized[Response]{}
	s.unread = s.unread[1:]
	s.consume(next.bytes)
	return next.response, nil
}

// consume gives the window back a quarter at a time, as gRPC does.
func (s *Stream[Request, Response]) consume(bytes int) {
	s.consumed += bytes
	if s.consumed < streamWindow/4 {
		return
	}
	credit := s.consumed
	s.consumed = 0
	s.toMember(func() {
		s.window += credit
		if s.open {
			s.handler.Flush()
		}
	})
}

// Close is for the client.
func (s *Stream[Request, Response]) Close() { s.leave() }

// Writable reports whether the server may call Write. A real server's send blocks while it is false.
func (s *Stream[Request, Response]) Writable() bool { return s.open && s.window > 0 }

// Write is for the server. The response counts as so many bytes against the window.
func (s *Stream[Request, Response]) Write(response Response, bytes int) {
	s.window -= bytes
	s.links.back.Send(false, func() {
		s.unread = append(s.unread, sized[Response]{response, bytes})
		s.task.Wake()
	})
}
