// Package rpcerr is the errors of etcd's API. Each has one of gRPC's codes, so that a client can decide what
// to do without reading its text, and a front end can put it on the wire. Compare them with errors.Is.
package rpcerr

import (
	"errors"
	"fmt"
)

// Code is a gRPC status code.
type Code uint32

// The codes have gRPC's numbers.
const (
	OK Code = iota
	Canceled
	Unknown
	InvalidArgument
	DeadlineExceeded
	NotFound
	AlreadyExists
	PermissionDenied
	ResourceExhausted
	FailedPrecondition
	Aborted
	OutOfRange
	Unimplemented
	Internal
	Unavailable
	DataLoss
	Unauthenticated
)

var codeNames = [...]string{
	"OK", "Canceled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound", "AlreadyExists",
	"PermissionDenied", "ResourceExhausted", "FailedPrecondition", "Aborted", "OutOfRange", "Unimplemented",
	"Internal", "Unavailable", "DataLoss", "Unauthenticated",
}

func (c Code) String() string {
	if int(c) < len(codeNames) {
		return codeNames[c]
	}
	return fmt.Sprintf("Code(%d)", c)
}

// Error is a gRPC status other than OK.
type Error struct {
	Code    Code
	Message string
	// Named is true if etcd's client knows the error by name, and so prints it without its code.
	Named bool
}

func (e Error) Error() string {
	if e.Named {
		return e.Message
	}
	return fmt.Sprintf("rpc error: code = %v desc = %s", e.Code, e.Message)
}

// Errorf makes an error that etcd's client does not know by name.
func Errorf(code Code, format string, args ...any) error {
	return Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Of returns the status that an error has or wraps. As in gRPC, any other error is Unknown, and nil is OK.
func Of(err error) Error {
	if err == nil {
		return Error{}
	}
	if status, ok := errors.AsType[Error](err); ok {
		return status
	}
	return Error{Code: Unknown, Message: err.Error()}
}
