// Package workload holds programs that stand for a cluster's users: a load generator, a lock holder
// and a cache. Each is an ordinary client, and knows only what it is told over the network.
package workload

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// Environment holds what the programs of one run share.
type Environment struct {
	DialEtcd   client.EtcdDialer
	DialConsul client.ConsulDialer
	Random     *sim.Random
	Bus        *record.Bus
	counters   map[string]*Counter // by lock
	values     int                 // written so far, which keeps each one unique
}

// Program is a client that runs until its work is done or its task is killed.
type Program interface {
	Run(task *sim.Task) error
	// Summary says in a line what it has done so far.
	Summary() string
}

// Target says who a program is, and where it connects.
type Target struct {
	Name      string
	Endpoints []string
	Consul    bool
	Token     string // for Consul's ACLs
	// Login is nil if the program names no user to etcd. Its clients share the token.
	Login *client.Login
	// Denied, if set, is told why etcd has denied a request that the program will try again or pass over.
	Denied func(why string)
}

func (t Target) etcdConfig() client.EtcdConfig {
	return client.EtcdConfig{Endpoints: t.Endpoints, Login: t.Login}
}

// noteDenial does nothing for any other error.
func (t Target) noteDenial(err error) {
	if why := rpcerr.WhyDenied(err); why != "" && t.Denied != nil {
		t.Denied(why)
	}
}
