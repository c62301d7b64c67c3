package listen

import (
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"

	"raftarium/engine/external"
)

// This file copies the reads and writes of keys straight into the gateway's messages, and back. Going by JSON took a
// fifth of the time of a put.

// toTyped returns nil for a request that must go as JSON.
func toTyped(message proto.Message) any {
	isTxn := func(op *pb.RequestOp) bool { return op.GetRequestTxn() != nil }
	switch m := message.(type) {
	case *pb.RangeRequest:
		return toRange(m)
	case *pb.PutRequest:
		return toPut(m)
	case *pb.DeleteRangeRequest:
		return toDelete(m)
	case *pb.TxnRequest:
		if !slices.ContainsFunc(m.GetSuccess(), isTxn) && !slices.ContainsFunc(m.GetFailure(), isTxn) {
			return toTxn(m)
		}
	}
	return nil
}

func toRange(m *pb.RangeRequest) external.RangeRequest {
	return external.RangeRequest{
		Key: external.Bytes(m.GetKey()), End: external.Bytes(m.GetRangeEnd()),
		Limit: m.GetLimit(), Revision: m.GetRevision(),
		Order: external.SortOrder(m.GetSortOrder()), SortBy: external.SortTarget(m.GetSortTarget()),
		Serializable: m.GetSerializable(), KeysOnly: m.GetKeysOnly(), CountOnly: m.GetCountOnly(),
		MinMod: m.GetMinModRevision(), MaxMod: m.GetMaxModRevision(),
		MinCreate: m.GetMinCreateRevision(), MaxCreate: m.GetMaxCreateRevision(),
	}
}

func toPut(m *pb.PutRequest) external.PutRequest {
	return external.PutRequest{
		Key: external.Bytes(m.GetKey()), Value: external.Bytes(m.GetValue()), Lease: m.GetLease(),
		PrevKV: m.GetPrevKv(), IgnoreValue: m.GetIgnoreValue(), IgnoreLease: m.GetIgnoreLease(),
	}
}

func toDelete(m *pb.DeleteRangeRequest) external.DeleteRequest {
	return external.DeleteRequest{
		Key: external.Bytes(m.GetKey()), End: external.Bytes(m.GetRangeEnd()), PrevKV: m.GetPrevKv(),
	}
}

func toTxn(m *pb.TxnRequest) external.TxnRequest {
	return external.TxnRequest{
		Compare: each(m.GetCompare(), toCompare), Success: each(m.GetSuccess(), toOp), Failure: each(m.GetFailure(), toOp),
	}
}

func toCompare(m *pb.Compare) external.Compare {
	return external.Compare{
		Result: external.CompareResult(m.GetResult()), Target: external.CompareTarget(m.GetTarget()),
		Key: external.Bytes(m.GetKey()), End: external.Bytes(m.GetRangeEnd()),
		Version: m.GetVersion(), Create: m.GetCreateRevision(), Mod: m.GetModRevision(),
		Value: external.Bytes(m.GetValue()), Lease: m.GetLease(),
	}
}

func toOp(m *pb.RequestOp) (op external.RequestOp) {
	switch {
	case m.GetRequestRange() != nil:
		op.Range = new(toRange(m.GetRequestRange()))
	case m.GetRequestPut() != nil:
		op.Put = new(toPut(m.GetRequestPut()))
	case m.GetRequestDeleteRange() != nil:
		op.Delete = new(toDelete(m.GetRequestDeleteRange()))
	}
	return op
}

// fromTyped takes the answer to a request that toTyped has made.
func fromTyped(message any) proto.Message {
	switch m := message.(type) {
	case external.RangeResponse:
		return fromRange(m)
	case external.PutResponse:
		return fromPut(m)
	case external.DeleteResponse:
		return fromDelete(m)
	case external.TxnResponse:
		return &pb.TxnResponse{Header: fromHeader(m.Header), Succeeded: m.Succeeded, Responses: each(m.Responses, fromOp)}
	default:
		panic(fmt.Sprintf("no typed request is answered by a %T", message))
	}
}

func fromRange(m external.RangeResponse) *pb.RangeResponse {
	return &pb.RangeResponse{Header: fromHeader(m.Header), Kvs: each(m.KVs, fromKeyValue), More: m.More, Count: m.Count}
}

func fromPut(m external.PutResponse) *pb.PutResponse {
	response := &pb.PutResponse{Header: fromHeader(m.Header)}
	if m.PrevKV != nil {
		response.PrevKv = fromKeyValue(*m.PrevKV)
	}
	return response
}

func fromDelete(m external.DeleteResponse) *pb.DeleteRangeResponse {
	return &pb.DeleteRangeResponse{Header: fromHeader(m.Header), Deleted: m.Deleted, PrevKvs: each(m.PrevKVs, fromKeyValue)}
}

func fromOp(m external.ResponseOp) *pb.ResponseOp {
	op := &pb.ResponseOp{}
	switch {
	case m.Range != nil:
		op.Response = &pb.ResponseOp_ResponseRange{ResponseRange: fromRange(*m.Range)}
	case m.Put != nil:
		op.Response = &pb.ResponseOp_ResponsePut{ResponsePut: fromPut(*m.Put)}
	case m.Delete != nil:
		op.Response = &pb.ResponseOp_ResponseDeleteRange{ResponseDeleteRange: fromDelete(*m.Delete)}
	}
	return op
}

func fromHeader(h external.ResponseHeader) *pb.ResponseHeader {
	return &pb.ResponseHeader{ClusterId: h.ClusterID, MemberId: h.MemberID, Revision: h.Revision, RaftTerm: h.RaftTerm}
}

func fromKeyValue(kv external.KeyValue) *mvccpb.KeyValue {
	return &mvccpb.KeyValue{
		Key: []byte(kv.Key), Value: []byte(kv.Value), Lease: kv.Lease,
		CreateRevision: kv.CreateRevision, ModRevision: kv.ModRevision, Version: kv.Version,
	}
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
