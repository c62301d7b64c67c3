package gateway

import (
	"errors"

	"raftarium/engine/internal/mvcc"
)

var errSessionExpired = errors.New("mutex: session is expired")

type lockRequest struct {
	Name  mvcc.Bytes `json:"name"`
	Lease int64      `json:"lease"`
}

type lockResponse struct {
	headed
	Key mvcc.Bytes `json:"key"`
}

type unlockRequest struct {
	Key mvcc.Bytes `json:"key"`
}

func (e *exchange) lock(request lockRequest) (lockResponse, error) {
	own, reply, err := e.join(request.Name, "", request.Lease, readFirst(request.Name))
	if err != nil {
		return lockResponse{}, err
	}
	if first := reply.Result.Results[1].KVs; len(first) == 0 || first[0].CreateRevision == own.Created {
		return lockResponse{headedBy(reply.Header), own.Key}, nil
	}
	if err := e.awaitTurn(own); err != nil {
		return lockResponse{}, err
	}
	// The wait only shows that no older key is left. The contender's own key may have gone too.
	reply, err = e.do(readKey(own.Key))
	if err == nil && len(reply.Result.KVs) == 0 && e.Server.RechecksLocks() {
		err = errSessionExpired
	}
	return lockResponse{headedBy(reply.Header), own.Key}, err
}

func (e *exchange) unlock(request unlockRequest) (headed, error) {
	reply, err := e.do(deleteKey(request.Key))
	return headedBy(reply.Header), err
}
