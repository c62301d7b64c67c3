package check

import (
	"maps"
	"slices"
)

// Straggler says what keeps some cluster from being whole, with every member running and up to
// date behind a leader. It is empty if nothing does.
func (c *Checker) Straggler() string {
	for _, name := range slices.Sorted(maps.Keys(c.named)) {
		cluster := c.named[name]
		leader := cluster.newestLeader()
		if leader == "" {
			return name + " has no leader"
		}
		for _, member := range cluster.members {
			switch {
			case !cluster.inConfig(member, leader):
			case !cluster.running(member):
				return member + " is not running"
			case cluster.logs[member].Applied < cluster.logs[leader].Last || cluster.roles[member].Leader != leader:
				return member + " is behind its leader"
			}
		}
	}
	return ""
}
