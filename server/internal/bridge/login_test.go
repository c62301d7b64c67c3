//go:build unix

package bridge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/realtest"
)

const rootUser = "root:a-secret-password"

// onGuardedEtcds runs a test on two voters and the learner m3, which hold a = 1 and have authentication on.
func onGuardedEtcds(t *testing.T, test func(*testing.T, realtest.Cluster)) {
	for _, program := range []string{realtest.Etcd34, realtest.Etcd37} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			cluster := realtest.StartEtcd(t, program, 2, "--bcrypt-cost", "4", "--strict-reconfig-check=false")
			client, peer := etcdClient(t, cluster...), "http://"+realtest.FreeAddress(t)
			put(t, client, "a", "1")
			all := []string{"m3=" + peer}
			for _, m := range insist(t, func(ctx context.Context) (*clientv3.MemberAddResponse, error) {
				return client.MemberAddAsLearner(ctx, []string{peer})
			}).Members {
				if !m.IsLearner {
					all = append(all, m.Name+"="+m.PeerURLs[0])
				}
			}
			cluster = append(cluster, realtest.JoinEtcd(t, program, all[0], all))
			name, password, _ := strings.Cut(rootUser, ":")
			must(client.UserAdd(t.Context(), name, password))
			must(client.UserGrantRole(t.Context(), name, "root"))
			must(client.AuthEnable(t.Context()))
			awaitAllApplied(t, cluster) // a member that lags still has authentication off
			test(t, cluster)
		})
	}
}

func awaitAllApplied(t *testing.T, cluster realtest.Cluster) {
	t.Helper()
	var committed float64
	for _, member := range cluster {
		committed = max(committed, metric(t, entriesMetric, member))
	}
	realtest.Eventually(t, func() error {
		for _, member := range cluster {
			if applied := metric(t, "etcd_server_proposals_applied_total", member); applied < committed {
				return fmt.Errorf("%s has applied %v of %v entries", member.Name, applied, committed)
			}
		}
		return nil
	})
}

func TestALoginServesALearnerAndOutlastsTheQuorum(t *testing.T) {
	t.Parallel()
	onGuardedEtcds(t, func(t *testing.T, cluster realtest.Cluster) {
		page := serveBridge(t, target.Settings{Etcd: cluster.URLs(), User: rootUser}, Options{}).open()
		learnerIsWell := func(v *view) bool {
			return latest[trace.Health](v, "m3").State == "healthy" && v.targets[2].Problem == "" && v.keys["m3"]["a"] == "1" &&
				slices.Equal(latest[trace.Peers](v, "m3").Learners, []string{"m3"})
		}
		page.awaitKey(cluster, "a", "1")
		page.await("the learner", learnerIsWell)

		page.watchFor(time.Second)
		entries := metric(t, entriesMetric, cluster[0])
		page.expect("etcdctl get a; etcdctl alarm list; timeout 1 etcdctl watch a --rev=1", `^a\n1\nPUT\na\n1\n`)
		page.expect("etcdctl --endpoints=m3 get a --consistency=s", `^a\n1\n\[0\]`)
		page.watchFor(3 * time.Second)
		if now := metric(t, entriesMetric, cluster[0]); now != entries {
			t.Errorf("once logged in, the log went from %v to %v", entries, now)
		}

		// A restart makes a member forget every token.
		cluster[2].Kill()
		page.await("its silence", func(v *view) bool { return latest[trace.Member](v, "m3").Status == "unreachable" })
		cluster[2].Restart()
		page.await("the learner again", learnerIsWell)

		cluster[1].Kill()
		page.await("m1 with no leader", func(v *view) bool { return latest[trace.Health](v, "m1").Why == "no leader" })
		page.expect("etcdctl get a --consistency=s", `^a\n1\n\[0\]`)
		page.expect("etcdctl alarm list", `has no leader, so these are the alarms that it last knew of`)
	})
}

func TestWithNoQuorumToLogInTheMembersAreStillShown(t *testing.T) {
	t.Parallel()
	onGuardedEtcds(t, func(t *testing.T, cluster realtest.Cluster) {
		cluster[1].Kill()
		realtest.Eventually(t, func() error {
			if metric(t, "etcd_server_has_leader", cluster[0]) > 0 {
				return context.DeadlineExceeded
			}
			return nil
		})
		page := serveBridge(t, target.Settings{Etcd: cluster.URLs(), User: rootUser}, Options{}).open()
		page.awaitProblem("needs a quorum")
		page.await("what the voter tells anyone", func(v *view) bool {
			for _, name := range latest[trace.Cluster](v, "").Members {
				process, role := latest[trace.Member](v, name), latest[trace.Role](v, name)
				if strings.HasSuffix(cluster[0].URL, "/"+process.Address) {
					return process.Status == "running" && process.Version != "" && role.Term > 0 && role.Leader == "" && latest[trace.Log](v, name).Applied > 0
				}
			}
			return false
		})
		page.await("the learner's cause", func(v *view) bool { return strings.Contains(v.targets[2].Problem, "cannot log in") })
		page.expect("etcdctl get a --consistency=s", `needs a quorum.*\[1\]`)

		cluster[1].Restart()
		page.awaitKey(cluster, "a", "1")
		page.await("no problem", func(v *view) bool { return v.targets[0].Problem+v.targets[1].Problem+v.targets[2].Problem == "" })
	})
}
