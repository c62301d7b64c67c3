package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"
	"time"

	"raftarium/engine/trace"
)

// digest hashes what a run did, and not its trace, so that a new kind of event does not change it.
type digest struct {
	now  func() time.Duration
	hash hash.Hash
	line []byte
	// Output is hashed as one stream per instant and terminal, however it was split into writes.
	outputAt       time.Duration
	outputTerminal int
}

const noOutput = -1

func newDigest(now func() time.Duration) *digest {
	return &digest{now: now, hash: sha256.New(), outputAt: noOutput}
}

func (d *digest) mark(format string, args ...any) { d.end(fmt.Appendf(d.begin(), format, args...)) }

func (d *digest) begin() []byte {
	return append(strconv.AppendInt(append(d.line[:0], 0), int64(d.now()), 10), ' ')
}

func (d *digest) end(line []byte) {
	d.outputAt, d.line = noOutput, line
	d.hash.Write(line)
}

// program leaves out the commands that a saved run adds to stand for idle time, clicks and programs, and
// `sim seed`, whose effect shows in all that follows.
func (d *digest) program(args []string) {
	setUp := args[0] == "sim" && len(args) > 1 && (args[1] == "at" || args[1] == "inputs" || args[1] == "seed")
	if args[0] != "sleep" && args[0] != "exit" && !setUp {
		d.mark("run %q", args)
	}
}

func (d *digest) output(terminal int, text []byte) {
	if d.outputAt != d.now() || d.outputTerminal != terminal {
		if terminal == 1 {
			d.mark("output ")
		} else {
			d.mark("terminal %d ", terminal)
		}
		d.outputAt = d.now()
		d.outputTerminal = terminal
	}
	d.hash.Write(text)
}

func (d *digest) event(event trace.Event) {
	if applied, ok := event.(*trace.Applied); ok {
		// fmt is too slow to run for every entry.
		line := append(append(d.begin(), "apply "...), applied.Member...)
		for _, number := range [...]uint64{applied.Index, applied.Term, applied.Store.Fingerprint} {
			line = strconv.AppendUint(append(line, ' '), number, 10)
		}
		d.end(line)
	}
}

// answer takes the status that a real program's call was given.
func (d *digest) answer(call int64, status int) {
	line := strconv.AppendInt(append(d.begin(), "answer "...), call, 10)
	d.end(strconv.AppendInt(append(line, ' '), int64(status), 10))
}

func (d *digest) sum() string { return hex.EncodeToString(d.hash.Sum(nil)) }
