package check

import (
	"fmt"
	"slices"

	"raftarium/engine/trace"
)

// history is the committed log, as first applied by any member.
type history struct {
	// entries are those after the index shed. A zero term is an entry not seen.
	entries []committed
	shed    uint64
	// stillLogged are the entries up to shed that some member's log has, so that it may yet apply them.
	stillLogged map[uint64]*committed
	// forked holds the members whose last entry differed, so that one fork is one finding.
	forked map[string]bool
	forks  []*fork
	// skippers are the members whose stores lack an entry that they count as applied, by its index.
	skippers map[uint64][]string
}

func newHistory() history {
	return history{forked: map[string]bool{}, skippers: map[uint64][]string{}}
}

// fork is an index at which different entries were committed.
type fork struct {
	index   uint64
	finding *finding // nil past the limit on findings
	// applied names the entry that each member's store has from that index, where that is known.
	applied map[string]string
}

type committed struct {
	term     uint64
	checksum uint32
	member   int32 // among the cluster's. With no pointer here, the collector passes over the whole log.
}

func (e committed) name() string { return fmt.Sprint(e.term, " ", e.checksum) }

// hasSeen reports whether any member has applied an entry at an index.
func (h *history) hasSeen(index uint64) bool {
	return index <= h.shed || index <= h.lastIndex() && h.entries[index-h.shed-1].term != 0
}

func (h *history) lastIndex() uint64 { return h.shed + uint64(len(h.entries)) }

// entry is nil for one that has been shed.
func (h *history) entry(index uint64) *committed {
	if index <= h.shed {
		return h.stillLogged[index]
	}
	for h.lastIndex() < index {
		h.entries = append(h.entries, committed{})
	}
	return &h.entries[index-h.shed-1]
}

// checkLog holds that a committed entry never changes or differs between members.
func (c *cluster) checkLog(applied *trace.Applied) {
	first := c.entry(applied.Index)
	if first == nil {
		c.reportUnknown("log", applied.Member+" applied entries that the check no longer remembers")
		return
	}
	own := committed{term: applied.Term, checksum: applied.Checksum}
	if first.term == 0 {
		own.member = int32(slices.Index(c.members, applied.Member))
		*first = own
		return
	}
	differs, wasForked := first.term != applied.Term || first.checksum != applied.Checksum, c.forked[applied.Member]
	if differs {
		c.forked[applied.Member] = true
	} else if wasForked {
		delete(c.forked, applied.Member)
	}
	if known := slices.IndexFunc(c.forks, func(f *fork) bool { return f.index == applied.Index }); known >= 0 {
		c.forks[known].applied[applied.Member] = own.name()
		c.markFork(c.forks[known])
		return
	}
	if !differs || wasForked {
		return
	}
	f := &fork{index: applied.Index, finding: c.open("log", applied.Index), applied: map[string]string{}}
	for _, member := range c.members {
		if c.log(member).Applied >= f.index && !c.forked[member] &&
			c.holds(member, &write{index: f.index, term: first.term}) {
			f.applied[member] = first.name()
		}
	}
	f.applied[applied.Member] = own.name()
	c.forks = append(c.forks, f)
	what := fmt.Sprintf("%s committed entry %d of term %d, then %s committed a different one of term %d",
		c.members[first.member], applied.Index, first.term, applied.Member, applied.Term)
	if f.finding != nil {
		f.finding.Term = first.term
	}
	c.publish(f.finding, what, c.oddAtFork(f))
	c.loseWrites(applied.Index, applied.Member+" committed other entries in its place")
}
