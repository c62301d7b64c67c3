package hunt

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/sim"
)

const (
	// A run gets this many more turns for each rare state that it reaches.
	turnsPerRarity = 3
	// A run begins no turn after this many commands.
	maxCommands = 120
)

// A move plays a few commands. Each seed uses a random few of the moves, as in swarm testing: three given
// moves coincide far more often among five than among thirty.
type move func(*generator)

// generator chooses one seed's commands as it plays them. It sees what the observer keeps of the run, and never
// which switches are on.
type generator struct {
	script
	trial   *trial
	seen    *observer
	random  *sim.Stream
	product string
	members []string // of the cluster that takes the faults
	// focus is the member that most requests and faults go to, so that they meet.
	focus string
	// write is the product's simplest write, and work is this seed's moves of clients and operators.
	write move
	work  []move
	// readBack reads what a member holds, so that the checks see any damage.
	readBack func(g *generator, member string)
	// repairs end the faults that are under way, oldest first.
	repairs []string
	// depth counts the faults within whose moves the generator now is.
	depth   int
	clients []string // in the background
	// clientAgents are those of Consul's first datacenter.
	clientAgents []string
	// replicatesStale is true if consul-replicate reads from any server, and not only from the leader.
	replicatesStale bool
	// granted is the keys that etcd's one user has a right to, if any.
	granted string
	counts  map[string]int
	keys    int
	// electionMillis is the election timeout, and timersMillis are those of the leases and sessions so far.
	// Faults are timed against them.
	electionMillis int
	timersMillis   []int
	// keptEntries is about the most entries that a log keeps, or 0 if that is more than a run writes.
	keptEntries int
}

// newGenerator decides only the product, which costs no run.
func newGenerator(seed uint64) *generator {
	g := &generator{script: script{seed: seed}, random: sim.NewRandom(seed).Stream("hunt"), counts: map[string]int{}}
	g.product = pick(g, "etcd", "etcd", "consul")
	return g
}

// play returns the script of what it has done.
func (g *generator) play(t *trial) script {
	g.trial, g.seen = t, t.seen
	g.keys = pick(g, 1, 2, 4)
	g.say("sim seed %d", g.seed)
	found := (*generator).foundEtcd
	if g.product == "consul" {
		found = (*generator).foundConsul
	}
	g.work = append(g.some(found(g), 3), g.write)
	faults := g.some(faultMoves(g.product), 3)
	if len(g.members) > 1 {
		g.say("sim elect %s", pick(g, g.members...))
	}
	// Every kind of work begins early, so that the faults have something to disturb.
	for _, begin := range slices.Backward(g.work) {
		begin(g)
	}
	g.takeTurns(faults)
	g.audit()
	g.body = t.given[len(g.setUp):]
	return g.script
}

// takeTurns goes on for longer in a run that reaches rare states, and turns to the member that has reached one.
func (g *generator) takeTurns(faults []move) {
	known := 0
	for turns := g.between(5, 12); turns > 0 && !g.trial.isBroken && len(g.trial.given) < maxCommands; turns-- {
		switch turn := g.random.Below(10); {
		case turn < 4 && len(g.repairs) < 3:
			pick(g, faults...)(g)
		case turn < 5 && len(g.repairs) > 0:
			g.repair(pick(g, g.repairs...))
		case turn < 9:
			pick(g, g.work...)(g)
		default:
			g.sleep()
		}
		for ; known < len(g.seen.rarities); known++ {
			turns += turnsPerRarity
			if member := g.seen.rarities[known].member; slices.Contains(g.members, member) {
				g.focus = member
			}
		}
	}
}

// audit brings out damage that is so far only in a member's memory, or only on its disk. It writes, restarts the
// focus or every member, and reads back what they hold.
func (g *generator) audit() {
	g.repairAll()
	g.await(func() bool { return g.seen.leader(g.members) != "" })
	g.write(g)
	audited := pick(g, []string{g.focus}, []string{g.focus}, g.members)
	g.restartThese(audited...)
	for _, member := range audited {
		g.readBack(g, member)
	}
}

