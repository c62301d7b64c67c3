package etcd_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// stream is a watch stream to m1, with no client library.
type stream struct {
	client.WatchStream
	t *testing.T
}

func (c *cluster) openStream(request client.WatchStreamRequest) stream {
	opened, err := c.servers[0].Watch(c.caller, request)
	if err != nil {
		c.t.Error(err)
	}
	return stream{opened, c.t}
}

func (c *cluster) put(key, value mvcc.Bytes, times int) {
	for range times {
		if _, _, err := c.clients[0].Do(sim.Forever, put(key, value)); err != nil {
			c.t.Error(err)
		}
	}
}

// groups lists those that the trace has shown watchers in, in order.
func (c *cluster) groups() string {
	var groups []string
	for _, event := range c.watchers {
		groups = append(groups, event.Group)
	}
	return strings.Join(slices.Compact(groups), " ")
}

func (s stream) create(id int64, key mvcc.Bytes, from int64) {
	s.Send(client.WatchRequest{Create: &client.WatchCreate{ID: id, Span: mvcc.Span{Key: key}, Revision: from}})
}

// expect receives one response for each description.
func (s stream) expect(descriptions ...string) {
	s.t.Helper()
	for _, want := range descriptions {
		if got := describe(s.Receive()); got != want {
			s.t.Errorf("got %q, want %q", got, want)
		}
	}
}

func describe(r client.WatchResponse, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case r.Refusal != nil:
		return fmt.Sprintf("%d refused: %v", r.WatchID, r.Refusal)
	case r.Created:
		return fmt.Sprintf("%d created", r.WatchID)
	case r.CompactRevision != 0:
		return fmt.Sprintf("%d compacted at %d", r.WatchID, r.CompactRevision)
	case r.Canceled:
		return fmt.Sprintf("%d canceled", r.WatchID)
	case r.IsProgress():
		return fmt.Sprintf("%d progress %d", r.WatchID, r.Header.Revision)
	default:
		first, last := r.Changes[0], r.Changes[len(r.Changes)-1]
		return fmt.Sprintf("%d changes %d-%d", r.WatchID, first.ModRevision, last.ModRevision)
	}
}

func TestOneStreamCarriesSeveralWatchersAndCancelsOne(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		s := c.openStream(client.WatchStreamRequest{})
		s.create(1, "a", 0)
		s.create(2, "b", 0)
		s.create(2, "c", 0)
		s.create(3, "c", -1)
		s.expect("1 created", "2 created", "-1 refused: mvcc: duplicate watch ID provided on the WatchStream",
			"-1 refused: etcdserver: mvcc: required revision has been compacted")
		c.put("b", "", 1)
		c.put("a", "", 1)
		s.Send(client.WatchRequest{Cancel: new(int64(1))})
		s.Send(client.WatchRequest{Cancel: new(int64(9))})
		c.put("a", "", 1)
		c.put("b", "", 1)
		s.expect("2 changes 2-2", "1 changes 3-3", "1 canceled", "2 changes 5-5")
		s.Close()
		var ended []string
		for _, event := range c.watchers {
			if event.Ended {
				ended = append(ended, event.Span)
			}
		}
		if !slices.Equal(ended, []string{"a", "b"}) {
			t.Errorf("the trace ends the watchers of %v", ended)
		}
	})
}

func TestAWatcherFromThePastWaitsForTheNextPassAndHoldsProgressBack(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		c.put("a", "", 3)
		task := c.caller.Task
		task.Sleep(110*time.Millisecond - task.Now()%(100*time.Millisecond))
		start := task.Now()
		s := c.openStream(client.WatchStreamRequest{})
		s.create(1, "a", 2)
		s.Send(client.WatchRequest{Progress: true})
		s.expect("1 created", "1 changes 2-4")
		if took := task.Now() - start; took < 90*time.Millisecond || took > 91*time.Millisecond {
			t.Errorf("the changes came after %v", took)
		}
		c.put("b", "", 1)
		s.Send(client.WatchRequest{Progress: true})
		s.expect("-1 progress 5")
		last := c.watchers[len(c.watchers)-1]
		if c.groups() != "unsynced synced" || last.Next != 6 || last.Cursor != 5 {
			t.Errorf("the groups were %q, and the last event is %+v", c.groups(), last)
		}
	})
}

