package engine

import (
	"fmt"
	"time"
)

const (
	// A run's pace is measured over this many events, which is about a second of computing.
	paceEvents = 400_000
	// A forecast counts on only this share of that pace, and two in a row must agree.
	pacePercent = 90
)

// usage is how much of its limits a run had used at a time.
type usage struct {
	at                      time.Duration
	events, proposed, trace int64
}

func (r *Run) usage() usage {
	used := usage{at: r.Now(), events: r.effort(), proposed: int64(r.world.Proposed)}
	if r.recorder != nil {
		used.trace = int64(r.recorder.Bytes())
	}
	return used
}

// forecast tells early that a load will take one command past a limit. It looks only as far ahead as
// the load runs with the shell asleep, since nothing can stop the load or the command in that time.
type forecast struct {
	run *Run
	// eventLimit and timeLimit are where Execute gives up on the command.
	eventLimit int64
	timeLimit  time.Duration
	// ignoresTrace leaves the limit on the trace to trip by itself.
	ignoresTrace bool
	// last is the latest sample, and steadyUntil how far ahead could be seen from it.
	last        usage
	steadyUntil time.Duration
	// warned is true if the latest forecast passed a limit.
	warned bool
}

// newForecast is for a command that starts now.
func (r *Run) newForecast() forecast {
	return forecast{run: r, eventLimit: r.effort() + maxCommandEvents, timeLimit: r.Now() + commandLimit, last: r.usage()}
}

// check returns an error once the command is bound to pass a limit.
func (f *forecast) check() error {
	if f.run.effort()-f.last.events < paceEvents {
		return nil
	}
	now := f.run.usage()
	limit := f.limitPassed(now)
	if limit != "" && f.warned {
		return overworked(fmt.Sprintf("at the pace of its load, the command would pass the limit of %s; "+
			"shorten it, or give the load a lower --rate or a --duration", limit))
	}
	f.last, f.warned = now, limit != ""
	f.steadyUntil = min(f.run.operator.LoadedUntil(), f.run.undisturbedUntil(), f.timeLimit)
	return nil
}

// limitPassed names the limit that the pace since the last sample would pass, if any.
func (f *forecast) limitPassed(now usage) string {
	if now.at >= f.steadyUntil || now.at == f.last.at {
		return ""
	}
	samplesAhead := int64((f.steadyUntil-now.at)/(now.at-f.last.at)) * pacePercent / 100
	passes := func(before, used, limit int64) bool {
		return used > before && samplesAhead > (limit-used)/(used-before)
	}
	switch {
	case passes(f.last.events, now.events, f.eventLimit):
		return fmt.Sprintf("%d simulated events", maxCommandEvents)
	case passes(f.last.proposed, now.proposed, maxProposedBytes):
		return fmt.Sprintf("%d MiB written to the logs", maxProposedBytes>>20)
	case !f.ignoresTrace && passes(f.last.trace, now.trace, int64(f.run.traceLimit)):
		return fmt.Sprintf("%d MiB of trace", f.run.traceLimit>>20)
	default:
		return ""
	}
}
