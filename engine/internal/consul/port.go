package consul

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

const maxValueBytes = 512 << 10

// port is a server's HTTP port, through all the lives of its process.
type port struct{ member *member.Member }

// Agents lists the HTTP ports of every Consul server of a run.
func Agents(world *member.World) []client.ConsulAgent {
	members := world.MembersOf(Product)
	agents := make([]client.ConsulAgent, len(members))
	for i, m := range members {
		agents[i] = port{m}
	}
	return agents
}

func (p port) Host() client.Host {
	return client.Host{Name: p.member.Name, Address: p.member.Address, Cluster: p.member.Group.Name}
}

func (p port) Call(caller client.Caller, token string, body client.ConsulRequest) (any, error) {
	s := serverOf(p.member)
	if s == nil {
		return nil, client.ErrAgentDown
	}
	if err := validate(body); err != nil {
		return nil, err
	}
	info := s.infoOf(caller, body)
	reply, err := p.member.Call(member.Caller{Task: caller.Task, Name: caller.Name}, info, sim.Forever, func(call *member.Call) {
		s.serve(newRequest(call.ID, token, body), func(value any, err error) {
			if w, ok := value.(written); ok {
				call.Acknowledge(w.receipt)
				value = w.reply
			}
			call.Answer(value, err)
		})
	})
	switch {
	case errors.Is(err, member.ErrConnectionLost):
		return nil, client.ErrAgentHungUp
	case refusal.Is(err) || errors.As(err, new(client.StatusError)):
		return nil, err
	case err != nil:
		return nil, client.StatusError{Code: statusCode(err), Body: err.Error()}
	default:
		return reply, nil
	}
}

// statusCode is the HTTP status of an error that a server has answered with.
func statusCode(err error) int {
	if status, ok := errors.AsType[client.StatusError](err); ok {
		return status.Code
	}
	if errors.Is(err, errDenied) || errors.Is(err, errUnknownToken) {
		return client.StatusForbidden
	}
	return client.StatusServerError
}

// validate makes the checks that the HTTP layer makes before it calls a server.
func validate(body client.ConsulRequest) error {
	switch r := body.(type) {
	case client.ReadRequest:
		if r.Query.Stale && r.Query.Consistent {
			return client.StatusError{Code: client.StatusBadRequest}
		}
	case client.WriteRequest:
		return validateWrite(r.Write)
	}
	return nil
}

func validateWrite(w client.Write) error {
	switch {
	case w.Key == "" && !w.Recurse:
		return client.StatusError{Code: client.StatusBadRequest, Body: "Missing key name"}
	case isUnclean(w.Key):
		// The request is redirected, and a client does not follow a redirection as a write.
		return client.StatusError{Code: client.StatusNotFound}
	case len(w.Value) > maxValueBytes:
		const format = "Request body(%d bytes) too large, max size: %d bytes. " +
			"See https://www.consul.io/docs/agent/options.html#kv_max_value_size."
		return client.StatusError{Code: client.StatusTooLarge, Body: fmt.Sprintf(format, len(w.Value), maxValueBytes)}
	default:
		return nil
	}
}

// isUnclean reports whether Go's HTTP server would redirect a key's URL to a tidier one.
func isUnclean(key string) bool {
	isDots := func(part string) bool { return part == "." || part == ".." }
	return strings.Contains(key, "//") || slices.ContainsFunc(strings.Split(key, "/"), isDots)
}
