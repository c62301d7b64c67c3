package etcd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/gateway"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// This file says what each of a member's ports serves over HTTP.

// AcceptHTTP makes a listener a client.HTTPPort.
func (b *listener) AcceptHTTP(from *machine.Machine, host string, tls *pki.Client) (client.HTTPHandler, error) {
	if why := b.silence(); why != "" {
		return nil, client.ConnectError{Cause: client.ErrNotServing, Detail: why}
	}
	c, err := b.accept(from, host, tls)
	if err != nil {
		b.logRejection(err)
		return nil, client.ConnectError{Cause: err}
	}
	s := b.launch.server
	if others := s.options.ListenClientHTTP; b.service == servesClients && len(others) > 0 {
		detail := s.node.Name + " serves only gRPC there, and HTTP at " + others.String()
		return nil, client.ConnectError{Cause: client.ErrWrongPort, Detail: detail}
	}
	return func(caller client.Caller, request client.HTTPRequest) (client.HTTPResponse, error) {
		return httpExchange{s, c, caller, request}.serve()
	}, nil
}

// httpExchange is one HTTP request at one life of a member.
type httpExchange struct {
	server     *server
	connection connection
	caller     client.Caller
	client.HTTPRequest
}

func (e httpExchange) serve() (client.HTTPResponse, error) {
	switch service := e.connection.service; {
	case service == servesClients || service == servesClientHTTP:
		return e.serveClient()
	case !isClean(e.Path):
		return e.redirect(client.CleanPath(e.Path)), nil
	case service == servesPeers:
		return e.servePeer()
	default:
		return e.serveMonitor()
	}
}

func (e httpExchange) serveClient() (client.HTTPResponse, error) {
	if rest, isOld := strings.CutPrefix(e.Path, "/v3beta/"); isOld {
		e.Path = gateway.Prefix + rest
	}
	// The gateway cannot pass on a client's certificate, so etcd turns away one that would have named a user.
	if s := e.server; s.auth.Enabled && s.options.ClientTLS.CertAuth && s.options.Gateway &&
		e.connection.commonName != "" && strings.HasPrefix(e.Path, gateway.Prefix) {
		const why = "CommonName of client sending a request against gateway will be ignored and not used as expected"
		return client.RespondText(client.StatusBadRequest, why), nil
	}
	response, err := e.routeClient()
	response.Header.Add("Access-Control-Allow-Headers", "accept, content-type, authorization")
	response.Header.Add("Access-Control-Allow-Methods", "POST, GET, OPTIONS, PUT, DELETE")
	response.Header.Add("Access-Control-Allow-Origin", "*")
	return response, err
}

func (e httpExchange) routeClient() (client.HTTPResponse, error) {
	s := e.server
	switch {
	case e.Method == "OPTIONS":
		return client.HTTPResponse{Status: client.StatusOK}, nil
	case !isClean(e.Path):
		return e.redirect(client.CleanPath(e.Path)), nil
	case s.options.Gateway && e.Path+"/" == gateway.Prefix:
		return e.redirect(gateway.Prefix), nil
	case s.options.Gateway && strings.HasPrefix(e.Path, gateway.Prefix):
		return s.gateway().Serve(e.caller, e.HTTPRequest)
	case e.Path == "/version":
		return e.get(s.versionPage)
	case strings.HasPrefix(e.Path, "/debug/") || e.Path == "/config/local/log":
		return e.refuse()
	default:
		return e.serveMonitor()
	}
}

func (s *server) gateway() gateway.Gateway {
	return gateway.Gateway{
		Server: port{seat: s.launch.seat, owner: s}, Version: s.node.Version,
		MaxRequestBytes: int(min(s.options.MaxRequestBytes, 1<<30)), HasLeader: s.leader != nil,
	}
}

// serveMonitor serves what the ports for metrics have, which those for clients have too.
func (e httpExchange) serveMonitor() (client.HTTPResponse, error) {
	if e.Path == "/metrics" {
		return e.ask(e.server.metricsPage)
	}
	if probe := e.server.findProbe(e.Path, e.Query); probe != nil {
		return e.get(probe)
	}
	return notFound(), nil
}

func (e httpExchange) servePeer() (client.HTTPResponse, error) {
	first, _, _ := strings.Cut(e.Path[1:], "/")
	switch {
	case e.Path == "/version":
		return e.get(e.server.versionPage)
	case e.Path == "/members":
		return e.get(e.server.membersPage)
	case slices.Contains([]string{"raft", "members", "leases", "downgrade"}, first):
		return e.refuse()
	default:
		return notFound(), nil
	}
}

