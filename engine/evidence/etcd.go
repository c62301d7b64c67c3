package evidence

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	preVote = "pre-vote"
	// logPosition is how Raft describes a log's last entry.
	logPosition = "[logterm: {n}, index: {n}]"
	voter       = "{self} [logterm: {n}, index: {n}, vote: {id}] "
)

var etcdRules = newRuleSet(slices.Concat(raftRules, zapRules, capnslogRules))

// raftRules are for the sentences of etcd's Raft library, which all its releases and formats share.
var raftRules = []rule{
	{pattern: "{self} became follower at term {term}", kind: Follower},
	{pattern: "{self} became pre-candidate at term {term}", kind: PreCandidate},
	{pattern: "{self} became candidate at term {term}", kind: Candidate, then: readCandidacy},
	{pattern: "{self} became leader at term {term}", kind: Leader},
	{pattern: "{self} is starting a new election at term {term}", then: leaveTerm},
	{pattern: "{self} [term: {term}] received a {_} message with higher term from {peer} [term: {n}]", then: leaveTerm},
	{pattern: "{self} " + logPosition + " sent {_} request to {peer} at term {term}"},
	{pattern: voter + "cast MsgVote for {peer} " + logPosition + " at term {term}", kind: Voted},
	{pattern: voter + "cast MsgPreVote for {peer} " + logPosition + " at term {term}", kind: Voted, detail: preVote},
	{pattern: voter + "rejected MsgVote from {peer} " + logPosition + " at term {term}", kind: RefusedVote},
	{
		pattern: voter + "rejected MsgPreVote from {peer} " + logPosition + " at term {term}", kind: RefusedVote,
		detail: preVote,
	},
	{pattern: "{self} received MsgVoteResp from {peer} at term {term}", kind: GotVote, then: dropOwn},
	{
		pattern: "{self} received MsgPreVoteResp from {peer} at term {term}", kind: GotVote, detail: preVote,
		then: dropOwn,
	},
	{pattern: "{self} stepped down to follower since quorum is not active", kind: SteppedDown, then: inTerm},
	{pattern: "{self} [term {term}] starts to transfer leadership to {peer}", kind: Transfer},
	{pattern: "{self} [term {term}] received MsgTimeoutNow from {peer} {_}", then: readInvitation},
	{pattern: "{self} no leader at term {term}; dropping {_}", kind: NoLeader},
	{pattern: "{self} switched to configuration {configuration}", kind: Configuration, then: readEtcdConfiguration},
	{pattern: "raft.node: {self} elected leader {peer} at term {term}", kind: Follows, then: findLeader},
	{pattern: "raft.node: {self} changed leader from {id} to {peer} at term {term}", kind: Follows, then: findLeader},
	{pattern: "raft.node: {self} lost leader {peer} at term {term}", kind: LostLeader, then: loseLeader},
	{pattern: "newRaft {self} [{_}"},
}

