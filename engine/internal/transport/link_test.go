package transport

import (
	"errors"
	"slices"
	"testing"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// pair is a link, and the indexes of the messages that the process at its far end has received.
type pair struct {
	*Link
	t        *testing.T
	loop     *sim.Loop
	far      Endpoint
	received []uint64
}

func newPair(t *testing.T) *pair {
	loop := &sim.Loop{}
	network := NewNetwork(loop, sim.NewNetwork(loop, sim.NewRandom(1)), &record.Bus{})
	p := &pair{Link: network.NewLink("a", "b"), t: t, loop: loop}
	p.far.Process = sim.NewProcess(loop, func(work func()) { work() })
	p.far.Receive = func(e *Envelope) { p.received = append(p.received, e.Raft.GetIndex()) }
	return p
}

func (p *pair) send(kind string, indexes ...uint64) {
	for _, index := range indexes {
		e := p.NewEnvelope(&p.far)
		e.Message = trace.Message{Kind: kind, Index: index}
		e.Raft = &pb.Message{Index: new(index)}
		e.Send()
	}
}

func (p *pair) addRule(rule Rule) {
	p.t.Helper()
	if err := p.AddRule(rule); err != nil {
		p.t.Fatal(err)
	}
}

// expect lets all that is in flight land, and compares what has been received since it was last called.
func (p *pair) expect(want ...uint64) {
	p.t.Helper()
	for limit := p.loop.Now() + time.Second; p.loop.Next() <= limit; {
		p.loop.Step(limit)
	}
	if !slices.Equal(p.received, want) {
		p.t.Errorf("received %v, want %v", p.received, want)
	}
	p.received = nil
}

func TestALinkKeepsOrder(t *testing.T) {
	p := newPair(t)
	p.send("append", 1, 2, 3, 4, 5)
	p.expect(1, 2, 3, 4, 5)
}

func TestACutLosesWhatIsInFlight(t *testing.T) {
	p := newPair(t)
	p.send("append", 1)
	p.wire.SetFault(sim.Fault{Cut: true})
	p.expect()
}

func TestAPausedProcessGetsEachMessageWhenItResumes(t *testing.T) {
	p := newPair(t)
	p.far.Process.Pause()
	p.send("append", 1)
	p.expect()
	// This would overwrite the first envelope, if that were used again too soon.
	p.send("append", 2)
	p.expect()
	p.far.Process.Resume()
	p.expect(1, 2)
}

func TestARuleHoldsOnlyItsTypeAndReleasesInOrder(t *testing.T) {
	p := newPair(t)
	p.send("append", 1)
	p.addRule(Rule{Filter: Filter{Types: []string{"append"}}})
	p.send("vote", 2)
	p.send("append", 3, 4)
	p.expect(2)
	p.Release(Filter{}, 1)
	p.send("append", 5)
	p.expect(1)
	p.Release(Filter{}, 0)
	p.send("append", 6)
	p.expect(3, 4, 5, 6)
}

func TestARuleLetsSomePassAndEndsAfterItsCount(t *testing.T) {
	p := newPair(t)
	p.addRule(Rule{Drop: true, After: 1, Count: 2})
	p.send("append", 1, 2, 3, 4)
	p.expect(1, 4)
	if state := p.State(); state != nil {
		t.Errorf("the link still has %v", state)
	}
}

func TestWhatIsHeldIsLostWithItsReceiver(t *testing.T) {
	p := newPair(t)
	p.addRule(Rule{})
	p.send("append", 1)
	p.expect()
	p.Disconnect(&p.far)
	p.Release(Filter{}, 0)
	p.expect()
}

func TestARuleForAMessageThatHasArrivedIsRefused(t *testing.T) {
	p := newPair(t)
	p.send("append", 1)
	p.expect(1)
	sent := p.loop.Now()
	p.send("append", 2)
	p.expect(2)
	if err := p.AddRule(Rule{Filter: Filter{Sent: sent}}); !errors.Is(err, ErrNoSuchMessage) {
		t.Errorf("got %v", err)
	}
}

func TestTheSenderLearnsThatASnapshotWasDropped(t *testing.T) {
	p := newPair(t)
	p.addRule(Rule{Drop: true, Count: 1})
	var outcomes []bool
	for index := range uint64(2) {
		e := p.NewEnvelope(&p.far)
		e.Message = trace.Message{Kind: "snapshot"}
		e.Raft = &pb.Message{Index: new(index)}
		e.Snapshot = &Snapshot{Done: func(delivered bool) { outcomes = append(outcomes, delivered) }}
		e.Send()
	}
	p.expect(1)
	if !slices.Equal(outcomes, []bool{false, true}) {
		t.Errorf("the outcomes are %v", outcomes)
	}
}
