package workload

import (
	"errors"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

var errNoAnswer = errors.New("no answer in time")

// request is one operation of a load. Its reads are linearizable.
type request struct {
	operation  Operation
	key, value string
	deadline   time.Duration
}

func (w *Workshop) sendEtcd(task *sim.Task, from Target, r request) error {
	etcd, err := w.DialEtcd(task, from.Name, from.Endpoints)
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

// sendConsul hangs up at the deadline, since Consul's requests have none of their own.
func (w *Workshop) sendConsul(task *sim.Task, from Target, r request) error {
	err := errNoAnswer
	asking := task.Go(func(task *sim.Task) { err = w.askConsul(task, from, r) })
	defer asking.Kill()
	asking.OnDone(task.Wake)
	task.AwaitUntil(r.deadline, asking.Done)
	return err
}

func (w *Workshop) askConsul(task *sim.Task, from Target, r request) error {
	consul, err := w.DialConsul(task, from.Name, from.Endpoints[0], from.Token)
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
		if write.CAS = new(uint64); len(pairs) > 0 {
			write.CAS = &pairs[0].ModifyIndex
		}
	}
	_, err = consul.Write("", write)
	return err
}