// zapRules are for etcd 3.5 and later, and for 3.4 with --logger=zap.
var zapRules = []rule{
	{pattern: "Running:{_}", boots: true},
	{pattern: "Running http and grpc server on single port{_}", boots: true},
	{pattern: "recognized and used environment variable{_}", boots: true, early: true},
	{pattern: "unrecognized environment variable{_}", boots: true, early: true},
	{pattern: "server has been already initialized", boots: true},
	{pattern: "configuring peer listeners", boots: true},
	{pattern: "starting an etcd server", boots: true, then: readEtcdSettings},
	{pattern: "starting local member", kind: Started, detail: "new"},
	{pattern: "restarting local member", kind: Started},
	{pattern: "forcing restart member", kind: Recovered, detail: "--force-new-cluster"},
	{pattern: "published local member to cluster through raft", kind: Ready, then: readPublished},
	{pattern: "received signal; shutting down", kind: Stopping, detail: "signal"},
	{pattern: "closing etcd server", kind: Stopping, then: readName},
	{pattern: "data-dir used by this member must be removed", kind: Stopping, detail: "removed"},
	{pattern: "added member", kind: Added, peer: "added-peer-id", then: readAdded("added-peer-peer-urls")},
	{
		pattern: "recovered/added member from store", peer: "recovered-remote-peer-id",
		then: readAdded("recovered-remote-peer-urls"),
	},
	{pattern: "added remote peer", peer: "remote-peer-id", then: readAdded("remote-peer-urls")},
	{pattern: "promote member", kind: Promoted, peer: "promoted-member-id"},
	{pattern: "removed member", kind: Removed, peer: "removed-remote-peer-id"},
	{pattern: "peer became active", kind: PeerBack, peer: "peer-id"},
	{pattern: "peer became inactive (message send to peer failed)", kind: PeerLost, peer: "peer-id", then: readLoss},
	{pattern: "lost TCP streaming connection with remote peer", peer: "remote-peer-id"},
	{pattern: "prober detected unhealthy status", kind: PeerUnhealthy, peer: "remote-peer-id", then: readError},
	{pattern: "prober found high clock drift", kind: ClockDrift, peer: "remote-peer-id", took: "clock-drift"},
	{pattern: "request cluster ID mismatch", kind: Rejected, detail: wrongCluster},
	{pattern: "request sent was ignored due to cluster ID mismatch", kind: Rejected, detail: wrongCluster},
	{
		pattern: "request sent was ignored by remote peer due to cluster ID mismatch", kind: Rejected,
		detail: wrongCluster,
	},
	{pattern: "rejected connection", kind: Rejected, then: readCertificateError},
	{pattern: "rejected connection on {word} endpoint", kind: Rejected, then: readCertificateError},
	{pattern: "saved snapshot", kind: SnapshotSaved, index: "snapshot-index"},
	{pattern: "saved snapshot to disk", kind: SnapshotSaved, index: "snapshot-index"},
	{pattern: "sending database snapshot", kind: SnapshotSent, peer: "remote-peer-id", index: "snapshot-index"},
	{pattern: "applied snapshot", kind: SnapshotInstalled, index: "incoming-leader-snapshot-index"},
	{pattern: "finished scheduled compaction", kind: Compacted, index: "compact-revision"},
	{pattern: "finished defragment", kind: Defragmented},
	{pattern: "message exceeded backend quota; raising alarm", kind: Alarm, detail: "NOSPACE"},
	{pattern: "alarm raised", kind: Alarm, peer: "from", then: readAlarm},
	{pattern: "alarm disarmed", kind: AlarmCleared, then: readAlarm},
	{pattern: "slow fdatasync", kind: SlowSync},
	{pattern: "apply request took too long", kind: SlowRequest},
	{
		pattern: "leader failed to send out heartbeat on time; " +
			"took too long, leader is overloaded likely from slow disk",
		kind: LateHeartbeat, peer: "to", took: "exceeded-duration",
	},
	{pattern: "failed to apply request", kind: ApplyFailed, then: readFailure},
}

