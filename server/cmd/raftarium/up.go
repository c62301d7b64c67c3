package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"raftarium/engine"
	"raftarium/engine/scenario"
	ports "raftarium/server/internal/listen"
	"raftarium/server/internal/live"
)

// upper holds the flags of `raftarium up`.
type upper struct {
	cmd            *cobra.Command
	commands, save string
	isFree         bool
}

func upCommand() *cobra.Command {
	u := &upper{}
	u.cmd = &cobra.Command{
		Use:   "up [NAME|FILE] [-c COMMANDS] [--free-ports] [--save FILE] [-- PROGRAM...]",
		Short: "Run a cluster on the real clock, behind real loopback ports",
		Long: "Run a cluster on the real clock, behind real loopback ports.\n\n" +
			"The scenario and then COMMANDS set it up. With no cluster from those, it is the default one of etcd.\n" +
			"PROGRAM gets ETCDCTL_ENDPOINTS, CONSUL_HTTP_ADDR and RAFTARIUM_URL, and the run ends when it does.\n" +
			"The exit status is PROGRAM's, or 1 if a check has broken.",
		DisableFlagsInUseLine: true,
		RunE:                  func(_ *cobra.Command, args []string) error { return u.run(args) },
	}
	flags := u.cmd.Flags()
	flags.StringVarP(&u.commands, "commands", "c", "", "shell lines that set the run up")
	flags.BoolVar(&u.isFree, "free-ports", false, "listen on any free ports, and not on the members' usual ones")
	flags.StringVar(&u.save, "save", "", "write a scenario `FILE` that replays the run with no program present")
	return u.cmd
}

func (u *upper) run(args []string) error {
	var program []string
	if dash := u.cmd.ArgsLenAtDash(); dash >= 0 {
		args, program = args[:dash], args[dash:]
	}
	if len(args) > 1 {
		return errors.New("up takes one scenario; put -- before a program")
	}
	if err := checkWritable(u.save); err != nil {
		return fmt.Errorf("--save %s: %w", u.save, err)
	}
	run := engine.New(engine.Options{})
	defer run.Close()
	if err := u.setUp(run, args); err != nil {
		return err
	}
	status, saved, err := u.serve(run, program)
	if err != nil {
		return err
	}
	return u.conclude(run, saved, status)
}

// checkWritable fails before the run, since what it recorded would be lost after.
func checkWritable(name string) error {
	if name == "" {
		return nil
	}
	if _, err := scenario.Parse(name, []byte(scenario.Format([]engine.Exchange{{Command: "sim check"}}))); err != nil {
		return errors.New("a file of that name is not read as a transcript; end it in .t")
	}
	content, err := os.ReadFile(name) //nolint:gosec // The user names the file.
	if err == nil {
		return replaceFile(name, content, content)
	}
	if err := replaceFile(name, nil, nil); err != nil {
		return err
	}
	return os.Remove(name)
}

// setUp takes no real time to speak of, since the clock is not yet the real one.
func (u *upper) setUp(run *engine.Run, names []string) error {
	defer func() {
		for _, notice := range run.Notices() {
			u.cmd.PrintErrln("raftarium:", notice)
		}
	}()
	for _, name := range names {
		if err := u.play(run, name); err != nil {
			return err
		}
	}
	if u.commands != "" {
		if err := u.execute(run, u.commands); err != nil {
			return err
		}
	}
	if len(run.External().Ports()) == 0 {
		return u.execute(run, "sim cluster etcd")
	}
	return nil
}

// play says what it has skipped, as `raftarium run` does, since the cluster may then not be the one that was meant.
func (u *upper) play(run *engine.Run, name string) error {
	source, _, err := load(name)
	if err != nil {
		return err
	}
	parts, err := scenario.ParsePage(source.Path, source.Content)
	if err != nil {
		return err
	} else if len(parts) > 1 {
		return fmt.Errorf("%s has %d scenarios, and up takes one", name, len(parts))
	}
	u.cmd.PrintErr(parts[0].NotesText())
	result, err := parts[0].PlayCopied(run)
	if err != nil {
		return err
	}
	u.cmd.PrintErr(result.Warnings())
	if diff := result.Diff(); diff != "" {
		return fmt.Errorf("%s did not run as it expects:\n%s", name, strings.TrimSuffix(diff, "\n"))
	}
	return nil
}

