package scenarios_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

// attempt is what a reader typed, and the goals that it should tick: "x-x" is the first and the third.
type attempt struct {
	name, ticks string
	commands    []string
}

// solution stands for the commands of the drill's own solution.
const solution = "SOLUTION"

const (
	etcdClutter = `etcdctl watch --prefix '' & while true; do etcdctl endpoint health; sleep 1; done &
		export ETCDCTL_ENDPOINTS=127.0.0.1:9 ETCDCTL_WRITE_OUT=json ETCDCTL_COMMAND_TIMEOUT=1ms IFS=,
		set -ux -o pipefail`
	retypeSettings = `for k in db queue cache; do etcdctl put app/$k $k.internal; done`
	removeM3       = `etcdctl member remove $(etcdctl member list | grep m3 | cut -d, -f1)`
	addM4          = `etcdctl member add m4 --peer-urls=http://127.0.0.1:42380`
	compact        = `etcdctl compact $(etcdctl get x -w fields | awk '/"Revision"/ {print $3}')`
	restoreEtcd    = `etcdctl snapshot save b.db; sim wipe m1 m2 m3
		for m in m1 m2 m3; do etcdutl snapshot restore b.db --name $m --data-dir /data/$m --initial-cluster-token new \
			--initial-cluster m1=http://127.0.0.1:2380,m2=http://127.0.0.1:22380,m3=http://127.0.0.1:32380; done
		sim start m1 m2 m3`
)

// sentences matches lines that each end as a sentence does, which a program's raw error or status does not.
var sentences = regexp.MustCompile(`^(\w[^\n]*\.(\n|$))+$`)

func TestAGoalSaysWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		drill    string
		commands []string
		want     string
	}{
		{"drill-dead-member", nil, "m3 is still a member under its old ID, 1502f9c174aac14a."},
		{"drill-dead-member", nil, "m3 fails its health check."},
		{"drill-dead-member", []string{removeM3, addM4 + " --learner", "sim start m4"}, "m4 is a learner"},
		{"drill-dead-member", []string{"etcdctl del app/queue"}, "hold queue.internal, but a read gives nothing."},
		{"drill-no-space", nil, "The alarm NOSPACE is still raised."},
		{"drill-no-space", []string{compact, "etcdctl defrag --endpoints=m1,m3"}, "The database of m2 takes"},
		{"drill-lost-quorum", []string{solution, "consul kv put app/db db.internal"}, "a read gives db.internal."},
	} {
		goals := judgeAfter(t, readLesson(t, c.drill), c.commands, 1)
		if !slices.ContainsFunc(goals, func(goal scenario.Judgement) bool { return strings.Contains(goal.Printed, c.want) }) {
			t.Errorf("%s after %q: no goal says %q: %+v", c.drill, c.commands, c.want, goals)
		}
	}
}

func TestDrillDeadMember(t *testing.T) {
	judgeAttempts(t, "drill-dead-member", []attempt{
		{"nothing", "--x", nil},
		{"the solution, amid jobs and variables", "xxx", []string{solution, etcdClutter}},
		{"a voter with another name", "xxx", []string{removeM3, addM4, "sim start m4"}},
		{"a restore", "xxx", []string{restoreEtcd}},
		{"a member that runs as a job", "xxx", []string{removeM3, "export $(" + addM4 + ` | grep ^ETCD_ | tr -d '"')`,
			"etcd --listen-peer-urls http://127.0.0.1:42380 --listen-client-urls http://127.0.0.1:42379 " +
				"--advertise-client-urls http://127.0.0.1:42379 2>/dev/null &",
		}},
		{"a forced new cluster", "xxx", []string{
			"sim stop m1; sim wipe m2; sim start m1 --force-new-cluster; sleep 8",
			"etcdctl member add m2 --peer-urls=http://127.0.0.1:22380; sim start m2; sleep 10", addM4, "sim start m4",
		}},
		{"starting it", "--x", []string{"sim start m3"}},
		// A new leader does not know what m3 had acknowledged, so m3 starts without a panic.
		{"starting it under a new leader", "-xx", []string{"sim elect m2; sim start m3"}},
		{"adding before removing", "--x", []string{addM4, "sim start m4"}},
		{"only removing it", "x-x", []string{removeM3}},
		{"never starting the new one", "x-x", []string{removeM3, addM4}},
		{"never promoting the new one", "x-x", []string{removeM3, addM4 + " --learner", "sim start m4"}},
		{"wiping all and typing the keys again", "-x-", []string{"sim wipe m1 m2; sim start m1 m2 m3; sleep 8", retypeSettings}},
		{"deleting a key", "xx-", []string{solution, "etcdctl del app/queue"}},
		{"losing the quorum", "---", []string{"sim crash m2"}},
	})
}

