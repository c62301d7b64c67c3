package gateway

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

var errInvalidSortOption = rpcerr.Errorf(rpcerr.InvalidArgument, "etcdserver: invalid sort option")

// keyValue is mvcc.KeyValue, with the numbers in quotes.
type keyValue struct {
	Key            mvcc.Bytes `json:"key,omitempty"`
	CreateRevision int64      `json:"create_revision,omitempty,string"`
	ModRevision    int64      `json:"mod_revision,omitempty,string"`
	Version        int64      `json:"version,omitempty,string"`
	Value          mvcc.Bytes `json:"value,omitempty"`
	Lease          int64      `json:"lease,omitempty,string"`
}

func keyValues(kvs []mvcc.KeyValue) []keyValue {
	return each(kvs, func(kv mvcc.KeyValue) keyValue { return keyValue(kv) })
}

type sortOrder int32

func (sortOrder) names() (string, []string) {
	return "etcdserverpb.RangeRequest_SortOrder", []string{"NONE", "ASCEND", "DESCEND"}
}

type sortTarget int32

func (sortTarget) names() (string, []string) {
	return "etcdserverpb.RangeRequest_SortTarget", []string{"KEY", "VERSION", "CREATE", "MOD", "VALUE"}
}

var (
	orders     = map[sortOrder]mvcc.Order{0: mvcc.Unordered, 1: mvcc.Ascending, 2: mvcc.Descending}
	sortFields = map[sortTarget]mvcc.Field{
		0: mvcc.FieldKey, 1: mvcc.FieldVersion, 2: mvcc.FieldCreate, 3: mvcc.FieldMod, 4: mvcc.FieldValue,
	}
)

type rangeRequest struct {
	Key          mvcc.Bytes `json:"key"`
	End          mvcc.Bytes `json:"range_end"`
	Limit        int64      `json:"limit"`
	Revision     int64      `json:"revision"`
	Order        sortOrder  `json:"sort_order"`
	SortBy       sortTarget `json:"sort_target"`
	Serializable bool       `json:"serializable"`
	KeysOnly     bool       `json:"keys_only"`
	CountOnly    bool       `json:"count_only"`
	MinMod       int64      `json:"min_mod_revision"`
	MaxMod       int64      `json:"max_mod_revision"`
	MinCreate    int64      `json:"min_create_revision"`
	MaxCreate    int64      `json:"max_create_revision"`
}

func (r rangeRequest) op() (mvcc.Op, error) {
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

type rangeResponse struct {
	headed
	KVs   []keyValue `json:"kvs,omitempty"`
	More  bool       `json:"more,omitempty"`
	Count int64      `json:"count,omitempty,string"`
}

func newRangeResponse(reply client.KVReply) rangeResponse {
	return rangeResponse{headedBy(reply.Header), keyValues(reply.Result.KVs), reply.Result.More, reply.Result.Count}
}

func (e *exchange) do(op mvcc.Op) (client.KVReply, error) {
	return call[client.KVReply](e, client.KVRequest{Op: op})
}

func (e *exchange) rangeKeys(request rangeRequest) (rangeResponse, error) {
	op, err := request.op()
	if err != nil {
		return rangeResponse{}, err
	}
	reply, err := e.do(op)
	return newRangeResponse(reply), err
}

// putRequest is mvcc.Put, with etcd's names.
type putRequest struct {
	Key         mvcc.Bytes `json:"key"`
	Value       mvcc.Bytes `json:"value"`
	Lease       int64      `json:"lease"`
	PrevKV      bool       `json:"prev_kv"`
	IgnoreValue bool       `json:"ignore_value"`
	IgnoreLease bool       `json:"ignore_lease"`
}

func (r putRequest) op() mvcc.Op { return mvcc.Op{Put: new(mvcc.Put(r))} }

type putResponse struct {
	headed
	PrevKV *keyValue `json:"prev_kv,omitempty"`
}

func newPutResponse(reply client.KVReply) putResponse {
	response := putResponse{headed: headedBy(reply.Header)}
	if before := reply.Result.KVs; len(before) > 0 {
		response.PrevKV = new(keyValue(before[0]))
	}
	return response
}

func (e *exchange) put(request putRequest) (putResponse, error) {
	reply, err := e.do(request.op())
	return newPutResponse(reply), err
}

type deleteRequest struct {
	Key    mvcc.Bytes `json:"key"`
	End    mvcc.Bytes `json:"range_end"`
	PrevKV bool       `json:"prev_kv"`
}

func (r deleteRequest) op() mvcc.Op {
	return mvcc.Op{Delete: &mvcc.Delete{Span: mvcc.Span{Key: r.Key, End: r.End}, PrevKV: r.PrevKV}}
}

type deleteResponse struct {
	headed
	Deleted int64      `json:"deleted,omitempty,string"`
	PrevKVs []keyValue `json:"prev_kvs,omitempty"`
}

func newDeleteResponse(reply client.KVReply) deleteResponse {
	return deleteResponse{headedBy(reply.Header), reply.Result.Count, keyValues(reply.Result.KVs)}
}

func (e *exchange) deleteRange(request deleteRequest) (deleteResponse, error) {
	reply, err := e.do(request.op())
	return newDeleteResponse(reply), err
}

type compactionRequest struct {
	Revision int64 `json:"revision"`
	// Physical changes nothing, since the store drops its rows at once.
	Physical bool `json:"physical"`
}

func (e *exchange) compact(request compactionRequest) (headed, error) {
	return e.acknowledge(client.CompactRequest{Revision: request.Revision})
}
