package remote

import (
	"errors"
	"fmt"

	consul "github.com/hashicorp/consul/api"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/status"

	"raftarium/engine/outside"
)

// clientError is a real library's error as the shell prints it. It wraps only the engine's own form of
// the status, because the library's error may hold a secret.
type clientError struct {
	text   string
	status error
}

func (e clientError) Error() string { return e.text }

func (e clientError) Unwrap() error { return e.status }

// etcdError gives an error of etcd's client the code that the simulated client's would have.
func (s *session) etcdError(address string, err error) error {
	if err == nil {
		return nil
	}
	coded := rpcErrorOf(err)
	coded.Message = s.targets.Redact(coded.Message)
	return clientError{s.describe(address, err), coded}
}

func rpcErrorOf(err error) outside.RPCError {
	if named, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		return outside.RPCError{Code: outside.RPCCode(named.Code()), Message: named.Error(), Named: true}
	}
	if other, ok := status.FromError(err); ok {
		return outside.RPCError{Code: outside.RPCCode(other.Code()), Message: other.Message()}
	}
	code := status.FromContextError(err).Code()
	return outside.RPCError{Code: outside.RPCCode(code), Message: err.Error(), Named: true}
}

// consulError keeps the HTTP status of an error of Consul's client, if it has one.
func (s *session) consulError(address string, err error) error {
	if err == nil {
		return nil
	}
	answer, ok := errors.AsType[consul.StatusError](err)
	if !ok {
		return clientError{text: s.describe(address, err)}
	}
	coded := outside.StatusError{Code: answer.Code, Body: s.targets.Redact(answer.Body)}
	return clientError{s.describe(address, coded), coded}
}

// describe gives an error's text without secrets. In a terminal, it adds the cause.
func (s *session) describe(address string, err error) string {
	text := s.targets.Redact(err.Error())
	if s.aliases != nil {
		return text
	}
	if cause := s.targets.Explain(address, err).Error(); cause != text {
		text += fmt.Sprintf(" (%s: %s)", address, cause)
	}
	return text
}
