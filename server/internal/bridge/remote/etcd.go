package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"raftarium/engine/outside"
	"raftarium/server/internal/bridge/target"
)

var errSnapshot = errors.New("this shell's files cannot hold a real snapshot; use the real tool")

// The first two are what etcd's client sets. The last bounds the memory that one read can take.
var callOptions = []grpc.CallOption{grpc.WaitForReady(true), grpc.MaxCallSendMsgSize(2 << 20), grpc.MaxCallRecvMsgSize(32 << 20)}

type etcdConnection struct {
	session          *session
	task             *outside.Task
	shown, endpoints []string
	// unnamed is true if the command named no endpoint, so that another may stand in.
	unnamed bool
	standIn *standIn
	// lasting is true once it has watched, or kept a lease alive.
	lasting bool
}

// call is the only way to a member, so that every request meets the allow-list.
func call[T any](c *etcdConnection, method string, deadline time.Duration, request func(context.Context, *clientv3.Client) (T, error)) (none T, err error) {
	s := c.session
	if err := s.permit(method); err != nil {
		return none, err
	}
	if err := c.standIn.permit(method); err != nil {
		return none, err
	}
	endpoints := c.endpoints
	// A watch or a lease must outlast the member that it began on, and so must the requests that follow.
	c.lasting = c.lasting || method == "Watch" || method == "KeepAlive"
	if c.unnamed && c.lasting && s.targets.Recall(endpoints[0]).Cluster != "" {
		endpoints = append(s.fellows(endpoints[0], s.targets.AllEtcd()), endpoints[0])
	}
	return await(s, c.task, deadline, method == "Watch", func(ctx context.Context) (answer T, err error) {
		client, err := s.etcdClient(ctx, endpoints)
		if err == nil {
			answer, err = request(ctx, client)
		}
		return answer, s.etcdError(c.endpoints[0], clientv3.ContextError(ctx, err))
	})
}