func TestOnlyAnIdleWatcherThatAskedGetsPeriodicProgress(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		s := c.openStream(client.WatchStreamRequest{})
		start := c.caller.Task.Now()
		s.create(1, "quiet", 0)
		for id, key := range []mvcc.Bytes{"busy", "idle"} {
			create := client.WatchCreate{ID: int64(id + 2), Span: mvcc.Span{Key: key}, ProgressNotify: true}
			s.Send(client.WatchRequest{Create: &create})
		}
		c.put("busy", "", 1)
		s.expect("1 created", "2 created", "3 created", "2 changes 2-2", "3 progress 2")
		if took := c.caller.Task.Now() - start; took < 10*time.Minute || took > 11*time.Minute+time.Second {
			t.Errorf("the first notice came after %v", took)
		}
		s.expect("2 progress 2", "3 progress 2")
	})
}

// fill writes more to a watched key than the connection's window and the channel can hold together.
func (c *cluster) fill() (last int64) {
	const writes = 300
	c.put("a", mvcc.Bytes(strings.Repeat("x", 1000)), writes)
	return writes + 1
}

func TestAClientThatDoesNotReadBecomesAVictimAndThenCatchesUp(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		s := c.openStream(client.WatchStreamRequest{})
		s.create(1, "a", 0)
		s.expect("1 created")
		last := c.fill()
		if c.groups() != "synced victim" {
			t.Errorf("while it did not read, the groups were %q", c.groups())
		}
		for next := int64(2); next <= last; {
			response, _ := s.Receive()
			for _, change := range response.Changes {
				if change.ModRevision != next {
					t.Errorf("got revision %d, want %d", change.ModRevision, next)
				}
				next++
			}
		}
		unread := c.watchers[len(c.watchers)-1].Unread
		if c.groups() != "synced victim unsynced synced" || unread != 0 {
			t.Errorf("the groups were %q, and %d responses are unread", c.groups(), unread)
		}
	})
}

func TestAVictimThatACompactionOvertakesIsToldSo(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		s := c.openStream(client.WatchStreamRequest{})
		s.create(1, "a", 0)
		s.expect("1 created")
		last := c.fill()
		_, _ = c.clients[0].Compact(sim.Forever, last, false)
		// The window takes 62 responses and the channel 128, and the victim holds one more.
		for revision := 2; revision < 2+62+128+1; revision++ {
			s.expect(fmt.Sprintf("1 changes %d-%[1]d", revision))
		}
		s.expect("1 compacted at 301")
	})
}

func TestRequestsWaitWhileTheControlChannelIsFull(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		s := c.openStream(client.WatchStreamRequest{})
		s.create(99, "a", 0)
		c.put("a", mvcc.Bytes(strings.Repeat("x", 100_000)), 1)
		for id := range int64(17) {
			s.create(id+1, "b", 0)
		}
		c.put("b", "", 1)
		s.expect("99 created", "99 changes 2-2")
		for id := range 17 {
			s.expect(fmt.Sprint(id+1, " created"))
		}
		// The last watcher was not created until after the put.
		for id := range 16 {
			s.expect(fmt.Sprint(id+1, " changes 3-3"))
		}
		s.Send(client.WatchRequest{Progress: true})
		s.expect("-1 progress 3")
	})
}

func TestOnlyAStreamThatNeedsALeaderEndsWithoutOne(t *testing.T) {
	inCluster(t, "3.7", func(c *cluster) {
		needy := c.openStream(client.WatchStreamRequest{NeedsLeader: true})
		other := c.openStream(client.WatchStreamRequest{})
		c.members[1].Crash()
		c.members[2].Crash()
		needy.expect("etcdserver: no leader")
		c.openStream(client.WatchStreamRequest{NeedsLeader: true}).expect("etcdserver: no leader")
		other.create(1, "a", 0)
		other.expect("1 created")
		c.members[0].Crash()
		if _, err := other.Receive(); !errors.Is(err, rpcerr.ErrConnectionLost) {
			t.Errorf("after a crash: %v", err)
		}
	})
}
