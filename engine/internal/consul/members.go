package consul

import (
	"time"

	"raftarium/engine/internal/consul/local"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/sim"
)

// A leader goes over all of gossip's members this often, besides acting on each change.
const reconcileInterval = time.Minute

// lanMember is what gossip says of one agent of the datacenter.
type lanMember struct {
	name, nodeID, host, version string
	isServer                    bool
	raftPort                    int
	status                      status
}

// memberReconciler is a leader's writing of gossip into the catalog, as nodes and their serfHealth checks.
type memberReconciler struct {
	*server
	// handled has each member as it was last acted on.
	handled map[string]lanMember
	// pending are the members with an entry on its way. The catalog does not yet show what was last said of them.
	pending map[string]bool
	next    *sim.Timer
}

func newMemberReconciler(s *server) *memberReconciler {
	return &memberReconciler{server: s, pending: map[string]bool{}}
}

func (r *memberReconciler) stop() { r.next.Cancel() }

// reconcileAll also mends what someone has changed in the catalog directly.
func (r *memberReconciler) reconcileAll() {
	if r.leadership == nil || r.leadership.members != r {
		return
	}
	r.next = r.node.After(reconcileInterval, r.reconcileAll)
	r.handled = map[string]lanMember{}
	r.reconcile()
	checks, _ := r.store.Checks(consuldb.CheckFilter{})
	for _, check := range checks {
		if _, isKnown := r.handled[check.Node]; check.CheckID == consuldb.SerfCheckID && !isKnown {
			r.deregister(check.Node, "reaped")
		}
	}
}

// reconcile acts on the members that have changed since it was last called.
func (r *memberReconciler) reconcile() {
	members := r.lanMembers()
	for _, m := range members {
		if r.handled[m.name] == m {
			continue
		}
		if r.pending[m.name] {
			r.handled[m.name] = lanMember{}
			continue
		}
		r.handled[m.name] = m
		switch m.status {
		case alive:
			r.markAlive(m)
		case failed:
			r.markFailed(m)
		case left:
			r.deregister(m.name, "left")
		case leaving:
		}
	}
	// A member that gossip has forgotten, as after `force-leave -prune`, is taken out too.
	if len(r.handled) > len(members) {
		r.stop()
		r.reconcileAll()
	}
}

// write then catches up with whatever gossip has said of the member in the meantime.
func (r *memberReconciler) write(name string, command consuldb.Command) {
	r.pending[name] = true
	r.proposeOwn(fromGossip, command, func(error) {
		delete(r.pending, name)
		if r.handled[name] == (lanMember{}) {
			r.node.After(0, r.followGossip)
		}
	})
}

// has reports whether the catalog has a member at its address, with its serfHealth in a state.
func (r *memberReconciler) has(m lanMember, status string) bool {
	node, check := r.store.Node(m.name), r.store.Check(m.name, consuldb.SerfCheckID)
	return node != nil && node.Address == m.host && check != nil && check.Status == status
}

func (r *memberReconciler) registrationOf(m lanMember, status, output string) *consuldb.Registration {
	check := consuldb.Check{Node: m.name, CheckID: consuldb.SerfCheckID, Name: "Serf Health Status", Status: status, Output: output}
	return &consuldb.Registration{
		Node:   consuldb.Node{ID: m.nodeID, Node: m.name, Address: m.host, Datacenter: r.config.Datacenter},
		Checks: []consuldb.Check{check},
	}
}

func (r *memberReconciler) markAlive(m lanMember) {
	if r.has(m, consuldb.Passing) && (!m.isServer || r.store.Service(m.name, local.ServerService) != nil) {
		return
	}
	r.logf("INFO", "member joined, marking health alive: member=%s", m.name)
	registration := r.registrationOf(m, consuldb.Passing, "Agent alive and reachable")
	if node := r.store.Node(m.name); node != nil {
		registration.Node.TaggedAddresses, registration.Node.Meta = node.TaggedAddresses, node.Meta
	}
	if m.isServer {
		meta := map[string]string{
			"raft_version": "3", "serf_protocol_current": "2", "serf_protocol_min": "1", "serf_protocol_max": "5", "version": m.version,
		}
		registration.Service = &consuldb.Service{ID: local.ServerService, Service: local.ServerService, Port: m.raftPort, Meta: meta}
	}
	r.write(m.name, consuldb.Command{Register: registration})
}

func (r *memberReconciler) markFailed(m lanMember) {
	if r.store.Node(m.name) == nil || r.has(m, consuldb.Critical) {
		return
	}
	r.logf("INFO", "member failed, marking health critical: member=%s", m.name)
	registration := r.registrationOf(m, consuldb.Critical, "Agent not live or unreachable")
	registration.SkipNodeUpdate = true
	r.write(m.name, consuldb.Command{Register: registration})
}

// deregister leaves the leader's own node to the next leader.
func (r *memberReconciler) deregister(name, reason string) {
	if name == r.config.NodeName || r.store.Node(name) == nil {
		return
	}
	r.logf("INFO", "deregistering member: member=%s reason=%s", name, reason)
	r.write(name, consuldb.Command{Deregister: &consuldb.Deregistration{Node: name}})
}
