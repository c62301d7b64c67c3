package quiz

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/record"
)

// mostScheduled is how many scheduled commands a question quotes.
const mostScheduled = 3

func names(members []*member) []string {
	var all []string
	for _, m := range members {
		all = append(all, m.name)
	}
	return all
}

// subject writes a list with its verb, as "m1 is" or "m1 and m2 are".
func subject(names []string, singular, plural string) string {
	if len(names) == 1 {
		return names[0] + " " + singular
	}
	return record.List(names) + " " + plural
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(filter(all, func(sentence string) bool { return sentence != "" }), " ")
}

// code writes any text as a Markdown code span, so that a key or a value is never read as markup.
func code(text string) string {
	text = strings.ReplaceAll(text, "\n", " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

func seconds(d time.Duration) string {
	return strconv.FormatFloat(float64(d.Milliseconds())/1000, 'f', -1, 64)
}

// situation gives in words what the picture shows of a cluster, apart from its logs.
func (s *state) situation(c *cluster) string {
	var facts []string
	if len(s.clusters) > 1 {
		facts = append(facts, "This is about "+c.Name+".")
	}
	for _, m := range filter(c.members, (*member).leads) {
		facts = append(facts, fmt.Sprintf("%s leads term %d.", m.name, m.role.Term))
	}
	if c.leader() == nil {
		facts = append(facts, "No member leads.")
	}
	state := func(singular, plural string, test func(*member) bool) {
		if members := filter(c.members, test); len(members) > 0 {
			facts = append(facts, subject(names(members), singular, plural)+".")
		}
	}
	state("has started an election", "have started elections", func(m *member) bool {
		return m.running() && m.role.Role == "candidate"
	})
	state("has no vote", "have no vote", func(m *member) bool { return m.isUp() && !m.votes() })
	state("is down", "are down", func(m *member) bool { return !m.isUp() && m.votes() })
	state("is paused", "are paused", func(m *member) bool { return m.isUp() && !m.running() })
	state("has a slow disk", "have slow disks", func(m *member) bool { return s.hasFault(poorDisk, m) })
	state("has a trap set", "have traps set", func(m *member) bool { return s.hasFault(trapSet, m) })
	return sentences(append(facts, s.network(c))...)
}

func (s *state) network(c *cluster) string {
	has := func(kind faultKind) bool {
		return slices.ContainsFunc(c.members, func(m *member) bool { return s.hasFault(kind, m) })
	}
	var facts []string
	if groups := c.quorum.Groups; len(groups) > 1 {
		var sides []string
		for _, group := range groups {
			sides = append(sides, "("+strings.Join(group.Members, ", ")+")")
		}
		facts = append(facts, "The network is split into "+record.List(sides)+".")
	} else if has(cutLink) {
		facts = append(facts, "Some links are cut.")
	}
	if has(poorLink) {
		facts = append(facts, "Some links are slow or unreliable.")
	}
	if has(messageRule) {
		facts = append(facts, "Some messages are being held or dropped.")
	}
	return sentences(facts...)
}

func scheduledNote(commands []string) string {
	var quoted []string
	for _, command := range firstFew(commands, mostScheduled) {
		quoted = append(quoted, code(record.Brief(command)))
	}
	if more := len(commands) - len(quoted); more > 0 {
		quoted = append(quoted, record.Count(more, "more command"))
	}
	return subject(quoted, "is", "are") + " due to run meanwhile."
}

// share writes a number of voters beside the number that makes a majority.
func share(c *cluster, count int) string {
	if count == c.quorum.Needed {
		return fmt.Sprintf("%d of %d, a majority", count, len(c.quorum.Voters))
	}
	return fmt.Sprintf("%d of %d, and a majority is %d", count, len(c.quorum.Voters), c.quorum.Needed)
}

// noMajority says that a member has none, if that is so.
func noMajority(m *member) string {
	group := m.group()
	switch {
	case !m.running():
		return m.name + " is no longer running."
	case m.hasMajority():
		return ""
	case !m.votes():
		return m.name + " is not one of the voters, and reaches no majority of them."
	case len(group.Members) == 1:
		return fmt.Sprintf("%s reaches no other member, and a majority is %d.", m.name, m.cluster.quorum.Needed)
	default:
		return fmt.Sprintf("Only %s are in touch. Their votes are %s.",
			record.List(group.Members), share(m.cluster, group.Votes))
	}
}

// whoHolds says which voters have an entry in their logs.
func whoHolds(c *cluster, e *entry) string {
	holders := names(c.holders(e))
	switch {
	case len(holders) == 0:
		return "No voter holds it."
	case len(holders) < c.quorum.Needed:
		return fmt.Sprintf("Only %s it: %s.", subject(holders, "holds", "hold"), share(c, len(holders)))
	default:
		return fmt.Sprintf("%s it: %s.", subject(holders, "holds", "hold"), share(c, len(holders)))
	}
}

func contentOf(e *entry) string {
	if e.Kind == "transaction" {
		return "a transaction"
	}
	return code(e.Text)
}

// nameOf writes an entry's index and content, and its term if a member has another entry at that index.
func nameOf(c *cluster, e *entry) string {
	content := contentOf(e)
	if slices.ContainsFunc(c.members, func(m *member) bool { return m.termAt(e.Index) != 0 && !m.holds(e) }) {
		return fmt.Sprintf("entry %d of term %d (%s)", e.Index, e.Term, content)
	}
	return fmt.Sprintf("entry %d (%s)", e.Index, content)
}

// failure says what the client of a request that did not succeed was left with.
func failure(r *request) string {
	if r.reply.GaveUp {
		return fmt.Sprintf("The client gave up after %s s.", seconds((r.ended - r.sent).Round(100*time.Millisecond)))
	}
	return "The client was told " + code(r.reply.Error) + "."
}
