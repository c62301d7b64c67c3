package packed

import (
	"testing"

	"raftarium/engine"
)

// BenchmarkALoadedSecond gives the cost of the page's trace, as the ratio of its two parts. The page's
// tests hold what is written against JSON.
func BenchmarkALoadedSecond(b *testing.B) {
	for _, name := range []string{"untraced", "packed"} {
		b.Run(name, func(b *testing.B) {
			recorder, options := NewRecorder(), engine.Options{}
			if name == "packed" {
				options.Recorder = recorder
			}
			run := engine.New(options)
			defer run.Close()
			execute(
				b,
				run,
				"sim cluster etcd --members 5 --auto-compaction-retention 10s; sim load --rate 100; sleep 15",
			)
			for b.Loop() {
				execute(b, run, "sleep 1")
				recorder.Drain()
			}
		})
	}
}

func execute(b *testing.B, run *engine.Run, command string) {
	b.Helper()
	if result, err := run.Execute(command); err != nil || result.Status != 0 {
		b.Fatal(result.Output, err)
	}
}
