package library

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell/pattern"
)

func base64Encoder(encoding *base64.Encoding) any {
	return func(text string) string { return encoding.EncodeToString([]byte(text)) }
}

func base64Decoder(name string, encoding *base64.Encoding) any {
	return parser(name, func(text string) (string, error) {
		decoded, err := encoding.DecodeString(text)
		return string(decoded), err
	})
}

func sha256Hex(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func split(separator, text string) []string {
	text = strings.TrimSpace(text)
	if text == "" {
		return []string{}
	}
	return strings.Split(text, separator)
}

func (f functions) join(separator string, parts []string) string {
	length := len(separator) * max(len(parts)-1, 0)
	for _, part := range parts {
		length += len(part)
	}
	f.meter.Reserve(length)
	return strings.Join(parts, separator)
}

// indent leaves empty lines empty.
func (f functions) indent(spaces int, text string) (string, error) {
	if spaces < 0 {
		return "", errors.New("indent value must be a positive integer")
	}
	f.meter.Reserve(spaces)
	var indented strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			f.meter.Reserve(indented.Len() + spaces)
			indented.WriteString(strings.Repeat(" ", spaces))
		}
		indented.WriteString(line)
	}
	return indented.String(), nil
}

func (f functions) replaceAll(old, replacement, text string) string {
	f.meter.Reserve(len(text) + strings.Count(text, old)*(len(replacement)-len(old)))
	return strings.ReplaceAll(text, old, replacement)
}

func (f functions) compile(expression string) (*pattern.Pattern, error) {
	compiled, err := pattern.Compile(f.meter, expression)
	if errors.Is(err, pattern.ErrSize) {
		err = refusal.Mark(err)
	}
	return compiled, err
}

func (f functions) regexMatch(expression, text string) (bool, error) {
	compiled, err := f.compile(expression)
	if err != nil {
		return false, err
	}
	return compiled.Matches(text), nil
}

func (f functions) regexReplaceAll(expression, replacement, text string) (string, error) {
	compiled, err := f.compile(expression)
	if err != nil {
		return "", err
	}
	// The counted pattern finds the matches, and this one fills in $1 and its kin.
	expander := regexp.MustCompile(expression)
	references := strings.Count(replacement, "$")
	var result []byte
	copied := 0
	for match := range compiled.All(text) {
		f.meter.Spend(len(replacement) + references*(match[1]-match[0]+compiled.Groups()))
		result = append(result, text[copied:match[0]]...)
		result = expander.ExpandString(result, replacement, text, match)
		f.meter.Reserve(len(result))
		copied = match[1]
	}
	return string(result) + text[copied:], nil
}
