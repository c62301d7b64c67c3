package etcd

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

var (
	errTimeout         = member.Ambiguous(rpcerr.ErrTimeout)
	errTimeoutLeader   = member.Ambiguous(rpcerr.ErrTimeoutDueToLeaderFail)
	errProposalDropped = rpcerr.Errorf(rpcerr.Unknown, "raft proposal dropped") // The text is the library's.
)

const (
	readIndexRetry = 500 * time.Millisecond
	// etcd takes no proposal while more committed entries than this wait to be applied.
	maxApplyLag = 5000
)

// requests are those that a server has taken and not yet answered.
type requests struct {
	waiting map[uint64]*member.Call // for their entries to be applied, by ID
	held    []heldProposal          // until there is a leader
	reads   []*read
	// waiters look at the server after each batch of work, until they say that they are done.
	waiters       []func() (done bool)
	leaderLost    time.Duration
	leader        *member.Member
	leaderElected time.Duration
}

type heldProposal struct {
	call    *member.Call
	command command
}

// read is a linearizable read. It may run once the entry at index is applied.
type read struct {
	call      *member.Call
	run       func()
	asked     bool
	confirmed bool
	index     uint64
}

func (s *server) timeout() time.Duration { return 5*time.Second + 2*s.node.Settings.ElectionTimeout }

// Settle moves on whatever was waiting for a leader or for an entry to be applied.
func (s *server) Settle() {
	if leader := s.node.Raft.Leader(); leader != s.leader {
		s.noteLeader(s.leader, leader)
		s.leader, s.leaderLost = leader, s.node.Now()
		if leader != nil {
			s.leaderElected = s.node.Now()
			for _, r := range s.reads {
				s.askReadIndex(r)
			}
		}
	}
	if s.leader != nil {
		s.announce()
		held := s.held
		s.held = nil
		for _, proposal := range held {
			s.propose(proposal.call, proposal.command)
		}
	}
	s.timeLeases()
	s.watches.endLeaderless()
	waiters := s.waiters
	s.waiters = nil
	for _, check := range waiters {
		s.await(check)
	}
	if len(s.reads) == 0 {
		return
	}
	applied, _ := s.node.Applier.Applied()
	s.reads = slices.DeleteFunc(s.reads, func(r *read) bool {
		isDue := r.call.Open() && r.confirmed && r.index <= applied
		if isDue {
			r.run()
		}
		return isDue || !r.call.Open()
	})
}

// await runs check after each batch of work until it is done, starting now.
func (s *server) await(check func() (done bool)) {
	if !check() {
		s.waiters = append(s.waiters, check)
	}
}

// atLeader has the leader do some work for a call, and answers with its result. It asks again for as
// long as the client waits, so work must be safe to repeat. Work may answer later.
func (s *server) atLeader(call *member.Call, label string, work func(leader *server, answer func(any, error))) {
	if !call.Open() {
		return
	}
	call.WhenDone(s.node.After(s.node.Settings.ElectionTimeout, func() { s.atLeader(call, label, work) }).Cancel)
	s.await(func() bool {
		leader := s.node.Raft.Leader()
		switch {
		case !call.Open():
		case leader == s.node.Member:
			work(s, call.Answer)
		case leader != nil && leader.Node() != nil:
			at := leader.Node().Machine.(*server)
			s.node.Transport.Forward(at.node, call.ID, label, false, func() {
				if at.node.Raft.IsLeader() {
					work(at, func(value any, err error) {
						at.node.Transport.Forward(s.node, call.ID, label, true, func() { call.Answer(value, err) })
					})
				}
			})
		}
		return true
	})
}

