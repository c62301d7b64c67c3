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
	hint := in.HintAtAddress
	switch {
	case isTLS && failure.Problem == pki.PlainClient:
		hint("%s serves https. Give --cacert, with --cert and --key if it wants a client's certificate.", endpoint)
	case isTLS && failure.Problem == pki.PlainServer:
		hint("%s serves plain http, and this command spoke TLS to it.", endpoint)
	case isTLS && failure.Problem == pki.NoCertificate:
		hint("%s wants a client's certificate. Give --cert and --key.", endpoint)
	case isTLS && failure.ByServer:
		hint("%s rejected this client's certificate: %v", endpoint, failure)
	case isTLS:
		hint("This client rejected the certificate of %s: %v", endpoint, failure)
	case errors.Is(why, machine.ErrRefused):
		hint("Nothing listens at %s: %s.", endpoint, failed.Detail)
	case errors.Is(why, machine.ErrNoRoute) || errors.Is(why, machine.ErrNoSuchHost):
		hint("No machine is at %s: %s.", endpoint, failed.Detail)
	default:
		hint("%s is open, but %v: %s.", endpoint, failed.Cause, failed.Detail)
	}
}
