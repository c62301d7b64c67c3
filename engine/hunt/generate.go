package hunt

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/sim"
)

// A move adds a few commands to a scenario. Each seed uses a random few of the moves, as in swarm
// testing: three given moves coincide far more often among five than among thirty.
type move func(*generator)

// generator writes one seed's scenario. It never sees the run, nor which switches are on.
type generator struct {
	script
	random  *sim.Stream
	members []string // of the cluster that takes the faults
	write   move     // the product's simplest write
	leader  string   // a guess at the leader, since the run is not seen
	// repairs end the faults that are under way, oldest first.
	repairs []string
	clients []string // in the background
	// clientAgents are those of Consul's first datacenter.
	clientAgents []string
	counts       map[string]int
	revision     int // a guess at etcd's current revision
	keys         int
	// electionMillis is the election timeout. Faults are timed against it.
	electionMillis int
}

func generate(seed uint64) script {
	g := &generator{script: script{seed: seed}, random: sim.NewRandom(seed).Stream("hunt"), counts: map[string]int{}, revision: 1}
	g.setUp, g.keys = []string{fmt.Sprintf("sim seed %d", seed)}, pick(g, 1, 2, 4)
	found := (*generator).foundEtcd
	if g.oneIn(3) {
		found = (*generator).foundConsul
	}
	work := g.some(found(g))
	faults := g.some(faultMoves())
	g.leader = g.member()
	if len(g.members) > 1 {
		g.say("sim elect %s", g.leader)
	}
	// Every kind of work begins early, so that the faults have something to disturb.
	for _, begin := range work {
		begin(g)
	}
	for range g.between(10, 40) {
		switch turn := g.random.Below(10); {
		case turn < 5:
			pick(g, work...)(g)
		case turn < 7 && len(g.repairs) < 3:
			pick(g, faults...)(g)
		case turn < 8 && len(g.repairs) > 0:
			g.repair()
		default:
			g.sleep()
		}
	}
	return g.script
}

// some picks about a third of the moves, and at least one.
func (g *generator) some(moves []move) []move {
	kept := []move{pick(g, moves...)}
	for _, m := range moves {
		if g.oneIn(3) {
			kept = append(kept, m)
		}
	}
	return kept
}

func pick[T any](g *generator, choices ...T) T { return choices[g.random.Below(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.random.Below(n) == 0 }

func (g *generator) between(low, high int) int { return low + g.random.Below(high-low+1) }

// maybe returns a flag with its leading space one time in n, and otherwise "".
func (g *generator) maybe(n int, format string, args ...any) string {
	if !g.oneIn(n) {
		return ""
	}
	return " " + fmt.Sprintf(format, args...)
}

func (g *generator) say(format string, args ...any) {
	g.body = append(g.body, fmt.Sprintf(format, args...))
}

// next returns a new name with a prefix: v1, v2 and so on.
func (g *generator) next(prefix string) string {
	g.counts[prefix]++
	return fmt.Sprint(prefix, g.counts[prefix])
}

func (g *generator) key() string { return fmt.Sprint("k", g.between(1, g.keys)) }

func (g *generator) member() string { return pick(g, g.members...) }

func (g *generator) shuffled() []string {
	members := slices.Clone(g.members)
	for i := range members {
		j := g.between(i, len(members)-1)
		members[i], members[j] = members[j], members[i]
	}
	return members
}

// name gives the cluster one, three or five members.
func (g *generator) name(prefix string) (size int) {
	for range pick(g, 1, 3, 3, 3, 5) {
		g.members = append(g.members, g.next(prefix))
	}
	return len(g.members)
}

// logSettings makes snapshots common in half the runs.
func (g *generator) logSettings() string {
	return g.maybe(2, "--snapshot-count=%d --snapshot-catchup-entries=%d", pick(g, 2, 5, 20), pick(g, 0, 1, 5)) +
		g.maybe(5, "--max-entries-per-append=%d", pick(g, 1, 2))
}

// span is a time on the scale of a few heartbeats or a few elections.
func (g *generator) span() string {
	return showTime(g.electionMillis * pick(g, 2, 5, 10, 20, 30, 50) / 10)
}

func showTime(milliseconds int) string {
	if milliseconds%1000 == 0 {
		return fmt.Sprint(milliseconds/1000, "s")
	}
	return fmt.Sprint(milliseconds, "ms")
}

// sleep adds a `sleep`, which is now and then long enough for leases and blocking queries to run out.
func (g *generator) sleep() {
	if g.oneIn(6) && g.limited("long sleeps", 2) {
		g.say("sleep %s", showTime(g.electionMillis*pick(g, 8, 15)))
	} else {
		g.say("sleep %s", g.span())
	}
}

// request runs a client's command. Some go in the background, with the next command timed to land
// while the request is under way: it leaves after 20 ms, and takes about 4.
func (g *generator) request(input, format string, args ...any) {
	command := fmt.Sprintf(format, args...)
	if g.oneIn(4) {
		g.say("%s%s &", input, command)
		g.say("sleep %dms", g.between(20, 24))
	} else {
		g.say("%stimeout 1 %s", input, command)
	}
}

// limited reports whether fewer than limit of something have been started, and counts one more.
func (g *generator) limited(what string, limit int) bool {
	g.counts[what]++
	return g.counts[what] <= limit
}

// client starts a background client.
func (g *generator) client(kind, flags string) {
	name := g.next(kind)
	g.clients = append(g.clients, name)
	g.stop = append(g.stop, "sim crash "+name)
	g.say("sim %s %s%s", kind, name, flags)
}

// endpoints has a client talk to one member, or to all in some order.
func (g *generator) endpoints() string {
	if g.oneIn(2) {
		return " --endpoints=" + g.agent()
	}
	return " --endpoints=" + strings.Join(g.shuffled(), ",")
}

func (g *generator) load() {
	if !g.limited("loads", 2) {
		g.sleep()
		return
	}
	// The load is either slow and lasts the whole run, or fast and short.
	pace := pick(g, fmt.Sprint("--rate=", max(1, 3000/g.electionMillis)),
		fmt.Sprintf("--rate=%d --duration=%s", 20_000/g.electionMillis, g.span()))
	g.client("load", fmt.Sprintf("%s %s --keys=%d --mix=%s", g.endpoints(), pace, g.keys,
		pick(g, "put", "put,get", "put,get,del", "put,get,cas", "put,get,del,cas")))
}
