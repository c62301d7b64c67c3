package engine

import (
	"fmt"

	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/trace"
)

// ExecuteCopied is Execute for a command from a text that also shows its output. Where a line of that differs
// from ours only by the IDs of members, clusters or leases, those IDs stand for ours in all later commands.
func (r *Run) ExecuteCopied(command, output string) (Exchange, error) {
	r.console.First().Submit(command)
	r.console.AddCopiedOutput(output)
	return r.awaitCommand(command)
}

// AddCopiedOutput gives the output that a text shows for the command submitted last, as for ExecuteCopied.
func (t Terminal) AddCopiedOutput(output string) { t.run.console.AddCopiedOutput(output) }

// knownIDs tells the run's IDs from other long numbers.
type knownIDs struct {
	world *member.World
	// leases has every lease that was granted, since one may be gone when the command that printed it ends.
	leases map[string]bool
}

func newKnownIDs(world *member.World) *knownIDs {
	known := &knownIDs{world: world, leases: map[string]bool{}}
	world.Bus.Observe(func(event trace.Event) {
		if lease, ok := event.(trace.Lease); ok {
			known.leases[lease.ID] = true
		}
	})
	return known
}

func (k *knownIDs) kindOf(id uint64) string {
	if k.leases[fmt.Sprintf("%016x", id)] {
		return "lease"
	}
	return etcd.KindOfID(k.world, id)
}
