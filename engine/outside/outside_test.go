package outside

import (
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
