package render_test

import (
	"fmt"
	"strings"
	"testing"
	"text/template"

	"pgregory.net/rapid"

	"raftarium/engine/internal/cli/replicate/internal/render"
	"raftarium/engine/internal/refusal"
)

type pair struct {
	Key   string
	Flags uint64
}

var (
	pairs     = []pair{{"a", 0}, {"b", 2}}
	tree      = map[string]any{"a": "1", "b": map[string]any{"c": ""}}
	functions = template.FuncMap{
		"ls":    func() []pair { return pairs },
		"tree":  func() map[string]any { return tree },
		"twice": func(s string) string { return s + s },
		"many":  func() []pair { return make([]pair, 1000) },
	}
	options = render.Options{Functions: func(render.Meter) template.FuncMap { return functions }}
)

func drawOperand(t *rapid.T, depth int) string {
	if depth > 0 && rapid.IntRange(0, 3).Draw(t, "nest") == 0 {
		return "(" + drawPipeline(t, depth-1) + ")" + rapid.SampledFrom([]string{"", "", ".b", ".b.c", ".x.y", ".Key"}).Draw(t, "fields")
	}
	return rapid.SampledFrom(strings.Fields(`. .Key .Flags .c $ $x $x.Key $y ls tree tree.b "a" "b" "" "%v<%q" 0 1 2 -1 1.5 'a' true false nil`)).Draw(t, "word")
}

func drawPipeline(t *rapid.T, depth int) string {
	text := drawOperand(t, depth)
	for range rapid.IntRange(0, 2).Draw(t, "calls") {
		call := rapid.SampledFrom(strings.Fields("and or not len index slice eq ne lt le gt ge print println printf html js urlquery twice")).Draw(t, "function")
		for range rapid.IntRange(0, 2).Draw(t, "arguments") {
			call += " " + drawOperand(t, depth)
		}
		text += " | " + call
	}
	return text
}

func drawList(t *rapid.T, depth int, looping bool) (text string) {
	for range rapid.IntRange(1, 2).Draw(t, "actions") {
		opening := rapid.SampledFrom([]string{"", "", "$x = ", "$y := ", "if ", "with ", "with $x := ", "range ", "range $y := ", "range $x, $y := ", "range $x, $y = ", "break", "continue"}).Draw(t, "action")
		switch loops := strings.HasPrefix(opening, "range"); {
		case opening == "break" || opening == "continue":
			if looping {
				text += "{{" + opening + "}}"
			}
		case !loops && !strings.HasPrefix(opening, "if") && !strings.HasPrefix(opening, "with"):
			text += "{{" + opening + drawPipeline(t, 1) + "}},"
		case depth > 0:
			text += "{{" + opening + drawPipeline(t, 0) + "}}" + drawList(t, depth-1, looping || loops) + "{{else}}" + drawList(t, depth-1, false) + "{{end}}"
		}
	}
	return text
}

// The guards must change neither what a template renders nor the text of its error.
func TestItRendersWhatTextTemplateDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			const variables = `{{$x := "x"}}{{$y := 2}}`
			text := `{{define "inner"}}` + variables + drawList(t, 1, false) + `{{end}}` + variables + drawList(t, 2, false) +
				`{{template "inner" ` + drawPipeline(t, 0) + `}}`
			var want strings.Builder
			plain := template.Must(template.New("").Option("missingkey=zero").Funcs(functions).Parse(text))
			if err := plain.Execute(&want, nil); err != nil {
				want.Reset()
				want.WriteString("execute: " + err.Error())
			}
			got, err := render.Render(text, options)
			if err != nil {
				got = err.Error()
			}
			if got != want.String() {
				t.Fatalf("%s\n got %q\nwant %q", text, got, want.String())
			}
		}
	})
}

