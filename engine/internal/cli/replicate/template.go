package replicate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"raftarium/engine/internal/cli/replicate/internal/library"
	"raftarium/engine/internal/cli/replicate/internal/render"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
)

const maxDependencies = 1000

// execution is one attempt to render, with the functions that read something outside the template.
type execution struct {
	*templater
	meter render.Meter
	// used gathers the views that it reads. missing are those whose data has not come yet.
	used    map[*view]bool
	missing []*view
}

func (e *execution) functions(meter render.Meter) template.FuncMap {
	e.meter = meter
	inFolder := func(key string) bool { return !strings.Contains(key, "/") }
	isLeaf := func(key string) bool { return !strings.HasSuffix(key, "/") }
	all := library.Functions(meter)
	maps.Copy(all, template.FuncMap{
		"key":          func(key string) (string, error) { return e.value(blockKind, key, "") },
		"keyOrDefault": func(key, fallback string) (string, error) { return e.value(getKind, key, fallback) },
		"keyExists": func(key string) (bool, error) {
			_, pairs, err := e.pairs(getKind, key)
			return len(pairs) > 0, err
		},
		"ls":          e.lister(inFolder, false),
		"safeLs":      e.lister(inFolder, true),
		"tree":        e.lister(isLeaf, false),
		"safeTree":    e.lister(isLeaf, true),
		"service":     e.service,
		"services":    catalogReader[[]library.CatalogSnippet](e, servicesKind, servicesSyntax),
		"node":        catalogReader[*library.CatalogNode](e, nodeKind, nodeSyntax),
		"nodes":       catalogReader[[]library.Node](e, nodesKind, nodesSyntax),
		"datacenters": e.datacenters,
		"file":        e.file,
		"env":         func(name string) string { return cmp.Or(e.childEnvironment()[name], e.Getenv(name)) },
		"timestamp":   e.timestamp,
	})
	return all
}

// These are the forms of each function's argument.
const (
	datacenterPart = `(?:@(?P<datacenter>[\w.-]+))?`
	nearPart       = `(?:~(?P<near>[\w.-]+))?`
)

var (
	keySyntax      = regexp.MustCompile(`^/?(?P<name>[^@]+)` + datacenterPart + `$`)
	servicesSyntax = regexp.MustCompile(`^` + datacenterPart + `$`)
	nodeSyntax     = regexp.MustCompile(`^(?:(?P<name>[\w.-]+)` + datacenterPart + `)?$`)
	nodesSyntax    = regexp.MustCompile(`^` + datacenterPart + nearPart + `$`)
	serviceSyntax  = regexp.MustCompile(
		`^(?:(?P<tag>[\w=:.-]+)\.)?(?P<name>[\w-]+)` + datacenterPart + nearPart + `(?:\|(?P<states>[\w,]+))?$`)
)

func (e *execution) parse(kind string, syntax *regexp.Regexp, text string) (dependency, error) {
	e.meter.Spend(4 * len(text))
	match := syntax.FindStringSubmatch(text)
	if match == nil {
		return dependency{}, fmt.Errorf("%s: invalid format: %q", strings.Replace(kind, blockKind, getKind, 1), text)
	}
	part := func(name string) string {
		if at := syntax.SubexpIndex(name); at >= 0 {
			return match[at]
		}
		return ""
	}
	if near := part("near"); near != "" {
		return dependency{}, refusal.Errorf("~%s is not supported: Raftarium does not model network coordinates", near)
	}
	return dependency{
		kind: kind, name: part("name"), datacenter: part("datacenter"), tag: part("tag"), states: part("states"),
	}, nil
}

func (e *execution) use(wanted dependency) (*view, error) {
	if len(e.views) > maxDependencies {
		return nil, refusal.Errorf("it watches over %d keys, prefixes, services and files", maxDependencies)
	}
	v := e.watch(wanted)
	e.used[v] = true
	if !v.received {
		e.lack(v)
	}
	return v, nil
}

func (e *execution) lack(v *view) {
	e.meter.Spend(len(e.missing))
	if !slices.Contains(e.missing, v) {
		e.missing = append(e.missing, v)
	}
}

// valueOf is the zero value until the data has come.
func valueOf[Value any](e *execution, wanted dependency) (value Value, err error) {
	v, err := e.use(wanted)
	if err == nil && v.received {
		value = v.value.(Value)
	}
	return value, err
}

