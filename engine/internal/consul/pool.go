package consul

import (
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
)

// An agent that is out of reach counts as failed after this long. The times are those that were measured.
const (
	serverFailsAfter = 12 * time.Second
	clientFailsAfter = 7 * time.Second
	wanFailsAfter    = 40 * time.Second
)

const (
	// After this long, the name of a failed member may be taken at another address.
	reclaimAfter = 30 * time.Second
	// Gossip forgets a member that has failed, or has left, after this long.
	reapFailedAfter = 72 * time.Hour
	reapLeftAfter   = 24 * time.Hour
	// A client agent asks the others who has its name, and gives up on gossip if most say another.
	conflictQueryTime = 3200 * time.Millisecond
)

type status string

const (
	alive   status = "alive"
	leaving status = "leaving"
	left    status = "left"
	failed  status = "failed"
)

// pool is one process's part in the gossip of the LAN or of the WAN: who it says that it is, and whom it knows.
type pool struct {
	agent *agent
	isWAN bool
	name  string
	// address is the one that it advertises.
	address, bound machine.Address
	key            string
	// serial orders all pools by their start.
	serial uint64
	// isOpen is true while it gossips, or would if it were not paused.
	isOpen, hasLeft bool

	// members are sorted by name, and include the pool itself.
	members []*sighting
	byName  map[string]*sighting
	// island is the pools that it could reach when gossip last spread, directly or through others.
	island *island
	// conflicts are the pools whose claim to a name it has logged.
	conflicts map[*pool]bool
	// previous is what the snapshot held at the start, and isSaved whether that file is up to date.
	previous [][2]string
	isSaved  bool
}

// sighting is what a pool believes of one member.
type sighting struct {
	of     *pool
	status status
	since  time.Duration
	// While isMissed is true, lastSeen is when the member was last in reach.
	isMissed bool
	lastSeen time.Duration
}

func newPool(a *agent, isWAN bool) *pool {
	return &pool{agent: a, isWAN: isWAN, byName: map[string]*sighting{}, conflicts: map[*pool]bool{}, isSaved: true}
}

func (p *pool) kind() string {
	if p.isWAN {
		return "WAN"
	}
	return "LAN"
}

func (p *pool) open(name string, address machine.Address) {
	p.name, p.address, p.isOpen = name, address, true
	p.previous = p.readSnapshot()
	p.agent.fleet.gossip.add(p)
	p.set(p, alive)
}

func (p *pool) close() {
	p.isOpen, p.island = false, nil
	p.agent.fleet.gossip.remove(p)
}

func (p *pool) isRunning() bool { return p.isOpen && p.agent.seat.Status() == member.Running }

func (p *pool) isServer() bool { return p.agent.config.Server }

// reaches reports whether the network would carry gossip between two pools, both ways.
func (p *pool) reaches(other *pool) bool {
	network, a, b := p.agent.fleet.world.Network, p.agent.seat.name(), other.agent.seat.name()
	return network.Carries(a, b) && network.Carries(b, a)
}

// isDiallable reports whether the address that another pool advertises leads to it from this one's machine.
func (p *pool) isDiallable(other *pool) bool {
	return p.agent.process.Machine.WouldReach(other.address, other.agent.process.Machine, other.bound)
}

// set changes what the pool believes of a member, which may be new to it or be a new process of one that it knew.
func (p *pool) set(of *pool, to status) *sighting {
	known := p.byName[of.name]
	if known == nil {
		known = &sighting{of: of}
		at, _ := slices.BinarySearchFunc(p.members, of.name, compareName)
		p.members, p.byName[of.name] = slices.Insert(p.members, at, known), known
	}
	was := known.status
	if known.of != of || to == alive {
		known.isMissed = false
	}
	known.of, known.status, known.since = of, to, p.agent.now()
	if to != was {
		p.logEvent(of, was, to)
	}
	p.agent.hasNewServer = p.agent.hasNewServer || to == alive && of.isServer()
	p.noteChange()
	return known
}

func compareName(known *sighting, name string) int { return strings.Compare(known.of.name, name) }

func (p *pool) forget(known *sighting) {
	at, _ := slices.BinarySearchFunc(p.members, known.of.name, compareName)
	p.members = slices.Delete(p.members, at, at+1)
	delete(p.byName, known.of.name)
	p.log("INFO", "serf", "EventMemberReap: %s", known.of.name)
	p.noteChange()
}

func (p *pool) noteChange() {
	p.isSaved = false
	p.agent.noteChange()
}

