package consul

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/consul/config"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
)

// An agent tries no more addresses than a run can have agents.
const maxJoinAddresses = member.MaxMembers + member.MaxRelays

var errNotAServer = errors.New("Must be a server to join WAN cluster")

// join contacts each address, and succeeds if any of them answers. It takes no time.
func (p *pool) join(addresses []string) (int, error) {
	a := p.agent
	p.logJoin("INFO", "(%s) joining: %s_addresses=%v", p.kind(), strings.ToLower(p.kind()), addresses)
	joined, err := p.contactAll(addresses)
	if err != nil {
		p.logJoin("WARN", `(%s) couldn't join: number_of_nodes=0 error="%v"`, p.kind(), err)
		return 0, err
	}
	p.logJoin("INFO", "(%s) joined: number_of_nodes=%d", p.kind(), joined)
	// Consul tells systemd that it is ready only here, so a service of Type=notify needs an address to join.
	a.process.Ready = a.process.Ready || !p.isWAN
	return joined, nil
}

func (p *pool) contactAll(addresses []string) (joined int, err error) {
	switch {
	case p.isWAN && !p.isServer():
		return 0, errNotAServer
	case p.isWAN && !p.agent.hasWAN():
		return 0, errors.New("WAN Federation is disabled")
	case !p.isOpen:
		return 0, errors.New("Serf can't Join after Leave or Shutdown")
	case len(addresses) > maxJoinAddresses:
		return 0, refusal.Errorf("an agent can join at most %d addresses at once", maxJoinAddresses)
	}
	var failures []string
	for _, address := range addresses {
		switch err := p.contact(address); {
		case err == nil:
			joined++
		case refusal.Is(err):
			return joined, err
		default:
			failures = append(failures, err.Error())
		}
	}
	if joined == 0 {
		return 0, listErrors(failures...)
	}
	return joined, nil
}

// dial returns the pool that is bound at an address, and the host that the address led to.
func (p *pool) dial(text string) (other *pool, host string, err error) {
	address, err := p.resolve(text)
	if err != nil {
		return nil, "", fmt.Errorf("Failed to resolve %s: %w", text, err)
	}
	listener, err := p.agent.process.Machine.Connect(address)
	other, isGossip := listener.(*pool)
	switch {
	case err != nil:
		return nil, address.Host, fmt.Errorf("Failed to join %s: dial tcp %s: connect: %w", address.Host, address, err)
	case !isGossip:
		return nil, address.Host, fmt.Errorf("Failed to join %s: EOF", address.Host)
	default:
		return other, address.Host, nil
	}
}

// resolve reads HOST or HOST:PORT. A host may also be an agent's name.
func (p *pool) resolve(text string) (machine.Address, error) {
	host, port, hasPort := strings.Cut(text, ":")
	if _, err := strconv.ParseUint(port, 10, 16); hasPort && err != nil {
		return machine.Address{}, err
	}
	address := machine.Address{Host: host, Port: cmp.Or(port, p.bound.Port)}.Resolved()
	fleet := p.agent.fleet
	if machine.IsIP(address.Host) {
		return address, nil
	}
	if s := fleet.named(host); s != nil {
		named := s.lan
		if p.isWAN && s.wan.Port != "" {
			named = s.wan
		}
		return machine.Address{Host: named.Host, Port: cmp.Or(port, named.Port)}, nil
	}
	m := fleet.world.Machines.Find(host)
	if m == nil {
		return address, fmt.Errorf("lookup %s: %w", host, machine.ErrNoSuchHost)
	}
	address.Host = m.ProvideIP()
	return address, nil
}

// contact swaps what the pool knows with the one at an address.
func (p *pool) contact(address string) error {
	other, host, err := p.dial(address)
	if err != nil {
		return err
	}
	if err := p.handshake(other); refusal.Is(err) {
		return err
	} else if err != nil {
		return fmt.Errorf("Failed to join %s: %w", host, err)
	}
	if known := p.byName[other.name]; known == nil || known.of != other {
		for _, heard := range other.members {
			if heard.status == alive && heard.of.isOpen {
				p.see(heard.of)
			}
		}
	}
	p.see(other)
	other.see(p)
	p.agent.fleet.gossip.stir()
	return nil
}

