package hunt

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/trap"
)

// faultMoves are all things that Raft promises to survive. None erases a disk or forces a membership.
func faultMoves() []move {
	return []move{
		(*generator).crash, (*generator).restart, (*generator).pause, (*generator).partition, (*generator).degradeLink,
		(*generator).holdMessages, (*generator).stallDisk, (*generator).trap, (*generator).trap,
		(*generator).moveLeader, (*generator).pauseClient,
	}
}

// fault adds a command that starts a fault, and notes its repair. Half the time, a sleep follows.
func (g *generator) fault(command, repair string) {
	g.body = append(g.body, command)
	if !slices.Contains(g.repairs, repair) {
		g.repairs = append(g.repairs, repair)
	}
	if g.oneIn(2) {
		g.sleep()
	}
}

func (g *generator) repair() {
	at := g.random.Below(len(g.repairs))
	g.say("%s", g.repairs[at])
	g.repairs = slices.Delete(g.repairs, at, at+1)
}

// victim picks a member to disturb. It favours the leader, since most depends on the leader.
func (g *generator) victim() string { return pick(g, g.leader, g.member()) }

// victims are one member, or now and then several.
func (g *generator) victims() []string {
	if g.oneIn(3) {
		return g.shuffled()[:g.between(1, len(g.members))]
	}
	return []string{g.victim()}
}

// crash has its victims come back one at a time.
func (g *generator) crash() {
	victims := g.victims()
	for _, victim := range victims[1:] {
		g.repairs = append(g.repairs, "sim start "+victim)
	}
	g.fault("sim crash "+strings.Join(victims, " "), "sim start "+victims[0])
}

func (g *generator) restart() {
	victims := strings.Join(g.victims(), " ")
	g.say("%s %s", pick(g, "sim crash", "sim crash", "timeout 2 sim stop"), victims)
	g.say("sim start %s", victims)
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
	if members := g.shuffled(); len(members) > 1 {
		g.fault(command(members), "sim heal")
	} else {
		g.restart()
	}
}

func (g *generator) partition() {
	g.onLink(func(members []string) string {
		return pick(g, "sim isolate "+members[0], "sim partition "+strings.Join(members[:len(members)/2], ","), "sim partition "+members[0]+" "+members[1])
	})
}

func (g *generator) degradeLink() {
	g.onLink(func(members []string) string {
		return fmt.Sprintf("sim link %s %s %s", members[0], members[1], pick(g,
			"--one-way", fmt.Sprintf("--loss=%d%%", pick(g, 20, 50)),
			"--latency="+showTime(g.electionMillis*pick(g, 1, 3, 8)/10),
			"--burst="+g.span()+"/"+showTime(g.electionMillis/5)))
	})
}

func (g *generator) holdMessages() {
	g.onLink(func(members []string) string {
		others := strings.Join(members[1:], ",")
		ends := pick(g, members[0]+" "+members[1], members[0]+" "+others, others+" "+members[0])
		kind := pick(g, "append", "append-answer", "commit", "heartbeat", "confirm", "confirm-answer", "read-answer", "vote", "vote-answer", "propose", "snapshot")
		return "sim " + pick(g, "hold ", "hold ", "drop ") + ends + pick(g, "", " --type="+kind, " --type="+kind) + g.maybe(4, "--count=%d", g.between(1, 3))
	})
}

func (g *generator) stallDisk() {
	victim := g.victim()
	fault := pick(g, "--stall="+g.span(), "--stall="+showTime(10*g.electionMillis),
		"--latency="+showTime(g.electionMillis/pick(g, 5, 20)))
	g.fault("sim disk "+victim+" "+fault, "sim disk "+victim+" --restore")
}

func (g *generator) trap() {
	victim := g.victim()
	set := fmt.Sprintf("sim trap %s %s%s", victim, pick(g, trap.Points()...).Point, g.maybe(3, "--after=%d", g.between(1, 3)))
	switch g.random.Below(4) {
	case 0:
		g.fault(set+" --crash", "sim start "+victim)
	case 1:
		g.fault(set+" --for="+g.span(), "sim trap "+victim+" --clear")
	case 2:
		g.fault(set, "sim trap "+victim+" --clear")
	default:
		// The member crashes while the trap holds it, after its other loops have had time to move on.
		g.say("%s", set)
		g.write(g)
		g.sleep()
		g.repairs = append(g.repairs, "sim trap "+victim+" --clear")
		g.fault("sim crash "+victim, "sim start "+victim)
	}
}

func (g *generator) moveLeader() {
	g.leader = g.member()
	g.say("%s %s", pick(g, "sim timeout", "timeout 2 sim elect"), g.leader)
}
