package evidence

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// maxFields is more than any line of etcd's or Consul's has.
const maxFields = 128

// field is a named part of a line. Its strings are slices of the line, so whatever is kept must be cloned.
type field struct {
	key string
	// raw is the value as the line has it, without its quotes if it is quoted.
	raw    string
	quoted bool
	// escaped says that raw is a JSON string with backslashes in it.
	escaped bool
}

func (f field) text() string {
	if !f.escaped {
		return f.raw
	}
	// Go's escapes are nearly all of JSON's, and much quicker to undo.
	quoted := `"` + f.raw + `"`
	if text, err := strconv.Unquote(quoted); err == nil {
		return text
	}
	text := f.raw
	_ = json.Unmarshal([]byte(quoted), &text) // It leaves a string that is not JSON as it was.
	return text
}

type fields []field

func (all fields) find(key string) (field, bool) {
	for i := range all {
		if all[i].key == key {
			return all[i], true
		}
	}
	return field{}, false
}

func (all fields) text(key string) string {
	f, _ := all.find(key)
	return f.text()
}

// number is 0 for anything but a whole number that JavaScript can hold.
func (all fields) number(key string) uint64 {
	text := all.text(key)
	if text == "" {
		return 0
	}
	n, err := strconv.ParseUint(text, 10, 53)
	if err != nil {
		return 0
	}
	return n
}

// duration reads "1.5s", or a bare number: hclog's JSON has nanoseconds, and zap's default has seconds with a fraction.
func (all fields) duration(key string) int64 {
	text := all.text(key)
	switch {
	case text == "":
		return 0
	case isDigit(text[len(text)-1]) && strings.Contains(text, "."):
		text += "s"
	case isDigit(text[len(text)-1]):
		text += "ns"
	}
	d, _ := time.ParseDuration(text)
	return abs(d.Microseconds())
}

// appendObject appends the members of a JSON object, and reports whether the object is whole. It looks only as deep as
// it must to find where each value ends, since encoding/json would take most of the time of reading a log.
func (all fields) appendObject(text string) (_ fields, ok bool) {
	rest, ok := strings.CutPrefix(text, "{")
	for ok && len(all) < maxFields {
		rest = skipSpaces(rest)
		if strings.HasPrefix(rest, "}") {
			return all, skipSpaces(rest[1:]) == ""
		}
		var member field
		member, rest, ok = cutMember(rest)
		if ok {
			all = append(all, member)
			rest = strings.TrimPrefix(skipSpaces(rest), ",")
		}
	}
	return all, false
}

func cutMember(text string) (member field, rest string, ok bool) {
	end, _ := endOfString(text)
	if end < 0 {
		return field{}, "", false
	}
	member.key = text[1 : end-1]
	rest, ok = strings.CutPrefix(skipSpaces(text[end:]), ":")
	if !ok {
		return field{}, "", false
	}
	rest = skipSpaces(rest)
	end, member.escaped = endOfString(rest)
	if end > 0 {
		member.raw, member.quoted = rest[1:end-1], true
		return member, rest[end:], true
	}
	end = endOfValue(rest)
	if end <= 0 {
		return field{}, "", false
	}
	member.raw = strings.TrimRight(rest[:end], " ")
	return member, rest[end:], true
}

// endOfString is the length of the quoted string that text starts with, or -1.
func endOfString(text string) (end int, escaped bool) {
	if !strings.HasPrefix(text, `"`) {
		return -1, false
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i + 1, escaped
		case '\\':
			escaped = true
			i++
		}
	}
	return -1, false
}

// endOfValue is the length of the number, list or object that text starts with, or -1.
func endOfValue(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"':
			length, _ := endOfString(text[i:])
			if length < 0 {
				return -1
			}
			i += length - 1
		case b == '[' || b == '{':
			depth++
		case depth == 0 && (b == ',' || b == '}'):
			return i
		case b == ']' || b == '}':
			depth--
		}
	}
	if depth != 0 {
		return -1
	}
	return len(text)
}

// appendPairs appends hclog's `key=value key="a value"`. Consul 1.7 does not escape quotes, so an error's own text
// could pass for more pairs. Nothing after one is read.
func (all fields) appendPairs(text string) fields {
	for len(all) < maxFields {
		length := pairKeyLength(text)
		if strings.HasPrefix(text, "backoff time=") { // It is Raft's only key with a space in it.
			length = len("backoff time")
		}
		if length == 0 {
			break
		}
		pair := field{key: text[:length]}
		text = text[length+1:]
		text, pair.quoted = strings.CutPrefix(text, `"`)
		if pair.quoted {
			pair.raw, text, _ = strings.Cut(text, `" `)
			pair.raw = strings.TrimSuffix(pair.raw, `"`)
		} else {
			pair.raw, text, _ = strings.Cut(text, " ")
		}
		all = append(all, pair)
		if pair.key == "error" {
			break
		}
	}
	return all
}

// pairKeyLength is the length of the key if text starts with "key=", and otherwise 0.
func pairKeyLength(text string) int {
	for i := range len(text) {
		switch b := text[i]; {
		case b == '=':
			return i
		case !isLetter(b) && b != '-' && b != '_':
			return 0
		}
	}
	return 0
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func skipSpaces(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// cutWord splits text at its first run of spaces or tabs.
func cutWord(text string) (word, rest string) {
	for i := range len(text) {
		if text[i] == ' ' || text[i] == '\t' {
			return text[:i], skipSpaces(text[i:])
		}
	}
	return text, ""
}

// between returns the text after the first opening, up to the next of the closing bytes or the end.
func between(text, opening, closing string) string {
	_, after, _ := strings.Cut(text, opening)
	if end := strings.IndexAny(after, closing); end >= 0 {
		return after[:end]
	}
	return after
}
