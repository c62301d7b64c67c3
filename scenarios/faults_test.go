package scenarios_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/scenarios"
)

const chaosSeeds = 12

func runUnder(t *testing.T, seed uint64, commands ...string) (output, verdict string) {
	t.Helper()
	run := engine.New(engine.Options{Seed: &seed})
	defer run.Close()
	for _, command := range commands {
		result, err := run.Execute(command)
		if err != nil {
			t.Fatalf("seed %d: %s: %v", seed, command, err)
		}
		output += result.Output
	}
	verdict, _ = run.Check()
	return output, verdict
}

// etcdUnderChaos returns a run that prints "OK" and one hash if the members end up alike.
func etcdUnderChaos(setUp string) []string {
	return []string{
		setUp, "sim load --rate 30 --mix put=3,get --duration 20",
		"etcdctl lease keep-alive $(etcdctl lease grant 3 | cut -d' ' -f2) >/dev/null 2>&1 &",
		"sim chaos --for 20 --every 1 >/dev/null; sleep 35",
		"etcdctl put last 1; sleep 1; etcdctl endpoint hashkv --cluster | cut -d, -f2- | sort -u | wc -l; sim logs etcd | grep PANIC",
	}
}

func TestEtcdSurvivesChaos(t *testing.T) {
	t.Parallel()
	for seed := range uint64(chaosSeeds) {
		output, verdict := runUnder(t, seed, etcdUnderChaos(fmt.Sprintf("sim cluster etcd --members %d --snapshot-count %d --snapshot-catchup-entries %d",
			[]int{3, 1, 3, 5}[seed%4], []int{10000, 20, 5}[seed%3], seed%5))...)
		if output != "OK\n1\n" || verdict != "ok\n" {
			t.Errorf("seed %d:\n%s%s", seed, output, verdict)
		}
	}
}

// Release 1.2.2 restarts from its last snapshot. With no stale reader, that must do no harm.
func TestConsulSurvivesChaos(t *testing.T) {
	t.Parallel()
	for seed := range uint64(chaosSeeds) {
		output, verdict := runUnder(t, seed,
			fmt.Sprintf("sim cluster consul --version %s --snapshot-count %d --trailing-logs 3", []string{"1.7.3", "1.2.2"}[seed%2], []int{1000, 20, 5}[seed%3]),
			"sim load --rate 2 --duration 100; sim chaos --for 100 --every 5 >/dev/null; sleep 220",
			"consul kv put last 1; sleep 1; for s in s1 s2 s3; do echo $(consul kv get -http-addr $s -stale -recurse); done | sort -u | wc -l; sim logs dc1 | grep PANIC")
		if output != "Success! Data written to: last\n1\n" || verdict != "ok\n" {
			t.Errorf("seed %d:\n%s%s", seed, output, verdict)
		}
	}
}

func TestChaosReachesEachSwitchOfEtcdWithoutKnowingOfIt(t *testing.T) {
	for _, test := range []struct {
		bug, finding string
		commands     []string
	}{
		{"etcd-13766", "broken: agreement", etcdUnderChaos("sim cluster etcd")},
		{"etcd-14370", "broken: durability", etcdUnderChaos("sim cluster etcd --members 1")},
		{"etcd-15247", "broken: lease", []string{
			"sim cluster etcd; sim load --rate 5 --duration 60",
			"for m in m1 m2 m3; do etcdctl --endpoints=$m lease keep-alive $(etcdctl lease grant 3 | cut -d' ' -f2) & done",
			"sim chaos --for 60 --faults disk; sleep 65",
		}},
	} {
		t.Run(test.bug, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(100) {
				if _, verdict := runUnder(t, seed, append([]string{"sim bug on " + test.bug}, test.commands...)...); strings.Contains(verdict, test.finding) {
					if _, verdict := runUnder(t, seed, test.commands...); verdict != "ok\n" {
						t.Errorf("seed %d, with the switch off: %s", seed, verdict)
					}
					return
				}
			}
			t.Errorf("no seed gave %q", test.finding)
		})
	}
}

// The replicator's poll must wait out its minute at the empty server, which chaos is too brief for.
func TestALongOutageReachesConsul4554(t *testing.T) {
	for state, want := range map[string]string{"on": "broken: replica: consul-replicate deleted 1 key", "off": "ok\n"} {
		_, verdict := runUnder(t, 1, "sim bug "+state+" consul-4554; sim cluster consul dc1; sim cluster consul dc2 --members r1",
			"consul kv put k 1; consul-replicate -consul-addr r1 -prefix k@dc1 & sleep 2",
			"sim crash dc1; sim start s2; sleep 80; sim start dc1; sleep 30")
		if !strings.HasPrefix(verdict, want) {
			t.Errorf("with the switch %s: %s", state, verdict)
		}
	}
}

func TestATwinDiffersOnlyInItsSwitchOrSetting(t *testing.T) {
	outline := map[string]string{}
	for _, entry := range scenarios.Catalogue() {
		outline[entry.Name] = strings.Join(regexp.MustCompile(`(?m)^(\$|##) .*`).FindAllString(string(entry.Content), -1), "\n")
	}
	for name, change := range map[string][2]string{
		"etcd-13766": {"bug on", "bug off"}, "etcd-14370": {"bug on", "bug off"},
		"etcd-15247": {"bug on", "bug off"}, "consul-4554": {"bug on", "bug off"},
		"cloudflare-2020": {"--pre-vote=false", "--pre-vote=true"},
		"consul-9609":     {"--trailing-logs 10", "--trailing-logs 200"},
		"etcd-6103":       {"--strict-reconfig-check=false", "--strict-reconfig-check=true"},
	} {
		if story := outline[name]; !strings.Contains(story, change[0]) || strings.Replace(story, change[0], change[1], 1) != outline[name+".fixed"] {
			t.Errorf("%s and its twin differ in more than %q", name, change[0])
		}
	}
}

func TestAKeyframeCarriesDiskFaultsTrapsAndBursts(t *testing.T) {
	run := engine.New(engine.Options{Trace: true})
	defer run.Close()
	if _, err := run.Execute("sim disk m1 --latency 5ms; sim link m1 m2 --burst 2/1; sim elect m3; sim trap m1 after-apply --count 2; etcdctl --endpoints=m3 put a 1; sleep 0.1"); err != nil {
		t.Fatal(err)
	}
	run.Cut()
	events, _ := run.Drain()
	keyframe := string(events[len(events)-1])
	missing := slices.DeleteFunc([]string{
		`"type":"diskFault","member":"m1","latency":5000}`, `"down":2000000,"up":1000000}`,
		`"type":"traps","member":"m1","set":[{"point":"after-apply","action":"hold","count":1}],"held":["after-apply"]}`,
	}, func(part string) bool { return strings.Contains(keyframe, part) })
	if len(missing) > 0 {
		t.Errorf("the keyframe lacks %q:\n%s", missing, keyframe)
	}
}
