package differential

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// No index of a test gets as far as this.
const farIndex = 999_999_999

// generator draws requests. It learns indexes and sessions from the real answers, as a client would.
type generator struct {
	*twins
	random *rand.Rand
	// sessions may have ended. Their lock delay is none or a minute, so no answer depends on the test's pace.
	sessions []string
}

func newGenerator(w *twins, stream uint64) *generator {
	return &generator{twins: w, random: rand.New(rand.NewPCG(w.seed, stream))} //nolint:gosec // It has to be repeatable.
}

type weighted struct {
	weight int
	draw   func(*generator)
}

var allSteps = []weighted{
	{10, (*generator).putKey}, {10, (*generator).readKeys}, {3, (*generator).deleteKeys}, {6, (*generator).lockKey},
	{6, (*generator).transactOnKeys}, {8, (*generator).transactOnCatalog},
	{6, (*generator).createSession}, {4, (*generator).useSession},
	{11, (*generator).register}, {3, (*generator).deregister}, {18, (*generator).readCatalog},
	{4, (*generator).addService}, {2, (*generator).addCheck}, {7, (*generator).changeOwn}, {5, (*generator).readOwn},
	{2, (*generator).operate}, {2, (*generator).stray},
}

// stepsWithACLs leave out the writes to the catalog, for which real Consul with ACLs makes checks of its own.
var stepsWithACLs = []weighted{
	{10, (*generator).putKey}, {10, (*generator).readKeys}, {3, (*generator).deleteKeys},
	{6, (*generator).transactOnKeys}, {5, (*generator).readCatalog}, {2, (*generator).operate},
	{3, (*generator).listOwn},
}

func (g *generator) step() {
	steps := allSteps
	if g.hasACLs {
		steps = stepsWithACLs
	}
	total := 0
	for _, s := range steps {
		total += s.weight
	}
	drawn := g.random.IntN(total)
	for _, s := range steps {
		if drawn -= s.weight; drawn < 0 {
			s.draw(g)
			return
		}
	}
}

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

// usually returns the first value, but for one time in n.
func usually[T any](g *generator, n int, usual T, others ...T) T {
	if g.oneIn(n) {
		return pick(g, others...)
	}
	return usual
}

// sometimes returns one of the choices one time in n, and otherwise "".
func (g *generator) sometimes(n int, choices ...string) string { return usually(g, n, "", choices...) }

// do sends a request with the parameters that are not empty, and perhaps with some that any route takes.
func (g *generator) do(method, path, body string, parameters ...string) response {
	r := request{method: method, target: (&url.URL{Path: "/v1/" + path}).EscapedPath(), body: body}
	parameters = append(parameters, g.sometimes(12, "pretty"), g.sometimes(25, "dc=dc1", "dc=dc1", "dc=dc7", "dc="))
	if g.hasACLs {
		switch token := usually(g, 3, masterToken, "", "", "wrong"); {
		case token == "":
		case g.oneIn(3):
			parameters = append(parameters, "token="+token)
		default:
			r.header = pick(g, "X-Consul-Token: ", "Authorization: Bearer ", "Authorization: bearer  ") + token
		}
	}
	parameters = slices.DeleteFunc(parameters, func(p string) bool { return p == "" })
	if len(parameters) > 0 {
		r.target += "?" + strings.Join(parameters, "&")
	}
	return g.ask(r)
}

// read adds a mode of consistency, and perhaps a wait that is short or that ends at once.
func (g *generator) read(path string, parameters ...string) response {
	mode := g.sometimes(4, "stale", "stale", "consistent", "consistent", "leader", "max_stale=5s", "max_stale=0")
	wait := g.sometimes(15, "index=0", fmt.Sprintf("index=%d&wait=2ms", farIndex), "wait=5m", "index=1&wait=1ms")
	mistake := g.sometimes(40, "stale&consistent", "index=soon", "index=-1", "wait=long", "wait=5", "max_stale=x",
		"cached&consistent")
	return g.do("GET", path, "", append(parameters, mode, mistake, wait)...)
}

// expectedIndex is for a check-and-set of a row that has an index, or 0 if there is no row.
func (g *generator) expectedIndex(current uint64) uint64 {
	switch {
	case g.oneIn(4):
		return pick(g, 0, 1, farIndex, g.marked(pick(g, g.indexes...).theirs))
	case current == 0:
		return 0
	default:
		return g.marked(current)
	}
}

func (g *generator) indexParameter(name string, current uint64) string {
	return name + "=" + usually(g, 20, strconv.FormatUint(g.expectedIndex(current), 10), "", "x", "-1")
}

// object is JSON. A map of the user's own, whose keys are not names of fields, is any other type.
type object map[string]any

// maybe sets a field one time in n.
func (g *generator) maybe(n int, o object, field string, choices ...any) {
	if g.oneIn(n) {
		o[field] = pick(g, choices...)
	}
}

