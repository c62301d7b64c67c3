package engine

import (
	"errors"
	"fmt"
	"time"

	"raftarium/engine/internal/member"
)

// The limits of a whole run. docs/limits.md lists all the others.
const (
	longestRun        = 7 * 24 * time.Hour
	defaultTraceBytes = 2000 << 20
	maxProposedBytes  = 512 << 20
)

// ErrFull is a run that has reached a limit. Its clock stands still for good.
var ErrFull = errors.New("the run has reached its limit")

// ErrEngineFault is a run in which a member or a command had a panic that the real program would not have.
// Nothing that followed could be trusted, so its clock stands still for good.
var ErrEngineFault = member.ErrEngineFault

// Err is nil, or wraps ErrFull or ErrEngineFault.
func (r *Run) Err() error {
	switch {
	case r.world.Fault != nil:
		return r.world.Fault
	case r.Now() >= longestRun:
		return fmt.Errorf("%w of %d simulated days", ErrFull, longestRun/(24*time.Hour))
	case r.world.Proposed > maxProposedBytes && r.serving == nil:
		return fmt.Errorf("%w of %d MiB written to the logs", ErrFull, maxProposedBytes>>20)
	case r.recorder != nil && r.recorder.Bytes() > r.traceLimit:
		return fmt.Errorf("%w of %d MiB of trace", ErrFull, r.traceLimit>>20)
	default:
		return nil
	}
}
