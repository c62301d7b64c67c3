package httpapi

import (
	"strings"

	"raftarium/engine/internal/consuldb"
)

// route has the methods of a path, in the order in which the header Allow lists them.
type route []method

type method struct {
	name  string
	serve handler
}

func get(serve handler) route { return route{{"GET", serve}} }
func put(serve handler) route { return route{{"PUT", serve}} }

// routes are by their patterns. One that ends in a slash also has all the paths under it.
var routes = map[string]route{
	"/v1/kv/": {{"GET", (*exchange).readKeys}, {"PUT", (*exchange).putKey}, {"DELETE", (*exchange).deleteKeys}},
	"/v1/txn": put((*exchange).transact),

	"/v1/session/create":   put((*exchange).createSession),
	"/v1/session/destroy/": put((*exchange).destroySession),
	"/v1/session/renew/":   put((*exchange).renewSession),
	"/v1/session/info/":    get((*exchange).sessionInfo),
	"/v1/session/node/":    get((*exchange).sessionsOfNode),
	"/v1/session/list":     get((*exchange).allSessions),

	"/v1/catalog/register":       put((*exchange).register),
	"/v1/catalog/deregister":     put((*exchange).deregister),
	"/v1/catalog/datacenters":    get((*exchange).datacenters),
	"/v1/catalog/nodes":          get((*exchange).nodes),
	"/v1/catalog/services":       get((*exchange).services),
	"/v1/catalog/service/":       get((*exchange).catalogInstances),
	"/v1/catalog/node/":          get((*exchange).nodeWithServicesByID),
	"/v1/catalog/node-services/": get((*exchange).nodeWithServiceList),

	"/v1/health/node/":    get((*exchange).checksOfNode),
	"/v1/health/checks/":  get((*exchange).checksOfService),
	"/v1/health/state/":   get((*exchange).checksInState),
	"/v1/health/service/": get((*exchange).healthOfInstances),

	"/v1/agent/self":         get((*exchange).self),
	"/v1/agent/members":      get((*exchange).members),
	"/v1/agent/join/":        put((*exchange).join),
	"/v1/agent/leave":        put((*exchange).leave),
	"/v1/agent/force-leave/": put((*exchange).forceLeave),
	"/v1/agent/reload":       put((*exchange).reload),
	"/v1/agent/maintenance":  put((*exchange).setMaintenance),

	"/v1/agent/services":             get((*exchange).ownServices),
	"/v1/agent/service/":             get((*exchange).ownService),
	"/v1/agent/service/register":     put((*exchange).addService),
	"/v1/agent/service/deregister/":  put((*exchange).removeService),
	"/v1/agent/service/maintenance/": put((*exchange).setServiceMaintenance),
	"/v1/agent/health/service/id/":   get((*exchange).ownHealthByID),
	"/v1/agent/health/service/name/": get((*exchange).ownHealthByName),

	"/v1/agent/checks":            get((*exchange).ownChecks),
	"/v1/agent/check/register":    put((*exchange).addCheck),
	"/v1/agent/check/deregister/": put((*exchange).removeCheck),
	"/v1/agent/check/pass/":       put(markCheck(consuldb.Passing)),
	"/v1/agent/check/warn/":       put(markCheck(consuldb.Warning)),
	"/v1/agent/check/fail/":       put(markCheck(consuldb.Critical)),
	"/v1/agent/check/update/":     put((*exchange).updateCheck),

	"/v1/status/leader": get((*exchange).leader),
	"/v1/status/peers":  get((*exchange).peers),
	"/v1/snapshot":      {{"GET", (*exchange).saveSnapshot}, {"PUT", (*exchange).restoreSnapshot}},

	"/v1/operator/raft/configuration":      get((*exchange).raftConfiguration),
	"/v1/operator/raft/peer":               {{"DELETE", (*exchange).removePeer}},
	"/v1/operator/autopilot/configuration": {{"GET", (*exchange).autopilotConfig}, {"PUT", (*exchange).setAutopilot}},
	"/v1/operator/autopilot/health":        get((*exchange).clusterHealth),
}

// No pattern has more slashes than this.
const deepestPattern = 6

// patternOf returns the longest pattern that a path matches, or "".
func patternOf(path string) (pattern string) {
	if routes[path] != nil {
		return path
	}
	parts := strings.SplitAfterN(path, "/", deepestPattern+1)
	prefix := ""
	for _, part := range parts[:len(parts)-1] {
		prefix += part
		if routes[prefix] != nil {
			pattern = prefix
		}
	}
	return pattern
}

// unmodelled has the rest of Consul's routes, with the features that they belong to.
var unmodelled = []struct{ root, feature string }{
	{"/v1/acl", "ACL tokens and policies"},
	{"/v1/agent/token", "ACL tokens and policies"},
	{"/v1/connect", "Connect"},
	{"/v1/agent/connect", "Connect"},
	{"/v1/catalog/connect", "Connect"},
	{"/v1/health/connect", "Connect"},
	{"/v1/discovery-chain", "Connect"},
	{"/v1/config", "configuration entries"},
	{"/v1/query", "prepared queries"},
	{"/v1/event", "events"},
	{"/v1/coordinate", "network coordinates"},
	{"/v1/operator/keyring", "gossip encryption"},
	{"/v1/agent/metrics", "telemetry"},
	{"/v1/agent/monitor", "log streaming"},
	{"/v1/agent/host", "debugging aids"},
	{"/debug/pprof", "debugging aids"},
	{"/v1/internal/ui", "web UI"},
	{"/ui", "web UI"},
}

func unmodelledAt(path string) (feature string) {
	for _, u := range unmodelled {
		if rest, isUnder := strings.CutPrefix(path, u.root); isUnder && (rest == "" || rest[0] == '/') {
			return u.feature
		}
	}
	return ""
}
