package hunt

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/trace"
)

// observer folds a run's events into what the generator aims by. It keeps nothing about switches or releases.
type observer struct {
	clusters []string
	members  map[string]*memberState
	// revision is the highest that any member has reached, compacted the highest compaction, and deleted
	// the revision of the latest delete.
	revision, compacted, deleted int64
	// rarities are the rare states that the run has reached, each once and in order.
	rarities []rarity
}

type memberState struct {
	isRunning, isLeader bool
	term                uint64
	// first and last are the ends of its log.
	first, last uint64
	// held lists the points at which traps hold it, and sprung counts the times that one has acted.
	held   []string
	sprung int
}

// rarity is a state that few runs reach, and the member that reached it.
type rarity struct{ state, member string }

func newObserver() *observer { return &observer{members: map[string]*memberState{}} }

func (o *observer) member(name string) *memberState {
	if o.members[name] == nil {
		o.members[name] = &memberState{}
	}
	return o.members[name]
}

func (o *observer) observe(event trace.Event) {
	switch e := event.(type) {
	case *trace.Log:
		m := o.member(e.Member)
		m.first, m.last = e.First, e.Last
		if e.Removed != nil {
			o.noteRarity("entries lost: "+e.Removed.Cause, e.Member)
		}
	case *trace.Applied:
		o.noteApplied(e)
	case trace.Cluster:
		if !slices.Contains(o.clusters, e.Name) {
			o.clusters = append(o.clusters, e.Name)
		}
	case trace.Member:
		o.member(e.Member).isRunning = e.Status == "running"
	case trace.Role:
		m := o.member(e.Member)
		m.isLeader, m.term = e.Role == "leader", e.Term
	case trace.Traps:
		o.member(e.Member).held = slices.Clone(e.Held)
	case trace.Sprung:
		o.member(e.Member).sprung++
	case trace.Keys:
		if e.Source == "snapshot" {
			o.noteRarity("snapshot installed", e.Member)
		}
	case trace.Watcher:
		if e.Group == "victim" {
			o.noteRarity("watch channel full", e.Member)
		}
	}
}

func (o *observer) noteApplied(e *trace.Applied) {
	o.revision = max(o.revision, e.Store.Revision)
	o.compacted = max(o.compacted, e.Store.Compacted)
	for _, change := range e.Changes {
		if change.Deleted {
			o.deleted = max(o.deleted, change.Revision)
		}
	}
}

func (o *observer) noteRarity(state, member string) {
	if !slices.ContainsFunc(o.rarities, func(r rarity) bool { return r.state == state }) {
		o.rarities = append(o.rarities, rarity{state, member})
	}
}

// leader is the running one of these members that leads in the newest term, or "".
func (o *observer) leader(members []string) (leader string) {
	var term uint64
	for _, name := range members {
		if m := o.member(name); m.isRunning && m.isLeader && m.term > term {
			leader, term = name, m.term
		}
	}
	return leader
}

// A mark such as {revision-1} stands in a command for a revision at or near a boundary. It becomes a number only
// as the command runs, so it stays at that boundary when the shrinker removes earlier writes.
var revisionMark = regexp.MustCompile(`\{(revision|compacted|deleted)([+-]\d+)?\}`)

// resolve replaces a command's marks with numbers.
func (o *observer) resolve(command string) string {
	if !strings.Contains(command, "{") {
		return command
	}
	return revisionMark.ReplaceAllStringFunc(command, func(mark string) string {
		parts := revisionMark.FindStringSubmatch(mark)
		boundary := map[string]int64{"revision": o.revision, "compacted": o.compacted, "deleted": o.deleted}[parts[1]]
		offset, _ := strconv.ParseInt(parts[2], 10, 64) // With no offset, it is 0.
		return strconv.FormatInt(max(1, boundary+offset), 10)
	})
}
