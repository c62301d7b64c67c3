package member

import (
	"fmt"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
)

func (n *Node) sendAll(messages []*pb.Message) {
	for _, message := range messages {
		if message.GetTo() == placeholderID {
			continue
		}
		if limit := n.Settings.MaxEntriesPerAppend; limit > 0 && message.GetType() == pb.MsgApp && len(message.Entries) > limit {
			n.sendInParts(message, limit)
		} else if !n.repeatsRefusal(message) {
			n.send(message)
		}
	}
}

// sendInParts splits an append, because the library limits one only by its bytes. A follower that is
// being probed gets just the first part, and the library sends the rest once that is accepted.
func (n *Node) sendInParts(whole *pb.Message, limit int) {
	_, streaming := n.Lag(whole.GetTo())
	index, term := whole.Index, whole.LogTerm
	for entries := range slices.Chunk(whole.Entries, limit) {
		part := &pb.Message{
			Type: whole.Type, To: whole.To, From: whole.From, Term: whole.Term, Commit: whole.Commit,
			Index: index, LogTerm: term, Entries: entries,
		}
		if n.send(part); !streaming {
			return
		}
		last := entries[len(entries)-1]
		index, term = last.Index, last.Term
	}
}

// refusal is an append that a member turned down.
type refusal struct {
	index, term uint64
	at          time.Duration
}

// repeatsRefusal holds for a refusal that was only just sent. Where histories have forked, a leader
// answers it with the same append at once, and each heartbeat would start one more such loop.
func (n *Node) repeatsRefusal(message *pb.Message) bool {
	if message.GetType() != pb.MsgAppResp || !message.GetReject() {
		return false
	}
	last, now := n.lastRefused[message.GetTo()], refusal{message.GetIndex(), message.GetTerm(), n.Now()}
	if last.index == now.index && last.term == now.term && now.at-last.at < n.Settings.Heartbeat/2 {
		return true
	}
	n.lastRefused[message.GetTo()] = now
	return false
}

// send gives a message away: the receiver's Step changes it.
func (n *Node) send(message *pb.Message) {
	to := message.GetTo()
	peer := n.Group.ByID(to)
	p := n.newParcel(peer)
	// The receiver may append to this slice, which is part of our log. Entries are shared and never modified.
	if p.raft, message.Entries = message, slices.Clone(message.Entries); peer.ID != to {
		p.receiver = nil
	}
	if message.GetType() == pb.MsgSnap {
		p.snapshot = new(n.capture())
		message.Snapshot = p.snapshot.snapshot()
		// A snapshot goes by a connection of its own, so heartbeats are not held up behind it.
		if p.receiver != nil {
			p.transfer = max(peer.Settings.SnapshotInstall, n.snapshotBackoff(peer.ID))
		}
	}
	n.describeMessage(&p.message, message, peer)
	idle := p.message.Kind == "heartbeat"
	p.muted = idle && p.gate.mutes(p)
	if flight, flying := p.launch(idle); p.snapshot != nil && !flying {
		n.After(flight, func() { n.reportSnapshot(to, false) })
	}
	if p.gate.link.Cut || p.receiver == nil {
		n.raft.ReportUnreachable(to)
	}
}

// snapshotBackoff holds up a snapshot that follows another closely. A follower with a forked history
// ignores each, and would be sent the next at once.
func (n *Node) snapshotBackoff(to uint64) time.Duration {
	last, repeated := n.lastSnapshot[to]
	if n.lastSnapshot[to] = n.Now(); repeated && n.Now()-last < 2*n.Settings.Heartbeat {
		return n.Settings.Heartbeat
	}
	return 0
}

// reportSnapshot must follow every snapshot: until it does, the leader sends that follower nothing.
func (n *Node) reportSnapshot(to uint64, delivered bool) {
	status := raft.SnapshotFailure
	if delivered {
		status = raft.SnapshotFinish
	}
	n.raft.ReportSnapshot(to, status)
}

func (n *Node) receive(message *pb.Message, snapshot *checkpoint) {
	kind, from, term := message.GetType(), message.GetFrom(), message.GetTerm()
	if snapshot != nil {
		n.offered[snapshot.index] = *snapshot
	}
	if n.Settings.ForgetfulFollowers {
		n.allowForLostLog(message)
	}
	if kind == pb.MsgVote || kind == pb.MsgPreVote {
		n.weighCandidate(message)
	}
	// Step refuses stray responses and proposals with no leader. Both are routine.
	if err := n.raft.Step(message); err != nil && kind == pb.MsgProp {
		n.drop(n.Group.ByID(from), n.Member, "it is not taking proposals")
	}
	n.observe()

	fromLeader := kind == pb.MsgApp || kind == pb.MsgHeartbeat || kind == pb.MsgSnap
	votedFor := kind == pb.MsgVote && n.status.vote == from
	if term == n.Term() && (fromLeader || votedFor) {
		n.restartTimer(false)
	}
	if term == n.Term() && fromLeader {
		n.lastContact = n.Now()
	}
	n.observed = true
}