// capnslogRules are for the prose of etcd 3.4.
var capnslogRules = []rule{
	{pattern: "etcd Version: {etcd-version}", boots: true, then: readEtcdSettings},
	{pattern: "name = {name}", boots: true, then: readName},
	{pattern: "initial cluster = {initial-cluster}", then: readEtcdSettings},
	{pattern: "starting member {self} in cluster {cluster}", kind: Started, detail: "new"},
	{pattern: "restarting member {self} in cluster {cluster} at commit index {index}", kind: Started},
	{
		pattern: "forcing restart of member {self} in cluster {cluster} at commit index {index}", kind: Recovered,
		detail: "--force-new-cluster",
	},
	{pattern: "published {local-member-attributes} to cluster {cluster}", kind: Ready, then: readPublished},
	{pattern: "received {word} signal, shutting down...", kind: Stopping, detail: "signal"},
	{pattern: "the data-dir used by this member must be removed.", kind: Stopping, detail: "removed"},
	{pattern: "added member {peer} [{urls}] to cluster {cluster}", kind: Added, then: readAdded("urls")},
	{pattern: "added member {peer} [{urls}] to cluster {cluster} from store", then: readAdded("urls")},
	{pattern: "promote member {peer} in cluster {cluster}", kind: Promoted},
	{pattern: "removed member {peer} from cluster {cluster}", kind: Removed},
	{pattern: "peer {peer} became active", kind: PeerBack},
	{pattern: "peer {peer} became inactive (message send to peer failed)", kind: PeerLost, then: readLoss},
	{pattern: "failed to read {peer} on {error}", then: noteError},
	{pattern: "failed to write {peer} on {error}", then: noteError},
	{pattern: "failed to dial {peer} on {error}", then: noteError},
	{pattern: "lost the TCP streaming connection with peer {peer} {_}"},
	{pattern: "stopping peer {peer}..."},
	{pattern: "health check for peer {peer} could not connect: {error}", kind: PeerUnhealthy, then: readError},
	{pattern: "the clock difference against peer {peer} is too high [{took} > {_}", kind: ClockDrift},
	{pattern: "request cluster ID mismatch (got {id} want {id})", kind: Rejected, detail: wrongCluster},
	{pattern: "request sent was ignored (cluster ID mismatch: {_}", kind: Rejected, detail: wrongCluster},
	{pattern: "rejected connection from {quoted} (error {error}", kind: Rejected, then: readCertificateError},
	{pattern: "saved snapshot at index {index}", kind: SnapshotSaved},
	{pattern: "start to send database snapshot [index: {index}, to {peer}{_}", kind: SnapshotSent},
	{pattern: "finished applying incoming snapshot at index {index}", kind: SnapshotInstalled},
	{pattern: "finished scheduled compaction at {index} (took {took})", kind: Compacted},
	{pattern: "finished defragmenting the storage backend", kind: Defragmented},
	{pattern: "alarm {alarm} raised by peer {peer}", kind: Alarm, then: readAlarm},
	{pattern: "alarm disarmed {alarm}", kind: AlarmCleared, then: readAlarm},
	{pattern: "sync duration of {took}, expected less than {word}", kind: SlowSync},
	{pattern: "request {quoted-request} with result {quoted} took too long ({took}) to execute", kind: SlowRequest},
	{
		pattern: "read-only {word} request {quoted-request} with result {quoted} took too long ({took}) to execute",
		kind:    SlowRequest,
	},
	{
		pattern: "failed to send out heartbeat on time (exceeded the {word} timeout for {took}, to {peer})",
		kind:    LateHeartbeat,
	},
	{
		pattern: "failed to apply request {quoted-request} with response {quoted} " +
			"took ({took}) to execute, err is {error}",
		kind: ApplyFailed, then: readFailure,
	},
}

// etcdPackages are those of etcd's that log most, as zap's field "caller" gives them.
var etcdPackages = setOf(strings.Fields(`
	etcdserver etcdmain embed rafthttp membership mvcc backend wal snap v3rpc etcdhttp v3compactor lease auth txn apply
	traceutil fileutil osutil netutil schema version flags
`))

// isEtcds tells a line of etcd's from one of another program that logs with zap.
func isEtcds(rec *record) bool {
	caller := rec.fields.text("caller")
	if rec.format == zapConsole {
		words := strings.Fields(rec.head)
		caller = words[len(words)-1]
	}
	pkg, _, _ := strings.Cut(caller, "/")
	return rec.format == capnslog || etcdPackages[pkg] || rec.fields.text("local-member-id") != "" ||
		strings.Contains(caller, "raft.go:")
}

// etcdAuthor is the member that a line says it is from, and its cluster.
func etcdAuthor(rec *record) (self identity, cluster string) {
	for _, f := range rec.fields {
		switch f.key {
		case "self", "local-member-id":
			self.id = etcdID(f.raw)
		case "cluster", "cluster-id":
			cluster = etcdID(f.raw)
		}
	}
	// Most of Raft's other sentences start with the ID too. A short one could be a word.
	const shortestID = 12
	if length := hexLength(rec.message); length >= shortestID && strings.HasPrefix(rec.message[length:], " ") {
		self.id = rec.message[:length]
	}
	return self, cluster
}

// leaveTerm notes the term in which a member last had its leader. Raft's "lost leader" gives only the new term.
func leaveTerm(s *segment, _ *record, f *fact) {
	if s.leaderTerm == 0 {
		s.leaderTerm = f.term
	}
}

func findLeader(s *segment, _ *record, f *fact) { s.leaderTerm = f.term }

func loseLeader(s *segment, rec *record, f *fact) {
	f.term, s.leaderTerm = s.leaderTerm, 0
	dropOwn(s, rec, f)
}

func readInvitation(s *segment, _ *record, f *fact) {
	s.invitedBy, s.invitedIn = f.peer.clone(), f.term
}

