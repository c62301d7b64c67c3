package systemd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// systemctl's exit statuses.
const (
	statusNotRunning = 3
	statusUnknown    = 4
	statusNotLoaded  = 5
)

// A call of systemctl takes this long, so that a loop which polls with it lets the clock advance.
const callTime = 5 * time.Millisecond

// call is one run of systemctl.
type call struct {
	*Manager
	*shell.Process
	now, quiet, noBlock, valueOnly bool
	signal                         string
	properties                     []string
	lines                          int
}

func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Bool("no-pager", false, "")
	flags.BoolP("full", "l", false, "")
	return flags
}

var verbs = map[string]func(*call, *machine.Unit) int{
	"start": (*call).start, "stop": (*call).stop, "restart": (*call).restart, "status": (*call).status,
	"is-active": (*call).isActive, "is-failed": (*call).isFailed, "is-enabled": (*call).isEnabled,
	"enable": (*call).enable, "disable": (*call).disable, "kill": (*call).kill, "cat": (*call).cat,
	"show": (*call).show, "reset-failed": (*call).resetFailed, "reload": (*call).reloadService,
}

const systemctlUsage = "usage: systemctl start|stop|restart|status|is-active|is-failed|is-enabled|enable|disable|" +
	"reload|kill|cat|show|reset-failed NAME..., or systemctl daemon-reload"

func (m *Manager) systemctl(p *shell.Process) (status int) {
	c, flags := &call{Manager: m, Process: p}, newFlags()
	flags.BoolVar(&c.now, "now", false, "")
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "")
	flags.BoolVar(&c.noBlock, "no-block", false, "")
	flags.BoolVar(&c.valueOnly, "value", false, "")
	flags.StringVarP(&c.signal, "signal", "s", "TERM", "")
	known := []string{"MainPID", "ActiveState", "SubState", "Result", "NRestarts"}
	flags.StringSliceVarP(&c.properties, "property", "p", known, "")
	flags.IntVarP(&c.lines, "lines", "n", 10, "")
	if err := flags.Parse(p.Args[1:]); errors.Is(err, pflag.ErrHelp) {
		p.Printf("%s\n", systemctlUsage)
		return 0
	} else if err != nil {
		return p.Refuse(1, "%v", err)
	}
	p.Task.Sleep(callTime)
	if flags.Arg(0) == "daemon-reload" {
		for _, unit := range p.Machine().Units() {
			reload(unit, p.Machine())
		}
		return 0
	}
	act := verbs[flags.Arg(0)]
	if act == nil || flags.NArg() < 2 {
		return p.Refuse(1, "%s", systemctlUsage)
	}
	for _, name := range flags.Args()[1:] {
		unit, err := m.load(p, name)
		if err != nil {
			return p.Refuse(1, "%v", err)
		}
		status = max(status, act(c, unit))
	}
	return status
}

// isFound says so if a service has no unit file, and warns if that file has changed since it was loaded.
func (c *call) isFound(unit *machine.Unit, verb string) bool {
	if unit.Loaded == "" {
		state := "found"
		if verb == "stop" || verb == "kill" {
			state = "loaded"
		}
		c.Errorf("Failed to %s %s.service: Unit %[2]s.service not %s.\n", verb, unit.Name, state)
		c.Hint("%s has no unit file for %s. A member that was started by hand is no service.",
			c.Machine().Hostname(), unit.Name)
		return false
	}
	if readUnit(c.Machine().Home(), unit.Name) != unit.Loaded {
		c.Errorf("Warning: The unit file, source configuration file or drop-ins of %s.service changed on disk. "+
			"Run 'systemctl daemon-reload' to reload units.\n", unit.Name)
	}
	return true
}

func (c *call) start(unit *machine.Unit) int {
	if !c.isFound(unit, "start") {
		return statusNotLoaded
	}
	return c.startFound(unit)
}

func (c *call) startFound(unit *machine.Unit) int {
	switch err := c.Manager.start(c.Process, unit, !c.noBlock); {
	case err == nil:
		return 0
	case refusal.Is(err):
		return c.Refuse(1, "%v", err)
	default:
		c.Errorf("%s\n", jobFailed(unit, err))
		return 1
	}
}

func (c *call) stop(unit *machine.Unit) int {
	if !unit.Running() && !c.isFound(unit, "stop") {
		return statusNotLoaded
	}
	stop(c.Process, unit)
	return 0
}

func (c *call) restart(unit *machine.Unit) int {
	if !c.isFound(unit, "restart") {
		return statusNotLoaded
	}
	stop(c.Process, unit)
	return c.startFound(unit)
}

func (c *call) kill(unit *machine.Unit) int {
	signal, known := machine.ParseSignal(strings.ToUpper(c.signal))
	switch {
	case !known:
		return c.Refuse(1, "the signal %s is not supported", c.signal)
	case !c.isFound(unit, "kill"):
		return 1
	case unit.Running():
		unit.Process.Signal(signal)
	}
	return 0
}

func (c *call) enable(unit *machine.Unit) int {
	if unit.Loaded == "" {
		c.Errorf("Failed to enable unit: Unit file %s.service does not exist.\n", unit.Name)
		return 1
	}
	if !unit.Enabled && !c.quiet {
		c.Errorf("Created symlink %s → %s.\n", wantedBy(unit), c.pathOf(unit))
	}
	unit.Enabled = true
	if c.now {
		return c.startFound(unit)
	}
	return 0
}

