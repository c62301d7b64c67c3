package inspect

import (
	"context"
	"regexp"
	"strconv"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/evidence"
	"raftarium/server/internal/inspect/datadir"
)

// failure is a member failing to apply the entry that has a request's ID.
type failure struct {
	member  string
	request uint64
}

// loggedFailures has the place of each among the report's events.
type loggedFailures map[failure]int

var requestIDPattern = regexp.MustCompile(`header: ?[<{] ?ID: ?(\d+)`)

func findFailures(report *evidence.Report) loggedFailures {
	failures := loggedFailures{}
	for at, event := range report.Events {
		if event.Kind != evidence.ApplyFailed {
			continue
		}
		if match := requestIDPattern.FindStringSubmatch(event.Text); match != nil {
			if id, err := strconv.ParseUint(match[1], 10, 64); err == nil && id != 0 {
				failures[failure{event.Member, id}] = at
			}
		}
	}
	return failures
}

// passFailures moves a member's applied index over the entries that its log says it failed to apply. A database
// records its index only along with a write. So a member whose last entry failed would seem to be only behind.
func (s *source) passFailures(ctx context.Context, failures loggedFailures) error {
	if !s.isMember || s.db == nil || len(failures) == 0 {
		return nil
	}
	next := s.db.Index + 1
	return s.wal.Entries(ctx, next, s.wal.Log.Last(), func(entry *raftpb.Entry) {
		if entry.GetIndex() != next {
			return
		}
		request := datadir.Decode(entry)
		if _, hasFailed := failures[failure{s.name, request.ID()}]; hasFailed {
			s.db.Index, s.hasPassedFailure = next, true
			s.wal.Commit = max(s.wal.Commit, next)
		} else if mayWrite(request) {
			// The member may have stopped before it committed this one's write.
			return
		}
		next++
	})
}

func mayWrite(request datadir.Request) bool {
	writes := request.V3.GetLeaseRevoke() != nil
	request.Writes(func(*pb.PutRequest) { writes = true }, func(*pb.DeleteRangeRequest) { writes = true })
	return writes
}
