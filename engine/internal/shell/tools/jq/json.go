package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"raftarium/engine/internal/shell"
)

// decoder reads JSON, and notes the order of each object's keys.
type decoder struct {
	*meter
	tokens *json.Decoder
	size   int // of the value being read
}

func (m *meter) newDecoder(input io.Reader) *decoder {
	d := &decoder{meter: m, tokens: json.NewDecoder(input)}
	d.tokens.UseNumber()
	return d
}

// next returns the next value, or io.EOF if there is none.
func (d *decoder) next() (any, error) {
	d.size = 0
	return d.value(0)
}

func (d *decoder) token(depth int) (json.Token, error) {
	d.process.Spend(shell.ItemSteps)
	token, err := d.tokens.Token()
	text, _ := token.(string)
	d.size += itemBytes + len(text)
	d.checkSize(d.size)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) && depth > 0 {
		err = errors.New("Unfinished JSON term at EOF") //nolint:staticcheck // These are jq's words.
	}
	return token, err
}

func (d *decoder) value(depth int) (any, error) {
	d.checkDepth(depth)
	token, err := d.token(depth)
	if number, ok := token.(json.Number); ok {
		d.checkDigits(len(number))
	}
	if token != json.Delim('[') && token != json.Delim('{') {
		return token, err
	}
	items := []any{}
	for d.tokens.More() {
		item, err := d.value(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := d.token(depth + 1); err != nil || token == json.Delim('[') {
		return items, err
	}
	// The decoder has checked that keys and values take turns.
	d.size += objectBytes
	object := make(map[string]any, len(items)/2)
	var keys []string
	for pair := range slices.Chunk(items, 2) {
		keys = put(object, keys, pair[0].(string), pair[1])
	}
	d.order.set(object, keys)
	return object, nil
}

// parse reads a text that must be exactly one value.
func (m *meter) parse(text string) (any, error) {
	d := m.newDecoder(strings.NewReader(text))
	value, err := d.next()
	if err != nil {
		return nil, err
	}
	if _, err := d.next(); !errors.Is(err, io.EOF) {
		return nil, errors.New("Unexpected extra JSON values") //nolint:staticcheck // These are jq's words.
	}
	return value, nil
}

func (m *meter) fromJSON(input any) any {
	text, ok := input.(string)
	if !ok {
		return errors.New("only strings can be parsed")
	}
	value, err := m.parse(text)
	if err != nil {
		return fmt.Errorf("%w (while parsing '%s')", err, text)
	}
	return value
}

// style is how JSON is printed. With no indent it is all on one line.
type style struct {
	indent        string
	sorted, ascii bool
}

type encoder struct {
	*meter
	style
	out []byte
}

func (m *meter) encode(value any, how style) string {
	m.weigh(value)
	e := encoder{meter: m, style: how}
	e.value(value, 0)
	return string(e.out)
}

func (e *encoder) value(value any, depth int) {
	e.checkSize(len(e.out))
	switch v := value.(type) {
	case nil:
		e.out = append(e.out, "null"...)
	case string:
		e.text(v)
	case float64:
		e.out = append(e.out, formatFloat(v)...)
	case []any:
		e.list("[]", len(v), depth, func(i int) { e.value(v[i], depth+1) })
	case map[string]any:
		keys := e.order.keys(v)
		if e.sorted {
			keys = slices.Sorted(maps.Keys(v))
		}
		e.list("{}", len(keys), depth, func(i int) {
			e.text(keys[i])
			e.out = append(e.out, ':')
			if e.indent != "" {
				e.out = append(e.out, ' ')
			}
			e.value(v[keys[i]], depth+1)
		})
	default: // A number that has not been changed keeps its digits, so etcd's 64-bit IDs pass whole.
		e.out = fmt.Append(e.out, v)
	}
}

func (e *encoder) list(brackets string, length, depth int, item func(i int)) {
	breakLine := func(depth int) {
		if e.indent != "" && length > 0 {
			e.out = append(append(e.out, '\n'), strings.Repeat(e.indent, depth)...)
		}
	}
	e.out = append(e.out, brackets[0])
	for i := range length {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		breakLine(depth + 1)
		item(i)
	}
	breakLine(depth)
	e.out = append(e.out, brackets[1])
}

func (e *encoder) text(text string) {
	e.out = append(e.out, '"')
	for _, r := range text {
		switch at := strings.IndexRune("\"\\\b\f\n\r\t", r); {
		case at >= 0:
			e.out = append(e.out, '\\', `"\bfnrt`[at])
		case r < ' ' || r == 0x7f || r > 0x7f && e.ascii:
			for _, unit := range utf16.AppendRune(nil, r) {
				e.out = fmt.Appendf(e.out, `\u%04x`, unit)
			}
			e.checkSize(len(e.out))
		default:
			e.out = append(e.out, string(r)...)
		}
	}
	e.out = append(e.out, '"')
}

// formatFloat gives the fewest digits that read back the same, with an exponent where jq has one.
func formatFloat(number float64) string {
	if math.IsNaN(number) {
		return "null"
	}
	number = min(max(number, -math.MaxFloat64), math.MaxFloat64)
	scientific := strconv.FormatFloat(number, 'e', -1, 64)
	mantissa, power, _ := strings.Cut(scientific, "e")
	exponent, _ := strconv.Atoi(power) // They are digits.
	digits := len(strings.NewReplacer("-", "", ".", "").Replace(mantissa))
	if exponent < -4 || exponent >= digits+15 {
		return scientific
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
