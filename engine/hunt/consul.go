package hunt

import (
	"fmt"
	"strings"
)

// foundConsul starts one datacenter, or two with a replicator, and returns what can be done to the first.
func (g *generator) foundConsul() []move {
	g.electionMillis = 5000
	g.write = (*generator).consulWrite
	g.readBack = func(g *generator, member string) {
		g.say("timeout 1 consul kv get -http-addr=%s -consistent -recurse k", member)
	}
	g.say("sim cluster consul dc1 --members=%d%s%s", g.name("s"), g.nameClientAgents(), g.logSettings(2))
	g.endSetUp()
	moves := []move{
		(*generator).consulGet, (*generator).consulGet, (*generator).load, (*generator).changeConsulServers,
		(*generator).useSessions, (*generator).useSessions, (*generator).consulTxn, (*generator).consulHolder,
		(*generator).consulLock,
	}
	if len(g.clientAgents) > 0 {
		moves = append(moves, (*generator).disturbClientAgent, (*generator).disturbClientAgent)
	}
	if g.oneIn(3) {
		return moves
	}
	g.say("sim cluster consul dc2 --members=t1")
	g.consulWrite()
	// By Consul's design a stale read can go back in time, at a server that is catching up from a snapshot.
	g.replicatesStale = !g.oneIn(4) && g.keptEntries == 0
	flags := " -max-stale=0s"
	if g.replicatesStale {
		flags = ""
	}
	g.say("consul-replicate -consul-addr t1 -prefix k@dc1%s &", flags)
	return append(moves, func(g *generator) { g.fault("sim partition dc1 dc2", "sim heal") })
}

// nameClientAgents gives two datacenters in three some client agents, and returns the flag for that.
func (g *generator) nameClientAgents() string {
	for range g.between(0, 2) {
		g.clientAgents = append(g.clientAgents, g.next("c"))
	}
	if len(g.clientAgents) == 0 {
		return ""
	}
	return fmt.Sprint(" --clients=", len(g.clientAgents))
}

// agent picks the member or the client agent that a request goes to.
func (g *generator) agent() string {
	if len(g.clientAgents) > 0 && g.oneIn(2) {
		return pick(g, g.clientAgents...)
	}
	return g.member()
}

// disturbClientAgent may last long enough for gossip to notice, which ends the sessions of that node.
func (g *generator) disturbClientAgent() {
	victim := pick(g, g.clientAgents...)
	switch g.random.Below(6) {
	case 0:
		g.fault("sim crash "+victim, "sim start "+victim)
	case 1:
		g.fault("sim pause "+victim, "sim resume "+victim)
	case 2:
		g.fault(pick(g, "sim isolate "+victim, "sim partition "+victim+" "+g.victim()), "sim heal")
	case 3:
		g.fault("timeout 10 sim stop "+victim, "sim start "+victim)
	default:
		g.say("sim crash %s", victim)
		g.say("sim start %s", victim)
	}
}

func (g *generator) consul(verb, format string, args ...any) {
	g.request("", "consul %s -http-addr=%s %s", verb, g.agent(), fmt.Sprintf(format, args...))
}

func (g *generator) consulWrite() {
	if g.counts["v"] > 0 && g.oneIn(4) {
		g.consul("kv delete", "%s", pick(g, g.key(), g.key(), "-recurse k"))
	} else {
		g.consul("kv put", "%s %s", g.key(), g.next("v"))
	}
}

func (g *generator) consulGet() {
	mode := pick(g, "-consistent ", "-consistent ", "-stale ", "")
	g.consul("kv get", "%s%s", mode, pick(g, g.key(), g.key(), "-recurse k"))
}

// longOutage cuts the power, and brings one server back well before the rest. Sessions, lock delays and blocking
// queries all have time to run out.
func (g *generator) longOutage() {
	if !g.limited("long outages", 1) {
		g.restart()
		return
	}
	g.say("timeout 1 consul kv put -http-addr=%s %s %s", g.leader(), g.key(), g.next("v"))
	members := shuffled(g, g.members)
	g.say("sim crash %s", strings.Join(members, " "))
	g.say("sim start %s", members[0])
	g.say("sleep %s", pick(g, "25s", "75s", "75s"))
	if len(members) > 1 {
		g.say("sim start %s", strings.Join(members[1:], " "))
	}
}

// everyServerLeaves stops the servers one by one with `consul leave`, and then starts them all again.
func (g *generator) everyServerLeaves() {
	if !g.limited("departures", 1) {
		g.restart()
		return
	}
	members := shuffled(g, g.members)
	for _, member := range members {
		g.say("timeout 20 consul leave -http-addr=%s", member)
	}
	g.say("sim start %s", strings.Join(members, " "))
}

// changeConsulServers adds a server, or has one leave a cluster that can spare it.
func (g *generator) changeConsulServers() {
	switch {
	case !g.limited("membership changes", 2):
		g.consulWrite()
	case len(g.members) >= 3 && g.oneIn(2):
		leaver := g.member()
		g.fault("consul leave -http-addr="+leaver+" &", "sim start "+leaver)
	case g.replicatesStale:
		// By Consul's design a new server answers stale reads from its empty store, and the replicator would copy that.
		g.consulWrite()
	default:
		name := g.next("s")
		g.members = append(g.members, name)
		// With --bootstrap-expect 1, the new server would start a second cluster while the first was down.
		g.say("sim start %s --cluster dc1 --bootstrap-expect 0", name)
	}
}
