package consul_test

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
)

const token = "secret"

type caller func(token string, request client.ConsulRequest) (any, error)

// withFollower gives body the port of a follower in a datacenter with ACLs. Body must not call t.Fatal.
func withFollower(t *testing.T, body func(call caller)) {
	t.Helper()
	world := member.NewWorld(1, &record.Bus{Detailed: true})
	defer world.Loop.Close()
	var members []*member.Member
	for _, name := range []string{"s1", "s2", "s3"} {
		release, err := consul.ParseRelease(consul.DefaultVersion)
		if err != nil {
			t.Fatal(err)
		}
		release.Options = consul.Options{BootstrapExpect: 3, ACLToken: token}
		members = append(members, &member.Member{Name: name, Release: release})
	}
	fleet := consul.NewFleet(world)
	group, err := fleet.Found("dc1", members)
	if err != nil {
		t.Fatal(err)
	}
	task := world.Loop.Go(func(task *sim.Task) {
		task.Poll(time.Minute, group.Settled)
		name := "s1"
		if group.Leader() == members[0] {
			name = "s2"
		}
		follower, _ := fleet.Directory(world.Machines.Local)(name)
		body(func(token string, request client.ConsulRequest) (any, error) {
			return follower.Call(client.Caller{Task: task, Name: "test"}, token, request)
		})
	})
	for !task.Done() {
		if !world.Loop.Step(time.Hour) {
			t.Fatal("the client is stuck")
		}
	}
}

func TestAPortAnswersEachRequestWithTheReplyThatItNames(t *testing.T) {
	withFollower(t, func(call caller) {
		for _, test := range []struct {
			request client.ConsulRequest
			reply   any
		}{
			{client.WriteRequest{Write: client.Write{Key: "a"}}, true},
			{client.ReadRequest{Key: "a"}, client.Listing{}},
			{client.DatacentersRequest{}, []string{}},
			{client.GossipMembersRequest{}, []client.GossipMember{}},
			{client.JoinRequest{Address: "s3"}, client.NoContent{}},
			{client.ForceLeaveRequest{Node: "s3"}, client.NoContent{}},
			{client.PeersRequest{}, []client.Peer{}},
			{client.SaveRequest{}, consuldb.Backup{}},
			{client.RestoreRequest{}, client.NoContent{}},
			{client.LeaveRequest{}, client.NoContent{}},
		} {
			reply, err := call(token, test.request)
			if err != nil || reflect.TypeOf(reply) != reflect.TypeOf(test.reply) {
				t.Errorf("%T was answered with %#v, %v", test.request, reply, err)
			}
		}
		if _, err := call(token, client.WriteRequest{}); !errors.Is(err, client.ErrAgentDown) {
			t.Errorf("after it left: %v", err)
		}
	})
}

func TestARefusalHasAnHTTPStatus(t *testing.T) {
	withFollower(t, func(call caller) {
		for _, test := range []struct {
			token   string
			request client.ConsulRequest
			want    int
		}{
			{token, client.WriteRequest{}, 400},
			{token, client.ReadRequest{Query: client.Query{Stale: true, Consistent: true}}, 400},
			{"", client.WriteRequest{Write: client.Write{Key: "a"}}, 403},
			{"wrong", client.GossipMembersRequest{}, 403},
			{"", client.LeaveRequest{}, 403},
			{token, client.WriteRequest{Write: client.Write{Key: "a//b"}}, 404},
			{token, client.WriteRequest{Write: client.Write{Key: "a", Value: make([]byte, 1<<20)}}, 413},
			{token, client.ReadRequest{Query: client.Query{Datacenter: "nowhere"}}, 500},
		} {
			_, err := call(test.token, test.request)
			if status, _ := errors.AsType[client.StatusError](err); status.Code != test.want {
				t.Errorf("%T with the token %q: got %v, want %d", test.request, test.token, err, test.want)
			}
		}
	})
}
