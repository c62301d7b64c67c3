package engine_test

import (
	"bytes"
	"testing"

	"raftarium/engine"
)

// A leader can never bring a forked follower into line. It must keep trying at a heartbeat's pace.
func TestForkedHistoriesDoNotFloodTheNetwork(t *testing.T) {
	const recoverAlone = `sim crash s2; echo "[{\"id\":\"$(cat /data/s2/node-id)\",\"address\":\"s2\"}]" > /data/s2/raft/peers.json; sim start s2`
	for name, fork := range map[string]string{
		"appends": "consul kv put a 0; sim crash s2 s3; sim wipe s2 s3; sim start s2 s3; sleep 40; sim stop s2; sim start s2 --bootstrap; sleep 35",
		"snapshots": "timeout 20 consul operator raft remove-peer -address s2; timeout 20 consul operator raft remove-peer -http-addr s3 -address s1;" +
			"sim elect s1; sim crash s3; sim start s3 --bootstrap;" + recoverAlone + "; sleep 60",
	} {
		t.Run(name, func(t *testing.T) {
			run := engine.New(engine.Options{Trace: true})
			defer run.Close()
			messages := 0
			for _, command := range []string{"sim cluster consul dc1", fork, "sleep 2"} {
				if _, err := run.Execute(command); err != nil {
					t.Fatal(err)
				}
				events, _ := run.Drain()
				messages = 0
				for _, event := range events {
					messages += bytes.Count(event, []byte(`"flight"`))
				}
			}
			if messages == 0 || messages > 200 {
				t.Errorf("%d messages were sent in two seconds, want between 1 and 200", messages)
			}
		})
	}
}
