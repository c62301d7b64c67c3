package etcd

import (
	"errors"
	"fmt"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/trace"
)

// The texts are etcd's.
var (
	errNoPeerAnswers = errors.New("cannot fetch cluster info from peer urls: " +
		"could not retrieve cluster information from the given URLs")
	errCountUnequal = errors.New("member count is unequal")
)

// origin is who a starting member is, and how it comes by its log.
type origin struct {
	identity
	disk *member.Durable
	// hadLog is true if its data folder said who it is.
	hadLog bool
	// restored is set if it starts from a backup.
	restored *data
	// fetched is the membership that a joining member was given by a peer.
	fetched []client.Member
}

// bootstrap decides the origin, as etcd does: by the log if there is one, and otherwise by the flags.
func (l *launch) bootstrap() error {
	found, err := l.readFolder()
	if err != nil {
		return err
	}
	l.log.info("opened backend db", "path", l.databasePath())
	switch {
	case found.log != nil:
		return l.restart(found)
	case found.restoration != nil:
		return l.startRestored(found.restoration)
	}
	l.options.ForceNewCluster = false // There is nothing to force.
	list, err := client.ParseInitialCluster(l.options.InitialCluster)
	switch {
	case err != nil:
		return fmt.Errorf("error setting up initial cluster: %w", err)
	case l.origin.memberID != 0: // `sim start` has said who it is.
	case l.options.InitialClusterState == config.StateExisting:
		err = l.join(list)
	default:
		err = l.found(list)
	}
	if err != nil {
		return err
	}
	l.origin.disk = member.NewDurable()
	l.log.info("starting local member",
		"local-member-id", hexID(l.origin.memberID), "cluster-id", hexID(l.origin.clusterID))
	return nil
}

// reportUnusableDisk counts a start's panic as the member's own, if the member itself left its disk in that state.
// One that comes of an operator's moving the files is only that process's failure.
func (l *launch) reportUnusableDisk(err error) {
	failure, isWorded := errors.AsType[startError](err)
	m := l.origin.cluster.group.ByID(l.origin.memberID)
	if isWorded && m != nil && m.Durable().LacksSnapshot() {
		m.PanicAtStart(failure.message)
	}
}

// restart is for a member that has a log. The --initial flags count for nothing.
func (l *launch) restart(found folder) (err error) {
	l.origin = origin{identity: found.log.identity, hadLog: true}
	l.origin.disk, err = found.disk()
	if err != nil {
		l.reportUnusableDisk(err)
		return err
	}
	if _, last := l.origin.disk.Copy().Span(); last == 0 && l.options.ForceNewCluster {
		return refusal.Errorf("--force-new-cluster is not modelled for a member that has never had an entry")
	}
	if l.options.InitialCorruptCheck {
		if err := l.checkAgainstPeers(); err != nil {
			return err
		}
	}
	if err := l.takeSeat(l.origin.cluster, l.origin.memberID); err != nil {
		return err
	}
	message := "restarting local member"
	if l.options.ForceNewCluster {
		message = "forcing restart member"
	}
	l.log.info(message, "cluster-id", hexID(l.origin.clusterID), "local-member-id", hexID(l.origin.memberID))
	return nil
}

// found is for a member with no log that starts as new. It derives every founder's ID from the list.
func (l *launch) found(list client.InitialCluster) error {
	name := l.options.Name
	if err := list.VerifyBootstrap(name, l.options.AdvertisePeer, l.fleet.world.Machines); err != nil {
		return err
	}
	plan := newFounding(list, l.options.InitialClusterToken)
	id := plan.idOf(name)
	for _, peer := range l.askPeers(list) {
		if listed, _ := peer.member(id); len(listed.ClientURLs) > 0 {
			return fmt.Errorf("member %x has already been bootstrapped", id)
		}
	}
	founders, err := l.seatFounders(plan, name)
	if err != nil {
		return err
	}
	c := l.seat.cluster
	l.origin = origin{identity: identity{founding: plan, memberID: id, cluster: c, founders: founders}}
	if !slices.ContainsFunc(c.seats, func(s *seat) bool { return s != l.seat && s.StoredTerm() > 0 }) {
		c.founding, c.foundsAgain = plan, true
	}
	return nil
}

// startRestored is for a folder that `snapshot restore` has filled. It holds the first state of a new cluster.
func (l *launch) startRestored(restored *client.Restoration) error {
	plan := newFounding(restored.Founders, restored.Token)
	if _, err := l.seatFounders(plan, restored.Name); err != nil {
		return err
	}
	c, id := l.seat.cluster, plan.idOf(restored.Name)
	for _, founder := range plan.members {
		s := l.fleet.seatOf(c.group.ByID(founder.ID))
		s.Awaited, s.peerURLs = founder.ID, plan.list[founder.Name]
	}
	l.seat.takeID(id)
	l.seat.Mount(member.NewDurable())
	state := restoredState(plan, restored.Snapshot)
	l.origin = origin{disk: l.seat.Durable(), restored: &state, hadLog: true}
	l.origin.identity = identity{founding: plan, memberID: id, cluster: c}
	// The founders of one restore start one after another, and make one new history.
	shared := fmt.Sprint(restored.ID, plan.clusterID, restored.Store.Revision)
	if shared != c.lastRestored || c.group.Leader() == nil {
		event := trace.Refound{Cluster: c.group.Name, Member: l.seat.Name, Size: len(plan.members), Backup: restored.ID}
		if restored.Cluster == c.group.Name {
			event.Kept = restored.Index
		}
		l.fleet.world.Bus.Emit(event)
	}
	c.founding, c.foundsAgain, c.lastRestored = plan, false, shared
	l.log.info("restarting local member", "cluster-id", hexID(plan.clusterID), "local-member-id", hexID(id))
	return nil
}

// restoredState is a backup's data, as the first state of a new cluster.
func restoredState(plan founding, backup client.Snapshot) data {
	state := plan.state(mvcc.Load(backup.Store))
	state.auth = backup.Auth
	return state
}
