package gateway

import (
	"errors"
	"io"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
)

// source gives the messages of a method that streams.
type source interface {
	// next blocks until the next message. Its error is io.EOF if there are no more.
	next() (any, error)
	close()
}

// streaming makes the handler of a method that streams. As in the real gateway, the response does not begin until
// the first message or error, which decides its status.
func streaming(open func(*exchange) (source, error)) handler {
	return func(e *exchange) (response client.HTTPResponse, err error) {
		messages, err := open(e)
		if err != nil {
			return response, err
		}
		// This also runs if the client is killed while it waits.
		defer func() {
			if response.Stream == nil {
				messages.close()
			}
		}()
		body := &lines{exchange: e, messages: messages}
		if e.IsRPC {
			return client.HTTPResponse{Status: client.StatusOK, Stream: body}, nil
		}
		first, err := body.Next()
		switch {
		case errors.Is(err, io.EOF):
			return client.HTTPResponse{Status: client.StatusOK, Stream: body}, nil
		case err != nil:
			return response, err
		case body.ended != nil:
			return client.Respond(e.httpStatus(rpcerr.Of(body.ended).Code), client.JSON, first), nil
		}
		response = success(first)
		response.Stream = body
		return response, nil
	}
}

// lines is a body that has a line for each message.
type lines struct {
	*exchange
	messages source
	// ended is the error that the last line told of, if it told of one.
	ended error
}

func (l *lines) Next() (string, error) {
	if l.ended != nil {
		return "", io.EOF
	}
	message, err := l.messages.next()
	if errors.Is(err, io.EOF) || endsConnection(err) {
		return "", err
	}
	if err != nil {
		l.ended = err
		return l.errorLine(err), nil
	}
	text, err := l.encode(message)
	return `{"result":` + text + "}\n", err
}

// Send makes lines a client.HTTPSender. Only a watch takes requests once it has begun.
func (l *lines) Send(message string) {
	var request watchRequest
	if watch, isWatch := l.messages.(*watching); isWatch && newDecoder(message, false).next(&request) == nil {
		watch.send(request)
	}
}

func (l *lines) Unserved() int {
	if watch, isWatch := l.messages.(*watching); isWatch {
		return watch.stream.Unserved()
	}
	return 0
}

func (l *lines) Close() { l.messages.close() }

// readAll reads the messages that a client sends on a stream. The gateway stops at one that it cannot read, and
// does not say so. Only the legacy one does, and only of the first.
func readAll[Request any](e *exchange) (requests []Request, err error) {
	for {
		var request Request
		switch err := e.body.next(&request); {
		case errors.Is(err, io.EOF):
			return requests, nil
		case refusal.Is(err), err != nil && len(requests) == 0 && e.isLegacy():
			return nil, err
		case err != nil:
			return requests, nil
		case len(requests) == maxStreamRequests:
			return nil, refusal.Errorf("a body has more than the limit of %d requests", maxStreamRequests)
		}
		requests = append(requests, request)
	}
}
