package config_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine/internal/consul/config"
)

// realConsul runs the real program in a folder that has some files.
func realConsul(t *testing.T, contents map[string]string, args ...string) (output string, status int) {
	t.Helper()
	binary, err := filepath.Abs("../../../../.tools/consul")
	if _, missing := os.Stat(binary); err != nil || missing != nil {
		t.Skipf("there is no %s; `make real` fetches it", binary)
	}
	command := exec.CommandContext(t.Context(), binary, args...) //nolint:gosec // The test names the program.
	command.Dir, command.Env = t.TempDir(), []string{}
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(command.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	printed, err := command.CombinedOutput()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return string(printed), exit.ExitCode()
	} else if err != nil {
		t.Fatal(err)
	}
	return string(printed), 0
}

// A bad log level is the last thing that Consul checks before it starts. With one, a real agent prints its warnings
// or its error, and never listens.
const (
	stopFlag = "-log-level=stop"
	stopLine = "==> Invalid log level: stop. Valid log levels are: [TRACE DEBUG INFO WARN ERR ERROR]\n"
)

// incidental is the list of flags, whose help is our own, and the stack of a panic.
var incidental = regexp.MustCompile(`(?m)^  +(-|\t).*\n|\ngoroutine 1 (?s:.*)`)

func compareStarts(t *testing.T, contents map[string]string, args ...string) {
	t.Helper()
	want, wantStatus := realConsul(t, contents, slices.Concat([]string{"agent", stopFlag}, args)...)
	loaded, err := config.Load(args, hostWith(t, contents))
	got, status := strings.Join(append(loaded.Warnings, stopLine), "\n"), 1
	if err != nil {
		got, status = config.Failure(err)
	}
	got, want = incidental.ReplaceAllString(got, ""), incidental.ReplaceAllString(want, "")
	if got != want || status != wantStatus {
		t.Errorf("%q %q:\n got %d %q\nwant %d %q", args, contents, status, got, wantStatus, want)
	}
}

func TestFlagsGetConsulsOwnErrorsAndWarnings(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"", "-sever", "-node", "extra words", "-server=maybe", "-server true", "-bootstrap-expect=x",
		"-http-port=0x10", "-bootstrap", "-bootstrap-expect=1", "-bootstrap-expect=3", "-server -bootstrap",
		"-server -bootstrap-expect=-1", "-server -bootstrap-expect=1", "-server -bootstrap-expect=2",
		"-server -bootstrap-expect=3", "-server -bootstrap-expect=4", "-server -bootstrap -bootstrap-expect=3",
		"-dev -bootstrap-expect=3", "-dev -bootstrap-expect=1", "-data-dir=", "-data-dir=plain.txt", "-dev -data-dir=",
		"-datacenter=", "-datacenter=a.b", "-datacenter=UP", "-bind=", "-bind=name.invalid", "-bind=127.0.0.1:8301",
		"-bind=unix:///a", "-client=localhost", "-client=unix:///a", "-advertise=0.0.0.0", "-advertise=x",
		"-advertise-wan=0.0.0.0", "-advertise-wan=x", "-serf-lan-bind=x", "-http-port=8600", "-http-port=8300",
		"-http-port=70000", "-serf-wan-port=8301", "-serf-wan-port=-1", "-dns-port=-1 -http-port=8600",
		"-retry-interval=5", "-retry-interval=soon", "-retry-interval=5x", "-encrypt=!", "-encrypt=YWJj",
		"-node-meta=consul-a:b", "-node-meta=a.b:c", "-node-meta=:c", "-node-meta=a", "-ui -ui-dir=a",
		"-dev -ui-dir=a", "-ui-content-path=v1", "-ui-content-path=a.b", "-segment=a", "-alt-domain=node.a",
		"-recursor=0.0.0.0", "-allow-write-http-from=x", "-check_output_max_size=0", "-config-file=absent.json",
		"-config-file=", "-config-dir=absent", "-config-file=plain.txt", "-config-dir=.",
		"-config-file=plain.txt -config-format=json", "-config-dir=. -config-format=hcl", "-config-format=yaml",
		"-hcl=a=1", "-hcl=server",
	} {
		args := append([]string{"-bind=127.0.0.1", "-data-dir=d"}, strings.Fields(line)...)
		compareStarts(t, map[string]string{"plain.txt": "just words"}, args...)
	}
	for _, bind := range []string{"127.0.0.1 127.0.0.2", `{{ GetInterfaceIP "lo" }}`} {
		compareStarts(t, nil, "-dev", "-bind", bind)
	}
}

