package remote

import (
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"

	"raftarium/engine/outside"
)

// each converts a list, and keeps an empty one nil.
func each[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}

func encodeOp(op outside.Op) *pb.RequestOp {
	switch {
	case op.Range != nil:
		return &pb.RequestOp{Request: &pb.RequestOp_RequestRange{RequestRange: encodeRange(op.Range)}}
	case op.Put != nil:
		p := op.Put
		return &pb.RequestOp{Request: &pb.RequestOp_RequestPut{RequestPut: &pb.PutRequest{
			Key: []byte(p.Key), Value: []byte(p.Value), Lease: p.Lease, PrevKv: p.PrevKV, IgnoreValue: p.IgnoreValue, IgnoreLease: p.IgnoreLease,
		}}}
	case op.Delete != nil:
		return &pb.RequestOp{Request: &pb.RequestOp_RequestDeleteRange{RequestDeleteRange: &pb.DeleteRangeRequest{
			Key: []byte(op.Delete.Key), RangeEnd: []byte(op.Delete.End), PrevKv: op.Delete.PrevKV,
		}}}
	case op.Txn != nil:
		return &pb.RequestOp{Request: &pb.RequestOp_RequestTxn{RequestTxn: &pb.TxnRequest{
			Compare: each(op.Txn.If, encodeCompare), Success: each(op.Txn.Then, encodeOp), Failure: each(op.Txn.Else, encodeOp),
		}}}
	}
	return &pb.RequestOp{}
}

func encodeRange(r *outside.Range) *pb.RangeRequest {
	return &pb.RangeRequest{
		Key: []byte(r.Key), RangeEnd: []byte(r.End), Revision: r.Revision, Limit: r.Limit,
		SortOrder: map[int]pb.RangeRequest_SortOrder{1: pb.RangeRequest_ASCEND, -1: pb.RangeRequest_DESCEND}[int(r.Order)],
		SortTarget: map[string]pb.RangeRequest_SortTarget{
			"value": pb.RangeRequest_VALUE, "version": pb.RangeRequest_VERSION, "create": pb.RangeRequest_CREATE, "mod": pb.RangeRequest_MOD,
		}[string(r.SortBy)],
		KeysOnly: r.KeysOnly, CountOnly: r.CountOnly, Serializable: r.Serializable,
		MinModRevision: r.MinMod, MaxModRevision: r.MaxMod, MinCreateRevision: r.MinCreate, MaxCreateRevision: r.MaxCreate,
	}
}

func encodeCompare(c outside.Compare) *pb.Compare {
	compare := &pb.Compare{Key: []byte(c.Key), RangeEnd: []byte(c.End), Result: map[string]pb.Compare_CompareResult{
		"=": pb.Compare_EQUAL, "!=": pb.Compare_NOT_EQUAL, "<": pb.Compare_LESS, ">": pb.Compare_GREATER,
	}[c.Operator]}
	switch c.Field {
	case "value":
		compare.Target, compare.TargetUnion = pb.Compare_VALUE, &pb.Compare_Value{Value: []byte(c.Value)}
	case "version":
		compare.Target, compare.TargetUnion = pb.Compare_VERSION, &pb.Compare_Version{Version: c.Number}
	case "create":
		compare.Target, compare.TargetUnion = pb.Compare_CREATE, &pb.Compare_CreateRevision{CreateRevision: c.Number}
	case "mod":
		compare.Target, compare.TargetUnion = pb.Compare_MOD, &pb.Compare_ModRevision{ModRevision: c.Number}
	case "lease":
		compare.Target, compare.TargetUnion = pb.Compare_LEASE, &pb.Compare_Lease{Lease: c.Number}
	}
	return compare
}

// response is any of etcd's. Its getters take nil, so a failed request decodes as zeros.
type response interface{ GetHeader() *pb.ResponseHeader }

func header(r response) outside.Header { return decodeHeader(r.GetHeader()) }

func decodeHeader(h *pb.ResponseHeader) outside.Header {
	return outside.Header{ClusterID: h.GetClusterId(), MemberID: h.GetMemberId(), Revision: h.GetRevision(), RaftTerm: h.GetRaftTerm()}
}

func decodeKeyValue(kv *mvccpb.KeyValue) outside.KeyValue {
	return outside.KeyValue{
		Key: outside.Bytes(kv.GetKey()), Value: outside.Bytes(kv.GetValue()), Lease: kv.GetLease(),
		CreateRevision: kv.GetCreateRevision(), ModRevision: kv.GetModRevision(), Version: kv.GetVersion(),
	}
}

func rangeResult(r *pb.RangeResponse) outside.Result {
	return outside.Result{Revision: header(r).Revision, KVs: each(r.GetKvs(), decodeKeyValue), Count: r.GetCount(), More: r.GetMore()}
}

func putResult(r *pb.PutResponse) outside.Result {
	result := outside.Result{Revision: header(r).Revision}
	if before := r.GetPrevKv(); before != nil {
		result.KVs = []outside.KeyValue{decodeKeyValue(before)}
	}
	return result
}

func deleteResult(r *pb.DeleteRangeResponse) outside.Result {
	return outside.Result{Revision: header(r).Revision, KVs: each(r.GetPrevKvs(), decodeKeyValue), Count: r.GetDeleted()}
}

func txnResult(r *pb.TxnResponse) outside.Result {
	return outside.Result{Revision: header(r).Revision, Succeeded: r.GetSucceeded(), Results: each(r.GetResponses(), func(op *pb.ResponseOp) outside.Result {
		switch {
		case op.GetResponseRange() != nil:
			return rangeResult(op.GetResponseRange())
		case op.GetResponsePut() != nil:
			return putResult(op.GetResponsePut())
		case op.GetResponseDeleteRange() != nil:
			return deleteResult(op.GetResponseDeleteRange())
		default:
			return txnResult(op.GetResponseTxn())
		}
	})}
}
