package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

// tester is a plain test or a property test.
type tester interface {
	Cleanup(func())
	Error(...any)
}

// newRun makes a run that fails the test if it ends in an engine fault.
func newRun(t tester, options engine.Options) *engine.Run {
	run := engine.New(options)
	t.Cleanup(func() {
		if err := run.Err(); errors.Is(err, engine.ErrEngineFault) {
			t.Error(err)
		}
		run.Close()
	})
	return run
}

// execute runs commands, and returns the last one's output.
func execute(t testing.TB, run *engine.Run, commands ...string) (output string) {
	t.Helper()
	for _, command := range commands {
		result, err := run.Execute(command)
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		output = result.Output
	}
	return output
}

func playFile(t testing.TB, path string, options engine.Options) *engine.Run {
	t.Helper()
	content, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := scenario.Parse(path, content)
	if err != nil {
		t.Fatal(err)
	}
	run := newRun(t, options)
	result, err := parsed.Play(run)
	if err != nil {
		t.Fatal(err)
	}
	if diff := result.Diff(); diff != "" {
		t.Fatal(diff)
	}
	return run
}

// To rewrite one after a deliberate change: raftarium run --update FILE, then read the diff.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.t")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts found: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { playFile(t, path, engine.Options{}) })
	}
}

// These hold the outcomes that were seen on the real systems, so they must not depend on the seed.
func TestProductScriptsUnderEverySeed(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.t")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts found: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), func(t *testing.T) {
			for seed := range uint64(20) {
				t.Logf("seed %d", seed+1)
				playFile(t, path, engine.Options{Seed: new(seed + 1)})
			}
		})
	}
}

func TestSeedAndCommandsFixTheDigest(t *testing.T) {
	digest := func(options engine.Options) string { return playFile(t, "testdata/faults.t", options).Digest() }
	first := digest(engine.Options{})
	if again := digest(engine.Options{}); again != first {
		t.Errorf("a second run gave %s, not %s", again, first)
	}
	if traced := digest(engine.Options{Trace: true}); traced != first {
		t.Errorf("recording a trace changed the digest to %s from %s", traced, first)
	}
}

func TestSeeds(t *testing.T) {
	digest := func(seed *uint64, commands ...string) string {
		run := newRun(t, engine.Options{Seed: seed})
		execute(t, run, append(commands, "etcdctl put a 1")...)
		return run.Digest()
	}
	if digest(nil) != digest(new(uint64(1))) {
		t.Error("the default seed is not 1")
	}
	if digest(nil) == digest(new(uint64(2))) {
		t.Error("seeds 1 and 2 gave one run")
	}
	if digest(nil, "sim seed 7") != digest(new(uint64(7))) {
		t.Error("`sim seed 7` and a seed of 7 gave different runs")
	}
	if digest(new(uint64(3)), "sim seed 7") != digest(new(uint64(3))) {
		t.Error("a seed from outside did not override `sim seed`")
	}
}

func TestASecondClusterDoesNotReshuffleTheFirst(t *testing.T) {
	journal := func(extra string) string {
		return execute(t, newRun(t, engine.Options{}), extra, "sim cluster etcd first --members a,b,c", "sim crash $(sim leader first); sleep 5", "sim logs a")
	}
	if alone, beside := journal(":"), journal("sim at 2 'sim cluster etcd second'"); alone != beside || !strings.Contains(alone, "term 3") {
		t.Errorf("alone:\n%s\nbeside another:\n%s", alone, beside)
	}
}

func TestACommandThatNeverEndsIsReported(t *testing.T) {
	run := newRun(t, engine.Options{})
	if result, err := run.Execute("sleep infinity"); !errors.Is(err, engine.ErrStuck) || result.Status != 130 {
		t.Errorf("got %+v, %v", result, err)
	}
	if got := execute(t, run, "echo alive"); got != "alive\n" {
		t.Errorf("afterwards: %q", got)
	}
}

func TestDeepNestingIsRefusedBeforeItCanOverflowAStack(t *testing.T) {
	const depth = 3000
	nest := func(open, middle, shut string) string {
		return strings.Repeat(open, depth) + middle + strings.Repeat(shut, depth)
	}
	run := newRun(t, engine.Options{})
	for _, command := range []string{
		"echo " + nest("$(", "echo", ")"), "echo $((" + nest("(", "1", ")") + "))", "echo " + nest("${a:-", "x", "}"),
		"echo " + nest("{a,", "b", "}"), nest("if true; then ", ":", "; fi"), nest("true | ", "true", ""),
		"echo $((" + nest("1+", "1", "") + "))", "a=a; echo $((a))", "a=a; ((a++))", "a=a; echo ${a:a}",
		"a='" + nest("(", "1", ")") + "'; echo $(($a))",
	} {
		if got := execute(t, run, command); !strings.Contains(got, "nested too deeply") {
			t.Errorf("%.30s… gave %.80q", command, got)
		}
	}
	if got := execute(t, run, "echo $(echo $(echo $(echo $(echo $(echo $((((((1+2))))))))))) {a,{b,c}}"); got != "3 a b c\n" {
		t.Errorf("modest nesting gave %q", got)
	}
}

func TestCloseEndsEveryJob(t *testing.T) {
	before := runtime.NumGoroutine()
	run := engine.New(engine.Options{})
	execute(t, run, "for i in {1..20}; do while true; do etcdctl put a $i | cat; done >/dev/null & done; sleep 0.5")
	if during := runtime.NumGoroutine(); during < before+20 {
		t.Fatalf("only %d coroutines were running", during-before)
	}
	run.Close()
	if after := runtime.NumGoroutine(); after > before {
		t.Errorf("%d coroutines outlived the run", after-before)
	}
}
