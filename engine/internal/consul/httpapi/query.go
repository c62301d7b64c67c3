package httpapi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
)

// This file has the parameters and the headers that many routes share.

func (e *exchange) token() string {
	bearer := ""
	if words := strings.Fields(e.Header.Get("Authorization")); len(words) > 1 && strings.EqualFold(words[0], "bearer") {
		bearer = words[1]
	}
	return cmp.Or(e.Query.Get("token"), e.Header.Get("X-Consul-Token"), bearer)
}

// destination is all of a query that a write has.
func (e *exchange) destination() client.Query { return client.Query{Datacenter: e.Query.Get("dc")} }

// readOptions say how a read may be answered.
type readOptions struct {
	client.Query
	// maxStale, if set, is how long ago a server may have heard from its leader.
	maxStale time.Duration
}

func (e *exchange) readOptions() (options readOptions, err error) {
	options.Query = e.destination()
	if text := e.Query.Get("max_stale"); text != "" {
		if options.maxStale, err = time.ParseDuration(text); err != nil {
			return options, badRequest("Invalid max_stale value %q", text)
		}
	}
	options.Stale = e.Query.Has("stale") || options.maxStale > 0
	options.Consistent = e.Query.Has("consistent")
	switch {
	case options.Stale && options.Consistent:
		return options, badRequest("Cannot specify ?stale with ?consistent, conflicting semantics.")
	case e.Query.Has("cached") && options.Consistent:
		return options, badRequest("Cannot specify ?cached with ?consistent, conflicting semantics.")
	}
	err = e.readWait(&options.Query)
	return options, err
}

func (e *exchange) readWait(query *client.Query) (err error) {
	if query.Wait, err = time.ParseDuration(cmp.Or(e.Query.Get("wait"), "0")); err != nil {
		return badRequest("Invalid wait time")
	}
	if query.WaitIndex, err = strconv.ParseUint(cmp.Or(e.Query.Get("index"), "0"), 10, 64); err != nil {
		return badRequest("Invalid index")
	}
	return nil
}

// namedRead is readOptions for a route whose path must end in a name.
func (e *exchange) namedRead(what string) (readOptions, error) {
	options, err := e.readOptions()
	if err == nil && e.name == "" {
		err = badRequest("Missing %s", what)
	}
	return options, err
}

// refuseCache is for the routes at which ?cached has an effect.
func (e *exchange) refuseCache() error {
	if e.Query.Has("cached") {
		return refusal.Errorf("?cached needs a Consul agent's cache, which Raftarium does not model; use ?stale")
	}
	return nil
}

func (e *exchange) nodeMeta() map[string]string {
	filter := map[string]string{}
	for _, pair := range e.Query["node-meta"] {
		key, value, _ := strings.Cut(pair, ":")
		filter[key] = value
	}
	return filter
}

func (e *exchange) setMeta(meta client.Meta) {
	e.responseHeader.Add("X-Consul-Index", strconv.FormatUint(max(meta.Index, 1), 10))
	e.setLeaderMeta(meta)
}

func (e *exchange) setLeaderMeta(meta client.Meta) {
	e.responseHeader.Add("X-Consul-Knownleader", strconv.FormatBool(meta.KnownLeader))
	e.responseHeader.Add("X-Consul-Lastcontact", strconv.FormatInt(max(0, meta.LastContact.Milliseconds()), 10))
}

// dropMeta is for an error that Consul sends before it has set the headers of a read.
func (e *exchange) dropMeta() {
	isMeta := func(field client.HTTPField) bool { return strings.HasPrefix(field.Name, "X-Consul-") }
	e.responseHeader = slices.DeleteFunc(e.responseHeader, isMeta)
}

type requestMaker func(client.Query) client.ConsulRequest

// discover makes a read of the catalog, and asks the leader if the first answer is too stale. Like Consul, it sets
// the index and the leader's headers even after an error.
func discover[Value any](e *exchange, options readOptions, request requestMaker) (Value, error) {
	reply, err := call[client.Indexed[Value]](e, request(options.Query))
	if err == nil && options.maxStale > 0 && reply.Meta.LastContact > options.maxStale {
		options.Stale = false
		reply, err = call[client.Indexed[Value]](e, request(options.Query))
	}
	e.setMeta(reply.Meta)
	if err == nil {
		e.responseHeader.Add("X-Consul-Effective-Consistency", options.consistency())
	}
	return reply.Value, err
}

func (o readOptions) consistency() string {
	switch {
	case o.Consistent:
		return "consistent"
	case o.Stale:
		return "stale"
	default:
		return "leader"
	}
}
