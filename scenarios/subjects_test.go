package scenarios_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"raftarium/engine"
)

const mostEntriesInASubject = 6

// The page plays a story with its default seed, which is the only one under which its marks must hold.
func TestEachSubjectExistsWhenItsStepEnds(t *testing.T) {
	for _, story := range markedStories(t) {
		t.Run(story.Name, func(t *testing.T) {
			t.Parallel()
			seen := newInventory(t)
			for _, step := range story.steps {
				seen.play(t, step.commands)
				for _, item := range seen.missing(step.subject()) {
					t.Errorf("%s: the run has no %q", step.place, item)
				}
			}
			// A drill's goals follow its solution, and are not shown as steps.
			shown := slices.DeleteFunc(slices.Clone(story.steps), func(step markedStep) bool {
				_, isGoal := step.marks["goal"]
				return isGoal
			})
			last := shown[len(shown)-1]
			if seen.hasOpenFinding() && !slices.Contains(last.subject(), "finding") {
				t.Errorf("%s ends with a broken check that is not its subject", last.place)
			}
		})
	}
}

func TestASubjectThatTheRunLacksIsCaught(t *testing.T) {
	seen := newInventory(t)
	seen.play(t, []string{"sim cluster etcd; sim elect m1; etcdctl put a 1"})
	present := []string{"m1", "cluster etcd", "entries 9-10", "key a", "request", "message append m1 m2", "output"}
	if missing := seen.missing(present); len(missing) > 0 {
		t.Errorf("it misses %q", missing)
	}
	seen.play(t, []string{"sleep 0.5"})
	absent := []string{
		"m4", "cluster dc1", "entry 11", "entries 1-10", "key b", "request", "request put b", "message vote",
		"message heartbeat m2 m1", "output", "finding", "request put a 1 too", "lock a", "session a",
	}
	if missing := seen.missing(append(absent, "request put a")); !slices.Equal(missing, absent) {
		t.Errorf("it misses only %q", missing)
	}
}

// The console's inspector follows the entry that a finding names, and otherwise the latest.
func TestALeaseThatEndsEarlyIsBlamedOnItsRevocationAndNotOnALaterDuplicate(t *testing.T) {
	stories, seen := markedStories(t), newInventory(t)
	at := slices.IndexFunc(stories, func(story markedStory) bool { return story.Name == "etcd-15247" })
	for _, step := range stories[at].steps {
		seen.play(t, step.commands)
	}
	if seen.blamed != 14 || seen.logs["m3"].Last <= 14 {
		t.Errorf("the finding names entry %d, in a log of %d", seen.blamed, seen.logs["m3"].Last)
	}
}

// inventory plays a story, and lists what a subject can name in its trace.
type inventory struct {
	run       *engine.Run
	clusterOf map[string]string
	logs      map[string]inventoryEvent // by member
	keys      map[string]bool
	// items are the sessions, locks and client agents, each as a subject names it.
	items    map[string]bool
	requests []string
	repaired map[any]bool // by the finding's ID
	blamed   uint64       // the entry that the last finding names

	// These are of the last step alone.
	stepRequests int
	messages     map[string]bool
	printed      bool
}

// inventoryEvent has the fields that an inventory reads, from every type of event.
type inventoryEvent struct {
	Type, Member, Cluster, To, Kind, Label, Text string
	Name, Node, Agent                            string
	Index, Last                                  uint64
	Answer, Background, Repaired                 bool
	Changes                                      []struct{ Key, Session string }
	// These are text in some types, and a number in others.
	ID, From, First any
}

func newInventory(t *testing.T) *inventory {
	t.Helper()
	run := engine.New(engine.Options{Trace: true})
	t.Cleanup(run.Close)
	return &inventory{
		run: run, clusterOf: map[string]string{}, logs: map[string]inventoryEvent{},
		keys: map[string]bool{}, items: map[string]bool{}, repaired: map[any]bool{},
	}
}

func (v *inventory) play(t *testing.T, commands []string) {
	t.Helper()
	v.stepRequests, v.messages, v.printed = 0, map[string]bool{}, false
	for _, command := range commands {
		result, err := v.run.Execute(command)
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		v.printed = result.Output != ""
	}
	events, _ := v.run.Drain()
	for _, raw := range events {
		var event inventoryEvent
		if err := json.Unmarshal(raw, &event); err != nil {
			t.Fatalf("%s: %v", raw, err)
		}
		v.observe(event)
	}
}

func (v *inventory) observe(e inventoryEvent) {
	switch e.Type {
	case "member":
		v.clusterOf[e.Member] = e.Cluster
	case "log":
		v.logs[e.Member] = e
	case "applied":
		for _, change := range e.Changes {
			v.keys[change.Key] = true
			if change.Session != "" {
				v.items["lock "+change.Key], v.items["lock "+strings.TrimSuffix(change.Key, "/.lock")] = true, true
			}
		}
	case "session":
		v.items["session "+e.Name], v.items["session on "+e.Node] = true, true
	case "lock":
		v.items["lock "+e.Name] = true
	case "agent":
		v.items[e.Agent] = true
	case "request":
		if !e.Background {
			v.requests = append(v.requests, e.Label, e.Text)
			v.stepRequests++
		}
	case "message":
		kind := e.Kind
		if e.Answer {
			kind += "-answer"
		}
		v.messages[kind] = true
		v.messages[fmt.Sprintf("%s %s %s", kind, e.From, e.To)] = true
	case "finding":
		v.repaired[e.ID] = e.Repaired
		v.blamed = e.Index
	}
}

func (v *inventory) hasOpenFinding() bool {
	return slices.Contains(slices.Collect(maps.Values(v.repaired)), false)
}

// missing lists the items of a subject that name nothing.
func (v *inventory) missing(subject []string) []string {
	cluster := v.clusterIn(subject)
	return slices.DeleteFunc(slices.Clone(subject), func(item string) bool { return v.has(item, cluster) })
}

// clusterIn is the cluster that a subject names, or else its first member's. It is empty if there is neither.
func (v *inventory) clusterIn(subject []string) (cluster string) {
	for _, item := range subject {
		if name, found := strings.CutPrefix(item, "cluster "); found {
			return name
		}
		if cluster == "" {
			cluster = v.clusterOf[item]
		}
	}
	return cluster
}

func (v *inventory) has(item, cluster string) bool {
	switch kind, rest, _ := strings.Cut(item, " "); kind {
	case "cluster":
		return slices.Contains(slices.Collect(maps.Values(v.clusterOf)), rest)
	case "entry":
		return v.hasEntries(rest+"-"+rest, cluster)
	case "entries":
		return v.hasEntries(rest, cluster)
	case "key":
		return v.keys[rest]
	case "request":
		if rest == "" {
			return v.stepRequests > 0
		}
		return slices.ContainsFunc(v.requests, func(text string) bool { return strings.HasPrefix(text, rest) })
	case "message":
		return v.messages[rest]
	case "output":
		return v.printed
	case "finding":
		return len(v.repaired) > 0
	}
	return v.clusterOf[item] != "" || v.items[item]
}

// hasEntries says whether a member of the cluster holds the last entry of a span such as "14-17".
func (v *inventory) hasEntries(span, cluster string) bool {
	var from, to uint64
	if _, err := fmt.Sscanf(span, "%d-%d", &from, &to); err != nil || to < from || to-from >= mostEntriesInASubject {
		return false
	}
	for member, log := range v.logs {
		first, _ := log.First.(float64)
		if uint64(first) <= to && to <= log.Last && (cluster == "" || v.clusterOf[member] == cluster) {
			return true
		}
	}
	return false
}
