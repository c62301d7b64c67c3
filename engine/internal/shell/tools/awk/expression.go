package awk

import (
	"math"
	"slices"
	"strings"

	"raftarium/engine/internal/shell"
)

// expression is parsed into functions, which are called to run it.
type expression struct {
	get func() value
	// place is set for a variable, a field or an item. It works out any index once, for both to use.
	place func() (get func() value, set func(value))
	// pattern is set for a /pattern/. By itself, that is matched against the line.
	pattern *string
	// name is set for a bare name, which may be an array's. list is set for (a, b).
	name string
	list []expression
}

// parser reads a program for one interpreter.
type parser struct {
	scanner
	*interpreter
	// printing is true where > is a redirection and not a comparison.
	printing bool
}

var keywords = strings.Fields("BEGIN END if else while for do break continue next nextfile exit delete in " +
	"print printf function func return getline")

var unsupportedVariables = strings.Fields("OFMT CONVFMT ARGV ARGC IGNORECASE FPAT FIELDWIDTHS PROCINFO")

func (p *parser) computed(get func() value) expression {
	return expression{get: func() value {
		p.Spend(operationSteps)
		return get()
	}}
}

func placed(place func() (func() value, func(value))) expression {
	return expression{place: place, get: func() value {
		get, _ := place()
		return get()
	}}
}

func (p *parser) assignable(target expression) {
	if target.place == nil {
		p.unexpected()
	}
}

func (p *parser) expression() expression {
	defer p.restore(p.depth)
	p.deepen()
	left := p.binary(0)
	switch {
	case p.accept("?"):
		yes := p.expression()
		p.expect(":")
		no := p.expression()
		return p.computed(func() value {
			if left.get().isTrue() {
				return yes.get()
			}
			return no.get()
		})
	case p.at("=", "+=", "-=", "*=", "/=", "%=", "^="):
		p.assignable(left)
		operator := strings.TrimSuffix(p.next(), "=")
		right := p.expression()
		return p.computed(func() value {
			result := right.get()
			get, set := left.place()
			if operator != "" {
				result = calculate(get(), operator, result)
			}
			set(result)
			return result
		})
	default:
		return left
	}
}

// levels are the binary operators, from the one that binds least. The empty level is concatenation.
var levels = [][]string{
	{"||"}, {"&&"}, {"in"}, {"~", "!~"}, {"<", "<=", "==", "!=", ">", ">="}, {}, {"+", "-"}, {"*", "/", "%"},
}

func (p *parser) binary(level int) expression {
	if level == len(levels) {
		return p.unary()
	}
	defer p.restore(p.depth)
	left := p.binary(level + 1)
	for {
		operator := ""
		if p.at(levels[level]...) && (!p.printing || !p.at(">")) {
			operator = p.next()
		} else if len(levels[level]) > 0 || !p.atOperand() {
			return left
		}
		p.deepen()
		if operator == "in" {
			left = p.membership(left, p.name())
			continue
		}
		if operator == "&&" || operator == "||" {
			p.acceptAll("\n")
		}
		left = p.computed(p.operation(left, operator, p.binary(level+1)))
	}
}

// atOperand reports whether something follows that can be joined to a text.
func (p *parser) atOperand() bool {
	return p.at("$", "(", "++", "--") || p.token != "" && strings.ContainsAny(p.token[:1], `"0123456789.`) || p.atName()
}

func (p *parser) atName() bool { return nameForm.MatchString(p.token) && !p.at(keywords...) }

func (p *parser) name() string {
	if !p.atName() {
		p.unexpected()
	}
	return p.next()
}

