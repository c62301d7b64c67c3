package mvcc

import "sort"

// row is one change. Rows are never modified, so clones share them.
type row struct {
	KeyValue
	position int32 // among the changes of its revision
	deleted  bool
	// print is its part in the store's fingerprint while it is live.
	print uint64
}

// rows are in order of revision and position. Clones of a store share their arrays, so only with may add to one.
type rows []*row

// with appends in place, unless a clone has already taken the next slot.
func (rs rows) with(r *row) rows {
	if len(rs) < cap(rs) && rs[:len(rs)+1][len(rs)] != nil {
		rs = rs[:len(rs):len(rs)]
	}
	return append(rs, r)
}

// upTo counts the rows at or before a revision.
func (rs rows) upTo(revision int64) int {
	if len(rs) == 0 || rs[len(rs)-1].ModRevision <= revision {
		return len(rs)
	}
	return sort.Search(len(rs), func(i int) bool { return rs[i].ModRevision > revision })
}

// at is the newest row at or before a revision, which may be a deletion. It is nil if there is none.
func (rs rows) at(revision int64) *row {
	if count := rs.upTo(revision); count > 0 {
		return rs[count-1]
	}
	return nil
}

// versions are all the rows of one key.
type versions struct {
	key  Bytes
	rows rows
}
