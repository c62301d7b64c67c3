package httpapi

import (
	"net/netip"
	"slices"

	"raftarium/engine/internal/client"
)

// These are the routes about an agent and its membership.

// gossipMember has the versions of the protocols that Consul 1.7.3 speaks.
type gossipMember struct {
	Name, Addr                            string
	Port                                  uint16
	Tags                                  map[string]string
	Status                                int
	ProtocolMin, ProtocolMax, ProtocolCur int
	DelegateMin, DelegateMax, DelegateCur int
}

// gossipStatuses are in the order of Serf's numbers for them.
var gossipStatuses = []string{"none", "alive", "leaving", "left", "failed"}

func showMember(m client.GossipMember) gossipMember {
	address, _ := netip.ParseAddrPort(m.Address) // An agent advertises an IP address.
	return gossipMember{
		Name: m.Name, Addr: address.Addr().String(), Port: address.Port(), Tags: orEmptyMap(m.Tags),
		Status:      slices.Index(gossipStatuses, m.Status),
		ProtocolMin: 1, ProtocolMax: 5, ProtocolCur: 2,
		DelegateMin: 2, DelegateMax: 5, DelegateCur: 4,
	}
}

func (e *exchange) members() (any, error) {
	wan := e.Query.Get("wan") != ""
	if segment := e.Query.Get("segment"); segment != "" && segment != "_all" {
		if wan {
			return nil, badRequest("Cannot provide a segment with wan=true")
		}
		return nil, failure(client.StatusServerError, "Network segments are not supported in this version of Consul")
	}
	members, err := call[[]client.GossipMember](e, client.GossipMembersRequest{WAN: wan})
	return each(members, showMember), err
}

type selfConfig struct {
	Datacenter, NodeName, NodeID, Revision string
	Server                                 bool
	Version                                string
}

// selfResponse has no coordinate.
type selfResponse struct {
	Config      selfConfig
	DebugConfig map[string]any
	Coord       *struct{}
	Member      gossipMember
	Stats       map[string]map[string]string
	Meta        map[string]string
}

func (e *exchange) self() (any, error) {
	self, err := call[client.Self](e, client.SelfRequest{})
	if err != nil {
		return nil, err
	}
	m := self.Member
	config := selfConfig{
		Datacenter: m.Datacenter, NodeName: m.Name, NodeID: m.Tags["id"], Revision: self.Stats["build"]["revision"],
		Server: !m.IsClient, Version: m.Version,
	}
	return selfResponse{
		Config: config, DebugConfig: self.Settings, Member: showMember(m), Stats: self.Stats, Meta: orEmptyMap(self.Meta),
	}, nil
}

func (e *exchange) join() (any, error) {
	return e.perform(client.JoinRequest{Address: e.name, WAN: e.Query.Get("wan") != ""})
}

func (e *exchange) leave() (any, error) { return e.perform(client.LeaveRequest{}) }

func (e *exchange) forceLeave() (any, error) {
	return e.perform(client.ForceLeaveRequest{Node: e.name, Prune: e.Query.Has("prune")})
}

func (e *exchange) reload() (any, error) { return e.perform(client.ReloadRequest{}) }
