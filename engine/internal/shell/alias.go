package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const (
	maxAliasBytes = 10_000
	// aliasArguments is the array through which the text of an alias gets the words that followed its name.
	aliasArguments = "ALIAS_ARGUMENTS"
)

// aliasCall is an alias that is being run.
type aliasCall struct {
	// names are not taken for aliases again, so that `alias etcdctl='etcdctl --cacert ca.crt'` ends.
	names []string
	args  []string
}

func (r *runner) isAlias(name string) bool {
	_, found := r.scope.aliases[name]
	return found && (r.aliasing == nil || !slices.Contains(r.aliasing.names, name))
}

func (r *runner) runAlias(args []string, env map[string]string) int {
	inner := *r
	inner.aliasing = &aliasCall{}
	if r.aliasing != nil {
		inner.aliasing.names = slices.Clone(r.aliasing.names)
	}
	text := ""
	// An alias that ends in a space lets the next word be one too, as in alias sudo='sudo '.
	for len(args) > 0 && inner.isAlias(args[0]) && (text == "" || strings.HasSuffix(text, " ")) {
		text += r.scope.aliases[args[0]]
		inner.aliasing.names = append(inner.aliasing.names, args[0])
		args = args[1:]
	}
	if len(args) > 0 {
		inner.aliasing.args = args
		text += ` "${` + aliasArguments + `[@]}"`
	}
	return inner.withEnv(env, func() int { return inner.evaluateText("alias", text) })
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func alias(p *Process) (status int) {
	words, ok := parseOptions(p, func(flags *pflag.FlagSet) { flags.BoolP("print", "p", false, "list the aliases") })
	if !ok {
		return StatusUsage
	}
	aliases := p.changeAliases()
	if len(words) == 0 {
		words = slices.Sorted(maps.Keys(aliases))
	}
	for _, word := range words {
		name, text, defines := strings.Cut(word, "=")
		old, exists := aliases[name]
		switch {
		case !defines && exists:
			p.Printf("alias %s=%s\n", name, singleQuoted(old))
		case !defines:
			status = p.Fail(1, "%s: not found", name)
		case name == "" || strings.ContainsAny(name, " \t\n/$`'\"\\|&;()<>"):
			status = p.Fail(1, "`%s': invalid alias name", name)
		case len(word) > maxAliasBytes || !exists && len(aliases) >= maxDefinitions:
			return p.Refuse(1, "the limit is %d aliases of %d bytes", maxDefinitions, maxAliasBytes)
		default:
			aliases[name] = text
		}
	}
	return status
}

// changeAliases gives the scope a table of its own, and returns that.
func (p *Process) changeAliases() map[string]string {
	p.Spend(ItemSteps * len(p.runner.scope.aliases))
	table := map[string]string{}
	maps.Copy(table, p.runner.scope.aliases)
	p.runner.scope.aliases = table
	return table
}

func unalias(p *Process) (status int) {
	var all bool
	names, ok := parseOptions(p, func(flags *pflag.FlagSet) { flags.BoolVarP(&all, "all", "a", false, "remove all") })
	if !ok {
		return StatusUsage
	}
	aliases := p.changeAliases()
	for _, name := range names {
		if _, exists := aliases[name]; !exists {
			status = p.Fail(1, "%s: not found", name)
		}
		delete(aliases, name)
	}
	if all {
		clear(aliases)
	}
	return status
}
