package observe

import (
	"time"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

// Verdicts.
const (
	holds     = "holds"
	broken    = "broken"
	undecided = "undecided"
)

// conclude posts a diagnosis with the present time, and opens, updates or closes the finding that goes with it.
func (o *Observer) conclude(result trace.Diagnosis, index uint64, odd []string) {
	about := subjectOf(result.Check, result.Cluster, result.Replica)
	switch result.Verdict {
	case broken:
		finding, open := o.openFinding(about)
		if !open {
			finding = trace.Finding{ID: o.board.NextID(), Check: result.Check, Cluster: result.Cluster, Replica: result.Replica}
		}
		finding.Text, finding.Index, finding.Members, result.Finding = result.Text, index, odd, finding.ID
		o.board.Post(about, finding)
	case holds:
		o.closeFinding(about)
	}
	result.At = time.Now().UnixMilli()
	o.board.Announce(about, result)
}

// withdraw takes back a diagnosis and its finding, once what they were about is gone.
func (o *Observer) withdraw(check, cluster, route string) {
	about := subjectOf(check, cluster, route)
	if last, known := board.Last[trace.Diagnosis](o.board, about); known {
		o.closeFinding(about)
		last.Withdrawn = true
		o.board.Post(about, last)
		o.board.Forget(about)
	}
}

func (o *Observer) openFinding(about string) (finding trace.Finding, open bool) {
	finding, known := board.Last[trace.Finding](o.board, about)
	return finding, known && !finding.Repaired
}

func (o *Observer) closeFinding(about string) {
	if finding, open := o.openFinding(about); open {
		finding.Repaired = true
		o.board.Post(about, finding)
	}
}

func subjectOf(check, cluster, route string) string { return check + " " + cluster + " " + route }
