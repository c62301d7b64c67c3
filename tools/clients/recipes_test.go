package clients

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	recipe "go.etcd.io/etcd/client/v3/experimental/recipes"
)

// etcd's own tests of its recipes start their members in the test's process, so these are ours.

const contenders = 5

// trial is one recipe's test, with its cluster.
type trial struct {
	*testing.T
	cluster
	ctx context.Context
}

func TestRecipes(t *testing.T) {
	together(t, map[string]func(trial){
		"Session": session, "Mutex": mutex, "TryLock": tryLock, "MutexOfALostSession": mutexOfALostSession,
		"Election": election, "ElectionThroughAFailover": electionThroughAFailover,
		"STMSerializableSnapshot": transfers(concurrency.SerializableSnapshot),
		"STMSerializable":         transfers(concurrency.Serializable),
		"STMRepeatableReads":      transfers(concurrency.RepeatableReads),
		"STMReadCommitted":        readCommitted,
		"Barrier":                 barrier, "DoubleBarrier": doubleBarrier, "Queue": queue, "PriorityQueue": priorityQueue,
		"RWMutex": rwMutex,
	}, func(t *testing.T, try func(trial)) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		try(trial{t, up(t, "sim cluster etcd"), ctx})
	})
}

func (r trial) client() *clientv3.Client {
	config := r.config()
	config.Context = r.ctx
	client, err := clientv3.New(config)
	must(r.T, err)
	r.Cleanup(func() { _ = client.Close() })
	return client
}

func (r trial) session(options ...concurrency.SessionOption) *concurrency.Session {
	s, err := concurrency.NewSession(r.client(), options...)
	must(r.T, err)
	return s
}

// contend does some work in several sessions at once.
func (r trial) contend(work func(number int, s *concurrency.Session) error) {
	var all sync.WaitGroup
	for number := range contenders {
		s := r.session()
		all.Go(func() {
			if err := work(number, s); err != nil {
				r.Error(err)
			}
		})
	}
	all.Wait()
}

// blocked starts a call, and fails the test unless it is still under way a little later.
func (r trial) blocked(call func() error) <-chan error {
	r.Helper()
	ended := make(chan error, 1)
	go func() { ended <- call() }()
	select {
	case err := <-ended:
		r.Fatalf("the call did not wait: %v", err)
	case <-time.After(500 * time.Millisecond):
	}
	return ended
}

func expect[T comparable](r trial, what string, got, want T) {
	r.Helper()
	if got != want {
		r.Errorf("%s is %v, not %v", what, got, want)
	}
}

func session(r trial) {
	kept, orphan := r.session(concurrency.WithTTL(5)), r.session(concurrency.WithTTL(6))
	must(r.T, concurrency.NewMutex(orphan, "door").Lock(r.ctx))
	orphan.Orphan()
	// The orphan's lease must run out first, so by then the other has needed renewing.
	must(r.T, concurrency.NewMutex(kept, "door").Lock(r.ctx))
	must(r.T, kept.Close())
	left, err := kept.Client().Get(r.ctx, "door", clientv3.WithPrefix())
	must(r.T, err)
	expect(r, "the number of keys", left.Count, 0)
}

func mutex(r trial) {
	var holders atomic.Int32
	r.contend(func(_ int, s *concurrency.Session) error {
		lock := concurrency.NewLocker(s, "door")
		for range 10 {
			lock.Lock()
			expect(r, "the number of holders", holders.Add(1), 1)
			time.Sleep(5 * time.Millisecond)
			holders.Add(-1)
			lock.Unlock()
		}
		return nil
	})
}

func tryLock(r trial) {
	first, second := concurrency.NewMutex(r.session(), "door"), concurrency.NewMutex(r.session(), "door")
	must(r.T, first.TryLock(r.ctx))
	expect(r, "the second try", second.TryLock(r.ctx), concurrency.ErrLocked)
	must(r.T, first.Unlock(r.ctx))
	must(r.T, second.TryLock(r.ctx))
}

func mutexOfALostSession(r trial) {
	holder, lost := concurrency.NewMutex(r.session(), "door"), r.session()
	must(r.T, holder.Lock(r.ctx))
	waiter := r.blocked(func() error { return concurrency.NewMutex(lost, "door").Lock(r.ctx) })
	r.awaitKeys("door", 2)
	must(r.T, errors.Join(lost.Close(), holder.Unlock(r.ctx)))
	expect(r, "the waiter's error", <-waiter, concurrency.ErrSessionExpired)
}

func (r trial) awaitKeys(prefix string, count int64) {
	for client := r.client(); ; time.Sleep(20 * time.Millisecond) {
		found, err := client.Get(r.ctx, prefix, clientv3.WithPrefix())
		must(r.T, err)
		if found.Count == count {
			return
		}
	}
}

func election(r trial) { handOver(r, func() {}) }

func electionThroughAFailover(r trial) {
	handOver(r, func() { r.exec("sim crash $(sim leader); until sim leader; do sleep 0.1; done; sleep 1") })
}

