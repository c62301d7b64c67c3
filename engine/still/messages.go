package still

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	// The diagram wraps into strips, like a score, up to about this height.
	mostDiagramHeight = 1000.0
	mostArrows        = 500
	mostPerStrip      = 120
	bandHalf          = 6.0
	rulerHeight       = 22.0
	mostLabelWidth    = 200.0
)

// diagram is what the strips share.
type diagram struct {
	*scene
	lanes       []string
	left, pitch float64
}

// strip is a stretch of time in which each gap is drawn by its logarithm. The order is true; lengths are not.
type strip struct {
	hops     []*hop
	instants []int64
	places   []float64
}

func drawMessages(c *canvas, s *scene) {
	// These only repeat an acknowledgement, and would double the arrows of every write.
	hops := slices.DeleteFunc(slices.Clone(s.hops), func(h *hop) bool { return h.message.Kind == "commit" && h.message.Answer && !h.caught })
	repeats, sent := len(s.hops)-len(hops), len(hops)
	hops = hops[max(len(hops)-mostArrows, 0):]
	hops = s.withFewAgents(hops)
	d := newDiagram(s, hops)
	fitting := max(int(mostDiagramHeight/(float64(len(d.lanes))*d.pitch+rulerHeight)), 1)
	if !s.stepwise {
		fitting = min(fitting, 2)
	}
	strips := d.wrap(hops, width-margin-d.left)
	if len(strips) > fitting && s.stepwise {
		// Crowding is worth it if it gets the whole step in.
		if crowded := d.wrap(hops, 2*(width-margin-d.left)); len(crowded) <= fitting {
			strips = crowded
		}
	}
	drawn := 0
	for _, st := range strips[max(len(strips)-fitting, 0):] {
		d.drawStrip(c, st)
		drawn += len(st.hops)
	}
	span := "in this step"
	if !s.stepwise {
		span = "so far"
	}
	if drawn == 0 {
		c.note("No messages " + span + ", other than those left out.")
	} else {
		c.note(count(drawn, "message") + ". Time runs to the right; the order is true, but gaps are not to scale.")
	}
	var omitted []string
	if earlier := sent - drawn + s.forgotten; earlier > 0 {
		omitted = append(omitted, count(earlier, "earlier message"))
	}
	if beats := countBetween(s.beats, s.from, s.now); beats > 0 {
		text := count(beats, "heartbeat message")
		if lost := countBetween(s.lostBeats, s.from, s.now); lost > 0 {
			text += fmt.Sprintf(" (%d lost)", lost)
		}
		omitted = append(omitted, text)
	}
	if repeats > 0 {
		omitted = append(omitted, count(repeats, "repeated acknowledgement"))
	}
	c.note("Left out " + span + ": " + listOf(append(omitted, "any watch or blocking query")) + ".")
	arrow := func(tone string) func(point) {
		return func(at point) {
			from, to := point{at.x - 8, at.y}, point{at.x + 9, at.y}
			c.line(paint{stroke: tone}, from, to)
			c.head(from, to, tone)
		}
	}
	c.legend(key{"request", arrow("accent")}, key{"answer", arrow("good")}, key{"refusal", arrow("bad")},
		key{"commit or leader check", arrow("muted")}, key{"lost or ignored", func(at point) { c.cross(at, "bad") }},
		key{"held", func(at point) { c.pause(at, "warn") }}, key{"on its way", func(at point) { c.circle(at, 3, paint{stroke: "accent"}) }})
}

// newDiagram gives lanes to the clients, to the client agents that have traffic, and to the members of each cluster
// that has. With no cluster and no traffic, one agent has a lane.
func newDiagram(s *scene, hops []*hop) *diagram {
	d, ends := &diagram{scene: s, left: margin + 40}, map[string]bool{}
	for _, h := range hops {
		ends[h.from], ends[h.to] = true, true
	}
	for _, end := range slices.Sorted(maps.Keys(ends)) {
		if strings.HasPrefix(end, clientLane) {
			d.lanes = append(d.lanes, end)
		}
	}
	for _, cluster := range s.datacenters() {
		for _, a := range s.agentsOf(cluster.Name) {
			if ends[a.Agent] || len(hops)+len(s.clusters)+len(d.lanes) == 0 {
				d.lanes = append(d.lanes, a.Agent)
			}
		}
		if len(hops) == 0 || slices.ContainsFunc(cluster.Members, func(name string) bool { return ends[name] }) {
			d.lanes = append(d.lanes, cluster.Members...)
		}
	}
	for _, lane := range d.lanes {
		d.left = max(d.left, margin+12+min(font{size: 12, bold: true}.width(strings.TrimPrefix(lane, clientLane)), 130))
	}
	d.pitch = min(max(math.Floor(380/float64(len(d.lanes))), 34), 56)
	return d
}

