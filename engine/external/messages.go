package external

import (
	"raftarium/engine/internal/etcd/gateway"
	"raftarium/engine/internal/mvcc"
)

// Each of these requests of etcd's can be the Message of a Request, and its response is then that of the Event.
type (
	// RangeRequest is for /v3/kv/range.
	RangeRequest = gateway.RangeRequest
	// RangeResponse answers a RangeRequest.
	RangeResponse = gateway.RangeResponse
	// PutRequest is for /v3/kv/put.
	PutRequest = gateway.PutRequest
	// PutResponse answers a PutRequest.
	PutResponse = gateway.PutResponse
	// DeleteRequest is for /v3/kv/deleterange.
	DeleteRequest = gateway.DeleteRequest
	// DeleteResponse answers a DeleteRequest.
	DeleteResponse = gateway.DeleteResponse
	// TxnRequest is for /v3/kv/txn. It must hold no other transaction, since only the reading of JSON limits depth.
	TxnRequest = gateway.TxnRequest
	// TxnResponse answers a TxnRequest.
	TxnResponse = gateway.TxnResponse
)

// These types are the parts of those messages.
type (
	// Bytes is a key or a value.
	Bytes = mvcc.Bytes
	// SortOrder is the direction in which a range is sorted.
	SortOrder = gateway.SortOrder
	// SortTarget is the field by which a range is sorted.
	SortTarget = gateway.SortTarget
	// Compare is one condition of a transaction.
	Compare = gateway.Compare
	// CompareResult is the operator of a Compare.
	CompareResult = gateway.CompareResult
	// CompareTarget is the field that a Compare tests.
	CompareTarget = gateway.CompareTarget
	// RequestOp is one step of a transaction.
	RequestOp = gateway.RequestOp
	// ResponseOp answers a RequestOp.
	ResponseOp = gateway.ResponseOp
	// ResponseHeader opens every response.
	ResponseHeader = gateway.ResponseHeader
	// KeyValue is a key at one revision.
	KeyValue = gateway.KeyValue
)
