package engine_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

func extraTerminal(t *testing.T, run *engine.Run, number int) engine.ExtraTerminal {
	t.Helper()
	terminal, err := run.ExtraTerminal(number)
	if err != nil {
		t.Fatal(err)
	}
	return terminal
}

// typeIn enters text, and lets a second pass unless the clock waits for the keyboard.
func typeIn(run *engine.Run, keys keyboard, text string) {
	keys.Type(text)
	for until := run.Now() + time.Second; run.Now() < until && !run.Terminal().State().Waiting; {
		run.Terminal().Advance(until, false)
	}
}

// saveAndReplay returns a run's file without its first line, having checked that the file gives the same run.
func saveAndReplay(t *testing.T, live *engine.Run) string {
	t.Helper()
	saved := scenario.Format(live.Terminal().Transcript())
	parsed, err := scenario.Parse("saved.t", []byte(saved))
	if err != nil {
		t.Fatal(err)
	}
	replay := newRun(t, engine.Options{})
	result, err := parsed.Play(replay)
	if err != nil || result.Diff() != "" || replay.Digest() != live.Digest() {
		t.Fatalf("the replay differs: %v\n%s\n%s", err, result.Diff(), saved)
	}
	return strings.TrimPrefix(saved, scenario.Format(nil))
}

func TestAWatchSeesAPutFromAnotherTerminal(t *testing.T) {
	run := newRun(t, engine.Options{})
	typeIn(run, run.Terminal(), "etcdctl watch foo")
	typeIn(run, extraTerminal(t, run, 2), "etcdctl put foo bar")
	saved := saveAndReplay(t, run)
	opening := "$ sim at 1.001s terminal 2 type 'etcdctl put foo bar'\n$ sim at 2.000s interrupt\n$ etcdctl watch foo\n"
	if !strings.HasPrefix(saved, opening) || !strings.Contains(saved, "\nPUT\nfoo\nbar\n") ||
		!strings.Contains(saved, "\n[terminal 2] OK\n") {
		t.Errorf("got\n%s", saved)
	}
}

func TestARunWithEtcdInTheForegroundReplays(t *testing.T) {
	run := newRun(t, engine.Options{})
	typeIn(run, run.Terminal(), "etcd")
	typeIn(run, extraTerminal(t, run, 2), "sleep 1.5; etcdctl put foo bar")
	typeIn(run, extraTerminal(t, run, 2), "etcdctl get foo --print-value-only")
	saved := saveAndReplay(t, run)
	if !strings.Contains(saved, "terminal 1 close\n$ etcd\n") || !strings.HasSuffix(saved, "[terminal 2] bar\n[130]\n") {
		t.Errorf("got\n%s", saved)
	}
}

func TestCtrlCAndAClickInOneMillisecondKeepTheirOrder(t *testing.T) {
	run := newRun(t, engine.Options{})
	typeIn(run, run.Terminal(), "etcd")
	run.Terminal().Interrupt()
	run.Terminal().Act("echo clicked")
	typeIn(run, run.Terminal(), "")
	if saved := saveAndReplay(t, run); !strings.HasPrefix(saved, "$ sim at 1.001s interrupt\n$ sim at 1.001s 'echo") {
		t.Errorf("got\n%s", saved)
	}
}

func TestAFileGoesOnAfterClosingItsOwnCommand(t *testing.T) {
	run := newRun(t, engine.Options{})
	closed, _ := run.Execute("sim at +1 terminal 1 close; X=kept; sleep 2; echo late")
	next, _ := run.Execute("echo $? $X; sleep 5")
	if closed.Output != "" || next.Output != "130 kept\n" || run.Now() != 6*time.Second {
		t.Errorf("got %+v and %+v at %v", closed, next, run.Now())
	}
}

func TestALoginAndAFolderBelongToOneTerminal(t *testing.T) {
	run := newRun(t, engine.Options{})
	second := extraTerminal(t, run, 2)
	typeIn(run, run.Terminal(), "sim cluster etcd; cd /tmp")
	typeIn(run, second, "pwd\nssh m2\nhostname")
	typeIn(run, run.Terminal(), "pwd; hostname")
	typeIn(run, second, "exit\nhostname")
	var output string
	for _, exchange := range run.Terminal().Transcript() {
		output += exchange.Output
	}
	if want := "[terminal 2] /home/user\n[terminal 2] m2\n/tmp\nm1\n[terminal 2] m1\n"; output != want {
		t.Errorf("got %q, want %q", output, want)
	}
	saveAndReplay(t, run)
}

func TestAnInteractiveWatchAnswersWhileItWaitsForItsNextLine(t *testing.T) {
	run := newRun(t, engine.Options{})
	first := run.Terminal()
	typeIn(run, first, "etcdctl put foo old")
	typeIn(run, first, "etcdctl watch -i")
	typeIn(run, first, "watch --rev 1 foo")
	if saved := saveAndReplay(t, run); !strings.Contains(saved, "PUT\nfoo\nold\n") {
		t.Fatalf("with one terminal, got\n%s", saved)
	}
	typeIn(run, extraTerminal(t, run, 2), "etcdctl put foo new")
	if saved := saveAndReplay(t, run); !strings.Contains(saved, "PUT\nfoo\nnew\n") || !first.State().Reading {
		t.Errorf("in state %+v, got\n%s", first.State(), saved)
	}
}