func (s *server) do(call *member.Call, from credentials, op mvcc.Op) {
	if err := cmp.Or(s.validateStream(op.Range), s.validate(op)); err != nil {
		call.Answer(nil, err)
		return
	}
	if !op.ReadOnly() {
		s.proposeFor(call, from, command{Op: &op})
		return
	}
	s.read(call, op.Serializable(), func() {
		if from == (credentials{}) {
			s.answerRead(call, auth.Identity{}, op)
		} else {
			s.identify(call, from, func(who auth.Identity) { s.answerRead(call, who, op) })
		}
	})
	// The real client tries a plain read again after this error, so only a transaction shows it.
	if op.Txn != nil && call.Open() {
		call.WhenDone(s.node.After(s.timeout(), func() { call.Answer(nil, errTimeout) }).Cancel)
	}
}

func (s *server) answerRead(call *member.Call, who auth.Identity, op mvcc.Op) {
	if s.node.Backend.Locked() {
		s.whenUnlocked(call, func() { s.answerRead(call, who, op) })
		return
	}
	if err := s.checkOp(who, op); err != nil {
		call.Answer(nil, err)
		return
	}
	result, _, err := s.execute(op, mvcc.ExecuteReads)
	call.Answer(client.KVReply{Header: s.header(), Result: result}, err)
}

// execute runs an op on the store as this member's release does.
func (s *server) execute(op mvcc.Op, reads mvcc.Reads) (mvcc.Result, *mvcc.Report, error) {
	result, work, err := s.store.Apply(op, reads)
	if seriesOf(s.node.Version) >= "3.7" {
		result.DropKeysOnlyLeases(op)
	}
	return result, work, err
}

// proposeFor proposes a command in the name of the request's sender.
func (s *server) proposeFor(call *member.Call, from credentials, c command) {
	if from == (credentials{}) {
		s.propose(call, c)
		return
	}
	// The closure has a copy, so that the command of a request from nobody stays off the heap.
	signed := c
	s.identify(call, from, func(who auth.Identity) {
		signed.As = who
		s.propose(call, signed)
	})
}

func (s *server) propose(call *member.Call, c command) {
	if !call.Open() {
		return
	}
	if s.node.Raft.Leader() == nil {
		s.held = append(s.held, heldProposal{call, c})
		return
	}
	if s.overQuota(c) {
		s.runOutOfSpace(call, rpcerr.ErrNoSpace)
		return
	}
	if applied, _ := s.node.Applier.Applied(); s.node.Raft.Commit() > applied+maxApplyLag {
		call.Answer(nil, rpcerr.ErrTooManyRequests)
		return
	}
	c.Request = call.ID
	if err := s.node.Raft.Propose(encode(c)); err != nil {
		call.Answer(nil, errProposalDropped)
		return
	}
	start := s.node.Now()
	timer := s.node.After(s.timeout(), func() {
		switch {
		case s.isSweepingFor(call):
		case start < s.leaderElected && start > s.leaderElected-2*s.node.Settings.ElectionTimeout:
			call.Answer(nil, errTimeoutLeader)
		default:
			call.Answer(nil, errTimeout)
		}
	})
	s.waiting[call.ID] = call
	call.WhenDone(func() {
		timer.Cancel()
		delete(s.waiting, call.ID)
	})
}

// read runs a read at once if it is serializable, and otherwise once this member has all that the
// leader had committed when the read began.
func (s *server) read(call *member.Call, serializable bool, run func()) {
	if serializable {
		run()
		return
	}
	r := &read{call: call, run: run}
	s.reads = append(s.reads, r)
	var retry func()
	retry = func() {
		if call.Open() && !r.confirmed {
			if r.asked {
				s.log.warn("waiting for ReadIndex response took too long, retrying", "retry-timeout", readIndexRetry)
			}
			r.asked = true
			s.askReadIndex(r)
			s.node.After(readIndexRetry, retry)
		}
	}
	retry()
}

func (s *server) askReadIndex(r *read) {
	if !r.confirmed && s.node.Raft.Leader() != nil {
		s.node.Raft.ReadIndex(binary.BigEndian.AppendUint64(nil, r.call.ID))
	}
}

func (s *server) ReadIndex(context []byte, index uint64) {
	for _, r := range s.reads {
		if r.call.ID == binary.BigEndian.Uint64(context) && !r.confirmed {
			r.confirmed, r.index = true, index
		}
	}
}