func notFound() client.HTTPResponse {
	return client.RespondText(client.StatusNotFound, "404 page not found")
}

func (e httpExchange) refuse() (client.HTTPResponse, error) {
	return client.HTTPResponse{}, refusal.Errorf("etcd's %s is not modelled", e.Path)
}

// page makes a response in the member's process, now or later.
type page func(call *member.Call, respond func(client.HTTPResponse))

// ask sends the request to the member, and blocks until its page is ready.
func (e httpExchange) ask(serve page) (client.HTTPResponse, error) {
	info := member.RequestInfo{Intent: member.Read, Label: e.Method + " " + e.Path}
	info.Result = func(answer any) string { return fmt.Sprint("HTTP ", answer.(client.HTTPResponse).Status) }
	answer, err := e.server.node.Call(callerOf(e.caller), info, sim.Forever, func(call *member.Call) {
		serve(call, func(response client.HTTPResponse) { call.Answer(response, nil) })
	})
	if err != nil {
		return client.HTTPResponse{}, rpcerr.ErrConnectionLost
	}
	return answer.(client.HTTPResponse), nil
}

// get is ask for a page that takes no other method.
func (e httpExchange) get(serve page) (client.HTTPResponse, error) {
	if e.Method == "GET" {
		return e.ask(serve)
	}
	response := client.RespondText(client.StatusMethodNotAllowed, "Method Not Allowed")
	response.Header.Add("Allow", "GET")
	return response, nil
}

func isClean(text string) bool { return text == client.CleanPath(text) }

func (e httpExchange) redirect(to string) client.HTTPResponse {
	// The status depends on the Go that etcd was built with.
	if seriesOf(e.server.node.Version) < "3.7" {
		return e.Redirect(client.StatusMovedPermanently, to)
	}
	return e.Redirect(client.StatusTemporaryRedirect, to)
}

func jsonText(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (s *server) versionPage(_ *member.Call, respond func(client.HTTPResponse)) {
	versions := struct {
		Server  string `json:"etcdserver"`
		Cluster string `json:"etcdcluster"`
		Storage string `json:"storage,omitempty"`
	}{Server: s.node.Version, Cluster: cmp.Or(s.clusterVersion, "not_decided")}
	if seriesOf(s.node.Version) >= "3.6" {
		versions.Storage = cmp.Or(s.clusterVersion, "unknown")
	}
	respond(client.Respond(client.StatusOK, client.JSON, jsonText(versions)))
}

// membersPage is what a member that joins asks of its peers.
func (s *server) membersPage(_ *member.Call, respond func(client.HTTPResponse)) {
	type listed struct {
		ID         uint64   `json:"id"`
		PeerURLs   []string `json:"peerURLs"`
		IsLearner  bool     `json:"isLearner,omitempty"`
		Name       string   `json:"name,omitempty"`
		ClientURLs []string `json:"clientURLs,omitempty"`
	}
	list := []listed{}
	for _, m := range s.members {
		list = append(list, listed{m.ID, m.PeerURLs, m.IsLearner, m.Name, m.ClientURLs})
	}
	response := client.Respond(client.StatusOK, client.JSON, jsonText(list)+"\n")
	response.Header.Add("X-Etcd-Cluster-Id", hexID(s.clusterID).String())
	respond(response)
}

// endInTime answers a call that waits for a leader once the member's timeout has passed, as etcd does. A client
// library would ask again, which comes to the same as waiting on. So only the gateway's calls need this.
func (s *server) endInTime(call *member.Call, request client.EtcdRequest) {
	if _, takesLong := request.(client.DefragmentRequest); takesLong || !call.Open() {
		return
	}
	timer := s.node.After(s.timeout(), func() {
		if s.isSweepingFor(call) {
			return
		}
		err := errTimeout
		switch request.(type) {
		case client.KeepAliveRequest, client.TimeToLiveRequest:
			if s.leader == nil {
				err = rpcerr.ErrNoLeader
			}
		default:
			if slices.ContainsFunc(s.held, func(p heldProposal) bool { return p.call == call }) {
				err = rpcerr.ErrDeadline
			}
		}
		call.Answer(nil, err)
	})
	call.WhenDone(timer.Cancel)
}
