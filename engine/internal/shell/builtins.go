package shell

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// builtins are the programs that use the shell's own state. `help` leaves out a program with no summary.
func builtins() map[string]Program {
	return map[string]Program{
		".":         {"", source},
		"alias":     {"give a command a short name", alias},
		"bash":      {"", sh},
		"break":     {"leave a loop", leaveLoop},
		"cd":        {"change the working directory", cd},
		"command":   {"run a program and not a function, or find it (-v)", command},
		"continue":  {"start a loop's next turn", leaveLoop},
		"env":       {"print exported variables, or run a command with others (-i -u)", env},
		"eval":      {"run its arguments as a command line", eval},
		"exec":      {"", exec},
		"exit":      {"end the command line with a status", exit},
		"help":      {"list the commands", help},
		"jobs":      {"list background jobs", listJobs},
		"kill":      {"end a background job", kill},
		"mapfile":   {"read lines into an array (-t)", mapfile},
		"nohup":     {"run a command that outlives a hangup", nohup},
		"printenv":  {"print exported variables", printenv},
		"pwd":       {"print the working directory", pwd},
		"read":      {"read a line into variables (-r -a -p -s)", read},
		"readarray": {"", mapfile},
		"return":    {"leave a function", leaveFunction},
		"set":       {"set options (-a -e -f -u -x -o pipefail) or $1 and the rest", set},
		"sh":        {"run a file, or with -c a text, in a new shell; also as bash", sh},
		"shift":     {"drop $1", shift},
		"shopt":     {"", shopt},
		"source":    {"run a file in this shell, also as .", source},
		"su":        {"", su},
		"sudo":      {"", sudo},
		"timeout":   {"run a command for a limited time", timeout},
		"trap":      {"run a command at EXIT or ERR", trap},
		"type":      {"say what a name stands for (-t)", describe},
		"unalias":   {"remove aliases (-a)", unalias},
		"unset":     {"remove variables, or functions (-f)", unset},
		"wait":      {"wait for background jobs", wait},
		"which":     {"print a program's path", which},
	}
}

// parseOptions reads the options that come before a builtin's operands, and refuses any that it lacks.
func parseOptions(p *Process, define func(*pflag.FlagSet)) (operands []string, ok bool) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetInterspersed(false)
	define(flags)
	ok = p.ParseFlags(flags, p.Args[1:])
	return flags.Args(), ok
}

// ParseFlags reads a program's options, and reports the first that it does not have.
func (p *Process) ParseFlags(flags *pflag.FlagSet, args []string) bool {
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

func read(p *Process) int {
	var raw bool
	var array, prompt string
	names, ok := parseOptions(p, func(flags *pflag.FlagSet) {
		flags.BoolVarP(&raw, "raw", "r", false, "a backslash is plain text")
		flags.StringVarP(&array, "array", "a", "", "put the words into this array")
		flags.StringVarP(&prompt, "prompt", "p", "", "what to ask at a terminal")
		flags.BoolP("silent", "s", false, "accepted; typed text is always shown")
	})
	if array != "" {
		names = []string{array}
	} else if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if !ok || !validNames(p, names) {
		return StatusUsage
	}
	if _, typed := p.In.(Keyboard); typed {
		p.Errorf("%s", prompt)
	}
	line, whole := strings.CutSuffix(p.ReadLine(), "\n")
	p.Spend(len(line))
	splitting := p.runner.scope
	if separators, ok := p.env["IFS"]; ok {
		splitting = p.runner.subshell(p.Task).scope
		defer splitting.release()
		splitting.assign("IFS", separators)
	}
	if array != "" {
		p.runner.scope.store(array, list(expand.ReadFields(&expand.Config{Env: splitting}, line, -1, raw)))
		return statusOf(whole)
	}
	fields := append(expand.ReadFields(&expand.Config{Env: splitting}, line, len(names), raw), make([]string, len(names))...)
	for i, name := range names {
		p.runner.scope.assign(name, fields[i])
	}
	return statusOf(whole)
}

func validNames(p *Process, names []string) bool {
	for _, name := range names {
		if !syntax.ValidName(name) {
			p.Refuse(StatusUsage, "%q is not a variable's name", name)
			return false
		}
	}
	return true
}

func mapfile(p *Process) int {
	var trim bool
	names, ok := parseOptions(p, func(flags *pflag.FlagSet) {
		flags.BoolVarP(&trim, "trim", "t", false, "leave out the newlines")
	})
	if !ok || !validNames(p, names) {
		return StatusUsage
	}
	var lines []string
	for line := range strings.Lines(p.ReadAll()) {
		p.Spend(ItemSteps + len(line))
		p.Hold(len(lines) * ItemSteps)
		if trim {
			line = strings.TrimSuffix(line, "\n")
		}
		lines = append(lines, line)
	}
	p.runner.scope.store(append(names, "MAPFILE")[0], list(lines))
	return 0
}

func help(p *Process) int {
	programs := p.runner.shell.programs
	p.Printf("This is a small shell with variables, functions, loops, pipes, here-documents and jobs. Time is simulated.\n\n")
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		if summary := programs[name].Summary; summary != "" {
			p.Printf("  %-9s %s\n", name, summary)
		}
	}
	// A small terminal shows only the end of the list.
	p.Printf("\nTo begin, try `etcdctl put a 1`. `etcdctl help` lists what a client can do, and `sim help` what can go wrong.\n")
	return 0
}
