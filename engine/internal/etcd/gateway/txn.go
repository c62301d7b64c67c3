package gateway

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
)

// CompareResult has etcd's numbers.
type CompareResult int32

func (CompareResult) names() (string, []string) {
	return "etcdserverpb.Compare_CompareResult", []string{"EQUAL", "GREATER", "LESS", "NOT_EQUAL"}
}

// CompareTarget has etcd's numbers.
type CompareTarget int32

func (CompareTarget) names() (string, []string) {
	return "etcdserverpb.Compare_CompareTarget", []string{"VERSION", "CREATE", "MOD", "VALUE", "LEASE"}
}

var (
	operators     = map[CompareResult]string{0: "=", 1: ">", 2: "<", 3: "!="}
	compareFields = map[CompareTarget]mvcc.Field{
		0: mvcc.FieldVersion, 1: mvcc.FieldCreate, 2: mvcc.FieldMod, 3: mvcc.FieldValue, 4: mvcc.FieldLease,
	}
)

// Compare is one condition of a transaction.
type Compare struct {
	Result  CompareResult `json:"result,omitempty"`
	Target  CompareTarget `json:"target,omitempty"`
	Key     mvcc.Bytes    `json:"key,omitempty"`
	End     mvcc.Bytes    `json:"range_end,omitempty"`
	Version int64         `json:"version,omitempty,string"         oneof:"etcdserverpb.Compare.target_union"`
	Create  int64         `json:"create_revision,omitempty,string" oneof:"etcdserverpb.Compare.target_union"`
	Mod     int64         `json:"mod_revision,omitempty,string"    oneof:"etcdserverpb.Compare.target_union"`
	Value   mvcc.Bytes    `json:"value,omitempty"           oneof:"etcdserverpb.Compare.target_union"`
	Lease   int64         `json:"lease,omitempty,string"           oneof:"etcdserverpb.Compare.target_union"`
}

// condition takes only the operand that the target names. So a value with no target compares the version with 0.
func (c Compare) condition() (mvcc.Compare, error) {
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

// RequestOp is one step of a transaction.
type RequestOp struct {
	Range  *RangeRequest  `json:"request_range,omitempty"        oneof:"etcdserverpb.RequestOp.request"`
	Put    *PutRequest    `json:"request_put,omitempty"          oneof:"etcdserverpb.RequestOp.request"`
	Delete *DeleteRequest `json:"request_delete_range,omitempty" oneof:"etcdserverpb.RequestOp.request"`
	Txn    *TxnRequest    `json:"request_txn,omitempty"          oneof:"etcdserverpb.RequestOp.request"`
}

func (r RequestOp) op() (mvcc.Op, error) {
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

// TxnRequest runs Success if every comparison holds, and Failure if not.
type TxnRequest struct {
	Compare []Compare   `json:"compare,omitempty"`
	Success []RequestOp `json:"success,omitempty"`
	Failure []RequestOp `json:"failure,omitempty"`
}

func (r TxnRequest) op() (op mvcc.Op, err error) {
	txn := &mvcc.Txn{}
	txn.If, err = eachOrError(r.Compare, Compare.condition)
	if err != nil {
		return op, err
	}
	txn.Then, err = eachOrError(r.Success, RequestOp.op)
	if err != nil {
		return op, err
	}
	txn.Else, err = eachOrError(r.Failure, RequestOp.op)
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

// ResponseOp answers a RequestOp.
type ResponseOp struct {
	Range  *RangeResponse  `json:"response_range,omitempty"`
	Put    *PutResponse    `json:"response_put,omitempty"`
	Delete *DeleteResponse `json:"response_delete_range,omitempty"`
	Txn    *TxnResponse    `json:"response_txn,omitempty"`
}

func newResponseOp(op mvcc.Op, result mvcc.Result) ResponseOp {
	reply := client.KVReply{Header: client.Header{Revision: result.Revision}, Result: result}
	switch {
	case op.Range != nil:
		return ResponseOp{Range: new(newRangeResponse(reply))}
	case op.Put != nil:
		return ResponseOp{Put: new(newPutResponse(reply))}
	case op.Delete != nil:
		return ResponseOp{Delete: new(newDeleteResponse(reply))}
	default:
		return ResponseOp{Txn: new(newTxnResponse(op.Txn, reply))}
	}
}

// TxnResponse answers each step of the branch that ran.
type TxnResponse struct {
	headed
	Succeeded bool         `json:"succeeded,omitempty"`
	Responses []ResponseOp `json:"responses,omitempty"`
}

func newTxnResponse(txn *mvcc.Txn, reply client.KVReply) TxnResponse {
	response := TxnResponse{headed: headedBy(reply.Header), Succeeded: reply.Result.Succeeded}
	for i, result := range reply.Result.Results {
		response.Responses = append(response.Responses, newResponseOp(txn.Branch(response.Succeeded)[i], result))
	}
	return response
}

func (e *exchange) txn(request TxnRequest) (TxnResponse, error) {
	op, err := request.op()
	if err != nil {
		return TxnResponse{}, err
	}
	reply, err := e.do(op)
	return newTxnResponse(op.Txn, reply), err
}
