package hunt

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"raftarium/engine"
	"raftarium/engine/internal/bug"
)

const (
	// A healed cluster gets this long to become whole, which is longer than any check waits.
	healingTime = 2 * time.Minute
	// convergence is a Find's Check when a healed cluster does not recover and no check says why.
	convergence = "convergence"
	// engineFault is a Find's Check when a run ends in engine.ErrEngineFault.
	engineFault = "engine-fault"
)

// script is a scenario without the commands that heal the cluster at its end. Its commands may have marks
// for revisions, which observer.resolve fills in.
type script struct {
	seed        uint64
	switches    []bug.Name
	setUp, body []string
}

// play returns nil if the run is safe throughout, and whole once it has healed.
func (s script) play() *Find {
	t := newTrial(s.switches)
	defer t.run.Close()
	t.do(s.setUp...)
	t.do(s.body...)
	return t.conclude(s)
}

// replay is play for a script that has broken a check. A safety check broke within the body, so that needs no healing.
func (s script) replay(check string) *Find {
	if !isSafety(check) {
		return s.play()
	}
	t := newTrial(s.switches)
	defer t.run.Close()
	t.do(s.setUp...)
	t.do(s.body...)
	if !t.isBroken {
		return nil
	}
	return t.find(s, isUnsafe)
}

// trial is a run in progress.
type trial struct {
	run  *engine.Run
	seen *observer
	// given has each command with its marks, and commands has it as it ran. Only the latter has the switches.
	given    []string
	commands []Command
	// isBroken is true once a safety check has broken, or the engine has failed.
	isBroken bool
}

func newTrial(switches []bug.Name) *trial {
	t := &trial{run: engine.New(engine.Options{}), seen: newObserver()}
	t.run.Observe(t.seen.observe)
	for _, name := range switches {
		t.execute("sim bug on " + string(name))
	}
	return t
}

// do runs commands, unless the run is broken.
func (t *trial) do(commands ...string) {
	for _, command := range commands {
		if t.isBroken {
			return
		}
		t.given = append(t.given, command)
		t.execute(t.seen.resolve(command))
	}
}

func (t *trial) execute(command string) {
	start := t.run.Now()
	// Every command that can block is under `timeout`, so only an engine fault matters here.
	exchange, err := t.run.Execute(command)
	t.commands = append(t.commands, Command{exchange, start})
	t.isBroken = errors.Is(err, engine.ErrEngineFault) || slices.ContainsFunc(t.run.Findings(), isUnsafe)
}

func (t *trial) lastFailed() bool { return t.commands[len(t.commands)-1].Status != 0 }

// isUnsafe leaves out the checks of liveness. Faults may rightly break those, until they are healed.
func isUnsafe(f engine.Finding) bool { return isSafety(f.Check) }

func isSafety(check string) bool {
	return check != "availability" && check != "catch-up" && check != convergence
}

// conclude heals a run whose script has been played, and returns what is wrong with it, if anything is.
func (t *trial) conclude(s script) *Find {
	t.heal()
	switch {
	case t.isBroken:
		return t.find(s, isUnsafe)
	case t.run.Straggler() == "":
		return nil
	}
	return t.find(s, func(f engine.Finding) bool { return !f.Repaired })
}

var startsClient = regexp.MustCompile(`^sim (?:load|holder|cache) (\w+)`)

// heal ends every fault, and the clients that would never let the log stand still. Then it waits until the clusters
// are whole.
func (t *trial) heal() {
	t.do("sim heal")
	if slices.ContainsFunc(t.given, func(command string) bool { return strings.HasPrefix(command, "sim pause ") }) {
		t.do("sim resume " + strings.Join(t.seen.clusters, " "))
	}
	for _, command := range t.commands {
		if parts := startsClient.FindStringSubmatch(command.Command); parts != nil && command.Status == 0 {
			t.do("sim crash " + parts[1])
		}
	}
	refused := map[string]bool{} // A member that has been removed does not start.
	end := t.run.Now() + healingTime
	for waitMillis := 500; !t.isBroken && t.run.Now() < end; waitMillis *= 4 {
		// A member that was being added, or was leaving, may only now be there to start.
		for _, name := range t.run.Down() {
			if !refused[name] {
				t.do("sim start " + name)
				refused[name] = t.lastFailed()
			}
		}
		t.do("sleep " + showTime(waitMillis))
		if t.run.Straggler() == "" {
			return
		}
	}
}

// joinWaits makes one command of each run of sleeps in the healing, which begins at a place among the commands.
func (t *trial) joinWaits(healing int) {
	end := t.run.Now() // of the command at hand
	for at := len(t.commands) - 1; at > healing; at-- {
		first, second := &t.commands[at-1], t.commands[at]
		if strings.HasPrefix(first.Command, "sleep ") && strings.HasPrefix(second.Command, "sleep ") {
			first.Command = "sleep " + showTime(int((end - first.Start).Milliseconds()))
			first.Output += second.Output
			t.commands = slices.Delete(t.commands, at, at+1)
		} else {
			end = second.Start
		}
	}
}

func (t *trial) find(s script, counts func(engine.Finding) bool) *Find {
	f := &Find{Seed: s.seed, Check: convergence, Text: "after healing, " + t.run.Straggler(), At: t.run.Now(), script: s}
	findings := t.run.Findings()
	if at := slices.IndexFunc(findings, counts); at >= 0 {
		f.Check = findings[at].Check
		f.Text = findings[at].Text
		f.At = findings[at].At
	}
	if err := t.run.Err(); errors.Is(err, engine.ErrEngineFault) {
		f.Check, f.At = engineFault, t.run.Now()
		f.Text, _, _ = strings.Cut(err.Error(), "\n")
	}
	if isSafety(f.Check) {
		// The body becomes just what ran, so that any healing in it can be shrunk too.
		setUp := min(len(s.setUp), len(t.given))
		f.script.setUp, f.script.body = t.given[:setUp], t.given[setUp:]
	} else {
		t.joinWaits(len(s.switches) + len(s.setUp) + len(s.body))
	}
	t.execute("sim check")
	f.Commands = t.commands
	f.End = t.run.Now()
	f.Digest = t.run.Digest()
	return f
}
