package check

import (
	"fmt"
	"slices"

	"raftarium/engine/trace"
)

// history is the committed log, as first applied by any member.
type history struct {
	entries []committed // entry i is at i-1; a zero term is an entry not seen
	// forked holds the members whose last entry differed, so that one fork is one finding.
	forked map[string]bool
	forks  []uint64
}

type committed struct {
	term     uint64
	checksum uint32
	member   int32 // among the cluster's. With no pointer here, the collector passes over the whole log.
}

// checkLog holds that a committed entry never changes or differs between members.
func (c *cluster) checkLog(applied *trace.Applied) {
	for uint64(len(c.entries)) < applied.Index {
		c.entries = append(c.entries, committed{})
	}
	first := &c.entries[applied.Index-1]
	if first.term == 0 {
		*first = committed{applied.Term, applied.Checksum, int32(slices.Index(c.members, applied.Member))}
		return
	}
	differs, wasForked := first.term != applied.Term || first.checksum != applied.Checksum, c.forked[applied.Member]
	if differs {
		c.forked[applied.Member] = true
	} else if wasForked {
		delete(c.forked, applied.Member)
	}
	if !differs || wasForked || slices.Contains(c.forks, applied.Index) {
		return
	}
	c.forks = append(c.forks, applied.Index)
	what := fmt.Sprintf("%s committed entry %d of term %d, then %s committed a different one of term %d",
		c.members[first.member], applied.Index, first.term, applied.Member, applied.Term)
	c.publish(c.open("log", applied.Index), what, []string{applied.Member})
	c.loseWrites(applied.Index, applied.Member+" committed other entries in its place")
}
