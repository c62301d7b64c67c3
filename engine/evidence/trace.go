package evidence

import (
	"cmp"
	"slices"

	"raftarium/engine/trace"
)

// slowFor is how long a member is shown as unhealthy after a slow sync, since no line says when its disk is well again.
const slowFor = 10 * second

// Trace returns the report as a run's events, in order, with times that count from Report.Start. They follow the rules
// for a real cluster in package trace, with these differences:
//
//   - A Member is "unknown" before its first line, after its cluster's last, and if it has no log. It is
//     "unreachable" in a Silence, and "stopped" or "crashed" only if a line says so.
//   - Health is never "healthy", which no log proves. It is "unhealthy" under an alarm and after a slow sync.
//   - A Role has a Vote if a line tells of one. A Message is a vote or a snapshot, and a Drop is a loss of contact.
//   - There is no Log, and there are no Keys.
func (r *Report) Trace() []trace.Stamped {
	p := &player{report: r, members: map[string]*shown{}}
	var openings []*shown
	for _, c := range r.Clusters {
		roster := trace.Cluster{Name: c.Name, Product: c.Product}
		for _, m := range c.Members {
			roster.Members = append(roster.Members, m.Name)
		}
		p.emit(r.Start, roster)
		for _, m := range c.Members {
			s := &shown{
				Member: m, cluster: roster.Members, role: trace.Role{Member: m.Name, Role: "follower"},
				process: trace.Member{
					Member: m.Name, Cluster: c.Name, ID: m.ID, Address: m.Address, Version: m.Version,
				},
			}
			p.members[m.Name] = s
			if len(m.Inputs) == 0 {
				p.setStatus(r.Start, s, "unknown", "no log is known to be its own")
				continue
			}
			p.setStatus(r.Start, s, "unknown", "its log has not begun")
			openings = append(openings, s)
		}
	}
	slices.SortStableFunc(openings, func(a, b *shown) int { return cmp.Compare(a.First, b.First) })
	for i := range r.Events {
		for len(openings) > 0 && openings[0].First <= r.Events[i].Time {
			p.setStatus(openings[0].First, openings[0], "running", "")
			openings = openings[1:]
		}
		p.play(&r.Events[i])
	}
	for _, s := range openings {
		p.setStatus(s.First, s, "running", "")
	}
	p.endSlowness(r.End)
	for _, c := range r.Clusters {
		p.endLogs(c)
	}
	slices.SortStableFunc(p.events, func(a, b trace.Stamped) int { return cmp.Compare(a.T, b.T) })
	return p.events
}

// player turns events into the states that the views show.
type player struct {
	report  *Report
	members map[string]*shown
	// slow are the members that are shown with a slow disk.
	slow   []*shown
	events []trace.Stamped
}

// shown is what the trace last said of a member.
type shown struct {
	Member
	// cluster names its cluster's members.
	cluster []string
	process trace.Member
	role    trace.Role
	alarms  []string
	// whyUnknown goes with its status, and slowSync is its last until that is slowFor old.
	whyUnknown string
	slowSync   *Event
	// deposed is why it is about to become a follower.
	deposed string
}

func (p *player) emit(time int64, event trace.Event) {
	p.events = append(p.events, trace.Stamped{
		T: max(time-p.report.Start, 0), Repeat: trace.Repeat{Count: 1}, Event: event,
	})
}

func (p *player) setStatus(time int64, s *shown, status, why string) {
	if s.process.Status != status {
		s.process.Status, s.whyUnknown = status, why
		p.emit(time, s.process)
		p.showHealth(time, s)
	}
}

func (p *player) showHealth(time int64, s *shown) {
	health := trace.Health{Member: s.Name, State: "unhealthy", Alarms: s.alarms}
	switch {
	case s.whyUnknown != "":
		health.State, health.Why = "unknown", s.whyUnknown
	case len(s.alarms) > 0:
		health.Why = "it logged the alarm " + listOf(s.alarms)
	case s.slowSync != nil:
		health.Why = "it " + s.slowSync.predicate()
	default:
		health.State, health.Why = "unknown", "a log tells of trouble, but never of health"
	}
	p.emit(time, health)
}

// endLogs makes a cluster's members unknown after its last line, if another cluster's logs go on.
func (p *player) endLogs(c Cluster) {
	end := p.report.Start
	for _, m := range c.Members {
		end = max(end, m.Last)
	}
	for _, m := range c.Members {
		if s := p.members[m.Name]; end < p.report.End && s.process.Status == "running" {
			p.setStatus(end, s, "unknown", "the logs of its cluster have ended")
		}
	}
}

func (p *player) endSlowness(now int64) {
	p.slow = slices.DeleteFunc(p.slow, func(s *shown) bool {
		end := max(s.slowSync.Time, s.slowSync.Until) + slowFor
		if end <= now {
			s.slowSync = nil
			p.showHealth(end, s)
		}
		return end <= now
	})
}

