package etcd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/trace"
)

func (s *server) Describe(entry []byte) trace.Entry {
	c := s.decode(entry)
	event := trace.Entry{Request: c.Request, User: showUser(c.As.User)}
	switch {
	case c.Op != nil:
		event.Kind, event.Label = kindOf(*c.Op), label(*c.Op)
		event.Steps = explain(*c.Op, &mvcc.Report{}, nil).steps
		event.Text = "A transaction."
		if c.Op.Txn == nil {
			event.Text = event.Steps[0].Text
		}
	case c.Compact != nil:
		event.Kind, event.Label = "compaction", "compact"
		event.Text = fmt.Sprintf("Forget the history before revision %d.", *c.Compact)
	case c.Grant != nil:
		event.Kind, event.Label = "lease grant", "grant"
		event.Text = fmt.Sprintf("Grant lease %s for %d s.", leaseName(c.Grant.ID), c.Grant.TTL)
	case c.Revoke != nil && c.Request == 0:
		event.Kind, event.Label = "lease expiry", "expire"
		event.Text = "Lease " + leaseName(*c.Revoke) + " has run out at the leader. Delete its keys."
	case c.Revoke != nil:
		event.Kind, event.Label = "lease revocation", "revoke"
		event.Text = "End lease " + leaseName(*c.Revoke) + ", and delete its keys."
	case c.Alarm != nil && c.Disarm:
		event.Kind, event.Label = "alarm", "disarm"
		event.Text = fmt.Sprintf("Clear the alarm %v.", c.Alarm.Type)
	case c.Alarm != nil:
		event.Kind, event.Label = "alarm", c.Alarm.Type.String()
		event.Text = fmt.Sprintf("Raise %v against member %x.", c.Alarm.Type, c.Alarm.MemberID)
	case c.Auth != nil:
		describeAuth(&event, *c.Auth)
	case c.Login != nil:
		event.Kind, event.Label, event.User = "login", "log in", showUser(c.Login.User)
		event.Text = event.User + " gave the right password. Each member that applies this learns the new token."
	case c.Publish != nil:
		name := c.Publish.Name
		event.Kind, event.Label = "announcement", name+" up"
		event.Text = name + " has started, and publishes its name and client URL."
	case c.ClusterVersion != "":
		event.Kind, event.Label = "cluster version", "v"+seriesOf(c.ClusterVersion)
		event.Text = "The leader sets the cluster version to " + c.ClusterVersion + "."
	default:
		event.Kind, event.Label = "alarm query", "alarms"
		event.Text = "List the alarms. etcd sends even this through the log."
	}
	return event
}

func kindOf(op mvcc.Op) string {
	switch {
	case op.Txn != nil:
		return "transaction"
	case op.Put != nil:
		return "put"
	case op.Delete != nil:
		return "delete"
	default:
		return "read"
	}
}

// label names an op in a word or two.
func label(op mvcc.Op) string {
	switch {
	case op.Txn != nil:
		return "txn"
	case op.Put != nil:
		return "put " + show(op.Put.Key)
	case op.Delete != nil:
		return "del " + showSpan(op.Delete.Span)
	default:
		return "get " + showSpan(op.Range.Span)
	}
}

func show(b mvcc.Bytes) string { return record.Brief(record.DisplayValue(string(b))) }

func showSpan(span mvcc.Span) string {
	switch {
	case span.End == "":
		return show(span.Key)
	case span == mvcc.Prefix(""):
		return "*"
	case span == mvcc.Prefix(span.Key):
		return show(span.Key) + "*"
	case span.End == mvcc.Unbounded:
		return show(span.Key) + "…"
	default:
		return show(span.Key) + "…" + show(span.End)
	}
}

// explanation lays an op out as steps, each with its outcome on one member.
type explanation struct {
	work     *mvcc.Report
	err      error
	steps    []trace.Step
	outcomes []trace.Outcome
}

func explain(op mvcc.Op, work *mvcc.Report, err error) *explanation {
	e := &explanation{work: work, err: err}
	if op.Txn != nil {
		e.addTxn(op.Txn, 0)
	} else {
		e.addOp(op, "op", 0)
	}
	return e
}

func (e *explanation) add(step trace.Step, result, detail string) {
	e.steps, e.outcomes = append(e.steps, step), append(e.outcomes, trace.Outcome{Result: result, Detail: detail})
}

func (e *explanation) addTxn(txn *mvcc.Txn, depth int) {
	for i := range txn.If {
		result := "skipped"
		if held, reached := e.work.Compares[&txn.If[i]]; reached {
			result = strconv.FormatBool(held)
		}
		e.add(trace.Step{Kind: "if", Depth: depth, Text: showCompare(txn.If[i])}, result, "")
	}
	branch := "skipped"
	if succeeded, reached := e.work.Branches[txn]; succeeded {
		branch = "then"
	} else if reached {
		branch = "else"
	}
	e.add(trace.Step{Kind: "branch", Depth: depth, Text: "branch"}, branch, "")
	for _, op := range txn.Then {
		e.addOp(op, "then", depth)
	}
	for _, op := range txn.Else {
		e.addOp(op, "else", depth)
	}
}

func (e *explanation) addOp(op mvcc.Op, kind string, depth int) {
	step := trace.Step{Kind: kind, Depth: depth, Text: label(op)}
	switch {
	case op.Txn != nil:
		result := "skipped"
		if _, reached := e.work.Branches[op.Txn]; reached && e.err == nil {
			result = "executed"
		}
		e.add(step, result, "")
		e.addTxn(op.Txn, depth+1)
		return
	case op.Put != nil && !op.Put.IgnoreValue:
		step.Text += " " + show(op.Put.Value)
	case op.Range != nil && op.Range.Revision != 0:
		step.Text += fmt.Sprintf(" @%d", op.Range.Revision)
	}
	result, detail := e.outcomeOf(op)
	e.add(step, result, detail)
}

func (e *explanation) outcomeOf(op mvcc.Op) (result, detail string) {
	count, ran := e.work.Count(op)
	reads, weighed := e.work.Reads[op.Range]
	switch {
	case op == e.work.Failed:
		return "failed", briefError(e.err)
	case ran && op.Put != nil:
		return "written", ""
	case ran && op.Delete != nil:
		return "deleted", record.Count(int(count), "key")
	case ran:
		return "executed", record.Count(int(count), "key")
	case weighed && reads == mvcc.DropReads:
		return "dropped", ""
	case weighed:
		return "checked", ""
	default:
		return "skipped", ""
	}
}

func briefError(err error) string {
	switch {
	case errors.Is(err, rpcerr.ErrCompacted):
		return "compacted"
	case errors.Is(err, rpcerr.ErrFutureRev):
		return "future revision"
	default:
		return strings.TrimPrefix(rpcerr.Of(err).Message, "etcdserver: ")
	}
}

func showCompare(c mvcc.Compare) string {
	if c.Field == mvcc.FieldValue {
		return fmt.Sprintf("%s %s %s", showSpan(c.Span), c.Operator, show(c.Value))
	}
	return fmt.Sprintf("%s(%s) %s %d", c.Field, showSpan(c.Span), c.Operator, c.Number)
}
