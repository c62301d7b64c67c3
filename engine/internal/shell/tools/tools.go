// Package tools holds the shell's text and file tools. Each takes the common options of its POSIX
// namesake, and refuses the others by name.
package tools

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/tools/awk"
	"raftarium/engine/internal/shell/tools/jq"
)

// All returns the tools by name.
func All() map[string]shell.Program {
	succeed := func(*shell.Process) int { return 0 }
	return map[string]shell.Program{
		":":        {Run: succeed},
		"[":        {Run: test},
		"awk":      {Summary: "scan lines and fields (-F -v -f)", Run: awk.Run},
		"base64":   {Summary: "encode or decode base64 (-d -w)", Run: base64Tool},
		"basename": {Summary: "print the last part of a path", Run: basename},
		"cat":      {Summary: "print files (-n)", Run: cat},
		"chgrp":    {Run: changeAccess},
		"chmod":    {Summary: "accepted, but files have no permissions", Run: changeAccess},
		"chown":    {Summary: "accepted, but files have no owners", Run: changeAccess},
		"cp":       {Summary: "copy files (-r -a -p -f -n -v -t -T)", Run: cp},
		"cut":      {Summary: "print fields or characters (-d -f -c)", Run: cut},
		"date":     {Summary: "print the simulated date (+FORMAT -u -d -I -R)", Run: date},
		"dd":       {Summary: "copy blocks (if= of= bs= count= skip= status=)", Run: dd},
		"dirname":  {Summary: "print a path without its last part", Run: dirname},
		"du":       {Summary: "print the space that files take (-s -h -a -c -b -k -m -d)", Run: du},
		"echo":     {Summary: "print words (-n -e)", Run: echo},
		"egrep":    {Summary: "grep -E", Run: grep},
		"false":    {Summary: "fail", Run: func(*shell.Process) int { return 1 }},
		"fgrep":    {Summary: "grep -F", Run: grep},
		"grep":     {Summary: "print matching lines (-v -c -i -o -q -n -w -x -l -h -s -r -E -F -e -m -A -B -C)", Run: grep},
		"head":     {Summary: "print the first lines (-n -c)", Run: head},
		"jq":       {Summary: "query JSON (-r -j -c -e -n -s -R -S -f --arg --argjson --tab)", Run: jq.Run},
		"ls":       {Summary: "list files (-a -A -l -h -d -R -t -S -r -1)", Run: ls},
		"mkdir":    {Summary: "make folders (-p -m -v)", Run: mkdir},
		"mktemp":   {Summary: "make a file or folder with a new name (-d -p -t -u)", Run: mktemp},
		"mv":       {Summary: "move files (-f -n -v -t -T)", Run: mv},
		"paste":    {Summary: "join lines (-s -d)", Run: paste},
		"printf":   {Summary: "print formatted text", Run: printf},
		"rm":       {Summary: "remove files (-r -f -d -v)", Run: rm},
		"rmdir":    {Summary: "remove empty folders", Run: rmdir},
		"sed":      {Summary: "edit lines (-n -e -f -E -i)", Run: sed},
		"seq":      {Summary: "print whole numbers (-w -s)", Run: seq},
		"sleep":    {Summary: "let simulated time pass", Run: sleep},
		"sort":     {Summary: "sort lines (-n -r -u -t -k)", Run: sortLines},
		"sync":     {Run: succeed},
		"tail":     {Summary: "print the last lines (-n -c -f)", Run: tail},
		"tee":      {Summary: "copy input to files and to the output (-a)", Run: tee},
		"test":     {Summary: "compare text or numbers, also as [ ]", Run: test},
		"touch":    {Summary: "make empty files (-c)", Run: touch},
		"tr":       {Summary: "replace or delete characters (-d -s -c)", Run: tr},
		"true":     {Summary: "succeed", Run: succeed},
		"uniq":     {Summary: "leave out repeated lines (-c -d -u -i)", Run: uniq},
		"wc":       {Summary: "count lines, words or bytes (-l -w -c)", Run: wc},
		"xargs":    {Summary: "run a command on the words of the input (-n -L -I -r -0 -d -t -P)", Run: xargs},
	}
}

func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

func orStandardInput(files []string) []string {
	if len(files) == 0 {
		return []string{"-"}
	}
	return files
}

// failOn prints an error of the disk after what was tried, and returns 1. Some such errors are limits.
func failOn(p *shell.Process, err error, format string, args ...any) int {
	p.ReportRefusal(err)
	return p.Fail(1, "%s: %v", fmt.Sprintf(format, args...), err)
}

// eachLine passes the lines of files, or of standard input, to visit until it returns false. A
// line keeps its newline. The result is 1 if a file could not be read.
func eachLine(p *shell.Process, files []string, visit func(line string) bool) (status int) {
	for _, name := range orStandardInput(files) {
		input, err := p.Open(name)
		if err != nil {
			status = p.Fail(1, "%s: %v", name, err)
			continue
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

// readLine returns the next line with its newline, or "" at the end, and counts the work.
func readLine(p *shell.Process, input shell.Input) string {
	line := input.ReadLine(p.Task)
	if line != "" {
		p.Spend(shell.ItemSteps + len(line))
	}
	return line
}

func readWhole(p *shell.Process, input shell.Input) string {
	var all strings.Builder
	for line := readLine(p, input); line != ""; line = readLine(p, input) {
		p.Hold(all.Len() + len(line))
		all.WriteString(line)
	}
	return all.String()
}

// chunks yields an input's bytes as they come.
func chunks(p *shell.Process, input shell.Input) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for {
			chunk := p.ReadChunk(input, shell.ChunkBytes)
			if chunk == "" || !yield(chunk) {
				return
			}
		}
	}
}
