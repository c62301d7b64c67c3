package client

import (
	"net/url"
	"strconv"
)

// routeOf is the HTTP request that Consul's client library would make. Only the texts of errors show it.
func routeOf(request ConsulRequest) (method, path, query string) {
	if path := readPathOf(request); path != "" {
		if members, ok := request.(GossipMembersRequest); ok && !members.WAN {
			query = "segment=_all"
		}
		return "Get", "/v1/" + path, query
	}
	method = "Put"
	switch r := request.(type) {
	case WriteRequest:
		if r.Write.Delete {
			method = "Delete"
		}
		query = lockQuery(r.Write)
	case RemovePeerRequest:
		method = "Delete"
	}
	return method, "/v1/" + writePathOf(request), query
}

// lockQuery is empty for a write that neither acquires nor releases.
func lockQuery(w Write) string {
	values := url.Values{}
	if w.Acquire != "" {
		values.Set("acquire", w.Acquire)
	} else if w.Release != "" {
		values.Set("release", w.Release)
	}
	if len(values) > 0 && w.Flags != 0 {
		values.Set("flags", strconv.FormatUint(w.Flags, 10))
	}
	return values.Encode()
}

// readPathOf is empty for a request that is no GET.
func readPathOf(request ConsulRequest) string {
	switch r := request.(type) {
	case ReadRequest:
		return "kv/" + r.Key
	case SessionsRequest:
		return sessionsPath(r)
	case DatacentersRequest:
		return "catalog/datacenters"
	case NodesRequest:
		return "catalog/nodes"
	case ServicesRequest:
		return "catalog/services"
	case NodeServicesRequest:
		return "catalog/node/" + r.Node
	case InstancesRequest:
		if r.WithChecks {
			return "health/service/" + r.Service
		}
		return "catalog/service/" + r.Service
	case ChecksRequest:
		return checksPath(r)
	case GossipMembersRequest:
		return "agent/members"
	case SelfRequest:
		return "agent/self"
	case OwnServicesRequest:
		return "agent/services"
	case OwnChecksRequest:
		return "agent/checks"
	case LeaderRequest:
		return "status/leader"
	case PeerAddressesRequest:
		return "status/peers"
	case PeersRequest:
		return "operator/raft/configuration"
	case AutopilotConfigRequest:
		return "operator/autopilot/configuration"
	case ClusterHealthRequest:
		return "operator/autopilot/health"
	case SaveRequest:
		return "snapshot"
	default:
		return ""
	}
}

func sessionsPath(r SessionsRequest) string {
	switch {
	case r.ID != "":
		return "session/info/" + r.ID
	case r.Node != "":
		return "session/node/" + r.Node
	default:
		return "session/list"
	}
}

func checksPath(r ChecksRequest) string {
	switch {
	case r.Filter.Node != "":
		return "health/node/" + r.Filter.Node
	case r.Filter.Service != "":
		return "health/checks/" + r.Filter.Service
	default:
		return "health/state/" + r.Filter.State
	}
}

func writePathOf(request ConsulRequest) string {
	switch r := request.(type) {
	case WriteRequest:
		return "kv/" + r.Write.Key
	case TxnRequest:
		return "txn"
	case CreateSessionRequest:
		return "session/create"
	case DestroySessionRequest:
		return "session/destroy/" + r.ID
	case RenewSessionRequest:
		return "session/renew/" + r.ID
	case RegisterRequest:
		return "catalog/register"
	case DeregisterRequest:
		return "catalog/deregister"
	case AddServiceRequest:
		return "agent/service/register"
	case RemoveServiceRequest:
		return "agent/service/deregister/" + r.ID
	case AddCheckRequest:
		return "agent/check/register"
	case RemoveCheckRequest:
		return "agent/check/deregister/" + r.ID
	case UpdateCheckRequest:
		return "agent/check/update/" + r.ID
	case MaintenanceRequest:
		if r.ServiceID != "" {
			return "agent/service/maintenance/" + r.ServiceID
		}
		return "agent/maintenance"
	case JoinRequest:
		return "agent/join/" + r.Address
	case LeaveRequest:
		return "agent/leave"
	case ForceLeaveRequest:
		return "agent/force-leave/" + r.Node
	case ReloadRequest:
		return "agent/reload"
	case RemovePeerRequest:
		return "operator/raft/peer"
	case SetAutopilotRequest:
		return "operator/autopilot/configuration"
	case RestoreRequest:
		return "snapshot"
	default:
		return ""
	}
}
