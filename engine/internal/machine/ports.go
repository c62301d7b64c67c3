package machine

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
)

// The texts are the kernel's and the resolver's, as Go prints them.
var (
	ErrAddressInUse = errors.New("address already in use")
	ErrNotLocal     = errors.New("cannot assign requested address")
	ErrRefused      = errors.New("connection refused")
	ErrNoRoute      = errors.New("no route to host")
	ErrNoSuchHost   = errors.New("no such host")
)

// Address is a host, which is a name or an IP address, and a port.
type Address struct{ Host, Port string }

func (a Address) String() string {
	if strings.Contains(a.Host, ":") {
		return "[" + a.Host + "]:" + a.Port
	}
	return a.Host + ":" + a.Port
}

// IsIP reports whether a host is an address, and not a name.
func IsIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// IsWildcard reports whether listening on a host means listening on every address of the machine.
func IsWildcard(host string) bool { return host == "" || host == "0.0.0.0" || host == "::" }

// IsLoopback reports whether a host always means the machine that names it.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host) // A name gives an address that is not a loopback one.
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// IsRemote reports whether a host can mean a machine other than the one that names it.
func IsRemote(host string) bool { return !IsLoopback(host) && !IsWildcard(host) }

// Resolved replaces localhost by its address.
func (a Address) Resolved() Address {
	if strings.EqualFold(a.Host, "localhost") {
		a.Host = "127.0.0.1"
	}
	return a
}

// portTable is the ports that are bound on a machine and on its neighbours.
type portTable struct{ bindings []binding }

type binding struct {
	Address
	process  *Process
	listener any
}

// Bind makes a listener answer at an address of the process's machine, until the process ends.
func (p *Process) Bind(address Address, listener any) error {
	m := p.Machine
	address = address.Resolved()
	if IsRemote(address.Host) && m.Network.Find(address.Host) != m {
		return ErrNotLocal
	}
	wanted := binding{address, p, listener}
	if slices.ContainsFunc(m.ports.bindings, wanted.overlaps) {
		return ErrAddressInUse
	}
	m.ports.bindings = append(m.ports.bindings, wanted)
	m.Network.Changes++
	return nil
}

func (b binding) overlaps(other binding) bool {
	return b.Port == other.Port && (b.Host == other.Host || IsWildcard(b.Host) || IsWildcard(other.Host))
}

func (p *Process) freePorts() {
	table := p.Machine.ports
	table.bindings = slices.DeleteFunc(table.bindings, func(b binding) bool { return b.process == p })
	p.Machine.Network.Changes++
}

// Connect returns the listener that a connection from this machine to an address would reach.
func (m *Machine) Connect(address Address) (listener any, err error) {
	address = address.Resolved()
	if IsWildcard(address.Host) {
		address.Host = "127.0.0.1"
	}
	target := m
	if !IsLoopback(address.Host) {
		target = m.Network.Find(address.Host)
	}
	switch {
	case target == nil && IsIP(address.Host):
		return nil, ErrNoRoute
	case target == nil:
		return nil, ErrNoSuchHost
	}
	for _, b := range target.ports.bindings {
		if b.Port == address.Port && m.reaches(b, address.Host, target) {
			return b.listener, nil
		}
	}
	return nil, ErrRefused
}

// reaches reports whether a host of the target machine leads to a binding. A name stands for any address of
// its machine, which includes the loopback only where this machine shares it.
func (m *Machine) reaches(b binding, host string, target *Machine) bool {
	switch {
	case IsWildcard(b.Host):
		return true
	case IsIP(host):
		return b.Host == host
	default:
		return b.process.Machine == target && (!IsLoopback(b.Host) || m.ports == target.ports)
	}
}
