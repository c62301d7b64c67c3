package client

import (
	"net/url"
	"slices"
	"strings"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// EtcdConfig is how a program wants to connect.
type EtcdConfig struct {
	// Endpoints are addresses or members' names. With none, the client uses the default.
	Endpoints []string
	// From is the program's machine. It is nil for the simulator's own clients, which name members, reach
	// them from anywhere, and need no certificate.
	From *machine.Machine
	TLS  TLSFiles
	// Login is nil for a program that gives neither a password nor a token.
	Login *Login
	// Assumed, if set, is told what had to be assumed to make a cluster for the first command.
	Assumed func(text string)
	// Unreachable, if set, is told why each endpoint failed, when a request gives up without connecting.
	Unreachable func(endpoint string, why error)
}

// BadTLSError is a certificate or a key that the client could not load.
type BadTLSError struct{ error }

// EtcdNetwork is the client ports of a run's etcd members.
type EtcdNetwork interface {
	// Named returns a member's port, with no address or handshake in the way. It is nil for an unknown name.
	Named(member string) EtcdServer
	// At returns whatever listens at an address when it is used. TLS is nil for a plain connection.
	At(from *machine.Machine, address machine.Address, tls *pki.Client) EtcdServer
	// DefaultEndpoint is the endpoint of a program on a machine that was given none.
	DefaultEndpoint(from *machine.Machine) string
}

// etcdClient is etcd's client library, on simulated servers.
type etcdClient struct {
	caller Caller
	config EtcdConfig
	// shown are the endpoints as output shows them, in the order given.
	shown []string
	// targets are in the order in which they are tried.
	targets []target
}

type target struct {
	EtcdServer
	endpoint string
}

// DialEtcd makes a client for a caller, and logs in if it has a password. The real client uses whichever endpoint
// happens to connect first. So given a random stream, the client tries them in an order drawn from that, and
// otherwise in the order given.
func DialEtcd(caller Caller, network EtcdNetwork, config EtcdConfig, random *sim.Stream) (Etcd, error) {
	endpoints := config.Endpoints
	if len(endpoints) == 0 {
		endpoints = []string{network.DefaultEndpoint(config.From)}
	}
	c := &etcdClient{
		caller: caller, config: config, shown: make([]string, 0, len(endpoints)), targets: make([]target, 0, len(endpoints)),
	}
	var vacant []target
	for _, endpoint := range endpoints {
		t, err := resolveEtcd(network, config, endpoint)
		if err != nil {
			return nil, err
		}
		c.shown = append(c.shown, t.endpoint)
		if t.Host().Name == "" {
			vacant = append(vacant, t)
		} else {
			c.targets = append(c.targets, t)
		}
	}
	for i := len(c.targets) - 1; i > 0 && random != nil; i-- {
		j := random.Below(i + 1)
		c.targets[i], c.targets[j] = c.targets[j], c.targets[i]
	}
	c.targets = append(c.targets, vacant...)
	if err := c.begin(); err != nil {
		return nil, err
	}
	return c, nil
}

func resolveEtcd(network EtcdNetwork, config EtcdConfig, text string) (target, error) {
	if config.From == nil {
		if server := network.Named(text); server != nil {
			return target{server, server.Host().Address}, nil
		}
		return target{}, refusal.Errorf("no etcd member is named %q", text)
	}
	endpoint := ParseEndpoint(text)
	if server := network.Named(endpoint.Host); server != nil && endpoint.Port == "" {
		text = server.Host().Address
		endpoint.Address = ParseEndpoint(text).Address
	}
	if endpoint.Port == "" {
		return target{}, refusal.Errorf("endpoint %q is neither HOST:PORT nor the name of an etcd member", text)
	}
	tls, err := config.TLS.Load()
	if err != nil {
		return target{}, BadTLSError{err}
	}
	if !endpoint.Secure(config.TLS) {
		tls = nil
	}
	return target{network.At(config.From, endpoint.Address, tls), text}, nil
}

// Endpoint is one of a client's endpoints. Its Port is empty if it has none, or cannot be read.
type Endpoint struct {
	// Scheme is empty if it was left out.
	Scheme string
	machine.Address
}

// ParseEndpoint reads HOST:PORT, with or without http:// or https:// before it.
func ParseEndpoint(text string) Endpoint {
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	parsed, err := url.Parse(text)
	if err != nil || !slices.Contains([]string{"", "http", "https"}, parsed.Scheme) {
		return Endpoint{}
	}
	return Endpoint{parsed.Scheme, machine.Address{Host: parsed.Hostname(), Port: parsed.Port()}}
}

// Secure reports whether a client with these settings speaks TLS to the endpoint.
func (e Endpoint) Secure(tls TLSFiles) bool {
	return e.Scheme == "https" || e.Scheme == "" && tls.Given()
}

func (c *etcdClient) Endpoints() []string { return c.shown }

func (c *etcdClient) Place() (member, cluster string) {
	host := c.targets[0].Host()
	return host.Name, host.Cluster
}

func (c *etcdClient) RechecksLocks() bool {
	return !slices.ContainsFunc(c.targets, func(t target) bool { return !t.RechecksLocks() })
}
