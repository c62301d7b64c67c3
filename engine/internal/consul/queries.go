package consul

import (
	"encoding/binary"
	"errors"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

const (
	defaultWait = 5 * time.Minute
	longestWait = 10 * time.Minute
	// Each instance of a service repeats the checks of its node. This limit on them is Raftarium's.
	maxListedChecks = 100_000
)

// query is a read of the store that can block.
type query struct {
	// table gives the last change to the tables that it reads. It is run again only when that moves.
	table func(consuldb.Indexes) uint64
	index func() uint64
	// answer is called once, and is given the headers but for the index.
	answer func(client.Meta) any
}

// indexed makes a query of a read that returns its own index. With no token, its value is filtered to nothing.
func indexed[Value any](isDenied bool, index func() uint64, read func() (Value, uint64)) query {
	return query{
		table: func(i consuldb.Indexes) uint64 { return max(i.Catalog(), i.Sessions) },
		index: index,
		answer: func(meta client.Meta) any {
			value, index := read()
			meta.Index = max(index, 1)
			if isDenied {
				return client.Indexed[Value]{Meta: meta}
			}
			return client.Indexed[Value]{Value: value, Meta: meta}
		},
	}
}

// queryFor returns false for a request that is no such read. While a query blocks, it reads only its index, so
// that it does not list its rows again for each change to others.
func (s *server) queryFor(body client.ConsulRequest, isDenied bool) (query, bool) {
	switch r := body.(type) {
	case client.ReadRequest:
		return s.keysQuery(r, isDenied), true
	case client.SessionsRequest:
		index := func() uint64 { return s.store.Indexes().Sessions }
		return indexed(isDenied, index, func() ([]consuldb.Session, uint64) { return s.sessionsFor(r), index() }), true
	case client.NodesRequest:
		index := func() uint64 { return s.store.Indexes().Nodes }
		return indexed(isDenied, index, func() ([]consuldb.Node, uint64) { return s.store.Nodes(r.NodeMeta) }), true
	case client.ServicesRequest:
		index := func() uint64 { return s.store.ServiceTagsIndex(r.NodeMeta) }
		read := func() (map[string][]string, uint64) { return s.store.ServiceTags(r.NodeMeta) }
		return indexed(isDenied, index, read), true
	case client.InstancesRequest:
		index := func() uint64 { return s.store.InstancesIndex(r.Service, r.WithChecks) }
		return indexed(isDenied, index, func() ([]consuldb.Instance, uint64) {
			return s.store.Instances(r.Service, r.Tags, r.NodeMeta, r.WithChecks)
		}), true
	case client.NodeServicesRequest:
		index := func() uint64 { return s.store.NodeServicesIndex(r.Node) }
		read := func() (*consuldb.NodeServices, uint64) { return s.store.NodeServices(r.Node) }
		return indexed(isDenied, index, read), true
	case client.ChecksRequest:
		index := func() uint64 { return s.store.ChecksIndex(r.Filter) }
		return indexed(isDenied, index, func() ([]consuldb.Check, uint64) { return s.store.Checks(r.Filter) }), true
	default:
		return query{}, false
	}
}

func (s *server) sessionsFor(r client.SessionsRequest) []consuldb.Session {
	if r.ID == "" {
		return s.store.Sessions(r.Node)
	}
	if session, _ := s.store.Session(r.ID); session != nil { // checkQuery has passed the ID.
		return []consuldb.Session{*session}
	}
	return nil
}

// checkQuery returns the error of a read, if it has one. A listing is not refused for want of a token. It is
// filtered, and what is left looks empty.
func (s *server) checkQuery(body client.ConsulRequest, denial error) (err error) {
	if denial != nil && !errors.Is(denial, errDenied) {
		return denial
	}
	switch r := body.(type) {
	case client.ReadRequest:
		if !r.Recurse {
			err = denial
		}
	case client.SessionsRequest:
		if r.ID != "" {
			_, err = s.store.Session(r.ID)
		}
	}
	return err
}

func (s *server) keysQuery(r client.ReadRequest, isDenied bool) query {
	read := func(since client.Bookmark) consuldb.Listing {
		if !r.Recurse {
			return s.store.Key(r.Key)
		}
		mark, _ := since.(consuldb.Bookmark)
		return s.store.List(r.Key, mark)
	}
	lastLook := r.Since
	return query{
		table: func(i consuldb.Indexes) uint64 { return i.Keys },
		index: func() uint64 {
			listing := read(lastLook)
			lastLook = listing.Bookmark
			return listing.Index
		},
		answer: func(meta client.Meta) any {
			listing := read(r.Since)
			meta.Index = max(listing.Index, 1)
			if isDenied {
				return client.Listing{Meta: meta}
			}
			meta.Bookmark, meta.Partial, meta.Removed = listing.Bookmark, listing.Partial, listing.Removed
			return client.Listing{Pairs: listing.Pairs, Meta: meta, Count: listing.Count}
		},
	}
}

// block answers a query once its index is above the request's, its wait is over, or the store has been replaced.
func (s *server) block(r request, q query, respond responder) {
	expired, reloads := r.WaitIndex == 0, s.reloads
	var expiry *sim.Timer
	if !expired {
		wait := min(r.Wait, longestWait)
		if wait <= 0 {
			wait = defaultWait
		}
		expiry = s.node.After(wait+s.random().Between(0, wait/jitterFraction), func() { expired = true })
	}
	hasLooked, lookedAt := false, uint64(0)
	s.afterConfirming(r, respond, func() bool {
		if !expired && reloads == s.reloads {
			changedAt := q.table(s.store.Indexes())
			if hasLooked && changedAt == lookedAt {
				return false
			}
			hasLooked, lookedAt = true, changedAt
			if q.index() <= r.WaitIndex {
				return false
			}
		}
		expiry.Cancel()
		if health, ok := r.body.(client.InstancesRequest); ok && health.WithChecks &&
			s.store.ListsMoreChecksThan(health.Service, maxListedChecks) {
			respond(nil, refusal.Errorf("the health of a service can list at most %d checks", maxListedChecks))
		} else {
			respond(q.answer(s.queryMeta()), nil)
		}
		return true
	})
}

func (s *server) queryMeta() client.Meta {
	return client.Meta{LastContact: max(0, s.lastContactOf(s.node)), KnownLeader: s.node.Raft.Leader() != nil}
}

// afterConfirming awaits check, but for a consistent read only once a quorum has confirmed the leader.
func (s *server) afterConfirming(r request, respond responder, check func() bool) {
	if !r.Consistent {
		s.await(check)
		return
	}
	term := s.node.Raft.Term()
	s.node.Raft.ReadIndex(binary.BigEndian.AppendUint64(nil, r.id))
	s.await(func() bool {
		index, confirmed := s.readIndexes[r.id]
		if applied, _ := s.node.Applier.Applied(); confirmed && applied >= index {
			delete(s.readIndexes, r.id)
			s.await(check)
			return true
		}
		deposed := !s.node.Raft.IsLeader() || s.node.Raft.Term() != term
		if deposed {
			respond(nil, errNoLeader)
		}
		return deposed
	})
}

func (s *server) ReadIndex(context []byte, index uint64) {
	s.readIndexes[binary.BigEndian.Uint64(context)] = index
}
