package check

import "raftarium/engine/trace"

// guardedWrite is a key's last write by a job that ran under a lock.
type guardedWrite struct {
	by             *session
	request, index uint64
}

// checkFencing holds that the job of a lock's earlier holder does not write over the work of a later one. That is
// what the lock was taken for. Consul cannot promise it alone: the writes need a fence. What a job writes outside
// the cluster is not seen, and so not judged.
func (c *cluster) checkFencing(r *request, reply trace.Reply) {
	writer := c.sessions[r.Effect.Holder]
	if writer == nil && r.Effect.Holder != "" && c.hasShedSessions {
		c.reportUnknown("lock", "a job wrote under a session that the check no longer remembers")
	}
	if writer == nil || writer.grantedAt == 0 || reply.Index == 0 {
		return
	}
	if c.guardedWrites == nil {
		c.guardedWrites = map[string]guardedWrite{}
	}
	for _, access := range reply.Effect.Accesses {
		last := c.guardedWrites[access.Key]
		if access.Wrote == nil || access.End != "" || last.index > reply.Index {
			continue
		}
		if last.by != nil && last.by.lock == writer.lock && last.by.grantedAt > writer.grantedAt {
			const format = "%v had lost %s, and still wrote %s over the value of a later holder, %v"
			requests := []uint64{last.request, r.ID}
			c.reportLock(reply.Index, requests, format, writer, keyName(writer.lock), keyName(access.Key), last.by)
		}
		c.guardedWrites[access.Key] = guardedWrite{writer, r.ID, reply.Index}
	}
}
