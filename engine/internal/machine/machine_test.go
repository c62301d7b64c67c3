package machine

import (
	"errors"
	"testing"

	"raftarium/engine/internal/sim"
)

func TestAConnectionReachesOnlyWhatIsBoundThere(t *testing.T) {
	network := NewNetwork(&sim.Loop{})
	far, _ := network.Provide("10.0.0.2")
	far.Claim("db.example.com")
	neighbour, _ := network.ProvideNeighbour("m2")
	onFar, onNeighbour := Spawn(Invocation{Machine: far}), Spawn(Invocation{Machine: neighbour})
	err := errors.Join(
		onFar.Bind(Address{"10.0.0.2", "1"}, "address"), onFar.Bind(Address{"localhost", "2"}, "loopback"),
		onFar.Bind(Address{"0.0.0.0", "3"}, "all"), onNeighbour.Bind(Address{"127.0.0.1", "4"}, "neighbour"),
	)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		from *Machine
		to   Address
		want any
	}{
		{network.Local, Address{"10.0.0.2", "1"}, "address"}, {network.Local, Address{"DB.example.com", "1"}, "address"},
		{far, Address{"127.0.0.1", "1"}, ErrRefused}, {far, Address{"127.0.0.1", "2"}, "loopback"},
		{network.Local, Address{"db.example.com", "2"}, ErrRefused}, {network.Local, Address{"localhost", "2"}, ErrRefused},
		{network.Local, Address{"10.0.0.2", "3"}, "all"}, {far, Address{"localhost", "3"}, "all"},
		{network.Local, Address{"localhost", "4"}, "neighbour"}, {network.Local, Address{"m2", "4"}, "neighbour"},
		{far, Address{"m2", "4"}, ErrRefused},
		{far, Address{"10.0.0.9", "1"}, ErrNoRoute}, {far, Address{"nowhere", "1"}, ErrNoSuchHost},
	} {
		got, err := c.from.Connect(c.to)
		if err != nil {
			got = err
		}
		if got != c.want {
			t.Errorf("from %s to %v: got %v, want %v", c.from.Name, c.to, got, c.want)
		}
	}
}

func TestAPortIsHeldUntilItsProcessEnds(t *testing.T) {
	local := NewNetwork(&sim.Loop{}).Local
	first, second := Spawn(Invocation{Machine: local}), Spawn(Invocation{Machine: local})
	if err := first.Bind(Address{"localhost", "1"}, nil); err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]error{
		"127.0.0.1": ErrAddressInUse, "0.0.0.0": ErrAddressInUse, "10.0.0.1": ErrNotLocal, "127.0.0.2": nil,
	} {
		if got := second.Bind(Address{host, "1"}, nil); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", host, got, want)
		}
	}
	first.Exit(0)
	if err := second.Bind(Address{"127.0.0.1", "1"}, nil); err != nil || len(local.Processes()) != 1 {
		t.Errorf("got %v, with %d processes", err, len(local.Processes()))
	}
}

func TestNextHost(t *testing.T) {
	for host, want := range map[string]string{
		"10.0.0.255": "10.0.1.0", "etcd-09.dc1.example.com": "etcd-10.dc1.example.com", "node1a": "node2a",
		"etcd.dc1": "etcd-2.dc1", "etcd": "etcd-2", "k8s-cp1": "k8s-cp2",
	} {
		if got := NextHost(host); got != want {
			t.Errorf("after %s: got %s, want %s", host, got, want)
		}
	}
}
