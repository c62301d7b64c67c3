package realtest_test

import (
	"errors"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"raftarium/server/internal/realtest"
)

// This is etcd-17780. Commits on a timer are put off, so the crash needs no failpoint to come before the finished mark.
func TestTheRevisionFallsAfterACrashInACompaction(t *testing.T) {
	onlyTheOldReleaseHas(t, func(t *testing.T, program string) bool {
		limit := "--compaction-batch-limit=6"
		if program == realtest.Etcd34 {
			limit = "--experimental-compaction-batch-limit=6"
		}
		server := realtest.StartEtcd(t, program, 1, limit, "--backend-batch-interval=1h")[0]
		p := dial(t, server)
		kv := pb.NewKVClient(p.connection)
		for _, key := range []string{"a", "b", "c", "d"} {
			p.put(key, "1", 1)
		}
		for _, key := range []string{"c", "d"} {
			if _, err := kv.DeleteRange(p.ctx, &pb.DeleteRangeRequest{Key: []byte(key)}); err != nil {
				t.Fatal(err)
			}
		}
		const newest = 7
		if _, err := kv.Compact(p.ctx, &pb.CompactionRequest{Revision: newest}); err != nil {
			t.Fatal(err)
		}
		realtest.Eventually(t, func() error {
			if !server.HasLogged("finished scheduled compaction") {
				return errors.New("the compaction has not finished")
			}
			return nil
		})
		server.Restart()
		next := p.put("e", "1", 1)
		t.Logf("the next write has revision %d", next)
		return next <= newest
	})
}
