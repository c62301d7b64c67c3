package etcdctl

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/mvcc"
)

const rangeDeleteGrace = 2 * time.Second

// opBuilder turns the arguments of put, get or del into an op, alone or in a transaction.
type opBuilder func(in *invocation, args []string) (mvcc.Op, error)

// single is the action that sends one op and prints its result.
func single(build opBuilder, vet func(in *invocation) (valueOnly bool, err error)) action {
	return func(in *invocation, args []string) error {
		op, err := build(in, args)
		if err != nil {
			return err
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		header, result, err := etcd.Do(in.deadline(), op)
		valueOnly := false
		if err == nil && vet != nil {
			valueOnly, err = vet(in)
		}
		if err != nil {
			return err
		}
		return in.printResult(answer{header, op, result}, valueOnly)
	}
}

func definePut(flags *pflag.FlagSet) action    { return single(putBuilder(flags), nil) }
func defineDelete(flags *pflag.FlagSet) action { return single(deleteBuilder(flags), nil) }

func defineGet(flags *pflag.FlagSet) action {
	return single(getBuilder(flags), func(in *invocation) (bool, error) {
		// getBuilder has declared both.
		countOnly, _ := flags.GetBool("count-only")
		valueOnly, _ := flags.GetBool("print-value-only")
		if countOnly && in.format != "fields" {
			return false, fail(statusBadArguments, "--count-only is only for `--write-out=fields`")
		}
		if valueOnly && in.format != "simple" {
			return false, fail(statusBadArguments, "print-value-only is only for `--write-out=simple`")
		}
		return valueOnly, nil
	})
}

func putBuilder(flags *pflag.FlagSet) opBuilder {
	put := &mvcc.Put{}
	lease := flags.String("lease", "0", "attach the key to this lease, in hexadecimal")
	flags.BoolVar(&put.PrevKV, "prev-kv", false, "print what the key held before")
	flags.BoolVar(&put.IgnoreValue, "ignore-value", false, "keep the key's value")
	flags.BoolVar(&put.IgnoreLease, "ignore-lease", false, "keep the key's lease")
	return func(in *invocation, args []string) (mvcc.Op, error) {
		missing := fail(statusBadArguments, "put command needs 1 argument and input from stdin or 2 arguments")
		switch {
		case len(args) == 0:
			return mvcc.Op{}, missing
		case put.IgnoreValue && len(args) > 1:
			return mvcc.Op{}, fail(statusBadArguments, "put command needs only 1 argument when 'ignore-value' is set")
		case len(args) > 1:
			put.Value = mvcc.Bytes(args[1])
		case !put.IgnoreValue:
			put.Value = mvcc.Bytes(in.ReadAll())
			if put.Value == "" {
				return mvcc.Op{}, missing
			}
		}
		var err error
		put.Lease, err = strconv.ParseInt(*lease, 16, 64)
		if err != nil {
			return mvcc.Op{}, fail(statusBadArguments, "bad lease ID (%v), expecting ID in Hex", err)
		}
		put.Key = mvcc.Bytes(args[0])
		return mvcc.Op{Put: put}, nil
	}
}

// spanFlags are the ways to widen a key into a range.
type spanFlags struct{ prefix, fromKey bool }

func (s *spanFlags) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&s.prefix, "prefix", false, "take every key that starts with KEY")
	flags.BoolVar(&s.fromKey, "from-key", false, "take every key from KEY on")
}

func (s *spanFlags) span(args []string) (mvcc.Span, error) {
	key := mvcc.Bytes(args[0])
	switch {
	case s.prefix && s.fromKey:
		return mvcc.Span{}, fail(statusBadArguments, "`--prefix` and `--from-key` cannot be set at the same time, choose one")
	case len(args) > 1 && (s.prefix || s.fromKey):
		return mvcc.Span{}, fail(statusBadArguments, "too many arguments, only accept one argument when `--prefix` or `--from-key` is set")
	case len(args) > 1:
		return mvcc.Span{Key: key, End: mvcc.Bytes(args[1])}, nil
	case s.prefix || s.fromKey && key == "":
		return mvcc.Prefix(key), nil
	case s.fromKey:
		return mvcc.Span{Key: key, End: mvcc.Unbounded}, nil
	default:
		return mvcc.Span{Key: key}, nil
	}
}

func deleteBuilder(flags *pflag.FlagSet) opBuilder {
	var widen spanFlags
	widen.declare(flags)
	prevKV := flags.Bool("prev-kv", false, "print what was deleted")
	meant := flags.Bool("range", false, "delete up to RANGE_END without a warning")
	return func(in *invocation, args []string) (mvcc.Op, error) {
		if len(args) == 0 || len(args) > 2 {
			return mvcc.Op{}, fail(statusBadArguments, "del command needs one argument as key and an optional argument as range_end")
		}
		span, err := widen.span(args)
		if err == nil && len(args) == 2 && !*meant {
			in.warnOfRangeDelete(args[0], args[1])
		}
		return mvcc.Op{Delete: &mvcc.Delete{Span: span, PrevKV: *prevKV}}, err
	}
}