// some picks from one to most of the moves. One that is picked twice is played twice as often.
func (g *generator) some(moves []move, most int) (kept []move) {
	for range g.between(1, most) {
		kept = append(kept, pick(g, moves...))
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

// say plays a command.
func (g *generator) say(format string, args ...any) { g.trial.do(fmt.Sprintf(format, args...)) }

// endSetUp marks the commands so far as those that the shrinker must keep.
func (g *generator) endSetUp() { g.setUp = slices.Clone(g.trial.given) }

// next returns a new name with a prefix: v1, v2 and so on.
func (g *generator) next(prefix string) string {
	g.counts[prefix]++
	return fmt.Sprint(prefix, g.counts[prefix])
}

// limited reports whether fewer than limit of something have been started, and counts one more.
func (g *generator) limited(what string, limit int) bool {
	g.counts[what]++
	return g.counts[what] <= limit
}

func (g *generator) key() string { return fmt.Sprint("k", g.between(1, g.keys)) }

// member is the focus half the time.
func (g *generator) member() string { return pick(g, g.focus, pick(g, g.members...)) }

// leader is the focus if there is none.
func (g *generator) leader() string {
	if leader := g.seen.leader(g.members); leader != "" {
		return leader
	}
	return g.focus
}

// server picks a member for a write. It is seldom one that is down or held, where the write would only time out.
func (g *generator) server() string {
	name := g.member()
	if m := g.seen.member(name); (!m.isRunning || len(m.held) > 0) && !g.oneIn(4) {
		return g.leader()
	}
	return name
}

func shuffled[T any](g *generator, items []T) []T {
	items = slices.Clone(items)
	for i := range items {
		j := g.between(i, len(items)-1)
		items[i], items[j] = items[j], items[i]
	}
	return items
}

// others are all the members but one.
func (g *generator) others(member string) []string {
	return slices.DeleteFunc(shuffled(g, g.members), func(name string) bool { return name == member })
}

// name gives the cluster one, three or five members.
func (g *generator) name(prefix string) (size int) {
	for range pick(g, 1, 1, 3, 3, 3, 3, 3, 3, 3, 5) {
		g.members = append(g.members, g.next(prefix))
	}
	g.focus = pick(g, g.members...)
	return len(g.members)
}

// logSettings makes snapshots common in all but one run in n.
func (g *generator) logSettings(n int) (flags string) {
	if !g.oneIn(n) {
		count, catchUp := pick(g, 2, 5, 10), pick(g, 0, 1, 5)
		g.keptEntries = count + catchUp + 2
		flags = fmt.Sprintf(" --snapshot-count=%d --snapshot-catchup-entries=%d", count, catchUp)
	}
	return flags + g.maybe(5, "--max-entries-per-append=%d", pick(g, 1, 2))
}

// span is a time on the scale of a few heartbeats or a few elections.
func (g *generator) span() string {
	return showTime(g.electionMillis * pick(g, 2, 2, 5, 10, 20, 30) / 10)
}

func showTime(milliseconds int) string {
	if milliseconds%1000 == 0 {
		return fmt.Sprint(milliseconds/1000, "s")
	}
	return fmt.Sprint(milliseconds, "ms")
}

func (g *generator) sleep() { g.say("sleep %s", g.span()) }

// outlastTimer often sleeps past one of the run's timers, with time for an election besides. It reports whether it has.
func (g *generator) outlastTimer() bool {
	if len(g.timersMillis) == 0 || g.oneIn(3) || !g.limited("long sleeps", 3) {
		return false
	}
	g.say("sleep %s", showTime(pick(g, g.timersMillis...)+2*g.electionMillis))
	return true
}

// settle gives a message time to be sent again, and a store time to be committed.
func (g *generator) settle() { g.say("sleep %s", showTime(g.electionMillis/5)) }

// await sleeps until something holds, or for about three election timeouts.
func (g *generator) await(holds func() bool) bool {
	for _, tenths := range []int{2, 10, 20} {
		if holds() {
			return true
		}
		g.say("sleep %s", showTime(g.electionMillis*tenths/10))
	}
	return holds()
}

// request runs a client's command. Some go in the background, with the next command timed to land
// while the request is under way: it leaves after 20 ms, and takes about 4.
func (g *generator) request(prefix, format string, args ...any) {
	command := fmt.Sprintf(format, args...)
	if g.oneIn(5) {
		g.say("%s%s &", prefix, command)
		g.say("sleep %dms", g.between(20, 24))
	} else {
		g.say("%stimeout 1 %s", prefix, command)
	}
}

// client starts a background client.
func (g *generator) client(kind, flags string) {
	name := g.next(kind)
	g.clients = append(g.clients, name)
	g.say("sim %s %s%s", kind, name, flags)
}

// endpoints has a client talk to one member, or to all in some order.
func (g *generator) endpoints() string {
	if g.oneIn(2) {
		return " --endpoints=" + g.agent()
	}
	return " --endpoints=" + strings.Join(shuffled(g, g.members), ",")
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

// burst makes about so many writes at the leader, in one command.
func (g *generator) burst(writes int) {
	const millisEach = 2
	g.say("timeout 1 sim load --wait --endpoints=%s --rate %d --duration %s --keys=%d",
		g.leader(), 1000/millisEach, showTime(millisEach*writes), g.keys)
}
