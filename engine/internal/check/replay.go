package check

import (
	"errors"
	"fmt"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// No run lasts this long. The limit bounds how many timers a damaged trace can make the checks fire.
const longestTrace = 30 * 24 * time.Hour

// Replay gives a Checker the events of a stored trace, on a clock of its own.
type Replay struct {
	*Checker
	// taken counts the events so far.
	taken uint64
}

// NewReplay starts at time zero, with no cluster.
func NewReplay() *Replay {
	checker := New(&sim.Loop{}, func(trace.Event) {})
	// A timer waits behind the events of its instant, until a trace.Review says that it fired.
	checker.timerPhase = sim.PhaseCommand
	return &Replay{Checker: checker}
}

// AdvanceTo moves the clock on to a time in microseconds.
func (r *Replay) AdvanceTo(microseconds int64) error {
	if microseconds < r.loop.Now().Microseconds() || microseconds > longestTrace.Microseconds() {
		return errors.New("its time is out of order")
	}
	reached, until := false, time.Duration(microseconds)*time.Microsecond
	r.loop.At(until, sim.PhaseAction, func() { reached = true })
	for !reached {
		r.loop.Step(until)
	}
	return nil
}

// Take judges the trace's next event. After an error the Replay is of no more use.
func (r *Replay) Take(stamped trace.Stamped) (err error) {
	// The checks trust a run's events, and a file can name a member or an entry that there never was.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it does not follow from the events before it (%v)", cause)
		}
	}()
	if err := r.AdvanceTo(stamped.T); err != nil {
		return err
	}
	r.taken++
	switch e := stamped.Event.(type) {
	case nil, trace.Message, trace.Timer:
		// No check reads these, so a folded run of them need not be written out.
		return nil
	case trace.Review:
		r.review(e)
	case trace.Log:
		r.Observe(&e)
	case trace.Applied:
		r.mustHaveReached(e.Index)
		r.Observe(&e)
	case trace.Keys:
		r.mustHaveReached(e.Index)
		r.Observe(e)
	default:
		r.Observe(e)
	}
	if stamped.Repeat.Count > 1 {
		return errors.New("only heartbeats and timers can repeat")
	}
	return nil
}

func (r *Replay) review(e trace.Review) {
	if e.Asked {
		r.Verdict()
	} else {
		r.loop.Step(r.loop.Now())
	}
}

// mustHaveReached refuses an index for which the checks would set aside memory without bound. Every entry
// has at least one event before it.
func (r *Replay) mustHaveReached(index uint64) {
	if index > r.taken {
		panic(fmt.Sprintf("there is no entry %d", index))
	}
}
