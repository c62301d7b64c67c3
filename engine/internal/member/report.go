package member

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/bug"
	"raftarium/engine/trace"
)

func (m *Member) event() trace.Member {
	released := bug.InRelease(m.Group.Product, m.Version)
	return trace.Member{
		Member: m.Name, Cluster: m.Group.Name, Site: m.Site, Address: m.Address, ID: fmt.Sprintf("%x", m.ID),
		ClusterID: m.ClusterID,
		Version:   m.Version, Bugs: m.Bugs.Names(), Status: string(m.status), Panic: m.panic, Wiped: m.wiped,
		ElectionTimeout: m.Settings.ElectionTimeout.Microseconds(), ModelledAs: m.ModelledAs,
		BugsAdded: m.Bugs.Without(released).Names(), BugsRemoved: released.Without(m.Bugs).Names(),
	}
}

// Report emits the state of the member's process.
func (m *Member) Report() {
	m.world.Disturbances++
	m.world.Bus.Emit(m.event())
	m.Group.quorumChanged()
}

func (m *Member) setRole(role trace.Role) {
	old := m.role
	if role.Role != old.Role || role.Term != old.Term || role.Leader != old.Leader || role.Vote != old.Vote {
		m.role = role
		m.world.Bus.Emit(role)
		m.Group.quorumChanged()
	}
}

func (m *Member) setLog(log *trace.Log) {
	old := &m.log
	log.SyncedCommit = m.durable.hard.GetCommit()
	if log.First != old.First || log.Last != old.Last || log.Synced != old.Synced || log.Commit != old.Commit ||
		log.Applied != old.Applied || log.SyncedCommit != old.SyncedCommit || !slices.Equal(log.Terms, old.Terms) {
		var committed *trace.Commit
		var removed *trace.Removal
		if m.world.Bus.Detailed {
			committed, removed = m.commitOf(log), m.removalOf(log)
			m.Group.logChanged()
		}
		m.log = *log
		m.log.Committed, m.log.Removed = committed, removed
		m.world.Bus.Emit(&m.log)
	}
	if m.world.Bus.Detailed {
		if stored := m.diskEvent(); stored != m.stored {
			m.stored = stored
			m.world.Bus.Emit(stored)
		}
	}
}

func (m *Member) diskEvent() trace.Disk {
	hard, store := m.durable.hard, &m.durable.store
	return trace.Disk{
		Member: m.Name, Term: hard.GetTerm(), Vote: m.Group.nameOf(hard.GetVote()),
		Store: store.index, Unapplied: store.unapplied,
	}
}

// state returns the events that rebuild the member from nothing.
func (m *Member) state() []trace.Event {
	events := []trace.Event{m.event(), m.role, m.peersEvent(), m.log, m.keys()}
	if m.stored.Member != "" {
		events = append(events, m.stored)
	}
	if m.diskIsFaulty() {
		events = append(events, m.diskFaultEvent())
	}
	if m.watchDelay > 0 {
		events = append(events, m.watchFaultEvent())
	}
	events = append(events, m.Traps.State()...)
	if m.node != nil {
		events = append(events, m.node.state()...)
	}
	return events
}
