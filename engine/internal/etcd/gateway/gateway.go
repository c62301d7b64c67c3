// Package gateway is etcd's JSON gateway, which serves each method of its API as a POST under /v3/. Like the real
// one it is only a client of its own member: it turns JSON into typed requests, and their replies into JSON.
package gateway

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// Prefix begins the path of every route.
const Prefix = "/v3/"

const (
	// gRPC takes a message that is this much larger than a member's limit on a request.
	grpcOverheadBytes = 512 << 10

	// These two limits are Raftarium's.
	maxStreamRequests = 1000
	maxAnswerBytes    = 32 << 20
)

// Gateway is the gateway of one member.
type Gateway struct {
	// Server ends a request that it cannot serve in time, so the gateway sets no deadline.
	Server client.EtcdServer
	// Version is the member's release, and MaxRequestBytes its --max-request-bytes.
	Version         string
	MaxRequestBytes int
	// HasLeader is for a request that asks to fail at once without one.
	HasLeader bool
	// IsRPC is true where the JSON stands for a gRPC call. It then has today's form in every release, and a stream
	// begins at once and takes more requests as it goes.
	IsRPC bool
}

// exchange is one request while it is served.
type exchange struct {
	Gateway
	caller client.Caller
	header client.HTTPHeader
	// A request has either a body, or a message that needs no decoding.
	body    *decoder
	message any
}

type handler func(*exchange) (client.HTTPResponse, error)

// routes are by their paths, less the prefix.
var routes = map[string]handler{
	"kv/range":       unary((*exchange).rangeKeys),
	"kv/put":         unary((*exchange).put),
	"kv/deleterange": unary((*exchange).deleteRange),
	"kv/txn":         unary((*exchange).txn),
	"kv/compaction":  unary((*exchange).compact),
	"watch":          streaming((*exchange).watch),

	"lease/grant":         unary((*exchange).grant),
	"lease/revoke":        unary((*exchange).revoke),
	"lease/keepalive":     streaming((*exchange).keepAlive),
	"lease/timetolive":    unary((*exchange).timeToLive),
	"lease/leases":        unary((*exchange).leases),
	"kv/lease/revoke":     unary((*exchange).revoke),
	"kv/lease/timetolive": unary((*exchange).timeToLive),
	"kv/lease/leases":     unary((*exchange).leases),

	"cluster/member/list":    unary((*exchange).listMembers),
	"cluster/member/add":     unary((*exchange).addMember),
	"cluster/member/remove":  unary((*exchange).removeMember),
	"cluster/member/update":  unary((*exchange).updateMember),
	"cluster/member/promote": unary((*exchange).promoteMember),

	"maintenance/status":              unary((*exchange).status),
	"maintenance/alarm":               unary((*exchange).alarm),
	"maintenance/defragment":          unary((*exchange).defragment),
	"maintenance/hash":                unary((*exchange).hash),
	"maintenance/hashkv":              unary((*exchange).hashKV),
	"maintenance/transfer-leadership": unary((*exchange).moveLeader),
	"maintenance/snapshot":            refused("snapshots are not modelled over HTTP; use `etcdctl snapshot save`"),
	"maintenance/downgrade":           refused("downgrades are not modelled"),

	"auth/authenticate":  unary((*exchange).authenticate),
	"auth/enable":        managing[empty](auth.Enable),
	"auth/disable":       managing[empty](auth.Disable),
	"auth/status":        managing[empty](auth.Status),
	"auth/user/add":      managing[userAddRequest](auth.AddUser),
	"auth/user/get":      managing[namedUser](auth.GetUser),
	"auth/user/list":     managing[empty](auth.ListUsers),
	"auth/user/delete":   managing[namedUser](auth.DeleteUser),
	"auth/user/changepw": unary((*exchange).changePassword),
	"auth/user/grant":    managing[grantRoleRequest](auth.GrantRole),
	"auth/user/revoke":   managing[revokeRoleRequest](auth.RevokeRole),
	"auth/role/add":      managing[roleAddRequest](auth.AddRole),
	"auth/role/get":      managing[namedRole](auth.GetRole),
	"auth/role/list":     managing[empty](auth.ListRoles),
	"auth/role/delete":   managing[namedRole](auth.DeleteRole),
	"auth/role/grant":    managing[grantPermissionRequest](auth.GrantPermission),
	"auth/role/revoke":   managing[revokePermissionRequest](auth.RevokePermission),

	"lock/lock":         inner((*exchange).lock),
	"lock/unlock":       inner((*exchange).unlock),
	"election/campaign": inner((*exchange).campaign),
	"election/proclaim": inner((*exchange).proclaim),
	"election/leader":   inner((*exchange).leader),
	"election/observe":  streaming((*exchange).observe),
	"election/resign":   inner((*exchange).resign),
}

// rpcRoutes stand for the methods that a release has in gRPC, whether or not its gateway has them.
var rpcRoutes = map[string]handler{
	"kv/rangestream":       streaming((*exchange).rangeStream),
	"maintenance/hashkv":   unary((*exchange).hashKV),
	"maintenance/snapshot": unary((*exchange).snapshot),
}

// missingMethods name, in gRPC's words, the routes of addedIn that an older release lacks there too.
var missingMethods = map[string]string{
	"maintenance/downgrade": "Downgrade for service etcdserverpb.Maintenance",
	"auth/status":           "AuthStatus for service etcdserverpb.Auth",
}

// addedIn has the first release of each route that an older one lacks.
var addedIn = map[string]string{
	"maintenance/hashkv": "3.5.0", "maintenance/downgrade": "3.5.0", "auth/status": "3.4.31",
}

