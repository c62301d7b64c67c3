package engine

import (
	"cmp"
	"errors"
	"net/netip"
	"strings"

	"raftarium/engine/internal/cli/simctl"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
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

// consulFrom connects the programs of a machine.
func (d dialer) consulFrom(from *machine.Machine) client.ConsulDialer {
	directory := d.operator.Consul.Directory(from)
	return func(task *sim.Task, program, address, token string) (client.Consul, error) {
		if err := d.operator.Ensure(task, consul.Product); err != nil {
			return nil, err
		}
		return client.DialConsul(client.Caller{Task: task, Name: program}, directory, address, token)
	}
}

// http finds whatever is bound at an address, of any product.
func (d dialer) http(task *sim.Task, target client.HTTPTarget) (client.HTTPPort, error) {
	if isOnInternet(target) {
		return nil, refusal.Errorf("%s is on the internet, which Raftarium does not model", target.Host)
	}
	d.operator.WantsOwnCluster = false
	if url, isEtcd := etcd.GuessClientURL(target.URL, target.Path); isEtcd {
		config := client.EtcdConfig{
			Endpoints: []string{url.String()}, From: target.From, TLS: target.TLS, Assumed: target.Assumed,
		}
		if err := d.operator.EnsureEtcd(task, config); err != nil {
			return nil, refusal.Mark(err)
		}
	}
	if target.Port == "8500" {
		if err := d.operator.Ensure(task, consul.Product); err != nil {
			return nil, refusal.Mark(err)
		}
	}
	bound, err := target.From.Connect(target.Address)
	if port, speaksHTTP := bound.(client.HTTPPort); speaksHTTP {
		return port, nil
	}
	if target.Port == "8501" {
		return nil, refusal.Errorf("Consul's port for https is not modelled; use http:// and port 8500")
	}
	detail := d.operator.Etcd.DescribeVacancy(target.From, target.Address)
	return nil, client.ConnectError{Cause: cmp.Or(err, client.ErrWrongPort), Detail: detail}
}

// isOnInternet is true of a public name or address, at one of the web's two ports, that no machine of the run has.
func isOnInternet(target client.HTTPTarget) bool {
	_, err := target.From.Connect(target.Address)
	isUnknown := errors.Is(err, machine.ErrNoSuchHost) || errors.Is(err, machine.ErrNoRoute)
	isWeb := target.Port == "80" || target.Port == "443"
	ip, _ := netip.ParseAddr(target.Host) // A name gives an address that is not a private one.
	return isUnknown && isWeb && strings.Contains(target.Host, ".") && !ip.IsPrivate()
}
