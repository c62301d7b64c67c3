package engine_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
)

func TestEachLimitIsNamedAndLeavesTheRunUsable(t *testing.T) {
	const big = `x=$(printf %8000000s .); `
	for _, c := range []struct{ command, want string }{
		{"while true; do :; done", "after 250000 turns"},
		{big + `while true; do : "$x"; done`, "limit of 1000000000 steps"},
		{"printf %9000000s {1..9999} >/dev/null", "limit of 1000000000 steps"},
		{big + `echo "$x" | grep -E '(. ){900}x'`, "limit of 1000000000 steps"},
		{big + `p=$(printf %900s b); y=${x/$p/c}`, "limit of 1000000000 steps"},
		{big + `cat <<<"${x%%$(printf %900s b)*}"`, "limit of 1000000000 steps"},
		{"for i in {1..999}; do : >$(printf %0999d $i); done; echo *0*0*0*b", "limit of 1000000000 steps"},
		{big + `p=$(printf %900s b); n=x; y=${!n/$p/c}`, "limit of 1000000000 steps"},
		{big + `p=$(printf %900s b); y=${z:=$x}${z/$p/c}`, "limit of 1000000000 steps"},
		{"for i in {1..500}; do ssh h$i true; done", "at most 500 machines"},
		{"printf %70000s >a.yaml; etcd --config-file a.yaml", "limit of 64 KiB"},
		{"printf %70000s >/etc/systemd/system/a.service; systemctl start a", "limit of 64 KiB"},
		{"pgrep $(printf %01001d 1)", "at most 1000 bytes"},
		{"journalctl -g $(printf %01001d 1)", "limit of 1000 bytes"},
		{"etcd --name 1 --initial-advertise-peer-urls http://h:1 --initial-cluster $(for i in {1..34}; do printf $i=http://h:$i,; done)", "limit is 33"},
		{"head -c 9M /dev/zero >f; curl -d @f -d @f m1:2379", "a body over the limit of 16 MiB"},
		{"seq 101 >f; curl -H @f m1:2379", "limit of 100 headers"},
		{"curl --retry 10001 m1:2379", "limit of 10000"},
		{"curl m1:2379/v3/watch -d $(printf '{}%.0s' {1..1001})", "limit of 1000 requests"},
		{`b={}; for i in {1..33}; do b='{"success":[{"request_txn":'$b'}]}'; done; curl m1:2379/v3/kv/txn -d $b`,
			"nested past the limit of 32 levels"},
		{`head -c 1M /dev/zero | etcdctl put a; r='{"request_range":{"key":"YQ=="}}'; for i in {1..5}; do r=$r,$r; done; ` +
			`curl m1:2379/v3/kv/txn -d '{"success":['$r']}'`, "the answer is over the limit of 32 MiB"},
		{"head -c 15M /dev/zero >f; while true; do curl -so /dev/null -d @f m1:2379/health; done", "limit of 1000000000 steps"},
		{"echo {1..999999999}", "1048576"},
		{"echo {a,b}{1..999}{1..999}", "1048576"},
		{"echo " + strings.Repeat("{a,b}", 65), "200 levels, and 64 braces"},
		{strings.Repeat("env ", 17) + "true", "limit is 16 programs"},
		{"x=x; while true; do x=$x$x; done", "exceed 16777216 bytes"},
		{"x=x; while true; do x+=$x; done", "x: the value is over the limit of 16 MiB"},
		{big + `: $(echo "$x"; echo "$x"; echo "$x")`, "exceed 16777216 bytes"},
		{"printf %999999999s .", "exceed 16777216 bytes"},
		{big + `for i in {1..9}; do read v$i <<<a"$x"; done`, "limit of 64 MiB in all"},
		{big + `for i in {1..9}; do { y=$x.; sleep 9; } & done; wait`, "limit of 64 MiB in all"},
		{"for i in {1..10001}; do read v$i <<<a; done", "10000 variables, which is the limit"},
		{"printf %999s . >f; for i in {1..20}; do cat f >>f; done", "File too large (the limit is 16 MiB)"},
		{"for i in {1..9}; do head -c 16000000 /dev/zero >$i; done", "the limit is 128 MiB in all"},
		{"for i in {1..20001}; do : >$i; done", "the limit is 20000 files"},
		{": >" + strings.Repeat("a", 1025), "the limit is 1024 bytes"},
		{"head -c 99999999 /dev/zero", "the limit is 16 MiB"},
		{big + `for i in 1 2 3 4; do echo "$x"; done | sleep 1`, "limit of 16 MiB unread"},
		{big + `echo "$x" >f; sort f f f f f f f f f`, "sort: the input is over the limit of 64 MiB"},
		{"for i in {1..5}; do head -c 16000000 /dev/zero; done", "has printed 64 MiB"},
		{"cat /dev/urandom >/dev/null", "/dev/urandom: the limit is 16 MiB"},
		{"dd if=/dev/zero of=f bs=1M count=17", "/dev/zero: the limit is 16 MiB"},
		{"head -c 16000000 /dev/zero | base64 >f", "File too large (the limit is 16 MiB)"},
		{"head -c 9M /dev/zero >a; cat a a | tee b >/dev/null", "File too large (the limit is 16 MiB)"},
		{"head -c 15M /dev/zero >a; for i in {1..9}; do cp a $i; done", "the limit is 128 MiB in all"},
		{"mkdir {1..20001}", "the limit is 20000 files"},
		{"mkdir a; for i in {1..600}; do mkdir b; mv a b; mv b a; done; du -s a", "limit of 512 levels"},
		{"f() { f; }; f", "limit is 500 levels"},
		{`x='eval "$x"'; eval "$x"`, "limit is 16 programs"},
		{"echo ./s >s; ./s", "limit is 16 programs"},
		{"f() { f | f; }; f 2>&1 | grep -m1 'start a pipe'", "10000 are running, which is the limit"},
		{"cat" + strings.Repeat(" <(:)", 64), "63 process substitutions are open"},
		{`for i in {1..1001}; do eval "f$i() { :; }"; done`, "1000 functions, which is the limit"},
		{"alias a{1..1001}=b", "limit is 1000 aliases of 10000 bytes"},
		{big + `sh -c "$x"`, "script is over the limit of 1 MiB"},
		{big + `a=("$x" "$x" "$x")`, "a: the value is over the limit of 16 MiB"},
		{"set -- {1..800000}", "$@: the value is over the limit of 16 MiB"},
		{big + `f() { local y=$x.; f; }; f`, "limit of 64 MiB in all"},
		{big + `[[ $x =~ (.\ ){900}x ]]`, "limit of 1000000000 steps"},
		{"printf %.1001f 1", "limit of 1000 digits"},
		{`tr -d "$(printf %1001s .)"`, "limit of 1000 bytes"},
		{`date "+$(printf %1001s .)"`, "limit of 1000 bytes"},
		{"xargs -P 101", "limit of -P is 100"},
		{"printf %0200000d 1 | xargs", "limit is 128 KiB"},
		{`sed "$(printf %20001s p)"`, "limit of 20000 bytes"},
		{"echo a | sed ':a;ba'", "limit of 1000000000 steps"},
		{"echo a | sed ':a;h;G;ba'", "sed: the input is over the limit of 64 MiB"},
		{"printf %0999999d 0 | sed -E 's/x{900}|0/y/g'", "limit of 1000000000 steps"},
		{"awk 'BEGIN {while (1) {}}'", "limit of 1000000000 steps"},
		{`awk 'BEGIN {s = "x"; while (1) s = s s}'`, "limit of 64 MiB"},
		{"awk 'BEGIN {while (1) a[i++]}'", "limit of 64 MiB"},
		{"awk 'BEGIN {$99999999999 = 1}'", "limit of 64 MiB"},
		{"awk '" + strings.Repeat("1+", 200) + "1'", "limit is 200 levels"},
		{`jq "$(printf %20001s .)"`, "limit of 20000 bytes"},
		{"jq -n '" + strings.Repeat("[", 151) + strings.Repeat("]", 151) + "'", "limit is 150 levels"},
		{"jq -n 'def f: f, 1; f'", "limit of 5000000 instructions"},
		{`jq -n '"x" * 1e9'`, "value is over the limit of 64 MiB"},
		{"jq -n '.[1e8] = 1'", "value is over the limit of 64 MiB"},
		{"jq -n 'reduce range(99) as $i (0; [., .])'", "value is over the limit of 64 MiB"},
		{`jq -n '[range(9999)] | join("x" * 99999)'`, "value is over the limit of 64 MiB"},
		{`jq -n '[range(99) | "x" * 1e7]'`, "limit of 256 MiB of values"},
		{"jq -n '[range(99999)] | . - .'", "limit of 1000000000 steps"},
		{"jq -n 'reduce range(999) as $i (0; [.])'", "limit is 256 levels"},
		{"printf %999s | tr ' ' '[' | jq .", "limit is 256 levels"},
		{"jq -n 'reduce range(99) as $i (3; . * .)'", "limit of 1000 digits"},
		{"seq 999999999", "more than 1000000 numbers"},
		{big + `seq -s "$x" 999999`, "limit of 16 MiB"},
		{"grep -E '(abcdefghijklmnopqrstuvwxyz){1000}'", "limit of 20000 bytes or states"},
		{`awk "$(printf %20001s .)"`, "limit of 20000 bytes"},
		{`x=$(printf %70000s .); y=a; echo ${y#$x}`, "65536"},
		{"while true; do sleep 9 & done", "1000 are running, which is the limit"},
		{"for i in {1..1001}; do sim at 1 sleep 9; done; sleep 2", "action: 1000 are running"},
		{"for i in {1..10001}; do sim at 9 true; done", "10000 actions are already waiting"},
		{`export x='sim at +0 "$x"; sim at +0 "$x"'; sim at +0 "$x"; sleep 1`, "100000 actions, which is the limit"},
		{"sim cluster etcd --members 28", "1 to 27 members"},
		{"for i in {1..10}; do sim cluster etcd --members 27; done", "at most 250 members"},
		{"sim cluster consul; sim start --cluster dc1 a{1..20}; sim start --cluster dc1 b{1..20}", "at most 33 machines"},
		{"for i in {1..101}; do sim load --rate 0.01; done", "at most 100 clients"},
		{"sim load --clients 1001", "from 1 to 1000"},
		{"sim load --rate 1e30", "10000"},
		{"sim cluster etcd; sim link m1 m2 --latency 61", "limit of 1m0s"},
		{"sim cluster etcd; sim chaos --for 999999999", "more than 1000 faults"},
		{"sleep 1e30", "invalid time interval"},
		{"timeout 99999999999999999999 true", "invalid time interval"},
	} {
		t.Run(c.command[max(0, len(c.command)-40):], func(t *testing.T) {
			run := newRun(t, engine.Options{})
			result, err := run.Execute(c.command)
			if err != nil || !strings.Contains(result.Output, c.want) {
				t.Errorf("got %v and %q", err, result.Output[max(0, len(result.Output)-300):])
			}
			if after, err := run.Execute("true"); err != nil || after.Status != 0 {
				t.Errorf("afterwards: %+v, %v", after, err)
			}
		})
	}
}

