package member

import (
	"fmt"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/trace"
)

// describer puts a member's outgoing messages into the trace's terms. The library gives no reason for a
// refusal, so the reason is worked out here.
type describer struct {
	raft *Raft
	// voteRefusals says why each candidate's last request would be refused.
	voteRefusals map[uint64]string
	// acknowledged is the last index that the member acknowledged to a leader.
	acknowledged uint64
}

// libraryNames saves asking protobuf for the name of each message's type.
var libraryNames = func() (names [64]string) {
	for number, name := range pb.MessageType_name {
		names[number] = name
	}
	return names
}()

func (d *describer) describe(event *trace.Message, m *pb.Message, to *Member) {
	from := d.raft.member
	*event = trace.Message{
		From: from.Name, To: to.Name, Kind: "other", Library: libraryNames[m.GetType()],
		Term: m.GetTerm(), Commit: m.GetCommit(), Answer: raft.IsResponseMsg(m.GetType()), Refused: m.GetReject(),
	}
	switch m.GetType() {
	case pb.MsgHeartbeat, pb.MsgHeartbeatResp:
		event.Kind = "heartbeat"
		if len(m.Context) > 0 {
			event.Kind = "confirm"
		}
	case pb.MsgApp:
		d.describeAppend(event, m)
	case pb.MsgAppResp:
		d.describeAppendAnswer(event, m)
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
		event.Why = d.voteRefusals[to.ID]
	}
	if from.world.Bus.Detailed {
		event.Request = d.raft.requestOf(m)
	}
}

// describeAppend tells an append with entries from one that only carries the commit index.
func (d *describer) describeAppend(event *trace.Message, m *pb.Message) {
	event.LogIndex, event.LogTerm = m.GetIndex(), m.GetLogTerm()
	if len(m.Entries) == 0 {
		event.Kind, event.Index = "commit", m.GetCommit()
		return
	}
	event.Kind, event.Count = "append", len(m.Entries)
	event.Index = m.GetIndex() + uint64(len(m.Entries))
	if d.raft.member.world.Bus.Detailed {
		event.Terms = termRuns(nil).with(m.Entries)
	}
}

func (d *describer) describeAppendAnswer(event *trace.Message, m *pb.Message) {
	event.Kind, event.Index = "append", m.GetIndex()
	switch {
	case m.GetReject():
		event.LogIndex, event.LogTerm = m.GetRejectHint(), m.GetLogTerm()
		event.Why = fmt.Sprintf("%s has no entry %d of that term", event.From, m.GetIndex())
	case m.GetIndex() == d.acknowledged:
		event.Kind = "commit"
	default:
		d.acknowledged = m.GetIndex()
	}
}

// weighCandidate comes before the library sees a request for a vote. It words the reason for a refusal, or
// reports at once that the request will be ignored.
func (d *describer) weighCandidate(request *pb.Message) {
	r, m := d.raft, d.raft.member
	candidate, leader := m.Group.ByID(request.GetFrom()), r.Leader()
	lastIndex, lastTerm := r.LastEntry()
	isTransfer := len(request.Context) > 0
	mayIgnore := request.GetTerm() > r.Term() && !isTransfer && m.Settings.CheckQuorum
	why := ""
	switch vote := r.status.vote; {
	case request.GetTerm() < r.Term():
		why = fmt.Sprintf("its term is behind term %d", r.Term())
	case mayIgnore && r.IsLeader():
		m.world.Transport.ReportDrop(candidate.Name, m.Name, m.Name+" is still the leader")
	case mayIgnore && leader != nil && r.timer.elapsed < r.electionTicks():
		why := fmt.Sprintf("%s heard from leader %s too recently", m.Name, leader.Name)
		m.world.Transport.ReportDrop(candidate.Name, m.Name, why)
	// A log that is behind comes before a vote that is spent, because it would lose the next term too.
	case request.GetLogTerm() < lastTerm:
		why = "its log ends in an older term"
	case request.GetLogTerm() == lastTerm && request.GetIndex() < lastIndex:
		why = "its log is shorter"
	case request.GetTerm() == r.Term() && vote != raft.None && vote != candidate.ID:
		why = fmt.Sprintf("%s already voted for %s in term %d", m.Name, m.Group.nameOf(vote), r.Term())
	case leader != nil:
		why = fmt.Sprintf("term %d already has leader %s", r.Term(), leader.Name)
	}
	d.voteRefusals[candidate.ID] = why
}
