package tools

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/shell/tools/cformat"
)

const (
	maxSequence      = 1_000_000
	maxSequenceBytes = 16 << 20
)

var echoOptions = regexp.MustCompile(`^-[neE]+$`)

func echo(p *shell.Process) int {
	words, end, escapes := p.Args[1:], "\n", false
	for ; len(words) > 0 && echoOptions.MatchString(words[0]); words = words[1:] {
		for _, option := range words[0][1:] {
			if option == 'n' {
				end = ""
			} else {
				escapes = option == 'e'
			}
		}
	}
	line := strings.Join(words, " ") + end
	if escapes {
		var err error
		line, _, err = expand.Format(nil, "%b", []string{line})
		if err != nil {
			return p.Refuse(1, "%v", err)
		}
	}
	p.Printf("%s", line)
	return 0
}

func printf(p *shell.Process) (status int) {
	args := p.Args[1:]
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	} else if len(args) > 0 && args[0] == "-v" {
		return p.Refuse(shell.StatusUsage, "the option -v is not supported")
	}
	if len(args) == 0 {
		return p.Refuse(shell.StatusUsage, "usage: printf FORMAT [ARGUMENT...]")
	}
	p.Spend(len(args[0]))
	conversions, err := cformat.Parse(args[0], "sbqcdiuoxXeEfFgG")
	if err != nil {
		return p.Refuse(1, "%v", err)
	}
	for rest := args[1:]; ; {
		var out strings.Builder
		for _, c := range conversions {
			arg := ""
			if c.Verb != 0 && len(rest) > 0 {
				arg, rest = rest[0], rest[1:]
			}
			text, err := convert(c, arg)
			if err != nil {
				status = p.Fail(1, "%s: invalid number", arg)
			}
			p.Spend(len(text) + 2)
			p.Hold(out.Len() + len(text))
			out.WriteString(text)
		}
		p.Printf("%s", out.String())
		if len(rest) == 0 || len(rest) == len(args)-1 {
			return status
		}
	}
}

// convert formats one argument of printf. A bad number is an error, and is printed as 0.
func convert(c cformat.Conversion, arg string) (string, error) {
	switch c.Verb {
	case 0:
		text, _, _ := expand.Format(nil, strings.ReplaceAll(c.Text, "%", "%%"), []string{}) // It has only escapes.
		return text, nil
	case 'b':
		arg, _, _ = expand.Format(nil, "%b", []string{arg})
		return c.String(arg), nil
	case 'q':
		return c.String(shell.Quote(arg)), nil
	case 'c':
		return c.String((arg + "\x00")[:1]), nil
	case 's':
		return c.String(arg), nil
	}
	arg = cmp.Or(strings.TrimSpace(arg), "0")
	if len(arg) > 1 && strings.ContainsAny(arg[:1], `'"`) { // 'a is the code of a.
		arg = strconv.Itoa(int(arg[1]))
	}
	if c.IsFloat() {
		number, err := strconv.ParseFloat(arg, 64)
		return c.Float(number), err
	}
	// etcd's IDs need all 64 bits.
	if number, err := strconv.ParseUint(arg, 0, 64); err == nil && c.Verb != 'd' && c.Verb != 'i' {
		return c.Integer(int64(number)), nil
	}
	number, err := strconv.ParseInt(arg, 0, 64)
	return c.Integer(number), err
}

func seq(p *shell.Process) int {
	// Negative numbers look like options, so the numbers are taken from the end first.
	split := len(p.Args)
	var numbers []int
	for ; split > 1 && len(numbers) <= 3 && p.Args[split-2] != "-s"; split-- {
		n, err := strconv.ParseInt(p.Args[split-1], 10, 48)
		if err != nil {
			break
		}
		numbers = append([]int{int(n)}, numbers...)
	}
	flags := newFlags()
	padded := flags.BoolP("equal-width", "w", false, "pad with zeros")
	separator := flags.StringP("separator", "s", "\n", "text between numbers")
	if !p.ParseFlags(flags, p.Args[1:split]) {
		return shell.StatusUsage
	}
	if flags.NArg() > 0 || len(numbers) == 0 || len(numbers) > 3 {
		return p.Refuse(1, "usage: seq [FIRST [STEP]] LAST, in whole numbers")
	}
	first, step, last := 1, 1, numbers[len(numbers)-1]
	if len(numbers) > 1 {
		first = numbers[0]
	}
	if len(numbers) > 2 {
		step = numbers[1]
	}
	if step == 0 || (last-first)/step >= maxSequence {
		return p.Refuse(1, "that is more than %d numbers", maxSequence)
	}
	width := 0
	if *padded {
		width = max(len(strconv.Itoa(first)), len(strconv.Itoa(last)))
	}
	var items []string
	for n, size := first, 0; step > 0 && n <= last || step < 0 && n >= last; n += step {
		p.Spend(shell.ItemSteps)
		item := fmt.Sprintf("%0*d", width, n)
		size += len(item) + len(*separator)
		if size > maxSequenceBytes {
			return p.Refuse(1, "the output would be over the limit of %d MiB", maxSequenceBytes>>20)
		}
		items = append(items, item)
	}
	if len(items) > 0 {
		p.Printf("%s\n", strings.Join(items, *separator))
	}
	return 0
}

func sleep(p *shell.Process) int {
	if len(p.Args) == 1 {
		return p.Fail(1, "missing operand")
	}
	var spans []time.Duration
	for _, text := range p.Args[1:] {
		d, err := shell.ParseDuration(text)
		if err != nil {
			return p.Refuse(1, "%v", err)
		}
		spans = append(spans, d)
	}
	for _, d := range spans {
		p.Sleep(d)
	}
	return 0
}
