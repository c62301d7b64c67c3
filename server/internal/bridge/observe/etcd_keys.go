package observe

import (
	"context"
	"errors"
	"fmt"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
)

const (
	// As the start and the end of a range, this takes in every key.
	everything = "\x00"
	// Changes are gathered for this long. Past maxGathered, only each key's last is kept.
	gatherFor   = 50 * time.Millisecond
	maxGathered = 100
	pageBytes   = 2 << 20
	// A learner cannot be watched, so it is read again this often while its revision moves.
	learnerEvery = 5 * time.Second
)

var errWatchLost = errors.New("the watch fell behind a compaction")

// pager reads a range of one member's own store at one revision. etcd limits an answer by count and
// not by size, so pages start small and grow while the values allow.
type pager struct {
	link      *etcdLink
	from, end []byte
	revision  int64 // 0 until the first page, for the newest
	limit     int64
	total     int64
	done      bool
}

func (l *etcdLink) pages(from, end string, revision int64) *pager {
	return &pager{link: l, from: []byte(from), end: []byte(end), revision: revision, limit: 8, total: -1}
}

func (p *pager) next(ctx context.Context, most int) ([]*mvccpb.KeyValue, error) {
	request := &pb.RangeRequest{Key: p.from, RangeEnd: p.end, Revision: p.revision, Limit: min(p.limit, int64(most)), Serializable: true}
	page, err := p.link.kv.Range(ctx, request, largeAnswers)
	if status.Code(err) == codes.ResourceExhausted && request.Limit > 1 {
		p.limit = max(request.Limit/8, 1)
		return p.next(ctx, most)
	} else if err != nil {
		return nil, err
	}
	if p.revision == 0 {
		p.revision = page.Header.GetRevision()
	}
	if p.total < 0 {
		p.total = page.Count
	}
	p.done = !page.More || len(page.Kvs) == 0
	if !p.done {
		p.from = fmt.Appendf(nil, "%s\x00", page.Kvs[len(page.Kvs)-1].Key)
		p.limit = max(min(4*p.limit, int64(len(page.Kvs)*pageBytes/(sizeOf(page.Kvs...)+1))), 1)
	}
	return page.Kvs, nil
}

// first reads until it has either so many keys or so many bytes.
func (p *pager) first(ctx context.Context, maxKeys, maxBytes int) ([]*mvccpb.KeyValue, error) {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	var all []*mvccpb.KeyValue
	for !p.done && len(all) < maxKeys {
		page, err := p.next(ctx, maxKeys-len(all))
		if err != nil {
			return nil, err
		}
		for _, kv := range page {
			maxBytes -= sizeOf(kv)
			if maxBytes < 0 {
				return all, nil
			}
			all = append(all, kv)
		}
	}
	return all, nil
}

func sizeOf(kvs ...*mvccpb.KeyValue) (size int) {
	for _, kv := range kvs {
		size += len(kv.Key) + len(kv.Value)
	}
	return size
}

func displayed(kv *mvccpb.KeyValue) trace.Key {
	key := trace.Key{Key: board.Display(kv.Key), Value: board.Display(kv.Value), Revision: kv.ModRevision}
	if kv.Lease != 0 {
		key.Lease = fmt.Sprintf("%016x", kv.Lease)
	}
	return key
}

// watchEtcdKeys keeps a member's keys on the board, and starts afresh whenever it loses its place.
func (o *Observer) watchEtcdKeys(ctx context.Context, e *endpoint, link *etcdLink) {
	report := func(problem string) {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		e.keysProblem = problem
	}
	for wait := time.Duration(0); pause(ctx, wait); {
		w := &etcdWindow{board: o.board, link: link, held: map[string]bool{}}
		err := w.load(ctx)
		wait = retryEvery
		if err == nil {
			report("")
			if o.awaitLearner(ctx, e, w.revision) {
				wait = 0
				continue
			}
			err = w.watch(ctx)
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, errWatchLost) {
			problem := "its keys cannot be read: " + o.explain(link.address, err)
			o.postDoubt(link.member, problem)
			report(problem)
		}
	}
}

// awaitLearner waits until a learner's store has moved on from a revision. For a voter it returns false.
func (o *Observer) awaitLearner(ctx context.Context, e *endpoint, revision int64) bool {
	status := func() *pb.StatusResponse {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		return e.status
	}
	for status().IsLearner {
		if !pause(ctx, learnerEvery) || status().Header.Revision != revision {
			return true
		}
	}
	return false
}

