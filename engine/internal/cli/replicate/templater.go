package replicate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"raftarium/engine/internal/cli/replicate/internal/render"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/trace"
)

const templaterVersion = "consul-template v0.25.0"

// target is one template while the program runs.
type target struct {
	targetSettings
	text string
	// rendered is the last result, or nil before the first.
	rendered *string
	// isWaiting is true while a change is held back by -wait. It is rendered at due, which is never past deadline.
	isWaiting     bool
	due, deadline time.Duration
}

// String names a template as the log does.
func (t *target) String() string { return fmt.Sprintf("%q => %q", t.name(), t.destination) }

func (t *target) name() string { return cmp.Or(t.source, "(dynamic)") }

type templater struct {
	*daemon
	templaterSettings
	// fromFlags are the settings before any file was read, for a reload to start from.
	fromFlags *allSettings
	targets   []*target
}

// Templater returns consul-template for a shell.
func Templater(dial client.ConsulDialer, bus *record.Bus) shell.Program {
	return shell.Program{Summary: "render a Go template from Consul's data", Run: func(p *shell.Process) int {
		t := newTemplater(newDaemon(p, dial, bus))
		return t.run(t.work)
	}}
}

func newTemplater(d *daemon) *templater {
	t := &templater{daemon: d}
	t.pace = 100 * time.Millisecond
	t.configure = t.readConfigs
	t.onData = func(v *view) { t.logf("DEBUG", "(runner) receiving dependency %v", v) }
	t.defineFlags()
	return t
}

func (t *templater) work(consul client.Consul) error {
	t.logf("INFO", templaterVersion)
	if t.printsVersion {
		t.Errorf("%s\n", templaterVersion)
		return nil
	}
	t.logf("INFO", "(runner) creating new runner (dry: %v, once: %v)", t.dry, t.once)
	t.logf("INFO", "(runner) creating watcher")
	if err := t.readTemplates(); err != nil {
		return err
	}
	t.logf("INFO", "(runner) starting")
	if t.pidFile != "" {
		if err := t.writePID(); err != nil {
			return err
		}
		defer t.removePID()
	}
	err := t.renderAll(consul.Agent())
	for err == nil {
		t.logf("DEBUG", "(runner) watching %d dependencies", len(t.views))
		if t.hasRenderedAll() {
			t.logf("DEBUG", "(runner) all templates rendered")
		}
		if t.hasRenderedAll() && t.once {
			t.logf("INFO", "(runner) once mode and all templates rendered")
			t.logf("INFO", "(runner) stopping")
			return nil
		}
		if waiting := t.firstDue(); waiting != nil && !t.Task.AwaitUntil(waiting.due, t.hasNews) {
			err = t.renderDue(consul.Agent())
		} else if err = t.awaitNews(); err == nil {
			err = t.renderAll(consul.Agent())
		}
	}
	return err
}

func (t *templater) writePID() error {
	t.logf("INFO", "creating pid file at %q", t.pidFile)
	if err := t.Files.Write(t.pidFile, fmt.Sprint(t.PID())); err != nil {
		return fmt.Errorf("runner: could not open pid file: %w", files.GoError("open", t.pidFile, err))
	}
	return nil
}

// removePID leaves the file behind after SIGKILL, as a real process must.
func (t *templater) removePID() {
	if !t.Task.Forced {
		_ = t.Files.Remove(t.pidFile, false) // It may be gone already.
	}
}

func (t *templater) readTemplates() (err error) {
	if len(t.templates) == 0 {
		return errors.New("there is nothing to render; give -template SOURCE:DESTINATION")
	}
	t.targets = nil
	for _, settings := range t.templates {
		next := &target{targetSettings: settings, text: settings.contents}
		switch {
		case next.source != "" && next.contents != "":
			return errors.New("template: cannot specify both 'source' and 'contents'")
		case next.source == "" && next.contents == "":
			return errors.New("template: must specify exactly one of 'source' or 'contents'")
		case next.source != "":
			if next.text, err = t.Files.Read(next.source); err != nil {
				return fmt.Errorf("failed to read template: %w", files.GoError("open", next.source, err))
			}
		}
		t.targets = append(t.targets, next)
	}
	return nil
}

func (t *templater) hasRenderedAll() bool {
	return !slices.ContainsFunc(t.targets, func(target *target) bool { return target.rendered == nil })
}

// firstDue is nil if no change is being held back.
func (t *templater) firstDue() (first *target) {
	for _, target := range t.targets {
		if target.isWaiting && (first == nil || target.due < first.due) {
			first = target
		}
	}
	return first
}

