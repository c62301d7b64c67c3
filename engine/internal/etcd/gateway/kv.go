package gateway

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

var errInvalidSortOption = rpcerr.Errorf(rpcerr.InvalidArgument, "etcdserver: invalid sort option")

// KeyValue is mvcc.KeyValue, with the numbers in quotes.
type KeyValue struct {
	Key            mvcc.Bytes `json:"key,omitempty"`
	CreateRevision int64      `json:"create_revision,omitempty,string"`
	ModRevision    int64      `json:"mod_revision,omitempty,string"`
	Version        int64      `json:"version,omitempty,string"`
	Value          mvcc.Bytes `json:"value,omitempty"`
	Lease          int64      `json:"lease,omitempty,string"`
}

func keyValues(kvs []mvcc.KeyValue) []KeyValue {
	return each(kvs, func(kv mvcc.KeyValue) KeyValue { return KeyValue(kv) })
}

// SortOrder has etcd's numbers.
type SortOrder int32

func (SortOrder) names() (string, []string) {
	return "etcdserverpb.RangeRequest_SortOrder", []string{"NONE", "ASCEND", "DESCEND"}
}

// SortTarget has etcd's numbers.
type SortTarget int32

func (SortTarget) names() (string, []string) {
	return "etcdserverpb.RangeRequest_SortTarget", []string{"KEY", "VERSION", "CREATE", "MOD", "VALUE"}
}

var (
	orders     = map[SortOrder]mvcc.Order{0: mvcc.Unordered, 1: mvcc.Ascending, 2: mvcc.Descending}
	sortFields = map[SortTarget]mvcc.Field{
		0: mvcc.FieldKey, 1: mvcc.FieldVersion, 2: mvcc.FieldCreate, 3: mvcc.FieldMod, 4: mvcc.FieldValue,
	}
)

// RangeRequest reads a key or a span.
type RangeRequest struct {
	Key          mvcc.Bytes `json:"key,omitempty"`
	End          mvcc.Bytes `json:"range_end,omitempty"`
	Limit        int64      `json:"limit,omitempty,string"`
	Revision     int64      `json:"revision,omitempty,string"`
	Order        SortOrder  `json:"sort_order,omitempty"`
	SortBy       SortTarget `json:"sort_target,omitempty"`
	Serializable bool       `json:"serializable,omitempty"`
	KeysOnly     bool       `json:"keys_only,omitempty"`
	CountOnly    bool       `json:"count_only,omitempty"`
	MinMod       int64      `json:"min_mod_revision,omitempty,string"`
	MaxMod       int64      `json:"max_mod_revision,omitempty,string"`
	MinCreate    int64      `json:"min_create_revision,omitempty,string"`
	MaxCreate    int64      `json:"max_create_revision,omitempty,string"`
}

func (r RangeRequest) op() (mvcc.Op, error) {
	order, isOrder := orders[r.Order]
	field, isField := sortFields[r.SortBy]
	// An empty key is the first fault that etcd looks for.
	if r.Key != "" && (!isOrder || !isField) {
		return mvcc.Op{}, errInvalidSortOption
	}
	return mvcc.Op{Range: &mvcc.Range{
		Span: mvcc.Span{Key: r.Key, End: r.End}, Revision: r.Revision, Limit: r.Limit, SortBy: field, Order: order,
		KeysOnly: r.KeysOnly, CountOnly: r.CountOnly, Serializable: r.Serializable,
		MinMod: r.MinMod, MaxMod: r.MaxMod, MinCreate: r.MinCreate, MaxCreate: r.MaxCreate,
	}}, nil
}

// RangeResponse has the keys that were read.
type RangeResponse struct {
	headed
	KVs   []KeyValue `json:"kvs,omitempty"`
	More  bool       `json:"more,omitempty"`
	Count int64      `json:"count,omitempty,string"`
}

func newRangeResponse(reply client.KVReply) RangeResponse {
	return RangeResponse{headedBy(reply.Header), keyValues(reply.Result.KVs), reply.Result.More, reply.Result.Count}
}

func (e *exchange) do(op mvcc.Op) (client.KVReply, error) {
	return call[client.KVReply](e, client.KVRequest{Op: op})
}

func (e *exchange) rangeKeys(request RangeRequest) (RangeResponse, error) {
	op, err := request.op()
	if err != nil {
		return RangeResponse{}, err
	}
	reply, err := e.do(op)
	return newRangeResponse(reply), err
}

// PutRequest is mvcc.Put, with etcd's names.
type PutRequest struct {
	Key         mvcc.Bytes `json:"key,omitempty"`
	Value       mvcc.Bytes `json:"value,omitempty"`
	Lease       int64      `json:"lease,omitempty,string"`
	PrevKV      bool       `json:"prev_kv,omitempty"`
	IgnoreValue bool       `json:"ignore_value,omitempty"`
	IgnoreLease bool       `json:"ignore_lease,omitempty"`
}

func (r PutRequest) op() mvcc.Op { return mvcc.Op{Put: new(mvcc.Put(r))} }

// PutResponse has the key as it was, if that was asked for.
type PutResponse struct {
	headed
	PrevKV *KeyValue `json:"prev_kv,omitempty"`
}

func newPutResponse(reply client.KVReply) PutResponse {
	response := PutResponse{headed: headedBy(reply.Header)}
	if before := reply.Result.KVs; len(before) > 0 {
		response.PrevKV = new(KeyValue(before[0]))
	}
	return response
}

func (e *exchange) put(request PutRequest) (PutResponse, error) {
	reply, err := e.do(request.op())
	return newPutResponse(reply), err
}

// DeleteRequest deletes a key or a span.
type DeleteRequest struct {
	Key    mvcc.Bytes `json:"key,omitempty"`
	End    mvcc.Bytes `json:"range_end,omitempty"`
	PrevKV bool       `json:"prev_kv,omitempty"`
}

func (r DeleteRequest) op() mvcc.Op {
	return mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Span{Key: r.Key, End: r.End}, PrevKV: r.PrevKV}}
}

// DeleteResponse counts the keys that were deleted.
type DeleteResponse struct {
	headed
	Deleted int64      `json:"deleted,omitempty,string"`
	PrevKVs []KeyValue `json:"prev_kvs,omitempty"`
}

func newDeleteResponse(reply client.KVReply) DeleteResponse {
	return DeleteResponse{headedBy(reply.Header), reply.Result.Count, keyValues(reply.Result.KVs)}
}

func (e *exchange) deleteRange(request DeleteRequest) (DeleteResponse, error) {
	reply, err := e.do(request.op())
	return newDeleteResponse(reply), err
}

type compactionRequest struct {
	Revision int64 `json:"revision"`
	Physical bool  `json:"physical"`
}

func (e *exchange) compact(request compactionRequest) (headed, error) {
	return e.acknowledge(client.CompactRequest{Revision: request.Revision, Physical: request.Physical})
}
