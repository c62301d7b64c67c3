package consullock

import (
	"errors"
	"fmt"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/sim"
)

const (
	// lockFlags mark a key as a lock.
	lockFlags = 0x2ddccbc058a50c18
	// A contender that a lock delay has turned away tries again after this long.
	lockDelayPause = 5 * time.Second
)

//nolint:staticcheck // The text is Consul's.
var errNotALock = errors.New("Existing key does not match lock use")

// Lock is one key, held by the session that has acquired it. Those who wait race for it; there is no queue.
type Lock struct {
	*Contender
	key   string
	value []byte
}

// NewLock makes a claim on a key, which has the value while it is held.
func NewLock(contender *Contender, key string, value []byte) *Lock {
	return &Lock{contender, key, value}
}

// Acquire implements Claim.
func (l *Lock) Acquire(task *sim.Task) (bool, error) {
	if err := l.begin(task); err != nil {
		return false, err
	}
	l.enter(l.key, l.key, 0)
	isHeld, err := l.attempts(l.try)
	if isHeld {
		l.report("holding")
	}
	return isHeld, err
}

// read returns a free lock with no index if there is no key.
func (l *Lock) read(consul client.Consul, query client.Query) (consuldb.Pair, client.Meta, error) {
	pairs, meta, err := consul.Get(query, l.key)
	if len(pairs) == 0 {
		return consuldb.Pair{Flags: lockFlags}, meta, err
	}
	return pairs[0], meta, err
}

func (l *Lock) try(query *client.Query) (bool, error) {
	switch pair, meta, err := l.read(l.consul, *query); {
	case err != nil:
		return false, fmt.Errorf("failed to read lock: %w", err)
	case pair.Flags != lockFlags:
		return false, errNotALock
	case pair.Session != "":
		query.WaitIndex = meta.Index
		return pair.Session == l.Session.ID, nil
	}
	acquire := client.Write{Key: l.key, Value: l.value, Flags: lockFlags, Acquire: l.Session.ID}
	isHeld, err := l.consul.Write(l.Datacenter, acquire)
	if err != nil {
		return false, fmt.Errorf("failed to acquire lock: %w", err)
	}
	if isHeld {
		return true, nil
	}
	query.WaitIndex = 0
	pair, meta, err := l.read(l.consul, *query)
	if pair.Session != "" {
		query.WaitIndex = meta.Index
	} else if err == nil {
		// The key is free, so the refusal was for a lock delay, whose end no query can wait for.
		l.task.AwaitUntil(l.task.Now()+lockDelayPause, l.isStopping)
	}
	return false, err
}

// Index returns the key's LockIndex, which can fence. An acquire's answer does not have it, so this reads the key.
func (l *Lock) Index() (uint64, error) {
	query := l.query()
	query.Consistent = true
	pair, _, err := l.read(l.consul, query)
	switch {
	case err != nil:
		return 0, fmt.Errorf("failed to read lock: %w", err)
	case pair.Session != l.Session.ID:
		return 0, errors.New("the lock was lost before its index could be read")
	default:
		return pair.LockIndex, nil
	}
}

// Monitor implements Claim.
func (l *Lock) Monitor(retries int) *sim.Task {
	return l.monitor(retries, func(consul client.Consul, query client.Query) (bool, client.Meta, error) {
		pair, meta, err := l.read(consul, query)
		return pair.Session == l.Session.ID, meta, err
	})
}

// Release implements Claim. To release a lock that has been lost is no error.
func (l *Lock) Release() error {
	l.report("left")
	err := l.release(l.consul)
	l.finish()
	return err
}

func (l *Lock) release(consul client.Consul) error {
	release := client.Write{Key: l.key, Value: l.value, Flags: lockFlags, Release: l.Session.ID}
	if _, err := consul.Write(l.Datacenter, release); err != nil {
		return fmt.Errorf("failed to release lock: %w", err)
	}
	return nil
}

// Leave gives up the lock, if it is held, and then the session. It does not block, so a task that is being killed
// may call it.
func (l *Lock) Leave() {
	isHeld := l.belief.State == "holding"
	l.report("left")
	if !isHeld {
		l.finish()
		return
	}
	l.background(func(_ *sim.Task, consul client.Consul) {
		_ = l.release(consul) // The end of the session frees the lock too.
		l.finish()
	})
}

// Destroy implements Claim.
func (l *Lock) Destroy() error {
	pair, _, err := l.read(l.consul, l.query())
	switch {
	case err != nil:
		return fmt.Errorf("failed to read lock: %w", err)
	case pair.ModifyIndex == 0:
		return nil
	case pair.Flags != lockFlags:
		return errNotALock
	case pair.Session != "":
		return ErrInUse
	default:
		return l.remove("lock", pair)
	}
}

// remove deletes the key of a lock or a semaphore, unless it has changed since it was read.
func (c *Contender) remove(kind string, pair consuldb.Pair) error {
	removal := client.Write{Key: pair.Key, Delete: true, CAS: &pair.ModifyIndex}
	switch isRemoved, err := c.consul.Write(c.Datacenter, removal); {
	case err != nil:
		return fmt.Errorf("failed to remove %s: %w", kind, err)
	case !isRemoved:
		return ErrInUse
	default:
		return nil
	}
}
