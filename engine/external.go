package engine

import (
	"fmt"
	"io"
	"time"

	"raftarium/engine/external"
	"raftarium/engine/internal/console"
	"raftarium/engine/internal/sim"
)

// External is the door for real programs. Their inputs land as the clock is advanced, and Transcript has them.
func (r *Run) External() *external.Clients { return r.external }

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
