package hunt

import (
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/internal/bug"
	"raftarium/engine/scenario"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // This is what the command does.
	m.Run()
}

func TestNothingBreaksWithEverySwitchOff(t *testing.T) {
	const parts, seedsEach = 4, 75
	for part := range uint64(parts) {
		t.Run(fmt.Sprint(part), func(t *testing.T) {
			t.Parallel()
			for seed := part*seedsEach + 1; seed <= (part+1)*seedsEach; seed++ {
				if find := (Hunter{}).Try(seed); find != nil {
					t.Errorf("raftarium hunt --seeds %d: %s: %s", seed, find.Check, find.Text)
				}
			}
		})
	}
}

func TestEachSwitchIsFoundAndShrunk(t *testing.T) {
	const damage = "agreement durability linearizability"
	checks := map[bug.Name]string{
		"etcd-18667": damage, "etcd-13766": damage, "etcd-14370": "log durability", "etcd-15247": "lease",
		"etcd-11456": "lock", "etcd-18089": "watch", "etcd-15271": "watch", "etcd-15220": "watch", "etcd-17529": "watch",
		"etcd-20221": "watch", "etcd-20221-snapshot": "watch", "etcd-14571": damage, "etcd-14685": damage,
		"etcd-17780": damage, "etcd-19179": "watch", "etcd-18055": "panic", "etcd-20271": damage + " panic",
		"consul-4554": "replica", "consul-750": "availability",
	}
	for _, known := range bug.All() {
		name := string(known.Name)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			find := findAndShrink(t, name)
			transcript := find.Transcript()
			if !slices.Contains(strings.Fields(checks[known.Name]), find.Check) || len(find.Commands) > 25 {
				t.Errorf("%s, in %d commands:\n%s", find.Check, len(find.Commands), transcript)
			}
			diff, verdict := replay(t, transcript)
			if diff != "" || !strings.Contains(verdict, "broken: "+find.Check+": ") {
				t.Errorf("its transcript does not replay:\n%s%s", diff, verdict)
			}
			without := strings.Replace(transcript, "$ sim seed", "$ sim bug off "+name+"\n$ sim seed", 1)
			if _, verdict := replay(t, without); verdict != "ok\n" {
				t.Errorf("it breaks without the switch too:\n%s%s", transcript, verdict)
			}
		})
	}
}

// These finds need many entries in the log, so no one of their writes can go.
func TestAFindThatNeedsAFullLogIsShrunkToo(t *testing.T) {
	hunter, err := New("etcd-18055")
	if err != nil {
		t.Fatal(err)
	}
	for _, seed := range []uint64{700047, 855646} {
		find := hunter.Try(seed)
		if find == nil {
			t.Fatalf("seed %d finds nothing: choose another whose find is long", seed)
		}
		shrinker := Shrink(find)
		for shrinker.Step() {
		}
		if best := shrinker.Best(); len(best.Commands) > 22 {
			t.Errorf("%d commands are left:\n%s", len(best.Commands), best.Transcript())
		}
	}
}

func TestTheDamageOfASwitchThatWasOnlyBroughtAlongIsPassedOver(t *testing.T) {
	lostDelete := script{setUp: []string{"sim cluster etcd"}, body: []string{
		"etcdctl put k v", "etcdctl del k", "etcdctl compact {deleted}", "sleep 1",
		"timeout 1 etcdctl watch k --rev={compacted}",
	}}
	for name, isOwn := range map[bug.Name]bool{bug.DropBoundaryTombstone: true, bug.IgnoreScheduledMark: false} {
		lostDelete.switches = []bug.Name{name}
		if find := lostDelete.play(); find == nil || find.needsItsSwitches() != isOwn {
			t.Errorf("%s: found %+v", name, find)
		}
	}
}

func findAndShrink(t *testing.T, name string) *Find {
	hunter, err := New(name)
	if err != nil {
		t.Fatal(err)
	}
	for seed := uint64(1); seed <= 3000; seed++ {
		if find := hunter.Try(seed); find != nil {
			shrinker := Shrink(find)
			for shrinker.Step() {
				if best := shrinker.Best(); best.Check != find.Check {
					t.Fatalf("%s was shrunk to %s", find.Check, best.Check)
				}
			}
			return shrinker.Best()
		}
	}
	t.Fatal("it was not found")
	return nil
}

func replay(t *testing.T, transcript string) (diff, verdict string) {
	parsed, err := scenario.Parse("find.t", []byte(transcript))
	if err != nil {
		t.Fatal(err)
	}
	run := engine.New(engine.Options{Trace: true})
	defer run.Close()
	result, err := parsed.Play(run)
	if err != nil {
		t.Fatal(err)
	}
	verdict, _ = run.Check()
	return result.Diff(), verdict
}

// generate plays a seed up to its healing.
func generate(t *testing.T, seed uint64, switches ...bug.Name) (script, *trial) {
	played := newTrial(switches)
	t.Cleanup(played.run.Close)
	return newGenerator(seed).play(played), played
}