func (p *parser) operation(left expression, operator string, right expression) func() value {
	switch operator {
	case "||":
		return func() value { return truth(left.get().isTrue() || right.get().isTrue()) }
	case "&&":
		return func() value { return truth(left.get().isTrue() && right.get().isTrue()) }
	case "~", "!~":
		return func() value { return truth(p.patternOf(right).Matches(left.get().String()) == (operator == "~")) }
	case "":
		return func() value { return text(p.join([]value{left.get(), right.get()}, "")) }
	case "+", "-", "*", "/", "%":
		return func() value { return calculate(left.get(), operator, right.get()) }
	}
	wanted := map[string][]int{"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">": {1}, ">=": {0, 1}}[operator]
	return func() value {
		a, b := left.get(), right.get()
		p.Spend(min(len(a.text), len(b.text)) / 8)
		return truth(slices.Contains(wanted, compare(a, b)))
	}
}

func calculate(left value, operator string, right value) value {
	a, b := left.Number(), right.Number()
	if b == 0 && (operator == "/" || operator == "%") {
		panic(problem{error: errDivision})
	}
	switch operator {
	case "+":
		return number(a + b)
	case "-":
		return number(a - b)
	case "*":
		return number(a * b)
	case "/":
		return number(a / b)
	case "%":
		return number(math.Mod(a, b))
	default:
		return number(math.Pow(a, b))
	}
}

func (p *parser) membership(index expression, array string) expression {
	indexes := index.list
	if indexes == nil {
		indexes = []expression{index}
	}
	return p.computed(func() value {
		_, found := p.array(array)[p.key(indexes)]
		return truth(found)
	})
}

func (p *parser) unary() expression {
	defer p.restore(p.depth)
	p.deepen()
	if p.at("!", "-", "+") {
		operator, operand := p.next(), p.unary()
		if operator == "!" {
			return p.computed(func() value { return truth(!operand.get().isTrue()) })
		}
		return p.computed(func() value { return calculate(number(0), operator, operand.get()) })
	}
	base := p.stepped()
	if !p.accept("^") {
		return base
	}
	power := p.unary()
	return p.computed(func() value { return calculate(base.get(), "^", power.get()) })
}

// stepped reads an operand with any ++ or -- before or after it.
func (p *parser) stepped() expression {
	operator, before := "", p.at("++", "--")
	if before {
		operator = p.next()
	}
	operand := p.primary()
	if !before && operand.place != nil && p.at("++", "--") {
		operator = p.next()
	}
	if operator == "" {
		return operand
	}
	p.assignable(operand)
	return p.computed(func() value {
		get, set := operand.place()
		old := number(get().Number())
		changed := calculate(old, operator[:1], number(1))
		set(changed)
		if before {
			return changed
		}
		return old
	})
}

// enclosed reads expressions up to a closing bracket.
func (p *parser) enclosed(closer string) (items []expression) {
	defer func(printing bool) { p.printing = printing }(p.printing)
	p.printing = false
	if !p.at(closer) {
		items = p.list()
	}
	p.expect(closer)
	return items
}

func (p *parser) list() []expression {
	items := []expression{p.expression()}
	for p.accept(",") {
		p.acceptAll("\n")
		items = append(items, p.expression())
	}
	return items
}

func (p *parser) primary() expression {
	defer p.restore(p.depth)
	p.deepen()
	constant := func(v value) expression { return expression{get: func() value { return v }} }
	if n, isNumber := parseNumber(p.token); isNumber {
		p.next()
		return constant(number(n))
	}
	switch literal := regexpForm.FindStringSubmatch(p.rest); {
	case literal != nil:
		p.skip(len(literal[0]))
		e := expression{pattern: &literal[1]}
		compiled := p.patternOf(e)
		e.get = func() value { return truth(compiled.Matches(p.line)) }
		return e
	case len(p.token) > 1 && p.token[0] == '"':
		quoted := p.next()
		return constant(text(unescape(quoted[1 : len(quoted)-1])))
	case p.accept("$"):
		return p.fieldAt()
	case p.accept("("):
		items := p.enclosed(")")
		if len(items) == 0 {
			p.unexpected()
		}
		return expression{get: items[0].get, list: items}
	default:
		return p.named()
	}
}

func (p *parser) fieldAt() expression {
	var index expression
	if p.at("++", "--") {
		index = p.stepped()
	} else {
		index = p.primary()
	}
	return p.fieldOf(index.get)
}

func (p *parser) fieldOf(index func() value) expression {
	return placed(func() (func() value, func(value)) {
		p.Spend(operationSteps)
		at := index().Int()
		if at < 0 {
			panic(problem{error: errField})
		}
		return func() value { return p.field(at) }, func(v value) { p.setField(at, v.String()) }
	})
}

// named reads a call, an item of an array or a variable.
func (p *parser) named() expression {
	touchesBracket := strings.HasPrefix(p.rest[len(p.token):], "(")
	name := p.name()
	_, isFunction := arities[name]
	switch {
	case isFunction && p.accept("("):
		return p.computed(p.call(name, p.enclosed(")")))
	case isFunction:
		return p.computed(p.call(name, nil))
	case touchesBracket:
		refuse("the function %s is not supported", name)
	case slices.Contains(unsupportedVariables, name):
		refuse("%s is not supported", name)
	case p.accept("["):
		indexes := p.enclosed("]")
		return placed(func() (func() value, func(value)) {
			key := p.key(indexes)
			p.setItem(name, key, p.array(name)[key]) // To name an item is to make it.
			return func() value { return p.array(name)[key] }, func(v value) { p.setItem(name, key, v) }
		})
	}
	get, set := func() value { return p.variable(name) }, func(v value) { p.setVariable(name, v) }
	return expression{name: name, get: get, place: func() (func() value, func(value)) { return get, set }}
}

func (in *interpreter) values(expressions []expression) []value {
	in.Spend(shell.ItemSteps * len(expressions))
	values := make([]value, len(expressions))
	for i, e := range expressions {
		values[i] = e.get()
	}
	return values
}

func (in *interpreter) key(indexes []expression) string {
	return in.join(in.values(indexes), in.variable("SUBSEP").String())
}
