package tools

import (
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/pattern"
)

// editor is a run of sed.
type editor struct {
	*shell.Process
	commands []*sedCommand
	quiet    bool
	write    func(text string)

	waiting []string // files that are not yet open
	input   shell.Input
	// ahead is a line that was read to learn whether the present one is the last. Nothing else reads ahead,
	// so that a stream's lines pass as they come.
	ahead  string
	number int

	space, hold string
	appended    []string
	// unended is true if the present line had no newline, and owed if the output so far lacks one.
	unended, owed  bool
	replaced, quit bool
	status         int
}

func sed(p *shell.Process) int {
	e := &editor{Process: p, write: func(text string) { p.Printf("%s", text) }}
	var scripts []string
	flags := newFlags()
	flags.BoolVarP(&e.quiet, "quiet", "n", false, "print only what p prints")
	flags.FuncP("expression", "e", "a script", func(text string) error {
		scripts = append(scripts, text)
		return nil
	})
	flags.FuncP("file", "f", "a file with a script", func(name string) error {
		text, err := p.ReadFile(name)
		scripts = append(scripts, text)
		return err
	})
	extended := flags.BoolP("regexp-extended", "E", false, "extended syntax")
	flags.BoolVarP(extended, "extended", "r", false, "the same as -E")
	flags.BoolP("unbuffered", "u", true, "print each line at once, as always")
	backup := flags.String("in-place", "", "change the files, as -i or -iSUFFIX, which keeps copies")
	if !p.ParseFlags(flags, spellInPlace(p.Args[1:])) {
		return shell.StatusUsage
	}
	names := flags.Args()
	if scripts == nil {
		if len(names) == 0 {
			return p.Fail(1, "usage: sed [OPTION...] SCRIPT [FILE...]")
		}
		scripts, names = names[:1], names[1:]
	}
	script := strings.Join(scripts, "\n")
	if len(script) > pattern.MaxSize {
		return p.Refuse(1, "the script is over the limit of %d bytes", pattern.MaxSize)
	}
	p.Spend(shell.ItemSteps * len(script))
	parser := sedParser{process: p, rest: script, extended: *extended}
	var err error
	e.commands, err = parser.script()
	if err != nil {
		return p.Refuse(1, "-e expression #1, char %d: %v", len(script)-len(parser.rest), err)
	}
	if !flags.Changed("in-place") {
		e.edit(orStandardInput(names))
		return e.status
	}
	if len(names) == 0 {
		return p.Fail(1, "no input files")
	}
	for _, name := range names {
		if !e.quit {
			e.editInPlace(name, *backup)
		}
	}
	return e.status
}

// spellInPlace gives -i its long form, because pflag has no option whose value is both attached and optional.
func spellInPlace(args []string) (spelled []string) {
	for i, arg := range args {
		letters, suffix, found := strings.Cut(arg, "i")
		switch {
		case arg == "--in-place":
			spelled = append(spelled, "--in-place=")
		case !found || strings.TrimRight(letters, "nEru") != "-" || i > 0 && args[i-1] == "-e":
			spelled = append(spelled, arg)
		case letters == "-":
			spelled = append(spelled, "--in-place="+suffix)
		default:
			spelled = append(spelled, letters, "--in-place="+suffix)
		}
	}
	return spelled
}

func (e *editor) editInPlace(name, backup string) {
	if _, err := e.ReadFile(name); err != nil {
		e.status = e.Fail(shell.StatusUsage, "can't read %s: %v", name, err)
		return
	}
	var edited strings.Builder
	e.write = func(text string) {
		e.Spend(len(text))
		e.Hold(edited.Len() + len(text))
		edited.WriteString(text)
	}
	e.number, e.owed = 0, false
	e.edit([]string{name})
	var err error
	if backup != "" {
		err = files.Copy(e.Files, name, e.Files, name+backup, e.Spend)
	}
	if err == nil {
		err = e.Files.Write(name, edited.String())
	}
	if err != nil {
		e.status = failOn(e.Process, err, "couldn't write %s", name)
	}
}

func (e *editor) edit(names []string) {
	e.waiting, e.input = names, shell.TextInput("")
	for !e.quit && !e.atEnd() {
		e.space, e.replaced = e.nextLine(), false
		if e.cycle() && !e.quiet {
			e.print(e.space, e.unended)
		}
		e.flushAppended()
	}
}

func (e *editor) atEnd() bool {
	for e.ahead == "" {
		e.ahead = readLine(e.Process, e.input)
		if e.ahead != "" || len(e.waiting) == 0 {
			break
		}
		var err error
		e.input, err = e.Open(e.waiting[0])
		if err != nil {
			e.status = e.Fail(shell.StatusUsage, "can't read %s: %v", e.waiting[0], err)
		}
		e.waiting = e.waiting[1:]
	}
	return e.ahead == ""
}

// nextLine takes the line that atEnd has found.
func (e *editor) nextLine() string {
	line, ended := strings.CutSuffix(e.ahead, "\n")
	e.ahead, e.unended = "", !ended
	e.number++
	return line
}

func (e *editor) print(text string, unended bool) {
	if e.owed {
		text = "\n" + text
	}
	if !unended {
		text += "\n"
	}
	e.owed = unended
	e.write(text)
}

func (e *editor) flushAppended() {
	for _, text := range e.appended {
		e.print(text, false)
	}
	e.appended = nil
}