func TestDrillNoSpace(t *testing.T) {
	const defrag, disarm = "etcdctl defrag --cluster", "etcdctl alarm disarm"
	judgeAttempts(t, "drill-no-space", []attempt{
		{"nothing", "--x", nil},
		{"the solution, amid jobs and variables", "xxx", []string{solution, etcdClutter}},
		{"another order", "xxx", []string{disarm, compact, "for m in m3 m2 m1; do etcdctl defrag --endpoints=$m; done"}},
		{"a larger quota", "xxx", []string{
			"for m in m1 m2 m3; do sim stop $m; sim start $m --quota-backend-bytes 8000000; sleep 8; done", disarm,
		}},
		{"only disarming", "-xx", []string{disarm}},
		{"not compacting", "-xx", []string{defrag, disarm}},
		{"not defragmenting", "-xx", []string{compact, disarm}},
		{"defragmenting one member", "-xx", []string{compact, "etcdctl defrag", disarm}},
		{"not disarming", "x-x", []string{compact, defrag}},
		{"shrinking the cluster", "x-x", []string{solution, "sleep 8", removeM3}},
		{"deleting the report", "xx-", []string{"etcdctl del report", solution}},
		{"wiping all", "xx-", []string{"sim wipe m1 m2 m3; sim start m1 m2 m3"}},
		{"stopping all", "---", []string{"sim stop m1 m2 m3"}},
	})
}

func TestDrillLostQuorum(t *testing.T) {
	recoverAlone := func(n string) string {
		return strings.ReplaceAll(`sim stop s4 s5
			printf '[{"id": "%s", "address": "127.0.0.N:8300"}]' $(cat /data/sN/node-id) >/data/sN/raft/peers.json
			sim start sN; sleep 30`, "N", n)
	}
	const startAfresh = "sim wipe s4 s5; sim start s1 s2 s3 s4 s5; sleep 40"
	judgeAttempts(t, "drill-lost-quorum", []attempt{
		{"nothing", "---", nil},
		{"the solution, amid jobs and variables", "xxx", []string{
			solution, "while true; do consul members; sleep 1; done & export CONSUL_HTTP_ADDR=127.0.0.1:9 IFS=s",
		}},
		{"s4 alone, and other names", "xxx", []string{recoverAlone("4"), "sim wipe s5; sim start s5 t1 t2 t3 --cluster dc1"}},
		{"a stale snapshot, restored", "xxx", []string{"consul snapshot save -stale b.snap", startAfresh, "consul snapshot restore b.snap"}},
		{"starting the empty machines", "---", []string{"sim start s1 s2 s3"}},
		{"forcing the dead to leave", "---", []string{"for s in s1 s2 s3; do consul force-leave $s; done"}},
		{"staying small", "x-x", []string{recoverAlone("4")}},
		{"the survivor that is behind", "xx-", []string{recoverAlone("5"), "sim wipe s4; sim start s1 s2 s3 s4"}},
		{"wiping all", "xx-", []string{startAfresh}},
	})
}

func judgeAttempts(t *testing.T, name string, attempts []attempt) {
	t.Helper()
	drill := readLesson(t, name)
	for _, a := range attempts {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(3) {
				ticks := ""
				for _, goal := range judgeAfter(t, drill, a.commands, seed+1) {
					ticks += map[bool]string{true: "x", false: "-"}[goal.Met]
					if !goal.Met && (goal.Expected != "" || !sentences.MatchString(goal.Printed)) {
						t.Errorf("seed %d: a goal fails without saying why in sentences: %+v", seed+1, goal)
					}
				}
				if ticks != a.ticks {
					t.Errorf("seed %d: the goals are %s, want %s", seed+1, ticks, a.ticks)
				}
			}
		})
	}
}

// judgeAfter judges as the page does: the set-up, the reader's commands, and then every goal in order.
func judgeAfter(t *testing.T, drill *scenario.Scenario, typed []string, seed uint64) (goals []scenario.Judgement) {
	t.Helper()
	commands := slices.Clone(drill.Steps[0].Commands)
	for _, command := range typed {
		if command == solution {
			at := slices.IndexFunc(drill.Steps, func(s scenario.Step) bool { return strings.Contains(s.Prose, "<!-- solution -->") })
			commands = append(commands, drill.Steps[at].Commands...)
		} else {
			commands = append(commands, command)
		}
	}
	run := engine.New(engine.Options{Seed: &seed})
	defer run.Close()
	for _, command := range commands {
		if _, err := run.Execute(command); err != nil {
			t.Fatalf("%s: %v", command, err)
		}
	}
	for _, step := range drill.Goals() {
		goals = append(goals, drill.Judge(run, step))
	}
	return goals
}
