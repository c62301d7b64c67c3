package consul

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/consul/config"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
)

// This file takes a process from its command line to the moment when it boots. `consul agent`, a systemd service
// and `sim start` all go through it.

const statusFailure = 1

// Run is the program `consul agent`.
func (f *Fleet) Run(p *machine.Process) {
	if len(p.Args) < 2 || p.Args[1] != "agent" {
		p.Refusal = refusal.Errorf("a service can run `consul agent`, and none of Consul's other commands")
		p.Log(machine.Text(p.Refusal.Error()))
		p.Exit(statusFailure)
		return
	}
	f.NoteCommandLine(p.Args)
	if a := f.newAgent(p); a.begin() == nil {
		a.openWhenUnlocked()
	}
}

// prepare launches a process for `sim start`. It gives an error wherever the real process would exit, or wait.
func (s *seat) prepare() error {
	a, err := s.spawn()
	if err != nil {
		return err
	}
	a.seat, a.datacenter = s, s.datacenter
	if err = a.begin(); err == nil {
		err = a.openAtOnce()
	}
	if err != nil && a.process.Hint != "" {
		return fmt.Errorf("%w. %s", err, a.process.Hint)
	}
	return err
}

// spawn starts the seat's service, or else what was last typed to start it.
func (s *seat) spawn() (*agent, error) {
	fleet, last := s.datacenter.fleet, s.agent
	if i := s.installation; i != nil && (last == nil || last.process.Unit == i.unit) {
		p, err := s.spawnService()
		if err != nil {
			return nil, err
		}
		return fleet.newAgent(p), nil
	}
	var p *machine.Process
	if unit := last.process.Unit; unit != nil && !unit.Running() {
		p = unit.Spawn(machine.Invocation{Args: last.process.Args, Files: last.process.Files})
	} else {
		again := last.process.Invocation
		again.PID = 0
		p = machine.Spawn(again)
	}
	return fleet.newAgent(p), nil
}

func (a *agent) load() (config.Config, error) {
	p := a.process
	host := config.HostOf(p.Machine, p.Files)
	host.Spend = func(steps int) { p.Machine.Network.Work += int64(steps) }
	// The operator's machine goes by the first address that it is given, which must not rename its agent.
	if p.Machine == p.Machine.Network.Local && machine.IsIP(host.Name) {
		host.Name = p.Machine.Name
	}
	return config.Load(p.Args[2:], host)
}

// configure reads the configuration, and reads it again if that has moved the process to a machine of another name.
func (a *agent) configure() (err error) {
	typedAt := a.process.Machine
	if a.config, err = a.load(); err != nil {
		return err
	}
	if err := a.chooseMachine(); err != nil || a.process.Machine == typedAt {
		return err
	}
	a.config, err = a.load()
	return err
}

// printFailure says what is wrong with the configuration, and returns the exit status for that.
func (a *agent) printFailure(err error) int {
	text, status := config.Failure(err)
	output := a.process.Log
	if status == 0 {
		output = a.process.Print
	}
	output(machine.Text(strings.TrimSuffix(text, "\n")))
	return status
}

// begin does all that comes before a server opens its log. An error has ended the process.
func (a *agent) begin() (err error) {
	p := a.process
	if err = a.configure(); err != nil {
		if refusal.Is(err) {
			p.Refusal = err
		}
		p.Exit(a.printFailure(err))
		return err
	}
	for _, warning := range a.config.Warnings {
		p.Log(machine.Text(warning))
	}
	a.announce("Starting Consul agent...")
	if err := a.readNodeID(); err != nil {
		return a.fail("creating", "Failed to setup node ID: ", err)
	}
	a.printBanner()
	if err := errors.Join(a.lan.readKeyring(), a.wan.readKeyring()); err != nil {
		return a.fail("starting", "Failed to configure keyring: ", err)
	}
	if err := a.listenForServers(); err != nil {
		return a.fail("starting", "Failed to start Consul server: ", err)
	}
	return nil
}

// fail ends a process that could not start, and returns the cause.
func (a *agent) fail(stage, prefix string, cause error) error {
	if refusal.Is(cause) {
		a.process.Refusal = cause
		a.process.Log(machine.Text("consul: " + cause.Error()))
	} else {
		a.print("ERROR", "", `Error %s agent: error="%s%v"`, stage, prefix, cause)
		a.print("INFO", "", "Exit code: code=%d", statusFailure)
	}
	a.process.Exit(statusFailure)
	return cause
}

