package consul

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// This file puts entries, and what became of them, into words for the trace.

func (s *server) Describe(entry []byte) trace.Entry {
	c := s.decode(entry)
	var event trace.Entry
	switch {
	case c.Key != nil:
		event = trace.Entry{Kind: kindOfKeyOp(c.Key.Verb), Label: labelOfKeyOp(*c.Key), Text: showKeyOp(*c.Key)}
		event.Steps = []trace.Step{{Kind: "op", Text: event.Text}}
	case c.Txn != nil:
		event = trace.Entry{Kind: "transaction", Label: "txn", Text: "A transaction. If one operation fails, none takes effect."}
		for _, op := range c.Txn {
			event.Steps = append(event.Steps, trace.Step{Kind: "op", Text: showOp(op)})
		}
	case c.CreateSession != nil:
		event = describeSession(c.CreateSession)
	case c.DestroySession != "" && c.Origin == fromTimer:
		text := "Session " + shortID(c.DestroySession) + " has run out at the leader. End it, and free its locks."
		event = trace.Entry{Kind: "session expiry", Label: "expire", Text: text}
	case c.DestroySession != "":
		text := "End session " + shortID(c.DestroySession) + ", and free its locks."
		event = trace.Entry{Kind: "session end", Label: "destroy", Text: text}
	case c.Register != nil:
		event = describeRegistration(c.Register, c.Origin)
	case c.Deregister != nil:
		event = describeDeregistration(c.Deregister)
	case c.Autopilot != nil:
		event = trace.Entry{Kind: "autopilot settings", Label: "autopilot", Text: "Store the settings of autopilot."}
	case c.ReapTombstones != 0:
		text := fmt.Sprintf("Forget the keys that were deleted up to index %d.", c.ReapTombstones)
		event = trace.Entry{Kind: "delete", Label: "reap", Text: text}
	case c.Restore != nil:
		keys := record.Count(len(c.Restore.Pairs), "key")
		text := fmt.Sprintf("Replace the whole store with a snapshot taken at index %d, which has %s.", c.Restore.Index, keys)
		event = trace.Entry{Kind: "snapshot restore", Label: "restore", Text: text}
	}
	if c.Origin == "" {
		event.Request = c.Request
	}
	return event
}

// shortID is as much of a UUID as Consul's own listings show.
func shortID(id string) string {
	start, _, _ := strings.Cut(id, "-")
	return show(start)
}

func show(name string) string { return record.Brief(record.Display(name)) }

func showValue(value []byte) string { return record.Brief(record.DisplayValue(string(value))) }

func kindOfKeyOp(verb consuldb.Verb) string {
	switch {
	case verb == consuldb.Lock:
		return "acquire"
	case verb == consuldb.Unlock:
		return "release"
	case verb.Sets():
		return "put"
	case verb.Deletes():
		return "delete"
	case verb == consuldb.GetTree:
		return "get"
	default:
		return show(string(verb))
	}
}

func labelOfKeyOp(op consuldb.KeyOp) string {
	word := kindOfKeyOp(op.Verb)
	if op.Verb.Deletes() {
		word = "del"
	}
	return keyLabel(word, op.Key, op.Verb == consuldb.DeleteTree || op.Verb == consuldb.GetTree)
}

func keyLabel(verb, key string, recurse bool) string {
	if recurse {
		key += "*"
	}
	return verb + " " + show(key)
}

func showKeyOp(op consuldb.KeyOp) string {
	text := labelOfKeyOp(op)
	if op.Verb.Sets() {
		text += " " + showValue(op.Value)
	}
	switch op.Verb {
	case consuldb.Lock, consuldb.Unlock, consuldb.CheckSession:
		return text + ", as session " + shortID(op.Session)
	case consuldb.CheckIndex:
		return fmt.Sprintf("%s is %d", text, op.Index)
	default:
		return text
	}
}

func showOp(op consuldb.Op) string {
	switch {
	case op.KV != nil:
		return showKeyOp(*op.KV)
	case op.Node != nil:
		return show(string(op.Node.Verb)) + " node " + show(op.Node.Node.Node)
	case op.Service != nil:
		return show(string(op.Service.Verb)) + " service " + show(op.Service.Service.ID) + " on " + show(op.Service.Node)
	case op.Check != nil:
		return show(string(op.Check.Verb)) + " check " + show(op.Check.Check.CheckID) + " on " + show(op.Check.Check.Node)
	default:
		return "nothing"
	}
}

