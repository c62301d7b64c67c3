package member

import (
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/transport"
)

// Transport is one process's end of its links: it puts the library's messages in envelopes, and gives
// the library those that arrive.
type Transport struct {
	node      *Node
	member    *Member
	raft      *Raft
	applier   *Applier
	backend   *Backend
	hooks     *Hooks
	endpoint  transport.Endpoint
	describer describer
	// lastRefusal is the last append refused to each leader, and lastSnapshot when each follower was sent one.
	lastRefusal  map[uint64]refusedAppend
	lastSnapshot map[uint64]time.Duration
}

type refusedAppend struct {
	index, term uint64
	at          time.Duration
}

func newTransport(n *Node) *Transport {
	t := &Transport{
		node: n, member: n.Member, raft: n.Raft, applier: n.Applier, backend: n.Backend, hooks: &n.Hooks,
		describer:   describer{raft: n.Raft, voteRefusals: map[uint64]string{}},
		lastRefusal: map[uint64]refusedAppend{}, lastSnapshot: map[uint64]time.Duration{},
	}
	t.endpoint = transport.Endpoint{Process: n.process, Receive: t.receive}
	return t
}

// Forward is World.Forward between two members.
func (t *Transport) Forward(to *Node, request uint64, label string, answer bool, deliver func()) bool {
	return t.member.world.Forward(t.node, to, request, label, answer, deliver)
}

// send gives a Ready's messages away. They must not be used again, because the receiver changes them.
func (t *Transport) send(messages []*pb.Message) {
	limit := t.member.Settings.MaxEntriesPerAppend
	for _, message := range messages {
		switch {
		case message.GetTo() == placeholderID || t.repeatsRefusal(message):
		case limit > 0 && message.GetType() == pb.MsgApp && len(message.Entries) > limit:
			t.sendInParts(message, limit)
		default:
			t.sendOne(message)
		}
	}
}

// repeatsRefusal holds for a refusal that was only just sent. Where histories have forked, a leader
// answers it with the same append at once, and each heartbeat would start one more such loop.
func (t *Transport) repeatsRefusal(message *pb.Message) bool {
	if message.GetType() != pb.MsgAppResp || !message.GetReject() {
		return false
	}
	last := t.lastRefusal[message.GetTo()]
	now := refusedAppend{message.GetIndex(), message.GetTerm(), t.raft.now()}
	if last.index == now.index && last.term == now.term && now.at-last.at < t.member.Settings.Heartbeat/2 {
		return true
	}
	t.lastRefusal[message.GetTo()] = now
	return false
}

// sendInParts splits an append, because the library limits one only by its bytes. A follower that is
// being probed gets just the first part, and the library sends the rest once that is accepted.
func (t *Transport) sendInParts(whole *pb.Message, limit int) {
	_, streaming := t.raft.Lag(whole.GetTo())
	index, term := whole.Index, whole.LogTerm
	for entries := range slices.Chunk(whole.Entries, limit) {
		t.sendOne(&pb.Message{
			Type: whole.Type, To: whole.To, From: whole.From, Term: whole.Term, Commit: whole.Commit,
			Index: index, LogTerm: term, Entries: entries,
		})
		if !streaming {
			return
		}
		last := entries[len(entries)-1]
		index, term = last.Index, last.Term
	}
}

func (t *Transport) sendOne(message *pb.Message) {
	to := message.GetTo()
	peer := t.member.Group.ByID(to)
	var receiver *transport.Endpoint
	// No process answers to an ID that its machine has given up.
	link := t.member.LinkTo(peer)
	refused := link.Refusal.Why != "" && (link.Refusal.All || message.GetType() == pb.MsgSnap)
	if peer.node != nil && peer.ID == to && !refused {
		receiver = &peer.node.Transport.endpoint
	}
	e := link.NewEnvelope(receiver)
	// The receiver may append to this slice, which is part of our log. The library never writes over one.
	message.Entries = slices.Clip(message.Entries)
	e.Raft = message
	if message.GetType() == pb.MsgSnap {
		e.Snapshot = t.attachSnapshot(message, peer, receiver != nil)
	}
	t.describer.describe(&e.Message, message, peer)
	if refused {
		e.Message.Why = link.Refusal.Why
	}
	if flight, setOut := e.Send(); e.Snapshot != nil && !setOut {
		t.raft.process.After(flight, func() { t.reportSnapshot(to, false) })
	}
	if link.Cut() || receiver == nil {
		t.raft.library.ReportUnreachable(to)
		if failed := t.hooks.SendFailed; failed != nil {
			failed(to)
		}
	}
}

// attachSnapshot sends the store as it is now, as etcd does, which may be newer than the library asked for.
func (t *Transport) attachSnapshot(message *pb.Message, peer *Member, listening bool) *transport.Snapshot {
	to, content := message.GetTo(), t.applier.capture()
	message.Snapshot = content.snapshot()
	snapshot := &transport.Snapshot{Content: content}
	snapshot.Done = func(delivered bool) {
		t.raft.process.Do(func() { t.reportSnapshot(to, delivered) })
	}
	if listening {
		snapshot.Transfer = max(peer.Settings.SnapshotInstall, t.snapshotBackoff(to))
	}
	return snapshot
}

// snapshotBackoff holds up a snapshot that follows another closely. A follower with a forked history
// ignores each, and would be sent the next at once.
func (t *Transport) snapshotBackoff(to uint64) time.Duration {
	now, heartbeat := t.raft.now(), t.member.Settings.Heartbeat
	last, repeated := t.lastSnapshot[to]
	t.lastSnapshot[to] = now
	if repeated && now-last < 2*heartbeat {
		return heartbeat
	}
	return 0
}

// reportSnapshot must follow every snapshot: until it does, the leader sends that follower nothing.
func (t *Transport) reportSnapshot(to uint64, delivered bool) {
	status := raft.SnapshotFailure
	if delivered {
		status = raft.SnapshotFinish
	}
	t.raft.library.ReportSnapshot(to, status)
}

func (t *Transport) receive(e *transport.Envelope) {
	message := e.Raft
	if e.Snapshot != nil {
		t.backend.receive(e.Snapshot.Content.(checkpoint))
	}
	if t.member.Settings.ForgetfulFollowers {
		t.raft.allowForLostLog(message)
	}
	kind := message.GetType()
	if kind == pb.MsgVote || kind == pb.MsgPreVote {
		t.describer.weighCandidate(message)
	}
	if kind == pb.MsgReadIndex {
		t.raft.noteRead(message.Entries[0].Data)
	}
	// The library refuses stray responses, and proposals when there is no leader. Both are routine.
	if err := t.raft.step(message); err != nil && kind == pb.MsgProp {
		t.member.world.Transport.ReportDrop(e.Message.From, t.member.Name, "it is not taking proposals")
	}
}
