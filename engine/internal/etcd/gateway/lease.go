package gateway

import (
	"errors"
	"io"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

// leaseID is a request about one lease, and an item in a list of them.
type leaseID struct {
	ID int64 `json:"ID,omitempty,string"`
}

type grantRequest struct {
	TTL int64 `json:"TTL"`
	ID  int64 `json:"ID"`
}

type timeToLiveRequest struct {
	ID   int64 `json:"ID"`
	Keys bool  `json:"keys"`
}

type leaseResponse struct {
	headed
	ID         int64        `json:"ID,omitempty,string"`
	TTL        int64        `json:"TTL,omitempty,string"`
	GrantedTTL int64        `json:"grantedTTL,omitempty,string"`
	Keys       []mvcc.Bytes `json:"keys,omitempty"`
}

func newLeaseResponse(lease client.Lease) leaseResponse {
	return leaseResponse{headedBy(lease.Header), lease.ID, lease.TTL, lease.GrantedTTL, lease.Keys}
}

type leasesResponse struct {
	headed
	Leases []leaseID `json:"leases,omitempty"`
}

func (e *exchange) grant(request grantRequest) (leaseResponse, error) {
	lease, err := call[client.Lease](e, client.GrantRequest{ID: request.ID, TTL: request.TTL})
	return newLeaseResponse(lease), err
}

func (e *exchange) revoke(request leaseID) (headed, error) {
	return e.acknowledge(client.RevokeRequest{ID: request.ID})
}

func (e *exchange) timeToLive(request timeToLiveRequest) (leaseResponse, error) {
	lease, err := call[client.Lease](e, client.TimeToLiveRequest{ID: request.ID, Keys: request.Keys})
	return newLeaseResponse(lease), err
}

func (e *exchange) leases(empty) (leasesResponse, error) {
	list, err := call[client.LeaseList](e, client.LeaseListRequest{})
	return leasesResponse{headedBy(list.Header), each(list.IDs, func(id int64) leaseID { return leaseID{id} })}, err
}

// renewing is a keep-alive stream, which renews a lease once for each request and then ends.
type renewing struct {
	*exchange
	requests []leaseID
}

func (e *exchange) keepAlive() (source, error) {
	requests, err := readAll[leaseID](e)
	return &renewing{e, requests}, err
}

func (r *renewing) next() (any, error) {
	if r.lacksLeader() {
		return nil, rpcerr.ErrNoLeader
	}
	if len(r.requests) == 0 {
		return nil, io.EOF
	}
	id := r.requests[0].ID
	r.requests = r.requests[1:]
	reply, err := call[client.KeepAliveReply](r.exchange, client.KeepAliveRequest{ID: id})
	// On the wire, a lease that is gone is one with no TTL.
	if errors.Is(err, rpcerr.ErrLeaseNotFound) {
		err = nil
	}
	return newLeaseResponse(reply.Lease), err
}

func (r *renewing) close() {}
