package quiz

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"raftarium/engine"
	"raftarium/engine/trace"
)

const (
	// Each play replays the run, so the plays of one Ask share a budget of trace events. A few are made even beyond it.
	eventBudget = 150_000
	fewestPlays = 2
	// A copy is given up after this many events, since the page's engine does nothing else meanwhile.
	maxCopyEvents = 1_000_000
	// A play is given up after this much time, or this many events of its own.
	longestPlay   = 10 * time.Minute
	maxPlayEvents = 200_000
)

// examiner makes copies of a run at one moment, and plays commands on them.
type examiner struct {
	start   Start
	present *state
	// interrupts is true if a command was running at that moment.
	interrupts bool
	// prelude clears what the reader has set in the shell that would make a play's command fail.
	prelude []string
	// replayEvents is the cost of one copy, and spent that of all plays so far.
	replayEvents, spent, budget int
	plays                       int
}

// trial is one copy of the run. As its recorder, it keeps the state, and what happens once its play has begun.
type trial struct {
	state
	Play
	events   int
	watching bool
	// The rest is from the play alone. The messages leave out heartbeats and appends.
	messages  []trace.Message
	drops     []trace.Drop
	elections []trace.Role
	requests  []*request
	entries   []*entry
	// steppedDown are the leaders that gave up for want of a majority.
	steppedDown []string
	// scheduled are the commands that `sim at` or a trap ran meanwhile.
	scheduled []string
}

// request is one of a command-line client, with its reply if it has had one.
type request struct {
	trace.Request
	reply       *trace.Reply
	sent, ended time.Duration
	// applied is the last entry that its member had applied when the request ended.
	applied uint64
}

func newExaminer(start Start, budget int) (*examiner, error) {
	e := &examiner{start: start, budget: budget}
	t, run := newTrial()
	defer run.Close()
	err := cmp.Or(start(run), run.Err())
	if t.events > maxCopyEvents {
		return nil, errors.New("this run is too long to be replayed for each question; go to an earlier moment")
	}
	if err != nil {
		return nil, err
	}
	e.interrupts, e.replayEvents = run.Terminal().State().Busy, t.events
	// The state is put aside, so that the look at the shell cannot move it on.
	present := t.state
	e.present, t.state = &present, state{}
	// As in the real etcdctl, this variable conflicts with --endpoints.
	if t.run(run, []string{"printenv ETCDCTL_ENDPOINTS"}) && t.Exchanges[0].Status == 0 {
		e.prelude = []string{"unset ETCDCTL_ENDPOINTS"}
	}
	return e, nil
}

func newTrial() (*trial, *engine.Run) {
	t := &trial{state: state{members: map[string]*member{}, datacenters: map[string]string{}, faults: map[fault]bool{}}}
	return t, engine.New(engine.Options{Recorder: t, TraceLimit: maxCopyEvents})
}

// play runs commands on a new copy. It returns nil if the budget is spent, or if they did not run as written.
func (e *examiner) play(commands ...string) *trial {
	if e.plays >= fewestPlays && e.spent+e.replayEvents > e.budget {
		return nil
	}
	t, run := newTrial()
	defer run.Close()
	err := e.start(run)
	t.watching = true
	ran := err == nil && t.run(run, slices.Concat(e.prelude, commands))
	e.plays++
	e.spent += t.events
	if !ran || slices.ContainsFunc(t.Exchanges, isFailedFault) {
		return nil
	}
	return t
}

// isFailedFault reports whether a `sim` verb failed to bring about what a question supposes.
func isFailedFault(exchange engine.Exchange) bool {
	verb, isSim := strings.CutPrefix(exchange.Command, "sim ")
	return isSim && !strings.HasPrefix(verb, "leader") && exchange.Status != 0
}

// run gives Ctrl-C and then the commands, as the page will to show them. It reports whether they all ended.
func (t *trial) run(run *engine.Run, commands []string) bool {
	terminal := run.Terminal()
	terminal.Interrupt()
	terminal.Advance(run.Now(), false)
	for _, command := range commands {
		terminal.Submit(command)
	}
	deadline, eventLimit := run.Now()+longestPlay, t.events+maxPlayEvents
	for terminal.State().Busy {
		if run.Err() != nil || run.Now() >= deadline || t.events > eventLimit || terminal.State().Waiting {
			return false
		}
		terminal.Advance(deadline, false)
	}
	ended := terminal.Commands()
	t.Play = Play{Commands: commands, Digest: run.Digest(), Exchanges: ended[len(ended)-len(commands):]}
	return true
}

