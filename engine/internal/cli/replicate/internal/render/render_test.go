package render_test

import (
	"strings"
	"testing"
	"text/template"

	"pgregory.net/rapid"

	"raftarium/engine/internal/cli/replicate/internal/render"
)

type pair struct {
	Key   string
	Flags uint64
}

var (
	pairs = []pair{{"a", 0}, {"b", 2}}
	tree  = map[string]any{"a": "1", "b": map[string]any{"c": ""}}
	ours  = map[string]render.Function{
		"ls":    render.Of(0, func(...any) (any, error) { return pairs, nil }),
		"tree":  render.Of(0, func(...any) (any, error) { return tree, nil }),
		"twice": render.Of(1, func(args ...string) (any, error) { return args[0] + args[0], nil }),
	}
	theirs = template.FuncMap{
		"ls": func() []pair { return pairs }, "tree": func() map[string]any { return tree }, "twice": func(s string) string { return s + s },
	}
)

func drawOperand(t *rapid.T, depth int) string {
	if depth > 0 && rapid.IntRange(0, 3).Draw(t, "nest") == 0 {
		return "(" + drawPipeline(t, depth-1) + ")" + rapid.SampledFrom([]string{"", "", ".b", ".b.c", ".x.y", ".Key"}).Draw(t, "fields")
	}
	return rapid.SampledFrom(strings.Fields(`. .Key .Flags .c $ $x $x.Key $y ls tree tree.b "a" "b" "" "%v<%q" 0 1 2 -1 1.5 'a' true false`)).Draw(t, "word")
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

func TestItRendersWhatTextTemplateDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			text := `{{$x := "x"}}{{$y := 2}}` + drawList(t, 2, false)
			var want strings.Builder
			refusal := template.Must(template.New("").Option("missingkey=zero").Funcs(theirs).Parse(text)).Execute(&want, nil)
			if got, err := render.Render(text, ours); (err == nil) != (refusal == nil) || err == nil && got != want.String() {
				t.Fatalf("%s\n got %q, %v\nwant %q, %v", text, got, err, want.String(), refusal)
			}
		}
	})
}

func TestLimitsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{{range 99999999999}}{{end}}`:                                          "turned 100000 times",
		`{{range 9999}}{{printf "%999d" 1}}{{end}}`:                             "over 1 MiB",
		`{{printf "` + strings.Repeat("%999999[1]d", 300) + `" 1}}`:             "over 1 MiB",
		`{{$x := printf "%999999d" 1}}{{range 99999}}{{$y := print $x}}{{end}}`: "handled 64 MiB",
		strings.Repeat("{{1}}", 501):                                            "500 actions",
	} {
		if _, err := render.Render(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: %v", text, err)
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add(`{{range $i, $p := ls}}{{if eq $i 0 1}}{{$p.Key | twice}}{{break}}{{else}}{{index tree "b" "c"}}{{end}}{{end}}`)
	f.Add(`{{with $x := slice "abc" 1 2}}{{printf "%5s" . | html}}{{$x = 0x1p2}}{{end}}{{/* */}}{{- 'a' -}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if rendered, _ := render.Render(text, ours); len(rendered) > 1<<20 {
			t.Errorf("it rendered %d bytes", len(rendered))
		}
	})
}
