package engine_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/trace"
)

// guardedRun has authentication on, and a user dev who may use app/ and read cfg/size.
func guardedRun(t *testing.T) *engine.Run {
	t.Helper()
	run := newRun(t, engine.Options{Trace: true})
	execute(t, run, "sim elect m1", "etcdctl user add root:s3cret-root", "etcdctl user add dev:s3cret-dev",
		"etcdctl role add app", "etcdctl user grant-role dev app", "etcdctl role grant-permission app read cfg/size",
		"etcdctl role grant-permission app readwrite app/ --prefix", "etcdctl auth enable",
		"export ETCDCTL_USER=dev:s3cret-dev")
	return run
}

func TestTheTraceSaysWhoAskedAndWhyItWasDenied(t *testing.T) {
	run := guardedRun(t)
	execute(t, run, "L=$(etcdctl lease grant 600 | cut -d' ' -f2)",
		"ETCDCTL_USER=root:s3cret-root etcdctl put vault/pin 1 --lease $L")
	for _, test := range []struct {
		command, user, why string
		atApply            bool
	}{
		{"etcdctl put cfg/size 4", "dev", "^dev has no role that may write cfg/size$", true},
		{"etcdctl get app --prefix", "dev", `^dev has no role that may read all of app\*$`, false},
		{"etcdctl lease revoke $L", "dev", "^dev has no role that may write vault/pin, which is on lease ", true},
		{"etcdctl user list", "dev", "^dev does not have the role root, which user list needs$", true},
		{"etcdctl compact 1", "dev", "^dev does not have the role root, which compact needs$", false},
		{"ETCDCTL_USER= etcdctl del app/a", "", "names no user$", true},
		{"ETCDCTL_USER=dev:wrong etcdctl get app/a", "dev", "^dev has a different password$", false},
		{"ETCDCTL_USER=eve:wrong etcdctl get app/a", "eve", "^there is no user named eve$", false},
	} {
		drain(t, run)
		execute(t, run, test.command, "sleep 1")
		events := drain(t, run)
		requests, replies := ofType[trace.Request](events), ofType[trace.Reply](events)
		request, reply := requests[len(requests)-1], replies[len(replies)-1]
		if request.User != test.user || !regexp.MustCompile(test.why).MatchString(reply.Denied) {
			t.Errorf("%s: %q asked, and was denied because %q", test.command, request.User, reply.Denied)
		}
		hints := ofType[trace.Notice](events)
		if len(hints) != 1 || !strings.Contains(hints[0].Text, reply.Denied) {
			t.Errorf("%s: the hints are %v", test.command, hints)
		}
		denials := slices.DeleteFunc(ofType[trace.Applied](events), func(a trace.Applied) bool {
			return a.Denied != reply.Denied
		})
		isLogged := slices.ContainsFunc(ofType[trace.Entry](events), func(entry trace.Entry) bool {
			return entry.Request == request.ID && entry.User == test.user
		})
		if isLogged != test.atApply || (len(denials) == 3) != test.atApply {
			t.Errorf("%s: logged is %t, and %d members denied it at apply", test.command, isLogged, len(denials))
		}
	}
	if verdict := execute(t, run, "sim check"); verdict != "ok\n" {
		t.Error(verdict)
	}
}

func TestAnOldAuthRevisionIsExplained(t *testing.T) {
	run := guardedRun(t)
	execute(t, run, "sim hold m2 m1 --type propose --after 1; etcdctl --endpoints=m2 put app/a 1 & sleep 1",
		"ETCDCTL_USER=root:s3cret-root etcdctl role add other; sim release m2 m1; wait")
	const want = "a user or a role changed on the way: the request has auth revision 9, and the store is at 10"
	if !slices.ContainsFunc(eventsOf[trace.Reply](t, run), func(r trace.Reply) bool { return r.Denied == want }) {
		t.Errorf("no reply says %q", want)
	}
}

func TestOnlyTheTerminalEverHasAPassword(t *testing.T) {
	run := guardedRun(t)
	execute(t, run, "etcdctl put app/a 1", "etcdctl put other 1", "export ETCDCTL_USER=root:s3cret-root",
		"echo s3cret-new | etcdctl user passwd dev --interactive=false", "etcdctl snapshot save b.db")
	if found := execute(t, run, "{ cat b.db; journalctl -u etcd; } | grep -c s3cret"); found != "0\n" {
		t.Errorf("the backup and the log have a password in %s lines", found)
	}
	secret := regexp.MustCompile(`s3cret|[a-zA-Z]{16}\.\d`)
	for _, event := range drain(t, run) {
		encoded, err := json.Marshal(event)
		if _, isCommand := event.(trace.Command); err != nil || !isCommand && secret.Match(encoded) {
			t.Errorf("%s has a password or a token (%v)", encoded, err)
		}
	}
}

