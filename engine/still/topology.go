package still

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"raftarium/engine/trace"
)

const (
	// A cluster of up to this many sits on a ring, with every link drawn.
	mostMeshed = 7
	// A larger one has its leaders' links drawn, and its faulty ones if they are this few.
	mostFaultsDrawn = 40
	mostSideBySide  = 5
	boxGap          = 12.0
)

// board is one cluster's box.
type board struct {
	cluster            trace.Cluster
	members            []*member // those of a site are neighbours
	speaker            *member
	agents             []trace.Agent
	left, width, reach float64 // reach is the height of its ring
	radius             float64
	seats              []point
	stretched          bool // over more than one site
}

func drawTopology(c *canvas, s *scene) {
	all := s.datacenters()
	clusters := slices.DeleteFunc(slices.Clone(all), func(cluster trace.Cluster) bool { return !slices.Contains(s.chosen, cluster.Name) })
	if len(clusters) == 0 {
		clusters = all
	}
	perRow := min(len(clusters), 2)
	if slices.ContainsFunc(clusters, func(cluster trace.Cluster) bool { return len(cluster.Members) > mostSideBySide }) {
		perRow = 1
	}
	var shown []*member
	for row := range slices.Chunk(clusters, perRow) {
		var boards []*board
		height, each := 0.0, (inner+boxGap)/float64(perRow)
		for i, cluster := range row {
			b := seat(s, cluster, margin+float64(i)*each, each-boxGap, c.y)
			boards = append(boards, b)
			height = max(height, b.height())
			shown = append(shown, b.members...)
		}
		for _, b := range boards {
			b.draw(c, s, height)
		}
		c.y += height + boxGap
	}
	drawRoutes(c, s, clusters)
	noteReleases(c, shown)
	for _, sentence := range s.faultsAmong(shown) {
		c.note(sentence)
	}
	if hidden := len(all) - len(clusters); hidden > 0 {
		c.note("The story leaves out " + count(hidden, "other cluster") + " here.")
	}
	ring := func(state string) func(point) { return func(at point) { c.circle(at, 6, paintOfMember(state)) } }
	link := func(p paint) func(point) {
		return func(at point) { c.line(p, point{at.x - 8, at.y}, point{at.x + 8, at.y}) }
	}
	keys := []key{
		{"leader", ring("leader")}, {"follower", ring("follower")}, {"candidate", ring("candidate")},
		{"down", ring("stopped")}, {"differs", ring("odd")}, {"link", link(paint{stroke: "edge"})},
		{"cut", func(at point) { c.cross(at, "bad") }}, {"slow, lossy, one-way or held", link(faultyLink)},
	}
	if len(s.agents) > 0 {
		keys = append(keys, key{"client agent", func(at point) { drawAgentSquare(c, at, 6) }})
	}
	c.legend(keys...)
}

var faultyLink = paint{stroke: "warn", dash: "5 3", weight: 1.4}

func seat(s *scene, cluster trace.Cluster, left, room, top float64) *board {
	b := &board{cluster: cluster, left: left, width: room, radius: 24, agents: s.agentsOf(cluster.Name)}
	members := s.membersOf(cluster)
	for _, first := range members {
		for _, m := range members {
			if m.process.Site == first.process.Site && !slices.Contains(b.members, m) {
				b.members = append(b.members, m)
			}
		}
	}
	b.speaker = spokesman(members)
	b.stretched = slices.ContainsFunc(members, func(m *member) bool { return m.process.Site != b.speaker.process.Site })
	n := len(members)
	across, down := 60+13*float64(n), 34+12*float64(n)
	if room < inner {
		across = 66
	}
	rows := (n + 1) / 2
	for i := range n {
		// The seats are symmetrical about the middle, and none is at the bottom, so each label has a side.
		angle := 2 * math.Pi * (float64(i) + 0.5) / float64(n)
		at := point{-across * math.Sin(angle), down * math.Cos(angle)}
		if n > mostMeshed {
			// Two bowed columns leave each label a line of its own.
			row, side := rows-1-i, -1.0
			if i >= rows {
				row, side = i-rows, 1
			}
			at, b.radius = point{side * (110 + 60*math.Sin(math.Pi*float64(row)/float64(rows-1))), 52 * float64(row)}, 19
		}
		b.seats = append(b.seats, at)
	}
	highest, lowest := math.Inf(1), math.Inf(-1)
	for _, at := range b.seats {
		highest, lowest = min(highest, at.y), max(lowest, at.y)
	}
	for i, at := range b.seats {
		b.seats[i], b.reach = point{left + room/2 + math.Round(at.x), top + 46 + b.radius + math.Round(at.y-highest)}, math.Round(lowest-highest)
	}
	return b
}

func (b *board) height() float64 {
	if len(b.members) == 0 {
		return 42 + b.agentsHeight()
	}
	return b.reach + 2*b.radius + 66 + b.agentsHeight()
}

