package differential

import (
	"cmp"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

type object = map[string]any

func encodeOp(op mvcc.Op) (name string, body object) {
	switch {
	case op.Put != nil:
		p := op.Put
		return "put", object{
			"key": p.Key, "value": p.Value, "lease": p.Lease,
			"prev_kv": p.PrevKV, "ignore_value": p.IgnoreValue, "ignore_lease": p.IgnoreLease,
		}
	case op.Delete != nil:
		return "delete_range", object{"key": op.Delete.Key, "range_end": op.Delete.End, "prev_kv": op.Delete.PrevKV}
	case op.Range != nil:
		r := op.Range
		return "range", object{
			"key": r.Key, "range_end": r.End, "revision": r.Revision, "limit": r.Limit, "sort_target": encodeField(r.SortBy),
			"sort_order": map[mvcc.Order]string{mvcc.Unordered: "NONE", mvcc.Ascending: "ASCEND", mvcc.Descending: "DESCEND"}[r.Order],
			"keys_only":  r.KeysOnly, "count_only": r.CountOnly, "serializable": r.Serializable,
			"min_mod_revision": r.MinMod, "max_mod_revision": r.MaxMod,
			"min_create_revision": r.MinCreate, "max_create_revision": r.MaxCreate,
		}
	default:
		return "txn", object{"compare": each(op.Txn.If, encodeCompare), "success": each(op.Txn.Then, encodeInner), "failure": each(op.Txn.Else, encodeInner)}
	}
}

func encodeInner(op mvcc.Op) object {
	name, body := encodeOp(op)
	return object{"request_" + name: body}
}

func encodeField(field mvcc.Field) string { return strings.ToUpper(string(cmp.Or(field, "key"))) }

func encodeCompare(c mvcc.Compare) object {
	body := object{
		"key": c.Key, "range_end": c.End, "target": encodeField(c.Field),
		"result": map[string]string{"=": "EQUAL", "!=": "NOT_EQUAL", "<": "LESS", ">": "GREATER"}[c.Operator],
	}
	switch c.Field {
	case mvcc.FieldValue:
		body["value"] = c.Value
	case mvcc.FieldCreate, mvcc.FieldMod:
		body[string(c.Field)+"_revision"] = c.Number
	default:
		body[string(c.Field)] = c.Number
	}
	return body
}

// reply has the fields of every response. The gateway quotes 64-bit numbers.
type reply struct {
	Code    rpcerr.Code
	Message string
	Header  struct {
		Revision int64 `json:",string"`
	}

	KVs             []keyValue
	PrevKV          *keyValue  `json:"prev_kv"`
	PrevKVs         []keyValue `json:"prev_kvs"`
	Count, Deleted  int64      `json:",string"`
	More, Succeeded bool
	Responses       []map[string]reply

	Hash            uint32
	CompactRevision int64 `json:"compact_revision,string"`
	HashRevision    int64 `json:"hash_revision,string"`

	ID, TTL, GrantedTTL int64 `json:",string"`
	Keys                []mvcc.Bytes
	Leases              []reply

	Result            *reply
	Created, Canceled bool
	CancelReason      string `json:"cancel_reason"`
	Events            []event

	authFields
}

type keyValue struct {
	Key            mvcc.Bytes
	CreateRevision int64 `json:"create_revision,string"`
	ModRevision    int64 `json:"mod_revision,string"`
	Version        int64 `json:",string"`
	Value          mvcc.Bytes
	Lease          int64 `json:",string"`
}

type event struct {
	Type   string
	KV     keyValue
	PrevKV *keyValue `json:"prev_kv"`
}

func (r reply) header() client.Header { return client.Header{Revision: r.Header.Revision} }

func (r reply) result(ofPut bool) mvcc.Result {
	kvs := slices.Concat(r.KVs, r.PrevKVs)
	if r.PrevKV != nil {
		kvs = append(kvs, *r.PrevKV)
	}
	result := mvcc.Result{
		Revision: r.Header.Revision, Count: r.Count + r.Deleted, More: r.More, Succeeded: r.Succeeded,
		KVs: each(kvs, func(kv keyValue) mvcc.KeyValue { return mvcc.KeyValue(kv) }),
	}
	if ofPut {
		result.Count = 1 // the engine's own field, which etcd does not send
	}
	for _, response := range r.Responses {
		for name, inner := range response {
			result.Results = append(result.Results, inner.result(name == "response_put"))
		}
	}
	return result
}

func (r reply) changes() []mvcc.Change {
	return each(r.Events, func(e event) mvcc.Change {
		return mvcc.Change{KeyValue: mvcc.KeyValue(e.KV), Deleted: e.Type == "DELETE", Before: (*mvcc.KeyValue)(e.PrevKV)}
	})
}

func (r reply) lease() client.Lease {
	return client.Lease{Header: r.header(), ID: r.ID, TTL: r.TTL, GrantedTTL: r.GrantedTTL, Keys: r.Keys}
}

func each[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
