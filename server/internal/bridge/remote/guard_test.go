package remote

import (
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"raftarium/engine/outside"
	"raftarium/engine/trace"
)

// The connections have no task and no target, so a method that tried to send anything would panic.
func readOnlySession(t *testing.T) *session {
	s := newSession(t.Context(), nil, false, func(trace.Event) {})
	t.Cleanup(s.close)
	return s
}

func TestEveryMethodIsRefusedUnlessKnownToOnlyRead(t *testing.T) {
	harmless := []string{
		"Endpoints", "Place", "RechecksLocks", "Status", "HashKV", "Members", "Alarms", "Snapshot", "Watch", "TimeToLive", "Leases",
		"Agent", "Get", "List", "Datacenters", "Peers", "Save",
	}
	s := readOnlySession(t)
	for kind, connection := range map[reflect.Type]any{
		reflect.TypeFor[outside.Etcd]():   &etcdConnection{session: s},
		reflect.TypeFor[outside.Consul](): &consulConnection{session: s},
	} {
		for method := range kind.Methods() {
			if slices.Contains(harmless, method.Name) {
				continue
			}
			want := errReadOnly
			if method.Name == "Call" { // Allowing writes would not help, so the refusal must not suggest it.
				want = errNotBridged
			}
			t.Run(kind.Name()+"."+method.Name, func(t *testing.T) {
				results := reflect.ValueOf(connection).MethodByName(method.Name).Call(each(slices.Collect(method.Type.Ins()), reflect.Zero))
				if err, _ := results[len(results)-1].Interface().(error); !errors.Is(err, want) {
					t.Errorf("got %v", err)
				}
			})
		}
	}
	for _, verb := range []string{"add", "remove", "promote", "update"} {
		if _, err := (&etcdConnection{session: s}).ChangeMember(0, outside.MemberChange{Verb: verb}); !errors.Is(err, errReadOnly) {
			t.Errorf("member %s: got %v", verb, err)
		}
	}
}

func TestAWriteIsFoundAtAnyDepthOfATransaction(t *testing.T) {
	read := outside.Op{Range: &outside.Range{}}
	nest := func(op outside.Op) outside.Op {
		return outside.Op{Txn: &outside.Txn{Then: []outside.Op{read}, Else: []outside.Op{read, {Txn: &outside.Txn{Then: []outside.Op{op}}}}}}
	}
	if !onlyReads(nest(nest(read))) {
		t.Error("nested reads count as a write")
	}
	c := &etcdConnection{session: readOnlySession(t)}
	for field := range reflect.TypeFor[outside.Op]().Fields() {
		if field.Name == "Range" || field.Name == "Txn" {
			continue
		}
		var write outside.Op
		reflect.ValueOf(&write).Elem().FieldByName(field.Name).Set(reflect.New(field.Type.Elem()))
		for depth, op := range []outside.Op{write, nest(write), nest(nest(write))} {
			if _, _, err := c.Do(0, op); !errors.Is(err, errReadOnly) {
				t.Errorf("%s at depth %d: got %v", field.Name, depth, err)
			}
		}
	}
}

func TestAnEndedSessionTakesNoFurtherStep(t *testing.T) {
	var s *session
	turns := 0
	s = newSession(t.Context(), nil, false, func(event trace.Event) {
		if _, ok := event.(trace.Output); ok {
			turns++
			s.end()
		}
	})
	defer s.close()
	s.shell.Submit("while true; do echo turn; done")
	s.began = s.began.Add(-time.Second) // as if slow steps had left the shell's clock behind
	s.drive(func() bool { return true })
	if turns != 1 {
		t.Errorf("the loop took %d turns", turns)
	}
}
