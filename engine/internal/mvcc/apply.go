package mvcc

import (
	"slices"

	"raftarium/engine/internal/rpcerr"
)

// Reads says how much of a transaction's ranges a member carries out.
type Reads int

const (
	// ExecuteReads checks each range and fetches its keys.
	ExecuteReads Reads = iota
	// CheckReads checks each range's revision and fetches nothing.
	CheckReads
	// DropReads removes the top-level ranges unchecked. Nested ones are executed.
	DropReads
)

// Report says what an op did, step by step. What was never reached is absent from its maps.
type Report struct {
	Compares map[*Compare]bool
	Branches map[*Txn]bool
	Reads    map[*Range]Reads
	// Failed is the op whose check refused the whole transaction.
	Failed  Op
	Changes []Change
	ran     []tally
}

type tally struct {
	op    Op
	count int64
}

// Count is of the keys that an executed range found, a put wrote or a delete removed.
func (r *Report) Count(op Op) (count int64, ran bool) {
	if at := slices.IndexFunc(r.ran, func(t tally) bool { return t.op == op }); at >= 0 {
		return r.ran[at].count, true
	}
	return 0, false
}

// Apply runs an op in etcd's three passes: choose every branch, check the chosen ops, then run
// them. The first two see the store as it was before, so an error leaves it untouched. The report
// holds until the next call.
func (s *Store) Apply(op Op, reads Reads) (Result, *Report, error) {
	spareChanges := s.report.Changes[:0]
	s.report = Report{ran: s.report.ran[:0]}
	a := application{store: s, reads: reads, Report: &s.report}
	if op.Range != nil && op.Range.Revision < 0 {
		latest := *op.Range
		latest.Revision = 0
		op.Range = &latest
	}
	if op.Txn != nil || op.Range != nil {
		a.Compares, a.Branches, a.Reads = map[*Compare]bool{}, map[*Txn]bool{}, map[*Range]Reads{}
	}
	a.choose(op, 0)
	if err := a.check(op); err != nil {
		return Result{}, a.Report, err
	}
	s.uncommitted = spareChanges
	result := a.run(op)
	result.Revision = s.Revision()
	a.Changes = s.commit()
	return result, a.Report, nil
}

type application struct {
	*Report
	store *Store
	reads Reads
}

func (a *application) choose(op Op, depth int) {
	if op.Range != nil && a.reads == DropReads && depth == 1 {
		a.Reads[op.Range] = DropReads
	}
	if op.Txn == nil {
		return
	}
	succeeded := true
	for i := 0; succeeded && i < len(op.Txn.If); i++ {
		compare := &op.Txn.If[i]
		succeeded = a.store.holds(compare)
		a.Compares[compare] = succeeded
	}
	a.Branches[op.Txn] = succeeded
	for _, inner := range op.Txn.Branch(succeeded) {
		a.choose(inner, depth+1)
	}
}

func (s *Store) holds(c *Compare) bool {
	kvs := s.collect(c.Span, s.revision)
	if len(kvs) == 0 {
		// A missing key has zero for every number, and no value at all.
		if c.Field == FieldValue {
			return false
		}
		kvs = []KeyValue{{}}
	}
	wanted := KeyValue{Value: c.Value, Version: c.Number, CreateRevision: c.Number, ModRevision: c.Number, Lease: c.Number}
	return !slices.ContainsFunc(kvs, func(kv KeyValue) bool {
		switch order := compareBy(c.Field, kv, wanted); c.Operator {
		case "=":
			return order != 0
		case "!=":
			return order == 0
		case "<":
			return order >= 0
		default:
			return order <= 0
		}
	})
}

func (a *application) check(op Op) error {
	var err error
	switch {
	case op.Txn != nil:
		for _, inner := range op.Txn.Branch(a.Branches[op.Txn]) {
			if err := a.check(inner); err != nil {
				return err
			}
		}
	case op.Range != nil && a.Reads[op.Range] != DropReads:
		a.Reads[op.Range] = CheckReads
		err = a.store.checkRevision(op.Range.Revision)
	case op.Put != nil && op.Put.Lease != 0 && a.store.leases[op.Put.Lease] == 0:
		err = rpcerr.ErrLeaseNotFound
	case op.Put != nil && (op.Put.IgnoreValue || op.Put.IgnoreLease) && a.store.current(op.Put.Key) == nil:
		err = rpcerr.ErrKeyNotFound
	}
	if err != nil {
		a.Failed = op
	}
	return err
}

func (a *application) run(op Op) Result {
	var result Result
	switch {
	case op.Txn != nil:
		result.Succeeded = a.Branches[op.Txn]
		for _, inner := range op.Txn.Branch(result.Succeeded) {
			result.Results = append(result.Results, a.run(inner))
		}
		return result
	case op.Put != nil:
		result = a.store.put(op.Put)
	case op.Delete != nil:
		result = a.store.delete(op.Delete)
	case a.reads == CheckReads || a.Reads[op.Range] == DropReads:
		return result
	default:
		a.Reads[op.Range] = ExecuteReads
		result = a.store.read(op.Range)
	}
	a.ran = append(a.ran, tally{op, result.Count})
	return result
}

func (s *Store) put(p *Put) Result {
	kv := KeyValue{Key: p.Key, Value: p.Value, Lease: p.Lease, CreateRevision: s.revision + 1, Version: 1}
	result := Result{Revision: s.revision + 1, Count: 1}
	earlier := s.rowsOf(p.Key)
	if before := live(earlier.at(s.Revision())); before != nil {
		kv.CreateRevision, kv.Version = before.CreateRevision, before.Version+1
		if p.IgnoreValue {
			kv.Value = before.Value
		}
		if p.IgnoreLease {
			kv.Lease = before.Lease
		}
		if p.PrevKV {
			result.KVs = []KeyValue{*before}
		}
	}
	s.write(kv, false, earlier)
	return result
}

func (s *Store) delete(d *Delete) Result {
	doomed := s.collect(d.Span, s.Revision())
	for _, kv := range doomed {
		s.erase(kv.Key)
	}
	result := Result{Revision: s.Revision(), Count: int64(len(doomed))}
	if d.PrevKV {
		result.KVs = doomed
	}
	return result
}