// wrap fills strips from the last message backwards. It breaks at a long lull, to keep an exchange whole.
func (d *diagram) wrap(hops []*hop, room float64) []strip {
	if len(hops) == 0 {
		return []strip{d.measure(nil, d.from, d.now)}
	}
	var strips []strip
	for until := d.now; len(hops) > 0; {
		start := len(hops) - 1
		for start > 0 && len(hops)-start < mostPerStrip && d.measure(hops[start-1:], hops[start-1].sent, until).length() <= room {
			start--
		}
		lull := func(at int) int64 { return hops[at].sent - hops[at-1].sent }
		for at, last := start, (start+len(hops))/2; start > 0 && at < last; at++ {
			if lull(at) > 2*lull(start) {
				start = at
			}
		}
		strips = append(strips, d.measure(hops[start:], hops[start].sent, until))
		hops, until = hops[:start], hops[start].sent
	}
	slices.Reverse(strips)
	return strips
}

func (d *diagram) measure(hops []*hop, from, until int64) strip {
	st := strip{hops: hops, instants: []int64{from, until}}
	for _, h := range hops {
		st.instants = append(st.instants, h.sent, min(h.lands, d.now))
	}
	for _, lane := range d.lanes {
		if m := d.members[lane]; m != nil {
			for _, p := range m.phases {
				if p.t > from && p.t < until {
					st.instants = append(st.instants, p.t)
				}
			}
		}
	}
	slices.Sort(st.instants)
	st.instants = slices.Compact(st.instants)
	x := 24.0
	for i, t := range st.instants {
		if i > 0 {
			x += math.Round(7*math.Log1p(float64(t-st.instants[i-1])/10)) + 1
		}
		st.places = append(st.places, x)
	}
	return st
}

func (st strip) length() float64 { return st.places[len(st.places)-1] + 24 }

func (d *diagram) drawStrip(c *canvas, st strip) {
	room, top := width-margin-d.left, c.y+rulerHeight+14
	x := func(t int64) float64 {
		at, _ := slices.BinarySearch(st.instants, t)
		return d.left + st.places[min(at, len(st.places)-1)]*room/st.length()
	}
	y := func(lane string) float64 { return top + float64(slices.Index(d.lanes, lane))*d.pitch }
	bottom := top + float64(len(d.lanes)-1)*d.pitch + 14

	c.rect(d.left, c.y, room, rulerHeight-4, 4, paint{fill: "page"})
	ruler, free := font{size: 10, colour: "muted"}, 0.0
	for _, t := range st.instants {
		text := fmt.Sprintf("%d.%04d s", t/1e6, t/100%1e4)
		if at := x(t); at >= free && at+ruler.width(text)+4 < width-margin {
			c.line(paint{stroke: "line"}, point{at, c.y}, point{at, bottom})
			c.text(at+4, c.y+12.5, ruler, text, 100)
			free = at + ruler.width(text) + 40
		}
	}
	for _, lane := range d.lanes {
		style := font{size: 12, bold: true}
		if m := d.members[lane]; m != nil {
			d.drawPhases(c, m, st, x, y(lane))
		} else {
			style = font{size: 11, colour: "muted"}
			c.line(paint{stroke: "edge"}, point{d.left, y(lane)}, point{width - margin, y(lane)})
		}
		c.text(margin, y(lane)+4, style, style.fitName(strings.TrimPrefix(lane, clientLane), d.left-margin-8), inner)
	}
	var labels []label
	for _, h := range st.hops {
		labels = append(labels, d.drawArrow(c, h, point{x(h.sent), y(h.from)}, point{x(min(h.lands, d.now)), y(h.to)}))
	}
	d.drawLabels(c, labels)
	c.y = bottom + 10
}

