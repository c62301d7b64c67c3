package replicate

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"raftarium/engine/internal/sim"
)

// templaterSettings are those that only consul-template has.
type templaterSettings struct {
	configs                       []string
	templates                     []targetSettings
	wait                          quiescence
	leftDelimiter, rightDelimiter string
	pidFile                       string
	dry, printsVersion            bool
}

// targetSettings are one template, and where it goes. It has either a source or contents.
type targetSettings struct {
	source, contents, destination string
	command                       string
	// commandTimeout is 0 for a command that is not waited for.
	commandTimeout                               time.Duration
	wait                                         quiescence
	leftDelimiter, rightDelimiter                string
	makesFolders, keepsBackup, failsOnMissingKey bool
}

func defaultTarget() targetSettings {
	return targetSettings{commandTimeout: 30 * time.Second, makesFolders: true}
}

// quiescence holds a change back until no data has come for the least time, but no longer than the most.
type quiescence struct{ least, most time.Duration }

func (t *templater) defineFlags() {
	t.logLevel = cmp.Or(t.Getenv("CT_LOG"), t.Getenv("CONSUL_TEMPLATE_LOG"), t.logLevel)
	t.flags.BoolVar(&t.dry, "dry", false, "print the result instead of writing it")
	t.flags.BoolVar(&t.printsVersion, "version", false, "print the version")
	t.flags.BoolVar(&t.printsVersion, "v", false, "print the version")
	t.flags.StringVar(&t.leftDelimiter, "default-left-delimiter", "", "what opens an action (default: {{)")
	t.flags.StringVar(&t.rightDelimiter, "default-right-delimiter", "", "what closes an action (default: }})")
	t.flags.StringVar(&t.pidFile, "pid-file", "", "a file that holds the process ID while the program runs")
	t.flags.Func("template", "SOURCE:DESTINATION[:COMMAND]; may be repeated", t.addTemplate)
	t.flags.Func("config", "a file in HCL or JSON, or a folder of them; may be repeated", func(name string) error {
		t.configs = append(t.configs, name)
		return nil
	})
	t.flags.Func("wait", "MIN[:MAX]; hold a change back until all is quiet for MIN", func(text string) (err error) {
		t.wait, err = parseWait(text)
		return err
	})
}

func (t *templater) addTemplate(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("template: cannot be empty")
	}
	parts := append(strings.FieldsFunc(text, func(r rune) bool { return r == ':' }), "", "")
	next := defaultTarget()
	next.source, next.destination = parts[0], parts[1]
	next.command = strings.TrimRight(strings.Join(parts[2:], ":"), ":")
	t.templates = append(t.templates, next)
	return nil
}

// parseDuration keeps a time short enough to be added to the clock.
func parseDuration(text string) (time.Duration, error) {
	parsed, err := time.ParseDuration(strings.TrimSpace(text))
	return min(parsed, sim.Forever), err
}

func parseWait(text string) (wait quiescence, err error) {
	least, most, hasMost := strings.Cut(text, ":")
	switch {
	case strings.TrimSpace(text) == "":
		return wait, errors.New("wait: cannot be empty")
	case strings.Contains(most, ":"):
		return wait, errors.New("wait: invalid format")
	}
	wait.least, err = parseDuration(least)
	wait.most = defaultLongestWait(wait.least)
	if err == nil && hasMost {
		wait.most, err = parseDuration(most)
	}
	switch {
	case err != nil:
		return wait, err
	case wait.least < 0 || wait.most < 0:
		return wait, errors.New("wait: cannot be negative")
	case wait.most < wait.least:
		return wait, errors.New("wait: min must be less than max")
	}
	return wait, nil
}

func defaultLongestWait(least time.Duration) time.Duration {
	return max(least, 4*min(least, sim.Forever/4))
}
