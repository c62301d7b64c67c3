package etcd

import (
	"cmp"
	"errors"
	"math/bits"
	"time"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

// etcd looks at the round trip to a peer this often while the peer is healthy, after a first look at probeInterval.
const roundTripInterval = 30 * time.Second

var errCanceled = rpcerr.Errorf(rpcerr.Canceled, "context canceled")

// meters are what /metrics reports and cannot work out from the member's state. They start again with each process.
type meters struct {
	leaderChanges, lateHeartbeats   int64
	failedProposals, slowApplies    int64
	healthSuccesses, healthFailures int64
	puts                            int64
	walSyncs, backendCommits        histogram
	peers                           map[uint64]*peerMeters
	// handled counts requests by how they ended. The puts that succeed are most of them, and are kept apart for speed.
	handled     map[outcome]int64
	handledPuts int64
}

type peerMeters struct {
	sendFailures int64
	roundTrips   histogram
	nextSample   time.Duration
}

// outcome is a method of the API and a code that it ended with.
type outcome struct {
	method
	code rpcerr.Code
}

// method has gRPC's names.
type method struct{ service, name string }

var putMethod = method{"KV", "Put"}

// histogram has buckets whose bounds double, from the first.
type histogram struct {
	first  time.Duration
	counts []int64 // The last bucket has no bound.
	sum    time.Duration
}

func newHistogram(first time.Duration, bounds int) histogram {
	return histogram{first: first, counts: make([]int64, bounds+1)}
}

func (h *histogram) observe(took time.Duration) {
	bucket := bits.Len64(uint64(max(took-1, 0) / h.first))
	h.counts[min(bucket, len(h.counts)-1)]++
	h.sum += took
}

// newMeters has etcd's buckets.
func newMeters() *meters {
	return &meters{
		walSyncs: newHistogram(time.Millisecond, 14), backendCommits: newHistogram(time.Millisecond, 14),
		peers: map[uint64]*peerMeters{}, handled: map[outcome]int64{},
	}
}

func (m *meters) peer(id uint64) *peerMeters {
	if m.peers[id] == nil {
		m.peers[id] = &peerMeters{roundTrips: newHistogram(100*time.Microsecond, 16)}
	}
	return m.peers[id]
}

func (m *meters) countSendFailure(to uint64) { m.peer(to).sendFailures++ }

func (m *meters) countPuts(changes []mvcc.Change) {
	for i := range changes {
		if !changes[i].Deleted {
			m.puts++
		}
	}
}

// countRequest follows the end of a request.
func (m *meters) countRequest(request client.EtcdRequest, intent member.Intent, err error) {
	if kv, isKV := request.(client.KVRequest); isKV && kv.Op.Put != nil && err == nil {
		m.handledPuts++
		return
	}
	code := rpcerr.Of(err).Code
	m.handled[outcome{methodOf(request), code}]++
	// A proposal that is applied and refused has not failed.
	gotNoResult := code == rpcerr.Canceled || code == rpcerr.DeadlineExceeded || code == rpcerr.Unavailable
	if intent == member.Write && (gotNoResult || errors.Is(err, errProposalDropped)) {
		m.failedProposals++
	}
}

func methodOf(request client.EtcdRequest) method {
	switch r := request.(type) {
	case client.KVRequest:
		return method{"KV", kvMethod(r.Op)}
	case client.CompactRequest:
		return method{"KV", "Compact"}
	case client.AlarmListRequest, client.DisarmRequest, client.RaiseAlarmRequest:
		return method{"Maintenance", "Alarm"}
	case client.StatusRequest:
		return method{"Maintenance", "Status"}
	case client.HashKVRequest:
		return method{"Maintenance", "HashKV"}
	case client.DefragmentRequest:
		return method{"Maintenance", "Defragment"}
	case client.MoveLeaderRequest:
		return method{"Maintenance", "MoveLeader"}
	case client.MemberListRequest:
		return method{"Cluster", "MemberList"}
	case client.MemberChangeRequest:
		return method{"Cluster", memberMethods[r.Change.Verb]}
	case client.GrantRequest:
		return method{"Lease", "LeaseGrant"}
	case client.RevokeRequest:
		return method{"Lease", "LeaseRevoke"}
	case client.TimeToLiveRequest:
		return method{"Lease", "LeaseTimeToLive"}
	case client.LeaseListRequest:
		return method{"Lease", "LeaseLeases"}
	case client.AuthRequest:
		return method{"Auth", authMethods[r.Verb]}
	case client.AuthenticateRequest:
		return method{"Auth", "Authenticate"}
	default:
		// The rest are parts of streams, which /metrics leaves out.
		return method{}
	}
}

var memberMethods = map[string]string{
	"add": "MemberAdd", "remove": "MemberRemove", "update": "MemberUpdate", "promote": "MemberPromote",
}

var authMethods = map[auth.Verb]string{
	auth.Enable: "AuthEnable", auth.Disable: "AuthDisable", auth.Status: "AuthStatus",
	auth.AddUser: "UserAdd", auth.DeleteUser: "UserDelete", auth.GetUser: "UserGet", auth.ListUsers: "UserList",
	auth.ChangePassword: "UserChangePassword", auth.GrantRole: "UserGrantRole", auth.RevokeRole: "UserRevokeRole",
	auth.AddRole: "RoleAdd", auth.DeleteRole: "RoleDelete", auth.GetRole: "RoleGet", auth.ListRoles: "RoleList",
	auth.GrantPermission: "RoleGrantPermission", auth.RevokePermission: "RoleRevokePermission",
}

func kvMethod(op mvcc.Op) string {
	switch {
	case op.Put != nil:
		return "Put"
	case op.Delete != nil:
		return "DeleteRange"
	case op.Range != nil:
		return "Range"
	default:
		return "Txn"
	}
}

// sampleRoundTrips follows each tick. It takes the links' delays as they are, and sends nothing.
func (s *server) sampleRoundTrips() {
	now, network := s.node.Now(), s.node.World().Network
	for _, peer := range s.node.Group.Members {
		since, isConnected := s.connectedSince[peer]
		if !isConnected {
			continue
		}
		meters := s.meters.peer(peer.ID)
		if now < cmp.Or(meters.nextSample, since+probeInterval) {
			continue
		}
		out, back := network.Existing(s.node.Name, peer.Name), network.Existing(peer.Name, s.node.Name)
		if out != nil && back != nil {
			meters.nextSample = now + roundTripInterval
			meters.roundTrips.observe(out.Delay() + back.Delay())
		}
	}
}
