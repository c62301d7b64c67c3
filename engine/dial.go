package engine

import (
	"raftarium/engine/internal/cli/simctl"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

// dialer connects programs to a run's servers. If the run has none of a product, it starts the default cluster.
type dialer struct {
	world    *member.World
	operator *simctl.Operator
}

// etcdInOrder is for a program that tries its endpoints as they were given.
func (d dialer) etcdInOrder(task *sim.Task, program string, endpoints []string) (client.Etcd, error) {
	return d.etcd(client.Caller{Task: task, Name: program}, endpoints, nil)
}

// etcdInAnyOrder lets the seed decide the order.
func (d dialer) etcdInAnyOrder(task *sim.Task, program string, endpoints []string) (client.Etcd, error) {
	return d.etcd(client.Caller{Task: task, Name: program}, endpoints, d.world.Random.Stream("endpoints "+program))
}

func (d dialer) etcd(caller client.Caller, endpoints []string, random *sim.Stream) (client.Etcd, error) {
	if err := d.operator.Ensure(caller.Task, etcd.Product); err != nil {
		return nil, err
	}
	return client.DialEtcd(caller, etcd.Servers(d.world), endpoints, random)
}

func (d dialer) consul(task *sim.Task, program, address, token string) (client.Consul, error) {
	if err := d.operator.Ensure(task, consul.Product); err != nil {
		return nil, err
	}
	return client.DialConsul(client.Caller{Task: task, Name: program}, consul.Agents(d.world), address, token)
}
