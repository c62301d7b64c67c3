package etcdctl

import (
	"errors"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
)

// hintUnreachable says why an endpoint could not be reached. The real program says so only in a line of JSON.
func (in *invocation) hintUnreachable(endpoint string, why error) {
	failed, isConnection := errors.AsType[client.ConnectError](why)
	if !isConnection {
		return
	}
	failure, isTLS := errors.AsType[*pki.Failure](why)
	switch {
	case isTLS && failure.Problem == pki.PlainClient:
		in.Hint("%s serves https. Give --cacert, with --cert and --key if it wants a client's certificate.", endpoint)
	case isTLS && failure.Problem == pki.PlainServer:
		in.Hint("%s serves plain http, and this command spoke TLS to it.", endpoint)
	case isTLS && failure.Problem == pki.NoCertificate:
		in.Hint("%s wants a client's certificate. Give --cert and --key.", endpoint)
	case isTLS && failure.ByServer:
		in.Hint("%s rejected this client's certificate: %v", endpoint, failure)
	case isTLS:
		in.Hint("This client rejected the certificate of %s: %v", endpoint, failure)
	case errors.Is(why, machine.ErrRefused):
		in.Hint("Nothing listens at %s: %s.", endpoint, failed.Detail)
	case errors.Is(why, machine.ErrNoRoute) || errors.Is(why, machine.ErrNoSuchHost):
		in.Hint("No machine is at %s: %s.", endpoint, failed.Detail)
	default:
		in.Hint("%s is open, but %v: %s.", endpoint, failed.Cause, failed.Detail)
	}
}
