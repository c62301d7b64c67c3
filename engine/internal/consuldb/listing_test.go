package consuldb

import (
	"maps"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

func pairsByKey(pairs []Pair) map[string]Pair {
	byKey := map[string]Pair{}
	for _, pair := range pairs {
		byKey[pair.Key] = pair
	}
	return byKey
}

func TestPartialListingsAddUpToTheWholeOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, index := New(), uint64(0)
		prefix := rapid.SampledFrom([]string{"", "a", "ab"}).Draw(t, "prefix")
		keys := rapid.StringMatching(`[ab]{0,3}`)
		held := map[string]Pair{}
		var since Bookmark
		apply := func(command Command) {
			index++
			s.Apply(index, &command)
		}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				value := []byte{rapid.ByteMax(2).Draw(t, "value")}
				apply(Command{Key: &KeyOp{Verb: Set, Key: keys.Draw(t, "key") + "a", Value: value}})
			},
			"delete": func(t *rapid.T) {
				verb := rapid.SampledFrom([]Verb{Delete, DeleteTree}).Draw(t, "verb")
				apply(Command{Key: &KeyOp{Verb: verb, Key: keys.Draw(t, "key")}})
			},
			"transact": func(t *rapid.T) {
				var ops []Op
				for _, verb := range rapid.SliceOfN(rapid.SampledFrom([]Verb{Set, Get, DeleteTree}), 1, 3).Draw(t, "verbs") {
					ops = append(ops, Op{KV: &KeyOp{Verb: verb, Key: keys.Draw(t, "key") + "b"}})
				}
				apply(Command{Txn: ops})
			},
			"forget": func(*rapid.T) {
				s.journal.dropped += len(s.journal.changes)
				s.journal.changes = nil
			},
			"restore": func(*rapid.T) { apply(Command{Restore: new(s.Backup(index, 1))}) },
			"list": func(t *rapid.T) {
				answer, whole := s.List(prefix, since), s.List(prefix, Bookmark{})
				since = answer.Bookmark
				if !answer.Partial {
					clear(held)
				}
				for _, key := range answer.Removed {
					delete(held, key)
				}
				maps.Copy(held, pairsByKey(answer.Pairs))
				if !reflect.DeepEqual(held, pairsByKey(whole.Pairs)) || answer.Count != whole.Count || answer.Index != whole.Index {
					t.Fatalf("got %v, %d keys at index %d; want %v at %d", held, answer.Count, answer.Index, whole.Pairs, whole.Index)
				}
			},
		})
	})
}
