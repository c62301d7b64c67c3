package member

import (
	"errors"
	"strings"
	"testing"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"
)

func TestAPanicOfOursIsAnEngineFault(t *testing.T) {
	var nothing *Node
	dereference := func() { nothing.Machine.Settle() }
	for place, provoke := range map[string]func(*Node){
		"a timer":        func(n *Node) { n.After(0, dereference) },
		"the Ready loop": func(n *Node) { n.Hooks.BeforeSave = func(_, _ []*pb.Entry) { dereference() } },
		"the applier":    func(n *Node) { n.Hooks.BeforeApply = func(*pb.Entry) { dereference() } },
	} {
		c := newCluster(t)
		provoke(c.m2.node)
		c.write("a")
		if !errors.Is(c.Fault, ErrEngineFault) {
			t.Errorf("in %s: the fault is %v", place, c.Fault)
			continue
		}
		for _, want := range []string{"in member m2", "nil pointer dereference", "panic_test.go"} {
			if !strings.Contains(c.Fault.Error(), want) {
				t.Errorf("in %s: the fault does not say %q:\n%v", place, want, c.Fault)
			}
		}
	}
}

// The leader remembers the lost log, so its heartbeat commits an index that the follower does not have.
func TestAnAssertionOfTheLibraryIsRealOnlyInAProductThatRunsIt(t *testing.T) {
	for _, runsLibrary := range []bool{true, false} {
		c := newCluster(t)
		c.m3.Group.RunsLibrary = runsLibrary
		c.write("a")
		c.m3.Wipe()
		must(c.m3.Start())
		c.wait(time.Second)
		if c.m3.Status() != Crashed || !c.m1.Running() {
			t.Fatalf("m3 is %s, and m1 is %s", c.m3.Status(), c.m1.Status())
		}
		quiet := c.Fault == nil && strings.Contains(c.m3.panic, "out of range")
		if quiet != runsLibrary {
			t.Errorf("RunsLibrary is %v: the panic is %q, and the fault %v", runsLibrary, c.m3.panic, c.Fault)
		}
	}
}
