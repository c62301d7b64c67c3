package check

import (
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// oddOnes names the members to mark when sides, smallest first, disagree about an entry. Members that
// are known to have skipped it are marked however many they are. Otherwise only a majority of the
// cluster goes unmarked, because to prefer any smaller side would be a guess.
func (c *cluster) oddOnes(sides []record.Side, index uint64) []string {
	if len(sides) < 2 {
		return nil
	}
	var all []string
	for _, s := range sides {
		all = append(all, s.Members...)
	}
	if skippers := c.skippers[index]; len(skippers) > 0 {
		// A side holds what its skipper holds, whether by a skip of its own or by a copy of that store.
		var lacking []string
		for _, s := range sides {
			if slices.ContainsFunc(s.Members, func(member string) bool { return slices.Contains(skippers, member) }) {
				lacking = append(lacking, s.Members...)
			}
		}
		if len(lacking) > 0 {
			return lacking
		}
	}
	largest := sides[len(sides)-1].Members
	config := c.peers[largest[0]]
	everyone := slices.Compact(slices.Sorted(slices.Values(slices.Concat(all, config.Voters))))
	if 2*len(largest) > len(everyone) {
		return all[:len(all)-len(largest)]
	}
	return all
}

// noteSkip marks the split again, since the skipper's store was judged before its skip was reported.
func (c *cluster) noteSkip(e trace.Skipped) {
	if !slices.Contains(c.skippers[e.Index], e.Member) {
		c.skippers[e.Index] = append(c.skippers[e.Index], e.Member)
	}
	for _, split := range c.splits {
		if split.Index == e.Index {
			c.publish(split, split.what, c.oddOnes(c.sides(c.states[e.Index], fingerprintOf), e.Index))
		}
	}
}

// noteStore forgets what a member did with the entries that its new store has not come by itself.
func (c *cluster) noteStore(e trace.Keys) {
	replaces := func(index uint64) bool { return e.Index < index || e.Source == "snapshot" }
	for index, members := range c.skippers {
		if replaces(index) {
			c.skippers[index] = slices.DeleteFunc(members, func(member string) bool { return member == e.Member })
		}
	}
	for _, f := range c.forks {
		if replaces(f.index) {
			delete(f.applied, e.Member)
			c.markFork(f)
		}
	}
}

func (c *cluster) markFork(f *fork) {
	if f.finding != nil {
		c.publish(f.finding, f.finding.what, c.oddAtFork(f))
	}
}

func (c *cluster) oddAtFork(f *fork) []string {
	return c.oddOnes(record.Sides(c.members, func(i int) string { return f.applied[c.members[i]] }), f.index)
}
