package etcd

import (
	"slices"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/trace"
)

func (d *data) alarmed(kind client.AlarmType) bool {
	return slices.ContainsFunc(d.alarms, func(alarm client.Alarm) bool { return alarm.Type == kind })
}

// refusal is the error with which an alarm turns a committed command away, if one does.
func (d *data) refusal(c *command) error {
	switch {
	case len(d.alarms) == 0:
		return nil
	case d.alarmed(client.Corrupt) && (c.Op != nil || c.Compact != nil || c.Grant != nil || c.Revoke != nil):
		return rpcerr.ErrCorrupt
	case d.alarmed(client.NoSpace) && cost(*c) > 0:
		return rpcerr.ErrNoSpace
	default:
		return nil
	}
}

func (s *server) raise(alarm client.Alarm) {
	if !slices.Contains(s.alarms, alarm) {
		_ = s.node.Raft.Propose(encode(command{Alarm: &alarm})) // if dropped, its cause will raise it again
	}
}

func (s *server) applyAlarm(alarm client.Alarm, disarm bool) applied {
	reply := client.Alarms{Header: s.header()}
	was := slices.Contains(s.alarms, alarm)
	if alarm.Type == 0 || disarm && !was {
		return applied{changed: true, reply: reply}
	}
	if disarm {
		s.log.warn("alarm disarmed", "alarm", alarm.Type, "from", hexID(alarm.MemberID))
	} else if !was {
		s.alert("alarm raised", "alarm", alarm.Type, "from", hexID(alarm.MemberID))
	}
	s.alarms = slices.DeleteFunc(slices.Clone(s.alarms), func(other client.Alarm) bool { return other == alarm })
	if !disarm {
		s.alarms = append(s.alarms, alarm)
	}
	reply.Alarms = []client.Alarm{alarm}
	return applied{changed: true, reply: reply}
}

// checkForCorruption has the leader take itself to be right, and raise the alarm for the first peer that differs.
func (s *server) checkForCorruption() {
	if !s.node.Raft.IsLeader() || s.alarmed(client.Corrupt) {
		return
	}
	own, _ := s.store.Hash(0) // the latest revision always exists
	for _, m := range s.members {
		if _, connected := s.connectedTo(m.ID); !connected || serving(s.node.Group.ByID(m.ID)) == nil {
			continue
		}
		if why := s.mismatch(own, serving(s.node.Group.ByID(m.ID))); why != "" {
			s.node.Logf("WARN", "%s: member %x", why, m.ID)
			s.log.warn(why, "follower-peer-id", hexID(m.ID))
			s.raise(client.Alarm{MemberID: s.blame(m.ID), Type: client.Corrupt})
			return
		}
	}
	s.node.Logf("INFO", "finished peer corruption check")
	s.log.info("finished peer corruption check")
}

// mismatch says how a peer's store contradicts the leader's, if it does. A peer that is behind the
// leader's revision cannot give a hash for it, and is passed over.
func (s *server) mismatch(own mvcc.Hash, peer *server) string {
	theirs, err := peer.store.Hash(own.Revision)
	// etcd lets the leader catch up with a linearizable read before it compares revisions.
	applied, _ := s.node.Applier.Applied()
	peerApplied, _ := peer.node.Applier.Applied()
	caughtUp := applied >= peerApplied
	switch {
	case err != nil:
		return ""
	case caughtUp && peer.store.Revision() > own.Revision:
		return "revision from follower must be less than or equal to leader's"
	case caughtUp && theirs.Compacted > own.Compacted:
		return "compact revision from follower must be less than or equal to leader's"
	case theirs.Compacted == own.Compacted && theirs.Sum != own.Sum:
		return "same compact revision then hashes don't match"
	default:
		return ""
	}
}

// blame is the ID that a corruption alarm names. The later releases of 3.4 and 3.5 name nobody,
// because the leader may be the one that is wrong.
func (s *server) blame(id uint64) uint64 {
	if seriesOf(s.node.Version) < "3.6" && !bug.Before(s.node.Version, "3.4.23", "3.5.7") {
		return 0
	}
	return id
}

func (s *server) status() client.Status {
	applied, term := s.node.Applier.Applied()
	status := client.Status{
		Header: s.header(), Version: s.node.Version, DBSize: s.databaseSize(), DBSizeInUse: s.bytesInUse(),
		RaftIndex: s.node.Raft.Commit(), RaftTerm: term, RaftAppliedIndex: applied, IsLearner: s.isLearner(),
	}
	if leader := s.node.Raft.Leader(); leader != nil {
		status.Leader = leader.ID
	} else {
		status.Errors = []string{rpcerr.ErrNoLeader.Error()}
	}
	for _, alarm := range s.alarms {
		status.Errors = append(status.Errors, alarm.String())
	}
	if seriesOf(s.node.Version) >= "3.6" {
		status.StorageVersion, status.DBSizeQuota, status.DowngradeInfo = s.clusterVersion, s.quota(), &struct{}{}
	}
	return status
}

func (s *server) hashKV(revision int64) (client.HashKV, error) {
	hash, err := s.store.Hash(revision)
	return client.HashKV{
		Header: s.header(), Hash: hash.Sum, CompactRevision: hash.Compacted, HashRevision: hash.Revision,
	}, err
}

func (s *server) snapshot() client.Snapshot {
	status := s.status()
	snapshot := s.cluster.backUp(&s.data, status.RaftAppliedIndex)
	snapshot.Version = status.StorageVersion
	s.log.info("sending database snapshot to client", "total-bytes", snapshot.Size)
	s.log.info("successfully sent database snapshot to client", "total-bytes", snapshot.Size)
	return snapshot
}

// backUp makes a backup of the state at an index, and tells the checks of it.
func (c *cluster) backUp(state *data, index uint64) client.Snapshot {
	backup := trace.Backup{Cluster: c.group.Name, ID: c.fleet.world.NextID(), Index: index}
	c.fleet.world.Bus.Emit(backup)
	return client.Snapshot{
		Size: state.databaseSize(), Store: state.store.Dump(), Cluster: backup.Cluster, ID: backup.ID, Index: backup.Index,
		Auth: state.auth,
	}
}
