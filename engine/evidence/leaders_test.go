package evidence

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func expectInSummary(t *testing.T, report *Report, want string) {
	t.Helper()
	if got := summaryOf(report); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnElectionIsNotTakenForTheOutage(t *testing.T) {
	report := read(load(t, "etcd-leader-killed-then-paused")...)
	expectInSummary(t, report, "m1 won term 4 after another 3 ms. The outage began earlier, since it takes a timeout "+
		"to notice: m2 last logged ")
	// A kill breaks the connections, which the others notice at once.
	expectInSummary(t, report, "m2 won term 3 after 1.1 s. m3 started again")
}

func TestALeadThatNobodySawEndHasNoKnownLength(t *testing.T) {
	log := etcdOpening + zapLine(time.Second, idA+" became leader at term 2", "") +
		zapLine(5*time.Second, "saved snapshot", "") +
		zapLine(time.Hour, "starting an etcd server", `"name":"a"`) +
		zapLine(time.Hour, "restarting local member", `"local-member-id":"`+idA+`"`) +
		zapLine(time.Hour+time.Second, idA+" became leader at term 3", "")
	expectInSummary(t, read(file{"a", log}), "a led term 2 for at least 4 s. It logged nothing after")
}

func TestAWaitInWholeSecondsIsAnUpperBound(t *testing.T) {
	a := "raft2026/12/29 18:00:01 INFO: " + idA + " became leader at term 2\n"
	b := "raft2026/12/29 18:00:01 INFO: raft.node: " + idB + " elected leader " + idA + " at term 2\n" +
		"2026-12-29 18:00:10.500000 I | rafthttp: peer " + idA + " became inactive (message send to peer failed)\n" +
		"raft2026/12/29 18:00:11 INFO: " + idB + " became leader at term 3\n"
	// The win may have been as late as 18:00:11.999.
	expectInSummary(t, read(file{"a", a}, file{"b", b}), "won term 3 within 2 s")
}

func TestAConsulTermIsWorkedOutFromATimeout(t *testing.T) {
	files := load(t, "consul-leader-killed-then-leave")
	_, afterCampaign, _ := strings.Cut(files[0].content, "term=2\n")
	if !strings.Contains(afterCampaign, "entering leader state") {
		t.Fatal("s1's win does not follow its campaign")
	}
	cut := file{files[0].name, afterCampaign}
	for name, given := range map[string][]file{"missing": files[1:], "cut": {cut, files[1], files[2]}} {
		if got, want := outline(onlyCluster(t, read(given...))), "[s1 s2 s3] [[2 s1] [4 s2]]"; got != want {
			t.Errorf("with the leader's log %s, got %s, want %s", name, got, want)
		}
	}
	expectInSummary(t, read(cut), "s1 led an unknown term from")
}

func TestSomeOfConsulsLogsGiveNoWrongTerm(t *testing.T) {
	for _, recording := range []string{"consul-five-servers", "consul-json-and-text"} {
		files := load(t, recording)
		truth := onlyCluster(t, read(files...)).Leaders
		for subset := 1; subset < 1<<len(files); subset++ {
			var given []file
			for i, f := range files {
				if subset&(1<<i) != 0 {
					given = append(given, f)
				}
			}
			c := onlyCluster(t, read(given...))
			where := fmt.Sprintf("logs %b of %s give %s", subset, recording, outline(c))
			if len(c.Leaders) > len(truth) {
				t.Errorf("%s, which is more than the %d that led", where, len(truth))
			}
			for _, l := range c.Leaders {
				isSame := func(known Leadership) bool { return known.Term == l.Term && known.Leader == l.Leader }
				if l.Term != 0 && !slices.ContainsFunc(truth, isSame) {
					t.Errorf("%s, but %s did not lead term %d", where, l.Leader, l.Term)
				}
			}
		}
	}
}
