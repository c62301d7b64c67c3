package differential

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

// gateway is a real etcd behind its JSON gateway. It ignores deadlines, which are simulated times.
type gateway struct {
	url   string
	http  *http.Client
	token string
}

// stream passes each message of a reply to visit, until that returns false.
func (g gateway) stream(path string, body object, visit func(reply) bool) error {
	post, err := http.NewRequest(http.MethodPost, g.url+"/v3/"+path, strings.NewReader(show(body)))
	if err != nil {
		return err
	}
	if g.token != "" {
		post.Header.Set("Authorization", g.token)
	}
	response, err := g.http.Do(post)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for messages := json.NewDecoder(response.Body); ; {
		var r reply
		if err := messages.Decode(&r); err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return rpcerr.Error{Code: r.Code, Message: cmp.Or(r.Message, response.Status), Named: true}
		}
		if !visit(r) {
			return nil
		}
	}
}

func (g gateway) call(path string, body object) (only reply, err error) {
	err = g.stream(path, body, func(r reply) bool {
		only = r
		return false
	})
	return only, err
}

func (g gateway) Do(_ time.Duration, op mvcc.Op) (client.Header, mvcc.Result, error) {
	name, body := encodeOp(op)
	r, err := g.call("kv/"+strings.ReplaceAll(name, "_", ""), body)
	return r.header(), r.result(op.Put != nil), err
}

func (g gateway) Compact(_ time.Duration, revision int64, physical bool) (client.Header, error) {
	r, err := g.call("kv/compaction", object{"revision": revision, "physical": physical})
	return r.header(), err
}

func (g gateway) HashKV(_ time.Duration, revision int64) (client.HashKV, error) {
	r, err := g.call("maintenance/hashkv", object{"revision": revision})
	return client.HashKV{Header: r.header(), Hash: r.Hash, CompactRevision: r.CompactRevision, HashRevision: r.HashRevision}, err
}

func (g gateway) Watch(w client.Watch, visit func(client.WatchResponse) bool) error {
	create := object{"key": w.Key, "range_end": w.End, "start_revision": w.Revision, "prev_kv": true}
	var ended error
	err := g.stream("watch", object{"create_request": create}, func(message reply) bool {
		r := message.Result
		if r != nil && r.CancelReason != "" {
			ended = errors.New(r.CancelReason)
			return false
		}
		if r == nil || r.Canceled && r.CompactRevision == 0 {
			ended = errors.New("the watch ended: " + show(message))
			return false
		}
		return r.Created || visit(client.WatchResponse{
			Header: r.header(), Changes: r.changes(), Canceled: r.Canceled, CompactRevision: r.CompactRevision,
		})
	})
	return errors.Join(err, ended)
}

func (g gateway) Grant(_ time.Duration, id, ttl int64) (client.Lease, error) {
	r, err := g.call("lease/grant", object{"ID": id, "TTL": ttl})
	return r.lease(), err
}

func (g gateway) Revoke(_ time.Duration, id int64) (client.Header, error) {
	r, err := g.call("lease/revoke", object{"ID": id})
	return r.header(), err
}

func (g gateway) TimeToLive(_ time.Duration, id int64) (client.Lease, error) {
	r, err := g.call("lease/timetolive", object{"ID": id, "keys": true})
	return r.lease(), err
}

func (g gateway) Leases(time.Duration) (_ client.Header, ids []int64, _ error) {
	r, err := g.call("lease/leases", object{})
	for _, lease := range r.Leases {
		ids = append(ids, lease.ID)
	}
	return r.header(), ids, err
}
