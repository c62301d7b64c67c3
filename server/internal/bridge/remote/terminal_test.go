package remote

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/realtest"
)

// screen is a terminal and what it has shown, with each exit status as [N].
type screen struct {
	*Terminal
	t     *testing.T
	mutex sync.Mutex
	text  strings.Builder
	state engine.TerminalState
}

func open(t *testing.T, settings target.Settings, allowWrites bool) *screen {
	targets, err := settings.Resolve(func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	s := &screen{t: t}
	s.Terminal = NewTerminal(targets, allowWrites, func(update Update) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.state = update.State
		for _, event := range update.Events {
			switch e := event.(type) {
			case trace.Output:
				s.text.WriteString(e.Text)
			case trace.Exit:
				fmt.Fprintf(&s.text, "[%d]", e.Status)
			}
		}
	})
	t.Cleanup(s.Close)
	return s
}

// await returns the text once it matches, and clears it.
func (s *screen) await(pattern string) (text string) {
	s.t.Helper()
	realtest.Eventually(s.t, func() error {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		text = s.text.String()
		if !regexp.MustCompile(pattern).MatchString(text) {
			return fmt.Errorf("wanted %q, got %q", pattern, text)
		}
		s.text.Reset()
		return nil
	})
	return text
}

func (s *screen) expect(command, pattern string) {
	s.t.Helper()
	s.Type(command)
	if text := s.await(`\[\d+\]$`); !regexp.MustCompile("(?s)" + pattern).MatchString(text) {
		s.t.Errorf("%s: wanted %q, got %q", command, pattern, text[max(0, len(text)-1000):])
	}
}

const refused = `without --allow-writes.*\[[1-9]\d*\]$`

func TestEtcdTerminal(t *testing.T) {
	t.Parallel()
	cluster := realtest.StartEtcd(t, realtest.Etcd37, 2, "--strict-reconfig-check=false")
	settings := target.Settings{Etcd: cluster.URLs()}
	writer, reader := open(t, settings, true), open(t, settings, false)

	writer.expect("etcdctl put a 1", `^OK\n\[0\]`)
	reader.expect("etcdctl --endpoints=m2 get a", `^a\n1\n\[0\]`)
	reader.expect("etcdctl endpoint health --cluster", `is healthy.*is healthy.*\[0\]`)
	reader.expect(`printf '\nget a\n\n\n' | etcdctl txn`, `SUCCESS.*a\n1\n\[0\]`)
	for _, command := range []string{
		"put a 2", "del a", "compact 2", "defrag", "lease grant 5", "lease revoke 1", "lease keep-alive --once 1", "lock l true", "elect e me",
		"member remove 1", "move-leader 1 --endpoints=m1,m2", "make-mirror m2", "txn <<EOF\n\n\nput a 2\n\nEOF",
	} {
		reader.expect("etcdctl "+command, refused)
	}
	reader.expect("etcdctl get a -w json", `"revision":2,`)

	reader.Type("etcdctl watch a --rev=2")
	reader.await(`PUT\na\n1\n`)
	writer.Type("etcdctl txn -i")
	writer.await(`compares:`)
	writer.mutex.Lock()
	if !writer.state.Waiting {
		t.Errorf("at a prompt, the state is %+v", writer.state)
	}
	writer.mutex.Unlock()
	writer.expect("value(\"a\") = \"1\"\n\nput a 2\n\n", `SUCCESS.*\[0\]`)
	reader.await(`PUT\na\n2\n`)
	reader.Interrupt()
	reader.await(`\[130\]`)

	writer.expect("etcdctl compact 3", `compacted revision 3`)
	reader.expect("etcdctl watch a --rev=1", `has been compacted.*\[5\]`)
	writer.expect("etcdctl lock l echo held", `^held\n\[0\]`)
	writer.expect("etcdctl member add m3 --learner --peer-urls=http://"+realtest.FreeAddress(t), `added as learner.*\[0\]`)
	writer.expect("etcdctl member remove $(etcdctl member list | grep unstarted | cut -d, -f1)", `removed from cluster`)
	writer.expect("etcdctl defrag --cluster", `Finished.*Finished.*\[0\]`)
	writer.expect("etcdctl move-leader --endpoints=m1,m2 $(etcdctl endpoint status --cluster | grep -v true | cut -d, -f2)", `Leadership transferred`)
	cluster[0].Kill()
	reader.expect("etcdctl get a --command-timeout=200ms", `context deadline exceeded \(.*connection refused.*\[1\]`)
}

