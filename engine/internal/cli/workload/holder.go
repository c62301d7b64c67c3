package workload

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"raftarium/engine/internal/cli/consullock"
	"raftarium/engine/internal/cli/session"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
)

const (
	unlockTimeout = 5 * time.Second
	retryPause    = time.Second
)

// Counter is the thing that a lock protects. It is outside the cluster, and knows nothing of leases.
type Counter struct {
	Value int
	// Increments counts the writes that it took. Value falls short of it by the updates lost.
	Increments int
	newest     int64 // of the fencing tokens that it has seen
}

// admits turns away a token older than one it has seen, on a read as on a write. 0 is no token.
func (c *Counter) admits(token int64) bool {
	c.newest = max(c.newest, token)
	return token == 0 || token == c.newest
}

// Counter returns a lock's counter, or nil if the lock has had no holder.
func (e *Environment) Counter(lock string) *Counter { return e.counters[lock] }

// HolderPlan describes a lock holder.
type HolderPlan struct {
	Target
	Lock   string
	TTL    int64
	Work   time.Duration // between its read and its write
	Rounds int           // 0 is for ever
	Fence  bool
	// LockDelay is that of its sessions on Consul.
	LockDelay time.Duration
	Log       io.Writer
}

// holder trusts its lock: once granted, it does not look at its lease or its session again.
type holder struct {
	HolderPlan
	env     *Environment
	counter *Counter
	doing   string
	written int
}

// Holder makes a client that takes a lock, reads the counter, waits, and writes it back plus one.
func (e *Environment) Holder(plan HolderPlan) Program {
	if e.counters == nil {
		e.counters = map[string]*Counter{}
	}
	if e.counters[plan.Lock] == nil {
		e.counters[plan.Lock] = &Counter{}
	}
	return &holder{HolderPlan: plan, env: e, counter: e.counters[plan.Lock]}
}

func (h *holder) Summary() string { return h.doing + record.Count(h.written, "increment") }

func (h *holder) say(format string, args ...any) {
	_, _ = fmt.Fprintf(h.Log, "%s: %s\n", h.Name, fmt.Sprintf(format, args...)) // a closed pipe does not stop it
}

func (h *holder) Run(task *sim.Task) error {
	defer func() { h.doing = "" }()
	contend := h.contendOnEtcd
	if h.Consul {
		contend = h.contendOnConsul
	}
	for round := 1; ; round++ {
		h.doing = "waits for " + h.Lock + ", after "
		err := contend(task)
		h.noteDenial(err)
		if round == h.Rounds {
			return err
		}
		if err != nil {
			h.say("%v", err)
			task.Sleep(retryPause)
		}
	}
}

// contendOnEtcd fences with the revision that created its key.
func (h *holder) contendOnEtcd(task *sim.Task) error {
	dial := func(task *sim.Task) (client.Etcd, error) {
		return h.env.DialEtcd(task, h.Name, h.etcdConfig())
	}
	return session.Contender{
		Task: task, Dial: dial,
		Bus: h.env.Bus, Client: h.Name, Lock: h.Lock, Value: h.Name, TTL: h.TTL, Timeout: unlockTimeout,
	}.Contend(func(turn *session.Turn) error { return h.increment(task, turn.Created) })
}

// contendOnConsul fences with the key's LockIndex. It never deletes the key, which would start that count again.
func (h *holder) contendOnConsul(task *sim.Task) (err error) {
	agent := h.Endpoints[0]
	contender := &consullock.Contender{
		Dial: func(task *sim.Task) (client.Consul, error) { return h.env.DialConsul(task, h.Name, agent, h.Token) },
		Bus:  h.env.Bus, Client: h.Name, Session: client.NewSession(),
	}
	contender.Session.Name, contender.Session.LockDelay = h.Name, h.LockDelay
	contender.Session.TTL = fmt.Sprintf("%ds", h.TTL)
	lock := consullock.NewLock(contender, h.Lock, []byte(h.Name))
	defer func() {
		if err != nil {
			h.Endpoints = client.Rotate(h.Endpoints, 1)
		}
		if task.Killed() && task.Forced {
			contender.Abandon()
		} else {
			lock.Leave()
		}
	}()
	if _, err := lock.Acquire(task); err != nil {
		return err
	}
	var token uint64
	if h.Fence {
		token, err = lock.Index()
	}
	if err == nil {
		err = h.increment(task, int64(token))
	}
	return cmp.Or(err, lock.Release())
}

func (h *holder) increment(task *sim.Task, fencingToken int64) error {
	h.doing = "holds " + h.Lock + ", after "
	token, shown := int64(0), ""
	if h.Fence {
		token, shown = fencingToken, fmt.Sprintf(" with token %d", fencingToken)
	}
	refusal := func() error {
		return fmt.Errorf("the counter refuses token %d, having seen %d", token, h.counter.newest)
	}
	if !h.counter.admits(token) {
		return refusal()
	}
	read := h.counter.Value
	h.say("holds the lock%s, and reads %d", shown, read)
	task.Sleep(h.Work)
	if !h.counter.admits(token) {
		return refusal()
	}
	h.counter.Value = read + 1
	h.counter.Increments++
	h.written++
	h.say("writes %d, and unlocks", read+1)
	return nil
}
