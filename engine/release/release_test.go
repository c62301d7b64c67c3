package release

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"raftarium/engine/internal/bug"
)

func names(r Release) []string {
	list := []string{}
	for _, b := range r.Bugs {
		list = append(list, b.Name)
	}
	return list
}

func TestAVersionTellsItsProduct(t *testing.T) {
	for version, want := range map[string]string{
		"3.5.9": "etcd 3.5.9", "v3.5.9": "etcd 3.5.9", "3.4": "etcd 3.4.23", "1.2.2": "Consul 1.2.2", "0.6": "Consul 0.6.0",
	} {
		if got, err := Parse(version); err != nil || got.String() != want {
			t.Errorf("%s is %v, %v", version, got, err)
		}
	}
	for _, version := range []string{"", "3.3.27", "3.8.0", "2.3.7", "0.4.1", "3.5.9; sim crash m1"} {
		if _, err := Parse(version); err == nil || !strings.Contains(err.Error(), "etcd 3.4 to 3.7 or Consul 0.5 to 1.x") {
			t.Errorf("%q gives %v", version, err)
		}
	}
}

func TestTheHistoryHasTheEnginesAnswerForEveryVersion(t *testing.T) {
	for i, history := range Histories() {
		for s := (series{}); s.major < 5; s = s.next() {
			versions := []string{s.String() + ".0-alpha.0", s.String() + ".0-beta.1", s.String() + ".0-rc.0"}
			for patch := range 50 {
				versions = append(versions, fmt.Sprintf("%s.%d", s, patch))
			}
			for _, version := range versions {
				want, err := products[i].release(version)
				if err != nil {
					continue
				}
				var got []string
				for _, span := range history.Spans {
					if _, patch := split(span.From); patch < 0 {
						span.From += ".0-alpha.0"
					}
					if !bug.Before(version, span.From) {
						got = span.Bugs
					}
				}
				if got == nil || !slices.Equal(got, names(want)) {
					t.Errorf("%s has %v, and the history says %v", want, names(want), got)
				}
			}
		}
	}
}

func TestEveryClusterGetsTheVersionAndTheIntroductionSwitchesNoBugOn(t *testing.T) {
	got := onVersion(`# T

Type sim cluster etcd to start.

$ sim cluster etcd --version 3.5.2 --members 1; sim bug on etcd-13766; sim elect m1
$ sim cluster etcd b --version=3.6 >/dev/null
$ sim bug on etcd-18089
$ sim cluster etcd

## Later

$ sim bug on etcd-13766
`, "3.5.1")
	want := `# T

Type sim cluster etcd to start.

$ sim cluster etcd --members 1 --version 3.5.1; sim elect m1
$ sim cluster etcd b --version 3.5.1 >/dev/null
$ sim cluster etcd --version 3.5.1

## Later

$ sim bug on etcd-13766
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

// lostDelete shows etcd-18089, and prints something that depends on the release.
const lostDelete = "# Lost\n\n<!-- caption: On 3.7. -->\n\n" +
	"```console\n$ sim cluster etcd; sim bug on etcd-18089\n```\n" +
	"\n## Ask\n\n```console\n$ etcdctl endpoint status | cut -d, -f3\n 3.7.4\n```\n" +
	"\n## Lose\n\n```console\n$ { etcdctl put a 1; etcdctl del a; etcdctl put b 1; etcdctl compact 3; } >/dev/null\n" +
	"$ timeout 1 etcdctl watch --prefix '' --rev=3 | grep -c DELETE\n0\n[1]\n```\n"

func TestAMovedStoryExpectsWhatItsReleasePrintsAndSaysWhereThatDiffers(t *testing.T) {
	moved, err := Move("etcd-18089", lostDelete, "v3.5.15")
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{
		"# On etcd 3.5.15: Lost\n", "<!-- caption: This run is on etcd 3.5.15. -->", "Some output differs",
		"first release is not known", "$ sim cluster etcd --version 3.5.15\n", "\n 3.5.15\n",
		"## Ask\n\n> On etcd 3.5.15 this step prints something else", "## Lose\n\n```console",
	} {
		if !strings.Contains(moved.Source, part) {
			t.Errorf("the story lacks %q:\n%s", part, moved.Source)
		}
	}
	if moved.Path != "etcd-18089@3.5.15.md" || strings.Contains(moved.Source, "switched off") {
		t.Errorf("got %s:\n%s", moved.Path, moved.Source)
	}
}

func TestAMoveIsRefusedUnlessTheBugShows(t *testing.T) {
	for _, test := range []struct{ name, version, want string }{
		{"etcd-14303", "3.5.9", "etcd-14303 shows no bug of a release"},
		{"etcd-18089", "3.3.1", `the version "3.3.1" is not modelled`},
		{"etcd-18089", "3.5.16", "not have the bug etcd-18089 (first release not known; fixed in 3.4.34, 3.5.16)"},
		{"etcd-18089", "1.2.2", "Consul 1.2.2 does not have the bug"},
		// A check breaks on this release, but through another bug.
		{"etcd-15247", "3.5.12", "the steps of etcd-15247 do not show it there"},
	} {
		if _, err := Move(test.name, lostDelete, test.version); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s on %s gives %v", test.name, test.version, err)
		}
	}
}

// loneTombstone shows etcd-19179. A release with etcd-18089 loses the same delete with or without that bug.
const loneTombstone = "# Lone\n\n```console\n$ sim cluster etcd --members 1 --compaction-batch-limit 5\n```\n" +
	"\n## Lose\n\n```console\n$ { for k in a b c d e; do etcdctl put $k 1; done; etcdctl del a; } >/dev/null\n" +
	"$ sim trap m1 before-compact-finish --crash; etcdctl compact 7 >/dev/null; sleep 1; sim start m1; sleep 3\n" +
	"$ etcdctl put f 1 >/dev/null; timeout 1 etcdctl watch --prefix '' --rev=7 | grep -c DELETE\n0\n[1]\n```\n"

func TestABugThatHidesTheStorysOwnIsSwitchedOffAndNamed(t *testing.T) {
	for version, isHidden := range map[string]bool{"3.4.33": true, "3.5.15": true, "3.5.16": false} {
		moved, err := Move("etcd-19179", loneTombstone, version)
		if err != nil {
			t.Fatal(err)
		}
		isOff := strings.Contains(moved.Source, "$ sim bug off etcd-18089\n$ sim cluster etcd")
		if isOff != isHidden || strings.Contains(moved.Note, "etcd-18089 hides this one") != isHidden {
			t.Errorf("on %s the story is\n%s", version, moved.Source)
		}
	}
}
