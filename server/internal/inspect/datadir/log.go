package datadir

import (
	"context"
	"hash/crc32"
	"slices"
	"sort"

	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"
)

// Log is the shape of the log that a WAL leaves in the end. It has a gap wherever a leader sent a snapshot.
type Log struct {
	Runs []Run
	// Changes are its changes of membership, in order.
	Changes []Change
	// firstRequest is the index of the first entry that is neither empty nor a change of membership, or 0.
	firstRequest uint64
}

// Run is consecutive entries of one term.
type Run struct {
	Term, From uint64
	// checksums has one for each entry. They tell entries apart, and are never shown.
	checksums []uint32
}

// To is the index of its last entry.
func (r Run) To() uint64 { return r.From + uint64(len(r.checksums)) - 1 }

// Change is an entry that adds, promotes or removes a member.
type Change struct {
	Index, MemberID uint64
	Type            raftpb.ConfChangeType
}

// Last is the index of its last entry, or 0.
func (l *Log) Last() uint64 {
	if len(l.Runs) == 0 {
		return 0
	}
	return l.Runs[len(l.Runs)-1].To()
}

// Tail is its runs after the last gap.
func (l *Log) Tail() []Run {
	start := max(len(l.Runs)-1, 0)
	for start > 0 && l.Runs[start-1].To()+1 == l.Runs[start].From {
		start--
	}
	return l.Runs[start:]
}

// TermAt is the term of the entry at an index, or 0 if the log has none there.
func (l *Log) TermAt(index uint64) uint64 {
	run, _ := l.runAt(index)
	return run.Term
}

func (l *Log) runAt(index uint64) (Run, bool) {
	if runs := l.runsFrom(index); len(runs) > 0 && runs[0].From <= index {
		return runs[0], true
	}
	return Run{}, false
}

// runsFrom starts with the first run that reaches an index.
func (l *Log) runsFrom(index uint64) []Run {
	return l.Runs[sort.Search(len(l.Runs), func(i int) bool { return l.Runs[i].To() >= index }):]
}

func (l *Log) holds(entry *raftpb.Entry) bool {
	run, isHeld := l.runAt(entry.GetIndex())
	return isHeld && run.Term == entry.GetTerm() &&
		run.checksums[entry.GetIndex()-run.From] == crc32.ChecksumIEEE(entry.Data)
}

// add replaces the entry at the same index, and all after it.
func (l *Log) add(entry *raftpb.Entry) {
	index, term := entry.GetIndex(), entry.GetTerm()
	l.truncate(index)
	if len(l.Runs) == 0 || l.Last()+1 != index || l.Runs[len(l.Runs)-1].Term != term {
		l.Runs = append(l.Runs, Run{Term: term, From: index})
	}
	run := &l.Runs[len(l.Runs)-1]
	run.checksums = append(run.checksums, crc32.ChecksumIEEE(entry.Data))
	if l.firstRequest == 0 && entry.GetType() == raftpb.EntryNormal && len(entry.Data) > 0 {
		l.firstRequest = index
	}
	if entry.GetType() == raftpb.EntryConfChange {
		var change raftpb.ConfChange
		if proto.Unmarshal(entry.Data, &change) == nil {
			l.Changes = append(l.Changes, Change{index, change.GetNodeId(), change.GetType()})
		}
	}
}

// truncate drops the entries from an index on.
func (l *Log) truncate(index uint64) {
	if l.firstRequest >= index {
		l.firstRequest = 0
	}
	for len(l.Runs) > 0 && l.Last() >= index {
		if run := &l.Runs[len(l.Runs)-1]; run.From < index {
			run.checksums = run.checksums[:index-run.From]
		} else {
			l.Runs = l.Runs[:len(l.Runs)-1]
		}
	}
	for len(l.Changes) > 0 && l.Changes[len(l.Changes)-1].Index >= index {
		l.Changes = l.Changes[:len(l.Changes)-1]
	}
}

