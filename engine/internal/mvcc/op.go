package mvcc

import (
	"cmp"
	"slices"
	"strings"
)

// Unbounded as the end of a span takes in every later key.
const Unbounded Bytes = "\x00"

// Span is the keys from Key up to but not including End. With no End it is Key alone.
type Span struct {
	Key Bytes `json:",omitempty"`
	End Bytes `json:",omitempty"`
}

// Prefix is the span of all keys that start with prefix.
func Prefix(prefix Bytes) Span {
	if prefix == "" {
		return Span{Key: "\x00", End: Unbounded}
	}
	end := []byte(prefix)
	for len(end) > 0 && end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	if len(end) == 0 {
		return Span{Key: prefix, End: Unbounded}
	}
	end[len(end)-1]++
	return Span{Key: prefix, End: Bytes(end)}
}

func (s Span) contains(key Bytes) bool {
	if s.End == "" {
		return key == s.Key
	}
	return key >= s.Key && (s.End == Unbounded || key < s.End)
}

// Op is exactly one of its fields.
type Op struct {
	Range  *Range  `json:",omitempty"`
	Put    *Put    `json:",omitempty"`
	Delete *Delete `json:",omitempty"`
	Txn    *Txn    `json:",omitempty"`
}

// Field is a part of a KeyValue to sort by or compare.
type Field string

// The fields. The empty one sorts by key.
const (
	FieldKey     Field = ""
	FieldValue   Field = "value"
	FieldVersion Field = "version"
	FieldCreate  Field = "create"
	FieldMod     Field = "mod"
	FieldLease   Field = "lease"
)

// Order is a direction of sorting.
type Order int

// The orders.
const (
	Unordered  Order = 0
	Ascending  Order = 1
	Descending Order = -1
)

// Range reads a span. Zero turns an option off.
type Range struct {
	Span
	Revision     int64 `json:",omitempty"`
	Limit        int64 `json:",omitempty"`
	SortBy       Field `json:",omitempty"`
	Order        Order `json:",omitempty"`
	KeysOnly     bool  `json:",omitempty"`
	CountOnly    bool  `json:",omitempty"`
	Serializable bool  `json:",omitempty"`
	MinMod       int64 `json:",omitempty"`
	MaxMod       int64 `json:",omitempty"`
	MinCreate    int64 `json:",omitempty"`
	MaxCreate    int64 `json:",omitempty"`
	// Stream asks for the answer in parts. The store ignores it, and so does a transaction.
	Stream bool `json:"-"`
}

// Put writes one key.
type Put struct {
	Key         Bytes `json:",omitempty"`
	Value       Bytes `json:",omitempty"`
	Lease       int64 `json:",omitempty"`
	PrevKV      bool  `json:",omitempty"`
	IgnoreValue bool  `json:",omitempty"`
	IgnoreLease bool  `json:",omitempty"`
}

// Delete removes a span.
type Delete struct {
	Span
	PrevKV bool `json:",omitempty"`
}

// Txn runs Then if every compare holds, and Else if not. All its writes share one revision.
type Txn struct {
	If   []Compare `json:",omitempty"`
	Then []Op      `json:",omitempty"`
	Else []Op      `json:",omitempty"`
}

// Compare tests a field of every key in a span, against Value or Number.
type Compare struct {
	Span
	Field    Field
	Operator string // one of = != < >
	Value    Bytes  `json:",omitempty"`
	Number   int64  `json:",omitempty"`
}

// Result answers an Op.
type Result struct {
	Revision int64
	// KVs are the keys read, or with PrevKV those replaced or deleted.
	KVs []KeyValue
	// Count is of the keys in the range, or of those deleted.
	Count     int64
	More      bool
	Succeeded bool
	Results   []Result
}

// Branch is Then or Else.
func (t *Txn) Branch(succeeded bool) []Op {
	if succeeded {
		return t.Then
	}
	return t.Else
}

// ReadOnly reports whether an op can skip the log. As in etcd, a nested txn never can.
func (op Op) ReadOnly() bool { return op.onlyRanges(func(*Range) bool { return true }) }

// Serializable reports whether a member may answer from its own data without asking the leader.
func (op Op) Serializable() bool { return op.onlyRanges(func(r *Range) bool { return r.Serializable }) }

func (op Op) onlyRanges(accept func(*Range) bool) bool {
	ops := []Op{op}
	if op.Txn != nil {
		ops = slices.Concat(op.Txn.Then, op.Txn.Else)
	}
	return !slices.ContainsFunc(ops, func(op Op) bool { return op.Range == nil || !accept(op.Range) })
}

// Span is the keys that an op touches. It is not for a transaction.
func (op Op) Span() Span {
	switch {
	case op.Range != nil:
		return op.Range.Span
	case op.Delete != nil:
		return op.Delete.Span
	default:
		return Span{Key: op.Put.Key}
	}
}

// Size is the number of bytes in an op's keys and values.
func (op Op) Size() int {
	if op.Txn == nil {
		span := op.Span()
		size := len(span.Key) + len(span.End)
		if op.Put != nil {
			size += len(op.Put.Value)
		}
		return size
	}
	size := 0
	for _, compare := range op.Txn.If {
		size += len(compare.Key) + len(compare.End) + len(compare.Value)
	}
	for _, inner := range slices.Concat(op.Txn.Then, op.Txn.Else) {
		size += inner.Size()
	}
	return size
}

// compareBy orders two keys by one field.
func compareBy(field Field, a, b KeyValue) int {
	switch field {
	case FieldKey:
		return strings.Compare(string(a.Key), string(b.Key))
	case FieldValue:
		return strings.Compare(string(a.Value), string(b.Value))
	}
	return cmp.Compare(a.number(field), b.number(field))
}

func (kv KeyValue) number(field Field) int64 {
	switch field {
	case FieldVersion:
		return kv.Version
	case FieldCreate:
		return kv.CreateRevision
	case FieldMod:
		return kv.ModRevision
	default:
		return kv.Lease
	}
}
