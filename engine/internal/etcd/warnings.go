package etcd

import (
	"errors"
	"fmt"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/rpcerr"
)

// This file has the lines of the log that operators search for when a member is slow.

const slowSync = time.Second

// alert logs a warning that `sim logs` shows too.
func (s *server) alert(message string, fields ...any) {
	s.log.warn(message, fields...)
	s.node.Logf("WARN", "%s %s", message, jsonObject(fields, " "))
}

func (s *server) noteSlowSync(took time.Duration) {
	if took > slowSync {
		s.alert("slow fdatasync", "took", took, "expected-duration", slowSync)
	}
}

func (s *server) noteLateHeartbeat(gap time.Duration) {
	interval := s.node.Settings.Heartbeat
	for _, m := range s.members {
		if m.ID != s.node.ID {
			s.meters.lateHeartbeats++
			s.alert("leader failed to send out heartbeat on time; took too long, leader is overloaded likely from slow disk",
				"to", hexID(m.ID), "heartbeat-interval", interval, "expected-duration", 2*interval,
				"exceeded-duration", gap-2*interval)
		}
	}
}

// noteSlowRequest follows a request that has taken longer than one of the two limits.
func (s *server) noteSlowRequest(request client.EtcdRequest, took time.Duration, err error) {
	kv, isKV := request.(client.KVRequest)
	if !isKV || !s.node.Alive() {
		return
	}
	content := ""
	switch op := kv.Op; {
	case op.Put != nil:
		content = fmt.Sprintf("key:%q value_size:%d ", op.Put.Key, len(op.Put.Value))
	case op.Delete != nil:
		content = fmt.Sprintf("key:%q ", op.Delete.Key)
	case op.Range != nil:
		content = fmt.Sprintf("key:%q ", op.Range.Key)
	}
	// A read is timed with its wait for the leader. A write is timed only while it is applied, which takes no time here.
	if kv.Op.Range != nil && took > s.options.WarnApply {
		fields := []any{"took", took, "expected-duration", s.options.WarnApply, "prefix", "read-only range "}
		fields = append(fields, "request", content)
		if errors.Is(err, rpcerr.ErrDeadline) {
			fields = append(fields, "error", "context deadline exceeded")
		}
		s.meters.slowApplies++
		s.alert("apply request took too long", fields...)
	}
	if took > s.options.WarnRequest {
		s.log.warn("request stats", "time spent", took,
			"response type", "/etcdserverpb.KV/"+kvMethod(kv.Op), "request content", content)
	}
}

func (s *server) noteSnapshot(index, cut uint64) {
	_, term := s.node.Applier.Applied()
	s.launch.markSnapshot(term, index)
	s.log.info("triggering snapshot", "local-member-id", hexID(s.node.ID), "local-member-applied-index", index)
	s.log.info("saved snapshot to disk", "snapshot-index", index)
	if cut > 0 {
		s.log.info("compacted Raft logs", "compact-index", cut)
	}
}

// noteInstalled logs both ends of a snapshot's transfer, once it is over.
func (s *server) noteInstalled(index, term uint64) {
	if leader := s.node.Raft.Leader(); leader != nil && leader.Running() {
		sender := leader.Node().Machine.(*server)
		for _, message := range []string{
			"sending merged snapshot", "sending database snapshot", "sent database snapshot", "sent merged snapshot",
		} {
			sender.log.info(message, "snapshot-index", index, "remote-peer-id", hexID(s.node.ID))
		}
	}
	for _, message := range []string{
		"receiving database snapshot", "received and saved database snapshot",
		"applying snapshot", "restored mvcc store", "applied snapshot",
	} {
		s.log.info(message, "incoming-snapshot-index", index)
	}
	s.launch.markSnapshot(term, index)
}

// noteLeader logs a change of leader. The library's own wrapper does that, which the engine does not use.
func (s *server) noteLeader(from, to *member.Member) {
	self, term := s.node.ID, s.node.Raft.Term()
	if to != nil {
		s.meters.leaderChanges++
	}
	switch {
	case from == nil:
		s.log.library("info", fmt.Sprintf("raft.node: %x elected leader %x at term %d", self, to.ID, term))
	case to == nil:
		s.log.library("info", fmt.Sprintf("raft.node: %x lost leader %x at term %d", self, from.ID, term))
	default:
		const format = "raft.node: %x changed leader from %x to %x at term %d"
		s.log.library("info", fmt.Sprintf(format, self, from.ID, to.ID, term))
	}
}
