package workload

import (
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

// request is one operation of a load. Its reads are linearizable.
type request struct {
	operation  Operation
	key, value string
	deadline   time.Duration
}

func (e *Environment) sendEtcd(task *sim.Task, from Target, r request) error {
	etcd, err := e.DialEtcd(task, from.Name, from.etcdConfig())
	if err != nil {
		return err
	}
	span := mvcc.Span{Key: mvcc.Bytes(r.key)}
	op := mvcc.Op{Put: &mvcc.Put{Key: span.Key, Value: mvcc.Bytes(r.value)}}
	switch r.operation {
	case Delete:
		op = mvcc.Op{Delete: &mvcc.Delete{Span: span}}
	case Get, Swap:
		_, read, err := etcd.Do(r.deadline, mvcc.Op{Range: &mvcc.Range{Span: span}})
		if err != nil || r.operation == Get {
			return err
		}
		unchanged := mvcc.Compare{Span: span, Field: mvcc.FieldCreate, Operator: "="}
		if len(read.KVs) > 0 {
			unchanged.Field, unchanged.Value = mvcc.FieldValue, read.KVs[0].Value
		}
		op = mvcc.Op{Txn: &mvcc.Txn{If: []mvcc.Compare{unchanged}, Then: []mvcc.Op{op}}}
	}
	_, _, err = etcd.Do(r.deadline, op)
	return err
}

func (e *Environment) sendConsul(task *sim.Task, from Target, r request) error {
	return client.WithDeadline(task, r.deadline, func(task *sim.Task) error { return e.askConsul(task, from, r) })
}

func (e *Environment) askConsul(task *sim.Task, from Target, r request) error {
	consul, err := e.DialConsul(task, from.Name, from.Endpoints[0], from.Token)
	if err != nil {
		return err
	}
	write := client.Write{Key: r.key, Value: []byte(r.value)}
	switch r.operation {
	case Delete:
		write = client.Write{Key: r.key, Delete: true}
	case Get, Swap:
		pairs, _, err := consul.Get(client.Query{Consistent: true}, r.key)
		if err != nil || r.operation == Get {
			return err
		}
		write.CAS = new(uint64)
		if len(pairs) > 0 {
			write.CAS = &pairs[0].ModifyIndex
		}
	}
	_, err = consul.Write("", write)
	return err
}
