package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
)

// ConsulDirectory says where an address, an agent's name, or "" for the default, leads at present. The agent is nil
// if there is none, and the address is empty if the text means nothing.
type ConsulDirectory func(text string) (agent ConsulAgent, address string)

// consulClient is Consul's client library, on a simulated agent. Like the real one, it never retries.
type consulClient struct {
	caller    Caller
	directory ConsulDirectory
	address   string
	token     string
}

// WithConsulScheme gives an address the scheme that the variable CONSUL_HTTP_SSL asks for, unless it has one.
func WithConsulScheme(address, useSSL string) string {
	if wantsTLS, _ := strconv.ParseBool(useSSL); !wantsTLS || strings.Contains(address, "://") { // Any other value is false.
		return address
	}
	return "https://" + cmp.Or(address, "127.0.0.1:8500")
}

// DialConsul connects a caller to whichever agent has an address at the time of each request.
func DialConsul(caller Caller, directory ConsulDirectory, address, token string) (Consul, error) {
	if strings.HasPrefix(address, "https://") {
		return nil, refusal.Errorf("%s needs TLS, which Raftarium does not model; use http://", address)
	}
	c := &consulClient{caller: caller, directory: directory, address: withoutScheme(address), token: token}
	if _, found := directory(c.address); found == "" {
		return nil, refusal.Errorf("%q is neither HOST:PORT nor the name of a Consul server", address)
	}
	return c, nil
}

func (c *consulClient) Agent() Agent {
	agent, _ := c.directory(c.address)
	if agent == nil {
		return Agent{}
	}
	host := agent.Host()
	return Agent{Name: host.Name, Datacenter: host.Cluster}
}

func (c *consulClient) Call(request ConsulRequest) (reply any, err error) {
	agent, address := c.directory(c.address)
	err = ErrAgentDown
	if agent != nil {
		reply, err = agent.Call(c.caller, c.token, request)
	}
	if !errors.Is(err, ErrAgentDown) && !errors.Is(err, ErrAgentHungUp) {
		return reply, err
	}
	if errors.Is(err, ErrAgentDown) {
		err = fmt.Errorf("dial tcp %s: %w", address, err)
	}
	method, path, query := routeOf(request)
	return nil, fmt.Errorf("%s http://%s%s: %w", method, address, (&url.URL{Path: path, RawQuery: query}).RequestURI(), err)
}

func (c *consulClient) Get(query Query, key string) ([]consuldb.Pair, Meta, error) {
	return c.read(query, key, false)
}

func (c *consulClient) List(query Query, prefix string) ([]consuldb.Pair, Meta, error) {
	return c.read(query, prefix, true)
}

func (c *consulClient) read(query Query, key string, recurse bool) ([]consuldb.Pair, Meta, error) {
	key = strings.TrimPrefix(key, "/")
	listing, err := Ask(c, ReadRequest{Query: query, Key: key, Recurse: recurse})
	// Consul's client leaves out the body when a read of keys fails.
	if status, ok := errors.AsType[StatusError](err); ok {
		err = StatusError{Code: status.Code}
	}
	return listing.Pairs, listing.Meta, err
}

func (c *consulClient) Write(datacenter string, write Write) (bool, error) {
	if write.Delete {
		write.Key = strings.TrimPrefix(write.Key, "/")
	} else if strings.HasPrefix(write.Key, "/") {
		//nolint:staticcheck // The text is Consul's.
		return false, fmt.Errorf("Invalid key. Key must not begin with a '/': %s", write.Key)
	}
	done, err := Ask(c, WriteRequest{Query: Query{Datacenter: datacenter}, Write: write})
	// Consul's client prints the body of a failed write even if it is empty.
	if status, ok := errors.AsType[StatusError](err); ok && status.Body == "" {
		err = fmt.Errorf("%w ()", err)
	}
	return done, err
}

func (c *consulClient) Datacenters() ([]string, error) {
	return Ask(c, DatacentersRequest{})
}

func (c *consulClient) Members(wan bool) ([]GossipMember, error) {
	return Ask(c, GossipMembersRequest{WAN: wan})
}

func (c *consulClient) Join(address string, wan bool) error {
	_, err := Ask(c, JoinRequest{Address: address, WAN: wan})
	return err
}

func (c *consulClient) Leave() error {
	_, err := Ask(c, LeaveRequest{})
	return err
}

func (c *consulClient) ForceLeave(node string, prune bool) error {
	_, err := Ask(c, ForceLeaveRequest{Node: node, Prune: prune})
	return err
}

func (c *consulClient) Peers(query Query) ([]Peer, error) {
	return Ask(c, PeersRequest{Query: query})
}

func (c *consulClient) RemovePeer(datacenter, id, address string) error {
	request := RemovePeerRequest{Query: Query{Datacenter: datacenter}, ID: id, Address: address}
	_, err := Ask(c, request)
	return err
}

func (c *consulClient) Save(query Query) (consuldb.Backup, error) {
	return Ask(c, SaveRequest{Query: query})
}

func (c *consulClient) Restore(datacenter string, backup consuldb.Backup) error {
	_, err := Ask(c, RestoreRequest{Query: Query{Datacenter: datacenter}, Backup: backup})
	return err
}
