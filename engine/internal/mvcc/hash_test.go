package mvcc

import (
	"testing"

	"pgregory.net/rapid"
)

func TestARowsSizeIsTheLengthOfItsEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &row{KeyValue: rapid.Make[KeyValue]().Draw(t, "pair"), deleted: rapid.Bool().Draw(t, "deleted")}
		r.Value += Bytes(make([]byte, rapid.IntRange(0, 20_000).Draw(t, "padding")))
		if got, want := r.size(), int64(len(r.appendTo(nil))); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