func TestAPutFromAnotherTerminalFailsATxnThatIsBeingTyped(t *testing.T) {
	run := newRun(t, engine.Options{})
	first := run.Terminal()
	typeIn(run, first, "etcdctl put a 1")
	typeIn(run, first, "etcdctl txn -i")
	typeIn(run, first, `value("a") = "1"`)
	if !first.State().Waiting {
		t.Fatal("with one terminal, the clock must wait")
	}
	typeIn(run, extraTerminal(t, run, 2), "etcdctl put a 2")
	if state := first.State(); state != (engine.TerminalState{Busy: true, Reading: true}) {
		t.Fatalf("state %+v", state)
	}
	typeIn(run, first, "\nput a 3\n\nget a\n")
	saved := saveAndReplay(t, run)
	if !strings.Contains(saved, "terminal 1 type 'put a 3'\n") || !strings.Contains(saved, "FAILURE\n\na\n2\n") {
		t.Errorf("got\n%s", saved)
	}
}

func TestTerminalsShareFilesAndProcessesButNotVariablesOrJobs(t *testing.T) {
	run := newRun(t, engine.Options{})
	second := extraTerminal(t, run, 2)
	typeIn(run, run.Terminal(), "export X=one; echo shared >file; sleep 60 & false")
	typeIn(run, second, `echo "$? [$X]"; cat file; jobs; wait; kill 101; export X=two`)
	typeIn(run, run.Terminal(), "echo $X; jobs")
	var output string
	for _, exchange := range run.Terminal().Transcript() {
		output += exchange.Output
	}
	if want := "[terminal 2] 0 []\n[terminal 2] shared\none\n[1]+  Terminated              sleep 60\n"; output != want {
		t.Errorf("got %q, want %q", output, want)
	}
}

func TestCtrlCAndClosingEndOnlyTheirOwnTerminal(t *testing.T) {
	run := newRun(t, engine.Options{})
	second, third := extraTerminal(t, run, 2), extraTerminal(t, run, 3)
	typeIn(run, run.Terminal(), "sleep 60")
	typeIn(run, second, "sleep 60")
	typeIn(run, third, "X=old; { sleep 2.2; echo late >file; } & sleep 60")
	second.Interrupt()
	typeIn(run, second, "echo $?")
	if !run.Terminal().State().Busy || second.State().Busy || !third.State().Busy {
		t.Fatalf("states %+v, %+v and %+v", run.Terminal().State(), second.State(), third.State())
	}
	third.Close()
	run.Terminal().Advance(run.Now()+time.Millisecond, false)
	typeIn(run, third, `sleep 0.5; echo "[$X]"; test -e file || echo no file`)
	want := "[terminal 2] 130\n[terminal 3] []\n[terminal 3] no file\n"
	if saved := saveAndReplay(t, run); !strings.Contains(saved, want) {
		t.Errorf("got\n%s", saved)
	}
}

func TestTheDigestTellsWhichTerminalPrinted(t *testing.T) {
	var digests []string
	for _, number := range []int{2, 3} {
		run := newRun(t, engine.Options{})
		typeIn(run, extraTerminal(t, run, number), "echo a")
		digests = append(digests, run.Digest())
	}
	if digests[0] == digests[1] {
		t.Error("the digests are equal")
	}
}

func TestAnExtraTerminalCompletesBeforeItOpens(t *testing.T) {
	run := newRun(t, engine.Options{})
	typeIn(run, run.Terminal(), "echo >notes\nfor i in 1; do")
	if got := extraTerminal(t, run, 2).Complete("cat no"); !slices.Equal(got, []string{"notes"}) {
		t.Errorf("got %q", got)
	}
}

func TestAGoalDoesNotSeeOtherTerminals(t *testing.T) {
	run := newRun(t, engine.Options{})
	typeIn(run, extraTerminal(t, run, 2), "while sleep 0.1; do printf noise; done")
	parsed, err := scenario.Parse("goal.t", []byte("$ sleep 1; echo met\nmet\n"))
	if err != nil {
		t.Fatal(err)
	}
	if judgement := parsed.Judge(run, 0); !judgement.Met {
		t.Errorf("got %+v", judgement)
	}
}

func TestBadKeysAreRefused(t *testing.T) {
	run := newRun(t, engine.Options{})
	for words, want := range map[string]string{
		"":              "come its number",
		"2 type":        "come its number",
		"2 type a b":    "come its number",
		"2 close now":   "come its number",
		"2 press":       "come its number",
		"9 interrupt":   "from 1 to 8",
		"two interrupt": "from 1 to 8",

		`1 type "$(seq 10001)"`: "at most 10000 lines",
	} {
		got, _ := run.Execute("sim at +1 terminal " + words)
		if !strings.Contains(got.Output, want) || got.Failure.Cause == "" {
			t.Errorf("%s: got %+v", words, got)
		}
	}
	if _, err := run.ExtraTerminal(engine.MaxTerminals + 1); err == nil {
		t.Error("a terminal past the limit was given")
	}
}
