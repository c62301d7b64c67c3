package replicate

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/trace"
)

// target is one template, and where it goes.
type target struct {
	source, destination string
	text                string
	rendered            *string // the last time
}

type templater struct {
	*daemon
	targets []*target
	dry     bool
}

// Templater returns consul-template for a shell.
func Templater(dial client.ConsulDialer, bus *record.Bus) shell.Program {
	return shell.Program{Summary: "render a Go template from Consul's keys", Run: func(p *shell.Process) int {
		t := newTemplater(newDaemon(p, dial, bus))
		return t.run(t.work)
	}}
}

func newTemplater(d *daemon) *templater {
	t := &templater{daemon: d}
	t.pace = 100 * time.Millisecond
	t.flags.BoolVar(&t.dry, "dry", false, "print the result instead of writing it")
	t.flags.Func("template", "SOURCE:DESTINATION; may be repeated", func(text string) error {
		source, destination, _ := strings.Cut(text, ":")
		if strings.Contains(destination, ":") {
			return errors.New("a command after the destination is not supported by Raftarium")
		}
		t.targets = append(t.targets, &target{source: source, destination: destination})
		return nil
	})
	return t
}

func (t *templater) work(consul client.Consul) (err error) {
	if len(t.targets) == 0 {
		return errors.New("there is nothing to render; give -template SOURCE:DESTINATION")
	}
	for _, target := range t.targets {
		target.text, err = t.Files.Read(target.source)
		if err != nil {
			return fmt.Errorf("failed to read template: open %s: %s", target.source, strings.ToLower(err.Error()))
		}
	}
	for {
		done := true
		for _, target := range t.targets {
			if err := t.render(target, consul.Agent()); err != nil {
				return err
			}
			done = done && target.rendered != nil
		}
		if done && t.once {
			t.logf("INFO", "(runner) once mode and all templates rendered")
			return nil
		}
		if err := t.awaitNews(); err != nil {
			return err
		}
	}
}

// render writes a template once all that it reads has data, if the result has changed.
func (t *templater) render(target *target, agent client.Agent) error {
	run := &execution{daemon: t.daemon}
	text, err := run.execute(target.text)
	if err != nil {
		return fmt.Errorf("%s: %w", target.source, err)
	}
	if run.missing || target.rendered != nil && *target.rendered == text {
		return nil
	}
	target.rendered = &text
	if t.dry {
		t.Printf("> %s\n%s", target.destination, text)
	} else if target.destination == "" {
		return fmt.Errorf("error rendering %q => \"\": missing destination", target.source)
	} else if err := t.Files.WriteAll(target.destination, text); err != nil {
		return fmt.Errorf("error rendering %q => %q: %w", target.source, target.destination, err)
	}
	t.logf("INFO", "(runner) rendered %q => %q", target.source, target.destination)
	t.bus.Emit(trace.Render{Member: agent.Name, Path: target.destination, Text: text})
	return nil
}
