package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/inspect/agreement"
	"raftarium/server/wire/inspection"
)

const (
	// The key table has this many of the keys that differ, and then those that were written last.
	maxTableDifferences = 1000
	maxDiagnosedKeys    = 100
)

// emitCluster gives the data to the page's log grid and key table.
func (b *builder) emitCluster(c *cluster, story narrator) error {
	b.emitMembers(c, story.facts)
	for _, entry := range story.entries.inOrder() {
		b.emit(entry.Entry)
	}
	table := c.tableKeys()
	for _, s := range c.sources {
		if s.isMember {
			b.emitLog(c, s)
		}
		if place, isRead := c.placeOf(s); isRead {
			if err := b.emitKeys(c, place, table); err != nil {
				return err
			}
		}
	}
	b.emitVerdict(story)
	return nil
}

// emitMembers adds those that the logs do not show. Data cannot say whether a member runs.
func (b *builder) emitMembers(c *cluster, facts inspection.Cluster) {
	var names []string
	if c.logged != nil {
		for _, member := range c.logged.Members {
			names = append(names, member.Name)
		}
	}
	var members, copies []trace.Member
	for _, member := range facts.Members {
		if !slices.Contains(names, member.Name) {
			members = append(members, trace.Member{Member: member.Name, ID: member.ID})
		}
	}
	for _, s := range c.sources {
		if !s.isMember && s.db != nil {
			copies = append(copies, trace.Member{Member: s.name})
		}
	}
	b.emitNewcomers(c.name, names, members)
	b.emitNewcomers(c.name+" copies", nil, copies)
}

func (b *builder) emitNewcomers(cluster string, names []string, newcomers []trace.Member) {
	if len(newcomers) == 0 {
		return
	}
	for _, member := range newcomers {
		names = append(names, member.Member)
	}
	b.emit(trace.Cluster{Name: cluster, Product: "etcd", Members: names})
	for _, member := range newcomers {
		member.Cluster, member.Status = cluster, "unknown"
		b.emit(member)
	}
}

func (b *builder) emitLog(c *cluster, s *source) {
	w := s.wal
	log := trace.Log{Member: s.name, Commit: w.Commit}
	if s.db != nil {
		log.Applied = s.db.Index
		b.emit(c.peersOf(s))
	}
	// A log that ends before its commit index was replaced by a snapshot, or has lost its end.
	log.First, log.Last = w.Commit+1, w.Commit
	if tail := w.Log.Tail(); len(tail) > 0 && w.Log.Last() >= w.Commit {
		log.First, log.Last = tail[0].From, w.Log.Last()
		for _, run := range tail {
			log.Terms = append(log.Terms, trace.TermRun{From: run.From, Term: run.Term})
		}
	}
	log.Synced = log.Last
	b.emit(trace.Disk{Member: s.name, Term: w.Term, Vote: c.nameOf(w.Vote), Store: log.Applied})
	b.emit(log)
}

func (c *cluster) peersOf(s *source) trace.Peers {
	peers := trace.Peers{Member: s.name}
	for _, member := range s.db.Members {
		if member.IsLearner {
			peers.Learners = append(peers.Learners, c.nameOf(member.ID))
		} else {
			peers.Voters = append(peers.Voters, c.nameOf(member.ID))
		}
	}
	slices.Sort(peers.Voters)
	slices.Sort(peers.Learners)
	return peers
}

// tableKeys are the same for every store, so that a key which a store's column lacks is really absent.
func (c *cluster) tableKeys() []agreement.Key {
	keys := map[string]agreement.Key{}
	for _, difference := range c.result.Differences[:min(len(c.result.Differences), maxTableDifferences)] {
		keys[difference.Name] = difference.Key
	}
	for _, key := range c.result.Recent {
		keys[key.Name] = key
	}
	return slices.SortedFunc(maps.Values(keys), func(a, b agreement.Key) int { return cmp.Compare(a.Name, b.Name) })
}

func (b *builder) emitKeys(c *cluster, place int, table []agreement.Key) error {
	store, name := c.stores[place], c.compared[place].name
	event := trace.Keys{Member: name, Index: store.Index}
	event.Store = trace.Store{Revision: store.Revision, Compacted: store.Compacted}
	for _, key := range table {
		holding, err := c.holdingFacts(key, place, b.values)
		if err != nil {
			return err
		}
		if holding.Absent {
			continue
		}
		shown := trace.Key{Key: outside.Display(key.Name), Value: showHeld(holding), Revision: holding.Revision}
		if lease := key.Holdings[place].Lease; lease != 0 {
			shown.Lease = fmt.Sprintf("%016x", lease)
		}
		event.Keys = append(event.Keys, shown)
	}
	b.emit(event)
	b.emit(trace.Coverage{Member: name, LeftOut: int64(store.Keys - len(event.Keys))})
	return nil
}

func (b *builder) emitVerdict(story narrator) {
	facts := story.facts
	diagnosis := trace.Diagnosis{Check: "agreement", Cluster: facts.Name, Text: story.verdict()}
	diagnosis.Verdict = map[string]string{agree: "holds", diverged: "broken", undecided: "undecided"}[facts.Verdict]
	for _, difference := range facts.Differences[:min(len(facts.Differences), maxDiagnosedKeys)] {
		shown := trace.Difference{Key: difference.Key}
		for _, h := range difference.Holdings {
			holding := trace.Holding{Holder: h.Store, Absent: h.Absent, Value: showHeld(h), Revision: h.Revision}
			shown.Holdings = append(shown.Holdings, holding)
		}
		diagnosis.Keys = append(diagnosis.Keys, shown)
	}
	diagnosis.More = facts.Diverged - len(diagnosis.Keys)

	var findings []trace.Finding
	for _, blame := range facts.Blamed {
		text := story.blame(blame).Text
		findings = append(findings, trace.Finding{Text: text, Index: blame.Entry, Term: blame.Term, Members: blame.Lacking})
	}
	if facts.Fork != 0 {
		findings = append(findings, trace.Finding{Text: story.fork(), Index: facts.Fork, Members: story.forked()})
	}
	if facts.Verdict == diverged && len(findings) == 0 {
		findings = append(findings, trace.Finding{Text: diagnosis.Text})
	}
	for _, finding := range findings {
		finding.ID, finding.Check, finding.Cluster = b.findings+1, diagnosis.Check, facts.Name
		diagnosis.Finding = cmp.Or(diagnosis.Finding, finding.ID)
		b.emit(finding)
	}
	b.emit(diagnosis)
}
