package console

import (
	"strings"

	"raftarium/engine/trace"
)

// copiedCommand is what the text that a command was copied from says about it.
type copiedCommand struct {
	// written is the command as it was given, if IDs in it have been replaced.
	written string
	// output is what the text shows the command to print.
	output string
}

// AddCopiedOutput gives the output that a file shows for the command that was submitted last. It is queued
// as the old output of a pasted session is.
func (c *Console) AddCopiedOutput(output string) {
	if keys := &c.First().keyboard; output != "" {
		keys.lines = append(keys.lines, line{text: output, kind: unprompted})
	}
}

// adopt returns a command that is about to start with our IDs in it, and keeps its old output for bindIDs.
// The history holds only that form of it, so a saved run replays with nothing to bind.
func (c *Console) adopt(command string, readsKeyboard bool) string {
	keys := &c.First().keyboard
	var output []string
	for _, l := range keys.lines {
		if l.kind != unprompted {
			break
		}
		output = append(output, l.text)
	}
	if !readsKeyboard {
		keys.lines = keys.lines[len(output):]
	}
	c.copied = copiedCommand{output: strings.Join(output, "\n")}
	ours := c.IDs.ToOurs(command)
	if ours != command {
		c.copied.written = command
	}
	return ours
}

// bindIDs learns from the command that has just ended.
func (c *Console) bindIDs() {
	ended := &c.history.entries[len(c.history.entries)-1]
	learnt, notices := c.IDs.learn(c.copied.output, ended.OwnOutput())
	ended.Written, ended.Copied, ended.Bound = c.copied.written, c.copied.output, learnt
	for _, text := range notices {
		c.First().shell.OnNotice(trace.Notice{Kind: "assumed", Text: text})
	}
}
