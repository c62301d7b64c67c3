package etcd

import (
	"errors"
	"path"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/rpcerr"
)

// This file has the lines of the log that mark a member's start, its stop and changes to its cluster. Scripts wait
// for them, so a line that is missing is a wait that never ends. The words are etcd's.

// etcd advises against a quota above this.
const largestAdvisedQuota = 8 << 30

func (l *launch) logSources(sources config.Sources) {
	for _, name := range sources.Used {
		l.log.info("recognized and used environment variable", "variable-name", name, "variable-value", l.process.Env[name])
	}
	for _, variable := range sources.Unknown {
		l.log.warn("unrecognized environment variable", "environment-variable", variable)
	}
}

func (l *launch) logConfiguration(sources config.Sources) {
	o := l.options
	if sources.File != "" {
		l.log.info("loaded server configuration, other configuration command line flags and environment variables "+
			"will be ignored if provided", "path", sources.File)
	}
	if len(o.ListenClientHTTP) == 0 {
		l.log.warn("Running http and grpc server on single port. This is not recommended for production.")
	}
	if o.Name == config.DefaultName {
		l.log.warn("it isn't recommended to use default name, please set a value for --name. "+
			"Note that etcd might run into issue when multiple members have the same default name", "name", o.Name)
	}
	l.log.info("Running: ", "args", l.process.Args)
	if sources.DataDirOmitted {
		l.log.warn("'data-dir' was empty; using default", "data-dir", o.DataDir)
	}
}

// logStart comes once the ports are bound, and before the data is opened.
func (l *launch) logStart() {
	o, settings := l.options, l.release.Settings
	l.log.info("starting an etcd server", "etcd-version", l.release.Version, "name", o.Name, "data-dir", o.DataDir,
		"member-dir", path.Join(o.DataDir, memberFolder), "member-initialized", l.dataDisk.Exists(l.logPath()),
		"force-new-cluster", o.ForceNewCluster, "heartbeat-interval", settings.Heartbeat,
		"election-timeout", settings.ElectionTimeout, "snapshot-count", settings.SnapshotCount,
		"initial-advertise-peer-urls", o.AdvertisePeer, "listen-peer-urls", o.ListenPeer,
		"advertise-client-urls", o.AdvertiseClient, "listen-client-urls", o.ListenClient,
		"initial-cluster", o.InitialCluster, "initial-cluster-state", o.InitialClusterState,
		"initial-cluster-token", o.InitialClusterToken)
}

// logBoot tells what the member has found on its disk, and that its ports for peers are open.
func (s *server) logBoot() {
	self, o := hexID(s.node.ID), s.options
	s.log.info("bootstrapping cluster")
	for _, m := range s.members {
		if s.launch.origin.hadLog {
			s.log.info("recovered/added member from store", s.describePeer("recovered-remote-peer", m)...)
		} else {
			s.logMemberChange("add", m)
		}
	}
	if s.clusterVersion != "" {
		s.log.info("enabled capabilities for version", "cluster-version", seriesOf(s.clusterVersion))
		s.log.info("set cluster version from store", "cluster-version", seriesOf(s.clusterVersion))
	}
	s.log.warn("simple token is not cryptographically signed")
	s.log.info("kvstore restored", "current-rev", s.store.Revision())
	s.logQuota()
	for _, m := range s.members {
		if s.launch.origin.hadLog {
			s.logRemotePeer("starting", "started", m.ID)
			s.logTransport("added remote peer", m)
		}
	}
	s.log.info("starting etcd server", "local-member-id", self, "local-server-version", s.node.Version)
	if len(s.members) == 1 && s.node.Settings.HeadStart {
		s.log.info("started as single-node; fast-forwarding election ticks", "local-member-id", self)
	}
	s.log.info("now serving peer/client/metrics", "local-member-id", self,
		"initial-advertise-peer-urls", o.AdvertisePeer, "listen-peer-urls", o.ListenPeer,
		"advertise-client-urls", o.AdvertiseClient, "listen-client-urls", o.ListenClient)
	s.logPorts("serving peer traffic", o.ListenPeer)
	s.logPorts("serving metrics", o.ListenMetrics)
}

func (s *server) logPorts(message string, urls client.URLs) {
	for _, url := range urls {
		s.log.info(message, "address", url.Resolved())
	}
}

func (s *server) logQuota() {
	switch quota := s.options.Quota; {
	case quota < 0:
		s.log.info("disabled backend quota", "quota-size-bytes", quota)
	case quota == 0:
		s.log.info("enabled backend quota with default value", "quota-size-bytes", s.quota())
	default:
		if quota > largestAdvisedQuota {
			s.log.warn("quota exceeds the maximum value", "quota-size-bytes", quota)
		}
		s.log.info("enabled backend quota", "quota-size-bytes", quota)
	}
}

