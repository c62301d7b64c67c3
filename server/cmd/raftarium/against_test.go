package main

import (
	"regexp"
	"strings"
	"testing"

	"raftarium/server/internal/realtest"
)

const conformance = "../../../scenarios/conformance/"

func expectAgainst(t *testing.T, addresses []string, file string, want int, pattern string) (output string) {
	t.Helper()
	status, stdout, stderr := raftarium(t, "run", file, "--against", strings.Join(addresses, ","))
	output = stderr + stdout
	if status != want || !regexp.MustCompile("(?s)"+pattern).MatchString(output) {
		t.Errorf("%s: wanted status %d and %q, got %d:\n%s", file, want, pattern, status, output)
	}
	return output
}

func TestTranscriptsHoldOnRealEtcd(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"03-get-sort-filter", "06-txn-compare", "07-txn-ops", "10-lease", "18667-on-3.7"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectAgainst(t, realtest.StartEtcd(t, realtest.Etcd37, 3).URLs(), conformance+"etcd/"+name+".t", 0, "^ok ")
		})
	}
}

func TestEtcd34DiffersFromTheFixedTranscript(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd34, 3).URLs()
	output := expectAgainst(t, cluster, conformance+"etcd/18667-on-3.7.t", 1, `--endpoints=127.0.0.1:22379 get k2\n  k2\n- v2\n\+ foo\n`)
	if strings.Contains(output, "--endpoints=127.0.0.1:2379 get k2\n") {
		t.Errorf("the member that was asked should keep v2:\n%s", output)
	}
	expectAgainst(t, cluster, conformance+"etcd/01-put.t", 2, `was not run: .* holds keys \(20\)`)
}

func TestAScriptIsComparedWithTheSimulator(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 1).URLs()
	expectAgainst(t, cluster, writeFile(t, "sim cluster etcd\netcdctl put a 1\n"), 2, `asks for 3 members, and this cluster has 1`)
	const start = "sim seed 4\nsim cluster etcd --members solo --version 3.6 --snapshot-count 5\n"
	expectAgainst(t, cluster, writeFile(t, start+"etcdctl --endpoints=solo put a 1\netcdctl get a\netcdctl del a\n"), 0,
		`note: .* version 3.6, and this cluster runs 3.7.*note: .*--snapshot-count\nok `)
	expectAgainst(t, cluster, writeFile(t, "etcdctl put a 1 -w fields | grep Revision\n"), 1, `at revision 3.*:1: not as expected.*- "Revision" : 2\n\+ "Revision" : 4`)
}

func TestTranscriptsHoldOnRealConsul(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{3}}).URLs()
	expectAgainst(t, cluster, conformance+"consul/06-multi-dc.t", 2, `needs a datacenter named dc2`)
	expectAgainst(t, cluster, conformance+"consul/03-kv-cas-flags.t", 0, "^ok ")
	for _, name := range []string{"01-kv-basic", "02-kv-list", "04-kv-export-import"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{3}}).URLs()
			expectAgainst(t, cluster, conformance+"consul/"+name+".t", 0, "^ok ")
		})
	}
}

func TestAScriptRunsOnTwoRealDatacenters(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1, 1}}).URLs()
	script := writeFile(t, `sim cluster consul dc1 --members 1
sim cluster consul dc2 --members t1
consul kv put -datacenter=dc2 app/a 1
consul kv get -http-addr=t1 app/a
consul kv get app/a
consul-replicate -prefix app@dc2 -once 2>/dev/null >/dev/null
consul kv get -http-addr=127.0.0.1:8500 app/a
`)
	expectAgainst(t, cluster, script, 0, "^ok ")
	expectAgainst(t, cluster, script, 2, `datacenter dc1 holds keys`)
}

func TestAgainstSaysWhyItCannotRun(t *testing.T) {
	nobody := []string{realtest.FreeAddress(t)}
	for script, want := range map[string]string{
		"sim crash m1\nx=$(sim leader)\nfalse && timeout 5 sim heal\nsim crash m2\n": `cannot do these: sim crash, sim heal, sim leader\n$`,
		"sim cluster $kind\n":              `cannot do these: sim cluster`,
		"etcdctl get a\nconsul kv get a\n": `both etcd and Consul`,
		"consul kv get a\n":                `was not run: .*connection refused`,
	} {
		expectAgainst(t, nobody, writeFile(t, script), 2, want)
	}
	if status, _, stderr := raftarium(t, "run", "--update", "--against", nobody[0], "x"); status != 2 || !strings.Contains(stderr, "--update cannot be used") {
		t.Errorf("got %d, %q", status, stderr)
	}
}

func TestALeaseCountsAsData(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 1).URLs()
	script := writeFile(t, "etcdctl lease grant 600 >/dev/null\n")
	expectAgainst(t, cluster, script, 0, "^ok ")
	expectAgainst(t, cluster, script, 2, `was not run: .* holds leases \(1\)`)
}