// openWhenUnlocked waits, as Consul does without a word, for any other server that has the same log open.
func (a *agent) openWhenUnlocked() {
	if a.process.Ended() {
		return
	}
	if holder := a.lockHolder(); holder != nil {
		a.process.Hint = fmt.Sprintf("Process %d has this data folder open, so the agent waits.", holder.PID)
		holder.OnExit(func() { a.fleet.world.Loop.After(0, a.openWhenUnlocked) })
	} else if a.open() == nil {
		a.boot()
	}
}

func (a *agent) openAtOnce() error {
	if holder := a.lockHolder(); holder != nil {
		a.process.Exit(machine.SIGKILL.Status())
		return fmt.Errorf("process %d has its data folder open", holder.PID)
	}
	return a.open()
}

// open finds out which seat the process has, and gives that its disk. An error has ended the process.
func (a *agent) open() error {
	if err := a.listen(); err != nil {
		return a.fail("starting", "", err)
	}
	if err := a.takeSeat(); err != nil {
		return a.fail("starting", "", err)
	}
	if err := a.openRaft(); err != nil {
		return a.fail("starting", "Failed to start Consul server: Failed to start Raft: ", err)
	}
	if err := a.writePID(); err != nil {
		return a.fail("starting", "", err)
	}
	return nil
}

func (a *agent) takeSeat() (err error) {
	isBySim := a.seat != nil
	if !isBySim {
		if a.seat, err = a.chooseSeat(); err != nil {
			return err
		}
		a.datacenter = a.seat.datacenter
	}
	s, d := a.seat, a.datacenter
	if a.config.Server != (s.member != nil) || a.config.Datacenter != d.configuredName() {
		return refusal.Errorf("the configuration of %s now has another datacenter or another role; start it with "+
			"`systemctl` or `consul agent`, and it is drawn as a new agent", s.name())
	}
	a.config.Datacenter = d.name
	a.chooseSettings(isBySim)
	s.agent, s.node = a, a.config.NodeName
	s.takeAddresses(a)
	return nil
}

// chooseSeat goes by a server's log, or else by the node's name.
func (a *agent) chooseSeat() (*seat, error) {
	d := a.chooseDatacenter()
	if stored := a.storedLog(); stored != nil {
		d = stored.datacenter
		if d.configuredName() != a.config.Datacenter {
			const format = "%s holds a log of the datacenter %s, and Raftarium does not model moving one to another"
			return nil, refusal.Errorf(format, a.config.DataDir, d.name)
		}
		if user := stored.user(); user != nil {
			return user, nil
		}
	}
	namesakes := slices.DeleteFunc(slices.Clone(d.seats), func(s *seat) bool { return !a.couldTake(s) })
	if s := find(namesakes, func(s *seat) bool { return s.lan.Host == a.config.Advertise }); s != nil {
		return s, nil
	}
	if len(namesakes) > 0 {
		return namesakes[0], nil
	}
	return a.addSeat(d)
}

func (a *agent) couldTake(s *seat) bool {
	return s.node == a.config.NodeName && a.config.Server == (s.member != nil) && s.live() == nil
}

// chooseDatacenter draws the agents of one datacenter's name together, whether or not they have met. An agent in dev
// mode is a whole cluster, so it gets a datacenter that has no other server.
func (a *agent) chooseDatacenter() *datacenter {
	c, fleet := a.config, a.fleet
	for _, address := range slices.Concat(c.Join, c.RetryJoin.Addresses) {
		peer, _, _ := a.lan.dial(address) // The join reports a failure.
		if peer != nil && peer.isOpen && peer.agent.datacenter.configuredName() == c.Datacenter {
			return peer.agent.datacenter
		}
	}
	fitting := slices.DeleteFunc(slices.Clone(fleet.datacenters), func(d *datacenter) bool {
		return d.configuredName() != c.Datacenter || c.Dev && c.Server && !d.isVacant()
	})
	if d := find(fitting, func(d *datacenter) bool { return slices.ContainsFunc(d.seats, a.couldTake) }); d != nil {
		return d
	}
	if len(fitting) > 0 {
		return fitting[0]
	}
	return fleet.newDatacenter(c.Datacenter, fleet.world.UnusedName(c.Datacenter, ""))
}

