package differential

import (
	"encoding/json"
	"fmt"
	"strings"

	"raftarium/engine/internal/mvcc"
)

// digress makes requests that only HTTP has, or that the typed test does not draw.
func (w *twins) digress(token string) {
	call := func(path string, message object) object {
		var plain object
		decoder := json.NewDecoder(strings.NewReader(show(message)))
		decoder.UseNumber()
		if err := decoder.Decode(&plain); err != nil {
			panic(err)
		}
		return w.ask(path, post{"POST", w.spellPath("/v3/" + path), token, w.spell(plain)})
	}
	// Each lease has a queue of its own, so that no request waits.
	lease := w.lease()
	name := mvcc.Bytes(fmt.Sprint("queue", lease))
	switch w.IntN(7) {
	case 0:
		held := call("lock/lock", object{"name": name, "lease": lease})
		if !w.oneIn(4) {
			call("lock/unlock", object{"key": held["key"]})
		}
	case 1:
		leader := call("election/campaign", object{"name": name, "lease": lease, "value": w.value()})["leader"]
		if call("election/leader", object{"name": name})["kv"] != nil {
			call("election/observe", object{"name": name})
		}
		for range w.IntN(4) {
			call(pick(w.generator, "election/proclaim", "election/resign"), object{"leader": leader, "value": w.value()})
		}
	case 2:
		alarm := object{"memberID": w.IntN(3), "alarm": pick(w.generator, "NOSPACE", "CORRUPT")}
		call("maintenance/alarm", with(alarm, "action", "ACTIVATE"))
		call("maintenance/alarm", object{"alarm": pick(w.generator, enumValues["alarm"]...)})
		call(pick(w.generator, "kv/put", "kv/range", "kv/deleterange"), object{"key": w.key()})
		w.probe()
		for range 1 + w.IntN(2) {
			call("maintenance/alarm", with(alarm, "action", "DEACTIVATE"))
		}
	case 3:
		call("lease/keepalive", object{"ID": lease})
	case 4:
		call("lease/timetolive", object{"ID": lease})
	case 5:
		w.probe()
	default:
		method := pick(w.generator, "GET", "PUT", "DELETE", "OPTIONS")
		path := pick(w.generator, "/v3/kv/range", "/v3/kv/get", "/v3/kv/put/", "/v3alpha/kv/range", "/v2/keys/a", "/version")
		w.ask("stray", post{method, path, token, ""})
		w.ask("stray", post{"POST", "/v3/kv/range", "Basic YTpi", `{"key":"YQ=="}`})
	}
}

// probe asks for no list of several checks, since etcd gives those in no fixed order.
func (w *twins) probe() {
	w.ask("probe", post{method: pick(w.generator, "GET", "GET", "GET", "POST"), path: pick(w.generator,
		"/health", "/health?serializable=true", "/health?exclude=NOSPACE", "/livez", "/livez?verbose", "/livez/other",
		"/readyz?exclude=data_corruption", "/readyz/data_corruption", "/readyz/linearizable_read?verbose",
	)})
}
