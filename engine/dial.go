package engine

import (
	"raftarium/engine/internal/cli/simctl"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

// dialer connects programs to a run's servers. If the run has none of a product, it starts the default cluster.
type dialer struct {
	world    *member.World
	operator *simctl.Operator
}

// etcdInOrder is for a program that tries its endpoints as they were given.
func (d dialer) etcdInOrder(task *sim.Task, program string, config client.EtcdConfig) (client.Etcd, error) {
	return d.etcd(client.Caller{Task: task, Name: program}, config, nil)
}

// etcdInAnyOrder lets the seed decide the order.
func (d dialer) etcdInAnyOrder(task *sim.Task, program string, config client.EtcdConfig) (client.Etcd, error) {
	return d.etcd(client.Caller{Task: task, Name: program}, config, d.world.Random.Stream("endpoints "+program))
}

func (d dialer) etcd(caller client.Caller, config client.EtcdConfig, random *sim.Stream) (client.Etcd, error) {
	if err := d.operator.EnsureEtcd(caller.Task, config); err != nil {
		return nil, err
	}
	return client.DialEtcd(caller, d.operator.Etcd, config, random)
}

func (d dialer) consul(task *sim.Task, program, address, token string) (client.Consul, error) {
	if err := d.operator.Ensure(task, consul.Product); err != nil {
		return nil, err
	}
	return client.DialConsul(client.Caller{Task: task, Name: program}, consul.Agents(d.world), address, token)
}