func (a *agent) addSeat(d *datacenter) (*seat, error) {
	world, node := a.fleet.world, a.config.NodeName
	name := world.UnusedName(node, d.group.Name)
	if !a.config.Server {
		if err := d.fleet.haveRoomForClients(1); err != nil {
			return nil, err
		}
		s := d.seatClient(name, "", node, a.fleet.defaultRelease())
		s.takeAddresses(a)
		world.AddRelay(s.relay)
		return s, nil
	}
	if len(d.group.Members) >= member.MaxMachines || len(world.Members()) >= member.MaxMembers {
		const format = "no server can be made for %q: a datacenter can have at most %d over its life, and a run %d"
		return nil, refusal.Errorf(format, node, member.MaxMachines, member.MaxMembers)
	}
	s := d.seatServer(&member.Member{Name: name, Release: a.fleet.defaultRelease()}, node)
	s.takeAddresses(a)
	d.addToGroup(s.member)
	s.member.Report()
	return s, nil
}

func (f *Fleet) haveRoomForClients(count int) error {
	if len(f.world.Relays)+count > member.MaxRelays {
		return refusal.Errorf("a run can have at most %d client agents", member.MaxRelays)
	}
	return nil
}

// chooseSettings joins the configuration to what `sim` has set. A setting of `sim` stands until the configuration
// changes it, or the agent is started by hand.
func (a *agent) chooseSettings(isBySim bool) {
	s, given := a.seat, optionsOf(a.config)
	options := s.release.Options.(Options)
	switch {
	case s.installation != nil && a.process.Unit == s.installation.unit:
		options.follow(s.installation.written, given)
	case isBySim:
		options.follow(optionsOf(s.agent.config), given)
		s.release.Options = options
	default:
		options.follow(options, given)
		options.Join = nil
		s.release.Options = options
	}
	a.options = options

	before, now := raftSettingsOf(defaultRaft), raftSettingsOf(a.config)
	if s.agent != nil {
		before = raftSettingsOf(s.agent.config)
	}
	settings := &s.release.Settings
	follow(&settings.Heartbeat, before.Heartbeat, now.Heartbeat)
	follow(&settings.ElectionTimeout, before.ElectionTimeout, now.ElectionTimeout)
	follow(&settings.SnapshotCount, before.SnapshotCount, now.SnapshotCount)
	follow(&settings.CatchUpEntries, before.CatchUpEntries, now.CatchUpEntries)
}

// defaultRaft is the part of Consul's default configuration that is about Raft.
var defaultRaft = config.Config{RaftMultiplier: 5, RaftSnapshotThreshold: 16_384, RaftTrailingLogs: 10_240}

func raftSettingsOf(c config.Config) member.Settings {
	timeout := time.Duration(c.RaftMultiplier) * time.Second
	return member.Settings{
		Heartbeat: timeout / 10, ElectionTimeout: timeout,
		SnapshotCount: c.RaftSnapshotThreshold, CatchUpEntries: c.RaftTrailingLogs,
	}
}

func optionsOf(c config.Config) Options {
	return Options{
		BootstrapExpect: c.BootstrapExpect, Bootstrap: c.Bootstrap, AutopilotConfig: c.Autopilot, ACLToken: c.MasterToken,
		LeaveOnTerminate: c.LeaveOnTerminate, SkipLeaveOnInterrupt: c.SkipLeaveOnInterrupt,
	}
}

// follow takes the settings in which one configuration differs from the one before.
func (o *Options) follow(before, now Options) {
	follow(&o.BootstrapExpect, before.BootstrapExpect, now.BootstrapExpect)
	follow(&o.Bootstrap, before.Bootstrap, now.Bootstrap)
	follow(&o.AutopilotConfig, before.AutopilotConfig, now.AutopilotConfig)
	follow(&o.ACLToken, before.ACLToken, now.ACLToken)
	follow(&o.LeaveOnTerminate, before.LeaveOnTerminate, now.LeaveOnTerminate)
	follow(&o.SkipLeaveOnInterrupt, before.SkipLeaveOnInterrupt, now.SkipLeaveOnInterrupt)
}

func follow[T comparable](setting *T, before, now T) {
	if now != before {
		*setting = now
	}
}
