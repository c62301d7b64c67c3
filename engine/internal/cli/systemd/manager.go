// Package systemd is systemctl and journalctl, for services whose program is one of the simulated servers.
package systemd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// A service that has raised its start limit could restart for ever with no time passing. So after as many restarts
// as the usual limit allows, each waits at least this long.
const slowedRestart = time.Second

// These services are in many runbooks. To call them missing would say that the machine lacks them.
var outsideTheModel = []string{"kubelet", "kube-apiserver", "docker", "containerd", "crio"}

// Manager starts and stops the services of every machine.
type Manager struct {
	Loop *sim.Loop
	// Daemons are the programs that a service can run, by name.
	Daemons map[string]machine.Daemon
	// ExpectService comes before a program looks at a service that has no unit file. It may start a cluster.
	ExpectService func(p *shell.Process, name string) error
}

// Programs returns the programs by name.
func (m *Manager) Programs() map[string]shell.Program {
	return map[string]shell.Program{
		"systemctl":  {Summary: "start, stop, restart or describe a service, such as etcd or consul", Run: m.systemctl},
		"journalctl": {Summary: "print a service's log (-u -n -f -o -g --since)", Run: m.journalctl},
		"service": {Run: func(p *shell.Process) int {
			if len(p.Args) != 3 {
				return p.Refuse(1, "usage: service NAME start|stop|restart|status")
			}
			return p.Exec([]string{"systemctl", p.Args[2], p.Args[1]}, nil)
		}},
	}
}

// load returns a service of the program's machine. Its Loaded is empty if it has no unit file.
func (m *Manager) load(p *shell.Process, typed string) (*machine.Unit, error) {
	name, host := strings.TrimSuffix(typed, ".service"), p.Machine()
	unit := host.FindUnit(name)
	if unit != nil && unit.Loaded != "" {
		return unit, nil
	}
	if slices.Contains(outsideTheModel, name) {
		return nil, refusal.Errorf("%s is not modelled: there are no containers, and etcd is the service etcd", name)
	}
	if unitFiles(host.Home(), name) == nil {
		if err := m.ExpectService(p, name); err != nil {
			return nil, err
		}
	}
	text := readUnit(host.Home(), name)
	if text == "" {
		return cmp.Or(unit, &machine.Unit{Name: name}), nil
	}
	unit = host.Unit(name)
	reload(unit, host)
	return unit, nil
}

// reload reads a service's files again.
func reload(unit *machine.Unit, host *machine.Machine) {
	unit.Loaded = readUnit(host.Home(), unit.Name)
	settings, _ := parseService(unit, host) // A start reports the error.
	unit.Description = cmp.Or(settings.description, unit.Name+".service")
}

// The texts end systemd's sentence "Job for NAME failed because".
var (
	errExited    = errors.New("the control process exited with error code")
	errKilled    = errors.New("a fatal signal was delivered to the control process")
	errTimeout   = errors.New("a timeout was exceeded")
	errResources = errors.New("of unavailable resources or another system error")
	errTooOften  = errors.New("start of the service was attempted too often")
)

// spawn starts the service's process, and arranges for its restart.
func (m *Manager) spawn(unit *machine.Unit, host *machine.Machine) (service, error) {
	settings, err := parseService(unit, host)
	if err != nil {
		return settings, err
	}
	now := m.Loop.Now()
	unit.Starts = slices.DeleteFunc(unit.Starts, func(at time.Duration) bool { return now-at >= settings.startInterval })
	if settings.startBurst > 0 && len(unit.Starts) >= settings.startBurst {
		unit.Notef("%s.service: Start request repeated too quickly.", unit.Name)
		return settings, fail(unit, cmp.Or(unit.Result, "start-limit-hit"), errTooOften)
	}
	if settings.startBurst > 0 {
		unit.Starts = append(unit.Starts, now)
	}
	disk := host.Disk.In(settings.directory)
	env, err := settings.variables(disk)
	if err != nil && !refusal.Is(err) {
		unit.Notef("%s.service: %v", unit.Name, err)
		return settings, fail(unit, "resources", errResources)
	}
	args, badArguments := expandCommand(settings.command, env)
	if err := cmp.Or(err, badArguments); err != nil {
		return settings, err
	}
	if len(args) == 0 || m.Daemons[args[0]] == nil {
		runnable := strings.Join(slices.Sorted(maps.Keys(m.Daemons)), " or ")
		return settings, refusal.Errorf("the ExecStart= of %s.service must run %s itself", unit.Name, runnable)
	}
	process := unit.Spawn(machine.Invocation{Args: args, Env: env, Files: disk})
	process.OnExit(func() { m.maybeRestart(unit, host, settings) })
	m.Daemons[args[0]](process)
	if settings.notifies && settings.startTimeout > 0 {
		process.OnExit(m.Loop.After(settings.startTimeout, func() { m.timeOut(unit, process) }).Cancel)
	}
	return settings, nil
}

