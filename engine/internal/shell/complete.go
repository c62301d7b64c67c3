package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxCompletions = 200
	// A command may wrap another, so this also bounds recursion.
	maxCompletedWords = 256
)

// Completer lists what a program could take as its last word. Those that do not start with
// Partial.Word are dropped afterwards.
type Completer func(Partial) []string

// Partial is a command that is being typed. Its Process has the words before the last, the files and
// the environment, but no task and no streams.
type Partial struct {
	*Process
	// Word is the last word so far, unquoted.
	Word       string
	completers map[string]Completer
}

// Complete lists, in order, the words that could finish a line. Each starts with the last word just
// as it was typed, and is quoted to match. A program with no completer takes files. A list that is
// too long is cut in the middle, so that the prefix which all its words share stays the same.
func (s *Shell) Complete(line string, completers map[string]Completer) []string {
	command, ok := lastCommand(line)
	if !ok || command.expands || len(command.words) > maxCompletedWords {
		return nil
	}
	process := &Process{Files: s.scope.files, runner: &runner{shell: s, scope: s.scope}, env: map[string]string{}}
	p := Partial{process, string(command.word), completers}
	var words []string
	if command.redirect == "" {
		words = p.Command(command.words)
	} else if !strings.HasPrefix(command.redirect, "<<") {
		words = p.Paths(p.Word)
	}
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return word == "" || !strings.HasPrefix(word, p.Word) || !printable(word)
	})
	slices.Sort(words)
	words = slices.Compact(foldPaths(words))
	if len(words) > maxCompletions {
		words = slices.Delete(words, maxCompletions-1, len(words)-1)
	}
	for i, word := range words {
		words[i] = line[command.start:] + command.spell(word[len(p.Word):])
		if command.quote != 0 && !strings.HasSuffix(word, "/") && !strings.HasSuffix(word, "=") {
			words[i] += string(command.quote)
		}
	}
	return words
}

// foldPaths cuts sorted words after the first slash beyond the start that they share.
func foldPaths(words []string) []string {
	if len(words) == 0 {
		return nil
	}
	shared, first, last := 0, words[0], words[len(words)-1]
	for shared < min(len(first), len(last)) && first[shared] == last[shared] {
		shared++
	}
	for i, word := range words {
		if slash := strings.IndexByte(word[shared:], '/'); slash >= 0 {
			words[i] = word[:shared+slash+1]
		}
	}
	return words
}

// Command completes the word that follows these, which start a command.
func (p Partial) Command(words []string) []string {
	if len(words) == 0 {
		programs := p.runner.shell.programs
		// A program with no summary is offered only once its first letter has been typed.
		return slices.DeleteFunc(slices.Collect(maps.Keys(programs)), func(name string) bool { return programs[name].Summary == "" && p.Word == "" })
	}
	if name, value, assigns := strings.Cut(words[0], "="); assigns && syntax.ValidName(name) {
		p.env[name] = value
		return p.Command(words[1:])
	}
	switch name := path.Base(words[0]); name {
	case "if", "then", "elif", "else", "while", "until", "do", "time", "!", "{", "sudo", "-E", "env":
		return p.Command(words[1:])
	case "timeout":
		if len(words) == 1 {
			return nil
		}
		return p.Command(words[2:])
	default:
		if complete := p.completers[name]; complete != nil {
			p.Args = words
			return complete(p)
		}
		return p.Paths(p.Word)
	}
}

// Paths lists the files and directories beside a path that is being typed.
func (p Partial) Paths(typed string) []string {
	directory, _ := path.Split(typed)
	var paths []string
	for _, name := range p.Files.List(directory) {
		name = directory + name
		if p.Files.IsDirectory(name) {
			name += "/"
		}
		paths = append(paths, name)
	}
	return paths
}
