package still

import (
	"fmt"
	"regexp"
	"slices"

	"raftarium/engine/trace"
)

const (
	columnWidth   = 76.0
	skipWidth     = 14.0
	progressWidth = 74.0
	mostRoomyRows = 7
)

var (
	termColours = []string{"ink", "muted", "accent", "warn", "good"}
	// A cell has room only for the last part of a key.
	folderPattern = regexp.MustCompile(` \S*/([^/*])`)
)

// grid is where one cluster's entries go.
type grid struct {
	indexes      []uint64
	lefts        []float64
	cell, height float64
}

func drawLogs(c *canvas, s *scene) {
	names := 64.0
	for _, m := range s.members {
		names = min(max(names, font{size: 13, bold: true}.width(m.name)+22), 170)
		if !m.up() {
			names = max(names, 92)
		}
	}
	for _, cluster := range s.clusters {
		drawLog(c, s, cluster, names)
		noteReleases(c, s.membersOf(cluster))
	}
	var keys []key
	for _, stage := range []string{"in memory", "stored", "committed", "applied", "differs"} {
		keys = append(keys, key{stage, func(at point) { c.rect(at.x-7, at.y-5.5, 14, 11, 3, paintOf(stage, "accent")) }})
	}
	c.legend(append(keys,
		key{"term", func(at point) { drawTerm(c, at.x-8, at.y-6, 2) }},
		key{"leader", func(at point) { c.text(at.x, at.y+4, font{size: 12, anchor: "middle"}, "★", 20) }},
		key{"match, as the leader knows it", func(at point) { c.rect(at.x, at.y-6, 3, 12, 1.5, paint{fill: "ink"}) }},
	)...)
}

func drawLog(c *canvas, s *scene, cluster trace.Cluster, names float64) {
	members := s.membersOf(cluster)
	speaker := spokesman(members)
	c.text(margin, c.y+14, font{size: 12, bold: true}, nameOf(cluster, members), inner)
	g := layOutGrid(s, members, margin+names, inner-names-progressWidth)
	heading := font{size: 11, mono: true, colour: "muted", anchor: "middle"}
	for i, index := range g.indexes {
		c.text(g.lefts[i]+g.cell/2, c.y+32, heading, fmt.Sprint(index), g.cell)
		if i > 0 && g.indexes[i-1] != index-1 {
			c.text(g.lefts[i]-2-skipWidth/2, c.y+32, heading, "…", skipWidth)
			c.line(paint{stroke: "edge", dash: "2 4"}, point{g.lefts[i] - 2 - skipWidth/2, c.y + 38},
				point{g.lefts[i] - 2 - skipWidth/2, c.y + 34 + float64(len(members))*(g.height+4)})
		}
	}
	figures := font{size: 10, mono: true, colour: "muted", anchor: "end"}
	if speaker.leads() && len(members) > 1 {
		c.text(width-margin-36, c.y+32, figures, "match", 36)
		c.text(width-margin, c.y+32, figures, "next", 36)
	}
	c.y += 38
	for _, m := range members {
		drawRowName(c, m, names, g.height)
		for i, index := range g.indexes {
			drawCell(c, s, m, index, g.lefts[i], g)
		}
		if progress, known := speaker.progress[m.name]; known && speaker.leads() {
			style, mark := figures, "edge"
			if progress.Match < speaker.log.Last {
				style.colour, style.bold, mark = "ink", true, "ink"
			}
			c.text(width-margin-36, c.y+g.height/2+3.5, style, fmt.Sprint(progress.Match), 44)
			c.text(width-margin, c.y+g.height/2+3.5, style, fmt.Sprint(progress.Next), 44)
			if i := slices.Index(g.indexes, progress.Match); i >= 0 {
				c.rect(g.lefts[i]+g.cell+0.5, c.y, 3, g.height, 1.5, paint{fill: mark})
			}
		}
		c.describe(fmt.Sprintf("%s (%s) has entries up to %d, committed up to %d and applied up to %d", m.name, m.state(), m.log.Last, m.log.Commit, m.log.Applied))
		c.y += g.height + 4
	}
	for _, m := range members {
		for _, index := range m.skipped {
			c.note(fmt.Sprintf("%s skipped entry %d: its store counts the entry as applied, and never had its effect.", m.name, index))
		}
	}
	c.y += 6
}

