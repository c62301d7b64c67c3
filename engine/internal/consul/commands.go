package consul

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

var errLeadershipLost = member.Ambiguous(errors.New("leadership lost while committing log")) // Consul's text

// command is the content of a log entry.
type command struct {
	// Request is unique in the run.
	Request uint64
	// Origin is empty for a client's request.
	Origin origin `json:",omitempty"`
	consuldb.Command
}

// origin is a part of Consul that writes by itself.
type origin string

const (
	fromGossip      origin = "gossip"
	fromAntiEntropy origin = "anti-entropy"
	fromTimer       origin = "timer"
	fromLeader      origin = "leader"
)

// proposal is an entry that this server has proposed as the leader of a term, and not yet applied.
type proposal struct {
	request, term uint64
	// conclude is given errLeadershipLost as the result's error if the term ends first.
	conclude func(consuldb.Result, member.Receipt)
}

func (s *server) propose(c command, conclude func(consuldb.Result, member.Receipt)) {
	c.Command = c.Escaped()
	entry, err := json.Marshal(c)
	// A follower of etcd's Raft would pass the entry to its leader. A follower of HashiCorp's refuses it.
	if err != nil || !s.node.Raft.IsLeader() || s.node.Raft.Propose(entry) != nil {
		conclude(consuldb.Result{Err: errLeadershipLost}, member.Receipt{})
		return
	}
	s.proposals = append(s.proposals, &proposal{c.Request, s.node.Raft.Term(), conclude})
}

// proposeOwn proposes a leader's own command. Done may be nil.
func (s *server) proposeOwn(from origin, c consuldb.Command, done func(error)) {
	s.propose(command{s.node.World().NextID(), from, c}, func(result consuldb.Result, _ member.Receipt) {
		if done != nil {
			done(result.Err)
		}
	})
}

// failLostProposals answers those of a term that is over.
func (s *server) failLostProposals() {
	for len(s.proposals) > 0 && (!s.node.Raft.IsLeader() || s.proposals[0].term != s.node.Raft.Term()) {
		lost := s.proposals[0]
		s.proposals = s.proposals[1:]
		lost.conclude(consuldb.Result{Err: errLeadershipLost}, member.Receipt{})
	}
}

func (s *server) decode(entry []byte) *command {
	return s.datacenter.commands.Decode(entry, func(entry []byte) (c *command) {
		if err := json.Unmarshal(entry, &c); err != nil {
			panic(err)
		}
		c.Command = c.Unescaped()
		return c
	})
}

func (s *server) Apply(entry []byte, report *trace.Applied) bool {
	c := s.decode(entry)
	index, _ := s.node.Applier.Applied()
	result := s.store.Apply(index, &c.Command)
	report.Changes, report.Outcomes = showChanges(result.Keys), outcomesOf(c, result)
	if result.Err != nil {
		report.Error = result.Err.Error()
	}
	if c.Restore != nil {
		report.Restored = true
		s.storeReplaced()
	}
	report.Ended = showEnded(result.Ended, c.Origin)
	for _, ended := range result.Ended {
		s.startLockDelay(ended)
	}
	for _, spared := range result.Spared {
		s.startLockDelay(spared)
	}
	if s.leadership != nil {
		s.leadership.sessions.follow(result.Effects, c.Origin, index)
		s.scheduleReaping(result.Effects)
	}
	if at := slices.IndexFunc(s.proposals, func(p *proposal) bool { return p.request == c.Request }); at >= 0 {
		conclude := s.proposals[at].conclude
		s.proposals, report.Waiting = slices.Delete(s.proposals, at, at+1), c.Origin == ""
		var receipt member.Receipt
		if result.Changed {
			receipt = s.node.Applier.Receipt()
		}
		conclude(result, receipt)
	}
	return result.Changed
}

func (s *server) MayWrite(entry []byte, key string) bool {
	c := s.decode(entry)
	covers := func(op *consuldb.KeyOp) bool {
		if op == nil || !op.Verb.Sets() && !op.Verb.Deletes() {
			return false
		}
		return op.Key == key || op.Verb == consuldb.DeleteTree && strings.HasPrefix(key, op.Key)
	}
	return c.Restore != nil || covers(c.Key) || slices.ContainsFunc(c.Txn, func(op consuldb.Op) bool { return covers(op.KV) })
}

func (s *server) Image() member.Image { return s.store.Clone() }

func (s *server) Restore(image member.Image) {
	s.store = image.(*consuldb.Store).Clone()
	s.storeReplaced()
}

// storeReplaced ends every blocking query and lock delay, which belong to the store that is gone. A leader takes up
// its duties again from the new one.
func (s *server) storeReplaced() {
	s.reloads++
	clear(s.lockDelays)
	if s.leadership != nil {
		s.leadership.isOutdated = true
	}
}

func (s *server) Summary() trace.Store {
	summary := trace.Store{Revision: int64(s.store.Indexes().Keys), Fingerprint: s.store.Fingerprint()}
	summary.Sessions, summary.Catalog = s.store.PartFingerprints()
	return summary
}

func (s *server) Keys() (keys []trace.Key) {
	for _, pair := range s.store.List("", consuldb.Bookmark{}).Pairs {
		keys = append(keys, showPair(&pair))
	}
	return keys
}

func showPair(pair *consuldb.Pair) trace.Key {
	return trace.Key{
		Key: record.Display(pair.Key), Value: record.DisplayValue(string(pair.Value)), Revision: int64(pair.ModifyIndex),
		Session: pair.Session, LockIndex: pair.LockIndex,
	}
}

func showChanges(changes []consuldb.KeyChange) (keys []trace.Key) {
	for _, change := range changes {
		var key trace.Key
		if change.After == nil {
			key = trace.Key{Key: record.Display(change.Before.Key), Deleted: true}
		} else {
			key = showPair(change.After)
		}
		if change.Before != nil {
			key.Before = new(record.DisplayValue(string(change.Before.Value)))
		}
		keys = append(keys, key)
	}
	return keys
}
