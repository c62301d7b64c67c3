package remote

import (
	"errors"
	"slices"

	"raftarium/engine/outside"
)

var errReadOnly = errors.New("refused: this cluster is real, and raftarium was started without --allow-writes")

// reads is all that a read-only session may do: requests, by the name of their method, and programs
// that may connect. Whatever is not here is refused.
var reads = []string{
	"Do (reading)", "Status", "HashKV", "Members", "Alarms", "Watch", "TimeToLive", "Leases",
	"Get", "List", "Datacenters", "Peers", "Agent",
	"etcdctl", "consul", "consul-template",
}

func (s *session) permit(name string) error {
	if s.allowWrites || slices.Contains(reads, name) {
		return nil
	}
	return errReadOnly
}

// onlyReads looks at both branches of a transaction, at any depth.
func onlyReads(op outside.Op) bool {
	if op.Txn != nil && op == (outside.Op{Txn: op.Txn}) {
		return !slices.ContainsFunc(slices.Concat(op.Txn.Then, op.Txn.Else), func(inner outside.Op) bool { return !onlyReads(inner) })
	}
	return op.Range != nil && op == outside.Op{Range: op.Range}
}
