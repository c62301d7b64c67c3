// Package tools holds the shell's text and file tools. Each takes the common options of its POSIX
// namesake, and refuses the others by name.
package tools

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/shell"
)

// All returns the tools by name.
func All() map[string]shell.Program {
	succeed := func(*shell.Process) int { return 0 }
	return map[string]shell.Program{
		":":      {Run: succeed},
		"[":      {Run: test},
		"awk":    {Summary: "print fields, as in awk '{print $2}'", Run: awk},
		"cat":    {Summary: "print files", Run: cat},
		"cut":    {Summary: "print fields or characters (-d -f -c)", Run: cut},
		"echo":   {Summary: "print words (-n -e)", Run: echo},
		"false":  {Summary: "fail", Run: func(*shell.Process) int { return 1 }},
		"grep":   {Summary: "print matching lines (-v -c -i -o -q -n -w -x -E -F -e -m -A)", Run: grep},
		"head":   {Summary: "print the first lines (-n -c)", Run: head},
		"ls":     {Summary: "list files", Run: ls},
		"printf": {Summary: "print formatted text", Run: printf},
		"rm":     {Summary: "remove files (-r -f)", Run: rm},
		"seq":    {Summary: "print whole numbers (-w -s)", Run: seq},
		"sleep":  {Summary: "let simulated time pass", Run: sleep},
		"sort":   {Summary: "sort lines (-n -r -u -t -k)", Run: sortLines},
		"tail":   {Summary: "print the last lines (-n)", Run: tail},
		"test":   {Summary: "compare text or numbers, also as [ ]", Run: test},
		"true":   {Summary: "succeed", Run: succeed},
		"wc":     {Summary: "count lines, words or bytes (-l -w -c)", Run: wc},
	}
}

func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parse reads a tool's options, and reports the first that it does not have.
func parse(p *shell.Process, flags *pflag.FlagSet, args []string) bool {
	err := flags.Parse(args)
	var unknown *pflag.NotExistError
	switch {
	case errors.Is(err, pflag.ErrHelp):
		p.Fail(0, "its options are\n%s", strings.TrimRight(flags.FlagUsages(), "\n"))
	case errors.As(err, &unknown) && unknown.GetSpecifiedShortnames() != "":
		p.Refuse(0, "the option -%s is not supported", unknown.GetSpecifiedName())
	case errors.As(err, &unknown):
		p.Refuse(0, "the option --%s is not supported", unknown.GetSpecifiedName())
	case err != nil:
		p.Refuse(0, "%v", err)
	}
	return err == nil
}

// eachLine passes the lines of files, or of standard input, to visit until it returns false. A
// line keeps its newline. The result is 1 if a file could not be read.
func eachLine(p *shell.Process, files []string, visit func(line string) bool) (status int) {
	if len(files) == 0 {
		files = []string{"-"}
	}
	for _, name := range files {
		input := p.In
		if name != "-" {
			content, err := p.ReadFile(name)
			if err != nil {
				status = p.Fail(1, "%s: %v", name, err)
			}
			input = shell.TextInput(content)
		}
		for line := input.ReadLine(p.Task); line != ""; line = input.ReadLine(p.Task) {
			p.Spend(shell.ItemSteps + len(line))
			if !visit(line) {
				return status
			}
		}
	}
	return status
}

// mapLines prints what convert makes of each line, unless it says to leave the line out.
func mapLines(p *shell.Process, files []string, convert func(line string) (string, bool)) int {
	return eachLine(p, files, func(line string) bool {
		if converted, keep := convert(strings.TrimSuffix(line, "\n")); keep {
			p.Printf("%s\n", converted)
		}
		return true
	})
}

func allLines(p *shell.Process, files []string) (lines []string, status int) {
	size := 0
	status = eachLine(p, files, func(line string) bool {
		size += len(line)
		p.Hold(size)
		lines = append(lines, line)
		return true
	})
	return lines, status
}