func (s *server) logReady() {
	s.log.info("published local member to cluster through raft",
		"local-member-id", hexID(s.node.ID), "cluster-id", hexID(s.clusterID))
	s.log.info("ready to serve client requests")
	s.log.info("grpc service status changed", "service", "", "status", "SERVING")
	s.log.info("notifying init daemon")
	s.log.info("successfully notified init daemon")
	for _, url := range slices.Concat(s.options.ListenClient, s.options.ListenClientHTTP) {
		if url.Secure {
			s.log.info("serving client traffic securely", "address", url.Resolved())
		} else {
			s.log.info("serving client traffic insecurely; this is strongly discouraged!", "address", url.Resolved())
		}
	}
}

// logClusterVersion comes before the version is changed.
func (s *server) logClusterVersion(version string) {
	series := seriesOf(version)
	if s.clusterVersion == "" {
		s.log.info("set initial cluster version", "cluster-id", hexID(s.clusterID), "cluster-version", series)
	} else {
		s.log.info("updated cluster version", "from", seriesOf(s.clusterVersion), "to", series)
	}
	s.log.info("enabled capabilities for version", "cluster-version", series)
	if s.node.Raft.IsLeader() {
		s.log.info("cluster version is updated", "cluster-version", series)
	}
}

func (s *server) describePeer(prefix string, m client.Member) []any {
	return []any{
		"cluster-id", hexID(s.clusterID), "local-member-id", hexID(s.node.ID),
		prefix + "-id", hexID(m.ID), prefix + "-urls", m.PeerURLs, prefix + "-is-learner", m.IsLearner,
	}
}

func (s *server) logMemberChange(verb string, m client.Member) {
	switch verb {
	case "add":
		s.log.info("added member", "cluster-id", hexID(s.clusterID), "local-member-id", hexID(s.node.ID),
			"added-peer-id", hexID(m.ID), "added-peer-peer-urls", m.PeerURLs, "added-peer-is-learner", m.IsLearner)
		s.logRemotePeer("starting", "started", m.ID)
		s.logTransport("added remote peer", m)
	case "promote":
		s.log.info("promote member", "cluster-id", hexID(s.clusterID), "local-member-id", hexID(s.node.ID))
	case "update":
		s.log.info("updated member", s.describePeer("updated-remote-peer", m)...)
		s.logTransport("updated remote peer", m)
	default:
		s.log.info("removed member", s.describePeer("removed-remote-peer", m)...)
		s.logRemotePeer("stopping", "stopped", m.ID)
		s.logTransport("removed remote peer", m)
	}
}

func (s *server) logRemotePeer(begins, ends string, id uint64) {
	if id != s.node.ID {
		s.log.info(begins+" remote peer", "remote-peer-id", hexID(id))
		s.log.info(ends+" remote peer", "remote-peer-id", hexID(id))
	}
}

func (s *server) logTransport(message string, m client.Member) {
	if m.ID != s.node.ID {
		s.log.info(message, "local-member-id", hexID(s.node.ID), "remote-peer-id", hexID(m.ID), "remote-peer-urls", m.PeerURLs)
	}
}

// logChangeRejected follows a strict check that has failed.
func (s *server) logChangeRejected(verb string, err error) {
	why := "not enough healthy members"
	if errors.Is(err, rpcerr.ErrUnhealthy) {
		peers := "all"
		if verb == "add" {
			peers = "majority"
		}
		why = "local member has not been connected to " + peers + " peers, reconfigure breaks active quorum"
	}
	s.log.warn("rejecting member "+verb+" request; "+why, "local-member-id", hexID(s.node.ID), "error", err)
}

func (s *server) logTransfer(stage string, heir *member.Member) {
	s.log.info("leadership transfer "+stage, "local-member-id", hexID(s.node.ID), "transferee-member-id", hexID(heir.ID))
}

// logNoTransfer says why a member that is stopping hands the leadership to nobody.
func (s *server) logNoTransfer() {
	self := hexID(s.node.ID)
	switch {
	case !s.node.Raft.IsLeader():
		s.log.info("skipped leadership transfer; local server is not leader", "local-member-id", self)
	case len(s.node.Config().Voters) == 1:
		s.log.info("skipped leadership transfer for single voting member cluster", "local-member-id", self)
	default:
		s.log.warn("leadership transfer failed", "local-member-id", self, "error", rpcerr.ErrUnhealthy)
	}
}

func (s *server) logStop() {
	for _, m := range s.members {
		s.logRemotePeer("stopping", "stopped", m.ID)
	}
	s.logPorts("stopping serving peer traffic", s.options.ListenPeer)
	s.logPorts("stopped serving peer traffic", s.options.ListenPeer)
}

func (l *launch) logClosing(message string) {
	l.log.info(message, "name", l.options.Name, "data-dir", l.options.DataDir)
}