func TestJSONFilesGetConsulsOwnErrorsAndWarnings(t *testing.T) {
	t.Parallel()
	for _, content := range []string{
		"", " ", "{", "[]", "null", "{}x", `{"server": true,}`, "{\r\n\"server\": true\r\n}\r\n", "// note\n{}",
		`{"sever": true}`, `{"Server": true, "BOOTSTRAP_EXPECT": 2.7}`, `{"server": null, "retry_join": []}`,
		`{"server": "true"}`, `{"bootstrap_expect": "3"}`, `{"node_name": 1}`, `{"retry_join": "a"}`,
		`{"retry_join": [1]}`, `{"retry_interval": 30}`, `{"ports": 1}`, `{"ports": [{"http": 1}]}`,
		`{"ports": {"rpc": 8400}, "atlas_join": true}`, `{"node_meta": {"a": 1}}`, `{"node_meta": ["a"]}`,
		`{"services": {"name": "a"}}`, `{"services": ["a"]}`,
		`{"autopilot": {"min_quorum": -1}, "ui": 1, "acl": "on"}`, `{"autopilot": {"max_trailing_logs": -1}}`,
		`{"autopilot": {"redundancy_zone_tag": "a"}}`, `{"autopilot": {"last_contact_threshold": "1"}}`,
		`{"performance": {"raft_multiplier": 0}}`, `{"performance": {"raft_multiplier": 11}}`,
		`{"session_ttl_min": ""}`, `{"acl_datacenter": "dc1"}`, `{"primary_datacenter": "a b"}`,
		`{"telemetry": {"prefix_filter": ["a", "", "+b"]}}`, `{"ports": {"proxy_min_port": 30000}}`,
		`{"dns_config": {"service_ttl": {"*": "5"}}}`, `{"dns_config": {"recursor_timeout": "5"}}`,
		`{"gossip_lan": {"probe_timeout": "5"}}`, `{"addresses": {"dns": "unix:///a"}}`,
		`{"addresses": {"http": "x"}}`, `{"segments": [{"name": "a", "port": 1}]}`,
		`{"service": {"name": "a", "port": "80"}}`, `{"service": {"name": "a", "prot": 80}}`, `{"service": {}}`,
		`{"services": [{"name": "a", "checks": [{"tll": "1s"}]}]}`, `{"service": {"check": {"id": "c", "ttl": "1"}}}`,
		`{"service": {"name": "a", "meta": {"a b": "c"}}}`, `{"service": {"name": "a", "weights": {"passing": 0}}}`,
		`{"check": {"ServiceID": "a", "DeregisterCriticalServiceAfter": "1m", "TTL": "1s"}}`,
		`{"check": {"script": "a"}}`, `{"service": {"tagged_addresses": {"wan": {"port": "1"}}}}`,
		`{"service": {"namespace": "a"}}`,
	} {
		compareStarts(t, map[string]string{"a.json": content}, "-bind=127.0.0.1", "-data-dir=d", "-config-file=a.json")
	}
}

func TestHCLFilesGetConsulsOwnErrorsAndWarnings(t *testing.T) {
	t.Parallel()
	for _, content := range []string{
		"# note\nserver = true // note\r\nbootstrap_expect = 3\r\n", "server = yes", "server: true", "server = 1",
		`node_name = 'a'`, `node_name = "a`, "ports {", "ports { http = 1 }\nports { dns = 2 }",
		"ports = { http = 1, dns = 1 }", `{"server": true, "bootstrap": true}`, `retry_join = ["a" "b"]`,
		`retry_join = ["a", "b",]`, "bootstrap_expect = 0x3", "service { name = \"a\" }\nservice { name = \"b\" }",
		"services { name = \"a\" }\nservices { name = \"b\" }",
		"service {\ncheck { ttl = \"1s\" }\ncheck { ttl = \"2s\" }\n}",
		`services = [{ name = "a", checks = [{ x = 1 }] }]`, `service "web" { port = 80 }`, `node_meta { a = "b" }`,
		`node_meta { a = true }`, "node_name = <<E\na\nE\n", `acl = { enabled = false, tokens = { mastr = "a" } }`,
		`service { tagged_addresses { wan { port = 1 } } }`, "server = true\nserver = false\nbootstrap = true",
		`ui_config { enabled = true }`, `limits { rpc_rate = -1.0 }`,
	} {
		compareStarts(t, map[string]string{"a.hcl": content}, "-bind=127.0.0.1", "-data-dir=d", "-config-file=a.hcl")
	}
}

func TestEveryRealFlagIsKnown(t *testing.T) {
	help, _ := realConsul(t, nil, "agent", "-help")
	flags := regexp.MustCompile(`(?m)^  -([\w-]+)`).FindAllStringSubmatch(help, -1)
	if len(flags) < 50 {
		t.Fatalf("the help has only %d flags", len(flags))
	}
	for _, flag := range flags {
		if config.Flags().Lookup(flag[1]) == nil {
			t.Errorf("-%s is unknown", flag[1])
		}
	}
}
