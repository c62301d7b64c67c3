package shell

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"raftarium/engine/internal/sim"
)

// ExecApart runs a program on a task, with no input, in a copy of the shell that it cannot change.
func (p *Process) ExecApart(task *sim.Task, args []string) (status int) {
	child := p.runner.subshell(task)
	defer child.recoverCommand(&status)
	defer child.countPipe()()
	defer child.scope.release()
	child.In = TextInput("")
	return child.execute(args, p.env)
}

// ExecInto runs a program with no input and only the variables given, and gives all of its output to a writer.
func (p *Process) ExecInto(output io.Writer, args []string, env map[string]string) int {
	child := p.runner.subshell(p.Task)
	defer child.scope.release()
	child.In, child.Out, child.Err = TextInput(""), output, output
	return child.execute(args, env)
}

// takeAssignments moves the NAME=VALUE words at the start of a command into an environment.
func takeAssignments(args []string, env map[string]string) (rest []string) {
	for ; len(args) > 0; args = args[1:] {
		name, value, assigns := strings.Cut(args[0], "=")
		if !assigns || !syntax.ValidName(name) {
			break
		}
		env[name] = value
	}
	return args
}

// sudo runs its command as it is. There is one user, and the variables always pass, as with -E.
func sudo(p *Process) int {
	var login, shell, validate bool
	environ := maps.Clone(p.env)
	// Options and assignments may come in any order.
	for before := 0; before != len(p.Args); {
		before = len(p.Args)
		args, ok := parseOptions(p, func(flags *pflag.FlagSet) {
			flags.StringP("user", "u", "", "accepted; there is one user")
			flags.StringP("group", "g", "", "accepted; there is one group")
			flags.StringP("preserve-env", "E", "", "keep the variables, as always")
			flags.Lookup("preserve-env").NoOptDefVal = "all"
			flags.BoolP("set-home", "H", false, "accepted; there is one home")
			flags.BoolP("non-interactive", "n", false, "ask for no password, as always")
			flags.BoolVarP(&validate, "validate", "v", validate, "do nothing")
			flags.BoolVarP(&login, "login", "i", login, "with no command, start a new login")
			flags.BoolVarP(&shell, "shell", "s", shell, "with no command, start a shell")
		})
		if !ok {
			return StatusUsage
		}
		p.Args = append(p.Args[:1:1], takeAssignments(args, environ)...)
	}
	switch {
	case len(p.Args) > 1:
		return p.runner.execute(p.Args[1:], environ)
	case login || shell:
		return p.startShell(shell)
	case validate:
		return 0
	default:
		return p.Refuse(StatusUsage, "expected a command")
	}
}

func su(p *Process) int {
	var login bool
	var text string
	operands, ok := parseOptions(p, func(flags *pflag.FlagSet) {
		flags.SetInterspersed(true)
		flags.BoolVarP(&login, "login", "l", false, "start a new login")
		flags.StringVarP(&text, "command", "c", "", "run this")
		flags.StringP("shell", "s", "", "accepted; there is one shell")
	})
	switch {
	case !ok:
		return StatusUsage
	case text != "":
		return p.runScript(text, []string{"sh"}, options{})
	default:
		return p.startShell(!login && !slices.Contains(operands, "-"))
	}
}

func env(p *Process) int {
	var empty bool
	var removed []string
	args, ok := parseOptions(p, func(flags *pflag.FlagSet) {
		flags.BoolVarP(&empty, "ignore-environment", "i", false, "start with no variables")
		flags.StringArrayVarP(&removed, "unset", "u", nil, "leave out a variable")
	})
	if !ok {
		return StatusUsage
	}
	if empty {
		removed = slices.Collect(maps.Keys(p.Environ()))
	}
	p.env = maps.Clone(p.env)
	if len(removed) > 0 {
		p.runner = p.runner.subshell(p.Task)
		defer p.runner.scope.release()
	}
	for _, name := range removed {
		p.runner.scope.unset(name)
		delete(p.env, name)
	}
	args = takeAssignments(args, p.env)
	if len(args) > 0 {
		return p.runner.execute(args, p.env)
	}
	printEnvironment(p)
	return 0
}

func printEnvironment(p *Process) {
	environ := p.Environ()
	for _, name := range slices.Sorted(maps.Keys(environ)) {
		p.Printf("%s=%s\n", name, environ[name])
	}
}

func printenv(p *Process) (status int) {
	if len(p.Args) == 1 {
		printEnvironment(p)
	}
	environ := p.Environ()
	for _, name := range p.Args[1:] {
		if value, found := environ[name]; found {
			p.Printf("%s\n", value)
		} else {
			status = 1
		}
	}
	return status
}

// nohup sends what would go to the terminal to nohup.out, and keeps a hangup from ending its command.
func nohup(p *Process) int {
	const statusOwnError = 125
	args := afterDashes(p.Args[1:])
	if len(args) == 0 {
		return p.Fail(statusOwnError, "missing operand")
	}
	inner, terminal := *p.runner, p.runner.top().terminal
	if p.Out == terminal.Out {
		file, err := p.Files.Open("nohup.out", true)
		if err != nil {
			return p.Fail(statusOwnError, "failed to open 'nohup.out': %v", err)
		}
		p.Fail(0, "ignoring input and appending output to 'nohup.out'")
		inner.In, inner.Out = TextInput(""), file
	}
	if p.Err == terminal.Err {
		inner.Err = inner.Out
	}
	p.HandleSignals(func(name string) (exits bool, status int) {
		return name != "HUP", statusSignaled + signalNamed(name).number
	})
	return inner.execute(args, p.env)
}
