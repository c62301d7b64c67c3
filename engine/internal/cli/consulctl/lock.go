package consulctl

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"path"
	"strings"
	"time"

	"raftarium/engine/internal/cli/consullock"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const (
	lockSessionTTL = "15s"
	// A child has this long between SIGTERM and SIGKILL.
	killGrace         = 5 * time.Second
	statusChildFailed = 2
	// lockClient is the name in the trace of a `consul lock` that has no -name.
	lockClient = "consul lock"
)

// lockCommand is one run of `consul lock`.
type lockCommand struct {
	*invocation
	limit, monitorRetries                           int
	name                                            string
	timeout                                         time.Duration
	passesStatus, passesInput, usesShell, isVerbose bool

	task       *sim.Task
	isStopping func() bool
}

func defineLock(flags *flag.FlagSet) action {
	var l lockCommand
	flags.BoolVar(&l.passesStatus, "child-exit-code", false, "exit with 2 if the command fails")
	flags.IntVar(&l.limit, "n", 1, "how many may hold it at once; above 1, it is a semaphore")
	flags.IntVar(&l.monitorRetries, "monitor-retry", 3, "how many failed looks at the lock to ride out, a second apart")
	flags.StringVar(&l.name, "name", "", "the session's name")
	flags.BoolVar(&l.passesInput, "pass-stdin", false, "let the command read standard input")
	flags.BoolVar(&l.usesShell, "shell", true, "run the command's words as a line of the shell")
	flags.DurationVar(&l.timeout, "timeout", 0, "how long to wait for the lock (default: for ever)")
	flags.DurationVar(&l.timeout, "try", 0, "an older name for -timeout")
	flags.BoolVar(&l.isVerbose, "verbose", false, "print each step")
	return func(in *invocation, args []string) (err error) {
		switch {
		case l.limit <= 0:
			return say("Lock holder limit must be positive")
		case len(args) < 2:
			return say("Key prefix and child command must be specified")
		case l.timeout < 0:
			return say("Timeout must be positive")
		case l.monitorRetries < 0:
			return say("Number for 'monitor-retry' must be >= 0")
		}
		if err := in.greetAgent(); err != nil {
			return err
		}
		l.invocation = in
		in.RunGracefully(func(task *sim.Task, isStopping func() bool) {
			l.task, l.isStopping = task, isStopping
			// The error is printed here, since after Ctrl-C nothing outside this function runs.
			err = exitStatus(in.conclude(l.run(strings.TrimPrefix(args[0], "/"), args[1:])))
		})
		return err
	}
}

// greetAgent is the first request of `consul lock` and `consul watch`.
func (in *invocation) greetAgent() error {
	return in.ask("Error querying Consul agent", func(consul client.Consul) error {
		_, err := client.Ask(consul, client.SelfRequest{})
		return err
	})
}

// startHandler runs the command that `consul lock` or `consul watch` was given.
func (in *invocation) startHandler(
	args []string, usesShell bool, env map[string]string, input shell.Input,
) (shell.Child, error) {
	if usesShell {
		args = []string{cmp.Or(in.Getenv("SHELL"), "/bin/sh"), "-c", strings.Join(args, " ")}
	}
	child, err := in.StartChild(args, env, input)
	if err != nil {
		return child, say("Error starting handler: %w", err)
	}
	return child, nil
}

func (l *lockCommand) note(format string, args ...any) {
	if l.isVerbose {
		l.Printf(format+"\n", args...)
	}
}

func (l *lockCommand) newContender(prefix string, command []string) *consullock.Contender {
	name := lockClient
	if l.name != "" {
		name = record.Brief(record.Display(l.name))
	}
	session := client.NewSession()
	session.Name = cmp.Or(l.name, fmt.Sprintf("Consul lock for '%s' at '%s'", strings.Join(command, " "), prefix))
	session.TTL = lockSessionTTL
	return &consullock.Contender{
		Dial: func(task *sim.Task) (client.Consul, error) { return l.connect(task, name) },
		Bus:  l.bus, Client: name, Datacenter: l.query.Datacenter, Session: session,
		Timeout: l.timeout, IsStopping: l.isStopping,
	}
}

func (l *lockCommand) run(prefix string, command []string) error {
	contender := l.newContender(prefix, command)
	// After a failure, the real program exits before it has destroyed its session.
	defer contender.Abandon()
	var claim consullock.Claim
	if key := path.Join(prefix, consullock.SharedKey); l.limit == 1 {
		l.note("Setting up lock at path: %s", key)
		claim = consullock.NewLock(contender, key, nil)
	} else {
		l.note("Setting up semaphore (limit %d) at prefix: %s", l.limit, prefix)
		if prefix == "" {
			return say("Lock setup failed: missing prefix")
		}
		claim = consullock.NewSemaphore(contender, prefix, l.limit)
	}
	l.note("Attempting lock acquisition")
	hasFailed := false
	switch isHeld, err := claim.Acquire(l.task); {
	case err != nil:
		return say("Lock acquisition failed: %w", err)
	case !isHeld:
		return say("Shutdown triggered or timeout during lock acquisition")
	case l.isStopping():
		l.Errorf("Shutdown triggered during lock acquisition\n")
	default:
		hasFailed = l.supervise(command, contender.Session.ID, claim.Monitor(l.monitorRetries))
	}
	if err := claim.Release(); err != nil {
		return say("Lock release failed: %w", err)
	}
	switch err := claim.Destroy(); {
	case errors.Is(err, consullock.ErrInUse):
		l.note("Cleanup aborted, lock in use")
	case err != nil:
		return say("Lock cleanup failed: %w", err)
	default:
		l.note("Cleanup succeeded")
	}
	if hasFailed && l.passesStatus {
		return exitStatus(statusChildFailed)
	}
	return nil
}

// supervise runs the command until it ends, the lock is lost or a signal comes. It reports whether the command
// failed by itself.
func (l *lockCommand) supervise(command []string, session string, monitor *sim.Task) (hasFailed bool) {
	l.note("Starting handler")
	input := shell.TextInput("")
	if l.passesInput {
		l.note("Stdin passed to handler process")
		input = l.In
	}
	child, err := l.startHandler(command, l.usesShell, map[string]string{"CONSUL_LOCK_HELD": "true"}, input)
	if err != nil {
		l.Errorf("%v\n", err)
		l.note("Child terminated, releasing lock")
		return true
	}
	child.Task().RunAsHolder(session)
	child.Task().OnDone(l.task.Wake)
	monitor.OnDone(l.task.Wake)
	l.task.Await(func() bool { return l.isStopping() || monitor.Done() || child.Task().Done() })
	switch {
	case l.isStopping():
		l.note("Shutdown triggered, killing child")
	case child.Task().Done():
		l.reportEnd(child)
		l.note("Child terminated, releasing lock")
		return child.Err() != nil
	default:
		l.note("Lock lost, killing child")
	}
	l.kill(child)
	return false
}

func (l *lockCommand) kill(child shell.Child) {
	l.note("Terminating child pid %d", child.PID())
	child.Signal(machine.SIGTERM)
	if l.task.AwaitUntil(l.task.Now()+killGrace, child.Task().Done) {
		l.reportEnd(child)
		l.note("Child terminated")
		return
	}
	l.note("Child did not exit after grace period of %v", killGrace)
	l.note("Killing child pid %d", child.PID())
	child.Signal(machine.SIGKILL)
	l.task.Join(child.Task())
	l.reportEnd(child)
}

func (l *lockCommand) reportEnd(child shell.Child) {
	if err := child.Err(); err != nil {
		l.Errorf("Error running handler: %v\n", err)
	}
}
