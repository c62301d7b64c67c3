package systemd

import (
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/shell"
)

// CompleteSystemctl completes a verb, and after it the services of the machine.
func CompleteSystemctl(p shell.Partial) []string {
	if slices.ContainsFunc(p.Args[1:], func(word string) bool { return verbs[word] != nil }) {
		return serviceNames(p)
	}
	return append(slices.Collect(maps.Keys(verbs)), "daemon-reload")
}

// CompleteJournalctl completes the commonest flags, and their values.
func CompleteJournalctl(p shell.Partial) []string {
	switch p.Args[len(p.Args)-1] {
	case "-u", "--unit", "-fu", "-xeu":
		return serviceNames(p)
	case "-o", "--output":
		return slices.Collect(maps.Keys(stamps))
	case "-p", "--priority":
		return priorities
	default:
		return strings.Fields("--follow --grep --lines --output --priority --reverse --since --unit --until")
	}
}

func serviceNames(p shell.Partial) (names []string) {
	for _, folder := range unitFolders {
		for _, file := range p.Files.List(folder) {
			if name, isUnit := strings.CutSuffix(file, ".service"); isUnit {
				names = append(names, name)
			}
		}
	}
	return names
}
