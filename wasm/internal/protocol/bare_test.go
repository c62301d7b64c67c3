package protocol_test

import (
	"encoding/json"
	"testing"

	"raftarium/wasm/internal/protocol"
)

// playAfter types lines after a first command. It returns how often the run was displaced, and its digest.
func playAfter(t *testing.T, first protocol.Request, lines []string) (displaced int, digest string) {
	t.Helper()
	var host protocol.Host
	var response protocol.Response
	send := func(request protocol.Request) {
		encoded, _ := json.Marshal(request)
		answer, _ := host.Handle(encoded)
		response = protocol.Response{}
		if err := json.Unmarshal(answer, &response); err != nil || response.Error != "" {
			t.Fatal(err, response.Error)
		}
		if response.Displaced {
			displaced++
		}
	}
	give := func(request protocol.Request) {
		send(request)
		for until := response.Now + 8_000_000; response.Now < until; {
			send(protocol.Request{Op: "advance", Until: until})
		}
	}
	send(protocol.Request{Op: "new"})
	give(first)
	for _, line := range lines {
		give(protocol.Request{Op: "type", Text: line})
	}
	return displaced, response.Digest
}

func TestOnlyAFirstUseThatWantsItsOwnClusterDisplacesTheOneOnShow(t *testing.T) {
	const remote = "etcdctl --endpoints=10.0.0.1:2379 member list"
	for _, c := range []struct {
		lines []string
		want  int
	}{
		{[]string{remote, remote}, 1},
		{[]string{"etcd"}, 1},
		{[]string{"etcd 2>/dev/null & etcdctl put a 1"}, 1},
		{[]string{"etcdctl --cacert ca.crt get a"}, 1},
		{[]string{"curl http://10.0.0.1:2379/health"}, 1},
		{[]string{"export ETCDCTL_ENDPOINTS=10.0.0.1:2379", "cd /tmp; echo a >b; help", "sleep 3; etcdctl get a"}, 1},
		{[]string{"ssh 10.0.0.1", "etcdctl get a"}, 1},
		{[]string{"etcd --version", "etcdctl version", "etcd"}, 1},
		{[]string{"etcd --help"}, 0},
		{[]string{"etcdctl put a 1; etcd"}, 0},
		{[]string{"etcdctl --endpoints=localhost:22379 put a 1", remote}, 0},
		{[]string{"sim crash m1", "etcd"}, 0},
		{[]string{"systemctl stop etcd", "etcd"}, 0},
		{[]string{"ssh m2 true", remote}, 0},
		{[]string{"sim cluster etcd --tls", remote}, 0},
	} {
		first := protocol.Request{Op: "submit", Text: "sim cluster etcd --version 3.6.17"}
		_, alone := playAfter(t, first, c.lines)
		first.Instead = "sim use etcd 3.6.17"
		if got, digest := playAfter(t, first, c.lines); got != c.want || digest != alone {
			t.Errorf("%q: displaced %d times, want %d; digest %s, want %s", c.lines, got, c.want, digest, alone)
		}
	}
}