// handshake says why two pools cannot be one, if they cannot. The other logs its side of that.
func (p *pool) handshake(other *pool) error {
	mine, theirs := p.agent, other.agent
	switch {
	case !other.isOpen:
		return fmt.Errorf("dial tcp %s: connect: %w", other.bound, machine.ErrRefused)
	case !other.isRunning() || !p.reaches(other):
		return fmt.Errorf("dial tcp %s: i/o timeout", other.address)
	case p.key != other.key:
		other.log("ERROR", "memberlist", "failed to receive: %v from=%s", other.misread(p), p.address.Host)
		return p.misread(other)
	case p.isWAN != other.isWAN:
		const format = "%s is a port of the %s pool, and Raftarium does not model joining that to the %s pool"
		return refusal.Errorf(format, other.address, other.kind(), p.kind())
	case p.isWAN:
		return nil
	}
	if err := p.vetMerge(other); err != nil {
		if cause := other.vetMerge(p); cause != nil {
			other.log("ERROR", "memberlist", "Failed push/pull merge: %v from=%s", cause, p.address.Host)
		}
		return err
	}
	if p.isServer() && other.isServer() && mine.datacenter != theirs.datacenter {
		const format = "%s and %s began as clusters of their own, and Raftarium does not model joining those"
		return refusal.Errorf(format, mine.seat.name(), theirs.seat.name())
	}
	return nil
}

// misread is the error of reading a message from a pool that has another key.
func (p *pool) misread(sender *pool) error {
	switch {
	case p.key == "":
		return errors.New("Remote state is encrypted and encryption is not configured")
	case sender.key == "":
		return errors.New("Encryption is configured but remote state is not encrypted")
	default:
		return errors.New("No installed keys could decrypt the message")
	}
}

// vetMerge makes Consul's checks on the members of another LAN pool.
func (p *pool) vetMerge(other *pool) error {
	if datacenter := other.agent.config.Datacenter; datacenter != p.agent.config.Datacenter {
		return fmt.Errorf("Member '%s' part of wrong datacenter '%s'", other.name, datacenter)
	}
	twin := find(other.members, func(known *sighting) bool {
		return known.status == alive && known.of.agent.nodeID == p.agent.nodeID && known.of.name != p.name
	})
	if twin != nil {
		return fmt.Errorf("Member '%s' has conflicting node ID '%s' with this agent's ID", twin.of.name, p.agent.nodeID)
	}
	return nil
}

// rejoin contacts the members in the snapshot, until one answers.
func (p *pool) rejoin() {
	others := slices.DeleteFunc(slices.Clone(p.previous), func(old [2]string) bool { return old[0] == p.name })
	for _, old := range others {
		p.log("INFO", "serf", "Attempting re-join to previously known node: %s: %s", old[0], old[1])
		if p.contact(old[1]) == nil {
			p.log("INFO", "serf", "Re-joined to previously known node: %s: %s", old[0], old[1])
			return
		}
	}
	if len(p.previous) > 0 {
		p.log("WARN", "serf", "Failed to re-join any previously known node")
	}
}

// joinAtStart is -join. It reports whether the agent may go on.
func (p *pool) joinAtStart(addresses []string) bool {
	if len(addresses) == 0 {
		return true
	}
	a, flag := p.agent, ""
	if p.isWAN {
		flag = "-wan "
	}
	a.announce("Joining " + flag + "cluster...")
	joined, err := p.join(addresses)
	if err != nil {
		if refusal.Is(err) {
			a.process.Refusal = err
		}
		a.log("ERROR", "", "%v", err)
		return false
	}
	a.log("INFO", "", "Join %scompleted. Initial agents synced with: agent_count=%d", flag, joined)
	return true
}

// keepJoining is -retry-join, which ends at its first success.
func (p *pool) keepJoining(retry config.Retry) {
	if len(retry.Addresses) == 0 {
		return
	}
	a, attempts := p.agent, 0
	a.process.MayGiveUp = a.process.MayGiveUp || retry.MaxAttempts > 0
	p.logJoin("INFO", "Joining cluster...: cluster=%s", p.kind())
	var attempt func()
	attempt = func() {
		joined, err := p.join(retry.Addresses)
		attempts++
		switch {
		case err == nil:
			p.logJoin("INFO", "Join cluster completed. Synced with initial agents: cluster=%s num_agents=%d", p.kind(), joined)
		case retry.MaxAttempts > 0 && attempts > retry.MaxAttempts:
			a.log("ERROR", "", `Retry join failed: error="agent: max join %s retry exhausted, exiting"`, p.kind())
			a.exit(statusFailure)
		default:
			// Consul 1.7.3 loses the error on the way to this line.
			const format = "Join cluster failed, will retry: cluster=%s retry_interval=%v error=<nil>"
			p.logJoin("WARN", format, p.kind(), retry.Interval)
			a.life.After(max(retry.Interval, tickInterval), attempt)
		}
	}
	attempt()
}
