package consuldb

// PartFingerprints are short fingerprints of the sessions and of the catalog, which say where two stores differ.
func (s *Store) PartFingerprints() (sessions, catalog uint32) {
	return uint32(s.sessions.sum), uint32(s.nodes.sum + s.services.sum + s.checks.sum)
}
