package etcdctl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const txnSummary = `Apply several requests as one, read from standard input.

The input has three parts, each ended by an empty line: compares, requests to run
if all compares hold, and requests to run if not. For example:

  value("k") = "old"

  put k new

  get k
`

// TxnPrompts are what `txn --interactive` prints before each part of its input.
func TxnPrompts() []string {
	return []string{"compares:", "success requests (get, put, del):", "failure requests (get, put, del):"}
}

// TxnPromptIn returns the prompt that a line is, in today's wording or an older one, or "".
func TxnPromptIn(line string) string {
	if prompt := strings.Replace(strings.TrimPrefix(line, "# "), "delete)", "del)", 1); slices.Contains(TxnPrompts(), prompt) {
		return prompt
	}
	return ""
}

func defineTxn(flags *pflag.FlagSet) action {
	interactive := flags.BoolP("interactive", "i", false, "prompt for each part")
	return func(in *invocation, args []string) error {
		if len(args) != 0 {
			return fail(statusBadArguments, "txn command does not accept argument")
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		txn := &mvcc.Txn{}
		parts := []func(line string) error{
			func(line string) error { return appendParsed(&txn.If, parseCompare, line) },
			func(line string) error { return appendParsed(&txn.Then, in.parseRequest, line) },
			func(line string) error { return appendParsed(&txn.Else, in.parseRequest, line) },
		}
		for i, prompt := range TxnPrompts() {
			if *interactive {
				in.Printf("%s\n", prompt)
			}
			if err := in.readPart(parts[i]); err != nil {
				return err
			}
		}
		// The real program sets no timeout on a transaction.
		header, result, err := etcd.Do(sim.Forever, mvcc.Op{Txn: txn})
		if err != nil {
			return err
		}
		return in.printResult(answer{header, mvcc.Op{Txn: txn}, result}, false)
	}
}

func appendParsed[T any](list *[]T, parse func(string) (T, error), line string) error {
	item, err := parse(line)
	*list = append(*list, item)
	return err
}

// readPart passes over the prompts themselves, which come along when a session is pasted.
func (in *invocation) readPart(take func(line string) error) error {
	for {
		line, whole := strings.CutSuffix(in.ReadLine(), "\n")
		line = strings.TrimSpace(line)
		switch {
		case !whole:
			return fail(statusInvalidInput, "EOF")
		case line == "":
			return nil
		case TxnPromptIn(line) == "":
			if err := take(line); err != nil {
				if at := strings.IndexAny(line, "“”"); at >= 0 {
					in.Errorf("txn: %s is a curly quote; type \" instead\n", line[at:at+len("“")])
				}
				return err
			}
		}
	}
}

func parseCompare(line string) (compare mvcc.Compare, err error) {
	target, rest, ok := strings.Cut(line, "(")
	if !ok {
		return compare, fail(statusInvalidInput, "malformed comparison: %s", line)
	}
	var key, operator, operand string
	if _, err := fmt.Sscanf(rest, "%q) %s %q", &key, &operator, &operand); err != nil {
		return compare, fail(statusInvalidInput, "malformed comparison: %s; got %s(%q) %s %q", line, target, key, operator, operand)
	}
	field, known := map[string]mvcc.Field{
		"val": mvcc.FieldValue, "value": mvcc.FieldValue, "ver": mvcc.FieldVersion, "version": mvcc.FieldVersion,
		"c": mvcc.FieldCreate, "create": mvcc.FieldCreate, "m": mvcc.FieldMod, "mod": mvcc.FieldMod, "lease": mvcc.FieldLease,
	}[target]
	if !known {
		return compare, fail(statusInvalidInput, "malformed comparison: %s (unknown target %s)", line, target)
	}
	compare = mvcc.Compare{Span: mvcc.Span{Key: mvcc.Bytes(key)}, Field: field, Operator: operator}
	switch field {
	case mvcc.FieldValue:
		compare.Value = mvcc.Bytes(operand)
	case mvcc.FieldLease:
		compare.Number, err = strconv.ParseInt(operand, 16, 64)
	default:
		compare.Number, err = strconv.ParseInt(operand, 10, 64)
	}
	if err != nil {
		return compare, fail(statusInvalidInput, "invalid txn compare request: %s", line)
	}
	// The real program panics here.
	if !slices.Contains([]string{"=", "!=", "<", ">"}, operator) {
		return compare, fail(statusInvalidInput, "malformed comparison: %s (unknown operator %s; use =, !=, < or >)", line, operator)
	}
	return compare, nil
}

var requestWord = regexp.MustCompile(`"(?:\\.|[^\\"])*"|'[^']*'|[^\s"']\S*`)

// splitWords splits a line of input at its spaces, except inside quotes.
func splitWords(line string) (words []string, err error) {
	words = requestWord.FindAllString(line, -1)
	for i, word := range words {
		switch word[0] {
		case '\'':
			words[i] = word[1 : len(word)-1]
		case '"':
			if words[i], err = strconv.Unquote(word); err != nil {
				return nil, fail(statusInvalidInput, "%v", err)
			}
		}
	}
	return words, nil
}

func (in *invocation) parseRequest(line string) (mvcc.Op, error) {
	words, err := splitWords(line)
	if err != nil {
		return mvcc.Op{}, err
	}
	if len(words) < 2 {
		return mvcc.Op{}, fail(statusInvalidInput, "invalid txn compare request: %s", line)
	}
	invalid := fail(statusInvalidInput, "invalid txn request: %s", line)
	flags := newFlags()
	chosen, _, args, err := resolve(command{children: []command{{name: "put"}, {name: "get"}, {name: "del"}}}, flags, words)
	builder := map[string]func(*pflag.FlagSet) opBuilder{"put": putBuilder, "get": getBuilder, "del": deleteBuilder}[chosen.name]
	if err != nil || builder == nil {
		return mvcc.Op{}, invalid
	}
	build := builder(flags)
	flags = in.release.flagsOf(flags, "etcdctl "+chosen.name)
	if flags.Parse(args) != nil {
		return mvcc.Op{}, invalid
	}
	// A put with no value must not swallow the rest of the transaction.
	process := *in.Process
	process.In = shell.TextInput("")
	return build(&invocation{Process: &process, release: in.release}, flags.Args())
}
