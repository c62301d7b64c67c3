package engine_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine"
	"raftarium/engine/internal/shell"
)

// survive fails on a fault, on runaway memory, or if the command outlasts Ctrl-C. A hang is judged
// by calls to Advance, each of which does a bounded amount of work.
func survive(t *testing.T, run *engine.Run, command string) {
	const calls, mostHeap = 4, 1 << 30
	terminal := run.Terminal()
	terminal.Submit(command)
	for range calls {
		terminal.Advance(run.Now()+time.Second, false)
	}
	terminal.Interrupt()
	advanceTo(run, run.Now()+5*time.Millisecond)
	for range calls { // a program may take a while to clean up
		if terminal.State().Busy {
			terminal.Advance(run.Now()+10*time.Second, false)
		}
	}
	if terminal.State().Busy {
		t.Fatalf("%q is still busy after Ctrl-C", command)
	}
	terminal.Transcript()
	if err := run.Err(); errors.Is(err, engine.ErrEngineFault) {
		t.Fatalf("%q: %v", command, err)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if memory.HeapAlloc > mostHeap {
		t.Fatalf("%q left a heap of %d MiB", command, memory.HeapAlloc>>20)
	}
}

func FuzzShell(f *testing.F) {
	for _, command := range []string{
		"etcdctl put a 1 -w json", "echo ${a:1:2} $((1<<3)) {1..3}", "for i in a; do break 2; done", "sim link m1 m2 --loss 1%",
		"cat <<E | grep -o 'a*' | awk '{print $1}'\nx\nE", "printf '%5s %d' a 1 > f; sort -k2 f", "sim at +1 crash m1; sleep 2 & wait",
		"consul kv put -cas -modify-index 4 a @f", "echo '{{ ls \"a\" }}' >t; consul-template -dry -template t", "consul-replicate -prefix a@b:c",
		"printf 'c(\"a\") = \"0\"\n\nput a 1\n\n\n' | etcdctl txn", "echo ${!a*} ${a@Q} ${a/x/y} ${a[0]} $'\\x00' \"$@\"",
		"x=ab; x+=$x; echo ${x^^} ${x%b*} ${y:=1} ${#x} >d/f; ls */*; rm -r d", "seq -w -s, 3 -1 -2 | cut -d, -f2- | tail -n +1 | wc",
		"for ((i=0; i<3; i++)); do read -r a b <<<$i; [ $a -lt 2 -o -z x ] || continue; done", "timeout 1 sleep 2 & kill -STOP %1; jobs; time wait $!",
		"mkdir -p a/b; cd a; touch b/f; cp -rv b/. c; mv c b; ls -alR; du -sh; chmod 600 b/f; rm -r b/c; rmdir b; pwd",
		"dd if=/dev/urandom bs=9 count=2 | base64 -w4 | tee $(mktemp) | base64 -d | tr -cs '[:alpha:]a-f' '\\n' | uniq -c",
		"seq 9 >f; sed -Ei -e '2,/4/{s/(.)/\\U\\1&/2g;N;y/1/2/}' -e '$a x' f; egrep -C1 -n '3|5' f; tail -c +3 f; head -n -1 f",
		`echo '{"b":[1,{"c":"YQ=="}],"a":2}' | jq -c --arg x y '.b[1].c |= @base64d | del(.a) + {$x}, "\(.b[]?)", (.b[:1] | add)'`,
		`echo 'a 1' | awk -v x=2 '/a/ {n[$1] += $2; sub(/a/, "&&")} END {for (k in n) printf "%-3s%.1f\n", k, n[k] / x}'`,
		"seq 4 | xargs -P2 -I{} sh -ec 'echo $0 {}' x; date -d '1 day ago' +%F.%3N; basename a/b .c; dirname a; which jq",
		"f() { local a=(1 \"$@\"); a[5]+=x; shift; case $1 in a*) return 2 ;; esac; [[ ! ${a[1]} =~ ^(a) || -f b ]]; }; f a b",
		"alias e='echo a'; trap 'e b' EXIT ERR; set -a -- x; export $(echo A=1); . <(echo env); eval 'type e'; sudo -u a nohup false",
	} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) { survive(t, newRun(t, engine.Options{}), command) })
}

var awkwardValues = []string{
	"", "0", "1", "2", "-1", "0.5", "1ns", "1e30", "NaN", "infinity", "9223372036854775807", "-9223372036854775808", "2562047h", "-1s",
	"a", "a/", "/", "a,b", "a=b", "@f", "f", "-", "\xff", "é", "100%", "m1", "m2", "m1,m1", "s1", "dc1", "http://127.0.0.1:2380",
}

