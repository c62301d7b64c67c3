package main

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"raftarium/engine/hunt"
)

func TestHuntWritesAFindThatRunsAndALinkThatHoldsIt(t *testing.T) {
	t.Chdir(t.TempDir())
	var names []string
	for _, flags := range [][]string{nil, nil, {"-o", "find.md"}} {
		status, stdout, stderr := raftarium(t, append([]string{"hunt", "--bug", "etcd-18667", "--url", "https://example.com/r/"}, flags...)...)
		_, rest, _ := strings.Cut(stdout, "\nwrote ")
		name, _, _ := strings.Cut(rest, "\n")
		if status != statusFound || !strings.HasPrefix(stdout, "broken: agreement: ") {
			t.Fatalf("status %d\n%s%s", status, stdout, stderr)
		}
		if status, verdict, diff := raftarium(t, "run", "--checks", name); status != 0 || !strings.HasPrefix(verdict, "broken: agreement: ") {
			t.Errorf("%s: status %d\n%s%s", name, status, verdict, diff)
		}
		_, data, _ := strings.Cut(stdout, "\nhttps://example.com/r/#run=1.")
		saved := readLink(t, strings.TrimSpace(data))
		if _, digest, _ := raftarium(t, "run", "--digest", name); digest != saved.Digest+"\n" {
			t.Errorf("the link's digest is %s, and the file's is %s", saved.Digest, digest)
		}
		if file, _ := os.ReadFile(name); !strings.Contains(string(file), saved.Story.Source) || saved.Step == 0 { //nolint:gosec // The hunt named it.
			t.Errorf("the link holds %+v", saved)
		}
		names = append(names, name)
	}
	if names[0] == names[1] {
		t.Errorf("the second hunt overwrote %s", names[0])
	}
}

func readLink(t *testing.T, data string) (saved struct {
	Digest string
	Step   int
	Story  struct{ Source string }
},
) {
	zip, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(data)))
	if err == nil {
		err = json.NewDecoder(zip).Decode(&saved)
	}
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestHuntWithoutAFind(t *testing.T) {
	for args, want := range map[string]struct {
		status int
		says   string
	}{
		"--seeds 1..4":               {0, "ok: nothing broke in seeds 1..4"},
		"--seeds 7":                  {0, "ok: nothing broke in seeds 7..7"},
		"--seeds 11..20 --shard 2/3": {0, "ok: nothing broke in seeds 15..17"},
		"--shard 0/4":                {statusUnusable, "the parts count from 1"},
		"--shard 5/4":                {statusUnusable, "the last part is 4/4"},
		"--shard 1/0":                {statusUnusable, "into no parts"},
		"--shard 2":                  {statusUnusable, `--shard "2" is not I/N`},
		"--shard=":                   {statusUnusable, `--shard "" is not I/N`},
		"--seeds 1..3 --shard 1/4":   {statusUnusable, "more parts than there are seeds in 1..3"},
		"--seeds 9..3":               {statusUnusable, "9 is above 3"},
		"--seeds 1-9":                {statusUnusable, `--seeds "1-9" is not A..B`},
		"--bug etcd-1":               {statusUnusable, `no switch is named "etcd-1"; there are etcd-18667, `},
		"--product zk":               {statusUnusable, `no product is named "zk"`},
		"-o .":                       {statusUnusable, "is not the name of a file"},
		"-o no/such/find.t":          {statusUnusable, "there is no folder no/such"},
		"--url 127.0.0.1:8642/":      {statusUnusable, "is not the address of a page"},
	} {
		status, stdout, stderr := raftarium(t, strings.Fields("hunt "+args)...)
		if status != want.status || !strings.Contains(stdout+stderr, want.says) {
			t.Errorf("%s: status %d\n%s%s", args, status, stdout, stderr)
		}
	}
}

func TestShardsCoverEachSeedOnceAndEvenly(t *testing.T) {
	for _, all := range []seedRange{{1, 7}, {5, 104}, {0, 1<<63 - 1}} {
		for parts := uint64(1); parts <= 7; parts++ {
			next, smallest := all.first, (all.last-all.first+1)/parts
			for part := uint64(1); part <= parts; part++ {
				got, err := all.shard(fmt.Sprintf("%d/%d", part, parts))
				if size := got.last - got.first + 1; err != nil || got.first != next || size-smallest > 1 {
					t.Fatalf("part %d/%d of %v is %v: %v", part, parts, all, got, err)
				}
				next = got.last + 1
			}
			if next != all.last+1 {
				t.Errorf("%d parts of %v end before %d", parts, all, next)
			}
		}
	}
}

func TestAnInterruptedHuntSaysWhereToGoOn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out bytes.Buffer
	if status := execute(ctx, []string{"hunt", "--seeds", "5..900"}, &out, &out); status != statusInterrupted || !strings.Contains(out.String(), "--seeds 5..900 goes on") {
		t.Errorf("status %d\n%s", status, &out)
	}
}

func TestTheLowestSeedWinsThoughAHigherOneFailsFirst(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	higherIsIn := make(chan struct{})
	find, _ := search(t.Context(), func(seed uint64) *hunt.Find {
		if seed == 1 {
			<-higherIsIn
		}
		return &hunt.Find{Seed: seed}
	}, seedRange{1, 100}, func(tried uint64) {
		if tried == 1 {
			close(higherIsIn)
		}
	})
	if find.Seed != 1 {
		t.Errorf("seed %d won", find.Seed)
	}
}
