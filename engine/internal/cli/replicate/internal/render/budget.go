package render

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"raftarium/engine/internal/refusal"
)

const (
	// stepBytes is the work that any action or value counts as, however small it is.
	stepBytes = 64
	// itemBytes is the work that each item of a list or a map counts as.
	itemBytes = 16
	// maxFormatBytes bounds what a formatter might produce, which is estimated from above.
	maxFormatBytes = 16 * maxBytes
	// widestPadding is the largest width or precision that fmt takes from an argument.
	widestPadding = 1_000_000
)

// budget is what one execution has used of each limit.
type budget struct {
	turns, calls, depth, workBytes int
	// These are the deepest nesting of blocks, and of parentheses, anywhere in the template.
	deepestBlock, deepestPipeline int
}

func (b *budget) spend(bytes int) error {
	b.workBytes += bytes
	if b.workBytes > maxWorkBytes {
		return refusal.Errorf("its actions have handled %d MiB", maxWorkBytes>>20)
	}
	return nil
}

// spendOn counts a value that a function takes or returns.
func (b *budget) spendOn(value reflect.Value) error {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	switch value.Kind() {
	case reflect.String:
		if value.Len() > maxBytes {
			return errTooLarge
		}
		return b.spend(stepBytes + value.Len())
	case reflect.Slice, reflect.Map:
		return b.spend(stepBytes + itemBytes*value.Len())
	default:
		return b.spend(stepBytes)
	}
}

// turn counts one turn of a loop, whose body is so much work.
func (b *budget) turn(bodyBytes int) error {
	b.turns++
	if b.turns > maxTurns {
		return fmt.Errorf("its loops have turned %d times", maxTurns)
	}
	return b.spend(bodyBytes)
}

// enter counts a call of a named template, which makes the stack so many levels deeper.
func (b *budget) enter(levels int) error {
	b.calls++
	b.depth += levels
	switch {
	case b.calls > maxTurns:
		return fmt.Errorf("it has called templates %d times", maxTurns)
	case b.depth > maxDepth:
		return fmt.Errorf("its templates and their blocks are nested over %d deep", maxDepth)
	}
	return nil
}

// formatters replaces the built-in functions that can make far more text than they are given. fmt cannot
// be stopped on the way, so each checks its arguments first. They add to the work, but leave it to the next
// guard to fail on that: an error of theirs must come again when Render runs the template without guards.
func (b *budget) formatters() template.FuncMap {
	bounded := func(format func(...any) string) any {
		return func(args ...any) (string, error) {
			if _, err := b.measure(args); err != nil {
				return "", err
			}
			return format(args...), nil
		}
	}
	return template.FuncMap{
		"print":    bounded(fmt.Sprint),
		"println":  bounded(fmt.Sprintln),
		"html":     bounded(template.HTMLEscaper),
		"js":       bounded(template.JSEscaper),
		"urlquery": bounded(template.URLQueryEscaper),
		"printf":   b.printf,
	}
}

// extent describes the largest of a formatter's arguments.
type extent struct {
	// bytes is the length of its text.
	bytes int
	// fields is at least the number of values in it, each of which fmt pads by itself.
	fields int
}

func (b *budget) measure(args []any) (extent, error) {
	largest := extent{fields: 1}
	total := 0
	for _, arg := range args {
		text, isString := arg.(string)
		if !isString {
			text = fmt.Sprint(arg)
			fields := 1 + strings.Count(text, " ") + strings.Count(text, ":")
			largest.fields = max(largest.fields, fields)
			b.workBytes += len(text) + stepBytes*fields
		}
		largest.bytes = max(largest.bytes, len(text))
		total += len(text)
		if total > 2*maxBytes {
			return extent{}, errTooLarge
		}
	}
	return largest, nil
}

var (
	// verbPattern matches a verb of fmt with its flags, argument indexes, width and precision.
	verbPattern    = regexp.MustCompile(`(?s)%(?:[-+# 0-9.*]|\[[^\]]*\])*.?`)
	paddingPattern = regexp.MustCompile(`\d+|\*`)
)

func (b *budget) printf(format string, args ...any) (string, error) {
	largest, err := b.measure(args)
	if err != nil {
		return "", err
	}
	estimate := 0
	for _, verb := range verbPattern.FindAllString(format, -1) {
		if strings.HasSuffix(verb, "p") {
			return "", refusal.Errorf("%%p is not supported by Raftarium, since an address differs from run to run")
		}
		estimate += largest.bytes + largest.fields*paddingOf(verb)
		if estimate > maxFormatBytes {
			return "", errTooLarge
		}
		b.workBytes += stepBytes * len(verb)
	}
	return fmt.Sprintf(format, args...), nil
}

// paddingOf is at least the width and the precision of a verb together.
func paddingOf(verb string) int {
	sum := 0
	for _, digits := range paddingPattern.FindAllString(verb, -1) {
		number, err := strconv.Atoi(digits)
		if err != nil {
			number = widestPadding
		}
		sum += min(number, maxFormatBytes)
	}
	return sum
}
