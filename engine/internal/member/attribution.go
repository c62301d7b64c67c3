package member

import (
	"encoding/binary"

	pb "go.etcd.io/raft/v3/raftpb"
)

// This file says for a detailed trace which client's request a message belongs to.

// readRounds pairs a leader's reads with the rounds of heartbeats that confirm them. The library starts one
// round for each read, in order, and gives its heartbeats a context of its own that is new within the term.
type readRounds struct {
	// waiting are the requests whose rounds have not been sent, oldest first.
	waiting []uint64
	latest  readRound
	// request is the one that the latest round is for.
	request uint64
}

type readRound struct {
	term    uint64
	context string
}

func (r *readRounds) requestOf(heartbeat *pb.Message) uint64 {
	round := readRound{heartbeat.GetTerm(), string(heartbeat.Context)}
	if round != r.latest {
		r.latest, r.request = round, 0
		if len(r.waiting) > 0 {
			r.request, r.waiting = r.waiting[0], r.waiting[1:]
		}
	}
	return r.request
}

// noteRead comes before the library is given a read. A lone voter answers without a round.
func (r *Raft) noteRead(context []byte) {
	if r.member.world.Bus.Detailed && r.IsLeader() && len(r.config().Voters) > 1 {
		r.reads.waiting = append(r.reads.waiting, binary.BigEndian.Uint64(context))
	}
}

// requestOf is the ID of the request that an outgoing message belongs to, or 0. It is asked once about
// each message, in order.
func (r *Raft) requestOf(message *pb.Message) uint64 {
	switch kind := message.GetType(); {
	case kind == pb.MsgProp && IsCommand(message.Entries[0]):
		return r.applier.machine.Describe(message.Entries[0].Data).Request
	case kind == pb.MsgReadIndex || kind == pb.MsgReadIndexResp:
		return binary.BigEndian.Uint64(message.Entries[0].Data)
	case kind == pb.MsgHeartbeat && len(message.Context) > 0:
		return r.reads.requestOf(message)
	default:
		return 0
	}
}