func TestPasswordsAreTypedUnseenAndARunWithThemReplays(t *testing.T) {
	const asked = "Password of root: \nType password of root again for confirmation: \nUser root created\n"
	const enabled = "Authentication Enabled\nPassword: \nOK\n"
	for name, inputs := range map[string][]string{
		"typed": {
			"etcdctl user add root", "s3cret", "s3cret", "etcdctl auth enable", "etcdctl --user root put a 1", "s3cret",
		},
		"pasted": {"$ etcdctl user add root\nPassword of root:\nType password of root again for confirmation:\n" +
			"User root created\n$ etcdctl auth enable\nAuthentication Enabled\n" +
			"$ etcdctl --user root put a 1\nPassword:\nOK"},
	} {
		t.Run(name, func(t *testing.T) {
			run := newRun(t, engine.Options{Trace: true})
			output := ""
			for _, input := range inputs {
				output = typeAndWait(run, input)
			}
			if output != asked+enabled {
				t.Errorf("the output is %q", output)
			}
			for _, shown := range eventsOf[trace.Output](t, run) {
				if strings.Contains(shown.Text, "s3cret") {
					t.Errorf("the terminal shows %q", shown.Text)
				}
			}
			replay := newRun(t, engine.Options{})
			for _, exchange := range run.Terminal().Transcript() {
				execute(t, replay, exchange.Command)
			}
			if replay.Digest() != run.Digest() {
				t.Errorf("the replay differs: %+v", replay.Terminal().Transcript())
			}
		})
	}
}

func TestTheSimulatorsClientsLogInAsEtcdctlDoes(t *testing.T) {
	run := guardedRun(t)
	execute(t, run, "export ETCDCTL_USER=root ETCDCTL_PASSWORD=s3cret-root", "sim cache", "sim holder --rounds 2 --wait",
		"sim load --duration 1s --wait")
	if listed := execute(t, run, "sim clients"); !regexp.MustCompile(
		`(?s) [1-9]\d* keys at revision.* 2 increments.* [1-9]\d* answered, 0 failed`).MatchString(listed) {
		t.Errorf("the clients are\n%s", listed)
	}
	execute(t, run, "unset ETCDCTL_USER ETCDCTL_PASSWORD")
	for command, want := range map[string]string{
		"sim load a --duration 1s":                          "a was denied: authentication is on",
		"ETCDCTL_USER=dev:s3cret-dev sim holder --rounds 1": "was denied: dev has no role that may ",
		"ETCDCTL_USER=dev:wrong sim cache c":                "c was denied: dev has a different password",
	} {
		drain(t, run)
		execute(t, run, command, "sleep 2")
		if hints := eventsOf[trace.Notice](t, run); len(hints) != 1 || !strings.Contains(hints[0].Text, want) {
			t.Errorf("%s: the hints are %v", command, hints)
		}
	}
}

func TestOnlyAHintAtAnAddressOffersAnotherCluster(t *testing.T) {
	run := guardedRun(t)
	drain(t, run)
	execute(t, run, "etcdctl --endpoints=10.0.0.7:2379 get a", "etcdctl --endpoints=10.0.0.7:2379,m1:2379 get a")
	hints := eventsOf[trace.Notice](t, run)
	if len(hints) != 2 || !hints[0].WantsOwnCluster || hints[1].WantsOwnCluster {
		t.Errorf("the hints are %v", hints)
	}
}

func TestUsersAndRolesAreCompleted(t *testing.T) {
	terminal := guardedRun(t).Terminal()
	for line, want := range map[string]string{
		"etcdctl user get ":                    "dev|root",
		"etcdctl user grant-role dev ":         "app|root",
		"etcdctl role grant-permission app re": "read|readwrite",
		"etcdctl --user d":                     "dev",
	} {
		if got := strings.Join(terminal.Complete(line), "|"); got != want {
			t.Errorf("%q is completed by %q, not %q", line, got, want)
		}
	}
}
