package consul

import (
	"slices"
	"time"

	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

// gossip stands for Serf in every agent of a run. It sends no messages. It parts the running pools into islands
// whose members can reach each other, has each island agree, and times those that an island misses.
//
// That costs the square of the number of agents, so it is done only when something has changed or is due.
type gossip struct {
	world *member.World
	// These are the open pools, oldest first.
	lan, wan []*pool
	serial   uint64

	// isStale is true if a pool has changed in a way that gossip has yet to spread. The world counts the other changes.
	isStale      bool
	disturbances uint64
	// next is the earliest time at which a pool has something to do.
	next time.Duration
	// lastLook is the latest tick, at which all that is believed to be in reach was.
	lastLook             time.Duration
	isTicking, isStirred bool
}

// island is a set of pools that hear of each other. Its pools are oldest first.
type island struct{ pools []*pool }

func (g *gossip) poolsLike(p *pool) *[]*pool {
	if p.isWAN {
		return &g.wan
	}
	return &g.lan
}

func (g *gossip) add(p *pool) {
	g.serial++
	p.serial = g.serial
	pools := g.poolsLike(p)
	*pools = append(*pools, p)
	g.stir()
	if !g.isTicking {
		g.isTicking, g.lastLook = true, g.world.Loop.Now()
		g.world.Loop.After(tickInterval, g.tick)
	}
}

func (g *gossip) remove(p *pool) {
	pools := g.poolsLike(p)
	*pools = slices.DeleteFunc(*pools, func(other *pool) bool { return other == p })
	g.isStale = true
}

func (g *gossip) tick() {
	g.refresh()
	g.lastLook = g.world.Loop.Now()
	if g.isTicking = len(g.lan)+len(g.wan) > 0; g.isTicking {
		g.world.Loop.After(tickInterval, g.tick)
	}
}

// stir spreads a start or a join without waiting for the tick, once all that happens in this instant has.
func (g *gossip) stir() {
	g.isStale = true
	if g.isStirred {
		return
	}
	g.isStirred = true
	g.world.Loop.After(0, func() {
		g.isStirred = false
		g.refresh()
	})
}

// isDue reports whether a time has come, and otherwise has gossip spread again when it does.
func (g *gossip) isDue(at time.Duration) bool {
	if at <= g.world.Loop.Now() {
		return true
	}
	g.next = min(g.next, at)
	return false
}

// refresh spreads gossip, if anything has changed or is due.
func (g *gossip) refresh() {
	if !g.isStale && g.disturbances == g.world.Disturbances && g.world.Loop.Now() < g.next {
		return
	}
	g.isStale, g.disturbances, g.next = false, g.world.Disturbances, sim.Forever
	// The LAN goes first, because its servers introduce each other to the WAN.
	for _, pools := range [][]*pool{g.lan, g.wan} {
		for _, island := range findIslands(pools) {
			island.agree()
		}
	}
}

// findIslands gives each running pool its island, and a paused one none.
func findIslands(pools []*pool) (islands []*island) {
	var running []*pool
	namesakes := map[string][]*pool{}
	for _, p := range pools {
		p.island = nil
		if p.isRunning() {
			p.island = &island{[]*pool{p}}
			running = append(running, p)
			namesakes[p.name] = append(namesakes[p.name], p)
		}
	}
	for _, p := range running {
		for _, known := range p.members {
			if known.status == left || known.of.island == p.island {
				continue
			}
			// Whichever process now has the member's name and address answers for it.
			for _, other := range namesakes[known.of.name] {
				if other.address == known.of.address {
					p.link(other)
				}
			}
		}
		p.linkOwnDatacenter()
	}
	for _, p := range running {
		p.island.pools = nil
	}
	for _, p := range running {
		if p.island.pools == nil {
			islands = append(islands, p.island)
		}
		p.island.pools = append(p.island.pools, p)
	}
	return islands
}

// linkOwnDatacenter has a server meet on the WAN those that it knows on the LAN.
func (p *pool) linkOwnDatacenter() {
	if !p.isWAN {
		return
	}
	for _, known := range p.agent.lan.members {
		if other := known.of.agent.wan; known.status == alive && other.island != nil {
			p.link(other)
		}
	}
}

// link makes one island of those of two running pools, if they can talk.
func (p *pool) link(other *pool) {
	isSamePool := p.isWAN || p.agent.config.Datacenter == other.agent.config.Datacenter
	if p.island == other.island || !isSamePool || p.key != other.key || !p.reaches(other) || !p.isDiallable(other) {
		return
	}
	for _, moved := range other.island.pools {
		moved.island = p.island
		p.island.pools = append(p.island.pools, moved)
	}
}

func (i *island) agree() {
	hearsay := i.hearsay()
	for _, p := range i.pools {
		for _, other := range i.pools {
			p.see(other)
		}
		for _, heard := range hearsay {
			p.hear(heard)
		}
		for _, known := range slices.Clone(p.members) {
			if known.of.island != i {
				p.miss(known)
			}
		}
	}
	for _, p := range i.pools {
		p.contestName()
	}
}

// hearsay is the latest that anyone on the island believes of each member that is not on it.
func (i *island) hearsay() (latest []sighting) {
	stages := []status{alive, leaving, failed, left}
	places := map[string]int{}
	for _, p := range i.pools {
		for _, known := range p.members {
			if known.of.island == i {
				continue
			}
			at, isHeard := places[known.of.name]
			if !isHeard {
				places[known.of.name] = len(latest)
				latest = append(latest, *known)
			} else if old := latest[at]; known.of.serial > old.of.serial ||
				known.of == old.of && slices.Index(stages, known.status) > slices.Index(stages, old.status) {
				latest[at] = *known
			}
		}
	}
	return latest
}
