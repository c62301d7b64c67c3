package still

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The width suits a README's column.
const (
	width  = 860.0
	margin = 20.0
	inner  = width - 2*margin
)

// palette is the page's, from ui/src/views/shared/base.css. It is written out as plain rules, since
// some converters know no CSS variables.
var palette = []struct{ name, light, dark string }{
	{"page", "#f6f7f9", "#0f1218"}, {"card", "#fff", "#181c25"}, {"line", "#e1e4ea", "#2b313e"},
	{"edge", "#aab2c0", "#5a6476"}, {"ink", "#171b24", "#e7eaf0"}, {"muted", "#5d6677", "#a0a9ba"},
	{"sunken", "#eceef2", "#242a36"}, {"accent", "#2456d6", "#86a9ff"}, {"accent-soft", "#d9e4fd", "#22335c"},
	{"good", "#157347", "#66d19e"}, {"good-soft", "#e4f4ec", "#15301f"}, {"bad", "#c02b2b", "#ff9494"},
	{"bad-soft", "#fdecec", "#3c1d20"}, {"warn", "#8a5a00", "#ecc064"}, {"warn-soft", "#fdf3dc", "#372c12"},
}

// canvas is a picture that grows downwards.
type canvas struct {
	body        strings.Builder
	y           float64 // all below it is free
	description []string
}

type point struct{ x, y float64 }

// paint names colours of the palette. A tint is a fill that lets the background through.
type paint struct {
	fill, stroke, dash string
	weight             float64
	tint               bool
}

func (p paint) String() string {
	var classes []string
	if p.fill != "" {
		classes = append(classes, "f-"+p.fill)
	}
	if p.stroke != "" {
		classes = append(classes, "s-"+p.stroke)
	}
	text := `class="` + strings.Join(classes, " ") + `"`
	if p.dash != "" {
		text += ` stroke-dasharray="` + p.dash + `"`
	}
	if p.weight != 0 {
		text += ` stroke-width="` + number(p.weight) + `"`
	}
	if p.tint {
		text += ` fill-opacity=".17" stroke-opacity=".5"`
	}
	return text
}

func number(value float64) string { return strconv.FormatFloat(math.Round(value*10)/10, 'f', -1, 64) }

func (c *canvas) rect(x, y, w, h, corner float64, p paint) {
	fmt.Fprintf(&c.body, "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" rx=\"%s\" %s/>\n",
		number(x), number(y), number(w), number(h), number(corner), p)
}

func (c *canvas) circle(at point, radius float64, p paint) {
	fmt.Fprintf(&c.body, "<circle cx=\"%s\" cy=\"%s\" r=\"%s\" %s/>\n", number(at.x), number(at.y), number(radius), p)
}

func (c *canvas) line(p paint, corners ...point) {
	var pairs []string
	for _, corner := range corners {
		pairs = append(pairs, number(corner.x)+","+number(corner.y))
	}
	fmt.Fprintf(&c.body, "<polyline points=\"%s\" %s/>\n", strings.Join(pairs, " "), p)
}

func (c *canvas) cross(at point, colour string) {
	p := paint{stroke: colour, weight: 1.8}
	c.line(p, point{at.x - 3.5, at.y - 3.5}, point{at.x + 3.5, at.y + 3.5})
	c.line(p, point{at.x - 3.5, at.y + 3.5}, point{at.x + 3.5, at.y - 3.5})
}

func (c *canvas) pause(at point, colour string) {
	for _, x := range []float64{at.x - 2, at.x + 2} {
		c.line(paint{stroke: colour, weight: 1.8}, point{x, at.y - 4}, point{x, at.y + 4})
	}
}

// head is the tip of an arrow.
func (c *canvas) head(from, tip point, colour string) {
	length := max(math.Hypot(tip.x-from.x, tip.y-from.y), 1)
	dx, dy := (tip.x-from.x)/length, (tip.y-from.y)/length
	c.line(paint{fill: colour}, tip, point{tip.x - 7*dx + 3*dy, tip.y - 7*dy - 3*dx}, point{tip.x - 7*dx - 3*dy, tip.y - 7*dy + 3*dx})
}

// text is cut short if it is wider than its room.
func (c *canvas) text(x, y float64, f font, content string, room float64) {
	fmt.Fprintf(&c.body, "<text x=\"%s\" y=\"%s\" %s>%s</text>\n", number(x), number(y), f, escape(f.fit(content, room)))
}

// group gives what is drawn inside it a name, which a browser shows on hover.
func (c *canvas) group(title string, draw func()) {
	fmt.Fprintf(&c.body, "<g><title>%s</title>\n", escape(title))
	draw()
	c.body.WriteString("</g>\n")
}

// describe adds a sentence for readers who cannot see the picture.
func (c *canvas) describe(sentence string) {
	c.description = append(c.description, strings.TrimSuffix(sentence, ".")+".")
}

// note is a paragraph of small print.
func (c *canvas) note(sentence string) {
	style := font{size: 11.5, colour: "muted"}
	for _, line := range style.wrap(sentence, inner) {
		c.y += 17
		c.text(margin, c.y-4, style, line, inner)
	}
	c.describe(sentence)
}

// key is one item of a legend. Its sample is drawn around a point.
type key struct {
	meaning string
	sample  func(at point)
}

func (c *canvas) legend(keys ...key) {
	style, x := font{size: 11.5, colour: "muted"}, margin
	c.y += 16
	for _, k := range keys {
		reach := 22 + style.width(k.meaning)
		if x+reach > width-margin {
			x, c.y = margin, c.y+20
		}
		k.sample(point{x + 8, c.y})
		c.text(x+22, c.y+4, style, k.meaning, inner)
		x += reach + 12
	}
	c.y += 10
}

func (c *canvas) document(title string) []byte {
	body := c.body.String()
	var light, dark strings.Builder
	for _, colour := range palette {
		for _, property := range []string{"fill", "stroke"} {
			fmt.Fprintf(&light, ".%c-%s{%s:%s}", property[0], colour.name, property, colour.light)
			fmt.Fprintf(&dark, ".%c-%s{%s:%s}", property[0], colour.name, property, colour.dark)
		}
	}
	height := math.Ceil(c.y + 12)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]v" height="%[2]v" viewBox="0 0 %[1]v %[2]v" role="img" fill="none" stroke-linejoin="round">
<title>%[3]s</title>
<desc>%[4]s</desc>
<style>text{font-family:Inter,system-ui,sans-serif}.mono{font-family:ui-monospace,Menlo,Consolas,monospace;font-variant-ligatures:none}
%[5]s
@media (prefers-color-scheme:dark){%[6]s}</style>
<rect x=".5" y=".5" width="%[7]v" height="%[8]v" rx="10" class="f-card s-line"/>
%[9]s</svg>
`, width, height, escape(title), escape(strings.Join(c.description, " ")), &light, &dark, width-1, height-1, body)
}