func (e *execution) pairs(kind, name string) (*view, []consuldb.Pair, error) {
	if name == "" {
		return nil, nil, nil
	}
	wanted, err := e.parse(kind, keySyntax, name)
	if err != nil {
		return nil, nil, err
	}
	wanted.name = strings.TrimPrefix(wanted.name, "/")
	v, err := e.use(wanted)
	if err != nil {
		return nil, nil, err
	}
	e.meter.SpendItems(v.pairs.Len())
	return v, v.all(), nil
}

func (e *execution) value(kind, key, fallback string) (string, error) {
	_, pairs, err := e.pairs(kind, key)
	if len(pairs) == 0 || len(pairs[0].Value) == 0 {
		return fallback, err
	}
	return string(pairs[0].Value), nil
}

// lister makes ls and its kin. To a safe one, an empty list is data that has not come.
func (e *execution) lister(keep func(key string) bool, isSafe bool) any {
	return func(prefix string) ([]library.KeyPair, error) {
		v, pairs, err := e.pairs(listKind, prefix)
		listed := []library.KeyPair{}
		for _, pair := range pairs {
			if key := strings.TrimLeft(strings.TrimPrefix(pair.Key, v.name), "/"); key != "" && keep(key) {
				e.meter.Spend(len(pair.Value))
				listed = append(listed, library.KeyPair{
					Path: pair.Key, Key: key, Value: string(pair.Value), Flags: pair.Flags, Session: pair.Session,
					CreateIndex: pair.CreateIndex, ModifyIndex: pair.ModifyIndex, LockIndex: pair.LockIndex,
				})
			}
		}
		if isSafe && v != nil && len(listed) == 0 {
			e.lack(v)
		}
		return listed, err
	}
}

func catalogReader[Value any](e *execution, kind string, syntax *regexp.Regexp) any {
	return func(parts ...string) (value Value, err error) {
		wanted, err := e.parse(kind, syntax, strings.Join(parts, ""))
		if err != nil {
			return value, err
		}
		return valueOf[Value](e, wanted)
	}
}

// service takes the states either after a bar, or as a second argument. By default it lists what is passing.
func (e *execution) service(parts ...string) ([]library.HealthService, error) {
	if len(parts) == 0 || parts[0] == "" {
		return []library.HealthService{}, nil
	}
	text := strings.Join(parts, "|")
	wanted, err := e.parse(serviceKind, serviceSyntax, text)
	if err != nil {
		return nil, err
	}
	known := []string{"any", consuldb.Passing, consuldb.Warning, consuldb.Critical, library.Maintenance}
	states := strings.FieldsFunc(cmp.Or(wanted.states, consuldb.Passing), func(r rune) bool { return r == ',' })
	for _, state := range states {
		if !slices.Contains(known, state) {
			return nil, fmt.Errorf("%s: invalid filter: %q in %q", serviceKind, state, text)
		}
	}
	slices.Sort(states)
	wanted.states = strings.Join(slices.Compact(states), ",")
	return valueOf[[]library.HealthService](e, wanted)
}

func (e *execution) datacenters(onlyReachable ...bool) ([]string, error) {
	if len(onlyReachable) > 1 {
		const format = "datacenters: wrong number of arguments, expected 0 or 1, but got %d"
		return nil, fmt.Errorf(format, len(onlyReachable))
	}
	return valueOf[[]string](e, dependency{kind: datacentersKind, onlyReachable: slices.Contains(onlyReachable, true)})
}

func (e *execution) file(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if strings.TrimSpace(name) == "" {
		return "", errors.New(`file: invalid format: ""`)
	}
	return valueOf[string](e, dependency{kind: fileKind, name: strings.TrimSpace(name)})
}

func (e *execution) timestamp(layouts ...string) (string, error) {
	now := e.date().UTC()
	switch {
	case len(layouts) == 0:
		return now.Format(time.RFC3339), nil
	case len(layouts) > 1:
		return "", fmt.Errorf("timestamp: wrong number of arguments, expected 0 or 1, but got %d", len(layouts))
	case layouts[0] == "unix":
		return strconv.FormatInt(now.Unix(), 10), nil
	default:
		return now.Format(layouts[0]), nil
	}
}
