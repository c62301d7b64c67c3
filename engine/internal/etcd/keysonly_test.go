package etcd_test

import (
	"testing"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

// The differential test covers only 3.7. The outcome for 3.6 is read from the source of 3.6.17.
func TestAKeysOnlyRangeShowsLeasesUntil37(t *testing.T) {
	for version, want := range map[string]int64{"3.6": 7, "3.7": 0} {
		withCluster(t, version, func(clients []client.Etcd) {
			_, _ = clients[0].Grant(sim.Forever, 7, 3600)
			_, _, _ = clients[0].Do(sim.Forever, mvcc.Op{Put: &mvcc.Put{Key: "a", Lease: 7}})
			_, result, err := clients[0].Do(sim.Forever, mvcc.Op{Range: &mvcc.Range{Span: mvcc.Span{Key: "a"}, KeysOnly: true}})
			if err != nil || len(result.KVs) != 1 || result.KVs[0].Lease != want {
				t.Errorf("%s: %+v, %v", version, result.KVs, err)
			}
		})
	}
}
