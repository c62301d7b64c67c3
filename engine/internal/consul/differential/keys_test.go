package differential

import (
	"slices"
	"strings"
)

const noSession = "00000000-0000-4000-8000-000000000000"

func (g *generator) key() string {
	key := pick(g, "a", "a/", "a/b/", "ab/", "b/", "B/") + pick(g, "", "x", "y", "x/1", "é <z>")
	return usually(g, 30, key, "", "b/\xff")
}

func (g *generator) prefix() string {
	return pick(g, "", "a", "a/", "a/b", "a/b/", "ab", "b/", "b/x", "none/")
}

func (g *generator) value() string {
	return usually(g, 150, pick(g, "", "one", "two", "two", `{"a": "é"}`, "line\nline\n", "\x01\x02"),
		strings.Repeat("v", 5000))
}

func (g *generator) keyIndex(key string) uint64 {
	if pairs := decode[[]struct{ ModifyIndex uint64 }](g.do("GET", "kv/"+key, "")); len(pairs) > 0 {
		return pairs[0].ModifyIndex
	}
	return 0
}

// session is usually one of the latest, which are the likeliest to be alive.
func (g *generator) session() string {
	if len(g.sessions) == 0 || g.oneIn(15) {
		return pick(g, noSession, noSession, "", "abc", strings.Repeat("z", 36), strings.Repeat("-", 36))
	}
	return pick(g, g.sessions[max(0, len(g.sessions)-4):]...)
}

// sessionFor is often the one that holds a key.
func (g *generator) sessionFor(key string) string {
	if g.oneIn(2) {
		pairs := decode[[]struct{ Session string }](g.do("GET", "kv/"+key, ""))
		if len(pairs) > 0 && pairs[0].Session != "" {
			return pairs[0].Session
		}
	}
	return g.session()
}

func (g *generator) putKey() {
	key, cas := g.key(), ""
	if g.oneIn(3) {
		cas = g.indexParameter("cas", g.keyIndex(key))
	}
	flags := g.sometimes(4, "flags=7", "flags=7", "flags=0", "flags=18446744073709551615", "flags=red",
		"flags=18446744073709551616")
	body := usually(g, 300, g.value(), strings.Repeat("v", 512<<10+1))
	g.do("PUT", "kv/"+key, body, cas, flags, g.sometimes(60, "acquire=abc&cas=1", "acquire=a&release=b", "index=x"))
}

func (g *generator) lockKey() {
	key := usually(g, 3, pick(g, "a/x", "b/y", "a/b/x"), g.key())
	g.do("PUT", "kv/"+key, g.value(), pick(g, "acquire=", "acquire=", "release=")+g.sessionFor(key),
		g.sometimes(5, "flags=3"))
	if g.oneIn(2) {
		g.read("kv/" + key)
	}
}

func (g *generator) readKeys() {
	switch g.random.IntN(4) {
	case 0:
		g.read("kv/"+g.prefix(), "recurse", g.sometimes(8, "raw", "separator=/"))
	case 1:
		const misspelt = "seperator=/" //nolint:misspell // Consul takes it.
		separator := g.sometimes(2, "separator=/", "separator=/", "separator=", "separator=b/", misspelt)
		g.read("kv/"+g.prefix(), "keys", separator, g.sometimes(8, "recurse", "raw"))
	default:
		g.read("kv/"+g.key(), g.sometimes(3, "raw", "raw=false"))
	}
}

func (g *generator) deleteKeys() {
	switch key := g.key(); g.random.IntN(6) {
	case 0:
		g.do("DELETE", "kv/"+g.prefix(), "", "recurse", g.sometimes(8, "cas=1"))
	case 1, 2:
		g.do("DELETE", "kv/"+key, "", g.indexParameter("cas", g.keyIndex(key)))
	default:
		g.do("DELETE", "kv/"+key, "")
	}
}

