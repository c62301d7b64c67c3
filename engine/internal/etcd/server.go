package etcd

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// Hashing is linear in the store, so the trace carries the hash of small ones only.
const maxRowsHashedInTrace = 1000

// command is the content of a log entry: exactly one of the fields after Request.
type command struct {
	Request        uint64     `json:",omitempty"`
	Op             *mvcc.Op   `json:",omitempty"`
	Compact        *int64     `json:",omitempty"`
	Publish        *publisher `json:",omitempty"`
	ClusterVersion string     `json:",omitempty"`
	ListAlarms     bool       `json:",omitempty"`
}

// publisher is a member announcing itself after a start.
type publisher struct {
	ID      uint64
	Started time.Duration
}

// data is the replicated state.
type data struct {
	store          *mvcc.Store
	published      map[uint64]bool
	clusterVersion string
}

func (d data) clone() data { return data{d.store.Clone(), maps.Clone(d.published), d.clusterVersion} }

// server is one life of an etcd member.
type server struct {
	data
	requests
	node      *member.Node
	clusterID uint64
	self      publisher
	// ready holds once its own announcement is applied. Until then etcd serves no client.
	ready          bool
	publishDue     bool
	versionSetTerm uint64
}

func newServer(node *member.Node, clusterID uint64) *server {
	return &server{
		data: data{store: mvcc.New(), published: map[uint64]bool{}}, requests: requests{waiting: map[uint64]*member.Call{}},
		node: node, clusterID: clusterID, self: publisher{node.ID, node.Now()}, publishDue: true,
	}
}

// serving returns a member's server if it would accept a client's connection.
func serving(m *member.Member) *server {
	if !m.Running() {
		return nil
	}
	if s := m.Node().Machine.(*server); s.ready {
		return s
	}
	return nil
}

func (s *server) Open() {}

// Start has the founders write the first configuration together. Later, an empty disk must learn it.
func (s *server) Start() {
	founders := s.node.Group.Members
	if s.node.Blank() && !slices.ContainsFunc(founders, func(m *member.Member) bool { return m.StoredTerm() > 1 }) {
		s.node.Bootstrap(founders)
	}
}

func (s *server) Image() member.Image { return s.clone() }

func (s *server) Restore(image member.Image) { s.data = image.(data).clone() }

func (s *server) Apply(entry []byte, report *trace.Applied) bool {
	c := decode(entry)
	call := s.waiting[c.Request]
	report.Waiting = call != nil

	var result mvcc.Result
	var err error
	changed := true
	switch {
	case c.Op != nil:
		var work *mvcc.Report
		result, work, err = s.store.Apply(*c.Op, s.readsFor(call))
		changed, report.Changes = len(work.Changes) > 0, traceChanges(work.Changes)
		if s.node.Bus().Detailed {
			report.Outcomes = explain(*c.Op, work, err).outcomes
		}
	case c.Compact != nil:
		err = s.store.Compact(*c.Compact)
		changed = err == nil
	case c.Publish != nil:
		s.published[c.Publish.ID] = true
		s.ready = s.ready || *c.Publish == s.self
	case c.ClusterVersion != "":
		s.clusterVersion = c.ClusterVersion
	default:
		changed = false
	}

	if err != nil {
		report.Error = err.Error()
	}
	if call != nil {
		if changed {
			call.Acknowledge(s.node.Receipt())
		}
		call.Answer(reply{s.header(), result}, err)
	}
	return changed
}

// readsFor decides how much of a transaction's reads to carry out. Only a waiting client wants
// their data, but every member must reach the same verdict on them.
func (s *server) readsFor(waiting *member.Call) mvcc.Reads {
	switch {
	case waiting != nil:
		return mvcc.ExecuteReads
	case s.node.Bugs[bug.DropUnwantedReads]:
		return mvcc.DropReads
	default:
		return mvcc.CheckReads
	}
}

// announce proposes the entries that etcd writes by itself, once there is a leader to take them.
func (s *server) announce() {
	if s.publishDue && !s.ready {
		s.publishDue = false
		// A lost proposal is made again after the timeout.
		_ = s.node.Propose(encode(command{Publish: &s.self}))
		s.node.After(s.timeout(), func() { s.publishDue = true })
	}
	if !s.ready || !s.node.IsLeader() || s.versionSetTerm == s.node.Term() {
		return
	}
	oldest := seriesOf(s.node.Version)
	for _, m := range s.node.Group.Members {
		oldest = min(oldest, seriesOf(m.Version))
	}
	if oldest += ".0"; oldest > s.clusterVersion {
		s.versionSetTerm = s.node.Term()
		_ = s.node.Propose(encode(command{ClusterVersion: oldest})) // if dropped, the next leader does it
	}
}

func (s *server) header() client.Header {
	return client.Header{ClusterID: s.clusterID, MemberID: s.node.ID, Revision: s.store.Revision(), RaftTerm: s.node.Term()}
}

func (s *server) Summary() trace.Store {
	summary := trace.Store{Revision: s.store.Revision(), Compacted: max(s.store.Compacted(), 0), Fingerprint: s.store.Fingerprint()}
	if s.node.Bus().Detailed && s.store.Rows() <= maxRowsHashedInTrace {
		hash, _ := s.store.Hash(0) // the latest revision always exists
		summary.Hash = hash.Sum
	}
	return summary
}

func (s *server) Keys() []trace.Key {
	var keys []trace.Key
	for _, kv := range s.store.Live() {
		keys = append(keys, traceKey(kv))
	}
	return keys
}

func traceKey(kv mvcc.KeyValue) trace.Key {
	return trace.Key{Key: record.Display(string(kv.Key)), Value: record.Display(string(kv.Value)), Revision: kv.ModRevision}
}

func traceChanges(changes []mvcc.Change) []trace.Key {
	var keys []trace.Key
	for _, change := range changes {
		key := traceKey(change.KeyValue)
		if key.Deleted = change.Deleted; key.Deleted {
			key.Value = ""
		}
		if change.Before != nil {
			key.Before = new(record.Display(string(change.Before.Value)))
		}
		keys = append(keys, key)
	}
	return keys
}

func encode(c command) []byte {
	entry, err := json.Marshal(c)
	if err != nil {
		panic(err)
	}
	return entry
}

func decode(entry []byte) command {
	var c command
	if err := json.Unmarshal(entry, &c); err != nil {
		panic(err)
	}
	return c
}
