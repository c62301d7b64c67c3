package etcdctl

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
)

// These variables can stand for a watch's arguments.
const (
	watchKeyVariable = "ETCDCTL_WATCH_KEY"
	watchEndVariable = "ETCDCTL_WATCH_RANGE_END"
)

// watchFlags are those of `watch`, and of each line of `watch -i`.
type watchFlags struct {
	prefix, prevKV, interactive, progress bool
	revision                              int64
}

func (f *watchFlags) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&f.prefix, "prefix", false, "watch every key that starts with KEY")
	flags.Int64Var(&f.revision, "rev", 0, "start at this revision, past or future")
	flags.BoolVar(&f.prevKV, "prev-kv", false, "also print what each key held before")
	flags.BoolVarP(&f.interactive, "interactive", "i", false, "read lines of 'watch [flags] KEY' and 'progress'")
	flags.BoolVar(&f.progress, "progress-notify", false, "print the revision after ten minutes with no change")
}

// watchOrder is a watch, and what to do with its responses.
type watchOrder struct {
	client.Watch
	prevKV bool
	// command runs for each change, unless it is nil.
	command []string
}

var errRangeAndPrefix = fail(statusBadArguments, "`range_end` and `--prefix` are mutually exclusive")

// order reads a watch's arguments. Dash is how many came before --, or -1.
func (f *watchFlags) order(in *invocation, args []string, dash int) (order watchOrder, err error) {
	if dash >= 0 {
		args, order.command = args[:dash], args[dash:]
		if len(order.command) == 0 {
			return order, fail(statusBadArguments, "bad number of arguments (found separator --, but no commands)")
		}
	}
	if key := in.Getenv(watchKeyVariable); key != "" {
		if len(args) > 0 {
			return order, fail(statusBadArguments, "bad number of arguments (found conflicting environment key)")
		}
		args = []string{key}
		if end := in.Getenv(watchEndVariable); end != "" {
			args = append(args, end)
		}
	}
	switch {
	case len(args) == 0:
		return order, fail(statusBadArguments, "bad number of arguments")
	case len(args) == 2 && f.prefix:
		return order, errRangeAndPrefix
	case len(args) > 2: // The real program sees a range only in exactly two.
		args = args[:1]
	}
	span, _ := (&spanFlags{prefix: f.prefix}).span(args) // Its conflicts are ruled out above.
	order.Watch = client.Watch{Span: span, Revision: f.revision, NeedsLeader: true, ProgressNotify: f.progress}
	order.prevKV = f.prevKV
	return order, nil
}

func defineWatch(flags *pflag.FlagSet) action {
	var f watchFlags
	f.declare(flags)
	return func(in *invocation, args []string) error {
		if end := in.Getenv(watchEndVariable); end != "" && in.Getenv(watchKeyVariable) == "" {
			return fail(statusBadArguments, "%s is empty but got %s=%q", watchKeyVariable, watchEndVariable, end)
		}
		if f.interactive {
			return in.watchInteractively()
		}
		order, err := f.order(in, args, in.dash)
		if err != nil {
			return err
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		each := func(visit func(client.WatchResponse) bool) error { return etcd.Watch(order.Watch, visit) }
		return cmp.Or(in.follow(order, each, in.Exec), fail(statusInterrupted, "watch is canceled by the server"))
	}
}

// executor runs a command with more variables, and returns its status.
type executor func(command []string, variables map[string]string) int

// follow prints each response, and runs the order's command for each change, until the watch is canceled.
// An error is one that ends the program.
func (in *invocation) follow(order watchOrder, each func(func(client.WatchResponse) bool) error, run executor) error {
	last := client.WatchResponse{Canceled: true}
	var failed error
	err := each(func(response client.WatchResponse) bool {
		if response.Canceled {
			last = response
			return false
		}
		if response.IsProgress() {
			in.Printf("progress notify: %d\n", response.Header.Revision)
		}
		failed = in.printChanges(response, order.prevKV)
		if failed == nil {
			failed = in.runForEach(order.command, response, run)
		}
		return failed == nil
	})
	if failed != nil {
		return failed
	}
	in.Errorf("watch was canceled (%v)\n", err)
	in.hintDenied(err)
	return in.printChanges(last, order.prevKV)
}

func eventType(change mvcc.Change) string {
	if change.Deleted {
		return "DELETE"
	}
	return "PUT"
}

func (in *invocation) runForEach(command []string, response client.WatchResponse, run executor) error {
	for _, change := range response.Changes {
		if command == nil {
			break
		}
		if status := run(command, map[string]string{
			"ETCD_WATCH_REVISION":   fmt.Sprint(response.Header.Revision),
			"ETCD_WATCH_EVENT_TYPE": strconv.Quote(eventType(change)),
			"ETCD_WATCH_KEY":        strconv.Quote(string(change.Key)),
			"ETCD_WATCH_VALUE":      strconv.Quote(string(change.Value)),
		}); status != 0 {
			in.Errorf("command %q error (exit status %d)\n", command, status)
			return errAlreadySaid
		}
	}
	return nil
}

func (in *invocation) printChanges(response client.WatchResponse, prevKV bool) error {
	type eventJSON struct {
		Type   int            `json:"type,omitempty"`
		KV     mvcc.KeyValue  `json:"kv"`
		PrevKV *mvcc.KeyValue `json:"prev_kv,omitempty"`
	}
	asJSON := struct {
		Header            client.Header
		Events            []eventJSON
		CompactRevision   int64
		Canceled, Created bool
		CancelReason      *string `json:",omitempty"`
	}{Header: response.Header, CompactRevision: response.CompactRevision, Canceled: response.Canceled}
	if in.release.hasCancelReason {
		asJSON.CancelReason = new("")
	}
	simple, asFields := "", in.headerFields(response.Header)
	for _, change := range response.Changes {
		event := eventJSON{KV: change.KeyValue}
		if change.Deleted {
			event.Type = 1
		}
		simple, asFields = simple+eventType(change)+"\n", asFields+fields("Type", bare(eventType(change)))
		if prevKV && change.Before != nil {
			event.PrevKV = change.Before
			simple, asFields = simple+in.pairLines(*change.Before), asFields+in.pairFields("Prev", *change.Before)
		}
		simple, asFields = simple+in.pairLines(change.KeyValue), asFields+in.pairFields("", change.KeyValue)
		asJSON.Events = append(asJSON.Events, event)
	}
	return in.printAs(simple, asJSON, asFields)
}
