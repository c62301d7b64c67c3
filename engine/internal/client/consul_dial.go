package client

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"raftarium/engine/internal/refusal"
)

// consulClient is Consul's client library, on a simulated agent. Like the real one, it never retries.
type consulClient struct {
	caller Caller
	// agent is nil if no machine has the address.
	agent   ConsulAgent
	address string
	token   string
}

// DialConsul connects a caller to one of the known agents. With no address, it uses the first.
func DialConsul(caller Caller, known []ConsulAgent, address, token string) (Consul, error) {
	if strings.HasPrefix(address, "https://") {
		return nil, refusal.Errorf("%s needs TLS, which Raftarium does not model; use http://", address)
	}
	c := &consulClient{caller: caller, agent: known[0], address: withoutScheme(address), token: token}
	name, port, hasPort := strings.Cut(c.address, ":")
	if name == "localhost" {
		name = "127.0.0.1"
	}
	if c.address != "" {
		c.agent = find(known, func(h Host) bool {
			hostIP, hostPort, _ := strings.Cut(h.Address, ":")
			return (h.Name == name || hostIP == name) && (!hasPort || hostPort == port)
		})
	}
	if c.agent != nil {
		c.address = c.agent.Host().Address
	} else if !hasPort {
		return nil, refusal.Errorf("%q is neither HOST:PORT nor the name of a Consul server", address)
	}
	return c, nil
}

func (c *consulClient) Agent() Agent {
	if c.agent == nil {
		return Agent{}
	}
	host := c.agent.Host()
	return Agent{Name: host.Name, Datacenter: host.Cluster}
}

// ask makes one HTTP request. The method and the path are for the text of an error.
func ask[Reply any](c *consulClient, method, path string, request consulRequest[Reply]) (Reply, error) {
	var reply any
	err := ErrAgentDown
	if c.agent != nil {
		reply, err = c.agent.Call(c.caller, c.token, request)
	}
	if err == nil {
		return reply.(Reply), nil
	}
	target := fmt.Sprintf("%s http://%s%s", method, c.address, (&url.URL{Path: path}).EscapedPath())
	if errors.Is(err, ErrAgentDown) {
		err = fmt.Errorf("%s: dial tcp %s: %w", target, c.address, err)
	} else if errors.Is(err, ErrAgentHungUp) {
		err = fmt.Errorf("%s: %w", target, err)
	}
	var none Reply
	return none, err
}

func (c *consulClient) Get(query Query, key string) ([]Pair, Meta, error) {
	return c.read(query, key, false)
}

func (c *consulClient) List(query Query, prefix string) ([]Pair, Meta, error) {
	return c.read(query, prefix, true)
}

func (c *consulClient) read(query Query, key string, recurse bool) ([]Pair, Meta, error) {
	key = strings.TrimPrefix(key, "/")
	listing, err := ask(c, "Get", "/v1/kv/"+key, ReadRequest{Query: query, Key: key, Recurse: recurse})
	// Consul's client leaves out the body when a read of keys fails.
	if status, ok := errors.AsType[StatusError](err); ok {
		err = StatusError{Code: status.Code}
	}
	return listing.Pairs, listing.Meta, err
}

func (c *consulClient) Write(datacenter string, write Write) (bool, error) {
	method := "Put"
	if write.Delete {
		method = "Delete"
		write.Key = strings.TrimPrefix(write.Key, "/")
	} else if strings.HasPrefix(write.Key, "/") {
		//nolint:staticcheck // The text is Consul's.
		return false, fmt.Errorf("Invalid key. Key must not begin with a '/': %s", write.Key)
	}
	done, err := ask(c, method, "/v1/kv/"+write.Key, WriteRequest{Datacenter: datacenter, Write: write})
	// Consul's client prints the body of a failed write even if it is empty.
	if status, ok := errors.AsType[StatusError](err); ok && status.Body == "" {
		err = fmt.Errorf("%w ()", err)
	}
	return done, err
}

func (c *consulClient) Datacenters() ([]string, error) {
	return ask(c, "Get", "/v1/catalog/datacenters", DatacentersRequest{})
}

func (c *consulClient) Members(wan bool) ([]GossipMember, error) {
	return ask(c, "Get", "/v1/agent/members", GossipMembersRequest{WAN: wan})
}

func (c *consulClient) Join(address string, wan bool) error {
	_, err := ask(c, "Put", "/v1/agent/join/"+address, JoinRequest{Address: address, WAN: wan})
	return err
}

func (c *consulClient) Leave() error {
	_, err := ask(c, "Put", "/v1/agent/leave", LeaveRequest{})
	return err
}

func (c *consulClient) ForceLeave(node string, prune bool) error {
	_, err := ask(c, "Put", "/v1/agent/force-leave/"+node, ForceLeaveRequest{Node: node, Prune: prune})
	return err
}

func (c *consulClient) Peers(query Query) ([]Peer, error) {
	return ask(c, "Get", "/v1/operator/raft/configuration", PeersRequest{Query: query})
}

func (c *consulClient) RemovePeer(datacenter, id, address string) error {
	request := RemovePeerRequest{Datacenter: datacenter, ID: id, Address: address}
	_, err := ask(c, "Delete", "/v1/operator/raft/peer", request)
	return err
}

func (c *consulClient) Save(query Query) (Backup, error) {
	return ask(c, "Get", "/v1/snapshot", SaveRequest{Query: query})
}

func (c *consulClient) Restore(datacenter string, backup Backup) error {
	_, err := ask(c, "Put", "/v1/snapshot", RestoreRequest{Datacenter: datacenter, Backup: backup})
	return err
}
