package etcd

import (
	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
)

// need is whom a member lets make some kind of request while authentication is on.
type need int

const (
	needsNobody need = iota
	needsUser
	needsRoot
)

// authRules are the ways in which releases differ about auth. Most came with the fixes for CVE-2026-33413,
// which left many requests open to anybody, and CVE-2026-33343, which left nested transactions unchecked.
type authRules struct {
	// These are checked at the gate.
	leases, listing, status, moveLeader, upkeep need
	// guardsLeaseKeys is true if a lease's keys are listed only for those who may read them.
	guardsLeaseKeys bool
	// guardsNestedTxns and guardsTxnPuts are true if a transaction's parts are checked as they would be alone.
	guardsNestedTxns, guardsTxnPuts bool
	// guardsOpenWatches is false if a watch from a key onwards is checked as a watch of that one key.
	guardsOpenWatches bool
	// explainsWatches is false if every watch that auth refuses is said to lack permission.
	explainsWatches bool
	// ignoresNeedlessTokens is true if a token is not looked at while authentication is off.
	ignoresNeedlessTokens bool
	takesBearer           bool
	vetsRanges            bool
	limitsPasswords       bool
	hasStatus, openStatus bool
	// listsRootPermission is true if the role root is shown with a permission for every key.
	listsRootPermission bool
}

func authRulesOf(version string) authRules {
	since := func(firsts ...string) bool { return !bug.Before(version, firsts...) }
	rules := authRules{
		guardsLeaseKeys:       since("3.4.26", "3.5.9"),
		guardsNestedTxns:      since("3.4.42", "3.5.28", "3.6.9"),
		guardsTxnPuts:         since("3.4.44", "3.5.30", "3.6.11"),
		guardsOpenWatches:     since("3.5.33", "3.6.14", "3.7.1"),
		explainsWatches:       since("3.4.22", "3.5.6"),
		ignoresNeedlessTokens: since("3.4.28", "3.5.10"),
		takesBearer:           since("3.5.32", "3.6.13"),
		vetsRanges:            since("3.4.25", "3.5.8"),
		limitsPasswords:       since("3.4.28", "3.5.10"),
		hasStatus:             since("3.4.31"),
		openStatus:            since("3.7.0-rc.0"),
		listsRootPermission:   since("3.6.0"),
	}
	if since("3.4.42", "3.5.28", "3.6.0") {
		rules.status, rules.moveLeader = needsRoot, needsRoot
	}
	if since("3.4.42", "3.5.28", "3.6.9") {
		rules.leases, rules.listing, rules.upkeep = needsUser, needsRoot, needsRoot
	}
	if since("3.4.43", "3.5.29", "3.6.10") {
		rules.listing = needsUser
	}
	if since("3.5.32", "3.6.12") {
		rules.status = needsUser
	}
	return rules
}

// needOf is what the gate asks before a request is started. Keys and the auth store itself are checked later.
func (r *authRules) needOf(request client.EtcdRequest) need {
	switch request.(type) {
	case client.GrantRequest, client.RevokeRequest, client.KeepAliveRequest, client.TimeToLiveRequest,
		client.LeaseListRequest:
		return r.leases
	case client.MemberListRequest, client.AlarmListRequest:
		return r.listing
	case client.StatusRequest:
		return r.status
	case client.MoveLeaderRequest:
		return r.moveLeader
	case client.CompactRequest, client.DisarmRequest, client.RaiseAlarmRequest:
		return r.upkeep
	case client.HashKVRequest, client.DefragmentRequest, client.SnapshotRequest, client.MemberChangeRequest:
		return needsRoot
	default:
		return needsNobody
	}
}
