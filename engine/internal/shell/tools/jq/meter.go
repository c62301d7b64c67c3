package jq

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/pattern"
	"raftarium/engine/internal/sim"
)

const (
	maxValueBytes = 64 << 20
	maxValueDepth = 256
	maxDigits     = 1000
	// These two hold for each input. gojq's stacks grow only by instructions, so together they bound memory.
	maxInstructions = 5_000_000
	maxMadeBytes    = 256 << 20

	// What an item, an object and a match of a regular expression take, besides their text.
	itemBytes   = 16
	objectBytes = 128
	matchBytes  = 256

	instructionSteps = 20
)

// meter counts a program's work and the size of its values. It is also the context of a run, because gojq
// asks that whether it is done before each instruction.
type meter struct {
	context.Context
	process      *shell.Process
	order        *keyOrder
	instructions int
	madeBytes    int
}

// Done counts an instruction. It never reports an end: a limit ends the command line from inside.
func (m *meter) Done() <-chan struct{} {
	const batch = 64
	m.instructions++
	if m.instructions%batch == 0 {
		m.process.Spend(batch * instructionSteps)
	}
	if m.instructions > maxInstructions {
		m.process.Stop("stopped at the limit of %d instructions for one input", maxInstructions)
	}
	return nil
}

// weigh returns about how many bytes a value would take if it shared no part with itself, and counts that
// as work. It ends the command line if the value is too large or too deep.
func (m *meter) weigh(value any) int {
	size := 0
	m.walk(value, 0, &size)
	m.process.Spend(size / 2)
	return size
}

func (m *meter) walk(value any, depth int, size *int) {
	m.checkDepth(depth)
	*size += itemBytes
	switch v := value.(type) {
	case string:
		*size += len(v)
	case json.Number:
		m.checkDigits(len(v))
	case *big.Int:
		m.checkDigits(v.BitLen() * 3 / 10)
	case []any:
		for _, item := range v {
			m.walk(item, depth+1, size)
		}
	case map[string]any:
		*size += objectBytes
		// The keys are taken in order, so that it is always the same limit that trips.
		for _, key := range m.order.keys(v) {
			*size += itemBytes + len(key)
			m.walk(v[key], depth+1, size)
		}
	}
	m.checkSize(*size)
}

func (m *meter) checkDepth(depth int) {
	if depth > maxValueDepth {
		m.process.Stop("a value is nested too deeply: the limit is %d levels", maxValueDepth)
	}
}

func (m *meter) checkDigits(digits int) {
	if digits > maxDigits {
		m.process.Stop("a number is over the limit of %d digits", maxDigits)
	}
}

func (m *meter) checkSize(bytes int) {
	if bytes > maxValueBytes {
		m.process.Stop("a value is over the limit of %d MiB", maxValueBytes>>20)
	}
}

// reserve counts memory that the program takes.
func (m *meter) reserve(bytes int) {
	m.checkSize(bytes)
	m.madeBytes += bytes
	if m.madeBytes > maxMadeBytes {
		m.process.Stop("stopped at the limit of %d MiB of values made for one input", maxMadeBytes>>20)
	}
}

// amount makes a number that the prelude has worked out safe to add up.
func amount(value any) int {
	n, _ := gojq.ToInt(value)
	return min(max(n, 0), math.MaxInt32)
}