func getBuilder(flags *pflag.FlagSet) opBuilder {
	r := &mvcc.Range{}
	var widen spanFlags
	widen.declare(flags)
	consistency := declareConsistency(flags)
	order := flags.String("order", "", "ASCEND or DESCEND")
	sortBy := flags.String("sort-by", "", "KEY, VALUE, VERSION, CREATE or MODIFY")
	flags.Int64Var(&r.Limit, "limit", 0, "print at most this many keys")
	flags.Int64Var(&r.Revision, "rev", 0, "read as of this revision")
	flags.BoolVar(&r.KeysOnly, "keys-only", false, "leave out the values")
	flags.BoolVar(&r.CountOnly, "count-only", false, "only count the keys; needs -w fields")
	flags.Bool("print-value-only", false, "leave out the keys")
	flags.Int64Var(&r.MinCreate, "min-create-rev", 0, "only keys created at or after this revision")
	flags.Int64Var(&r.MaxCreate, "max-create-rev", 0, "only keys created at or before this revision")
	flags.Int64Var(&r.MinMod, "min-mod-rev", 0, "only keys changed at or after this revision")
	flags.Int64Var(&r.MaxMod, "max-mod-rev", 0, "only keys changed at or before this revision")
	flags.BoolVar(&r.Stream, "stream", false, "have the answer sent in parts; needs etcd 3.7, and no other order or revision filter")
	return func(_ *invocation, args []string) (op mvcc.Op, err error) {
		if len(args) == 0 {
			return op, fail(statusBadArguments, "get command needs one argument as key and an optional argument as range_end")
		}
		r.Span, err = widen.span(args)
		if err != nil {
			return op, err
		}
		if r.KeysOnly && r.CountOnly {
			return op, fail(statusBadArguments, "`--keys-only` and `--count-only` cannot be set at the same time, choose one")
		}
		r.Serializable, err = consistency()
		if err != nil {
			return op, err
		}
		if err := setOrder(r, *order, *sortBy); err != nil {
			return op, err
		}
		return mvcc.Op{Range: r}, vetRevisions(r)
	}
}

func declareConsistency(flags *pflag.FlagSet) func() (serializable bool, err error) {
	level := flags.String("consistency", "l", "l to ask the leader first, or s to answer from the member's own data")
	return func() (bool, error) {
		if *level != "l" && *level != "s" {
			return false, fail(statusBadFeature, "unknown consistency flag %q", *level)
		}
		return *level == "s", nil
	}
}

func setOrder(r *mvcc.Range, order, sortBy string) error {
	var known bool
	orders := map[string]mvcc.Order{"": mvcc.Unordered, "ASCEND": mvcc.Ascending, "DESCEND": mvcc.Descending}
	r.Order, known = orders[strings.ToUpper(order)]
	if !known {
		return fail(statusBadFeature, "bad sort order %s", order)
	}
	fields := map[string]mvcc.Field{
		"": mvcc.FieldKey, "KEY": mvcc.FieldKey, "VALUE": mvcc.FieldValue,
		"VERSION": mvcc.FieldVersion, "CREATE": mvcc.FieldCreate, "MODIFY": mvcc.FieldMod,
	}
	r.SortBy, known = fields[strings.ToUpper(sortBy)]
	if !known {
		return fail(statusBadFeature, "bad sort target %s", sortBy)
	}
	return nil
}

func vetRevisions(r *mvcc.Range) error {
	for _, revision := range []*int64{&r.Revision, &r.MinCreate, &r.MaxCreate, &r.MinMod, &r.MaxMod} {
		*revision = max(*revision, 0)
	}
	if r.MaxCreate > 0 && r.MinCreate > r.MaxCreate {
		return fail(statusBadFeature, "getMinCreateRev(=%d) > getMaxCreateRev(=%d)", r.MinCreate, r.MaxCreate)
	}
	if r.MaxMod > 0 && r.MinMod > r.MaxMod {
		return fail(statusBadFeature, "getMinModRev(=%d) > getMaxModRev(=%d)", r.MinMod, r.MaxMod)
	}
	return nil
}

func defineCompaction(flags *pflag.FlagSet) action {
	physical := flags.Bool("physical", false, "wait until the member has removed the old rows")
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusBadArguments, "compaction command needs 1 argument")
		}
		revision, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return err
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		if _, err := etcd.Compact(in.deadline(), revision, *physical); err != nil {
			return err
		}
		in.Printf("compacted revision %d\n", revision)
		return nil
	}
}
