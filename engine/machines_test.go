package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine"
)

// drawSlip draws something that an operator might do to member number 1 to 4, rightly or wrongly.
func drawSlip(t *rapid.T) string {
	number := func(label string) int { return rapid.IntRange(1, 4).Draw(t, label) }
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	url := func(n int, port string) string {
		return fmt.Sprintf("http://127.0.0.1:%s%s", strings.TrimPrefix(fmt.Sprint(n), "1"), port)
	}
	n, other := number("member"), number("other")
	name, folder, peer := fmt.Sprint("m", n), fmt.Sprint("/data/m", n), url(n, "2380")
	var listed []string
	for i := 1; i <= 4; i++ {
		if i == n || rapid.IntRange(0, 3).Draw(t, "listed") > 0 {
			listed = append(listed, fmt.Sprintf("m%d=%s", i, url(i, "2380")))
		}
	}
	initial := fmt.Sprintf("--name %s --initial-advertise-peer-urls %s --initial-cluster %s %s",
		name, peer, strings.Join(listed, ","), pick("token", "", "", "--initial-cluster-token other"))
	anyFolder := pick("folder", folder, folder, folder, fmt.Sprint("/data/m", other), "/data/spare")
	ctl := "etcdctl --command-timeout 2s --endpoints " + url(other, "2379")
	id := fmt.Sprintf("$(%s member list | grep %s | cut -d, -f1)", ctl, peer)
	start := fmt.Sprintf("etcd %s --data-dir %s --listen-peer-urls %s --listen-client-urls %s --advertise-client-urls %[4]s %s &",
		initial, anyFolder, peer, url(n, "2379"),
		pick("state", "", "", "--initial-cluster-state existing", "--force-new-cluster", "--snapshot-count 5 --snapshot-catchup-entries 1"))
	return pick("slip",
		start, start, start, "sim stop "+name+"; "+start, "sim wipe "+name+"; "+start,
		"sim "+pick("verb", "crash", "stop", "start", "start", "wipe", "pause", "resume", "isolate", "heal")+" "+name,
		"sim start "+name+" "+pick("flag", "--force-new-cluster", "--initial-cluster-state new", "--version 3.5"),
		"ssh "+name+" systemctl "+pick("action", "start", "stop", "restart")+" etcd",
		"rm -r "+anyFolder+pick("part", "", "", "/member/wal", "/member/snap/db"),
		"rm -rf /data/spare; "+pick("tool", "mv", "cp -r")+" "+folder+" /data/spare",
		"cp -r /data/spare/member"+pick("part", "", "/snap", "/wal")+" "+folder+pick("into", "", "/member"),
		"timeout 3 "+ctl+" snapshot save b.db",
		"sim wipe "+name+"; etcdutl snapshot restore b.db --data-dir "+anyFolder+" "+initial,
		ctl+" member add "+name+" --peer-urls "+url(number("url"), "2380")+pick("learner", "", " --learner"),
		ctl+" member remove "+id, ctl+" member update "+id+" --peer-urls "+url(other, "2381"),
		"for i in {1..8}; do "+ctl+" put k $i || break; done", "sleep 2", "sleep 7", "sim check",
	)
}

func TestNoSlipOfAnOperatorIsAFaultOfTheEngine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		commands := []string{rapid.SampledFrom([]string{"sim cluster etcd; sleep 6", "sim cluster etcd --members m1", "etcd -x"}).Draw(t, "start")}
		commands = append(commands, rapid.SliceOfN(rapid.Custom(drawSlip), 5, 25).Draw(t, "slips")...)
		commands = append(commands, "sleep 6")
		var digests []string
		for _, traced := range []bool{false, true} {
			run := engine.New(engine.Options{Trace: traced})
			defer run.Close()
			for _, command := range commands {
				if _, err := run.Execute(command + "\nsleep 0.1"); err != nil {
					t.Fatalf("%s\n%v", strings.Join(commands, "\n"), err)
				}
			}
			run.Cut()
			digests = append(digests, run.Digest())
		}
		if digests[0] != digests[1] {
			t.Fatalf("a trace changes the run:\n%s", strings.Join(commands, "\n"))
		}
	})
}

func TestAHintSaysWhyACommandFoundNoServer(t *testing.T) {
	for command, want := range map[string]string{
		"sim crash m2; etcdctl --endpoints=m2 get a": "Nothing listens at 127.0.0.1:22379: m2 is crashed.",
		"sim pause m1; etcdctl get a":                "m1 is paused",
		"etcdctl --endpoints=10.0.0.9:2379 get a":    "No machine is at 10.0.0.9:2379: running now: m1 at http://127.0.0.1:2379,",
		"etcdctl --endpoints=localhost:2380 get a":   "m1 takes clients at 127.0.0.1:2379",
		"etcdctl --endpoints=https://m1:2379 get a":  "serves plain http",
		"ssh far etcdctl get a":                      "m1 at http://127.0.0.1:2379 of the machine m1",
		"etcd":                                       "m1 already listens at 127.0.0.1:2380",
		"etcdctl --endpoints=:1 get a 2>/dev/null":   "",
	} {
		run := newRun(t, engine.Options{Trace: true})
		execute(t, run, "sim cluster etcd", command)
		events, _ := run.Drain()
		hints := ""
		for _, event := range events {
			if strings.Contains(string(event), `"kind":"hint"`) {
				hints += string(event)
			}
		}
		if !strings.Contains(hints, want) || want == "" && hints != "" {
			t.Errorf("%s: got %s", command, hints)
		}
	}
}