// cycle runs the script on one line, and reports whether that is then to be printed.
func (e *editor) cycle() bool {
	for at := 0; at < len(e.commands); at++ {
		c := e.commands[at]
		e.Spend(shell.ItemSteps)
		if e.selects(c) == c.negated {
			if c.name == '{' {
				at = c.jump
			}
			continue
		}
		switch c.name {
		case 'b':
			at = c.jump
		case 't', 'T':
			if e.replaced == (c.name == 't') {
				at = c.jump
			}
			e.replaced = false
		case 'c':
			if !c.inRange || c.negated {
				e.print(c.text, false)
			}
			return false
		case 'd':
			return false
		case 'D':
			var found bool
			_, e.space, found = strings.Cut(e.space, "\n")
			if !found {
				return false
			}
			at = -1
		case 'n', 'N':
			if e.atEnd() {
				return true
			}
			e.advance(c.name == 'N')
		case 'q', 'Q':
			e.quit, e.status = true, c.number
			return c.name == 'q'
		default:
			e.apply(c)
		}
	}
	return true
}

func (e *editor) advance(joins bool) {
	if !joins && !e.quiet {
		e.print(e.space, false)
	}
	e.flushAppended()
	if joins {
		e.space = e.join(e.space, e.nextLine())
	} else {
		e.space = e.nextLine()
	}
}

func (e *editor) join(first, second string) string {
	e.Spend((len(first) + len(second)) / 8)
	e.Hold(len(first) + len(second))
	return first + "\n" + second
}

// apply carries out a command that does not change which command comes next.
func (e *editor) apply(c *sedCommand) {
	switch c.name {
	case '=':
		e.print(strconv.Itoa(e.number), false)
	case 'a':
		e.Hold(len(e.appended) * shell.ItemSteps)
		e.appended = append(e.appended, c.text)
	case 'i':
		e.print(c.text, false)
	case 'p':
		e.print(e.space, e.unended)
	case 'P':
		first, _, _ := strings.Cut(e.space, "\n")
		e.print(first, false)
	case 'g':
		e.space = e.hold
	case 'G':
		e.space = e.join(e.space, e.hold)
	case 'h':
		e.hold = e.space
	case 'H':
		e.hold = e.join(e.hold, e.space)
	case 'x':
		e.space, e.hold = e.hold, e.space
	case 'z':
		e.space = ""
	case 'y':
		e.Spend(len(e.space))
		e.space = c.replacer.Replace(e.space)
	case 's':
		e.substitute(c)
	}
}

func (e *editor) selects(c *sedCommand) bool {
	switch {
	case c.from == nil:
		return true
	case c.to == nil:
		return e.matches(c.from)
	case !c.inRange && !e.matches(c.from):
		return false
	}
	begins := !c.inRange
	if begins {
		c.rangeStart = e.number
	}
	switch {
	case c.to.pattern != nil:
		c.inRange = begins || !e.matches(c.to)
	case c.to.last:
		c.inRange = c.name != 'c' || !e.atEnd()
	case c.to.relative:
		c.inRange = e.number < c.rangeStart+c.to.line
	default:
		c.inRange = e.number < c.to.line
		return begins || e.number <= c.to.line
	}
	return true
}

func (e *editor) matches(address *sedAddress) bool {
	switch {
	case address.pattern != nil:
		return address.pattern.Matches(e.space)
	case address.last:
		return e.atEnd()
	case address.step > 0:
		return e.number >= address.line && (e.number-address.line)%address.step == 0
	default:
		return e.number == address.line
	}
}

func (e *editor) substitute(c *sedCommand) {
	var out []byte
	count, copied, changed := 0, 0, false
	for match := range c.pattern.All(e.space) {
		count++
		if count < c.number {
			continue
		}
		out = e.appendReplacement(append(out, e.space[copied:match[0]]...), c.text, match)
		copied, changed = match[1], true
		if !c.global {
			break
		}
	}
	if !changed {
		return
	}
	e.space, e.replaced = string(out)+e.space[copied:], true
	if c.print {
		e.print(e.space, e.unended)
	}
}

// appendReplacement fills in & and \1, and follows GNU's \U, \L, \u, \l and \E, which change case.
func (e *editor) appendReplacement(out []byte, replacement string, match []int) []byte {
	var lasting, once byte
	for replacement != "" {
		var piece string
		switch escaped := replacement[0] == '\\' && len(replacement) > 1; {
		case replacement[0] == '&':
			piece, replacement = e.space[match[0]:match[1]], replacement[1:]
		case escaped && '0' <= replacement[1] && replacement[1] <= '9':
			if group := 2 * int(replacement[1]-'0'); match[group] >= 0 {
				piece = e.space[match[group]:match[group+1]]
			}
			replacement = replacement[2:]
		case escaped && slices.Contains([]byte("ULE"), replacement[1]):
			lasting, replacement = replacement[1], replacement[2:]
		case escaped && slices.Contains([]byte("ul"), replacement[1]):
			once, replacement = replacement[1], replacement[2:]
		default:
			var c byte
			c, replacement = cutCharacter(replacement)
			piece = string([]byte{c})
		}
		e.Spend(1 + len(piece))
		e.Hold(len(out) + len(piece))
		piece = changeCase(piece, lasting)
		if piece != "" && once != 0 {
			piece, once = changeCase(piece[:1], once)+piece[1:], 0
		}
		out = append(out, piece...)
	}
	return out
}

// changeCase changes only ASCII's letters, as sed does in the C locale.
func changeCase(text string, escape byte) string {
	if escape == 0 || escape == 'E' {
		return text
	}
	out := []byte(text)
	for i, c := range out {
		if lower := c | ' '; 'a' <= lower && lower <= 'z' {
			out[i] = lower
			if escape|' ' == 'u' {
				out[i] = lower &^ ' '
			}
		}
	}
	return string(out)
}
