package engine_test

import (
	"strings"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/external"
)

func TestSavedProgramsHoldNoForeignCredentialOfEtcd(t *testing.T) {
	const foreign = "foreign"
	served := engine.New(engine.Options{})
	defer served.Close()
	const setUp = `{ sim cluster etcd; etcdctl user add root:x; etcdctl user grant-role root root; etcdctl auth enable; } >log 2>&1
		curl -s localhost:2379/v3/auth/authenticate -d '{"name":"root","password":"x"}' | jq -j .token`
	own, err := served.Execute(setUp)
	if err != nil {
		t.Fatal(err)
	}
	// The last two have the form of a simple token, as another etcd's have.
	tokens := []string{
		own.Output, foreign, "Bearer " + foreign + ".j.wt", "Basic " + foreign, foreign + ".1", foreign + ".9999",
		foreign + "AbcdefghI.12", "Bearer " + foreign + "AbcdefghI.12",
	}
	for _, token := range tokens {
		for _, field := range []string{"Authorization", "Grpc-Metadata-Token"} {
			request := external.Request{Client: "app", Member: "m1", Method: "POST", Target: "/v3/kv/range", Body: `{"key":"YQ=="}`}
			request.Header.Add(field, token)
			served.External().Start(request, func(external.Event) {})
		}
	}
	end := served.Now() + time.Second
	served.Terminal().Advance(end, false)
	lines := served.SavedPrograms()
	if strings.Contains(lines, foreign) || strings.Count(lines, own.Output) != 2 || strings.Count(lines, "\n") != 2*len(tokens) {
		t.Errorf("the lines are:\n%s", lines)
	}

	replayed := engine.New(engine.Options{})
	defer replayed.Close()
	if err := replayed.FollowPrograms(lines, true); err != nil {
		t.Fatal(err)
	}
	if _, err := replayed.Execute(setUp); err != nil {
		t.Fatal(err)
	}
	replayed.Terminal().Advance(end, false)
	if replayed.Digest() != served.Digest() {
		t.Error("the stand-ins have changed the run")
	}
}
