package workload

import (
	"fmt"
	"strconv"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/sim"
)

// Operation is a kind of request in a load.
type Operation string

// The operations. A swap reads a key, and then writes it only if it has not changed.
const (
	Put    Operation = "put"
	Get    Operation = "get"
	Delete Operation = "del"
	Swap   Operation = "cas"
)

// Share is an operation's weight in a mix.
type Share struct {
	Operation Operation
	Weight    int
}

// LoadPlan describes a load.
type LoadPlan struct {
	Target
	Interval time.Duration // between operations
	Duration time.Duration
	Timeout  time.Duration // of one operation
	Clients  int
	Keys     int
	Prefix   string
	Mix      []Share
}

// load starts operations on a fixed beat, however long each takes. One that finds every client busy
// is skipped, so an outage is not followed by a burst.
type load struct {
	LoadPlan
	env                   *Environment
	random                *sim.Stream
	clients               []*loadClient
	turn                  int
	done, failed, skipped int
}

// loadClient has one operation under way at most.
type loadClient struct {
	Target
	task *sim.Task // of its latest operation
}

func (c *loadClient) idle() bool { return c.task == nil || c.task.Done() }

// Load makes a load generator. Its clients are spread over the endpoints.
func (e *Environment) Load(plan LoadPlan) Program {
	l := &load{LoadPlan: plan, env: e, random: e.Random.Stream("load " + plan.Name)}
	for i := range plan.Clients {
		c := &loadClient{Target: plan.Target}
		c.Name, c.Endpoints = fmt.Sprintf("%s-%d", plan.Name, i+1), client.Rotate(plan.Endpoints, i)
		l.clients = append(l.clients, c)
	}
	return l
}

func (l *load) Summary() string {
	return fmt.Sprintf("%d answered, %d failed, %d skipped", l.done, l.failed, l.skipped)
}

func (l *load) Run(task *sim.Task) error {
	defer func() {
		for _, c := range l.clients {
			if !c.idle() {
				c.task.Kill()
			}
		}
	}()
	for end := task.Now() + l.Duration; task.Now() < end; task.Sleep(min(l.Interval, end-task.Now())) {
		l.start(task)
	}
	for _, c := range l.clients {
		if !c.idle() {
			task.Join(c.task)
		}
	}
	return nil
}

func (l *load) start(parent *sim.Task) {
	// Drawing before a skip keeps the later operations the same, whatever the faults.
	operation, key := l.draw(), l.Prefix+strconv.Itoa(1+l.random.Below(l.Keys))
	c := l.nextIdle()
	if c == nil {
		l.skipped++
		return
	}
	l.env.values++
	r := request{operation, key, "v" + strconv.Itoa(l.env.values), parent.Now() + l.Timeout}
	c.task = parent.Go(func(task *sim.Task) {
		send := l.env.sendEtcd
		if c.Consul {
			send = l.env.sendConsul
		}
		if err := send(task, c.Target, r); err != nil {
			l.failed++
			c.noteDenial(err)
			c.Endpoints = client.Rotate(c.Endpoints, 1)
		} else {
			l.done++
		}
	})
}

func (l *load) nextIdle() *loadClient {
	for range l.clients {
		c := l.clients[l.turn]
		l.turn = (l.turn + 1) % len(l.clients)
		if c.idle() {
			return c
		}
	}
	return nil
}

func (l *load) draw() Operation {
	total := 0
	for _, share := range l.Mix {
		total += share.Weight
	}
	at, drawn := 0, l.random.Below(total)
	for ; drawn >= l.Mix[at].Weight; at++ {
		drawn -= l.Mix[at].Weight
	}
	return l.Mix[at].Operation
}
