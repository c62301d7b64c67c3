package check

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// election holds the members that have led each term.
type election map[uint64][]string

// checkElection holds that a term has at most one leader.
func (c *cluster) checkElection(role trace.Role) {
	if role.Role != "leader" || slices.Contains(c.election[role.Term], role.Member) {
		return
	}
	leaders := append(c.election[role.Term], role.Member)
	c.election[role.Term] = leaders
	if len(leaders) > 1 {
		c.publish(c.open("election", 0), fmt.Sprintf("%s each led term %d", record.List(leaders), role.Term), leaders)
	}
}
