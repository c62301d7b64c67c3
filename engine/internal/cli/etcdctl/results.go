package etcdctl

import (
	"fmt"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
)

// answer is the result of a put, get, del or txn, with the op that says which.
type answer struct {
	header client.Header
	op     mvcc.Op
	result mvcc.Result
}

// parts are the answers inside a transaction's. Their headers hold only a revision.
func (a answer) parts() []answer {
	var parts []answer
	for i, result := range a.result.Results {
		parts = append(parts, answer{client.Header{Revision: result.Revision}, a.op.Txn.Branch(a.result.Succeeded)[i], result})
	}
	return parts
}

func (in *invocation) printResult(a answer, valueOnly bool) error {
	return in.print(func() { in.printSimple(a, valueOnly) }, a.asJSON(in.release), func() string { return in.resultFields(a) })
}

func (in *invocation) printSimple(a answer, valueOnly bool) {
	switch {
	case a.op.Put != nil:
		in.Printf("OK\n")
	case a.op.Delete != nil:
		in.Printf("%d\n", a.result.Count)
	case a.op.Txn != nil && a.result.Succeeded:
		in.Printf("SUCCESS\n")
	case a.op.Txn != nil:
		in.Printf("FAILURE\n")
	}
	for _, part := range a.parts() {
		in.Printf("\n")
		in.printSimple(part, false)
	}
	var lines strings.Builder
	for _, kv := range a.result.KVs {
		if !valueOnly {
			lines.WriteString(in.bytes(kv.Key) + "\n")
		}
		lines.WriteString(in.bytes(kv.Value) + "\n")
	}
	in.Printf("%s", lines.String())
}

func (in *invocation) bytes(data mvcc.Bytes) string {
	if !in.hex {
		return string(data)
	}
	var escaped strings.Builder
	for _, b := range []byte(data) {
		fmt.Fprintf(&escaped, `\x%02x`, b)
	}
	return escaped.String()
}

func (in *invocation) resultFields(a answer) string {
	var text strings.Builder
	text.WriteString(in.headerFields(a.header))
	prefix := "Prev"
	switch {
	case a.op.Range != nil:
		prefix = ""
	case a.op.Delete != nil:
		text.WriteString(fields("Deleted", a.result.Count))
	case a.op.Txn != nil:
		text.WriteString(fields("Succeeded", a.result.Succeeded))
	}
	for _, part := range a.parts() {
		text.WriteString(in.resultFields(part))
	}
	for _, kv := range a.result.KVs {
		text.WriteString(in.pairFields(prefix, kv))
	}
	if a.op.Range != nil {
		text.WriteString(fields("More", a.result.More, "Count", a.result.Count))
	}
	return text.String()
}

func (in *invocation) pairFields(prefix string, kv mvcc.KeyValue) string {
	return fields(
		prefix+"Key", string(kv.Key), prefix+"CreateRevision", kv.CreateRevision, prefix+"ModRevision", kv.ModRevision,
		prefix+"Version", kv.Version, prefix+"Value", string(kv.Value), prefix+"Lease", in.leaseID(kv.Lease),
	)
}

func (in *invocation) pairLines(kv mvcc.KeyValue) string {
	return in.bytes(kv.Key) + "\n" + in.bytes(kv.Value) + "\n"
}

// responseJSON has the fields of all four kinds of response. Each kind leaves the others' empty.
type responseJSON struct {
	Header    client.Header   `json:"header"`
	PrevKV    *mvcc.KeyValue  `json:"prev_kv,omitempty"`
	KVs       []mvcc.KeyValue `json:"kvs,omitempty"`
	More      bool            `json:"more,omitempty"`
	Count     int64           `json:"count,omitempty"`
	Deleted   int64           `json:"deleted,omitempty"`
	PrevKVs   []mvcc.KeyValue `json:"prev_kvs,omitempty"`
	Succeeded bool            `json:"succeeded,omitempty"`
	Responses []partJSON      `json:"responses,omitempty"`
}

type partJSON struct {
	Response map[string]responseJSON
}

func (a answer) asJSON(r release) responseJSON {
	response := responseJSON{Header: a.header, Succeeded: a.result.Succeeded}
	switch {
	case a.op.Range != nil:
		response.KVs, response.More, response.Count = a.result.KVs, a.result.More, a.result.Count
	case a.op.Delete != nil:
		response.Deleted, response.PrevKVs = a.result.Count, a.result.KVs
	case len(a.result.KVs) > 0:
		response.PrevKV = &a.result.KVs[0]
	}
	for _, part := range a.parts() {
		kind, goName := "response_put", "ResponsePut"
		if part.op.Range != nil {
			kind, goName = "response_range", "ResponseRange"
		} else if part.op.Delete != nil {
			kind, goName = "response_delete_range", "ResponseDeleteRange"
		}
		if !r.namesTxnPartsAsProto {
			kind = goName
		}
		response.Responses = append(response.Responses, partJSON{map[string]responseJSON{kind: part.asJSON(r)}})
	}
	return response
}
