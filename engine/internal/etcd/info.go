package etcd

import (
	"fmt"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/trace"
)

// isCommandLine is true of the clients that a person drives. Any other works by itself.
func isCommandLine(client string) bool { return client == "etcdctl" || client == "curl" }

// These label both a request and the message that forwards it to the leader.
const (
	labelKeepAlive  = "keep-alive"
	labelTimeToLive = "timetolive"
)

// infoOf describes a request for the trace.
func (s *server) infoOf(caller client.Caller, from credentials, request client.EtcdRequest) member.RequestInfo {
	isWatched := isCommandLine(caller.Name) || caller.IsExternal
	info := member.RequestInfo{Background: !isWatched, Status: statusOf, Denial: rpcerr.WhyDenied}
	if from != (credentials{}) {
		info.User = showUser(s.claimedUser(from))
	}
	info.Intent, info.Label = labelOf(request)
	switch r := request.(type) {
	case client.KVRequest:
		addEffects(&info, r.Op)
		if s.node.Bus().Detailed {
			info.Text = showOp(r.Op)
			info.Result = func(answer any) string { return showResult(r.Op, answer.(client.KVReply)) }
		}
	case client.GrantRequest:
		info.Did = func(answer any) trace.Effect { return promiseOf(answer.(client.Lease), 0) }
	case client.RevokeRequest:
		info.May.Revokes = leaseName(r.ID)
	case client.KeepAliveRequest:
		info.Background = true
		info.Did = func(answer any) trace.Effect {
			reply := answer.(client.KeepAliveReply)
			return promiseOf(reply.Lease, reply.LeaderTerm)
		}
	case client.WatchStreamRequest:
		info.Background = true
	case client.AuthRequest:
		info.Text = showAuth(r.Request)
		info.Result = func(answer any) string { return showAuthAnswer(r.Verb, answer.(client.AuthReply).Answer) }
	case client.AuthenticateRequest:
		info.User, info.Text = showUser(r.User), "log in as "+showName(r.User)
		info.Result = func(any) string { return "a token" }
	}
	return info
}

func labelOf(request client.EtcdRequest) (member.Intent, string) {
	switch r := request.(type) {
	case client.KVRequest:
		if r.Op.ReadOnly() {
			return member.Read, label(r.Op)
		}
		return member.Write, label(r.Op)
	case client.CompactRequest:
		return member.Write, "compact"
	case client.AlarmListRequest:
		return member.Write, "alarm list"
	case client.RaiseAlarmRequest:
		return member.Write, "alarm activate"
	case client.DisarmRequest:
		return member.Write, "alarm disarm"
	case client.StatusRequest:
		return member.Read, "status"
	case client.HashKVRequest:
		return member.Read, "hashkv"
	case client.DefragmentRequest:
		return member.Change, "defrag"
	case client.SnapshotRequest:
		return member.Read, "snapshot"
	case client.MemberListRequest:
		return member.Read, "member list"
	case client.MemberChangeRequest:
		return member.Change, "member " + r.Change.Verb
	case client.MoveLeaderRequest:
		return member.Change, "move-leader"
	case client.GrantRequest:
		return member.Write, "lease grant"
	case client.RevokeRequest:
		return member.Write, "lease revoke"
	case client.KeepAliveRequest:
		return member.Change, labelKeepAlive
	case client.TimeToLiveRequest:
		return member.Read, labelTimeToLive
	case client.LeaseListRequest:
		return member.Read, "lease list"
	case client.WatchStreamRequest:
		return member.Wait, "watch"
	case client.AuthRequest:
		return member.Write, string(r.Verb)
	case client.AuthenticateRequest:
		return member.Write, "log in"
	default:
		return member.Read, "unknown method"
	}
}

// showUser is empty for nobody.
func showUser(name string) string {
	if name == "" {
		return ""
	}
	return showName(name)
}

func statusOf(err error) (code, message string) {
	status := rpcerr.Of(err)
	return status.Code.String(), status.Message
}

func showOp(op mvcc.Op) string {
	if op.Txn != nil {
		return ""
	}
	text := explain(op, &mvcc.Report{}, nil).steps[0].Text
	if op.Serializable() {
		text += " (serializable)"
	}
	return text
}

func showResult(op mvcc.Op, reply client.KVReply) string {
	result := reply.Result
	switch {
	case op.Txn != nil && result.Succeeded:
		return "SUCCESS"
	case op.Txn != nil:
		return "FAILURE: a compare was false"
	case op.Put != nil:
		return fmt.Sprintf("revision %d", reply.Header.Revision)
	case op.Delete != nil:
		return record.Count(int(result.Count), "key") + " deleted"
	case result.Count == 0:
		return "no key"
	case op.Range.End == "" && len(result.KVs) == 1 && !op.Range.KeysOnly:
		return "value " + show(result.KVs[0].Value)
	default:
		return record.Count(int(result.Count), "key")
	}
}
