package still

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"unicode"
)

const mostLines = 5

// escape makes text safe inside an SVG element. It also replaces the characters that XML forbids even as
// entities, and those that would reorder the text around them.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xfffe || r == 0xffff:
			return unicode.ReplacementChar
		}
		return r
	}, text))
}

type font struct {
	size               float64
	colour, anchor     string
	bold, mono, struck bool
}

func (f font) String() string {
	class := "f-" + cmp.Or(f.colour, "ink")
	if f.mono {
		class += " mono"
	}
	text := `class="` + class + `" font-size="` + number(f.size) + `"`
	if f.anchor != "" {
		text += ` text-anchor="` + f.anchor + `"`
	}
	if f.bold {
		text += ` font-weight="600"`
	}
	if f.struck {
		text += ` text-decoration="line-through"`
	}
	return text
}

// advance errs on the wide side, since the reader's font is unknown.
func (f font) advance(r rune) float64 {
	share := 0.6
	switch {
	case r >= 0x2e80:
		share = 1.15
	case r >= 0x2190:
		share = 0.95
	case f.mono:
		return 0.61 * f.size
	case strings.ContainsRune("iljtfr .,:;'·()/-", r):
		share = 0.34
	case strings.ContainsRune("mwMW@%…", r):
		share = 0.95
	case unicode.IsUpper(r):
		share = 0.72
	}
	if f.bold {
		share *= 1.06
	}
	return share * f.size
}

func (f font) width(text string) (sum float64) {
	for _, r := range text {
		sum += f.advance(r)
	}
	return sum
}

func (f font) fit(text string, room float64) string {
	if f.width(text) <= room+0.01 {
		return text
	}
	room -= f.advance('…')
	for at, r := range text {
		room -= f.advance(r)
		if room < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// fitName keeps both ends, since the names of a cluster's members tend to differ in their last letters.
func (f font) fitName(name string, room float64) string {
	letters := []rune(name)
	if f.width(name) <= room || len(letters) < 6 {
		return name
	}
	end := string(letters[len(letters)-4:])
	return f.fit(name, room-f.width(end)) + end
}

func (f font) wrap(text string, room float64) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && (len(lines) == mostLines || f.width(lines[last]+" "+word) <= room) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i, line := range lines {
		lines[i] = f.fit(line, room)
	}
	return lines
}

func clock(microseconds int64) string {
	return fmt.Sprintf("%d.%03d s", microseconds/1e6, microseconds/1e3%1e3)
}

func duration(microseconds int64) string {
	if microseconds >= 1e6 {
		return number(float64(microseconds)/1e6) + " s"
	}
	return number(float64(microseconds)/1e3) + " ms"
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func listOf(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
