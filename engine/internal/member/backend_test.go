package member

import (
	"testing"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/trap"
)

func TestWritesShareOneCommit(t *testing.T) {
	c := newCluster(t)
	commits := 0
	must(c.m2.Traps.Add(trap.Trap{Point: trap.AfterCommit, Action: trap.Pass, Count: 10, Run: func() { commits++ }}))
	before := c.m2.durable.store.index
	c.write("a")
	c.write("b")
	if c.m2.durable.store.index != before {
		t.Error("the store was committed at once")
	}
	c.wait(time.Second)
	if saved := c.m2.durable.store.index; commits != 1 || saved != before+2 {
		t.Errorf("%d commits reached index %d, want 1 to reach %d", commits, saved, before+2)
	}
}

func TestARestartReplaysOnlyWhatTheStoreLacks(t *testing.T) {
	c := newCluster(t)
	c.write("a")
	c.wait(time.Second)
	c.write("b")
	c.restart(c.m2)
	c.wait(time.Second)
	c.expectApplied(c.m2, "a", "b")
}

func TestAnIndexThatIsCommittedAheadOfItsEntrySkipsIt(t *testing.T) {
	c := newCluster(t)
	node := c.m2.node
	node.Hooks.BeforeApply = node.Backend.AdvanceIndex
	node.Hooks.ApplyTime = func() time.Duration { return time.Hour }
	c.write("a")
	c.wait(time.Second)
	c.restart(c.m2)
	c.wait(time.Second)
	c.write("b")
	c.expectApplied(c.m1, "a", "b")
	c.expectApplied(c.m2, "b")
	if len(c.skipped) != 1 || c.skipped[0].Member != "m2" {
		t.Errorf("the trace reports the skips %v", c.skipped)
	}
}

func TestTheStoreIsNotCommittedAheadOfTheLog(t *testing.T) {
	c := newCluster(t)
	node := c.m1.node
	node.Hooks.BeforeSave = func(_, appended []*pb.Entry) { node.Applier.Enqueue(appended) }
	c.hold(c.m1, trap.BeforeSync)
	c.write("a")
	c.wait(3 * commitDelay)
	if store, log := c.m1.durable.store.index, c.m1.durable.shape("").Last; store > log {
		t.Errorf("the store is at %d, and the log at %d", store, log)
	}
}
