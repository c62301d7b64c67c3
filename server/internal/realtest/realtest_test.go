package realtest

import (
	"net"
	"strings"
	"testing"
)

func TestServersAreKilledAndComeBack(t *testing.T) {
	for name, start := range map[string]func(*testing.T) Cluster{
		"etcd 3.7": func(t *testing.T) Cluster { return StartEtcd(t, Etcd37, 1) },
		"etcd 3.4": func(t *testing.T) Cluster { return StartEtcd(t, Etcd34, 1) },
		"consul":   func(t *testing.T) Cluster { return StartConsul(t, ConsulOptions{Servers: []int{1, 1}}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)[0]
			listens := func() bool {
				connection, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
				return err == nil && connection.Close() == nil
			}
			server.Kill()
			if listens() {
				t.Error("it listens after Kill")
			}
			server.Restart()
			if !listens() {
				t.Error("it does not listen after Restart")
			}
		})
	}
}
