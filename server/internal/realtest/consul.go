package realtest

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/consul/api"
)

// ConsulOptions describe datacenters dc1, dc2 and so on, whose servers are dc1-s1, dc1-s2 and so on.
type ConsulOptions struct {
	// Servers is how many each datacenter has.
	Servers []int
	// Token, if set, turns ACLs on. It may do everything, and no other request may do anything.
	Token string
}

// StartConsul runs the servers, and waits until each has a leader and reaches every datacenter.
func StartConsul(t testing.TB, options ConsulOptions) Cluster {
	t.Helper()
	binary := Program(t, Consul)
	port := func() uint16 { return netip.MustParseAddrPort(FreeAddress(t)).Port() }
	var cluster Cluster
	var wan, datacenters []string
	for d, servers := range options.Servers {
		datacenter := fmt.Sprintf("dc%d", d+1)
		datacenters = append(datacenters, datacenter)
		var lan []string
		for i := range servers {
			name, folder := fmt.Sprintf("%s-s%d", datacenter, i+1), t.TempDir()
			ports := map[string]any{"dns": -1, "http": port(), "server": port(), "serf_lan": port(), "serf_wan": port()}
			config := map[string]any{
				"server": true, "node_name": name, "datacenter": datacenter, "bootstrap_expect": servers, "data_dir": filepath.Join(folder, "data"),
				"bind_addr": "127.0.0.1", "client_addr": "127.0.0.1", "ports": ports,
				"retry_join": slices.Clone(lan), "retry_join_wan": slices.Clone(wan), "retry_interval": "1s", "retry_interval_wan": "1s",
				"disable_update_check": true, "disable_anonymous_signature": true, "performance": map[string]any{"raft_multiplier": 1},
			}
			if options.Token != "" {
				config["primary_datacenter"] = "dc1"
				tokens := map[string]any{"master": options.Token, "agent": options.Token, "replication": options.Token}
				config["acl"] = map[string]any{"enabled": true, "default_policy": "deny", "enable_token_replication": true, "tokens": tokens}
			}
			text, _ := json.Marshal(config) // plain data
			file := filepath.Join(folder, "config.json")
			if err := os.WriteFile(file, text, 0o600); err != nil {
				t.Fatal(err)
			}
			server := newServer(t, name, fmt.Sprint("http://127.0.0.1:", ports["http"]), "Consul agent running!", []string{binary, "agent", "-config-file", file})
			server.DataDir = filepath.Join(folder, "data")
			server.Restart()
			cluster = append(cluster, server)
			lan, wan = append(lan, fmt.Sprint("127.0.0.1:", ports["serf_lan"])), append(wan, fmt.Sprint("127.0.0.1:", ports["serf_wan"]))
		}
	}
	for _, server := range cluster {
		client, err := api.NewClient(&api.Config{Address: server.URL, Token: options.Token})
		if err != nil {
			t.Fatal(err)
		}
		for _, datacenter := range datacenters {
			Eventually(t, func() error {
				_, _, err := client.KV().Get("ready", &api.QueryOptions{Datacenter: datacenter, RequireConsistent: true})
				return err
			})
		}
	}
	return cluster
}
