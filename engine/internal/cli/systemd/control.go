package systemd

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
)

// This file runs the commands of ExecStop= and ExecReload=, which act on a service that is running.

// controlPrograms are all that those commands may run.
var controlPrograms = []string{"kill", "consul"}

// vetControls refuses a command that could not be run.
func vetControls(key string, commands []string) error {
	for _, command := range commands {
		args, err := expandCommand(strings.TrimPrefix(command, "-"), nil)
		if err != nil || len(args) == 0 || !slices.Contains(controlPrograms, args[0]) || slices.Contains(args, "agent") {
			return refusal.Errorf("%s= in a unit file can run only `kill`, or a command such as `consul leave`", key)
		}
	}
	return nil
}

// control runs commands until one fails, unless that begins with a dash. Their output goes to the journal.
func control(p *shell.Process, unit *machine.Unit, settings service, commands []string) error {
	process := unit.Process
	env, err := settings.variables(process.Files)
	if err != nil {
		return err
	}
	env["MAINPID"] = strconv.Itoa(process.PID)
	for _, command := range commands {
		command, mayFail := strings.CutPrefix(command, "-")
		args, err := expandCommand(command, env)
		if err != nil {
			return err
		}
		// The kill of a unit file is procps's, which spells the shell's -s in full too.
		if at := slices.Index(args, "--signal"); at > 0 && args[0] == "kill" {
			args[at] = "-s"
		}
		var output strings.Builder
		status := p.ExecInto(&output, args, env)
		for line := range strings.Lines(output.String()) {
			unit.Record(args[0], process.PID, machine.Text(strings.TrimSuffix(line, "\n")))
		}
		if status != 0 && !mayFail {
			unit.Notef("%s.service: Control process exited, code=exited, status=%d/FAILURE", unit.Name, status)
			return errors.New("a command has failed")
		}
	}
	return nil
}

func (c *call) reloadService(unit *machine.Unit) int {
	if !c.isFound(unit, "reload") {
		return statusNotLoaded
	}
	settings, err := parseService(unit, c.Machine())
	switch err := cmp.Or(err, vetControls("ExecReload", settings.reloadCommands)); {
	case err != nil:
		return c.Refuse(1, "%v", err)
	case settings.reloadCommands == nil:
		c.Errorf("Failed to reload %s.service: Job type reload is not applicable for unit %[1]s.service.\n", unit.Name)
		return statusNotRunning
	case !unit.Running():
		c.Errorf("%s.service is not active, cannot reload.\n", unit.Name)
		return 1
	}
	unit.Notef("Reloading %s.service - %s...", unit.Name, unit.Description)
	if control(c.Process, unit, settings, settings.reloadCommands) != nil {
		unit.Notef("Reload failed for %s.service - %s.", unit.Name, unit.Description)
		c.Errorf("Job for %s.service failed.\n"+seeDetails+"\n", unit.Name)
		return 1
	}
	unit.Notef("Reloaded %s.service - %s.", unit.Name, unit.Description)
	return 0
}
