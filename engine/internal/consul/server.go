package consul

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// A server gossips, and a leader looks after the configuration, this often.
const tickInterval = time.Second

var errLeadershipLost = member.Ambiguous(errors.New("leadership lost while committing log")) // Consul's text

// command is the content of a log entry: one of the fields after Request.
type command struct {
	Request uint64
	Write   *client.Write  `json:",omitempty"`
	Restore *client.Backup `json:",omitempty"`
}

// server is one life of a Consul server.
type server struct {
	node       *member.Node
	datacenter *datacenter
	options    Options
	store      store
	lan, wan   pool
	pilot      *autopilot // while it leads
	departure  departure
	routes     map[string]int // how many times the route to each datacenter has failed
	forwards   []*forward
	// waiters look at the server after each batch of work, until they say that they are done.
	waiters     []func() (done bool)
	proposals   []*proposal
	readIndexes map[uint64]uint64 // by request
	// changes counts changes to the keys, and reloads the times that all were replaced.
	changes, reloads int
}

type proposal struct {
	request, term uint64
	respond       responder
}

func newServer(node *member.Node, d *datacenter) *server {
	// Real Consul keeps its store in memory, and has only its last snapshot until a leader says what
	// is committed. Clients can tell only if it answers them before that.
	node.Hooks.VolatileStore = node.Bugs[bug.ServeStaleAtOnce]
	return &server{
		node: node, datacenter: d, options: node.Options.(Options), store: newStore(),
		lan: pool{}, wan: pool{}, routes: map[string]int{}, readIndexes: map[uint64]uint64{},
	}
}

func (s *server) random() *sim.Stream { return s.node.World().Random.Stream("consul " + s.node.Name) }

func (s *server) Open() {
	d, m := s.datacenter, s.node.Member
	if config, asked := d.recovery[m]; asked {
		delete(d.recovery, m)
		s.node.Recover(config)
		_ = d.files.Remove(m.DataPath("raft/peers.json"), false) // it was read a moment ago
		m.Logf("INFO", "deleted peers.json file after successful recovery")
	} else if s.options.Legacy && s.options.Bootstrap && m.StoredTerm() > 0 && !m.Config().Has(m.ID) {
		s.node.Recover(m.Config().With(m.ID, true))
	}
}

func (s *server) Start() {
	switch {
	case s.node.Raft.Blank() && s.options.Bootstrap:
		s.node.Raft.Bootstrap([]uint64{s.node.ID})
	case !s.node.Raft.Blank() && s.options.BootstrapExpect > 0:
		s.node.Logf("INFO", "Raft data found, disabling bootstrap mode")
		s.options.BootstrapExpect = 0
	}
	s.gossip()
	// Servers started together must all be up before any counts the others.
	s.node.After(0, s.tick)
}

func (s *server) tick() {
	s.node.After(tickInterval, s.tick)
	s.gossip()
	s.maybeBootstrap()
	s.watchForwards()
	if s.pilot != nil {
		s.pilot.tick()
	}
}

// maybeBootstrap forms a cluster once enough servers have met, unless one of them already has peers.
func (s *server) maybeBootstrap() {
	var met []*member.Member
	for _, m := range s.node.Group.Members {
		if s.lan.status(m) == alive && serverOf(m) != nil {
			met = append(met, m)
		}
	}
	if s.options.BootstrapExpect == 0 || len(met) < s.options.BootstrapExpect || !s.node.Raft.Blank() {
		return
	}
	s.options.BootstrapExpect = 0
	for _, m := range met {
		if len(m.Config().Voters) > 0 || serverOf(m).options.Bootstrap {
			s.node.Logf("INFO", "Existing Raft peers reported by server, disabling bootstrap mode: server=%s", m.Name)
			return
		}
	}
	s.node.Logf("INFO", "Found expected number of peers, attempting bootstrap")
	s.node.Raft.Bootstrap(member.IDs(met))
}

func (s *server) Image() member.Image { return s.store.clone() }

func (s *server) Restore(image member.Image) {
	s.store = image.(store).clone()
	s.changes, s.reloads = s.changes+1, s.reloads+1
}

func (s *server) Summary() trace.Store {
	return trace.Store{Revision: int64(s.store.latest), Fingerprint: s.store.keys.Fingerprint()}
}

func (s *server) Keys() []trace.Key { return differences(nil, scan(s.store.keys, "", true)) }

