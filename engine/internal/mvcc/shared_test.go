package mvcc

import "testing"

func TestStoresShareOnlyTheRowsOnWhichTheyAgree(t *testing.T) {
	var shared SharedRows
	put := func(rows *SharedRows, value Bytes) *Store {
		s := New()
		s.Share(rows)
		s.put(&Put{Key: "k", Value: value})
		s.commit()
		return s
	}
	first, same, other := put(&shared, "a"), put(&shared, "a"), put(&shared, "b")
	if first.byRevision[0] != same.byRevision[0] {
		t.Error("two stores that agree have a row each")
	}
	for value, s := range map[Bytes]*Store{"a": same, "b": other} {
		if s.Live()[0].Value != value || s.Fingerprint() != put(nil, value).Fingerprint() {
			t.Errorf("the store that was given %s has %v, or another fingerprint than it would alone", value, s.Live())
		}
	}
}
