package protocol_test

import (
	"encoding/json"
	"strings"
	"testing"

	"raftarium/wasm/internal/protocol"
)

func TestABadRequestGetsAnErrorAndLeavesTheRun(t *testing.T) {
	var host protocol.Host
	var answer, trace []byte
	send := func(request string) (response protocol.Response) {
		answer, trace = host.Handle([]byte(request))
		if err := json.Unmarshal(answer, &response); err != nil {
			t.Fatal(err)
		}
		return response
	}
	if got := send(`{"op":"advance"}`).Error; !strings.Contains(got, "needs a run") {
		t.Errorf("before any run: %q", got)
	}
	send(`{"op":"new"}`)
	send(`{"op":"type","text":"etcdctl put a 1"}`)
	for request, want := range map[string]string{
		`{`:                            "not JSON",
		`{"op":"explode"}`:             `no request is named "explode"`,
		`{"op":"parse","text":"!"}`:    "base64",
		`{"op":"parse","name":"a.md"}`: "a.md: there are no commands",
	} {
		if response := send(request); !strings.Contains(response.Error, want) || !response.Busy {
			t.Errorf("%s: %+v", request, response)
		}
	}
	send(`{"op":"new","run":2}`)
	send(`{"op":"close","run":2}`)
	if got := send(`{"op":"digest","run":2}`).Error; !strings.Contains(got, "needs a run") {
		t.Errorf("after a close: %q", got)
	}
	if response := send(`{"op":"advance","until":9000000}`); response.Busy || len(trace) == 0 || response.Now >= 9000000 {
		t.Errorf("the command did not end: busy %t at %d", response.Busy, response.Now)
	}
	if saved := send(`{"op":"save"}`); !strings.HasSuffix(saved.Scenario, "$ etcdctl put a 1\nOK\n") || len(saved.Digest) != 64 {
		t.Errorf("saved %+v", saved)
	}
}

func TestExportsNeedNoRun(t *testing.T) {
	var host protocol.Host
	for request, want := range map[string]string{
		`"op":"record"`:                               `"source":"etcdctl put a 1"`,
		`"op":"still","view":"logs"`:                  "Raft logs · Introduction",
		`"op":"still","view":"messages","step":1`:     "Messages · Step 1 of 1: etcdctl put a 1",
		`"op":"still","view":"topology","until":9000`: "Topology, at 0.009 s",
		`"op":"still","view":"logs","step":2`:         "a.sh has no step 2",
	} {
		var response protocol.Response
		answer, _ := host.Handle([]byte(`{"name":"a.sh","text":"etcdctl put a 1",` + request + `}`))
		if err := json.Unmarshal(answer, &response); err != nil {
			t.Fatal(err)
		}
		if got := response.Error + response.Recording + response.Still; !strings.Contains(got, want) {
			t.Errorf("%s: got %.300s", request, got)
		}
	}
}

func TestAQuizReplaysItsInputsUpToItsMoment(t *testing.T) {
	var host protocol.Host
	const inputs = `"inputs":[{"t":0,"op":"step","commands":["sim elect m1"]},{"t":3000000,"op":"act","text":"sim crash m3"}]`
	for request, want := range map[string]string{
		`{"op":"quiz","until":3500000,` + inputs + `}`: `"situation":"m1 leads term 3. m3 is down."`,
		`{"op":"quiz"}`: "there is no cluster",
		`{"op":"quiz","inputs":[{"t":0,"op":"explode"}]}`: "no request is named",
		`{"op":"exercise","text":"7"}`:                    `"setup":["sim seed 7"`,
		`{"op":"exercise","text":"seven"}`:                "its seed must be a whole number",
	} {
		if answer, _ := host.Handle([]byte(request)); !strings.Contains(string(answer), want) {
			t.Errorf("%s: %s", request, answer)
		}
	}
}
