package etcd

import (
	"fmt"

	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
)

// commandLine is the client that a person drives. Any other works by itself.
const commandLine = "etcdctl"

func about(intent member.Intent, label string) member.Question {
	return member.Question{Label: label, Intent: intent}
}

func questionOf(op mvcc.Op) member.Question {
	question := about(member.Write, label(op))
	if op.ReadOnly() {
		question.Intent = member.Read
	}
	question.Text = func() string {
		if op.Txn != nil {
			return ""
		}
		text := explain(op, &mvcc.Report{}, nil).steps[0].Text
		if op.Serializable() {
			text += " (serializable)"
		}
		return text
	}
	question.Result = func(answer any) string { return showResult(op, answer.(reply)) }
	return question
}

func showResult(op mvcc.Op, r reply) string {
	switch {
	case op.Txn != nil && r.result.Succeeded:
		return "SUCCESS"
	case op.Txn != nil:
		return "FAILURE: a compare was false"
	case op.Put != nil:
		return fmt.Sprintf("revision %d", r.header.Revision)
	case op.Delete != nil:
		return record.Count(int(r.result.Count), "key") + " deleted"
	case r.result.Count == 0:
		return "no key"
	case op.Range.End == "" && len(r.result.KVs) == 1 && !op.Range.KeysOnly:
		return "value " + show(r.result.KVs[0].Value)
	default:
		return record.Count(int(r.result.Count), "key")
	}
}
