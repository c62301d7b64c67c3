package observe

import "testing"

func TestOnlyRevisionsThatLagCannotExplainContradict(t *testing.T) {
	at := func(low, high uint64, revision int64) position {
		return position{low: low, high: high, revision: revision}
	}
	for name, c := range map[string]struct {
		a, b position
		want bool
	}{
		"level":                                {at(9, 9, 5), at(9, 9, 5), false},
		"one lags":                             {at(7, 7, 3), at(9, 9, 5), false},
		"one has written and not yet said so":  {at(9, 10, 6), at(9, 9, 5), false},
		"entries applied between the statuses": {at(9, 12, 8), at(10, 10, 6), false},
		"one index and two revisions":          {at(9, 9, 6), at(9, 9, 5), true},
		"behind in the log and ahead in data":  {at(7, 8, 6), at(8, 12, 5), true},
	} {
		if contradicts([]position{c.a, c.b}) != c.want || contradicts([]position{c.b, c.a}) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}