func fail(unit *machine.Unit, result string, cause error) error {
	unit.Result = result
	unit.Notef("%s.service: Failed with result '%s'.", unit.Name, result)
	unit.Notef("Failed to start %s.service - %s.", unit.Name, unit.Description)
	return cause
}

// timeOut ends a service that has not said in time that it is ready.
func (m *Manager) timeOut(unit *machine.Unit, process *machine.Process) {
	if !process.Ready {
		unit.Notef("%s.service: start operation timed out. Terminating.", unit.Name)
		unit.Result = "timeout"
		process.Signal(machine.SIGTERM)
	}
}

func (m *Manager) maybeRestart(unit *machine.Unit, host *machine.Machine, settings service) {
	if unit.Stopping || unit.Process.Refusal != nil || !settings.restartsAfter(unit.Result) {
		return
	}
	delay := settings.restartDelay
	isLimited := settings.startBurst == defaultStartBurst && settings.startInterval >= defaultStartInterval
	if !isLimited && unit.Restarts >= defaultStartBurst {
		delay = max(delay, slowedRestart)
	}
	unit.Restart = m.Loop.After(delay, func() {
		unit.Restart = nil
		unit.Restarts++
		unit.Notef("%s.service: Scheduled restart job, restart counter is at %d.", unit.Name, unit.Restarts)
		if _, err := m.spawn(unit, host); refusal.Is(err) {
			unit.Notef("%v", err)
		}
	})
}

// start runs a service that is not running. With Type=notify, it can wait until that is ready.
func (m *Manager) start(p *shell.Process, unit *machine.Unit, waits bool) error {
	if unit.Running() {
		return nil
	}
	settings, err := m.spawn(unit, p.Machine())
	if err != nil {
		return err
	}
	process := unit.Process
	p.ReportStart(process)
	if !settings.notifies || !waits {
		if process.Ended() {
			p.Hint("%s has exited already. `journalctl -u %[1]s` says why.", unit.Name)
		}
		return nil
	}
	const poll = 10 * time.Millisecond
	for !process.Ready && !process.Ended() {
		p.Task.Sleep(poll)
	}
	_, wasSignaled := process.EndedBy()
	switch {
	case process.Ready:
		return nil
	case unit.Result == "timeout":
		return errTimeout
	case wasSignaled:
		return errKilled
	default:
		return errExited
	}
}

// stop runs ExecStop, sends SIGTERM or the KillSignal, and then SIGKILL if those have not ended the service in time.
func stop(p *shell.Process, unit *machine.Unit) {
	unit.Stopping = true
	unit.Restart.Cancel()
	unit.Restart = nil
	if !unit.Running() {
		return
	}
	process := unit.Process
	unit.Notef("Stopping %s.service - %s...", unit.Name, unit.Description)
	settings, err := parseService(unit, p.Machine())
	if err == nil { // A start reports the error.
		_ = control(p, unit, settings, settings.stopCommands) // The signal follows a failure too.
	}
	process.Signal(cmp.Or(settings.killSignal, machine.SIGTERM))
	process.OnExit(p.Task.Wake)
	if !p.Task.AwaitUntil(p.Task.Now()+cmp.Or(settings.stopTimeout, sim.Forever), process.Ended) {
		unit.Notef("%s.service: State 'stop-sigterm' timed out. Killing.", unit.Name)
		process.Signal(machine.SIGKILL)
	}
	unit.Notef("Stopped %s.service - %s.", unit.Name, unit.Description)
}

const seeDetails = `See "systemctl status %[1]s.service" and "journalctl -xeu %[1]s.service" for details.`

func jobFailed(unit *machine.Unit, cause error) string {
	return fmt.Sprintf("Job for %s.service failed because %v.\n"+seeDetails, unit.Name, cause)
}
