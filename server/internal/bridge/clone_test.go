package bridge

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
	"raftarium/server/internal/bridge/observe"
)

// play runs a scenario, which must print what it says.
func play(t *testing.T, text string) *engine.Run {
	t.Helper()
	run := engine.New(engine.Options{})
	t.Cleanup(run.Close)
	if diff := must(must(scenario.Parse("clone.t", []byte(text))).Play(run)).Diff(); diff != "" {
		t.Fatal(diff)
	}
	return run
}

func output(t *testing.T, run *engine.Run, command string) string {
	t.Helper()
	exchange := must(run.Execute(command))
	if exchange.Status != 0 {
		t.Fatalf("%s: %s", command, exchange.Output)
	}
	return exchange.Output
}

func TestACloneHoldsAnyBytes(t *testing.T) {
	texts := []string{"plain", "-", "--rev=1", "@file", "two words", "it's", `"\n"`, "$(sim crash a) `x` $HOME", "~ * {1..3}", "a\nEOF\n$ ls\n", "é\u2028\r", " # (glob) "}
	var every []byte
	for b := range 256 {
		every = append(every, byte(b))
	}
	want := map[string]map[string]string{"etcd": {"empty": "", string(every): string(every), string(every[1:]): string(every[1:])}, "consul": {"empty": "", "bytes": string(every)}}
	copies := []observe.Copy{
		{Name: "first", Product: "etcd", Voters: []string{"a"}},
		{Name: "etcd", Product: "etcd", Version: "3.4.23", Voters: []string{"10.0.0.1", "b; ls", "c"}, Learners: []string{"d"}},
		{Name: "dc1", Product: "consul", Version: "1.7.3", Voters: []string{"s1"}},
		{Name: "consul", Product: "consul", Version: "2.0.1", Voters: []string{"s2"}},
	}
	for i, copied := range copies {
		if pairs := want[copied.Name]; pairs != nil {
			for _, text := range texts {
				pairs[text] = text
			}
			for key, value := range pairs {
				copies[i].Pairs = append(copies[i].Pairs, observe.Pair{Key: []byte(key), Value: []byte(value)})
			}
		}
	}
	answer, err := rehearse(copies)
	if err != nil {
		t.Fatal(err)
	}
	run, got := play(t, answer.Scenario), map[string]map[string]string{"etcd": {}, "consul": {}}
	var etcd struct{ Kvs []struct{ Key, Value []byte } }
	var consul []struct {
		Key   string
		Value []byte
	}
	_ = json.Unmarshal([]byte(output(t, run, "etcdctl --endpoints=c get '' --from-key -w json")), &etcd) // a failure leaves it empty
	_ = json.Unmarshal([]byte(output(t, run, "consul kv export -datacenter=consul")), &consul)
	for _, kv := range etcd.Kvs {
		got["etcd"][string(kv.Key)] = string(kv.Value)
	}
	for _, kv := range consul {
		got["consul"][kv.Key] = string(kv.Value)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the clone holds\n%q, not\n%q", got, want)
	}
	if members := output(t, run, "etcdctl --endpoints=c member list"); strings.Count(members, ", started") != 4 || strings.Count(members, "true") != 1 {
		t.Errorf("its members are\n%s", members)
	}
	if !strings.Contains(answer.Scenario, "--members m10.0.0.1,b--ls,c --version 3.4.23") || !slices.Contains(answer.Notes, "consul runs 2.0.1, and its copy runs the default.") {
		t.Errorf("the notes are %q of\n%s", answer.Notes, answer.Scenario)
	}
}
