package mvcc

const (
	// Members that are further apart than this many revisions make rows of their own.
	sharedRevisions = 256
	// A row with a longer value is not shared, so that a compaction frees it at once.
	longestSharedValue = 16 << 10
)

// SharedRows lets the stores of a cluster keep one copy of each row on which they agree. With three members, that
// saves 192 bytes and two fingerprints for each put. The zero value is ready to use.
type SharedRows struct {
	// recent has the first row of each recent revision.
	recent [sharedRevisions]*row
}

// Share makes the store and its clones look for each new row among those that others have just made.
func (s *Store) Share(rows *SharedRows) { s.shared = rows }

// intern returns the row to keep. The receiver may be nil.
func (s *SharedRows) intern(made row) *row {
	if s == nil || made.position > 0 || len(made.Value) > longestSharedValue {
		return new(made)
	}
	slot := &s.recent[made.ModRevision%sharedRevisions]
	if known := *slot; known == nil || known.KeyValue != made.KeyValue || known.deleted != made.deleted {
		*slot = new(made)
	}
	return *slot
}
