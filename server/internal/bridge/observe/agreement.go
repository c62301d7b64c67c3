package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

const (
	// Revisions must say the same thing this many times running before they set off a full check.
	confirmations = 3
	// A check that was set off and gave no verdict is tried again after this long.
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
		if statuses[i] = status; status.Header.MemberId != l.id {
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

// patrol compares revisions, which is cheap. It runs the full check when they start or stop
// contradicting each other, and at the slow rate.
func (c *etcdCluster) patrol(ctx context.Context) {
	var suspect, settled bool
	var streak int
	checked := time.Now()
	for settled = true; pause(ctx, retryEvery); {
		positions := c.positions(ctx)
		if now := contradicts(positions); now || len(positions) > 1 && level(positions) {
			if streak++; now == suspect {
				streak = 0
			}
		}
		since := time.Since(checked)
		due := c.options.CheckEvery > 0 && since >= c.options.CheckEvery || !settled && since >= recheckAfter
		if streak >= confirmations {
			suspect, streak, settled, due = !suspect, 0, false, true
		}
		if due {
			verdict := c.check(ctx)
			settled, checked = settled || verdict != undecided, time.Now()
		}
	}
}

func (c *etcdCluster) Diagnose(ctx context.Context) { c.check(ctx) }

func (c *etcdCluster) check(ctx context.Context) (verdict string) {
	c.checking.Lock()
	defer c.checking.Unlock()
	work, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	found, err := c.compare(work)
	// A member that is replaying its log or compacting can look odd for a moment, so ask twice.
	if (err != nil || found.Verdict == broken && len(found.Keys) == 0) && pause(work, retryEvery) {
		found, err = c.compare(work)
	}
	if err != nil {
		found = judgement{Diagnosis: trace.Diagnosis{Verdict: undecided, Text: err.Error()}}
	}
	if found.Check, found.Cluster = "agreement", c.name; ctx.Err() == nil {
		c.conclude(found.Diagnosis, found.index, found.odd)
	}
	return found.Verdict
}

type judgement struct {
	trace.Diagnosis
	index uint64
	odd   []string
}

func (c *etcdCluster) compare(ctx context.Context) (judgement, error) {
	positions := c.positions(ctx)
	if len(positions) < 2 {
		return judgement{}, errors.New("fewer than two members answer, so there is nothing to compare")
	}
	if contradicts(positions) {
		return c.describeSplit(ctx, positions, true), nil
	}
	// A learner refuses to be hashed.
	if positions = slices.DeleteFunc(positions, func(p position) bool { return p.learner }); len(positions) < 2 {
		return judgement{}, errors.New("fewer than two voters answer, and a learner cannot be hashed")
	}
	revision := lowestRevision(positions)
	hashes, err := c.hash(ctx, positions, revision)
	if err != nil {
		return judgement{}, err
	}
	sides := groupBy(namesOf(positions), func(i int) string { return fmt.Sprint(hashes[i].Hash) })
	if len(sides) == 1 {
		return c.describeAgreement(namesOf(positions), revision, hashes[0].Hash), nil
	}
	found := c.describeSplit(ctx, positions, false)
	if len(found.Keys) == 0 {
		found.odd = minority(sides)
		if slices.ContainsFunc(positions, func(p position) bool { return p.version != positions[0].version }) {
			found.Verdict, found.Text = undecided, found.Text+"; the members run different versions, which may hash differently"
		}
	}
	return found, nil
}

// hash hashes every store at one revision. Hashes can be compared only from the same compaction on.
func (c *etcdCluster) hash(ctx context.Context, positions []position, revision int64) (hashes []*pb.HashKVResponse, err error) {
	// At the revision of the last compaction, etcd hashes only when asked for its newest, which is 0.
	for _, asked := range []int64{revision, 0} {
		var failures []error
		hashes, failures = atOnce(positions, func(p position) (*pb.HashKVResponse, error) {
			return p.link.maintenance.HashKV(ctx, &pb.HashKVRequest{Revision: asked})
		})
		if at := slices.IndexFunc(failures, func(e error) bool { return e != nil }); at >= 0 {
			link := positions[at].link
			err = fmt.Errorf("%s could not be hashed: %s", link.member, c.explain(link.address, failures[at]))
			continue
		}
		if slices.ContainsFunc(hashes, func(h *pb.HashKVResponse) bool {
			return h.CompactRevision != hashes[0].CompactRevision || asked == 0 && h.Header.GetRevision() != revision
		}) {
			err = errors.New("a compaction got in the way of the hashes; try again")
			continue
		}
		for i, h := range hashes {
			c.board.Hashed(positions[i].link.member, trace.Store{Revision: revision, Compacted: max(h.CompactRevision, 0), Hash: h.Hash})
		}
		return hashes, nil
	}
	return nil, err
}

func (c *etcdCluster) describeAgreement(compared []string, revision int64, hash uint32) judgement {
	found := trace.Diagnosis{Verdict: holds, Text: fmt.Sprintf("%s have the same hash, %d, at revision %d", list(compared), hash, revision)}
	roster, _ := board.Last[trace.Cluster](c.board, c.name)
	absent := slices.DeleteFunc(slices.Clone(roster.Members), func(name string) bool { return slices.Contains(compared, name) })
	if len(absent) > 0 {
		found.Text += fmt.Sprintf("; %s could not be compared", list(absent))
	}
	// Agreement among the rest says nothing about a member that was found to differ.
	finding, _ := board.Last[trace.Finding](c.board, subjectOf("agreement", c.name, ""))
	if !finding.Repaired && slices.ContainsFunc(finding.Members, func(name string) bool { return slices.Contains(absent, name) }) {
		found.Verdict = undecided
	}
	return judgement{Diagnosis: found}
}

// describeSplit names the keys that differ: after one entry if the members are at rest there, and
// otherwise at the newest revision that all have reached.
func (c *etcdCluster) describeSplit(ctx context.Context, positions []position, byRevision bool) judgement {
	found := judgement{Diagnosis: trace.Diagnosis{Verdict: broken}}
	names, common := namesOf(positions), lowestRevision(positions)
	when, pagers := fmt.Sprintf("at revision %d", common), make([]*pager, len(positions))
	for i, p := range positions {
		if pagers[i] = p.link.pages(everything, everything, common); level(positions) {
			pagers[i].revision, found.index, when = p.revision, p.low, fmt.Sprintf("after entry %d", p.low)
		}
	}
	differences, count, err := differingKeys(ctx, pagers)
	found.Keys, found.More = differences, count-len(differences)
	switch {
	case count > 0:
		sides := sidesOn(differences[0])
		found.odd, found.Text = minority(sides), when+", "+sentence(sides, "holds", "hold")
		if count > 1 {
			found.Text += fmt.Sprintf("; %s differ in all", countKeys(count))
		}
	case byRevision:
		sides := groupBy(names, func(i int) string { return fmt.Sprintf("at revision %d", positions[i].revision) })
		found.odd, found.Text = minority(sides), sentence(sides, "is", "are")+", which their applied indexes do not explain"
	default:
		found.Text = when + ", the members' hashes differ"
		if err == nil {
			found.Text += " though their keys are the same, so their histories differ"
		}
	}
	if err != nil {
		found.Text += "; not every key was compared: " + c.explain("", err)
	}
	return found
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
