//go:build unix

package clienttest

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	_ "google.golang.org/grpc/health/grpc_health_v1" // It registers the messages of the health service.
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"raftarium/server/internal/realtest"
)

// wireCall is one gRPC call. Its client sends every request and closes its side, as those of other languages do.
type wireCall struct {
	method string
	// requests are in JSON. The keys a, b, c, k and l are YQ==, Yg==, Yw==, aw== and bA==.
	requests []string
	// responses is how many to read of a stream that would not end.
	responses int
}

func call(method string, requests ...string) wireCall {
	if !strings.Contains(method, ".") {
		method = "etcdserverpb." + method
	}
	return wireCall{method: method, requests: requests}
}

func (c wireCall) reading(responses int) wireCall {
	c.responses = responses
	return c
}

func putOf(key string, valueBytes int) wireCall {
	text, _ := protojson.Marshal(&pb.PutRequest{Key: []byte(key), Value: make([]byte, valueBytes)}) // It is valid.
	return call("KV/Put", string(text))
}

func wireCalls() []wireCall {
	var calls []wireCall
	for i := range 35 {
		calls = append(calls, putOf(fmt.Sprintf("k%02d", i), 1))
	}
	const all = `"key":"aw==","range_end":"bA=="`
	return append(calls,
		call("KV/RangeStream", `{`+all+`}`), call("KV/RangeStream", `{`+all+`,"limit":10}`),
		call("KV/RangeStream", `{`+all+`,"limit":12,"revision":20,"keys_only":true}`),
		call("KV/RangeStream", `{`+all+`,"count_only":true}`), call("KV/RangeStream", `{"key":"YQ=="}`),
		call("KV/RangeStream", `{`+all+`,"sort_order":"DESCEND"}`), call("KV/RangeStream", `{`+all+`,"min_mod_revision":3}`),
		call("KV/RangeStream", `{`+all+`,"revision":99}`), call("KV/RangeStream", `{}`),
		call("KV/Range", `{}`), call("KV/Range", `{`+all+`,"limit":-1,"count_only":true}`),
		call("KV/Txn", `{}`), call("KV/Txn", `{"success":[{}]}`), call("KV/DeleteRange", `{}`),
		call("KV/Put", `{"key":"YQ==","lease":5}`), call("KV/Put", `{"key":"YQ==","ignore_value":true}`),
		putOf("big", 1600<<10), putOf("big", 3<<20),
		call("Lease/LeaseGrant", `{"ID":7,"TTL":600}`), call("Lease/LeaseGrant", `{"ID":7,"TTL":600}`),
		call("Lease/LeaseKeepAlive", `{"ID":7}`, `{"ID":8}`, `{}`), call("Lease/LeaseKeepAlive"),
		call("Lease/LeaseTimeToLive", `{"ID":8}`), call("Lease/LeaseRevoke", `{"ID":8}`), call("Lease/LeaseLeases", `{}`),
		call("v3lockpb.Lock/Lock", `{"name":"Yg==","lease":7}`), call("v3lockpb.Lock/Lock", `{"name":"Yg==","lease":8}`),
		call("v3lockpb.Lock/Unlock", `{"key":"Yi83"}`), call("v3electionpb.Election/Leader", `{"name":"Yw=="}`),
		call("v3electionpb.Election/Campaign", `{"name":"Yw==","lease":7,"value":"YQ=="}`),
		call("v3electionpb.Election/Observe", `{"name":"Yw=="}`).reading(1), call("v3electionpb.Election/Resign", `{}`),
		call("Watch/Watch", `{"create_request":{`+all+`,"start_revision":34,"prev_kv":true}}`).reading(2),
		call("Watch/Watch", `{}`, `{"create_request":{"key":"YQ==","watch_id":4}}`, `{"create_request":{"watch_id":4}}`,
			`{"cancel_request":{"watch_id":9}}`, `{"cancel_request":{"watch_id":4}}`).reading(3),
		call("Watch/Watch", `{"create_request":{"key":"Yg==","range_end":"YQ=="}}`).reading(1),
		putOf("a", 1<<20), putOf("a", 1<<20), putOf("a", 1<<20),
		call("Watch/Watch", `{"create_request":{"key":"YQ==","start_revision":1,"fragment":true}}`).reading(4),
		call("KV/Compact", `{"revision":30,"physical":true}`), call("KV/Compact", `{"revision":30}`),
		call("KV/RangeStream", `{`+all+`,"revision":3}`),
		call("Watch/Watch", `{"create_request":{"key":"YQ==","start_revision":3}}`).reading(2),
		call("Maintenance/HashKV", `{"revision":99}`), call("Maintenance/Alarm", `{}`), call("Maintenance/Defragment", `{}`),
		call("Maintenance/MoveLeader", `{"targetID":1}`), call("Cluster/MemberRemove", `{"ID":1}`),
		call("Auth/Authenticate", `{"name":"nobody"}`), call("Auth/AuthEnable", `{}`), call("Auth/AuthStatus", `{}`),
		call("grpc.health.v1.Health/Check", `{}`), call("grpc.health.v1.Health/Check", `{"service":"other"}`),
		call("grpc.health.v1.Health/Watch", `{}`).reading(1),
		call("KV/Nothing", `{}`), call("Nothing/Nothing", `{}`),
	)
}

