package consul

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/consul/httpapi"
	"raftarium/engine/internal/machine"
)

// unspoken is bound at a port whose protocol no simulated program speaks: Raft's, DNS and gRPC.
type unspoken struct{}

// chooseMachine gives the process a machine that has its addresses.
func (a *agent) chooseMachine() error {
	p, c := a.process, a.config
	network := p.Machine.Network
	hosts := slices.Concat([]string{c.Bind, c.BindLAN, c.BindWAN}, c.HTTPHosts)
	if machine.IsWildcard(c.Bind) {
		hosts = append(hosts, c.Advertise, c.AdvertiseWAN)
	}
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return !machine.IsRemote(host) })
	if len(hosts) == 0 {
		return nil
	}
	if err := p.ClaimHosts(hosts, "the agent", len(network.Local.Hosts()) == 0); err != nil {
		return err
	}
	a.chooseDisk()
	return nil
}

// chooseDisk is for a process that has moved to another machine. Its files stay those of the shell that it was
// typed in, unless its own machine has the data folder, or the shell's is another node's.
func (a *agent) chooseDisk() {
	p, folder := a.process, a.config.DataDir
	own := p.Machine.Disk.In(p.Files.Directory())
	isAnothers := func(s *seat) bool {
		last := s.agent
		return last != nil && last.process.Machine != p.Machine &&
			last.config.DataDir != "" && last.disk.Locate(last.config.DataDir) == p.Files.Locate(folder)
	}
	if folder != "" && (own.Exists(a.pathOf(nodeIDFile)) || slices.ContainsFunc(a.fleet.seats, isAnothers)) {
		a.disk = own
	}
}

func (a *agent) bind(host string, port int, listener any) error {
	address := addressOf(host, port)
	if err := a.process.Bind(address, listener); err != nil {
		return fmt.Errorf("listen tcp %s: bind: %w", address, err)
	}
	return nil
}

// listenForServers binds the port for Raft and RPC, as a server does before it opens its log.
func (a *agent) listenForServers() error {
	if !a.config.Server {
		return nil
	}
	if err := a.bind(a.config.Bind, a.config.Ports.Server, unspoken{}); err != nil {
		return fmt.Errorf("Failed to start RPC layer: %w", err)
	}
	return nil
}

// listen binds the other ports, in Consul's order.
func (a *agent) listen() error {
	c := a.config
	if err := a.listenForGossip(); err != nil {
		return err
	}
	for _, host := range c.DNSHosts {
		if err := a.bind(host, c.Ports.DNS, unspoken{}); err != nil {
			return listErrors(strings.Replace(err.Error(), "tcp", "udp", 1), err.Error())
		}
	}
	api := httpapi.Port{Agent: port{a}, Options: httpapi.Options{Dev: c.Dev, UI: c.UI}}
	for _, host := range c.HTTPHosts {
		if err := a.bind(host, c.Ports.HTTP, api); err != nil {
			return err
		}
	}
	for _, host := range c.GRPCHosts {
		if err := a.bind(host, c.Ports.GRPC, unspoken{}); err != nil {
			return err
		}
	}
	return nil
}

func (a *agent) listenForGossip() error {
	c, stage := a.config, "client: Failed to start lan serf"
	if c.Server {
		stage = "server: Failed to start LAN Serf"
	}
	if a.hasWAN() {
		if err := a.wan.listen(c.BindWAN, c.Ports.SerfWAN, "server: Failed to start WAN Serf"); err != nil {
			return err
		}
	}
	return a.lan.listen(c.BindLAN, c.Ports.SerfLAN, stage)
}

func (p *pool) listen(host string, port int, stage string) error {
	p.bound = addressOf(host, port)
	if err := p.agent.bind(host, port, p); err != nil {
		const format = "Failed to start Consul %s: Failed to create memberlist: Could not set up network transport: " +
			"failed to obtain an address: Failed to start TCP listener on %q port %d: %w"
		return fmt.Errorf(format, stage, host, port, err)
	}
	return nil
}

// listErrors lays out errors as Consul's library for several of them does.
func listErrors(causes ...string) error {
	heading := fmt.Sprintf("%d errors occurred", len(causes))
	if len(causes) == 1 {
		heading = "1 error occurred"
	}
	return fmt.Errorf("%s:\n\t* %s\n\n", heading, strings.Join(causes, "\n\t* "))
}
