package replicate

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"text/template/parse"

	"raftarium/engine/internal/client"
)

// text/template has no limits of its own. Without these, a template could hang the run, fill its
// memory, or overflow the JavaScript stack.
const (
	maxActions       = 500
	maxParentheses   = 200
	maxTurns         = 100_000
	maxRenderedBytes = 1 << 20
	maxDependencies  = 1000
	maxKeyDepth      = 100
)

var errTooLarge = errors.New("the result is over 1 MiB")

// execution is one attempt to render. A function whose data has not come yet marks it as missing.
type execution struct {
	*daemon
	missing bool
	turns   int
	out     strings.Builder
}

// keyPair is what ls and tree give. Key is relative to the prefix, and Path is whole.
type keyPair struct {
	Path, Key, Value                           string
	CreateIndex, ModifyIndex, LockIndex, Flags uint64
	Session                                    string
}

func (e *execution) execute(text string) (string, error) {
	if strings.Count(text, "{{") > maxActions || strings.Count(text, "(") > maxParentheses {
		return "", fmt.Errorf("a template may have at most %d actions and %d parentheses", maxActions, maxParentheses)
	}
	parsed, err := template.New("").Option("missingkey=zero").Funcs(e.functions()).Parse(text)
	if err != nil && strings.HasSuffix(err.Error(), "not defined") {
		return "", fmt.Errorf("parse: %w; Raftarium has only key, keyOrDefault, keyExists, ls, tree, explode and toJSON", err)
	} else if err != nil {
		return "", fmt.Errorf("parse: %w", err)
	}
	if len(parsed.Templates()) > 1 {
		return "", errors.New("define and block are not supported by Raftarium")
	}
	if parsed.Tree == nil {
		return "", nil
	}
	turn, _ := template.New("").Funcs(e.functions()).Parse("{{turn}}")
	if err := countTurns(parsed.Root, turn.Root.Nodes[0]); err != nil {
		return "", err
	}
	if err := parsed.Execute(e, nil); err != nil {
		return "", fmt.Errorf("execute: %w", err)
	}
	return e.out.String(), nil
}

// countTurns puts a call at the top of every loop, so that even an empty one can be stopped.
func countTurns(list *parse.ListNode, turn parse.Node) error {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch n := node.(type) {
		case *parse.RangeNode:
			branch, n.List.Nodes = &n.BranchNode, append([]parse.Node{turn}, n.List.Nodes...)
		case *parse.IfNode:
			branch = &n.BranchNode
		case *parse.WithNode:
			branch = &n.BranchNode
		case *parse.TemplateNode:
			return errors.New("the action template is not supported by Raftarium")
		default:
			continue
		}
		if err := errors.Join(countTurns(branch.List, turn), countTurns(branch.ElseList, turn)); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) Write(data []byte) (int, error) {
	if e.out.Len()+len(data) > maxRenderedBytes {
		return 0, errTooLarge
	}
	return e.out.Write(data)
}

func bounded(text string) (string, error) {
	if len(text) > maxRenderedBytes {
		return "", errTooLarge
	}
	return text, nil
}

func (e *execution) functions() template.FuncMap {
	functions := template.FuncMap{
		"key":          func(key string) (string, error) { return e.value("block", key, "") },
		"keyOrDefault": func(key, fallback string) (string, error) { return e.value("get", key, fallback) },
		"keyExists": func(key string) (bool, error) {
			pairs, err := e.data("get", key)
			return len(pairs) > 0, err
		},
		"ls": func(prefix string) ([]keyPair, error) {
			return e.list(prefix, func(key string) bool { return !strings.Contains(key, "/") })
		},
		"tree": func(prefix string) ([]keyPair, error) {
			return e.list(prefix, func(key string) bool { return !strings.HasSuffix(key, "/") })
		},
		"explode": explode,
		"toJSON": func(value any) (string, error) {
			text, err := json.Marshal(value)
			if err != nil {
				return "", err
			}
			return bounded(string(text))
		},
		"printf": func(format string, args ...any) (string, error) { return bounded(fmt.Sprintf(format, args...)) },
		"turn": func() (string, error) {
			if e.turns++; e.turns > maxTurns {
				return "", fmt.Errorf("its loops have turned %d times", maxTurns)
			}
			return "", nil
		},
	}
	for name, join := range map[string]func(...any) string{
		"print": fmt.Sprint, "println": fmt.Sprintln, "html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	} {
		functions[name] = func(args ...any) (string, error) { return bounded(join(args...)) }
	}
	return functions
}

func splitDatacenter(name string) (key, datacenter string) {
	key, datacenter, _ = strings.Cut(strings.TrimPrefix(name, "/"), "@")
	return key, datacenter
}

func (e *execution) data(kind, name string) ([]client.Pair, error) {
	if name == "" {
		return nil, nil
	}
	if len(e.views) > maxDependencies {
		return nil, fmt.Errorf("it watches over %d keys and prefixes", maxDependencies)
	}
	key, datacenter := splitDatacenter(name)
	v := e.watch(dependency{kind, key, datacenter})
	e.missing = e.missing || !v.received
	return v.pairs, nil
}

func (e *execution) value(kind, key, fallback string) (string, error) {
	pairs, err := e.data(kind, key)
	if len(pairs) == 0 || len(pairs[0].Value) == 0 {
		return fallback, err
	}
	return string(pairs[0].Value), nil
}

func (e *execution) list(name string, keep func(key string) bool) ([]keyPair, error) {
	pairs, err := e.data("list", name)
	prefix, _ := splitDatacenter(name)
	listed := []keyPair{}
	for _, pair := range pairs {
		if key := strings.TrimLeft(strings.TrimPrefix(pair.Key, prefix), "/"); key != "" && keep(key) {
			listed = append(listed, keyPair{
				Path: pair.Key, Key: key, Value: string(pair.Value), CreateIndex: pair.CreateIndex, ModifyIndex: pair.ModifyIndex, Flags: pair.Flags,
			})
		}
	}
	return listed, err
}

// explode nests pairs by the slashes in their keys.
func explode(pairs []keyPair) (map[string]any, error) {
	root := map[string]any{}
	for _, pair := range pairs {
		level, names := root, strings.SplitN(pair.Key, "/", maxKeyDepth)
		for _, name := range names[:len(names)-1] {
			if level[name] == nil {
				level[name] = map[string]any{}
			}
			inner, ok := level[name].(map[string]any)
			if !ok {
				return nil, fmt.Errorf("explode: not a map: %q: %q already has value %q", pair.Key, name, level[name])
			}
			level = inner
		}
		level[names[len(names)-1]] = pair.Value
	}
	return root, nil
}
