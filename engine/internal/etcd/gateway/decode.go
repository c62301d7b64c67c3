package gateway

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"raftarium/engine/internal/refusal"
)

// This file reads a request as protojson does, with its errors. That library is too large to link. A message is a
// struct whose tags give each field's name, and for one of a set of alternatives the name of that set.

// Transactions are walked by recursion, and a browser's stack is small. Each takes two levels of messages.
const (
	maxNestedTxns = 32
	maxDepth      = 2*maxNestedTxns + 1
)

// decoder reads the messages of one body.
type decoder struct {
	values   *json.Decoder
	isLegacy bool
}

func newDecoder(body string, isLegacy bool) *decoder {
	return &decoder{json.NewDecoder(strings.NewReader(body)), isLegacy}
}

// next fills in a pointer to a message. Its error is io.EOF at the end of the body.
func (d *decoder) next(message any) error {
	// The real gateway also cuts out a whole value first, so faults of syntax have encoding/json's words.
	var text json.RawMessage
	if err := d.values.Decode(&text); err != nil {
		return err
	}
	p := &parser{text: string(text), isLegacy: d.isLegacy}
	return p.message(reflect.ValueOf(message).Elem(), 1)
}

// parser walks a text that is known to be JSON.
type parser struct {
	text     string
	at       int
	isLegacy bool
}

// token is a bracket, a name or a simple value, as it was written.
type token struct {
	raw string
	at  int
}

const separators = " \t\r\n,:"

func (p *parser) peek() token {
	rest := strings.TrimLeft(p.text[p.at:], separators)
	length := 1
	switch rest[0] {
	case '{', '}', '[', ']':
	case '"':
		for ; rest[length] != '"'; length++ {
			if rest[length] == '\\' {
				length++
			}
		}
		length++
	default:
		length = strings.IndexAny(rest, separators+"]}")
		if length < 0 {
			length = len(rest)
		}
	}
	return token{rest[:length], len(p.text) - len(rest)}
}

func (p *parser) read() token {
	t := p.peek()
	p.at = t.at + len(t.raw)
	return t
}

// skipValue passes over the next value, and returns its text.
func (p *parser) skipValue() string {
	start := p.peek().at
	for depth := 0; ; {
		switch p.read().raw {
		case "{", "[":
			depth++
		case "}", "]":
			depth--
		}
		if depth == 0 {
			return p.text[start:p.at]
		}
	}
}

// text is the content of a string, and ok is false for any other token.
func (t token) text() (content string, ok bool) {
	if t.raw[0] != '"' {
		return "", false
	}
	if !strings.Contains(t.raw, `\`) && utf8.ValidString(t.raw) {
		return t.raw[1 : len(t.raw)-1], true
	}
	var unescaped string
	err := json.Unmarshal([]byte(t.raw), &unescaped)
	return unescaped, err == nil
}

func (p *parser) position(t token) string {
	before := p.text[:t.at]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Sprintf("(line %d:%d)", strings.Count(before, "\n")+1, column)
}

func (p *parser) errorf(t token, format string, args ...any) error {
	return fmt.Errorf("proto: %s: %s", p.position(t), fmt.Sprintf(format, args...))
}

func (p *parser) syntaxError(t token, problem string) error {
	return fmt.Errorf("proto: syntax error %s: %s", p.position(t), problem)
}

// open reads the bracket that begins a message or a list. It reports false if something else is there. The legacy
// gateway would have given that to encoding/json, to be stored in like.
func (p *parser) open(bracket string, like any) (bool, error) {
	switch t := p.peek(); {
	case t.raw == bracket:
		p.read()
		return true, nil
	case p.isLegacy:
		return false, legacyUnmarshal(p.skipValue(), like)
	default:
		return false, p.syntaxError(t, "unexpected token "+t.raw)
	}
}

func (p *parser) message(message reflect.Value, depth int) error {
	if depth > maxDepth {
		return refusal.Errorf("transactions are nested past the limit of %d levels", maxNestedTxns)
	}
	if opened, err := p.open("{", &map[string]json.RawMessage{}); !opened {
		return err
	}
	seen, hasAlternative := map[string]bool{}, false
	for name := p.read(); name.raw != "}"; name = p.read() {
		field, known := findField(message.Type(), name)
		if !known {
			p.skipValue()
			continue
		}
		if seen[field.Name] && !p.isLegacy {
			return p.errorf(name, "duplicate field %s", name.raw)
		}
		seen[field.Name] = true
		if p.peek().raw == "null" {
			p.read()
			continue
		}
		if set := field.Tag.Get("oneof"); set != "" {
			if hasAlternative && !p.isLegacy {
				return p.errorf(name, "error parsing %s, oneof %s is already set", name.raw, set)
			}
			hasAlternative = true
		}
		if err := p.value(message.FieldByIndex(field.Index), field, depth); err != nil {
			return err
		}
	}
	return nil
}

// findField takes a field's name in either spelling.
func findField(message reflect.Type, name token) (reflect.StructField, bool) {
	text, _ := name.text()
	for field := range message.Fields() {
		if own := protoName(field); text == own || text == camelCase(own) {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

func protoName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func camelCase(name string) string {
	if !strings.Contains(name, "_") {
		return name
	}
	words := strings.Split(name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

func (p *parser) value(target reflect.Value, field reflect.StructField, depth int) error {
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch {
	case target.Kind() == reflect.Struct:
		return p.message(target, depth+1)
	case target.Kind() == reflect.Slice:
		return p.list(target, field, depth)
	case p.isLegacy:
		return setLegacyScalar(target, p.skipValue())
	}
	t := p.read()
	if !utf8.ValidString(t.raw) {
		return p.syntaxError(t, "invalid UTF-8 in string")
	}
	if kind, ok := setScalar(target, t); !ok {
		return p.errorf(t, "invalid value for %s field %s: %s", kind, camelCase(protoName(field)), t.raw)
	}
	return nil
}

func (p *parser) list(list reflect.Value, field reflect.StructField, depth int) error {
	if opened, err := p.open("[", &[]json.RawMessage{}); !opened {
		return err
	}
	list.SetZero()
	for p.peek().raw != "]" {
		item, first := reflect.New(list.Type().Elem()).Elem(), p.peek()
		if err := p.value(item, field, depth); err != nil {
			return err
		}
		if !isUnknownName(item, first) {
			list.Set(reflect.Append(list, item))
		}
	}
	p.read()
	return nil
}
