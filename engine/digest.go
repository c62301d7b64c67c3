package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"time"

	"raftarium/engine/trace"
)

// digest hashes what a run did, and not its trace, so that a new kind of event does not change it.
type digest struct {
	now  func() time.Duration
	hash hash.Hash
	// Output is hashed as one stream per instant, however it was split into writes.
	outputAt time.Duration
}

const noOutput = -1

func newDigest(now func() time.Duration) *digest {
	return &digest{now: now, hash: sha256.New(), outputAt: noOutput}
}

func (d *digest) mark(format string, args ...any) {
	d.outputAt = noOutput
	_, _ = fmt.Fprintf(d.hash, "\x00%d ", d.now())
	_, _ = fmt.Fprintf(d.hash, format, args...)
}

// program leaves out the commands that a saved run adds to stand for idle time and clicks, and
// `sim seed`, whose effect shows in all that follows.
func (d *digest) program(args []string) {
	setUp := args[0] == "sim" && len(args) > 1 && (args[1] == "at" || args[1] == "seed")
	if args[0] != "sleep" && args[0] != "exit" && !setUp {
		d.mark("run %q", args)
	}
}

func (d *digest) output(text []byte) {
	if d.outputAt != d.now() {
		d.mark("output ")
		d.outputAt = d.now()
	}
	d.hash.Write(text)
}

func (d *digest) event(event trace.Event) {
	if applied, ok := event.(trace.Applied); ok {
		d.mark("apply %s %d %d %d", applied.Member, applied.Index, applied.Term, applied.Store.Fingerprint)
	}
}

func (d *digest) sum() string { return hex.EncodeToString(d.hash.Sum(nil)) }
