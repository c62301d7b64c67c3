package httpapi

import (
	"cmp"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

// These are Consul's limits.
const (
	maxTxnBytes = 512 << 10
	maxTxnOps   = 64
)

type txnOps []txnOp

// txnOp is the first of its fields that is set. With none it is skipped.
type txnOp struct {
	KV      *keyOp
	Node    *nodeOp
	Service *serviceOp
	Check   *checkOp
}

type (
	keyVerb     string
	nodeVerb    string
	serviceVerb string
	checkVerb   string
)

type keyOp struct {
	Verb               keyVerb
	Key                string
	Value              []byte
	Flags, Index       uint64
	Session, Namespace string
}

type nodeOp struct {
	Verb nodeVerb
	Node consuldb.Node
}

type serviceOp struct {
	Verb    serviceVerb
	Node    string
	Service agentService
}

type checkOp struct {
	Verb  checkVerb
	Check agentCheck
}

type txnResponse struct {
	Results []txnResult
	Errors  []consuldb.OpError
}

// txnReadResponse answers a transaction that does not write. Consul fills in neither its index nor its level.
type txnReadResponse struct {
	txnResponse
	Index            uint64
	LastContact      time.Duration
	KnownLeader      bool
	ConsistencyLevel string
}

type txnResult struct {
	KV      *consuldb.Pair `json:",omitempty"`
	Node    *consuldb.Node `json:",omitempty"`
	Service *serviceRow    `json:",omitempty"`
	Check   *checkRow      `json:",omitempty"`
}

func (e *exchange) transact() (any, error) {
	ops, err := e.readOps()
	if err != nil {
		return nil, err
	}
	writes := slices.ContainsFunc(ops, consuldb.Op.Writes)
	options := readOptions{Query: e.destination()}
	if !writes {
		if options, err = e.readOptions(); err != nil {
			return nil, err
		}
		options.WaitIndex = 0 // A transaction never blocks.
	}
	reply, err := call[client.Indexed[consuldb.TxnResult]](e, client.TxnRequest{Query: options.Query, Ops: ops})
	if err != nil {
		return nil, err
	}
	response, err := showTxn(reply.Value)
	if response.Errors != nil {
		e.status = client.StatusConflict
	}
	if writes {
		return response, err
	}
	e.setLeaderMeta(reply.Meta)
	return txnReadResponse{
		txnResponse: response, LastContact: reply.Meta.LastContact, KnownLeader: reply.Meta.KnownLeader,
	}, err
}

func (e *exchange) readOps() (ops []consuldb.Op, err error) {
	if len(e.Body) > maxTxnBytes {
		const format = "Request body(%d bytes) too large, max size: %d bytes. " +
			"See https://www.consul.io/docs/agent/options.html#txn_max_req_len."
		return nil, failure(client.StatusTooLarge, format, len(e.Body), maxTxnBytes)
	}
	var body txnOps
	if err := e.decode(&body); err != nil {
		return nil, decodeFailure("Failed to parse body", err)
	}
	if len(body) > maxTxnOps {
		const format = "Transaction contains too many operations (%d > %d)"
		return nil, failure(client.StatusTooLarge, format, len(body), maxTxnOps)
	}
	for _, given := range body {
		op, err := e.convertOp(given)
		if err != nil {
			return nil, err
		}
		if op != (consuldb.Op{}) {
			ops = append(ops, op)
		}
	}
	return ops, nil
}

func (e *exchange) convertOp(given txnOp) (op consuldb.Op, err error) {
	switch {
	case given.KV != nil:
		kv := given.KV
		op.KV = &consuldb.KeyOp{
			Verb: consuldb.Verb(kv.Verb), Key: kv.Key, Value: kv.Value, Flags: kv.Flags, Index: kv.Index, Session: kv.Session,
		}
	case given.Node != nil:
		op.Node = &consuldb.NodeOp{Verb: consuldb.Verb(given.Node.Verb), Node: given.Node.Node}
		op.Node.Node.Datacenter = cmp.Or(op.Node.Node.Datacenter, e.agent.Host().Cluster)
	case given.Service != nil:
		// Consul drops a service's tagged addresses here.
		s := given.Service.Service
		op.Service = &consuldb.ServiceOp{Verb: consuldb.Verb(given.Service.Verb), Node: given.Service.Node}
		op.Service.Service = consuldb.Service{
			ID: s.ID, Service: s.Service, Tags: s.Tags, Address: s.Address, Meta: s.Meta, Port: s.Port,
			Weights: new(consuldb.Weights(s.Weights)), EnableTagOverride: s.EnableTagOverride, ModifyIndex: s.ModifyIndex,
		}
		err = refuseConnect(s.Kind, s.Proxy, s.Connect)
	case given.Check != nil:
		// Consul drops a check's type here.
		c := given.Check.Check
		op.Check = &consuldb.CheckOp{Verb: consuldb.Verb(given.Check.Verb)}
		op.Check.Check = consuldb.Check{
			Node: c.Node, CheckID: c.CheckID, Name: c.Name, Status: c.Status, Notes: c.Notes, Output: c.Output,
			ServiceID: c.ServiceID, ServiceName: c.ServiceName, ServiceTags: c.ServiceTags,
			Definition: c.Definition.stored(), ModifyIndex: c.ModifyIndex,
		}
	}
	return op, err
}

func showTxn(result consuldb.TxnResult) (txnResponse, error) {
	if result.Errors != nil {
		return txnResponse{Errors: result.Errors}, nil
	}
	size := 0
	results := each(result.Results, func(row consuldb.OpResult) txnResult {
		shown := txnResult{KV: row.KV, Node: row.Node}
		switch {
		case row.KV != nil:
			size += sizeOf(*row.KV)
		case row.Service != nil:
			shown.Service = new(showService(*row.Service))
		case row.Check != nil:
			shown.Check = new(showCheck(*row.Check))
		}
		return shown
	})
	if size > maxAnswerBytes {
		return txnResponse{}, errAnswerTooBig
	}
	return txnResponse{Results: results}, nil
}
