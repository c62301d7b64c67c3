package console

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Key is something that is done to a terminal, by its word in `sim at TIME terminal N KEY`.
type Key string

// The keys. Only KeyType comes with a text.
const (
	KeyType      Key = "type"
	KeyInterrupt Key = "interrupt"
	KeyEndInput  Key = "end-input"
	KeyClose     Key = "close"
)

var errKeyUsage = errors.New("after `terminal` come its number, and then type 'TEXT', interrupt, end-input or close")

// spell writes a key as it follows the time in `sim at`.
func (k Key) spell(terminal int, text string) string {
	words := fmt.Sprintf("terminal %d %s", terminal, k)
	if k == KeyType {
		words += " " + shell.Quote(text)
	}
	return words
}

// typedKey is a KeyType from outside that has landed.
type typedKey struct {
	terminal int
	text     *typedText
	// opens is true if the terminal was not open before.
	opens bool
}

// Press gives a key from outside to a terminal other than the first, at the next millisecond.
func (c *Console) Press(number int, key Key) { c.press(number, key, nil) }

// TypeIn is Press for KeyType.
func (c *Console) TypeIn(number int, given Typed) {
	// No word of the shell can hold a NUL, so a saved run could not either.
	given.Text = strings.ReplaceAll(given.Text, "\x00", "")
	// A saved run has nothing to bind, so the key must hold our IDs.
	given.Text = c.IDs.ToOurs(given.Text)
	c.press(number, KeyType, c.follow(given))
}

func (c *Console) press(number int, key Key, text *typedText) {
	if c.Waiting() {
		c.First().current.keys.timed = true
	}
	c.pressed = append(c.pressed, number)
	c.pressSoon(number, key, text)
}

// pressSoon passes over any millisecond that has a scheduled key. A replay schedules both kinds, and could
// not keep them in this order.
func (c *Console) pressSoon(number int, key Key, text *typedText) {
	c.at(sim.NextMillisecond(c.loop.Now()), sim.PhaseKey, func() {
		if c.keyTimes[c.loop.Now()] {
			c.pressSoon(number, key, text)
			return
		}
		c.pressed = c.pressed[1:]
		if key == KeyType {
			landed := typedKey{terminal: number, text: text, opens: c.find(number) == nil}
			c.history.actions = append(c.history.actions, action{at: c.loop.Now(), typed: landed})
		} else {
			c.history.addAction(c.loop.Now(), key.spell(number, ""))
		}
		c.land(number, key, text)
	})
}

// ScheduleKey takes the words N KEY [TEXT], and presses that key in terminal N at a time.
func (c *Console) ScheduleKey(at time.Duration, words []string) error {
	if len(words) < 2 {
		return errKeyUsage
	}
	number, err := strconv.Atoi(words[0])
	if err != nil || number < 1 || number > MaxTerminals {
		return fmt.Errorf("a terminal has a number from 1 to %d, which is the limit, not %q", MaxTerminals, words[0])
	}
	key, text := Key(words[1]), ""
	switch {
	case key == KeyType && len(words) == 3:
		text = words[2]
	case len(words) > 2 || !slices.Contains([]Key{KeyInterrupt, KeyEndInput, KeyClose}, key):
		return errKeyUsage
	}
	if number == 1 {
		return c.scheduleInFirst(at, key, text)
	}
	c.keyTimes[max(at, sim.NextMillisecond(c.loop.Now()))] = true
	return c.schedule(at, sim.PhaseKey, func() { c.land(number, key, c.follow(Typed{Text: text, HasStandIns: true})) })
}

// scheduleInFirst takes what is typed as input for a command, since the first terminal's commands are the file's.
func (c *Console) scheduleInFirst(at time.Duration, key Key, text string) error {
	switch {
	case key == KeyClose:
		return c.schedule(at, sim.PhaseCommand, c.First().abandonCommand)
	case key == KeyInterrupt:
		return c.Schedule(1, at, "", nil)
	case len(c.scheduledLines)+strings.Count(text, "\n") >= maxPendingActions:
		return fmt.Errorf("at most %d lines can wait to be read, which is the limit", maxPendingActions)
	case key == KeyEndInput:
		c.scheduledLines = append(c.scheduledLines, line{kind: endOfInput, at: at})
		return nil
	}
	for text := range strings.SplitSeq(text, "\n") {
		c.scheduledLines = append(c.scheduledLines, line{text: text, kind: typed, at: at})
	}
	return nil
}

// land carries out a key in a terminal other than the first. Typing opens the terminal.
func (c *Console) land(number int, key Key, text *typedText) {
	t := c.find(number)
	if t == nil && key == KeyType {
		t = c.open(number, c.First().shell.Open(number))
	}
	if t == nil {
		return
	}
	switch key {
	case KeyType:
		t.queue(text)
	case KeyEndInput:
		t.EndInput()
	case KeyInterrupt:
		t.keyboard = keyboard{}
		t.killCommand()
	case KeyClose:
		c.close(t)
	}
}

func (c *Console) close(t *Terminal) {
	t.emit(trace.Hangup{Terminal: t.number})
	t.closed = true
	t.next.Cancel()
	if t.current != nil {
		t.current.task.Kill()
	}
	t.shell.Close()
	c.terminals = slices.DeleteFunc(c.terminals, func(other *Terminal) bool { return other == t })
}
