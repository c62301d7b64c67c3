package replicate

import (
	"cmp"
	"crypto/md5" //nolint:gosec // The real program names its checkpoint with it.
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/trace"
)

// A pass over at most this many keys reports its decision about each, changed or not.
const longestItemized = 256

// prefix is one thing to copy. Prefixes are plain strings, not folders.
type prefix struct {
	source, datacenter, destination string
	// changed are the source keys that have been written or removed since the last pass began.
	changed []string
	// passed is the highest index in the listing of the last pass, or more.
	passed uint64
	// present is the destination as last listed. Doubtful are its keys that the source may lack.
	present  listing
	doubtful []string
}

func (p *prefix) dependency() dependency {
	return dependency{kind: listKind, name: p.source, datacenter: p.datacenter}
}

func (p *prefix) atDestination(key string) string {
	return p.destination + strings.TrimPrefix(key, p.source)
}

func (p *prefix) atSource(key string) string {
	return p.source + strings.TrimPrefix(key, p.destination)
}

// checkpoint is the value of the status key.
type checkpoint struct {
	LastReplicated      uint64
	Source, Destination string
}

type replicator struct {
	*daemon
	prefixes  []*prefix
	excludes  []string
	statusDir string
	nextID    func() uint64
}

// Replicator returns consul-replicate for a shell.
func Replicator(dial client.ConsulDialer, nextID func() uint64, bus *record.Bus) shell.Program {
	return shell.Program{Summary: "copy a prefix from another Consul datacenter", Run: func(p *shell.Process) int {
		r := newReplicator(newDaemon(p, dial, bus), nextID)
		return r.run(r.work)
	}}
}

func newReplicator(d *daemon, nextID func() uint64) *replicator {
	r := &replicator{daemon: d, nextID: nextID}
	r.flags.Func("prefix", "SOURCE@DATACENTER[:DESTINATION]; may be repeated", r.addPrefix)
	r.flags.Func("exclude", "a source prefix to leave alone; may be repeated", func(text string) error {
		r.excludes = append(r.excludes, text)
		return nil
	})
	r.flags.Func("config", "not supported", func(string) error {
		return errors.New("configuration files are not supported by Raftarium; use flags")
	})
	r.flags.StringVar(&r.statusDir, "status-dir", "service/consul-replicate/statuses", "where the checkpoints are kept")
	return r
}

func (r *replicator) addPrefix(text string) error {
	source, destination, _ := strings.Cut(text, ":")
	source, datacenter, _ := strings.Cut(source, "@")
	source = strings.TrimPrefix(source, "/")
	switch {
	case strings.Count(text, ":") > 1:
		return fmt.Errorf("invalid format: %q", text)
	case datacenter == "":
		return errors.New("missing datacenter")
	case source == "":
		return errors.New("missing prefix")
	}
	r.prefixes = append(r.prefixes, &prefix{source: source, datacenter: datacenter, destination: cmp.Or(destination, source)})
	return nil
}

func (r *replicator) work(consul client.Consul) error {
	r.logf("INFO", "(runner) starting")
	if len(r.prefixes) == 0 {
		return errors.New("there is nothing to replicate; give -prefix SOURCE@DATACENTER")
	}
	for _, p := range r.prefixes {
		// After a reload, nothing is known of what has changed meanwhile.
		p.changed, p.passed, p.present, p.doubtful = nil, 0, newListing(), nil
		r.watch(p.dependency()).onChange = func(keys []string) { r.noteChanges(p.dependency(), keys) }
		if event := r.describe(consul.Agent(), p); event.Destination != "" && event.Destination != event.Source {
			r.bus.Emit(event)
			event.Running = false
			defer r.bus.Emit(event)
		}
	}
	for {
		if err := r.awaitNews(); err != nil {
			return err
		}
		if r.once && slices.ContainsFunc(r.views, func(v *view) bool { return !v.received }) {
			continue
		}
		r.logf("INFO", "(runner) running")
		var failures []string
		for _, p := range r.prefixes {
			if err := r.pass(consul, p); err != nil {
				failures = append(failures, "* "+err.Error())
			}
		}
		if failures != nil {
			return fmt.Errorf("%s occurred:\n\n%s", record.Count(len(failures), "error"), strings.Join(failures, "\n"))
		}
		if r.once {
			return nil
		}
	}
}

// noteChanges tells every prefix that shares a view.
func (r *replicator) noteChanges(of dependency, keys []string) {
	for _, p := range r.prefixes {
		if p.dependency() == of {
			p.changed = append(p.changed, keys...)
		}
	}
}

func (r *replicator) describe(agent client.Agent, p *prefix) trace.Replicator {
	source, destination := record.DisplayBound(p.source), record.DisplayBound(p.destination)
	event := trace.Replicator{
		Route:   fmt.Sprintf("%s@%s>%s@%s", source, p.datacenter, destination, agent.Datacenter),
		Program: r.Args[0], Running: true, Member: agent.Name,
		Source: p.datacenter, SourcePrefix: source, Destination: agent.Datacenter, DestinationPrefix: destination,
	}
	for _, excluded := range r.excludes {
		event.Excludes = append(event.Excludes, record.DisplayBound(excluded))
	}
	return event
}

