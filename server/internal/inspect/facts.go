package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"raftarium/engine/outside"
	"raftarium/server/internal/inspect/agreement"
	"raftarium/server/internal/inspect/datadir"
	"raftarium/server/wire/inspection"
)

const maxBlamed = 50

// Verdicts.
const (
	agree     = "agree"
	diverged  = "diverged"
	undecided = "undecided"
)

func (c *cluster) facts(values valueStyle) (inspection.Cluster, error) {
	facts := inspection.Cluster{
		Name: c.name, Members: c.memberFacts(), Elections: c.elections(), Verdict: c.verdict(),
		Diverged: c.result.Diverged, Blamed: c.blames(), Fork: c.log.Fork,
	}
	if c.id != 0 {
		facts.ID = hex(c.id)
	}
	for _, s := range c.sources {
		facts.Stores = append(facts.Stores, c.storeFacts(s))
	}
	for _, pair := range c.result.Pairs {
		facts.Comparisons = append(facts.Comparisons, inspection.Comparison{
			Behind: c.compared[pair.Behind].name, Ahead: c.compared[pair.Ahead].name, Basis: string(pair.Basis),
			Level: pair.IsLevel, Diverged: pair.Diverged, Unproved: pair.Unproved, Shifted: pair.Shifted,
		})
	}
	for _, d := range c.result.Differences {
		difference := inspection.Difference{Key: outside.Display(d.Name), Blamed: d.Blamed.Index}
		for _, place := range d.Stores {
			holding, err := c.holdingFacts(d.Key, place, values)
			if err != nil {
				return facts, err
			}
			holding.Entry = d.Writers[place].Index
			if candidates := d.Writers[place].Candidates; candidates > 1 {
				holding.Candidates = candidates
			}
			difference.Holdings = append(difference.Holdings, holding)
		}
		facts.Differences = append(facts.Differences, difference)
	}
	facts.Shown = c.shownSpans(facts)
	return facts, nil
}

func (c *cluster) memberFacts() []inspection.Member {
	members, db := []inspection.Member{}, c.newestDatabase()
	for id := range c.ownNames() {
		isLearner := func(m datadir.Member) bool { return m.ID == id && m.IsLearner }
		members = append(members, inspection.Member{
			Name: c.nameOf(id), ID: hex(id), Removed: c.isRemoved(id),
			Learner: db != nil && slices.ContainsFunc(db.Members, isLearner),
		})
	}
	slices.SortFunc(members, func(a, b inspection.Member) int { return cmp.Compare(a.Name, b.Name) })
	return members
}

func (c *cluster) storeFacts(s *source) inspection.Store {
	store := inspection.Store{Name: s.name, Kind: "copy", Source: showName(s.origin)}
	if s.isMember {
		store.Kind = "member"
	} else if s.wal == nil && s.db.IsSnapshot {
		store.Kind = "snapshot"
	}
	if w := s.wal; w != nil {
		store.WAL = &inspection.WAL{Last: w.Log.Last(), Commit: w.Commit, Term: w.Term, Vote: c.nameOf(w.Vote)}
		if tail := w.Log.Tail(); len(tail) > 0 {
			store.WAL.First = tail[0].From
		}
	}
	if place, isRead := c.placeOf(s); isRead {
		store.Database = &inspection.Database{
			Applied: s.db.Index, Revision: s.db.Revision, Compacted: s.db.Compacted, Keys: c.stores[place].Keys,
			Bytes: s.db.Bytes,
		}
		if s.db.ClusterVersion != "" {
			store.Database.ClusterVersion = showName(s.db.ClusterVersion)
		}
		for _, alarm := range s.db.Alarms {
			text := fmt.Sprintf("%v on %s", alarm.Alarm, cmp.Or(c.nameOf(alarm.MemberID), "the cluster"))
			store.Database.Alarms = append(store.Database.Alarms, text)
		}
	}
	return store
}

// isOutOfStep says that level stores have counted their writes differently, whatever values they have come to hold.
func (c *cluster) isOutOfStep(pair *agreement.Pair) bool {
	return pair.IsLevel && (pair.Shifted > 0 || c.stores[pair.Behind].Revision != c.stores[pair.Ahead].Revision)
}

func (c *cluster) verdict() string {
	pairs := c.result.Pairs
	switch {
	case c.result.Diverged > 0 || c.log.Fork != 0 || slices.ContainsFunc(pairs, c.isOutOfStep):
		return diverged
	case len(pairs) == 0 || slices.ContainsFunc(pairs, func(pair *agreement.Pair) bool { return pair.Unproved > 0 }):
		return undecided
	default:
		return agree
	}
}

func (c *cluster) holdingFacts(key agreement.Key, place int, values valueStyle) (inspection.Holding, error) {
	held := key.Holdings[place]
	holding := inspection.Holding{Store: c.compared[place].name, Absent: held.State != agreement.Present}
	if holding.Absent {
		return holding, nil
	}
	holding.Bytes, holding.Checksum, holding.Revision = held.Bytes, showChecksum(held.Checksum), held.Revision.Main
	if !values.isShown {
		return holding, nil
	}
	value, err := c.stores[place].Value(held.Revision)
	if err != nil {
		return holding, fmt.Errorf("%s: %w", showName(c.stores[place].Name), err)
	}
	holding.Value = values.show(nil, value)
	return holding, nil
}

// showHeld is a holding's value, or what stands for it.
func showHeld(holding inspection.Holding) string {
	if holding.Absent {
		return ""
	}
	return cmp.Or(holding.Value, concealed(holding.Bytes, holding.Checksum))
}

func (c *cluster) blames() (blames []inspection.Blame) {
	byIndex := map[uint64]inspection.Blame{}
	for _, d := range c.result.Differences {
		if d.Blamed.Index == 0 {
			continue
		}
		blame := byIndex[d.Blamed.Index]
		blame.Entry, blame.Term = d.Blamed.Index, d.Blamed.Term
		blame.Keys = append(blame.Keys, outside.Display(d.Name))
		for _, place := range d.Lacking {
			if name := c.compared[place].name; !slices.Contains(blame.Lacking, name) {
				blame.Lacking = append(blame.Lacking, name)
			}
		}
		byIndex[blame.Entry] = blame
	}
	for _, index := range slices.Sorted(maps.Keys(byIndex))[:min(len(byIndex), maxBlamed)] {
		blames = append(blames, byIndex[index])
	}
	return blames
}
