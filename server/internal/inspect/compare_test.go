package inspect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"pgregory.net/rapid"

	"raftarium/engine/trace"
	"raftarium/server/internal/inspect"
	"raftarium/server/internal/inspect/inspecttest"
	"raftarium/server/wire/inspection"
)

func deletion(key, end string) *pb.InternalRaftRequest {
	return &pb.InternalRaftRequest{DeleteRange: &pb.DeleteRangeRequest{Key: []byte(key), RangeEnd: []byte(end)}}
}

func compaction(revision int64) *pb.InternalRaftRequest {
	return &pb.InternalRaftRequest{Compaction: &pb.CompactionRequest{Revision: revision}}
}

func revocation(lease int64) *pb.InternalRaftRequest {
	return &pb.InternalRaftRequest{LeaseRevoke: &pb.LeaseRevokeRequest{ID: lease}}
}

func leased(key, value string, lease int64) *pb.InternalRaftRequest {
	request := inspecttest.Put(key, value)
	request.Put.Lease = lease
	return request
}

func drawRequest(t *rapid.T) *pb.InternalRaftRequest {
	key, value := rapid.SampledFrom([]string{"a", "b", "c", "d"}), rapid.SampledFrom([]string{"", "1", "2", "3"})
	branch := func() []*pb.RequestOp {
		put := inspecttest.Put(key.Draw(t, "key"), value.Draw(t, "value")).Put
		return []*pb.RequestOp{{Request: &pb.RequestOp_RequestPut{RequestPut: put}}}
	}
	switch rapid.IntRange(0, 8).Draw(t, "kind") {
	case 0:
		return deletion(key.Draw(t, "key"), rapid.SampledFrom([]string{"", "c", "z"}).Draw(t, "end"))
	case 1:
		return compaction(rapid.Int64Range(1, 12).Draw(t, "revision"))
	case 2:
		return revocation(rapid.Int64Range(1, 2).Draw(t, "lease"))
	case 3:
		compares := slices.Repeat([]*pb.Compare{{Key: []byte("a")}}, rapid.IntRange(0, 1).Draw(t, "compares"))
		return &pb.InternalRaftRequest{Txn: &pb.TxnRequest{Compare: compares, Success: branch(), Failure: branch()}}
	default:
		return leased(key.Draw(t, "key"), value.Draw(t, "value"), rapid.Int64Range(0, 2).Draw(t, "lease"))
	}
}

func differingKeys(a, b *inspecttest.Store) (keys []string) {
	for _, key := range []string{"a", "b", "c", "d"} {
		ours, theirs := a.Live[key], b.Live[key]
		if (ours == nil) != (theirs == nil) || string(ours.GetValue()) != string(theirs.GetValue()) {
			keys = append(keys, key)
		}
	}
	return keys
}

// withoutLastCompactions is a store that, like etcd 3.4's, has applied the compactions at the end of a history and has
// not recorded their indexes. It does record those of the first few requests.
func withoutLastCompactions(h history, first int, lost ...int) *inspecttest.Store {
	store := h.store(lost...)
	for end := len(h); end > first && h[end-1].Compaction != nil; end-- {
		store.Index--
	}
	return store
}

func TestACompactionAfterTheAppliedIndexAccusesNoKey(t *testing.T) {
	root := t.TempDir()
	whole := history{inspecttest.Put("a", "1"), inspecttest.Put("a", "2"), compaction(3)}
	whole[:1].write(t, root, 1)
	for member := uint64(2); member <= 3; member++ {
		must(t, withoutLastCompactions(whole, 1).Save(inspecttest.DatabaseIn(whole.write(t, root, member))))
	}
	document := read(t, root)
	expect(t, "diverged keys", inspect.FactsOf(document).DivergedKeys, "[]")
	expectSaid(t, document, "1 key of m1 could not be compared with m2 and m3, which have compacted")
}

