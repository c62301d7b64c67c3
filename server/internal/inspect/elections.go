package inspect

import (
	"maps"
	"slices"

	"go.etcd.io/raft/v3/raftpb"

	"raftarium/server/internal/inspect/datadir"
	"raftarium/server/wire/inspection"
)

const maxElections = 1000

// elections says who led a term only if a majority's votes prove it. A WAL does not name the leader.
func (c *cluster) elections() (elections []inspection.Election) {
	starts, commit := map[uint64]uint64{}, uint64(0)
	for _, s := range c.members() {
		for term, index := range s.wal.TermStarts {
			if start := starts[term]; start == 0 || index < start {
				starts[term] = index
			}
		}
		starts[s.wal.Term] += 0
		commit = max(commit, s.wal.Commit)
	}
	// The founders write the entries of term 1 by themselves.
	delete(starts, 0)
	delete(starts, 1)
	terms, changes := slices.Sorted(maps.Keys(starts)), c.log.Changes()
	for _, term := range terms[max(len(terms)-maxElections, 0):] {
		election := inspection.Election{Term: term, First: starts[term]}
		var voters map[uint64]bool
		if election.First > 0 {
			voters = c.votersAt(min(election.First-1, commit), changes)
		}
		tally := map[uint64]int{}
		for _, s := range c.members() {
			candidate := s.wal.Votes[term]
			if candidate == 0 {
				continue
			}
			election.Votes = append(election.Votes, inspection.Vote{Member: s.name, For: c.nameOf(candidate)})
			if voters[s.wal.MemberID] {
				tally[candidate]++
			}
			if tally[candidate] > len(voters)/2 {
				election.Leader = c.nameOf(candidate)
			}
		}
		elections = append(elections, election)
	}
	return elections
}

// votersAt works from the start of the log, or else from the newest database. It is nil if the WALs reach neither.
func (c *cluster) votersAt(index uint64, changes []datadir.Change) map[uint64]bool {
	voters, base := map[uint64]bool{}, uint64(0)
	if !c.log.Covers(1, index) {
		db := c.newestDatabase()
		if db == nil || !c.log.Covers(min(db.Index, index)+1, max(db.Index, index)) {
			return nil
		}
		base = db.Index
		for _, member := range db.Members {
			voters[member.ID] = !member.IsLearner
		}
	}
	for _, change := range slices.Backward(changes) {
		if index < change.Index && change.Index <= base && change.Type != raftpb.ConfChangeUpdateNode {
			// A member that was removed may have been a learner. To count it only raises the majority.
			voters[change.MemberID] = change.Type == raftpb.ConfChangeRemoveNode
		}
	}
	for _, change := range changes {
		if base < change.Index && change.Index <= index && change.Type != raftpb.ConfChangeUpdateNode {
			voters[change.MemberID] = change.Type == raftpb.ConfChangeAddNode
		}
	}
	maps.DeleteFunc(voters, func(_ uint64, isVoter bool) bool { return !isVoter })
	return voters
}
