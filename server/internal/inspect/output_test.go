package inspect_test

import (
	"encoding/json"
	"testing"

	"raftarium/server/internal/inspect"
)

func TestAnUnknownTermIsNull(t *testing.T) {
	got, err := json.Marshal([]inspect.Leader{{Member: "s1"}, {Term: 4, Member: "s2", Cluster: "dc1"}})
	want := `[{"term":null,"member":"s1"},{"term":4,"member":"s2","cluster":"dc1"}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
