// Command speed times the engine over ten loaded minutes: five members of etcd, 100 writes a second,
// and compaction on. It prints one line of JSON, and also builds for js/wasm.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"strings"
	"time"

	"raftarium/engine"
)

const minutes = 10

func main() {
	traced := flag.Bool("trace", false, "record the trace")
	flag.Parse()
	run := engine.New(engine.Options{Trace: *traced})
	execute(run, "sim cluster etcd --members m1,m2,m3,m4,m5 --auto-compaction-retention 10s; sim load --rate 100")
	var seconds []float64 // that each minute took
	for range minutes {
		start := time.Now()
		for end := run.Now() + time.Minute; run.Now() < end; {
			run.Terminal().Advance(min(run.Now()+time.Second, end), false)
			run.Drain()
		}
		seconds = append(seconds, time.Since(start).Seconds())
	}
	if report := execute(run, "sim clients load; sim check"); !strings.HasSuffix(report, " 0 failed, 0 skipped\nok\n") {
		log.Fatal(report)
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"minutes": seconds}); err != nil {
		log.Fatal(err)
	}
}

func execute(run *engine.Run, command string) string {
	result, err := run.Execute(command)
	if err != nil || result.Status != 0 {
		log.Fatal(result.Output, err)
	}
	return result.Output
}
