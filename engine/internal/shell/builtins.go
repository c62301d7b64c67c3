package shell

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// builtins are the programs that use the shell's own state. `help` leaves out a program with no summary.
func builtins() map[string]Program {
	return map[string]Program{
		"break":    {"leave a loop", leaveLoop},
		"cd":       {"change the working directory", cd},
		"pwd":      {"print the working directory", pwd},
		"continue": {"start a loop's next turn", leaveLoop},
		"exit":     {"end the command line with a status", exit},
		"help":     {"list the commands", help},
		"jobs":     {"list background jobs", listJobs},
		"kill":     {"end a background job", kill},
		"read":     {"read a line into variables", read},
		"set":      {"stop at the first error, and other options (-e -u -x -o pipefail)", set},
		"timeout":  {"run a command for a limited time", timeout},
		"unset":    {"remove variables", unset},
		"wait":     {"wait for background jobs", wait},
		"env":      {"", prefixed},
		"printenv": {"print exported variables by name", printenv},
		"sudo":     {"", prefixed},
	}
}

func numberArgument(p *Process, fallback int) (int, bool) {
	if len(p.Args) == 1 {
		return fallback, true
	}
	n, err := strconv.Atoi(p.Args[1])
	return n, err == nil && len(p.Args) == 2
}

func leaveLoop(p *Process) int {
	levels, ok := numberArgument(p, 1)
	if !ok || levels < 1 {
		return p.Refuse(StatusUsage, "expected a number of loops")
	}
	if p.runner.loops == 0 {
		return p.Fail(0, "only meaningful in a loop")
	}
	p.runner.unwinding, p.runner.continuing = min(levels, p.runner.loops), p.Args[0] == "continue"
	return 0
}

func exit(p *Process) int {
	status, ok := numberArgument(p, p.runner.scope.status)
	if !ok {
		return p.Refuse(StatusUsage, "expected a number")
	}
	status &= 0xff
	p.runner.exit(fmt.Sprintf("the script exits here with status %d", status))
	return status
}

func unset(p *Process) int {
	for _, name := range p.Args[1:] {
		if !syntax.ValidName(name) {
			return p.Refuse(StatusUsage, "%q is not a variable's name", name)
		}
		p.runner.scope.unset(name)
	}
	return 0
}

func read(p *Process) int {
	names := p.Args[1:]
	raw := len(names) > 0 && names[0] == "-r"
	if raw {
		names = names[1:]
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if at := slices.IndexFunc(names, func(name string) bool { return !syntax.ValidName(name) }); at >= 0 {
		return p.Refuse(StatusUsage, "%s is not supported; usage: read [-r] NAME...", names[at])
	}
	line, whole := strings.CutSuffix(p.ReadLine(), "\n")
	p.Spend(len(line))
	splitting := p.runner.scope
	if separators, ok := p.env["IFS"]; ok {
		splitting = p.runner.subshell(p.Task).scope
		defer splitting.release()
		splitting.assign("IFS", separators)
	}
	fields := append(expand.ReadFields(&expand.Config{Env: splitting}, line, len(names), raw), make([]string, len(names))...)
	for i, name := range names {
		p.runner.scope.assign(name, fields[i])
	}
	return statusOf(whole)
}

// prefixed runs the command that follows sudo or env, with any assignments before it.
func prefixed(p *Process) int {
	args, env := p.Args[1:], maps.Clone(p.env)
	for ; len(args) > 0; args = args[1:] {
		name, value, assigns := strings.Cut(args[0], "=")
		switch {
		case assigns && syntax.ValidName(name):
			env[name] = value
		case p.Args[0] == "sudo" && args[0] == "-E":
		case strings.HasPrefix(args[0], "-"):
			return p.Refuse(StatusUsage, "the option %s is not supported", args[0])
		default:
			return p.runner.execute(args, env)
		}
	}
	return p.Refuse(StatusUsage, "expected a command")
}

func printenv(p *Process) (status int) {
	if len(p.Args) == 1 {
		return p.Refuse(StatusUsage, "usage: printenv NAME...")
	}
	for _, name := range p.Args[1:] {
		if value := p.Getenv(name); value != "" {
			p.Printf("%s\n", value)
		} else {
			status = 1
		}
	}
	return status
}

func help(p *Process) int {
	programs := p.runner.shell.programs
	p.Printf("This is a small shell with variables, loops, pipes, here-documents and jobs. Time is simulated.\n\n")
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		if summary := programs[name].Summary; summary != "" {
			p.Printf("  %-9s %s\n", name, summary)
		}
	}
	return 0
}
