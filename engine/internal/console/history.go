package console

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// Exchange is a command of the first terminal, with all that the terminals showed while it ran.
type Exchange struct {
	Command string
	// Output has "[terminal N] " before each line that another terminal showed.
	Output string
	Status int
	// Complaint is the command's first line on standard error, if any. ComplaintLine is the line of the
	// command, from 1, that was running then.
	Complaint     string
	ComplaintLine int
	// Exited says that `exit` or `set -e` ended the command. The run goes on all the same.
	Exited bool
	// Failure is the first failure while the command ran, if any. Redirecting the output does not hide it.
	Failure shell.Failure
	// Written is the command as it was given, if Command has our IDs in the place of copied ones.
	Written string
	// Copied is the output that came with the command, and Bound has the IDs that this showed to stand for ours.
	Copied string
	Bound  []Binding
}

var labelledLinePattern = regexp.MustCompile(`(?m)^\[terminal \d+\] .*\n?`)

// OwnOutput is Output without the other terminals' lines.
func (e Exchange) OwnOutput() string {
	if !strings.Contains(e.Output, "[terminal ") {
		return e.Output
	}
	return labelledLinePattern.ReplaceAllString(e.Output, "")
}

// complaintWriter records an entry's first line on standard error, until a newer entry begins.
type complaintWriter struct {
	console *Console
	entry   int
}

func (w complaintWriter) Write(text []byte) (int, error) {
	if entries := w.console.history.entries; w.entry == len(entries)-1 && entries[w.entry].Complaint == "" {
		e := &entries[w.entry]
		e.Complaint, _, _ = strings.Cut(string(text), "\n")
		e.ComplaintLine = w.console.First().shell.Place().Line
	}
	return len(text), nil
}

// history is the run so far, as commands that would replay it.
type history struct {
	entries []entry
	actions []action
	output  []byte        // since the last entry ended
	writer  int           // the terminal that wrote the end of output
	failure shell.Failure // the first failure since the last entry ended
	ended   time.Duration // when the last entry ended
}

type entry struct {
	Exchange
	start, end time.Duration
	idle       bool
	// input is the keyboard, if the command used it.
	input *typedInput
}

// saved returns the entry with what was typed to it as a here-document, unless the clock ran meanwhile.
func (e entry) saved(chosen standIns) Exchange {
	if e.input != nil && !e.input.timed {
		script, _ := shell.Parse(e.Command) // it ran, so it parses
		e.Command = script.WithInput(e.input.text(chosen))
	}
	return e.Exchange
}

// action is something done from outside while a command ran.
type action struct {
	at   time.Duration
	word string // what follows the time in `sim at`
	// typed takes the place of word for a text, whose spelling depends on what becomes of its lines.
	typed typedKey
}

func (a action) exchange() Exchange {
	return Exchange{Command: "sim at " + record.Seconds(a.at) + " " + a.word}
}

// write adds a terminal's output. No line holds the text of two terminals.
func (h *history) write(terminal int, text []byte) {
	if terminal != h.writer && h.inLine() {
		h.output = append(h.output, '\n')
	}
	h.writer = terminal
	if terminal == 1 {
		h.output = append(h.output, text...)
		return
	}
	for part := range bytes.Lines(text) {
		if !h.inLine() {
			h.output = fmt.Appendf(h.output, "[terminal %d] ", terminal)
		}
		h.output = append(h.output, part...)
	}
}

func (h *history) inLine() bool { return len(h.output) > 0 && h.output[len(h.output)-1] != '\n' }

func (h *history) report(failure shell.Failure) { h.failure = cmp.Or(h.failure, failure) }

func (h *history) addAction(at time.Duration, word string) {
	h.actions = append(h.actions, action{at: at, word: word})
}

func (h *history) idleUntil(now time.Duration) {
	if now > h.ended {
		sleep := Exchange{Command: "sleep " + strings.TrimSuffix(record.Seconds(now-h.ended), "s")}
		h.entries = append(h.entries, entry{Exchange: sleep, start: h.ended, idle: true})
		h.end(now, 0, nil)
	}
}

