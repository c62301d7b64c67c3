package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The summary tells this many of each thing, and counts the rest.
const (
	toldClusters = 3
	toldProblems = 3
	toldOfAKind  = 3
	// Of many leaderships, the first and the last few are told.
	toldFirstLeaders, toldLastLeaders = 2, 4
	maxProofs                         = 8
)

// narrator writes the summary of one cluster.
type narrator struct {
	*cluster
	report    *Report
	sentences []Sentence
	byKind    map[Kind][]*fact
	// told are the facts that a sentence has already told.
	told map[*fact]bool
}

func summarise(report *Report, clusters []*cluster) []Sentence {
	sentences := []Sentence{}
	for _, c := range clusters[:min(len(clusters), toldClusters)] {
		n := &narrator{cluster: c, report: report, byKind: map[Kind][]*fact{}, told: map[*fact]bool{}}
		for _, f := range c.facts {
			n.byKind[f.kind] = append(n.byKind[f.kind], f)
		}
		n.tellOverview()
		n.tellTermsRestart()
		n.tellLeaders()
		n.tellTrouble()
		n.tellChanges()
		n.tellCaveats()
		sentences = append(sentences, n.sentences...)
	}
	for _, text := range caveats(report) {
		sentences = append(sentences, Sentence{Text: text, Topic: "caveat"})
	}
	return sentences
}

// caveats are about the inputs as a whole.
func caveats(report *Report) (texts []string) {
	if len(report.Clusters) == 0 {
		texts = append(texts, "No log of an etcd or Consul member was found.")
	}
	// That there are several clusters is the last problem, and is always told.
	for i, problem := range report.Problems {
		if i < toldProblems || problem.Cause == "clusters" {
			texts = append(texts, problem.Text)
		} else if i == toldProblems {
			texts = append(texts, "There are more problems with the inputs.")
		}
	}
	for _, omitted := range report.Omitted {
		texts = append(texts, fmt.Sprintf("There are too many %s to show. "+
			"%s from %s to %s are left out, and count in nothing above.",
			omitted.What, count(omitted.Count, "line"), report.clock(omitted.From), report.clock(omitted.To)))
	}
	if lines := report.Lines; lines.NotUnderstood > 0 {
		texts = append(texts, fmt.Sprintf("Of %s, %s could not be understood.",
			count(lines.Read, "line"), strings.Fields(count(lines.NotUnderstood, "line"))[0]))
	}
	return texts
}

func (r *Report) local(micros int64) time.Time {
	return time.UnixMicro(micros + int64(r.Zone)*second).UTC()
}

// clock writes a time of day, with its date if the logs have more than one.
func (r *Report) clock(micros int64) string {
	if r.local(r.Start).Format(time.DateOnly) != r.local(r.End).Format(time.DateOnly) {
		return r.local(micros).Format("Jan 2 15:04:05")
	}
	return r.local(micros).Format(time.TimeOnly)
}

func (n *narrator) at(f *fact) string { return n.report.clock(f.time) }

func (n *narrator) say(topic, story, text string, proofs ...*fact) {
	sentence := Sentence{Text: text, Topic: topic, Cluster: n.Name, Story: story}
	for _, f := range proofs {
		if f != nil && len(sentence.Events) < maxProofs && !slices.Contains(sentence.Events, f.event) {
			sentence.Events = append(sentence.Events, f.event)
		}
	}
	n.sentences = append(n.sentences, sentence)
}

// who names the author of a fact.
func who(f *fact) string { return cmp.Or(f.member.Name, "an unknown member") }

// tellTermsRestart comes before the story, since that may then be two stories.
func (n *narrator) tellTermsRestart() {
	if f := n.termsRestart; f != nil {
		text := fmt.Sprintf("The terms begin again: the lines on term %d cannot all be of one history. ", f.term) +
			"The cluster was restored or made anew, or these are two with the same IDs. " +
			"So events are ordered by time alone."
		n.say("caveat", "drill-restore", text, f)
	}
}

func (n *narrator) tellOverview() {
	var versions []string
	for _, m := range n.members {
		if m.Version != "" && !slices.Contains(versions, m.Version) {
			versions = append(versions, m.Version)
		}
	}
	product, noun := "etcd", "member"
	if n.Product == consul {
		product, noun = "Consul", "server"
	}
	r, date := n.report, "Jan 2, 2006, at 15:04:05"
	if r.NoYear {
		date = "Jan 2 at 15:04:05"
	}
	zone := " UTC"
	if r.NoZone {
		zone = ", in a zone that they do not give"
	} else if r.Zone != 0 {
		zone += time.Unix(0, 0).In(time.FixedZone("", r.Zone)).Format("-07:00")
	}
	n.say("overview", "", fmt.Sprintf("The logs show %s of %s%s: %s. They cover %s from %s%s.",
		count(len(n.members), noun), product, optional(" %s", listOf(versions)), listOf(namesOf(n.members)),
		span(n.end-n.start), r.local(n.start).Format(date), zone))
}

func (n *narrator) tellCaveats() {
	var missing, unnamed []*member
	for _, m := range n.members {
		if len(m.segments) == 0 {
			missing = append(missing, m)
		}
		if m.Unnamed {
			unnamed = append(unnamed, m)
		}
	}
	n.tellClocks()
	if len(missing) > 0 {
		n.say("caveat", "", fmt.Sprintf("No log is known to be from %s, so only the others' lines tell of %s.",
			listOf(namesOf(missing)), pronoun(len(missing))))
	}
	if len(unnamed) > 0 {
		advice := "A member logs its name when it starts."
		if n.Product == consul && len(n.members) > 1 {
			advice = "So one server may be counted twice."
		}
		text := "No line gives a name for %s. %s"
		if slices.ContainsFunc(unnamed, func(m *member) bool { return m.mixed }) {
			text = "No name can be matched to %s, since several members' lines alternate in one file. %s"
			advice = "Give each member's log as a file of its own."
		}
		n.say("caveat", "", fmt.Sprintf(text, listOf(namesOf(unnamed)), advice))
	}
	if nobody := n.authors[len(n.authors)-1]; len(nobody.facts) > 0 {
		n.say("caveat", "", fmt.Sprintf("For %s, the lines do not say which member logged %s.",
			count(len(nobody.facts), "event"), pronoun(len(nobody.facts))), nobody.facts[0])
	}
}

func pronoun(n int) string {
	if n == 1 {
		return "it"
	}
	return "them"
}

func (n *narrator) tellClocks() {
	if drifts := n.byKind[ClockDrift]; len(drifts) > 0 {
		worst := slices.MaxFunc(drifts, byTook)
		n.say("caveat", "", fmt.Sprintf("At %s, %s.", n.at(worst), n.report.Events[worst.event].Says), worst)
	}
	if len(n.clocks) == 0 {
		return
	}
	d := n.clocks[0]
	text := fmt.Sprintf("Clocks disagree: that of %s is at least %s ahead of that of %s, "+
		"which logged an effect before its cause.",
		who(d.cause), span(d.atLeast), who(d.effect))
	if d.cause.member == d.effect.member {
		text = fmt.Sprintf("Clocks disagree: the times in the log of %s go back by %s.", who(d.cause), span(d.atLeast))
	}
	text += " Events are ordered by terms and votes, and their times are moved to fit, so spans are estimates."
	n.say("caveat", "", text, d.effect, d.cause)
}

func byTook(a, b *fact) int { return cmp.Compare(a.took, b.took) }
