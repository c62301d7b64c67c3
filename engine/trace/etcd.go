package trace

// Lease is a lease's countdown at the leader, as of this event. Its keys name it by ID.
type Lease struct {
	Cluster   string `json:"cluster"`
	ID        string `json:"id"`
	TTL       int64  `json:"ttl"`
	Remaining int64  `json:"remaining"`
	Gone      bool   `json:"gone,omitempty"`
	// Index is the entry that ended a lease which is gone.
	Index uint64 `json:"index,omitempty" page:"-"`
}

// Watcher is where a watch stands, after its client has read a response, or its member has moved it to another
// group or left a response waiting. Next is the revision from which its client would resume it.
type Watcher struct {
	ID     uint64 `json:"id"`
	Member string `json:"member"`
	Span   string `json:"span"`
	Next   int64  `json:"next"`
	Ended  bool   `json:"ended,omitempty"`
	// Told lists the revisions whose changes it has just been given.
	Told []int64 `json:"told,omitempty"`
	// Progress, if set, is a notice that it has just been given: every change up to that revision has been sent.
	Progress int64 `json:"progress,omitempty"`
	// Client is the program that watches.
	Client string `json:"client,omitempty"`
	// Compacted, if set, has just told it that the history it needs is gone, up to that revision.
	Compacted int64 `json:"compacted,omitempty"`
	// Group says how its member serves it, and Cursor is the first revision for which the member has made no
	// response. Unread counts the responses that are made and that the client has not read. All three are
	// absent once the member has dropped the watcher.
	Group  string `json:"group,omitempty" enum:"synced,unsynced,victim"`
	Cursor int64  `json:"cursor,omitempty"`
	Unread int    `json:"unread,omitempty"`
	// Stream is the ID of the request that opened its stream. Queued counts the responses in that stream's channel,
	// which holds 128 and which all its watchers share. Both come with Group.
	Stream uint64 `json:"stream,omitempty"`
	Queued int    `json:"queued,omitempty"`
	// From is where the watch began on this member, Key and End are its range as etcd has it, and Changes are
	// those just told.
	From    int64  `json:"from,omitempty" page:"-"`
	Key     string `json:"key,omitempty" page:"-"`
	End     string `json:"end,omitempty" page:"-"`
	Changes []Key  `json:"changes,omitempty" page:"-"`
}

// Database is what the file holds that an etcd member would restart with. That is a leader's snapshot from the moment
// that it is saved.
type Database struct {
	Member string `json:"member"`
	// Revision is that of its newest row or its finished compaction, and 0 if there is no file.
	Revision int64 `json:"revision"`
	Rows     int   `json:"rows"`
	// Scheduled and Finished are the revisions in its two marks of compaction.
	Scheduled int64 `json:"scheduled,omitempty"`
	Finished  int64 `json:"finished,omitempty"`
	// Misstamped says that its rows are those of entry Holds, though its consistent index names another.
	Misstamped bool   `json:"misstamped,omitempty"`
	Holds      uint64 `json:"holds,omitempty"`
	// Unlinked says that the process commits to another file, which has lost its name.
	Unlinked bool `json:"unlinked,omitempty"`
}

// SideFiles are the files beside a Database.
type SideFiles struct {
	Member string `json:"member"`
	// Snapshots has the index of each leader's snapshot that is saved, and has not become the database.
	Snapshots []uint64 `json:"snapshots,omitempty"`
	// HasCopy says that a defragmentation's copy exists.
	HasCopy bool `json:"hasCopy,omitempty"`
}

// Compaction is how far a member has got with removing a compaction's rows. It holds until the member's next Keys,
// or until its process ends.
type Compaction struct {
	Member   string `json:"member"`
	Revision int64  `json:"revision"`
	// Rows is how many it must look at.
	Rows    int  `json:"rows"`
	Scanned int  `json:"scanned"`
	Removed int  `json:"removed"`
	Done    bool `json:"done,omitempty"`
}

// Refound is a cluster starting its history afresh, by a restore or a forced new cluster.
type Refound struct {
	Cluster string `json:"cluster"`
	Member  string `json:"member"`
	// Size is the number of its founders.
	Size int `json:"size"`
	// Kept is the last entry of the old history whose effect survives. Backup is the one restored, if any.
	Kept   uint64 `json:"kept"`
	Backup uint64 `json:"backup,omitempty"`
}

// Backup is a copy of a store, made after entry Index. A later one has a higher ID.
type Backup struct {
	Cluster string `json:"cluster"`
	ID      uint64 `json:"id"`
	Index   uint64 `json:"index"`
}

func (Lease) event()      {}
func (Watcher) event()    {}
func (Database) event()   {}
func (SideFiles) event()  {}
func (Compaction) event() {}
func (Refound) event()    {}
func (Backup) event()     {}
