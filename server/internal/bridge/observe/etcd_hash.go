package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"raftarium/engine/outside"
	"raftarium/engine/trace"
)

var errCompacted = errors.New("a compaction got in the way of the hashes; try again")

// compareHashes hashes the voters' stores at the newest revision that all have reached, and compares
// their keys only if the hashes differ.
func (c *etcdCluster) compareHashes(ctx context.Context, positions []position) (judgement, error) {
	positions = slices.DeleteFunc(positions, func(p position) bool { return p.learner })
	if len(positions) < 2 {
		return judgement{}, errors.New("fewer than two voters answer, and a learner cannot be hashed")
	}
	revision, began := lowestRevision(positions), time.Now()
	hashes, err := c.hashInTurn(ctx, positions, revision)
	if err != nil {
		return judgement{}, err
	}
	cost := fmt.Sprintf("Hashing %d members, one at a time, took %.2f s.", len(positions), time.Since(began).Seconds())
	var found judgement
	sides := outside.Sides(namesOf(positions), func(i int) string { return fmt.Sprint(hashes[i].Hash) })
	if len(sides) == 1 {
		found = c.describeAgreement(positions, fmt.Sprintf("have the same hash, %d, at revision %d", hashes[0].Hash, revision))
	} else {
		found = c.describeHashes(ctx, positions, sides)
	}
	found.Cost = cost
	return found, nil
}

func (c *etcdCluster) describeHashes(ctx context.Context, positions []position, sides []outside.Side) judgement {
	found, err := c.compareKeys(ctx, positions)
	if len(found.Keys) == 0 {
		found.odd, found.Text = minority(sides), fmt.Sprintf("at revision %d, the members' hashes differ", lowestRevision(positions))
		if err == nil {
			found.Text += " though their keys are the same, so their histories differ"
		}
		if slices.ContainsFunc(positions, func(p position) bool { return p.version != positions[0].version }) {
			found.Verdict = undecided
			found.Text += "; the members run different versions, which may hash differently"
		}
	}
	found.Text += c.shortfall(err)
	return found
}

// hashInTurn hashes one store after another, because a member that is being hashed can be slow to
// write, and the rest must keep the quorum. It stops at the first failure: that member may still be at work.
func (c *etcdCluster) hashInTurn(ctx context.Context, positions []position, revision int64) ([]*pb.HashKVResponse, error) {
	var hashes []*pb.HashKVResponse
	for _, p := range positions {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		// A hash outlives the page that asked for it, so that the next check waits for it to end.
		hash, err := p.link.hash(c.life, revision)
		if errors.Is(err, errCompacted) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%s could not be hashed: %s", p.link.member, c.explain(p.link.address, err))
		}
		hashes = append(hashes, hash)
		// Hashes can be compared only from the same compaction on.
		if hash.CompactRevision != hashes[0].CompactRevision {
			return nil, errCompacted
		}
	}
	for i, hash := range hashes {
		c.board.Hashed(positions[i].link.member, trace.Store{Revision: revision, Compacted: max(hash.CompactRevision, 0), Hash: hash.Hash})
	}
	return hashes, nil
}

func (l *etcdLink) hash(ctx context.Context, revision int64) (*pb.HashKVResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	hash, err := l.maintenance.HashKV(ctx, &pb.HashKVRequest{Revision: revision})
	if !errors.Is(rpctypes.Error(err), rpctypes.ErrCompacted) {
		return hash, err
	}
	// At the revision of the last compaction, etcd hashes only when asked for its newest, which is 0.
	if status, err := l.status(ctx); err != nil || status.Header.Revision != revision {
		return nil, errCompacted
	}
	hash, err = l.maintenance.HashKV(ctx, &pb.HashKVRequest{})
	if err == nil && hash.Header.GetRevision() != revision {
		return nil, errCompacted
	}
	return hash, err
}
