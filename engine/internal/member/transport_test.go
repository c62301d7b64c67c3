package member

import (
	"testing"
	"time"

	"raftarium/engine/internal/sim"
)

func (c *cluster) cut(m *Member, cut bool) {
	for _, other := range c.Members() {
		c.SetFault(m, other, sim.Fault{Cut: cut})
		c.SetFault(other, m, sim.Fault{Cut: cut})
	}
}

func TestAFollowerBehindTheLogIsSentTheStore(t *testing.T) {
	c := newCluster(t, frequentSnapshots)
	c.m3.Crash()
	c.write("a", "b")
	c.write("c", "d", "e", "f", "g", "h")
	c.wait(time.Second)
	c.write("i")
	c.restart(c.m3)
	c.wait(time.Second)
	if snapshots := c.sent(c.m1, "MsgSnap"); snapshots != 1 {
		t.Errorf("m1 sent %d snapshots", snapshots)
	}
	c.expectApplied(c.m3, "a", "b", "c", "d", "e", "f", "g", "h", "i")
}

func TestAnAppendIsSplitAtTheLimitOfEntries(t *testing.T) {
	c := newCluster(t, func(s *Settings) { s.MaxEntriesPerAppend = 2 })
	c.cut(c.m3, true)
	c.write("a", "b", "c", "d", "e")
	c.cut(c.m3, false)
	c.wait(time.Second)
	for _, message := range c.messages {
		if message.Kind == "append" && message.Count > 2 {
			t.Errorf("an append carried %d entries", message.Count)
		}
	}
	c.expectApplied(c.m3, "a", "b", "c", "d", "e")
}

func TestAForwardedRequestIsLostWithTheProcessThatItWasSentTo(t *testing.T) {
	c := newCluster(t)
	var arrived []string
	for _, to := range []*Member{c.m2, c.m3} {
		c.m1.node.Transport.Forward(to.node, 0, "", false, func() { arrived = append(arrived, to.Name) })
	}
	c.restart(c.m3)
	c.wait(time.Second)
	if len(arrived) != 1 || arrived[0] != "m2" {
		t.Errorf("it arrived at %v", arrived)
	}
}