// etcdWindow is the part of a member's store that is on the board.
type etcdWindow struct {
	board           *board.Board
	link            *etcdLink
	held            map[string]bool
	revision, total int64
	gathered        []trace.Key
}

func (w *etcdWindow) load(ctx context.Context) error {
	pages := w.link.pages(everything, everything, 0)
	kvs, err := pages.first(ctx, firstKeys, firstBytes)
	if err != nil {
		return err
	}
	keys := make([]trace.Key, len(kvs))
	for i, kv := range kvs {
		keys[i] = displayed(kv)
		w.held[keys[i].Key] = true
	}
	w.revision, w.total = pages.revision, pages.total
	w.board.Load(w.link.member, trace.Store{Revision: w.revision}, keys)
	w.flush()
	return nil
}

func (w *etcdWindow) watch(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Starting at the loaded revision, and not after it, shows a compaction at the next one as an
	// error. etcd would otherwise pass over a deletion that the compaction removed.
	loaded := w.revision
	news := w.link.client.Watch(ctx, everything, clientv3.WithFromKey(), clientv3.WithRev(loaded))
	var due <-chan time.Time
	for {
		select {
		case <-due:
			due = nil
			w.flush()
		case response, open := <-news:
			if !open || response.CompactRevision != 0 {
				return errWatchLost
			} else if err := response.Err(); err != nil {
				return err
			}
			for _, event := range response.Events {
				if event.Kv.ModRevision > loaded {
					w.note(event.Kv, event.Type == mvccpb.DELETE)
				}
			}
			if due == nil {
				due = time.After(gatherFor)
			}
		}
	}
}

func (w *etcdWindow) note(kv *mvccpb.KeyValue, deleted bool) {
	key := displayed(kv)
	w.revision = kv.ModRevision
	if deleted {
		w.total--
	} else if kv.Version == 1 {
		w.total++
	}
	if !w.held[key.Key] && (deleted || len(w.held) >= MaxKeys) {
		return
	}
	w.held[key.Key] = true
	if deleted {
		key.Deleted, key.Value = true, ""
		delete(w.held, key.Key)
	}
	w.gathered = append(w.gathered, key)
}

func (w *etcdWindow) flush() {
	changes := w.gathered
	w.gathered = nil
	if len(changes) > maxGathered {
		changes = lastOfEach(changes)
	}
	w.board.Change(w.link.member, w.revision, changes)
	w.board.Post(w.link.member, trace.Coverage{Member: w.link.member, LeftOut: w.total - int64(len(w.held))})
}

func lastOfEach(changes []trace.Key) []trace.Key {
	last := map[string]int{}
	for i, change := range changes {
		last[change.Key] = i
	}
	var kept []trace.Key
	for i, change := range changes {
		if last[change.Key] == i {
			kept = append(kept, change)
		}
	}
	return kept
}

// Copy reads from the leader, or else from any member that answers.
func (c *etcdCluster) Copy(ctx context.Context, prefix string, maxKeys, maxBytes int) (Copy, error) {
	result := Copy{Name: c.name, Product: "etcd", Prefix: prefix}
	var link *etcdLink
	c.mutex.Lock()
	for _, m := range c.roster() {
		if m.IsLearner {
			result.Learners = append(result.Learners, c.nameOf(m.ID))
		} else if len(c.members) > 0 { // those that have answered may not be all
			result.Voters = append(result.Voters, c.nameOf(m.ID))
		}
		if e := c.endpointOf(m); e != nil && e.link != nil && (link == nil || e.status.Leader == m.ID) {
			link, result.Version = e.link, e.status.Version
		}
	}
	c.mutex.Unlock()
	if link == nil {
		return result, fmt.Errorf("no member of %s answers", c.name)
	}
	pages := link.pages(everything, everything, 0)
	if prefix != "" {
		pages = link.pages(prefix, clientv3.GetPrefixRangeEnd(prefix), 0)
	}
	kvs, err := pages.first(ctx, maxKeys, maxBytes)
	if err != nil {
		return result, fmt.Errorf("%s: %s", link.member, c.explain(link.address, err))
	}
	for _, kv := range kvs {
		result.Pairs = append(result.Pairs, Pair{Key: kv.Key, Value: kv.Value})
	}
	result.LeftOut = pages.total - int64(len(kvs))
	return result, nil
}
