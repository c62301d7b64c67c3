package outside

import (
	"strings"
	"testing"
	"time"

	"raftarium/engine/trace"
)

func TestTheShellStillPrintsAfterMuchOutput(t *testing.T) {
	var last string
	s := New(Options{Emit: func(event trace.Event) {
		if output, ok := event.(trace.Output); ok {
			last = output.Text
		}
	}})
	defer s.Close()
	var now time.Duration
	run := func(command string) {
		s.Submit(command)
		for now += time.Second; s.Step(now); {
			continue
		}
	}
	run("kept=yes; head -c 15000000 /dev/zero > large; { sleep 7.5; echo late; } &")
	for range 5 {
		run("cat large")
	}
	run("echo $kept")
	if last != "yes\n" {
		t.Errorf("a new command printed %.40q", last)
	}
	run(":")
	if last != "late\n" {
		t.Errorf("an old job printed %.40q", last)
	}
}

func TestUsersAreRefusedBeforeAPasswordIsAskedFor(t *testing.T) {
	// With no dialer, a command that got as far as connecting would panic.
	s := New(Options{Emit: func(trace.Event) {}})
	defer s.Close()
	var now time.Duration
	for command, refused := range map[string]string{
		"etcdctl user add root":                  "`etcdctl user`",
		"etcdctl role list":                      "`etcdctl role`",
		"etcdctl auth disable":                   "`etcdctl auth`",
		"etcdctl watch -i":                       "watch --interactive",
		"etcdctl --user root get a":              "--user",
		"etcdctl make-mirror --dest-user root b": "--dest-user",
	} {
		s.Submit(command)
		for now += time.Second; s.Step(now); {
			continue
		}
		last := s.Last()
		if last.Status != 4 || !strings.HasPrefix(last.Output, "Error: ") || !strings.Contains(last.Output, refused) {
			t.Errorf("%s: %+v", command, last)
		}
	}
}
