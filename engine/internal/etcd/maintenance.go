package etcd

import (
	"cmp"
	"errors"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/trace"
)

// The texts are etcd's.
var (
	errNoSpace = errors.New("etcdserver: mvcc: database space exceeded")
	errCorrupt = errors.New("etcdserver: corrupt cluster")
)

const (
	defaultQuota = 2 << 30
	pageBytes    = 4096
	// An empty database file has this many pages in use, and one free.
	emptyPages = 4
	// What the quota reckons that a put or a lease costs, beyond its key and value.
	rowCost, leaseCost = 256, 64
)

func (d *data) bytesInUse() int64 {
	return (emptyPages + (d.store.Size()+pageBytes/2)/pageBytes) * pageBytes
}

func (d *data) databaseSize() int64 { return max(d.fileSize, d.bytesInUse()) + pageBytes }

func (s *server) quota() int64 { return cmp.Or(s.options.Quota, defaultQuota) }

// cost is what a command may add to the database. Deleting costs nothing, so it works when that is full.
func cost(c command) int64 {
	switch {
	case c.Grant != nil:
		return leaseCost
	case c.Op != nil && c.Op.Put != nil:
		return rowCost + int64(payloadBytes(*c.Op))
	case c.Op != nil && c.Op.Txn != nil:
		sum := func(ops []mvcc.Op) (total int64) {
			for _, op := range ops {
				total += cost(command{Op: &op})
			}
			return total
		}
		return max(sum(c.Op.Txn.Then), sum(c.Op.Txn.Else))
	default:
		return 0
	}
}

func (s *server) overQuota(c command) bool {
	return s.quota() > 0 && cost(c) > 0 && s.databaseSize()+cost(c) >= s.quota()
}

func (d *data) alarmed(kind client.AlarmType) bool {
	return slices.ContainsFunc(d.alarms, func(alarm client.Alarm) bool { return alarm.Type == kind })
}

// refusal is the error with which an alarm turns a committed command away, if one does.
func (d *data) refusal(c *command) error {
	switch {
	case len(d.alarms) == 0:
		return nil
	case d.alarmed(client.Corrupt) && (c.Op != nil || c.Compact != nil || c.Grant != nil || c.Revoke != nil):
		return errCorrupt
	case d.alarmed(client.NoSpace) && cost(*c) > 0:
		return errNoSpace
	default:
		return nil
	}
}

func (s *server) raise(alarm client.Alarm) {
	if !slices.Contains(s.alarms, alarm) {
		_ = s.node.Propose(encode(command{Alarm: &alarm})) // if dropped, its cause will raise it again
	}
}

func (d *data) applyAlarm(alarm client.Alarm, disarm bool) {
	if d.alarms = slices.DeleteFunc(slices.Clone(d.alarms), func(other client.Alarm) bool { return other == alarm }); !disarm {
		d.alarms = append(d.alarms, alarm)
	}
}

// checkForCorruption has the leader take itself to be right. A peer that is behind the leader's
// revision cannot give a hash for it, and is passed over.
func (s *server) checkForCorruption() {
	if !s.node.IsLeader() || s.alarmed(client.Corrupt) {
		return
	}
	own, _ := s.store.Hash(0) // the latest revision always exists
	for _, m := range s.members {
		if _, connected := s.connectedTo(m.ID); !connected || serving(s.node.Group.ByID(m.ID)) == nil {
			continue
		}
		theirs, err := serving(s.node.Group.ByID(m.ID)).store.Hash(own.Revision)
		if err == nil && theirs.Compacted == own.Compacted && theirs.Sum != own.Sum {
			s.node.Logf("WARN", "same compact revision then hashes don't match: member %x", m.ID)
			s.raise(client.Alarm{MemberID: m.ID, Type: client.Corrupt})
			return
		}
	}
	s.node.Logf("INFO", "finished peer corruption check")
}

func (s *server) status() (client.Status, error) {
	applied, _ := s.node.Applied()
	status := client.Status{
		Header: s.header(), Version: s.node.Version, DBSize: s.databaseSize(), DBSizeInUse: s.bytesInUse(),
		RaftIndex: s.node.Commit(), RaftTerm: s.node.Term(), RaftAppliedIndex: applied, IsLearner: s.isLearner(),
	}
	if leader := s.node.Leader(); leader != nil {
		status.Leader = leader.ID
	} else {
		status.Errors = []string{errNoLeader.Error()}
	}
	for _, alarm := range s.alarms {
		status.Errors = append(status.Errors, alarm.String())
	}
	if seriesOf(s.node.Version) >= "3.6" {
		status.StorageVersion, status.DBSizeQuota, status.DowngradeInfo = s.clusterVersion, s.quota(), &struct{}{}
	}
	return status, nil
}

func (s *server) hashKV(revision int64) (client.HashKV, error) {
	hash, err := s.store.Hash(revision)
	return client.HashKV{Header: s.header(), Hash: hash.Sum, CompactRevision: hash.Compacted, HashRevision: hash.Revision}, err
}

// defragment gives back the space that compaction has freed, on this member alone.
func (s *server) defragment(call *member.Call) {
	s.fileSize = s.bytesInUse()
	s.node.CommitStore(func() { call.Answer(s.header(), nil) })
}

func (s *server) snapshot() (client.Snapshot, error) {
	status, err := s.status()
	backup := trace.Backup{Cluster: s.node.Group.Name, ID: s.node.World().NextID(), Index: status.RaftAppliedIndex}
	s.node.Bus().Emit(backup)
	return client.Snapshot{
		Version: status.StorageVersion, Size: status.DBSize, Store: s.store.Dump(), Cluster: backup.Cluster, ID: backup.ID, Index: backup.Index,
	}, err
}