func (c *call) disable(unit *machine.Unit) int {
	if unit.Loaded == "" {
		c.Errorf("Failed to disable unit: Unit file %s.service does not exist.\n", unit.Name)
		return 1
	}
	if unit.Enabled && !c.quiet {
		c.Errorf("Removed %q.\n", wantedBy(unit))
	}
	unit.Enabled = false
	if c.now {
		stop(c.Process, unit)
	}
	return 0
}

func wantedBy(unit *machine.Unit) string {
	return unitFolders[0] + "multi-user.target.wants/" + unit.Name + ".service"
}

func (c *call) pathOf(unit *machine.Unit) string {
	return append(unitFiles(c.Machine().Home(), unit.Name), unitFolders[0]+unit.Name+".service")[0]
}

func (c *call) resetFailed(unit *machine.Unit) int {
	unit.Result, unit.Starts = "", nil
	return 0
}

// stateOf gives systemd's two words for a service's state.
func (c *call) stateOf(unit *machine.Unit) (active, detail string) {
	settings, _ := parseService(unit, c.Machine()) // A start reports the error.
	switch {
	case unit.Running() && settings.notifies && !unit.Process.Ready:
		return "activating", "start"
	case unit.Running():
		return "active", "running"
	case unit.Restart != nil:
		return "activating", "auto-restart"
	case unit.Result != "":
		return "failed", "failed"
	default:
		return "inactive", "dead"
	}
}

func (c *call) answer(word string, holds bool, otherwise int) int {
	if !c.quiet {
		c.Printf("%s\n", word)
	}
	if holds {
		return 0
	}
	return otherwise
}

func (c *call) isActive(unit *machine.Unit) int {
	state, _ := c.stateOf(unit)
	return c.answer(state, state == "active", statusNotRunning)
}

func (c *call) isFailed(unit *machine.Unit) int {
	state, _ := c.stateOf(unit)
	return c.answer(state, state == "failed", 1)
}

func enablement(unit *machine.Unit) string {
	if unit.Enabled {
		return "enabled"
	}
	return "disabled"
}

func (c *call) isEnabled(unit *machine.Unit) int { return c.answer(enablement(unit), unit.Enabled, 1) }

func (c *call) cat(unit *machine.Unit) int {
	names := unitFiles(c.Machine().Home(), unit.Name)
	if names == nil {
		c.Errorf("No files found for %s.service.\n", unit.Name)
		return 1
	}
	var texts []string
	for _, name := range names {
		text, _ := c.ReadFile(name) // A folder of that name reads as empty.
		texts = append(texts, "# "+name+"\n"+text)
	}
	c.Printf("%s", strings.Join(texts, "\n"))
	return 0
}

func (c *call) show(unit *machine.Unit) int {
	active, detail := c.stateOf(unit)
	values := map[string]string{
		"MainPID": "0", "ActiveState": active, "SubState": detail, "Result": cmp.Or(unit.Result, "success"),
		"NRestarts": strconv.Itoa(unit.Restarts),
	}
	if unit.Running() {
		values["MainPID"] = strconv.Itoa(unit.Process.PID)
	}
	for _, property := range c.properties {
		value, known := values[property]
		if !known {
			return c.Refuse(1, "the property %s is not supported", property)
		}
		if !c.valueOnly {
			value = property + "=" + value
		}
		c.Printf("%s\n", value)
	}
	return 0
}

func (c *call) status(unit *machine.Unit) int {
	if unit.Loaded == "" {
		c.Errorf("Unit %s.service could not be found.\n", unit.Name)
		return statusUnknown
	}
	c.isFound(unit, "status")
	active, detail := c.stateOf(unit)
	if active == "failed" {
		detail = "Result: " + unit.Result
	}
	mark := cmp.Or(map[string]string{"inactive": "○", "failed": "×"}[active], "●")
	c.Printf("%s %s.service - %s\n", mark, unit.Name, unit.Description)
	c.Printf("     Loaded: loaded (%s; %s; preset: enabled)\n", c.pathOf(unit), enablement(unit))
	c.Printf("     Active: %s (%s)%s\n", active, detail, c.since(unit))
	if process := unit.Process; unit.Running() {
		c.Printf("   Main PID: %d (%s)\n     CGroup: /system.slice/%s.service\n", process.PID, process.Args[0], unit.Name)
		c.Printf("             └─%d /usr/bin/%s\n", process.PID, strings.Join(process.Args, " "))
	} else if process != nil {
		c.Printf("   Main PID: %d (%s)\n", process.PID, process.DescribeExit())
	}
	if lines := last(unit.Journal(), c.lines); len(lines) > 0 {
		c.Printf("\n")
		printLines(c.Process, lines, "short")
	}
	if active != "active" {
		return statusNotRunning
	}
	return 0
}

func (c *call) since(unit *machine.Unit) string {
	if unit.Process == nil {
		return ""
	}
	ago := c.Task.Now() - unit.Since
	span := fmt.Sprintf("%dms", ago.Milliseconds())
	switch {
	case ago >= time.Hour:
		span = fmt.Sprintf("%dh %dmin", ago/time.Hour, ago%time.Hour/time.Minute)
	case ago >= time.Minute:
		span = fmt.Sprintf("%dmin %ds", ago/time.Minute, ago%time.Minute/time.Second)
	case ago >= time.Second:
		span = fmt.Sprintf("%ds", ago/time.Second)
	}
	return " since " + sim.Epoch.Add(unit.Since).Format("Mon 2006-01-02 15:04:05 MST") + "; " + span + " ago"
}
