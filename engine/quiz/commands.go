package quiz

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// ownKey is written where the run has no key that suits.
const ownKey = "quiz"

// readMode says whether a member may answer a read from its own store, without asking any other.
type readMode bool

const (
	localRead   readMode = true
	checkedRead readMode = false
)

// pair is a key, and a value that it has not had.
type pair struct{ key, value string }

// newPair takes the key of an early committed put, for which even a member that lags has a value to read. A load
// might overwrite that key, so a loaded cluster gets one of the quiz's own.
func newPair(c *cluster) pair {
	var last uint64
	for _, m := range c.members {
		last = max(last, m.log.Last)
	}
	p := pair{ownKey, fmt.Sprint("v", last+1)}
	at := slices.IndexFunc(c.writes, func(e *entry) bool { return e.committed && e.key() != "" })
	if at >= 0 && !c.loaded {
		p.key = c.writes[at].key()
	}
	return p
}

func (p pair) String() string { return code(p.key + " = " + p.value) }

// request is the text of the request that writes the pair.
func (p pair) request() string { return "put " + p.key + " " + p.value }

func (c *cluster) isConsul() bool { return c.Product == "consul" }

func put(to *member, p pair) string {
	if to.cluster.isConsul() {
		return fmt.Sprintf("consul kv put -http-addr=%s %s %s", to.name, p.key, p.value)
	}
	return fmt.Sprintf("etcdctl --endpoints=%s put %s %s", to.name, p.key, p.value)
}

func get(from *member, key string, mode readMode) string {
	words := []string{"etcdctl", "--endpoints=" + from.name, "get", mode.flag(from.cluster), key}
	if from.cluster.isConsul() {
		words = []string{"consul kv get", "-http-addr=" + from.name, mode.flag(from.cluster), key}
	}
	return sentences(words...)
}

// flag is empty for the product's default.
func (mode readMode) flag(c *cluster) string {
	switch {
	case c.isConsul() && mode == localRead:
		return "-stale"
	case c.isConsul():
		return "-consistent"
	case mode == localRead:
		return "--consistency=s"
	default:
		return ""
	}
}

func sim(verb string, members ...*member) string {
	return strings.Join(slices.Concat([]string{"sim", verb}, names(members)), " ")
}

func sleep(d time.Duration) string { return "sleep " + seconds(d) }
