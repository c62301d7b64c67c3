package etcd

import (
	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/rpcerr"
)

// admit makes the checks that come before any request or stream is looked at.
func (s *server) admit(request client.EtcdRequest) error {
	if s.isLearner() && !isForLearners(request) {
		return rpcerr.ErrNotSupportedForLearner
	}
	return nil
}

func isForLearners(request client.EtcdRequest) bool {
	switch r := request.(type) {
	case client.KVRequest:
		read := r.Op.Range
		return read != nil && read.Serializable && !read.Stream
	case client.StatusRequest, client.SnapshotRequest:
		return true
	default:
		return false
	}
}

// serve starts the work on a request. The call is answered now or later, with the reply that the request names.
func (s *server) serve(call *member.Call, from credentials, request client.EtcdRequest) {
	if err := s.admit(request); err != nil {
		call.Answer(nil, err)
		return
	}
	if !s.auth.Enabled || !s.isGuarded(request) {
		s.dispatch(call, from, request)
		return
	}
	s.identify(call, from, func(who auth.Identity) {
		if err := s.checkGate(who, request); err != nil {
			call.Answer(nil, err)
		} else {
			s.dispatch(call, from, request)
		}
	})
}

// dispatch starts a request that has passed the gate.
func (s *server) dispatch(call *member.Call, from credentials, request client.EtcdRequest) {
	switch r := request.(type) {
	case client.KVRequest:
		s.do(call, from, r.Op)
	case client.CompactRequest:
		s.requestCompaction(call, from, r)
	case client.AlarmListRequest:
		s.proposeFor(call, from, command{ListAlarms: true})
	case client.RaiseAlarmRequest:
		s.proposeFor(call, from, command{Alarm: new(r.Alarm)})
	case client.DisarmRequest:
		s.proposeFor(call, from, command{Alarm: new(r.Alarm), Disarm: true})
	case client.StatusRequest:
		call.Answer(s.status(), nil)
	case client.HashKVRequest:
		s.whenUnlocked(call, func() { call.Answer(s.hashKV(r.Revision)) })
	case client.DefragmentRequest:
		s.defragment(call)
	case client.SnapshotRequest:
		s.whenUnlocked(call, func() { call.Answer(s.snapshot(), nil) })
	case client.MemberListRequest:
		s.listMembers(call, r.Serializable)
	case client.MemberChangeRequest:
		s.changeMember(call, r.Change)
	case client.MoveLeaderRequest:
		s.moveLeader(call, r.To)
	case client.GrantRequest:
		s.grant(call, from, r.ID, r.TTL)
	case client.RevokeRequest:
		s.proposeFor(call, from, command{Revoke: new(r.ID)})
	case client.KeepAliveRequest:
		s.keepAlive(call, r.ID)
	case client.TimeToLiveRequest:
		s.timeToLive(call, r.ID, r.Keys)
	case client.LeaseListRequest:
		call.Answer(client.LeaseList{Header: s.header(), IDs: s.store.Leases()}, nil)
	case client.AuthRequest:
		s.manage(call, from, r.Request)
	case client.AuthenticateRequest:
		s.authenticate(call, r)
	default:
		call.Answer(nil, rpcerr.Errorf(rpcerr.Unimplemented, "unknown method for a %T", request))
	}
}

// replyTo is the reply to the request that proposed a command, once that has been applied.
func (s *server) replyTo(c *command, applied applied) any {
	switch {
	case c.Op != nil:
		return client.KVReply{Header: s.header(), Result: applied.result}
	case c.Grant != nil:
		return client.Lease{Header: s.header(), ID: c.Grant.ID, TTL: c.Grant.TTL}
	case c.Auth != nil, c.Alarm != nil:
		return applied.reply
	case c.ListAlarms:
		return client.Alarms{Header: s.header(), Alarms: s.alarms}
	default:
		return s.header()
	}
}