// unary sends one message to a method of one of etcd's services.
func unary[Service, Request, Response any](c *etcdConnection, method string, deadline time.Duration, service func(*clientv3.Client) Service,
	send func(Service, context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (Response, error) {
	return call(c, method, deadline, func(ctx context.Context, client *clientv3.Client) (Response, error) {
		return send(service(client), ctx, request, callOptions...)
	})
}

var kvService, leaseService, clusterService = clientv3.RetryKVClient, clientv3.RetryLeaseClient, clientv3.RetryClusterClient

func maintenanceService(client *clientv3.Client) pb.MaintenanceClient {
	return clientv3.RetryMaintenanceClient(client, client.ActiveConnection())
}

func (c *etcdConnection) Endpoints() []string { return c.shown }

func (c *etcdConnection) Place() (member, cluster string) { return c.shown[0], "etcd" }

// RechecksLocks holds for the release of the client library.
func (c *etcdConnection) RechecksLocks() bool { return true }

func (c *etcdConnection) Do(deadline time.Duration, op outside.Op) (outside.Header, outside.Result, error) {
	method := "Do"
	if onlyReads(op) {
		method = "Do (reading)"
	}
	switch {
	case op.Range != nil:
		r, err := unary(c, method, deadline, kvService, pb.KVClient.Range, encodeRange(op.Range))
		return header(r), rangeResult(r), err
	case op.Put != nil:
		r, err := unary(c, method, deadline, kvService, pb.KVClient.Put, encodeOp(op).GetRequestPut())
		return header(r), putResult(r), err
	case op.Delete != nil:
		r, err := unary(c, method, deadline, kvService, pb.KVClient.DeleteRange, encodeOp(op).GetRequestDeleteRange())
		return header(r), deleteResult(r), err
	default:
		r, err := unary(c, method, deadline, kvService, pb.KVClient.Txn, encodeOp(op).GetRequestTxn())
		return header(r), txnResult(r), err
	}
}

func (c *etcdConnection) Compact(deadline time.Duration, revision int64, physical bool) (outside.Header, error) {
	request := &pb.CompactionRequest{Revision: revision, Physical: physical}
	r, err := unary(c, "Compact", deadline, kvService, pb.KVClient.Compact, request)
	return header(r), err
}

func (c *etcdConnection) Status(deadline time.Duration) (outside.Status, error) {
	r, err := unary(c, "Status", deadline, maintenanceService, pb.MaintenanceClient.Status, &pb.StatusRequest{})
	status := outside.Status{
		Header: header(r), Version: r.GetVersion(), DBSize: r.GetDbSize(), Leader: r.GetLeader(), RaftIndex: r.GetRaftIndex(),
		RaftTerm: r.GetRaftTerm(), RaftAppliedIndex: r.GetRaftAppliedIndex(), Errors: r.GetErrors(), DBSizeInUse: r.GetDbSizeInUse(),
		IsLearner: r.GetIsLearner(), StorageVersion: r.GetStorageVersion(), DBSizeQuota: r.GetDbSizeQuota(),
	}
	if r.GetDowngradeInfo() != nil {
		status.DowngradeInfo = &struct{}{}
	}
	return status, err
}

func (c *etcdConnection) HashKV(deadline time.Duration, revision int64) (outside.HashKV, error) {
	r, err := unary(c, "HashKV", deadline, maintenanceService, pb.MaintenanceClient.HashKV, &pb.HashKVRequest{Revision: revision})
	return outside.HashKV{Header: header(r), Hash: r.GetHash(), CompactRevision: r.GetCompactRevision(), HashRevision: r.GetHashRevision()}, err
}

func (c *etcdConnection) Members(deadline time.Duration, serializable bool) (outside.Members, error) {
	return c.members(unary(c, "Members", deadline, clusterService, pb.ClusterClient.MemberList, &pb.MemberListRequest{Linearizable: !serializable}))
}

func (c *etcdConnection) ChangeMember(deadline time.Duration, change outside.MemberChange) (outside.Members, error) {
	const method = "ChangeMember"
	switch change.Verb {
	case "add":
		r, err := unary(c, method, deadline, clusterService, pb.ClusterClient.MemberAdd, &pb.MemberAddRequest{PeerURLs: change.PeerURLs, IsLearner: change.Learner})
		list, err := c.members(r, err)
		list.Member = new(c.member(r.GetMember()))
		return list, err
	case "remove":
		return c.members(unary(c, method, deadline, clusterService, pb.ClusterClient.MemberRemove, &pb.MemberRemoveRequest{ID: change.ID}))
	case "promote":
		return c.members(unary(c, method, deadline, clusterService, pb.ClusterClient.MemberPromote, &pb.MemberPromoteRequest{ID: change.ID}))
	case "update":
		return c.members(unary(c, method, deadline, clusterService, pb.ClusterClient.MemberUpdate, &pb.MemberUpdateRequest{ID: change.ID, PeerURLs: change.PeerURLs}))
	}
	return outside.Members{}, cmp.Or(c.session.permit(method), fmt.Errorf("`member %s` is not supported on a real cluster", change.Verb))
}

type membership interface {
	response
	GetMembers() []*pb.Member
}

func (c *etcdConnection) members(r membership, err error) (outside.Members, error) {
	return outside.Members{Header: header(r), Members: each(r.GetMembers(), c.member)}, err
}

func (c *etcdConnection) member(m *pb.Member) outside.Member {
	return outside.Member{
		ID: m.GetID(), Name: m.GetName(), PeerURLs: m.GetPeerURLs(), IsLearner: m.GetIsLearner(),
		ClientURLs: each(m.GetClientURLs(), func(url string) string {
			if endpoint, ok := target.Match(c.session.targets.Etcd, url); ok && c.session.aliases != nil {
				return "http://" + c.session.aliases.shown(endpoint)
			}
			return url
		}),
	}
}

// Alarms reads them from a status, which adds nothing to the log. A scenario sends etcdctl's own
// request, since its log indexes are compared.
func (c *etcdConnection) Alarms(deadline time.Duration) (outside.Alarms, error) {
	if c.session.aliases != nil {
		r, err := unary(c, "Alarms", deadline, maintenanceService, pb.MaintenanceClient.Alarm, &pb.AlarmRequest{Action: pb.AlarmRequest_GET})
		return outside.Alarms{Header: header(r), Alarms: each(r.GetAlarms(), decodeAlarm)}, err
	}
	r, err := unary(c, "Alarms", deadline, maintenanceService, pb.MaintenanceClient.Status, &pb.StatusRequest{})
	if err == nil && r.GetLeader() == 0 {
		c.session.remark("member %x has no leader, so these are the alarms that it last knew of", r.GetHeader().GetMemberId())
	}
	alarms, _ := target.Alarms(r)
	return outside.Alarms{Header: header(r), Alarms: each(alarms, decodeAlarm)}, err
}

func decodeAlarm(a *pb.AlarmMember) outside.Alarm {
	return outside.Alarm{MemberID: a.GetMemberID(), Type: outside.AlarmType(a.GetAlarm())}
}

func (c *etcdConnection) Disarm(deadline time.Duration, alarm outside.Alarm) (outside.Header, error) {
	r, err := unary(c, "Disarm", deadline, maintenanceService, pb.MaintenanceClient.Alarm,
		&pb.AlarmRequest{Action: pb.AlarmRequest_DEACTIVATE, MemberID: alarm.MemberID, Alarm: pb.AlarmType(alarm.Type)})
	return header(r), err
}

func (c *etcdConnection) Defragment(deadline time.Duration) error {
	_, err := unary(c, "Defragment", deadline, maintenanceService, pb.MaintenanceClient.Defragment, &pb.DefragmentRequest{})
	return err
}

func (c *etcdConnection) MoveLeader(deadline time.Duration, to uint64) (outside.Header, error) {
	r, err := unary(c, "MoveLeader", deadline, maintenanceService, pb.MaintenanceClient.MoveLeader, &pb.MoveLeaderRequest{TargetID: to})
	return header(r), err
}

func (c *etcdConnection) Snapshot(time.Duration) (outside.Snapshot, error) {
	return outside.Snapshot{}, errSnapshot
}

func (c *etcdConnection) Grant(deadline time.Duration, id, ttl int64) (outside.Lease, error) {
	r, err := unary(c, "Grant", deadline, leaseService, pb.LeaseClient.LeaseGrant, &pb.LeaseGrantRequest{ID: id, TTL: ttl})
	return outside.Lease{Header: header(r), ID: r.GetID(), TTL: r.GetTTL()}, err
}

func (c *etcdConnection) Revoke(deadline time.Duration, id int64) (outside.Header, error) {
	r, err := unary(c, "Revoke", deadline, leaseService, pb.LeaseClient.LeaseRevoke, &pb.LeaseRevokeRequest{ID: id})
	return header(r), err
}

func (c *etcdConnection) KeepAlive(deadline time.Duration, id int64) (outside.Lease, error) {
	return call(c, "KeepAlive", deadline, func(ctx context.Context, client *clientv3.Client) (outside.Lease, error) {
		r, err := client.KeepAliveOnce(ctx, clientv3.LeaseID(id))
		if err != nil {
			return outside.Lease{}, err
		}
		return outside.Lease{Header: decodeHeader(r.ResponseHeader), ID: id, TTL: r.TTL}, nil
	})
}

func (c *etcdConnection) TimeToLive(deadline time.Duration, id int64) (outside.Lease, error) {
	r, err := unary(c, "TimeToLive", deadline, leaseService, pb.LeaseClient.LeaseTimeToLive, &pb.LeaseTimeToLiveRequest{ID: id, Keys: true})
	keys := each(r.GetKeys(), func(key []byte) outside.Bytes { return outside.Bytes(key) })
	return outside.Lease{Header: header(r), ID: r.GetID(), TTL: r.GetTTL(), GrantedTTL: r.GetGrantedTTL(), Keys: keys}, err
}

func (c *etcdConnection) Leases(deadline time.Duration) (outside.Header, []int64, error) {
	r, err := unary(c, "Leases", deadline, leaseService, pb.LeaseClient.LeaseLeases, &pb.LeaseLeasesRequest{})
	return header(r), each(r.GetLeases(), (*pb.LeaseStatus).GetID), err
}

func (c *etcdConnection) Watch(watch outside.Watch, visit func(outside.WatchResponse) bool) error {
	life, cancel := context.WithCancelCause(c.session.ctx)
	defer cancel(nil)
	if watch.NeedsLeader {
		life = clientv3.WithRequireLeader(life)
	}
	options := []clientv3.OpOption{
		clientv3.WithRange(string(watch.End)), clientv3.WithRev(watch.Revision), clientv3.WithPrevKV(),
	}
	if watch.ProgressNotify {
		options = append(options, clientv3.WithProgressNotify())
	}
	open := func(_ context.Context, client *clientv3.Client) (clientv3.WatchChan, error) {
		return relay(life, client.Watch(life, string(watch.Key), options...), cancel), nil
	}
	responses, err := call(c, "Watch", outside.Forever, open)
	if err != nil {
		return err
	}
	receive := func(context.Context, *clientv3.Client) (clientv3.WatchResponse, error) {
		r, ok := <-responses
		switch {
		case ok:
			return r, r.Err()
		case errors.Is(context.Cause(life), errBacklog):
			return r, errBacklog
		default:
			return r, errors.New("the watch was closed")
		}
	}
	for {
		r, err := call(c, "Watch", outside.Forever, receive)
		if r.CompactRevision != 0 {
			visit(decodeWatchResponse(r))
			return outside.ErrCompacted
		}
		if err != nil || !visit(decodeWatchResponse(r)) {
			return err
		}
	}
}

func decodeWatchResponse(r clientv3.WatchResponse) outside.WatchResponse {
	return outside.WatchResponse{
		Header: decodeHeader(r.Header), Changes: each(r.Events, decodeEvent),
		Canceled: r.Canceled, CompactRevision: r.CompactRevision,
	}
}

func decodeEvent(event *clientv3.Event) outside.Change {
	change := outside.Change{KeyValue: decodeKeyValue(event.Kv), Deleted: event.Type == mvccpb.Event_DELETE}
	if event.PrevKv != nil {
		change.Before = new(decodeKeyValue(event.PrevKv))
	}
	return change
}
