// Package client is all that command-line tools and other programs know of a cluster. It has three layers:
//
//   - Etcd and Consul are what a program calls. The bridge implements them with the real libraries.
//   - DialEtcd and DialConsul implement them for the simulation. They do what a client library does: they
//     resolve endpoints, retry, fail over and resume.
//   - EtcdServer and ConsulAgent are one member's port. They take a request and give a reply, both plain values.
package client

import (
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// Caller is a client program: the task that its requests block, and its name in the trace.
type Caller struct {
	Task *sim.Task
	Name string
	// IsExternal is true of a real program, outside the run.
	IsExternal bool
	// Credentials are for etcd. Consul's token is an argument of each call.
	Credentials
}

// Host says where a server is.
type Host struct {
	Name string
	// Address is its client port, as HOST:PORT.
	Address string
	// Cluster is the name of its etcd cluster or its Consul datacenter.
	Cluster string
}

// Rotate returns the endpoints with the first few moved to the back. A client that has had a failure
// rotates them by one, so that it tries another server first.
func Rotate(endpoints []string, by int) []string {
	by %= len(endpoints)
	return slices.Concat(endpoints[by:], endpoints[:by])
}

// WithDeadline runs requests on a task of their own, and hangs up at a deadline. Consul's requests have none.
func WithDeadline(task *sim.Task, deadline time.Duration, requests func(*sim.Task) error) error {
	err := rpcerr.ErrDeadline
	child := task.Go(func(task *sim.Task) { err = requests(task) })
	defer child.Kill()
	child.OnDone(task.Wake)
	task.AwaitUntil(deadline, child.Done)
	return err
}

func withoutScheme(endpoint string) string {
	return strings.TrimSuffix(strings.TrimPrefix(endpoint, "http://"), "/")
}

// find returns the first server whose host matches, or nil.
func find[Server interface{ Host() Host }](servers []Server, matches func(Host) bool) (found Server) {
	at := slices.IndexFunc(servers, func(server Server) bool { return matches(server.Host()) })
	if at >= 0 {
		found = servers[at]
	}
	return found
}
