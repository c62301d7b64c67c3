package inspect

import (
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/evidence"
	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/inspect/agreement"
	"raftarium/server/wire/inspection"
)

// The summary stays short, however much there is to tell.
const (
	maxListed    = 6
	maxSentences = 5
)

// narrator tells one cluster's data in plain words.
type narrator struct {
	*cluster
	facts    inspection.Cluster
	failures loggedFailures
	entries  shownEntries
}

func (n narrator) tell() (sentences []inspection.Sentence) {
	say := func(topic string, texts ...string) {
		for _, text := range texts[:min(len(texts), maxSentences)] {
			if text != "" {
				sentences = append(sentences, inspection.Sentence{Text: text, Topic: topic})
			}
		}
	}
	say("overview", n.overview())
	say("leader", n.leaders(), n.unprovedLeaders())
	say("trouble", n.alarms())
	if n.facts.Verdict == diverged {
		say("trouble", n.verdict())
	} else {
		say("overview", n.verdict())
	}
	if n.facts.Fork != 0 && n.facts.Diverged > 0 {
		say("trouble", n.fork())
	}
	for _, blame := range n.facts.Blamed[:min(len(n.facts.Blamed), maxSentences)] {
		sentences = append(sentences, n.blame(blame))
	}
	say("caveat", n.unblamed(), n.shifted())
	say("caveat", n.passedFailures()...)
	say("caveat", n.lags()...)
	say("caveat", n.unprovedKeys()...)
	for i := range sentences {
		sentences[i].Cluster = n.name
	}
	return sentences
}

// listSome writes the first items of a list that has total in all.
func listSome(items []string, total int) string {
	var shown []string
	for _, item := range items[:min(len(items), maxListed)] {
		shown = append(shown, outside.Brief(item))
	}
	if total > len(shown) {
		shown = append(shown, fmt.Sprintf("%d more", total-len(shown)))
	}
	return outside.List(shown)
}

func list(items []string) string { return listSome(items, len(items)) }

// verb takes the form for one subject, and the form for more.
func verb(subjects int, singular, plural string) string {
	if subjects == 1 {
		return singular
	}
	return plural
}

func (n narrator) overview() string {
	var read, missing []string
	for _, s := range n.sources {
		read = append(read, s.name)
	}
	for _, member := range n.facts.Members {
		if !member.Removed && !slices.Contains(read, member.Name) {
			missing = append(missing, member.Name)
		}
	}
	text := "Read the data of " + list(read) + "."
	if len(missing) > 0 {
		text += " There is no data folder of " + list(missing) + "."
	}
	return text
}

// unloggedElections are the terms with a leader that the logs do not name.
func (n narrator) unloggedElections() []inspection.Election {
	return slices.DeleteFunc(slices.Clone(n.facts.Elections), func(election inspection.Election) bool {
		isSame := func(leadership evidence.Leadership) bool { return leadership.Term == election.Term }
		return election.First == 0 || n.logged != nil && slices.ContainsFunc(n.logged.Leaders, isSame)
	})
}

func (n narrator) leaders() string {
	var wins []string
	for _, election := range n.unloggedElections() {
		if election.Leader != "" {
			wins = append(wins, fmt.Sprintf("%s won term %d", election.Leader, election.Term))
		}
	}
	if len(wins) == 0 {
		return ""
	}
	text := "The votes in the WALs show that " + outside.List(wins[max(len(wins)-maxListed, 0):])
	if len(wins) > maxListed {
		text += ", after " + outside.Count(len(wins)-maxListed, "earlier election")
	}
	return text + ". A WAL has no times."
}

func (n narrator) unprovedLeaders() string {
	var terms []string
	for _, election := range n.unloggedElections() {
		if election.Leader == "" {
			terms = append(terms, fmt.Sprint(election.Term))
		}
	}
	if len(terms) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s had a leader, but these WALs hold too few votes to prove who.",
		verb(len(terms), "Term", "Terms"), list(terms))
}

