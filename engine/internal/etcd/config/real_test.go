package config_test

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"raftarium/engine"
)

// realEtcd runs a real etcd on a command line that ends it before it listens.
func realEtcd(t *testing.T, name, folder string, env, args []string) (output string, status int) {
	t.Helper()
	binary, err := filepath.Abs("../../../../.tools/" + name)
	if _, missing := os.Stat(binary); err != nil || missing != nil {
		t.Skipf("there is no %s; `make test` builds it, and `make real` fetches 3.4", binary)
	}
	command := exec.CommandContext(t.Context(), binary, args...) //nolint:gosec // The test names the program.
	command.Dir, command.Env = folder, append([]string{}, env...)
	printed, err := command.CombinedOutput()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return string(printed), exit.ExitCode()
	} else if err != nil {
		t.Fatal(err)
	}
	return string(printed), 0
}

func simulated(t *testing.T, commands ...string) engine.Exchange {
	t.Helper()
	run := engine.New(engine.Options{})
	defer run.Close()
	var last engine.Exchange
	for _, command := range commands {
		var err error
		if last, err = run.Execute(command); err != nil {
			t.Fatalf("%s: %v", command, err)
		}
	}
	return last
}

// cause is the reason that a process gives for its end: the last error in its log, or else its first line.
func cause(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	var last struct{ Msg, Error string }
	if json.Unmarshal([]byte(lines[len(lines)-1]), &last) != nil {
		return lines[0]
	}
	if last.Error != "" {
		return last.Error
	}
	return last.Msg
}

func TestBadSettingsGetEtcdsOwnErrors(t *testing.T) {
	for _, c := range []struct{ env, args, file string }{
		{args: "--naem a"}, {args: "--name"}, {args: "start"}, {args: "--pre-vote false"}, {args: "--pre-vote=maybe"},
		{args: "--snapshot-count many"}, {args: "--heartbeat-interval 100ms"}, {args: "--corrupt-check-time 5"},
		{args: "--heartbeat-interval 0"}, {args: "--election-timeout 0"}, {args: "--election-timeout 60000"},
		{args: "--heartbeat-interval 500"}, {args: "--initial-cluster-state old"},
		{args: "--listen-peer-urls 127.0.0.1:1"}, {args: "--listen-peer-urls localhost:1"},
		{args: "--listen-peer-urls http://127.0.0.1"}, {args: "--listen-peer-urls http://127.0.0.1:1/"},
		{args: "--listen-peer-urls http://name.invalid:1"}, {args: "--listen-client-urls http://127.0.0.1:1"},
		{args: "--initial-advertise-peer-urls http://:1"}, {args: "--advertise-client-urls http://:1"},
		{args: "--auto-compaction-mode daily"}, {args: "--log-format xml"},
		{args: "--feature-gates Magic=true"}, {args: "--feature-gates InitialCorruptCheck"},
		{args: "--experimental-initial-corrupt-check"}, {args: "--enable-v2"},
		{env: "ETCD_SNAPSHOT_COUNT=many"}, {env: "ETCD_NAME=a", args: "--name a"}, {env: "ETCD_NAME=", args: "--name a"},
		{args: "--log-level loud"}, {args: "--logger capnslog"}, {args: "--logger x"}, {args: "--enable-log-rotation"},
		{args: "--log-outputs default,out.log"}, {args: "--v2-deprecation soon"}, {args: "--cipher-suites FOO"},
		{args: "--tls-min-version TLS1.1"}, {args: "--tls-min-version TLS1.3 --tls-max-version TLS1.2"},
		{args: "--tls-min-version TLS1.3 --cipher-suites TLS_AES_128_GCM_SHA256"},
		// The bad heartbeat ends a process that has taken the line before it.
		{file: "auto-compaction-retention: 1\nheartbeat-interval: 500"}, {file: "name: 1\nheartbeat-interval: 500"},
		{file: "name: true\nheartbeat-interval: 500"}, {file: "name: [a]\nheartbeat-interval: 500"},
		{file: "log-outputs: stderr\nheartbeat-interval: 500"}, {file: "log-outputs: [stderr]\nheartbeat-interval: 500"},
		{file: "cipher-suites: A\nheartbeat-interval: 500"}, {file: "cors: [a]\nheartbeat-interval: 500"},
		{file: "peer-transport-security:\n  allowed-cn: a\nheartbeat-interval: 500"},
		{file: "peer-transport-security:\n  allowed-cn: [a]\nheartbeat-interval: 500"},
		{env: "ETCD_CONFIG_FILE=none.yaml"},
		{file: "name: [a"}, {file: "name: a\n\tdata-dir: b"}, {file: "just words"}, {file: "heartbeat-interval: 500"},
		{file: "heartbeat-interval: fast"}, {file: "force-new-cluster: 'yes'"}, {file: "snapshot-count: -1"},
		{file: "initial-cluster-state: old"}, {file: "listen-peer-urls: 127.0.0.1"}, {file: "listen-peer-urls: [a]"},
	} {
		folder, setUp := t.TempDir(), ":"
		if c.file != "" {
			c.args, setUp = "--config-file etcd.yaml", "cat >etcd.yaml <<\"EOF\"\n"+c.file+"\nEOF"
			if err := os.WriteFile(filepath.Join(folder, "etcd.yaml"), []byte(c.file+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, status := realEtcd(t, "etcd", folder, strings.Fields(c.env), strings.Fields(c.args))
		got := simulated(t, setUp, c.env+" etcd "+c.args)
		if cause(got.Output) != cause(want) || got.Status != status {
			t.Errorf("%+v:\n got %d %s\nwant %d %s", c, got.Status, cause(got.Output), status, cause(want))
		}
	}
}

func TestEveryCipherSuiteOfGoIsAccepted(t *testing.T) {
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		got := simulated(t, "timeout 0.1 etcd --cipher-suites "+suite.Name)
		if strings.Contains(got.Output, "unexpected TLS cipher suite") {
			t.Errorf("%s is rejected", suite.Name)
		}
	}
}

var flagInHelp = regexp.MustCompile(`(?m)^  (--[\w-]+)`)

// Asking for a flag with no value tells whether it is defined, and --version keeps either program from starting.
func TestEveryRealFlagIsKnown(t *testing.T) {
	for binary, version := range map[string]string{"etcd": "3.7", "etcd-3.4": "3.4"} {
		t.Run(version, func(t *testing.T) {
			help, _ := realEtcd(t, binary, t.TempDir(), nil, []string{"--help"})
			flags := flagInHelp.FindAllStringSubmatch(help, -1)
			if len(flags) < 50 {
				t.Fatalf("the help has only %d flags", len(flags))
			}
			for _, flag := range flags {
				const undefined = "flag provided but not defined"
				want, _ := realEtcd(t, binary, t.TempDir(), nil, []string{"--version", flag[1]})
				got := simulated(t, "sim use etcd "+version, "etcd --version "+flag[1])
				if strings.Contains(got.Output, undefined) != strings.Contains(want, undefined) {
					t.Errorf("%s: got %q", flag[1], cause(got.Output))
				}
			}
		})
	}
}