func (p *player) setRole(time int64, s *shown, role trace.Role) {
	role.Member = s.Name
	if role.Term == s.role.Term && role.Term != 0 {
		role.Vote = cmp.Or(role.Vote, s.role.Vote)
	}
	s.role = role
	p.emit(time, role)
}

func (p *player) play(e *Event) {
	p.endSlowness(e.Time)
	s, peer := p.members[e.Member], p.members[e.Peer]
	if e.Kind == Follows || e.Kind == Leader {
		p.showHearsay(e, cmp.Or(peer, s))
	}
	if e.Kind == Gossip && peer != nil && e.Detail != "suspect" {
		status := e.Detail
		if status == "forced out" {
			status = "left"
		}
		p.emit(e.Time, trace.Gossip{Member: peer.Name, Status: status})
	}
	if s == nil {
		return
	}
	if len(e.Voters) > 0 {
		p.emit(e.Time, trace.Peers{Member: s.Name, Voters: e.Voters, Learners: e.Learners})
	}
	p.playProcess(e, s)
	p.playRole(e, s)
	if peer != nil && peer != s {
		p.playMessage(e)
	}
}

// showHearsay shows a member with no log as the leader while the others say that it is.
func (p *player) showHearsay(e *Event, leader *shown) {
	if leader == nil {
		return
	}
	for _, name := range leader.cluster {
		switch s := p.members[name]; {
		case len(s.Inputs) > 0 || e.Term != 0 && e.Term < s.role.Term:
		case s == leader && (s.role.Role != "leader" || s.role.Term != e.Term):
			p.setRole(e.Time, s, trace.Role{Role: "leader", Term: e.Term, Leader: name})
		case s != leader && s.role.Role == "leader":
			p.setRole(e.Time, s, trace.Role{Role: "follower"})
		}
	}
}

func (p *player) playProcess(e *Event, s *shown) {
	switch e.Kind {
	case Started, Recovered:
		s.process.Panic = ""
		p.setStatus(e.Time, s, "running", "")
		p.setRole(e.Time, s, trace.Role{Role: "follower"})
	case Resumed:
		p.setStatus(e.Time, s, "running", "")
	case Silent:
		p.setStatus(e.Time, s, "unreachable", "it logs nothing: it may have been killed, paused or cut off")
	case Stopping:
		p.setStatus(e.Time, s, "stopped", "it logged a shutdown")
	case Crashed:
		s.process.Panic = e.Detail
		p.setStatus(e.Time, s, "crashed", "it crashed"+optional(" (%s)", e.Detail))
	case Alarm:
		if !slices.Contains(s.alarms, e.Detail) {
			s.alarms = append(slices.Clip(s.alarms), e.Detail)
			p.showHealth(e.Time, s)
		}
	case AlarmCleared:
		s.alarms = slices.DeleteFunc(slices.Clone(s.alarms), func(alarm string) bool { return alarm == e.Detail })
		p.showHealth(e.Time, s)
	case SlowSync:
		if s.slowSync == nil {
			p.slow = append(p.slow, s)
		}
		s.slowSync = e
		p.showHealth(e.Time, s)
	}
}

func (p *player) playRole(e *Event, s *shown) {
	role := trace.Role{Role: "follower", Term: cmp.Or(e.Term, s.role.Term)}
	switch e.Kind {
	case SteppedDown:
		s.deposed = "no-quorum"
		return
	case Follower:
		// Consul does not say in which term a follower is.
		role.Term = e.Term
		if s.role.Role == "leader" && (s.deposed != "" || e.Term > s.role.Term) {
			role.Deposed = cmp.Or(s.deposed, "newer-term")
		}
		s.deposed = ""
	case PreCandidate:
		role.Role = string(e.Kind)
	case Candidate:
		role.Role, role.Vote = string(e.Kind), s.Name
	case Leader:
		role.Role, role.Term, role.Leader = "leader", e.Term, s.Name
	case Follows:
		role.Term, role.Leader = e.Term, e.Peer
		if e.Peer == s.Name {
			role.Role = "leader"
		}
	case LostLeader:
		if s.role.Leader != e.Peer {
			return
		}
		role.Term = s.role.Term
	case Voted:
		if e.Detail == preVote {
			return
		}
		role.Vote = e.Peer
	default:
		return
	}
	p.setRole(e.Time, s, role)
}

func (p *player) playMessage(e *Event) {
	switch e.Kind {
	case Voted, RefusedVote:
		p.emit(e.Time, trace.Message{
			From: e.Member, To: e.Peer, Kind: cmp.Or(e.Detail, "vote"), Answer: true, Refused: e.Kind == RefusedVote,
			Term: e.Term,
		})
	case SnapshotSent:
		p.emit(e.Time, trace.Message{From: e.Member, To: e.Peer, Kind: "snapshot", Index: e.Index, LogIndex: e.Index})
	case PeerLost:
		p.emit(e.Time, trace.Drop{From: e.Member, To: e.Peer, Why: cmp.Or(e.Detail, "lost contact")})
	}
}
