package still

import (
	"encoding/json"
	"fmt"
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
	links     map[way]trace.Link
	gates     map[way]trace.Gate
	labels    map[entryID]string
	findings  []trace.Finding
	replicas  []trace.Replicator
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

// stamp is what every event has in JSON. Repeat is a count and a period.
type stamp struct {
	T      int64    `json:"t"`
	Type   string   `json:"type"`
	Repeat [2]int64 `json:"repeat"`
}

func newScene() *scene {
	return &scene{
		members: map[string]*member{}, links: map[way]trace.Link{}, gates: map[way]trace.Gate{}, labels: map[entryID]string{},
		traffic: traffic{requests: map[uint64]trace.Request{}},
	}
}

func (s *scene) fold(chunks []recording.Chunk, reach extent) error {
	ended := 0
	for _, chunk := range chunks {
		var content struct{ Events []json.RawMessage }
		text, err := chunk.Open()
		if err == nil {
			err = json.Unmarshal(text, &content)
		}
		if err != nil {
			return fmt.Errorf("its trace is damaged: %w", err)
		}
		for _, raw := range content.Events {
			var at stamp
			if err := json.Unmarshal(raw, &at); err != nil {
				return fmt.Errorf("its trace is damaged: %w", err)
			}
			if ended == reach.commands || at.T > reach.until {
				return nil
			}
			if err := s.apply(at, raw); err != nil {
				return fmt.Errorf("its trace is damaged: %w", err)
			}
			if at.Type == "exit" && s.stepwise {
				if ended, s.now = ended+1, at.T; ended == reach.earlier {
					// What is still on its way arrives in this step.
					s.from, s.forgotten = at.T, 0
					s.hops = slices.DeleteFunc(s.hops, func(h *hop) bool { return h.lands <= at.T })
				}
			}
		}
	}
	return nil
}

func read[Event any](raw []byte, err *error) (event Event) {
	*err = json.Unmarshal(raw, &event)
	return event
}

// apply passes over keyframes, which only repeat what came before them.
func (s *scene) apply(at stamp, raw []byte) (err error) {
	switch at.Type {
	case "cluster":
		e := read[trace.Cluster](raw, &err)
		s.clusters = put(s.clusters, e, func(old trace.Cluster) bool { return old.Name == e.Name })
	case "finding":
		e := read[trace.Finding](raw, &err)
		s.findings = put(s.findings, e, func(old trace.Finding) bool { return old.ID == e.ID })
	case "replicator":
		e := read[trace.Replicator](raw, &err)
		s.replicas = put(s.replicas, e, func(old trace.Replicator) bool { return old.Route == e.Route })
	case "link":
		e := read[trace.Link](raw, &err)
		s.links[way{e.From, e.To}] = e
	case "gate":
		e := read[trace.Gate](raw, &err)
		s.gates[way{e.From, e.To}] = e
	case "entry":
		e := read[trace.Entry](raw, &err)
		s.labels[entryID{e.Cluster, e.Index, e.Term}] = e.Label
	case "member":
		e := read[trace.Member](raw, &err)
		m := s.member(e.Member)
		m.process = e
		m.notePhase(at.T)
	case "role":
		e := read[trace.Role](raw, &err)
		m := s.member(e.Member)
		m.role, m.progress = e, map[string]trace.Progress{}
		m.notePhase(at.T)
	case "peers":
		e := read[trace.Peers](raw, &err)
		s.member(e.Member).peers = e
	case "log":
		e := read[trace.Log](raw, &err)
		s.member(e.Member).log = e
	case "progress":
		e := read[trace.Progress](raw, &err)
		s.member(e.Member).progress[e.Follower] = e
	case "applied":
		e := read[trace.Keys](raw, &err) // the two name a member and its store alike
		s.member(e.Member).store = e.Store
	case "keys":
		e := read[trace.Keys](raw, &err)
		m := s.member(e.Member)
		m.store = e.Store
		m.skipped = slices.DeleteFunc(m.skipped, func(index uint64) bool { return e.Index < index || e.Source == "snapshot" })
	case "skipped":
		e := read[trace.Skipped](raw, &err)
		m := s.member(e.Member)
		if !slices.Contains(m.skipped, e.Index) {
			m.skipped = append(m.skipped, e.Index)
		}
	case "message":
		s.addMessage(at, read[trace.Message](raw, &err))
	case "catch":
		s.addCatch(at.T, read[trace.Catch](raw, &err))
	case "drop":
		s.addDrop(at.T, read[trace.Drop](raw, &err))
	case "request":
		s.addRequest(at.T, read[trace.Request](raw, &err))
	case "reply":
		s.addReply(at.T, read[trace.Reply](raw, &err))
	}
	return err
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
