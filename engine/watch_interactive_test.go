package engine_test

import (
	"strings"
	"testing"

	"raftarium/engine"
)

func TestATypedWatchIsAnsweredAndSeesAPutFromAnotherTerminal(t *testing.T) {
	// A watcher with a command makes the program read its lines in another way.
	for _, line := range []string{"watch foo", "watch foo -- true"} {
		run := newRun(t, engine.Options{})
		for _, text := range []string{"etcdctl watch -i", line, "progress"} {
			typeIn(run, run.Terminal(), text)
		}
		typeIn(run, extraTerminal(t, run, 2), "etcdctl put foo bar")
		run.Terminal().Interrupt()
		typeIn(run, run.Terminal(), "echo next")
		saved := saveAndReplay(t, run)
		for _, want := range []string{"\nprogress notify: 1\n", "\nPUT\nfoo\nbar\n", "\n$ echo next\nnext\n"} {
			if !strings.Contains(saved, want) {
				t.Errorf("no %q in\n%s", want, saved)
			}
		}
	}
}

func TestAnInteractiveWatchHasALimit(t *testing.T) {
	got := execute(t, newRun(t, engine.Options{}), "seq 1001 | sed 's/^/watch /' | etcdctl watch -i")
	if want := "Error: too many watches: the limit is 1000\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