// objectsIn lists every object in a value, the outermost first.
func objectsIn(value any) (all []object) {
	switch value := value.(type) {
	case object:
		all = append(all, value)
		for _, field := range slices.Sorted(maps.Keys(value)) {
			all = append(all, objectsIn(value[field])...)
		}
	case []object:
		for _, item := range value {
			all = append(all, objectsIn(item)...)
		}
	}
	return all
}

func encode(body any) string {
	text, _ := json.Marshal(body) // It is plain data.
	return string(text)
}

// spell writes a body as people do: in any case, and now and then with one mistake.
func (g *generator) spell(body any) string {
	objects := objectsIn(body)
	if len(objects) > 0 && g.oneIn(10) {
		g.spoil(pick(g, objects...))
	}
	if recase := usually(g, 5, nil, strings.ToLower, strings.ToLower, strings.ToUpper); recase != nil {
		for _, o := range objects {
			for _, field := range slices.Sorted(maps.Keys(o)) {
				value := o[field]
				delete(o, field)
				o[recase(field)] = value
			}
		}
	}
	text := encode(body)
	switch g.random.IntN(100) {
	case 0:
		// A marked index must not be cut, nor an ID, which each server gets in its own form.
		return text[:g.random.IntN(min(len(text), 14))]
	case 1:
		return strings.Replace(text, pick(g, `"`, ":", ",", "}"), pick(g, "'", "=", ""), 1)
	case 2:
		return pick(g, " \n"+text, text+" and more", text+text)
	default:
		return text
	}
}

func (g *generator) spoil(o object) {
	fields := slices.Sorted(maps.Keys(o))
	if len(fields) == 0 || g.oneIn(3) {
		o[pick(g, "Colour", "node_name", "Namespace")] = ""
		return
	}
	field := pick(g, fields...)
	_, isObject := o[field].(object)
	switch isDuration := slices.Contains(durationFields, field); {
	case isDuration:
		o[field] = pick[any](g, "soon", "5", "3 s", "", "1d")
	case isObject && slices.Contains(unnamedStructs, field):
		delete(o, field)
	default:
		o[field] = pick[any](g, nil, "text", 1.5, -7, true, []int{1}, map[string]int{"n": 1})
		if _, isList := o[field].([]int); isList && field == "Checks" {
			o[field] = 3
		}
	}
}

var (
	// A wrong value in one of durationFields could be read as a time so short that it would run out during the test.
	durationFields = []string{
		"TTL", "LockDelay", "Interval", "Timeout", "DeregisterCriticalServiceAfter", "deregister_critical_service_after",
		"LastContactThreshold", "ServerStabilizationTime",
	}
	// For a wrong value in one of unnamedStructs, Consul's error spells out the whole of a Go type. For null, it panics.
	unnamedStructs = []string{"Check", "Definition"}
)

// stray is a request for no route, or with the wrong method.
func (g *generator) stray() {
	if g.oneIn(2) {
		path := pick(g, "/", "/v1", "/v1/", "/v2/kv/a", "/v1/kv", "/v1/kv?recurse&a=<b>", "/v1//kv/a", "/v1/kv/a//b",
			"/v1/txn/",
			"/v1/session", "/v1/session/list/", "/v1/session/info", "/v1/catalog/node", "/v1/health/state", "/v1/status",
			"/v1/agent/service", "/v1/agent/check/pass", "/v1/kv/a%0Ab", "/v1/kv/a?ns=team", "/v1/catalog/services?ns=team")
		g.ask(request{method: pick(g, "GET", "GET", "POST"), target: path})
		return
	}
	path := pick(g, "kv/a", "txn", "session/create", "session/list", "catalog/register", "catalog/nodes",
		"health/state/any",
		"agent/services", "agent/service/register", "agent/check/pass/x", "status/leader", "snapshot", "agent/leave",
		"operator/raft/peer", "operator/autopilot/configuration")
	g.do(pick(g, "POST", "PATCH", "OPTIONS"), path, "")
}

func (g *generator) operate() {
	const autopilot = "operator/autopilot/configuration"
	switch g.random.IntN(6) {
	case 0:
		g.read(pick(g, "status/leader", "status/peers", "operator/raft/configuration"))
	case 1:
		g.do("GET", "catalog/datacenters", "")
	case 2:
		g.do("DELETE", "operator/raft/peer", "", pick(g, "", "id=a&address=b", "id=nobody", "address=127.0.0.9:8300"))
	case 3:
		// A real server hangs up on a bad snapshot, and a client agent in between may lose the reason.
		if !g.hasClient {
			g.do("PUT", "snapshot", pick(g, "", "short", "longer than a header"))
		}
	default:
		current := decode[struct{ ModifyIndex uint64 }](g.read(autopilot)).ModifyIndex
		body := object{"LastContactThreshold": pick[any](g, "200ms", "1.5s", 3e8), "MaxTrailingLogs": pick(g, 250, 400)}
		g.maybe(2, body, "CleanupDeadServers", true, false)
		g.maybe(2, body, "ServerStabilizationTime", "10s", "1m")
		g.maybe(3, body, "MinQuorum", 3)
		g.do("PUT", autopilot, g.spell(body), g.sometimes(2, g.indexParameter("cas", current)))
	}
}