func TestASeedIsSafeByDesignAndItsScriptReplaysIt(t *testing.T) {
	t.Parallel()
	unsafe := regexp.MustCompile(`wipe|snapshot restore|force|peers\.json|remove-peer|sim bug|kill (-[A-Z]+ )?[^-$]|;`)
	for seed := range uint64(100) {
		s, played := generate(t, seed)
		text := strings.Join(played.given, "\n")
		if unsafe.MatchString(text) || strings.Count(text, "consul-replicate") > 1 {
			t.Fatalf("seed %d:\n%s", seed, text)
		}
		for _, command := range played.commands {
			if command.Failure.Cause != "" {
				t.Errorf("seed %d: %+v", seed, command.Failure)
			}
		}
		again := newTrial(nil)
		again.do(slices.Concat(s.setUp, s.body)...)
		if again.run.Digest() != played.run.Digest() {
			t.Errorf("seed %d replays as another run", seed)
		}
		again.run.Close()
	}
}

func TestASwitchThatDoesNothingChangesNoCommand(t *testing.T) {
	t.Parallel()
	for seed := range uint64(40) {
		_, plain := generate(t, seed)
		takesLocks := strings.Contains(strings.Join(plain.given, "\n"), "sim holder")
		if _, switched := generate(t, seed, bug.SkipLockRecheck); !takesLocks && !slices.Equal(plain.given, switched.given) {
			t.Errorf("seed %d: %q became %q", seed, plain.given, switched.given)
		}
	}
}

// Consul allows this, which is why the generator adds no server beside a replicator that reads stale.
func TestAReplicatorCopiesTheEmptyStoreOfANewServer(t *testing.T) {
	s := script{setUp: []string{"sim seed 73721", "sim cluster consul dc1 --members=1"}, body: []string{
		"sim cluster consul dc2 --members=t1",
		"consul-replicate -consul-addr t1 -prefix k@dc1 &",
		"sim start s2 --cluster dc1 --bootstrap-expect 0",
		"sim holder holder1 --lock klock --rounds=0",
		"sim start s3 --cluster dc1 --bootstrap-expect 0",
		"sim disk s2 --stall=50s",
		"timeout 1 consul kv put k1 v5",
		"sleep 2500ms",
		"sim crash s1",
		"sim start s1",
		"sleep 30s",
		"sim pause s1",
		"sleep 31s",
		"sim resume s1",
		"sleep 500ms",
	}}
	if find := s.play(); find == nil || find.Check != "replica" {
		t.Errorf("found %+v", find)
	}
}

func TestMarksBecomeRevisions(t *testing.T) {
	seen := observer{revision: 9, compacted: 4}
	const command = `{revision} {revision+3} {compacted-1} {deleted} {print $2}`
	if got := seen.resolve(command); got != "9 12 3 1 {print $2}" {
		t.Error(got)
	}
}

func TestAClusterThatStaysUnwellAfterHealingIsAFind(t *testing.T) {
	for check, body := range map[string][]string{
		"catch-up":  {"sim elect m1", "sim crash m3", "sim start m3 --snapshot-install 200s", "sim isolate m3", "sleep 1s", "sim load --duration 2s", "sleep 3s"},
		"panic":     {"sim elect m1", "sim wipe m3", "sim start m3", "sleep 1s"},
		convergence: {"sim crash m3", "etcdctl snapshot save b.db", "rm -r /data/m3", "etcdutl snapshot restore b.db --name m3", "echo damaged >/data/m3/member/snap/db"},
	} {
		s := script{setUp: []string{"sim cluster etcd --snapshot-count 5 --snapshot-catchup-entries 1"}, body: body}
		if find := s.play(); find == nil || find.Check != check {
			t.Errorf("%s: found %+v", check, find)
		}
	}
}

func TestAHunterCanKeepToOneProduct(t *testing.T) {
	hunter, _ := Hunter{}.Only("consul")
	for seed := range uint64(50) {
		if product := newGenerator(seed).product; hunter.wants(product) != (product == "consul") {
			t.Errorf("seed %d is of %s", seed, product)
		}
	}
	if _, err := hunter.Only("zookeeper"); err == nil {
		t.Error("an unknown product was taken")
	}
	switched, _ := New("etcd-18667")
	if _, err := switched.Only("consul"); err == nil {
		t.Error("a switch that no seed could have was taken")
	}
}

func TestSimplify(t *testing.T) {
	for command, want := range map[string][]string{
		"sleep 7500ms":                       {"sleep 5s"},
		"sleep 1ms":                          nil,
		"sim crash m1 m2":                    {"sim crash m2", "sim crash m1"},
		"sim load --rate=20":                 {"sim load", "sim load --rate=10"},
		"sim start s2 --bootstrap-expect 0":  {"sim start --bootstrap-expect 0"},
		`printf '\nput k1 v1\nget k1\n\n\n'`: {`printf '\nget k1\n\n\n'`, `printf '\nput k1 v1\n\n\n'`},
	} {
		if got := simplify(command); !slices.Equal(got, want) {
			t.Errorf("%s: %q", command, got)
		}
	}
}

func BenchmarkSeed(b *testing.B) {
	for seed := uint64(1); b.Loop(); seed++ {
		Hunter{}.Try(seed)
	}
}
