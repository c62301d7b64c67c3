// Package awk is the shell's awk: POSIX's language, without functions of one's own, getline and pipes. It is
// written here because the libraries can neither count their work nor bound their memory.
package awk

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/pattern"
)

const (
	// maxHeldBytes bounds the variables and arrays together, each text by itself, and a line's fields.
	maxHeldBytes = 64 << 20
	itemBytes    = 64
	maxPatterns  = 100 // that are kept compiled

	operationSteps = 50
)

var (
	errDivision = errors.New("division by zero")
	errField    = errors.New("a field's number is negative")
	errFormat   = errors.New("not enough arguments for the format")
)

// interpreter is the state of a running program.
type interpreter struct {
	*shell.Process
	variables map[string]value
	arrays    map[string]map[string]value
	held      int
	line      string
	fields    []string
	patterns  map[string]*pattern.Pattern
	outputs   map[string]io.Writer
	status    int
}

// Run is the program.
func Run(p *shell.Process) (status int) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetInterspersed(false)
	separator := flags.StringP("field-separator", "F", " ", "what separates fields")
	assignments := flags.StringArrayP("assign", "v", nil, "NAME=VALUE, set before BEGIN")
	file := flags.StringP("file", "f", "", "a file with the program")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return shell.StatusUsage
	}
	source, operands := flags.Arg(0), flags.Args()
	switch {
	case *file != "":
		var err error
		source, err = p.ReadFile(*file)
		if err != nil {
			return p.Fail(shell.StatusUsage, "cannot open %s (%v)", *file, err)
		}
	case len(operands) == 0:
		return p.Fail(shell.StatusUsage, "usage: awk [-F SEPARATOR] [-v NAME=VALUE] PROGRAM [FILE...]")
	default:
		operands = operands[1:]
	}
	if len(source) > pattern.MaxSize {
		return p.Refuse(shell.StatusUsage, "the program is over the limit of %d bytes", pattern.MaxSize)
	}
	defer recoverProblem(p, &status)
	in := newInterpreter(p, unescape(*separator))
	for _, assignment := range *assignments {
		if !in.assign(assignment) {
			return p.Fail(shell.StatusUsage, "improper assignment: -v %s", assignment)
		}
	}
	p.Spend(10 * shell.ItemSteps * len(source))
	reader := parser{scanner: scanner{rest: source}, interpreter: in}
	parsed := reader.program()
	if sequence(parsed.begin) != exit && (parsed.main != nil || parsed.end != nil) {
		in.readAll(operands, parsed.main)
	}
	sequence(parsed.end)
	return in.status
}

func recoverProblem(p *shell.Process, status *int) {
	switch recovered := recover().(type) {
	case nil:
	case problem:
		if recovered.refused {
			*status = p.Refuse(shell.StatusUsage, "%v", recovered.error)
		} else {
			*status = p.Fail(shell.StatusUsage, "%v", recovered.error)
		}
	default:
		panic(recovered)
	}
}

func newInterpreter(p *shell.Process, separator string) *interpreter {
	in := &interpreter{
		Process: p, arrays: map[string]map[string]value{"ENVIRON": {}}, patterns: map[string]*pattern.Pattern{},
		outputs: map[string]io.Writer{"/dev/stdout": p.Out, "/dev/stderr": p.Err},
		variables: map[string]value{
			"FS": text(separator), "OFS": text(" "), "RS": text("\n"), "ORS": text("\n"), "SUBSEP": text("\x1c"),
			"NR": number(0), "FNR": number(0),
		},
	}
	for name, content := range p.Environ() {
		in.arrays["ENVIRON"][name] = fromInput(content)
	}
	return in
}

// assign carries out a NAME=VALUE of the command line, if the word is one.
func (in *interpreter) assign(word string) bool {
	name, content, found := strings.Cut(word, "=")
	found = found && nameForm.MatchString(name)
	if found {
		in.setVariable(name, fromInput(unescape(content)))
	}
	return found
}

func (in *interpreter) readAll(operands []string, rules []statement) {
	anyFile := false
	for _, operand := range operands {
		if !in.assign(operand) {
			anyFile = true
			if in.readFile(operand, rules) == exit {
				return
			}
		}
	}
	if !anyFile {
		in.readFile("-", rules)
	}
}

func (in *interpreter) readFile(name string, rules []statement) flow {
	source, err := in.Open(name)
	if err != nil {
		panic(problem{error: errors.New("cannot open " + name + " (" + err.Error() + ")")})
	}
	in.setVariable("FILENAME", text(name))
	in.setVariable("FNR", number(0))
	records := recordReader{interpreter: in, source: source}
	for record, more := records.next(); more; record, more = records.next() {
		for _, counter := range []string{"NR", "FNR"} {
			in.variables[counter] = number(in.variables[counter].Number() + 1)
		}
		in.setField(0, record)
		if sequence(rules) == exit {
			return exit
		}
	}
	return goOn
}

// recordReader cuts an input at the character in RS.
type recordReader struct {
	*interpreter
	source shell.Input
	unread string
	ended  bool
}

func (r *recordReader) next() (string, bool) {
	separator := r.variable("RS").String()
	if len(separator) != 1 {
		refuse("only one character is supported as RS")
	}
	var record strings.Builder
	for {
		if r.unread == "" && !r.ended {
			r.unread = r.source.ReadLine(r.Task)
			r.ended = r.unread == ""
		}
		if r.ended {
			return record.String(), record.Len() > 0
		}
		piece, rest, found := strings.Cut(r.unread, separator)
		r.Spend(shell.ItemSteps)
		r.grow(&record, piece)
		r.unread = rest
		if found {
			return record.String(), true
		}
	}
}