func (g *generator) keyOp() object {
	verb := pick(g, "set", "set", "set", "set", "get", "get-tree", "get-tree", "delete", "cas", "delete-cas",
		"delete-tree",
		"lock", "unlock", "check-session", "check-index", "check-not-exists")
	op := object{"Verb": usually(g, 40, verb, "shred", "", "SET"), "Key": g.key()}
	switch verb {
	case "get-tree", "delete-tree":
		op["Key"] = g.prefix()
	case "cas", "delete-cas", "check-index":
		op["Index"] = g.expectedIndex(g.keyIndex(op["Key"].(string)))
	case "lock", "unlock", "check-session":
		key := usually(g, 3, pick(g, "a/x", "b/y"), g.key())
		op["Key"], op["Session"] = key, g.sessionFor(key)
	}
	g.maybe(2, op, "Value", []byte(g.value()))
	g.maybe(60, op, "Value", "plain text")
	g.maybe(5, op, "Flags", 3)
	g.maybe(30, op, "Session", g.session())
	return object{"KV": op}
}

func (g *generator) transactOnKeys() {
	ops := []object{}
	for range usually(g, 30, 1+g.random.IntN(3), 0) {
		ops = append(ops, usually(g, 40, g.keyOp(), object{}))
	}
	if g.oneIn(60) {
		ops = slices.Repeat([]object{{"KV": object{"Verb": "set", "Key": "many"}}}, pick(g, 64, 65))
	}
	body := usually(g, 40, g.spell(ops), "{}", "null", `"text"`, "[1]", strings.Repeat(" ", 512<<10+1))
	g.do("PUT", "txn", body, g.sometimes(5, "stale", "consistent", "stale&consistent", "index=x"))
}

func (g *generator) createSession() {
	// With the default lock delay a session is only looked at, and never takes a lock.
	if g.oneIn(8) {
		created := decode[struct{ ID string }](g.do("PUT", "session/create",
			pick(g, "", "{}", `{"LockDelay": 5}`, `{"LockDelay": "1ms"}`)))
		g.read("session/info/" + created.ID)
		return
	}
	body := object{}
	g.maybe(2, body, "Name", "mailer", "<é>")
	g.maybe(2, body, "Behavior", "delete", "delete", "delete", "release", "", "keep")
	g.maybe(3, body, "TTL", "30m", "3600s", "24h", "1h", "0s", "", "3s", "25h", "-1m")
	g.maybe(3, body, "Node", g.node(), g.node(), g.node(), "")
	if _, isElsewhere := body["Node"]; isElsewhere || g.oneIn(4) {
		ids := pick(g, []string{}, []string{}, nil, []string{g.checkID()}, []string{g.liveCheckID()},
			[]string{"serfHealth", g.ownCheckID()})
		body[pick(g, "Checks", "NodeChecks")] = ids
	}
	g.maybe(8, body, "ServiceChecks", []object{{"ID": g.ownCheckID()}}, []object{})
	body["LockDelay"] = usually[any](g, 25, pick[any](g, "0s", 0), "60s", 60, "10m", 6e10)
	id := decode[struct{ ID string }](g.do("PUT", "session/create", g.spell(body))).ID
	if id == "" {
		return
	}
	// A mistake in the spelling may have brought the default back.
	const defaultDelay = 15e9
	info := decode[[]struct{ LockDelay int64 }](g.do("GET", "session/info/"+id, ""))
	if len(info) > 0 && info[0].LockDelay != defaultDelay {
		g.sessions = append(g.sessions, id)
	}
}

func (g *generator) useSession() {
	switch g.random.IntN(6) {
	case 0:
		g.read("session/list")
	case 1:
		g.read("session/node/" + g.anyNode())
	case 2:
		g.read("session/info/" + g.session())
	case 3:
		g.do("PUT", "session/renew/"+g.session(), "")
	default:
		id := g.sessionFor(pick(g, "a/x", "b/y"))
		g.do("PUT", "session/destroy/"+id, "")
		g.sessions = slices.DeleteFunc(g.sessions, func(other string) bool { return other == id && !g.oneIn(4) })
		g.read("kv/", "recurse")
	}
}
