package shell

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// Input is a source of lines. ReadLine blocks for the next, with its newline; "" is the end.
type Input interface {
	ReadLine(task *sim.Task) string
}

// TextInput reads from a string.
func TextInput(content string) Input { return &textInput{rest: content} }

type textInput struct {
	rest string
	// typed marks a here-document, which is how typed input is saved.
	typed bool
}

func (t *textInput) ReadLine(task *sim.Task) string {
	end := strings.IndexByte(t.rest, '\n') + 1
	if end == 0 {
		end = len(t.rest)
	}
	line := t.rest[:end]
	t.rest = t.rest[end:]
	if line == "" && t.typed {
		EndTypedInput(task)
	}
	return line
}

// EndTypedInput waits for the next whole millisecond, where outside input lands. A Ctrl-C at the
// prompt of a command can then be saved as an interrupt that comes just before the end of its input.
func EndTypedInput(task *sim.Task) {
	task.SleepUntil(sim.NextMillisecond(task.Now()), sim.PhaseInput)
}

var errPipeBytes = fmt.Errorf("a pipe has more than the limit of %d MiB unread", maxFileBytes>>20)

// pipe joins two tasks. Its writer never blocks, and is killed if it writes with no reader left.
type pipe struct {
	buffer         bytes.Buffer
	reader, writer *sim.Task
	closed, broken bool
	overflowed     bool
}

func (p *pipe) Write(data []byte) (int, error) {
	if p.broken || p.buffer.Len() > maxFileBytes {
		p.overflowed = p.overflowed || !p.broken
		p.writer.Kill()
		return 0, io.ErrClosedPipe
	}
	p.wake()
	return p.buffer.Write(data)
}

func (p *pipe) ReadLine(task *sim.Task) string {
	p.reader = task
	task.Await(func() bool { return p.closed || bytes.IndexByte(p.buffer.Bytes(), '\n') >= 0 })
	line, _ := p.buffer.ReadString('\n') // the last line may have no newline
	return line
}

func (p *pipe) close() {
	p.closed = true
	p.wake()
}

func (p *pipe) wake() {
	if p.reader != nil {
		p.reader.Wake()
	}
}

// openFile is a file that a redirection writes to.
type openFile struct {
	*files.Writer
	name string
}

// redirect changes the runner's streams. It returns the file that it opened for writing, if any.
func (r *runner) redirect(redirect *syntax.Redirect) (*openFile, error) {
	if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
		body, err := r.hereDocument(redirect)
		if err != nil {
			return nil, refusal.Mark(err)
		}
		r.In = &textInput{rest: body, typed: true}
		return nil, nil
	}
	target, err := expand.Literal(r.expansion(), redirect.Word)
	if err != nil {
		return nil, refusal.Mark(err)
	}
	var to io.Writer
	var file *openFile
	switch op := redirect.Op; {
	case op == syntax.WordHdoc:
		r.In = TextInput(target + "\n")
		return nil, nil
	case op == syntax.RdrIn:
		r.In, err = r.open(target)
	case op == syntax.DplOut && target == "1" || target == "/dev/stdout":
		to = r.Out
	case op == syntax.DplOut && target == "2" || target == "/dev/stderr":
		to = r.Err
	case op == syntax.DplOut:
		return nil, refusal.Errorf("this shell does not support >&%s", target)
	case target == "/dev/null":
		to = io.Discard
	default:
		r.spend(statementSteps + len(target))
		file = &openFile{name: r.scope.files.Absolute(target)}
		file.Writer, err = r.scope.files.Open(target, op == syntax.AppOut || op == syntax.AppAll)
		to = file
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", target, err)
	case to == nil:
	case redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll:
		r.Out, r.Err = to, to
	case redirect.N != nil && redirect.N.Value == "2":
		r.Err = to
	default:
		r.Out = to
	}
	return file, nil
}

func (r *runner) hereDocument(redirect *syntax.Redirect) (string, error) {
	if redirect.Hdoc == nil {
		return "", nil
	}
	body := redirect.Hdoc.Lit()
	if end := redirect.Word.Lit(); end != "" && !strings.Contains(end, `\`) {
		var err error
		body, err = expand.Document(r.expansion(), redirect.Hdoc)
		if err != nil {
			return "", err
		}
	}
	if redirect.Op == syntax.DashHdoc {
		lines := strings.Split(body, "\n")
		for i := range lines {
			lines[i] = strings.TrimLeft(lines[i], "\t")
		}
		body = strings.Join(lines, "\n")
	}
	return body, nil
}
