package mvcc_test

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine/internal/mvcc"
)

// One store compacts at once. The other works in batches, between writes, and is reopened at any moment.
func TestACompactionInBatchesSurvivesAnyRestart(t *testing.T) {
	keys := rapid.SampledFrom([]mvcc.Bytes{"a", "b", "c"})
	rapid.Check(t, func(t *rapid.T) {
		whole, batched, limit := mvcc.New(), mvcc.New(), rapid.IntRange(1, 4).Draw(t, "limit")
		var sweep *mvcc.Sweep
		step := func() (isIdle bool) {
			if sweep == nil {
				sweep = batched.NextSweep(nil)
				return sweep == nil
			}
			if sweep.Left() >= limit {
				sweep.Batch(limit)
			} else {
				sweep.Finish()
				sweep = nil
			}
			return false
		}
		apply := func(op mvcc.Op) {
			_, _, _ = whole.Apply(op, mvcc.ExecuteReads)
			_, _, _ = batched.Apply(op, mvcc.ExecuteReads)
		}
		t.Repeat(map[string]func(*rapid.T){
			"put":    func(t *rapid.T) { apply(mvcc.Op{Put: &mvcc.Put{Key: keys.Draw(t, "key"), Value: "v"}}) },
			"delete": func(t *rapid.T) { apply(mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Span{Key: keys.Draw(t, "key")}}}) },
			"compact": func(t *rapid.T) {
				revision := rapid.Int64Range(1, whole.Revision()).Draw(t, "revision")
				if want, got := whole.Compact(revision), batched.ScheduleCompaction(revision); (want == nil) != (got == nil) {
					t.Fatalf("got %v, want %v", got, want)
				}
			},
			"work": func(*rapid.T) { step() },
			"restart": func(t *rapid.T) {
				if rapid.Bool().Draw(t, "from a backup") {
					batched = mvcc.Load(batched.Dump())
				}
				batched, sweep = batched.Clone().Reopen(nil), nil
				if marks := batched.Marks(); marks.Scheduled > marks.Finished {
					if err := batched.ScheduleCompaction(marks.Scheduled); err != nil {
						t.Fatal(err)
					}
				}
			},
			"": func(t *rapid.T) {
				want, _, _ := whole.Since(mvcc.Prefix(""), whole.Compacted(), 1000)
				got, _, _ := batched.Since(mvcc.Prefix(""), whole.Compacted(), 1000)
				if !reflect.DeepEqual(got, want) || batched.Fingerprint() != whole.Fingerprint() {
					t.Fatalf("a watch gets %v, and should get %v", got, want)
				}
			},
		})
		for isIdle := false; !isIdle; {
			isIdle = step()
		}
		if got, want := batched.Dump(), whole.Dump(); !reflect.DeepEqual(got, want) || batched.Size() != whole.Size() {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