// Committed is the one log that a cluster has committed, pieced together from its members' WALs.
type Committed struct {
	// Fork is the first index at which two members have committed different entries, or 0. The log ends before it.
	Fork uint64
	// Forked are two such members.
	Forked [2]*WAL
	pieces []piece
}

// piece is the entries that are read from one WAL, up to and including to.
type piece struct {
	wal      *WAL
	from, to uint64
}

// Join takes each WAL's entries up to its commit index.
func Join(wals []*WAL) *Committed {
	c := &Committed{}
	for i, a := range wals {
		for _, b := range wals[:i] {
			if fork := findFork(a, b); fork != 0 && (c.Fork == 0 || fork < c.Fork) {
				c.Fork, c.Forked = fork, [2]*WAL{b, a}
			}
		}
	}
	var offers []piece
	for _, w := range wals {
		offers = append(offers, c.piecesOf(w)...)
	}
	sort.SliceStable(offers, func(i, j int) bool { return offers[i].from < offers[j].from })
	next := uint64(1)
	for _, offer := range offers {
		if offer.to >= next {
			c.pieces = append(c.pieces, piece{offer.wal, max(offer.from, next), offer.to})
			next = offer.to + 1
		}
	}
	return c
}

func (c *Committed) piecesOf(w *WAL) (pieces []piece) {
	end := w.Commit
	if c.Fork != 0 {
		end = min(end, c.Fork-1)
	}
	for _, run := range w.Log.Runs {
		if run.From > end {
			break
		}
		if len(pieces) == 0 || pieces[len(pieces)-1].to+1 != run.From {
			pieces = append(pieces, piece{wal: w, from: run.From})
		}
		pieces[len(pieces)-1].to = min(run.To(), end)
	}
	return pieces
}

// AreStrangers reports whether two WALs are of different clusters. A cluster's ID comes from its founders' URLs, so
// one that is made anew or restored can have the old ID. Its log still differs by the first request, whose ID holds
// the time.
func AreStrangers(a, b *WAL) bool {
	if a.ClusterID != b.ClusterID {
		return true
	}
	fork := findFork(a, b)
	isAtStart := func(log *Log) bool { return log.TermAt(1) != 0 && (log.firstRequest == 0 || fork <= log.firstRequest) }
	return fork != 0 && isAtStart(&a.Log) && isAtStart(&b.Log)
}

func findFork(a, b *WAL) uint64 {
	end := min(a.Commit, b.Commit)
	for _, ours := range a.Log.Runs {
		for _, theirs := range b.Log.runsFrom(ours.From) {
			if theirs.From > ours.To() {
				break
			}
			for index := max(ours.From, theirs.From); index <= min(ours.To(), theirs.To(), end); index++ {
				if ours.Term != theirs.Term || ours.checksums[index-ours.From] != theirs.checksums[index-theirs.From] {
					return index
				}
			}
		}
	}
	return 0
}

// Covers reports whether it has every entry from one index up to and including another.
func (c *Committed) Covers(from, to uint64) bool {
	for _, p := range c.pieces {
		if p.from <= from && from <= p.to {
			from = p.to + 1
		}
	}
	return from > to
}

// Entries reads those that it has, in order, from one index up to and including another.
func (c *Committed) Entries(ctx context.Context, from, to uint64, visit func(*raftpb.Entry)) error {
	for _, p := range c.pieces {
		if err := p.wal.Entries(ctx, max(from, p.from), min(to, p.to), visit); err != nil {
			return err
		}
	}
	return nil
}

// Changes are its changes of membership, in order.
func (c *Committed) Changes() (changes []Change) {
	for _, p := range c.pieces {
		isOutside := func(change Change) bool { return change.Index < p.from || change.Index > p.to }
		changes = append(changes, slices.DeleteFunc(slices.Clone(p.wal.Log.Changes), isOutside)...)
	}
	return changes
}
