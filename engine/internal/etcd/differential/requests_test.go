package differential

import (
	"errors"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// request can be put to either server. Send returns the part of the reply that must be equal.
type request struct {
	kind      string
	arguments any
	// sender is the user whose latest token goes with it, if that user has one.
	sender string
	send   func(server) (client.Header, any, error)
}

// answer has only the revision of the header: IDs and terms differ between any two clusters.
type answer struct {
	Revision int64       `json:",omitempty"`
	Body     any         `json:",omitempty"`
	Error    string      `json:",omitempty"`
	Code     rpcerr.Code `json:",omitempty"`
}

// askOf sends the request. Tokens are those that the server has issued, by user.
func (r request) askOf(s server, tokens map[string]string) answer {
	header, body, err := r.send(s.WithToken(tokens[r.sender]))
	if err != nil {
		status := rpcerr.Of(err)
		return answer{Error: status.Message, Code: status.Code}
	}
	if login, isLogin := body.(issued); isLogin {
		tokens[r.sender] = login.token
	}
	return answer{Revision: header.Revision, Body: body}
}

func do(kind string, op mvcc.Op) request {
	send := func(s server) (client.Header, any, error) { return s.Do(sim.Forever, op) }
	return request{kind: kind, arguments: op, send: send}
}

func compact(revision int64) request {
	return request{kind: "compact", arguments: revision, send: func(s server) (client.Header, any, error) {
		header, err := s.Compact(sim.Forever, revision, true)
		return header, nil, err
	}}
}

func hashKV(revision int64) request {
	return request{kind: "hashkv", arguments: revision, send: func(s server) (client.Header, any, error) {
		hash, err := s.HashKV(sim.Forever, revision)
		header := hash.Header
		hash.Header = client.Header{}
		return header, hash, err
	}}
}

// watch reads up to a revision that must have changed the span, or it would wait for ever.
func watch(w client.Watch, until int64) request {
	return request{kind: "watch", arguments: w, send: func(s server) (client.Header, any, error) {
		var responses []client.WatchResponse
		err := s.Watch(w, func(r client.WatchResponse) bool {
			r.Header = client.Header{Revision: r.Header.Revision}
			responses = append(responses, r)
			return r.CompactRevision == 0 && r.Changes[len(r.Changes)-1].ModRevision < until
		})
		if len(responses) > 0 && responses[len(responses)-1].CompactRevision != 0 {
			err = nil // the response says more than the error
		}
		if err != nil {
			err = errors.New(err.Error()) // On the wire, a watch's refusal is only text.
		}
		return client.Header{}, responses, err
	}}
}

func grant(id, ttl int64) request {
	return request{kind: "grant", arguments: []int64{id, ttl}, send: func(s server) (client.Header, any, error) {
		lease, err := s.Grant(sim.Forever, id, ttl)
		return lease.Header, client.Lease{ID: lease.ID, TTL: lease.TTL}, err
	}}
}

func revoke(id int64) request {
	return request{kind: "revoke", arguments: id, send: func(s server) (client.Header, any, error) {
		header, err := s.Revoke(sim.Forever, id)
		return header, nil, err
	}}
}

// timeToLive keeps only the sign of the time left, and sorts the keys, which etcd takes from a map.
func timeToLive(id int64) request {
	return request{kind: "timetolive", arguments: id, send: func(s server) (client.Header, any, error) {
		lease, err := s.TimeToLive(sim.Forever, id)
		return lease.Header, client.Lease{
			ID: lease.ID, TTL: min(lease.TTL, 1), GrantedTTL: lease.GrantedTTL, Keys: slices.Sorted(slices.Values(lease.Keys)),
		}, err
	}}
}

// leases sorts the IDs, since etcd's order depends on its clock.
func leases() request {
	return request{kind: "leases", send: func(s server) (client.Header, any, error) {
		header, ids, err := s.Leases(sim.Forever)
		return header, slices.Sorted(slices.Values(ids)), err
	}}
}
