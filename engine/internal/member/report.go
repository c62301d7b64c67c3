package member

import (
	"fmt"
	"slices"

	"raftarium/engine/trace"
)

func (m *Member) event() trace.Member {
	return trace.Member{
		Member: m.Name, Cluster: m.Group.Name, Site: m.Site, Address: m.Address, ID: fmt.Sprintf("%x", m.ID),
		ClusterID: m.ClusterID,
		Version:   m.Version, Bugs: m.Bugs.Names(), Status: string(m.status), Panic: m.panic, Wiped: m.wiped,
		ElectionTimeout: m.Settings.ElectionTimeout.Microseconds(), ModelledAs: m.ModelledAs,
		BugsAdded: m.Bugs.Without(m.Shipped).Names(), BugsRemoved: m.Shipped.Without(m.Bugs).Names(),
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
		m.reportDisk()
	}
}

// shownDisk is what the trace was last told about a member's disk.
type shownDisk struct {
	disk     trace.Disk
	database trace.Database
	side     trace.SideFiles
}

func (m *Member) reportDisk() {
	hard, store, shown := m.durable.hard, &m.durable.store, &m.stored
	disk := trace.Disk{
		Member: m.Name, Term: hard.GetTerm(), Vote: m.Group.nameOf(hard.GetVote()),
		Store: store.index, Unapplied: store.unapplied,
	}
	if disk != shown.disk {
		shown.disk = disk
		m.world.Bus.Emit(disk)
	}

	// Only a product whose store is one file has the rest.
	image, isFile := store.image.(DatabaseImage)
	if !isFile && shown.database.Member == "" {
		return
	}
	var database trace.Database
	if isFile {
		database = image.Describe()
	}
	database.Member, database.Unlinked = m.Name, m.node != nil && m.node.Backend.isUnlinked()
	if store.holds != nil && *store.holds != store.index {
		database.Misstamped, database.Holds = true, *store.holds
	}
	if database != shown.database {
		shown.database = database
		m.world.Bus.Emit(database)
	}
	if side := m.durable.side; side.HasCopy != shown.side.HasCopy || !slices.Equal(side.Snapshots, shown.side.Snapshots) {
		shown.side = trace.SideFiles{Member: m.Name, Snapshots: side.Snapshots, HasCopy: side.HasCopy}
		m.world.Bus.Emit(shown.side)
	}
}

func (d shownDisk) state() (events []trace.Event) {
	if d.disk.Member != "" {
		events = append(events, d.disk)
	}
	if d.database.Member != "" {
		events = append(events, d.database)
	}
	if d.side.Member != "" {
		events = append(events, d.side)
	}
	return events
}

// state returns the events that rebuild the member from nothing.
func (m *Member) state() []trace.Event {
	events := []trace.Event{m.event(), m.role, m.peersEvent(), m.log, m.keys()}
	events = append(events, m.stored.state()...)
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
