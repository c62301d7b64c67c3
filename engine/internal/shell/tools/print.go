package tools

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"

	"raftarium/engine/internal/shell"
)

const (
	maxSequence      = 1_000_000
	maxSequenceBytes = 16 << 20
)

var (
	echoOptions = regexp.MustCompile(`^-[neE]+$`)
	conversion  = regexp.MustCompile(`%[-+ #\d.*]*[a-zA-Z%]`)
)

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

func printf(p *shell.Process) int {
	args := p.Args[1:]
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	} else if len(args) > 0 && args[0] == "-v" {
		return p.Refuse(shell.StatusUsage, "the option -v is not supported")
	}
	if len(args) == 0 {
		return p.Refuse(shell.StatusUsage, "usage: printf FORMAT [ARGUMENT...]")
	}
	conversions := slices.DeleteFunc(conversion.FindAllString(args[0], -1), func(found string) bool { return found == "%%" })
	for _, found := range conversions {
		if strings.ContainsAny(found, ".*efgEFGq") {
			return p.Refuse(1, "%s is not supported; there are %%s %%b %%c %%d %%i %%u %%o %%x, with a width", found)
		}
	}
	for i, arg := range args[1:] {
		_, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(arg), "0"), 0, 64)
		if len(conversions) > 0 && strings.ContainsAny(conversions[i%len(conversions)], "diuox") && err != nil {
			return p.Fail(1, "%s: invalid number", arg)
		}
	}
	for format, rest := args[0], args[1:]; ; {
		text, used, err := expand.Format(nil, format, rest)
		p.Spend(len(format) + len(text))
		if err != nil {
			return p.Refuse(1, "%v", err)
		}
		p.Printf("%s", text)
		rest = rest[min(used, len(rest)):]
		if used == 0 || len(rest) == 0 {
			return 0
		}
	}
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
	if !parse(p, flags, p.Args[1:split]) {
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