// spell turns bytes into commands. Each byte picks one of the words that completion offers, or an
// awkward value, so that nearly every command reaches a real verb with real flags.
func spell(run *engine.Run, program string, choices []byte) string {
	const endOfCommand, firstValue, mostChoices = 240, 160, 32
	commands := []string{program}
	for _, choice := range choices[:min(len(choices), mostChoices)] {
		line, value := &commands[len(commands)-1], shell.Quote(awkwardValues[int(choice)%len(awkwardValues)])
		switch {
		case choice >= endOfCommand:
			commands = append(commands, program)
		case strings.HasSuffix(*line, "="):
			*line += value
		default:
			offered := slices.Concat(run.Terminal().Complete(*line+" "), run.Terminal().Complete(*line+" -"))
			if choice < firstValue && len(offered) > 0 {
				value = offered[int(choice)%len(offered)]
			}
			*line += " " + value
		}
	}
	return strings.Join(commands, "; ")
}

func fuzzProgram(f *testing.F, program, setUp string, inputs ...string) {
	for i := range 12 {
		n := byte(i)
		f.Add([]byte{n, 160 + n, 3 * n, 170, 250, 12 + n, n, 5 * n, 190 + n, 250, 24 + n, n, 7 * n, 165}, inputs[i%len(inputs)])
	}
	f.Fuzz(func(t *testing.T, choices []byte, input string) {
		run := newRun(t, engine.Options{})
		execute(t, run, setUp)
		survive(t, run, "printf %s "+shell.Quote(input)+" >f; { "+spell(run, program, choices)+"; } <f")
	})
}

const (
	etcdSetUp   = "sim cluster etcd; etcdctl put a 1; etcdctl lease grant 60"
	consulSetUp = "sim cluster consul; consul kv put a/b 1"
)

func FuzzEtcdctl(f *testing.F) { fuzzProgram(f, "etcdctl", etcdSetUp, "value", "{}") }

func FuzzConsul(f *testing.F) {
	fuzzProgram(f, "consul", consulSetUp, "value", `[{"key":"a","flags":1,"value":"YQ=="}]`)
}

func FuzzSim(f *testing.F) { fuzzProgram(f, "sim", etcdSetUp+"; "+consulSetUp, "") }

func FuzzCurl(f *testing.F) {
	fuzzProgram(f, "curl m1:2379/v3/kv/range", etcdSetUp, `{"key":"YQ=="}`, "%{http_code}")
}

func FuzzGateway(f *testing.F) {
	for _, seed := range [][2]string{
		{"kv/txn", `{"compare":[{"key":"YQ","target":3,"value":"MQ=="}],"success":[{"requestTxn":{"failure":[{"request_put":{}}]}}]}`},
		{"kv/range", `{"key":"AA==","rangeEnd":"AA==","limit":"1e1","sort_order":"DESCEND","x":[{"\"":null}]}`},
		{"watch", `{"create_request":{"key":"YQ==","start_revision":1,"filters":[1,"x"]}}{"cancel_request":{}}{"progress_request":{}}`},
		{"lease/keepalive", `{"ID":1} {"ID":-2}`}, {"lease/grant", `{"TTL":-1,"ID":-1}`},
		{"maintenance/alarm", `{"action":1,"alarm":2}`}, {"cluster/member/add", `{"peerURLs":["http://a:1"],"isLearner":true}`},
		{"auth/role/grant", `{"name":"r","perm":{"permType":7,"key":"YQ=="}}`}, {"election/proclaim", `{"leader":{"key":"YQ==","rev":2}}`},
		{"election/observe", `{}`}, {"lock/lock", `{"name":"YQ=="}`}, {"../readyz/?verbose", ""},
	} {
		f.Add(seed[0], seed[1], false)
		f.Add(seed[0], seed[1], true)
	}
	f.Fuzz(func(t *testing.T, route, body string, isOld bool) {
		run := newRun(t, engine.Options{Trace: true})
		execute(t, run, map[bool]string{false: "sim use etcd 3.7", true: "sim use etcd 3.4"}[isOld], etcdSetUp)
		survive(t, run, "curl -L "+shell.Quote("m1:2379/v3/"+route)+" --data-raw "+shell.Quote(body))
	})
}

func FuzzTxn(f *testing.F) {
	f.Add("mod(\"a\") > \"0\"\nval(\"a\") != \"1\"\n\nput a \"b c\" --prev-kv\ndel a --prefix\n\nget a z --rev=1\n\n")
	f.Add("lease(\"a\") = \"0\"\nver(\"a\") < \"9\"\n\nget '' --from-key --limit 1\n\nput a --ignore-value --lease=1\n")
	f.Fuzz(func(t *testing.T, input string) {
		survive(t, newRun(t, engine.Options{}), "etcdctl put a 1; printf %s "+shell.Quote(input)+" | etcdctl txn")
	})
}
