// Package httpapi is the HTTP API of Consul 1.7.3. It turns a request into the typed requests of package client, and
// their replies into a response. It keeps no state, and the texts of its errors are Consul's.
package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
)

// Options are the settings of an agent that its HTTP API depends on.
type Options struct {
	// Dev is for `consul agent -dev`, which indents all JSON.
	Dev bool
	// UI sends a request for / on to the web UI, which is not modelled.
	UI bool
}

// Handler returns the HTTP API of an agent.
func Handler(agent client.ConsulAgent, options Options) client.HTTPHandler {
	return func(caller client.Caller, request client.HTTPRequest) (client.HTTPResponse, error) {
		e := &exchange{HTTPRequest: request, agent: agent, options: options, caller: caller, status: client.StatusOK}
		return e.serve()
	}
}

// exchange is one request while it is served.
type exchange struct {
	client.HTTPRequest
	agent   client.ConsulAgent
	options Options
	caller  client.Caller
	// name is what follows the route's pattern in the path.
	name string
	// status and responseHeader are those of the response. An error brings a status of its own.
	status         int
	responseHeader client.HTTPHeader
}

// handler returns what is to be sent as JSON, or else a verbatim body, or nil for no body.
type handler func(*exchange) (any, error)

// verbatim is a body that is not encoded.
type verbatim string

func (e *exchange) serve() (client.HTTPResponse, error) {
	if strings.ContainsFunc(e.Path, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return client.HTTPResponse{Status: client.StatusBadRequest}, nil
	}
	path := client.CleanPath(e.Path)
	if _, isTree := routes[path+"/"]; isTree {
		path += "/"
	}
	if path != e.Path {
		return e.Redirect(client.StatusMovedPermanently, path), nil
	}
	if feature := unmodelledAt(path); feature != "" {
		const format = "%s is part of Consul's %s, which Raftarium does not model"
		return client.HTTPResponse{}, refusal.Errorf(format, path, feature)
	}
	pattern := patternOf(path)
	switch {
	case pattern != "":
		e.name = path[len(pattern):]
		e.responseHeader.Add("Vary", "Accept-Encoding")
		return e.respond(e.dispatch(routes[pattern]))
	case path != "/":
		return client.HTTPResponse{Status: client.StatusNotFound}, nil
	case e.options.UI:
		e.RawQuery = ""
		return e.Redirect(client.StatusMovedPermanently, "/ui/"), nil
	default:
		return client.HTTPResponse{Status: client.StatusOK, Body: "Consul Agent"}, nil
	}
}

func (e *exchange) dispatch(r route) (any, error) {
	at := slices.IndexFunc(r, func(m method) bool { return m.name == e.Method })
	if at >= 0 {
		if err := e.checkFeatures(); err != nil {
			return nil, err
		}
		return r[at].serve(e)
	}
	allowed := "OPTIONS"
	for _, m := range r {
		allowed += "," + m.name
	}
	e.responseHeader.Add("Allow", allowed)
	if e.Method == "OPTIONS" {
		return nil, nil
	}
	return nil, failure(client.StatusMethodNotAllowed, "method %s not allowed", e.Method)
}

// checkFeatures turns away the parameters that Raftarium does not model, and those that need Consul Enterprise.
func (e *exchange) checkFeatures() error {
	const enterprise = "Bad request: Invalid %s - Namespaces is a Consul Enterprise feature"
	switch {
	case e.Query.Get("filter") != "":
		return refusal.Errorf("Consul's ?filter is not modelled; use jq")
	case e.Query.Get("near") != "":
		return refusal.Errorf("Consul's ?near needs network coordinates, which Raftarium does not model")
	case e.Header.Get("X-Consul-Namespace") != "":
		return badRequest(enterprise, `header: "X-Consul-Namespace"`)
	case e.Query.Get("ns") != "":
		return badRequest(enterprise, `query parameter: "ns"`)
	default:
		return nil
	}
}

func (e *exchange) respond(value any, err error) (client.HTTPResponse, error) {
	response := client.HTTPResponse{Status: e.status, Header: e.responseHeader}
	failed, hasStatus := errors.AsType[client.StatusError](err)
	text, isVerbatim := value.(verbatim)
	switch {
	case refusal.Is(err):
		return client.HTTPResponse{}, err
	case errors.Is(err, client.ErrAgentDown) || errors.Is(err, client.ErrAgentHungUp):
		return client.HTTPResponse{}, rpcerr.ErrConnectionLost
	case hasStatus:
		response.Status, response.Body = failed.Code, failed.Body
	case err != nil:
		response.Status, response.Body = client.StatusServerError, err.Error()
	case isVerbatim:
		response.Body = string(text)
	case value != nil:
		response.Body = e.encode(value)
		response.Header.Add("Content-Type", client.JSON)
	}
	return response, nil
}

func (e *exchange) encode(value any) string {
	if e.options.Dev || e.Query.Has("pretty") {
		text, _ := json.MarshalIndent(value, "", "    ") // A reply is plain data.
		return string(text) + "\n"
	}
	text, _ := json.Marshal(value) // A reply is plain data.
	return string(text)
}

func failure(status int, format string, args ...any) error {
	return client.StatusError{Code: status, Body: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return failure(client.StatusBadRequest, format, args...)
}

// call makes a request of the agent. The reply must be of the type that the request names.
func call[Reply any](e *exchange, request client.ConsulRequest) (Reply, error) {
	answer, err := e.agent.Call(e.caller, e.token(), request)
	reply, _ := answer.(Reply) // There is none after an error.
	return reply, err
}

// perform is call for a request whose success is an empty response.
func (e *exchange) perform(request client.ConsulRequest) (any, error) {
	_, err := e.agent.Call(e.caller, e.token(), request)
	return nil, err
}

// confirm is call for a request whose success is the word true.
func (e *exchange) confirm(request client.ConsulRequest) (any, error) {
	_, err := e.perform(request)
	return true, err
}

// each converts a list. Its result is never nil, so that it is [] in JSON.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// An answer's keys and values, or its instances of a service, may come to this much. The limit is Raftarium's.
const maxAnswerBytes = 32 << 20

var errAnswerTooBig = refusal.Errorf("an answer can have at most %d MiB", maxAnswerBytes>>20)

// encodeEach is each for instances. They repeat their node and its checks, and so can far outgrow the store.
func encodeEach[T, U any](items []T, convert func(T) U) ([]json.RawMessage, error) {
	encoded, size := make([]json.RawMessage, len(items)), 0
	for i, item := range items {
		encoded[i], _ = json.Marshal(convert(item)) // It is plain data.
		if size += len(encoded[i]); size > maxAnswerBytes {
			return nil, errAnswerTooBig
		}
	}
	return encoded, nil
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func orEmptyMap[V any](items map[string]V) map[string]V {
	if items == nil {
		return map[string]V{}
	}
	return items
}
