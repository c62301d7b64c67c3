package mvcc

import (
	"maps"
	"slices"

	"raftarium/engine/internal/rpcerr"
)

// Grant adds a lease with a TTL in seconds. It makes no revision. The store does not time it.
func (s *Store) Grant(id, ttl int64) error {
	if _, exists := s.leases[id]; exists {
		return rpcerr.ErrLeaseExist
	}
	s.leases[id] = ttl
	return nil
}

// TTL is what a lease was granted with.
func (s *Store) TTL(id int64) (ttl int64, exists bool) {
	ttl, exists = s.leases[id]
	return ttl, exists
}

// Leases lists the IDs in order.
func (s *Store) Leases() []int64 { return slices.Sorted(maps.Keys(s.leases)) }

// Attached lists a lease's keys in order.
func (s *Store) Attached(id int64) []KeyValue {
	return slices.DeleteFunc(s.Live(), func(kv KeyValue) bool { return kv.Lease != id })
}

// Revoke ends a lease, and deletes its keys in one revision.
func (s *Store) Revoke(id int64) ([]Change, error) {
	if _, exists := s.leases[id]; !exists {
		return nil, rpcerr.ErrLeaseNotFound
	}
	delete(s.leases, id)
	for _, kv := range s.Attached(id) {
		s.erase(kv.Key)
	}
	return s.commit(), nil
}
