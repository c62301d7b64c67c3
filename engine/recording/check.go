package recording

import (
	"errors"
	"fmt"

	"raftarium/engine"
	"raftarium/engine/internal/check"
	"raftarium/engine/trace"
)

// ErrUncheckable is a trace that leaves out what the checks compare, as the first release's do.
var ErrUncheckable = errors.New("its trace is from an earlier release, and lacks facts that the checks need; " +
	"run its story again")

// Verdict is what the checks make of a recording at its end.
type Verdict struct {
	// Text is what `sim check` would print, and OK says that nothing is broken.
	Text     string
	OK       bool
	Findings []engine.Finding
}

// Check runs every check over the trace, and finds what the run that made it would have found. It simulates
// nothing, and takes no notice of the findings that the trace holds. It reads the Chunks, End and the number
// of the Story's commands, so the chunks of engine.Run.Drain can be checked too.
func (r *Recording) Check() (Verdict, error) {
	if len(r.Chunks) == 0 {
		return Verdict{}, errors.New("it has no trace")
	}
	replay, exits := check.NewReplay(), 0
	for number, chunk := range r.Chunks {
		events, edition, err := chunk.Decode()
		if err != nil {
			return Verdict{}, err
		}
		if edition < trace.Edition {
			return Verdict{}, ErrUncheckable
		}
		if number == 0 && !opensRun(events) {
			return Verdict{}, errors.New("its trace does not begin where the run did")
		}
		for _, stamped := range events {
			if err := replay.Take(stamped); err != nil {
				name := trace.TypeName(stamped.Event)
				return Verdict{}, fmt.Errorf(
					"its trace is damaged at the %s event of time %d: %w",
					name,
					stamped.T,
					err,
				)
			}
			if exit, exited := stamped.Event.(trace.Exit); exited && exit.Terminal == 0 {
				exits++
			}
		}
	}
	if commands := r.Story.countCommands(); exits < commands {
		return Verdict{}, fmt.Errorf("its trace is cut short, after %d of its %d commands", exits, commands)
	}
	if err := replay.AdvanceTo(r.End); err != nil {
		return Verdict{}, fmt.Errorf("its end is damaged: %w", err)
	}
	return verdictOf(replay.Checker), nil
}

func opensRun(events []trace.Stamped) bool {
	if len(events) == 0 {
		return false
	}
	keyframe, isKeyframe := events[0].Event.(trace.Keyframe)
	return isKeyframe && len(keyframe.State) == 0
}

func (s Story) countCommands() (count int) {
	for _, step := range s.Steps {
		count += len(step.Commands)
	}
	return count
}

func verdictOf(checker *check.Checker) (verdict Verdict) {
	verdict.Text, verdict.OK = checker.Verdict()
	findings, found := checker.Findings()
	for i, finding := range findings {
		verdict.Findings = append(verdict.Findings, engine.Finding{Finding: finding, At: found[i]})
	}
	return verdict
}
