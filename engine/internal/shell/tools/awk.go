package tools

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/tools/pattern"
)

const awkTerm = `\$\d{1,6}|\$NF|\$\(NF-\d{1,6}\)|NR|NF|\d+|"(?:[^"\\]|\\["\\nt])*"`

var (
	awkProgram = regexp.MustCompile(`^\s*(?:/((?:[^/\\]|\\.)*)/|(` + awkTerm + `)\s*(==|!=|<=|>=|<|>)\s*(` + awkTerm + `))?` +
		`\s*(?:\{\s*print((?:\s*(?:` + awkTerm + `|,))*)\s*;?\s*\})?\s*$`)
	awkItem = regexp.MustCompile(awkTerm + `|,`)

	errAwkProgram = errors.New(`only field printing is supported, as in '{print $1, $NF}', after an optional /pattern/ or comparison such as NR==2`)
)

// awkLine is one line of input.
type awkLine struct {
	text   string
	fields []string
	number int
}

func awk(p *shell.Process) int {
	flags := newFlags()
	separator := flags.StringP("field-separator", "F", " ", "what separates fields")
	if !parse(p, flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	if len(flags.Arg(0)) > pattern.MaxSize {
		return p.Refuse(shell.StatusUsage, "the program is over the limit of %d bytes", pattern.MaxSize)
	}
	parts := awkProgram.FindStringSubmatch(flags.Arg(0))
	if parts == nil || strings.TrimSpace(flags.Arg(0)) == "" {
		return p.Refuse(shell.StatusUsage, "%v", errAwkProgram)
	}
	left, operator, right, items := parts[2], parts[3], parts[4], awkItem.FindAllString(cmp.Or(strings.TrimSpace(parts[5]), "$0"), -1)
	wanted, patternErr := pattern.Compile(p, pattern.FromPOSIX(parts[1], true))
	split, splitErr := awkSplitter(p, *separator)
	if err := cmp.Or(patternErr, splitErr); err != nil {
		return p.Refuse(shell.StatusUsage, "%v", err)
	}
	number := 0
	return mapLines(p, flags.Args()[1:], func(text string) (string, bool) {
		number++
		line := awkLine{text, split(text), number}
		var out strings.Builder
		for _, item := range items {
			value := line.value(item)
			p.Spend(shell.ItemSteps + len(value))
			p.Hold(out.Len() + len(value))
			out.WriteString(value)
		}
		return out.String(), wanted.Matches(text) && (operator == "" || line.holds(left, operator, right))
	})
}

func awkSplitter(p *shell.Process, separator string) (func(string) []string, error) {
	if separator == " " {
		return strings.Fields, nil
	}
	if len(separator) == 1 {
		separator = regexp.QuoteMeta(separator)
	}
	between, err := pattern.Compile(p, separator)
	return func(text string) []string {
		if text == "" {
			return nil
		}
		var fields []string
		from := 0
		for match := range between.All(text) {
			fields, from = append(fields, text[from:match[0]]), match[1]
		}
		return append(fields, text[from:])
	}, err
}

func (l awkLine) holds(left, operator, right string) bool {
	order := strings.Compare(l.value(left), l.value(right))
	a, aErr := strconv.ParseFloat(strings.TrimSpace(l.value(left)), 64)
	b, bErr := strconv.ParseFloat(strings.TrimSpace(l.value(right)), 64)
	if aErr == nil && bErr == nil && left[0] != '"' && right[0] != '"' {
		order = cmp.Compare(a, b)
	}
	holds, _ := compared(order, operator)
	return holds
}

// value evaluates a term. The program's pattern has already vetted its form.
func (l awkLine) value(term string) string {
	switch {
	case term == ",":
		return " "
	case term == "NR":
		return strconv.Itoa(l.number)
	case term == "NF":
		return strconv.Itoa(len(l.fields))
	case term[0] == '"':
		return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\\`, `\`).Replace(term[1 : len(term)-1])
	case term[0] != '$':
		return term
	}
	offset, fromEnd := strings.CutPrefix(strings.Trim(term, "$()"), "NF")
	position, _ := strconv.Atoi(cmp.Or(offset, "0"))
	if fromEnd {
		position += len(l.fields)
	}
	switch {
	case position == 0:
		return l.text
	case position > 0 && position <= len(l.fields):
		return l.fields[position-1]
	default:
		return ""
	}
}
