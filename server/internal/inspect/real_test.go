package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	consul "github.com/hashicorp/consul/api"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"raftarium/engine/trace"
	"raftarium/server/internal/inspect"
	"raftarium/server/internal/realtest"
	"raftarium/server/wire/inspection"
)

// On a busy machine a cluster holds elections of its own. So these tests repeat any request until it succeeds, and
// ask only that the leaders whom they have seen are among those reported.

// ask tries a request at one member until it succeeds.
func ask[R any](t *testing.T, server *realtest.Server, request func(context.Context, *clientv3.Client) (R, error)) (reply R) {
	t.Helper()
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{server.URL}, Logger: zap.NewNop()})
	must(t, err)
	defer client.Close()
	realtest.Eventually(t, func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		reply, err = request(ctx, client)
		return err
	})
	return reply
}

func do(t *testing.T, server *realtest.Server, ops ...clientv3.Op) (last clientv3.OpResponse) {
	t.Helper()
	return ask(t, server, func(ctx context.Context, client *clientv3.Client) (_ clientv3.OpResponse, err error) {
		for ; len(ops) > 0; ops = ops[1:] {
			if last, err = client.Do(ctx, ops[0]); err != nil {
				break
			}
		}
		return last, err
	})
}

func putOps(prefix string, count int) (ops []clientv3.Op) {
	for i := range count {
		ops = append(ops, clientv3.OpPut(fmt.Sprint(prefix, i), fmt.Sprint("secret-", i)))
	}
	return ops
}

// etcdLeader waits for a member that says, twice in one term, that it leads.
func etcdLeader(t *testing.T, servers realtest.Cluster) (leader *realtest.Server, seen string) {
	t.Helper()
	realtest.Eventually(t, func() error {
		for _, server := range servers {
			status := func(ctx context.Context, c *clientv3.Client) (*clientv3.StatusResponse, error) {
				return c.Status(ctx, server.URL)
			}
			first, second := ask(t, server, status), ask(t, server, status)
			if id := first.Header.MemberId; first.Leader == id && second.Leader == id && first.RaftTerm == second.RaftTerm {
				leader, seen = server, fmt.Sprint(first.RaftTerm, ":", server.Name)
				return nil
			}
		}
		return errors.New("no member leads")
	})
	return leader, seen
}

// settle has a member catch up and commit its store, and returns its keys.
func settle(t *testing.T, server *realtest.Server) (keys []string) {
	t.Helper()
	for _, kv := range do(t, server, clientv3.OpGet("", clientv3.WithPrefix())).Get().Kvs {
		keys = append(keys, fmt.Sprintf("%s=%s@%d", kv.Key, kv.Value, kv.ModRevision))
	}
	ask(t, server, func(ctx context.Context, c *clientv3.Client) (any, error) { return c.Defragment(ctx, server.URL) })
	return keys
}

func addUser(t *testing.T, server *realtest.Server) {
	t.Helper()
	ask(t, server, func(ctx context.Context, c *clientv3.Client) (any, error) {
		if _, err := c.UserAdd(ctx, "alice", "secret-password"); !errors.Is(err, rpctypes.ErrUserAlreadyExist) {
			return nil, err
		}
		return nil, nil
	})
}

func without(servers realtest.Cluster, gone *realtest.Server) realtest.Cluster {
	return slices.DeleteFunc(slices.Clone(servers), func(s *realtest.Server) bool { return s == gone })
}

// collect kills the servers, and copies their logs into a folder under names that say nothing.
func collect(t *testing.T, servers realtest.Cluster, logs string) (dataDirs []string) {
	t.Helper()
	for _, server := range servers {
		server.Kill()
	}
	for i, server := range servers {
		writeFile(t, filepath.Join(logs, fmt.Sprint(9-i, ".log")), server.Log())
		dataDirs = append(dataDirs, server.DataDir)
	}
	return dataDirs
}

func expectLeaders(t *testing.T, document *inspection.Document, seen ...string) {
	t.Helper()
	reported := leadersOf(document)
	among := slices.DeleteFunc(slices.Clone(reported), func(leader string) bool { return !slices.Contains(seen, leader) })
	if !slices.Equal(among, seen) {
		t.Errorf("the leaders are %v, and must include %v", reported, seen)
	}
}

