package render

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"text/template"
)

// Of makes a Function of one that takes so many arguments of one type.
func Of[Arg any](count int, call func(args ...Arg) (any, error)) Function {
	return func(args []any) (any, error) {
		if len(args) != count {
			return nil, fmt.Errorf("wrong number of args: want %d got %d", count, len(args))
		}
		typed := make([]Arg, count)
		for i, arg := range args {
			var fits bool
			if typed[i], fits = arg.(Arg); !fits && (arg != nil || reflect.TypeFor[Arg]().Kind() == reflect.String) {
				return nil, fmt.Errorf("wrong type for value; expected %v; got %T", reflect.TypeFor[Arg](), arg)
			}
		}
		return call(typed...)
	}
}

func builtins() map[string]Function {
	all := map[string]Function{
		"not": Of(1, func(args ...any) (any, error) { return !isTrue(args[0]), nil }),
		"len": Of(1, length), "index": index, "slice": slice, "printf": printf, "eq": equalsAny,
		"ne": Of(2, func(args ...any) (any, error) {
			same, err := equal(args[0], args[1])
			return !same, err
		}),
	}
	for name, orders := range map[string][]int{"lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}} {
		all[name] = Of(2, func(args ...any) (any, error) {
			order, err := compare(args[0], args[1])
			return slices.Contains(orders, order), err
		})
	}
	for name, join := range map[string]func(...any) string{
		"print": fmt.Sprint, "println": fmt.Sprintln, "html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	} {
		all[name] = func(args []any) (any, error) {
			if weightOfAll(args) > 2*maxBytes {
				return nil, errTooLarge
			}
			return join(args...), nil
		}
	}
	return all
}

func weightOfAll(values []any) (sum int) {
	for _, value := range values {
		sum += weight(value)
	}
	return sum
}

// greedyVerb has a width of five digits or from an argument, or names the argument that it takes.
var greedyVerb = regexp.MustCompile(`%[-+# 0-9.]*(\d{5}|[*\[])`)

func printf(args []any) (any, error) {
	format, isText := append(args, nil)[0].(string)
	if !isText {
		return nil, errors.New("its first argument must be a string")
	}
	// Each could make a megabyte, and fmt cannot be stopped on the way.
	if len(greedyVerb.FindAllStringIndex(format, 17)) > 16 || weightOfAll(args) > 2*maxBytes || len(format) > maxBytes/256 {
		return nil, errTooLarge
	}
	return fmt.Sprintf(format, args[1:]...), nil
}

func isTrue(value any) bool {
	truth, _ := template.IsTrue(value) // every value here has one
	return truth
}

func wholeNumber(value any) (n int, whole bool) {
	switch v := reflect.ValueOf(value); {
	case value != nil && v.CanInt():
		return int(v.Int()), true
	case value != nil && v.CanUint():
		return int(min(v.Uint(), math.MaxInt64)), true
	default:
		return 0, false
	}
}

func length(args ...any) (any, error) {
	if v := reflect.ValueOf(args[0]); slices.Contains([]reflect.Kind{reflect.String, reflect.Slice, reflect.Map}, v.Kind()) {
		return v.Len(), nil
	}
	return nil, fmt.Errorf("len of type %T", args[0])
}

func isSequence(v reflect.Value) bool { return v.Kind() == reflect.String || v.Kind() == reflect.Slice }

func index(args []any) (any, error) {
	if len(args) == 0 || args[0] == nil {
		return nil, errors.New("index of untyped nil")
	}
	value := args[0]
	for _, key := range args[1:] {
		entries, isMap := value.(map[string]any)
		name, named := key.(string)
		at, whole := wholeNumber(key)
		switch v := reflect.ValueOf(value); {
		case isMap && named:
			value = entries[name]
		case !isSequence(v) || !whole:
			return nil, fmt.Errorf("can't index item of type %T with %T", value, key)
		case at < 0 || at >= v.Len():
			return nil, fmt.Errorf("index out of range: %d", at)
		default:
			value = v.Index(at).Interface()
		}
	}
	return value, nil
}

func slice(args []any) (any, error) {
	if len(args) == 0 || len(args) > 3 || !isSequence(reflect.ValueOf(args[0])) {
		return nil, errors.New("it takes a string or a list, and up to two indexes")
	}
	v := reflect.ValueOf(args[0])
	ends := []int{0, v.Len()}
	for i, end := range args[1:] {
		var whole bool
		if ends[i], whole = wholeNumber(end); !whole {
			return nil, fmt.Errorf("cannot index slice/array with type %T", end)
		}
	}
	if ends[0] < 0 || ends[0] > ends[1] || ends[1] > v.Len() {
		return nil, fmt.Errorf("index out of range: %d:%d", ends[0], ends[1])
	}
	return v.Slice(ends[0], ends[1]).Interface(), nil
}

var errIncomparable = errors.New("incompatible types for comparison")

func equalsAny(args []any) (any, error) {
	if len(args) < 2 {
		return nil, errors.New("missing argument for comparison")
	}
	for _, other := range args[1:] {
		if same, err := equal(args[0], other); same || err != nil {
			return same, err
		}
	}
	return false, nil
}

func equal(a, b any) (bool, error) {
	if a == nil || b == nil {
		return a == nil && b == nil, nil
	}
	if kind := reflect.TypeOf(a); kind == reflect.TypeOf(b) && kind.Comparable() {
		return a == b, nil
	}
	order, err := compare(a, b)
	return order == 0, err
}

func compare(a, b any) (int, error) {
	x, xWhole := wholeNumber(a)
	y, yWhole := wholeNumber(b)
	switch v, w := reflect.ValueOf(a), reflect.ValueOf(b); {
	case xWhole && yWhole && v.CanUint() && w.CanUint():
		return cmp.Compare(v.Uint(), w.Uint()), nil
	case xWhole && yWhole:
		return cmp.Compare(x, y), nil
	case v.Kind() == reflect.String && w.Kind() == reflect.String:
		return cmp.Compare(v.String(), w.String()), nil
	case v.Kind() == reflect.Float64 && w.Kind() == reflect.Float64:
		return cmp.Compare(v.Float(), w.Float()), nil
	default:
		return 0, errIncomparable
	}
}
