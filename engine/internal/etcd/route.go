package etcd

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/pki"
)

const defaultEndpoint = "127.0.0.1:2379"

// Named is part of client.EtcdNetwork.
func (f *Fleet) Named(name string) client.EtcdServer {
	for _, s := range f.seats {
		if s.Name == name {
			return port{seat: s}
		}
	}
	return nil
}

// At is part of client.EtcdNetwork.
func (f *Fleet) At(from *machine.Machine, address machine.Address, tls *pki.Client) client.EtcdServer {
	return port{seat: f.seatAt(from, address), route: &route{fleet: f, from: from, address: address, tls: tls}}
}

// DefaultEndpoint is etcd's, except where `sim` has put a member that has another address.
func (f *Fleet) DefaultEndpoint(from *machine.Machine) string {
	if from == nil && len(f.seats) > 0 {
		return f.seats[0].Name
	}
	usual := client.ParseEndpoint(defaultEndpoint).Address
	own := findSeat(f.seats, func(s *seat) bool { return s.machine == from && s.unit != nil })
	if own != nil && !own.listensAt(from, usual) {
		return own.Address
	}
	return defaultEndpoint
}

// seatAt is the member that listens for clients at an address, or else the one that last did.
func (f *Fleet) seatAt(from *machine.Machine, address machine.Address) *seat {
	if bound, _ := from.Connect(address); bound != nil {
		if port, isEtcd := bound.(*listener); isEtcd {
			return port.launch.seat
		}
	}
	return findSeat(f.seats, func(s *seat) bool { return s.listensAt(from, address) })
}

// listensAt reports whether an address would lead to the member's client port, if the member were up.
func (s *seat) listensAt(from *machine.Machine, address machine.Address) bool {
	if s.machine == nil {
		return s.Address == address.Resolved().String()
	}
	return slices.ContainsFunc(s.options().ListenClient, func(u client.URL) bool { return from.WouldReach(address, s.machine, u.Address) })
}

// route is a client's way to an address, and its connection there while that lasts.
type route struct {
	fleet   *Fleet
	from    *machine.Machine
	address machine.Address
	tls     *pki.Client
	open    connection
}

// connect is for gRPC.
func (r *route) connect() (*server, string, error) {
	c, err := r.dial()
	if err != nil {
		return nil, "", err
	}
	s := c.launch.server
	if c.service != servesClients {
		return nil, "", client.ConnectError{Cause: client.ErrWrongPort, Detail: s.node.Name + " takes clients at " + s.node.Address}
	}
	return s, c.commonName, nil
}

// dial returns a connection to a member that answers, whatever its port is for. An error is a client.ConnectError.
func (r *route) dial() (connection, error) {
	bound, err := r.from.Connect(r.address)
	if err != nil {
		return connection{}, client.ConnectError{Cause: err, Detail: r.fleet.DescribeVacancy(r.from, r.address)}
	}
	port, isEtcd := bound.(*listener)
	if !isEtcd {
		return connection{}, client.ConnectError{Cause: client.ErrWrongPort}
	}
	if why := port.silence(); why != "" {
		return connection{}, client.ConnectError{Cause: client.ErrNotServing, Detail: why}
	}
	if r.open.listener != port {
		opened, err := port.accept(r.from, r.address.Host, r.tls)
		if err != nil {
			port.logRejection(err)
			return connection{}, client.ConnectError{Cause: err}
		}
		r.open = opened
	}
	return r.open, nil
}

// silence says why a port that is bound does not answer, or is empty if it does.
func (b *listener) silence() string {
	s := b.launch.server
	switch {
	case s == nil:
		return "etcd is waiting for another process to let go of its data folder"
	case s.node.Status() == member.Paused:
		return s.node.Name + " is paused"
	case !s.ready && (b.service == servesClients || b.service == servesClientHTTP):
		return s.node.Name + " serves no client until it has been part of a quorum since its start"
	default:
		return ""
	}
}

// describePlace says where the member takes clients, for a person at some machine.
func (s *seat) describePlace(from *machine.Machine) string {
	url := s.options().AdvertiseClient[0]
	if !machine.IsRemote(url.Host) && !s.machine.SharesPorts(from) {
		return fmt.Sprintf("%s at %s of the machine %s", s.Name, url, s.machine.Hostname())
	}
	return s.Name + " at " + url.String()
}

// DescribeVacancy tells a person which member is down at an address, or else where the members are.
func (f *Fleet) DescribeVacancy(from *machine.Machine, address machine.Address) string {
	const mostListed = 5
	if s := f.seatAt(from, address); s != nil {
		return fmt.Sprintf("%s is %s", s.Name, s.Status())
	}
	var places []string
	for _, s := range f.seats {
		if s.isLive() && len(places) < mostListed {
			places = append(places, s.describePlace(from))
		}
	}
	if len(places) == 0 {
		return "no etcd is running"
	}
	return "running now: " + strings.Join(places, ", ")
}

// GuessClientURL says whether a URL could be etcd's, and where that member would take clients. It goes by the port,
// which is 2379 or one like it, or the one after that for peers or the next for metrics, or else by the path.
func GuessClientURL(url client.URL, path string) (_ client.URL, isEtcd bool) {
	for _, usual := range []string{"379", "380", "381"} {
		if series, isUsual := strings.CutSuffix(url.Port, usual); isUsual {
			url.Port = series + "379"
			return url, true
		}
	}
	return url, strings.HasPrefix(path, "/v3/") || strings.HasPrefix(path, "/v3beta/")
}
