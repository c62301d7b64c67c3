package tools

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const (
	// maxCommandBytes is how much xargs puts into one command, as GNU's does.
	maxCommandBytes = 128 << 10
	maxParallel     = 100

	statusSomeFailed = 123
	statusAborted    = 124
)

// batcher is a run of xargs.
type batcher struct {
	*shell.Process
	command                []string
	placeholder, delimiter string
	words, lines, parallel int
	verbose                bool

	// batch is the words for the next command, which came from batchLines lines.
	batch                  []string
	batchBytes, batchLines int
	started, running       int
	tasks                  []*sim.Task
	status                 int
}

func xargs(p *shell.Process) int {
	b := &batcher{Process: p}
	flags := newFlags()
	flags.SetInterspersed(false)
	flags.IntVarP(&b.words, "max-args", "n", 0, "the most words for one command")
	flags.IntVarP(&b.lines, "max-lines", "L", 0, "the most lines for one command")
	flags.IntVarP(&b.parallel, "max-procs", "P", 1, "how many commands run at once")
	flags.StringVarP(&b.placeholder, "replace", "I", "", "run once for each line, which takes the place of this text")
	flags.StringVarP(&b.delimiter, "delimiter", "d", "", "the character that ends a word")
	flags.BoolVarP(&b.verbose, "verbose", "t", false, "print each command first")
	braces := flags.BoolP("braces", "i", false, "the same as -I{}")
	null := flags.BoolP("null", "0", false, "a NUL ends a word")
	onlyIfAny := flags.BoolP("no-run-if-empty", "r", false, "run nothing if there are no words")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return 1
	}
	b.command, b.delimiter, b.parallel = flags.Args(), unescape(b.delimiter), cmp.Or(b.parallel, maxParallel)
	if len(b.command) == 0 {
		b.command = []string{"echo"}
	}
	if *braces {
		b.placeholder = "{}"
	}
	if *null {
		b.delimiter = "\x00"
	}
	switch {
	case b.parallel < 0 || b.parallel > maxParallel:
		return p.Refuse(1, "the limit of -P is %d commands at once", maxParallel)
	case len(b.delimiter) > 1:
		return p.Fail(1, "the delimiter must be a single character")
	case flags.Changed("max-args") && b.words < 1, flags.Changed("max-lines") && b.lines < 1:
		return p.Fail(1, "the value of -n or -L should be >= 1")
	}
	defer func() {
		for _, task := range b.tasks {
			task.Kill()
		}
	}()
	err := b.read()
	if len(b.batch) > 0 || err == nil && b.started == 0 && !*onlyIfAny && b.placeholder == "" {
		b.flush()
	}
	p.Task.Await(func() bool { return b.running == 0 })
	if err != nil {
		return p.Fail(1, "%v", err)
	}
	return b.status
}

func (b *batcher) gaveUp() bool { return b.status > statusSomeFailed }

// read takes the input as it comes, so that commands run while a watch goes on.
func (b *batcher) read() error {
	end, pending := cmp.Or(b.delimiter, "\n"), ""
	for chunk := range chunks(b.Process, b.In) {
		records := strings.Split(pending+chunk, end)
		pending = records[len(records)-1]
		b.Spend(len(pending) / 8)
		b.Hold(len(pending))
		for _, record := range records[:len(records)-1] {
			if err := b.take(record); err != nil || b.gaveUp() {
				return err
			}
		}
	}
	if pending == "" {
		return nil
	}
	return b.take(pending)
}

func (b *batcher) take(record string) (err error) {
	words := []string{record}
	if b.delimiter == "" {
		words, err = splitWords(record, b.placeholder == "")
	}
	for _, word := range words {
		b.Spend(shell.ItemSteps)
		if len(word) >= maxCommandBytes {
			b.Stop("argument line too long: the limit is %d KiB", maxCommandBytes>>10)
		}
		if b.batchBytes+len(word) >= maxCommandBytes {
			b.flush()
		}
		b.batch, b.batchBytes = append(b.batch, word), b.batchBytes+len(word)+1
		if b.placeholder != "" || len(b.batch) == b.words {
			b.flush()
		}
	}
	if len(b.batch) > 0 && len(words) > 0 {
		b.batchLines++
		if b.batchLines == b.lines {
			b.flush()
		}
	}
	return err
}

// splitWords follows quotes and backslashes. Unless blanks end words, the whole line is one.
func splitWords(line string, atBlanks bool) (words []string, err error) {
	var word []byte
	begun := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\'' || c == '"':
			length := strings.IndexByte(line[i+1:], c)
			if length < 0 {
				return words, errors.New("unmatched quote; by default quotes are special to xargs unless you use the -0 option")
			}
			word, begun = append(word, line[i+1:i+1+length]...), true
			i += length + 1
		case c == '\\' && i+1 < len(line):
			i++
			word, begun = append(word, line[i]), true
		case c != ' ' && c != '\t', begun && !atBlanks:
			word, begun = append(word, c), true
		case begun:
			words, word, begun = append(words, string(word)), nil, false
		}
	}
	if begun {
		words = append(words, string(word))
	}
	return words, nil
}

// flush runs the command on the words so far.
func (b *batcher) flush() {
	args := slices.Clone(b.command)
	if b.placeholder == "" {
		args = append(args, b.batch...)
	}
	for i := 1; i < len(args) && b.placeholder != ""; i++ {
		size := len(args[i]) + strings.Count(args[i], b.placeholder)*len(b.batch[0])
		b.Spend(size)
		b.Hold(size * len(args))
		args[i] = strings.ReplaceAll(args[i], b.placeholder, b.batch[0])
	}
	b.batch, b.batchBytes, b.batchLines = nil, 0, 0
	b.Spend(fileSteps + shell.ItemSteps*len(args))
	b.Task.Await(func() bool { return b.running < b.parallel })
	if b.gaveUp() {
		return
	}
	if b.verbose {
		b.Errorf("%s\n", strings.Join(args, " "))
	}
	b.started++
	if b.parallel == 1 {
		b.run(b.Task, args)
		return
	}
	b.running++
	task := b.Task.Go(func(task *sim.Task) { b.run(task, args) })
	task.OnDone(func() {
		b.running--
		b.Task.Wake()
	})
	b.tasks = append(slices.DeleteFunc(b.tasks, (*sim.Task).Done), task)
}

func (b *batcher) run(task *sim.Task, args []string) {
	switch status := b.ExecApart(task, args); status {
	case 0:
	case shell.StatusNotFound:
		b.status = status
	case 255:
		b.status = b.Fail(statusAborted, "%s: exited with status 255; aborting", args[0])
	default:
		b.status = max(b.status, statusSomeFailed)
	}
}
