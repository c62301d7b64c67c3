package evidence

import (
	"cmp"
	"strings"
)

const learner = "learner"

// consulRules are for Consul 1.7 and later. Its Raft names a server by ID or by address, and the rest of it by name.
var consulRules = newRuleSet([]rule{
	{
		pattern: "found peers.json file, recovering Raft configuration...", kind: Recovered, detail: "peers.json",
		boots: true,
	},
	{pattern: "starting restore from snapshot", boots: true},
	{pattern: "restored from snapshot", boots: true},
	{pattern: "initial configuration", kind: Started, boots: true, then: readConsulStart},
	{pattern: "Caught", kind: Stopping, detail: "signal", then: readSignal},
	{pattern: "server starting leave", kind: Stopping, detail: "leave"},
	{pattern: "Requesting shutdown", kind: Stopping},

	{pattern: "entering follower state", kind: Follower, then: endCampaign},
	{pattern: "entering candidate state", kind: Candidate, then: noteCampaign},
	{pattern: "election won", then: noteCampaign},
	{pattern: "entering leader state", kind: Leader, then: winCampaign},
	{pattern: "New leader elected", kind: Follows, then: readAnnouncement},
	{pattern: "heartbeat timeout reached, starting election", kind: LostLeader, then: readLastLeader},
	{pattern: "rejecting vote request since {reason}", kind: RefusedVote, then: readCandidate},
	{pattern: "rejecting pre-vote request since {reason}", kind: RefusedVote, detail: preVote, then: readCandidate},
	{pattern: "failed to contact quorum of nodes, stepping down", kind: SteppedDown},
	{pattern: "failed to sync remote state", kind: NoLeader, then: readNoLeader},
	{pattern: "Coordinate update error", kind: NoLeader, then: readNoLeader},
	{pattern: "Request error", kind: NoLeader, then: readNoLeader},

	{pattern: "updating configuration", kind: Configuration, peer: "server-id", then: readConsulChange},
	{pattern: "Attempting removal of failed server node", then: readAutopilot},
	{pattern: "Adding LAN server", then: readServer},
	{pattern: "Removing LAN server", then: readServer},
	{pattern: "adding server", then: readServer},
	{pattern: "unable to get address for {_}", then: readFallback},
	{pattern: "added peer, starting replication"},

	{pattern: "failed to contact", kind: PeerLost, peer: "server-id"},
	{pattern: "failed to heartbeat to", kind: PeerLost, then: readError},
	{pattern: "failed to appendEntries to", kind: PeerLost, then: readError},
	{pattern: "failed to make requestVote RPC", kind: PeerLost, peer: "target", then: readError},
	{pattern: "pipelining replication", kind: PeerBack},
	{pattern: "serf: EventMemberJoin: {node} {word}", kind: Gossip, detail: "alive", then: readGossip},
	{pattern: "serf: EventMemberFailed: {node} {word}", kind: Gossip, detail: "failed", then: readGossip},
	{pattern: "serf: EventMemberLeave: {node} {word}", kind: Gossip, detail: "left", then: readGossip},
	{pattern: "serf: EventMemberLeave (forced): {node} {word}", kind: Gossip, detail: "forced out", then: readGossip},
	{
		pattern: "memberlist: Suspect {node} has failed, no acks received", kind: Gossip, detail: "suspect",
		then: readGossip,
	},

	{pattern: "snapshot complete up to", kind: SnapshotSaved},
	{pattern: "Installed remote snapshot", kind: SnapshotInstalled},
	{pattern: "restored user snapshot", kind: Restored},
})

// consulAuthor is the server that a line says it is from. Only a change of role does, and only in text.
func consulAuthor(rec *record) identity {
	if !strings.HasPrefix(rec.message, "entering ") || len(rec.fields) == 0 {
		return identity{}
	}
	return identity{address: address(between(rec.fields[0].raw, "Node at ", " "))}
}

// consulPeer reads a field that names a server: an ID, an address, or both as "{Voter ID ADDRESS}" or in JSON.
func consulPeer(text string) identity {
	switch {
	case strings.HasPrefix(text, `{"`):
		server, _ := fields(nil).appendObject(text)
		return identity{id: nodeID(server.text("ID")), address: address(server.text("Address"))}
	case strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}"):
		_, rest := cutWord(text[1 : len(text)-1])
		id, rest := cutWord(rest)
		return identity{id: nodeID(id), address: address(rest)}
	}
	return identity{id: nodeID(text), address: address(text)}
}

// nodeID returns text if it is a UUID.
func nodeID(text string) string {
	if len(text) != len("c61775f3-e198-4070-4084-8c64a3647ea8") || strings.Trim(text, "0123456789abcdef-") != "" {
		return ""
	}
	return text
}

// readBanner reads a line of what an agent prints before its log, and reports whether it is one.
func (s *segment) readBanner(line string) bool {
	const longestLabel = 25
	label, value, _ := strings.Cut(skipSpaces(line), ": ")
	quoted := between(value, "'", "'")
	switch label {
	case "Version":
		s.setVersion(strings.TrimPrefix(quoted, "v"))
	case "Node ID":
		s.self.id = strings.Clone(nodeID(quoted))
	case "Node name":
		if strings.HasSuffix(value, "'") {
			s.setName(quoted)
		}
	case "Datacenter":
		if strings.Count(value, "'") > 1 {
			s.cluster = printable(quoted, maxName)
		}
	case "Server":
		s.client = strings.HasPrefix(value, "false")
	default:
		return value != "" && label != "" && len(label) < longestLabel && 'A' <= label[0] && label[0] <= 'Z'
	}
	return true
}

