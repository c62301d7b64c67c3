package hunt

import (
	"encoding/base64"
	"fmt"
	"strings"
)

// A session lasts twice its TTL, and most here have one of 10 s.
const sessionMillis = 20_000

// put is a PUT to the HTTP API, with a body if there is one.
func (g *generator) put(path, body string) string {
	if body != "" {
		body = " -d " + body
	}
	return fmt.Sprintf("curl -s -X PUT%s %s:8500/v1/%s", body, g.agent(), path)
}

// createSession keeps the ID in a variable. After a failure that is empty, and the requests that use it fail.
func (g *generator) createSession() {
	fields := fmt.Sprintf(`'{"TTL":"%s","LockDelay":"%s","Behavior":"%s"%s}'`,
		pick(g, "10s", "10s", "30s", ""), pick(g, "0s", "5s", "15s"), pick(g, "release", "delete"),
		pick(g, "", "", `,"Checks":[]`))
	g.timersMillis = append(g.timersMillis, sessionMillis)
	g.say("%s=$(timeout 1 %s | jq -Rr 'fromjson? | .ID')", g.next("S"), g.put("session/create", fields))
}

// session is the variable of one of the last few sessions, since the older ones may well have ended.
func (g *generator) session() string {
	if g.counts["S"] == 0 {
		g.createSession()
	}
	return fmt.Sprint("$S", g.between(max(1, g.counts["S"]-2), g.counts["S"]))
}

// useSessions locks the keys that the other moves write, read and replicate.
func (g *generator) useSessions() {
	switch turn := g.random.Below(10); {
	case turn < 2:
		g.createSession()
		g.consul("kv put", "-acquire -session=$S%d %s %s", g.counts["S"], g.key(), g.next("v"))
	case turn < 6:
		g.consul("kv put", "-acquire -session=%s %s %s", g.session(), g.key(), g.next("v"))
	case turn < 7:
		g.consul("kv put", "-release -session=%s %s %s", g.session(), g.key(), g.next("v"))
	case turn < 9:
		g.request("", "%s", g.put("session/renew/"+g.session(), ""))
	default:
		g.request("", "%s", g.put("session/destroy/"+g.session(), ""))
	}
}

func (g *generator) consulTxn() {
	var ops []string
	for range g.between(1, 3) {
		verb := pick(g, "get", "get", "set", "set", "cas", "delete", "delete-tree", "lock", "unlock", "check-session")
		fields := fmt.Sprintf(`"Verb":"%s","Key":"%s"`, verb, g.key())
		if verb == "set" || verb == "cas" || strings.HasSuffix(verb, "lock") {
			fields += fmt.Sprintf(`,"Value":"%s"`, base64.StdEncoding.EncodeToString([]byte(g.next("v"))))
		}
		if verb == "check-session" || strings.HasSuffix(verb, "lock") {
			fields += fmt.Sprintf(`,"Session":"'%s'"`, g.session())
		}
		ops = append(ops, `{"KV":{`+fields+`}}`)
	}
	g.request("", "%s", g.put(pick(g, "txn", "txn?consistent"), "'["+strings.Join(ops, ",")+"]'"))
}

// consulHolder adds a holder that asks for the lock again and again.
func (g *generator) consulHolder() {
	if !g.limited("holders", 3) {
		g.pauseClient()
		return
	}
	g.timersMillis = append(g.timersMillis, sessionMillis)
	g.client("holder", fmt.Sprintf("%s --lock klock --rounds=0 --work=%s --lock-delay=%s%s",
		g.endpoints(), g.span(), pick(g, "0s", "5s", "15s"), g.maybe(2, "--fence")))
}

// consulLock starts a `consul lock` that ends by itself, or signals the last one.
func (g *generator) consulLock() {
	last := fmt.Sprint("$L", g.counts["L"])
	switch {
	case g.counts["L"] < 2 || g.oneIn(2):
		const format = "consul lock -http-addr=%s -timeout=60s %s sleep %s &"
		g.say(format, g.agent(), pick(g, "kjob", "kjob", "-n 2 kpool"), g.span())
		g.timersMillis = append(g.timersMillis, sessionMillis)
		g.say("%s=$!", g.next("L"))
	case g.oneIn(2):
		g.fault("kill -STOP "+last, "kill -CONT "+last)
	default:
		g.say("kill %s %s", pick(g, "-KILL", "-TERM"), last)
	}
}
