package mvcc_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

func contentAt(store *mvcc.Store, revision int64) (map[mvcc.Bytes]mvcc.Bytes, error) {
	result, _, err := store.Apply(mvcc.Op{Range: &mvcc.Range{Span: mvcc.Prefix(""), Revision: revision}}, mvcc.ExecuteReads)
	content := map[mvcc.Bytes]mvcc.Bytes{}
	for _, kv := range result.KVs {
		content[kv.Key] = kv.Value
	}
	return content, err
}

// The model keeps a whole copy of the keys for every revision.
func TestHistoryMatchesAModelThroughCompactionsAndClones(t *testing.T) {
	keys := rapid.SampledFrom([]mvcc.Bytes{"a", "a\x00", "ab", "b", "\xff", "\xff\xff"})
	rapid.Check(t, func(t *rapid.T) {
		store, compacted := mvcc.New(), int64(0)
		history := []map[mvcc.Bytes]mvcc.Bytes{nil, {}}
		change := func(op mvcc.Op, edit func(map[mvcc.Bytes]mvcc.Bytes)) {
			before, fingerprint := history[len(history)-1], store.Fingerprint()
			after := maps.Clone(before)
			edit(after)
			if _, _, err := store.Apply(op, mvcc.ExecuteReads); err != nil {
				t.Fatal(err)
			}
			changed := op.Put != nil || len(after) != len(before)
			if changed {
				history = append(history, after)
			}
			if changed == (store.Fingerprint() == fingerprint) {
				t.Fatalf("the fingerprint does not show whether the store changed (%t)", changed)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				put := &mvcc.Put{Key: keys.Draw(t, "key"), Value: keys.Draw(t, "value")}
				change(mvcc.Op{Put: put}, func(content map[mvcc.Bytes]mvcc.Bytes) { content[put.Key] = put.Value })
			},
			"delete a prefix": func(t *rapid.T) {
				prefix := keys.Draw(t, "prefix")
				change(mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Prefix(prefix)}}, func(content map[mvcc.Bytes]mvcc.Bytes) {
					maps.DeleteFunc(content, func(key, _ mvcc.Bytes) bool { return key[:min(len(key), len(prefix))] == prefix })
				})
			},
			"compact": func(t *rapid.T) {
				revision := rapid.Int64Range(1, store.Revision()).Draw(t, "revision")
				if err := store.Compact(revision); (err != nil) != (revision <= compacted) {
					t.Fatalf("compacting at %d after %d: %v", revision, compacted, err)
				}
				compacted = max(compacted, revision)
			},
			"spoil a clone": func(*rapid.T) {
				clone := store.Clone()
				_, _, _ = clone.Apply(mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Prefix("")}}, mvcc.ExecuteReads)
				_ = clone.Compact(clone.Revision())
			},
			"": func(t *rapid.T) {
				for revision, want := range slices.All(history[1:]) {
					got, err := contentAt(store, int64(revision+1))
					if gone := int64(revision+1) < compacted; gone != errors.Is(err, rpcerr.ErrCompacted) || !gone && !maps.Equal(got, want) {
						t.Fatalf("at revision %d: got %q, %v; want %q", revision+1, got, err, want)
					}
				}
				if _, err := contentAt(store, int64(len(history))); !errors.Is(err, rpcerr.ErrFutureRev) {
					t.Fatalf("the store is ahead of the model: %v", err)
				}
			},
		})
	})
}

// A store that is asked after every change extends its last hash. A copy from a dump starts afresh.
func TestTheRunningHashIsTheWholeOne(t *testing.T) {
	keys := rapid.SampledFrom([]mvcc.Bytes{"a", "b", "c"})
	writes := rapid.Custom(func(t *rapid.T) mvcc.Op {
		if key := keys.Draw(t, "key"); rapid.IntRange(0, 2).Draw(t, "kind") > 0 {
			return mvcc.Op{Put: &mvcc.Put{Key: key, Value: keys.Draw(t, "value")}}
		}
		return mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Span{Key: keys.Draw(t, "doomed")}}}
	})
	rapid.Check(t, func(t *rapid.T) {
		store := mvcc.New()
		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) {
				_, _, _ = store.Apply(mvcc.Op{Txn: &mvcc.Txn{Then: rapid.SliceOfN(writes, 1, 2).Draw(t, "ops")}}, mvcc.ExecuteReads)
			},
			"compact": func(t *rapid.T) { _ = store.Compact(rapid.Int64Range(1, store.Revision()).Draw(t, "revision")) },
			"go on with a clone": func(t *rapid.T) {
				clone := store.Clone()
				_, _, _ = store.Apply(writes.Draw(t, "lost"), mvcc.ExecuteReads)
				store = clone
			},
			"": func(t *rapid.T) {
				loaded := mvcc.Load(store.Dump())
				got, _ := store.Hash(0)
				if want, _ := loaded.Hash(0); got != want || store.Fingerprint() != loaded.Fingerprint() || store.Size() != loaded.Size() {
					t.Fatalf("got %+v, want %+v", got, want)
				}
			},
		})
	})
}
