package engine

import (
	"fmt"
	"io"
	"time"

	"raftarium/engine/external"
	"raftarium/engine/internal/console"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/sim"
)

// External is the door for real programs. Their inputs land as the clock is advanced, and Transcript has them.
func (r *Run) External() *external.Clients { return r.external }

// KeepClockRunning is for a run that real programs use. Its clock no longer stands still for a command that reads
// the keyboard.
func (r *Run) KeepClockRunning() { r.console.KeepsClockRunning = true }

// FollowPrograms schedules what programs have done to another run, from the lines of its record. If those have been
// saved, their passwords are stand-ins and no secrets.
func (r *Run) FollowPrograms(lines string, hasStandIns bool) error {
	r.KeepClockRunning()
	known := len(r.external.Passwords())
	err := r.external.Follow(lines)
	if hasStandIns {
		for _, text := range r.external.Passwords()[known:] {
			r.console.Passwords.Note(password.Saved(text))
		}
	}
	return err
}

// SavedPrograms returns the lines of the record without their secrets. Its stand-ins agree with those of Typing.
func (r *Run) SavedPrograms() string { return r.console.SavedInputs() }

// NextEvent is when something will next happen in the run, if no input comes first.
func (r *Run) NextEvent() time.Duration { return r.world.Loop.Next() }

func (r *Run) openToPrograms() {
	r.external = external.New(external.World{
		Loop: r.world.Loop,
		Ports: func() []external.Port {
			return append(r.operator.Etcd.ExternalPorts(), r.operator.Consul.ExternalPorts()...)
		},
		Exec:     r.execForProgram,
		OnAnswer: r.digest.answer,
	})
	r.operator.Etcd.OnToken = r.external.NoteToken
	r.operator.ReplayInputs = r.external.Replay
	r.console.Inputs = savedInputs{r.external}
}

func (r *Run) execForProgram(task *sim.Task, command string, stdout, stderr io.Writer) int {
	script, problem := console.Parse(command)
	if problem != nil {
		_, _ = fmt.Fprintln(stderr, "sh:", problem.Cause) // The writer cannot fail.
		return 2
	}
	return r.console.RunForProgram(task, command, script, stdout, stderr)
}

// savedInputs gives the console what it needs to save the programs' inputs.
type savedInputs struct{ *external.Clients }

func (s savedInputs) Saved(standIns map[string]string, commands []string) (lines []console.TimedLine) {
	for _, line := range s.Lines(standIns, commands) {
		lines = append(lines, console.TimedLine(line))
	}
	return lines
}
