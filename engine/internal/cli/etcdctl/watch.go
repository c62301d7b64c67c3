package etcdctl

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
)

func defineWatch(flags *pflag.FlagSet) action {
	prefix := flags.Bool("prefix", false, "watch every key that starts with KEY")
	revision := flags.Int64("rev", 0, "start at this revision, past or future")
	prevKV := flags.Bool("prev-kv", false, "also print what each key held before")
	interactive := flags.BoolP("interactive", "i", false, "not supported: start one watch for each key, with &")
	progress := flags.Bool("progress-notify", false, "print the revision after ten minutes with no change")
	return func(in *invocation, args []string) error {
		var command []string
		if at := in.dash; at >= 0 {
			args, command = args[:at], args[at:]
			if len(command) == 0 {
				return fail(statusBadArguments, "bad number of arguments (found separator --, but no commands)")
			}
		}
		switch {
		case *interactive:
			return refuse(statusBadFeature, "watch --interactive is not supported by Raftarium")
		case len(args) == 0:
			return fail(statusBadArguments, "bad number of arguments")
		case len(args) == 2 && *prefix:
			return fail(statusBadArguments, "`range_end` and `--prefix` are mutually exclusive")
		case len(args) > 2: // the real program sees a range only in exactly two
			args = args[:1]
		}
		span, _ := (&spanFlags{prefix: *prefix}).span(args) // its conflicts are ruled out above
		watch := client.Watch{Span: span, Revision: *revision, NeedsLeader: true, ProgressNotify: *progress}
		return in.watch(watch, *prevKV, command)
	}
}

// watch prints each response, and runs a command for each change, until the watch is canceled.
func (in *invocation) watch(watch client.Watch, prevKV bool, command []string) error {
	etcd, err := in.connect()
	if err != nil {
		return err
	}
	last := client.WatchResponse{Canceled: true}
	var failed error
	err = etcd.Watch(watch, func(response client.WatchResponse) bool {
		if response.Canceled {
			last = response
			return false
		}
		if response.IsProgress() {
			in.Printf("progress notify: %d\n", response.Header.Revision)
		}
		failed = in.printChanges(response, prevKV)
		if failed == nil {
			failed = in.runForEach(command, response)
		}
		return failed == nil
	})
	if failed != nil {
		return failed
	}
	in.Errorf("watch was canceled (%v)\n", err)
	in.hintDenied(err)
	return cmp.Or(in.printChanges(last, prevKV), fail(statusInterrupted, "watch is canceled by the server"))
}

func eventType(change mvcc.Change) string {
	if change.Deleted {
		return "DELETE"
	}
	return "PUT"
}

func (in *invocation) runForEach(command []string, response client.WatchResponse) error {
	for _, change := range response.Changes {
		if command == nil {
			break
		}
		if status := in.Exec(command, map[string]string{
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
		CancelReason      string
	}{Header: response.Header, CompactRevision: response.CompactRevision, Canceled: response.Canceled}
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