func (s *server) Describe(entry []byte) trace.Entry {
	c := s.decode(entry)
	if c.Restore != nil {
		keys := record.Count(len(c.Restore.Pairs), "key")
		text := fmt.Sprintf("Replace all keys with a snapshot taken at index %d, which has %s.", c.Restore.Index, keys)
		return trace.Entry{Request: c.Request, Kind: "snapshot restore", Label: "restore", Text: text}
	}
	event := trace.Entry{Request: c.Request, Kind: "delete", Label: writeLabel(*c.Write), Text: writeLabel(*c.Write)}
	if !c.Write.Delete {
		event.Kind, event.Text = "put", event.Text+" "+showValue(c.Write.Value)
	}
	event.Steps = []trace.Step{{Kind: "op", Text: event.Text}}
	return event
}

func (s *server) MayWrite(entry []byte, key string) bool {
	w := s.decode(entry).Write
	return w == nil || w.Key == key || w.Recurse && strings.HasPrefix(key, w.Key)
}

func writeLabel(w client.Write) string {
	if w.Delete {
		return keyLabel("del", w.Key, w.Recurse)
	}
	return keyLabel("put", w.Key, false)
}

func keyLabel(verb, key string, recurse bool) string {
	if recurse {
		key += "*"
	}
	return verb + " " + record.Brief(record.Display(key))
}

func (s *server) Apply(entry []byte, report *trace.Applied) bool {
	c, ok := s.decode(entry), true
	index, _ := s.node.Applier.Applied()
	if c.Restore != nil {
		report.Changes, report.Restored = s.store.restore(*c.Restore, index), true
		s.reloads++
	} else {
		report.Changes, ok = s.store.write(*c.Write, index)
		report.Outcomes = []trace.Outcome{outcome(*c.Write, len(report.Changes), ok)}
	}
	changed := len(report.Changes) > 0 || c.Restore != nil
	if changed {
		s.changes++
	}
	if at := slices.IndexFunc(s.proposals, func(p *proposal) bool { return p.request == c.Request }); at >= 0 {
		respond := s.proposals[at].respond
		result := written{reply: ok}
		if c.Restore != nil {
			result.reply = client.NoContent{}
		}
		if changed {
			result.receipt = s.node.Applier.Receipt()
		}
		s.proposals, report.Waiting = slices.Delete(s.proposals, at, at+1), true
		respond(result, nil)
	}
	return changed
}

func outcome(w client.Write, changes int, ok bool) trace.Outcome {
	switch {
	case !ok:
		return trace.Outcome{Result: "failed", Detail: "CAS failed"}
	case w.Delete:
		return trace.Outcome{Result: "deleted", Detail: record.Count(changes, "key")}
	case changes == 0:
		return trace.Outcome{Result: "written", Detail: "no change"}
	default:
		return trace.Outcome{Result: "written"}
	}
}

func (s *server) decode(entry []byte) *command {
	return s.datacenter.commands.Decode(entry, func(entry []byte) (c *command) {
		if err := json.Unmarshal(entry, &c); err != nil {
			panic(err)
		}
		return c
	})
}

// written is the reply to a write, with the entry that the write became.
type written struct {
	reply   any
	receipt member.Receipt
}

func (s *server) propose(c command, respond responder) {
	entry, err := json.Marshal(c)
	if err == nil {
		err = s.node.Raft.Propose(entry)
	}
	if err != nil {
		respond(nil, errLeadershipLost)
		return
	}
	s.proposals = append(s.proposals, &proposal{c.Request, s.node.Raft.Term(), respond})
}

// await runs check after each batch of work until it is done, starting now.
func (s *server) await(check func() (done bool)) {
	if !check() {
		s.waiters = append(s.waiters, check)
	}
}

func (s *server) Settle() {
	switch leads := s.node.Raft.IsLeader(); {
	case leads && (s.pilot == nil || s.pilot.term != s.node.Raft.Term()):
		s.pilot = newAutopilot(s)
		s.startLease()
	case !leads:
		s.pilot = nil
	}
	s.proposals = slices.DeleteFunc(s.proposals, func(p *proposal) bool {
		lost := !s.node.Raft.IsLeader() || p.term != s.node.Raft.Term()
		if lost {
			p.respond(nil, errLeadershipLost)
		}
		return lost
	})
	waiters := s.waiters
	s.waiters = nil
	for _, check := range waiters {
		s.await(check)
	}
	if s.pilot != nil {
		s.pilot.reconcile()
	}
}
