package datadir

import (
	"encoding/json"
	"path"
	"slices"
	"strconv"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// Request is what an entry holds. At most one field is set, and none if the entry is empty or cannot be decoded.
type Request struct {
	V3     *pb.InternalRaftRequest
	V2     *V2Request
	Change *raftpb.ConfChange
}

// V2Request is a request of the v2 API. Up to 3.5, members use these to publish their names and the cluster's version.
type V2Request struct{ Method, Path, Value string }

// Decode reads an entry's data.
func Decode(entry *raftpb.Entry) Request {
	switch {
	case entry.GetType() == raftpb.EntryConfChange:
		if change := new(raftpb.ConfChange); proto.Unmarshal(entry.Data, change) == nil {
			return Request{Change: change}
		}
	case entry.GetType() == raftpb.EntryNormal && len(entry.Data) > 0:
		if v2 := decodeV2(entry.Data); v2 != nil {
			return Request{V2: v2}
		}
		if v3 := new(pb.InternalRaftRequest); proto.Unmarshal(entry.Data, v3) == nil {
			return Request{V3: v3}
		}
	}
	return Request{}
}

// decodeV2 reads the fields by number, since etcd's API no longer has the type. Field 2 is the method of a bare v2
// request, which always has a path too. In an InternalRaftRequest, that field is a whole v2 request.
func decodeV2(data []byte) *V2Request {
	const methodField, pathField, valueField = 2, 3, 4
	method := bytesField(data, methodField)
	if method == nil {
		return nil
	}
	if bytesField(data, pathField) == nil {
		data, method = method, bytesField(method, methodField)
	}
	return &V2Request{string(method), string(bytesField(data, pathField)), string(bytesField(data, valueField))}
}

// bytesField is nil only if the message lacks the field.
func bytesField(message []byte, wanted protowire.Number) []byte {
	for {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil
		}
		if number == wanted && kind == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tagLength:])
			return value
		}
		message = message[length:]
	}
}

// ID is the one that its proposer gave to a client's request, or 0.
func (r Request) ID() uint64 { return r.V3.GetHeader().GetID() }

// NamedMember is the member that the request is about, with its name if the request has that.
func (r Request) NamedMember() (id uint64, name string) {
	var member Member
	// JSON that cannot be read only leaves the member without a name.
	switch {
	case r.Change != nil:
		_ = json.Unmarshal(r.Change.Context, &member)
		return r.Change.GetNodeId(), member.Name
	case r.V2 != nil:
		if isPublish, _ := path.Match("/0/members/*/attributes", r.V2.Path); isPublish {
			_ = json.Unmarshal([]byte(r.V2.Value), &member)
			id, _ = strconv.ParseUint(path.Base(path.Dir(r.V2.Path)), 16, 64)
		}
		return id, member.Name
	}
	publish := r.V3.GetClusterMemberAttrSet()
	return publish.GetMember_ID(), publish.GetMemberAttributes().GetName()
}

// Writes visits every put and delete that the request may make, in either branch of a transaction.
// Which of them it did make is not in the WAL.
func (r Request) Writes(onPut func(*pb.PutRequest), onDelete func(*pb.DeleteRangeRequest)) {
	var visit func(*pb.PutRequest, *pb.DeleteRangeRequest, *pb.TxnRequest)
	visit = func(put *pb.PutRequest, deletion *pb.DeleteRangeRequest, txn *pb.TxnRequest) {
		if put != nil {
			onPut(put)
		}
		if deletion != nil {
			onDelete(deletion)
		}
		for _, op := range slices.Concat(txn.GetSuccess(), txn.GetFailure()) {
			visit(op.GetRequestPut(), op.GetRequestDeleteRange(), op.GetRequestTxn())
		}
	}
	visit(r.V3.GetPut(), r.V3.GetDeleteRange(), r.V3.GetTxn())
}
