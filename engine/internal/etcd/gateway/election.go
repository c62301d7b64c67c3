package gateway

import (
	"errors"
	"io"

	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

// The texts are etcd's.
var (
	errNoLeaderKey = errors.New(`"leader" field must be provided`)
	errNotLeader   = errors.New("election: not leader")
	errNoLeader    = errors.New("election: no leader")
)

type (
	campaignRequest struct {
		Name  mvcc.Bytes `json:"name"`
		Lease int64      `json:"lease"`
		Value mvcc.Bytes `json:"value"`
	}
	campaignResponse struct {
		headed
		Leader place `json:"leader"`
	}
	proclaimRequest struct {
		Leader *place     `json:"leader"`
		Value  mvcc.Bytes `json:"value"`
	}
	resignRequest struct {
		Leader *place `json:"leader"`
	}
	leaderRequest struct {
		Name mvcc.Bytes `json:"name"`
	}
	leaderResponse struct {
		headed
		KV KeyValue `json:"kv"`
	}
)

func (e *exchange) campaign(request campaignRequest) (campaignResponse, error) {
	own, reply, err := e.join(request.Name, request.Value, request.Lease)
	if err == nil && !reply.Result.Succeeded && reply.Result.Results[0].KVs[0].Value != request.Value {
		_, err = e.proclaim(proclaimRequest{&own, request.Value})
	}
	if err == nil {
		err = e.awaitTurn(own)
	}
	return campaignResponse{headedBy(reply.Header), own}, err
}

// resume completes the place that a request names.
func (e *exchange) resume(leader *place) (err error) {
	if leader == nil {
		return errNoLeaderKey
	}
	leader.Lease, err = e.session(leader.Lease)
	return err
}

func (e *exchange) proclaim(request proclaimRequest) (headed, error) {
	own := request.Leader
	if err := e.resume(own); err != nil {
		return headed{}, err
	}
	reply, err := e.do(mvcc.Op{Txn: &mvcc.Txn{If: own.isHeld(), Then: []mvcc.Op{own.put(request.Value)}}})
	if err == nil && !reply.Result.Succeeded {
		err = errNotLeader
	}
	return headedBy(reply.Header), err
}

func (e *exchange) resign(request resignRequest) (headed, error) {
	own := request.Leader
	if err := e.resume(own); err != nil {
		return headed{}, err
	}
	reply, err := e.do(mvcc.Op{Txn: &mvcc.Txn{If: own.isHeld(), Then: []mvcc.Op{deleteKey(own.Key)}}})
	return headedBy(reply.Header), err
}

func (e *exchange) leader(request leaderRequest) (leaderResponse, error) {
	reply, err := e.do(readFirst(request.Name))
	response := leaderResponse{headed: headedBy(reply.Header)}
	switch {
	case err != nil:
		return response, err
	case len(reply.Result.KVs) == 0:
		return response, errNoLeader
	}
	response.KV = KeyValue(reply.Result.KVs[0])
	return response, nil
}

// observing is a stream of each leader of an election, and of each value that it proclaims.
type observing struct {
	*exchange
	request leaderRequest
	// changes follows the leader's key. It is nil while no leader is known.
	changes *follower
}

func (e *exchange) observe() (source, error) {
	o := &observing{exchange: e}
	var err error
	o.request, err = readOnly[leaderRequest](e)
	return o, err
}

func (o *observing) next() (any, error) {
	if o.lacksLeader() {
		return nil, rpcerr.ErrNoLeader
	}
	response, err := o.nextProclamation()
	// Unless the member has lost its leader, etcd ends the stream without saying why.
	if err != nil && !endsConnection(err) && (!o.needsLeader() || !errors.Is(err, rpcerr.ErrNoLeader)) {
		err = io.EOF
	}
	return response, err
}

func (o *observing) nextProclamation() (leaderResponse, error) {
	if o.changes != nil {
		change, err := o.changes.next()
		if err != nil || !change.Deleted {
			return leaderResponse{headedBy(o.changes.latest.Header), KeyValue(change.KeyValue)}, err
		}
		o.close()
	}
	response, err := o.leader(o.request)
	if errors.Is(err, errNoLeader) {
		response, err = o.awaitCandidate(response.Header.Revision)
	}
	if err == nil {
		o.changes, err = o.follow(mvcc.Span{Key: response.KV.Key}, response.Header.Revision+1)
	}
	return response, err
}

func (o *observing) awaitCandidate(from int64) (leaderResponse, error) {
	changes, err := o.follow(queueOf(o.request.Name), from)
	if err != nil {
		return leaderResponse{}, err
	}
	defer changes.stream.Close()
	for {
		if change, err := changes.next(); err != nil || !change.Deleted {
			header := changes.latest.Header
			header.Revision = change.ModRevision
			return leaderResponse{headedBy(header), KeyValue(change.KeyValue)}, err
		}
	}
}

func (o *observing) close() {
	if o.changes != nil {
		o.changes.stream.Close()
		o.changes = nil
	}
}
