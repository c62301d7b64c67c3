package consul

import (
	"slices"
	"strconv"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// isByHand is true of the clients that a person drives. Any other works by itself.
func isByHand(caller client.Caller) bool { return caller.Name == "consul" || caller.Name == "curl" }

// infoOf describes a request for the trace.
func (a *agent) infoOf(caller client.Caller, body client.ConsulRequest) member.RequestInfo {
	info := member.RequestInfo{Background: !isByHand(caller) && !caller.IsExternal, Status: statusOf}
	info.Intent, info.Label = labelOf(body)
	switch r := body.(type) {
	case client.ReadRequest:
		addReadEffects(&info, r)
		if a.fleet.world.Bus.Detailed {
			info.Text = showRead(info.Label, r.Query)
			info.Result = func(answer any) string { return showListing(answer.(client.Listing), r.Recurse) }
		}
	case client.WriteRequest:
		op := r.Write.Op()
		addWriteEffects(&info, op)
		info.Result = func(answer any) string { return showWritten(op.Verb, answer.(bool)) }
		if a.fleet.world.Bus.Detailed && op.Verb.Sets() {
			info.Text = showKeyOp(op)
		}
	case client.TxnRequest:
		addTxnEffects(&info, r)
		info.Result = func(answer any) string {
			if hasNoErrors(answer) {
				return ""
			}
			return "rolled back"
		}
	case client.CreateSessionRequest:
		info.Result = func(answer any) string { return "session " + shortID(answer.(string)) }
		info.Did = func(answer any) trace.Effect {
			return renewalOf(&consuldb.Session{ID: answer.(string), TTL: r.Session.TTL})
		}
	case client.RenewSessionRequest:
		info.Did = func(answer any) trace.Effect { return renewalOf(answer.(*consuldb.Session)) }
	case client.RestoreRequest:
		info.May.Restores = true
	}
	info.May.Holder = caller.Task.Holder()
	info.May.Cluster = queryOf(body).Datacenter
	return info
}

func labelOf(body client.ConsulRequest) (member.Intent, string) {
	if label := readLabelOf(body); label != "" {
		if queryOf(body).WaitIndex > 0 {
			return member.Wait, label
		}
		return member.Read, label
	}
	switch r := body.(type) {
	case client.WriteRequest:
		return member.Write, labelOfKeyOp(r.Write.Op())
	case client.TxnRequest:
		if slices.ContainsFunc(r.Ops, consuldb.Op.Writes) {
			return member.Write, "txn"
		}
		return member.Read, "txn"
	case client.CreateSessionRequest:
		return member.Write, "new session"
	case client.DestroySessionRequest:
		return member.Write, "destroy " + shortID(r.ID)
	case client.RegisterRequest:
		return member.Write, "register " + show(r.Registration.Node.Node)
	case client.DeregisterRequest:
		return member.Write, "deregister " + show(r.Deregistration.Node)
	case client.SetAutopilotRequest:
		return member.Write, "set autopilot"
	case client.RestoreRequest:
		return member.Write, "restore"
	default:
		return member.Change, changeLabelOf(body)
	}
}

// readLabelOf is empty for a request that is not a plain read.
func readLabelOf(body client.ConsulRequest) string {
	switch r := body.(type) {
	case client.ReadRequest:
		return keyLabel("get", r.Key, r.Recurse)
	case client.SessionsRequest:
		return "sessions"
	case client.NodesRequest:
		return "nodes"
	case client.ServicesRequest, client.NodeServicesRequest, client.OwnServicesRequest:
		return "services"
	case client.InstancesRequest:
		return "service " + show(r.Service)
	case client.ChecksRequest, client.OwnChecksRequest:
		return "checks"
	case client.DatacentersRequest:
		return "datacenters"
	case client.GossipMembersRequest:
		return "members"
	case client.SelfRequest:
		return "info"
	case client.LeaderRequest:
		return "leader"
	case client.PeersRequest, client.PeerAddressesRequest:
		return "list-peers"
	case client.AutopilotConfigRequest, client.ClusterHealthRequest:
		return "autopilot"
	case client.SaveRequest:
		return "snapshot"
	default:
		return ""
	}
}

func changeLabelOf(body client.ConsulRequest) string {
	switch r := body.(type) {
	case client.RenewSessionRequest:
		return "renew " + shortID(r.ID)
	case client.AddServiceRequest:
		return "register " + show(r.Definition.Service.Service)
	case client.RemoveServiceRequest:
		return "deregister " + show(r.ID)
	case client.AddCheckRequest:
		return "register " + show(r.Definition.Name)
	case client.RemoveCheckRequest:
		return "deregister " + show(r.ID)
	case client.UpdateCheckRequest:
		return show(r.ID) + " " + show(r.Status)
	case client.MaintenanceRequest:
		return "maintenance"
	case client.ReloadRequest:
		return "reload"
	case client.JoinRequest:
		return "join"
	case client.LeaveRequest:
		return "leave"
	case client.ForceLeaveRequest:
		return "force-leave"
	case client.RemovePeerRequest:
		return "remove-peer"
	default:
		return "unknown method"
	}
}

func statusOf(err error) (code, message string) { return strconv.Itoa(statusCode(err)), err.Error() }

func showRead(label string, query client.Query) string {
	switch {
	case query.Stale:
		return label + " (stale)"
	case query.Consistent:
		return label + " (consistent)"
	default:
		return ""
	}
}

func showListing(listing client.Listing, recurse bool) string {
	switch {
	case listing.Count == 0:
		return "no key"
	case recurse:
		return record.Count(listing.Count, "key")
	default:
		return "value " + showValue(listing.Pairs[0].Value)
	}
}

func showWritten(verb consuldb.Verb, isDone bool) string {
	switch {
	case isDone:
		return ""
	case verb == consuldb.Lock:
		return "not acquired"
	case verb == consuldb.Unlock:
		return "not released"
	default:
		return "CAS failed"
	}
}

func hasNoErrors(answer any) bool {
	return answer.(client.Indexed[consuldb.TxnResult]).Value.Errors == nil
}
