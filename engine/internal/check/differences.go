package check

import (
	"cmp"
	"slices"
	"strings"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// differences holds the keys in which a replica differs from its source, named as at the source. Only
// the keys that have changed are compared again, so a pass costs the check no more than it wrote.
type differences struct {
	// touched have changed on either side since they were last compared. If stale is true, any key may have.
	touched map[string]bool
	stale   bool
	// stuck differ although the checkpoint covers them. Coming are above it, in order of revision.
	stuck  map[string]bool
	coming []difference
	// deletedAt is when the source deleted each key, since the replica was first seen.
	deletedAt map[string]uint64
}

type difference struct {
	name     string
	revision uint64
}

func newDifferences() differences {
	return differences{touched: map[string]bool{}, stuck: map[string]bool{}, deletedAt: map[string]uint64{}}
}

// noteChanges takes an entry that the source or the destination has applied.
func (r *replica) noteChanges(in *cluster, e *trace.Applied) {
	for _, change := range e.Changes {
		key := record.Raw(change.Key)
		if in == r.source && strings.HasPrefix(key, r.SourcePrefix) {
			r.touched[key] = true
			if change.Deleted {
				r.deletedAt[key] = uint64(e.Store.Revision)
			}
		}
		if rest, copied := strings.CutPrefix(key, r.DestinationPrefix); copied && in == r.destination {
			r.touched[r.SourcePrefix+rest] = true
		}
	}
}

// stuckKeys returns the keys that differ, and that no later pass will copy.
func (r *replica) stuckKeys() map[string]bool {
	if r.stale {
		r.stale, r.stuck, r.coming = false, map[string]bool{}, nil
		for name := range r.source.head {
			r.touched[name] = true
		}
		for name := range r.deletedAt {
			r.touched[name] = true
		}
	}
	for len(r.coming) > 0 && r.coming[0].revision <= r.checkpoint {
		r.touched[r.coming[0].name] = true
		r.coming = r.coming[1:]
	}
	var later []difference
	for name := range r.touched {
		delete(r.stuck, name)
		revision, differs := r.compare(name)
		if differs && revision <= r.checkpoint {
			r.stuck[name] = true
		} else if differs {
			later = append(later, difference{name, revision})
		}
	}
	r.touched = map[string]bool{}
	byRevision := func(a, b difference) int { return cmp.Compare(a.revision, b.revision) }
	slices.SortFunc(later, byRevision)
	for _, d := range later {
		at, _ := slices.BinarySearchFunc(r.coming, difference{revision: d.revision + 1}, byRevision)
		r.coming = slices.Insert(r.coming, at, d)
	}
	return r.stuck
}

// compare reports whether the replica has a key wrong, and the revision at which the source last changed it.
func (r *replica) compare(name string) (revision uint64, differs bool) {
	if original, held := r.source.head[name]; held {
		delete(r.deletedAt, name)
		return uint64(original.Revision), r.isWrong(name)
	}
	revision, deleted := r.deletedAt[name]
	_, lingers := r.destination.head[r.DestinationPrefix+strings.TrimPrefix(name, r.SourcePrefix)]
	if !deleted || !lingers || r.excludes(name) {
		delete(r.deletedAt, name)
		return 0, false
	}
	return revision, true
}
