package consul

import (
	"maps"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine/internal/client"
)

func pairsByKey(pairs []client.Pair) map[string]client.Pair {
	byKey := map[string]client.Pair{}
	for _, pair := range pairs {
		byKey[pair.Key] = pair
	}
	return byKey
}

func TestPartialListingsAddUpToTheWholeOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, index := newStore(), uint64(0)
		prefix := rapid.SampledFrom([]string{"", "a", "ab"}).Draw(t, "prefix")
		keys := rapid.StringMatching(`[ab]{0,3}`)
		held := map[string]client.Pair{}
		var since client.Bookmark
		write := func(w client.Write) {
			index++
			s.write(w, index)
		}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				write(client.Write{Key: keys.Draw(t, "key") + "a", Value: []byte{rapid.ByteMax(2).Draw(t, "value")}})
			},
			"delete": func(t *rapid.T) {
				write(client.Write{Key: keys.Draw(t, "key"), Delete: true, Recurse: rapid.Bool().Draw(t, "recurse")})
			},
			"compact": func(*rapid.T) {
				_ = s.keys.Compact(s.keys.Revision()) // it fails only if nothing is new
				_ = s.tombstones.Compact(s.tombstones.Revision())
			},
			"restore": func(*rapid.T) { s.restore(s.backup(index, 1), index) },
			"list": func(t *rapid.T) {
				answer, whole := s.read(prefix, true, since), s.read(prefix, true, nil)
				since = answer.Meta.Bookmark
				if !answer.Meta.Partial {
					clear(held)
				}
				for _, key := range answer.Meta.Removed {
					delete(held, key)
				}
				maps.Copy(held, pairsByKey(answer.Pairs))
				if !reflect.DeepEqual(held, pairsByKey(whole.Pairs)) || answer.Count != whole.Count || answer.Meta.Index != whole.Meta.Index {
					t.Fatalf("got %v, %d keys at index %d; want %v at %d", held, answer.Count, answer.Meta.Index, whole.Pairs, whole.Meta.Index)
				}
			},
		})
	})
}