// round is one look at some templates.
type round struct {
	agent client.Agent
	// holdsBack is true if -wait applies, which it does once every template has been rendered.
	holdsBack bool
	used      map[*view]bool
	// commands are the targets whose commands are to run. No two have the same.
	commands []*target
}

// renderAll looks at every template after new data has come, and stops watching what none of them reads.
func (t *templater) renderAll(agent client.Agent) error {
	t.logf("DEBUG", "(runner) initiating run")
	current := &round{agent: agent, holdsBack: t.hasRenderedAll(), used: map[*view]bool{}}
	for _, target := range t.targets {
		if t.once && target.rendered != nil {
			continue
		}
		if err := t.render(target, current); err != nil {
			return err
		}
	}
	t.keepViews(current.used)
	return t.runCommands(current.commands)
}

// renderDue renders the templates whose wait is over.
func (t *templater) renderDue(agent client.Agent) error {
	current := &round{agent: agent, used: map[*view]bool{}}
	for _, target := range t.targets {
		if target.isWaiting && target.due <= t.Task.Now() {
			target.isWaiting = false
			if err := t.render(target, current); err != nil {
				return err
			}
		}
	}
	return t.runCommands(current.commands)
}

// render writes a template once all that it reads has data.
func (t *templater) render(target *target, current *round) error {
	run := &execution{templater: t, used: current.used}
	text, err := render.Render(target.text, render.Options{
		Functions:         run.functions,
		LeftDelimiter:     cmp.Or(target.leftDelimiter, t.leftDelimiter),
		RightDelimiter:    cmp.Or(target.rightDelimiter, t.rightDelimiter),
		FailsOnMissingKey: target.failsOnMissingKey,
	})
	if err != nil {
		return fmt.Errorf("%s: %w", target.name(), err)
	}
	if len(run.missing) > 0 {
		t.logf("DEBUG", "(runner) missing data for %d dependencies", len(run.missing))
		for _, v := range run.missing {
			t.logf("DEBUG", "(runner) missing dependency: %v", v)
		}
		return nil
	}
	if wait := cmp.Or(target.wait, t.wait); current.holdsBack && wait.least > 0 {
		target.holdBack(t.Task.Now(), wait)
		return nil
	}
	t.logf("DEBUG", "(runner) rendering %v", target)
	if err := t.write(target, text, current); err != nil {
		return fmt.Errorf("error rendering %v: %w", target, err)
	}
	if target.rendered == nil || *target.rendered != text {
		t.bus.Emit(trace.Render{Member: current.agent.Name, Path: target.destination, Text: text})
	}
	target.rendered = &text
	return nil
}

// holdBack starts the quiet period again, within the limit that the first change set.
func (t *target) holdBack(now time.Duration, wait quiescence) {
	if !t.isWaiting {
		t.isWaiting, t.deadline = true, now+max(wait.least, wait.most)
	}
	t.due = min(now+wait.least, t.deadline)
}

// write does nothing if the destination has the text already. As in the real program, a file that does not exist
// counts as empty, and -dry compares too.
func (t *templater) write(target *target, text string, current *round) error {
	if target.destination != "" && t.Files.IsDirectory(target.destination) {
		return fmt.Errorf("failed reading file: %w", files.GoError("read", target.destination, files.ErrIsDirectory))
	}
	existing, missing := t.Files.Read(target.destination)
	switch {
	case existing == text:
		return nil
	case t.dry:
		t.Printf("> %s\n%s", target.destination, text)
	default:
		if err := t.replaceFile(target, text, existing, missing == nil); err != nil {
			return fmt.Errorf("failed writing file: %w", err)
		}
		if target.command != "" && !slices.ContainsFunc(current.commands, target.hasCommandOf) {
			current.commands = append(current.commands, target)
		}
	}
	t.logf("INFO", "(runner) rendered %v", target)
	return nil
}

func (t *target) hasCommandOf(other *target) bool { return t.command == other.command }

func (t *templater) replaceFile(target *target, text, existing string, exists bool) error {
	switch {
	case target.destination == "":
		return errors.New("missing destination")
	case !target.makesFolders && !t.Files.Exists(path.Dir(target.destination)):
		return errors.New("parent directory is missing")
	case target.keepsBackup && !exists:
		const format = "(runner) could not backup %q: link %[1]s %[1]s.bak: no such file or directory"
		t.logf("WARN", format, target.destination)
	case target.keepsBackup:
		if err := t.Files.Write(target.destination+".bak", existing); err != nil {
			t.logf("WARN", "(runner) could not backup %q: %v", target.destination, err)
		}
	}
	return t.Files.WriteAll(target.destination, text)
}