func (in *interpreter) checkSize(bytes int) {
	if bytes > maxHeldBytes {
		in.Stop("its variables would hold more than the limit of %d MiB", maxHeldBytes>>20)
	}
}

// grow adds to a text, and counts that.
func (in *interpreter) grow(out *strings.Builder, piece string) {
	in.Spend(1 + len(piece))
	in.checkSize(out.Len() + len(piece))
	out.WriteString(piece)
}

func (in *interpreter) join(values []value, separator string) string {
	var out strings.Builder
	for i, v := range values {
		if i > 0 {
			in.grow(&out, separator)
		}
		in.grow(&out, v.String())
	}
	return out.String()
}

func (in *interpreter) variable(name string) value {
	if name == "NF" {
		return number(float64(len(in.fields)))
	}
	return in.variables[name]
}

func (in *interpreter) setVariable(name string, v value) {
	if name == "NF" {
		in.resize(max(v.Int(), 0))
		in.rebuildLine()
		return
	}
	in.held += len(v.text) - len(in.variables[name].text)
	in.checkSize(in.held)
	in.variables[name] = v
}

func (in *interpreter) array(name string) map[string]value {
	if in.arrays[name] == nil {
		in.arrays[name] = map[string]value{}
	}
	return in.arrays[name]
}

func (in *interpreter) setItem(array, key string, v value) {
	in.deleteItem(array, key)
	in.held += itemBytes + len(key) + len(v.text)
	in.checkSize(in.held)
	in.array(array)[key] = v
}

func (in *interpreter) deleteItem(array, key string) {
	in.Spend(operationSteps)
	if old, found := in.array(array)[key]; found {
		in.held -= itemBytes + len(key) + len(old.text)
		delete(in.array(array), key)
	}
}

func (in *interpreter) clearArray(array string) {
	for key := range in.array(array) {
		in.deleteItem(array, key)
	}
}

// compareKeys puts whole numbers in their order, before all other keys.
func compareKeys(a, b string) int {
	first, aErr := strconv.ParseUint(a[:min(len(a), 20)], 10, 64)
	second, bErr := strconv.ParseUint(b[:min(len(b), 20)], 10, 64)
	switch {
	case aErr == nil && bErr == nil:
		return cmp.Or(cmp.Compare(first, second), strings.Compare(a, b))
	case aErr == nil:
		return -1
	case bErr == nil:
		return 1
	default:
		return strings.Compare(a, b)
	}
}

func (in *interpreter) field(at int) value {
	switch {
	case at == 0:
		return fromInput(in.line)
	case at <= len(in.fields):
		return fromInput(in.fields[at-1])
	default:
		return value{}
	}
}

func (in *interpreter) setField(at int, content string) {
	if at == 0 {
		in.line, in.fields = content, in.split(content, in.variable("FS").String())
		return
	}
	in.resize(max(at, len(in.fields)))
	in.fields[at-1] = content
	in.rebuildLine()
}

func (in *interpreter) resize(count int) {
	in.checkSize(min(count, maxHeldBytes) * itemBytes)
	in.fields = append(in.fields, make([]string, max(count-len(in.fields), 0))...)[:count]
}

func (in *interpreter) rebuildLine() {
	in.Spend(operationSteps * len(in.fields))
	values := make([]value, len(in.fields))
	for i, field := range in.fields {
		values[i] = text(field)
	}
	in.line = in.join(values, in.variable("OFS").String())
}

// split cuts a text at blanks, at one character or at a pattern. Each part is a copy, so that a variable
// which keeps one holds no more memory than it is counted for.
func (in *interpreter) split(subject, separator string) (parts []string) {
	in.Spend(len(subject))
	add := func(part string) bool {
		in.Spend(operationSteps / 5)
		in.checkSize(len(parts) * itemBytes)
		parts = append(parts, strings.Clone(part))
		return true
	}
	switch {
	case subject == "":
	case separator == " ":
		strings.FieldsSeq(subject)(add)
	case len(separator) <= 1:
		strings.SplitSeq(subject, separator)(add)
	default:
		from := 0
		for found := range in.compile(separator).All(subject) {
			if found[0] < found[1] {
				add(subject[from:found[0]])
				from = found[1]
			}
		}
		add(subject[from:])
	}
	return slices.Clip(parts)
}

// patternOf takes a /pattern/ as it is written, and anything else by its value.
func (in *interpreter) patternOf(e expression) *pattern.Pattern {
	if e.pattern != nil {
		return in.compile(*e.pattern)
	}
	return in.compile(e.get().String())
}

func (in *interpreter) compile(source string) *pattern.Pattern {
	in.Spend(len(source))
	if compiled, found := in.patterns[source]; found {
		return compiled
	}
	// Unlike grep, awk follows escapes between brackets, so its syntax is already that of Go.
	compiled, err := pattern.CompileLongest(in, "(?s)"+source)
	if err != nil {
		refuse("%v", err)
	}
	if len(in.patterns) >= maxPatterns {
		clear(in.patterns)
	}
	in.patterns[source] = compiled
	return compiled
}

// output opens a file the first time that it is printed to.
func (in *interpreter) output(name string, appends bool) io.Writer {
	if in.outputs[name] == nil {
		in.held += itemBytes + len(name)
		in.checkSize(in.held)
		file, err := in.Files.Open(name, appends)
		if err != nil {
			panic(problem{error: errors.New("cannot open " + name + " for output (" + err.Error() + ")")})
		}
		in.outputs[name] = file
	}
	return in.outputs[name]
}