func (n narrator) alarms() string {
	var alarms []string
	for _, store := range n.facts.Stores {
		if store.Database != nil && store.Kind == "member" {
			alarms = append(alarms, store.Database.Alarms...)
		}
	}
	slices.Sort(alarms)
	alarms = slices.Compact(alarms)
	if len(alarms) == 0 {
		return ""
	}
	return verb(len(alarms), "An alarm is", "Alarms are") + " still raised: " + list(alarms) + "."
}

func (n narrator) verdict() string {
	pairs, count := n.result.Pairs, n.facts.Diverged
	var keys []string
	for _, difference := range n.facts.Differences[:min(len(n.facts.Differences), maxListed)] {
		keys = append(keys, difference.Key)
	}
	switch stepless := slices.IndexFunc(pairs, n.isOutOfStep); {
	case count > 0:
		return fmt.Sprintf("The data has diverged%s. %s %s by value: %s.",
			n.commonIndex(), outside.Count(count, "key"), verb(count, "differs", "differ"), listSome(keys, count))
	case n.facts.Fork != 0:
		return n.fork()
	case stepless >= 0:
		behind, ahead := n.compared[pairs[stepless].Behind], n.compared[pairs[stepless].Ahead]
		return fmt.Sprintf("%s and %s hold the same values, but at different revisions. "+
			"They have diverged, and no key's value shows it any more.", behind.name, ahead.name)
	case len(pairs) == 0:
		return "No keys were compared, since that takes two databases."
	case n.facts.Verdict == undecided:
		return "No key is proved to differ, but not all could be compared."
	case slices.ContainsFunc(pairs, func(pair *agreement.Pair) bool { return !pair.IsLevel }):
		return "The databases agree, as far as each has got."
	default:
		return "The databases agree on every key" + n.commonIndex() + "."
	}
}

func (n narrator) commonIndex() string {
	pairs := n.result.Pairs
	if slices.ContainsFunc(pairs, func(pair *agreement.Pair) bool { return pair.Basis != agreement.ByIndex }) {
		return ""
	}
	return fmt.Sprintf(" at applied index %d", n.stores[pairs[0].Behind].Index)
}

func (n narrator) forked() (names []string) {
	for _, s := range n.sources {
		if s.wal != nil && slices.Contains(n.log.Forked[:], s.wal) {
			names = append(names, s.name)
		}
	}
	return names
}

func (n narrator) fork() string {
	const text = "The log has forked: %s have committed different entries at index %d."
	return fmt.Sprintf(text, list(n.forked()), n.log.Fork)
}

func (n narrator) blame(blame inspection.Blame) inspection.Sentence {
	text := fmt.Sprintf("Entry %d, a %s, changed %s, and %s %s that change.", blame.Entry, blame.Kind,
		list(blame.Keys), list(blame.Lacking), verb(len(blame.Lacking), "lacks", "lack"))
	sentence := inspection.Sentence{Topic: "trouble", Index: blame.Entry, Term: blame.Term}
	entry := n.entries[entryID{blame.Entry, blame.Term}]
	for _, member := range blame.Lacking {
		if event, isLogged := n.failures[failure{member, entry.requestID}]; isLogged {
			text += " " + member + " logged that it failed to apply the entry."
			sentence.Events = append(sentence.Events, event)
		}
	}
	if blame.Kind == "transaction" && slices.ContainsFunc(entry.Steps, readsOldRevision) {
		sentence.Story = "etcd-18667"
	}
	sentence.Text = text
	return sentence
}

func readsOldRevision(step trace.Step) bool {
	return step.Kind != "if" && strings.HasPrefix(step.Text, "get ") && strings.Contains(step.Text, " @")
}

func (n narrator) unblamed() string {
	var keys []string
	for _, difference := range n.facts.Differences {
		if difference.Blamed == 0 {
			keys = append(keys, difference.Key)
		}
	}
	if len(keys) == 0 {
		return ""
	}
	if !slices.ContainsFunc(n.sources, func(s *source) bool { return s.wal != nil }) {
		return "Only a WAL can name the entries to blame. Give a member's data folder too."
	}
	return "No entry in these WALs accounts for " + list(keys) + "."
}

func (n narrator) shifted() string {
	most := 0
	for _, pair := range n.result.Pairs {
		most = max(most, pair.Shifted)
	}
	if most == 0 || n.facts.Diverged == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s in revision alone, as any key does that is written after a lost write.",
		outside.Count(most, "other key"), verb(most, "differs", "differ"))
}

