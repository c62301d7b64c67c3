package client

import (
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// etcdClient is etcd's client library, on simulated servers.
type etcdClient struct {
	caller    Caller
	endpoints []string
	// servers are those of the endpoints at which a machine exists, in the order in which they are tried.
	servers []EtcdServer
}

// DialEtcd connects a caller to endpoints among the known servers. With no endpoints, it uses the first server.
// The real client uses whichever endpoint happens to connect first. So given a random stream, the client tries
// them in an order drawn from that, and otherwise in the order given.
func DialEtcd(caller Caller, known []EtcdServer, endpoints []string, random *sim.Stream) (Etcd, error) {
	if len(endpoints) == 0 {
		endpoints = []string{known[0].Host().Address}
	}
	c := &etcdClient{
		caller: caller, endpoints: make([]string, 0, len(endpoints)), servers: make([]EtcdServer, 0, len(endpoints)),
	}
	for _, endpoint := range endpoints {
		shown, server, err := resolveEtcd(known, endpoint)
		if err != nil {
			return nil, err
		}
		c.endpoints = append(c.endpoints, shown)
		if server != nil {
			c.servers = append(c.servers, server)
		}
	}
	for i := len(c.servers) - 1; i > 0 && random != nil; i-- {
		j := random.Below(i + 1)
		c.servers[i], c.servers[j] = c.servers[j], c.servers[i]
	}
	return c, nil
}

// resolveEtcd returns an endpoint as output shows it, and the server there. That is nil if no machine has the address.
func resolveEtcd(known []EtcdServer, endpoint string) (shown string, server EtcdServer, err error) {
	// Names come first, because a load dials by name for every request.
	server = find(known, func(h Host) bool { return h.Name == endpoint })
	if server != nil {
		return server.Host().Address, server, nil
	}
	if strings.HasPrefix(endpoint, "https://") {
		return "", nil, refusal.Errorf("endpoint %s needs TLS, which Raftarium does not model; use http://", endpoint)
	}
	address := withoutScheme(endpoint)
	host, port, _ := strings.Cut(address, ":")
	if host == "localhost" || host == "" || host == "0.0.0.0" {
		address = "127.0.0.1:" + port
	}
	server = find(known, func(h Host) bool {
		return h.Address == address || h.Name == host && (port == "" || strings.HasSuffix(h.Address, ":"+port))
	})
	if _, err := strconv.ParseUint(port, 10, 16); err == nil {
		return endpoint, server, nil
	}
	if server == nil {
		return "", nil, refusal.Errorf("endpoint %q is neither HOST:PORT nor the name of an etcd member", endpoint)
	}
	return server.Host().Address, server, nil
}

func withoutScheme(endpoint string) string {
	return strings.TrimSuffix(strings.TrimPrefix(endpoint, "http://"), "/")
}

// find returns the first server whose host matches, or nil.
func find[Server interface{ Host() Host }](servers []Server, matches func(Host) bool) (found Server) {
	at := slices.IndexFunc(servers, func(server Server) bool { return matches(server.Host()) })
	if at >= 0 {
		found = servers[at]
	}
	return found
}

func (c *etcdClient) Endpoints() []string { return c.endpoints }

func (c *etcdClient) Place() (member, cluster string) {
	if len(c.servers) == 0 {
		return "", ""
	}
	host := c.servers[0].Host()
	return host.Name, host.Cluster
}

func (c *etcdClient) RechecksLocks() bool {
	return !slices.ContainsFunc(c.servers, func(server EtcdServer) bool { return !server.RechecksLocks() })
}
