package consul

import (
	"fmt"
	"slices"
	"time"
)

// This file logs what a server's Raft does, in the words of hashicorp/raft. `sim logs` has those of the library
// that really ran.

// A leader that cannot reach a follower backs off to about this.
const complaintInterval = 10 * time.Second

// raftState is what hashicorp/raft would log of a server's part in elections.
type raftState struct {
	role   string
	term   uint64
	leader string
}

func (s *server) raftRole() string {
	switch raft := s.node.Raft; {
	case raft.IsLeader():
		return "Leader"
	case raft.IsCandidate():
		return "Candidate"
	default:
		return "Follower"
	}
}

func (s *server) raftState() raftState {
	raft := s.node.Raft
	state := raftState{role: s.raftRole(), term: raft.Term()}
	if leader := raft.Leader(); leader != nil {
		state.leader = s.datacenter.raftAddressOf(leader)
	}
	return state
}

func (s *server) logInitialConfiguration() {
	if s.node.Raft.Blank() {
		s.print("INFO", ".server.raft", "initial configuration: index=0 servers=[]")
	} else {
		s.print("INFO", ".server.raft", `initial configuration: servers="%s"`, s.showConfiguration())
	}
}

// logRaft logs a change of role or term.
func (s *server) logRaft(was, is raftState) {
	say := func(level, format string, args ...any) { s.print(level, ".server.raft", format, args...) }
	// The only voter wins in the instant that it stands.
	if is.role == "Leader" && was.role == "Follower" {
		s.logRaft(was, raftState{role: "Candidate", term: is.term})
	}
	self := fmt.Sprintf(`"Node at %s [%s]"`, s.seat.raft, is.role)
	switch {
	case is.role == "Follower" && was.role != is.role:
		say("INFO", "entering follower state: follower=%s leader=%s", self, is.leader)
	case is.role == "Candidate" && was.role == is.role && was.term != is.term:
		say("WARN", "Election timeout reached, restarting election")
		say("INFO", "entering candidate state: node=%s term=%d", self, is.term)
	case is.role == "Candidate" && was.role != is.role:
		say("WARN", "heartbeat timeout reached, starting election: last-leader=%s", was.leader)
		say("INFO", "entering candidate state: node=%s term=%d", self, is.term)
	case is.role == "Leader" && was.role != is.role:
		say("INFO", "election won: tally=%d", s.node.Quorum())
		say("INFO", "entering leader state: leader=%s", self)
		s.logf("INFO", "cluster leadership acquired")
	}
	if was.role == "Leader" && is.role != was.role {
		s.logf("INFO", "cluster leadership lost")
	}
}

// logReconfiguration logs a change to the configuration that the leader is about to propose.
func (s *server) logReconfiguration(command string, id uint64) {
	say := func(format string, args ...any) { s.print("INFO", ".server.raft", format, args...) }
	const format = "updating configuration: command=%s server-id=%s server-addr=%s"
	peer := s.datacenter.nodeIDs[id]
	if command == "RemoveServer" {
		say(format, command, peer, "")
		if id != s.node.ID {
			say("removed peer, stopping replication: peer=%s", peer)
		}
		return
	}
	say(format, command, peer, s.datacenter.raftAddressOf(s.node.Group.ByID(id)))
	if !s.node.Config().Has(id) {
		say("added peer, starting replication: peer=%s", peer)
	}
}

// logOutsider says once why a server that has no leader does not stand for election.
func (s *server) logOutsider() {
	n := s.node
	silence, ever := n.Raft.LastContact()
	if !ever {
		silence = s.now() - s.process.Started
	}
	wasOutsider := s.isOutsider
	s.isOutsider = silence > n.Settings.ElectionTimeout && !slices.Contains(n.Config().Voters, n.ID)
	switch {
	case wasOutsider || !s.isOutsider:
	case n.Raft.Blank():
		s.log("WARN", ".server.raft", "no known peers, aborting election")
	default:
		s.log("WARN", ".server.raft", "not part of stable configuration, aborting election")
	}
}

func (s *server) logSendFailure(to uint64) {
	raft, m := s.node.Raft, s.node.Group.ByID(to)
	if last, ever := s.lastComplaints[to]; ever && raft.IsLeader() && s.now()-last < complaintInterval {
		return
	}
	s.lastComplaints[to] = s.now()
	address, cause := s.datacenter.raftAddressOf(m), "connect: connection refused"
	if !s.node.World().Network.Carries(s.node.Name, m.Name) {
		cause = "i/o timeout"
	} else if m.Node() != nil {
		return // It has come back with another ID.
	}
	failure := fmt.Sprintf(`error="dial tcp %s:0->%s: %s"`, s.config.Advertise, address, cause)
	if raft.IsLeader() {
		s.print("ERROR", ".server.raft", "failed to heartbeat to: peer=%s %s", address, failure)
		entry := peerEntry{s.datacenter.nodeIDs[to], address, !slices.Contains(s.node.Config().Voters, to)}
		s.print("ERROR", ".server.raft", "failed to appendEntries to: peer=%q %s", entry, failure)
	} else if raft.IsCandidate() {
		const format = `failed to make requestVote RPC: target="{Voter %s %s}" %s`
		s.print("ERROR", ".server.raft", format, s.datacenter.nodeIDs[to], address, failure)
	}
}
