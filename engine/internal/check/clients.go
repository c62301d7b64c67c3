package check

import (
	"cmp"
	"slices"

	"raftarium/engine/trace"
)

// clients holds the memory of the checks that judge what watchers and lock holders are told.
type clients struct {
	revisionLogs map[string]*revisionLog // by cluster
}

// revisionLog is what one etcd cluster has done since its history began, and who is following it.
type revisionLog struct {
	checker *Checker
	name    string
	changes []change // in order of revision, as the first member to apply each made it
	latest  int64    // the highest revision that any member has reached
	// compacted is the highest revision to which any member has compacted. The changes before shed are dropped.
	compacted, shed int64
	// A forced new cluster applies the old one's entries again, up to this index.
	replayed   uint64
	watchers   []*watcher
	contenders []trace.Lock // those whose leases live
}

type change struct {
	revision int64
	key      string
	deleted  bool
}

func changeOf(key trace.Key) change { return change{key.Revision, key.Key, key.Deleted} }

func (c *Checker) observeClients(event trace.Event) {
	switch e := event.(type) {
	case trace.Cluster:
		if c.revisionLogs == nil {
			c.revisionLogs = map[string]*revisionLog{}
		}
		if e.Product == "etcd" && c.revisionLogs[e.Name] == nil {
			c.revisionLogs[e.Name] = &revisionLog{checker: c, name: e.Name}
		}
	case trace.Keys:
		if l := c.revisionLogOf(e.Member); l != nil {
			l.load(e)
		}
	case trace.Refound:
		if l := c.revisionLogs[e.Cluster]; l != nil && e.Backup == 0 {
			l.rewind(e.Kept)
		} else if l != nil {
			l.rewind(0)
		}
	case trace.Watcher:
		c.revisionLogOf(e.Member).checkWatch(e)
	case trace.Lock:
		if l := c.revisionLogs[e.Cluster]; l != nil {
			l.checkLock(e)
		} else if datacenter := c.named[e.Cluster]; datacenter != nil {
			datacenter.noteBelief(e)
		}
	}
}

// revisionLogOf is nil for a Consul server.
func (c *Checker) revisionLogOf(member string) *revisionLog {
	return c.revisionLogs[c.clusters[member].name]
}

// load notes a store that was replaced. Once every disk is empty, the revisions will start again.
func (l *revisionLog) load(e trace.Keys) {
	l.latest = max(l.latest, e.Store.Revision)
	c := l.checker.named[l.name]
	if e.Store.Revision == 0 && !slices.ContainsFunc(c.members, func(m string) bool { return c.log(m).Last > 0 }) {
		l.rewind(0)
	}
}

func (l *revisionLog) record(e *trace.Applied) {
	if e.Revoked != "" {
		l.endLease(e.Revoked)
	}
	isNew := len(e.Changes) > 0 && e.Index > l.replayed &&
		(len(l.changes) == 0 || e.Store.Revision > l.changes[len(l.changes)-1].revision)
	l.latest = max(l.latest, e.Store.Revision)
	l.compacted = max(l.compacted, e.Store.Compacted)
	if !isNew {
		return
	}
	for _, key := range e.Changes {
		l.changes = append(l.changes, changeOf(key))
	}
	for _, w := range l.watchers {
		l.checkStranded(w, l.changes[len(l.changes)-len(e.Changes):])
	}
}

// rewind begins a history that may use the old one's revisions again.
func (l *revisionLog) rewind(replayed uint64) {
	for _, w := range l.watchers {
		// One that chose to wait for a future revision is owed nothing before it.
		if w.next <= l.latest+1 {
			w.stranded = w.next
		}
		w.resumed, w.clearTo = false, 0
	}
	l.compacted, l.shed = 0, 0
	l.changes, l.latest, l.replayed, l.contenders = nil, 0, replayed, nil
}

// between returns the changes from one revision up to but not including another.
func (l *revisionLog) between(from, to int64) []change {
	find := func(revision int64) int {
		at, _ := slices.BinarySearchFunc(
			l.changes,
			revision,
			func(c change, r int64) int { return cmp.Compare(c.revision, r) },
		)
		return at
	}
	return l.changes[find(from):find(max(from, to))]
}

// report says nothing while members differ. There is then no one history, as another check has found.
func (l *revisionLog) report(check, what string, members ...string) {
	c := l.checker.named[l.name]
	if len(c.splits) == 0 && !slices.ContainsFunc(c.members, func(m string) bool { return c.forked[m] }) {
		c.publish(c.open(check, 0), what, members)
	}
}

func (l *revisionLog) reportUnknown(check, why string) {
	l.checker.named[l.name].reportUnknown(check, why)
}
