package config_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul/config"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
)

func hostWith(t testing.TB, contents map[string]string) config.Host {
	t.Helper()
	disk := files.NewPool(func() time.Duration { return 0 }).NewDisk().In(files.Home)
	for name, content := range contents {
		if err := disk.WriteAll(name, content); err != nil {
			t.Fatal(err)
		}
	}
	return config.Host{Files: disk, Name: "box", PrivateIP: func() string { return "10.0.0.7" }}
}

func load(t *testing.T, contents map[string]string, args ...string) config.Config {
	t.Helper()
	loaded, err := config.Load(args, hostWith(t, contents))
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestAClientHasConsulsDefaults(t *testing.T) {
	local, retry := []string{"127.0.0.1"}, config.Retry{Interval: 30 * time.Second}
	expect(t, "config", load(t, nil, "-data-dir=d"), config.Config{
		NodeName: "box", Datacenter: "dc1", DataDir: "d", LogLevel: "INFO", LeaveOnTerminate: true,
		Bind: "0.0.0.0", BindLAN: "0.0.0.0", BindWAN: "0.0.0.0", Advertise: "10.0.0.7", AdvertiseWAN: "10.0.0.7",
		ClientHosts: local, HTTPHosts: local, DNSHosts: local, RetryJoin: retry, RetryJoinWAN: retry,
		Ports: config.Ports{Server: 8300, SerfLAN: 8301, SerfWAN: 8302, HTTP: 8500, HTTPS: -1, GRPC: -1, DNS: 8600},
		Autopilot: consuldb.AutopilotConfig{
			CleanupDeadServers: true, LastContactThreshold: 200 * time.Millisecond, MaxTrailingLogs: 250,
			ServerStabilizationTime: 10 * time.Second,
		},
		RaftMultiplier: 5, RaftSnapshotThreshold: 16384, RaftTrailingLogs: 10240, SessionTTLMin: 10 * time.Second,
	})
}

func TestDevModeIsAServerOnLoopback(t *testing.T) {
	c := load(t, nil, "-dev")
	got := []any{
		c.Server, c.Bootstrap, c.Advertise, c.Ports.GRPC, c.LogLevel, c.LeaveOnTerminate, c.SkipLeaveOnInterrupt,
	}
	expect(t, "settings", got, []any{true, false, "127.0.0.1", 8502, "DEBUG", false, true})
}

func TestSourcesMergeInConsulsOrder(t *testing.T) {
	c := load(t, map[string]string{
		"d/a.json":     `{"node_name": "a", "datacenter": "A", "retry_join": ["a"], "node_meta": {"x": "a", "y": "a"}}`,
		"d/b.hcl":      "datacenter = \"B\"\r\nretry_join = [\"b\"]\r\nports { http = 1 }\r\ndata_dir = \"b\"\r\n",
		"d/c.txt":      "not read",
		"d/sub/d.json": "not read",
		"e.json":       `{"ports": {"dns": 2}}`,
	}, "-hcl", `data_dir = "h" retry_join = ["h"]`, "-config-dir=d", "-config-file=e.json",
		"-node=f", "-data-dir=f", "-retry-join=f", "-node-meta=y:f:g")
	values := []any{c.NodeName, c.Datacenter, c.DataDir, c.Ports.HTTP, c.Ports.DNS}
	expect(t, "values", values, []any{"f", "b", "h", 1, 2})
	expect(t, "a list", c.RetryJoin.Addresses, []string{"f", "a", "b", "h"})
	expect(t, "a dictionary", c.NodeMeta, map[string]string{"x": "a", "y": "f:g"})
}

func TestServicesAndChecksAddUp(t *testing.T) {
	c := load(t, map[string]string{
		"a.hcl": `service { name = "web" port = 80 tags = ["v1"] check { ttl = "2s" } checks = [{ ttl = "1s" }] }`,
		"b.json": `{"Service": {"Name": "db", "weights": {"passing": 3}},
			"check": {"id": "c", "ServiceID": "db", "ttl": "3s"}}`,
	}, "-dev", "-config-dir=.")
	expect(t, "services", c.Services, []client.ServiceDefinition{{
		Service: consuldb.Service{
			Service: "web", Port: 80, Tags: []string{"v1"}, Weights: &consuldb.Weights{Passing: 1, Warning: 1},
		},
		Checks: []client.CheckDefinition{{TTL: time.Second}, {TTL: 2 * time.Second}},
	}, {
		Service: consuldb.Service{Service: "db", Weights: &consuldb.Weights{Passing: 3, Warning: 1}},
	}})
	expect(t, "checks", c.Checks, []client.CheckDefinition{{ID: "c", ServiceID: "db", TTL: 3 * time.Second}})
}

func TestTheCommonAddressTemplatesGiveTheMachinesAddress(t *testing.T) {
	for _, template := range []string{
		"{{ GetPrivateIP }}", `{{GetInterfaceIP "eth0"}}`,
		`{{ GetPrivateInterfaces | include "network" "10.0.0.0/8" | attr "address" }}`,
	} {
		c := load(t, nil, "-dev", "-bind", template, "-client", "127.0.0.1 "+template)
		expect(t, template, append(c.HTTPHosts, c.Bind), []string{"127.0.0.1", "10.0.0.7", "10.0.0.7"})
	}
}

func TestTheOneTokenACLIsRead(t *testing.T) {
	for _, fragment := range []string{
		`acl { enabled = true default_policy = "deny" tokens { master = "s" agent = "s" } }`,
		`acl_datacenter = "dc1" acl_default_policy = "deny" acl_master_token = "s"`,
	} {
		c := load(t, nil, "-dev", "-hcl", fragment)
		expect(t, fragment, []any{c.ACLEnabled, c.MasterToken}, []any{true, "s"})
	}
	expect(t, "a token with ACLs off", load(t, nil, "-dev", "-hcl", `acl_master_token = "s"`).MasterToken, "")
}

func TestWhatWouldChangeTheOutcomeIsRefusedByName(t *testing.T) {
	for fragment, want := range map[string]string{
		`connect { enabled = true }`:                     "connect.enabled is not supported",
		`verify_outgoing = true`:                         "verify_outgoing is not supported",
		`ports { https = 8501 }`:                         "ports.https (-https-port)",
		`retry_join = ["provider=aws tag_key=a"]`:        "cloud auto-join",
		`service { check { http = "x" } }`:               "a check's http",
		`check { args = ["x"] }`:                         "a check's args",
		`service { connect { sidecar_service {} } }`:     "a service's connect",
		`acl { enabled = true }`:                         "acl.default_policy",
		`acl { enabled = true default_policy = "deny" }`: "no master token",
		`bind_addr = "{{ GetPublicIP }}"`:                "{{ GetPublicIP }} is not supported",
		`bind_addr = "::1"`:                              "IPv6",
		`addresses { http = "unix:///a" }`:               "Unix sockets",
		`raft_protocol = 2`:                              "only its default, 3",
		`watches = [{ type = "key" }]`:                   "watches is not supported",
		"a = " + strings.Repeat("[", 201):                "200 brackets",
		strings.Repeat("a ", 102) + "{}":                 "100 labels",
		strings.Repeat(" ", 64<<10+1):                    "64 KiB",
	} {
		_, err := config.Load([]string{"-dev", "-hcl", fragment}, hostWith(t, nil))
		if !refusal.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want a refusal with %q", fragment, err, want)
		}
	}
}