// Forward sends one half of a product's own request to another process. It reports whether the
// message set out; one that did is still lost if the receiver ends first.
func (n *Node) Forward(to *Node, label string, answer bool, deliver func()) bool {
	p := n.newParcel(to.Member)
	p.receiver, p.request = to, deliver
	p.message = trace.Message{From: n.Name, To: to.Name, Kind: "forward", Answer: answer, Why: label}
	_, flying := p.launch(false)
	return flying
}

// weighCandidate words the reason for a refusal that the library may be about to make.
func (n *Node) weighCandidate(request *pb.Message) {
	candidate, leader := n.Group.ByID(request.GetFrom()), n.Leader()
	index, term := n.LastEntry()
	transfer := len(request.Context) > 0
	why := ""
	switch vote := n.status.vote; {
	case request.GetTerm() < n.Term():
		why = fmt.Sprintf("its term is behind term %d", n.Term())
	case request.GetTerm() > n.Term() && !transfer && n.Settings.CheckQuorum && n.IsLeader():
		n.drop(candidate, n.Member, n.Name+" is still the leader")
	case request.GetTerm() > n.Term() && !transfer && n.Settings.CheckQuorum && leader != nil && n.election.elapsed < n.electionTicks():
		n.drop(candidate, n.Member, fmt.Sprintf("%s heard from leader %s too recently", n.Name, leader.Name))
	case request.GetTerm() == n.Term() && vote != raft.None && vote != candidate.ID:
		why = fmt.Sprintf("%s already voted for %s in term %d", n.Name, n.Group.nameOf(vote), n.Term())
	case request.GetLogTerm() < term:
		why = "its log ends in an older term"
	case request.GetLogTerm() == term && request.GetIndex() < index:
		why = "its log is shorter"
	case leader != nil:
		why = fmt.Sprintf("term %d already has leader %s", n.Term(), leader.Name)
	}
	n.refusals[candidate.ID] = why
}

func (n *Node) drop(from, to *Member, why string) {
	if n.Bus().Detailed {
		n.Bus().Emit(trace.Drop{From: from.Name, To: to.Name, Why: why})
	}
}

func (n *Node) describeMessage(event *trace.Message, m *pb.Message, to *Member) {
	*event = trace.Message{
		From: n.Name, To: to.Name, Kind: "other", Term: m.GetTerm(),
		Answer: raft.IsResponseMsg(m.GetType()), Refused: m.GetReject(), Library: libraryNames[m.GetType()], Commit: m.GetCommit(),
	}
	switch m.GetType() {
	case pb.MsgHeartbeat, pb.MsgHeartbeatResp:
		event.Kind = "heartbeat"
		if len(m.Context) > 0 {
			event.Kind = "confirm"
		}
	case pb.MsgApp:
		event.Kind, event.Index, event.Count = "append", m.GetIndex()+uint64(len(m.Entries)), len(m.Entries)
		if event.LogIndex, event.LogTerm = m.GetIndex(), m.GetLogTerm(); n.Bus().Detailed {
			event.Terms = termRuns(nil).with(m.Entries)
		}
		if len(m.Entries) == 0 {
			event.Kind, event.Index = "commit", m.GetCommit()
		}
	case pb.MsgAppResp:
		event.Kind, event.Index = "append", m.GetIndex()
		switch {
		case m.GetReject():
			event.LogIndex, event.LogTerm = m.GetRejectHint(), m.GetLogTerm()
			event.Why = fmt.Sprintf("%s has no entry %d of that term", n.Name, m.GetIndex())
		case m.GetIndex() == n.acknowledged:
			event.Kind = "commit"
		default:
			n.acknowledged = m.GetIndex()
		}
	case pb.MsgSnap:
		event.Kind, event.Index = "snapshot", m.Snapshot.GetMetadata().GetIndex()
		event.LogIndex, event.LogTerm = event.Index, m.Snapshot.GetMetadata().GetTerm()
	case pb.MsgPreVote, pb.MsgPreVoteResp:
		event.Kind, event.LogIndex, event.LogTerm = "pre-vote", m.GetIndex(), m.GetLogTerm()
	case pb.MsgVote, pb.MsgVoteResp:
		event.Kind, event.LogIndex, event.LogTerm = "vote", m.GetIndex(), m.GetLogTerm()
	case pb.MsgProp:
		event.Kind, event.Count = "propose", len(m.Entries)
	case pb.MsgReadIndex, pb.MsgReadIndexResp:
		event.Kind, event.Index = "read", m.GetIndex()
	case pb.MsgTransferLeader, pb.MsgTimeoutNow:
		event.Kind = "transfer"
	default:
	}
	if event.Refused && event.Why == "" {
		event.Why = n.refusals[to.ID]
	}
}

// libraryNames saves asking protobuf for each message.
var libraryNames = func() (names [64]string) {
	for number, name := range pb.MessageType_name {
		names[number] = name
	}
	return names
}()
