package hunt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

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

// Each search starts at the seed in docs/hunting.md. It goes on from there, since a change to the
// engine or the generator can move a find.
func TestEachSwitchIsFoundAndShrunk(t *testing.T) {
	for name, known := range map[string]struct {
		seed   uint64
		checks string
	}{
		"etcd-18667": {6, "agreement"}, "etcd-13766": {68, "agreement durability linearizability"}, "etcd-14370": {8, "log durability"},
		"etcd-15247": {99, "lease"}, "etcd-11456": {1, "lock"}, "etcd-18089": {416, "watch"}, "etcd-15271": {344, "watch"},
		"consul-4554": {166, "replica"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			find := findAndShrink(t, name, known.seed)
			transcript := find.Transcript()
			if !slices.Contains(strings.Fields(known.checks), find.Check) || len(find.Commands) > 25 {
				t.Errorf("%s, in %d commands:\n%s", find.Check, len(find.Commands), transcript)
			}
			if diff, verdict := replay(t, transcript); diff != "" || !strings.Contains(verdict, "broken: "+find.Check+": ") {
				t.Errorf("its transcript does not replay:\n%s%s", diff, verdict)
			}
			if _, verdict := replay(t, strings.Replace(transcript, "sim bug on", "sim bug off", 1)); verdict != "ok\n" {
				t.Errorf("it breaks without the switch too:\n%s%s", transcript, verdict)
			}
		})
	}
}

func findAndShrink(t *testing.T, name string, from uint64) *Find {
	hunter, err := New(name)
	if err != nil {
		t.Fatal(err)
	}
	for seed := from; seed < from+3000; seed++ {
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

func TestASwitchAddsOnlyItsOwnLineToAScenarioThatIsSafeByDesign(t *testing.T) {
	unsafe := regexp.MustCompile(`wipe|snapshot restore|force|peers\.json|remove-peer|sim bug|kill (-[A-Z]+ )?[^-$]|;`)
	hunter, _ := New("etcd-18667", "consul-4554")
	for seed := range uint64(500) {
		plain, _ := Hunter{}.script(seed)
		switched, _ := hunter.script(seed)
		commands := slices.Concat(plain.setUp, plain.body, plain.stop)
		if !strings.HasPrefix(switched.setUp[0], "sim bug on "+plain.product) || !slices.Equal(slices.Concat(switched.setUp[1:], switched.body, switched.stop), commands) {
			t.Fatalf("seed %d: %q became %q", seed, plain.setUp, switched.setUp)
		}
		if text := strings.Join(commands, "\n"); unsafe.MatchString(text) || strings.Count(text, "consul-replicate") > 1 {
			t.Fatalf("seed %d:\n%s", seed, text)
		}
	}
}

func TestAClusterThatStaysUnwellAfterHealingIsAFind(t *testing.T) {
	for check, body := range map[string][]string{
		"catch-up":  {"sim elect m1", "sim crash m3", "sim start m3 --snapshot-install 200s", "sim isolate m3", "sleep 1s", "sim load --duration 2s", "sleep 3s"},
		"panic":     {"sim elect m1", "sim wipe m3", "sim start m3", "sleep 1s"},
		convergence: {"sim crash m3", "etcdctl snapshot save b.db", "rm -r /data/m3", "etcdutl snapshot restore b.db --name m3", "echo damaged >/data/m3/member/snap/db"},
	} {
		s := script{clusters: "etcd", setUp: []string{"sim cluster etcd --snapshot-count 5 --snapshot-catchup-entries 1"}, body: body}
		if find := s.play(); find == nil || find.Check != check {
			t.Errorf("%s: found %+v", check, find)
		}
	}
}

func TestAHunterCanKeepToOneProduct(t *testing.T) {
	hunter, _ := Hunter{}.Only("consul")
	for seed := range uint64(50) {
		if _, wanted := hunter.script(seed); wanted != (generate(seed).product == "consul") {
			t.Errorf("seed %d is tried: %v", seed, wanted)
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
