package differential

import "strings"

// The catalog's writes are about other nodes than the agent's own, which anti-entropy would mend at a time of its own.

var nodeIDs = []string{
	"aaaaaaaa-1111-4111-8111-111111111111", "aaaabbbb-2222-4222-8222-222222222222",
	"cccccccc-3333-4333-8333-333333333333",
}

func (g *generator) node() string {
	return usually(g, 12, pick(g, "n1", "n2", "n3"), "N1", "n4", "n4", "")
}

// anyNode is for reads, some of which also take the start of a node's ID.
func (g *generator) anyNode() string {
	return pick(g, g.node(), g.node(), g.ownNode(), pick(g, nodeIDs...)[:pick(g, 1, 2, 5, 8, 9, 10, 36)])
}

func (g *generator) nodeID() string {
	return usually(g, 15, pick(g, nodeIDs...), "id", strings.Repeat("x", 36))
}

func (g *generator) serviceName() string {
	return usually(g, 12, pick(g, "web", "db", "cache"), "Web", "rare", "")
}

func (g *generator) serviceID() string {
	return usually(g, 12, pick(g, "web", "db", "one", "two"), "ONE", "")
}

func (g *generator) checkID() string {
	return usually(g, 15, pick(g, "disk", "ping", "load", "serfHealth"), "Disk", "")
}

func (g *generator) state() string {
	return usually(g, 15, pick(g, "passing", "passing", "passing", "warning", "critical"), "", "odd")
}

func (g *generator) tags() []string {
	return pick(g, nil, []string{}, []string{"blue"}, []string{"v2", "Blue"})
}

// meta has at most one fault, since real Consul names a random one of several.
func (g *generator) meta() map[string]string {
	sound := pick(g, nil, map[string]string{}, map[string]string{"rack": "a"}, map[string]string{"rack": "b", "os": ""})
	key := pick(g, "", "a b", "consul-x", strings.Repeat("k", 129))
	return usually(g, 10, sound, map[string]string{key: "v"}, map[string]string{"long": strings.Repeat("v", 513)})
}

// describeService adds what a service has in all its forms.
func (g *generator) describeService(o object) object {
	g.maybe(2, o, "Port", 80, 80, 8080)
	g.maybe(2, o, "Tags", g.tags())
	g.maybe(4, o, "Address", "10.0.0.9", "10.0.0.9", "db.example", "2001:db8::1", "", "0.0.0.0")
	g.maybe(4, o, "Meta", g.meta())
	g.maybe(6, o, "Weights", object{"Passing": pick(g, 5, 5, 1, 0, 70000), "Warning": pick(g, 1, 1, 0, -1)})
	g.maybe(10, o, "EnableTagOverride", true, false)
	address := object{"Address": pick(g, "198.51.100.1", "far.example"), "Port": 443}
	g.maybe(10, o, "TaggedAddresses", map[string]any{pick(g, "wan", "wan_ipv4", "lan_ipv6"): address}, map[string]any{})
	return o
}

func (g *generator) service() object {
	service := object{"Service": g.serviceName()}
	g.maybe(2, service, "ID", g.serviceID())
	return g.describeService(service)
}

func (g *generator) check() object {
	check := object{pick(g, "CheckID", "CheckID", "Name"): g.checkID(), "Status": g.state()}
	g.maybe(3, check, "ServiceID", g.serviceID())
	g.maybe(4, check, "Output", "fine", "slow")
	g.maybe(8, check, "Notes", "a note")
	g.maybe(12, check, "Type", "ttl")
	g.maybe(20, check, "ServiceName", "web")
	g.maybe(20, check, "ServiceTags", g.tags())
	g.maybe(8, check, "Definition", object{},
		object{"TCP": "db.example:5432", "Interval": "5s", "Timeout": 1e9, "DeregisterCriticalServiceAfter": "90s"},
		object{"HTTP": "http://db.example/up", "Interval": "1m", "Method": "POST",
			"Header": map[string][]string{"A": {"b"}}},
		object{"TTL": "30s"}, object{"ScriptArgs": []string{"true"}})
	return check
}

