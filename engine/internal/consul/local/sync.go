package local

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/sim"
)

// Each of these waits is drawn at random, up to twice as long.
const (
	fullSyncInterval = time.Minute
	retryInterval    = 15 * time.Second
)

const (
	// After news of a server, the agents spread their syncs over this time.
	serverUpStagger = 3 * time.Second
	// A full sync reads from any server that has heard from its leader within this time.
	maxStale = 2 * time.Second
	// ServerService is the service that a leader registers for each server. No agent owns it.
	ServerService = "consul"
)

// syncer is the state of anti-entropy, which makes one request at a time.
type syncer struct {
	next *sim.Timer
	// isBusy is true while a request is out. The two flags after it say what is to follow.
	isBusy                bool
	wantsFull, wantsPush  bool
	isNodeSynced, hasRead bool
	// These have the ID of every entry that is not synced, oldest first, and perhaps of some that now are.
	pendingServices, pendingChecks []string
	// waiting are the clients whose changes the next round will push.
	waiting []func()
}

// ServerUp is news of a server that has joined, or of a new leader.
func (s *State) ServerUp() {
	delay := time.Duration(0)
	if s.hasRead {
		delay = s.agent.Random.Between(0, serverUpStagger)
	}
	s.scheduleFullSync(delay)
}

// IsSynced reports whether the catalog has been given all that the agent owns.
func (s *State) IsSynced() bool { return s.isNodeSynced && !s.isBusy }

func (s *State) scheduleFullSync(delay time.Duration) {
	s.next.Cancel()
	s.next = s.agent.After(delay, func() {
		s.wantsFull = true
		s.proceed()
	})
}

func (s *State) pushChanges() {
	s.wantsPush = true
	s.proceed()
}

// proceed starts the next round, if one is wanted and none is under way.
func (s *State) proceed() {
	if s.isBusy || !s.wantsFull && !s.wantsPush {
		return
	}
	isFull, waiting := s.wantsFull, s.waiting
	s.isBusy, s.wantsFull, s.wantsPush, s.waiting = true, false, false, nil
	finish := func() {
		s.isBusy = false
		for _, respond := range waiting {
			respond()
		}
		s.proceed()
	}
	if !isFull {
		s.push(func(err error) {
			if err != nil {
				s.agent.Logf("ERROR", "anti_entropy: failed to sync changes: error=%q", err)
			}
			finish()
		})
		return
	}
	s.compare(true, func(err error) {
		wait := fullSyncInterval
		if err != nil {
			s.agent.Logf("ERROR", "anti_entropy: failed to sync remote state: error=%q", err)
			wait = retryInterval
		}
		s.scheduleFullSync(s.agent.Random.Between(wait, 2*wait))
		finish()
	})
}

func (s *State) queueCheck(c *check) {
	if c.isSynced {
		c.isSynced = false
		s.pendingChecks = append(s.pendingChecks, c.row.CheckID)
	}
}

// compare reads what the catalog has of this node, and then pushes whatever differs. The agent's own view wins.
func (s *State) compare(allowStale bool, done func(error)) {
	query, name := client.Query{Stale: allowStale}, s.agent.Node.Node
	s.agent.AskServers(client.NodeServicesRequest{Query: query, Node: name}, func(reply any, err error) {
		if err != nil {
			done(err)
			return
		}
		node := reply.(client.Indexed[*consuldb.NodeServices])
		if node.Meta.LastContact > maxStale && allowStale {
			s.compare(false, done)
			return
		}
		checks := client.ChecksRequest{Query: query, Filter: consuldb.CheckFilter{Node: name}}
		s.agent.AskServers(checks, func(reply any, err error) {
			if err != nil {
				done(err)
				return
			}
			s.hasRead = true
			s.compareServices(node.Value)
			s.compareChecks(reply.(client.Indexed[[]consuldb.Check]).Value)
			s.pendingServices, s.pendingChecks = slices.Sorted(maps.Keys(s.services)), slices.Sorted(maps.Keys(s.checks))
			s.push(done)
		})
	})
}

func (s *State) compareServices(remote *consuldb.NodeServices) {
	for _, owned := range s.services {
		owned.isSynced = false
	}
	own := s.agent.Node
	s.isNodeSynced = remote != nil && remote.Node.ID == own.ID &&
		maps.Equal(remote.Node.TaggedAddresses, own.TaggedAddresses) && maps.Equal(remote.Node.Meta, own.Meta)
	if remote == nil {
		return
	}
	for _, row := range remote.Services {
		row.Node, row.CreateIndex, row.ModifyIndex = "", 0, 0
		owned := s.service(row.ID)
		switch {
		case owned != nil:
			if owned.row.EnableTagOverride {
				owned.row.Tags = row.Tags
			}
			owned.isSynced = reflect.DeepEqual(owned.row, row)
		case row.ID != ServerService:
			s.services[row.ID] = &service{entry{isRemoved: true}, row}
		}
	}
}

