package scenario_test

import (
	"reflect"
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

func TestAStepIsMetByStateAndNotByTheStepsBefore(t *testing.T) {
	parsed, err := scenario.Parse("a.md", []byte("# Title\n\n## Set\n```console\n$ a=1\n```\n## Read\n```console\n$ echo a$a\na* (glob)\n$ echo $a\n1\n```\n"))
	if err != nil {
		t.Fatal(err)
	}
	for before, want := range map[string]bool{"true": false, "a=2": false, "a=$((3-2))": true} {
		run := engine.New(engine.Options{})
		if _, err := run.Execute(before); err != nil || parsed.Judge(run, 2).Met != want || parsed.Judge(run, 3).Met {
			t.Errorf("after %q, want %t: %v", before, want, err)
		}
		run.Close()
	}
}

func TestAJudgementGivesTheFirstCommandThatFellShort(t *testing.T) {
	const story = "# Title\n\n## A <!-- goal --> in a heading\n\n## Goal\n\n<!-- goal -->\n\n" +
		"```console\n$ echo fine\nfine\n$ echo 2; false\n3\n$ echo later\n```\n"
	parsed, err := scenario.Parse("a.md", []byte(story))
	if err != nil {
		t.Fatal(err)
	}
	if goals := parsed.Goals(); !reflect.DeepEqual(goals, []int{2}) {
		t.Errorf("the goals are %v", goals)
	}
	run := engine.New(engine.Options{})
	defer run.Close()
	want := scenario.Judgement{Step: 2, Command: "echo 2; false", Expected: "3", Printed: "2\n[1]"}
	if got := parsed.Judge(run, 2); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMismatchesNameTheStepAndTheLine(t *testing.T) {
	parsed, err := scenario.Parse("a.md", []byte("# Title\n\n## Set\n```console\n$ a=1\n```\n## Read\n```console\n$ echo $a\n2\n$ false\n```\n"))
	if err != nil {
		t.Fatal(err)
	}
	got := parsed.Compare([]engine.Exchange{{Command: "a=1"}, {Command: "echo $a", Output: "1\n"}, {Command: "sleep 1", Status: 1}}).Mismatches()
	if want := []scenario.Mismatch{{Step: 2, Command: 1, Line: 9, Diff: "- 2\n+ 1"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
