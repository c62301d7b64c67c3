package etcd

import (
	"errors"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/trace"
)

// Hashing is linear in the store, so the trace carries the hash of small ones only.
const maxRowsHashedInTrace = 1000

const tickInterval = 500 * time.Millisecond

// data is the replicated state. Its slices are replaced, never changed in place.
type data struct {
	store          *mvcc.Store
	auth           auth.Store
	clusterID      uint64
	members        []client.Member // in order of ID
	removed        []uint64
	alarms         []client.Alarm
	clusterVersion string
	file           databaseFile
}

func (d data) clone() data {
	d.store = d.store.Clone()
	return d
}

// Describe implements member.DatabaseImage.
func (d data) Describe() trace.Database {
	marks := d.store.Marks()
	return trace.Database{
		Revision: d.store.StoredRevision(), Rows: d.store.Rows(),
		Scheduled: max(marks.Scheduled, 0), Finished: max(marks.Finished, 0),
	}
}

// server is one life of an etcd member.
type server struct {
	data
	requests
	lessor
	peers
	node      *member.Node
	cluster   *cluster
	launch    *launch
	log       *logger
	options   Options
	self      publisher
	watches   *watchServer
	meters    *meters
	tokens    tokens
	authRules authRules
	// permissions is in memory only, and is rebuilt from the auth store.
	permissions auth.PermissionCache
	// logins are the requests whose entries are on their way, by ID.
	logins map[uint64]client.AuthenticateRequest
	// ready holds once its own announcement is applied. Until then etcd serves no client.
	ready          bool
	publishDue     bool
	versionSetTerm uint64
	compaction     compaction
	// leaving is true once it has applied its own removal.
	leaving bool
}

