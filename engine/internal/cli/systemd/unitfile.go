package systemd

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
)

const (
	maxUnitBytes  = 64 << 10
	maxStartBurst = 1000
)

// These are systemd's defaults.
const (
	defaultRestartDelay  = 100 * time.Millisecond
	defaultTimeout       = 90 * time.Second
	defaultStartBurst    = 5
	defaultStartInterval = 10 * time.Second
)

var unitFolders = []string{"/etc/systemd/system/", "/usr/lib/systemd/system/", "/lib/systemd/system/"}

// unitFiles lists a service's unit file and then its drop-ins, or nothing if it has no unit file.
func unitFiles(disk files.FS, name string) (names []string) {
	for _, folder := range unitFolders {
		if file := folder + name + ".service"; names == nil && disk.Exists(file) {
			names = []string{file}
		}
	}
	dropIns := unitFolders[0] + name + ".service.d/"
	for _, file := range disk.List(dropIns) {
		if names != nil && strings.HasSuffix(file, ".conf") {
			names = append(names, dropIns+file)
		}
	}
	return names
}

// readUnit returns the text of all of a service's files.
func readUnit(disk files.FS, name string) string {
	var texts []string
	for _, file := range unitFiles(disk, name) {
		text, _ := disk.Read(file) // A folder of that name reads as empty.
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}

// service is the settings of a unit file that matter here.
type service struct {
	description, directory, restart         string
	notifies                                bool
	command                                 string
	stopCommands, reloadCommands            []string
	killSignal                              machine.Signal
	environment, environmentFiles           []string
	restartDelay, startTimeout, stopTimeout time.Duration
	// systemd gives up on a service that is started more than startBurst times in startInterval. 0 is no limit.
	startBurst    int
	startInterval time.Duration
}

var continuation = regexp.MustCompile(`\\[ \t]*\r?\n(?:[ \t]*[#;].*\n)*`)

// parseService reads a unit. A setting about users, limits or the order of services changes nothing here.
func parseService(unit *machine.Unit, host *machine.Machine) (s service, err error) {
	if len(unit.Loaded) > maxUnitBytes {
		return s, refusal.Errorf("%s.service is over the limit of %d KiB", unit.Name, maxUnitBytes>>10)
	}
	s = service{directory: "/", restartDelay: defaultRestartDelay, startTimeout: defaultTimeout, stopTimeout: defaultTimeout}
	s.killSignal = machine.SIGTERM
	s.startBurst, s.startInterval = defaultStartBurst, defaultStartInterval
	specifiers := strings.NewReplacer(
		"%%", "%", "%H", host.Hostname(), "%p", unit.Name, "%N", unit.Name, "%n", unit.Name+".service",
	)
	for line := range strings.Lines(continuation.ReplaceAllString(unit.Loaded, " ")) {
		key, value, _ := strings.Cut(line, "=")
		if err := s.set(strings.TrimSpace(key), specifiers.Replace(strings.TrimSpace(value))); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *service) set(key, value string) (err error) {
	switch key {
	case "Description":
		s.description = value
	case "Type":
		s.notifies = value == "notify"
		if value == "forking" || value == "oneshot" || value == "dbus" {
			err = refusal.Errorf("Type=%s is not supported in a unit file", value)
		}
	case "ExecStart":
		s.command = value
	case "ExecStop":
		s.stopCommands = extend(s.stopCommands, value, value)
		err = vetControls(key, extend(nil, value, value))
	case "ExecReload":
		// Many units have one that nothing uses, so it is looked at only when it is run.
		s.reloadCommands = extend(s.reloadCommands, value, value)
	case "KillSignal":
		var isKnown bool
		s.killSignal, isKnown = machine.ParseSignal(value)
		if !isKnown {
			err = refusal.Errorf("KillSignal=%s is not supported in a unit file", value)
		}
	case "WorkingDirectory":
		s.directory = strings.TrimPrefix(value, "-")
	case "Environment":
		s.environment = extend(s.environment, value, words(value)...)
	case "EnvironmentFile":
		s.environmentFiles = extend(s.environmentFiles, value, value)
	case "Restart":
		s.restart = value
	case "RestartSec":
		s.restartDelay, err = parseSpan(value)
	case "TimeoutStartSec":
		s.startTimeout, err = parseSpan(value)
	case "TimeoutStopSec":
		s.stopTimeout, err = parseSpan(value)
	case "TimeoutSec":
		s.startTimeout, err = parseSpan(value)
		s.stopTimeout = s.startTimeout
	case "StartLimitInterval", "StartLimitIntervalSec":
		s.startInterval, err = parseSpan(value)
	case "StartLimitBurst":
		if s.startBurst, err = strconv.Atoi(value); err != nil || s.startBurst > maxStartBurst {
			err = refusal.Errorf("StartLimitBurst= must be a number up to %d, not %q", maxStartBurst, value)
		}
	case "ExecStartPre", "ExecStartPost", "ExecStopPost", "ExecCondition",
		"SuccessExitStatus", "RestartPreventExitStatus", "RestartForceExitStatus", "RuntimeMaxSec", "WatchdogSec":
		err = refusal.Errorf("%s= is not supported in a unit file", key)
	}
	return err
}

// extend adds to a setting that is a list. An empty value clears it, which is how a drop-in replaces one.
func extend(list []string, value string, items ...string) []string {
	if value == "" {
		return nil
	}
	return append(list, items...)
}

var spanUnits = strings.NewReplacer(
	" ", "", "seconds", "s", "second", "s", "sec", "s", "minutes", "m", "minute", "m", "min", "m",
	"hours", "h", "hour", "h", "hr", "h", "days", "d", "day", "d",
)

// parseSpan reads one of systemd's time spans, such as 5, 10s or 2 min.
func parseSpan(text string) (time.Duration, error) {
	span, err := shell.ParseDuration(spanUnits.Replace(text))
	if err != nil {
		return 0, refusal.Mark(err)
	}
	return span, nil
}

var (
	wordPattern     = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	quotedPattern   = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	variablePattern = regexp.MustCompile(`\$\{(\w+)\}`)
)

func unquote(word string) string { return quotedPattern.ReplaceAllString(word, "$1$2") }

// words splits a line as systemd does, which knows quotes and nothing else of a shell's syntax.
func words(line string) []string {
	all := wordPattern.FindAllString(line, -1)
	for i, word := range all {
		all[i] = unquote(word)
	}
	return all
}

// variables returns the service's environment. Its files are read at each start, and override the unit's own.
func (s service) variables(disk files.FS) (map[string]string, error) {
	env := map[string]string{}
	for _, assignment := range s.environment {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	for _, file := range s.environmentFiles {
		file, isOptional := strings.CutPrefix(file, "-")
		text, err := disk.Read(file)
		if err != nil && !isOptional {
			return nil, fmt.Errorf("Failed to load environment files: %w", err) //nolint:staticcheck // The text is systemd's.
		}
		if len(text) > maxUnitBytes {
			return nil, refusal.Errorf("%s is over the limit of %d KiB", file, maxUnitBytes>>10)
		}
		for line := range strings.Lines(continuation.ReplaceAllString(text, "")) {
			name, value, assigns := strings.Cut(strings.TrimSpace(line), "=")
			if assigns && !strings.HasPrefix(name, "#") && !strings.HasPrefix(name, ";") {
				env[strings.TrimSpace(name)] = unquote(strings.TrimSpace(value))
			}
		}
	}
	return env, nil
}

// expandCommand splits a command such as ExecStart. A word that is $NAME is split, and ${NAME} is not.
func expandCommand(command string, env map[string]string) (args []string, err error) {
	size := 0
	expand := func(use string) string {
		name := strings.Trim(use, "${}")
		size += len(env[name])
		if size > maxUnitBytes {
			return ""
		}
		return env[name]
	}
	for _, word := range words(command) {
		if name, isVariable := strings.CutPrefix(word, "$"); isVariable && !strings.HasPrefix(name, "{") {
			args = append(args, words(expand(name))...)
		} else {
			args = append(args, variablePattern.ReplaceAllStringFunc(word, expand))
		}
	}
	if size > maxUnitBytes {
		return nil, refusal.Errorf("ExecStart= is over the limit of %d KiB", maxUnitBytes>>10)
	}
	if len(args) > 0 {
		args[0] = path.Base(args[0])
	}
	return args, nil
}

// restartsAfter follows Restart=, for a service that has ended with a result.
func (s service) restartsAfter(result string) bool {
	switch cmp.Or(s.restart, "no") {
	case "always":
		return true
	case "on-success":
		return result == ""
	case "on-failure":
		return result != ""
	case "on-abort":
		return result == "signal"
	case "on-abnormal":
		return result != "" && result != "exit-code"
	default:
		return false
	}
}
