package config

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// decoder holds a parsed file against the shapes of its keys, and words each mistake as Consul does.
type decoder struct {
	mismatches, unknownKeys []string
	// panicked is set by a block that is repeated where Consul expects one.
	panicked Panic
}

func decode(document map[string]any) (settings, error) {
	var d decoder
	decoded := settings{}
	d.fields("", agentShape, document, decoded, "")
	switch {
	case d.panicked != "":
		return nil, d.panicked
	case len(d.mismatches) > 0:
		slices.Sort(d.mismatches)
		return nil, fmt.Errorf("%d error(s) decoding:\n\n* %s", len(d.mismatches), strings.Join(d.mismatches, "\n* "))
	}
	return decoded, listErrors(d.unknownKeys)
}

func (d *decoder) mismatch(format string, args ...any) {
	d.mismatches = append(d.mismatches, fmt.Sprintf(format, args...))
}

// fields puts the keys of a section or a record into settings, each after a prefix. Their case does not matter.
func (d *decoder) fields(name string, of *shape, value any, into settings, prefix string) {
	given, isMap := value.(map[string]any)
	if !isMap {
		d.mismatch("'%s' expected a map, got '%s'", name, reflect.ValueOf(value).Kind())
		return
	}
	if name != "" {
		name += "."
	}
	var unknown []string
	for _, spelling := range sortedKeys(given) {
		key := strings.ToLower(spelling)
		key = cmp.Or(aliases[key], key)
		field := of.fields[key]
		if field == nil {
			unknown = append(unknown, "invalid config key "+name+spelling)
			continue
		}
		switch content := d.unwrap(name+key, field, given[spelling]); {
		case content == nil:
		case field.kind == sectionKind:
			d.fields(name+key, field, content, into, prefix+key+".")
		default:
			into[prefix+key] = d.value(name+key, field, content)
		}
	}
	d.unknownKeys = append(d.unknownKeys, unknown...)
}

var subscript = regexp.MustCompile(`\[\d+\]`)

// unwrap takes a block out of the list that HCL puts each in, unless the key is for a list of blocks.
func (d *decoder) unwrap(name string, of *shape, value any) any {
	list, isList := value.([]any)
	if blocks, isBlocks := value.([]map[string]any); isBlocks {
		isList = true
		for _, block := range blocks {
			list = append(list, block)
		}
	}
	if !isList {
		return value
	}
	if len(list) == 0 {
		return nil
	}
	_, isBlock := list[0].(map[string]any)
	if !isBlock || of.kind == opaqueKind || of.kind == listKind && of.element.kind == recordKind {
		return list
	}
	if len(list) > 1 {
		const format = "%s: []map[string]interface{} with more than one element not supported: %s"
		d.panicked = Panic(fmt.Sprintf(format, subscript.ReplaceAllString(name, ""), value))
	}
	return list[0]
}

func (d *decoder) value(name string, of *shape, value any) any {
	if value == nil {
		return nil
	}
	switch of.kind {
	case recordKind:
		whole := settings{}
		d.fields(name, of, value, whole, "")
		return whole
	case listKind:
		return d.list(name, of.element, value)
	case dictionaryKind:
		return d.dictionary(name, of.element, value)
	case booleanKind:
		return scalar[bool](d, name, "bool", value)
	case integerKind, unsignedKind:
		return d.number(name, of.kind, value)
	case opaqueKind:
		return true // It is enough to know that the key is set.
	default:
		return scalar[string](d, name, "string", value)
	}
}

func scalar[T any](d *decoder, name, typeName string, value any) T {
	typed, isRight := value.(T)
	if !isRight {
		d.mismatch("'%s' expected type '%s', got unconvertible type '%T'", name, typeName, value)
	}
	return typed
}

// number drops a fraction, as Consul does.
func (d *decoder) number(name string, of kind, value any) int {
	typeName, verb := "int", "%d"
	if of == unsignedKind {
		typeName = "uint"
	}
	var whole int
	if float, isFloat := value.(float64); isFloat {
		// Converting a float that is out of range differs between processors.
		whole, verb = int(max(min(float, 1<<62), -1<<62)), "%f"
	} else {
		whole = scalar[int](d, name, typeName, value)
	}
	if of == unsignedKind && whole < 0 {
		d.mismatch("cannot parse '%s', "+verb+" overflows uint", name, value)
	}
	return whole
}

func (d *decoder) list(name string, element *shape, value any) (list []any) {
	given, isList := value.([]any)
	if !isList {
		d.mismatch("'%s': source data must be an array or slice, got %s", name, reflect.ValueOf(value).Kind())
	}
	for i, item := range given {
		list = append(list, d.value(fmt.Sprintf("%s[%d]", name, i), element, item))
	}
	return list
}

func (d *decoder) dictionary(name string, element *shape, value any) map[string]any {
	given, isMap := value.(map[string]any)
	if !isMap {
		d.mismatch("'%s' expected a map, got '%s'", name, reflect.ValueOf(value).Kind())
	}
	entries := map[string]any{}
	for _, key := range sortedKeys(given) {
		entries[key] = d.value(name+"["+key+"]", element, d.unwrap(name+"."+key, element, given[key]))
	}
	return entries
}
