package etcd

import (
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
	"raftarium/engine/trace"
)

// These are etcd's.
const (
	defaultCompactionBatch = 1000
	defaultCompactionSleep = 10 * time.Millisecond
)

// compaction is the background job that removes the rows of scheduled compactions.
type compaction struct {
	// job is made when it is first needed.
	job *sim.Routine
	// physical has the requests that are answered only once the rows are gone, by ID.
	physical map[uint64]physicalStage
}

// physicalStage is how far such a request has got.
type physicalStage uint8

const (
	awaitsEntry physicalStage = iota + 1
	awaitsSweep
)

func (s *server) requestCompaction(call *member.Call, from credentials, r client.CompactRequest) {
	if r.Physical {
		s.compaction.physical[call.ID] = awaitsEntry
		call.WhenDone(func() { delete(s.compaction.physical, call.ID) })
	}
	s.proposeFor(call, from, command{Compact: new(r.Revision)})
}

// answerWhenSwept answers a physical compaction that has been applied. As in etcd, the member's timeout no longer
// holds for it, and a crash after the answer cannot bring an unfinished compaction back.
func (s *server) answerWhenSwept(call *member.Call, revision int64) {
	call.Acknowledge(s.node.Applier.Receipt())
	s.compaction.physical[call.ID] = awaitsSweep
	answer := func() { call.Answer(s.header(), nil) }
	isSwept := func() bool { return s.store.Marks().Finished >= revision }
	if isSwept() {
		// It took one batch, and a restart would do it again from the log.
		answer()
		return
	}
	s.await(func() bool {
		if isSwept() {
			s.node.Backend.Commit(answer)
		}
		return isSwept() || !call.Open()
	})
}

// isSweepingFor reports whether a call waits only for a compaction's rows to go.
func (s *server) isSweepingFor(call *member.Call) bool {
	return s.compaction.physical[call.ID] == awaitsSweep
}

func (s *server) compact(revision int64) error {
	err := s.store.ScheduleCompaction(revision)
	if err == nil {
		s.startSweeping()
	}
	return err
}

// resumeCompaction follows the opening of a file in which a compaction may not have finished.
func (s *server) resumeCompaction() {
	marks := s.store.Marks()
	if marks.Scheduled <= marks.Finished {
		return
	}
	if err := s.store.ScheduleCompaction(marks.Scheduled); err != nil {
		s.alert("compaction encountered error", "scheduled-compact-revision", marks.Scheduled, "error", err)
		return
	}
	s.log.info("resume scheduled compaction", "scheduled-compact-revision", marks.Scheduled)
	s.node.Logf("INFO", "resuming the compaction at revision %d", marks.Scheduled)
	s.node.After(0, s.startSweeping)
}

func (s *server) startSweeping() {
	if s.compaction.job == nil {
		s.compaction.job = s.node.NewRoutine(func() {
			for sweep := s.store.NextSweep(s.node.Bugs); sweep != nil; sweep = s.store.NextSweep(s.node.Bugs) {
				s.sweep(sweep)
			}
		})
	}
	if !s.compaction.job.Busy() {
		s.compaction.job.Run()
	}
}

// sweep removes one compaction's rows in batches, and commits after each full one. It gives up if a leader's
// snapshot replaces the store meanwhile.
func (s *server) sweep(sweep *mvcc.Sweep) {
	store, job, backend := s.store, s.compaction.job, s.node.Backend
	limit, pause := s.compactionPace()
	s.log.info("compact tree index", "revision", sweep.Revision)
	// A sweep of one batch that meets no trap takes no time, so its scheduled mark needs no commit of its own.
	if sweep.Rows >= limit || s.node.Traps.IsSetAt(trap.BeforeCompactFinish) {
		s.reportSweep(sweep, false)
		backend.AwaitCommit(job)
	}
	mayGoOn := func() bool {
		backend.AwaitUnlocked(job)
		return store == s.store
	}
	// Only a batch that is short of the limit is known to be the last, so the last may be empty.
	for mayGoOn() && sweep.Left() >= limit {
		sweep.Batch(limit)
		s.reportSweep(sweep, false)
		backend.AwaitCommit(job)
		s.node.Await(job, trap.AfterCompactBatch)
		job.Sleep(pause)
	}
	if store == s.store {
		s.node.Await(job, trap.BeforeCompactFinish)
	}
	if !mayGoOn() {
		return
	}
	sweep.Finish()
	backend.CommitSoon()
	s.reportSweep(sweep, true)
	s.log.info("finished scheduled compaction", "compact-revision", sweep.Revision,
		"current-db-size-bytes", s.databaseSize(), "current-db-size-in-use-bytes", s.bytesInUse())
	s.log.info("storing new hash", "revision", sweep.Revision)
}

func (s *server) compactionPace() (limit int, pause time.Duration) {
	limit, pause = s.options.CompactionBatch, s.options.CompactionSleep
	if limit <= 0 {
		limit = defaultCompactionBatch
	}
	if pause <= 0 {
		pause = defaultCompactionSleep
	}
	return limit, pause
}

func (s *server) reportSweep(sweep *mvcc.Sweep, isDone bool) {
	s.node.ReportCompaction(trace.Compaction{
		Member: s.node.Name, Revision: sweep.Revision, Rows: sweep.Rows, Scanned: sweep.Scanned, Removed: sweep.Removed,
		Done: isDone,
	})
}
