package etcd

import (
	"slices"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/member"
)

func (c *connection) RechecksLocks() bool {
	return !slices.ContainsFunc(c.members, func(m *member.Member) bool { return m.Bugs[bug.SkipLockRecheck] })
}