// layOutGrid shows the newest entries, but first those that differ and those where a log ends.
func layOutGrid(s *scene, members []*member, left, room float64) grid {
	columns := int(room / columnWidth)
	var odd, ends, indexes []uint64
	newest := uint64(1)
	for _, m := range members {
		odd, ends, newest = slices.Concat(odd, m.skipped, s.oddAt(m)), append(ends, m.log.Last), max(newest, m.log.Last)
	}
	add := func(index uint64, limit int) {
		if index > 0 && len(indexes) < limit && !slices.Contains(indexes, index) {
			indexes = append(indexes, index)
		}
	}
	for _, index := range slices.Concat([]uint64{newest}, odd, ends) {
		add(index, columns-2)
	}
	for index := newest; index > 0 && len(indexes) < columns; index-- {
		add(index, columns)
	}
	slices.Sort(indexes)
	var skips []float64
	skipped := 0.0
	for i, index := range indexes {
		if i > 0 && indexes[i-1] != index-1 {
			skipped += skipWidth
		}
		skips = append(skips, skipped)
	}
	pitch := (room - skipped) / float64(columns)
	g := grid{indexes: indexes, cell: pitch - 4, height: 32}
	for i := range indexes {
		g.lefts = append(g.lefts, left+float64(i)*pitch+skips[i])
	}
	if len(members) > mostRoomyRows {
		g.height = 20
	}
	return g
}

func drawRowName(c *canvas, m *member, room, height float64) {
	style, baseline := font{size: 13, bold: true}, c.y+height/2+4.5
	switch {
	case m.leads():
		c.text(margin, baseline, style, style.fitName(m.name, room-22)+" ★", room)
	case m.up():
		c.text(margin, baseline, style, style.fitName(m.name, room-6), room)
	default:
		style.colour, style.struck = "muted", true
		c.text(margin, baseline, style, style.fitName(m.name, room-50), room)
		c.text(margin+room-6, baseline, font{size: 10, colour: "muted", anchor: "end"}, m.state(), 48)
	}
}

func drawCell(c *canvas, s *scene, m *member, index uint64, x float64, g grid) {
	term, held := m.termAt(index)
	if !held {
		if index < m.log.First {
			c.rect(x, c.y, g.cell, g.height, 5, paint{fill: "sunken"})
			c.text(x+g.cell/2, c.y+g.height/2+3.5, font{size: 10.5, mono: true, colour: "muted", anchor: "middle"}, "snapshot", g.cell)
		}
		return
	}
	stage, label := stageOf(m.log, index), s.labels[entryID{m.process.Cluster, index, term}]
	style, room := font{size: 10.5, mono: true}, g.cell-6
	text := folderPattern.ReplaceAllString(label, " $1")
	switch {
	case slices.Contains(m.skipped, index):
		stage, text = "skipped", "skipped"
	case slices.Contains(s.oddAt(m), index):
		stage = "differs"
	}
	odd := stage == "skipped" || stage == "differs"
	if odd {
		style.colour, style.bold = "bad", true
	}
	box := paintOf(stage, termColours[term%uint64(len(termColours))])
	if stage == "applied" && !m.up() {
		box = paint{fill: "sunken", stroke: "edge"}
	}
	c.group(fmt.Sprintf("%s, entry %d, term %d: %s, %s", m.name, index, term, label, stage), func() {
		c.rect(x, c.y, g.cell, g.height, 5, box)
		at, mark := point{x + 4, c.y + 27}, point{x + g.cell - 8, c.y + 9}
		if g.height < 30 {
			taken := drawTerm(c, x+2, c.y+4, term)
			at, mark.y, room, style.size = point{x + taken + 4, c.y + 13.5}, c.y+10, room-taken, 9.5
			if odd {
				room -= 10
			}
		} else {
			drawTerm(c, x+3, c.y+3, term)
		}
		c.text(at.x, at.y, style, text, room)
		if odd {
			c.cross(mark, "bad")
		}
	})
}

// drawTerm returns the width of its badge.
func drawTerm(c *canvas, x, y float64, term uint64) float64 {
	style, text := font{size: 9.5, mono: true, bold: true, colour: "card"}, fmt.Sprint("t", term)
	reach := style.width(text) + 5
	c.rect(x, y, reach, 12, 3, paint{fill: termColours[term%uint64(len(termColours))]})
	c.text(x+2.5, y+9.5, style, text, reach)
	return reach
}

func stageOf(log trace.Log, index uint64) string {
	switch {
	case index <= log.Applied:
		return "applied"
	case index > log.Synced:
		return "in memory"
	case index <= log.Commit:
		return "committed"
	}
	return "stored"
}

func paintOf(stage, colour string) paint {
	switch stage {
	case "in memory":
		return paint{stroke: "edge", dash: "1 2"}
	case "stored":
		return paint{stroke: colour, dash: "4 3"}
	case "committed":
		return paint{stroke: colour}
	case "differs", "skipped":
		return paint{fill: "bad-soft", stroke: "bad", weight: 1.5}
	}
	return paint{fill: colour, stroke: colour, tint: true}
}
