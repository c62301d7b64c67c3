// Package live drives a run by the real clock, for programs that call it from many goroutines.
package live

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"raftarium/engine"
	"raftarium/engine/external"
	"raftarium/server/wire/up"
)

// If the run falls further behind than this, as when the machine has slept, it does not catch up.
const longestLag = time.Second

// A stream whose member takes no more messages looks this often for room.
const roomInterval = 20 * time.Millisecond

// ErrStopped is a call on a run that has ended.
var ErrStopped = errors.New("the run has stopped")

// Options say whom a run tells of what. Each function is called on the run's goroutine, and may be nil.
type Options struct {
	// OnPorts is told of all the ports at the start, and whenever a member's process has begun, ended, or
	// stopped or started answering.
	OnPorts func([]external.Port)
	// OnRecordFull is told when the record for replay has reached its limit.
	OnRecordFull func(at time.Duration)
	// SkipsTranscript leaves that out of Saved. Making it from a full record takes tens of megabytes.
	SkipsTranscript bool
}

// Saved is a run as far as it was recorded.
type Saved struct {
	Transcript []engine.Exchange
	Digest     string
}

// Run owns an engine's run. Only its goroutine touches that, until Stop has returned.
type Run struct {
	run     *engine.Run
	options Options
	ports   []external.Port
	// saved is set once the record is full.
	saved *Saved
	feed  feed

	mutex sync.Mutex
	jobs  []job
	wake  chan struct{}
	stop  chan struct{}
	done  chan struct{}
}

// job is work for the run's goroutine.
type job struct {
	arrived time.Time
	work    func()
}

// Start takes over a run that is at a whole millisecond, as it is after any command.
func Start(run *engine.Run, options Options) *Run {
	r := &Run{run: run, options: options, wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{})}
	run.Serve()
	r.openFeed()
	r.reportPorts()
	go r.follow()
	go paceCollector(r.done)
	return r
}

// Done is closed once the run has stopped. It stops by itself only at a limit or a fault of the engine.
func (r *Run) Done() <-chan struct{} { return r.done }

// Stop ends the clock, and returns what would replay the run. The engine's run is then the caller's again.
func (r *Run) Stop() Saved {
	close(r.stop)
	<-r.done
	if r.saved != nil {
		return *r.saved
	}
	return r.save()
}

func (r *Run) save() Saved {
	if r.options.SkipsTranscript {
		return Saved{Digest: r.run.Digest()}
	}
	transcript := r.run.Terminal().Transcript()
	return Saved{transcript, r.run.Digest()}
}

// do has the run's goroutine do some work soon. It does not wait.
func (r *Run) do(work func()) {
	r.mutex.Lock()
	r.jobs = append(r.jobs, job{time.Now(), work})
	r.mutex.Unlock()
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *Run) follow() {
	defer close(r.done)
	defer r.endFeed(up.Stopped)
	origin := time.Now().Add(-r.run.Now())
	timer := time.NewTimer(0)
	defer timer.Stop()
	for r.run.Err() == nil {
		select {
		case <-r.stop:
			return
		case <-r.wake:
		case <-timer.C:
		}
		if lag := time.Since(origin) - r.run.NextEvent(); lag > longestLag {
			origin = origin.Add(lag)
		}
		// Each job is done at the time when it arrived, so the time that it has waited counts towards its answer.
		for _, job := range r.takeJobs() {
			r.advance(job.arrived.Sub(origin))
			job.work()
			r.saveIfFull()
		}
		r.advance(time.Since(origin))
		next := (r.run.NextEvent() + time.Millisecond - 1).Truncate(time.Millisecond)
		timer.Reset(next - time.Since(origin))
	}
}

// advance leaves the run at a whole millisecond, so that it can be saved at any time.
func (r *Run) advance(until time.Duration) {
	until = max(r.run.Now(), until.Truncate(time.Millisecond))
	if until == r.run.Now() && r.run.NextEvent() > until {
		return
	}
	r.run.Terminal().Advance(until, false)
	r.reportPorts()
	r.saveIfFull()
}

func (r *Run) takeJobs() []job {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	jobs := r.jobs
	r.jobs = nil
	return jobs
}

