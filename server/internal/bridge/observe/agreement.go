package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

const (
	// Revisions must say the same thing this many times running before the keys are compared.
	confirmations = 3
	// A comparison of keys that failed is tried again after this long, and then after twice as long each time.
	recheckAfter = 30 * time.Second
)

// position is a member's revision, and bounds on the entry that led to it. etcd does not read the
// revision and the applied index together, so they come from three statuses in a row:
//
//	applied index  ≤  the entry that the revision follows  ≤  commit index
//	(first)           (second)                                (third)
//
// The upper bound is the commit index because a store changes before the applied index moves.
type position struct {
	link      *etcdLink
	revision  int64
	low, high uint64
	version   string
	learner   bool
}

func (l *etcdLink) position(ctx context.Context) (position, error) {
	var statuses [3]*pb.StatusResponse
	for i := range statuses {
		status, err := l.status(ctx)
		if err != nil {
			return position{}, err
		}
		statuses[i] = status
		if status.Header.MemberId != l.id {
			return position{}, errReplaced
		}
	}
	before, during, after := statuses[0], statuses[1], statuses[2]
	if before.RaftAppliedIndex == 0 || after.RaftIndex < before.RaftAppliedIndex {
		return position{}, errors.New("it does not tell its applied index")
	}
	return position{l, during.Header.Revision, before.RaftAppliedIndex, after.RaftIndex, during.Version, during.IsLearner}, nil
}

// contradicts reports whether some member has a higher revision than one that is at least as far
// through the log. Revisions never fall as entries are applied, so lag cannot explain that.
func contradicts(positions []position) bool {
	return slices.ContainsFunc(positions, func(a position) bool {
		return slices.ContainsFunc(positions, func(b position) bool { return a.high <= b.low && a.revision > b.revision })
	})
}

// level reports whether all are at rest after the same entry.
func level(positions []position) bool {
	return !slices.ContainsFunc(positions, func(p position) bool { return p.low != positions[0].low || p.high != p.low })
}

// positions leaves out the members that do not answer.
func (c *etcdCluster) positions(ctx context.Context) []position {
	c.mutex.Lock()
	links := c.links()
	c.mutex.Unlock()
	if len(links) < 2 {
		return nil
	}
	all, _ := atOnce(links, func(l *etcdLink) (position, error) { return l.position(ctx) })
	return slices.DeleteFunc(all, func(p position) bool { return p.link == nil })
}

// patrol compares revisions, which is cheap, and compares keys when the revisions start or stop
// contradicting each other. It hashes only if CheckEvery is set.
func (c *etcdCluster) patrol(ctx context.Context) {
	var diverged bool
	var streak int
	var retryAt time.Time // of a comparison of keys that is owed, or zero
	retryDelay, hashedAt := recheckAfter, time.Now()
	for pause(ctx, retryEvery) {
		if every := c.options.CheckEvery; every > 0 && time.Since(hashedAt) >= every {
			c.Diagnose(ctx)
			hashedAt = time.Now()
		}
		positions := c.positions(ctx)
		contradiction := contradicts(positions)
		if !contradiction && (len(positions) < 2 || !level(positions)) {
			continue // lag could explain these revisions, or hide a contradiction
		}
		if contradiction != diverged {
			streak++
		} else {
			streak = 0
		}
		if streak >= confirmations {
			diverged, streak, retryAt, retryDelay = contradiction, 0, time.Now(), recheckAfter
		}
		if streak > 0 || retryAt.IsZero() || time.Now().Before(retryAt) {
			continue
		}
		if c.reportRevisions(ctx, positions) {
			retryAt = time.Time{}
		} else {
			retryAt, retryDelay = time.Now().Add(retryDelay), 2*retryDelay
		}
	}
}

// reportRevisions posts what the revisions prove, with no hash. It reports whether that is settled.
func (c *etcdCluster) reportRevisions(ctx context.Context, positions []position) (settled bool) {
	c.checking.Lock()
	defer c.checking.Unlock()
	if contradicts(positions) {
		found, err := c.describeRevisions(ctx, positions)
		c.post(ctx, found)
		return err == nil || len(found.Keys) > 0
	}
	finding, open := c.openFinding(subjectOf("agreement", c.name, ""))
	if !open {
		return true
	}
	// The rest of the members say nothing about one that was found to differ.
	if slices.ContainsFunc(c.absentFrom(positions), func(name string) bool { return slices.Contains(finding.Members, name) }) {
		return false
	}
	found, err := c.compareKeys(ctx, positions)
	switch {
	case len(found.Keys) > 0:
		found.Text += c.shortfall(err)
	case err != nil:
		found.Verdict, found.Text = undecided, "the members' revisions agree again"+c.shortfall(err)
	default:
		found = c.describeAgreement(positions, fmt.Sprintf("hold the same keys again at revision %d, and were not hashed", lowestRevision(positions)))
	}
	c.post(ctx, found)
	return true
}