// The model knows what both members held at the index of the one that is behind.
func TestNoKeyIsAccusedUnlessItDiffersAtEqualIndex(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		whole := history(rapid.SliceOfN(rapid.Custom(drawRequest), 1, 25).Draw(rt, "history"))
		part := whole[:rapid.IntRange(1, len(whole)).Draw(rt, "behind")]
		losses := rapid.SliceOfN(rapid.IntRange(0, len(part)-1), 0, 1)
		lostBehind, lostAhead := losses.Draw(rt, "lost behind"), losses.Draw(rt, "lost ahead")
		root := t.TempDir()
		defer os.RemoveAll(root)
		behind, ahead := part.write(rt, root, 1, lostBehind...), whole.write(rt, root, 2, lostAhead...)
		must(rt, withoutLastCompactions(whole, len(part), lostAhead...).Save(inspecttest.DatabaseIn(ahead)))
		isHealthy := len(lostBehind)+len(lostAhead) == 0
		if isHealthy && rapid.Bool().Draw(rt, "without WALs") {
			must(rt, os.RemoveAll(filepath.Join(behind, "member", "wal")))
			must(rt, os.RemoveAll(filepath.Join(ahead, "member", "wal")))
		}
		document, err := inspect.Read(t.Context(), []string{root}, inspect.Options{})
		must(rt, err)

		ours, theirs := part.store(lostBehind...), part.store(lostAhead...)
		got, truth := inspect.FactsOf(document).DivergedKeys, differingKeys(ours, theirs)
		// A key that had one value and two leases has diverged too, which shows once either lease has ended.
		isFalse := slices.ContainsFunc(got, func(key string) bool {
			hasOneLease := ours.Live[key].GetLease() == theirs.Live[key].GetLease()
			return !slices.Contains(truth, key) && hasOneLease
		})
		isDiverged := document.Data.Clusters[0].Verdict == "diverged"
		if isFalse || len(part) == len(whole) && len(got) != len(truth) || isHealthy && isDiverged {
			rt.Fatalf("the keys that differ are %v:\n%s", truth, inspect.Text(document))
		}
	})
}

func TestWhatCanBeProvedOfAMemberThatIsBehind(t *testing.T) {
	put := inspecttest.Put
	start := history{put("a", "1"), put("b", "1"), put("a", "2"), put("c", "1")}
	for name, test := range map[string]struct {
		lead       history
		lost       []int
		want, said string
	}{
		"only behind":         {history{put("a", "3"), deletion("b", "d")}, nil, "agree []", "m1 is behind"},
		"a key left alone":    {history{put("b", "2")}, []int{2}, "diverged [a]", "Entry 6, a put, changed a, and m1 lacks"},
		"a key written since": {history{put("a", "3")}, []int{2}, "diverged [a]", "No entry in these WALs accounts for a."},
		"its last write":      {history{put("a", "3")}, []int{3}, "diverged [c]", "Entry 7, a put, changed c"},
		"history compacted":   {history{put("a", "3"), compaction(6)}, nil, "undecided []", "1 key of m1 could not be compared with m2"},
		"compacted, and lost": {history{put("a", "3"), compaction(6)}, []int{1}, "diverged [b]", "(no such key)"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			start.write(t, root, 1, test.lost...)
			slices.Concat(start, test.lead).write(t, root, 2)
			document := read(t, root)
			expect(t, "verdict", fmt.Sprint(document.Data.Clusters[0].Verdict, " ", inspect.FactsOf(document).DivergedKeys), test.want)
			expectSaid(t, document, test.said)
		})
	}
}

func TestMembersThatAreBehindShareASentence(t *testing.T) {
	root := t.TempDir()
	for member := range uint64(founders) {
		puts(3+int(member)).write(t, root, member+1)
	}
	expectSaid(t, read(t, root), "m1 and m2 are behind, which alone is no divergence: "+
		"they have applied up to entries between 6 and 7, and m3 entry 8.")
}

func TestDatabasesAloneBlameNoEntry(t *testing.T) {
	first, second := inspecttest.DatabaseIn(t.TempDir()), inspecttest.DatabaseIn(t.TempDir())
	must(t, puts(3).store().Save(first))
	must(t, puts(3).store(2).Save(second))
	expectSaid(t, read(t, first, second), "1 key differs by value: k2.", "Only a WAL can name the entries to blame.")
}

