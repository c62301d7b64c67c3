package gateway

import (
	"io"

	"raftarium/engine/internal/rpcerr"
)

// etcd begins with so many keys in a chunk.
const firstChunkKeys = 10

type rangeChunk struct {
	Response partialRange `json:"range_response"`
}

// partialRange has only keys, unless it is the last of its stream.
type partialRange struct {
	Header ResponseHeader `json:"header,omitzero"`
	KVs    []KeyValue     `json:"kvs,omitempty"`
	More   bool           `json:"more,omitempty"`
	Count  int64          `json:"count,omitempty,string"`
}

// ranging is a read whose answer comes in chunks. It reads all the keys at once, so a compaction cannot end it
// halfway, as it can etcd's.
type ranging struct {
	*exchange
	// rest is the answer, less the keys that have been sent. It is nil after the last chunk.
	rest      *RangeResponse
	chunkKeys int
}

func (e *exchange) rangeStream() (source, error) {
	request, err := readOnly[RangeRequest](e)
	if err != nil {
		return nil, err
	}
	if e.lacksLeader() {
		return nil, rpcerr.ErrNoLeader
	}
	op, err := request.op()
	if err != nil {
		return nil, err
	}
	op.Range.Stream = true
	reply, err := e.do(op)
	return &ranging{e, new(newRangeResponse(reply)), firstChunkKeys}, err
}

func (r *ranging) next() (any, error) {
	rest := r.rest
	if rest == nil {
		return nil, io.EOF
	}
	if len(rest.KVs) <= r.chunkKeys {
		r.rest = nil
		return rangeChunk{partialRange{rest.Header, rest.KVs, rest.More, rest.Count}}, nil
	}
	chunk := rangeChunk{partialRange{KVs: rest.KVs[:r.chunkKeys]}}
	rest.KVs = rest.KVs[r.chunkKeys:]
	// etcd steers the size of a chunk to within a factor of two of its limit on a request.
	if size := protoSize(chunk); size < r.MaxRequestBytes/2 {
		r.chunkKeys *= 2
	} else if size > r.MaxRequestBytes*2 {
		r.chunkKeys = max(r.chunkKeys/2, 1)
	}
	return chunk, nil
}

func (r *ranging) close() {}