func TestWhatChangesNothingIsAccepted(t *testing.T) {
	const fragment = `ui = true disable_update_check = true telemetry { statsd_address = "a:1" } raft_protocol = 3
		connect { enabled = false } verify_incoming = false dns_config { only_passing = true } max_query_time = "600s"`
	expect(t, "config", load(t, nil, "-dev", "-hcl", fragment), load(t, nil, "-dev"))
}

func TestAByteOrderMarkIsNamed(t *testing.T) {
	for _, name := range []string{"a.json", "a.hcl"} {
		err := config.Validate([]string{name}, "", hostWith(t, map[string]string{name: "\xef\xbb\xbf{}"}))
		if err == nil || !strings.Contains(err.Error(), "byte-order mark") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Whatever the input, Load gives the same answer twice, and a configuration that it accepts keeps Config's promises.
func FuzzLoad(f *testing.F) {
	f.Add("-dev -config-file=a.hcl", `service { name = "a" checks = [{ ttl = "1s" }] meta { a = "b" } }`)
	f.Add("-server -config-file=a.json", `{"data_dir": "d", "bootstrap_expect": 1, "ports": {"http": 1e3}}`)
	f.Add("-dev -config-dir=. -config-format=hcl", `{"services": [null, {"tags": [null]}], "a": {"b": {"c": 1}}}`)
	f.Add("-dev -bind={{GetPrivateIP}} -node-meta=a:b -config-file=a.hcl", "a \"b\" { c = <<E\nd\nE\n}")
	f.Fuzz(func(t *testing.T, line, content string) {
		if len(content) > 1<<20 {
			t.Skip()
		}
		host := hostWith(t, map[string]string{"a.hcl": content, "a.json": content})
		c, err := config.Load(strings.Fields(line), host)
		again, errAgain := config.Load(strings.Fields(line), host)
		expect(t, "a second load", again, c)
		if err != nil {
			expect(t, "a second error", errAgain.Error(), err.Error())
		} else if c.BootstrapExpect == 1 || c.Advertise == "0.0.0.0" || c.NodeName == "" || c.DataDir == "" && !c.Dev {
			t.Errorf("accepted %+v", c)
		}
	})
}
