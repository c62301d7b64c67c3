package hunt

import (
	"slices"
	"strings"

	"raftarium/engine/internal/trap"
)

// activity is something that a member does in several steps, and the move that makes the focus do it.
type activity struct {
	// word is in the name of each of its trap points. A write has no word, and passes all the other points.
	word  string
	cause move
}

func (g *generator) activities() []activity {
	activities := []activity{{"snapshot", (*generator).fallBehind}, {"", g.write}}
	if g.product == "etcd" {
		return append([]activity{{"compact", (*generator).compact}, {"defrag", (*generator).defrag}}, activities...)
	}
	return activities
}

// trapPoint picks a point, and the activity that passes it.
func (g *generator) trapPoint() (trap.Point, activity) {
	places := trap.CommonPoints()
	if g.product == "etcd" {
		// Any write passes most of the common points, so other faults meet those by chance too.
		places = slices.Concat(places, trap.EtcdPoints(), trap.EtcdPoints())
	}
	if g.keptEntries == 0 || len(g.members) == 1 {
		places = slices.DeleteFunc(places, func(p trap.Place) bool { return strings.Contains(string(p.Point), "snapshot") })
	}
	point, all := pick(g, places...).Point, g.activities()
	return point, all[slices.IndexFunc(all, func(a activity) bool { return strings.Contains(string(point), a.word) })]
}

// trap stops a member partway through an activity, which it then causes. The member crashes there, or it is held
// while other activities overlap that one.
func (g *generator) trap() {
	point, passing := g.trapPoint()
	switch passing.word {
	case "":
		g.focus = g.victim()
	case "snapshot":
		g.yieldLead()
	}
	victim := g.focus
	state := g.seen.member(victim)
	sprung := state.sprung
	action := pick(g, "", "", "", "", " --crash", " --crash", " --for="+g.span())
	g.say("sim trap %s %s%s%s", victim, point, g.maybe(8, "--after=%d", g.between(1, 3)), action)
	g.within(passing.cause)
	switch {
	case !g.await(func() bool { return state.sprung > sprung }):
		g.owe("sim trap " + victim + " --clear")
	case len(state.held) > 0:
		g.whileHeld(victim)
	case state.isRunning:
	case g.oneIn(6):
		g.endure("sim start " + victim)
	default:
		g.say("sim start %s", victim)
		g.readBack(g, victim)
	}
}

// overlap causes about half of the activities, while the focus is in the middle of something else.
func (g *generator) overlap() {
	for _, a := range shuffled(g, g.activities()) {
		if g.oneIn(2) {
			g.within(a.cause)
		}
	}
}

func (g *generator) whileHeld(victim string) {
	g.overlap()
	// The member's other loops get time to move on.
	g.settle()
	release := "sim trap " + victim + " --clear"
	switch g.random.Below(6) {
	case 0:
		g.endure(release)
	case 1, 2:
		g.restartThese(victim)
		g.readBack(g, victim)
	default:
		g.outlastTimer()
		g.repair(release)
	}
}
