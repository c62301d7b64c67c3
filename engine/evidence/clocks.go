package evidence

import (
	"cmp"
	"slices"
)

// disagreement is an effect that was logged with an earlier time than its cause.
type disagreement struct {
	cause, effect *fact
	atLeast       int64
}

// bound says that the clock of member to must be moved on by at least so much more than that of from. Both are indexes.
type bound struct {
	from, to int
	disagreement
}

// findDisagreements notes the worst case for each pair of members, and returns that pair's bound even if it is met.
func (c *cluster) findDisagreements() (bounds []bound) {
	indexes, pairs := map[*member]int{}, map[[2]int]int{}
	for i, m := range c.members {
		indexes[m] = i
	}
	for to, m := range c.members {
		for _, f := range m.facts {
			if f.cause == nil || f.cause.member == m {
				continue
			}
			b := bound{indexes[f.cause.member], to, disagreement{f.cause, f, f.cause.time - f.latest()}}
			if at, seen := pairs[[2]int{b.from, to}]; !seen {
				pairs[[2]int{b.from, to}], bounds = len(bounds), append(bounds, b)
			} else if b.atLeast > bounds[at].atLeast {
				bounds[at] = b
			}
		}
	}
	for _, b := range bounds {
		if b.atLeast >= millisecond {
			c.clocks = append(c.clocks, b.disagreement)
		}
	}
	slices.SortStableFunc(c.clocks, func(a, b disagreement) int { return cmp.Compare(b.atLeast, a.atLeast) })
	return bounds
}

// shiftClocks moves clocks as little as meets the bounds. If no constant shifts do, as when a clock drifts, merge is
// left to delay each effect by itself.
func (c *cluster) shiftClocks(bounds []bound) {
	if !slices.ContainsFunc(bounds, func(b bound) bool { return b.atLeast >= millisecond }) {
		return
	}
	shifts := shiftOne(len(c.members), bounds)
	if shifts == nil {
		shifts = shiftMany(len(c.members), bounds)
	}
	for i, shift := range shifts {
		c.members[i].moveBy(shift)
	}
}

// shiftOne looks for one wrong clock that explains everything. Most effects follow their causes closely, so of several
// it takes the one that leaves the least slack.
func shiftOne(members int, bounds []bound) (best []int64) {
	var least float64
	for member := range members {
		shifts := make([]int64, members)
		shifts[member] = leastShift(member, shifts, bounds)
		met, slack := true, 0.0
		for _, b := range bounds {
			spare := shifts[b.to] - shifts[b.from] - b.atLeast
			met, slack = met && spare > -millisecond, slack+float64(spare)
		}
		if met && (best == nil || slack < least) {
			best, least = shifts, slack
		}
	}
	return best
}

// shiftMany meets the bounds by Bellman and Ford's algorithm, and keeps to the clock of the median member.
func shiftMany(members int, bounds []bound) []int64 {
	shifts := make([]int64, members)
	for round, moved := 0, true; moved; round++ {
		if round > members {
			return nil
		}
		moved = false
		for _, b := range bounds {
			if needed := shifts[b.from] + b.atLeast; needed > shifts[b.to] {
				shifts[b.to], moved = needed, true
			}
		}
	}
	var bounded []int64
	for i := range shifts {
		if slices.ContainsFunc(bounds, func(b bound) bool { return b.from == i || b.to == i }) {
			bounded = append(bounded, shifts[i])
		}
	}
	slices.Sort(bounded)
	for i := range shifts {
		shifts[i] -= bounded[(len(bounded)-1)/2]
	}
	for range 2 { // One member's move may free another.
		for i := range shifts {
			shifts[i] = leastShift(i, shifts, bounds)
		}
	}
	return shifts
}

// leastShift is the member's shift nearest to none, or to a difference of zones, that the others' shifts allow.
func leastShift(member int, shifts []int64, bounds []bound) int64 {
	nearest := func(wanted int64) int64 {
		for _, b := range bounds {
			if b.to == member {
				wanted = max(wanted, shifts[b.from]+b.atLeast)
			} else if b.from == member {
				wanted = min(wanted, shifts[b.to]-b.atLeast)
			}
		}
		return wanted
	}
	shift := nearest(0)
	if zone, ok := asZone(shift); ok {
		return nearest(zone)
	}
	return shift
}

func (m *member) moveBy(shift int64) {
	if len(m.segments) == 0 {
		return
	}
	m.Shift, m.First, m.Last = shift, m.First+shift, m.Last+shift
	for _, f := range m.facts {
		f.time, f.until = f.time+shift, f.until+shift
	}
}
