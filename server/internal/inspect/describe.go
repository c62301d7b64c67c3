package inspect

import (
	"bytes"
	"fmt"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/reflect/protoreflect"

	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/inspect/agreement"
	"raftarium/server/internal/inspect/datadir"
)

const (
	maxValueBytes = 256
	maxKeyBytes   = 256
	maxSteps      = 40
)

// valueStyle is the only way by which a value reaches any output.
type valueStyle struct {
	isShown   bool
	checksums *agreement.Checksums
}

func (v valueStyle) show(key, value []byte) string {
	if v.isShown {
		return outside.Clipped(string(value), maxValueBytes)
	}
	return concealed(len(value), showChecksum(v.checksums.Of(key, value)))
}

func concealed(size int, checksum string) string {
	return fmt.Sprintf("(%s, %s)", outside.Count(size, "byte"), checksum)
}

func showChecksum(checksum uint64) string { return fmt.Sprintf("%08x", checksum>>32) }

func showKey(key []byte) string { return outside.Clipped(string(key), maxKeyBytes) }

func showSpan(key, end []byte) string {
	switch isOpen := string(end) == "\x00"; {
	case len(end) == 0:
		return showKey(key)
	case isOpen && bytes.Equal(key, end):
		return "*"
	case isOpen:
		return showKey(key) + "…"
	case string(end) == clientv3.GetPrefixRangeEnd(string(key)):
		return showKey(key) + "*"
	default:
		return showKey(key) + "…" + showKey(end)
	}
}

// describer words real entries as the simulator words its own. It picks out the fields that it shows, so that a
// field which it does not know cannot leak.
type describer struct {
	values valueStyle
	nameOf func(id uint64) string
}

func (d describer) describe(entry *raftpb.Entry) trace.Entry {
	var event trace.Entry
	switch request := datadir.Decode(entry); {
	case request.Change != nil:
		event = d.describeChange(request.Change)
	case request.V2 != nil:
		event = d.describeV2(request)
	case request.V3 != nil:
		event = d.describeV3(request.V3)
		if user := request.V3.GetHeader().GetUsername(); user != "" {
			event.User = showName(user)
		}
	case len(entry.Data) == 0:
		const text = "A new leader adds an empty entry. Committing it commits all that came before."
		event = newEntry("empty entry", "no-op", text)
	default:
		event = unknownEntry()
	}
	event.Index, event.Term = entry.GetIndex(), entry.GetTerm()
	return event
}

func newEntry(kind, label, text string) trace.Entry {
	return trace.Entry{Kind: kind, Label: label, Text: text}
}

func unknownEntry() trace.Entry {
	return newEntry("unknown entry", "unknown", "This release of Raftarium cannot decode the entry.")
}

func (d describer) describeChange(change *raftpb.ConfChange) trace.Entry {
	const kind = "membership change"
	switch name := d.nameOf(change.GetNodeId()); change.GetType() {
	case raftpb.ConfChangeAddNode:
		return newEntry(kind, "add "+name, "Make "+name+" a voter.")
	case raftpb.ConfChangeAddLearnerNode:
		return newEntry(kind, "add "+name, "Add "+name+" as a learner.")
	case raftpb.ConfChangeRemoveNode:
		return newEntry(kind, "remove "+name, "Remove "+name+" from the cluster.")
	default:
		return newEntry(kind, "update "+name, "Change the peer URLs of "+name+".")
	}
}

func (d describer) describeV2(request datadir.Request) trace.Entry {
	v2 := request.V2
	if id, _ := request.NamedMember(); id != 0 {
		return d.announcement(id)
	}
	if v2.Path == "/0/version" {
		return clusterVersion(v2.Value)
	}
	label := strings.TrimSpace("v2 " + showName(v2.Method))
	text := label
	if v2.Path != "" {
		text += " " + showKey([]byte(v2.Path))
	}
	// Clients' keys are under /1. The v2 API's users, with their passwords, are under /2.
	if v2.Value != "" && strings.HasPrefix(v2.Path, "/1/") {
		text += " " + d.values.show([]byte(v2.Path), []byte(v2.Value))
	}
	return newEntry("v2 request", label, text)
}

func (d describer) announcement(id uint64) trace.Entry {
	name := d.nameOf(id)
	return newEntry("announcement", name+" up", name+" has started, and publishes its name and client URL.")
}

func clusterVersion(version string) trace.Entry {
	version = showName(version)
	label := "v" + strings.TrimSuffix(version, ".0")
	return newEntry("cluster version", label, "The leader sets the cluster version to "+version+".")
}

