package consuldb

import (
	"errors"
	"fmt"
)

// Op is one operation of a transaction. One field is set.
type Op struct {
	KV      *KeyOp     `json:",omitempty"`
	Node    *NodeOp    `json:",omitempty"`
	Service *ServiceOp `json:",omitempty"`
	Check   *CheckOp   `json:",omitempty"`
}

// NodeOp is an operation on a node. Like the next two, it has the index for a check-and-set in its row.
type NodeOp struct {
	Verb Verb
	Node Node
}

// ServiceOp is an operation on a service of a node.
type ServiceOp struct {
	Verb    Verb
	Node    string
	Service Service
}

// CheckOp is an operation on a check.
type CheckOp struct {
	Verb  Verb
	Check Check
}

// Writes reports whether the operation could change the store.
func (op Op) Writes() bool {
	switch {
	case op.KV != nil:
		return op.KV.Verb.Sets() || op.KV.Verb.Deletes()
	case op.Node != nil:
		return op.Node.Verb != Get
	case op.Service != nil:
		return op.Service.Verb != Get
	default:
		return op.Check != nil && op.Check.Verb != Get
	}
}

// TxnResult has either the rows that a transaction's operations gave, or the errors of those that failed.
type TxnResult struct {
	Results []OpResult
	Errors  []OpError
}

// OpResult is one row. An operation that deletes gives none, and GetTree any number.
type OpResult struct {
	KV      *Pair    `json:",omitempty"`
	Node    *Node    `json:",omitempty"`
	Service *Service `json:",omitempty"`
	Check   *Check   `json:",omitempty"`
}

// OpError is why one operation failed.
type OpError struct {
	OpIndex int
	What    string
}

// ReadTxn runs a transaction of which no operation writes.
func (s *Store) ReadTxn(ops []Op) TxnResult { return (&change{tables: &s.tables}).transact(ops) }

// transact goes on after a failure, so that every error is reported. Later operations see the earlier ones' work.
func (c *change) transact(ops []Op) TxnResult {
	all := TxnResult{Results: []OpResult{}}
	for i, op := range ops {
		results, err := c.operate(op)
		if err != nil {
			all.Errors = append(all.Errors, OpError{i, err.Error()})
		}
		all.Results = append(all.Results, results...)
	}
	if all.Errors != nil {
		all.Results = nil
	}
	return all
}

func (c *change) operate(op Op) ([]OpResult, error) {
	var result OpResult
	var err error
	switch {
	case op.KV != nil && op.KV.Verb == GetTree:
		var results []OpResult
		for _, pair := range c.keys.under(op.KV.Key) {
			results = append(results, OpResult{KV: &pair})
		}
		return results, nil
	case op.KV != nil:
		result.KV, err = c.operateOnKey(*op.KV)
		if result.KV != nil && op.KV.Verb != Get {
			result.KV = new(*result.KV)
			result.KV.Value = nil
		}
	case op.Node != nil && op.Node.Node.ID != "" && ValidateUUID(op.Node.Node.ID) != nil:
		id := op.Node.Node.ID
		err = fmt.Errorf("node lookup by ID failed, wrong UUID: %w for '%s'", ValidateUUID(id), id)
	case op.Node != nil:
		result.Node, err = c.nodeAccess(op.Node.Node).operate(op.Node.Verb)
	case op.Service != nil:
		result.Service, err = c.serviceAccess(op.Service.Node, op.Service.Service).operate(op.Service.Verb)
	case op.Check != nil:
		result.Check, err = c.checkAccess(op.Check.Check).operate(op.Check.Verb)
	default:
		err = errors.New("no operation specified")
	}
	if err != nil || result == (OpResult{}) {
		return nil, err
	}
	return []OpResult{result}, nil
}

// refusals word a condition that does not hold, for each verb that has one.
var refusals = map[Verb]string{
	CAS:       "failed to set key %q, index is stale",
	DeleteCAS: "failed to delete key %q, index is stale",
	Lock:      "failed to lock key %q, lock is already held",
	Unlock:    "failed to unlock key %q, lock isn't held, or is held by another session",
}

