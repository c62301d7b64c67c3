package differential

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// These are the services and checks that the agent owns. No TTL is short enough to run out during a sequence.

func (g *generator) ownServiceID() string {
	return usually(g, 20, pick(g, "web", "db", "mine"), "absent", "")
}

func (g *generator) ownCheckID() string {
	return usually(g, 20, pick(g, "service:web", "service:db", "service:mine", "service:web:1", "beat", "pulse"),
		"_node_maintenance", "")
}

// liveCheckID is usually that of a check which the agent has.
func (g *generator) liveCheckID() string {
	owned := decode[map[string]struct{}](g.do("GET", "agent/checks", ""))
	if len(owned) == 0 || g.oneIn(5) {
		return g.ownCheckID()
	}
	return pick(g, slices.Sorted(maps.Keys(owned))...)
}

// ttlCheck is sound, or has a fault that real Consul finds before the check's kind matters.
func (g *generator) ttlCheck() object {
	check := object{"TTL": pick[any](g, "10m", "1h", 6e11)}
	g.maybe(2, check, "Status", g.state())
	g.maybe(6, check, "Notes", "a note")
	g.maybe(10, check, pick(g, "DeregisterCriticalServiceAfter", "deregister_critical_service_after"), "90m")
	g.maybe(12, check, "OutputMaxSize", 3, 3, 100000, -1)
	return usually(g, 12, check, object{"TTL": "10m", "Interval": "10s"}, object{"Notes": "no TTL"}, object{"TTL": "-1s"},
		object{pick(g, "HTTP", "TCP", "GRPC"): "127.0.0.1:1"}, object{"TTL": "10m", "AliasService": "web"})
}

func (g *generator) addService() {
	body := g.describeService(object{"Name": usually(g, 25, pick(g, "web", "db"), "")})
	g.maybe(3, body, "ID", g.ownServiceID())
	g.maybe(15, body, "enable_tag_override", true)
	g.maybe(20, body, "tagged_addresses", map[string]any{"lan": object{"Address": "10.0.0.7"}})
	check := g.ttlCheck()
	g.maybe(5, check, "CheckID", g.ownCheckID())
	g.maybe(5, check, "Name", "Named")
	g.maybe(2, body, "Check", check, check, check, object{})
	g.maybe(6, body, "Checks", []object{g.ttlCheck()}, []object{g.ttlCheck(), g.ttlCheck()})
	replace := g.sometimes(4, "replace-existing-checks", "replace-existing-checks=true", "replace-existing-checks=1")
	g.do("PUT", "agent/service/register", g.spell(body), replace)
	g.readOwn()
}

func (g *generator) addCheck() {
	body := g.ttlCheck()
	body["Name"] = usually(g, 15, pick(g, "beat", "pulse"), "")
	g.maybe(3, body, "ID", g.ownCheckID())
	g.maybe(2, body, pick(g, "ServiceID", "service_id"), g.ownServiceID())
	// Real Consul takes the given status for a moment before it brings back that of a check which exists. Whether the
	// catalog sees that is a race, so such a check is registered in the state that it has.
	owned := decode[map[string]struct{ Status string }](g.do("GET", "agent/checks", ""))
	id, _ := body["ID"].(string)
	byID, isTaken := owned[cmp.Or(id, body["Name"].(string))]
	if _, isNameTaken := owned[body["Name"].(string)]; isTaken || isNameTaken {
		body["Status"] = byID.Status
		g.do("PUT", "agent/check/register", encode(body))
	} else {
		g.do("PUT", "agent/check/register", g.spell(body))
	}
	g.readOwn()
}

func (g *generator) changeOwn() {
	enable := usually(g, 8, pick(g, "enable=true", "enable=false", "enable=0"), "", "enable", "enable=maybe")
	reason := g.sometimes(2, "reason=new+disks")
	switch g.random.IntN(12) {
	case 0:
		g.do("PUT", "agent/service/deregister/"+g.ownServiceID(), "")
	case 1:
		g.do("PUT", "agent/check/deregister/"+g.liveCheckID(), "")
	case 2:
		g.do("PUT", "agent/maintenance", "", enable, reason)
	case 3:
		g.do("PUT", "agent/service/maintenance/"+g.ownServiceID(), "", enable, reason)
	case 4, 5:
		body := object{"Status": g.state(), "Output": usually(g, 10, pick(g, "", "fine"), strings.Repeat("o", 5000))}
		g.do("PUT", "agent/check/update/"+g.liveCheckID(), g.spell(body))
	default:
		g.do("PUT", "agent/check/"+pick(g, "pass/", "pass/", "warn/", "fail/")+g.liveCheckID(), "",
			g.sometimes(2, "note=warm", "note=cold"))
	}
	if g.oneIn(2) {
		g.readOwn()
	}
}

func (g *generator) listOwn() {
	g.do("PUT", "agent/service/register", `{"Name": "web", "Check": {"TTL": "1h"}}`)
	g.do("GET", pick(g, "agent/services", "agent/checks"), "")
}

// readOwn looks at the agent, or at what it has put in the catalog.
func (g *generator) readOwn() {
	format := g.sometimes(3, "format=text", "format=json")
	switch g.random.IntN(8) {
	case 0:
		g.do("GET", "agent/services", "")
	case 1:
		g.do("GET", "agent/checks", "")
	case 2:
		g.do("GET", "agent/service/"+g.ownServiceID(), "", g.sometimes(6, "hash=old", "wait=long"))
	case 3:
		g.do("GET", "agent/health/service/id/"+g.ownServiceID(), "", format)
	case 4:
		g.readOwnHealthByName(usually(g, 10, pick(g, "web", "db"), "absent", ""), format)
	case 5:
		g.read("catalog/node/" + g.ownNode())
	case 6:
		g.read("health/node/" + g.ownNode())
	default:
		g.read("health/service/" + pick(g, "web", "db"))
	}
}

// readOwnHealthByName does not ask while a service is in maintenance. Real Consul would give the state of a random one
// of the instances that are in maintenance or critical.
func (g *generator) readOwnHealthByName(name, format string) {
	if !strings.Contains(g.ask(request{method: "GET", target: "/v1/agent/checks"}).body, "_service_maintenance:") {
		g.do("GET", "agent/health/service/name/"+name, "", format)
	}
}
