// Package machine is the computers of a run: their names and addresses, ports, files, processes and
// services. It knows no product.
package machine

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

const (
	maxMachines = 500
	// A machine that has only a name gets an address from a range that is set aside for tests.
	firstSpareIP = "198.18.0.1"
)

var hostPattern = regexp.MustCompile(`^[\w:][\w.:-]{0,252}$`)

// Network is every machine of a run.
type Network struct {
	// Local is the machine at which the operator sits.
	Local *Machine
	// Work counts the steps of daemons, which have no command line to be charged to, until a shell takes them over.
	Work int64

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

	firstHost string
	// guest is a name that the machine has without being taken.
	guest string
	// ports is the machine's own table, unless it is a neighbour.
	ports     *portTable
	processes []*Process
	units     map[string]*Unit
}

// NewNetwork makes a network that has only the operator's machine.
func NewNetwork(loop *sim.Loop) *Network {
	n := &Network{loop: loop, pool: files.NewPool(loop.Now), hosts: map[string]*Machine{}, lastPID: firstDaemonPID - 1}
	n.Local = n.add("localhost")
	return n
}

func (n *Network) add(name string) *Machine {
	m := &Machine{Name: name, Disk: n.pool.NewDisk(), Network: n, ports: &portTable{}, units: map[string]*Unit{}}
	n.machines = append(n.machines, m)
	return m
}

// Find returns the machine that has a name or an address, or nil.
func (n *Network) Find(host string) *Machine { return n.hosts[strings.ToLower(host)] }

// Provide returns the machine that has a name or an address, and makes it if there is none.
func (n *Network) Provide(host string) (*Machine, error) {
	if m := n.Find(host); m != nil {
		return m, nil
	}
	if !hostPattern.MatchString(host) {
		return nil, refusal.Errorf("%q cannot be the name or the address of a machine", host)
	}
	if len(n.machines) >= maxMachines {
		return nil, refusal.Errorf("a run can have at most %d machines", maxMachines)
	}
	m := n.add(host)
	m.Claim(host)
	return m, nil
}

// ProvideNeighbour is Provide for a machine that shares the operator's loopback address. That is
// how the members of a cluster on 127.0.0.1 each have a machine of their own.
func (n *Network) ProvideNeighbour(name string) (*Machine, error) {
	m, err := n.Provide(name)
	if err == nil && !m.SharesPorts(n.Local) {
		n.Local.ports.bindings = append(n.Local.ports.bindings, m.ports.bindings...)
		m.ports = n.Local.ports
	}
	return m, err
}

// ShareData makes the machine's /data the operator's own.
func (m *Machine) ShareData() {
	local := m.Network.Local
	if m.Disk.In("/").Locate("/data") != local.Disk.In("/").Locate("/data") {
		m.Disk.Mount("/data", local.Disk, "/data")
	}
}

// ProvideIP returns one of the machine's IP addresses, and gives it one if it has none.
func (m *Machine) ProvideIP() string {
	hosts := m.Hosts()
	if at := slices.IndexFunc(hosts, IsIP); at >= 0 {
		return hosts[at]
	}
	ip := firstSpareIP
	for !m.Claim(ip) {
		ip = NextHost(ip)
	}
	return ip
}

// Claim gives the machine one more name or address, unless another machine has it. It reports whether
// the machine has it now.
func (m *Machine) Claim(host string) bool {
	n := m.Network
	if n.Find(host) == nil {
		n.hosts[strings.ToLower(host)] = m
		if m.firstHost == "" || m.firstHost == m.guest || IsIP(m.firstHost) && !IsIP(host) {
			m.firstHost = host
		}
	}
	return n.Find(host) == m
}

// ClaimAsGuest is Claim for a name that leaves the machine free for the first member of another product.
func (m *Machine) ClaimAsGuest(name string) {
	m.Claim(name)
	m.guest = name
}

// IsTaken reports whether the machine has a name or an address, other than a guest's.
func (m *Machine) IsTaken() bool {
	return slices.ContainsFunc(m.Hosts(), func(host string) bool { return !strings.EqualFold(host, m.guest) })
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

// Hostname is what the machine calls itself. That is its first name, or else its first address.
func (m *Machine) Hostname() string { return cmp.Or(m.firstHost, m.Name) }

// SharesPorts reports whether two machines have the same loopback address.
func (m *Machine) SharesPorts(other *Machine) bool { return m.ports == other.ports }

// HasOwnLoopback is false for a neighbour of the operator's machine.
func (m *Machine) HasOwnLoopback() bool {
	return m == m.Network.Local || !m.SharesPorts(m.Network.Local)
}

// Machines lists every machine, oldest first.
func (n *Network) Machines() []*Machine { return slices.Clone(n.machines) }

// Home is the machine's files, as a new login sees them.
func (m *Machine) Home() files.FS { return m.Disk.In(files.Home) }
