package etcdctl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

const (
	mirrorPage     = 1000
	mirrorProgress = 30 * time.Second
)

// mirror copies the live keys once, and then each change. It saves no position, and never removes a
// key that only the destination has.
type mirror struct {
	*invocation
	source, destination client.Etcd
	route               trace.Replicator
	maxOps              int
	revision            int64 // up to which the source has been copied
	total               int
}

func defineMirror(flags *pflag.FlagSet) action {
	prefix := flags.String("prefix", "", "copy only keys with this prefix")
	destinationPrefix := flags.String("dest-prefix", "", "put this in its place")
	noPrefix := flags.Bool("no-dest-prefix", false, "leave the prefix off")
	from := flags.Int64("rev", 0, "skip the first copy, and follow from this revision")
	maxOps := flags.Int("max-txn-ops", 128, "split a revision's changes into transactions of this size")
	var to destination
	to.declare(flags)
	return func(in *invocation, args []string) (err error) {
		if len(args) != 1 {
			return fail(statusBadArguments, "make-mirror takes one destination argument")
		}
		if *noPrefix && *destinationPrefix != "" {
			return fail(statusBadArguments, "`--dest-prefix` and `--no-dest-prefix` cannot be set at the same time, choose one")
		}
		login, err := in.loginOf(&to.account)
		if err != nil {
			return err
		}
		in.caller = "make-mirror"
		m := &mirror{invocation: in, maxOps: max(*maxOps, 1), revision: max(*from-1, 0)}
		m.source, err = in.connect()
		if err != nil {
			return err
		}
		to.tls.Disk, to.tls.Required = in.Files, !to.plain
		m.destination, err = in.dialAs(in.Task, args, to.tls, login)
		if err != nil {
			return err
		}
		// The real program keeps the prefix by default only if it makes the first copy.
		if !*noPrefix && m.revision == 0 {
			*destinationPrefix = cmp.Or(*destinationPrefix, *prefix)
		}
		return m.run(*prefix, *destinationPrefix)
	}
}

// destination is the flags for the cluster that is written to. None of the source's flags count there.
type destination struct {
	tls     client.TLSFiles
	plain   bool
	account account
}

func (d *destination) declare(flags *pflag.FlagSet) {
	d.account.prompt = "Destination Password: "
	flags.BoolVar(&d.plain, "dest-insecure-transport", true, "as --insecure-transport, for the destination")
	flags.StringVar(&d.tls.CA, "dest-cacert", "", "as --cacert, for the destination")
	flags.StringVar(&d.tls.Certificate, "dest-cert", "", "as --cert, for the destination")
	flags.StringVar(&d.tls.Key, "dest-key", "", "as --key, for the destination")
	flags.StringVar(&d.account.user, "dest-user", "", "as --user, for the destination")
	flags.StringVar(&d.account.password, "dest-password", "", "as --password, for the destination")
}

func (m *mirror) run(prefix, destinationPrefix string) error {
	m.route = trace.Replicator{Program: "make-mirror", Running: true}
	m.route.SourcePrefix, m.route.DestinationPrefix = record.DisplayBound(prefix), record.DisplayBound(destinationPrefix)
	_, m.route.Source = m.source.Place()
	m.route.Member, m.route.Destination = m.destination.Place()
	m.route.Route = fmt.Sprintf("%s@%s>%s@%s", m.route.SourcePrefix, m.route.Source, m.route.DestinationPrefix, m.route.Destination)
	if stopped := m.route; m.route.Source != m.route.Destination && m.route.Source != "" && m.route.Destination != "" {
		m.bus.Emit(m.route)
		stopped.Running = false
		defer m.bus.Emit(stopped)
	}
	defer m.Task.Go(func(task *sim.Task) {
		for {
			task.Sleep(mirrorProgress)
			m.Printf("%d\n", m.total)
		}
	}).Kill()

	span := mvcc.Prefix(mvcc.Bytes(prefix))
	var failed error
	if m.revision == 0 {
		failed = m.copyLiveKeys(span)
		if failed != nil {
			return failed
		}
	}
	err := m.source.Watch(client.Watch{Span: span, Revision: m.revision + 1}, func(response client.WatchResponse) bool {
		for changes := response.Changes; len(changes) > 0 && failed == nil; {
			count := 1
			for count < len(changes) && changes[count].ModRevision == changes[0].ModRevision {
				count++
			}
			failed, changes = m.pass(changes[:count], changes[0].ModRevision, m.maxOps), changes[count:]
		}
		return failed == nil
	})
	return cmp.Or(failed, err)
}

func (m *mirror) copyLiveKeys(span mvcc.Span) error {
	var live []mvcc.Change
	for page := (&mvcc.Range{Span: span, Limit: mirrorPage}); ; {
		header, result, err := m.source.Do(sim.Forever, mvcc.Op{Range: page})
		if err != nil {
			return err
		}
		for _, kv := range result.KVs {
			live = append(live, mvcc.Change{KeyValue: kv})
		}
		revision := cmp.Or(page.Revision, header.Revision)
		if !result.More {
			return m.pass(live, revision, 0)
		}
		page = &mvcc.Range{Span: mvcc.Span{Key: live[len(live)-1].Key + "\x00", End: span.End}, Limit: mirrorPage, Revision: revision}
	}
}

// pass writes changes in transactions of a size, or with 0 one put each.
func (m *mirror) pass(changes []mvcc.Change, revision int64, size int) error {
	end := trace.Checkpoint{Pass: int(m.nextID()), Index: uint64(m.revision)}
	m.bus.Emit(trace.Pass{ID: end.Pass, Route: m.route.Route, Member: m.route.Member, Listed: len(changes), Index: uint64(revision), Checkpoint: end.Index})
	defer func() { m.bus.Emit(end) }()
	for batch := range slices.Chunk(changes, max(size, 1)) {
		var ops []mvcc.Op
		var decisions []trace.Decision
		for _, change := range batch {
			key := mvcc.Bytes(m.route.DestinationPrefix + strings.TrimPrefix(string(change.Key), m.route.SourcePrefix))
			op := mvcc.Op{Put: &mvcc.Put{Key: key, Value: change.Value}}
			decision := trace.Decision{Pass: end.Pass, Key: record.Display(string(key)), Action: "copy", Index: uint64(change.ModRevision)}
			if change.Deleted {
				op, decision.Action = mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Span{Key: key}}}, "delete"
			}
			ops, decisions = append(ops, op), append(decisions, decision)
		}
		op := mvcc.Op{Txn: &mvcc.Txn{Then: ops}}
		if size == 0 {
			op = ops[0]
		}
		if _, _, err := m.destination.Do(sim.Forever, op); err != nil {
			return err
		}
		for _, decision := range decisions {
			m.bus.Emit(decision)
		}
		m.total += len(batch)
	}
	m.revision, end.Saved, end.Index = revision, true, uint64(revision)
	return nil
}
