package consuldb

// Command is what a log entry asks of the store. One field is set.
type Command struct {
	Key            *KeyOp           `json:",omitempty"`
	Txn            []Op             `json:",omitzero"`
	CreateSession  *Session         `json:",omitempty"`
	DestroySession string           `json:",omitempty"`
	Register       *Registration    `json:",omitempty"`
	Deregister     *Deregistration  `json:",omitempty"`
	Autopilot      *AutopilotChange `json:",omitempty"`
	Restore        *Backup          `json:",omitempty"`
	// ReapTombstones drops those up to an index.
	ReapTombstones uint64 `json:",omitempty"`
}

// AutopilotChange replaces autopilot's configuration. With CAS, its ModifyIndex must be the stored one.
type AutopilotChange struct {
	Config AutopilotConfig
	CAS    bool
}

// Result is what a command did. One that has an error, or is declined, has changed nothing.
type Result struct {
	Err error
	// Declined is true of a check-and-set, an acquire or a release whose condition did not hold.
	Declined bool
	// Changed is true if any row or index has changed.
	Changed bool
	Txn     TxnResult
	Effects
	// Spared are the sessions that the command had ended before it was rolled back. They live on, but Consul starts
	// their lock delay all the same, because it keeps that outside the tables.
	Spared []EndedSession
}

// Effects are the changes to keys and sessions, in the order in which they were made.
type Effects struct {
	Keys    []KeyChange
	Created *Session
	Ended   []EndedSession
	// buried are the new tombstones.
	buried []Tombstone
}

// KeyChange has no Before for a new key, and no After for a deleted one.
type KeyChange struct{ Before, After *Pair }

// EndedSession is a session that is gone, with the keys that it held.
type EndedSession struct {
	Session
	Cause Cause
	// Check is the one that ended it, if any did.
	Check string
	Keys  []string
}

// Cause is why a session ended.
type Cause string

// The causes. To the store, a session that has expired is one that its leader destroys.
const (
	Destroyed    Cause = "destroyed"
	CheckFailed  Cause = "check-failed"
	CheckRemoved Cause = "check-removed"
	NodeRemoved  Cause = "node-removed"
)

// change is the work of one entry.
type change struct {
	*tables
	index uint64
	Effects
}

// Apply carries out the command of the entry at a Raft index. It does not modify the command.
func (s *Store) Apply(raftIndex uint64, command *Command) (result Result) {
	if command.Restore != nil {
		return s.restore(command.Restore, raftIndex)
	}
	c := &change{tables: &s.tables, index: raftIndex + s.offset}
	indexes, autopilot := s.indexes, s.autopilot
	// Only these can fail halfway, so only they work on a copy.
	if command.Txn != nil || command.Register != nil {
		c.tables = new(s.clone())
	}
	switch {
	case command.Key != nil:
		var done bool
		_, done, result.Err = c.writeKey(*command.Key)
		result.Declined = !done && result.Err == nil
	case command.Txn != nil:
		result.Txn = c.transact(command.Txn)
		result.Declined = result.Txn.Errors != nil
	case command.CreateSession != nil:
		result.Err = c.createSession(*command.CreateSession)
	case command.DestroySession != "":
		result.Err = c.destroySession(command.DestroySession)
	case command.Register != nil:
		result.Err = c.register(command.Register)
	case command.Deregister != nil:
		c.deregister(command.Deregister)
	case command.ReapTombstones != 0:
		s.reapTombstones(command.ReapTombstones)
	case command.Autopilot != nil:
		result.Declined = !c.setAutopilot(*command.Autopilot)
	}
	if result.Err != nil || result.Declined {
		result.Spared = c.Ended
		return result
	}
	s.tables = *c.tables
	s.journal.add(c.Effects)
	result.Effects = c.Effects
	result.Changed = s.indexes != indexes || s.autopilot != autopilot
	return result
}

// HasBuried reports whether the changes have left a tombstone.
func (e Effects) HasBuried() bool { return len(e.buried) > 0 }

// reapTombstones can lower the index of a listing, so no bookmark holds after it.
func (s *Store) reapTombstones(index uint64) {
	for _, tombstone := range s.tombstones.under("") {
		if tombstone.Index <= index {
			s.tombstones.delete(tombstone.Key)
		}
	}
	s.journal = &journal{}
}

func (c *change) setAutopilot(request AutopilotChange) bool {
	config, old := request.Config, c.autopilot
	if request.CAS && (old == nil || old.ModifyIndex != config.ModifyIndex) {
		return false
	}
	config.CreateIndex, config.ModifyIndex = c.index, c.index
	if old != nil {
		config.CreateIndex = old.CreateIndex
	}
	c.autopilot = &config
	return true
}
