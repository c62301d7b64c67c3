package engine

import "time"

// A saved run spends its time in one command, which must stay within the limits of a scenario's. So the record for
// replay also ends at these.
const (
	longestRecord    = commandLimit - time.Hour
	maxRecordEvents  = maxCommandEvents / 2
	maxRecordWritten = maxProposedBytes / 2
)

// The checks shed their past after this many events, which is some thousands of writes.
const eventsBetweenSheds = 100_000

// serving is what a run keeps in order to serve real programs without end.
type serving struct {
	// began is the run's usage when it started to serve.
	began usage
	// shedAt is its effort when the checks last shed their past.
	shedAt int64
}

// Serve lifts the limit on what is written to the logs, for a run that real programs use. While its record for replay
// lasts, it is a run like any other, so that the replay is too. From then on it keeps only its recent past.
func (r *Run) Serve() { r.serving = &serving{began: r.usage()} }

func (r *Run) stayBounded() {
	began, effort := r.serving.began, r.effort()
	if r.Now()-began.at > longestRecord || effort-began.events > maxRecordEvents || r.world.Proposed > maxRecordWritten {
		r.external.EndRecord()
	}
	fullAt := r.external.FullAt()
	r.world.IsEndless = fullAt > 0 && r.Now() >= fullAt
	if r.world.IsEndless && effort-r.serving.shedAt > eventsBetweenSheds {
		r.serving.shedAt = effort
		r.checker.Shed()
	}
}
