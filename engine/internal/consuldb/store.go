// Package consuldb is a Consul server's state: tables of keys, sessions, nodes, services and checks, each with
// Consul's rules for its index. It has no clock, so the timers of sessions and lock delays are the server's.
// The texts of its errors are Consul's.
package consuldb

// Store is one server's tables.
type Store struct {
	tables
	journal *journal
}

type tables struct {
	keys       table[Pair]
	tombstones table[Tombstone]
	sessions   table[Session]
	nodes      table[Node]
	services   table[Service] // by node and ID
	checks     table[Check]   // by node and ID
	// serviceIndexes has the last change to any instance of each service, or to an instance's node or checks.
	serviceIndexes table[ServiceIndex]
	autopilot      *AutopilotConfig

	keysBySession  table[string]
	sessionsByNode table[Session]
	// sessionsByCheck is by node, check and session.
	sessionsByCheck table[Session]
	nodesByID       table[Node]
	servicesByName  table[Service]
	// checksByService is by node, service ID and check. A node's own checks have an empty service ID.
	checksByService table[Check]
	// checksByServiceName is by service name, node and check.
	checksByServiceName table[Check]

	indexes Indexes
	// offset is added to Raft's index. A restore raises it, so that indexes never fall below a backup's.
	offset uint64
}

// Indexes are those of the last change to each table.
type Indexes struct {
	Keys, Sessions, Nodes, Services, Checks uint64
	// Extinction is when a service last lost its last instance.
	Extinction uint64
}

// Catalog is the last change to any node, service or check.
func (i Indexes) Catalog() uint64 { return max(i.Nodes, i.Services, i.Checks) }

// ServiceIndex is the last change that concerns a service.
type ServiceIndex struct {
	Service string
	Index   uint64
}

// New returns an empty store.
func New() *Store {
	return &Store{journal: &journal{}, tables: tables{
		keys: newTable(hashPair), tombstones: newTable[Tombstone](nil), sessions: newTable(hashAsJSON[Session]),
		nodes: newTable(hashAsJSON[Node]), services: newTable(hashAsJSON[Service]), checks: newTable(hashAsJSON[Check]),
		serviceIndexes: newTable[ServiceIndex](nil),
		keysBySession:  newTable[string](nil), sessionsByNode: newTable[Session](nil),
		sessionsByCheck: newTable[Session](nil),
		nodesByID:       newTable[Node](nil), servicesByName: newTable[Service](nil),
		checksByService: newTable[Check](nil), checksByServiceName: newTable[Check](nil),
	}}
}

// Clone returns a store that changes apart from this one. It copies no row.
func (s *Store) Clone() *Store { return &Store{s.clone(), &journal{}} }

func (t *tables) clone() tables {
	return tables{
		t.keys.clone(), t.tombstones.clone(), t.sessions.clone(), t.nodes.clone(), t.services.clone(), t.checks.clone(),
		t.serviceIndexes.clone(), t.autopilot,
		t.keysBySession.clone(), t.sessionsByNode.clone(), t.sessionsByCheck.clone(),
		t.nodesByID.clone(), t.servicesByName.clone(), t.checksByService.clone(), t.checksByServiceName.clone(),
		t.indexes, t.offset,
	}
}

// Indexes says when each table last changed.
func (s *Store) Indexes() Indexes { return s.indexes }

// Autopilot returns nil until the first leader has stored its configuration.
func (s *Store) Autopilot() *AutopilotConfig { return s.autopilot }

// Fingerprint is equal for stores with equal rows. It costs nothing to read.
func (s *Store) Fingerprint() uint64 {
	sum := s.keys.sum + s.sessions.sum + s.nodes.sum + s.services.sum + s.checks.sum + s.indexes.Keys
	if s.autopilot != nil {
		sum += s.autopilot.ModifyIndex << 32
	}
	return sum
}
