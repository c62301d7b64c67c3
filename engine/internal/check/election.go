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
	if role.Role != "leader" || c.outsiders[role.Member] || slices.Contains(c.election[role.Term], role.Member) {
		return
	}
	c.election[role.Term] = append(c.election[role.Term], role.Member)
	if leaders := c.election[role.Term]; len(leaders) > 1 {
		c.publish(c.open("election", 0), fmt.Sprintf("%s each led term %d", record.List(leaders), role.Term), leaders)
	}
}
