package shell

import (
	"strings"

	"raftarium/engine/internal/password"
	"raftarium/engine/internal/sim"
)

// hiddenInput is a terminal, which can read a line without showing it.
type hiddenInput interface {
	// ReadHidden also says whether the line is a secret, and not one that a saved run holds.
	ReadHidden(task *sim.Task) (line string, isSecret bool)
	// WouldWait reports whether a read would wait for someone to type.
	WouldWait() bool
}

// WouldWaitForTyping reports whether a prompt would now be put to a person.
func (p *Process) WouldWaitForTyping() bool {
	terminal, isTerminal := p.In.(hiddenInput)
	return isTerminal && terminal.WouldWait()
}

// AskPassword prints a prompt, and reads a line that the terminal does not show. It reports false if the input
// is a terminal at which nobody types, as when a pasted session is played: that has the prompt, but no password.
func (p *Process) AskPassword(prompt string) (given password.Given, isGiven bool) {
	p.Printf("%s", prompt)
	defer p.Printf("\n")
	var line string
	var isSecret bool
	terminal, isTerminal := p.In.(hiddenInput)
	if isTerminal {
		line, isSecret = terminal.ReadHidden(p.Task)
	} else {
		// A here-document is how typed input is saved, so it must end as the terminal does.
		saved, isText := p.In.(*textInput)
		isTerminal = isText && saved.typed
		line = p.ReadLine()
	}
	// Work can take simulated time, so it must not depend on the length of a secret.
	p.Spend(ItemSteps)
	given.Text = strings.TrimRight(line, "\r\n")
	if isSecret {
		given.Origin = password.Secret
	} else if isTerminal {
		given = password.Saved(given.Text)
	}
	return given, line != "" || !isTerminal
}
