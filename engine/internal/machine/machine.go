// Package machine is the computers of a run: their names and addresses, ports, files, processes and
// services. It knows no product.
package machine

import (
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

const maxMachines = 500

var hostPattern = regexp.MustCompile(`^[\w:][\w.:-]{0,252}$`)

// Network is every machine of a run.
type Network struct {
	// Local is the machine at which the operator sits.
	Local *Machine
	// Changes rises whenever a port is bound or freed, or a machine gains an address.
	Changes int

	loop     *sim.Loop
	pool     *files.Pool
	machines []*Machine
	hosts    map[string]*Machine
	lastPID  int
}

// Machine is one computer.
type Machine struct {
	Name    string
	Disk    *files.Disk
	Network *Network

	// ports is the machine's own table, unless it is a neighbour.
	ports     *portTable
	processes []*Process
	units     map[string]*Unit
}

// NewNetwork makes a network that has only the operator's machine.
func NewNetwork(loop *sim.Loop) *Network {
	n := &Network{loop: loop, pool: files.NewPool(loop.Now), hosts: map[string]*Machine{}, lastPID: firstDaemonPID - 1}
	n.Local = n.add("localhost", &portTable{})
	return n
}

func (n *Network) add(name string, ports *portTable) *Machine {
	m := &Machine{Name: name, Disk: n.pool.NewDisk(), Network: n, ports: ports, units: map[string]*Unit{}}
	n.machines = append(n.machines, m)
	return m
}

// Find returns the machine that has a name or an address, or nil.
func (n *Network) Find(host string) *Machine { return n.hosts[strings.ToLower(host)] }

// Provide returns the machine that has a name or an address, and makes it if there is none.
func (n *Network) Provide(host string) (*Machine, error) { return n.provide(host, &portTable{}) }

// ProvideNeighbour is Provide for a machine that shares the operator's loopback address and /data. That is
// how the members of a cluster on 127.0.0.1 each have a machine of their own.
func (n *Network) ProvideNeighbour(name string) (*Machine, error) {
	if m := n.Find(name); m != nil {
		return m, nil
	}
	m, err := n.provide(name, n.Local.ports)
	if err == nil {
		m.Disk.Mount("/data", n.Local.Disk, "/data")
	}
	return m, err
}

func (n *Network) provide(host string, ports *portTable) (*Machine, error) {
	if m := n.Find(host); m != nil {
		return m, nil
	}
	if !hostPattern.MatchString(host) {
		return nil, refusal.Errorf("%q cannot be the name or the address of a machine", host)
	}
	if len(n.machines) >= maxMachines {
		return nil, refusal.Errorf("a run can have at most %d machines", maxMachines)
	}
	m := n.add(host, ports)
	m.Claim(host)
	return m, nil
}

// Claim gives the machine one more name or address, unless another machine has it. It reports whether
// the machine has it now.
func (m *Machine) Claim(host string) bool {
	n := m.Network
	if n.Find(host) == nil {
		n.hosts[strings.ToLower(host)] = m
		n.Changes++
	}
	return n.Find(host) == m
}

// Hosts lists the machine's names and addresses, sorted.
func (m *Machine) Hosts() (hosts []string) {
	for host, owner := range m.Network.hosts {
		if owner == m {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return hosts
}

// Home is the machine's files, as a new login sees them.
func (m *Machine) Home() files.FS { return m.Disk.In(files.Home) }
