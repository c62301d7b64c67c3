//go:build unix

package evidence

import (
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"
	"syscall"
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

// processorTime is steadier than the clock on a busy machine.
func processorTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// generate writes steps that are three seconds apart, up to a number of bytes. It returns the time spent in writing.
func generate(to io.Writer, step func(int, time.Duration) string, bytes int, each func()) (spent time.Duration) {
	var piece []byte
	for n := 0; bytes > 0; bytes -= len(piece) {
		piece = piece[:0]
		for ; len(piece) < min(bytes, 1<<20); n++ {
			piece = append(piece, step(n, time.Duration(n)*3*time.Second)...)
		}
		start := processorTime()
		_, _ = to.Write(piece)
		spent += processorTime() - start
		each()
	}
	return spent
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
				start := processorTime()
				_ = input.Close()
				reader.Report().Trace()
				spent += processorTime() - start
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
