package quiz

import (
	"cmp"
	"fmt"
	"slices"
)

const mostSurvivors = 4

// The answers to whether an entry survives.
const (
	survives = iota
	isLost
	depends
)

// entriesToAsk returns the latest uncommitted write that a voter holds, and the latest committed one.
func entriesToAsk(c *cluster) (entries []*entry) {
	for _, committed := range []bool{false, true} {
		e := findLast(c.writes, func(e *entry) bool {
			isInLog := func(m *member) bool { return m.votes() && m.termAt(e.Index) == e.Term }
			return e.committed == committed && slices.ContainsFunc(c.members, isInLog)
		})
		if e != nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// committedProbes ask whether an entry is committed. The trace states that, so a play can only confirm it.
func committedProbes(e *examiner, c *cluster) (probes []probe) {
	for _, asked := range entriesToAsk(c) {
		probes = append(probes, func() *Question { return askCommitted(e, c, asked) })
	}
	return probes
}

func askCommitted(e *examiner, c *cluster, asked *entry) *Question {
	id, holders := asked.id(), c.holders(asked)
	q := Question{
		Kind: "committed", Entry: &id, Members: names(holders),
		Text: fmt.Sprintf("%s entry %d, of term %d (%s). Is it committed now?",
			subject(names(holders), "holds", "hold"), id.Index, id.Term, contentOf(asked)),
		Options: []string{"Yes", "No"}, Answer: yesOrNo(asked.committed), Explanation: explainCommitted(c, asked),
	}
	switch {
	case asked.committed != (len(holders) >= c.quorum.Needed):
		q.Interest = surprising + 1
	case len(holders) < len(c.quorum.Voters):
		q.Interest = telling
	default:
		// Every voter holds it and it is committed, which would be a dull first question.
		return nil
	}
	// Only etcd has a command that prints a commit index.
	witnesses := filter(holders, (*member).running)
	if c.isConsul() || len(witnesses) == 0 {
		return e.finish(q, c)
	}
	witness := slices.MaxFunc(witnesses, func(a, b *member) int { return cmp.Compare(a.log.Commit, b.log.Commit) })
	t := e.play(fmt.Sprintf("etcdctl --endpoints=%s endpoint status -w fields | grep RaftIndex", witness.name))
	// The command takes a moment, in which the commit index may move on.
	confirms := t != nil && t.Exchanges[len(t.Exchanges)-1].Status == 0 &&
		t.members[witness.name].log.Commit == witness.log.Commit &&
		asked.committed == (witness.log.Commit >= asked.Index)
	if !confirms {
		return e.finish(q, c)
	}
	t.Caption = fmt.Sprintf("%s knows of commits up to entry %d.", witness.name, witness.log.Commit)
	q.Explanation += fmt.Sprintf(" %s knows of commits up to entry %d, which it prints as `RaftIndex`.",
		witness.name, witness.log.Commit)
	return e.finish(q, c, t)
}

func explainCommitted(c *cluster, e *entry) string {
	holders := c.holders(e)
	switch {
	case e.committed:
		var unaware string
		if behind := filter(holders, func(m *member) bool { return m.log.Commit < e.Index }); len(behind) > 0 {
			unaware = subject(names(behind), "holds it and does", "hold it and do") + " not know that."
		}
		return sentences(howCommitted(c, e), unaware)
	case len(holders) < c.quorum.Needed:
		return whoHolds(c, e)
	case e.uncounted:
		return whoHolds(c, e) +
			" But it is from an earlier term, and a leader counts only copies of its own term's entries."
	default:
		return whoHolds(c, e) + " But it is committed only when a leader has counted those copies, and none has."
	}
}

// survivalProbes ask what becomes of an entry if every member crashes, and only some come back. A member that
// has just started follows no leader, so whoever stands first gets a real election.
func survivalProbes(e *examiner, c *cluster) (probes []probe) {
	for _, asked := range entriesToAsk(c) {
		voters := filter(c.members, func(m *member) bool { return m.votes() && !m.process.Wiped })
		holders := filter(voters, func(m *member) bool { return m.holds(asked) })
		if len(holders) == 0 {
			continue
		}
		// As few holders come back as can, but at least one. The entry's own leader is the last choice.
		holders = preferring(holders, func(m *member) bool { return m.name != asked.Leader })
		others := filter(voters, func(m *member) bool { return !m.holds(asked) })
		chosen := slices.Concat(holders[:1], others, holders[1:])
		// In a bare majority every vote counts. With one more, the members that lack the entry can outvote its holder.
		sizes := []int{c.quorum.Needed}
		if len(others) >= c.quorum.Needed {
			sizes = slices.Insert(sizes, 0, c.quorum.Needed+1)
		}
		for _, size := range filter(sizes, func(size int) bool { return size <= min(len(voters), mostSurvivors) }) {
			survivors := filter(voters, func(m *member) bool { return slices.Contains(chosen[:size], m) })
			probes = append(probes, func() *Question { return askSurvival(e, asked, survivors) })
		}
	}
	return probes
}

func askSurvival(e *examiner, asked *entry, survivors []*member) *Question {
	c, id := survivors[0].cluster, asked.id()
	var kept, lost []*trial
	for _, first := range survivors {
		t := e.play(survivalCommands(e.present, asked, survivors, first)...)
		if t == nil {
			return nil
		}
		if key := tellingKey(c, asked); key != "" {
			if read := t.answered(first, "get "+key); read == nil || !read.succeeded() {
				return nil
			}
		}
		// Until a leader has committed an entry of its own term, the fate of earlier ones is open.
		leader := t.cluster(c.Name).leader()
		if leader == nil || leader.termAt(leader.log.Commit) != leader.role.Term || asked.Index < leader.log.First {
			return nil
		}
		t.Label, t.Outcome = first.name+" tries first", explainSurvival(t, first, leader, asked)
		if leader.holds(asked) {
			t.Caption = fmt.Sprintf("%s leads, and entry %d of term %d has survived.", leader.name, id.Index, id.Term)
			kept = append(kept, t)
		} else {
			t.Caption = fmt.Sprintf("%s leads, and entry %d of term %d is lost.", leader.name, id.Index, id.Term)
			lost = append(lost, t)
		}
	}
	// A server in dev mode forgets everything. The trace does not say that it is one, so the loss cannot be explained.
	if c.isConsul() && len(c.quorum.Voters) == 1 && asked.committed && len(lost) > 0 {
		return nil
	}
	var mended string
	if len(e.present.faults) > 0 {
		mended = ", with every fault mended"
	}
	q := Question{
		Kind: "survival", Entry: &id, Members: names(survivors), Interest: telling,
		Text: fmt.Sprintf("Every member crashes now, and only %s again%s. Does %s survive?",
			subject(names(survivors), "starts", "start"), mended, nameOf(c, asked)),
		Options: []string{
			survives: "Yes, whoever starts the first election",
			isLost:   "No, whoever starts it",
			depends:  "It depends on who starts it",
		},
		Explanation: "It was not committed. " + whoHolds(c, asked),
	}
	if asked.committed {
		q.Explanation = "It was committed. " + whoHolds(c, asked)
	}
	switch {
	case len(kept) > 0 && len(lost) > 0:
		q.Answer, q.Interest = depends, surprising+1
	case len(lost) > 0:
		q.Answer, q.Interest = isLost, telling+1
	case slices.ContainsFunc(survivors, func(m *member) bool { return !m.holds(asked) }):
		q.Answer, q.Interest = survives, surprising
	default:
		q.Answer, q.Interest = survives, routine+1
	}
	if len(survivors) == 1 {
		q.Options = []string{survives: "Yes", isLost: "No"}
	}
	return e.finish(q, c, append(lost, kept...)...)
}

func survivalCommands(present *state, asked *entry, survivors []*member, first *member) (commands []string) {
	if up := filter(first.cluster.members, (*member).isUp); len(up) > 0 {
		commands = append(commands, sim("crash", up...))
	}
	if len(present.faults) > 0 {
		commands = append(commands, "sim heal")
	}
	commands = append(commands, sim("start", survivors...))
	// A sole voter needs no timer to elect itself.
	if len(first.cluster.quorum.Voters) > 1 {
		commands = append(commands, sim("timeout", first))
	}
	commands = append(commands, sleep(timeoutsToSettle*first.electionTimeout()))
	if key := tellingKey(first.cluster, asked); key != "" {
		commands = append(commands, get(first, key, checkedRead))
	}
	return commands
}

// tellingKey is the entry's key, if a read of it shows whether the entry is there. It does not if another entry could
// have given the key that value, or a later one.
func tellingKey(c *cluster, e *entry) string {
	isRival := func(other *entry) bool {
		return other != e && other.Label == e.Label && (other.Text == e.Text || other.Index >= e.Index)
	}
	if c.loaded || slices.ContainsFunc(c.writes, isRival) {
		return ""
	}
	return e.key()
}

func explainSurvival(t *trial, first, leader *member, asked *entry) string {
	election := "It wins."
	if leader.name != first.name {
		election = sentences(explainRefusals(t, first), fmt.Sprintf("In the end %s leads.", leader.name))
	}
	if leader.holds(asked) {
		return election + " Its log has the entry, which survives and is committed."
	}
	return election + " Its log lacks the entry, which is lost."
}
