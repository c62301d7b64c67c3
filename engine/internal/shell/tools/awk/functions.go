package awk

import (
	"math"
	"strconv"
	"strings"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/tools/cformat"
)

// arities are the fewest and the most arguments of each function.
var arities = map[string][2]int{
	"length": {0, 1}, "substr": {2, 3}, "index": {2, 2}, "split": {2, 3}, "sub": {2, 3}, "gsub": {2, 3}, "match": {2, 2},
	"sprintf": {1, math.MaxInt}, "tolower": {1, 1}, "toupper": {1, 1}, "int": {1, 1}, "sqrt": {1, 1}, "fflush": {0, 1},
}

func (p *parser) call(name string, args []expression) func() value {
	if len(args) < arities[name][0] || len(args) > arities[name][1] {
		refuse("wrong number of arguments in a call of %s", name)
	}
	line := p.fieldOf(func() value { return number(0) })
	switch name {
	case "length":
		subject := append(args, line)[0]
		return func() value {
			if array, isArray := p.arrays[subject.name]; isArray {
				return number(float64(len(array)))
			}
			return number(float64(len(subject.get().String())))
		}
	case "split":
		if args[1].name == "" {
			refuse("the second argument of split must be an array")
		}
		return func() value { return p.splitInto(args[0].get().String(), args[1].name, args[2:]) }
	case "sub", "gsub":
		target := append(args, line)[2]
		p.assignable(target)
		return func() value { return p.substitute(args[0], args[1].get().String(), target, name == "gsub") }
	case "match":
		return func() value { return p.match(args[0].get().String(), args[1]) }
	default:
		return func() value { return p.apply(name, p.values(args)) }
	}
}

// apply carries out the functions that need only their arguments' values.
func (in *interpreter) apply(name string, args []value) value {
	if name == "fflush" {
		return number(0)
	}
	subject := args[0].String()
	switch name {
	case "int":
		return number(math.Trunc(args[0].Number()))
	case "sqrt":
		return number(math.Sqrt(args[0].Number()))
	case "sprintf":
		return text(in.format(args))
	case "substr":
		from, end := args[1].Int(), len(subject)+1
		if len(args) == 3 {
			end = min(end, from+min(args[2].Int(), math.MaxInt32))
		}
		from = min(max(from, 1), len(subject)+1)
		in.Spend(max(end-from, 0) / 8)
		return text(strings.Clone(subject[from-1 : max(end, from)-1])) // A slice would keep all of the text in memory.
	}
	in.Spend(len(subject))
	switch name {
	case "index":
		return number(float64(strings.Index(subject, args[1].String()) + 1))
	case "tolower":
		return text(strings.ToLower(subject))
	default:
		return text(strings.ToUpper(subject))
	}
}

func (in *interpreter) splitInto(subject, array string, separator []expression) value {
	var parts []string
	switch {
	case len(separator) == 0:
		parts = in.split(subject, in.variable("FS").String())
	case separator[0].pattern != nil:
		parts = in.split(subject, "("+*separator[0].pattern+")")
	default:
		parts = in.split(subject, separator[0].get().String())
	}
	in.clearArray(array)
	for i, part := range parts {
		in.setItem(array, strconv.Itoa(i+1), fromInput(part))
	}
	return number(float64(len(parts)))
}

func (in *interpreter) match(subject string, wanted expression) value {
	start, length := 0, -1
	for found := range in.patternOf(wanted).All(subject) {
		start, length = found[0]+1, found[1]-found[0]
		break
	}
	in.setVariable("RSTART", number(float64(start)))
	in.setVariable("RLENGTH", number(float64(length)))
	return number(float64(start))
}

func (in *interpreter) substitute(wanted expression, replacement string, target expression, all bool) value {
	get, set := target.place()
	subject := get().String()
	var out strings.Builder
	count, copied := 0, 0
	for found := range in.patternOf(wanted).All(subject) {
		out.WriteString(subject[copied:found[0]])
		for i := 0; i < len(replacement); i++ {
			piece := replacement[i : i+1]
			if piece == "&" {
				piece = subject[found[0]:found[1]]
			} else if strings.HasPrefix(replacement[i:], `\&`) || strings.HasPrefix(replacement[i:], `\\`) {
				i++
				piece = replacement[i : i+1]
			}
			in.grow(&out, piece)
		}
		count, copied = count+1, found[1]
		if !all {
			break
		}
	}
	if count > 0 {
		set(text(out.String() + subject[copied:]))
	}
	return number(float64(count))
}

func (in *interpreter) format(args []value) string {
	in.Spend(shell.ItemSteps * len(args[0].text))
	conversions, err := cformat.Parse(args[0].String(), "scdiuoxXeEfFgG")
	if err != nil {
		refuse("%v", err)
	}
	var out strings.Builder
	for _, c := range conversions {
		if c.Verb == 0 {
			in.grow(&out, c.Text)
			continue
		}
		args = args[1:]
		if len(args) == 0 {
			panic(problem{error: errFormat})
		}
		in.grow(&out, convert(c, args[0]))
	}
	return out.String()
}

func convert(c cformat.Conversion, arg value) string {
	switch n := arg.Number(); {
	case c.Verb == 'c' && arg.isNumber():
		return c.String(string([]byte{byte(arg.Int())}))
	case c.Verb == 'c':
		return c.String(arg.text[:min(1, len(arg.text))])
	case c.Verb == 's':
		return c.String(arg.String())
	case c.IsFloat():
		return c.Float(n)
	case n >= 1<<62 && n < 1<<64 && c.Verb != 'd' && c.Verb != 'i':
		return c.Integer(int64(uint64(n)))
	default:
		return c.Integer(int64(arg.Int()))
	}
}
