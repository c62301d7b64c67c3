// Package cformat reads and applies the formats of C's printf, for the shell's printf and awk's.
package cformat

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxWidth     = 16 << 20
	maxPrecision = 1000 // of a number
)

var conversionForm = regexp.MustCompile(`(?s)^%([-+ #0]*)(\d*)(\.\d*)?[lh]*(.?)`)

// Conversion is a part of a format: one such as %-8s, or with a Verb of 0 the text between those.
type Conversion struct {
	Verb byte
	Text string

	flags     string
	width     int
	precision int // -1 if there is none
}

// Parse cuts a format into its parts, and refuses any verb that is not among those given.
func Parse(format, verbs string) (conversions []Conversion, err error) {
	for format != "" {
		if format[0] != '%' {
			text, _, _ := strings.Cut(format, "%")
			conversions, format = append(conversions, Conversion{Text: text}), format[len(text):]
			continue
		}
		parts := conversionForm.FindStringSubmatch(format)
		format = format[len(parts[0]):]
		if parts[4] == "%" {
			conversions = append(conversions, Conversion{Text: "%"})
			continue
		}
		if parts[4] == "" || !strings.Contains(verbs, parts[4]) {
			return nil, fmt.Errorf("%s is not supported; there are %%%s, with a width and a precision",
				parts[0], strings.Join(strings.Split(verbs, ""), " %"))
		}
		c := Conversion{Verb: parts[4][0], flags: parts[1], precision: -1}
		c.width, _ = strconv.Atoi(parts[2]) // None is 0, and one that overflows is the largest.
		if parts[3] != "" {
			c.precision, _ = strconv.Atoi(parts[3][1:])
		}
		if c.width > maxWidth {
			return nil, fmt.Errorf("the output would exceed %d bytes", maxWidth)
		}
		if c.precision > maxPrecision && c.Verb != 's' {
			return nil, fmt.Errorf("a precision is over the limit of %d digits", maxPrecision)
		}
		conversions = append(conversions, c)
	}
	return conversions, nil
}

// IsFloat reports whether the verb wants a number with a fraction.
func (c Conversion) IsFloat() bool { return strings.IndexByte("eEfFgG", c.Verb) >= 0 }

// String formats text, whose length is counted in bytes.
func (c Conversion) String(text string) string {
	if c.precision >= 0 {
		text = text[:min(len(text), c.precision)]
	}
	return c.pad(text, false)
}

// Integer formats a whole number. Every verb but d and i takes it as unsigned.
func (c Conversion) Integer(number int64) string {
	if c.Verb == 'd' || c.Verb == 'i' {
		return c.pad(c.apply('d', c.precision, number), c.precision < 0)
	}
	return c.pad(c.apply(cmp.Or(map[byte]byte{'u': 'd'}[c.Verb], c.Verb), c.precision, uint64(number)), c.precision < 0)
}

// Float formats a number with a fraction.
func (c Conversion) Float(number float64) string {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return c.pad(strings.ToLower(strings.TrimPrefix(fmt.Sprint(number), "+")), false)
	}
	if c.precision < 0 {
		c.precision = 6
	}
	return c.pad(c.apply(c.Verb, c.precision, number), true)
}

// apply lets package fmt do all but the width, which that limits to a million.
func (c Conversion) apply(verb byte, precision int, value any) string {
	format := "%" + strings.NewReplacer("-", "", "0", "").Replace(c.flags)
	if precision >= 0 {
		format += "." + strconv.Itoa(precision)
	}
	return fmt.Sprintf(format+string(verb), value)
}

func (c Conversion) pad(text string, isNumber bool) string {
	missing := max(c.width-len(text), 0)
	switch {
	case strings.Contains(c.flags, "-"):
		return text + strings.Repeat(" ", missing)
	case isNumber && strings.Contains(c.flags, "0"):
		digits := strings.TrimPrefix(strings.TrimLeft(text, "+- "), "0x")
		return text[:len(text)-len(digits)] + strings.Repeat("0", missing) + digits
	default:
		return strings.Repeat(" ", missing) + text
	}
}