func TestConsulTerminal(t *testing.T) {
	t.Parallel()
	token := rand.Text()
	cluster := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{1}, Token: token})
	settings := target.Settings{Consul: cluster.URLs(), ConsulToken: token}
	writer, reader := open(t, settings, true), open(t, settings, false)

	writer.expect("consul kv put a 1", `^Success`)
	for _, command := range []string{
		"consul kv put a 2", "consul kv put -release -session=x a",
		"consul kv delete a", "consul kv export | consul kv import -", "consul leave", "consul force-leave x",
		"consul operator raft remove-peer -id x", "consul-replicate -prefix a@dc2 -once",
	} {
		reader.expect(command, refused)
	}
	for _, command := range []string{
		"consul lock job consul kv put a 3", "consul lock -n 2 job true", "consul watch -type=key -key=a consul kv put a 3",
		"consul operator autopilot set-config -min-quorum=3", "consul info", "consul reload",
	} {
		writer.expect(command, `^Error .*: refused: on a real Consul, .*\n\[1\]$`)
	}
	reader.expect("consul kv get -keys", `^a\n\[0\]`)
	reader.expect("consul kv get -http-addr=dc1-s1 a", `^1\n\[0\]`)
	reader.expect("consul members; consul operator raft list-peers", `dc1-s1 .* alive .*dc1-s1 .* leader .*\[0\]`)
	reader.expect(`echo '{{ service "a" }}' >in; consul-template -once -template in:out`,
		`^[^\n]*health.service\(a\|passing\): refused: .* only requests about keys and servers.*\[14\]`)
	reader.expect("consul kv get -token=wrong a", `unauthorised: it does not know this ACL token`)
	open(t, target.Settings{Consul: cluster.URLs()}, false).expect("consul kv get a", `unauthorised: permission denied`)
}

func TestTheShellReachesOnlyItsTargets(t *testing.T) {
	t.Setenv("CONSUL_HTTP_TOKEN", "of the server")
	other, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	s := open(t, target.Settings{Etcd: []string{realtest.FreeAddress(t)}, Consul: []string{realtest.FreeAddress(t)}}, true)
	for _, command := range []string{
		"etcdctl --endpoints=%s get a", "ETCDCTL_ENDPOINTS=http://%s etcdctl get a", "etcdctl make-mirror %s",
		"consul kv get -http-addr=%s a", "CONSUL_HTTP_ADDR=%s consul members",
	} {
		s.expect(fmt.Sprintf(command, other.Addr()), `is neither an address that raftarium was started with`)
	}
	_ = other.SetDeadline(time.Now().Add(50 * time.Millisecond))
	if _, err := other.Accept(); err == nil {
		t.Error("the other server was dialled")
	}
	s.expect("consul kv get a", `connection refused: nothing is listening`)
	s.expect(`echo "<$CONSUL_HTTP_TOKEN>"; cat terminal.go`, `^<>\n.*No such file`)
	s.expect("sim crash m1", "`sim crash` works only in the simulator")
}

func TestTheClockIsRealAndTextIsBounded(t *testing.T) {
	t.Parallel()
	s := open(t, target.Settings{}, false)
	time.Sleep(300 * time.Millisecond) // idle time must not count towards the sleep
	began := time.Now()
	s.expect("sleep 0.2 & wait", `\[0\]`)
	if time.Since(began) < 200*time.Millisecond {
		t.Errorf("it slept for %v", time.Since(began))
	}
	s.expect("x=$(seq 20000); for i in {1..20}; do echo $x; done", `the rest is not shown\n\[0\]$`)
	s.expect("echo again", `^again\n`)
	s.Type(strings.Repeat("x", maxInputBytes))
	s.await("this input was dropped")
	s.Type("echo looping; while true; do :; done")
	s.await("looping")
	s.Interrupt()
	s.await(`\[130\]`)
}

func TestClosingEndsARequestToASilentAgent(t *testing.T) {
	t.Parallel()
	var pending atomic.Int32
	agent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		pending.Add(1)
		defer pending.Add(-1)
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(agent.Close)
	await := func(want int32) {
		realtest.Eventually(t, func() error {
			if got := pending.Load(); got != want {
				return fmt.Errorf("%d requests are open, not %d", got, want)
			}
			return nil
		})
	}
	s := open(t, target.Settings{Consul: []string{agent.URL}}, true)
	s.Type("consul members & consul leave")
	await(2)
	s.Close()
	await(0)
}

func TestJobsTakeTurnsToSendRequests(t *testing.T) {
	t.Parallel()
	var pending atomic.Int32
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if now := pending.Add(1); now > maxRequests {
			t.Errorf("%d requests at once", now)
		}
		time.Sleep(100 * time.Millisecond)
		pending.Add(-1)
		_, _ = fmt.Fprint(w, `["dc1"]`)
	}))
	t.Cleanup(agent.Close)
	s := open(t, target.Settings{Consul: []string{agent.URL}}, false)
	s.expect("for i in {1..50}; do consul catalog datacenters >> out & done 2>/dev/null; wait; grep -c dc1 out", `50\n\[0\]$`)
}