func TestTheEntryToBlame(t *testing.T) {
	put := inspecttest.Put
	for name, test := range map[string]struct {
		history history
		said    string
	}{
		"delete": {history{put("a", "1"), deletion("a", "")}, "Entry 5, a delete, changed a, and m1 lacks that change."},
		"range":  {history{put("b", "1"), deletion("a", "c")}, "Entry 5, a delete, changed b, and m1 lacks that change."},
		"lease":  {history{leased("a", "1", 7), revocation(7)}, "Entry 5, a lease end, changed a, and m1 lacks that change."},
		"repeat": {history{put("a", "1"), put("a", "2"), put("b", "1"), put("b", "1")}, "1 other key differs in revision alone"},
		"healed": {history{put("a", "1"), put("a", "2"), put("a", "3")}, "the same values, but at different revisions"},
		"long":   {history{put("a", "1"), put(strings.Repeat("k", 5000), "1")}, "Entry 5, a put, changed kkk"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			test.history.write(t, root, 1, 1)
			test.history.write(t, root, 2)
			document := read(t, root)
			expect(t, "verdict", document.Data.Clusters[0].Verdict, "diverged")
			expectSaid(t, document, test.said)
		})
	}
}

func TestDatabasesWithNoWALAreComparedAtARevision(t *testing.T) {
	root, whole := t.TempDir(), puts(10)
	old := whole[:5].store()
	old.Rows[2].Value = []byte("rotten")
	must(t, old.Save(filepath.Join(root, "monday.db")))
	must(t, whole.store().Save(filepath.Join(root, "tuesday.db")))
	document := read(t, root)
	expect(t, "diverged keys", inspect.FactsOf(document).DivergedKeys, "[k2]")
	expectSaid(t, document, "monday.db is at revision 6, and tuesday.db at 11. No WAL has all the entries between")
}

func TestAMemberAndItsReplacementGoByOneName(t *testing.T) {
	document := read(t, filepath.Join(incidents, "etcd-member-replaced"))
	expect(t, "members", inspect.FactsOf(document).Members, "[kube-a kube-b kube-c kube-d kube-e]")
	expectSaid(t, document, "kube-a (dff5e034) was removed at 05:01:25; kube-a was added at 05:01:28.")
}

func TestAForkOfTheLogIsNamed(t *testing.T) {
	root := t.TempDir()
	append(puts(3), inspecttest.Put("a", "1")).write(t, root, 1)
	append(puts(3), inspecttest.Put("a", "2")).write(t, root, 2)
	expectSaid(t, read(t, root), "m1 and m2 have committed different entries at index 7", "1 key differs by value: a.")
}

func TestALargeStoreKeepsTheDivergenceAndTheTail(t *testing.T) {
	const count, lost = 30_000, 500
	root, whole := t.TempDir(), puts(count)
	for _, request := range whole {
		request.Put.Value = append(request.Put.Value, make([]byte, 300)...)
	}
	whole.write(t, root, 1, lost)
	whole.write(t, root, 2)
	document := read(t, root)
	cluster := document.Data.Clusters[0]
	expect(t, "diverged keys", inspect.FactsOf(document).DivergedKeys, "[k500]")
	expect(t, "shown", cluster.Shown, fmt.Sprint([]inspection.Span{{From: 1, To: 24}, {From: 484, To: 524}, {From: 29_004, To: 30_003}}))
	expect(t, "entries", len(eventsOf[trace.Entry](t, document)), "1065")
	expect(t, "left out", eventsOf[trace.Coverage](t, document), "[{m1 27999  } {m2 27999  }]")
	keys := eventsOf[trace.Keys](t, document)[1].Keys
	expect(t, "table", []string{keys[0].Key, keys[len(keys)-2].Key, keys[len(keys)-1].Key}, "[k28000 k29999 k500]")
}

func TestEveryDifferenceIsCountedThoughNotAllAreListed(t *testing.T) {
	root, store := t.TempDir(), puts(25_000).store()
	must(t, store.Save(filepath.Join(root, "a.db")))
	for _, row := range store.Rows {
		row.Value = []byte("other")
	}
	must(t, store.Save(filepath.Join(root, "b.db")))
	cluster := read(t, root).Data.Clusters[0]
	last := cluster.Differences[len(cluster.Differences)-1].Key
	expect(t, "differences", []any{cluster.Diverged, len(cluster.Differences), last}, "[25000 10000 k9999]")
}
