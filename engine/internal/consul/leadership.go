package consul

// leadership is what a server does for one term, from when it has applied all that earlier leaders committed.
type leadership struct {
	term     uint64
	sessions *sessionTimers
	members  *memberReconciler
	health   *healthMonitor
	// burials is the latest batch of tombstones, if there has been one.
	burials *tombstoneBatch
	// isOutdated is true once a restore has replaced the store.
	isOutdated bool
}

// isEstablished reports whether the server leads, and has taken up its duties.
func (s *server) isEstablished() bool {
	s.followLeadership()
	return s.leadership != nil
}

// followLeadership takes up or lays down a leader's duties.
func (s *server) followLeadership() {
	raft := s.node.Raft
	if l := s.leadership; l != nil && (l.isOutdated || !raft.IsLeader() || l.term != raft.Term()) {
		s.leadership = nil
		l.sessions.suspend()
		l.members.stop()
		l.health.stop()
	}
	if _, appliedTerm := s.node.Applier.Applied(); s.leadership != nil || !raft.IsLeader() || appliedTerm != raft.Term() {
		return
	}
	s.leadership = &leadership{
		term: raft.Term(), sessions: inheritSessions(s), members: newMemberReconciler(s), health: newHealthMonitor(s),
	}
	s.storeAutopilotConfig()
	s.leadership.members.reconcileAll()
}