func describeSession(session *consuldb.Session) trace.Entry {
	text := "Create session " + shortID(session.ID)
	if session.Name != "" {
		text += " (" + record.Brief(record.DisplayValue(session.Name)) + ")"
	}
	text += " on " + show(session.Node)
	if ttl := session.Lifetime(); ttl > 0 {
		text += ", with a TTL of " + record.Seconds(ttl)
	}
	return trace.Entry{Kind: "new session", Label: "session", Text: text + "."}
}

func describeRegistration(r *consuldb.Registration, from origin) trace.Entry {
	node := show(r.Node.Node)
	event := trace.Entry{Kind: "registration"}
	switch {
	case from == fromGossip && r.Checks[0].Status == consuldb.Passing:
		event.Label = node + " alive"
		event.Text = "Gossip says that " + node + " is alive. Put it in the catalog, with serfHealth passing."
	case from == fromGossip:
		event.Kind, event.Label = "check update", node+" failed"
		event.Text = "Gossip says that " + node + " has failed. Its serfHealth turns critical, which ends the sessions that depend on it."
	case r.Service != nil:
		event.Label = "reg " + show(r.Service.ID)
		event.Text = "Register the service " + show(r.Service.ID) + " on " + node + "."
	case len(r.Checks) > 0:
		status := show(cmp.Or(r.Checks[0].Status, consuldb.Critical))
		event.Kind, event.Label = "check update", status
		event.Text = "The check " + show(r.Checks[0].CheckID) + " on " + node + " is " + status + "."
	case from == fromAntiEntropy:
		event.Label = node + " info"
		event.Text = "The agent on " + node + " gives the catalog its addresses and metadata."
	default:
		event.Label, event.Text = "reg "+node, "Register the node "+node+"."
	}
	return event
}

func describeDeregistration(d *consuldb.Deregistration) trace.Entry {
	text := "Take " + show(d.Node) + " out of the catalog, with its services, checks and sessions."
	if d.ServiceID != "" {
		text = "Take the service " + show(d.ServiceID) + " on " + show(d.Node) + " out of the catalog, with its checks."
	} else if d.CheckID != "" {
		text = "Take the check " + show(d.CheckID) + " on " + show(d.Node) + " out of the catalog."
	}
	return trace.Entry{Kind: "deregistration", Label: "dereg " + show(cmp.Or(d.ServiceID, d.CheckID, d.Node)), Text: text}
}

// outcomesOf has one for each of the entry's steps.
func outcomesOf(c *command, result consuldb.Result) (outcomes []trace.Outcome) {
	if c.Key != nil {
		return []trace.Outcome{outcomeOfKeyOp(c.Key.Verb, result)}
	}
	for i, op := range c.Txn {
		at := slices.IndexFunc(result.Txn.Errors, func(e consuldb.OpError) bool { return e.OpIndex == i })
		outcome := trace.Outcome{Result: "executed"}
		switch {
		case at >= 0:
			outcome = trace.Outcome{Result: "failed", Detail: record.DisplayValue(result.Txn.Errors[at].What)}
		case result.Declined:
			outcome = trace.Outcome{Result: "skipped", Detail: "undone"}
		case op.KV != nil && op.KV.Verb.Sets():
			outcome.Result = "written"
		case op.KV != nil && op.KV.Verb.Deletes():
			outcome.Result = "deleted"
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

func outcomeOfKeyOp(verb consuldb.Verb, result consuldb.Result) trace.Outcome {
	switch {
	case result.Err != nil:
		return trace.Outcome{Result: "failed"}
	case result.Declined && verb == consuldb.Lock:
		return trace.Outcome{Result: "failed", Detail: "another session holds it"}
	case result.Declined && verb == consuldb.Unlock:
		return trace.Outcome{Result: "failed", Detail: "this session does not hold it"}
	case result.Declined:
		return trace.Outcome{Result: "failed", Detail: "CAS failed"}
	case verb.Deletes():
		return trace.Outcome{Result: "deleted", Detail: record.Count(len(result.Keys), "key")}
	case !result.Changed:
		return trace.Outcome{Result: "written", Detail: "no change"}
	default:
		return trace.Outcome{Result: "written"}
	}
}
