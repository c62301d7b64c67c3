package consuldb

import (
	"bytes"
	"errors"
	"fmt"
)

// Verb is what an operation does. The words are those of Consul's transactions.
type Verb string

// Nodes, services and checks have the first five verbs. Keys have all.
const (
	Get            Verb = "get"
	Set            Verb = "set"
	CAS            Verb = "cas"
	Delete         Verb = "delete"
	DeleteCAS      Verb = "delete-cas"
	DeleteTree     Verb = "delete-tree"
	Lock           Verb = "lock"
	Unlock         Verb = "unlock"
	GetTree        Verb = "get-tree"
	CheckSession   Verb = "check-session"
	CheckIndex     Verb = "check-index"
	CheckNotExists Verb = "check-not-exists"
)

// Sets reports whether the verb leaves a value, if its condition holds.
func (v Verb) Sets() bool { return v == Set || v == CAS || v == Lock || v == Unlock }

// Deletes reports whether the verb deletes, if its condition holds.
func (v Verb) Deletes() bool { return v == Delete || v == DeleteCAS || v == DeleteTree }

// KeyOp is an operation on a key or a prefix.
type KeyOp struct {
	Verb  Verb
	Key   string
	Value []byte `json:",omitempty"`
	Flags uint64 `json:",omitempty"`
	// Index is the ModifyIndex that a check-and-set expects. For CAS, 0 means that the key must not exist.
	Index   uint64 `json:",omitempty"`
	Session string `json:",omitempty"`
}

// writeKey carries out a verb that sets or deletes. It returns the pair as Consul reports it, and false if the
// verb's condition does not hold.
func (c *change) writeKey(op KeyOp) (written *Pair, done bool, err error) {
	old := c.keys.get(op.Key)
	var before Pair
	if old != nil {
		before = *old
	}
	// A plain write keeps the key's holder, and yet starts LockIndex again.
	pair := Pair{Key: op.Key, Flags: op.Flags, Value: op.Value, Session: before.Session}
	switch op.Verb {
	case Set:
	case CAS:
		if op.Index != before.ModifyIndex {
			return nil, false, nil
		}
	case Lock:
		if err := c.checkLocker(op.Session); err != nil || before.Session != "" && before.Session != op.Session {
			return nil, false, err
		}
		pair.Session, pair.LockIndex = op.Session, before.LockIndex
		if before.Session == "" {
			pair.LockIndex++
		}
	case Unlock:
		if op.Session == "" {
			return nil, false, errMissingSession
		}
		if before.Session != op.Session {
			return nil, false, nil
		}
		pair.Session, pair.LockIndex = "", before.LockIndex
	case Delete, DeleteCAS:
		if op.Verb == DeleteCAS && old != nil && op.Index != old.ModifyIndex {
			return nil, false, nil
		}
		c.deleteKey(op.Key)
		return nil, true, nil
	case DeleteTree:
		c.deleteTree(op.Key)
		return nil, true, nil
	default:
		return nil, false, fmt.Errorf("unknown KV verb %q", op.Verb)
	}
	return c.setKey(pair), true, nil
}

var errMissingSession = errors.New("missing session")

func (c *change) checkLocker(id string) error {
	if id == "" {
		return errMissingSession
	}
	session, err := c.session(id)
	if err == nil && session == nil {
		return fmt.Errorf("invalid session %q", id)
	}
	return err
}

// setKey stores nothing, and moves no index, if the key would stay as it is. The pair that it returns has the
// entry's index all the same, as in Consul.
func (c *change) setKey(pair Pair) *Pair {
	old := c.keys.get(pair.Key)
	pair.CreateIndex, pair.ModifyIndex = c.index, c.index
	if old != nil {
		pair.CreateIndex = old.CreateIndex
		isSameLock := old.LockIndex == pair.LockIndex && old.Session == pair.Session
		if isSameLock && old.Flags == pair.Flags && bytes.Equal(old.Value, pair.Value) {
			return &pair
		}
	}
	c.replaceKey(old, &pair)
	return &pair
}

func (c *change) deleteKey(key string) {
	if old := c.keys.get(key); old != nil {
		c.replaceKey(old, nil)
		c.bury(key)
	}
}

// deleteTree leaves one tombstone for the whole prefix.
func (c *change) deleteTree(prefix string) {
	pairs := c.keys.under(prefix)
	for i := range pairs {
		c.replaceKey(&pairs[i], nil)
	}
	if len(pairs) > 0 && prefix != "" {
		c.bury(prefix)
	}
}

func (c *change) bury(key string) {
	tombstone := Tombstone{key, c.index}
	c.tombstones.put(key, &tombstone)
	c.buried = append(c.buried, tombstone)
}

// replaceKey is the only change to the table of keys. Either pair may be nil.
func (c *change) replaceKey(old, pair *Pair) {
	if old != nil && old.Session != "" {
		c.keysBySession.delete(foldedID(old.Session) + old.Key)
	}
	if pair == nil {
		c.keys.delete(old.Key)
	} else {
		c.insertKey(pair)
	}
	c.indexes.Keys = c.index
	c.Keys = append(c.Keys, KeyChange{old, pair})
}

func (t *tables) insertKey(pair *Pair) {
	t.keys.put(pair.Key, pair)
	if pair.Session != "" {
		t.keysBySession.put(foldedID(pair.Session)+pair.Key, &pair.Key)
	}
}