func (d describer) describeV3(r *pb.InternalRaftRequest) trace.Entry {
	switch {
	case r.Put != nil:
		return oneStep("put", "put "+showKey(r.Put.Key), d.showPut(r.Put))
	case r.DeleteRange != nil:
		return oneStep("delete", showDelete(r.DeleteRange), showDelete(r.DeleteRange))
	case r.Range != nil:
		return oneStep("read", showRange(r.Range), showRange(r.Range))
	case r.Txn != nil:
		event := newEntry("transaction", "txn", "A transaction.")
		event.Steps = d.appendTxn(nil, r.Txn, 0)
		if len(event.Steps) > maxSteps {
			event.Steps = event.Steps[:maxSteps]
			event.Text = fmt.Sprintf("A transaction, of which the first %d steps are shown.", maxSteps)
		}
		return event
	case r.Compaction != nil:
		text := fmt.Sprintf("Forget the history before revision %d.", r.Compaction.Revision)
		return newEntry("compaction", "compact", text)
	case r.LeaseGrant != nil:
		text := fmt.Sprintf("Grant lease %016x for %d s.", r.LeaseGrant.ID, r.LeaseGrant.TTL)
		return newEntry("lease grant", "grant", text)
	case r.LeaseRevoke != nil:
		const text = "End lease %016x, and delete its keys. It has run out, or a client has revoked it."
		return newEntry("lease end", "end lease", fmt.Sprintf(text, r.LeaseRevoke.ID))
	case r.LeaseCheckpoint != nil:
		return newEntry("lease checkpoint", "checkpoint", "Store the time that leases have left.")
	case r.Alarm != nil:
		return d.describeAlarm(r.Alarm)
	case r.ClusterMemberAttrSet != nil:
		return d.announcement(r.ClusterMemberAttrSet.Member_ID)
	case r.ClusterVersionSet != nil:
		return clusterVersion(r.ClusterVersionSet.Ver)
	case r.DowngradeInfoSet != nil:
		return newEntry("downgrade", "downgrade", "Begin or end a downgrade.")
	case r.Authenticate != nil:
		event := newEntry("login", "log in", "")
		event.User = showName(r.Authenticate.Name)
		event.Text = event.User + " logs in."
		return event
	default:
		return describeAuth(r)
	}
}

func oneStep(kind, label, text string) trace.Entry {
	return trace.Entry{Kind: kind, Label: label, Text: text, Steps: []trace.Step{{Kind: "op", Text: text}}}
}

func (d describer) describeAlarm(alarm *pb.AlarmRequest) trace.Entry {
	switch alarm.Action {
	case pb.AlarmRequest_ACTIVATE:
		text := fmt.Sprintf("Raise %v against %s.", alarm.Alarm, d.nameOf(alarm.MemberID))
		return newEntry("alarm", alarm.Alarm.String(), text)
	case pb.AlarmRequest_DEACTIVATE:
		return newEntry("alarm", "disarm", fmt.Sprintf("Clear the alarm %v.", alarm.Alarm))
	default:
		return newEntry("alarm query", "alarms", "List the alarms. etcd sends even this through the log.")
	}
}

// describeAuth shows the verb, and the names of the user and the role. No flag shows a password or its hash.
func describeAuth(r *pb.InternalRaftRequest) trace.Entry {
	event := unknownEntry()
	r.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		verb, isAuth := strings.CutPrefix(string(field.Name()), "auth_")
		if !isAuth {
			return true
		}
		label := strings.ReplaceAll(verb, "_", " ")
		if !strings.Contains(label, " ") {
			label = "auth " + label
		}
		event = newEntry("auth request", label, label)
		for _, name := range []protoreflect.Name{"name", "user", "role"} {
			if subject := field.Message().Fields().ByName(name); subject != nil {
				event.Text += " " + showName(value.Message().Get(subject).String())
			}
		}
		return false
	})
	return event
}

func (d describer) showPut(put *pb.PutRequest) string {
	if put.IgnoreValue {
		return "put " + showKey(put.Key)
	}
	return "put " + showKey(put.Key) + " " + d.values.show(put.Key, put.Value)
}

func showDelete(deletion *pb.DeleteRangeRequest) string {
	return "del " + showSpan(deletion.Key, deletion.RangeEnd)
}

func showRange(read *pb.RangeRequest) string {
	if read.Revision > 0 {
		return fmt.Sprintf("get %s @%d", showSpan(read.Key, read.RangeEnd), read.Revision)
	}
	return "get " + showSpan(read.Key, read.RangeEnd)
}

// appendTxn stops soon after maxSteps.
func (d describer) appendTxn(steps []trace.Step, txn *pb.TxnRequest, depth int) []trace.Step {
	for _, compare := range txn.Compare[:min(len(txn.Compare), maxSteps)] {
		steps = append(steps, trace.Step{Kind: "if", Depth: depth, Text: d.showCompare(compare)})
	}
	steps = append(steps, trace.Step{Kind: "branch", Depth: depth, Text: "branch"})
	return d.appendOps(d.appendOps(steps, "then", txn.Success, depth), "else", txn.Failure, depth)
}

func (d describer) appendOps(steps []trace.Step, kind string, ops []*pb.RequestOp, depth int) []trace.Step {
	for _, op := range ops {
		switch step := (trace.Step{Kind: kind, Depth: depth}); {
		case len(steps) > maxSteps:
			return steps
		case op.GetRequestPut() != nil:
			step.Text = d.showPut(op.GetRequestPut())
			steps = append(steps, step)
		case op.GetRequestDeleteRange() != nil:
			step.Text = showDelete(op.GetRequestDeleteRange())
			steps = append(steps, step)
		case op.GetRequestRange() != nil:
			step.Text = showRange(op.GetRequestRange())
			steps = append(steps, step)
		case op.GetRequestTxn() != nil:
			step.Text = "txn"
			steps = d.appendTxn(append(steps, step), op.GetRequestTxn(), depth+1)
		}
	}
	return steps
}

var operators = map[pb.Compare_CompareResult]string{
	pb.Compare_EQUAL: "=", pb.Compare_NOT_EQUAL: "!=", pb.Compare_LESS: "<", pb.Compare_GREATER: ">",
}

func (d describer) showCompare(c *pb.Compare) string {
	span, operator := showSpan(c.Key, c.RangeEnd), operators[c.Result]
	if c.Target == pb.Compare_VALUE {
		return fmt.Sprintf("%s %s %s", span, operator, d.values.show(c.Key, c.GetValue()))
	}
	// At most one of the numbers is set.
	number := c.GetVersion() + c.GetCreateRevision() + c.GetModRevision() + c.GetLease()
	return fmt.Sprintf("%s(%s) %s %d", strings.ToLower(c.Target.String()), span, operator, number)
}
