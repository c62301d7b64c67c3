package consul

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul/httpapi"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
)

// ExternalPorts lists the HTTP port of each agent, for programs outside the run.
func (f *Fleet) ExternalPorts() (ports []client.ExternalPort) {
	for _, s := range f.seats {
		external := client.ExternalPort{Member: s.name(), Product: Product, Cluster: s.datacenter.name, Address: s.shownAddress()}
		if a := s.live(); a != nil && len(a.config.HTTPHosts) > 0 && a.config.Ports.HTTP > 0 {
			external.PID, external.Accept = a.process.PID, a.acceptExternal
			external.IsSilent = s.Status() == member.Paused
		}
		external.Advertised = [2]string{s.lan.Host, s.wan.Host}
		ports = append(ports, external)
	}
	return ports
}

func (a *agent) acceptExternal(isRPC bool) (client.HTTPHandler, error) {
	if isRPC {
		return nil, refusal.Errorf("this is Consul's HTTP port, which serves no gRPC")
	}
	return httpapi.Handler(port{a}, httpapi.Options{Dev: a.config.Dev, UI: a.config.UI}), nil
}
