package shell

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxScriptBytes bounds text that is parsed while a command runs.
	maxScriptBytes = 1 << 20
	parseSteps     = 200 // for each byte

	statusCannotRun = 126
)

// parse reads text that a command has come by. If it cannot, it refuses the text under a name.
func (r *runner) parse(name, text string) (*Script, bool) {
	if len(text) > maxScriptBytes {
		r.refuse(fmt.Errorf("%s: the script is over the limit of %d MiB", name, maxScriptBytes>>20))
		return nil, false
	}
	r.spend(10*statementSteps + parseSteps*len(text))
	script, problem := Parse(text)
	if problem != nil {
		r.refuse(fmt.Errorf("%s: %w", name, problem))
		return nil, false
	}
	r.measure(script)
	return script, true
}

func (r *runner) evaluateText(name, text string) int {
	script, ok := r.parse(name, text)
	if !ok {
		return StatusUsage
	}
	return r.borrow(script)
}

func eval(p *Process) int {
	text := strings.Join(afterDashes(p.Args[1:]), " ")
	return p.runner.withEnv(p.env, func() int { return p.runner.evaluateText("eval", text) })
}

func source(p *Process) int {
	if len(p.Args) == 1 {
		return p.Fail(StatusUsage, "filename argument required")
	}
	r, name := p.runner, p.Args[1]
	text, err := p.ReadFile(name)
	if err != nil {
		r.complain("%s: %v", name, err)
		return 1
	}
	script, ok := r.parse(name, text)
	if !ok {
		return StatusUsage
	}
	if outer := r.scope.args; len(p.Args) > 2 {
		r.scope.setArgs(p.Args[2:])
		defer func() { r.scope.args = outer }()
	}
	return r.withEnv(p.env, func() int { return r.borrowToReturn(script) })
}

func sh(p *Process) int {
	var chosen options
	var fromText, fromInput, ignored bool
	args, err := chosen.take(p.Args[1:], option{"", "c", &fromText}, option{"", "s", &fromInput},
		option{"login", "l", &ignored}, option{"norc", "i", &ignored}, option{"noprofile", "", &ignored})
	if err != nil {
		return p.Refuse(StatusUsage, "%v", err)
	}
	args = afterDashes(args)
	switch {
	case fromText && len(args) == 0:
		return p.Fail(StatusUsage, "-c: option requires an argument")
	case fromText && len(args) == 1:
		return p.runScript(args[0], p.Args[:1], chosen)
	case fromText:
		return p.runScript(args[0], args[1:], chosen)
	case len(args) == 0 && p.HasTerminal():
		return p.startShell(true)
	case len(args) == 0 || fromInput || args[0] == "-":
		return p.runScript(p.ReadAll(), append(p.Args[:1:1], args...), chosen)
	}
	text, err := p.ReadFile(args[0])
	if err != nil {
		return p.Fail(StatusNotFound, "%s: %v", args[0], err)
	}
	return p.runScript(text, args, chosen)
}

// runFile runs a script that was called by its name, with the shell and the options of its #! line.
func (p *Process) runFile(text string) int {
	var chosen options
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") {
		words := append(strings.Fields(first[2:min(len(first), 256)]), "sh")
		if path.Base(words[0]) == "env" {
			words = words[1:]
		}
		if !slices.Contains([]string{"sh", "bash", "dash"}, path.Base(words[0])) {
			return p.Refuse(statusCannotRun, "%s is not modelled; only sh and bash run scripts", words[0])
		}
		if _, err := chosen.take(words[1:]); err != nil {
			return p.Refuse(StatusUsage, "%v", err)
		}
	}
	return p.runScript(text, p.Args, chosen)
}

// runScript runs text in a new shell. The first of the arguments is its $0.
func (p *Process) runScript(text string, args []string, chosen options) int {
	script, ok := p.runner.parse(args[0], text)
	if !ok {
		return StatusUsage
	}
	child := p.runner.subshell(p.Task)
	child.tested, child.canReturn, child.aliasing = false, false, nil
	child.scope = p.runner.scope.login(p.Machine())
	defer child.scope.release()
	p.bequeath(child.scope)
	child.scope.name, child.scope.options = args[0], chosen
	child.scope.setArgs(args[1:])
	if own := p.ownJob(); own != nil {
		own.becomeShell(child.scope, script)
	}
	return child.finish(child.borrow(script))
}

