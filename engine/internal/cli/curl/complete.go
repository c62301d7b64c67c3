package curl

import (
	"strings"

	"raftarium/engine/internal/shell"
)

// Complete completes an option, or the name of a file after one that takes a file.
func Complete(p shell.Partial) (words []string) {
	previous := p.Args[len(p.Args)-1]
	for _, o := range allOptions {
		isPrevious := previous == "--"+o.name || previous == "-"+string(rune(o.letter))
		if isPrevious && o.argument == "file" {
			return p.Paths(p.Word)
		}
		if o.help != "" && strings.HasPrefix(p.Word, "-") {
			words = append(words, "--"+o.name)
		}
	}
	return words
}
