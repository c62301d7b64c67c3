package member

import (
	"slices"

	pb "go.etcd.io/raft/v3/raftpb"

	"raftarium/engine/internal/sim"
	"raftarium/engine/internal/trap"
)

// trapPoints brings the work of one process to its member's traps.
type trapPoints struct {
	set     *trap.Set
	process *sim.Process
	machine Machine
}

// await is a point in a routine. It returns once no trap stops the routine there.
func (t *trapPoints) await(routine *sim.Routine, point trap.Point, entries []*pb.Entry) {
	if t.set.Armed() && t.stops(point, entries, routine.Run) {
		routine.Suspend()
	}
}

// pass is a point in any other work, which goes on with next once no trap stops it.
func (t *trapPoints) pass(point trap.Point, entries []*pb.Entry, next func()) {
	if !t.set.Armed() || !t.stops(point, entries, next) {
		next()
	}
}

func (t *trapPoints) stops(point trap.Point, entries []*pb.Entry, resume func()) bool {
	work := trap.Arrival{Point: point, Process: t.process, Resume: resume}
	if len(entries) > 0 {
		work.Index = entries[len(entries)-1].GetIndex()
	}
	work.MayWrite = func(key string) bool {
		return slices.ContainsFunc(entries, func(entry *pb.Entry) bool {
			return IsCommand(entry) && t.machine.MayWrite(entry.Data, key)
		})
	}
	return t.set.Stops(work)
}