func TestTheToolsTakeALargeListing(t *testing.T) {
	const command = `jq -nc '{kvs: [range(10000) | {key: "/registry/pods/\(.)" | @base64, version: 1, value: ("x" * 200)}]}' >f
		jq -r '.kvs[] | select(.version > 0) | {key: (.key | @base64d), size: (.value | length)} | "\(.key) \(.size)"' f |
		sed 's#/# #g' | awk '{n[$2] += $4} END {for (k in n) print k, n[k]}'
		jq -c 'del(.kvs[].value) | .kvs |= sort_by(.key) | .kvs[].version += 1 | .kvs[0]' f`
	const want = "pods 2000000\n" + `{"key":"L3JlZ2lzdHJ5L3BvZHMvMA==","version":2}` + "\n"
	if got := execute(t, newRun(t, engine.Options{}), "{ "+command+"; }"); got != want {
		t.Errorf("got %.300q", got)
	}
}

// This matters in WebAssembly, where the stack is JavaScript's.
func TestTheDeepestProgramsRunInsideTheDeepestCalls(t *testing.T) {
	nest := func(depth int, open, middle, shut string) string {
		return strings.Repeat(open, depth) + middle + strings.Repeat(shut, depth)
	}
	for _, innermost := range []string{
		"jq -n '" + nest(145, "first(", "1", ")") + "'", "jq -n '" + nest(48, "{a:", "1", "}") + " | 1'",
		"jq -n '" + nest(145, "0+", "1", "") + "'", "jq -n 'reduce range(250) as $i (0; {a: .}) | . * . | tojson | fromjson | 1'",
		"awk 'BEGIN {print " + nest(60, "(", "1", ")") + "}'", "echo 1 | grep -E '" + nest(990, "(", "1", ")") + "'",
		"eval '" + nest(3, "{ ", "echo 1", "; }") + "'",
	} {
		run := newRun(t, engine.Options{})
		execute(t, run, "g() { "+innermost+"; }", "f() { if (($1)); then echo $(f $(($1 - 1))); else g; fi; }")
		if got := execute(t, run, "f 23"); got != "1\n" {
			t.Errorf("%.30s gave %.200q", innermost, got)
		}
	}
}

