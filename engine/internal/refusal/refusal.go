// Package refusal marks the errors that are about Raftarium and not about the simulated systems: a
// command that it does not know or does not model, or one of its limits. After such an error the run
// is no longer the one that the user asked for, so a script that meets one must not pass.
package refusal

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Errorf is fmt.Errorf for a refusal.
func Errorf(format string, args ...any) error { return Mark(fmt.Errorf(format, args...)) }

// Mark makes an error a refusal, and leaves its text alone.
func Mark(err error) error { return marked{err} }

// Is reports whether an error is a refusal or wraps one.
func Is(err error) bool {
	_, found := errors.AsType[marked](err)
	return found
}
