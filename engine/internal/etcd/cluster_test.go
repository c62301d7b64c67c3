package etcd_test

import (
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// cluster is three members, and a task that is their client.
type cluster struct {
	t       *testing.T
	world   *member.World
	members []*member.Member
	servers []client.EtcdServer
	caller  client.Caller
	// clients has one for each member.
	clients []client.Etcd
	// watchers are the trace's events of that type.
	watchers []trace.Watcher
}

// inCluster runs body on the client's task, once the members serve. Body must not call t.Fatal.
func inCluster(t *testing.T, version string, body func(*cluster)) {
	t.Helper()
	c := &cluster{t: t, world: member.NewWorld(1, &record.Bus{Detailed: true})}
	defer c.world.Loop.Close()
	c.world.Bus.Observe(func(event trace.Event) {
		if watcher, ok := event.(trace.Watcher); ok {
			c.watchers = append(c.watchers, watcher)
		}
	})
	for _, name := range []string{"m1", "m2", "m3"} {
		release, err := etcd.ParseRelease(version)
		if err != nil {
			t.Fatal(err)
		}
		c.members = append(c.members, &member.Member{Name: name, Release: release})
	}
	fleet := etcd.NewFleet(c.world)
	group, err := fleet.Found("etcd", c.members, etcd.Layout{})
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range c.members {
		c.servers = append(c.servers, fleet.Named(m.Name))
	}
	task := c.world.Loop.Go(func(task *sim.Task) {
		task.Poll(time.Minute, group.Settled)
		c.caller = client.Caller{Task: task, Name: "test"}
		for _, m := range c.members {
			connection, _ := client.DialEtcd(c.caller, fleet, client.EtcdConfig{Endpoints: []string{m.Name}}, nil)
			c.clients = append(c.clients, connection)
		}
		body(c)
	})
	for !task.Done() {
		if !c.world.Loop.Step(time.Hour) {
			t.Fatal("the client is stuck")
		}
	}
	if c.world.Fault != nil {
		t.Fatal(c.world.Fault)
	}
}

// withCluster is for a test that needs only the clients, such as one of a request that etcdctl cannot type.
func withCluster(t *testing.T, version string, body func(clients []client.Etcd)) {
	t.Helper()
	inCluster(t, version, func(c *cluster) { body(c.clients) })
}
