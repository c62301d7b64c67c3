package etcd

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// This file is /metrics. The names, help texts and types are etcd's. A series that the model does not know is left out.

// exposition is a page in Prometheus's text format. It holds the text of each family of series, by name.
type exposition map[string]*family

type family struct {
	name string
	text strings.Builder
}

func (e exposition) family(name, kind, help string) *family {
	f := &family{name: name}
	fmt.Fprintf(&f.text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	e[name] = f
	return f
}

func (e exposition) gauge(name string, value int64, help string) {
	e.family(name, "gauge", help).add("", float64(value))
}

func (e exposition) counter(name string, value int64, help string) {
	e.family(name, "counter", help).add("", float64(value))
}

// info is a gauge that is always 1, and says what it has to say in a label.
func (e exposition) info(name, label string, value any, help string) {
	e.family(name, "gauge", help).add(fmt.Sprintf("%s=%q", label, value), 1)
}

func (f *family) add(labels string, value float64) { f.addPart("", labels, value) }

func (f *family) addPart(suffix, labels string, value float64) {
	if labels != "" {
		labels = "{" + labels + "}"
	}
	fmt.Fprintf(&f.text, "%s%s%s %s\n", f.name, suffix, labels, strconv.FormatFloat(value, 'g', -1, 64))
}

func (f *family) addHistogram(labels string, h histogram) {
	var count int64
	for i, n := range h.counts {
		count += n
		bound := strconv.FormatFloat(seconds(h.first<<i), 'g', -1, 64)
		if i == len(h.counts)-1 {
			bound = "+Inf"
		}
		f.addPart("_bucket", strings.TrimPrefix(fmt.Sprintf("%s,le=%q", labels, bound), ","), float64(count))
	}
	f.addPart("_sum", labels, seconds(h.sum))
	f.addPart("_count", labels, float64(count))
}

// seconds rounds only once, unlike Duration.Seconds, so that a bound prints in few digits.
func seconds(d time.Duration) float64 { return float64(d) / float64(time.Second) }

// String leaves out a family that has no series, as Prometheus's library does.
func (e exposition) String() string {
	const headingLines = 2
	var page strings.Builder
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if text := e[name].text.String(); strings.Count(text, "\n") > headingLines {
			page.WriteString(text)
		}
	}
	return page.String()
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (s *server) metricsPage(_ *member.Call, respond func(client.HTTPResponse)) {
	e := exposition{}
	s.exposeIdentity(e)
	s.exposeConsensus(e)
	s.exposeStore(e)
	s.exposePeers(e)
	s.exposeRequests(e)
	respond(client.Respond(client.StatusOK, "text/plain; version=0.0.4; charset=utf-8", e.String()))
}

func (s *server) exposeIdentity(e exposition) {
	e.info("etcd_server_id", "server_id", hexID(s.node.ID),
		"Server or member ID in hexadecimal format. 1 for 'server_id' label with current ID.")
	e.info("etcd_server_version", "server_version", s.node.Version,
		"Which version is running. 1 for 'server_version' label with current version.")
	if s.clusterVersion != "" {
		e.info("etcd_cluster_version", "cluster_version", seriesOf(s.clusterVersion),
			"Which version is running. 1 for 'cluster_version' label with current cluster version")
	}
	e.gauge("process_start_time_seconds", sim.Epoch.Add(s.self.Started).Unix(),
		"Start time of the process since unix epoch in seconds.")
}

func (s *server) exposeConsensus(e exposition) {
	raft, m := s.node.Raft, s.meters
	applied, _ := s.node.Applier.Applied()
	e.gauge("etcd_server_has_leader", oneIf(raft.Leader() != nil),
		"Whether or not a leader exists. 1 is existence, 0 is not.")
	e.gauge("etcd_server_is_leader", oneIf(raft.IsLeader()),
		"Whether or not this member is a leader. 1 if is, 0 otherwise.")
	e.gauge("etcd_server_is_learner", oneIf(s.isLearner()),
		"Whether or not this member is a learner. 1 if is, 0 otherwise.")
	e.counter("etcd_server_leader_changes_seen_total", m.leaderChanges, "The number of leader changes seen.")
	e.gauge("etcd_server_proposals_committed_total", int64(raft.Commit()),
		"The total number of consensus proposals committed.")
	e.gauge("etcd_server_proposals_applied_total", int64(applied), "The total number of consensus proposals applied.")
	e.gauge("etcd_server_proposals_pending", int64(len(s.waiting)), "The current number of pending proposals to commit.")
	e.counter("etcd_server_proposals_failed_total", m.failedProposals, "The total number of failed proposals seen.")
	e.counter("etcd_server_heartbeat_send_failures_total", m.lateHeartbeats,
		"The total number of leader heartbeat send failures (likely overloaded from slow disk).")
	e.counter("etcd_server_slow_apply_total", m.slowApplies,
		"The total number of slow apply requests (likely overloaded from slow disk).")
}

func (s *server) exposeStore(e exposition) {
	e.gauge("etcd_server_quota_backend_bytes", s.quota(), "Current backend storage quota size in bytes.")
	e.gauge("etcd_mvcc_db_total_size_in_bytes", s.databaseSize(),
		"Total size of the underlying database physically allocated in bytes.")
	e.gauge("etcd_mvcc_db_total_size_in_use_in_bytes", s.bytesInUse(),
		"Total size of the underlying database logically in use in bytes.")
	e.counter("etcd_mvcc_put_total", s.meters.puts, "Total number of puts seen by this member.")
	e.gauge("etcd_debugging_auth_revision", int64(s.auth.Revision()), "The current revision of auth store.")
	e.gauge("etcd_debugging_mvcc_current_revision", s.store.Revision(), "The current revision of store.")
	e.gauge("etcd_debugging_mvcc_compact_revision", s.store.Compacted(), "The revision of the last compaction in store.")
	e.gauge("etcd_debugging_mvcc_keys_total", int64(len(s.store.Live())), "Total number of keys.")

	watchable := s.watches.watchable
	slow := watchable.Count(mvcc.Unsynced) + watchable.Count(mvcc.Victim)
	e.gauge("etcd_debugging_mvcc_watch_stream_total", int64(len(s.watches.streams)), "Total number of watch streams.")
	e.gauge("etcd_debugging_mvcc_watcher_total", int64(watchable.Count(mvcc.Synced)+slow), "Total number of watchers.")
	e.gauge("etcd_debugging_mvcc_slow_watcher_total", int64(slow), "Total number of unsynced slow watchers.")

	e.family("etcd_disk_wal_fsync_duration_seconds", "histogram",
		"The latency distributions of fsync called by WAL.").addHistogram("", s.meters.walSyncs)
	e.family("etcd_disk_backend_commit_duration_seconds", "histogram",
		"The latency distributions of commit called by backend.").addHistogram("", s.meters.backendCommits)
}

func (s *server) exposePeers(e exposition) {
	active := e.family("etcd_network_active_peers", "gauge", "The current number of active peer connections.")
	failures := e.family("etcd_network_peer_sent_failures_total", "counter",
		"The total number of send failures from peers.")
	roundTrips := e.family("etcd_network_peer_round_trip_time_seconds", "histogram",
		"Round-Trip-Time histogram between peers")
	for _, m := range s.members {
		meters := s.meters.peers[m.ID]
		if meters == nil {
			continue
		}
		_, isConnected := s.connectedTo(m.ID)
		active.add(fmt.Sprintf("Local=%q,Remote=%q", hexID(s.node.ID), hexID(m.ID)), float64(oneIf(isConnected)))
		to := fmt.Sprintf("To=%q", hexID(m.ID))
		if meters.sendFailures > 0 {
			failures.add(to, float64(meters.sendFailures))
		}
		if meters.roundTrips.sum > 0 {
			roundTrips.addHistogram(to, meters.roundTrips)
		}
	}
}

func (s *server) exposeRequests(e exposition) {
	m := s.meters
	e.counter("etcd_server_health_success", m.healthSuccesses, "The total number of successful health checks")
	e.counter("etcd_server_health_failures", m.healthFailures, "The total number of failed health checks")

	counts := map[string]int64{outcome{putMethod, rpcerr.OK}.labels(): m.handledPuts}
	for outcome, count := range m.handled {
		if outcome.name != "" {
			counts[outcome.labels()] = count
		}
	}
	handled := e.family("grpc_server_handled_total", "counter",
		"Total number of RPCs completed on the server, regardless of success or failure.")
	for _, labels := range slices.Sorted(maps.Keys(counts)) {
		handled.add(labels, float64(counts[labels]))
	}
}

func (o outcome) labels() string {
	const format = `grpc_code="%v",grpc_method="%s",grpc_service="etcdserverpb.%s",grpc_type="unary"`
	return fmt.Sprintf(format, o.code, o.name, o.service)
}
