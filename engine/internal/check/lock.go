package check

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

func (l *revisionLog) endLease(lease string) {
	l.contenders = slices.DeleteFunc(l.contenders, func(c trace.Lock) bool { return c.Lease == lease })
}

// checkLock holds that a lock is never granted on a dead lease, nor held by two whose leases both
// live. A holder whose lease ends after the grant breaks neither: no lock service can prevent that.
func (l *revisionLog) checkLock(e trace.Lock) {
	switch e.State {
	case "waiting":
		l.contenders = append(l.contenders, e)
	case "left":
		l.endLease(e.Lease)
	default:
		l.checkGrant(e)
	}
}

func (l *revisionLog) checkGrant(e trace.Lock) {
	at := slices.IndexFunc(l.contenders, func(c trace.Lock) bool { return c.Lease == e.Lease })
	if at < 0 {
		// The grant is judged at its own revision, since the lease may end while the answer is on its way.
		if last := l.lastChange(e.Key, e.Revision); last.deleted {
			l.report(
				"lock",
				fmt.Sprintf("%s was granted %s at revision %d on a dead lease: its key went at revision %d",
					e.Client, lockName(e), e.Revision, last.revision),
			)
		} else if last.revision == 0 && l.shed > 0 {
			l.reportUnknown("lock", e.Client+" was granted "+lockName(e)+" with a key that the check no longer remembers")
		}
		return
	}
	for _, other := range l.contenders {
		if other.Name == e.Name && other.State == e.State {
			l.report(
				"lock",
				fmt.Sprintf(
					"%s was granted %s while %s held it, and both leases live",
					e.Client,
					lockName(e),
					other.Client,
				),
			)
		}
	}
	l.contenders[at] = e
}

func lockName(e trace.Lock) string { return "`" + record.Brief(e.Name) + "`" }

// lastChange is a key's latest change at a revision, or the zero value.
func (l *revisionLog) lastChange(key string, revision int64) change {
	for _, c := range slices.Backward(l.between(0, revision+1)) {
		if c.key == key {
			return c
		}
	}
	return change{}
}
