package etcd

import (
	"fmt"
	"math"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const (
	maxLeaseTTL = 9_000_000_000
	// An expiry that was proposed and has not been applied is proposed again after this long.
	expiryRetry = 3 * time.Second
)

// lessor is the leases' clocks. They are not replicated: only a leader has them.
type lessor struct {
	expiries map[int64]time.Duration // nil unless it leads
	revoking map[int64]time.Duration // when each expiry was last proposed
	term     uint64
}

func leaseName(id int64) string { return fmt.Sprintf("%016x", id) }

// newLease chooses an ID as etcd does, from the member's and a counter, and raises a short TTL to
// one and a half election timeouts.
func (s *server) newLease(id, ttl int64, counter uint64) client.Lease {
	if id == 0 {
		id = int64((s.node.ID<<48 | uint64(s.self.Started.Milliseconds())<<24 | counter&(1<<24-1)) & math.MaxInt64)
	}
	return client.Lease{ID: id, TTL: max(ttl, int64(math.Ceil(1.5*s.node.Settings.ElectionTimeout.Seconds())))}
}

// timeLeases has a new leader refill every lease, since it cannot know how much was left.
func (s *server) timeLeases() {
	_, appliedTerm := s.node.Applier.Applied()
	if !s.node.Raft.IsLeader() || appliedTerm != s.node.Raft.Term() {
		s.lessor = lessor{}
	} else if s.term != appliedTerm {
		s.lessor = lessor{map[int64]time.Duration{}, map[int64]time.Duration{}, appliedTerm}
		for _, id := range s.store.Leases() {
			s.refill(id, s.node.Settings.ElectionTimeout)
		}
	}
}

func (s *server) refill(id int64, extra time.Duration) {
	ttl, _ := s.store.TTL(id)
	left := time.Duration(min(ttl, int64(sim.Forever/time.Second)))*time.Second + extra
	s.expiries[id] = s.node.Now() + left
	s.node.Bus().Emit(trace.Lease{
		Cluster: s.node.Group.Name, ID: leaseName(id), TTL: ttl, Remaining: left.Microseconds(),
	})
}

func (s *server) applyGrant(lease client.Lease) error {
	err := s.store.Grant(lease.ID, lease.TTL)
	if err == nil && s.expiries != nil {
		s.refill(lease.ID, 0)
	}
	return err
}

func (s *server) applyRevoke(id int64, index uint64) ([]trace.Key, error) {
	changes, err := s.store.Revoke(id)
	delete(s.expiries, id)
	delete(s.revoking, id)
	if err == nil && s.node.Raft.IsLeader() {
		s.node.Bus().Emit(trace.Lease{Cluster: s.node.Group.Name, ID: leaseName(id), Gone: true, Index: index})
	}
	return traceChanges(changes), err
}

// expireLeases runs beside the Ready loop, which is where timeLeases learns of a lost leadership.
func (s *server) expireLeases() {
	stuckFor, _ := s.node.Stuck()
	doubtful := !s.node.Raft.IsLeader() || stuckFor >= s.node.Settings.ElectionTimeout
	if doubtful && !s.node.Bugs[bug.RevokeWithoutLeading] {
		s.lessor = lessor{}
	}
	if len(s.expiries) == 0 {
		return
	}
	for _, id := range s.store.Leases() {
		asked, pending := s.revoking[id]
		if now := s.node.Now(); now >= s.expiries[id] && (!pending || now-asked >= expiryRetry) {
			s.revoking[id] = now
			_ = s.node.Raft.Propose(encode(command{As: s.asRoot(), Revoke: &id})) // if dropped, it is proposed again
		}
	}
}

func (s *server) grant(call *member.Call, from credentials, id, ttl int64) {
	if ttl > maxLeaseTTL {
		call.Answer(nil, rpcerr.ErrLeaseTTLTooLarge)
		return
	}
	s.proposeFor(call, from, command{Grant: new(s.newLease(id, ttl, call.ID))})
}

// atLessor has the leader answer a call, since it alone runs the leases' clocks.
func (s *server) atLessor(call *member.Call, label string, answer func(leader *server) (any, error)) {
	s.atLeader(call, label, func(leader *server, respond func(any, error)) {
		if leader.expiries != nil {
			respond(answer(leader))
		}
	})
}

func (s *server) keepAlive(call *member.Call, id int64) {
	header := s.header()
	s.atLessor(call, labelKeepAlive, func(leader *server) (any, error) {
		ttl, exists := leader.store.TTL(id)
		if !exists || leader.node.Now() >= leader.expiries[id] {
			return client.KeepAliveReply{Lease: client.Lease{Header: header, ID: id}}, rpcerr.ErrLeaseNotFound
		}
		leader.refill(id, 0)
		lease := client.Lease{Header: header, ID: id, TTL: ttl}
		return client.KeepAliveReply{Lease: lease, LeaderTerm: leader.header().RaftTerm}, nil
	})
}

func (s *server) timeToLive(call *member.Call, id int64, withKeys bool) {
	header := s.header()
	s.atLessor(call, labelTimeToLive, func(leader *server) (any, error) {
		lease := leader.lookUpLease(id, withKeys)
		lease.Header = header
		return lease, nil
	})
}

func (s *server) lookUpLease(id int64, withKeys bool) client.Lease {
	ttl, exists := s.store.TTL(id)
	if !exists {
		return client.Lease{ID: id, TTL: -1}
	}
	// A TTL beyond the simulated clock's reach is counted from what was cut off it.
	beyond := max(ttl-int64(sim.Forever/time.Second), 0)
	lease := client.Lease{ID: id, GrantedTTL: ttl, TTL: beyond + int64((s.expiries[id]-s.node.Now())/time.Second)}
	if withKeys {
		for _, kv := range s.store.Attached(id) {
			lease.Keys = append(lease.Keys, kv.Key)
		}
	}
	return lease
}