func (u *upper) execute(run *engine.Run, commands string) error {
	result, err := run.Execute(commands)
	u.cmd.PrintErr(result.Output)
	if err == nil && (result.Status != 0 || result.Failure.Cause != "") {
		return errors.New("the commands that set the run up have failed")
	}
	return err
}

// serve returns when the program has ended, or with none at a signal.
func (u *upper) serve(run *engine.Run, program []string) (status int, saved live.Saved, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)

	doors := &ports.Ports{IsFree: u.isFree, OnError: func(failure error) { err = errors.Join(err, failure) }}
	defer doors.Close()
	doors.Update(run.External().Ports())
	if err != nil {
		return 0, saved, err
	}
	doors.OnError = func(failure error) { u.cmd.PrintErrln("raftarium:", failure) }
	listener, err := listen(u.cmd.Context(), "127.0.0.1:0")
	if err != nil {
		return 0, saved, err
	}
	running := live.Start(run, live.Options{OnPorts: doors.Update, OnRecordFull: u.sayRecordIsFull, SkipsTranscript: u.save == ""})
	doors.Serve(running)
	control := ports.NewControl(running, pageFiles())
	defer control.AwaitPages()
	ctx, stopControl := context.WithCancel(u.cmd.Context())
	defer stopControl()
	go func() { _ = serve(ctx, listener, control) }() // If it fails, `raftarium exec` says that nothing answers.

	variables := u.announce(doors.Endpoints(), control.URL(listener.Addr()), len(program) > 0)
	if len(program) > 0 {
		status, err = u.supervise(program, variables, signals)
	} else {
		select {
		case <-signals:
		case <-ctx.Done():
		case <-running.Done():
		}
	}
	return status, running.Stop(), err
}

func (u *upper) sayRecordIsFull(at time.Duration) {
	const format = "raftarium: the record for replay has reached its limit, so a saved run ends at %v. Serving goes on.\n"
	u.cmd.PrintErrf(format, at)
}

// announce returns the variables that name the first cluster of each product. A program has standard output to itself.
func (u *upper) announce(endpoints []ports.Endpoint, url string, hasProgram bool) (variables []string) {
	var etcd, consul []string
	firstCluster := map[string]string{}
	for _, e := range endpoints {
		u.cmd.PrintErrf("%s of %s is at http://%s\n", e.Member, e.Cluster, e.Address)
		if firstCluster[e.Product] == "" {
			firstCluster[e.Product] = e.Cluster
		}
		if e.Cluster == firstCluster[e.Product] && e.Product == "etcd" {
			etcd = append(etcd, "http://"+e.Address)
		} else if e.Cluster == firstCluster[e.Product] {
			consul = append(consul, e.Address)
		}
	}
	if etcd != nil {
		variables = append(variables, "ETCDCTL_ENDPOINTS="+strings.Join(etcd, ","))
	}
	if consul != nil {
		variables = append(variables, "CONSUL_HTTP_ADDR="+consul[0])
	}
	u.cmd.PrintErrf("The page is at %s\n", url)
	variables = append(variables, "RAFTARIUM_URL="+url)
	if !hasProgram {
		for _, variable := range variables {
			u.cmd.Println("export " + variable)
		}
	}
	return variables
}

// conclude saves the run, and judges it.
func (u *upper) conclude(run *engine.Run, saved live.Saved, status int) error {
	if u.save != "" {
		if err := replaceFile(u.save, []byte(scenario.Format(saved.Transcript)), nil); err != nil {
			return fmt.Errorf("%s was not saved: %w", u.save, err)
		}
		u.cmd.PrintErrf("raftarium: saved %s, whose digest is %s\n", u.save, saved.Digest)
	}
	if err := run.Err(); err != nil {
		return err
	}
	verdict, ok := run.Check()
	if verdict != "ok\n" {
		u.cmd.PrintErr(verdict)
	}
	if !ok {
		status = statusFailed
	}
	if status != 0 {
		return exitStatus(status)
	}
	return nil
}