func (b *board) draw(c *canvas, s *scene, height float64) {
	c.rect(b.left, c.y, b.width, height, 9, paint{fill: "page", stroke: "line"})
	quorum := s.quorums[b.cluster.Name]
	verdict, colour := describeQuorum(quorum)
	if len(b.members) == 0 {
		verdict, colour = "✕ no server", "bad"
	}
	style := font{size: 11.5, colour: colour, anchor: "end"}
	c.text(b.left+b.width-12, c.y+21, style, verdict, b.width)
	title := nameOf(b.cluster, b.members)
	if site := b.speaker.process.Site; !b.stretched && site != "" && site != b.cluster.Name {
		title += " · site " + site
	}
	c.text(b.left+12, c.y+21, font{size: 12, bold: true}, title, b.width-30-style.width(verdict))
	c.describe(title + ": " + verdict)
	for i, m := range b.members {
		if !b.stretched || m.process.Site == "" {
			continue
		}
		c.circle(b.seats[i], b.radius+6, paint{fill: "line"})
		if i > 0 && b.members[i-1].process.Site == m.process.Site {
			c.line(paint{stroke: "line", weight: 2*b.radius + 12}, b.seats[i-1], b.seats[i])
		}
	}
	b.drawLinks(c, s)
	for i, m := range b.members {
		b.drawMember(c, m, b.seats[i], len(s.oddAt(m)) > 0, isCutOff(quorum, m.name))
	}
	b.drawAgents(c, s, c.y+height-b.agentsHeight()-8)
}

// isCutOff reports whether a partition has left a member in a group that is no majority.
func isCutOff(quorum trace.Quorum, name string) bool {
	return len(quorum.Groups) > 1 && slices.ContainsFunc(quorum.Groups, func(group trace.Group) bool {
		return len(group.Quorate) == 0 && slices.Contains(group.Members, name)
	})
}

func describeQuorum(quorum trace.Quorum) (verdict, colour string) {
	if quorum.Cluster == "" {
		return "quorum unknown", "muted"
	}
	voters, votes, quorate := len(quorum.Voters), 0, false
	if voters == 0 {
		return "no voters", "muted"
	}
	for _, group := range quorum.Groups {
		votes = max(votes, group.Votes)
		quorate = quorate || len(group.Quorate) > 0
	}
	verdict = fmt.Sprintf("%d of %d voters up, quorum is %d", quorum.Running, voters, quorum.Needed)
	if votes < quorum.Running {
		verdict = fmt.Sprintf("%d of %d voters in touch, quorum is %d", votes, voters, quorum.Needed)
	}
	if quorate {
		return "✓ " + verdict, "good"
	}
	return "✕ " + verdict, "bad"
}

func (b *board) removed(m *member) bool {
	peers := b.speaker.peers
	return m.process.Status == "stopped" && len(peers.Voters) > 0 && !slices.Contains(slices.Concat(peers.Voters, peers.Learners), m.name)
}

func (b *board) drawLinks(c *canvas, s *scene) {
	var pairs [][2]int
	faults := 0
	for i, m := range b.members {
		for j, other := range b.members[:i] {
			if b.removed(m) || b.removed(other) {
				continue
			}
			pairs = append(pairs, [2]int{i, j})
			if s.faulty(m.name, other.name) {
				faults++
			}
		}
	}
	for _, pair := range pairs {
		m, other, from, to := b.members[pair[0]], b.members[pair[1]], b.seats[pair[0]], b.seats[pair[1]]
		faulty := s.faulty(m.name, other.name)
		if len(b.members) > mostMeshed && !m.leads() && !other.leads() && (!faulty || faults > mostFaultsDrawn) {
			continue
		}
		way := b.route(from, to)
		switch {
		case s.cut(m.name, other.name):
			c.group(m.name+" and "+other.name+" are cut off from each other", func() {
				c.line(paint{stroke: "bad", dash: "2 4"}, way...)
				c.cross(way[len(way)/2], "bad")
			})
		case faulty:
			c.line(faultyLink, way...)
		default:
			c.line(paint{stroke: "edge"}, way...)
		}
	}
}

// route has its midpoint in the middle. Within a column it curves, to clear the members in between.
func (b *board) route(from, to point) []point {
	centre, middle := b.left+b.width/2, point{(from.x + to.x) / 2, (from.y + to.y) / 2}
	if len(b.members) <= mostMeshed || (from.x < centre) != (to.x < centre) {
		return []point{from, middle, to}
	}
	const pieces = 16
	bulge := math.Copysign(min(30+math.Abs(to.y-from.y)/5, 120), centre-from.x)
	var way []point
	for i := range pieces + 1 {
		share := float64(i) / pieces
		way = append(way, point{from.x + (to.x-from.x)*share + 4*bulge*share*(1-share), from.y + (to.y-from.y)*share})
	}
	return way
}

func paintOfMember(state string) paint {
	switch state {
	case "leader":
		return paint{fill: "accent", stroke: "accent"}
	case "follower":
		return paint{fill: "card", stroke: "edge", weight: 1.5}
	case "candidate", "pre-candidate":
		return paint{fill: "warn-soft", stroke: "warn", weight: 1.5}
	case "odd":
		return paint{stroke: "bad", weight: 2}
	}
	return paint{fill: "sunken", stroke: "edge", dash: "3 3"}
}

