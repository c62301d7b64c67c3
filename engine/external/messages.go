package external

import (
	"raftarium/engine/internal/etcd/gateway"
	"raftarium/engine/internal/mvcc"
)

// These requests of etcd's can be the Message of a Request. A transaction must hold no other, since only the reading
// of JSON limits their depth.
type (
	RangeRequest  = gateway.RangeRequest
	PutRequest    = gateway.PutRequest
	DeleteRequest = gateway.DeleteRequest
	TxnRequest    = gateway.TxnRequest
)

// These responses are the Message of the Event that answers them.
type (
	RangeResponse  = gateway.RangeResponse
	PutResponse    = gateway.PutResponse
	DeleteResponse = gateway.DeleteResponse
	TxnResponse    = gateway.TxnResponse
)

// These types are the parts of those messages.
type (
	Bytes          = mvcc.Bytes
	SortOrder      = gateway.SortOrder
	SortTarget     = gateway.SortTarget
	Compare        = gateway.Compare
	CompareResult  = gateway.CompareResult
	CompareTarget  = gateway.CompareTarget
	RequestOp      = gateway.RequestOp
	ResponseOp     = gateway.ResponseOp
	ResponseHeader = gateway.ResponseHeader
	KeyValue       = gateway.KeyValue
)
