package etcd

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"raftarium/engine/internal/member"
)

const (
	// By revision, etcd compacts this often. By age, once in each retention, or in this long if that is less.
	revisionCompactionInterval = 5 * time.Minute
	longestCompactionInterval  = time.Hour
	// It notes the revision this many times between two compactions.
	samplesPerCompaction = 10
	shortestRetention    = time.Second
)

// retention is how much history automatic compaction keeps: an age or a count, or with neither, all.
type retention struct {
	age       time.Duration
	revisions int64
}

// Vet refuses settings with which etcd would not start.
func (o Options) Vet() error {
	if state := o.InitialClusterState; state != "" && state != stateNew && state != stateExisting {
		return fmt.Errorf("--initial-cluster-state is new or existing, not %q", state)
	}
	_, err := o.retention()
	return err
}

func (o Options) retention() (retention, error) {
	if o.CompactionMode != "" && o.CompactionMode != "periodic" && o.CompactionMode != "revision" {
		return retention{}, fmt.Errorf("--auto-compaction-mode is periodic or revision, not %q", o.CompactionMode)
	}
	count, err := strconv.ParseUint(o.CompactionRetention, 10, 20)
	switch {
	case o.CompactionRetention == "":
		return retention{}, nil
	case o.CompactionMode == "revision":
		count, err = strconv.ParseUint(o.CompactionRetention, 10, 63)
		if err != nil {
			err = errors.New("--auto-compaction-retention must be a number of revisions in that mode")
		}
		return retention{revisions: int64(count)}, err
	case err == nil:
		return retention{age: time.Duration(count) * time.Hour}, nil
	}
	age, err := time.ParseDuration(o.CompactionRetention)
	if err != nil || age < shortestRetention && age != 0 {
		const format = "--auto-compaction-retention must be hours, or a time from %v such as 5m, not %q"
		return retention{}, fmt.Errorf(format, shortestRetention, o.CompactionRetention)
	}
	return retention{age: age}, nil
}

// startCompactor runs on every member, and only a leader acts on it.
func (s *server) startCompactor() {
	switch keep, _ := s.options.retention(); { // it was vetted
	case keep.revisions > 0:
		every(s.node, revisionCompactionInterval, func() { s.compactUpTo(s.store.Revision() - keep.revisions) })
	case keep.age > 0:
		interval := min(keep.age, longestCompactionInterval)
		step, due := interval/samplesPerCompaction, s.node.Now()+keep.age
		samples := []int64{s.store.Revision()}
		every(s.node, step, func() {
			if s.node.Now() >= due && s.compactUpTo(samples[0]) {
				due = s.node.Now() + interval
			}
			samples = append(samples, s.store.Revision())
			if time.Duration(len(samples)-1) > keep.age/step {
				samples = samples[1:]
			}
		})
	}
}

func (s *server) compactUpTo(revision int64) (proposed bool) {
	if !s.node.Raft.IsLeader() || revision <= max(s.store.Compacted(), 0) {
		return false
	}
	s.node.Logf("INFO", "starting auto compaction at revision %d", revision)
	return s.node.Raft.Propose(encode(command{Compact: &revision})) == nil
}

func every(node *member.Node, period time.Duration, work func()) {
	node.After(period, func() {
		every(node, period, work)
		work()
	})
}