func (b *board) drawMember(c *canvas, m *member, at point, odd, cutOff bool) {
	standing, details := b.standingOf(m, cutOff)
	name, label := font{size: b.radius/2 + 1.5, bold: true, anchor: "middle"}, font{size: 11.5, colour: "muted"}
	term := font{size: 9.5, colour: "muted", anchor: "middle"}
	switch {
	case m.leads():
		standing, name.colour, term.colour, label.colour = "★ "+standing, "card", "card", "accent"
	case m.process.Status == "crashed":
		standing, label.colour = "✕ "+standing, "bad"
	}
	if odd {
		details, label.colour = append([]string{"✕ differs"}, details...), "bad"
		c.circle(at, b.radius+3, paintOfMember("odd"))
	}
	lines := []string{standing, strings.Join(details, " · ")}
	if b.stretched && m.process.Site != "" {
		lines = append(lines, "site "+m.process.Site)
	}
	if b.width == inner {
		lines = []string{standing, strings.Trim(strings.Join(lines[1:], " · "), " ·")}
	}
	c.describe(fmt.Sprintf("%s, term %d: %s", m.name, m.role.Term, strings.Join(append([]string{standing}, details...), ", ")))
	c.circle(at, b.radius, paintOfMember(m.state()))
	short := m.name
	if name.width(short) > 2*b.radius-6 {
		name.size = 10
	}
	if letters := []rune(short); name.width(short) > 2*b.radius-4 && len(letters) > 3 {
		short = "…" + strings.TrimLeft(string(letters[len(letters)-2:]), "-_.")
		if b.width == inner {
			lines = []string{strings.Trim(strings.Join(lines, " · "), " ·")}
		}
		lines = append([]string{m.name}, lines...)
	}
	c.text(at.x, at.y-0.5, name, short, 2*b.radius)
	c.text(at.x, at.y+11.5, term, fmt.Sprint("t", m.role.Term), 2*b.radius)

	gap := b.radius + 10
	if b.stretched {
		gap += 6
	}
	x := at.x + gap
	room := b.left + b.width - 6 - x
	if at.x < b.left+b.width/2-1 {
		x, label.anchor = at.x-gap, "end"
		room = x - b.left - 6
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	for i, line := range lines {
		if line == m.name {
			line = label.fitName(line, room)
		}
		c.text(x, at.y+4+(float64(i)-float64(len(lines)-1)/2)*13.5, label, line, room)
	}
}

func (b *board) standingOf(m *member, cutOff bool) (standing string, details []string) {
	standing, peers := m.state(), b.speaker.peers
	learner, counter := "learner", "rev"
	if b.cluster.Product == "consul" {
		learner, counter = "non-voter", "index"
	}
	switch {
	case b.removed(m):
		standing = "removed"
	case standing == "follower" && slices.Contains(peers.Learners, m.name):
		standing = learner
	case standing == "follower" && !slices.Contains(peers.Voters, m.name):
		standing = "not a peer"
	}
	switch {
	case cutOff:
		details = []string{"cut off"}
	case m.up():
		details = []string{fmt.Sprint(counter, " ", m.store.Revision)}
	case m.process.Panic != "":
		details = []string{"panic"}
	case m.process.Wiped:
		details = []string{"wiped"}
	}
	if m.process.Version != b.speaker.process.Version {
		details = append(details, m.process.Version)
	}
	return standing, details
}

// drawRoutes gives each replicator a line from its source to its destination.
func drawRoutes(c *canvas, s *scene, clusters []trace.Cluster) {
	const end = 230.0
	for _, r := range s.replicas {
		shown := func(name string) bool {
			return slices.ContainsFunc(clusters, func(cluster trace.Cluster) bool { return cluster.Name == name })
		}
		if !shown(r.Source) && !shown(r.Destination) {
			continue
		}
		state, stroke := "running", paint{stroke: "accent", weight: 1.4}
		if !r.Running {
			state, stroke = "stopped", paint{stroke: "muted", dash: "3 3"}
		}
		if slices.ContainsFunc(s.findings, func(f trace.Finding) bool { return f.Replica == r.Route && !f.Repaired }) {
			state, stroke.stroke = state+" · ✕ the copy differs", "bad"
		}
		source, destination := r.Source+" "+r.SourcePrefix, r.Destination+" "+r.DestinationPrefix
		for i, text := range []string{source, destination} {
			x := margin + float64(i)*(inner-end)
			c.rect(x, c.y+2, end, 26, 7, paint{fill: "page", stroke: "line"})
			c.text(x+end/2, c.y+19, font{size: 11, mono: true, anchor: "middle"}, text, end-12)
		}
		from, to := point{margin + end + 6, c.y + 20}, point{width - margin - end - 6, c.y + 20}
		c.line(stroke, from, to)
		c.head(from, to, stroke.stroke)
		c.text(width/2, c.y+13, font{size: 11.5, colour: stroke.stroke, anchor: "middle"}, r.Program+" · "+state, to.x-from.x)
		c.describe(fmt.Sprintf("%s copies %s to %s: %s", r.Program, source, destination, state))
		c.y += 34
	}
}
