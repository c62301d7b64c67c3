package engine_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

// typeAndWait enters text, lets it run, and returns the run's output so far.
func typeAndWait(run *engine.Run, text string) string {
	terminal := run.Terminal()
	terminal.Type(text)
	terminal.Advance(run.Now()+time.Minute, false)
	var output strings.Builder
	for _, exchange := range terminal.Transcript() {
		output.WriteString(exchange.Output)
	}
	return output.String()
}

const prompts = "compares:\nsuccess requests (get, put, del):\nfailure requests (get, put, del):\n"

func TestInteractiveTxnPromptsAndStopsTheClock(t *testing.T) {
	run := newRun(t, engine.Options{})
	if got := typeAndWait(run, "etcdctl txn --interactive"); got != "compares:\n" || !run.Terminal().State().Waiting {
		t.Fatalf("got %q in state %+v", got, run.Terminal().State())
	}
	asked := run.Now()
	if got := typeAndWait(run, ""); !strings.HasSuffix(got, "success requests (get, put, del):\n") || run.Now() != asked {
		t.Fatalf("got %q, %v later", got, run.Now()-asked)
	}
	typeAndWait(run, "put a 1")
	typeAndWait(run, "")
	if got := typeAndWait(run, ""); got != prompts+"SUCCESS\n\nOK\n" {
		t.Fatalf("got %q", got)
	}
}

