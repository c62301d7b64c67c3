package evidence

import (
	"cmp"
	"fmt"
	"slices"
)

// cluster is a Cluster while it is being worked out.
type cluster struct {
	Cluster
	// segments are in order of time.
	segments []*segment
	// members are the named ones. authors are all that have lines, including those that stand for "nobody can tell".
	members, authors []*member
	directory        directory
	byKey            map[identity]*member

	// facts are in the report's order, and start and end are the times of its first and last lines.
	facts      []*fact
	start, end int64
	omitted    Omission
	// termsRestart is a line that proves that the terms began again, and is nil if they never did.
	termsRestart *fact
	clocks       []disagreement
	silences     []*silence
	leaders      []*leadership
}

// aliases are the ways in which a segment names members. An address alone does not tell clusters apart.
func (s *segment) aliases(withAddresses bool) (aliases []identity) {
	for _, known := range append(slices.Clip(s.known), s.self) {
		if known.id != "" {
			aliases = append(aliases, identity{id: known.id})
		}
		if known.name != "" && s.product == consul {
			aliases = append(aliases, identity{name: known.name})
		}
		if known.address != "" && s.product == consul && withAddresses {
			aliases = append(aliases, identity{address: known.address})
		}
	}
	return aliases
}

// partition is a union-find structure over the indexes of segments. A set's root is its earliest.
type partition []int

func (p partition) root(i int) int {
	for p[i] != i {
		p[i] = p[p[i]]
		i = p[i]
	}
	return i
}

func (p partition) join(a, b int) {
	a, b = p.root(a), p.root(b)
	p[max(a, b)] = min(a, b)
}

// groupSegments sorts segments into clusters. An ID of etcd's settles it. A datacenter's name does not, since most are
// dc1, and neither does a log that was cut short of its ID, so those go by the members that they have in common.
func groupSegments(segments []*segment) (clusters []*cluster) {
	type link struct {
		product, cluster string
		alias            identity
	}
	sets, firsts := make(partition, len(segments)), map[link]int{}
	for i, s := range segments {
		sets[i] = i
		aliases := s.aliases(s.cluster == "")
		if s.product == etcd && s.cluster != "" {
			aliases = []identity{{}}
		}
		for _, alias := range aliases {
			if first, seen := firsts[link{s.product, s.cluster, alias}]; seen {
				sets.join(first, i)
			} else {
				firsts[link{s.product, s.cluster, alias}] = i
			}
		}
	}
	for i, s := range segments {
		if root := sets.root(i); root == i {
			s.group = &cluster{Cluster: Cluster{Product: s.product, ID: s.cluster}}
			clusters = append(clusters, s.group)
		} else {
			s.group = segments[root].group
		}
		s.group.segments = append(s.group.segments, s)
	}
	clusters = absorbFragments(clusters)
	for _, c := range clusters {
		c.segments = nil
	}
	for _, s := range segments {
		s.group.segments = append(s.group.segments, s)
	}
	return clusters
}

// clue is something that a fragment may share with a cluster.
type clue struct {
	product, cluster, stem, host string
	alias                        identity
}

// clues are strong if they name a member, and weak if they only say where lines came from. Size counts the members.
func (c *cluster) clues() (strong, weak []clue, size int) {
	const enough = 3 * maxMembers
	seen := map[identity]bool{}
	for _, s := range c.segments {
		for _, alias := range s.aliases(true) {
			if seen[alias] || len(strong) == enough {
				continue
			}
			seen[alias], strong = true, append(strong, clue{product: c.Product, alias: alias})
			if alias.name != "" || c.Product == etcd {
				size++
			}
		}
		weak = append(weak, clue{product: c.Product, cluster: c.ID, stem: s.stem, host: s.host})
	}
	return strong, append(slices.Compact(weak), clue{product: c.Product, cluster: c.ID}), size
}

// absorbFragments gives the segments of groups that lack an ID, or all but one member, to the clusters that they fit.
func absorbFragments(groups []*cluster) (clusters []*cluster) {
	owners := map[clue]*cluster{}
	establish := func(c *cluster, strong, weak []clue) {
		for _, clue := range slices.Concat(strong, weak) {
			owners[clue] = cmp.Or(owners[clue], c)
			clue.cluster = ""
			owners[clue] = cmp.Or(owners[clue], c)
		}
	}
	slices.SortStableFunc(groups, func(a, b *cluster) int { return min(len(b.ID), 1) - min(len(a.ID), 1) })
	// Each round is less sure than the one before: whole clusters, groups with several members, and scraps.
	for round := range 3 {
		groups = slices.DeleteFunc(groups, func(c *cluster) bool {
			strong, weak, size := c.clues()
			whole := c.ID != "" && (c.Product == etcd || size > 1)
			if round == 0 && !whole || round == 1 && size < 2 {
				return false
			}
			var sought []clue
			if c.ID == "" {
				sought = strong
			}
			if round == 2 {
				sought = slices.Concat(sought, weak)
			}
			owner := c
			if at := slices.IndexFunc(sought, func(clue clue) bool { return owners[clue] != nil }); at >= 0 {
				owner = owners[sought[at]]
			} else {
				clusters = append(clusters, c)
			}
			for _, s := range c.segments {
				s.group = owner
			}
			establish(owner, strong, weak)
			return true
		})
	}
	return clusters
}

// nameClusters names clusters and their members, so that no two of either have one name.
func nameClusters(clusters []*cluster) {
	taken := map[string]int{}
	unique := func(name, suffix string) string {
		if taken[name] > 0 && suffix != "" {
			name = fmt.Sprintf("%s (%s)", name, suffix)
		}
		for base := name; taken[name] > 0; {
			taken[base]++
			name = fmt.Sprintf("%s (%d)", base, taken[base])
		}
		taken[name]++
		return name
	}
	for _, c := range clusters {
		switch {
		case c.Product == consul:
			c.Name = unique(cmp.Or(c.ID, consul), "")
		case len(clusters) > 1 && c.ID != "":
			c.Name = unique(etcd+" "+shortID(c.ID), "")
		default:
			c.Name = unique(etcd, "")
		}
	}
	clear(taken)
	for _, c := range clusters {
		// A member that has replaced another of the same name gets the plain one.
		removed := c.findRemoved()
		for _, isRemoved := range []bool{false, true} {
			for _, m := range c.members {
				if removed[m] == isRemoved {
					m.Name = unique(m.Name, shortID(m.ID))
				}
			}
		}
		slices.SortStableFunc(c.members, func(a, b *member) int { return cmp.Compare(a.Name, b.Name) })
	}
}

func (c *cluster) findRemoved() map[*member]bool {
	removed := map[*member]bool{}
	for _, s := range c.segments {
		for _, f := range s.facts {
			if f.kind == Removed {
				removed[c.find(f.peer)] = true
			}
		}
	}
	return removed
}

func shortID(id string) string { return id[:min(len(id), 8)] }

func describeClusters(clusters []*cluster) string {
	var each []string
	for _, c := range clusters {
		each = append(each, fmt.Sprintf("%s (%s)", c.Name, listOf(namesOf(c.members))))
	}
	return fmt.Sprintf("The logs are of %d different clusters, which are told apart: %s.", len(clusters), listOf(each))
}

func namesOf(members []*member) (names []string) {
	for _, m := range members {
		names = append(names, m.Name)
	}
	return names
}
