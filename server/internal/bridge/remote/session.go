// Package remote runs the playground's shell against real clusters, on the real clock.
package remote

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/target"
)

// After this many steps, or this long, the session looks for input, so that Ctrl-C can stop a busy loop.
const (
	stepsPerTurn = 256
	timePerTurn  = 20 * time.Millisecond
)

// maxRequests bounds the load and the memory of a loop that starts jobs. The rest wait their turn.
const maxRequests = 16

// session is one shell. One goroutine drives it; requests run on others and post their answers.
type session struct {
	targets     *target.Targets
	allowWrites bool
	// aliases is set when a scenario is played. Its names then stand for the targets, and errors keep the
	// real tools' words.
	aliases *aliasTable

	shell   *outside.Shell
	emit    func(trace.Event)
	began   time.Time
	inbox   chan func()
	turns   chan struct{} // one for each request under way
	ctx     context.Context
	end     context.CancelFunc
	mutex   sync.Mutex
	clients map[string]*clientv3.Client // by their endpoints; under mutex
}

func newSession(ctx context.Context, targets *target.Targets, allowWrites bool, emit func(trace.Event)) *session {
	s := &session{targets: targets, allowWrites: allowWrites, emit: emit, began: time.Now(), inbox: make(chan func(), 64), clients: map[string]*clientv3.Client{}}
	s.turns = make(chan struct{}, maxRequests)
	s.ctx, s.end = context.WithCancel(ctx)
	s.shell = outside.New(outside.Options{DialEtcd: s.dialEtcd, DialConsul: s.dialConsul, Sim: s.sim, Calendar: time.Now, Emit: emit})
	return s
}

func (s *session) sim(args []string) error {
	if s.aliases != nil && len(args) > 0 && isHarmless(args[0]) {
		return nil
	}
	name := strings.Join(append([]string{"sim"}, args[:min(len(args), 1)]...), " ")
	return fmt.Errorf("`%s` works only in the simulator, and this cluster is real", name)
}

// remark prints a line of the bridge's own. It is for the driving goroutine, and no redirection catches it.
func (s *session) remark(format string, args ...any) {
	s.emit(trace.Output{Stream: "stderr", Text: "raftarium: " + fmt.Sprintf(format, args...) + "\n"})
}

// post has the driving goroutine do work, unless the session has ended.
func (s *session) post(work func()) {
	select {
	case s.inbox <- work:
	case <-s.ctx.Done():
	}
}

// drive keeps the shell's clock with the real one, for as long as more says so and the session lives.
func (s *session) drive(more func() bool) {
	for s.catchUp(); more(); s.catchUp() {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(s.shell.Next() - time.Since(s.began)):
		case work := <-s.inbox:
			s.catchUp()
			work()
		}
	}
}

func (s *session) catchUp() {
	now := time.Since(s.began)
	for range stepsPerTurn {
		if s.ctx.Err() != nil || !s.shell.Step(now) || time.Since(s.began)-now > timePerTurn {
			return
		}
	}
}

// close is for the driving goroutine.
func (s *session) close() {
	s.end()
	s.shell.Close()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, client := range s.clients {
		_ = client.Close() // it only reports that it was cancelled
	}
}

// await blocks a task, but not the shell, while work runs. Killing the task cancels the work.
// Work that watches for a change may never end, so it takes no turn.
func await[T any](s *session, task *outside.Task, deadline time.Duration, watches bool, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(s.ctx, deadline-task.Now())
	defer cancel()
	var value T
	var err error
	done := false
	go func() {
		hasTurn := !watches && s.takeTurn(ctx)
		value, err = work(ctx) // with no turn, ctx has ended, and work fails in its client's words
		s.post(func() {
			if hasTurn {
				<-s.turns
			}
			done = true
			task.Wake()
		})
	}()
	task.Await(func() bool { return done })
	return value, err
}

func (s *session) takeTurn(ctx context.Context) bool {
	select {
	case s.turns <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// etcdClient shares one client among all commands that name the same endpoints.
func (s *session) etcdClient(ctx context.Context, endpoints []string) (*clientv3.Client, error) {
	endpoints = slices.Compact(slices.Sorted(slices.Values(endpoints)))
	key := strings.Join(endpoints, ",")
	s.mutex.Lock()
	client := s.clients[key]
	s.mutex.Unlock()
	if client != nil {
		return client, nil
	}
	client, err := s.targets.DialEtcd(ctx, endpoints...)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if first := s.clients[key]; first != nil || s.ctx.Err() != nil {
		_ = client.Close() // it was never used
		return first, s.ctx.Err()
	}
	s.clients[key] = client
	return client, nil
}