// see takes another pool's word that it is alive.
func (p *pool) see(other *pool) {
	known := p.byName[other.name]
	switch {
	case known != nil && known.of == other && known.status == alive:
		known.isMissed = false
	case other.name == p.name:
	case known == nil || p.mayReplace(known, other):
		p.set(other, alive)
	case !p.conflicts[other]:
		p.conflicts[other] = true
		p.logConflict(known, other)
		const format = "Name conflict for '%s' both %s and %s are claiming"
		p.log("WARN", "serf", format, other.name, known.of.address, other.address)
	}
}

// mayReplace reports whether another process may have a member's name.
func (p *pool) mayReplace(known *sighting, other *pool) bool {
	if known.of.address == other.address || known.status == left {
		return true
	}
	return known.status == failed && p.agent.fleet.gossip.isDue(known.since+reclaimAfter)
}

// hear takes what others believe of a member that none of them can reach.
func (p *pool) hear(heard sighting) {
	known := p.byName[heard.of.name]
	switch {
	case heard.of.name == p.name || known != nil && known.of.island == p.island:
	case known == nil && (heard.status == failed || heard.status == left): // A newcomer is not told of the dead.
	case known == nil || heard.of.serial > known.of.serial && p.mayReplace(known, heard.of):
		known = p.set(heard.of, heard.status)
		known.isMissed, known.lastSeen = heard.isMissed, heard.lastSeen
	case heard.of != known.of || heard.status != left || known.status == left:
	case known.status != alive || known.of.hasLeft:
		p.set(known.of, left)
	}
}

// miss follows a member that is out of reach, from suspicion to failure, and in the end forgets it.
func (p *pool) miss(known *sighting) {
	g := p.agent.fleet.gossip
	if !known.isMissed {
		known.isMissed, known.lastSeen = true, g.lastLook
		if known.status == alive {
			p.log("INFO", "memberlist", "Suspect %s has failed, no acks received", known.of.name)
		}
	}
	switch {
	case known.status == alive && g.isDue(known.lastSeen+known.of.failsAfter()):
		p.set(known.of, failed)
	case known.status == leaving && g.isDue(known.lastSeen+known.of.failsAfter()):
		p.set(known.of, left)
	}
	if known.status == failed && g.isDue(known.since+reapFailedAfter) ||
		known.status == left && g.isDue(known.since+reapLeftAfter) {
		p.forget(known)
	}
}

func (p *pool) failsAfter() time.Duration {
	switch {
	case p.isWAN:
		return wanFailsAfter
	case p.isServer():
		return serverFailsAfter
	default:
		return clientFailsAfter
	}
}

// contestName notices that most of an island knows another live member by this pool's name.
func (p *pool) contestName() {
	var rival *sighting
	supporters, others := 0, len(p.island.pools)-1
	for _, other := range p.island.pools {
		if known := other.byName[p.name]; other.name == p.name || known == nil {
			continue
		} else if known.of == p {
			supporters++
		} else if known.status == alive {
			rival = known
		}
	}
	if rival == nil || supporters > others/2 || p.conflicts[rival.of] {
		return
	}
	p.conflicts[rival.of] = true
	p.logConflict(p.byName[p.name], rival.of)
	const format = "Node name conflicts with another node at %s. Names must be unique! (Resolution enabled: %t)"
	p.log("ERROR", "serf", format, rival.of.address, !p.isServer())
	if p.isServer() {
		return
	}
	p.agent.life.After(conflictQueryTime, func() {
		p.log("WARN", "serf", "minority in name conflict resolution, quiting [%d / %d]", supporters, others)
		p.shutDown()
	})
}

func (p *pool) shutDown() {
	if p.isOpen {
		p.log("WARN", "serf", "Shutdown without a Leave")
		p.close()
	}
}

// neighbours lists the pools that would hear what this one says now. It is among them.
func (p *pool) neighbours() []*pool {
	if !p.isRunning() {
		return nil
	}
	p.agent.fleet.gossip.refresh()
	return p.island.pools
}

// leave tells the others that the agent is going, and stops gossiping.
func (p *pool) leave() {
	if !p.isOpen {
		return
	}
	neighbours := p.neighbours()
	p.hasLeft = true
	for _, other := range neighbours {
		if known := other.byName[p.name]; known != nil && known.of == p {
			other.set(p, left)
		}
	}
	p.saveSnapshot()
	p.close()
}

// forceLeave tells the others that a member has left, or with prune to forget it. One that is only suspected
// counts as gone once it would have failed, and one that is in reach denies it.
func (p *pool) forceLeave(name string, prune bool) {
	for _, other := range p.neighbours() {
		switch known := other.byName[name]; {
		case known == nil || known.of.island == p.island:
		case prune:
			other.forget(known)
		case known.status == alive:
			other.set(known.of, leaving)
		case known.status == failed:
			other.set(known.of, left)
		}
	}
	p.agent.fleet.gossip.isStale = true
}
