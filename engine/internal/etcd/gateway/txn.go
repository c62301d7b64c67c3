package gateway

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
)

type compareResult int32

func (compareResult) names() (string, []string) {
	return "etcdserverpb.Compare_CompareResult", []string{"EQUAL", "GREATER", "LESS", "NOT_EQUAL"}
}

type compareTarget int32

func (compareTarget) names() (string, []string) {
	return "etcdserverpb.Compare_CompareTarget", []string{"VERSION", "CREATE", "MOD", "VALUE", "LEASE"}
}

var (
	operators     = map[compareResult]string{0: "=", 1: ">", 2: "<", 3: "!="}
	compareFields = map[compareTarget]mvcc.Field{
		0: mvcc.FieldVersion, 1: mvcc.FieldCreate, 2: mvcc.FieldMod, 3: mvcc.FieldValue, 4: mvcc.FieldLease,
	}
)

type compare struct {
	Result  compareResult `json:"result"`
	Target  compareTarget `json:"target"`
	Key     mvcc.Bytes    `json:"key"`
	End     mvcc.Bytes    `json:"range_end"`
	Version int64         `json:"version"         oneof:"etcdserverpb.Compare.target_union"`
	Create  int64         `json:"create_revision" oneof:"etcdserverpb.Compare.target_union"`
	Mod     int64         `json:"mod_revision"    oneof:"etcdserverpb.Compare.target_union"`
	Value   mvcc.Bytes    `json:"value"           oneof:"etcdserverpb.Compare.target_union"`
	Lease   int64         `json:"lease"           oneof:"etcdserverpb.Compare.target_union"`
}

// condition takes only the operand that the target names. So a value with no target compares the version with 0.
func (c compare) condition() (mvcc.Compare, error) {
	operator, isOperator := operators[c.Result]
	field, isField := compareFields[c.Target]
	if !isOperator || !isField {
		return mvcc.Compare{}, refusal.Errorf("a comparison with result %d and target %d is not modelled", c.Result, c.Target)
	}
	condition := mvcc.Compare{Span: mvcc.Span{Key: c.Key, End: c.End}, Field: field, Operator: operator}
	switch field {
	case mvcc.FieldVersion:
		condition.Number = c.Version
	case mvcc.FieldCreate:
		condition.Number = c.Create
	case mvcc.FieldMod:
		condition.Number = c.Mod
	case mvcc.FieldLease:
		condition.Number = c.Lease
	default:
		condition.Value = c.Value
	}
	return condition, nil
}

type requestOp struct {
	Range  *rangeRequest  `json:"request_range"        oneof:"etcdserverpb.RequestOp.request"`
	Put    *putRequest    `json:"request_put"          oneof:"etcdserverpb.RequestOp.request"`
	Delete *deleteRequest `json:"request_delete_range" oneof:"etcdserverpb.RequestOp.request"`
	Txn    *txnRequest    `json:"request_txn"          oneof:"etcdserverpb.RequestOp.request"`
}

func (r requestOp) op() (mvcc.Op, error) {
	switch {
	case r.Range != nil:
		return r.Range.op()
	case r.Put != nil:
		return r.Put.op(), nil
	case r.Delete != nil:
		return r.Delete.op(), nil
	case r.Txn != nil:
		return r.Txn.op()
	default:
		// This is etcd's answer to a misspelt request, odd as it is.
		return mvcc.Op{}, rpcerr.ErrKeyNotFound
	}
}

type txnRequest struct {
	Compare []compare   `json:"compare"`
	Success []requestOp `json:"success"`
	Failure []requestOp `json:"failure"`
}

func (r txnRequest) op() (op mvcc.Op, err error) {
	txn := &mvcc.Txn{}
	if txn.If, err = eachOrError(r.Compare, compare.condition); err != nil {
		return op, err
	}
	if txn.Then, err = eachOrError(r.Success, requestOp.op); err != nil {
		return op, err
	}
	txn.Else, err = eachOrError(r.Failure, requestOp.op)
	return mvcc.Op{Txn: txn}, err
}

func eachOrError[T, U any](items []T, convert func(T) (U, error)) (all []U, err error) {
	for _, item := range items {
		converted, err := convert(item)
		if err != nil {
			return nil, err
		}
		all = append(all, converted)
	}
	return all, nil
}

type responseOp struct {
	Range  *rangeResponse  `json:"response_range,omitempty"`
	Put    *putResponse    `json:"response_put,omitempty"`
	Delete *deleteResponse `json:"response_delete_range,omitempty"`
	Txn    *txnResponse    `json:"response_txn,omitempty"`
}

func newResponseOp(op mvcc.Op, result mvcc.Result) responseOp {
	reply := client.KVReply{Header: client.Header{Revision: result.Revision}, Result: result}
	switch {
	case op.Range != nil:
		return responseOp{Range: new(newRangeResponse(reply))}
	case op.Put != nil:
		return responseOp{Put: new(newPutResponse(reply))}
	case op.Delete != nil:
		return responseOp{Delete: new(newDeleteResponse(reply))}
	default:
		return responseOp{Txn: new(newTxnResponse(op.Txn, reply))}
	}
}

type txnResponse struct {
	headed
	Succeeded bool         `json:"succeeded,omitempty"`
	Responses []responseOp `json:"responses,omitempty"`
}

func newTxnResponse(txn *mvcc.Txn, reply client.KVReply) txnResponse {
	response := txnResponse{headed: headedBy(reply.Header), Succeeded: reply.Result.Succeeded}
	for i, result := range reply.Result.Results {
		response.Responses = append(response.Responses, newResponseOp(txn.Branch(response.Succeeded)[i], result))
	}
	return response
}

func (e *exchange) txn(request txnRequest) (txnResponse, error) {
	op, err := request.op()
	if err != nil {
		return txnResponse{}, err
	}
	reply, err := e.do(op)
	return newTxnResponse(op.Txn, reply), err
}
