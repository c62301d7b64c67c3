package external

import (
	"strings"
	"time"
)

// Part is a stretch of the record, for another run that follows this one. It has the passwords as they were given.
type Part struct {
	Text  string
	Count int
	// NextAt is the time of the first input that did not fit, or 0.
	NextAt time.Duration
}

// Since returns the lines after so many, up to a time. It stops once it has a number of bytes.
func (r *recording) Since(count int, until time.Duration, bytes int) (part Part) {
	var text strings.Builder
	for line := range r.lines.after(count) {
		first, _, _ := strings.Cut(line, " ")
		at, _ := time.ParseDuration(first) // The record has written it.
		if at > until {
			break
		}
		if text.Len() >= bytes {
			part.NextAt = at
			break
		}
		text.WriteString(line)
		part.Count++
	}
	part.Text = text.String()
	return part
}

// Follow is Replay for lines that no command holds, so they join this run's own record.
func (c *Clients) Follow(text string) error {
	inputs, err := c.parse(text)
	for _, in := range inputs {
		c.add(in)
		c.replay(in)
	}
	return err
}
