package library

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxKeyDepth is how many parts of a key explode nests. The rest stay in the last name.
const maxKeyDepth = 100

// in reports whether a list has an item, or a string a part. As in the real program, only strings, signed integers
// and floats are ever found, each among its own kind.
func (f functions) in(list, item any) bool {
	if text, isText := list.(string); isText {
		part, isText := item.(string)
		f.meter.Spend(len(text))
		return isText && strings.Contains(text, part)
	}
	items, wanted := reflect.ValueOf(list), searchable(item)
	if items.Kind() != reflect.Slice || wanted == nil {
		return false
	}
	f.meter.SpendItems(items.Len())
	for i := range items.Len() {
		if searchable(items.Index(i).Interface()) == wanted {
			return true
		}
	}
	return false
}

func searchable(value any) any {
	if _, isText := value.(string); isText {
		return value
	}
	if reflect.ValueOf(value).CanUint() {
		return nil
	}
	return widen(value)
}

func (f functions) countIn(list any, items []any) (found int) {
	for _, item := range items {
		if f.in(list, item) {
			found++
		}
	}
	return found
}

// byKey groups pairs by the first part of their keys, which it takes off.
func (f functions) byKey(pairs []KeyPair) map[string]map[string]KeyPair {
	groups := map[string]map[string]KeyPair{}
	for _, pair := range pairs {
		f.meter.Spend(len(pair.Key))
		folder, rest, _ := strings.Cut(pair.Key, "/")
		if rest == "" {
			continue
		}
		if groups[folder] == nil {
			groups[folder] = map[string]KeyPair{}
		}
		pair.Key = rest
		groups[folder][rest] = pair
	}
	return groups
}

func (f functions) byTag(services any) (map[string][]any, error) {
	groups := map[string][]any{}
	group := func(service any, tags []string) {
		for _, tag := range tags {
			f.meter.Weigh(service)
			groups[tag] = append(groups[tag], service)
		}
	}
	switch list := services.(type) {
	case nil:
	case []CatalogSnippet:
		for _, service := range list {
			group(service, service.Tags)
		}
	case []HealthService:
		for _, service := range list {
			group(service, service.Tags)
		}
	default:
		return nil, fmt.Errorf("byTag: wrong argument type %T", services)
	}
	return groups, nil
}

var oddCharacter = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// byMeta groups instances by the values of some keys of their metadata. A key that ends in |int sorts as a number.
func (f functions) byMeta(keys string, services []HealthService) (map[string][]HealthService, error) {
	groups := map[string][]HealthService{}
	for _, service := range services {
		var parts []string
		for key := range strings.SplitSeq(keys, ",") {
			key, isNumber := strings.CutSuffix(key, "|int")
			value := service.ServiceMeta[key]
			f.meter.SpendItems(1 + len(key) + len(value))
			if isNumber {
				n, err := strconv.Atoi(cmp.Or(value, "0"))
				if err != nil {
					return nil, fmt.Errorf("cannot parse %v as number : %w", value, err)
				}
				value = fmt.Sprintf("%05d", n)
			}
			parts = append(parts, oddCharacter.ReplaceAllString(cmp.Or(value, "_no_"+key+"_"), "_"))
		}
		name := strings.Join(parts, "_")
		groups[name] = append(groups[name], service)
	}
	return groups, nil
}

// explode nests pairs by the slashes in their keys.
func (f functions) explode(pairs []KeyPair) (map[string]any, error) {
	root := map[string]any{}
	for _, pair := range pairs {
		if err := f.nest(root, pair.Key, pair.Value); err != nil {
			return nil, fmt.Errorf("explode: %w", err)
		}
	}
	return root, nil
}

func (f functions) explodeMap(flat map[string]any) (map[string]any, error) {
	root := map[string]any{}
	f.meter.Weigh(flat)
	for _, key := range slices.Sorted(maps.Keys(flat)) {
		if err := f.nest(root, key, clone(flat[key])); err != nil {
			return nil, fmt.Errorf("explodeMap: %w", err)
		}
	}
	return root, nil
}

func (f functions) nest(level map[string]any, key string, value any) error {
	names := strings.SplitN(key, "/", maxKeyDepth)
	f.meter.Spend(len(key))
	f.meter.SpendItems(len(names))
	for _, name := range names[:len(names)-1] {
		if level[name] == nil {
			level[name] = map[string]any{}
		}
		inner, isMap := level[name].(map[string]any)
		if !isMap {
			return fmt.Errorf("not a map: %q: %q already has value %q", key, name, level[name])
		}
		level = inner
	}
	if last := names[len(names)-1]; last != "" {
		level[last] = value
	}
	return nil
}

// clone copies the maps that a template could change later. The value must have been weighed.
func clone(value any) any {
	switch original := value.(type) {
	case map[string]any:
		copied := maps.Clone(original)
		for key, inner := range copied {
			copied[key] = clone(inner)
		}
		return copied
	case []any:
		copied := slices.Clone(original)
		for i, inner := range copied {
			copied[i] = clone(inner)
		}
		return copied
	default:
		return value
	}
}
