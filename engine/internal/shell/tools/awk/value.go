package awk

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// value is a number or a text. The zero value is that of a variable that was never set: both 0 and "".
type value struct {
	kind   kind
	text   string
	number float64
}

type kind int

const (
	// input is text from outside the program, which is compared as a number if it looks like one.
	input kind = iota
	plainText
	numeric
)

func text(s string) value    { return value{kind: plainText, text: s} }
func number(n float64) value { return value{kind: numeric, number: n} }

func truth(holds bool) value {
	if holds {
		return number(1)
	}
	return number(0)
}

var leadingNumber = regexp.MustCompile(`^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*`)

// parseNumber reads the number with which a text starts, and says whether that is all of the text.
func parseNumber(s string) (n float64, whole bool) {
	const longest = 400
	prefix := leadingNumber.FindString(s[:min(len(s), longest)])
	n, _ = strconv.ParseFloat(strings.TrimSpace(prefix), 64) // No number counts as 0.
	return n, prefix != "" && prefix == s
}

func (v value) Number() float64 {
	if v.kind == numeric {
		return v.number
	}
	n, _ := parseNumber(v.text)
	return n
}

// Int cuts off the fraction, and keeps the result in a range where every machine converts it alike.
func (v value) Int() int {
	const largest = 1 << 62
	if n := v.Number(); !math.IsNaN(n) {
		return int(min(max(n, -largest), largest))
	}
	return 0
}

func (v value) String() string {
	switch {
	case v.kind != numeric:
		return v.text
	case v.number == math.Trunc(v.number) && math.Abs(v.number) < 1e30:
		return strconv.FormatFloat(v.number+0, 'f', 0, 64)
	default:
		return strings.ToLower(strconv.FormatFloat(v.number, 'g', 6, 64))
	}
}

func (v value) isNumber() bool {
	if v.kind == input {
		_, whole := parseNumber(v.text)
		return whole || v.text == ""
	}
	return v.kind == numeric
}

func (v value) isTrue() bool {
	if v.isNumber() {
		return v.Number() != 0
	}
	return v.text != ""
}

// fromInput is a field or a line. An empty one is only text, unlike a variable that was never set.
func fromInput(s string) value {
	if s == "" {
		return text("")
	}
	return value{kind: input, text: s}
}

func compare(a, b value) int {
	if a.isNumber() && b.isNumber() {
		return cmp.Compare(a.Number(), b.Number())
	}
	return strings.Compare(a.String(), b.String())
}
