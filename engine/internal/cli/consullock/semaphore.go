package consullock

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/sim"
)

const (
	// semaphoreFlags mark a key as part of a semaphore.
	semaphoreFlags = 0xe0f69a2baa414de0
	// SharedKey is the name, under a prefix, of the key that all contenders write.
	SharedKey = ".lock"
)

//nolint:staticcheck // The text is Consul's.
var errNotASemaphore = errors.New("Existing key does not match semaphore use")

// Semaphore lets several hold at once. Each contender locks a key of its own, which shows that it lives, and adds
// its session to a list in the shared key by check-and-set.
type Semaphore struct {
	*Contender
	prefix string
	limit  int
}

// NewSemaphore makes a claim on one of the places under a prefix.
func NewSemaphore(contender *Contender, prefix string, limit int) *Semaphore {
	contender.Session.Behavior = consuldb.BehaviorDelete
	return &Semaphore{contender, prefix, limit}
}

// semaphoreLock is the value of the shared key. Errors of decoding name the type.
type semaphoreLock struct {
	Limit   int
	Holders map[string]bool
}

func (s *Semaphore) sharedKey() string { return path.Join(s.prefix, SharedKey) }
func (s *Semaphore) ownKey() string    { return path.Join(s.prefix, s.Session.ID) }

// Acquire implements Claim.
func (s *Semaphore) Acquire(task *sim.Task) (bool, error) {
	if err := s.begin(task); err != nil {
		return false, err
	}
	entry := client.Write{Key: s.ownKey(), Flags: semaphoreFlags, Acquire: s.Session.ID}
	isMade, err := s.consul.Write(s.Datacenter, entry)
	if !isMade {
		return false, fmt.Errorf("failed to make contender entry: %v", err) //nolint:errorlint // It may be nil.
	}
	s.enter(s.prefix, s.ownKey(), s.limit)
	isHeld, err := s.attempts(s.try)
	if isHeld {
		s.report("holding")
	}
	return isHeld, err
}

func (s *Semaphore) try(query *client.Query) (bool, error) {
	shared, lock, meta, err := s.read(*query)
	switch {
	case err != nil:
		return false, err
	case lock.Limit != s.limit:
		return false, fmt.Errorf("semaphore limit conflict (lock: %d, local: %d)", lock.Limit, s.limit)
	case len(lock.Holders) >= lock.Limit:
		query.WaitIndex = meta.Index
		return false, nil
	default:
		lock.Holders[s.Session.ID] = true
		return s.update(shared, lock)
	}
}

// read returns the shared key, and the holders in it that live.
func (s *Semaphore) read(query client.Query) (shared consuldb.Pair, lock semaphoreLock, meta client.Meta, err error) {
	pairs, meta, err := s.consul.List(query, s.prefix)
	if err != nil {
		return shared, lock, meta, fmt.Errorf("failed to read prefix: %w", err)
	}
	shared = s.sharedAmong(pairs)
	if shared.Flags != semaphoreFlags {
		return shared, lock, meta, errNotASemaphore
	}
	lock, err = s.decode(shared)
	lock.prune(pairs)
	return shared, lock, meta, err
}

// sharedAmong returns a pair with no index if there is no shared key.
func (s *Semaphore) sharedAmong(pairs []consuldb.Pair) consuldb.Pair {
	key := s.sharedKey()
	for _, pair := range pairs {
		if pair.Key == key {
			return pair
		}
	}
	return consuldb.Pair{Key: key, Flags: semaphoreFlags}
}

func (s *Semaphore) decode(shared consuldb.Pair) (lock semaphoreLock, err error) {
	if len(shared.Value) == 0 {
		lock.Limit = s.limit
	} else if err := json.Unmarshal(shared.Value, &lock); err != nil {
		return lock, fmt.Errorf("lock decoding failed: %w", err)
	}
	if lock.Holders == nil {
		lock.Holders = map[string]bool{}
	}
	return lock, nil
}

// prune drops the holders whose sessions hold no key under the prefix.
func (l semaphoreLock) prune(pairs []consuldb.Pair) {
	isLive := map[string]bool{}
	for _, pair := range pairs {
		isLive[pair.Session] = pair.Session != ""
	}
	maps.DeleteFunc(l.Holders, func(session string, _ bool) bool { return !isLive[session] })
}

// update returns false if the shared key has changed since it was read.
func (s *Semaphore) update(shared consuldb.Pair, lock semaphoreLock) (bool, error) {
	value, _ := json.Marshal(lock) // It holds only plain data.
	write := client.Write{Key: shared.Key, Value: value, Flags: semaphoreFlags, CAS: &shared.ModifyIndex}
	isSet, err := s.consul.Write(s.Datacenter, write)
	if err != nil {
		return false, fmt.Errorf("failed to update lock: %w", err)
	}
	return isSet, nil
}

// Monitor implements Claim.
func (s *Semaphore) Monitor(retries int) *sim.Task {
	return s.monitor(retries, func(consul client.Consul, query client.Query) (bool, client.Meta, error) {
		pairs, meta, err := consul.List(query, s.prefix)
		if err != nil {
			return false, meta, err
		}
		lock, err := s.decode(s.sharedAmong(pairs))
		lock.prune(pairs)
		_, isHeld := lock.Holders[s.Session.ID]
		return isHeld, meta, err
	})
}

// Release implements Claim.
func (s *Semaphore) Release() error {
	s.report("left")
	defer s.finish()
	for isGone := false; !isGone; {
		pairs, _, err := s.consul.Get(s.query(), s.sharedKey())
		if err != nil {
			return err
		}
		shared := s.sharedAmong(pairs)
		lock, err := s.decode(shared)
		if err != nil {
			return err
		}
		if _, isListed := lock.Holders[s.Session.ID]; !isListed {
			break
		}
		delete(lock.Holders, s.Session.ID)
		isGone, err = s.update(shared, lock)
		if err != nil {
			return err
		}
	}
	_, err := s.consul.Write(s.Datacenter, client.Write{Key: s.ownKey(), Delete: true})
	return err
}

// Destroy implements Claim.
func (s *Semaphore) Destroy() error {
	switch shared, lock, _, err := s.read(s.query()); {
	case err != nil || shared.ModifyIndex == 0:
		return err
	case len(lock.Holders) > 0:
		return ErrInUse
	default:
		return s.remove("semaphore", shared)
	}
}
