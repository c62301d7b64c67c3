package hunt

import (
	"fmt"
	"slices"
	"strings"
)

// Faults go no deeper than this within each other's moves.
const maxDepth = 2

// faultMoves are all things that Raft promises to survive. None erases a disk or forces a membership.
func faultMoves(product string) []move {
	moves := []move{
		(*generator).crash, (*generator).restart, (*generator).pause, (*generator).partition, (*generator).degradeLink,
		(*generator).holdMessages, (*generator).stallDisk, (*generator).moveLeader, (*generator).pauseClient,
		(*generator).fallBehind, (*generator).trap, (*generator).trap,
	}
	if product == "consul" {
		moves = append(moves, slices.Repeat([]move{(*generator).longOutage}, 3)...)
		return append(moves, (*generator).everyServerLeaves)
	}
	// etcd has more points to trap.
	moves = append(moves, slices.Repeat([]move{(*generator).trap}, 7)...)
	return append(moves,
		(*generator).slowWatches, (*generator).slowWatches, (*generator).fallBehind, (*generator).stallDisk)
}

// fault starts a fault and lets work run into it. Half the time it then ends it, and otherwise a later turn may.
func (g *generator) fault(command, repair string) {
	g.say("%s", command)
	g.endure(repair)
}

// endure is the rest of a fault that has begun.
func (g *generator) endure(repair string) {
	g.owe(repair)
	g.meanwhile()
	if !g.outlastTimer() && !g.oneIn(3) {
		g.sleep()
	}
	if g.oneIn(2) {
		g.repair(repair)
	}
}

// meanwhile plays up to two moves of the seed's work.
func (g *generator) meanwhile() {
	for range g.between(0, 2) {
		g.within(pick(g, g.work...))
	}
}

// within plays a move as part of a fault, unless faults are too deep already.
func (g *generator) within(m move) {
	if g.depth < maxDepth {
		g.depth++
		m(g)
		g.depth--
	}
}

// owe notes a command for a later turn.
func (g *generator) owe(repair string) {
	if !slices.Contains(g.repairs, repair) {
		g.repairs = append(g.repairs, repair)
	}
}

func (g *generator) repair(repair string) {
	g.say("%s", repair)
	g.repairs = slices.DeleteFunc(g.repairs, func(other string) bool { return other == repair })
}

func (g *generator) repairAll() {
	for len(g.repairs) > 0 {
		g.repair(g.repairs[0])
	}
}

// victim picks a member to disturb. It favours the leader, since most depends on the leader.
func (g *generator) victim() string { return pick(g, g.leader(), g.member()) }

// victims are one member, or now and then several.
func (g *generator) victims() []string {
	if g.oneIn(3) {
		return shuffled(g, g.members)[:g.between(1, len(g.members))]
	}
	return []string{g.victim()}
}

// crash has its victims come back one at a time.
func (g *generator) crash() {
	victims := g.victims()
	for _, victim := range victims[1:] {
		g.owe("sim start " + victim)
	}
	g.fault("sim crash "+strings.Join(victims, " "), "sim start "+victims[0])
}

func (g *generator) restart() { g.restartThese(g.victims()...) }

func (g *generator) restartThese(members ...string) {
	names := strings.Join(members, " ")
	g.say("%s %s", pick(g, "sim crash", "sim crash", "sim crash", "timeout 2 sim stop"), names)
	g.say("sim start %s", names)
}

func (g *generator) pause() {
	victim := g.victim()
	g.fault("sim pause "+victim, "sim resume "+victim)
}

func (g *generator) pauseClient() {
	if len(g.clients) == 0 {
		g.pause()
		return
	}
	victim := pick(g, g.clients...)
	g.fault("sim pause "+victim, "sim resume "+victim)
}

// onLink makes a fault between two members. A cluster of one restarts instead.
func (g *generator) onLink(command func(members []string) string) {
	if len(g.members) == 1 {
		g.restart()
		return
	}
	victim := g.victim()
	g.fault(command(append([]string{victim}, g.others(victim)...)), "sim heal")
}

func (g *generator) partition() {
	g.onLink(func(members []string) string {
		return pick(g, "sim isolate "+members[0], "sim partition "+strings.Join(members[:len(members)/2], ","),
			"sim partition "+members[0]+" "+members[1])
	})
}

func (g *generator) degradeLink() {
	g.onLink(func(members []string) string {
		return fmt.Sprintf("sim link %s %s", pick(g, members[0]+" "+members[1], members[1]+" "+members[0]), pick(g,
			"--one-way", fmt.Sprintf("--loss=%d%%", pick(g, 20, 50)),
			"--latency="+showTime(g.electionMillis*pick(g, 1, 3, 8)/10),
			"--burst="+g.span()+"/"+showTime(g.electionMillis/5)))
	})
}

func (g *generator) holdMessages() {
	g.onLink(func(members []string) string {
		others := strings.Join(members[1:], ",")
		ends := pick(g, members[0]+" "+members[1], members[0]+" "+others, others+" "+members[0])
		kind := pick(g, "append", "append-answer", "commit", "heartbeat", "confirm", "confirm-answer", "read-answer",
			"vote", "vote-answer", "propose", "snapshot")
		return "sim " + pick(g, "hold ", "hold ", "drop ") + ends + pick(g, "", " --type="+kind, " --type="+kind) +
			g.maybe(4, "--count=%d", g.between(1, 3))
	})
}

// stallDisk writes at once, since a member that has nothing to sync does not notice.
func (g *generator) stallDisk() {
	victim := g.victim()
	g.say("sim disk %s %s", victim, pick(g, "--stall="+g.span(), "--stall="+showTime(10*g.electionMillis),
		"--stall="+showTime(10*g.electionMillis), "--latency="+showTime(g.electionMillis/pick(g, 5, 20))))
	g.write(g)
	if g.oneIn(4) {
		g.restartThese(victim)
	}
	g.endure("sim disk " + victim + " --restore")
}

func (g *generator) moveLeader() {
	g.say("%s %s", pick(g, "sim timeout", "timeout 2 sim elect"), g.member())
}

// yieldLead makes the focus a follower.
func (g *generator) yieldLead() {
	if others := g.others(g.focus); len(others) > 0 && g.leader() == g.focus {
		g.say("timeout %d sim elect %s", 3*g.electionMillis/1000, others[0])
	}
}

// fallBehind keeps entries from the focus until the leader's log no longer has them, so that it needs a snapshot.
func (g *generator) fallBehind() {
	if len(g.members) == 1 {
		g.restart()
		return
	}
	g.yieldLead()
	victim, leader := g.focus, g.leader()
	if victim == leader {
		return
	}
	repair := "sim release " + leader + " " + victim
	// A crash would end whatever the member is in the middle of.
	if g.depth == 0 && g.oneIn(5) {
		repair = "sim start " + victim
		g.say("sim crash %s", victim)
	} else {
		g.say("sim drop %s %s", leader, victim)
	}
	// The snapshot then has to bring every kind of state that the seed has.
	for _, work := range g.work {
		if !g.oneIn(4) {
			g.within(work)
		}
	}
	for range 2 {
		if g.seen.member(leader).first <= g.seen.member(victim).last+1 {
			g.burst(max(g.keptEntries, 3))
		}
	}
	g.repair(repair)
	g.settle()
}