// functions are what the prelude and the rewritten program call.
func (m *meter) functions() []gojq.CompilerOption {
	// A check passes its input on, unless it fails.
	check := func(name string, arity int, run func(input any, args []any) error) gojq.CompilerOption {
		return gojq.WithFunction(name, arity, arity, func(input any, args []any) any {
			if err := run(input, args); err != nil {
				return err
			}
			return input
		})
	}
	note := func(name string, arity int, run func(input any, args []any)) gojq.CompilerOption {
		return check(name, arity, func(input any, args []any) error {
			run(input, args)
			return nil
		})
	}
	filter := func(name string, run func(input any) any) gojq.CompilerOption {
		return gojq.WithFunction(name, 0, 0, func(input any, _ []any) any { return run(input) })
	}
	return []gojq.CompilerOption{
		note("__read", 0, func(input any, _ []any) { m.weigh(input) }),
		note("__made", 0, func(input any, _ []any) { m.reserve(m.weigh(input)) }),
		note("__spend", 1, func(_ any, args []any) { m.process.Spend(amount(args[0])) }),
		note("__reserve", 1, func(_ any, args []any) { m.reserve(amount(args[0])) }),
		note("__scanned", 0, func(input any, _ []any) {
			text, _ := input.(string)
			m.process.Spend(len(text))
		}),
		note("__stderr", 1, func(_ any, args []any) { m.process.Errorf("%s", args[0]) }),
		note("__like", 1, func(input any, args []any) { m.order.inherit(input, args) }),
		note("__like", 2, func(input any, args []any) { m.order.inherit(input, args) }),
		note("__likeAll", 1, func(input any, args []any) { m.order.inherit(input, args[0].([]any)) }),
		note("__order", 4, func(input any, args []any) { m.order.setNames(input.(map[string]any), args) }),
		check("__iterable", 0, func(input any, _ []any) error { return m.iterable(input) }),
		check("__key", 0, func(input any, _ []any) error { return m.key(input) }),
		check("__path", 0, func(input any, _ []any) error { return m.reach(nil, input, false) }),
		check("__reach", 1, func(input any, args []any) error { return m.reach(input, args[0], true) }),
		note("__search", 2, func(input any, args []any) { m.search(input, args[0], args[1]) }),
		filter("__size", func(input any) any { return m.weigh(input) }),
		filter("__keys", func(input any) any { return anys(m.order.keys(input.(map[string]any))) }),
		filter("__merge", m.merge),
		filter("__tojson", func(input any) any { return m.encode(input, style{}) }),
		filter("__fromjson", m.fromJSON),
		filter("__now", func(any) any { return float64(m.process.Task.Date(sim.Epoch).UnixMicro()) / 1e6 }),
	}
}

func anys(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}

func (m *meter) iterable(value any) error {
	switch v := value.(type) {
	case []any:
		m.reserve(2 * itemBytes * len(v))
	case map[string]any:
		m.reserve(2 * itemBytes * len(v))
	default:
		const shown = 11
		if text, ok := value.(string); ok {
			value = text[:min(len(text), 2*shown)]
		}
		text := m.encode(value, style{})
		if len(text) > shown+len("...") {
			text = text[:shown] + "..."
		}
		//nolint:staticcheck // These are jq's words.
		return fmt.Errorf("Cannot iterate over %s (%s)", gojq.TypeOf(value), text)
	}
	return nil
}

func (m *meter) key(value any) error {
	if _, isArray := value.([]any); isArray {
		return errors.New("an array is not supported as an index; use indices")
	}
	m.weigh(value)
	return nil
}

// reach checks a path. If it is to be set, it counts the items by which that would lengthen arrays.
func (m *meter) reach(value, path any, toSet bool) error {
	steps, _ := path.([]any)
	m.checkDepth(len(steps))
	for _, step := range steps {
		if err := m.key(step); err != nil {
			return err
		}
		object, _ := value.(map[string]any)
		array, _ := value.([]any)
		value = nil
		if name, ok := step.(string); ok {
			value = object[name]
		} else if at := amount(step); at < len(array) {
			value = array[at]
		} else if toSet {
			m.reserve(itemBytes * (at - len(array)))
		}
	}
	return nil
}

// search counts the work and the matches of a regular expression, by running it before gojq does.
func (m *meter) search(input, expression, flags any) {
	text, _ := input.(string)
	source, _ := expression.(string)
	letters, _ := flags.(string)
	if strings.Contains(letters, "i") {
		source = "(?i)" + source
	}
	if strings.Contains(letters, "m") {
		source = "(?s)" + source
	}
	compiled, err := pattern.Compile(m.process, source)
	if errors.Is(err, pattern.ErrSize) {
		m.process.Stop("%v", err)
	}
	if err != nil {
		return // gojq says what is wrong with it.
	}
	for range compiled.All(text) {
		m.reserve(matchBytes * (1 + compiled.Groups()))
		if !strings.Contains(letters, "g") {
			break
		}
	}
}

// merge joins the objects of one field each that rewriter.object has numbered.
func (m *meter) merge(input any) any {
	numbered := input.(map[string]any)
	merged := make(map[string]any, len(numbered))
	var keys []string
	for i := range len(numbered) {
		for key, value := range numbered[strconv.Itoa(i)].(map[string]any) {
			keys = put(merged, keys, key, value)
		}
	}
	m.order.set(merged, keys)
	return merged
}