func newServer(node *member.Node, seat *seat) *server {
	l := seat.launch
	s := &server{
		data: l.origin.state(mvcc.New()), requests: requests{waiting: map[uint64]*member.Call{}},
		peers: peers{connectedSince: map[*member.Member]time.Duration{}, streams: map[*member.Member]stream{}},
		node:  node, cluster: seat.cluster, launch: l, log: l.log, options: l.options, publishDue: true,
		self:   publisher{node.ID, l.options.Name, l.options.AdvertiseClient.String(), node.Now()},
		tokens: tokens{known: map[string]token{}}, authRules: authRulesOf(node.Version),
		logins: map[uint64]client.AuthenticateRequest{}, compaction: compaction{physical: map[uint64]physicalStage{}},
	}
	l.server = s
	s.store.Share(&s.cluster.rows)
	s.watches = newWatchServer(s)
	s.meters = newMeters()
	node.Hooks = s.hooks()
	return s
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

func (s *server) Open() {
	if restored := s.launch.origin.restored; restored != nil {
		s.launch.origin.restored = nil
		s.replace(*restored)
		s.node.Seed(s.config())
	}
	if s.options.ForceNewCluster {
		s.options.ForceNewCluster = false
		s.node.Options = s.options
		s.cluster.founding, s.cluster.foundsAgain = s.launch.origin.founding, false
		s.node.Bus().Emit(trace.Refound{
			Cluster: s.node.Group.Name, Member: s.node.Name, Size: 1, Kept: s.node.KnownCommitted(),
		})
		s.node.ForceAlone(encode(command{Member: &client.MemberChange{Verb: "force", ID: s.node.ID}}))
	}
}

func (s *server) Start() {
	s.permissions = s.auth.BuildCache()
	if founders := s.launch.origin.founders; founders != nil && s.node.Raft.Blank() {
		s.node.Raft.Bootstrap(founders)
	}
	s.logBoot()
	s.cluster.reconnect()
	s.tick()
	if s.options.CorruptCheck > 0 {
		every(s.node, max(s.options.CorruptCheck, tickInterval), s.checkForCorruption)
	}
	s.startCompactor()
}

// tick does what etcd does twice a second.
func (s *server) tick() {
	s.node.After(tickInterval, s.tick)
	s.watchPeers()
	s.sampleRoundTrips()
	s.notePublishing()
	s.expireLeases()
}

func (s *server) Image() member.Image { return s.clone() }

func (s *server) Restore(image member.Image) {
	s.replace(image.(data))
	s.cluster.reconnect()
}

// replace opens a database file, and uses it from now on.
func (s *server) replace(state data) {
	s.data = state
	s.recoverPermissions()
	s.store = state.store.Reopen(s.node.Bugs)
	s.node.ReportCompaction(trace.Compaction{})
	s.resumeCompaction()
	s.watches.restore()
}

func (s *server) Apply(entry []byte, report *trace.Applied) bool {
	c := s.decode(entry)
	call := s.waiting[c.Request]
	report.Waiting = call != nil

	overQuota := s.overQuota(*c)
	done := s.applyCommand(c, call, report)
	s.file.size = max(s.file.size, s.bytesInUse())
	if done.err != nil {
		report.Error, report.Denied = done.err.Error(), rpcerr.WhyDenied(done.err)
		if !errors.Is(done.err, rpcerr.ErrCompacted) {
			s.log.warn("failed to apply request", "error", done.err)
		}
	}
	switch {
	case overQuota && done.err == nil:
		// Every member checks its own quota too. It keeps the write, and raises the alarm.
		if !s.alarmed(client.NoSpace) {
			s.log.warn("message exceeded backend quota; raising alarm", "quota-size-bytes", s.quota(), "error", rpcerr.ErrNoSpace)
		}
		s.runOutOfSpace(call, errNoSpaceAfterWrite)
	case c.Login != nil && done.err == nil:
		// The login has been answered, or proposed again.
	case call != nil && done.err == nil && c.Compact != nil && s.compaction.physical[call.ID] == awaitsEntry:
		s.answerWhenSwept(call, *c.Compact)
	case call != nil:
		if done.changed {
			call.Acknowledge(s.node.Applier.Receipt())
		}
		call.Answer(s.replyTo(c, done), done.err)
	}
	s.watches.notify()
	return done.changed
}

// applied is the outcome of one command.
type applied struct {
	changed bool
	result  mvcc.Result
	// reply is set by a request to the auth store.
	reply any
	err   error
}

// applyCommand changes the replicated state. The call is nil unless a client of this member waits for the command.
func (s *server) applyCommand(c *command, call *member.Call, report *trace.Applied) applied {
	err := s.refusal(c)
	if err == nil {
		err = s.checkEntry(c)
	}
	switch {
	case err != nil:
	case c.Op != nil:
		return s.applyOp(*c.Op, call, report)
	case c.Grant != nil:
		err = s.applyGrant(*c.Grant)
	case c.Revoke != nil:
		report.Changes, err = s.applyRevoke(*c.Revoke, report.Index)
		report.Revoked = leaseName(*c.Revoke)
	case c.Member != nil:
		s.applyMemberChange(*c.Member, call)
	case c.Alarm != nil:
		return s.applyAlarm(*c.Alarm, c.Disarm)
	case c.Compact != nil:
		err = s.compact(*c.Compact)
	case c.Auth != nil:
		return s.applyAuth(*c.Auth)
	case c.Login != nil:
		return applied{err: s.applyLogin(*c.Login, report.Index, call)}
	case c.Publish != nil:
		s.applyPublish(*c.Publish)
	case c.ClusterVersion != "":
		s.logClusterVersion(c.ClusterVersion)
		s.clusterVersion = c.ClusterVersion
	default:
		return applied{}
	}
	return applied{changed: err == nil, err: err}
}

func (s *server) applyOp(op mvcc.Op, call *member.Call, report *trace.Applied) applied {
	inUse := s.bytesInUse()
	result, work, err := s.execute(op, s.readsFor(call))
	report.Changes = traceChanges(work.Changes)
	s.meters.countPuts(work.Changes)
	s.file.write(work.Changes, inUse, s.node.Now())
	if s.node.Bus().Detailed {
		report.Outcomes = outcomesOf(op, work, err)
	}
	return applied{changed: len(work.Changes) > 0, result: result, err: err}
}

func (s *server) applyPublish(p publisher) {
	s.editMember(p.ID, func(m *client.Member) { m.Name, m.ClientURLs = p.Name, strings.Split(p.URL, ",") })
	if s.ready || p != s.self {
		return
	}
	s.ready = true
	s.launch.process.Ready = true
	s.logReady()
}

func (s *server) MayWrite(entry []byte, key string) bool {
	c := s.decode(entry)
	if c.Revoke != nil {
		isKey := func(kv mvcc.KeyValue) bool { return string(kv.Key) == key }
		return slices.ContainsFunc(s.store.Attached(*c.Revoke), isKey)
	}
	return c.Op != nil && mayWrite(*c.Op, mvcc.Bytes(key))
}

func mayWrite(op mvcc.Op, key mvcc.Bytes) bool {
	switch {
	case op.Put != nil:
		return op.Put.Key == key
	case op.Delete != nil:
		span := op.Delete.Span
		return key == span.Key || key > span.Key && (span.End == mvcc.Unbounded || key < span.End)
	case op.Txn != nil:
		both := slices.Concat(op.Txn.Then, op.Txn.Else)
		return slices.ContainsFunc(both, func(inner mvcc.Op) bool { return mayWrite(inner, key) })
	default:
		return false
	}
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

// notePublishing logs, once in each timeout, that the member has not been part of a quorum since its start.
func (s *server) notePublishing() {
	waited := s.node.Now() - s.self.Started
	if !s.ready && waited >= s.timeout() && waited%s.timeout() < tickInterval {
		s.log.warn("failed to publish local member to cluster through raft", "local-member-id", hexID(s.node.ID),
			"publish-timeout", s.timeout(), "error", "context deadline exceeded")
	}
}

// announce proposes the entries that etcd writes by itself, once there is a leader to take them.
func (s *server) announce() {
	if s.publishDue && !s.ready {
		s.publishDue = false
		// A lost proposal is made again after the timeout.
		_ = s.node.Raft.Propose(encode(command{Publish: &s.self}))
		s.node.After(s.timeout(), func() { s.publishDue = true })
	}
	if !s.ready || !s.node.Raft.IsLeader() || s.versionSetTerm == s.node.Raft.Term() {
		return
	}
	oldest := seriesOf(s.node.Version)
	if s.clusterVersion != "" && oldest <= seriesOf(s.clusterVersion) {
		return
	}
	for _, m := range s.node.Voters() {
		oldest = min(oldest, seriesOf(m.Version))
	}
	oldest += ".0"
	if oldest > s.clusterVersion {
		s.versionSetTerm = s.node.Raft.Term()
		if s.clusterVersion == "" {
			s.log.info("setting up initial cluster version using v3 API", "cluster-version", seriesOf(oldest))
		}
		_ = s.node.Raft.Propose(encode(command{ClusterVersion: oldest})) // if dropped, the next leader does it
	}
}

// header has the term of the last entry applied, as etcd's does. A member that campaigns in vain reports no higher one.
func (s *server) header() client.Header {
	_, term := s.node.Applier.Applied()
	return client.Header{ClusterID: s.clusterID, MemberID: s.node.ID, Revision: s.store.Revision(), RaftTerm: term}
}

func (s *server) Summary() trace.Store {
	summary := trace.Store{
		Revision: s.store.Revision(), Compacted: max(s.store.Compacted(), 0), Fingerprint: s.store.Fingerprint(),
	}
	if s.auth.Changes > 0 {
		summary.AuthRevision = s.auth.Revision()
		summary.Fingerprint += s.auth.Fingerprint
	}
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

var written = []trace.Outcome{{Result: "written"}}

// outcomesOf spares a plain put the wording of its steps.
func outcomesOf(op mvcc.Op, work *mvcc.Report, err error) []trace.Outcome {
	if op.Put != nil && err == nil {
		return written
	}
	return explain(op, work, err).outcomes
}

func traceKey(kv mvcc.KeyValue) trace.Key {
	key := trace.Key{
		Key: record.Display(string(kv.Key)), Value: record.DisplayValue(string(kv.Value)), Revision: kv.ModRevision,
	}
	if kv.Lease != 0 {
		key.Lease = leaseName(kv.Lease)
	}
	return key
}

func traceChanges(changes []mvcc.Change) []trace.Key {
	if len(changes) == 0 {
		return nil
	}
	keys := make([]trace.Key, 0, len(changes))
	for _, change := range changes {
		key := traceKey(change.KeyValue)
		key.Deleted = change.Deleted
		if key.Deleted {
			key.Value = ""
		}
		if change.Before != nil {
			key.Before = new(record.DisplayValue(string(change.Before.Value)))
		}
		keys = append(keys, key)
	}
	return keys
}
