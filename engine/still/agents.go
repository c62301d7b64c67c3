package still

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/trace"
)

const (
	// Each of Consul's client agents has a place of this size, in the rows under its datacenter's servers.
	agentWidth, agentHeight = 128.0, 34.0
	mostAgentRows           = 2
	mostAgentLanes          = 6
)

// agentStanding is how a client agent is faring. Its sign stands in its square, so that colour is not the only signal.
type agentStanding struct{ words, sign, colour string }

var agentIsWell = agentStanding{"running", "✓", "good"}

func (s *scene) agentsOf(cluster string) []trace.Agent {
	return slices.DeleteFunc(slices.Clone(s.agents), func(a trace.Agent) bool { return a.Cluster != cluster })
}

// datacenters are the clusters, and then the datacenters that have only client agents so far.
func (s *scene) datacenters() []trace.Cluster {
	all := slices.Clone(s.clusters)
	for _, a := range s.agents {
		if !slices.ContainsFunc(all, func(cluster trace.Cluster) bool { return cluster.Name == a.Cluster }) {
			all = append(all, trace.Cluster{Name: a.Cluster, Product: "consul"})
		}
	}
	return all
}

// withFewAgents keeps the latest hops, back to where one more client agent would need a lane than a diagram gives.
func (s *scene) withFewAgents(hops []*hop) []*hop {
	unseen, lanes := map[string]bool{}, 0
	for _, a := range s.agents {
		unseen[a.Agent] = true
	}
	for at, h := range slices.Backward(hops) {
		for _, end := range []string{h.from, h.to} {
			if unseen[end] {
				delete(unseen, end)
				lanes++
			}
		}
		if lanes > mostAgentLanes {
			return hops[at+1:]
		}
	}
	return hops
}

// standingOfAgent uses the words of the page.
func (b *board) standingOfAgent(s *scene, a trace.Agent) agentStanding {
	reaches := func(m *member) bool { return !s.links[way{a.Agent, m.name}].Cut && !s.links[way{m.name, a.Agent}].Cut }
	switch {
	case a.Status == "crashed":
		return agentStanding{"crashed", "✕", "bad"}
	case a.Status == "paused":
		return agentStanding{"paused", "‖", "warn"}
	case a.Status == "stopped" && a.Gossip == "left":
		return agentStanding{"left", "–", "muted"}
	case a.Status == "stopped":
		return agentStanding{"stopped", "–", "muted"}
	case len(b.members) > 0 && !slices.ContainsFunc(b.members, reaches):
		return agentStanding{"cut off", "!", "bad"}
	case !reaches(b.speaker):
		return agentStanding{"partly cut", "!", "warn"}
	case a.Gossip == "alive":
		return agentIsWell
	case a.Gossip == "failed":
		return agentStanding{"seen as failed", "!", "bad"}
	case a.Gossip == "":
		return agentStanding{"not joined", "?", "warn"}
	default:
		return agentStanding{a.Gossip, "–", "warn"}
	}
}

func (b *board) agentsPerRow() int { return int((b.width - 12) / agentWidth) }

// agentsHeight is that of the rows of client agents.
func (b *board) agentsHeight() float64 {
	rows := (len(b.agents) + b.agentsPerRow() - 1) / b.agentsPerRow()
	return float64(min(rows, mostAgentRows)) * agentHeight
}

// drawAgents fills the rows that start at top. Of a crowd it draws those in trouble first, and counts the rest.
func (b *board) drawAgents(c *canvas, s *scene, top float64) {
	var unwell, well []trace.Agent
	for _, a := range b.agents {
		standing := b.standingOfAgent(s, a)
		if standing == agentIsWell {
			well = append(well, a)
		} else {
			unwell = append(unwell, a)
		}
		c.describe(strings.TrimSuffix(a.Agent+", client agent: "+standing.words+", "+listOf(a.Services), ", "))
	}
	drawn, perRow := b.agents, b.agentsPerRow()
	places := min(len(drawn), perRow*mostAgentRows)
	placeAt := func(i int) point {
		left := b.left + (b.width-float64(min(places, perRow))*agentWidth)/2
		return point{left + float64(i%perRow)*agentWidth + 14, top + (float64(i/perRow)+0.5)*agentHeight}
	}
	if len(drawn) > places {
		drawn = slices.Concat(unwell, well)[:places-1]
		rest := agentStanding{"all running", "+", "muted"}
		if len(unwell) > len(drawn) {
			rest = agentStanding{fmt.Sprint(len(unwell)-len(drawn), " not well"), "+", "warn"}
		}
		drawAgent(c, placeAt(len(drawn)), fmt.Sprint(len(b.agents)-len(drawn), " more"), rest)
	}
	for i, a := range drawn {
		standing := b.standingOfAgent(s, a)
		if standing == agentIsWell && len(a.Services) > 0 {
			standing.words = strings.Join(a.Services, ", ")
		}
		drawAgent(c, placeAt(i), a.Agent, standing)
	}
}

func drawAgent(c *canvas, at point, name string, standing agentStanding) {
	const room = agentWidth - 34
	drawAgentSquare(c, at, 9)
	c.text(at.x, at.y+4, font{size: 11, colour: standing.colour, anchor: "middle"}, standing.sign, 20)
	title := font{size: 11.5, bold: true}
	c.text(at.x+15, at.y-2, title, title.fitName(name, room), room)
	label := font{size: 11.5, colour: standing.colour}
	if standing.colour == agentIsWell.colour {
		label.colour = "muted"
	}
	c.text(at.x+15, at.y+11.5, label, standing.words, room)
}

func drawAgentSquare(c *canvas, at point, half float64) {
	c.rect(at.x-half, at.y-half, 2*half, 2*half, half/2.5, paint{fill: "card", stroke: "edge", weight: 1.5})
}
