package etcd_test

import (
	"errors"
	"fmt"
	"testing"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

func put(key, value mvcc.Bytes) mvcc.Op { return mvcc.Op{Put: &mvcc.Put{Key: key, Value: value}} }
func del(key mvcc.Bytes) mvcc.Op        { return mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Span{Key: key}}} }
func txn(then ...mvcc.Op) mvcc.Op       { return mvcc.Op{Txn: &mvcc.Txn{Then: then}} }

func get(key mvcc.Bytes, revision int64) mvcc.Op {
	return mvcc.Op{Range: &mvcc.Range{Span: mvcc.Span{Key: key}, Revision: revision}}
}

func valuesOf(clients []client.Etcd, key mvcc.Bytes) (values string) {
	for _, c := range clients {
		_, result, _ := c.Do(sim.Forever, get(key, 0))
		values += "["
		for _, kv := range result.KVs {
			values += string(kv.Value)
		}
		values += "]"
	}
	return values
}

// The outcomes are those seen on real 3.4.23, 3.6.17 and 3.7.4 clusters.
func TestOnlyATopLevelReadSplitsOldMembers(t *testing.T) {
	for version, wantBeside := range map[string]string{"3.4": "[][2][2]", "3.6": "[][2][2]", "3.7.0-beta.0": "[][2][2]", "3.7.0-rc.0": "[][][]", "3.7": "[][][]"} {
		withCluster(t, version, func(clients []client.Etcd) {
			m1 := clients[0]
			for range 3 {
				_, _, _ = m1.Do(sim.Forever, put("a", "x"))
			}
			_, _ = m1.Compact(sim.Forever, 4, false)

			_, _, err := m1.Do(sim.Forever, txn(put("b", "1"), txn(get("a", 2))))
			if got := valuesOf(clients, "b"); !errors.Is(err, rpcerr.ErrCompacted) || got != "[][][]" {
				t.Errorf("%s, a bad read inside a nested txn: %v, %s", version, err, got)
			}
			_, _, err = m1.Do(sim.Forever, txn(get("a", 2), txn(put("b", "2"))))
			if got := valuesOf(clients, "b"); !errors.Is(err, rpcerr.ErrCompacted) || got != wantBeside {
				t.Errorf("%s, a bad read beside a nested put: %v, %s", version, err, got)
			}
		})
	}
}

func TestNestedComparesSeeTheStoreAsItWasBeforeTheTransaction(t *testing.T) {
	withCluster(t, "3.7", func(clients []client.Etcd) {
		inner := &mvcc.Txn{
			If:   []mvcc.Compare{{Span: mvcc.Span{Key: "a"}, Field: mvcc.FieldVersion, Operator: ">"}},
			Then: []mvcc.Op{put("b", "saw it")}, Else: []mvcc.Op{put("b", "did not"), get("a", 0)},
		}
		header, result, err := clients[1].Do(sim.Forever, txn(put("a", "1"), mvcc.Op{Txn: inner}))
		if err != nil || header.Revision != 2 || result.Results[1].Succeeded || len(result.Results[1].Results[1].KVs) != 1 {
			t.Errorf("revision %d, %+v, %v", header.Revision, result, err)
		}
		if got := valuesOf(clients, "b"); got != "[did not][did not][did not]" {
			t.Error(got)
		}
	})
}

func TestNestedTransactionsAreValidatedWithTheirParent(t *testing.T) {
	many := func(n int) (ops []mvcc.Op) {
		for i := range n {
			ops = append(ops, put(mvcc.Bytes(fmt.Sprint("k", i)), ""))
		}
		return ops
	}
	const duplicate, tooMany = "etcdserver: duplicate key given in txn request", "etcdserver: too many operations in txn request"
	withCluster(t, "3.7", func(clients []client.Etcd) {
		for name, test := range map[string]struct {
			op   mvcc.Op
			want string
		}{
			"put inside and out":      {txn(put("a", ""), txn(put("a", ""))), duplicate},
			"put inside, deleted out": {txn(txn(put("a", "")), del("a")), duplicate},
			"put in both branches":    {txn(mvcc.Op{Txn: &mvcc.Txn{Then: many(1), Else: many(1)}}), "<nil>"},
			"within what is left":     {txn(txn(many(127)...)), "<nil>"},
			"over what is left":       {txn(txn(many(128)...)), tooMany},
			"empty key inside":        {txn(txn(put("", ""))), "etcdserver: key is not provided"},
		} {
			if _, _, err := clients[0].Do(sim.Forever, test.op); fmt.Sprint(err) != test.want {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}
