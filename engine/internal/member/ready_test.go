package member

import (
	"testing"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
)

func TestAFollowerAnswersAnAppendOnlyAfterItsSync(t *testing.T) {
	c := newCluster(t)
	c.hold(c.m2, trap.BeforeSync)
	c.messages = nil
	c.write("a")
	if answers := c.sent(c.m2, "MsgAppResp"); answers != 0 {
		t.Errorf("m2 sent %d answers before its sync", answers)
	}
	c.m2.Traps.Release()
	c.wait(20 * time.Millisecond)
	if c.sent(c.m2, "MsgAppResp") == 0 {
		t.Error("m2 sent no answer after its sync")
	}
}

func TestALeaderSendsBeforeItsOwnSync(t *testing.T) {
	c := newCluster(t)
	before, _ := c.m2.node.Raft.LastEntry()
	c.hold(c.m1, trap.BeforeSync)
	c.write("a")
	if last, _ := c.m2.node.Raft.LastEntry(); last != before+1 {
		t.Errorf("m2's log ends at %d, want %d", last, before+1)
	}
	c.m1.Crash()
	if last := c.m1.durable.shape("").Last; last != before {
		t.Errorf("m1's disk ends at %d, want %d", last, before)
	}
}

func TestAStalledDiskStopsALeadersHeartbeats(t *testing.T) {
	c := newCluster(t)
	c.m1.SetDiskFault(sim.DiskFault{StalledUntil: c.Loop.Now() + time.Minute})
	c.write("a")
	c.messages = nil
	c.wait(5 * time.Second)
	if beats := c.sent(c.m1, "MsgHeartbeat"); beats != 0 {
		t.Errorf("m1 sent %d heartbeats", beats)
	}
	if leader := c.m1.Group.Leader(); leader == nil || leader == c.m1 {
		t.Error("no other member took over")
	}
}

func TestTheLogIsCutBehindASnapshot(t *testing.T) {
	c := newCluster(t, frequentSnapshots)
	// Three founders and the leader's empty entry come first, so the second command is entry 6.
	c.write("a", "b")
	c.wait(time.Second)
	if log := c.m1.durable.shape(""); log.First != 5 || log.Last != 6 {
		t.Errorf("the log runs from %d to %d, want 5 to 6", log.First, log.Last)
	}
}

func frequentSnapshots(s *Settings) {
	s.SnapshotCount = 5
	s.CatchUpEntries = 2
}
