package etcd

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/rpcerr"
)

// ExternalPorts lists the client port of each member, for programs outside the run. Those speak no TLS, whatever
// the member asks of the run's own clients.
func (f *Fleet) ExternalPorts() []client.ExternalPort {
	ports := make([]client.ExternalPort, len(f.seats))
	for i, s := range f.seats {
		ports[i] = client.ExternalPort{Member: s.Name, Product: Product, Cluster: s.Group.Name, Address: s.Address}
		if s.isLive() {
			ports[i].PID, ports[i].Accept = s.process.PID, s.launch.acceptExternal
			ports[i].IsSilent = (&listener{launch: s.launch, service: servesClients}).silence() != ""
		}
	}
	return ports
}

func (l *launch) acceptExternal(isRPC bool) (client.HTTPHandler, error) {
	bound := &listener{launch: l, service: servesClients}
	switch {
	case l.process.Ended():
		return nil, rpcerr.ErrConnectionLost
	case bound.silence() != "":
		return nil, client.ErrNotServing
	case isRPC:
		rpc := l.server.gateway()
		rpc.IsRPC = true
		return rpc.Serve, nil
	}
	return func(caller client.Caller, request client.HTTPRequest) (client.HTTPResponse, error) {
		return httpExchange{l.server, connection{listener: bound}, caller, request}.serve()
	}, nil
}
