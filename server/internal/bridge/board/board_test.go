package board

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"raftarium/engine/trace"
)

func TestAKeyframeHoldsTheWorldWithItsClusterFirst(t *testing.T) {
	var b Board
	feed := b.Open()
	b.Load("m1", trace.Store{Revision: 1}, []trace.Key{{Key: "gone", Value: "1"}})
	b.Post("m1", trace.Member{Member: "m1"})
	b.Post("etcd", trace.Cluster{Name: "etcd"})
	b.Change("m1", 2, []trace.Key{{Key: "gone", Deleted: true}, {Key: "kept", Value: "2"}})
	feed.Add(trace.Output{Text: strings.Repeat("x", chunkBytes)})
	batch, err := feed.Take()
	if err != nil {
		t.Fatal(err)
	}
	frame, rest := string(batch.Events[len(batch.Events)-1]), ""
	for _, part := range []string{`"type":"keyframe"`, `"type":"cluster"`, `"type":"member"`, `"revision":2},"keys":[{"key":"kept"`} {
		_, rest, _ = strings.Cut(frame, part)
		if rest == "" {
			t.Fatalf("no %s in %.300s", part, frame)
		}
		frame = rest
	}
}

func TestAFeedThatFallsBehindEndsAndHoldsNothing(t *testing.T) {
	var b Board
	feed := b.Open()
	for i := range 10 {
		b.Post("m1", trace.Health{Why: fmt.Sprint(i, strings.Repeat("x", maxBacklogBytes/8))})
	}
	if _, err := feed.Take(); !errors.Is(err, ErrBehind) || len(feed.queue) > 0 {
		t.Errorf("it gives %v, and holds %d events", err, len(feed.queue))
	}
}

func TestNamesAreUniqueAndLongValuesStayApart(t *testing.T) {
	var b Board
	if got := fmt.Sprint([]string{b.Name("a", "m1"), b.Name("b", "m1"), b.Name("a", "m1"), b.Name("b", "m1")}); got != "[m1 m1-2 m1 m1-2]" {
		t.Errorf("the names are %s", got)
	}
	long := "x" + strings.Repeat("é", 500)
	if one, other := Display([]byte(long+"1")), Display([]byte(long+"2")); one == other || len(one) > 300 || !strings.Contains(one, "é… (1002 bytes") {
		t.Errorf("they show as %s and %s", one, other)
	}
}
