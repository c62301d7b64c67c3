package replicate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/cli/replicate/internal/library"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// These are the kinds of dependency, by their names in the log.
const (
	listKind = "kv.list"
	getKind  = "kv.get"
	// blockKind is a key that has no data until it exists.
	blockKind       = "kv.block"
	serviceKind     = "health.service"
	servicesKind    = "catalog.services"
	nodeKind        = "catalog.node"
	nodesKind       = "catalog.nodes"
	datacentersKind = "catalog.datacenters"
	fileKind        = "file"
)

// These have no blocking query, so they are read again after a time.
const (
	fileInterval        = 2 * time.Second
	datacentersInterval = 15 * time.Second
)

// dependency is something to watch.
type dependency struct {
	kind, name, datacenter string
	// tag and states narrow a service. The states are sorted, with commas between.
	tag, states string
	// onlyReachable leaves out the datacenters that do not answer.
	onlyReachable bool
}

func (w dependency) String() string {
	subject := w.name
	if w.tag != "" {
		subject = w.tag + "." + subject
	}
	if w.datacenter != "" {
		subject += "@" + w.datacenter
	}
	if w.states != "" {
		subject += "|" + w.states
	}
	if subject == "" && !w.isKeys() {
		return w.kind
	}
	return w.kind + "(" + subject + ")"
}

func (w dependency) isKeys() bool { return strings.HasPrefix(w.kind, "kv.") }

// view is the latest data of one dependency, kept fresh by a task of its own.
type view struct {
	dependency
	task     *sim.Task
	received bool
	// Keys are in the listing, and any other kind of data in value.
	listing
	value any
	query client.BlockingQuery
	// onChange, if set, hears of the keys that each answer adds, changes or removes.
	onChange func(keys []string)
}

func (d *daemon) watch(wanted dependency) *view {
	if known := d.viewOf[wanted]; known != nil {
		return known
	}
	v := &view{dependency: wanted, listing: newListing()}
	v.query = client.BlockingQuery{
		Key: wanted.name, Datacenter: wanted.datacenter, Recurse: wanted.kind == listKind,
		MaxStale: d.maxStale, Pace: d.pace, Retry: d.retry,
		OnRetry: func(err error, attempt int, delay time.Duration) {
			d.logf("WARN", "(view) %v: %v (retry attempt %d after %q)", v, err, attempt, delay)
		},
	}
	v.task = d.Task.Go(func(task *sim.Task) {
		consul, err := d.dial(task, d.Args[0], d.address, d.token)
		if err == nil {
			err = d.poll(consul, v)
		}
		d.err = cmp.Or(d.err, err)
		d.Task.Wake()
	})
	d.views = append(d.views, v)
	d.viewOf[wanted] = v
	return v
}

// keepViews stops all views but some.
func (d *daemon) keepViews(isUsed map[*view]bool) {
	d.views = slices.DeleteFunc(d.views, func(v *view) bool {
		if !isUsed[v] {
			d.logf("DEBUG", "(runner) %v is no longer needed", v)
			v.task.Kill()
			delete(d.viewOf, v.dependency)
		}
		return !isUsed[v]
	})
}

func (d *daemon) poll(consul client.Consul, v *view) error {
	for !d.once || !v.received {
		isNews, err := d.refresh(consul, v)
		if err != nil {
			if !refusal.Is(err) {
				d.logf("ERR", "(view) %v: %v (exceeded maximum retries)", v, err)
			}
			return fmt.Errorf("%v: %w", v, err)
		}
		if isNews {
			if d.onData != nil {
				d.onData(v)
			}
			v.received, d.news = true, true
			d.Task.Wake()
		}
	}
	return nil
}

// refresh waits for the next answer, and reports whether the runner must look at it.
func (d *daemon) refresh(consul client.Consul, v *view) (isNews bool, err error) {
	if v.isKeys() {
		pairs, meta, err := v.query.Next(v.task, consul, v.bookmark)
		return err == nil && v.acceptKeys(pairs, meta), err
	}
	var value any
	if v.kind == fileKind {
		value, err = d.readWatchedFile(v)
	} else {
		_, err = v.query.Await(v.task, func(query client.Query) (meta client.Meta, err error) {
			value, meta, err = d.readCatalog(consul, v, query)
			return meta, err
		})
	}
	if err != nil || v.received && reflect.DeepEqual(value, v.value) {
		return false, err
	}
	v.value = value
	return true, nil
}

func (v *view) acceptKeys(pairs []consuldb.Pair, meta client.Meta) (isNews bool) {
	if v.kind == blockKind && len(pairs) == 0 {
		return false
	}
	changed := v.update(pairs, meta)
	if v.onChange != nil {
		v.onChange(changed)
	}
	return !v.received || len(changed) > 0
}

func (d *daemon) readWatchedFile(v *view) (string, error) {
	if v.received {
		v.task.Sleep(fileInterval)
	}
	content, err := d.Files.Read(v.name)
	switch {
	case err == nil:
		return content, nil
	case d.Files.IsDirectory(v.name):
		return "", files.GoError("read", v.name, err)
	default:
		return "", files.GoError("stat", v.name, err)
	}
}

func (d *daemon) readCatalog(consul client.Consul, v *view, query client.Query) (any, client.Meta, error) {
	switch v.kind {
	case serviceKind:
		request := client.InstancesRequest{Query: query, Service: v.name, Tags: strings.Fields(v.tag), WithChecks: true}
		reply, err := client.Ask(consul, request)
		return library.HealthServices(reply.Value, strings.Split(v.states, ",")), reply.Meta, err
	case servicesKind:
		reply, err := client.Ask(consul, client.ServicesRequest{Query: query})
		return library.CatalogSnippets(reply.Value), reply.Meta, err
	case nodesKind:
		reply, err := client.Ask(consul, client.NodesRequest{Query: query})
		return library.Nodes(reply.Value), reply.Meta, err
	case nodeKind:
		return d.readNode(consul, v, query)
	default:
		if v.received {
			v.task.Sleep(datacentersInterval)
		}
		names, err := readDatacenters(consul, v.onlyReachable)
		// The answer has no index, so each counts as a new one.
		return names, client.Meta{Index: query.WaitIndex + 1}, err
	}
}

// readNode reads the agent's own node if the view names none.
func (d *daemon) readNode(consul client.Consul, v *view, query client.Query) (any, client.Meta, error) {
	name := v.name
	if name == "" {
		self, err := client.Ask(consul, client.SelfRequest{})
		if err != nil {
			return nil, client.Meta{}, err
		}
		name = self.Member.Name
	}
	reply, err := client.Ask(consul, client.NodeServicesRequest{Query: query, Node: name})
	if err == nil && reply.Value == nil {
		d.logf("WARN", "%v: no node exists with the name %q", v, name)
	}
	return library.CatalogNodeOf(reply.Value), reply.Meta, err
}

func readDatacenters(consul client.Consul, onlyReachable bool) ([]string, error) {
	all, err := consul.Datacenters()
	names := []string{}
	for _, name := range slices.Sorted(slices.Values(all)) {
		var failure error
		if onlyReachable {
			query := client.Query{Datacenter: name, Consistent: true}
			_, failure = client.Ask(consul, client.ServicesRequest{Query: query})
		}
		if refusal.Is(failure) {
			return nil, failure
		}
		if failure == nil {
			names = append(names, name)
		}
	}
	return names, err
}
