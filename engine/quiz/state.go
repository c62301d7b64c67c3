package quiz

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"raftarium/engine/trace"
)

// recentWrites is how many of a cluster's latest writes may be asked about.
const recentWrites = 32

// state is what a run's trace has said so far.
type state struct {
	clusters []*cluster
	members  map[string]*member
	// datacenters has the cluster of each of Consul's client agents.
	datacenters map[string]string
	// faults are those that `sim heal` would mend.
	faults map[fault]bool
}

// fault is something wrong with a link, or with one member if `to` is empty.
type fault struct {
	kind     faultKind
	from, to string
}

type faultKind int

const (
	cutLink faultKind = iota
	poorLink
	messageRule
	poorDisk
	slowWatches
	trapSet
)

type cluster struct {
	trace.Cluster
	members []*member
	quorum  trace.Quorum
	// writes are the latest entries that came from clients, oldest first.
	writes      []*entry
	uncommitted map[EntryID]*entry
	// changed is when a member last started, ended or took a role, or a client wrote.
	changed time.Duration
	// loaded is true if a program, and not a person, has written to it.
	loaded bool
}

type member struct {
	name    string
	cluster *cluster
	process trace.Member
	role    trace.Role
	log     trace.Log
}

type entry struct {
	trace.Entry
	committed bool
	// storedBy are the voters that had it on disk when it was committed, if the trace says.
	storedBy []string
	// uncounted is true if a leader has found it on a majority, but it is of an earlier term.
	uncounted bool
}

func (s *state) cluster(name string) *cluster {
	at := slices.IndexFunc(s.clusters, func(c *cluster) bool { return c.Name == name })
	if at >= 0 {
		return s.clusters[at]
	}
	c := &cluster{Cluster: trace.Cluster{Name: name}, uncommitted: map[EntryID]*entry{}}
	s.clusters = append(s.clusters, c)
	return c
}

// clusterBehind is the cluster that serves a member's or a client agent's requests. It is nil if there is no server.
func (s *state) clusterBehind(name string) *cluster {
	if m := s.members[name]; m != nil {
		return m.cluster
	}
	at := slices.IndexFunc(s.clusters, func(c *cluster) bool { return c.Name == s.datacenters[name] })
	if at < 0 {
		return nil
	}
	return s.clusters[at]
}

func (s *state) add(at time.Duration, event trace.Event) {
	switch event := event.(type) {
	case trace.Cluster:
		c := s.cluster(event.Name)
		c.Cluster = event
		for _, name := range event.Members[len(c.members):] {
			s.members[name] = &member{name: name, cluster: c}
			c.members = append(c.members, s.members[name])
		}
	case trace.Member:
		s.members[event.Member].process = event
		s.members[event.Member].cluster.changed = at
	case trace.Role:
		s.members[event.Member].role = event
		s.members[event.Member].cluster.changed = at
	case *trace.Log:
		s.members[event.Member].setLog(event)
	case trace.Quorum:
		s.cluster(event.Cluster).quorum = event
	case trace.Entry:
		s.cluster(event.Cluster).addEntry(at, event)
	case trace.Uncommitted:
		if e := s.members[event.Member].cluster.uncommitted[EntryID{event.Index, event.Term}]; e != nil {
			e.uncounted = true
		}
	case trace.Request:
		if c := s.clusterBehind(event.Member); c != nil && event.Background && event.Kind == "write" {
			c.loaded = true
		}
	case trace.Agent:
		s.datacenters[event.Agent] = event.Cluster
	default:
		s.addFault(event)
	}
}

func (s *state) addFault(event trace.Event) {
	set := func(f fault, isOn bool) {
		if isOn {
			s.faults[f] = true
		} else {
			delete(s.faults, f)
		}
	}
	switch event := event.(type) {
	case trace.Link:
		set(fault{cutLink, event.From, event.To}, event.Cut)
		isSlow := event.Latency != event.BaseLatency
		set(fault{poorLink, event.From, event.To}, isSlow || event.Loss > 0 || event.Down > 0)
	case trace.Gate:
		set(fault{messageRule, event.From, event.To}, len(event.Rules) > 0 || event.Held > 0)
	case trace.DiskFault:
		set(fault{poorDisk, event.Member, ""}, event.Latency > 0 || event.StalledUntil > 0)
	case trace.WatchFault:
		set(fault{slowWatches, event.Member, ""}, event.Delay > 0)
	case trace.Traps:
		set(fault{trapSet, event.Member, ""}, len(event.Set) > 0 || len(event.Held) > 0)
	}
}

// hasFault reports whether a fault of a kind lies on a member, or on a link from it to another of its cluster.
func (s *state) hasFault(kind faultKind, m *member) bool {
	onLink := func(to *member) bool { return s.faults[fault{kind, m.name, to.name}] }
	return s.faults[fault{kind, m.name, ""}] || slices.ContainsFunc(m.cluster.members, onLink)
}

