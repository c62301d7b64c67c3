// Package observe reads real etcd and Consul clusters, checks them, and posts what it finds to a
// board. It never writes to a cluster.
package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/board"
	"raftarium/server/internal/bridge/target"
)

const (
	pollEvery    = 500 * time.Millisecond
	retryEvery   = time.Second
	glimpseEvery = 2 * time.Second // metrics are far longer than a status
	askTimeout   = 3 * time.Second
	workTimeout  = time.Minute // for a listing, a hash or a comparison

	// A member's first keys are loaded, within these bounds. Keys that change later join them, up to MaxKeys.
	firstKeys  = 500
	firstBytes = 8 << 20
	// MaxKeys is the most keys that the trace holds of one member.
	MaxKeys = 1000

	maxDiscovered  = 64
	maxDifferences = 50
)

// Options say what to observe, and how far to go.
type Options struct {
	Targets *target.Targets
	// Discover allows dialling the addresses that clusters advertise.
	Discover bool
	// CheckEvery is how often stores are hashed and replicas compared unasked. Zero is never.
	CheckEvery time.Duration
	// StatusDir, Excludes and Sources are what consul-replicate was told. It records none of them.
	StatusDir string
	Excludes  []string
	Sources   []Source
}

// Observer watches every target.
type Observer struct {
	options Options
	board   *board.Board
	life    context.Context // ends when observing does
	work    sync.WaitGroup

	// mutex guards the fields below, and what the clusters and their probes know. It is never held
	// across a request.
	mutex       sync.Mutex
	etcds       []*etcdCluster
	endpoints   []*endpoint
	datacenters []*datacenter
	agents      []*agent
}

// Cluster is a real cluster that has answered at least once.
type Cluster interface {
	// Name is the one in the trace.
	Name() string
	// Diagnose runs its checks, and posts their results. The notes say what it had no need to check.
	Diagnose(ctx context.Context) (notes []string)
	// Copy reads its shape, and its first keys under a prefix.
	Copy(ctx context.Context, prefix string, maxKeys, maxBytes int) (Copy, error)
}

// Copy is part of a cluster's data, and its shape.
type Copy struct {
	Name, Product, Version string
	Prefix                 string
	Voters, Learners       []string
	Pairs                  []Pair
	LeftOut                int64
	// Hidden says why there may be keys that the bridge cannot list.
	Hidden string
}

// Pair is a key and its whole value.
type Pair struct {
	Key, Value []byte
	Flags      uint64
}

// Start observes until ctx ends.
func Start(ctx context.Context, options Options, b *board.Board) *Observer {
	o := &Observer{options: options, board: b, life: ctx}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, address := range options.Targets.Etcd {
		o.addEndpoint(ctx, address, b.AddTarget("etcd", address))
	}
	for _, address := range options.Targets.Consul {
		o.addAgent(ctx, address, b.AddTarget("consul", address))
	}
	return o
}

// Wait returns when all has stopped.
func (o *Observer) Wait() { o.work.Wait() }

// Clusters returns the one with a name, or all if that is empty.
func (o *Observer) Clusters(name string) ([]Cluster, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	var all []Cluster
	for _, c := range o.etcds {
		all = append(all, c)
	}
	for _, d := range o.datacenters {
		all = append(all, d)
	}
	if len(all) == 0 {
		return nil, errors.New("no cluster has answered yet")
	}
	all = slices.DeleteFunc(all, func(c Cluster) bool { return name != "" && c.Name() != name })
	if len(all) == 0 {
		return nil, fmt.Errorf("no cluster is named %s", board.Display([]byte(name)))
	}
	return all, nil
}

// explain names the cause of a failure, without credentials. It is empty for a nil error.
func (o *Observer) explain(address string, err error) string {
	if err == nil {
		return ""
	}
	const most = 400 // a server's error may be a whole page
	text := o.options.Targets.Explain(address, err).Error()
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}

// postRoster posts a cluster's members, and forgets those that have left.
func (o *Observer) postRoster(roster trace.Cluster) {
	before, _ := board.Last[trace.Cluster](o.board, roster.Name)
	o.board.Post(roster.Name, roster)
	for _, name := range before.Members {
		if !slices.Contains(roster.Members, name) {
			o.board.Forget(name)
		}
	}
}

// postDoubt marks a member's keys as out of date.
func (o *Observer) postDoubt(member, why string) {
	coverage, _ := board.Last[trace.Coverage](o.board, member)
	coverage.Member, coverage.Why = member, why
	o.board.Post(member, coverage)
}

// retractLead takes back the report that a member leads. Its term is then unknown.
func (o *Observer) retractLead(member string) {
	if role, _ := board.Last[trace.Role](o.board, member); role.Role == "leader" {
		o.board.Post(member, trace.Role{Member: member, Role: "follower"})
	}
}

// shortOf is how many entries a member has yet to apply of those that were known to be committed
// before it was asked. Members are asked at different instants, so a later commit would prove nothing.
func shortOf(committed, applied uint64) uint64 {
	if applied == 0 || applied > committed {
		return 0
	}
	return committed - applied
}

// pause waits, and reports whether to go on.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// atOnce asks the same of several servers at the same time.
func atOnce[S, A any](servers []S, ask func(S) (A, error)) ([]A, []error) {
	answers, failures := make([]A, len(servers)), make([]error, len(servers))
	var group sync.WaitGroup
	for i, server := range servers {
		group.Go(func() { answers[i], failures[i] = ask(server) })
	}
	group.Wait()
	return answers, failures
}

// list writes "a", "a and b" or "a, b and c".

func countKeys(n int) string {
	if n == 1 {
		return "1 key"
	}
	return fmt.Sprintf("%d keys", n)
}

func brief(text string) string {
	const most = 60
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
