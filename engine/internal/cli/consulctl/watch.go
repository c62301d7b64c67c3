package consulctl

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const (
	// After a number of failures in a row, a watch waits for its square times the first pause.
	firstWatchPause   = 5 * time.Second
	longestWatchPause = 3 * time.Minute
)

// watchParameters lists the flags that each type of watch takes, besides -stale. The first is required, but for checks.
var watchParameters = map[string][]string{
	"key": {"key"}, "keyprefix": {"prefix"}, "services": {}, "nodes": {},
	"service": {"service", "tag", "passingonly"}, "checks": {"service", "state"},
}

// watchCommand is one run of `consul watch`.
type watchCommand struct {
	*invocation
	view
	handler   []string
	usesShell bool
}

func defineWatch(flags *flag.FlagSet) action {
	var w watchCommand
	flags.StringVar(&w.kind, "type", "", "what to watch: key, keyprefix, services, nodes, service or checks")
	flags.StringVar(&w.key, "key", "", "the key, for the type key")
	flags.StringVar(&w.prefix, "prefix", "", "the prefix, for keyprefix")
	flags.StringVar(&w.service, "service", "", "the service's name, for service or checks")
	flags.Func("tag", "a tag that the instances must have, for service; it may be repeated", func(tag string) error {
		w.tags = append(w.tags, tag)
		return nil
	})
	passingOnly := flags.String("passingonly", "", "true leaves out the instances that fail a check, for service")
	flags.StringVar(&w.state, "state", "", "the state, for checks")
	flags.String("name", "", "not supported")
	flags.BoolVar(&w.usesShell, "shell", true, "run the command's words as a line of the shell")
	return func(in *invocation, args []string) (err error) {
		if w.kind == "" {
			return say("Watch type must be specified\n\n%s", strings.TrimSuffix(in.usage(), "\n"))
		}
		if *passingOnly != "" {
			w.passingOnly, err = strconv.ParseBool(*passingOnly)
			if err != nil {
				return say("Failed to parse passingonly flag: %v", err)
			}
		}
		if err := w.check(flags); err != nil {
			return err
		}
		if err := in.greetAgent(); err != nil {
			return err
		}
		w.invocation, w.handler = in, args
		in.ExitOnSignals(0)
		return w.run()
	}
}

// check finds the parameters that are missing, and those that the type does not take.
func (w *watchCommand) check(flags *flag.FlagSet) error {
	taken, isKnown := watchParameters[w.kind]
	switch {
	case w.kind == "event":
		return refusal.Errorf("-type=event is not supported: Raftarium does not model Consul's user events")
	case slices.Contains([]string{"connect_roots", "connect_leaf", "agent_service"}, w.kind):
		return say("Type %s is not supported in the CLI tool", w.kind)
	case !isKnown:
		return say("Unsupported watch type: %s", w.kind)
	case w.kind != "checks" && len(taken) > 0 && flags.Lookup(taken[0]).Value.String() == "":
		return say("Must specify a single %s to watch", taken[0])
	case w.kind == "checks" && w.service != "" && w.state != "":
		return say("Cannot specify service and state")
	}
	var extra []string
	for _, name := range []string{"key", "prefix", "service", "tag", "state", "name", "passingonly"} {
		isGiven := flags.Lookup(name).Value.String() != "" || name == "tag" && w.tags != nil
		if isGiven && !slices.Contains(taken, name) {
			extra = append(extra, name)
		}
	}
	if extra != nil {
		return say("Invalid parameters: %v", extra)
	}
	return nil
}

// run makes one blocking query after another. A change of the index alone is no news.
func (w *watchCommand) run() error {
	name := "consul watch"
	if len(w.handler) == 0 {
		name = "consul"
	}
	consul, err := w.connect(w.Task, name)
	if err != nil {
		return err
	}
	var last any
	query, failures := w.query, 0
	for {
		result, index, err := w.fetch(consul, query)
		if refusal.Is(err) {
			return err
		}
		if err != nil {
			failures++
			// After a failure, the next answer is news whatever it holds.
			query.WaitIndex = 0
			w.pause(err, failures)
			continue
		}
		isNews := query.WaitIndex == 0 || index != query.WaitIndex && !reflect.DeepEqual(result, last)
		query.WaitIndex, failures = index, 0
		if !isNews {
			continue
		}
		last = result
		if len(w.handler) == 0 {
			text, err := json.MarshalIndent(result, "", "    ")
			w.Printf("%s\n", text)
			return err
		}
		if err := w.handle(result, index); err != nil {
			return err
		}
	}
}

func (w *watchCommand) pause(cause error, failures int) {
	pause := min(firstWatchPause*time.Duration(failures*failures), longestWatchPause)
	text := cause.Error()
	if strings.ContainsAny(text, " \t\n\r") {
		text = `"` + text + `"`
	}
	now := w.Task.Date(sim.Epoch).Format("2006-01-02T15:04:05.000Z0700")
	w.Errorf("%s [ERROR] watch.watch: Watch errored: type=%s error=%s retry=%v\n", now, w.kind, text, pause)
	w.Task.Sleep(pause)
}

// handle runs the handler to its end, with the result on its standard input.
func (w *watchCommand) handle(result any, index uint64) error {
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	w.Spend(len(text))
	env := map[string]string{"CONSUL_INDEX": fmt.Sprint(index)}
	child, err := w.startHandler(w.handler, w.usesShell, env, shell.TextInput(string(text)+"\n"))
	if err != nil {
		return err
	}
	w.AwaitChild(child)
	if err := child.Err(); err != nil {
		return say("Error executing handler: %w", err)
	}
	return nil
}