// pass copies what is newer than the checkpoint, deletes what the listing lacks, and only then
// saves the listing's index. It never compares the destination's values, and takes no lock.
func (r *replicator) pass(consul client.Consul, p *prefix) error {
	if consul.Agent().Datacenter == p.datacenter {
		return errors.New("local datacenter cannot be the source datacenter")
	}
	key := path.Join(r.statusDir, fmt.Sprintf("%x", md5.Sum([]byte(p.source+"-"+p.destination)))) //nolint:gosec // See the import.
	var status checkpoint
	stored, _, err := consul.Get(client.Query{}, key)
	if err == nil && len(stored) > 0 {
		err = json.Unmarshal(stored[0].Value, &status)
	}
	if err != nil {
		return fmt.Errorf("failed to read replication status: %w", err)
	}
	source := r.watch(p.dependency())
	if !source.received {
		r.logf("INFO", "(runner) no data for %q", source.dependency)
		return nil
	}

	work := &pass{replicator: r, prefix: p, consul: consul, id: int(r.nextID()), wanted: source.snapshot()}
	index, listed := source.query.Index, work.wanted.pairs.Len()
	pairs := work.takeChanges(status.LastReplicated)
	r.bus.Emit(trace.Pass{
		ID: work.id, Route: r.describe(consul.Agent(), p).Route, Member: consul.Agent().Name,
		Listed: listed, Unchanged: listed - len(pairs), Index: index, Checkpoint: status.LastReplicated,
	})
	end := trace.Checkpoint{Pass: work.id, Index: status.LastReplicated}
	defer func() { r.bus.Emit(end) }()
	if err := work.copyNewer(pairs, status.LastReplicated); err != nil {
		return err
	}
	if err := work.deleteUnwanted(); err != nil {
		return err
	}
	value, _ := json.MarshalIndent(checkpoint{index, p.source, p.destination}, "", "  ") // it holds only plain data
	if _, err := consul.Write("", client.Write{Key: key, Value: value}); err != nil {
		return fmt.Errorf("failed to checkpoint status: %w", err)
	}
	end.Saved, end.Index = true, index
	if work.updates+work.deletes > 0 {
		r.logf("INFO", "(runner) replicated %d updates, %d deletes", work.updates, work.deletes)
	}
	return nil
}

// pass is the work on one listing.
type pass struct {
	*replicator
	*prefix
	consul           client.Consul
	id               int
	wanted           listing // the source, as it was when the pass began
	updates, deletes int
}

// takeChanges returns the pairs that the pass must look at. In a long listing, those are only the ones
// that have changed, provided that the checkpoint still covers the rest and that no skip is logged.
func (w *pass) takeChanges(lastReplicated uint64) []consuldb.Pair {
	pairs := w.wanted.among(w.changed)
	if w.wanted.pairs.Len() <= longestItemized || w.passed > lastReplicated || w.logs("DEBUG") {
		pairs, w.passed = w.wanted.all(), 0
	}
	for _, pair := range pairs {
		w.passed = max(w.passed, pair.ModifyIndex)
	}
	for _, key := range w.changed {
		w.doubtful = append(w.doubtful, w.atDestination(key))
	}
	w.changed = nil
	return pairs
}

func (w *pass) decide(key, action string, index uint64) {
	w.bus.Emit(trace.Decision{Pass: w.id, Key: record.Display(key), Action: action, Index: index})
}

func (w *pass) exclusionOf(sourceKey string) (string, bool) {
	at := slices.IndexFunc(w.excludes, func(excluded string) bool { return strings.HasPrefix(sourceKey, excluded) })
	if at < 0 {
		return "", false
	}
	return w.excludes[at], true
}

func (w *pass) copyNewer(pairs []consuldb.Pair, lastReplicated uint64) error {
	for _, pair := range pairs {
		key := w.atDestination(pair.Key)
		if excluded, ok := w.exclusionOf(pair.Key); ok {
			w.logf("DEBUG", "(runner) key %q has prefix %q, excluding", pair.Key, excluded)
			w.decide(key, "exclude", pair.ModifyIndex)
			continue
		}
		if pair.ModifyIndex <= lastReplicated {
			w.logf("DEBUG", "(runner) skipping because %q is already replicated", key)
			w.decide(key, "skip", pair.ModifyIndex)
			continue
		}
		if _, err := w.consul.Write("", client.Write{Key: key, Value: pair.Value, Flags: pair.Flags}); err != nil {
			return fmt.Errorf("failed to write %q: %w", key, err)
		}
		w.logf("DEBUG", "(runner) updated key %q", key)
		w.decide(key, "copy", pair.ModifyIndex)
		w.updates++
	}
	return nil
}

// wants reports whether a listed key is the copy of one in the source. A listing drops a prefix's
// leading slash, and so may hold keys that are not under the destination as it was given.
func (w *pass) wants(key string) bool {
	return strings.HasPrefix(key, w.destination) && w.wanted.has(w.atSource(key))
}

func (w *pass) deleteUnwanted() error {
	pairs, meta, err := w.consul.List(client.Query{Since: w.present.bookmark}, w.destination)
	if err != nil {
		return fmt.Errorf("failed to list keys: %w", err)
	}
	doubtful := slices.Concat(w.doubtful, w.present.update(pairs, meta))
	w.doubtful = nil
	for _, pair := range w.present.among(doubtful) {
		if _, excluded := w.exclusionOf(w.atSource(pair.Key)); excluded || w.wants(pair.Key) {
			continue
		}
		// It stays in doubt until a listing shows that it has gone.
		w.doubtful = append(w.doubtful, pair.Key)
		if _, err := w.consul.Write("", client.Write{Key: pair.Key, Delete: true}); err != nil {
			return fmt.Errorf("failed to delete %q: %w", pair.Key, err)
		}
		w.logf("DEBUG", "(runner) deleted %q", pair.Key)
		w.decide(pair.Key, "delete", 0)
		w.deletes++
	}
	return nil
}
