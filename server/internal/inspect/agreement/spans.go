package agreement

import (
	"cmp"
	"slices"
	"sort"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

// span is the keys from one up to another, which it excludes. An empty end is after every key.
type span struct{ from, to string }

// spanOf widens a bound that is longer than a shortened key, so that the span misses no key that it should cover.
func spanOf(deletion *pb.DeleteRangeRequest) span {
	key, end := deletion.Key, deletion.RangeEnd
	switch {
	case len(end) == 0:
		short := string(shorten(key))
		return span{short, short + "\x00"}
	case string(end) == "\x00":
		end = nil
	case len(end) > maxKeyBytes:
		end = append(slices.Clip(end[:maxKeyBytes]), 0xff)
	}
	return span{string(key[:min(len(key), maxKeyBytes)]), string(end)}
}

func (s span) endsAfter(key string) bool { return s.to == "" || key < s.to }

// spans is a set of keys.
type spans struct {
	list []span
	// The first merged of the list are in order and apart.
	merged int
}

func (s *spans) add(more span) {
	if more.endsAfter(more.from) {
		s.list = append(s.list, more)
	}
	if len(s.list) > 2*s.merged {
		s.merge()
	}
}

func (s *spans) merge() {
	slices.SortFunc(s.list, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	kept := s.list[:0]
	for _, next := range s.list {
		if len(kept) == 0 || !kept[len(kept)-1].endsAfter(next.from) {
			kept = append(kept, next)
		} else if last := &kept[len(kept)-1]; last.to != "" && next.endsAfter(last.to) {
			last.to = next.to
		}
	}
	s.list, s.merged = kept, len(kept)
}

func (s *spans) covers(key string) bool {
	if len(s.list) > s.merged {
		s.merge()
	}
	after := sort.Search(len(s.list), func(i int) bool { return s.list[i].from > key })
	return after > 0 && s.list[after-1].endsAfter(key)
}
