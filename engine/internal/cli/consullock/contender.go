// Package consullock is what Consul's client library builds on a session: a lock and a semaphore. The steps, their
// timing and the texts of their errors are the library's.
package consullock

import (
	"errors"
	"fmt"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const (
	// A contender that waits asks again after this long.
	blockingWait = 15 * time.Second
	// retryPause follows a failed renewal, or a failed look at a lock that is held.
	retryPause = time.Second
)

// ErrInUse is why a key that others still need was not removed.
var ErrInUse = errors.New("in use")

// Claim is a Lock or a Semaphore. It is acquired once. The later methods block the task that acquired it.
type Claim interface {
	// Acquire returns false, with no error, if the contender's time has run out or it is stopping.
	Acquire(task *sim.Task) (bool, error)
	// Monitor starts a task that ends when the claim is lost, or can no longer be confirmed.
	Monitor(retries int) *sim.Task
	// Release gives the claim up, and has the session destroyed.
	Release() error
	// Destroy removes the key that the contenders share.
	Destroy() error
}

// Contender is a client that wants a lock, with a session that it makes and renews.
type Contender struct {
	// Dial gives each of its tasks a connection.
	Dial func(*sim.Task) (client.Consul, error)
	Bus  *record.Bus
	// Client is its name in the trace.
	Client, Datacenter string
	// Session is the one to create. It must have a TTL.
	Session consuldb.Session
	// Timeout, if set, is how long it waits. It is looked at only between requests, and so is IsStopping.
	Timeout    time.Duration
	IsStopping func() bool

	task   *sim.Task
	consul client.Consul
	// helpers are the tasks that renew the session and monitor the claim.
	helpers []*sim.Task
	keeper  *sim.Task
	// isFinished tells the keeper to destroy the session.
	isFinished bool
	belief     trace.Lock
}

// begin creates the session, and starts to renew it.
func (c *Contender) begin(task *sim.Task) (err error) {
	c.task = task
	c.consul, err = c.Dial(task)
	if err != nil {
		return err
	}
	c.Session.ID, err = client.Ask(c.consul, client.CreateSessionRequest{Query: c.query(), Session: c.Session})
	if err != nil {
		return fmt.Errorf("failed to create session: %w", err)
	}
	c.keeper = c.background(c.keepSession)
	c.helpers = append(c.helpers, c.keeper)
	return nil
}

func (c *Contender) query() client.Query { return client.Query{Datacenter: c.Datacenter} }

// keepSession renews every half TTL. After a whole TTL with no success it gives up, and tells nobody.
func (c *Contender) keepSession(task *sim.Task, consul client.Consul) {
	ttl := c.Session.Lifetime()
	pause, renewedAt := ttl/2, task.Now()
	for task.Now()-renewedAt <= ttl {
		if task.AwaitUntil(task.Now()+pause, func() bool { return c.isFinished }) {
			// If this fails, the session expires.
			_, _ = client.Ask(consul, client.DestroySessionRequest{Query: c.query(), ID: c.Session.ID})
			return
		}
		switch session, err := client.Ask(consul, client.RenewSessionRequest{Query: c.query(), ID: c.Session.ID}); {
		case err != nil:
			pause = retryPause
		case session == nil:
			return
		default:
			pause, renewedAt = ttl/2, task.Now()
		}
	}
}

// finish has the session destroyed, and does not wait for that.
func (c *Contender) finish() {
	c.isFinished = true
	if c.keeper != nil {
		c.keeper.Wake()
	}
}

// Abandon is the end of the client's process. A session that it has not destroyed is left to expire.
func (c *Contender) Abandon() {
	c.report("left")
	for _, helper := range c.helpers {
		helper.Kill()
	}
}

// background runs body on a task and a connection of its own.
func (c *Contender) background(body func(*sim.Task, client.Consul)) *sim.Task {
	return c.task.Go(func(task *sim.Task) {
		if consul, err := c.Dial(task); err == nil {
			body(task, consul)
		}
	})
}

// attempts calls try until it succeeds or fails, or the contender gives up. Each try is given the query to read with,
// and leaves in it the index that the next is to wait for.
func (c *Contender) attempts(try func(*client.Query) (bool, error)) (bool, error) {
	query, deadline := c.query(), c.task.Now()+min(c.Timeout, sim.Forever)
	query.Wait = blockingWait
	for !c.isStopping() {
		if c.Timeout > 0 {
			if c.task.Now() > deadline {
				break
			}
			query.Wait = max(deadline-c.task.Now(), time.Millisecond).Truncate(time.Millisecond)
		}
		if isHeld, err := try(&query); isHeld || err != nil {
			return isHeld, err
		}
	}
	return false, nil
}

func (c *Contender) isStopping() bool { return c.IsStopping != nil && c.IsStopping() }

// monitor follows a claim with consistent blocking reads, for as long as look finds it held.
func (c *Contender) monitor(retries int, look func(client.Consul, client.Query) (bool, client.Meta, error)) *sim.Task {
	monitor := c.background(func(task *sim.Task, consul client.Consul) {
		query, failures := c.query(), 0
		query.Consistent = true
		for {
			isHeld, meta, err := look(consul, query)
			switch {
			case err == nil && isHeld:
				query.WaitIndex, failures = meta.Index, 0
			case isRetryable(err) && failures < retries:
				task.Sleep(retryPause)
				query.WaitIndex = 0
				failures++
			default:
				return
			}
		}
	})
	c.helpers = append(c.helpers, monitor)
	return monitor
}

func isRetryable(err error) bool {
	if status, ok := errors.AsType[client.StatusError](err); ok {
		return status.Code == client.StatusServerError
	}
	return errors.Is(err, client.ErrAgentDown) || errors.Is(err, client.ErrAgentHungUp)
}

// enter reports that the client waits for a lock, or for a semaphore that has a limit.
func (c *Contender) enter(name, key string, limit int) {
	cluster := c.Datacenter
	if cluster == "" {
		cluster = c.consul.Agent().Datacenter
	}
	c.belief = trace.Lock{
		Cluster: cluster, Client: c.Client, Name: record.Display(name), Key: record.Display(key),
		Lease: c.Session.ID, Limit: limit,
	}
	c.report("waiting")
}

// report says what the client now believes, if it has entered and that has changed.
func (c *Contender) report(state string) {
	if c.belief.Lease != "" && c.belief.State != state {
		c.belief.State = state
		c.Bus.Emit(c.belief)
	}
}
