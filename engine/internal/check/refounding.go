package check

import (
	"slices"

	"raftarium/engine/trace"
)

// refounding holds what is left of the history before an etcd restore or a forced new cluster.
type refounding struct {
	// outsiders still hold the old history. Its indexes and terms mean nothing in the new one.
	outsiders map[string]bool
	// inherited are the acknowledged writes of earlier histories that the present one began with.
	inherited []write
	// onlyInBackups is true if every disk has been emptied since, so that only backups hold those writes.
	onlyInBackups bool
	// restored lists the members that have started from the backup restoredFrom.
	restored     []string
	restoredFrom uint64
}

// refound lets the old history go. An operator has chosen which data to keep.
func (c *cluster) refound(e trace.Refound) {
	isCofounder := e.Backup == c.restoredFrom && len(c.restored) > 0 && len(c.restored) < e.Size &&
		!slices.Contains(c.restored, e.Member)
	if isCofounder {
		c.restored = append(c.restored, e.Member)
		return
	}
	c.checkRefounding(e)
	c.startHistory()
	for _, member := range c.members {
		c.outsiders[member] = member != e.Member && c.log(member).Last > 0
	}
	if e.Backup != 0 {
		c.restored, c.restoredFrom = []string{e.Member}, e.Backup
	}
	c.acknowledged, c.founders, c.lastConfig = nil, e.Size, trace.Peers{}
}

// checkRefounding holds that a restore or a forced new cluster keeps every acknowledged write.
func (c *cluster) checkRefounding(e trace.Refound) {
	var kept, lost []write
	sort := func(w write, reached bool) {
		if reached && (e.Backup == 0 || w.backup != 0 && w.backup <= e.Backup) {
			kept = append(kept, w)
		} else {
			lost = append(lost, w)
		}
	}
	for _, w := range c.inherited {
		sort(w, e.Kept > 0) // another cluster's backup keeps nothing
	}
	for _, w := range c.acknowledged {
		sort(w, w.index <= e.Kept)
	}
	c.inherited, c.onlyInBackups = kept, false
	c.reportLosses(lost, e.Member+" founded the cluster again without it")
}

// noteClusterID makes an outsider of a member that starts with the data of another cluster than the rest have.
func (c *cluster) noteClusterID(e trace.Member) {
	if e.Status != "running" || e.ClusterID == c.processes[e.Member].ClusterID && c.log(e.Member).Last > 0 {
		return
	}
	for _, other := range c.members {
		isInsider := other != e.Member && !c.outsiders[other] && c.log(other).Last > 0
		if isInsider && c.processes[other].ClusterID != e.ClusterID {
			c.outsiders[e.Member] = true
		}
	}
}

// noteFollower gives a member the history of its leader.
func (c *cluster) noteFollower(role trace.Role) {
	leader := c.roles[role.Leader]
	if leader.Role == "leader" && leader.Term == role.Term && c.outsiders[role.Member] != c.outsiders[role.Leader] {
		c.outsiders[role.Member] = c.outsiders[role.Leader]
		c.maybeEndHistory()
	}
}

// forget drops what a wiped member held.
func (c *cluster) forget(member string) {
	for _, states := range c.states {
		if at := slices.Index(c.members, member); at < len(states) {
			states[at] = nil
		}
	}
	delete(c.outsiders, member)
	c.maybeEndHistory()
}

// maybeEndHistory ends a history that no disk holds. The outsiders' history takes its place, or else a new one may.
func (c *cluster) maybeEndHistory() {
	hasLog := func(m string) bool { return c.log(m).Last > 0 }
	if slices.ContainsFunc(c.members, func(m string) bool { return hasLog(m) && !c.outsiders[m] }) {
		return
	}
	c.startHistory()
	clear(c.outsiders)
	for i := range c.acknowledged {
		c.acknowledged[i].outside = false
	}
	if slices.ContainsFunc(c.members, hasLog) {
		return
	}
	c.onlyInBackups = true
	c.reportLosses(slices.DeleteFunc(slices.Clone(c.inherited), write.backedUp), "no disk holds it")
	c.inherited = slices.DeleteFunc(c.inherited, func(w write) bool { return !w.backedUp() })
	if c.isConsul {
		c.awaitRestore()
	}
}

func (c *cluster) startHistory() {
	for _, split := range c.splits {
		c.repair(split)
	}
	c.election, c.history = election{}, newHistory()
	c.agreement = newAgreement()
	c.headIndex, c.restored, c.newestBackup = 0, nil, trace.Backup{}
	clear(c.leases)
	c.locking = locking{}
	c.forgetOperations()
}