func TestATemplateMayCallItself(t *testing.T) {
	const text = `{{define "down"}}{{if .}}{{len .}} {{template "down" slice . 1}}{{end}}{{end}}` +
		`{{range 200}}{{template "down" "abc"}}{{end}}`
	got, err := render.Render(text, render.Options{})
	if err != nil || got != strings.Repeat("3 2 1 ", 200) {
		t.Errorf("got %.50q, %v", got, err)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	const long = `{{$x := printf "%999999d" 1}}`
	nested := func(opening, body string, depth int) string {
		return strings.Repeat(opening, depth) + body + strings.Repeat("{{end}}", depth)
	}
	doubling := `{{define "a"}}{{with .}}{{template "a" slice . 1}}{{template "a" slice . 1}}{{end}}{{end}}`
	for _, test := range []struct{ text, want string }{
		{`{{range 99999999999}}{{end}}`, `:1:8: executing "" at <99999999999>: its loops have turned 100000 times`},
		{`{{range 99999999999}}{{continue}}{{end}}`, "turned 100000 times"},
		{nested("{{range 9}}", "", 249), "turned 100000 times"},
		{`{{range 9999}}{{printf "%999d" 1}}{{end}}`, "over 1 MiB"},
		{`{{range 9999}}` + strings.Repeat("a", 999) + `{{end}}`, "over 1 MiB"},
		{`{{$x := "a"}}{{range 99}}{{$x = twice $x}}{{end}}`, "at <$x = twice $x>: the result is over 1 MiB"},
		{`{{printf "` + strings.Repeat("%999999[1]d", 300) + `" 1}}`, "over 1 MiB"},
		{`{{printf "%999999v" many}}`, "over 1 MiB"},
		{`{{print` + strings.Repeat(" many", 999) + `}}`, "over 1 MiB"},
		{long + `{{range 99999}}{{$y := print $x}}{{end}}`, "handled 64 MiB"},
		{long + `{{range 99999}}{{if eq $x $x}}{{end}}{{end}}`, "handled 64 MiB"},
		{long + `{{range 99999}}{{if $x | index tree}}{{end}}{{end}}`, "handled 64 MiB"},
		{`{{range 99999}}{{if 1` + strings.Repeat("|not", 999) + `}}{{end}}{{end}}`, "handled 64 MiB"},
		{`{{range 99999}}{{if $` + strings.Repeat(".a", 9999) + `}}{{end}}{{end}}`, "handled 64 MiB"},
		{`{{range 99999}}{{$y := printf "%.0v" many}}{{end}}{{range 99999999999}}{{end}}`, "handled 64 MiB"},
		{`{{template ""}}`, `at <{{template ""}}>: its templates and their blocks are nested over 100 deep`},
		{nested("{{range 1}}", `{{template ""}}`, 98), "nested over 100 deep"},
		{doubling + `{{template "a" printf "%40d" 1}}`, "called templates 100000 times"},
		{strings.Repeat("{{1}}", 501), "500 actions"},
		{`{{printf "%p" ls}}`, "%p is not supported"},
	} {
		t.Run(fmt.Sprintf("%.60s", test.text), func(t *testing.T) {
			_, err := render.Render(test.text, options)
			if !refusal.Is(err) || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %.300v", err)
			}
		})
	}
}

// The deepest templates that are allowed must fit the JavaScript stack. To run this test on it:
// GOOS=js GOARCH=wasm go test -exec "node $(go env GOROOT)/lib/wasm/wasm_exec_node.js" .
func TestTheDeepestTemplatesRender(t *testing.T) {
	parentheses := "{{" + strings.Repeat("print (", 199) + "1" + strings.Repeat(")", 199) + "}}"
	loops := strings.Repeat("{{range 1}}", 240) + parentheses + strings.Repeat("{{end}}", 240)
	for _, text := range []string{
		"{{if 0}}" + strings.Repeat("{{else if 0}}", 490) + "{{else}}" + parentheses + "{{end}}",
		`{{define "a"}}{{range 1}}{{if $}}{{template "a" slice $ 1}}{{else}}` + loops + `{{end}}{{end}}{{end}}` +
			`{{template "a" printf "%33d" 1}}`,
	} {
		if got, err := render.Render(text, render.Options{}); got != "1" {
			t.Errorf("%.50s: got %q, %.300v", text, got, err)
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add(`{{range $i, $p := ls}}{{if eq $i 0 1}}{{$p.Key | twice}}{{break}}{{else}}{{index tree "b" "c"}}{{end}}{{end}}`)
	f.Add(`{{with $x := slice "abc" 1 2}}{{printf "%5s" . | html}}{{$x = 0x1p2}}{{end}}{{/* */}}{{- 'a' -}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if rendered, _ := render.Render(text, options); len(rendered) > 1<<20 {
			t.Errorf("it rendered %d bytes", len(rendered))
		}
	})
}