func (r *Run) saveIfFull() {
	if at := r.run.External().FullAt(); at > 0 && r.saved == nil {
		r.endFeed(up.Full)
		r.saved = new(r.save())
		if r.options.OnRecordFull != nil {
			r.options.OnRecordFull(at)
		}
	}
}

func (r *Run) reportPorts() {
	ports := r.run.External().Ports()
	isSame := func(a, b external.Port) bool {
		return a.Member == b.Member && a.PID == b.PID && a.IsSilent == b.IsSilent
	}
	if !slices.EqualFunc(ports, r.ports, isSame) && r.options.OnPorts != nil {
		r.ports = ports
		r.options.OnPorts(ports)
	}
}

// Call is one request of a program's, with its answer as that arrives. One goroutine may read it while another sends.
type Call struct {
	run *Run
	// id is for the run's goroutine alone.
	id      int64
	arrived chan struct{}
	mutex   sync.Mutex
	events  []external.Event
	// unreported is how many bytes have been read since the run was last told.
	unreported int
	isOver     bool
	// room is how many more messages may be sent before the run is asked again. It is for the sender alone.
	room int
}

func (r *Run) newCall(start func(deliver func(external.Event)) int64) *Call {
	c := &Call{run: r, arrived: make(chan struct{}, 1)}
	r.do(func() { c.id = start(c.deliver) })
	return c
}

// Call makes a request. The caller must close it.
func (r *Run) Call(request external.Request) *Call {
	return r.newCall(func(deliver func(external.Event)) int64 { return r.run.External().Start(request, deliver) })
}

// Exec is Call for a line of the shell.
func (r *Run) Exec(command string) *Call {
	return r.newCall(func(deliver func(external.Event)) int64 {
		return r.run.External().Exec(command, func(event external.Event) {
			// A program that has crashed a member must find its port closed as soon as it is told so.
			if event.IsLast {
				r.reportPorts()
			}
			deliver(event)
		})
	})
}

// deliver never blocks. The run itself holds a stream back, once a window of it is unread.
func (c *Call) deliver(event external.Event) {
	c.mutex.Lock()
	c.events = append(c.events, event)
	c.mutex.Unlock()
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

// Next blocks until the next part of the answer. Its error is the context's, ErrStopped, or the event's own.
func (c *Call) Next(ctx context.Context) (external.Event, error) {
	for {
		if event, found := c.pop(); found {
			return event, event.Err
		}
		select {
		case <-c.arrived:
		case <-ctx.Done():
			return external.Event{}, ctx.Err()
		case <-c.run.done:
			return external.Event{}, ErrStopped
		}
	}
}

func (c *Call) pop() (event external.Event, found bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.events) == 0 {
		return event, false
	}
	event, c.events[0] = c.events[0], external.Event{}
	c.events, c.isOver = c.events[1:], event.IsLast
	c.unreported += len(event.Body)
	if read := c.unreported; read >= external.Window/2 && !c.isOver {
		c.unreported = 0
		c.run.do(func() { c.run.run.External().Read(c.id, read) })
	}
	return event, true
}

// Send gives a stream its client's next message. It blocks while too many wait for the member. Its error is the
// context's, or ErrStopped.
func (c *Call) Send(ctx context.Context, message string) error {
	for c.room == 0 {
		if err := c.askForRoom(ctx); err != nil {
			return err
		}
	}
	c.room--
	c.run.do(func() { c.run.run.External().Send(c.id, message) })
	return nil
}

// askForRoom takes a while to answer that there is none, so that it can be called in a loop.
func (c *Call) askForRoom(ctx context.Context) error {
	answer := make(chan int, 1)
	c.run.do(func() {
		if room := c.run.run.External().Room(c.id); room > 0 {
			answer <- room
		} else {
			time.AfterFunc(roomInterval, func() { answer <- 0 })
		}
	})
	select {
	case c.room = <-answer:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.run.done:
		return ErrStopped
	}
}

// Close tells the run that the client has left, unless it has had its whole answer.
func (c *Call) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.isOver {
		c.isOver = true
		c.run.do(func() { c.run.run.External().Cancel(c.id) })
	}
}
