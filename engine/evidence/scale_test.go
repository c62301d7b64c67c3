package evidence

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// election is the lines of two members, one of which wins the nth election.
func election(n int, at time.Duration) string {
	winner, loser := []string{idA, idB}[n%2], []string{idB, idA}[n%2]
	by := func(id, message string) string {
		return "[pod/" + id[:1] + "/etcd] " + zapLine(at, fmt.Sprint(message, " at term ", n+2), "")
	}
	return by(winner, winner+" became candidate") +
		by(loser, loser+" [logterm: 1, index: 3, vote: 0] cast MsgVote for "+winner+" [logterm: 1, index: 3]") +
		by(winner, winner+" became leader") + by(loser, "raft.node: "+loser+" elected leader "+winner)
}

func TestAThousandElectionsAreToldBriefly(t *testing.T) {
	var log strings.Builder
	for n := range 1000 {
		log.WriteString(election(n, time.Duration(n)*time.Minute))
	}
	report := read(file{"all", log.String()})
	got := summaryOf(report)
	if len(onlyCluster(t, report).Leaders) != 1000 || len(report.Summary) > 12 ||
		!strings.Contains(got, "Then 994 more terms had a leader") {
		t.Error(got)
	}
}

func TestWarningsAreFoldedAndStillCounted(t *testing.T) {
	var log strings.Builder
	for n := range 3 * MaxEvents {
		log.WriteString(zapLine(time.Duration(n)*time.Second, "slow fdatasync",
			fmt.Sprintf(`"took":"%dms"`, 1001+n%7000)))
	}
	for _, report := range []*Report{
		read(file{"a", etcdOpening + log.String()}), read(file{"a", etcdOpening + log.String()}, file{
			"b", etcdOpening + log.String(),
		}),
	} {
		if got := summaryOf(report); len(report.Events) > MaxEvents ||
			!strings.Contains(got, "60,000 slow syncs (the worst 8 s") {
			t.Errorf("%d events:\n%s", len(report.Events), got)
		}
	}
}

func TestTooManyClustersAndRestartsAreSaid(t *testing.T) {
	var clusters, restarts strings.Builder
	for n := range maxSegments + 1 {
		at := time.Duration(n) * time.Minute
		restarts.WriteString(zapLine(at, "starting an etcd server", ""))
		restarts.WriteString(zapLine(at, "restarting local member", `"local-member-id":"a"`))
		if n <= maxClusters {
			clusters.WriteString(zapLine(at, "ready", fmt.Sprintf(`"local-member-id":"%x","cluster-id":"%[1]x"`, n+1)))
		}
	}
	report := read(file{"a", clusters.String()})
	if got := summaryOf(report); len(report.Clusters) != maxClusters || !strings.Contains(got, "over 50 clusters") {
		t.Error(got)
	}
	report = read(file{"a", restarts.String()})
	if got := summaryOf(report); len(report.Summary) > 15 || !strings.Contains(got, "over 20,000 stretches") {
		t.Error(got)
	}
}

func TestTheMiddleOfTooManyElectionsIsLeftOut(t *testing.T) {
	var log strings.Builder
	for n := range MaxEvents {
		log.WriteString(election(n, time.Duration(n)*time.Minute))
	}
	report := read(file{"all", log.String()})
	c, kept := onlyCluster(t, report), len(report.Events)
	for _, omitted := range report.Omitted {
		kept += omitted.Count
	}
	if first, last := c.Leaders[0], c.Leaders[len(c.Leaders)-1]; first.Term != 2 || last.Term != MaxEvents+1 ||
		kept != 4*MaxEvents {
		t.Errorf("terms %d to %d, and %d lines are kept or counted", first.Term, last.Term, kept)
	}
	for _, l := range c.Leaders {
		if l.To-l.From > minute || len(c.Silences) > 0 {
			t.Fatalf("the omission is taken for a long lead or a silence: %+v, %d silences", l, len(c.Silences))
		}
	}
	if got := summaryOf(report); len(report.Events) > 2*MaxEvents ||
		!strings.Contains(got, "too many leaders and changes to show") {
		t.Errorf("%d events:\n%s", len(report.Events), got)
	}
}