// latestClusters returns those that have changed last, which are the ones that the reader is likely to be watching.
func (s *state) latestClusters(most int) []*cluster {
	clusters := slices.Clone(s.clusters)
	slices.SortStableFunc(clusters, func(a, b *cluster) int { return cmp.Compare(b.changed, a.changed) })
	return clusters[:min(len(clusters), most)]
}

func (c *cluster) addEntry(at time.Duration, event trace.Entry) {
	if event.Request == 0 {
		return
	}
	e := &entry{Entry: event}
	c.uncommitted[e.id()] = e
	if !slices.Contains([]string{"put", "delete", "transaction"}, event.Kind) {
		return
	}
	// A cluster that has been founded anew uses indexes and terms again.
	c.writes = slices.DeleteFunc(c.writes, func(old *entry) bool { return old.id() == e.id() })
	c.writes = append(c.writes[max(0, len(c.writes)-recentWrites+1):], e)
	c.changed = at
}

func (m *member) setLog(log *trace.Log) {
	// The event's memory is used again.
	m.log.First, m.log.Last, m.log.Commit, m.log.Applied = log.First, log.Last, log.Commit, log.Applied
	m.log.Terms = append(m.log.Terms[:0], log.Terms...)
	if log.Committed == nil {
		return
	}
	for _, entries := range log.Committed.Entries {
		for index := entries.From; index <= entries.To; index++ {
			if e := m.cluster.uncommitted[EntryID{index, entries.Term}]; e != nil {
				e.committed, e.storedBy = true, slices.Clone(log.Committed.Holders)
				delete(m.cluster.uncommitted, e.id())
			}
		}
	}
}

func (m *member) running() bool { return m.process.Status == "running" }

func (m *member) isUp() bool { return m.running() || m.process.Status == "paused" }

func (m *member) leads() bool { return m.running() && m.role.Role == "leader" }

func (m *member) votes() bool { return slices.Contains(m.cluster.quorum.Voters, m.name) }

func (m *member) electionTimeout() time.Duration {
	return time.Duration(m.process.ElectionTimeout) * time.Microsecond
}

// termAt is the term of the member's entry at an index, or 0 if its log has none there.
func (m *member) termAt(index uint64) (term uint64) {
	if index < m.log.First || index > m.log.Last {
		return 0
	}
	for _, run := range m.log.Terms {
		if run.From <= index {
			term = run.Term
		}
	}
	return term
}

// holds reports whether an entry is in the member's log, or is a committed one that its snapshot covers.
func (m *member) holds(e *entry) bool {
	return m.termAt(e.Index) == e.Term || e.committed && e.Index < m.log.First
}

// group is the running members that m can reach, directly or through each other.
func (m *member) group() trace.Group {
	for _, group := range m.cluster.quorum.Groups {
		if slices.Contains(group.Members, m.name) {
			return group
		}
	}
	return trace.Group{}
}

func (m *member) hasMajority() bool { return len(m.group().Quorate) > 0 }

// leader is the running leader of the highest term, or nil.
func (c *cluster) leader() (leader *member) {
	for _, m := range c.members {
		if m.leads() && (leader == nil || m.role.Term > leader.role.Term) {
			leader = m
		}
	}
	return leader
}

func (c *cluster) holders(e *entry) []*member {
	return filter(c.members, func(m *member) bool { return m.votes() && m.holds(e) })
}

// representatives returns one running member for each different position: role, leader, side of a cut and last entry.
// Those with no majority come first.
func (c *cluster) representatives() []*member {
	var chosen []*member
	for _, m := range filter(c.members, (*member).running) {
		isAlike := func(other *member) bool {
			return m.leads() == other.leads() && m.role.Leader == other.role.Leader && m.votes() == other.votes() &&
				slices.Contains(m.group().Members, other.name) &&
				m.log.Last == other.log.Last && m.termAt(m.log.Last) == other.termAt(other.log.Last)
		}
		if !slices.ContainsFunc(chosen, isAlike) {
			chosen = append(chosen, m)
		}
	}
	return preferring(chosen, func(m *member) bool { return !m.hasMajority() })
}

func (e *entry) id() EntryID { return EntryID{e.Index, e.Term} }

// plainPut matches the label of a put whose key needs no quotes, and has not been shortened.
var plainPut = regexp.MustCompile(`^put ([\w/][\w/.-]*)$`)

// key is the one that the entry puts, if that is a plain word.
func (e *entry) key() string {
	if match := plainPut.FindStringSubmatch(e.Label); match != nil {
		return match[1]
	}
	return ""
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// preferring moves the items that pass a test to the front.
func preferring[T any](all []T, test func(T) bool) []T {
	return append(filter(all, test), filter(all, func(item T) bool { return !test(item) })...)
}

func firstFew[T any](all []T, most int) []T { return all[:min(len(all), most)] }
