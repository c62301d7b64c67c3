package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const maxClusters = 50

// analyse turns what was read into the report. Each step needs the one before.
func (r *Reader) analyse() *Report {
	report := &Report{
		Summary: []Sentence{}, Clusters: []Cluster{}, Events: []Event{}, Omitted: []Omission{}, Inputs: []Input{},
		Problems: append([]Problem{}, r.problems...), Values: r.options.Values,
	}
	for _, input := range r.inputs {
		report.Inputs = append(report.Inputs, *input)
		report.Lines.Read += input.Lines.Read
		report.Lines.NotUnderstood += input.Lines.NotUnderstood
	}
	segments := r.gather(report)
	clusters := groupSegments(segments)
	if len(clusters) > maxClusters {
		text := fmt.Sprintf("The logs are of over %d clusters. The rest are left out.", maxClusters)
		report.Problems = append(report.Problems, Problem{Input: -1, Cause: "limit", Text: text})
		clusters = clusters[:maxClusters]
	}
	for _, c := range clusters {
		c.identifyMembers(r.names)
	}
	clusters = slices.DeleteFunc(clusters, func(c *cluster) bool { return len(c.members) == 0 })
	nameClusters(clusters)
	for _, g := range r.gaps.kept {
		// A gap before a preamble has become one between two segments.
		if m := g.segment.member; m != nil && g.to.line <= g.segment.last.line {
			m.gaps = append(m.gaps, g)
		}
	}
	var all []*fact
	for _, c := range clusters {
		c.omitted = r.facts.omitted[changes]
		c.joinSegments()
		c.order()
		c.findSilences()
		c.findLeaders()
		all = append(all, c.facts...)
	}
	slices.SortStableFunc(all, byTime)
	for i, f := range all {
		f.event = i
		report.Events = append(report.Events, f.export())
	}
	for i, c := range clusters {
		report.Clusters = append(report.Clusters, c.export())
		if i == 0 || c.start < report.Start {
			report.Start = c.start
		}
		report.End = max(report.End, c.end)
	}
	if len(clusters) > 1 {
		report.Problems = append(report.Problems, Problem{
			Input: -1, Cause: "clusters", Text: describeClusters(clusters),
		})
	}
	report.Summary = summarise(report, clusters)
	return report
}

func byTime(a, b *fact) int { return cmp.Compare(a.time, b.time) }

// firstFrom is the index of the first of the facts that is at a time or later.
func firstFrom(facts []*fact, time int64) int {
	at, _ := slices.BinarySearchFunc(facts, time, func(f *fact, t int64) int { return cmp.Compare(f.time, t) })
	return at
}

// gather gives each segment its facts, and every time a year. It returns the segments in order of time.
func (r *Reader) gather(report *Report) []*segment {
	for _, facts := range r.facts.kept {
		for _, f := range facts {
			f.segment.facts = append(f.segment.facts, f)
		}
	}
	dated := slices.IndexFunc(r.segments, func(s *segment) bool { return s.first.time > 0 })
	near := time.Date(assumedYear, time.July, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	if dated >= 0 {
		near = r.segments[dated].first.time
	}
	report.NoYear, report.NoZone = dated < 0 && len(r.segments) > 0, len(r.segments) > 0
	zones := map[int]bool{}
	for _, s := range r.segments {
		s.date(near)
		if s.zoned {
			report.NoZone, report.Zone, zones[s.zone] = false, s.zone, true
		}
	}
	if len(zones) > 1 {
		report.Zone = 0
	}
	for i := range r.gaps.kept {
		g := &r.gaps.kept[i]
		giveYear(g.segment.first.time, &g.from.time, &g.to.time)
	}
	for i := range r.facts.omitted {
		if omitted := &r.facts.omitted[i]; omitted.Count > 0 {
			giveYear(near, &omitted.From, &omitted.To)
			report.Omitted = append(report.Omitted, *omitted)
		}
	}
	segments := slices.Clone(r.segments)
	slices.SortStableFunc(segments, func(a, b *segment) int {
		return cmp.Or(cmp.Compare(a.begins(), b.begins()), cmp.Compare(b.last.time, a.last.time))
	})
	return segments
}

func giveYear(near int64, times ...*int64) {
	for _, t := range times {
		if *t < 0 {
			*t = nearYear(*t, near)
		}
	}
}

// date puts the segment's facts in the order of their lines, and gives a year or a time to those that have none.
func (s *segment) date(near int64) {
	giveYear(near, &s.first.time)
	if s.first.line == 0 {
		s.first.time, s.last.time = near, near
	}
	giveYear(s.first.time, &s.last.time, &s.firstExact, &s.endedAt)
	slices.SortStableFunc(s.facts, func(a, b *fact) int { return cmp.Or(a.input-b.input, a.line-b.line) })
	for _, f := range s.facts {
		if f.time == 0 {
			f.time, f.until, f.logged = s.first.time, s.first.time, s.first.time
		}
		giveYear(s.first.time, &f.time, &f.until, &f.logged, &f.written)
	}
}

// begins orders the pieces of a log, even one whose first lines have only whole seconds.
func (s *segment) begins() int64 {
	if s.firstExact == 0 {
		return s.first.time + second - 1
	}
	return min(s.firstExact, s.first.time+second)
}

func (f *fact) export() Event {
	c := f.segment.group
	e := Event{
		Kind: f.kind, Time: f.time, Coarse: f.precision >= second, Cluster: c.Name, Member: f.member.Name,
		Term: f.term, Index: f.index, Took: f.took, Detail: f.detail, Keys: f.keys,
		Voters: c.namesOf(f.voters), Learners: c.namesOf(f.learners),
		Input: f.input, Line: f.line, Text: f.text,
	}
	if f.logged != f.time {
		e.Logged = f.logged
	}
	if f.count > 1 {
		e.Count, e.Until = f.count, max(f.until, f.time)
	}
	if f.other != nil {
		e.Peer = f.other.Name
	}
	e.Says = e.describe()
	return e
}

func (c *cluster) namesOf(ids string) (names []string) {
	for id := range strings.FieldsSeq(ids) {
		if m := c.find(identity{id: id}); m != nil {
			names = append(names, m.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (c *cluster) export() Cluster {
	out := c.Cluster
	out.Members, out.Leaders, out.Silences, out.Clocks = []Member{}, []Leadership{}, []Silence{}, []Disagreement{}
	for _, m := range c.members {
		out.Members = append(out.Members, m.Member)
	}
	for _, l := range c.leaders {
		leadership := Leadership{
			Term: l.term, Leader: l.leader.Name, Event: l.first.event, From: l.first.time, Won: l.won(), To: l.to,
			End: l.end,
		}
		if l.end != "" {
			leadership.EndEvent = l.ending.event
		}
		out.Leaders = append(out.Leaders, leadership)
	}
	for _, s := range c.silences {
		silence := Silence{
			Member: s.fact.member.Name, From: s.from, To: s.to, Event: s.fact.event, Witness: -1, Ended: s.ended,
		}
		if s.witness != nil {
			silence.Witness = s.witness.event
		}
		out.Silences = append(out.Silences, silence)
	}
	for _, d := range c.clocks {
		out.Clocks = append(out.Clocks, Disagreement{
			Ahead: d.cause.member.Name, Behind: d.effect.member.Name, AtLeast: d.atLeast,
			Cause: d.cause.event, Effect: d.effect.event,
		})
	}
	return out
}
