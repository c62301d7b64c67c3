package awk

import (
	"io"
	"maps"
	"slices"

	"raftarium/engine/internal/shell"
)

// flow is what a statement asks to happen after it.
type flow int

const (
	goOn flow = iota
	leaveLoop
	nextTurn
	nextLine
	exit
)

type statement func() flow

// program is the actions of BEGIN, of each line and of END.
type program struct{ begin, main, end []statement }

func sequence(statements []statement) flow {
	for _, s := range statements {
		if after := s(); after != goOn {
			return after
		}
	}
	return goOn
}

func (p *parser) program() (parsed program) {
	p.skip(0)
	for p.acceptAll("\n", ";"); p.token != ""; p.acceptAll("\n", ";") {
		switch {
		case p.accept("BEGIN"):
			parsed.begin = append(parsed.begin, p.block())
		case p.accept("END"):
			parsed.end = append(parsed.end, p.block())
		case p.at("{"):
			parsed.main = append(parsed.main, p.block())
		default:
			parsed.main = append(parsed.main, p.rule())
		}
	}
	return parsed
}

// rule reads a condition, or a range of two, and its action.
func (p *parser) rule() statement {
	conditions := p.list()
	action := p.printer("print", nil, nil, false)
	if p.at("{") {
		action = p.block()
	} else if !p.at("\n", ";", "") {
		p.unexpected()
	}
	if len(conditions) > 2 {
		refuse("syntax error: a range has two ends")
	}
	inRange := false
	return func() flow {
		p.Spend(operationSteps)
		if !inRange && !conditions[0].get().isTrue() {
			return goOn
		}
		inRange = len(conditions) == 2 && !conditions[1].get().isTrue()
		return action()
	}
}

func (p *parser) block() statement {
	p.expect("{")
	var statements []statement
	for p.acceptAll("\n", ";"); !p.accept("}"); p.acceptAll("\n", ";") {
		statements = append(statements, p.statement())
	}
	return func() flow {
		p.Spend(operationSteps * (1 + len(statements)))
		return sequence(statements)
	}
}

func (p *parser) statement() statement {
	defer p.restore(p.depth)
	p.deepen()
	p.acceptAll("\n")
	switch {
	case p.at("{"):
		return p.block()
	case p.accept(";"):
		return func() flow { return goOn }
	case p.accept("if"):
		return p.choice()
	case p.accept("while"):
		condition := p.condition()
		return p.loop(condition, p.statement(), func() flow { return goOn })
	case p.accept("for"):
		return p.forLoop()
	}
	simple := p.simple()
	if !p.accept("\n", ";") && !p.at("}") {
		p.unexpected()
	}
	return simple
}

func (p *parser) condition() func() bool {
	p.expect("(")
	condition := p.expression()
	p.expect(")")
	return func() bool { return condition.get().isTrue() }
}

func (p *parser) choice() statement {
	condition, yes := p.condition(), p.statement()
	no := func() flow { return goOn }
	p.acceptAll("\n", ";")
	if p.accept("else") {
		no = p.statement()
	}
	return func() flow {
		if condition() {
			return yes()
		}
		return no()
	}
}

func (p *parser) loop(more func() bool, body, step statement) statement {
	return func() flow {
		for ; more(); step() {
			p.Spend(shell.ItemSteps)
			switch after := body(); after {
			case leaveLoop:
				return goOn
			case nextLine, exit:
				return after
			}
		}
		return goOn
	}
}

func (p *parser) forLoop() statement {
	p.expect("(")
	if start := p.scanner; p.atName() {
		if name := p.next(); p.accept("in") {
			return p.forEach(name)
		}
		p.scanner = start
	}
	optional := func(end string) statement {
		s := func() flow { return goOn }
		if !p.at(end) {
			s = p.simple()
		}
		p.expect(end)
		return s
	}
	first := optional(";")
	more := func() bool { return true }
	if !p.at(";") {
		condition := p.expression()
		more = func() bool { return condition.get().isTrue() }
	}
	p.expect(";")
	step := optional(")")
	loop := p.loop(more, p.statement(), step)
	return func() flow { return sequence([]statement{first, loop}) }
}

// forEach visits an array's keys in order: numbers first, then texts. Real awks promise no order.
func (p *parser) forEach(name string) statement {
	array := p.name()
	p.expect(")")
	body := p.statement()
	return func() flow {
		p.Spend(20 * shell.ItemSteps * len(p.array(array)))
		keys := slices.SortedFunc(maps.Keys(p.array(array)), compareKeys)
		return p.loop(func() bool {
			if len(keys) == 0 {
				return false
			}
			p.setVariable(name, fromInput(keys[0]))
			keys = keys[1:]
			return true
		}, body, func() flow { return goOn })()
	}
}

func (p *parser) simple() statement {
	if after, jumps := map[string]flow{"break": leaveLoop, "continue": nextTurn, "next": nextLine}[p.token]; jumps {
		p.next()
		return func() flow { return after }
	}
	switch {
	case p.at("print", "printf"):
		return p.print()
	case p.accept("do"):
		return p.doLoop()
	case p.accept("delete"):
		return p.deletion()
	case p.accept("exit"):
		status := expression{get: func() value { return number(float64(p.status)) }}
		if !p.at("\n", ";", "}") {
			status = p.expression()
		}
		return func() flow {
			p.status = status.get().Int() & 0xff
			return exit
		}
	}
	e := p.expression()
	return func() flow {
		e.get()
		return goOn
	}
}

func (p *parser) doLoop() statement {
	body := p.statement()
	p.acceptAll("\n", ";")
	p.expect("while")
	condition := p.condition()
	return func() flow {
		first := true
		return p.loop(func() bool { return first || condition() }, body, func() flow {
			first = false
			return goOn
		})()
	}
}

func (p *parser) deletion() statement {
	array := p.name()
	if !p.accept("[") {
		return func() flow {
			p.clearArray(array)
			return goOn
		}
	}
	indexes := p.enclosed("]")
	return func() flow {
		p.deleteItem(array, p.key(indexes))
		return goOn
	}
}

func (p *parser) print() statement {
	verb := p.next()
	p.printing = true
	defer func() { p.printing = false }()
	var items []expression
	if !p.at("\n", ";", "}", ">", ">>", "|") {
		items = p.list()
	}
	if len(items) == 1 && items[0].list != nil {
		items = items[0].list
	}
	if verb == "printf" && items == nil {
		p.unexpected()
	}
	if appends := p.at(">>"); p.accept(">", ">>") {
		return p.printer(verb, items, p.expression().get, appends)
	}
	return p.printer(verb, items, nil, false)
}

func (in *interpreter) printer(verb string, items []expression, file func() value, appends bool) statement {
	return func() flow {
		var out string
		switch {
		case verb == "printf":
			out = in.format(in.values(items))
		case items == nil:
			out = in.line + in.variable("ORS").String()
		default:
			out = in.join(in.values(items), in.variable("OFS").String()) + in.variable("ORS").String()
		}
		if file == nil {
			in.Printf("%s", out)
			return goOn
		}
		in.Spend(shell.ItemSteps + len(out))
		if _, err := io.WriteString(in.output(file().String(), appends), out); err != nil {
			refuse("%v", err)
		}
		return goOn
	}
}
