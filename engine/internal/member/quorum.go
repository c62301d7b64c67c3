package member

import (
	"cmp"
	"reflect"
	"slices"

	"raftarium/engine/trace"
)

// quorumChanged follows any change to a process, a role, a configuration or a link of the cluster.
func (g *Group) quorumChanged() {
	if w := g.world; w.Bus.Detailed && !slices.Contains(w.staleQuorums, g) {
		w.staleQuorums = append(w.staleQuorums, g)
	}
}

// logChanged matters only while nobody leads. The configuration then comes from whoever has applied the most.
func (g *Group) logChanged() {
	if !slices.ContainsFunc(g.Members, (*Member).leads) {
		g.quorumChanged()
	}
}

// ReportQuorums emits each cluster's trace.Quorum if that has changed. It is called once a piece of work
// is over, so that a partition is reported whole and not link by link.
func (w *World) ReportQuorums() {
	for _, g := range w.staleQuorums {
		if now := g.findQuorum(); !reflect.DeepEqual(now, g.quorum) {
			g.quorum = now
			w.Bus.Emit(now)
		}
	}
	w.staleQuorums = w.staleQuorums[:0]
}

func (g *Group) findQuorum() trace.Quorum {
	config := slices.MaxFunc(g.Members, compareAuthority).peersEvent()
	quorum := trace.Quorum{Cluster: g.Name, Voters: config.Voters, Needed: config.Quorum, Refusals: g.refusals()}
	for _, members := range g.connectedGroups() {
		voters := slices.DeleteFunc(slices.Clone(members), func(name string) bool {
			return !slices.Contains(config.Voters, name)
		})
		group := trace.Group{Members: members}
		for _, voter := range voters {
			votes := g.countReachable(voter, voters)
			group.Votes = max(group.Votes, votes)
			if votes >= quorum.Needed {
				group.Quorate = append(group.Quorate, voter)
			}
		}
		quorum.Running += len(voters)
		quorum.Groups = append(quorum.Groups, group)
	}
	return quorum
}

func (g *Group) refusals() (refusals []trace.Refusal) {
	for _, from := range g.Members {
		for _, to := range g.Members {
			if link := from.links[to]; link != nil && link.Refusal.Why != "" && from.Running() && to.Running() {
				refusal := trace.Refusal{From: from.Name, To: to.Name, Why: link.Refusal.Why, Mutual: link.Refusal.All}
				refusals = append(refusals, refusal)
			}
		}
	}
	return refusals
}

// compareAuthority ranks members by how well their configuration stands for the cluster's: the newest leader
// first, then those that run, then the one that has applied the most.
func compareAuthority(a, b *Member) int {
	rank := func(m *Member) uint64 {
		switch {
		case m.leads():
			return 1 + m.role.Term
		case m.Running():
			return 1
		default:
			return 0
		}
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.log.Applied, b.log.Applied))
}

// connectedGroups parts the running members so that no message can pass between two groups, largest first.
func (g *Group) connectedGroups() (groups [][]string) {
	var left []string
	for _, m := range g.Members {
		if m.Running() {
			left = append(left, m.Name)
		}
	}
	for len(left) > 0 {
		group := []string{left[0]}
		left = left[1:]
		for i := 0; i < len(group); i++ {
			left = slices.DeleteFunc(left, func(other string) bool {
				linked := g.carries(group[i], other) || g.carries(other, group[i])
				if linked {
					group = append(group, other)
				}
				return linked
			})
		}
		groups = append(groups, group)
	}
	slices.SortStableFunc(groups, func(a, b []string) int { return len(b) - len(a) })
	return groups
}

// countReachable counts the members that one can exchange messages with, itself included.
func (g *Group) countReachable(from string, among []string) (count int) {
	for _, to := range among {
		if to == from || g.carries(from, to) && g.carries(to, from) {
			count++
		}
	}
	return count
}

// carries reports whether messages can pass one way between two members. It makes no link, since that
// would let a trace change its run.
func (g *Group) carries(from, to string) bool {
	named := func(name string) *Member {
		return g.Members[slices.IndexFunc(g.Members, func(m *Member) bool { return m.Name == name })]
	}
	link := named(from).links[named(to)]
	return g.world.Network.Carries(from, to) && (link == nil || !link.Sealed() && !link.Refusal.All)
}
