package etcdctl

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// maxWatchers is the most that one `watch -i` may have at once.
const maxWatchers = 1000

const endOfWatchInput = "error reading watch request line: EOF"

// watchSession is `watch -i`. The program's own task reads the lines, and each watcher has a task that prints.
type watchSession struct {
	*invocation
	watchers *client.Watchers
	printers []*sim.Task
	// mayFail is true once there is a printer that could end the program, and failed is its error if it has.
	mayFail bool
	failed  error
}

func (in *invocation) watchInteractively() error {
	if in.isReal {
		const why = "start one watch for each key, with &"
		return refuse(statusBadFeature, "watch --interactive is not supported on a real cluster: %s", why)
	}
	etcd, err := in.connect()
	if err != nil {
		return err
	}
	s := &watchSession{invocation: in}
	if s.watchers, err = client.NewWatchers(etcd, true); err != nil {
		return err
	}
	defer s.close()
	in.KeepClockRunning()
	for err == nil {
		line, isWhole := strings.CutSuffix(s.nextLine(), "\n")
		switch {
		case s.failed != nil:
			err = s.failed
		case !isWhole:
			err = fail(statusInvalidInput, endOfWatchInput)
		default:
			err = s.obey(line)
		}
	}
	return err
}

func (s *watchSession) close() {
	s.watchers.Close()
	for _, printer := range s.printers {
		printer.Kill()
	}
}

// nextLine blocks until there is a line, or a printer has failed.
func (s *watchSession) nextLine() (line string) {
	if !s.mayFail {
		return s.ReadLine()
	}
	reader := s.Task.Go(func(task *sim.Task) { line = s.In.ReadLine(task) })
	defer reader.Kill()
	reader.OnDone(s.Task.Wake)
	s.Task.Await(func() bool { return reader.Done() || s.failed != nil })
	return line
}

// obey carries out one line. An error ends the program.
func (s *watchSession) obey(line string) error {
	s.Spend(10 * (shell.ItemSteps + len(line)))
	words, err := splitWords(line)
	switch {
	case err != nil:
		return err
	case len(words) == 0:
		s.Errorf("Invalid command: %s (watch and progress supported)\n", line)
	case words[0] == "progress":
		s.Spend(10 * shell.ItemSteps * s.watchers.Len())
		s.watchers.RequestProgress()
	case words[0] != "watch":
		s.Errorf("Invalid command %s (only support watch)\n", line)
	case len(words) == 1 && s.Getenv(watchKeyVariable) == "":
		s.Errorf("Invalid command %s (command type or key is not provided)\n", line)
	default:
		if err = s.watch(words[1:]); errors.Is(err, errRangeAndPrefix) {
			s.Errorf("Invalid command %s (%v)\n", line, err)
			err = nil
		}
	}
	return err
}

func (s *watchSession) watch(args []string) error {
	var f watchFlags
	flags := newFlags()
	f.declare(flags)
	flags = s.release.flagsOf(flags, "etcdctl watch")
	if err := flags.Parse(args); err != nil {
		return failure{statusBadArguments, err}
	}
	order, err := f.order(s.invocation, flags.Args(), flags.ArgsLenAtDash())
	if err != nil {
		return err
	}
	s.printers = slices.DeleteFunc(s.printers, (*sim.Task).Done)
	if len(s.printers) >= maxWatchers {
		return refuse(statusBadFeature, "too many watches: the limit is %d", maxWatchers)
	}
	s.Spend(shell.ItemSteps * len(s.printers))
	watcher := s.watchers.Add(order.Watch)
	s.mayFail = s.mayFail || order.command != nil || s.format == "table"
	s.printers = append(s.printers, s.Task.Go(func(task *sim.Task) {
		each := func(visit func(client.WatchResponse) bool) error { return watcher.Each(task, visit) }
		if err := s.follow(order, each, s.executorOn(task)); err != nil && s.failed == nil {
			s.failed = err
			s.Task.Wake()
		}
	}))
	return nil
}

// executorOn runs commands on a printer's task, so that the other watchers go on meanwhile.
func (s *watchSession) executorOn(task *sim.Task) executor {
	return func(command []string, variables map[string]string) int {
		args := []string{"env"}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			args = append(args, name+"="+variables[name])
		}
		return s.ExecApart(task, append(args, command...))
	}
}