func (s *State) compareChecks(remote []consuldb.Check) {
	for _, owned := range s.checks {
		owned.isSynced = false
	}
	for _, row := range remote {
		owned := s.check(row.CheckID)
		switch {
		case owned != nil:
			// The catalog gives a check its service's name and tags.
			row.ServiceName, row.ServiceTags = owned.row.ServiceName, owned.row.ServiceTags
			if owned.deferral != nil {
				row.Output = owned.row.Output
			}
			owned.isSynced = owned.row.IsSame(row)
		case row.CheckID != consuldb.SerfCheckID:
			s.putCheck(&check{entry: entry{isRemoved: true}, row: row})
		}
	}
}

// write is one request of a push. Its entries are marked as synced as it sets out, so that a change made
// meanwhile is not lost.
type write struct {
	request client.ConsulRequest
	entries []*entry
	// succeed runs if the catalog has taken it.
	succeed func()
}

// push sends the changes one after another, and stops at the first that fails.
func (s *State) push(done func(error)) {
	w := s.nextWrite()
	if w == nil {
		done(nil)
		return
	}
	for _, e := range w.entries {
		e.isSynced = true
	}
	s.agent.AskServers(w.request, func(_ any, err error) {
		if err == nil {
			w.succeed()
			s.push(done)
			return
		}
		for _, e := range w.entries {
			e.isSynced = false
		}
		done(err)
	})
}

// nextWrite returns nil if the catalog is up to date.
func (s *State) nextWrite() *write {
	if !s.isNodeSynced {
		return s.register(consuldb.Registration{}, nil, "Synced node info")
	}
	// An ID stays at the head of its list while its write is out, in case that fails.
	for ; len(s.pendingServices) > 0; s.pendingServices = s.pendingServices[1:] {
		if owned := s.services[s.pendingServices[0]]; owned != nil && !owned.isSynced {
			return s.serviceWrite(owned)
		}
	}
	for ; len(s.pendingChecks) > 0; s.pendingChecks = s.pendingChecks[1:] {
		if owned := s.checks[s.pendingChecks[0]]; owned != nil && !owned.isSynced {
			return s.checkWrite(owned)
		}
	}
	return nil
}

// serviceWrite takes the service's checks along, so that it never looks healthy for want of them.
func (s *State) serviceWrite(owned *service) *write {
	id := owned.row.ID
	if owned.isRemoved {
		return s.deregister(consuldb.Deregistration{ServiceID: id}, &owned.entry, func() {
			s.agent.Logf("INFO", "Deregistered service: service=%s", id)
			for _, c := range s.checksByService[id] {
				if c.isRemoved {
					s.dropCheck(c)
				}
			}
			if s.services[id] == owned {
				delete(s.services, id)
			}
		})
	}
	registration, entries := consuldb.Registration{Service: new(owned.row)}, []*entry{&owned.entry}
	for _, check := range s.checksOf(id) {
		if !check.isSynced {
			registration.Checks, entries = append(registration.Checks, check.row), append(entries, &check.entry)
		}
	}
	return s.register(registration, entries, "Synced service: service="+id)
}

func (s *State) checkWrite(owned *check) *write {
	id := owned.row.CheckID
	if !owned.isRemoved {
		stop(&owned.deferral)
		// The service goes along, in case the catalog has lost it.
		registration := consuldb.Registration{Checks: []consuldb.Check{owned.row}}
		if service := s.service(owned.row.ServiceID); service != nil {
			registration.Service = new(service.row)
		}
		return s.register(registration, []*entry{&owned.entry}, "Synced check: check="+id)
	}
	return s.deregister(consuldb.Deregistration{CheckID: id}, &owned.entry, func() {
		s.agent.Logf("INFO", "Deregistered check: check=%s", id)
		if s.checks[id] == owned {
			s.dropCheck(owned)
		}
	})
}

func (s *State) register(registration consuldb.Registration, entries []*entry, logged string) *write {
	registration.Node, registration.SkipNodeUpdate = s.agent.Node, s.isNodeSynced
	return &write{client.RegisterRequest{Registration: registration}, entries, func() {
		s.isNodeSynced = true
		s.agent.Logf("INFO", "%s", logged)
	}}
}

func (s *State) deregister(deregistration consuldb.Deregistration, removed *entry, succeed func()) *write {
	deregistration.Node = s.agent.Node.Node
	return &write{client.DeregisterRequest{Deregistration: deregistration}, []*entry{removed}, succeed}
}
