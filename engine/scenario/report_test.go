package scenario_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/internal/sim"
	"raftarium/engine/scenario"
)

func outcomeOf(t *testing.T, name, content string) *scenario.ReportOutcome {
	t.Helper()
	result, _ := playCopied(t, name, fenced(content))
	if result.Outcome() == nil {
		t.Fatalf("%q is not read as a report", content)
	}
	return result.Outcome()
}

func statesOf(outcome *scenario.ReportOutcome) string {
	var states []string
	for _, block := range outcome.Blocks {
		states = append(states, block.State)
	}
	return strings.Join(states, " ")
}

func templateReport(t *testing.T) string {
	t.Helper()
	content, err := os.ReadFile("testdata/report.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAReportSaysWhatCameOfEachBlock(t *testing.T) {
	const want = `a.md: etcd 3.5.21 is assumed, from line 79
a.md:12: skipped: it shows what the reporter expected, and not what happened
a.md:22: ran in part
  line 23 is skipped: it needs make, which the simulated shell lacks
  line 24 does not end by itself, so it runs beside the rest, and writes to /tmp/terminal2.out
a.md:29: ran, and our output differs
  line 30 does not end by itself, so it runs beside the rest, and writes to /tmp/terminal3.out
  line 30 differs (- the reporter's, + ours)
  $ ./bin/etcdctl watch door
  PUT
  door
  open
+ DELETE
+ door
a.md:39: ran, and agrees with the output that is shown
a.md:50: ran, and agrees with the output that is shown
  its output is taken from the block on line 56
  log lines are not compared
a.md:63: skipped: it is Go code, and only shell commands run here
a.md:77: skipped: it only prints a version
a.md:103: skipped: it is the template's, and was not filled in
a.md:115: skipped: it is a log
`
	outcome := outcomeOf(t, "a.md", templateReport(t))
	if client := outcome.Assumed[1]; !strings.HasPrefix(client, "etcdctl 3.5") || !strings.Contains(client, "from line 85") {
		t.Errorf("it says %q", client)
	}
	outcome.Assumed = outcome.Assumed[:1]
	if got := outcome.Text("a.md"); got != want {
		t.Errorf("got\n%s", got)
	}
	if outcome.Summary != "4 blocks ran (1 in part), 5 skipped, 1 differs" || outcome.Verdict != "differs" {
		t.Errorf("got %q, %q", outcome.Summary, outcome.Verdict)
	}
}

func TestAReportsStepsAreItsSectionsThatSaySomething(t *testing.T) {
	story, err := scenario.Parse("a.md", []byte(templateReport(t)))
	if err != nil {
		t.Fatal(err)
	}
	var titles []string
	for _, step := range story.Steps {
		titles = append(titles, step.Title)
		if strings.Contains(step.Prose, "<details>") || strings.Contains(step.Prose, "[X]") {
			t.Errorf("the prose of %q is\n%s", step.Title, step.Prose)
		}
	}
	const want = "|What happened?|What did you expect to happen?|How can we reproduce it?|Etcd version|" +
		"Etcd debug information|Relevant log output|What came of it"
	if got := strings.Join(titles, "|"); got != want || story.Title != "Bug report" {
		t.Errorf("%q has the steps %s", story.Title, got)
	}
}

// The page gives a report's commands to the terminal, and saves the run.
func TestAReportThatIsSubmittedComesOutTheSameAndReplays(t *testing.T) {
	story, err := scenario.Parse("a.md", []byte(templateReport(t)))
	if err != nil {
		t.Fatal(err)
	}
	run := engine.New(engine.Options{})
	defer run.Close()
	terminal := run.Terminal()
	if got := story.Compare(nil).Outcome(); got.Verdict != "incomplete" || !strings.HasSuffix(got.Summary, "4 still to run") {
		t.Errorf("before it runs, it says %q, %q", got.Summary, got.Verdict)
	}
	for _, step := range story.Steps {
		for i, command := range step.Commands {
			terminal.SubmitScripted(command)
			if i < len(step.Copied) {
				terminal.AddCopiedOutput(step.Copied[i])
			}
		}
		for terminal.State().Busy {
			terminal.Advance(sim.Forever, false)
		}
	}
	got := story.Compare(terminal.Commands()).Outcome().Text("")
	if got != outcomeOf(t, "a.md", templateReport(t)).Text("") {
		t.Errorf("got\n%s", got)
	}
	if replay, digest := playWithDigest(t, "a.t", scenario.Format(terminal.Transcript())); replay.Diff() != "" || digest != run.Digest() {
		t.Errorf("the saved run does not replay:\n%s", replay.Diff())
	}
}

func TestWhatReportersPaste(t *testing.T) {
	for _, test := range []struct{ name, content, states, verdict, says string }{
		{"no prompts", "'''\netcdctl put a 1\nOK\netcdctl get a\na\n1\n'''", "agrees", "ok", ""},
		{"no output", "'''sh\nfor i in 1 2; do\n  etcdctl put a $i\ndone\n'''", "ran", "ran", ""},
		{"a lost first prompt", "'''\netcdctl put a 1\nOK\n$ etcdctl get a\na\n1\n'''", "agrees", "ok", ""},
		{"an unknown prompt", "'''text\nnode1> etcdctl put a 1\nOK\n'''", "agrees", "ok", ""},
		{"a prompt of two lines", "'''\nme@n1 10:00 ~\n# etcdctl put a 1\nOK\nme@n1 10:01 ~\n# etcdctl del a\n1\n'''", "agrees", "ok", ""},
		{"colours and .exe", "'''\n\x1b[32m$\x1b[0m ./etcdctl.exe put a 1\nOK   <- fine\n'''", "agrees", "ok", ""},
		{"an unclosed fence", "'''\n$ etcdctl put a 1\nOK\n", "agrees", "ok", ""},
		{"one output for a block", "'''\netcdctl put a 1\netcdctl get a\n'''\nOutput:\n'''\nOK\na\n1\n'''", "agrees", "ok", ""},
		{"the last command's output", "'''\netcdctl put a 1\netcdctl get a\n'''\n'''\na\n2\n'''", "differs", "differs", "  a\n- 2\n+ 1\n"},
		{"a wish is no output", "'''\netcdctl put a 1\n'''\nI expected:\n'''\nFINE\n'''", "ran skipped", "ran", ""},
		{"a read with no output", "'''\n$ etcdctl put a 1\nOK\n$ etcdctl get a\n'''", "differs", "differs", "+ a\n+ 1\n"},
		{"output in part", "'''\n$ etcdctl put a 1 -w fields\n...\n\"Revision\" : 2\n...\n'''", "agrees", "ok", "only that part"},
		{"a measured time", "'''\n$ etcdctl endpoint health\n127.0.0.1:2379 is healthy: successfully committed proposal: took = 9.87ms\n'''", "agrees", "ok", ""},
		{"an error with no output shown", "'''\netcdctl get a --rev 9\n'''", "ran", "ran", "line 2 fails here: Error: etcdserver: mvcc"},
		{"an alias", "'''\nalias e=etcdctl\n'''\n'''\ne put a 1\nOK\n'''", "ran agrees", "ran", ""},
		{"a script", "'''\n$ cat >a.sh <<E\netcdctl put a 1\nE\n$ chmod +x a.sh\n$ ./a.sh\nOK\n'''", "agrees", "ok", ""},
		{"a dialogue", "'''\n$ etcdctl txn -i\ncompares:\n\nsuccess requests (get, put, del):\nput a 1\n\nfailure requests (get, put, del):\n\nSUCCESS\n\nOK\n'''", "agrees", "ok", ""},

		{"containers", "'''\nsudo docker run etcd\n'''\n'''\n$ kubectl exec etcd-0 -- etcdctl get a\n'''\n'''\netcdctl put a 1\n'''", "skipped skipped ran", "incomplete", "it needs docker"},
		{"an unknown program", "'''\netcdctl put a 1\nmyclient run --key a\n'''", "partly", "incomplete", "it needs myclient"},
		{"a placeholder", "'''\netcdctl put a 1\netcdctl lease revoke <lease id>\n'''", "partly", "incomplete", "it has <lease id> in the place"},
		{"a syntax error", "'''\n$ etcdctl put a 'b\n$ etcdctl put a 1\nOK\n'''", "partly", "incomplete", "the shell cannot read it"},
		{"a refusal", "'''\n$ etcdctl put a 1\nOK\n'''\n'''\n$ ETCDCTL_API=2 etcdctl ls\n/a\n'''", "agrees skipped", "incomplete", "only the v3 API"},
		{"an exit", "'''\netcdctl put a 1\nexit\n'''\n'''\netcdctl get a\n'''", "ran skipped", "incomplete", "an earlier command ended the run"},
		{"a command that never ends", "'''\necho; sleep infinity\n'''\n'''\netcdctl get a\n'''", "skipped skipped", "incomplete", "still running"},
		{"a manifest", "'''\napiVersion: v1\ncommand:\n  etcdctl put a 1\n'''\n'''\netcdctl put a 1\n'''", "skipped ran", "ran", "it is configuration"},
		{"the reporter's machine", "'''\n$ cat /etc/os-release\nNAME=Debian\n'''\n'''\netcdctl put a 1\n'''", "skipped ran", "ran", "the reporter's machine"},
		{"a comment", "<!--\n'''\netcdctl put no 1\n'''\n-->\n'''\netcdctl put a 1\n'''", "ran", "ran", ""},
		{"a step in words", "1. Run `etcdctl put a 1`\n2. Restart the leader\n3. etcdctl get a\n", "ran skipped ran", "incomplete", "a step in words"},
		{"a release that is too old", "We run etcd v3.2.9.\n'''\netcdctl put a 1\n'''", "ran", "ran", "3.2.9, from line 1, is not modelled, so 3.4 stands in"},

		{"Ctrl-C", "'''\n$ etcdctl put a 1\nOK\n$ etcdctl watch a --rev 1\nPUT\na\n1\n^C\n$ etcdctl put a 2\nOK\n'''", "agrees", "ok", "pressed Ctrl-C"},
		{"a comment for another terminal", "'''\n$ etcdctl --endpoints :2379 watch a\n# in another terminal: etcdctl put a 1\nPUT\na\n1\n'''", "agrees", "ok", "beside the rest"},
		{"a lock's ID", "'''\n$ etcdctl lock m\nm/694d8c2f0b7a1e05\n'''\n'''\n$ etcdctl lease timetolive 694d8c2f0b7a1e05 | cut -d, -f1\nlease 694d8c2f0b7a1e05 granted with TTL(10s)\n'''", "agrees agrees", "ok", ""},
		{"an endless loop", "'''\nwhile true; do\n  etcdctl put a 1; sleep 1\ndone\n'''\n'''\n$ etcdctl get a\na\n1\n'''", "ran agrees", "ran", "beside the rest"},
		{"a key named watch", "'''\n$ etcdctl put watch lock\nOK\n'''", "agrees", "ok", "shown\n"},
		{"a restart", "'''\n./etcd &\n./etcdctl put a 1\n'''\n'''\n$ ./etcd\n$ ./etcdctl get a\na\n1\n'''", "ran agrees", "ran", "that one is stopped first"},
		{"a server with a bad flag", "'''\netcd --frobnicate\n'''", "partly", "incomplete", "fails here: flag provided but not defined"},
		{"a server that gives up", "'''\netcd --name a --initial-cluster b=http://localhost:2380\n'''", "partly", "incomplete", "couldn't find local name"},
		{"a job that fails", "'''\netcdctl lease keep-alive zz\n'''", "ran", "ran", "fails here: Error: bad lease ID"},
		{"a new member", "'''\n$ etcdctl member add x --peer-urls=http://127.0.0.1:42380\nMember 1111111111111111 added to cluster 2222222222222222\n...\n" +
			"$ etcdctl member remove 1111111111111111\nMember 1111111111111111 removed from cluster 2222222222222222\n'''", "agrees", "ok", "waits 6 seconds"},
		{"a client before its server", "## What happened?\n'''\netcdctl get a\n'''\n## To reproduce\n'''\netcd\n'''", "skipped ran", "incomplete", "comes before"},
	} {
		outcome := outcomeOf(t, "report.md", test.content)
		if text := outcome.Text(""); statesOf(outcome) != test.states || outcome.Verdict != test.verdict || !strings.Contains(text, test.says) {
			t.Errorf("%s: its verdict is %s, after\n%s", test.name, outcome.Verdict, text)
		}
	}
}

func TestAReportCopiedFromTheRenderedPage(t *testing.T) {
	const rendered = `What happened?
etcdctl get returns the wrong value after a transaction.
etcd is otherwise healthy.

How can we reproduce it (as minimally and precisely as possible)?
Write a key, and then run the transaction:

$ etcdctl put a 1
OK
$ etcdctl txn <<EOF
value("a") = "1"

put a 2


EOF
SUCCESS

OK
Then I read it back:
./etcdctl get a
a
1
That is not what I wrote.

Anything else we need to know?
No response

Relevant log output
2025-03-01 10:00:00.000000 W | etcdserver: apply took too long
`
	outcome := outcomeOf(t, "notes.txt", rendered)
	if statesOf(outcome) != "agrees differs skipped" || outcome.Blocks[1].Differences[0].Diff != "  a\n- 1\n+ 2" {
		t.Errorf("got\n%s", outcome.Text(""))
	}
}

func TestWhichFilesAreReports(t *testing.T) {
	const session, prose = "$ etcdctl put a 1\nOK\n", "This is what I ran.\n"
	block := fenced("'''\n" + session + "'''\n")
	for _, test := range []struct {
		name, content string
		want          bool
	}{
		{"a.md", "**What happened**:\n" + block, true},
		{"issue-12.md", block, true},
		{"notes.txt", prose + session, true},
		{"a.md", prose + fenced("'''sh\netcdctl put <key> 1\netcdctl get 'a\n'''\n'''sh\netcdctl get a\n'''\n"), true},
		{"a.md", prose + block, false},
		{"debugging.md", block, false},
		{"report.md", "## What happened?\n" + strings.Replace(block, "$ ", "$ sim seed 2; ", 1), false},
		{"report.txt", "# What happened?\n" + session, false},
		{"report.t", "# What happened?\n" + session, false},
	} {
		if story, err := scenario.Parse(test.name, []byte(test.content)); err != nil || story.IsReport() != test.want {
			t.Errorf("%s, %q: %v, want %t", test.name, test.content, err, test.want)
		}
	}
}

func TestAReportInWhichNothingRunsOpensButIsNothingToRun(t *testing.T) {
	const content = "### What happened?\n'''go\nx := 1\n'''\n"
	if outcome := outcomeOf(t, "a.md", content); outcome.Verdict != "incomplete" || statesOf(outcome) != "skipped" {
		t.Errorf("got %+v", outcome)
	}
	_, err := scenario.ParsePage("a.md", []byte(fenced(content)))
	if !errors.Is(err, scenario.ErrNoCommands) || !strings.Contains(err.Error(), "a.md:2: skipped this block: it is Go code") {
		t.Errorf("got %v", err)
	}
}

func TestAReportHasLimits(t *testing.T) {
	_, err := scenario.Parse("report.md", []byte(strings.Repeat("It broke.\n", 110_000)))
	if err == nil || !strings.Contains(err.Error(), "over the limit of 1 MiB for a bug report") {
		t.Errorf("got %v", err)
	}
	_, err = scenario.Parse("report.md", []byte(strings.Repeat("$ true\n", 3001)))
	if err == nil || !strings.Contains(err.Error(), "over the limit of 3000 lines of commands") {
		t.Errorf("got %v", err)
	}
	story, err := scenario.Parse("report.md", []byte("So:\n"+strings.Repeat("## Again\n$ etcdctl get a\n", 150)))
	if err != nil || len(story.Steps) != 102 || len(story.Steps[100].Commands) != 51 {
		t.Errorf("got %v, and %d steps", err, len(story.Steps))
	}
}

func TestBlocksOfAnOperatorsProgramsAreTheClusters(t *testing.T) {
	for command, runs := range map[string]bool{
		"./bin/etcd --name a": true, "sudo systemctl restart etcd": true, "ssh n1 etcdctl get a": true,
		"curl localhost:2379/health": true, "curl https://example.org/install": false, "systemctl restart nginx": false,
	} {
		_, err := scenario.Parse("a.md", fmt.Appendf(nil, "```sh\n%s; frobnicate\n```\n", command))
		if errors.Is(err, scenario.ErrNoCommands) == runs {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func FuzzAReportAlwaysOpens(f *testing.F) {
	f.Add("What happened?\n$ etcdctl watch a\n^C$ etcd\n- `etcdctl get a`\nrestart it\n```\n")
	f.Add("Title\n===\n<!--\n```\n#!/bin/sh\n```\n```\n```\npackage main\n}\n")
	f.Fuzz(func(t *testing.T, content string) {
		if story, err := scenario.Parse("report.md", []byte(content)); err == nil && story.IsReport() {
			if story.Compare(nil).Outcome().Verdict != "incomplete" {
				t.Error("a report of which nothing has run is not incomplete")
			}
		}
	})
}

func TestARunbookThatStartsServersInTheForegroundRunsThemSideBySide(t *testing.T) {
	const serve = "etcd --name ${NAME} --initial-cluster $ALL --listen-peer-urls http://$IP:2380 " +
		"--initial-advertise-peer-urls http://$IP:2380 --listen-client-urls http://$IP:2379 --advertise-client-urls http://$IP:2379\n"
	runbook := "# Our cluster\n\nStart a member on each machine.\n\n```sh\n" +
		"ALL=a=http://10.0.0.1:2380,b=http://10.0.0.2:2380\nFIRST=a\nNAME=$FIRST\nIP=10.0.0.1\n" + serve +
		"NAME=b\nIP=10.0.0.2\n" + serve + "```\n\nThen try it.\n\n```sh\nexport ETCDCTL_ENDPOINTS=$IP:2379\n" +
		"etcdctl lease grant 60\n# lease 1b2c3d4e5f607182 granted with TTL(60s)\netcdctl put k v --lease=1b2c3d4e5f607182\nOK\n```\n"
	outcome := outcomeOf(t, "cluster.md", runbook)
	if text := outcome.Text("cluster.md"); outcome.Verdict == "differs" || strings.Contains(text, "again") || len(outcome.Blocks) != 2 {
		t.Errorf("got %s:\n%s", outcome.Verdict, text)
	}
}

func TestAnAssignmentFromBackquotesIsACommand(t *testing.T) {
	const report = "```sh\nid=`etcdctl lease grant 9 | cut -d' ' -f2`\netcdctl put a 1 --lease=$id\nOK\n```\n"
	if outcome := outcomeOf(t, "report.md", report); outcome.Verdict != "ok" {
		t.Errorf("got %s:\n%s", outcome.Verdict, outcome.Text("report.md"))
	}
}