func TestPastes(t *testing.T) {
	for name, test := range map[string]struct{ paste, want string }{
		"one prompt":      {"$ echo hi", "hi\n"},
		"plain lines":     {"echo a\r\n\r\n# note\r\nfor i in b c\r\ndo echo $i\r\ndone", "a\nb\nc\n"},
		"old output":      {"  $ echo a\n  a\n  $ echo b \\\n  > c\n  b c", "a\nb c\n"},
		"marked here-doc": {"$ cat <<EOF\n> a\n>\n> EOF\na\n", "a\n\n"},
		"bare here-doc":   {"$ cat <<EOF\na\nEOF\na", "a\n"},
		"a txn session": {
			"$ ./etcdctl txn -i\ncompares:\nver(\"a\") = \"0\"\n\nsuccess requests (get, put, del):\nput a 1\n\n" +
				"failure requests (get, put, del):\n\nSUCCESS\n\nOK\n$ etcdctl get a\na\n1",
			prompts + "SUCCESS\n\nOK\na\n1\n",
		},
		"as etcd's manual shows it": {
			"etcdctl txn -i\n\ncompares:\nver(\"a\") = \"1\"\n\nsuccess requests (get, put, delete):\n\nfailure requests (get, put, delete):\ndel a\n",
			prompts + "FAILURE\n\n0\n",
		},
		"the next prompt ends input": {"$ etcdctl txn\n$ echo after", "Error: EOF\nafter\n"},
		"a mistake in the middle":    {"echo a\ndone\necho b", "a\nsh: line 1: syntax error: `done` can only be used to end a loop\nb\n"},
	} {
		if got := typeAndWait(newRun(t, engine.Options{}), test.paste); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnUnfinishedCommandWaitsForMoreOrForCtrlC(t *testing.T) {
	run := newRun(t, engine.Options{})
	typeAndWait(run, "echo 'a")
	if state := run.Terminal().State(); state != (engine.TerminalState{Unfinished: "echo 'a"}) {
		t.Fatalf("state %+v", state)
	}
	run.Terminal().Interrupt()
	if got := typeAndWait(run, "echo b"); got != "b\n" {
		t.Fatalf("got %q", got)
	}
}

func TestWhatIsWaitingItsTurnIsShown(t *testing.T) {
	run := newRun(t, engine.Options{})
	typeAndWait(run, "sleep 600\necho ahead")
	run.Terminal().Act("echo clicked")
	if got := run.Terminal().State().Queued; got != "echo clicked\necho ahead" {
		t.Errorf("got %q", got)
	}
}

func TestASavedRunNamesIdleTimeClicksCtrlCAndTypedInput(t *testing.T) {
	run := newRun(t, engine.Options{})
	terminal := run.Terminal()
	terminal.Advance(1500*time.Millisecond, false)
	terminal.Type("sleep 9")
	terminal.Advance(2*time.Second+300*time.Microsecond, false)
	terminal.Act("echo clicked")
	terminal.Advance(3*time.Second, false)
	terminal.Interrupt()
	terminal.Advance(4*time.Second, false)
	terminal.Type("cat\nhello")
	terminal.Advance(4*time.Second, false)
	terminal.EndInput()
	terminal.Advance(4*time.Second, false)

	want := `# Raftarium scenario, format 1
$ sleep 1.500
$ sim at 2.001s 'echo clicked'
$ sim at 3.001s interrupt
$ sleep 9
clicked
[130]
$ cat <<'EOF'
> hello
> EOF
hello
`
	if got := scenario.Format(terminal.Transcript()); got != want {
		t.Errorf("got\n%s", got)
	}
}

// keyboard is what the first terminal and the others have in common.
type keyboard interface {
	Type(text string)
	Interrupt()
	EndInput()
}

func TestAnyLiveRunReplaysFromItsSavedScenario(t *testing.T) { checkReplays(t, 1) }

func TestAnyLiveRunWithSeveralTerminalsReplays(t *testing.T) {
	checkReplays(t, 3, "etcdctl watch a", "etcdctl watch -i", "watch a", "etcdctl lock m", "etcdctl lock m echo held",
		"x=$RANDOM", "echo $x", "echo 1 >>f; cat f", "kill 101", "jobs", "timeout 0.02 cat; read y; echo $y", "cat",
		"echo “a” — b\u00a0%s", "sim at +3ms terminal 3 type 'echo keyed'", "exit 3",
		"ssh m2", "hostname", "sim at +5ms terminal 1 close", "sim at +9ms terminal 1 type scheduled",
		"etcd --listen-client-urls http://localhost:1 --advertise-client-urls http://localhost:1 "+
			"--listen-peer-urls http://localhost:2")
}

func checkReplays(t *testing.T, terminals int, moreInputs ...string) {
	inputs := []string{
		"etcdctl put a 1", "etcdctl get a", "etcdctl txn -i", "", "", "put b 2", "EOF", "echo $?", "false", "etcdctl put typed",
		"cat | wc -l", "sleep 0.5", "echo 'open", "close'", "$ echo '$ x'\n$ echo '[1]'", "nonsense )", "sim at +30ms interrupt",
		"sim at +1 'echo later'", "for i in 1 2 3; do etcdctl put bg $i; done &", "wait", "printf 'no newline'", "read x; echo $x # why",
		"sim seed 9", "cat <<E", "E", "cat &", "printf 'a\\rb\\xff\\n\\n'",
	}
	inputs = append(inputs, moreInputs...)
	actions := []string{"sim crash m1", "sim start m1", "sim stop m2", "sim start m2", "sim elect m3", "sim isolate m2", "sim heal"}
	rapid.Check(t, func(t *rapid.T) {
		live := newRun(t, engine.Options{Trace: true})
		terminal := live.Terminal()
		terminal.Submit("sim cluster etcd")
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			gap := rapid.SampledFrom([]time.Duration{0, 0, 300e3, 1e6, 7e6, 21300e3, 400e6, 2e9}).Draw(t, "gap")
			terminal.Advance(live.Now()+gap, rapid.Bool().Draw(t, "toEvent"))
			var keys keyboard = terminal
			extra, notExtra := live.ExtraTerminal(rapid.IntRange(1, terminals).Draw(t, "terminal"))
			if notExtra == nil {
				keys = extra
			}
			switch kind := rapid.IntRange(0, 9).Draw(t, "kind"); {
			case kind == 0:
				keys.Interrupt()
			case kind == 1:
				keys.EndInput()
			case kind == 2 && notExtra == nil:
				extra.Close()
			case kind <= 3:
				terminal.Act(rapid.SampledFrom(actions).Draw(t, "action"))
			default:
				keys.Type(rapid.SampledFrom(inputs).Draw(t, "input"))
			}
		}
		terminal.Advance(live.Now()+time.Millisecond, false)
		saved := scenario.Format(terminal.Transcript())
		if saved == scenario.Format(nil) {
			return
		}

		parsed, err := scenario.Parse("saved.t", []byte(saved))
		if err != nil {
			t.Fatalf("%v\n%s", err, saved)
		}
		replay := engine.New(engine.Options{})
		defer replay.Close()
		result, err := parsed.Play(replay)
		if err != nil {
			t.Fatalf("%v\n%s", err, saved)
		}
		// A clock stopped for input is not on a whole millisecond, where a replay must end.
		if !terminal.State().Waiting && (result.Diff() != "" || replay.Digest() != live.Digest()) {
			t.Fatalf("the replay to %v differs from the run to %v:\n%s\n%s", replay.Now(), live.Now(), result.Diff(), saved)
		}
	})
}
