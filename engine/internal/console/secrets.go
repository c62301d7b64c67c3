package console

import (
	"slices"
	"strings"

	"raftarium/engine/internal/password"
)

// This file follows each line that a person types to whatever reads it. A saved run must hold neither a line that
// a password prompt has read, nor one that such a prompt may yet read.

// Typed is what a person has typed or pasted before Enter.
type Typed struct {
	Text string
	// ID is the caller's name for it in Typing. It is higher than any before, or else 0.
	ID int
	// Hidden numbers, from 0, the lines that were passwords in another run. Only a password prompt may read them,
	// so that a branch which takes another turn does not run them as commands.
	Hidden []int
	// HasStandIns is true if the text comes from a saved run, so that its passwords are no secrets.
	HasStandIns bool
}

// Typing says how to save what has been typed.
type Typing struct {
	// Latest is the ID of the last text that the run has been given.
	Latest int `json:"latest"`
	// Redactions are for the texts that cannot be saved as they are.
	Redactions []Redaction `json:"redactions,omitempty"`
}

// Redaction says how to save one text.
type Redaction struct {
	ID int `json:"id"`
	// Read is how many of its lines have been read. The rest are still queued, or were thrown away.
	Read     int       `json:"read"`
	StandIns []StandIn `json:"standIns,omitempty"`
}

// StandIn is what to save in the place of a line that a password prompt has read.
type StandIn struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// typedText is a Typed, with what has become of its lines.
type typedText struct {
	Typed
	lines []string
	// margin is the indent that is cut from each line.
	margin string
	read   int
	// passwords are the lines that prompts have read, in order.
	passwords []passwordLine
}

type passwordLine struct {
	number int
	text   string
}

// isSafe reports whether the text can be saved as it is, now and from now on.
func (t *typedText) isSafe() bool { return t.read == len(t.lines) && len(t.passwords) == 0 }

// follow begins to follow a text from outside.
func (c *Console) follow(given Typed) *typedText {
	text := &typedText{Typed: given, lines: splitLines(given.Text)}
	if given.ID != 0 {
		c.latestID = given.ID
		c.unsafeTexts = append(c.unsafeTexts, text)
	}
	return text
}

// notePassword records a line that a password prompt has read.
func (c *Console) notePassword(l *line) {
	l.isSecret = l.source != nil && !l.source.HasStandIns
	if l.isSecret {
		c.secrets = append(c.secrets, l.text)
	} else {
		c.Passwords.Note(password.Saved(l.text))
	}
	if l.source != nil {
		l.source.passwords = append(l.source.passwords, passwordLine{l.number, l.text})
	}
}

// standIns maps each secret to what is saved for it. That can change as the run goes on, and shows more passwords.
type standIns map[string]string

func (c *Console) standIns() standIns {
	secrets := c.secrets
	if c.Inputs != nil {
		secrets = slices.Concat(secrets, c.Inputs.Passwords())
	}
	if len(secrets) == 0 {
		return nil
	}
	return c.Passwords.StandIns(secrets)
}

// of returns the text to save for a line that a command has read.
func (s standIns) of(l line) string {
	if l.isSecret {
		return s[l.text]
	}
	return l.text
}

func (s standIns) redact(text *typedText) Redaction {
	redaction := Redaction{ID: text.ID, Read: text.read}
	for _, p := range text.passwords {
		saved := s.of(line{text: p.text, isSecret: !text.HasStandIns})
		redaction.StandIns = append(redaction.StandIns, StandIn{p.number, text.margin + saved})
	}
	return redaction
}

// linesOf returns the lines of a text that have been read, as they are saved.
func (s standIns) linesOf(text *typedText) (lines []string) {
	replaced := s.redact(text).StandIns
	for number, written := range text.lines[:text.read] {
		if len(replaced) > 0 && replaced[0].Line == number {
			lines = append(lines, replaced[0].Text)
			replaced = replaced[1:]
		} else if !slices.Contains(text.Hidden, number) {
			lines = append(lines, written)
		}
	}
	return lines
}

// spell writes a key that typed a text in another terminal than the first. As in the first, a transcript leaves out
// what has not been read. It returns "" if nothing is left.
func (s standIns) spell(key typedKey) string {
	if key.text.isSafe() && len(key.text.Hidden) == 0 {
		return KeyType.spell(key.terminal, key.text.Text)
	}
	lines := s.linesOf(key.text)
	if len(lines) == 0 && !key.opens {
		return ""
	}
	return KeyType.spell(key.terminal, strings.Join(lines, "\n"))
}

// Typing says how to save the texts that came with an ID.
func (c *Console) Typing() Typing {
	c.unsafeTexts = slices.DeleteFunc(c.unsafeTexts, (*typedText).isSafe)
	typing, chosen := Typing{Latest: c.latestID}, c.standIns()
	for _, text := range c.unsafeTexts {
		typing.Redactions = append(typing.Redactions, chosen.redact(text))
	}
	return typing
}