// Record implements engine.Recorder.
func (t *trial) Record(at time.Duration, event trace.Event, idle bool) {
	t.events++
	if idle || t.members == nil {
		return
	}
	t.add(at, event)
	if t.watching {
		t.watch(at, event)
	}
}

// Full implements engine.Recorder. A trial keeps no trace, so it needs no keyframes.
func (*trial) Full() bool { return false }

// Cut implements engine.Recorder.
func (*trial) Cut(time.Duration, []trace.Event) {}

// Bytes implements engine.Recorder. It counts events, so that the limit on a trace stops a copy that is too long.
func (t *trial) Bytes() int { return t.events }

func (t *trial) watch(at time.Duration, event trace.Event) {
	switch event := event.(type) {
	case *trace.Message:
		if event.Kind != "append" && event.Kind != "commit" {
			t.messages = append(t.messages, *event)
		}
	case trace.Drop:
		t.drops = append(t.drops, event)
	case trace.Role:
		if event.Role == "leader" {
			t.elections = append(t.elections, event)
		}
		if event.Deposed == "no-quorum" {
			t.steppedDown = append(t.steppedDown, event.Member)
		}
	case trace.Entry:
		if e := t.cluster(event.Cluster).uncommitted[EntryID{event.Index, event.Term}]; e != nil {
			t.entries = append(t.entries, e)
		}
	case trace.Request:
		if !event.Background {
			t.requests = append(t.requests, &request{Request: event, sent: at})
		}
	case trace.Reply:
		if r := findLast(t.requests, func(r *request) bool { return r.ID == event.ID }); r != nil {
			r.reply, r.ended = &event, at
			if m := t.members[r.Member]; m != nil {
				r.applied = m.log.Applied
			}
		}
	case trace.Command:
		if event.Action {
			t.scheduled = append(t.scheduled, event.Text)
		}
	}
}

// answered returns the last request to a member whose text starts so, if it has ended.
func (t *trial) answered(to *member, text string) *request {
	r := findLast(t.requests, func(r *request) bool {
		return r.Member == to.name && strings.HasPrefix(cmp.Or(r.Text, r.Label)+" ", text+" ")
	})
	if r == nil || r.reply == nil {
		return nil
	}
	return r
}

func (r *request) succeeded() bool { return r.reply.Error == "" && !r.reply.GaveUp }

// entryOf returns the entry that a write became, or nil.
func (t *trial) entryOf(r *request) *entry {
	return findLast(t.entries, func(e *entry) bool { return e.Request == r.ID })
}

// messageFor returns the last message of some kinds that was sent on behalf of a request, or nil. Answers do not count.
func (t *trial) messageFor(r *request, kinds ...string) *trace.Message {
	for _, message := range slices.Backward(t.messages) {
		if message.Request == r.ID && !message.Answer && slices.Contains(kinds, message.Kind) {
			return &message
		}
	}
	return nil
}

// finish gives a question its plays, its situation, and a note of whatever else the plays depend on.
func (e *examiner) finish(q Question, c *cluster, trials ...*trial) *Question {
	q.Cluster, q.Situation = c.Name, e.present.situation(c)
	var scheduled []string
	for _, t := range trials {
		q.Plays = append(q.Plays, t.Play)
		for _, command := range t.scheduled {
			if !slices.Contains(scheduled, command) {
				scheduled = append(scheduled, command)
			}
		}
	}
	if e.interrupts && len(trials) > 0 {
		q.Situation += " The command that is running is stopped first."
	}
	if len(scheduled) > 0 {
		q.Situation += " " + scheduledNote(scheduled)
	}
	return &q
}

func findLast[T any](all []*T, test func(*T) bool) *T {
	for _, item := range slices.Backward(all) {
		if test(item) {
			return item
		}
	}
	return nil
}
