package still

import (
	"slices"

	"raftarium/engine/recording"
	"raftarium/engine/trace"
)

// scene is the fold of a trace up to one moment.
type scene struct {
	// from is when the step began. A scene that is not stepwise reaches back to the run's start.
	from, now int64
	stepwise  bool
	chosen    []string // the clusters that the story wants in the topology, or none for all
	clusters  []trace.Cluster
	members   map[string]*member
	quorums   map[string]trace.Quorum // by cluster
	links     map[way]trace.Link
	gates     map[way]trace.Gate
	labels    map[entryID]string
	findings  []trace.Finding
	replicas  []trace.Replicator
	agents    []trace.Agent
	traffic
}

type way struct{ from, to string }

type entryID struct {
	cluster     string
	index, term uint64
}

type member struct {
	name     string
	process  trace.Member
	role     trace.Role
	peers    trace.Peers
	log      trace.Log
	store    trace.Store
	progress map[string]trace.Progress
	phases   []phase
	// skipped are the entries that its store counts as applied, and lacks.
	skipped []uint64
}

// phase is what a member is, from a time until its next one.
type phase struct {
	t     int64
	state string
	term  uint64
}

// extent ends a fold at a time, or once so many commands have ended. A step's end cannot be told by
// time alone, as the next step may crash a member in the same instant.
type extent struct {
	until    int64
	commands int
	earlier  int // commands, before the step
}

func newScene() *scene {
	return &scene{
		members: map[string]*member{}, quorums: map[string]trace.Quorum{}, labels: map[entryID]string{},
		links: map[way]trace.Link{}, gates: map[way]trace.Gate{},
		traffic: traffic{requests: map[uint64]trace.Request{}},
	}
}

func (s *scene) fold(chunks []recording.Chunk, reach extent) error {
	ended := 0
	for _, chunk := range chunks {
		events, _, err := chunk.Decode()
		if err != nil {
			return err
		}
		for _, at := range events {
			if ended == reach.commands || at.T > reach.until {
				return nil
			}
			s.apply(at)
			if exit, exits := at.Event.(trace.Exit); !exits || exit.Terminal != 0 || !s.stepwise {
				continue
			}
			ended++
			s.now = at.T
			if ended == reach.earlier {
				// What is still on its way arrives in this step.
				s.from, s.forgotten = at.T, 0
				s.hops = slices.DeleteFunc(s.hops, func(h *hop) bool { return h.lands <= at.T })
			}
		}
	}
	return nil
}

// apply passes over keyframes, which only repeat what came before them.
func (s *scene) apply(at trace.Stamped) {
	switch e := at.Event.(type) {
	case trace.Cluster:
		s.clusters = put(s.clusters, e, func(old trace.Cluster) bool { return old.Name == e.Name })
	case trace.Quorum:
		s.quorums[e.Cluster] = e
	case trace.Finding:
		s.findings = put(s.findings, e, func(old trace.Finding) bool { return old.ID == e.ID })
	case trace.Replicator:
		s.replicas = put(s.replicas, e, func(old trace.Replicator) bool { return old.Route == e.Route })
	case trace.Agent:
		s.agents = put(s.agents, e, func(old trace.Agent) bool { return old.Agent == e.Agent })
	case trace.Link:
		s.links[way{e.From, e.To}] = e
	case trace.Gate:
		s.gates[way{e.From, e.To}] = e
	case trace.Entry:
		s.labels[entryID{e.Cluster, e.Index, e.Term}] = e.Label
	case trace.Member:
		m := s.member(e.Member)
		m.process = e
		m.notePhase(at.T)
	case trace.Role:
		m := s.member(e.Member)
		m.role, m.progress = e, map[string]trace.Progress{}
		m.notePhase(at.T)
	case trace.Peers:
		s.member(e.Member).peers = e
	case trace.Log:
		s.member(e.Member).log = e
	case trace.Progress:
		s.member(e.Member).progress[e.Follower] = e
	case trace.Applied:
		s.member(e.Member).store = e.Store
	case trace.Keys:
		m := s.member(e.Member)
		m.store = e.Store
		m.skipped = slices.DeleteFunc(
			m.skipped,
			func(index uint64) bool { return e.Index < index || e.Source == "snapshot" },
		)
	case trace.Skipped:
		m := s.member(e.Member)
		if !slices.Contains(m.skipped, e.Index) {
			m.skipped = append(m.skipped, e.Index)
		}
	case trace.Message:
		s.addMessage(at, e)
	case trace.Catch:
		s.addCatch(at.T, e)
	case trace.Drop:
		s.addDrop(at.T, e)
	case trace.Request:
		s.addRequest(at.T, e)
	case trace.Reply:
		s.addReply(at.T, e)
	}
}

// put replaces the item that is the same thing, or else adds one.
func put[T any](items []T, item T, same func(T) bool) []T {
	if at := slices.IndexFunc(items, same); at >= 0 {
		items[at] = item
		return items
	}
	return append(items, item)
}

func (s *scene) member(name string) *member {
	if s.members[name] == nil {
		s.members[name] = &member{name: name, role: trace.Role{Role: "follower"}, progress: map[string]trace.Progress{}}
	}
	return s.members[name]
}

func (s *scene) membersOf(cluster trace.Cluster) []*member {
	var members []*member
	for _, name := range cluster.Members {
		if m := s.members[name]; m != nil {
			members = append(members, m)
		}
	}
	return members
}

// spokesman is the member whose view stands for its cluster's: the leader, or else the one furthest on.
func spokesman(members []*member) *member {
	rank := func(m *member) []uint64 {
		switch {
		case m.leads():
			return []uint64{m.role.Term, 1, m.log.Applied}
		case m.up():
			return []uint64{0, 1, m.log.Applied}
		}
		return []uint64{0, 0, m.log.Applied}
	}
	if len(members) == 0 {
		return &member{}
	}
	return slices.MaxFunc(members, func(a, b *member) int { return slices.Compare(rank(a), rank(b)) })
}

// oddAt lists the entries at which a broken check finds a member to be the odd one out. One that
// names no entry is 0.
func (s *scene) oddAt(m *member) []uint64 {
	var indexes []uint64
	for _, finding := range s.findings {
		if !finding.Repaired && slices.Contains(finding.Members, m.name) {
			indexes = append(indexes, finding.Index)
		}
	}
	return indexes
}

func (m *member) up() bool    { return m.process.Status == "running" }
func (m *member) leads() bool { return m.up() && m.role.Role == "leader" }

// state is its role while it runs, and otherwise why it does not.
func (m *member) state() string {
	if m.up() {
		return m.role.Role
	}
	return m.process.Status
}

func (m *member) notePhase(t int64) {
	if last := len(m.phases) - 1; last >= 0 && m.phases[last].t == t {
		m.phases = m.phases[:last]
	}
	if last := len(m.phases) - 1; last < 0 || m.phases[last].state != m.state() || m.phases[last].term != m.role.Term {
		m.phases = append(m.phases, phase{t, m.state(), m.role.Term})
	}
}

func (m *member) termAt(index uint64) (term uint64, held bool) {
	for _, run := range m.log.Terms {
		if run.From <= index {
			term, held = run.Term, true
		}
	}
	return term, held && index >= m.log.First && index <= m.log.Last
}
