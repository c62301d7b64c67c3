package auth

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/rpcerr"
)

func change(t rapid.TB, s *Store, requests ...Request) {
	t.Helper()
	for _, r := range requests {
		if _, err := s.Change(r.Hashed(new(password.Registry))); err != nil {
			t.Fatalf("%+v: %v", r, err)
		}
	}
}

// enabled has the users root and dev. The second holds the roles a and b, which are empty.
func enabled(t rapid.TB) *Store {
	s := &Store{}
	change(t, s,
		Request{Verb: AddUser, User: Root}, Request{Verb: GrantRole, User: Root, Role: Root}, Request{Verb: Enable},
		Request{Verb: AddUser, User: "dev", Password: "pw"},
		Request{Verb: AddRole, Role: "a"}, Request{Verb: GrantRole, User: "dev", Role: "a"},
		Request{Verb: AddRole, Role: "b"}, Request{Verb: GrantRole, User: "dev", Role: "b"})
	return s
}

func TestASpanIsAllowedJustIfEachOfItsKeysIs(t *testing.T) {
	bounds := []mvcc.Bytes{"a", "a\x00", "b", "c", "d"}
	// Between them, these have a key from every stretch that the bounds mark off.
	probes := []mvcc.Bytes{"a", "a\x00", "a\x00x", "b", "bx", "c", "cx", "d", "dx"}
	has := func(span mvcc.Span, key mvcc.Bytes) bool {
		return key == span.Key || key > span.Key && (span.End == mvcc.Unbounded || key < span.End)
	}
	spans := rapid.Custom(func(t *rapid.T) mvcc.Span {
		at := rapid.IntRange(0, len(bounds)-1).Draw(t, "key")
		ends := slices.Concat([]mvcc.Bytes{"", mvcc.Unbounded}, bounds[at+1:])
		return mvcc.Span{Key: bounds[at], End: rapid.SampledFrom(ends).Draw(t, "end")}
	})
	rapid.Check(t, func(t *rapid.T) {
		s := enabled(t)
		granted := rapid.SliceOfN(spans, 0, 6).Draw(t, "granted")
		for i, span := range granted {
			permission := &Permission{Access: Write, Key: span.Key, End: span.End}
			change(t, s, Request{Verb: GrantPermission, Role: []string{"a", "b"}[i%2], Permission: permission})
		}
		wanted, dev := spans.Draw(t, "wanted"), Identity{User: "dev", Revision: s.Revision()}
		hasGap := slices.ContainsFunc(probes, func(key mvcc.Bytes) bool {
			isGranted := slices.ContainsFunc(granted, func(span mvcc.Span) bool { return has(span, key) })
			return has(wanted, key) && !isGranted
		})
		if err := s.CheckKeys(new(s.BuildCache()), dev, Write, wanted); (err != nil) != hasGap {
			t.Fatalf("writing gives %v, though a gap is %t", err, hasGap)
		}
		if err := s.CheckKeys(new(s.BuildCache()), dev, Read, wanted); !errors.Is(err, rpcerr.ErrPermissionDenied) {
			t.Fatalf("reading gives %v", err)
		}
	})
}

func TestACopyIsUntouchedByLaterChanges(t *testing.T) {
	grant := Request{Verb: GrantPermission, Role: "a", Permission: &Permission{Key: "k"}}
	for _, r := range []Request{
		{Verb: AddUser, User: "ana"}, {Verb: DeleteUser, User: "dev"},
		{Verb: ChangePassword, User: "dev", Password: "new"},
		{Verb: GrantRole, User: "dev", Role: Root}, {Verb: RevokeRole, User: "dev", Role: "a"},
		{Verb: AddRole, Role: "0"}, {Verb: DeleteRole, Role: "a"}, {Verb: Disable},
		{Verb: GrantPermission, Role: "a", Permission: &Permission{Access: Write, Key: "k"}},
		{Verb: RevokePermission, Role: "a", Permission: &Permission{Key: "k"}},
	} {
		s, twin := enabled(t), enabled(t)
		change(t, s, grant)
		change(t, twin, grant)
		before := *s
		change(t, s, r)
		hasMoved := s.Fingerprint != before.Fingerprint && s.Revision() == before.Revision()+1
		if !reflect.DeepEqual(before, *twin) || !hasMoved {
			t.Errorf("%s: the copy is %+v, and the store %+v", r.Verb, before, s)
		}
	}
}

func TestAFullStoreRefusesMoreAndCanStillShrink(t *testing.T) {
	s := &Store{}
	for i := range MaxRecords {
		s.Roles = append(s.Roles, Role{Name: fmt.Sprintf("%05d", i)})
	}
	if _, err := s.Change(Request{Verb: AddUser, User: "ana"}); !errors.Is(err, errFull) || s.HasUser("ana") {
		t.Errorf("one more gives %v", err)
	}
	change(t, s, Request{Verb: DeleteRole, Role: "00000"}, Request{Verb: AddUser, User: "ana"})
}
