package member

import (
	"encoding/json"
	"math"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"
)

// Membership proposes changes of configuration, and keeps the library's in step with the log.
type Membership struct {
	member *Member
	raft   *Raft
	// adopted is the configuration that the library was last given.
	adopted Config
	// appended are the membership entries that a follower holds and has not applied. It is kept only with
	// Settings.EagerConfig.
	appended []*pb.Entry
	// lastProposed is the index of the last change that the member proposed, or that of a later entry.
	lastProposed uint64
	// replayUntil is an entry whose configuration the member had when it started, ahead of its store.
	replayUntil uint64
	// snapshot is the index of the last snapshot received. The library has its configuration before the
	// applier does.
	snapshot uint64
}

// change is the content of a membership entry. It names the whole new configuration, so that a member
// which has lost its own can still apply it.
type change struct {
	Config
	Label, Text string
	// Data, if any, is applied to the state machine along with it.
	Data []byte `json:",omitempty"`
}

func (c change) encode() *pb.ConfChange {
	content, err := json.Marshal(c)
	must(err)
	return &pb.ConfChange{Context: content}
}

// Propose offers a configuration that differs by one member. The library quietly turns it into an empty
// entry unless Node.Steady holds.
func (m *Membership) Propose(to Config, label, text string, data ...byte) {
	if m.raft.library.ProposeConfChange(change{to, label, text, data}.encode()) == nil {
		m.lastProposed = math.MaxUint64 // Its index is known only once it is in the log.
	}
}

// start is given the entries on disk that are beyond the store.
func (m *Membership) start(unapplied []*pb.Entry) {
	m.adopted = m.member.Config()
	m.noteAppended(nil, unapplied)
}

// decode reads a membership entry. A founder's entry names only the voter that it adds.
func (m *Membership) decode(entry *pb.Entry) change {
	encoded := &pb.ConfChange{}
	must(proto.Unmarshal(entry.Data, encoded))
	if id := encoded.GetNodeId(); id != raft.None {
		name := m.member.Group.nameOf(id)
		return change{Config: m.member.Config().With(id, true), Label: "add " + name, Text: name + " is a founding voter."}
	}
	var content change
	must(json.Unmarshal(encoded.Context, &content))
	return content
}

// noteAppended is given the snapshot and the entries that a Ready has put in the log.
func (m *Membership) noteAppended(snapshot *checkpoint, entries []*pb.Entry) {
	if snapshot != nil {
		m.snapshot = snapshot.index
		m.appended = nil
	}
	if len(entries) == 0 {
		return
	}
	m.lastProposed = min(m.lastProposed, entries[len(entries)-1].GetIndex())
	if !m.member.Settings.EagerConfig {
		return
	}
	overwritten := func(old *pb.Entry) bool { return old.GetIndex() >= entries[0].GetIndex() }
	m.appended = slices.DeleteFunc(m.appended, overwritten)
	for _, entry := range entries {
		if isMembershipChange(entry) && entry.GetTerm() > 1 && !m.raft.IsLeader() {
			m.appended = append(m.appended, entry)
		}
	}
}

// apply puts a committed configuration in force.
func (m *Membership) apply(index uint64, to Config) {
	if index <= m.replayUntil {
		return
	}
	m.member.setConfig(to.sorted())
	m.adopt()
	m.raft.reportTimer()
}

// noteInstalled follows the installation of a snapshot, whose configuration the library took for itself.
func (m *Membership) noteInstalled() { m.adopted = m.raft.config() }

// adoptAppended has a follower obey the membership entries that it holds, with Settings.EagerConfig.
func (m *Membership) adoptAppended() {
	if m.member.Settings.EagerConfig {
		m.adopt()
	}
}

// adopt gives the library the configuration that is in force. It adds before it removes, because the
// library panics if it is ever left with no voter.
func (m *Membership) adopt() {
	applied := m.raft.applier.index
	if applied < m.snapshot {
		return
	}
	m.appended = slices.DeleteFunc(m.appended, func(entry *pb.Entry) bool {
		return entry.GetIndex() <= max(applied, m.replayUntil)
	})
	from, to := m.adopted, m.member.Config()
	for _, entry := range m.appended {
		// A member that is being removed may have to lead until that is committed.
		if next := m.decode(entry).Config; next.Has(m.member.ID) {
			to = next
		}
	}
	if len(to.Voters) == 0 {
		return
	}
	for _, id := range to.Voters {
		if !slices.Contains(from.Voters, id) {
			m.raft.changeConfig(pb.ConfChangeAddNode, id)
		}
	}
	for _, id := range to.Learners {
		if !slices.Contains(from.Learners, id) {
			m.raft.changeConfig(pb.ConfChangeAddLearnerNode, id)
		}
	}
	for _, id := range slices.Concat(from.Voters, from.Learners) {
		if !to.Has(id) {
			m.raft.changeConfig(pb.ConfChangeRemoveNode, id)
		}
	}
	m.adopted = to
}
