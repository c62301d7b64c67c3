package evidence

import (
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"
)

var megabytes = flag.Int("megabytes", 128, "the size of BenchmarkGrowth's larger logs; 1000 is the stated limit's")

// loads are the kinds of long log that cost most. Each gives the lines of its nth step.
var loads = []struct {
	name string
	step func(n int, at time.Duration) string
}{
	{"routine", func(_ int, at time.Duration) string {
		return zapLine(at, "established TCP streaming connection with remote peer",
			`"stream-reader-type":"stream Message","local-member-id":"`+idA+`","remote-peer-id":"`+idB+`"`)
	}},
	{"warnings", func(n int, at time.Duration) string {
		return zapLine(at, "apply request took too long",
			fmt.Sprintf(`"took":"%dms","request":"key:\"/registry/pods/%d\""`, 100+n%900, n))
	}},
	{"elections", election},
	{"restarts", func(n int, at time.Duration) string {
		return zapLine(at, "starting an etcd server",
			`"name":"a","initial-cluster":"a=http://h:1,b=http://h:2,c=http://h:3"`) +
			zapLine(at, "restarting local member", `"local-member-id":"`+idA+`","cluster-id":"1"`) + election(2*n, at)
	}},
	{"strangers", func(n int, at time.Duration) string {
		return fmt.Sprintf("[pod/p%d/etcd] ", n) + zapLine(-at, "failed to apply request",
			fmt.Sprintf(`"local-member-id":"%x","cluster-id":"%x","request":"put:<key:\"%s\">"`, n+1, n+1,
				strings.Repeat("k", 600)))
	}},
}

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

// generate writes steps that are three seconds apart, up to a number of bytes. It returns the time spent in writing.
func generate(to io.Writer, step func(int, time.Duration) string, bytes int, each func()) (spent time.Duration) {
	var piece []byte
	for n := 0; bytes > 0; bytes -= len(piece) {
		for piece = piece[:0]; len(piece) < min(bytes, 1<<20); n++ {
			piece = append(piece, step(n, time.Duration(n)*3*time.Second)...)
		}
		start := time.Now() //nolint:forbidigo // A benchmark needs the real clock.
		_, _ = to.Write(piece)
		spent += time.Since(start) //nolint:forbidigo // A benchmark needs the real clock.
		each()
	}
	return spent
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

// BenchmarkGrowth reads each load at two sizes, of which one is four times the other. The ratio of their times is at
// most about 4, and the heap stays far below the limit, on any machine.
func BenchmarkGrowth(b *testing.B) {
	const ratioLimit, heapLimit = 6, 250 << 20
	for _, load := range loads {
		b.Run(load.name, func(b *testing.B) {
			var peak uint64
			watchHeap := func() {
				var stats runtime.MemStats
				runtime.ReadMemStats(&stats)
				peak = max(peak, stats.HeapInuse)
			}
			measure := func(bytes int) time.Duration {
				runtime.GC()
				reader := NewReader(Options{})
				input := reader.Open("log")
				spent := generate(input, load.step, bytes, watchHeap)
				start := time.Now() //nolint:forbidigo // A benchmark needs the real clock.
				_ = input.Close()
				reader.Report().Trace()
				spent += time.Since(start) //nolint:forbidigo // A benchmark needs the real clock.
				watchHeap()
				return spent
			}
			for b.Loop() {
				small, large := measure(*megabytes<<18), measure(*megabytes<<20)
				ratio := float64(large) / float64(small)
				b.ReportMetric(ratio, "ratio")
				b.ReportMetric(float64(*megabytes)/large.Seconds(), "MB/s")
				b.ReportMetric(float64(peak>>20), "heap-MB")
				if ratio > ratioLimit || peak > heapLimit {
					b.Errorf("four times the log takes %.1f times as long, and %d MB", ratio, peak>>20)
				}
			}
		})
	}
}