func (h *history) begin(now time.Duration, command string) {
	h.idleUntil(now)
	h.entries = append(h.entries, entry{Exchange: Exchange{Command: command}, start: now})
}

func (h *history) end(now time.Duration, status int, input *typedInput) {
	last := &h.entries[len(h.entries)-1]
	last.Output = string(h.output)
	last.Status = status
	last.Failure = h.failure
	h.output = nil
	h.failure = shell.Failure{}
	h.ended = now
	last.end = now
	if input != nil && input.used {
		// An abandoned command lives on for a moment, so this is a copy.
		last.input = new(*input)
	}
}

// Last returns the command that ended last.
func (c *Console) Last() Exchange {
	return c.history.entries[len(c.history.entries)-1].saved(c.standIns())
}

// Commands returns the commands that have ended.
func (c *Console) Commands() []Exchange {
	entries := c.history.entries
	if c.First().current != nil {
		entries = entries[:len(entries)-1]
	}
	var exchanges []Exchange
	chosen := c.standIns()
	for _, e := range entries {
		if !e.idle {
			exchanges = append(exchanges, e.saved(chosen))
		}
	}
	return exchanges
}

// JustStarted reports whether the first terminal's command began at this instant. No interrupt could
// be timed to end it here.
func (c *Console) JustStarted() bool {
	return c.First().current != nil && c.history.entries[len(c.history.entries)-1].start == c.loop.Now()
}

// lastKey is what ends a replay's last command, if that is still running now. An interrupt would come
// before any input of this instant, and a server would answer it with more of its log.
func (c *Console) lastKey() string {
	if !c.Waiting() && (c.lastInput == c.loop.Now() || c.First().shell.RunsDaemon()) {
		return KeyClose.spell(1, "")
	}
	return "interrupt"
}

// Transcript returns commands that replay the run up to now, which should be a whole millisecond
// at which no command has just started. One that is still running in the first terminal is ended there.
func (c *Console) Transcript() []Exchange {
	h, now := c.history, sim.WholeMillisecond(c.loop.Now())
	h.entries, h.actions = slices.Clone(h.entries), slices.Clone(h.actions)
	for _, command := range c.clicked {
		h.addAction(sim.NextMillisecond(c.loop.Now()), shell.Quote(command))
	}
	if c.Waiting() {
		now = sim.NextMillisecond(c.loop.Now())
	}
	if c.First().current == nil {
		h.idleUntil(now)
	} else {
		h.addAction(now, c.lastKey())
		h.end(now, shell.StatusInterrupted, c.First().current.keys)
	}
	chosen := c.standIns()
	for i, a := range h.actions {
		if a.typed.text != nil {
			h.actions[i].word = chosen.spell(a.typed)
		}
	}
	h.actions = slices.DeleteFunc(h.actions, func(a action) bool { return a.word == "" })
	return h.replay(chosen, c.savedInputs(chosen))
}

func (h *history) replay(chosen standIns, inputs []TimedLine) []Exchange {
	var exchanges []Exchange
	// What $? was in the run, and what it would be in the replay.
	liveStatus, replayStatus := 0, 0
	for i, e := range h.entries {
		var command string
		command, inputs = takeInputs(inputs, e.end)
		if command != "" {
			exchanges = append(exchanges, Exchange{Command: command})
			replayStatus = 0
		}
		for _, a := range h.actions {
			if a.at > e.start && (i == len(h.entries)-1 || a.at <= h.entries[i+1].start) {
				exchanges = append(exchanges, a.exchange())
				replayStatus = 0
			}
		}
		if e.input != nil && e.input.timed {
			for _, a := range e.input.actions(e.start, e.end, chosen) {
				exchanges = append(exchanges, a.exchange())
				replayStatus = 0
			}
		}
		readsStatus := strings.Contains(e.Command, "?") || strings.Contains(e.Command, "exit")
		if readsStatus && liveStatus != replayStatus {
			exchanges = append(exchanges, Exchange{Command: fmt.Sprintf("(exit %d)", liveStatus), Status: liveStatus})
		}
		exchanges = append(exchanges, e.saved(chosen))
		replayStatus = e.Status
		if !e.idle {
			liveStatus = e.Status
		}
	}
	return exchanges
}