// types are those of an empty request if there is no such method.
func (c wireCall) types() (request, response protoreflect.MessageType) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(strings.Replace(c.method, "/", ".", 1)))
	if err != nil {
		empty := new(pb.StatusRequest).ProtoReflect().Type()
		return empty, empty
	}
	method := found.(protoreflect.MethodDescriptor)
	request, _ = protoregistry.GlobalTypes.FindMessageByName(method.Input().FullName())
	response, _ = protoregistry.GlobalTypes.FindMessageByName(method.Output().FullName())
	return request, response
}

// describe makes the call, and returns all that a client could tell of its answer.
func (c wireCall) describe(t *testing.T, connection *grpc.ClientConn) string {
	ctx, cancel := context.WithCancel(metadata.AppendToOutgoingContext(patient(t), "hasleader", "true"))
	defer cancel()
	stream, err := connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/"+c.method)
	must(t, err)
	requestType, responseType := c.types()
	for _, text := range c.requests {
		request := requestType.New().Interface()
		must(t, protojson.Unmarshal([]byte(text), request))
		_ = stream.SendMsg(request) // The next receipt says why it failed.
	}
	must(t, stream.CloseSend())
	var seen strings.Builder
	for count := 0; c.responses == 0 || count < c.responses; count++ {
		response := responseType.New().Interface()
		if err := stream.RecvMsg(response); err != nil {
			fmt.Fprintln(&seen, err, stream.Trailer())
			break
		}
		fmt.Fprintln(&seen, withoutIdentity(response))
	}
	header, err := stream.Header()
	return fmt.Sprint(&seen, header, err)
}

var (
	identityPattern = regexp.MustCompile(`"(clusterId|memberId|raftTerm)": ?"\d+"`)
	zerosPattern    = regexp.MustCompile(`A{100,}`)
)

// withoutIdentity shows that a response has the numbers that differ between any two clusters, but not what they are.
func withoutIdentity(response proto.Message) string {
	text, _ := protojson.Marshal(response) // It has just been read.
	short := zerosPattern.ReplaceAllStringFunc(string(text), func(zeros string) string { return fmt.Sprint(len(zeros), "×A") })
	return identityPattern.ReplaceAllString(short, "$1")
}

// This runs alone, since the other tests could take the ports that are picked for the real members.
func TestMessagesCodesAndMetadataAreThoseOfRealEtcd(t *testing.T) {
	for release, program := range map[string]string{"3.7.4": realtest.Etcd37, "3.4.23": realtest.Etcd34} {
		t.Run(release, func(t *testing.T) {
			ours := dial(t, up(t, "sim cluster etcd --members m1 --version "+release).addresses["m1"])
			theirs := dial(t, strings.TrimPrefix(realtest.StartEtcd(t, program, 1)[0].URL, "http://"))
			for _, c := range wireCalls() {
				if got, want := c.describe(t, ours), c.describe(t, theirs); got != want {
					t.Errorf("%s %.200s\n got: %s\nwant: %s", c.method, c.requests, got, want)
				}
			}
		})
	}
}
