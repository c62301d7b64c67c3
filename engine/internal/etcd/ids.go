package etcd

import (
	"slices"

	"raftarium/engine/internal/member"
)

// KindOfID says whether some running server knows an ID as a "cluster" or a "member". It is empty if none does.
func KindOfID(world *member.World, id uint64) string {
	for _, m := range world.MembersOf(Product) {
		s := serving(m)
		if s == nil {
			continue
		}
		if s.header().ClusterID == id {
			return "cluster"
		}
		if _, isMember := s.member(id); isMember || slices.Contains(s.removed, id) {
			return "member"
		}
	}
	return ""
}