func TestOrdinaryPatternsOnLongValuesAreAllowed(t *testing.T) {
	const command = `x=$(seq 7000); y="$x end"; a=${x#"${x%%[0-9]*}"} b=${x#${p:-1}} c=${x#$(echo 1)}; echo ${y#"$x"} ${#a} ${#b} ${#c}`
	if got := execute(t, newRun(t, engine.Options{}), command); got != "end 33892 33891 33891\n" {
		t.Errorf("got %.200q", got)
	}
}

func TestAPatternKeepsItsQuotesAndNewlines(t *testing.T) {
	const command = `x=$'a#*a\n'; n=$'\n'; echo "${x%$n}|${x/"#"/-}|${x/#a/-}|${x/\#/-}|${x/$none"#"/-}|${x#*"*"}|${x//$'\n'}|${x%%[#$n]*}"`
	if got := execute(t, newRun(t, engine.Options{}), command); got != "a#*a|a-*a\n|-#*a\n|a-*a\n|a-*a\n|a\n|a#*a|a\n" {
		t.Errorf("got %q", got)
	}
}

func TestSubshellsGiveBackTheirVariables(t *testing.T) {
	const command = `x=$(printf %4000000s .); for i in {1..18}; do (y=$x); y=$x | y=$x; : $(y=$x); y=$x & wait; done; echo fine`
	if got := execute(t, newRun(t, engine.Options{}), command); got != "fine\n" {
		t.Errorf("got %.200q", got)
	}
}

