package consuldb

// Backup is the content of a snapshot file.
type Backup struct {
	Index, Term    uint64
	Pairs          []Pair
	Tombstones     []Tombstone
	Sessions       []Session
	Nodes          []Node
	Services       []Service
	Checks         []Check
	ServiceIndexes []ServiceIndex
	Autopilot      *AutopilotConfig
	Indexes        Indexes
}

// Backup returns every row, as of the last entry applied.
func (s *Store) Backup(raftIndex, term uint64) Backup {
	return Backup{
		Index: raftIndex + s.offset, Term: term,
		Pairs: s.keys.under(""), Tombstones: s.tombstones.under(""), Sessions: s.sessions.under(""),
		Nodes: s.nodes.under(""), Services: s.services.under(""), Checks: s.checks.under(""),
		ServiceIndexes: s.serviceIndexes.under(""), Autopilot: s.autopilot, Indexes: s.indexes,
	}
}

// restore brings the rows back with their old indexes.
func (s *Store) restore(backup *Backup, raftIndex uint64) Result {
	old := *s
	*s = *New()
	s.indexes, s.autopilot = backup.Indexes, backup.Autopilot
	s.offset = max(old.offset, backup.Index+1-min(raftIndex, backup.Index+1))
	result := Result{Changed: true}
	for _, pair := range backup.Pairs {
		s.insertKey(&pair)
		result.Keys = append(result.Keys, KeyChange{old.keys.get(pair.Key), &pair})
	}
	for _, pair := range old.keys.under("") {
		if s.keys.get(pair.Key) == nil {
			result.Keys = append(result.Keys, KeyChange{Before: &pair})
		}
	}
	for _, tombstone := range backup.Tombstones {
		s.tombstones.put(tombstone.Key, &tombstone)
	}
	for _, session := range backup.Sessions {
		s.insertSession(&session)
	}
	s.restoreCatalog(backup)
	return result
}

// restoreCatalog leaves out whatever has no node. A snapshot is a file, and so it may have been edited.
func (s *Store) restoreCatalog(backup *Backup) {
	for _, node := range backup.Nodes {
		s.insertNode(&node)
	}
	for _, service := range backup.Services {
		if s.Node(service.Node) != nil && service.Weights != nil {
			s.insertService(&service)
		}
	}
	for _, check := range backup.Checks {
		if s.Node(check.Node) != nil {
			s.insertCheck(&check)
		}
	}
	for _, index := range backup.ServiceIndexes {
		s.serviceIndexes.put(foldedID(index.Service), &index)
	}
}
