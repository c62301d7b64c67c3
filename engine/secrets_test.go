package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/trace"
)

// typeAll types texts, each a while after the last. One that starts with "2:" goes to the second terminal.
func typeAll(t *testing.T, texts ...string) *engine.Run {
	t.Helper()
	run := newRun(t, engine.Options{Trace: true})
	execute(t, run, "sim elect m1")
	second, _ := run.ExtraTerminal(2)
	for _, text := range texts {
		if rest, isSecond := strings.CutPrefix(text, "2:"); isSecond {
			second.Type(rest)
		} else {
			run.Terminal().Type(text)
		}
		for until := run.Now() + time.Second; run.Now() < until && !run.Terminal().State().Waiting; {
			run.Terminal().Advance(until, false)
		}
	}
	return run
}

func TestARunIsTheSameWhateverItsSecretsAndItsTranscriptHasNone(t *testing.T) {
	const add, enable, logIn = "etcdctl user add root", "etcdctl auth enable", "etcdctl --user root put a 1"
	for name, test := range map[string]struct {
		// SECRET is replaced in the texts.
		texts []string
		want  string
	}{
		"typed":  {[]string{add, "SECRET", "SECRET", enable, logIn, "SECRET"}, "Password: \nOK"},
		"wrong":  {[]string{add, "SECRET", "SECRET", enable, logIn, "xSECRET"}, "authentication failed"},
		"differ": {[]string{add, "SECRET", "xSECRET"}, "given passwords are different"},
		"pasted": {[]string{"  " + add + "\n  SECRET\n  SECRET\n  " + enable + "\n  " + logIn + "\n  SECRET"}, "\nOK"},
		"ahead":  {[]string{"sleep 2.5; " + add, "SECRET", "SECRET", "true"}, "User root created"},
		"timed":  {[]string{"2:true", add, "SECRET", "SECRET", enable, logIn, "SECRET"}, "Password: \nOK"},
		"second": {[]string{"2:" + add, "2:SECRET\nSECRET\n" + enable, "2:" + logIn, "2:SECRET"}, "[terminal 2] OK"},
		"unread": {[]string{"2:echo begun; sleep 100; " + add + "\nSECRET", "2:SECRET"}, "begun"},
		"midway": {[]string{add, "SECRET"}, "again for confirmation"},
		"long":   {[]string{add + "\n" + strings.Repeat(strings.Repeat("SECRET", 20)+"\n", 2)}, "72 bytes"},
		"in use": {[]string{add, "SECRET", "SECRET", enable, "etcdctl --user root:password get a"}, "invalid user"},
		"backup": {[]string{add, "SECRET", "SECRET", "etcdctl snapshot save b.db; base64 b.db"}, "Snapshot saved"},
		"debug":  {[]string{"etcdctl --debug --user root endpoint health", "SECRET"}, "is healthy"},
		"omitted": {
			[]string{add, "SECRET", "SECRET", "$ etcdctl user add dev\n$ " + enable + "\n$ " + logIn + "\nOK"},
			"Password: \nOK",
		},
	} {
		t.Run(name, func(t *testing.T) {
			digests := map[string]bool{}
			for _, secret := range []string{"s3cret", "my@s3cret$"} {
				var texts []string
				for _, text := range test.texts {
					texts = append(texts, strings.ReplaceAll(text, "SECRET", secret))
				}
				run, replay := typeAll(t, texts...), newRun(t, engine.Options{})
				transcript, output := run.Terminal().Transcript(), ""
				for _, exchange := range transcript {
					execute(t, replay, exchange.Command)
					output += exchange.Output
				}
				saved := fmt.Sprintf("%s\n%v\n%v", drain(t, run), transcript, run.Terminal().Commands())
				if strings.Contains(saved, "s3cret") || !strings.Contains(output, test.want) {
					t.Errorf("the transcript is %+v", transcript)
				}
				if !run.Terminal().State().Waiting && replay.Digest() != run.Digest() {
					t.Errorf("the replay differs: %+v", replay.Terminal().Transcript())
				}
				digests[run.Digest()] = true
			}
			if len(digests) != 1 {
				t.Error("the digest depends on the secret")
			}
		})
	}
}

func TestATypedPasswordThatIsAlsoShownStillMatchesInAReplay(t *testing.T) {
	const enable = "etcdctl auth enable"
	for _, texts := range [][]string{
		{"etcdctl user add root", "toor", "toor", enable, "etcdctl --user root:toor put a 1"},
		{"etcdctl user add root:toor", enable, "etcdctl --user root put a 1", "toor"},
		{
			"etcdctl user add root", "toor", "toor", enable,
			`curl -fs localhost:2379/v3/auth/authenticate -d '{"name":"root","password":"toor"}' >token && echo OK`,
		},
	} {
		run, replay, output := typeAll(t, texts...), newRun(t, engine.Options{}), ""
		for _, exchange := range run.Terminal().Transcript() {
			output += execute(t, replay, exchange.Command)
		}
		if !strings.HasSuffix(output, "OK\n") || replay.Digest() != run.Digest() {
			t.Errorf("the replay of %q printed %q", texts, output)
		}
	}
}

func TestOnlyAReplayNamesTheStandIn(t *testing.T) {
	run := typeAll(t, "etcdctl user add dev:password", "etcdctl user add root", "s3cret", "s3cret",
		"etcdctl auth enable")
	replay := newRun(t, engine.Options{Trace: true})
	for _, exchange := range run.Terminal().Transcript() {
		execute(t, replay, exchange.Command)
	}
	for run, want := range map[*engine.Run]int{run: 0, replay: 2} {
		typeAndWait(run, "etcdctl --user root get a")
		typeAndWait(run, "wrong")
		hints := eventsOf[trace.Notice](t, run)
		if strings.Count(fmt.Sprint(hints), `"password2"`) != want {
			t.Errorf("the hints are %v", hints)
		}
	}
}
