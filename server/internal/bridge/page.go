package bridge

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"raftarium/engine"
	"raftarium/server/internal/bridge/board"
	"raftarium/server/internal/bridge/observe"
	"raftarium/server/internal/bridge/remote"
	"raftarium/server/internal/slots"
	"raftarium/server/wire"
)

const (
	// A batch goes out at least this often, and at most that often.
	heartbeatEvery = 500 * time.Millisecond
	batchEvery     = 20 * time.Millisecond
	// A page may have this many diagnoses and clones under way.
	maxErrands = 2
)

var errUnknownRequest = errors.New("the bridge has no such request")

// page is one connection that has given the token.
type page struct {
	*Bridge
	socket  socket
	feed    *board.Feed
	answers chan wire.Answer
	errands slots.Slots
	work    sync.WaitGroup

	terminal *remote.Terminal
	// mutex keeps the terminal's state in step with its events in the feed.
	mutex sync.Mutex
	state engine.TerminalState
}

func (b *Bridge) connect(w http.ResponseWriter, r *http.Request) {
	if !b.strangers.Take() {
		http.Error(w, "too many connections have yet to give the token", http.StatusServiceUnavailable)
		return
	}
	s, admitted := b.admit(w, r)
	b.strangers.Free()
	if !admitted {
		return
	}
	defer b.pages.Free()
	p := &page{Bridge: b, socket: s, feed: b.board.Open(), answers: make(chan wire.Answer), errands: make(slots.Slots, maxErrands)}
	defer p.feed.Close()
	p.serve()
}

// admit sends nothing until it has the token. If it succeeds it has taken a page's slot.
func (b *Bridge) admit(w http.ResponseWriter, r *http.Request) (socket, bool) {
	s, err := accept(w, r)
	if err != nil {
		return s, false
	}
	ctx, cancel := context.WithTimeout(b.life, helloTimeout)
	defer cancel()
	switch hello, err := s.receive(ctx); {
	case err != nil || hello.Op != "hello" || !b.token.Matches(hello.Text):
		s.refuse(wire.CloseBadToken, "the token is wrong: open the address that raftarium serve printed")
	case !b.pages.Take():
		s.refuse(closeTryLater, "too many pages are connected to the bridge")
	default:
		s.trust()
		return s, true
	}
	return s, false
}

func (p *page) serve() {
	ctx, cancel := context.WithCancel(p.life)
	p.terminal = remote.NewTerminal(p.options.Targets, p.options.AllowWrites, p.print)
	defer p.work.Wait()
	defer p.terminal.Close()
	defer p.socket.drop()
	defer cancel()
	p.work.Go(func() {
		defer cancel()
		if err := p.listen(ctx); errors.Is(err, errNotRequest) || errors.Is(err, errUnknownRequest) {
			p.socket.refuse(wire.CloseBadRequest, err.Error())
		}
	})
	if err := p.speak(ctx); errors.Is(err, board.ErrBehind) {
		p.socket.refuse(closeTryLater, err.Error())
	}
}

func (p *page) print(update remote.Update) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.state = update.State
	p.feed.Add(update.Events...)
}

func (p *page) take() (wire.Batch, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	batch, err := p.feed.Take()
	batch.Busy, batch.Waiting, batch.Unfinished, batch.Queued = p.state.Busy, p.state.Waiting, p.state.Unfinished, p.state.Queued
	return batch, err
}

func (p *page) speak(ctx context.Context) error {
	hello := &wire.Hello{
		AllowWrites: p.options.AllowWrites, Discover: p.options.Discover,
		MaxKeys: observe.MaxKeys, CheckSeconds: int(p.options.CheckEvery.Seconds()),
		Unseen: []string{
			"Real servers do not show their log entries, Raft messages, votes or timers.",
			"They are polled twice a second, so a short candidacy or outage can pass unseen.",
			"etcd does not tell a candidate from a follower, nor how long its log is.",
		},
	}
	for ctx.Err() == nil {
		var answers []wire.Answer
		select {
		case <-ctx.Done():
		case <-p.feed.Ready:
		case <-time.After(heartbeatEvery):
		case answer := <-p.answers:
			answers = append(answers, answer)
		}
		batch, err := p.take()
		if err != nil {
			return err
		}
		batch.Hello, batch.Answers, hello = hello, answers, nil
		if err := p.socket.send(ctx, batch); err != nil {
			return err
		}
		time.Sleep(batchEvery)
	}
	return ctx.Err()
}

func (p *page) listen(ctx context.Context) error {
	for {
		request, err := p.socket.receive(ctx)
		if err != nil {
			return err
		}
		switch request.Op {
		case "type":
			p.terminal.Type(request.Text)
		case "submit":
			p.terminal.Submit(request.Text)
		case "interrupt":
			p.terminal.Interrupt()
		case "endInput":
			p.terminal.EndInput()
		case "diagnose":
			p.start(ctx, request, diagnose)
		case "clone":
			p.start(ctx, request, clone)
		default:
			return errUnknownRequest
		}
	}
}

// errand is a request that takes time.
type errand func(ctx context.Context, clusters []observe.Cluster, text string) (wire.Answer, error)

func (p *page) start(ctx context.Context, request wire.Request, run errand) {
	reply := func(answer wire.Answer, err error) {
		if err != nil {
			answer = wire.Answer{Error: err.Error()}
		}
		answer.ID = request.ID
		if answer.ID != 0 {
			select {
			case p.answers <- answer:
			case <-ctx.Done():
			}
		}
	}
	clusters, err := p.observer.Clusters(request.Cluster)
	if err == nil && !p.errands.Take() {
		err = errors.New("earlier requests are still under way; try again when they end")
	}
	if err != nil {
		reply(wire.Answer{}, err)
		return
	}
	p.work.Go(func() {
		defer p.errands.Free()
		reply(run(ctx, clusters, request.Text))
	})
}

func diagnose(ctx context.Context, clusters []observe.Cluster, _ string) (wire.Answer, error) {
	var answer wire.Answer
	for _, cluster := range clusters {
		answer.Notes = append(answer.Notes, cluster.Diagnose(ctx)...)
	}
	return answer, nil
}