func expectKeys(t *testing.T, paths []string, held map[string][]string) {
	t.Helper()
	document, err := inspect.Read(t.Context(), paths, inspect.Options{Values: true})
	must(t, err)
	shown := map[string][]string{}
	for _, event := range eventsOf[trace.Keys](t, document) {
		for _, key := range event.Keys {
			shown[event.Member] = append(shown[event.Member], fmt.Sprintf("%s=%s@%d", key.Key, key.Value, key.Revision))
		}
	}
	expect(t, "keys", shown, fmt.Sprint(held))
}

func expectNoSecretOrUnknownEntry(t *testing.T, document *inspection.Document) {
	t.Helper()
	if output := everyOutput(t, document); holds(output, "secret-") || strings.Contains(output, "unknown entry") {
		t.Error(output)
	}
}

// loseWrite uses a bug of 3.4. Only the member with a waiting client runs the read, and so only that one fails.
func loseWrite(t *testing.T, server *realtest.Server, key string) {
	t.Helper()
	ask(t, server, func(ctx context.Context, c *clientv3.Client) (any, error) {
		_, err := c.Txn(ctx).If(clientv3.Compare(clientv3.Value("k1"), "=", "secret-1")).
			Then(clientv3.OpPut(key, "secret-lost"), clientv3.OpGet("k1", clientv3.WithRev(9999))).Commit()
		if errors.Is(err, rpctypes.ErrFutureRev) {
			return nil, nil
		}
		return nil, errors.Join(err, errors.New("the transaction did not fail as it should"))
	})
}

func TestRealEtcd34LosesItsLastWriteWhichOnlyItsLogProves(t *testing.T) {
	servers := realtest.StartEtcd(t, realtest.Etcd34, 2)
	do(t, servers[0], putOps("k", 3)...)
	loseWrite(t, servers[0], "k2")
	for _, server := range servers {
		settle(t, server)
	}
	logs := t.TempDir()
	data := collect(t, servers, logs)
	alone, logged := read(t, data...), read(t, append(data, logs)...)
	expect(t, "diverged keys", []any{inspect.FactsOf(alone).DivergedKeys, inspect.FactsOf(logged).DivergedKeys}, "[[] [k2]]")
	expectSaid(t, alone, "m1 is behind", "cannot tell whether it stopped first")
	expectSaid(t, logged, "m1 logged that it failed to apply the entry", "a restart would apply it again")
}

func TestRealEtcd34DivergesWhileAnotherMemberFallsBehind(t *testing.T) {
	servers := realtest.StartEtcd(t, realtest.Etcd34, 3, "--logger", "capnslog")
	m1, m2, m3 := servers[0], servers[1], servers[2]
	do(t, m1, putOps("k", 10)...)
	addUser(t, m1)
	_, leader := etcdLeader(t, servers)
	loseWrite(t, m1, "k5")
	do(t, m1, putOps("later", 3)...)
	held := map[string][]string{"m3": settle(t, m3)}
	m3.Kill()
	etcdLeader(t, without(servers, m3))
	do(t, m2, append(putOps("k", 3), clientv3.OpDelete("later", clientv3.WithPrefix()))...)
	held["m1"], held["m2"] = settle(t, m1), settle(t, m2)
	if problems := inspect.Problems(read(t, m1.DataDir)); !strings.Contains(fmt.Sprint(problems), "is locked") {
		t.Errorf("of a running member: %v", problems)
	}

	logs := t.TempDir()
	data := collect(t, servers, logs)
	for _, paths := range [][]string{data, append(data, logs)} {
		document := read(t, paths...)
		facts := inspect.FactsOf(document)
		expect(t, "facts", []any{facts.Members, facts.DivergedKeys}, "[[m1 m2 m3] [k5]]")
		expectLeaders(t, document, leader)
		expectSaid(t, document, "a transaction, changed k5, and m1 lacks that change", "m3 is behind", "then get k1 @9999")
		expectNoSecretOrUnknownEntry(t, document)
	}
	expectKeys(t, data, held)
}

