package main

import (
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/hunt"
)

// BenchmarkHuntTable prints the rows of the table in docs/hunting.md, which has its command.
func BenchmarkHuntTable(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(huntGCPercent))
	run := engine.New(engine.Options{})
	defer run.Close()
	listing, err := run.Execute("sim bug list")
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		fmt.Println()
		for line := range strings.Lines(listing.Output) {
			fmt.Println(huntRow(b, strings.Fields(line)[0]))
		}
	}
}

// huntRow finds and shrinks one switch from each of ten starting seeds.
func huntRow(b *testing.B, name string) string {
	const starts, apart = 10, 100_000
	hunter, err := hunt.New(name)
	if err != nil {
		b.Fatal(err)
	}
	var checks []string
	var seeds, seconds []float64
	var commands int
	for first := uint64(1); first < starts*apart; first += apart {
		began := time.Now()
		find, _ := search(b.Context(), hunter.Try, seedRange{first, first + apart - 1}, func(uint64) {})
		if find == nil {
			b.Fatalf("%s is not found from seed %d", name, first)
		}
		find = shrink(b.Context(), find, newMeter(io.Discard))
		seconds = append(seconds, time.Since(began).Seconds())
		seeds = append(seeds, seedRange{first, find.Seed}.count())
		checks = append(checks, find.Check)
		commands = max(commands, len(find.Commands))
	}
	slices.Sort(checks)
	return fmt.Sprintf("| `%s` | `%s` | %.0f | %.1f s | %.1f s | %d |",
		name, strings.Join(slices.Compact(checks), "`, `"), median(seeds), median(seconds), slices.Max(seconds), commands)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