// becomeShell notes that the job's program is a shell. One that has a single command to run is replaced by it.
func (j *job) becomeShell(shell *scope, script *Script) {
	if len(script.statements) != 1 {
		j.isScript = true
	} else if _, isCall := script.statements[0].Cmd.(*syntax.CallExpr); !isCall {
		j.isScript = true
	}
	if j.parent != nil {
		shell.pid, j.simple = j.pid, !j.isScript
	}
}

// bequeath gives a new shell the working directory, and the variables and functions that are exported.
func (p *Process) bequeath(heir *scope) {
	heir.files = p.Files
	heir.assign("PWD", p.Files.Directory())
	for name, value := range p.Environ() {
		heir.variables[name] = expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: value}
	}
	p.Spend(ItemSteps * len(p.runner.scope.functions))
	heir.functions = maps.Clone(p.runner.scope.functions)
	maps.DeleteFunc(heir.functions, func(_ string, f function) bool { return !f.exported })
}

// startShell gives the terminal a new shell on the same machine until `exit`, or runs the input as a script.
func (p *Process) startShell(inherits bool) int {
	if !p.HasTerminal() {
		return p.runScript(p.ReadAll(), []string{"sh"}, options{})
	}
	if err := p.LogIn(p.Machine()); err != nil {
		return p.Refuse(1, "%v", err)
	}
	if inherits {
		p.bequeath(p.runner.nextScope)
	}
	return 0
}

func exec(p *Process) int {
	if len(p.Args) == 1 || strings.HasPrefix(p.Args[1], "-") {
		return p.Refuse(StatusUsage, "only `exec COMMAND` is supported; to redirect many commands, put { } around them")
	}
	status := p.runner.execute(p.Args[1:], p.env)
	p.runner.scope.traps = traps{}
	p.runner.exit(fmt.Sprintf("the script ends here with status %d", status))
	return status
}

// traps are the commands that a shell runs when it exits, when a command fails, and after a signal.
type traps struct {
	exit, err string
	signals   map[signal]string
	// pending are the signals whose traps have yet to run.
	pending []signal
}

func trap(p *Process) int {
	set := &p.runner.scope.traps
	args := afterDashes(p.Args[1:])
	if len(args) == 0 || args[0] == "-p" {
		for i, action := range []string{set.exit, set.err} {
			if action != "" {
				p.Printf("trap -- %s %s\n", singleQuoted(action), []string{"EXIT", "ERR"}[i])
			}
		}
		return 0
	}
	action, events := args[0], args[1:]
	resets := len(args) == 1 || action == "-"
	if resets {
		action, events = "", args[min(1, len(args)-1):]
	}
	for _, event := range events {
		switch strings.TrimPrefix(strings.ToUpper(event), "SIG") {
		case "EXIT", "0":
			set.exit = action
		case "ERR":
			set.err = action
		case "HUP", "INT", "QUIT", "TERM", "1", "2", "3", "15":
			p.trapSignal(event, action, resets)
		default:
			return p.Refuse(1, "%s is not supported; there are EXIT and ERR", event)
		}
	}
	return 0
}

// finish runs the trap on EXIT of a shell that is ending, and returns the shell's status.
func (r *runner) finish(status int) int {
	action := r.scope.traps.exit
	if action == "" {
		return status
	}
	exiting, exited := r.exiting, r.exited
	r.scope.traps.exit, r.scope.status = "", status
	r.exiting, r.exited, r.returning = false, false, false
	own := r.runTrap(action)
	if r.exited {
		return own
	}
	r.exiting, r.exited = exiting, exited
	return status
}

func (r *runner) runTrap(action string) (status int) {
	defer r.recoverCommand(&status)
	return r.evaluateText("trap", action)
}

// trapError runs the trap on ERR. As in bash, a function inherits that only under `set -E`.
// It returns the command's status, unless the trap exits with another.
func (r *runner) trapError(status int) int {
	s := r.scope
	action := s.traps.err
	if action == "" || s.frame != nil && !s.options.errtrace {
		return status
	}
	s.traps.err, s.status = "", status
	defer func() { s.traps.err = action }()
	if own := r.runTrap(action); r.exited {
		return own
	}
	return status
}