func readCandidacy(s *segment, _ *record, f *fact) {
	if s.invitedIn != 0 && f.term == s.invitedIn+1 {
		f.peer = s.invitedBy
	}
}

func inTerm(s *segment, _ *record, f *fact) { f.term = s.term }

func dropOwn(s *segment, _ *record, f *fact) {
	if f.peer.id == s.self.id {
		f.kind = ""
	}
}

// readEtcdConfiguration reads "voters=(1 2 3) learners=(4)".
func readEtcdConfiguration(s *segment, rec *record, f *fact) {
	text := rec.fields.text("configuration")
	voters := strings.Fields(between(text, "voters=(", ")"))
	all := slices.Concat(voters, strings.Fields(between(text, "learners=(", ")")))
	if len(voters) == 0 || len(all) > maxConfiguration || !strings.Contains(text, ")") {
		f.kind = ""
		return
	}
	// The IDs are in decimal before etcd 3.7, and in hex from then on.
	base := 10
	if slices.Contains(all, s.self.id) || strings.ContainsAny(strings.Join(all, ""), "abcdef") {
		base = 16
	}
	for i, text := range all {
		id, err := strconv.ParseUint(text, base, 64)
		if err != nil {
			f.kind = ""
			return
		}
		all[i] = strconv.FormatUint(id, 16)
		s.learn(identity{id: all[i]})
	}
	f.voters, f.learners = strings.Join(all[:len(voters)], " "), strings.Join(all[len(voters):], " ")
}

func readEtcdSettings(s *segment, rec *record, f *fact) {
	readName(s, rec, f)
	s.setVersion(rec.fields.text("etcd-version"))
	for item := range strings.SplitSeq(rec.fields.text("initial-cluster"), ",") {
		if name, url, ok := strings.Cut(item, "="); ok && hostOf(url) != "" {
			s.learn(identity{name: name, address: hostOf(url)})
		}
	}
}

func readName(s *segment, rec *record, _ *fact) { s.setName(rec.fields.text("name")) }

// readPublished reads "{Name:m1 ClientURLs:[…]}", or that as protobuf's text.
func readPublished(s *segment, rec *record, f *fact) {
	attributes := rec.fields.text("local-member-attributes")
	name, _, found := strings.Cut(strings.TrimPrefix(attributes, "{Name:"), " ClientURLs:")
	if !found {
		return
	}
	if f.signed {
		s.self.name, s.nameSigned = printable(name, maxName), true
	}
	s.setName(name)
}

func readAdded(urls string) func(*segment, *record, *fact) {
	return func(s *segment, rec *record, f *fact) {
		url, _ := cutWord(strings.TrimLeft(rec.fields.text(urls), `["`))
		url, _, _ = strings.Cut(url, `"`)
		s.learn(identity{id: f.peer.id, address: hostOf(url)})
		if rec.fields.text("added-peer-is-learner") == "true" {
			f.detail = learner
		}
	}
}

func readError(_ *segment, rec *record, f *fact) { f.detail = knownError(rec.fields.text("error")) }

// noteError keeps the error that etcd 3.4 logs just before a peer becomes inactive.
func noteError(s *segment, rec *record, _ *fact) { s.lastError = knownError(rec.fields.text("error")) }

// readLoss passes over a connection that the member closed itself, as it does to install a snapshot.
func readLoss(s *segment, rec *record, f *fact) {
	f.detail, s.lastError = cmp.Or(knownError(rec.fields.text("error")), s.lastError), ""
	if f.detail == "context canceled" {
		f.kind = ""
	}
}

// readCertificateError passes over the other rejections, most of which are only a load balancer's probes.
func readCertificateError(s *segment, rec *record, f *fact) {
	readError(s, rec, f)
	if !strings.Contains(f.detail, "certificate") {
		f.kind = ""
	}
}

func readAlarm(_ *segment, rec *record, f *fact) {
	for _, alarm := range []string{"NOSPACE", "CORRUPT"} {
		if strings.Contains(rec.fields.text("alarm"), alarm) {
			f.detail = alarm
			return
		}
	}
	f.kind = ""
}

func readFailure(s *segment, rec *record, f *fact) {
	readError(s, rec, f)
	request := rec.fields.text("request")
	if request == "" {
		request, _ = strconv.Unquote(rec.fields.text("quoted-request"))
	}
	f.keys = writtenKeys(request)
}
