// Command baseline times the Raft library alone, which is what the engine's speed is held against.
// It prints one line of JSON, in simulated seconds a second. It also builds for js/wasm.
package main

import (
	"fmt"
	"log"
	"time"
)

const writesPerSecond = 100

func main() {
	cluster := newBare()
	idle := rate(cluster, time.Hour)
	cluster.load(time.Second / writesPerSecond)
	rate(cluster, 30*time.Second) // to warm up
	loaded := rate(cluster, 150*time.Second)
	if want := 179 * writesPerSecond * members; cluster.applied < want {
		log.Fatalf("only %d writes of %d were applied", cluster.applied, want)
	}
	fmt.Printf(`{"idle":%.1f,"loaded":%.1f}`+"\n", idle, loaded)
}

func rate(cluster *bare, span time.Duration) float64 {
	start := time.Now()
	cluster.advance(span)
	return span.Seconds() / time.Since(start).Seconds()
}