// lags sets each store that is behind against the one that is furthest on. Members that were compared with the same
// store by its entries share a sentence, since all but one may be behind after a kill under writes.
func (n narrator) lags() (texts []string) {
	behinds := map[*source][]*source{}
	for place, s := range n.compared {
		var widest *agreement.Pair
		for _, pair := range n.result.Pairs {
			isWider := widest == nil || n.stores[pair.Ahead].Index > n.stores[widest.Ahead].Index
			if pair.Behind == place && !pair.IsLevel && isWider {
				widest = pair
			}
		}
		if widest == nil {
			continue
		}
		ahead := n.compared[widest.Ahead]
		switch {
		case widest.Basis == agreement.ByRevision:
			texts = append(texts, lagByRevision(s, ahead))
		case s.isMember:
			behinds[ahead] = append(behinds[ahead], s)
		default:
			texts = append(texts, lagByEntries([]*source{s}, ahead))
		}
	}
	for _, ahead := range n.compared {
		if len(behinds[ahead]) > 0 {
			texts = append(texts, lagByEntries(behinds[ahead], ahead))
		}
	}
	return texts
}

func lagByRevision(behind, ahead *source) string {
	return fmt.Sprintf("%s is at revision %d, and %s at %d. No WAL has all the entries between, "+
		"so they were compared at revision %[2]d, and not at an applied index.",
		behind.name, behind.db.Revision, ahead.name, ahead.db.Revision)
}

func lagByEntries(behinds []*source, ahead *source) string {
	var names, withEntries []string
	least, most := behinds[0].db.Index, behinds[0].db.Index
	for _, s := range behinds {
		names = append(names, s.name)
		least, most = min(least, s.db.Index), max(most, s.db.Index)
		if s.wal != nil && s.wal.Log.Last() >= ahead.db.Index {
			withEntries = append(withEntries, s.name)
		}
	}
	applied := fmt.Sprint("entry ", least)
	if least < most {
		applied = fmt.Sprintf("up to entries between %d and %d", least, most)
	}
	text := fmt.Sprintf("%s %s behind, which alone is no divergence: %s applied %s, and %s entry %d. "+
		"Keys that the entries between may write were compared with the history of %[5]s.",
		list(names), verb(len(names), "is", "are"), verb(len(names), "it has", "they have"), applied,
		ahead.name, ahead.db.Index)
	switch {
	case len(withEntries) == 1:
		text += " The WAL of " + withEntries[0] + " has those entries. " +
			"Its data cannot tell whether it stopped first, or applied them and wrote nothing."
	case len(withEntries) > 1:
		text += " The WALs of " + list(withEntries) + " have those entries. " +
			"The data cannot tell whether each stopped first, or applied them and wrote nothing."
	}
	return text
}

func (n narrator) passedFailures() (texts []string) {
	for _, s := range n.compared {
		if s.hasPassedFailure {
			texts = append(texts, fmt.Sprintf("%s counts as having applied entry %d, because its log says that the entry "+
				"failed there. Its database does not record that, so a restart would apply it again.", s.name, s.db.Index))
		}
	}
	return texts
}

// unprovedKeys has one sentence for each store that is behind, however many are ahead of it.
func (n narrator) unprovedKeys() (texts []string) {
	for place, s := range n.compared {
		var aheads []string
		var counts []int
		for _, pair := range n.result.Pairs {
			if pair.Behind == place && pair.Unproved > 0 {
				aheads, counts = append(aheads, n.compared[pair.Ahead].name), append(counts, pair.Unproved)
			}
		}
		if len(aheads) == 0 {
			continue
		}
		keys := outside.Count(slices.Max(counts), "key")
		if slices.Min(counts) < slices.Max(counts) {
			keys = "Up to " + keys
		}
		const text = "%s of %s could not be compared with %s, which %s compacted the history that would tell."
		texts = append(texts, fmt.Sprintf(text, keys, s.name, list(aheads), verb(len(aheads), "has", "have")))
	}
	return texts
}