// Diagnose runs the full check, which hashes the stores unless their revisions already contradict.
func (c *etcdCluster) Diagnose(ctx context.Context) (notes []string) {
	c.checking.Lock()
	defer c.checking.Unlock()
	found, err := c.compare(ctx)
	// A member that is replaying its log or compacting can look odd for a moment, so ask twice.
	if (errors.Is(err, errCompacted) || found.Verdict == broken && len(found.Keys) == 0) && pause(ctx, retryEvery) {
		found, err = c.compare(ctx)
	}
	if err != nil {
		found = judgement{Diagnosis: trace.Diagnosis{Verdict: undecided, Text: err.Error()}}
	}
	c.post(ctx, found)
	return nil
}

type judgement struct {
	trace.Diagnosis
	index uint64
	odd   []string
}

func (c *etcdCluster) post(ctx context.Context, found judgement) {
	if ctx.Err() == nil {
		found.Check, found.Cluster = "agreement", c.name
		c.conclude(found.Diagnosis, found.index, found.odd)
	}
}

func (c *etcdCluster) compare(ctx context.Context) (judgement, error) {
	positions := c.positions(ctx)
	switch {
	case len(positions) < 2:
		return judgement{}, errors.New("fewer than two members can be read, so there is nothing to compare")
	case contradicts(positions):
		found, _ := c.describeRevisions(ctx, positions) // its text names any failure
		return found, nil
	}
	return c.compareHashes(ctx, positions)
}

// absentFrom lists the members that have none of the positions.
func (c *etcdCluster) absentFrom(positions []position) []string {
	roster, _ := board.Last[trace.Cluster](c.board, c.name)
	compared := namesOf(positions)
	return slices.DeleteFunc(slices.Clone(roster.Members), func(name string) bool { return slices.Contains(compared, name) })
}

// describeAgreement says what the compared members have in common, and who was left out.
func (c *etcdCluster) describeAgreement(positions []position, common string) judgement {
	found := trace.Diagnosis{Verdict: holds, Text: outside.List(namesOf(positions)) + " " + common}
	absent := c.absentFrom(positions)
	if len(absent) > 0 {
		found.Text += fmt.Sprintf("; %s could not be compared", outside.List(absent))
	}
	// Agreement among the rest says nothing about a member that was found to differ.
	finding, open := c.openFinding(subjectOf("agreement", c.name, ""))
	if open && slices.ContainsFunc(finding.Members, func(name string) bool { return slices.Contains(absent, name) }) {
		found.Verdict = undecided
	}
	return judgement{Diagnosis: found}
}

// describeRevisions words a contradiction of revisions, by the keys that differ if it can find any.
func (c *etcdCluster) describeRevisions(ctx context.Context, positions []position) (judgement, error) {
	found, err := c.compareKeys(ctx, positions)
	if len(found.Keys) == 0 {
		revisionOf := func(i int) string { return fmt.Sprintf("at revision %d", positions[i].revision) }
		sides := outside.Sides(namesOf(positions), revisionOf)
		found.odd = minority(sides)
		found.Text = outside.Contrast(sides, "is", "are") + ", which their applied indexes do not explain"
	}
	found.Text += c.shortfall(err)
	return found, err
}

// compareKeys names the keys that differ: after one entry if the members are at rest there, and
// otherwise at the newest revision that all have reached. With no such key its text is empty.
func (c *etcdCluster) compareKeys(ctx context.Context, positions []position) (judgement, error) {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	found := judgement{Diagnosis: trace.Diagnosis{Verdict: broken}}
	common := lowestRevision(positions)
	when, pagers := fmt.Sprintf("at revision %d", common), make([]*pager, len(positions))
	for i, p := range positions {
		pagers[i] = p.link.pages(everything, everything, common)
		if level(positions) {
			pagers[i].revision, found.index, when = p.revision, p.low, fmt.Sprintf("after entry %d", p.low)
		}
	}
	differences, count, err := differingKeys(ctx, pagers)
	found.Keys, found.More = differences, count-len(differences)
	if count > 0 {
		sides := sidesOn(differences[0])
		found.odd, found.Text = minority(sides), when+", "+outside.Contrast(sides, "holds", "hold")
	}
	if count > 1 {
		found.Text += fmt.Sprintf("; %s differ in all", countKeys(count))
	}
	return found, err
}

// shortfall is the clause that says why a comparison of keys ended early, if it did.
func (c *etcdCluster) shortfall(err error) string {
	if err == nil {
		return ""
	}
	return "; not every key was compared: " + c.explain("", err)
}

func lowestRevision(positions []position) int64 {
	lowest := positions[0].revision
	for _, p := range positions {
		lowest = min(lowest, p.revision)
	}
	return lowest
}

func namesOf(positions []position) []string {
	names := make([]string, len(positions))
	for i, p := range positions {
		names[i] = p.link.member
	}
	return names
}
