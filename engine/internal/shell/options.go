package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// options are what `set` turns on. A subshell gets a copy.
type options struct {
	allexport, errexit, errtrace, noglob, nounset, xtrace, pipefail bool
	// history changes nothing. Runbooks turn it off before they type a password.
	history bool
}

type option struct {
	name, letter string
	on           *bool
}

func (o *options) all() []option {
	return []option{
		{"allexport", "a", &o.allexport}, {"errexit", "e", &o.errexit}, {"errtrace", "E", &o.errtrace},
		{"history", "", &o.history}, {"noglob", "f", &o.noglob}, {"nounset", "u", &o.nounset},
		{"pipefail", "", &o.pipefail}, {"xtrace", "x", &o.xtrace},
	}
}

// letters is the value of $-.
func (o *options) letters() (letters string) {
	for _, option := range o.all() {
		if *option.on {
			letters += option.letter
		}
	}
	return letters
}

// take reads the options at the start of the arguments of `set` or `sh`, and returns the words after them.
// The caller may have options of its own.
func (o *options) take(args []string, own ...option) (rest []string, err error) {
	known := append(o.all(), own...)
	for len(args) > 0 && len(args[0]) > 1 && args[0] != "--" && strings.ContainsAny(args[0][:1], "-+") {
		word := args[0]
		args = args[1:]
		names := strings.Split(word[1:], "")
		if strings.HasPrefix(word, "--") {
			names = []string{word[2:]}
		}
		for _, name := range names {
			if name == "o" && len(args) > 0 {
				name, args = args[0], args[1:]
			}
			at := slices.IndexFunc(known, func(o option) bool { return name != "" && (name == o.name || name == o.letter) })
			if at < 0 {
				return nil, fmt.Errorf("the option %s is not supported; there are -a -e -E -f -u -x and -o pipefail, "+
					"and + turns one off", name)
			}
			*known[at].on = word[0] == '-'
		}
	}
	return args, nil
}

func set(p *Process) int {
	scope := p.runner.scope
	switch args := strings.Join(p.Args[1:], " "); {
	case len(p.Args) == 1:
		for name, variable := range scope.Each {
			if variable.Set {
				p.Spend(ItemSteps + sizeOf(variable))
				p.Printf("%s=%s\n", name, spell(variable, Quote))
			}
		}
	case args == "-o":
		for _, option := range scope.options.all() {
			p.Printf("%-15s\t%s\n", option.name, map[bool]string{true: "on", false: "off"}[*option.on])
		}
	case args == "+o":
		for _, option := range scope.options.all() {
			p.Printf("set %so %s\n", map[bool]string{true: "-", false: "+"}[*option.on], option.name)
		}
	default:
		chosen := scope.options
		rest, err := chosen.take(p.Args[1:])
		if err != nil {
			return p.Refuse(StatusUsage, "%v", err)
		}
		scope.options = chosen
		if len(rest) > 0 {
			scope.setArgs(afterDashes(rest))
		}
	}
	return 0
}

// afterDashes drops the -- that ends a command's options.
func afterDashes(args []string) []string {
	if len(args) > 0 && args[0] == "--" {
		return args[1:]
	}
	return args
}

// shopt takes only the option that scripts set before they use an alias. It is always on.
func shopt(p *Process) int {
	if !slices.Equal(p.Args[1:], []string{"-s", "expand_aliases"}) {
		return p.Refuse(StatusUsage, "only -s expand_aliases is supported")
	}
	return 0
}

// testing returns a runner for the commands of a condition, whose failure `set -e` ignores.
func (r *runner) testing() *runner {
	inner := *r
	inner.tested = true
	return &inner
}

// exitOnError carries out `set -e` and a trap on ERR, after a command that gave this status.
func (r *runner) exitOnError(status int) int {
	if status == 0 || r.tested || r.exited || r.returning {
		return status
	}
	status = r.trapError(status)
	if r.scope.options.errexit && !r.exited {
		r.exit(fmt.Sprintf("`set -e` ends the script here, as the command failed with status %d", status))
	}
	return status
}

// exit ends the shell or subshell. The reason is reported if that is the script's own shell and its
// status is not 0.
func (r *runner) exit(reason string) {
	r.exiting, r.exited = true, true
	r.exitFailure = Failure{Place{r.source, r.line}, reason}
}

// failsByItself is false for a compound command. Its status is that of a command inside it, which
// `set -e` has already judged.
func failsByItself(command syntax.Command) bool {
	switch c := command.(type) {
	case *syntax.CallExpr, *syntax.Subshell, *syntax.ArithmCmd, *syntax.DeclClause, *syntax.TestClause, *syntax.LetClause:
		return true
	case *syntax.BinaryCmd:
		return c.Op == syntax.Pipe || c.Op == syntax.PipeAll
	default:
		return false
	}
}

// traceCommand carries out `set -x`.
func (r *runner) traceCommand(words []string) {
	if r.scope.options.xtrace && len(words) > 0 {
		quoted := make([]string, len(words))
		for i, word := range words {
			quoted[i] = Quote(word)
		}
		_, _ = fmt.Fprintf(r.Err, "+ %s\n", strings.Join(quoted, " "))
	}
}
