package httpapi

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
)

// Port is an agent's HTTP API as a client.HTTPPort. It speaks no TLS.
type Port struct {
	Agent client.ConsulAgent
	Options
}

// AcceptHTTP turns away a client that begins a TLS handshake.
func (p Port) AcceptHTTP(_ *machine.Machine, _ string, tls *pki.Client) (client.HTTPHandler, error) {
	if tls != nil {
		return nil, client.ConnectError{Cause: &pki.Failure{Problem: pki.PlainServer}}
	}
	return Handler(p.Agent, p.Options), nil
}