// handOver passes an election from one candidate to the next, with an observer that must miss nothing.
func handOver(r trial, meanwhile func()) {
	first, second := concurrency.NewElection(r.session(), "chair"), concurrency.NewElection(r.session(), "chair")
	_, err := first.Leader(r.ctx)
	expect(r, "the error with no leader", err, concurrency.ErrElectionNoLeader)
	observed := concurrency.NewElection(r.session(), "chair").Observe(r.ctx)
	see := func(want string) {
		seen, isOpen := <-observed
		if !isOpen {
			r.Fatal("the observer has stopped")
		}
		expect(r, "the leader's value", string(seen.Kvs[0].Value), want)
	}
	must(r.T, first.Campaign(r.ctx, "ana"))
	see("ana")
	waiter := r.blocked(func() error { return second.Campaign(r.ctx, "bo") })
	r.awaitKeys("chair", 2)
	meanwhile()
	must(r.T, first.Proclaim(r.ctx, "ana again"))
	see("ana again")
	must(r.T, first.Resign(r.ctx))
	must(r.T, <-waiter)
	see("bo")
	expect(r, "the error of a former leader", first.Proclaim(r.ctx, "late"), concurrency.ErrElectionNotLeader)
}

func add(stm concurrency.STM, key string, amount int) {
	balance, _ := strconv.Atoi(stm.Get(key)) // A missing key has nothing.
	stm.Put(key, strconv.Itoa(balance+amount))
}

func (r trial) value(key string) string {
	found, err := r.client().Get(r.ctx, key)
	must(r.T, err)
	if found.Count == 0 {
		return ""
	}
	return string(found.Kvs[0].Value)
}

// transfers would lose an update if two transactions that conflict could both commit.
func transfers(isolation concurrency.Isolation) func(trial) {
	return func(r trial) {
		const each = 10
		transfer := func(stm concurrency.STM) error {
			add(stm, "from", -1)
			add(stm, "to", 1)
			return nil
		}
		r.contend(func(_ int, s *concurrency.Session) (err error) {
			for i := 0; i < each && err == nil; i++ {
				_, err = concurrency.NewSTM(s.Client(), transfer, concurrency.WithIsolation(isolation))
			}
			return err
		})
		expect(r, "from", r.value("from"), fmt.Sprint(-contenders*each))
		expect(r, "to", r.value("to"), fmt.Sprint(contenders*each))
	}
}

// readCommitted commits at its first try, whatever has changed since it read.
func readCommitted(r trial) {
	client := r.client()
	_, err := concurrency.NewSTM(client, func(stm concurrency.STM) error {
		add(stm, "count", 1)
		_, err := client.Put(r.ctx, "count", "100")
		return err
	}, concurrency.WithIsolation(concurrency.ReadCommitted))
	must(r.T, err)
	expect(r, "the count", r.value("count"), "1")
}

func barrier(r trial) {
	gate := recipe.NewBarrier(r.client(), "gate")
	must(r.T, gate.Hold())
	expect(r, "a second hold", gate.Hold(), recipe.ErrKeyExists)
	waiter := r.blocked(recipe.NewBarrier(r.client(), "gate").Wait)
	must(r.T, gate.Release())
	must(r.T, <-waiter)
}

func doubleBarrier(r trial) {
	var entering, leaving atomic.Int32
	r.contend(func(_ int, s *concurrency.Session) error {
		room := recipe.NewDoubleBarrier(s, "room", contenders)
		entering.Add(1)
		if err := room.Enter(); err != nil {
			return err
		}
		expect(r, "the number who came", entering.Load(), contenders)
		leaving.Add(1)
		err := room.Leave()
		expect(r, "the number who are done", leaving.Load(), contenders)
		return err
	})
}

func queue(r trial) {
	taken := make([]string, contenders)
	consumers := r.blocked(func() error {
		r.contend(func(number int, s *concurrency.Session) (err error) {
			taken[number], err = recipe.NewQueue(s.Client(), "jobs").Dequeue()
			return err
		})
		return nil
	})
	jobs := recipe.NewQueue(r.client(), "jobs")
	for number := range contenders {
		must(r.T, jobs.Enqueue(fmt.Sprint(number)))
	}
	must(r.T, <-consumers)
	slices.Sort(taken)
	expect(r, "what was taken", fmt.Sprint(taken), "[0 1 2 3 4]")
}

func priorityQueue(r trial) {
	jobs := recipe.NewPriorityQueue(r.client(), "jobs")
	must(r.T, errors.Join(jobs.Enqueue("late", 9), jobs.Enqueue("first", 1), jobs.Enqueue("second", 1)))
	for _, want := range []string{"first", "second", "late"} {
		job, err := jobs.Dequeue()
		must(r.T, err)
		expect(r, "the next job", job, want)
	}
}

func rwMutex(r trial) {
	newLock := func() *recipe.RWMutex { return recipe.NewRWMutex(r.session(), "book") }
	first, second, writer := newLock(), newLock(), newLock()
	must(r.T, errors.Join(first.RLock(), second.RLock()))
	writing := r.blocked(writer.Lock)
	must(r.T, errors.Join(first.RUnlock(), second.RUnlock()))
	must(r.T, <-writing)
	reading := r.blocked(first.RLock)
	must(r.T, writer.Unlock())
	must(r.T, <-reading)
}