func (g *generator) register() {
	body := object{"Node": g.node(), "Address": usually(g, 8, "10.0.0.1", "10.0.0.2", "10.0.0.2", "")}
	g.maybe(5, body, "ID", g.nodeID())
	g.maybe(3, body, "NodeMeta", g.meta())
	g.maybe(8, body, "TaggedAddresses", map[string]string{"wan": "198.51.100.1"}, map[string]string{})
	g.maybe(4, body, "SkipNodeUpdate", true)
	g.maybe(15, body, "Datacenter", "dc1", "dc1", "dc7")
	if !g.oneIn(3) {
		body["Service"] = g.service()
	}
	check := g.check()
	g.maybe(20, check, "Node", g.node())
	g.maybe(2, body, "Check", check)
	g.maybe(6, body, "Checks", []object{g.check(), g.check()}, []object{})
	g.do("PUT", "catalog/register", g.spell(body))
	if g.oneIn(2) {
		g.readCatalog()
	}
}

func (g *generator) deregister() {
	body := object{"Node": g.node()}
	g.maybe(2, body, "ServiceID", g.serviceID())
	g.maybe(2, body, "CheckID", g.checkID())
	g.maybe(10, body, "Address", "10.0.0.1")
	g.do("PUT", "catalog/deregister", g.spell(body))
	g.readCatalog()
}

func (g *generator) readCatalog() {
	meta := g.sometimes(6, "node-meta=rack:a", "node-meta=rack:b&node-meta=os", "node-meta=consul-network-segment",
		"node-meta=rack")
	tag := g.sometimes(4, "tag=blue", "tag=BLUE&tag=v2", "tag=")
	service := usually(g, 12, g.serviceName(), "consul")
	switch g.random.IntN(11) {
	case 0:
		g.read("catalog/nodes", meta)
	case 1:
		g.read("catalog/services", meta)
	case 2, 3:
		g.read("catalog/service/"+service, meta, tag)
	case 4:
		g.read(pick(g, "catalog/node/", "catalog/node-services/") + g.anyNode())
	case 5:
		g.read("health/node/" + g.anyNode())
	case 6:
		g.read("health/checks/"+service, meta)
	case 7:
		g.read("health/state/"+pick(g, g.state(), "any"), meta)
	default:
		g.read("health/service/"+service, meta, tag,
			g.sometimes(2, "passing", "passing", "passing=1", "passing=false", "passing=yes"))
	}
}

// rowOp draws an operation on a node, a service or a check. It has the verb "get", and holds the row.
func (g *generator) rowOp() (kind string, op, row object) {
	switch kind = pick(g, "Node", "Service", "Check"); kind {
	case "Node":
		row = object{"Node": g.node(), "Address": pick(g, "10.0.0.1", "10.0.0.2")}
		g.maybe(5, row, "ID", g.nodeID())
		g.maybe(4, row, "Meta", g.meta())
		g.maybe(15, row, "Datacenter", "dc7")
		return kind, object{"Verb": "get", "Node": row}, row
	case "Service":
		row = g.service()
		g.maybe(2, row, "ID", g.serviceID())
		return kind, object{"Verb": "get", "Node": g.node(), "Service": row}, row
	default:
		row = g.check()
		row["Node"] = g.node()
		return kind, object{"Verb": "get", "Check": row}, row
	}
}

func (g *generator) transactOnCatalog() {
	var ops []object
	for range pick(g, 1, 1, 1, 2, 3) {
		kind, op, row := g.rowOp()
		verb := usually(g, 30, pick(g, "get", "set", "set", "set", "cas", "cas", "delete", "delete-cas"), "lock", "")
		if strings.HasSuffix(verb, "cas") {
			type rows = map[string]struct{ ModifyIndex uint64 }
			current := decode[struct{ Results []rows }](g.do("PUT", "txn", encode([]object{{kind: op}})))
			row["ModifyIndex"] = g.expectedIndex(append(current.Results, nil)[0][kind].ModifyIndex)
		}
		op["Verb"] = verb
		ops = append(ops, object{kind: op})
	}
	if g.oneIn(5) {
		ops = append(ops, g.keyOp())
	}
	g.do("PUT", "txn", g.spell(ops))
	if g.oneIn(2) {
		g.readCatalog()
	}
}
