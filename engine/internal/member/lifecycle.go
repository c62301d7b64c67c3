package member

import (
	"slices"

	"raftarium/engine/trace"
)

// This file says for a detailed trace what becomes of each entry: committed, superseded or removed.

type entryID struct{ index, term uint64 }

// uncommitted holds the entries of a cluster that no member has committed.
type uncommitted struct {
	all map[entryID]bool
	// pending are those that have not been superseded, oldest first.
	pending []entryID
}

func (u *uncommitted) add(id entryID) {
	if u.all == nil {
		u.all = map[entryID]bool{}
	}
	u.all[id] = true
	u.pending = append(u.pending, id)
}

// startHistory follows a restore or a forced new cluster, whose terms say nothing about the old entries.
func (u *uncommitted) startHistory() { u.pending = nil }

// commit takes the entries of a log from one index to another, and returns what is new in that.
func (u *uncommitted) commit(log *trace.Log, from, to uint64) (committed, superseded []trace.EntryRange) {
	for index := max(from, log.First); index <= to; index++ {
		id := entryID{index, termAt(log, index)}
		if u.all[id] {
			delete(u.all, id)
			committed = withEntry(committed, id)
		}
	}
	if len(committed) == 0 {
		return nil, nil
	}
	term := committed[len(committed)-1].Term
	u.pending = slices.DeleteFunc(u.pending, func(id entryID) bool {
		if u.all[id] && id.term < term {
			superseded = withEntry(superseded, id)
		}
		return !u.all[id] || id.term < term
	})
	return committed, superseded
}

func withEntry(ranges []trace.EntryRange, id entryID) []trace.EntryRange {
	last := len(ranges) - 1
	if last >= 0 && ranges[last].Term == id.term && ranges[last].To+1 == id.index {
		ranges[last].To = id.index
		return ranges
	}
	return append(ranges, trace.EntryRange{Term: id.term, From: id.index, To: id.index})
}

// termAt is the term of the entry that a log holds at an index, or 0 if it holds none.
func termAt(log *trace.Log, index uint64) uint64 {
	if index < log.First || index > log.Last {
		return 0
	}
	for _, run := range slices.Backward(log.Terms) {
		if run.From <= index {
			return run.Term
		}
	}
	return 0
}

func (m *Member) reportEntry(event trace.Entry) {
	m.Group.uncommitted.add(entryID{event.Index, event.Term})
	m.world.Bus.Emit(event)
}

// commitOf says what the member's log commits in becoming next, or is nil.
func (m *Member) commitOf(next *trace.Log) *trace.Commit {
	if m.leads() {
		if next.Commit <= m.log.Commit {
			return nil
		}
		entries, superseded := m.Group.uncommitted.commit(next, m.log.Commit+1, next.Commit)
		return &trace.Commit{Entries: entries, Superseded: superseded, Holders: m.holdersOfCommit(next)}
	}
	// A follower has a new commit index just before the entries that replace its own, so its commit index
	// does not yet say which entries are meant.
	entries, superseded := m.Group.uncommitted.commit(next, m.log.Applied+1, next.Applied)
	if entries == nil {
		return nil
	}
	return &trace.Commit{Entries: entries, Superseded: superseded}
}

func (m *Member) leads() bool { return m.Running() && m.role.Role == "leader" }

// holdersOfCommit lists the voters whose disks have a leader's last committed entry, if they are a majority.
func (m *Member) holdersOfCommit(own *trace.Log) []string {
	index, voters := own.Commit, m.config.GetVoters()
	holders := make([]string, 0, len(voters))
	for _, peer := range m.Group.Members {
		log := &peer.log
		if peer == m {
			log = own
		}
		if slices.Contains(voters, peer.ID) && log.Synced >= index && termAt(log, index) == termAt(own, index) {
			holders = append(holders, peer.Name)
		}
	}
	if len(holders) < m.Quorum() {
		return nil
	}
	slices.Sort(holders)
	return holders
}

// removalOf says which entries the member's log loses in becoming next, or is nil.
func (m *Member) removalOf(next *trace.Log) *trace.Removal {
	log := &m.log
	kept := log.Last
	for kept >= max(log.First, next.First) && termAt(log, kept) != termAt(next, kept) {
		kept--
	}
	if kept == log.Last {
		return nil
	}
	removal := &trace.Removal{Cause: "overwritten"}
	if m.wiped {
		removal.Cause = "erased"
	} else if !m.Running() {
		removal.Cause = "crash"
	}
	for index := kept + 1; index <= log.Last; index++ {
		removal.Entries = withEntry(removal.Entries, entryID{index, termAt(log, index)})
	}
	return removal
}
