package consul

import (
	"strconv"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
)

// commandLine is the client that a person drives. Any other works by itself.
const commandLine = "consul"

// infoOf describes a request for the trace.
func (s *server) infoOf(caller client.Caller, body client.ConsulRequest) member.RequestInfo {
	info := member.RequestInfo{Background: caller.Name != commandLine, Status: statusOf}
	info.Intent, info.Label = labelOf(body)
	switch r := body.(type) {
	case client.ReadRequest:
		addReadEffects(&info, r)
		if s.node.Bus().Detailed {
			info.Text = showRead(info.Label, r.Query)
			info.Result = func(answer any) string { return showListing(answer.(client.Listing), r.Recurse) }
		}
	case client.WriteRequest:
		addWriteEffects(&info, r.Write)
		info.Result = showWritten
		if s.node.Bus().Detailed && !r.Write.Delete {
			info.Text = info.Label + " " + showValue(r.Write.Value)
		}
	case client.RestoreRequest:
		info.May.Restores = true
	}
	info.May.Cluster = queryOf(body).Datacenter
	return info
}

func labelOf(body client.ConsulRequest) (member.Intent, string) {
	switch r := body.(type) {
	case client.ReadRequest:
		if r.Query.WaitIndex > 0 {
			return member.Wait, keyLabel("get", r.Key, r.Recurse)
		}
		return member.Read, keyLabel("get", r.Key, r.Recurse)
	case client.WriteRequest:
		return member.Write, writeLabel(r.Write)
	case client.DatacentersRequest:
		return member.Read, "datacenters"
	case client.GossipMembersRequest:
		return member.Read, "members"
	case client.JoinRequest:
		return member.Change, "join"
	case client.LeaveRequest:
		return member.Change, "leave"
	case client.ForceLeaveRequest:
		return member.Change, "force-leave"
	case client.PeersRequest:
		return member.Read, "list-peers"
	case client.RemovePeerRequest:
		return member.Change, "remove-peer"
	case client.SaveRequest:
		return member.Read, "snapshot"
	case client.RestoreRequest:
		return member.Write, "restore"
	default:
		return member.Read, "unknown method"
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

func showWritten(answer any) string {
	if !answer.(bool) {
		return "CAS failed"
	}
	return ""
}

func showValue(value []byte) string { return record.Brief(record.DisplayValue(string(value))) }