func TestRealEtcd37AgreesAfterAFailoverAndASnapshot(t *testing.T) {
	servers := realtest.StartEtcd(t, realtest.Etcd37, 3, "--snapshot-count", "20", "--snapshot-catchup-entries", "5")
	old, first := etcdLeader(t, servers)
	lease := ask(t, old, func(ctx context.Context, c *clientv3.Client) (*clientv3.LeaseGrantResponse, error) {
		return c.Grant(ctx, 3600)
	})
	do(t, old, append(putOps("k", 10), clientv3.OpPut("leased", "secret-leased", clientv3.WithLease(lease.ID)))...)
	addUser(t, old)
	logs, held := t.TempDir(), map[string][]string{"backup.db": settle(t, old)}
	backup := writeFile(t, filepath.Join(t.TempDir(), "backup.db"), ask(t, old, saveSnapshot))
	old.Kill()
	writeFile(t, filepath.Join(logs, "previous.log.gz"), gzipped(t, old.Log()))

	leader, second := etcdLeader(t, without(servers, old))
	do(t, leader, putOps("more", 60)...)
	old.Restart()
	held[old.Name] = settle(t, old)
	old.Kill()
	do(t, leader, append(putOps("k", 5), clientv3.OpDelete("more1", clientv3.WithPrefix()))...)
	ask(t, leader, func(ctx context.Context, c *clientv3.Client) (any, error) {
		if _, err := c.Revoke(ctx, lease.ID); !errors.Is(err, rpctypes.ErrLeaseNotFound) {
			return nil, err
		}
		return nil, nil
	})
	for _, server := range without(servers, old) {
		held[server.Name] = settle(t, server)
	}

	data := append(collect(t, servers, logs), backup)
	for _, paths := range [][]string{data, append(data, logs)} {
		document := read(t, paths...)
		expect(t, "facts", []any{inspect.FactsOf(document).Members, document.Data.Clusters[0].Verdict}, "[[m1 m2 m3] agree]")
		expectLeaders(t, document, first, second)
		expectSaid(t, document, old.Name+" is behind", "backup.db is behind")
		expectNoSecretOrUnknownEntry(t, document)
		for _, log := range eventsOf[trace.Log](t, document) {
			if log.Member == old.Name && log.First < 20 {
				t.Errorf("%s was sent a snapshot, and its log starts at %d", old.Name, log.First)
			}
		}
	}
	expectKeys(t, data, held)
}

func saveSnapshot(ctx context.Context, client *clientv3.Client) ([]byte, error) {
	snapshot, err := client.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return io.ReadAll(snapshot)
}

func consulLeader(t *testing.T, servers realtest.Cluster) (leader *realtest.Server, seen string) {
	t.Helper()
	realtest.Eventually(t, func() error {
		for _, server := range servers {
			client, err := consul.NewClient(&consul.Config{Address: server.URL})
			must(t, err)
			_, _, readErr := client.KV().Get("any", &consul.QueryOptions{RequireConsistent: true})
			self, err := client.Agent().Self()
			if raft, _ := self["Stats"]["raft"].(map[string]any); readErr == nil && err == nil && raft["state"] == "Leader" {
				leader, seen = server, fmt.Sprint(raft["term"], ":", server.Name)
				return nil
			}
		}
		return errors.New("no server leads")
	})
	return leader, seen
}

func TestRealConsulLosesItsLeader(t *testing.T) {
	servers := realtest.StartConsul(t, realtest.ConsulOptions{Servers: []int{3}})
	old, first := consulLeader(t, servers)
	old.Kill()
	_, second := consulLeader(t, without(servers, old))
	logs := t.TempDir()
	document := read(t, append(collect(t, servers, logs), logs)...)
	expect(t, "members", inspect.FactsOf(document).Members, "[dc1-s1 dc1-s2 dc1-s3]")
	expectLeaders(t, document, first, second)
	expectProblems(t, document, "it is Consul's data")
}
