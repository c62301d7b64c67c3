package live

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"raftarium/engine"
	"raftarium/server/wire/up"
)

const (
	// MaxTypedBytes is the most that pages may give one run. It is kept for pages that open later.
	MaxTypedBytes = 4 << 20
	// Each input counts as this many bytes more than its text.
	typedOverhead = 64
	// A batch has about this many bytes of programs' inputs at most, so that making one holds up no program.
	batchBytes = 64 << 10
)

// feed is what pages need to make the run again. They pull it at their own pace, so nothing is queued for any.
type feed struct {
	setUp      []string
	copied     []string
	typed      []up.Input
	typedBytes int
	// last is where the feed has ended. It is nil until then.
	last *position
}

type position struct {
	now    time.Duration
	digest string
	end    string
}

func (r *Run) openFeed() {
	r.run.KeepClockRunning()
	for _, exchange := range r.run.Terminal().Commands() {
		r.feed.setUp = append(r.feed.setUp, cmp.Or(exchange.Written, exchange.Command))
		r.feed.copied = append(r.feed.copied, exchange.Copied)
	}
}

// endFeed does nothing if it has ended already.
func (r *Run) endFeed(why string) {
	if r.feed.last == nil {
		r.feed.last = new(r.position())
		r.feed.last.end = why
	}
}

func (r *Run) position() position {
	if r.feed.last != nil {
		return *r.feed.last
	}
	r.run.Terminal().Advance(r.run.Now(), false) // A page lets each instant run out too.
	return position{now: r.run.Now(), digest: r.run.Digest()}
}

// Give has the run take what a page has typed or clicked. It comes back to every page as an input.
func (r *Run) Give(ctx context.Context, request up.Request) error {
	taken := make(chan error, 1)
	r.do(func() { taken <- r.give(request) })
	select {
	case err := <-taken:
		return err
	case <-r.done:
		return nil // The page is about to hear of that.
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Run) give(request up.Request) error {
	act, err := actionFor(r.run, request)
	if err != nil {
		return err
	}
	r.feed.typedBytes += len(request.Text) + typedOverhead
	if r.feed.typedBytes > MaxTypedBytes {
		r.endFeed(up.Full)
	}
	// Nobody would see what came of it.
	if r.feed.last != nil {
		return nil
	}
	now := r.position().now
	r.feed.typed = append(r.feed.typed, up.Input{T: now.Microseconds(), Request: request})
	act()
	r.run.Terminal().Advance(now, false)
	r.reportPorts()
	return nil
}

// keyboard is what all terminals have.
type keyboard interface {
	Type(text string)
	Interrupt()
	EndInput()
}

func actionFor(run *engine.Run, request up.Request) (func(), error) {
	var keys keyboard = run.Terminal()
	extra, err := run.ExtraTerminal(request.Terminal)
	isFirst := request.Terminal == 0
	if err == nil {
		keys = extra
	} else if !isFirst {
		return nil, err
	}
	switch op := request.Op; {
	case op == "type":
		return func() { keys.Type(request.Text) }, nil
	case op == "interrupt":
		return keys.Interrupt, nil
	case op == "endInput":
		return keys.EndInput, nil
	case op == "submit" && isFirst:
		return func() { run.Terminal().Submit(request.Text) }, nil
	case op == "act" && isFirst:
		return func() { run.Terminal().Act(request.Text) }, nil
	case op == "hangUp" && !isFirst:
		return extra.Close, nil
	default:
		return nil, fmt.Errorf("that terminal takes no request named %q", op)
	}
}

// Follower is one page's place in the run's inputs. It is for one goroutine.
type Follower struct {
	run          *Run
	hasSetUp     bool
	lines, typed int
}

// Follow begins at the start of the run.
func (r *Run) Follow() *Follower { return &Follower{run: r} }

// Next returns what has happened since the last call. It does not wait for anything to happen.
func (f *Follower) Next(ctx context.Context) (up.Batch, error) {
	made := make(chan up.Batch, 1)
	f.run.do(func() { made <- f.next() })
	select {
	case batch := <-made:
		return batch, nil
	case <-ctx.Done():
		return up.Batch{}, ctx.Err()
	case <-f.run.done:
	}
	select {
	case batch := <-made:
		return batch, nil
	default:
		return f.next(), nil
	}
}

// next only reads once the feed has ended, and then only what no longer changes.
func (f *Follower) next() up.Batch {
	feed, at := &f.run.feed, f.run.position()
	batch := up.Batch{Now: at.now.Microseconds(), Clock: at.now.Microseconds(), Digest: at.digest, End: at.end}
	if !f.hasSetUp {
		batch.SetUp, batch.Copied, f.hasSetUp = feed.setUp, feed.copied, true
	}
	part := f.run.run.External().Since(f.lines, at.now+time.Millisecond, batchBytes)
	batch.Lines, f.lines = part.Text, f.lines+part.Count
	if part.NextAt > 0 {
		batch.Now, batch.Digest, batch.End = (part.NextAt - time.Millisecond).Microseconds(), "", ""
	}
	first := f.typed
	for f.typed < len(feed.typed) && feed.typed[f.typed].T <= batch.Now {
		f.typed++
	}
	batch.Inputs = feed.typed[first:f.typed]
	return batch
}
