package shell

import (
	"strings"

	"raftarium/engine/internal/sim"
)

// hiddenInput is a terminal, which can read a line without showing it.
type hiddenInput interface {
	ReadHidden(task *sim.Task) string
}

// AskPassword prints a prompt, and reads a line that the terminal does not show. It reports false if the input
// is a terminal at which nobody types, as when a transcript is played: that has the prompt, but never the password.
func (p *Process) AskPassword(prompt string) (password string, isGiven bool) {
	p.Printf("%s", prompt)
	defer p.Printf("\n")
	var line string
	terminal, isTerminal := p.In.(hiddenInput)
	if isTerminal {
		line = terminal.ReadHidden(p.Task)
		p.Spend(len(line))
	} else {
		// A here-document is how typed input is saved, so it must end as the terminal does.
		saved, isText := p.In.(*textInput)
		isTerminal = isText && saved.typed
		line = p.ReadLine()
	}
	return strings.TrimRight(line, "\r\n"), line != "" || !isTerminal
}
