package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// options are what `set` turns on. A subshell gets a copy.
type options struct{ errexit, nounset, xtrace, pipefail bool }

func (o *options) named(name string) *bool {
	return map[string]*bool{
		"e": &o.errexit, "errexit": &o.errexit,
		"u": &o.nounset, "nounset": &o.nounset,
		"x": &o.xtrace, "xtrace": &o.xtrace,
		"pipefail": &o.pipefail,
	}[name]
}

func set(p *Process) int {
	const usage = "there are -e -u -x and -o pipefail, and + turns one off"
	args, chosen := p.Args[1:], p.runner.scope.options
	if len(args) == 0 {
		return p.Refuse(StatusUsage, "listing variables is not supported; %s", usage)
	}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		if len(word) < 2 || !strings.ContainsAny(word[:1], "-+") {
			return p.Refuse(StatusUsage, "%s is not supported; %s", word, usage)
		}
		for _, letter := range word[1:] {
			name := string(letter)
			if name == "o" && len(args) > 0 {
				name, args = args[0], args[1:]
			}
			option := chosen.named(name)
			if option == nil {
				return p.Refuse(StatusUsage, "the option %s is not supported; %s", name, usage)
			}
			*option = word[0] == '-'
		}
	}
	p.runner.scope.options = chosen
	return 0
}

// testing returns a runner for the commands of a condition, whose failure `set -e` ignores.
func (r *runner) testing() *runner {
	inner := *r
	inner.tested = true
	return &inner
}

// exitOnError carries out `set -e` after a command that gave this status.
func (r *runner) exitOnError(status int) {
	if status != 0 && r.scope.options.errexit && !r.tested && !r.exited {
		r.exit(fmt.Sprintf("`set -e` ends the script here, as the command failed with status %d", status))
	}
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
	case *syntax.CallExpr, *syntax.Subshell, *syntax.ArithmCmd, *syntax.DeclClause:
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
