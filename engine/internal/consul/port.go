package consul

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul/httpapi"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

const maxValueBytes = 512 << 10

// port is the HTTP port of one process.
type port struct{ agent *agent }

// Directory finds agents for a program on a machine.
func (f *Fleet) Directory(from *machine.Machine) client.ConsulDirectory {
	return func(text string) (client.ConsulAgent, string) {
		address, s := f.locate(from, text)
		if s == nil || s.agent == nil {
			return nil, address
		}
		return port{s.agent}, address
	}
}

// locate returns the seat that an address leads to, or last did, if there is one. The text may also be an agent's
// name, or empty for the default. The address is empty if the text is neither.
func (f *Fleet) locate(from *machine.Machine, text string) (string, *seat) {
	host, number, hasPort := strings.Cut(text, ":")
	named := f.named(host)
	switch {
	case text == "":
		if s := f.defaultSeat(from); s != nil {
			return s.shownAddress(), s
		}
		host, number = "127.0.0.1", fmt.Sprint(portHTTP)
	case named != nil && (!hasPort || number == named.http.Port && named.installation != nil):
		return named.shownAddress(), named
	case !hasPort:
		s := find(f.seats, func(s *seat) bool { return s.http.Host == machine.Address{Host: host}.Resolved().Host })
		if s == nil {
			return "", nil
		}
		return s.shownAddress(), s
	}
	address := machine.Address{Host: host, Port: number}.Resolved()
	listener, _ := from.Connect(address) // Each failure is told as a refused connection.
	if bound, isConsul := listener.(httpapi.Port); isConsul {
		return address.String(), bound.Agent.(port).agent.seat
	}
	return address.String(), find(f.seats, func(s *seat) bool { return s.live() == nil && s.http == address })
}

// defaultSeat is nil where the default is Consul's own, the loopback address. A machine that shares the operator's
// has its own agent instead, and one that has never had an agent has the first server that `sim` installed.
func (f *Fleet) defaultSeat(from *machine.Machine) *seat {
	own := find(f.seats, func(s *seat) bool { return s.agent != nil && s.agent.process.Machine == from })
	switch {
	case own != nil && from.HasOwnLoopback():
		return nil
	case own != nil:
		return own
	}
	if listener, _ := from.Connect(addressOf("127.0.0.1", portHTTP)); listener != nil {
		return nil
	}
	return find(f.seats, func(s *seat) bool { return s.installation != nil })
}

func (p port) Host() client.Host {
	s := p.agent.seat
	return client.Host{Name: s.name(), Address: s.shownAddress(), Cluster: s.datacenter.name}
}

func (p port) Call(caller client.Caller, token string, body client.ConsulRequest) (any, error) {
	a := p.agent
	if a.life == nil || !a.life.Alive() {
		return nil, client.ErrAgentDown
	}
	if err := validate(body); err != nil {
		return nil, err
	}
	info := a.infoOf(caller, body)
	if info.May.Cluster == a.datacenter.name {
		info.May.Cluster = a.datacenter.group.Name
	}
	from := member.Caller{Task: caller.Task, Name: caller.Name, IsExternal: caller.IsExternal}
	reply, err := a.seat.Call(from, info, sim.Forever, func(call *member.Call) {
		a.serve(newRequest(call.ID, token, body), func(value any, err error) {
			if w, ok := value.(written); ok {
				value = w.reply
				if a.datacenter.promisesDurability() {
					call.Acknowledge(w.receipt)
				}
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
		if r.Stale && r.Consistent {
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
