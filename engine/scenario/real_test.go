package scenario_test

import (
	"testing"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

func TestTheRealMarkOutlastsPrinting(t *testing.T) {
	text := scenario.WithRealMark(scenario.Format([]engine.Exchange{{Command: "echo secret", Output: "secret\n"}}))
	for round := range 2 {
		file, err := scenario.Parse("clone.t", []byte(text))
		if err != nil || !file.HoldsRealData() {
			t.Fatalf("round %d: %v, with no mark in\n%s", round, err, text)
		}
		run := engine.New(engine.Options{})
		defer run.Close()
		result, err := file.Play(run)
		if err != nil || result.Diff() != "" {
			t.Fatalf("round %d: %v\n%s", round, err, result.Diff())
		}
		text = result.Transcript()
	}
}