// Serve is a client.HTTPHandler for the paths under Prefix.
func (g Gateway) Serve(caller client.Caller, request client.HTTPRequest) (client.HTTPResponse, error) {
	path := strings.TrimPrefix(request.Path, Prefix)
	serve := routes[path]
	isTooNew := addedIn[path] != "" && g.before(addedIn[path])
	switch {
	case g.IsRPC && rpcRoutes[path] != nil:
		serve = rpcRoutes[path]
	case g.IsRPC && isTooNew:
		return g.errorResponse(rpcerr.Errorf(rpcerr.Unimplemented, "unknown method %s", missingMethods[path])), nil
	case serve == nil || isTooNew:
		return g.routingError(rpcerr.NotFound, client.StatusNotFound), nil
	case request.Method != "POST":
		return g.routingError(rpcerr.Unimplemented, client.StatusMethodNotAllowed), nil
	case request.Header.Get("Upgrade") != "":
		return client.HTTPResponse{}, refusal.Errorf("WebSockets are not modelled")
	}
	token := cmp.Or(request.Header.Get("Grpc-Metadata-Token"), request.Header.Get("Authorization"))
	caller.Credentials = client.Credentials{Token: token, ViaGateway: true}
	e := &exchange{Gateway: g, caller: caller, header: request.Header, message: request.Message}
	if e.message == nil {
		e.body = newDecoder(request.Body, g.isLegacy())
	}
	response, err := serve(e)
	if err != nil && !endsConnection(err) {
		return g.errorResponse(err), nil
	}
	return response, err
}

func (g Gateway) before(release string) bool { return bug.Before(g.Version, release+"-alpha.0") }

// isLegacy is true of the releases that have the first version of the gateway's library. It reads JSON by other
// rules, and gives errors another shape.
func (g Gateway) isLegacy() bool { return g.before("3.6.0") && !g.IsRPC }

func (g Gateway) maxMessageBytes() int { return g.MaxRequestBytes + grpcOverheadBytes }

// endsConnection is true of an error that the client gets in place of a response.
func endsConnection(err error) bool {
	return refusal.Is(err) || errors.Is(err, rpcerr.ErrConnectionLost) || errors.Is(err, rpcerr.ErrConnectionRefused)
}

func refused(why string) handler {
	return func(*exchange) (client.HTTPResponse, error) { return client.HTTPResponse{}, refusal.Errorf("%s", why) }
}

// unary makes the handler of a method that takes one message and gives one. A typed request gets a typed answer.
func unary[Request, Response any](serve func(*exchange, Request) (Response, error)) handler {
	return func(e *exchange) (client.HTTPResponse, error) {
		request, err := readOnly[Request](e)
		if err != nil {
			return client.HTTPResponse{}, err
		}
		if e.lacksLeader() {
			return client.HTTPResponse{}, rpcerr.ErrNoLeader
		}
		response, err := serve(e, request)
		if err != nil {
			return client.HTTPResponse{}, err
		}
		if e.message != nil {
			typed := any(response)
			return client.HTTPResponse{Status: client.StatusOK, Message: typed}, checkAnswerSize(typed)
		}
		body, err := e.encode(response)
		return success(body), err
	}
}

func (e *exchange) needsLeader() bool { return e.header.Get("Grpc-Metadata-Hasleader") == "true" }

// lacksLeader is true of a request that asked to fail at once if the member had no leader, and it had none.
func (e *exchange) lacksLeader() bool { return e.needsLeader() && !e.HasLeader }

// readOnly reads the one message of a request. An empty body is an empty message.
func readOnly[Request any](e *exchange) (request Request, err error) {
	if e.message != nil {
		request = e.message.(Request)
	} else {
		err = e.body.next(&request)
	}
	switch {
	case refusal.Is(err):
		return request, err
	case err != nil && !errors.Is(err, io.EOF):
		return request, rpcerr.Errorf(rpcerr.InvalidArgument, "%v", err)
	}
	if size := protoSize(&request); size > e.maxMessageBytes() {
		const format = "grpc: received message larger than max (%d vs. %d)"
		return request, rpcerr.Errorf(rpcerr.ResourceExhausted, format, size, e.maxMessageBytes())
	}
	return request, nil
}

func success(body string) client.HTTPResponse {
	response := client.Respond(client.StatusOK, client.JSON, body)
	response.Header.Add("Grpc-Metadata-Content-Type", "application/grpc")
	return response
}

// call makes a request of the member. The reply must be of the type that the request names.
func call[Reply any](e *exchange, request client.EtcdRequest) (Reply, error) {
	answer, err := e.Server.Call(e.caller, sim.Forever, request)
	reply, _ := answer.(Reply) // Few errors come with a reply.
	return reply, err
}

// empty is a message with no fields.
type empty struct{}

// ResponseHeader is client.Header, with the numbers in quotes.
type ResponseHeader struct {
	ClusterID uint64 `json:"cluster_id,omitempty,string"`
	MemberID  uint64 `json:"member_id,omitempty,string"`
	Revision  int64  `json:"revision,omitempty,string"`
	RaftTerm  uint64 `json:"raft_term,omitempty,string"`
}

// headed opens most responses, and is the whole of some.
type headed struct {
	Header ResponseHeader `json:"header"`
}

func headedBy(header client.Header) headed { return headed{ResponseHeader(header)} }

// acknowledge is call for a request whose reply is only a header.
func (e *exchange) acknowledge(request client.EtcdRequest) (headed, error) {
	header, err := call[client.Header](e, request)
	return headedBy(header), err
}

func each[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