func (d *diagram) drawPhases(c *canvas, m *member, st strip, x func(int64) float64, y float64) {
	first, last := st.instants[0], st.instants[len(st.instants)-1]
	for i, p := range m.phases {
		left, right := d.left, width-margin
		if p.t > first {
			left = x(p.t)
		}
		if i+1 < len(m.phases) && m.phases[i+1].t <= last {
			right = x(m.phases[i+1].t)
			if m.phases[i+1].t <= first {
				continue
			}
		}
		if p.t > last || right-left < 2 {
			continue
		}
		band, style := paint{fill: "sunken"}, font{size: 9.5, colour: "muted"}
		text := fmt.Sprintf("%s · term %d", p.state, p.term)
		switch p.state {
		case "leader":
			band.fill, style.colour, style.bold = "accent-soft", "accent", true
		case "candidate", "pre-candidate":
			band, style.colour = paint{fill: "warn-soft", stroke: "warn", weight: 0.5}, "warn"
		case "follower":
		default:
			band, text = paint{fill: "card", stroke: "edge", dash: "3 3"}, p.state
		}
		c.rect(left, y-bandHalf, right-left-1, 2*bandHalf, 3, band)
		for _, wording := range []string{text, p.state} {
			if style.width(wording) <= right-left-6 {
				c.text(left+4, y+3.3, style, wording, inner)
				break
			}
		}
	}
}

// label is an arrow's text, and the places where it could stand.
type label struct {
	text, tone string
	spots      []point
}

func (d *diagram) drawArrow(c *canvas, h *hop, start, end point) label {
	down := math.Copysign(1, end.y-start.y)
	gaps := int(math.Round(math.Abs(end.y-start.y) / d.pitch))
	door := end.y - down*d.pitch/2
	start.y, end.y = start.y+down*bandHalf, end.y-down*(bandHalf+1)
	l, stroke, ending := label{text: h.label, tone: h.tone}, paint{weight: 1.1}, ""
	flying := h.lands > d.now
	switch {
	case flying:
		end.y, ending = door+down*6, ", on its way"
	case h.delivery == held:
		end.y, l.tone, stroke.dash, ending = end.y-down*6, "warn", "4 3", ", held"
	case h.delivery == lost:
		end.y, l.tone, ending = end.y-down*6, "bad", ", lost"
	case h.delivery == ignored:
		l.tone, ending = "bad", ", to no effect"
	case h.caught:
		l.tone, stroke.dash, ending = "warn", "4 3", ", held for a time"
		l.text += ", late"
	}
	stroke.stroke = l.tone
	c.group(fmt.Sprintf("%s → %s: %s%s", strings.TrimPrefix(h.from, clientLane), strings.TrimPrefix(h.to, clientLane), h.label, ending), func() {
		c.line(stroke, start, end)
		switch {
		case flying:
			c.circle(end, 3, paint{fill: "card", stroke: l.tone})
		case h.delivery == held:
			c.pause(end, l.tone)
		case h.delivery == delivered:
			c.head(start, end, l.tone)
		default:
			c.cross(end, l.tone)
		}
	})
	nudges := []float64{0}
	if d.pitch >= 44 {
		nudges = []float64{6, -6}
	}
	for _, nudge := range nudges {
		for gap := range gaps {
			y := door - down*(float64(gap)*d.pitch+nudge)
			l.spots = append(l.spots, point{start.x + (end.x-start.x)*(y-start.y)/(end.y-start.y), y})
		}
	}
	return l
}

// drawLabels gives each the first of its spots that is free, trouble first. One with none is left out.
func (d *diagram) drawLabels(c *canvas, labels []label) {
	type box struct {
		point
		half float64
	}
	var taken []box
	for _, tone := range []string{"bad", "warn", "accent", "good", "muted"} {
		style := font{size: 10, colour: tone, anchor: "middle"}
		for _, l := range labels {
			if l.tone != tone {
				continue
			}
			text := style.fit(l.text, mostLabelWidth)
			half := style.width(text)/2 + 1
			for _, spot := range l.spots {
				spot.x = min(max(spot.x, d.left+half), width-margin-half)
				if !slices.ContainsFunc(taken, func(b box) bool { return math.Abs(b.y-spot.y) < 11 && math.Abs(b.x-spot.x) < b.half+half }) {
					c.rect(spot.x-half, spot.y-5.5, 2*half, 11, 3, paint{fill: "card"})
					c.text(spot.x, spot.y+3.5, style, text, inner)
					taken = append(taken, box{spot, half})
					break
				}
			}
		}
	}
}
