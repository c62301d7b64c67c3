package main

import (
	"container/heap"
	"io"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// The engine's timing for etcd.
const (
	members       = 5
	heartbeat     = 100 * time.Millisecond
	electionTicks = 10
	fastestLink   = 250 * time.Microsecond
	linkSpread    = 200 * time.Microsecond
	keptEntries   = 5000
)

// bare is five RawNodes on an event queue, with no store, disk, clients, checks or trace.
type bare struct {
	now     time.Duration
	queue   queue
	nodes   []*raft.RawNode
	logs    []*raft.MemoryStorage
	latency [members][members]time.Duration
	applied int // writes, over all members
}

func newBare() *bare {
	b, random := &bare{}, rand.NewPCG(1, 1)
	for i := range members {
		storage := raft.NewMemoryStorage()
		must(storage.ApplySnapshot(&pb.Snapshot{Metadata: &pb.SnapshotMetadata{
			Index: new(uint64(2)), Term: new(uint64(1)), ConfState: &pb.ConfState{Voters: []uint64{1, 2, 3, 4, 5}},
		}}))
		node, err := raft.NewRawNode(&raft.Config{
			ID: uint64(i + 1), ElectionTick: electionTicks, HeartbeatTick: 1, Storage: storage,
			MaxSizePerMsg: 1 << 20, MaxInflightMsgs: 512, CheckQuorum: true, PreVote: true,
			Logger: &raft.DefaultLogger{Logger: log.New(io.Discard, "", 0)},
		})
		must(err)
		b.nodes, b.logs = append(b.nodes, node), append(b.logs, storage)
		for to := range members {
			b.latency[i][to] = fastestLink + time.Duration(random.Uint64()%uint64(linkSpread))
		}
		b.every(heartbeat, func() {
			node.Tick()
			b.pump(i)
		})
	}
	must(b.nodes[0].Campaign())
	b.pump(0)
	b.advance(time.Second)
	return b
}

// load proposes through each member in turn, as `sim load` does.
func (b *bare) load(interval time.Duration) {
	turn := 0
	b.every(interval, func() {
		turn = (turn + 1) % members
		must(b.nodes[turn].Propose([]byte("put k1 v12345")))
		b.pump(turn)
	})
}

func (b *bare) pump(i int) {
	node, storage := b.nodes[i], b.logs[i]
	for node.HasReady() {
		ready := node.Ready()
		must(storage.Append(ready.Entries))
		for _, message := range ready.Messages {
			to := int(message.GetTo() - 1)
			message.Entries = slices.Clone(message.Entries)
			b.after(b.latency[i][to], func() {
				must(b.nodes[to].Step(message))
				b.pump(to)
			})
		}
		for _, entry := range ready.CommittedEntries {
			if len(entry.Data) > 0 {
				b.applied++
			}
			if index := entry.GetIndex(); index > keptEntries && index%keptEntries == 0 {
				must(storage.Compact(index - keptEntries))
			}
		}
		node.Advance(ready)
	}
}

func (b *bare) advance(by time.Duration) {
	until := b.now + by
	for b.queue.events[0].at <= until {
		next := heap.Pop(&b.queue).(*event)
		b.now = next.at
		next.fire()
	}
	b.now = until
}

func (b *bare) after(d time.Duration, fire func()) {
	b.queue.scheduled++
	heap.Push(&b.queue, &event{b.now + d, b.queue.scheduled, fire})
}

func (b *bare) every(period time.Duration, fire func()) {
	b.after(period, func() {
		b.every(period, fire)
		fire()
	})
}

type event struct {
	at       time.Duration
	sequence int
	fire     func()
}

type queue struct {
	events    []*event
	scheduled int
}

func (q *queue) Len() int      { return len(q.events) }
func (q *queue) Swap(i, j int) { q.events[i], q.events[j] = q.events[j], q.events[i] }
func (q *queue) Push(item any) { q.events = append(q.events, item.(*event)) }

func (q *queue) Less(i, j int) bool {
	a, b := q.events[i], q.events[j]
	return a.at < b.at || a.at == b.at && a.sequence < b.sequence
}

func (q *queue) Pop() any {
	last := q.events[len(q.events)-1]
	q.events = q.events[:len(q.events)-1]
	return last
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