func TestASleepPastTheLimitIsRefusedWithoutBeingLivedThrough(t *testing.T) {
	for _, command := range []string{
		"sleep 999999999", "sleep infinity", "timeout 999999999 sleep 999999999", "sleep 999999999 & wait", "sim load; sleep 7h",
		"sim load --wait", "sim at 8h interrupt; sleep 9h",
	} {
		run := newRun(t, engine.Options{})
		execute(t, run, "sim cluster etcd")
		if _, err := run.Execute(command); !errors.Is(err, engine.ErrStuck) || run.Now() > time.Minute {
			t.Errorf("%s: %v at %v", command, err, run.Now())
		}
	}
}

func TestALongSleepThatSomethingEndsIsAllowed(t *testing.T) {
	for _, command := range []string{
		"timeout 5 sleep infinity", "sim at 5 interrupt; sleep infinity", "sim at 5 sim at +5 interrupt; sleep infinity",
		"sleep infinity & p=$!; { sleep 5; kill $p; } & wait $p", "sleep infinity &", "sleep 1 & wait", "timeout 7h sleep 1",
		"sim at 1 sleep infinity; sleep 5h",
		"sim load; sleep 7h & sim trap m1 after-apply --after 3 --run 'kill %1'; wait",
	} {
		if _, err := newRun(t, engine.Options{}).Execute(command); err != nil {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func TestACommandEndsWhenTooMuchRunsBesideIt(t *testing.T) {
	run := newRun(t, engine.Options{})
	_, err := run.Execute(`x=$(printf %8000000s .); for i in 1 2 3; do sim at +1 'while true; do y=$x; done'; done; sleep 9`)
	if !errors.Is(err, engine.ErrStuck) || !strings.Contains(err.Error(), "limit of 20000000 simulated events") {
		t.Errorf("got %v", err)
	}
}

func TestAdvanceComesBackForCtrlC(t *testing.T) {
	for _, command := range []string{
		"while true; do :; done", "while true; do seq 999999 >/dev/null; done", "sim load --rate 10000; sleep infinity",
		"for i in {1..900}; do while true; do : {1..999}; done & done; wait",
	} {
		run := newRun(t, engine.Options{})
		terminal := run.Terminal()
		terminal.Submit(command)
		terminal.Advance(time.Hour, false)
		if !terminal.State().Busy || run.Now() > time.Minute {
			t.Errorf("%s: one call went to %v", command, run.Now())
		}
		terminal.Interrupt()
		advanceTo(run, run.Now()+2*time.Millisecond)
		if terminal.State().Busy {
			t.Errorf("%s: still busy", command)
		}
	}
}

func advanceTo(run *engine.Run, until time.Duration) {
	for terminal := run.Terminal(); run.Now() < until && !terminal.State().Waiting; {
		terminal.Advance(until, false)
	}
}
