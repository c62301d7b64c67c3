package listen

import (
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"raftarium/engine"
	"raftarium/engine/external"
)

func newCluster(t *testing.T) *engine.Run {
	t.Helper()
	run := engine.New(engine.Options{})
	t.Cleanup(run.Close)
	if result, err := run.Execute("sim cluster etcd; etcdctl put first 1"); err != nil || result.Status != 0 {
		t.Fatal(result.Output, err)
	}
	return run
}

func pass(run *engine.Run, d time.Duration) {
	for until := run.Now() + d; run.Now() < until && run.Err() == nil; {
		run.Terminal().Advance(until, false)
	}
}

func ask(run *engine.Run, request external.Request) (answer external.Event) {
	request.Client, request.Member, request.Method = "connection 1", "m1", external.MethodRPC
	run.External().Start(request, func(event external.Event) { answer = event })
	pass(run, 50*time.Millisecond)
	return answer
}

// Each field of each request decides some answer here. In base64, a is YQ==, b is Yg==, c is Yw== and z is eg==.
var kvCalls = [][2]string{
	{"Put", `{"key":"YQ==","value":"eg=="}`},
	{"Put", `{"key":"Yg==","value":"/wA=","lease":7}`},
	{"Put", `{"key":"Yw=="}`},
	{"Put", `{"key":"Yg==","ignore_value":true,"ignore_lease":true,"prev_kv":true}`},
	{"Put", `{"key":"YQ==","lease":8}`},
	{"Put", `{}`},
	{"Range", `{"key":"YQ==","range_end":"eg==","limit":2,"sort_order":"DESCEND","sort_target":"VALUE"}`},
	{"Range", `{"key":"YQ==","range_end":"eg==","revision":4,"keys_only":true,"serializable":true}`},
	{"Range", `{"key":"YQ==","range_end":"eg==","count_only":true}`},
	{"Range", `{"key":"YQ==","range_end":"eg==","min_mod_revision":4,"max_mod_revision":5}`},
	{"Range", `{"key":"YQ==","range_end":"eg==","min_create_revision":4,"max_create_revision":4}`},
	{"Range", `{"key":"YQ==","sort_order":9}`},
	{"Range", `{"key":"YQ==","revision":"9223372036854775807"}`},
	{"Txn", `{"compare":[{"key":"Yg==","version":2},{"key":"Yg==","target":"CREATE","create_revision":4},
		{"key":"Yg==","target":"MOD","mod_revision":6},{"key":"Yg==","target":"LEASE","lease":7},
		{"key":"YQ==","target":"VALUE","value":"eg=="},{"key":"AA==","range_end":"Yw==","result":"GREATER","version":0}],
		"success":[{"request_put":{"key":"YQ==","prev_kv":true}},{"request_range":{"key":"Yg=="}},
		{"request_delete_range":{"key":"Yw==","prev_kv":true}}]}`},
	{"Txn", `{"compare":[{"key":"YQ==","version":9}],"failure":[{"request_range":{"key":"YQ=="}}]}`},
	{"Txn", `{"success":[{}]}`},
	{"Txn", `{"success":[{"request_put":{}}]}`},
	{"Txn", `{}`},
	{"DeleteRange", `{"key":"YQ==","range_end":"eg==","prev_kv":true}`},
}

func TestATypedCallDoesWhatItsJSONDoes(t *testing.T) {
	byJSON, byType, replay := newCluster(t), newCluster(t), newCluster(t)
	for _, run := range []*engine.Run{byJSON, byType} {
		ask(run, external.Request{Target: "/v3/lease/grant", Body: `{"ID":7,"TTL":60}`})
	}
	for _, call := range kvCalls {
		m := methods["/etcdserverpb.KV/"+call[0]]
		request, want := m.request.New().Interface(), m.response.New().Interface()
		if err := protojson.Unmarshal([]byte(call[1]), request); err != nil {
			t.Fatal(err)
		}
		text := ask(byJSON, external.Request{Target: m.path, Body: call[1]})
		typed := ask(byType, external.Request{Target: m.path, Message: toTyped(request)})
		if typed.Message == nil {
			if typed.Status < 400 || typed.Body != text.Body {
				t.Errorf("%s: got %+v, want %+v", call, typed, text)
			}
		} else if err := protojson.Unmarshal([]byte(text.Body), want); err != nil {
			t.Errorf("%s: %v in %s", call, err, text.Body)
		} else if got := fromTyped(typed.Message); !proto.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", call, got, want)
		}
	}
	if err := replay.FollowPrograms(byType.SavedPrograms(), true); err != nil {
		t.Fatal(err)
	}
	pass(replay, byType.Now()-replay.Now())
	if byType.Digest() != byJSON.Digest() || byType.Digest() != replay.Digest() {
		t.Errorf("the digest is %s, by JSON %s, and in a replay %s", byType.Digest(), byJSON.Digest(), replay.Digest())
	}
}

func TestANestedTransactionGoesAsJSON(t *testing.T) {
	nested := []*pb.RequestOp{{Request: &pb.RequestOp_RequestTxn{RequestTxn: &pb.TxnRequest{}}}}
	if toTyped(&pb.TxnRequest{Success: nested}) != nil || toTyped(&pb.TxnRequest{Failure: nested}) != nil {
		t.Error("it is typed, so its depth has no limit")
	}
}
