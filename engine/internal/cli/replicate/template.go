package replicate

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"raftarium/engine/internal/cli/replicate/internal/render"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
)

const (
	maxDependencies = 1000
	maxKeyDepth     = 100
)

// execution is one attempt to render. A function whose data has not come yet marks it as missing.
type execution struct {
	*daemon
	missing bool
}

// keyPair is what ls and tree give. Key is relative to the prefix, and Path is whole.
type keyPair struct {
	Path, Key, Value                           string
	CreateIndex, ModifyIndex, LockIndex, Flags uint64
	Session                                    string
}

func (e *execution) execute(text string) (string, error) {
	rendered, err := render.Render(text, template.FuncMap{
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
			return string(text), err
		},
	})
	if errors.As(err, new(render.UndefinedFunctionError)) {
		err = refusal.Errorf("%w; besides Go's functions, Raftarium has only key, keyOrDefault, keyExists, ls, tree, explode and toJSON", err)
	}
	return rendered, err
}

func splitDatacenter(name string) (key, datacenter string) {
	key, datacenter, _ = strings.Cut(strings.TrimPrefix(name, "/"), "@")
	return key, datacenter
}

func (e *execution) data(kind, name string) ([]consuldb.Pair, error) {
	if name == "" {
		return nil, nil
	}
	if len(e.views) > maxDependencies {
		return nil, refusal.Errorf("it watches over %d keys and prefixes", maxDependencies)
	}
	key, datacenter := splitDatacenter(name)
	v := e.watch(dependency{kind, key, datacenter})
	e.missing = e.missing || !v.received
	return v.all(), nil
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
