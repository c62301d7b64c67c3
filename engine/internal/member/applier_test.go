package member

import (
	"testing"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/trap"
)

func TestAHeldApplyDoesNotStopHeartbeats(t *testing.T) {
	c := newCluster(t)
	term := c.m1.node.Raft.Term()
	c.hold(c.m1, trap.BeforeApply)
	c.write("a")
	c.messages = nil
	c.wait(5 * time.Second)
	if beats := c.sent(c.m1, "MsgHeartbeat"); beats != 100 {
		t.Errorf("m1 sent %d heartbeats in 5 s, want 50 to each follower", beats)
	}
	if c.m1.Group.Leader() != c.m1 || c.m1.node.Raft.Term() != term {
		t.Error("m1 lost its leadership")
	}
}

func TestEntriesQueueBehindAHeldApply(t *testing.T) {
	c := newCluster(t)
	c.hold(c.m1, trap.BeforeApply)
	c.write("a")
	c.write("b", "c")
	c.expectApplied(c.m1)
	c.expectApplied(c.m2, "a", "b", "c")
	c.m1.Traps.Release()
	c.expectApplied(c.m1, "a", "b", "c")
}

func TestASnapshotWaitsItsTurnBehindAHeldApply(t *testing.T) {
	c := newCluster(t, frequentSnapshots)
	c.hold(c.m3, trap.BeforeApply)
	c.write("a")
	c.cut(c.m3, true)
	c.write("b")
	c.write("c", "d", "e", "f", "g", "h")
	c.wait(300 * time.Millisecond)
	c.cut(c.m3, false)
	c.wait(time.Second)
	c.write("i")
	if c.sent(c.m1, "MsgSnap") == 0 {
		t.Fatal("m3 was sent no snapshot")
	}
	c.expectApplied(c.m3)
	if _, stuck := c.m3.node.Stuck(); !stuck {
		t.Error("m3's Ready loop went on, though the applier has not taken the snapshot")
	}
	c.m3.Traps.Release()
	c.wait(300 * time.Millisecond)
	c.expectApplied(c.m3, "a", "b", "c", "d", "e", "f", "g", "h", "i")
}

func TestAFollowersLoopWaitsForAHeldMembershipChange(t *testing.T) {
	c := newCluster(t)
	c.hold(c.m2, trap.BeforeApply)
	leader := c.m1.node
	leader.Do(func() { leader.Membership.Propose(c.m1.Config().With(c.m3.ID, false), "", "") })
	c.wait(200 * time.Millisecond)
	if _, stuck := c.m2.node.Stuck(); !stuck {
		t.Error("m2's Ready loop went on")
	}
	c.m2.Traps.Release()
	if _, stuck := c.m2.node.Stuck(); stuck || len(c.m2.Voters()) != 2 {
		t.Errorf("after the release, stuck is %v and there are %d voters", stuck, len(c.m2.Voters()))
	}
}

func TestAnEntryThatWasAppliedEarlyIsNotAppliedAgain(t *testing.T) {
	c := newCluster(t)
	node := c.m1.node
	node.Hooks.BeforeSave = func(_, appended []*pb.Entry) { node.Applier.Enqueue(appended) }
	c.hold(c.m1, trap.BeforeSync)
	c.write("a")
	c.expectApplied(c.m1, "a")
	c.m1.Traps.Release()
	c.wait(time.Second)
	c.expectApplied(c.m1, "a")
}
