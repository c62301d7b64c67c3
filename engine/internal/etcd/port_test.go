package etcd_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// A second front end has no client library, and its requests may come from a stored run.
func TestAPortAnswersRequestsThatHaveBeenThroughJSON(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		update := client.MemberChange{Verb: "update", ID: c.members[1].ID, PeerURLs: []string{"http://m2:2380"}}
		for _, test := range []struct {
			request client.EtcdRequest
			reply   any
		}{
			{client.KVRequest{Op: put("a", "1")}, client.KVReply{}},
			{client.KVRequest{Op: get("a", 0)}, client.KVReply{}},
			{client.CompactRequest{Revision: 2}, client.Header{}},
			{client.StatusRequest{}, client.Status{}},
			{client.HashKVRequest{}, client.HashKV{}},
			{client.AlarmListRequest{}, client.Alarms{}},
			{client.DisarmRequest{Alarm: client.Alarm{Type: client.NoSpace}}, client.Alarms{}},
			{client.RaiseAlarmRequest{}, client.Alarms{}},
			{client.DefragmentRequest{}, client.Header{}},
			{client.SnapshotRequest{}, client.Snapshot{}},
			{client.MemberListRequest{}, client.Members{}},
			{client.MemberChangeRequest{Change: update}, client.Members{}},
			{client.GrantRequest{ID: 7, TTL: 60}, client.Lease{}},
			{client.KeepAliveRequest{ID: 7}, client.KeepAliveReply{}},
			{client.TimeToLiveRequest{ID: 7}, client.Lease{}},
			{client.LeaseListRequest{}, client.LeaseList{}},
			{client.RevokeRequest{ID: 7}, client.Header{}},
		} {
			stored := reflect.New(reflect.TypeOf(test.request))
			text, err := json.Marshal(test.request)
			if err := errors.Join(err, json.Unmarshal(text, stored.Interface())); err != nil {
				t.Errorf("%T: %v", test.request, err)
			}
			reply, err := c.servers[0].Call(c.caller, sim.Forever, stored.Elem().Interface().(client.EtcdRequest))
			if err != nil || reflect.TypeOf(reply) != reflect.TypeOf(test.reply) || reflect.ValueOf(reply).IsZero() {
				t.Errorf("%T was answered with %#v, %v", test.request, reply, err)
			}
		}
	})
}

func TestEveryWayThatACallFailsHasACode(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		expect := func(request client.EtcdRequest, wait time.Duration, want error, code rpcerr.Code) {
			_, err := c.servers[0].Call(c.caller, c.caller.Task.Now()+wait, request)
			if want != nil && !errors.Is(err, want) || rpcerr.Of(err).Code != code {
				t.Errorf("got %v with the code %v, want %v with %v", err, rpcerr.Of(err).Code, want, code)
			}
		}
		write := client.KVRequest{Op: put("a", "1")}
		expect(client.KVRequest{Op: put("", "")}, time.Second, rpcerr.ErrEmptyKey, rpcerr.InvalidArgument)
		expect(client.KVRequest{Op: get("a", 9)}, time.Second, rpcerr.ErrFutureRev, rpcerr.OutOfRange)
		expect(client.KeepAliveRequest{ID: 1}, time.Second, rpcerr.ErrLeaseNotFound, rpcerr.NotFound)
		expect(client.WatchStreamRequest{}, time.Second, nil, rpcerr.Unimplemented)

		c.members[1].Crash()
		c.members[2].Crash()
		expect(write, time.Minute, rpcerr.ErrTimeout, rpcerr.Unavailable)
		expect(write, time.Second, rpcerr.ErrDeadline, rpcerr.DeadlineExceeded)
		c.world.Loop.After(time.Second, c.members[0].Crash)
		expect(write, time.Minute, rpcerr.ErrConnectionLost, rpcerr.Unavailable)
		expect(write, time.Minute, rpcerr.ErrConnectionRefused, rpcerr.Unavailable)
	})
}
