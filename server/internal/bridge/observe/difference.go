package observe

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.etcd.io/etcd/api/v3/mvccpb"

	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

const (
	maxComparedKeys  = 250_000
	maxComparedBytes = 256 << 20 // from all members together
	comparedPage     = 5000
)

// differingKeys merges the members' stores a page at a time. It returns the most telling differences
// and the count of all, also when an error cuts it short.
func differingKeys(ctx context.Context, pagers []*pager) (kept []trace.Difference, count int, err error) {
	pages, size := make([][]*mvccpb.KeyValue, len(pagers)), 0
	for compared := 0; ; compared++ {
		var key []byte
		for i, p := range pagers {
			if len(pages[i]) == 0 && !p.done {
				pages[i], err = p.next(ctx, comparedPage)
				if err != nil {
					return kept, count, err
				}
				size += sizeOf(pages[i]...)
			}
			if len(pages[i]) > 0 && (key == nil || bytes.Compare(pages[i][0].Key, key) < 0) {
				key = pages[i][0].Key
			}
		}
		if key == nil {
			return kept, count, nil
		}
		if compared == maxComparedKeys || size > maxComparedBytes {
			return kept, count, fmt.Errorf("it stopped after the first %s", countKeys(compared))
		}
		row := make([]*mvccpb.KeyValue, len(pagers))
		for i, page := range pages {
			if len(page) > 0 && bytes.Equal(page[0].Key, key) {
				row[i], pages[i] = page[0], page[1:]
			}
		}
		if slices.ContainsFunc(row, func(kv *mvccpb.KeyValue) bool {
			return kv.GetModRevision() != row[0].GetModRevision() || !bytes.Equal(kv.GetValue(), row[0].GetValue())
		}) {
			count++
			kept = keepTelling(kept, describeRow(key, row, pagers))
		}
	}
}

func describeRow(key []byte, row []*mvccpb.KeyValue, pagers []*pager) trace.Difference {
	difference := trace.Difference{Key: board.Display(key)}
	for i, kv := range row {
		holding := trace.Holding{Holder: pagers[i].link.member, Absent: kv == nil}
		if kv != nil {
			holding.Value, holding.Revision = board.Display(kv.Value), kv.ModRevision
		}
		difference.Holdings = append(difference.Holdings, holding)
	}
	return difference
}

// keepTelling keeps differing values before differing revisions, and the oldest first. One stray
// write shifts the revision of every key written after it, and those are only its echoes.
func keepTelling(kept []trace.Difference, next trace.Difference) []trace.Difference {
	at, _ := slices.BinarySearchFunc(kept, next, func(a, b trace.Difference) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(newest(a), newest(b)), cmp.Compare(a.Key, b.Key))
	})
	kept = slices.Insert(kept, at, next)
	return kept[:min(len(kept), maxDifferences)]
}

func rank(d trace.Difference) int {
	if valuesDiffer(d) {
		return 0
	}
	return 1
}

func valuesDiffer(d trace.Difference) bool {
	return slices.ContainsFunc(d.Holdings, func(h trace.Holding) bool { return h.Value != d.Holdings[0].Value })
}

func newest(d trace.Difference) (revision int64) {
	for _, h := range d.Holdings {
		revision = max(revision, h.Revision)
	}
	return revision
}

func sidesOn(d trace.Difference) []outside.Side {
	var holders []string
	for _, h := range d.Holdings {
		holders = append(holders, h.Holder)
	}
	return outside.Sides(holders, func(i int) string {
		switch h := d.Holdings[i]; {
		case h.Absent:
			return "no " + brief(d.Key)
		case valuesDiffer(d):
			return brief(d.Key) + " = " + brief(h.Value)
		default:
			return fmt.Sprintf("%s from revision %d", brief(d.Key), h.Revision)
		}
	})
}

// minority is everyone outside the largest side, or everyone if there is a tie for that.
func minority(sides []outside.Side) (members []string) {
	if last := len(sides) - 1; last > 0 && len(sides[last].Members) > len(sides[last-1].Members) {
		sides = sides[:last]
	}
	for _, s := range sides {
		members = append(members, s.Members...)
	}
	return members
}
