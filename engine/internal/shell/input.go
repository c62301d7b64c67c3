package shell

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"raftarium/engine/internal/sim"
)

// ChunkBytes is how much a program reads at once when it does not care for lines.
const ChunkBytes = 32 << 10

// chunkedInput is an input that can give bytes without waiting for the end of their line.
type chunkedInput interface {
	readChunk(task *sim.Task, most int) string
}

// Open returns the content of a file or a device. The name "-" stands for standard input.
func (p *Process) Open(name string) (Input, error) {
	if name == "-" {
		return p.In, nil
	}
	return p.runner.open(name)
}

func (r *runner) open(name string) (Input, error) {
	if input := r.stream(name); input != nil {
		return input, nil
	}
	switch name {
	case "/dev/zero":
		return &device{name: name}, nil
	case "/dev/urandom", "/dev/random":
		return &device{name: name, random: rand.NewPCG(uint64(r.scope.random.Below(1<<62)), 0)}, nil
	}
	content, err := r.readFile(name)
	return TextInput(content), err
}

// firstFeed is the number in the name of a statement's first <(command). Later ones count down, as in bash.
const firstFeed = 63

func feedName(index int) string { return "/dev/fd/" + strconv.Itoa(firstFeed-index) }

// stream returns the open input that a name stands for, or nil.
func (r *runner) stream(name string) Input {
	if name == "/dev/stdin" {
		return r.In
	}
	for i, feed := range r.feeds {
		if name == feedName(i) {
			return feed
		}
	}
	return nil
}

// startFeed starts a <(command), and returns the name by which its output can be read.
func (r *runner) startFeed(substitution *syntax.ProcSubst) (string, error) {
	if len(r.feeds) >= firstFeed {
		return "", fmt.Errorf("%d process substitutions are open, which is the limit", firstFeed)
	}
	ended := r.countPipe()
	feed := &pipe{}
	child := r.subshell(nil)
	child.In, child.Out = TextInput(""), feed
	feed.writer = r.task.Go(func(task *sim.Task) {
		defer child.scope.release()
		child.task = task
		child.finish(child.statements(substitution.Stmts))
	})
	feed.writer.OnDone(feed.close)
	feed.writer.OnDone(ended)
	r.feeds = append(slices.Clip(r.feeds), feed)
	return feedName(len(r.feeds) - 1), nil
}

// closeFeeds ends the process substitutions that the statement has added to those that it inherited.
func (r *runner) closeFeeds(inherited int) {
	for _, feed := range r.feeds[inherited:] {
		feed.writer.Kill()
		if feed.overflowed {
			r.abort(errPipeBytes)
		}
	}
}

// ReadChunk blocks until an input has some bytes, and returns no more than most. At the end it returns "".
// The terminal gives a line at a time, and the rest of a longer line is lost.
func (p *Process) ReadChunk(input Input, most int) string {
	var chunk string
	if chunked, ok := input.(chunkedInput); ok {
		chunk = chunked.readChunk(p.Task, most)
	} else {
		chunk = input.ReadLine(p.Task)
	}
	p.Spend(ItemSteps + len(chunk))
	return chunk[:min(most, len(chunk))]
}

// Random returns a number below n, from the shell's random stream.
func (p *Process) Random(n int) int { return p.runner.scope.random.Below(n) }

// device is /dev/zero, or with a source of numbers /dev/urandom.
type device struct {
	name   string
	random *rand.PCG
	given  int
}

// ReadLine gives a chunk, since a device may never end a line.
func (d *device) ReadLine(task *sim.Task) string { return d.readChunk(task, ChunkBytes) }

func (d *device) readChunk(task *sim.Task, most int) string {
	if d.given > 0 {
		// A pipe never blocks its writer, so this is where its reader gets a turn to say that it has enough.
		task.Sleep(time.Microsecond)
	}
	if most > maxFileBytes-d.given {
		panic(limitReached{fmt.Errorf("%s: the limit is %d MiB", d.name, maxFileBytes>>20)})
	}
	d.given += most
	chunk := make([]byte, most+8)
	for at := 0; d.random != nil && at < most; at += 8 {
		binary.LittleEndian.PutUint64(chunk[at:], d.random.Uint64())
	}
	return string(chunk[:most])
}

func (t *textInput) readChunk(task *sim.Task, most int) string {
	if t.rest == "" {
		return t.ReadLine(task)
	}
	chunk := t.rest[:min(most, len(t.rest))]
	t.rest = t.rest[len(chunk):]
	return chunk
}

func (p *pipe) readChunk(task *sim.Task, most int) string {
	p.reader = task
	task.Await(func() bool { return p.closed || p.buffer.Len() > 0 })
	return string(p.buffer.Next(most))
}