func (c *change) operateOnKey(op KeyOp) (*Pair, error) {
	pair := c.keys.get(op.Key)
	switch op.Verb {
	case Get:
		if pair == nil {
			return nil, fmt.Errorf("key %q doesn't exist", op.Key)
		}
	case CheckNotExists:
		if pair != nil {
			return nil, fmt.Errorf("key %q exists", op.Key)
		}
	case CheckSession:
		if pair == nil {
			return nil, fmt.Errorf("failed to check session, key %q doesn't exist", op.Key)
		}
		if pair.Session != op.Session {
			const format = "failed session check for key %q, current session %q != %q"
			return nil, fmt.Errorf(format, op.Key, pair.Session, op.Session)
		}
	case CheckIndex:
		if pair == nil {
			return nil, fmt.Errorf("failed to check index, key %q doesn't exist", op.Key)
		}
		if pair.ModifyIndex != op.Index {
			const format = "failed index check for key %q, current modify index %d != %d"
			return nil, fmt.Errorf(format, op.Key, pair.ModifyIndex, op.Index)
		}
	default:
		written, done, err := c.writeKey(op)
		if !done && err == nil {
			err = fmt.Errorf(refusals[op.Verb], op.Key)
		}
		return written, err
	}
	return pair, nil
}

// rowAccess is how an operation reaches one row of the catalog.
type rowAccess[Row any] struct {
	// kind and name are as errors give them.
	kind, name string
	get        func() *Row
	set        func() error
	delete     func()
	// stored is the row's ModifyIndex, or 0 if there is no row. A check-and-set compares it with expected.
	stored, expected uint64
}

func (a rowAccess[Row]) operate(verb Verb) (*Row, error) {
	switch {
	case verb == Get && a.get() == nil:
		return nil, fmt.Errorf("%s doesn't exist", a.name)
	case verb == Get:
		return a.get(), nil
	case verb == CAS && a.stored != a.expected:
		return nil, fmt.Errorf("failed to set %s, index is stale", a.name)
	case verb == Set || verb == CAS:
		// Consul loses the error of a check-and-set, and of any write of a service. It gives the row as it was.
		if err := a.set(); err != nil && verb == Set && a.kind != "Service" {
			return nil, err
		}
		return a.get(), nil
	case verb == DeleteCAS && (a.stored == 0 || a.stored != a.expected):
		return nil, fmt.Errorf("failed to delete %s, index is stale", a.name)
	case verb == Delete || verb == DeleteCAS:
		a.delete()
		return nil, nil
	default:
		return nil, fmt.Errorf("unknown %s verb %q", a.kind, verb)
	}
}

func (c *change) nodeAccess(node Node) rowAccess[Node] {
	access := rowAccess[Node]{
		kind: "Node", name: fmt.Sprintf("node %q", node.Node), expected: node.ModifyIndex,
		get: func() *Node {
			if node.ID != "" {
				return c.nodesByID.get(foldedID(node.ID))
			}
			return c.nodes.get(foldedID(node.Node))
		},
		set:    func() error { return c.setNode(node) },
		delete: func() { c.deleteNode(node.Node) },
	}
	if stored := c.nodes.get(foldedID(node.Node)); stored != nil {
		access.stored = stored.ModifyIndex
	}
	return access
}

func (c *change) serviceAccess(node string, service Service) rowAccess[Service] {
	access := rowAccess[Service]{
		kind: "Service", name: fmt.Sprintf("service %q on node %q", service.ID, node), expected: service.ModifyIndex,
		get:    func() *Service { return c.services.get(foldedID(node, service.ID)) },
		set:    func() error { return c.setService(node, service) },
		delete: func() { c.deleteService(node, service.ID) },
	}
	if stored := access.get(); stored != nil {
		access.stored = stored.ModifyIndex
	}
	return access
}

func (c *change) checkAccess(check Check) rowAccess[Check] {
	access := rowAccess[Check]{
		kind: "Check", name: fmt.Sprintf("check %q on node %q", check.CheckID, check.Node), expected: check.ModifyIndex,
		get:    func() *Check { return c.checks.get(foldedID(check.Node, check.CheckID)) },
		set:    func() error { return c.setCheck(check) },
		delete: func() { c.deleteCheck(check.Node, check.CheckID) },
	}
	if stored := access.get(); stored != nil {
		access.stored = stored.ModifyIndex
	}
	return access
}