func readConsulStart(s *segment, rec *record, f *fact) {
	readServers(s, rec, f)
	s.awaitsOwnJoin = true
	if f.index == 0 {
		f.detail = "new"
	}
}

// readSignal passes over SIGHUP, which only reloads, and SIGPIPE.
func readSignal(_ *segment, rec *record, f *fact) {
	switch rec.fields.text("signal") {
	case "terminated", "interrupt", "15", "2":
	default:
		f.kind = ""
	}
}

// noteCampaign keeps a candidate's term, since the line in which it becomes the leader has none.
func noteCampaign(s *segment, _ *record, f *fact) { s.leaderTerm = cmp.Or(f.term, s.leaderTerm) }

func endCampaign(s *segment, _ *record, _ *fact) { s.leaderTerm, s.wonAt = 0, 0 }

func winCampaign(s *segment, _ *record, f *fact) {
	f.term = s.leaderTerm
	s.leaderTerm, s.wonAt = 0, f.time
}

// readAnnouncement reads the news of a leader. One that has just won announces itself, and so gives its own name.
func readAnnouncement(s *segment, rec *record, f *fact) {
	f.peer = identity{name: rec.fields.text("payload")}
	if f.peer.name == "" {
		f.kind = ""
		return
	}
	s.learn(f.peer)
	if s.wonAt != 0 && f.time-s.wonAt <= second {
		s.setName(f.peer.name)
	}
	s.wonAt = 0
}

func readLastLeader(s *segment, rec *record, f *fact) {
	f.peer = consulPeer(cmp.Or(rec.fields.text("last-leader"), rec.fields.text("last-leader-addr")))
	f.peer.id = nodeID(rec.fields.text("last-leader-id"))
	if f.peer == (identity{}) {
		f.kind = ""
	}
	s.learn(f.peer)
}

func readCandidate(_ *segment, rec *record, f *fact) {
	f.peer = consulPeer(cmp.Or(rec.fields.text("from"), rec.fields.text("candidate")))
}

func readNoLeader(_ *segment, rec *record, f *fact) {
	if !strings.Contains(rec.fields.text("error"), "No cluster leader") {
		f.kind = ""
	}
}

// readConsulChange reads a leader's change of the configuration. In JSON the command is a number.
func readConsulChange(s *segment, rec *record, f *fact) {
	s.learn(identity{id: f.peer.id, address: address(rec.fields.text("server-addr"))})
	readServers(s, rec, f)
	switch rec.fields.text("command") {
	case "AddStaging", "AddVoter", "0":
		f.kind = Added
	case "AddNonvoter", "1":
		f.kind, f.detail = Added, learner
	case "Promote", "4":
		f.kind = Promoted
	case "RemoveServer", "3":
		f.kind = Removed
		if name := s.complete(f.peer).name; name != "" && name == s.autopilotRemoves {
			f.detail = "autopilot"
		}
		s.autopilotRemoves = ""
	}
}

// readServers reads "[{Suffrage:Voter ID:… Address:…} …]".
func readServers(s *segment, rec *record, f *fact) {
	var voters, learners []string
	for text := range strings.SplitSeq(rec.fields.text("servers"), "{") {
		server := identity{id: nodeID(between(text, "ID:", " ")), address: address(between(text, "Address:", "}"))}
		if server.id == "" || !strings.Contains(text, "}") || len(voters)+len(learners) == maxConfiguration {
			continue
		}
		s.learn(server)
		if strings.HasPrefix(text, "Suffrage:Voter") {
			voters = append(voters, server.id)
		} else {
			learners = append(learners, server.id)
		}
	}
	f.voters, f.learners = strings.Clone(strings.Join(voters, " ")), strings.Clone(strings.Join(learners, " "))
}

func readAutopilot(s *segment, rec *record, _ *fact) {
	s.autopilotRemoves = printable(rec.fields.text("name"), maxName)
}

// readServer reads "NAME (Addr: tcp/ADDRESS) (DC: DATACENTER)".
func readServer(s *segment, rec *record, _ *fact) {
	text := rec.fields.text("server")
	name, _, found := strings.Cut(text, " (Addr: ")
	isWhole := found && strings.Contains(text, "(DC: ") && strings.HasSuffix(text, ")")
	if isWhole && (s.client || rec.logger == "agent.server") {
		s.learn(identity{name: name, address: address(between(text, "(Addr: tcp/", ")"))})
		if s.cluster == "" {
			s.cluster = printable(between(text, "(DC: ", ")"), maxName)
		}
	}
}

func readFallback(s *segment, rec *record, _ *fact) {
	s.learn(identity{id: nodeID(rec.fields.text("id")), address: address(rec.fields.text("fallback"))})
}

// readGossip reads news of a node in the datacenter, which may be a client agent. The first to join is the agent
// itself.
func readGossip(s *segment, rec *record, f *fact) {
	f.peer = identity{name: rec.fields.text("node")}
	switch {
	case !strings.Contains(rec.logger, ".lan"):
		f.kind = ""
	case s.awaitsOwnJoin && f.detail == "alive":
		s.awaitsOwnJoin, f.kind = false, ""
		s.setName(f.peer.name)
	}
}
