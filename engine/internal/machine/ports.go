package machine

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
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

// SamePlace reports whether two addresses are one, once the machines' names are looked up. localhost is not.
func (n *Network) SamePlace(a, b Address) bool {
	if a == b {
		return true
	}
	hasName := !IsIP(a.Host) || !IsIP(b.Host)
	return a.Port == b.Port && hasName && n.Find(a.Host) != nil && n.Find(a.Host) == n.Find(b.Host)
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
	return nil
}

func (b binding) overlaps(other binding) bool {
	return b.Port == other.Port && (b.Host == other.Host || IsWildcard(b.Host) || IsWildcard(other.Host))
}

func (p *Process) freePorts() {
	table := p.Machine.ports
	table.bindings = slices.DeleteFunc(table.bindings, func(b binding) bool { return b.process == p })
}

// Connect returns the listener that a connection from this machine to an address would reach.
func (m *Machine) Connect(address Address) (listener any, err error) {
	address, target := m.resolve(address)
	switch {
	case target == nil && IsIP(address.Host):
		return nil, ErrNoRoute
	case target == nil:
		return nil, ErrNoSuchHost
	}
	for _, b := range target.ports.bindings {
		if m.reaches(address, target, b.process.Machine, b.Address) {
			return b.listener, nil
		}
	}
	return nil, ErrRefused
}

// WouldReach reports whether a connection to an address would reach a port on a machine, if that were bound.
func (m *Machine) WouldReach(address Address, owner *Machine, bound Address) bool {
	address, target := m.resolve(address)
	return target != nil && target.SharesPorts(owner) && m.reaches(address, target, owner, bound.Resolved())
}

// resolve returns the machine that an address leads to from this one, or nil.
func (m *Machine) resolve(address Address) (Address, *Machine) {
	address = address.Resolved()
	if IsWildcard(address.Host) {
		address.Host = "127.0.0.1"
	}
	if IsLoopback(address.Host) {
		return address, m
	}
	return address, m.Network.Find(address.Host)
}

// reaches reports whether an address of the target leads to a port that its owner has bound. A name stands for any
// address of its machine, which includes the loopback only where this machine shares it.
func (m *Machine) reaches(address Address, target, owner *Machine, bound Address) bool {
	switch {
	case address.Port != bound.Port:
		return false
	case IsWildcard(bound.Host):
		return true
	case IsIP(address.Host):
		return bound.Host == address.Host
	default:
		return owner == target && (!IsLoopback(bound.Host) || m.SharesPorts(target))
	}
}

var numberInLabel = regexp.MustCompile(`^([^.]*?)(\d{1,9})([^.\d]*)(\..*)?$`)

// NextHost guesses the host after another: the next IP address, or a name whose first label has the next number.
func NextHost(host string) string {
	if ip, err := netip.ParseAddr(host); err == nil && ip.Next().IsValid() {
		return ip.Next().String()
	}
	parts := numberInLabel.FindStringSubmatch(host)
	if parts == nil {
		label, domain, hasDomain := strings.Cut(host, ".")
		if hasDomain {
			domain = "." + domain
		}
		return label + "-2" + domain
	}
	number, _ := strconv.Atoi(parts[2]) // These are digits.
	return fmt.Sprintf("%s%0*d%s%s", parts[1], len(parts[2]), number+1, parts[3], parts[4])
}
