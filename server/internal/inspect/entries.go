package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
	"raftarium/server/internal/inspect/datadir"
	"raftarium/server/wire/inspection"
)

// The trace describes the end of the longest log, the entries around each place that matters, and the writers of
// the first differences. Those places are a blamed entry, a fork, the start of a term, and where each member has
// got to.
const (
	tailEntries     = 1000
	contextEntries  = 20
	maxShownTerms   = 20
	maxShownWriters = 200
)

func (c *cluster) shownSpans(facts inspection.Cluster) []inspection.Span {
	var spans []inspection.Span
	var last uint64
	for _, s := range c.sources {
		if s.wal != nil {
			last = max(last, s.wal.Log.Last())
		}
	}
	show := func(index, before, after uint64) {
		if index != 0 && index <= last {
			spans = append(spans, inspection.Span{From: index - min(before, index-1), To: min(index+after, last)})
		}
	}
	around := func(index uint64) { show(index, contextEntries, contextEntries) }
	show(last, tailEntries-1, 0)
	around(facts.Fork)
	for _, blame := range facts.Blamed {
		around(blame.Entry)
	}
	for _, election := range facts.Elections[max(len(facts.Elections)-maxShownTerms, 0):] {
		around(election.First)
	}
	for _, s := range c.members() {
		around(s.wal.Log.Last())
		if s.db != nil {
			around(s.db.Index)
		}
	}
	for _, difference := range facts.Differences[:min(len(facts.Differences), maxShownWriters)] {
		for _, holding := range difference.Holdings {
			show(holding.Entry, 0, 0)
		}
	}
	return mergeSpans(spans)
}

func mergeSpans(spans []inspection.Span) (merged []inspection.Span) {
	slices.SortFunc(spans, func(a, b inspection.Span) int { return cmp.Compare(a.From, b.From) })
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.From <= merged[last].To+1 {
			merged[last].To = max(merged[last].To, span.To)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

type entryID struct{ index, term uint64 }

// shownEntries are those that the trace describes.
type shownEntries map[entryID]shownEntry

type shownEntry struct {
	trace.Entry
	// requestID is etcd's, which is of no use to the page.
	requestID uint64
}

func (e shownEntries) inOrder() []shownEntry {
	return slices.SortedFunc(maps.Values(e), func(a, b shownEntry) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Term, b.Term))
	})
}

// describeShown reads every WAL, since members can hold different entries at one index.
func (c *cluster) describeShown(ctx context.Context, facts inspection.Cluster, style valueStyle) (shownEntries, error) {
	entries, words, leaders := shownEntries{}, describer{style, c.nameOf}, map[uint64]string{}
	for _, election := range facts.Elections {
		leaders[election.Term] = election.Leader
	}
	for _, s := range c.sources {
		spans := facts.Shown
		if s.wal == nil || len(spans) == 0 {
			continue
		}
		err := s.wal.Entries(ctx, spans[0].From, spans[len(spans)-1].To, func(entry *raftpb.Entry) {
			id := entryID{entry.GetIndex(), entry.GetTerm()}
			for spans[0].To < id.index {
				spans = spans[1:]
			}
			if _, isKnown := entries[id]; !isKnown && spans[0].From <= id.index {
				event := words.describe(entry)
				event.Cluster, event.Leader = c.name, leaders[id.term]
				entries[id] = shownEntry{event, datadir.Decode(entry).ID()}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func explainBlames(blames []inspection.Blame, entries shownEntries) {
	for i := range blames {
		blame := &blames[i]
		entry := entries[entryID{blame.Entry, blame.Term}]
		blame.Kind = entry.Kind
		for _, step := range entry.Steps {
			switch indent := strings.Repeat("  ", step.Depth); step.Kind {
			case "op":
				blame.Steps = append(blame.Steps, step.Text)
			case "if", "then", "else":
				blame.Steps = append(blame.Steps, indent+step.Kind+" "+step.Text)
			}
		}
	}
}
