package consul

import (
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/consul/config"
	"raftarium/engine/internal/consul/local"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
)

// An agent looks at the requests that it has passed on, and a leader at its configuration, this often.
const tickInterval = time.Second

// agent is one process of `consul agent`, from its command line to its exit. It is all that a client agent has,
// and a server has more.
type agent struct {
	fleet   *Fleet
	process *machine.Process
	config  config.Config
	// disk is where the data folder is.
	disk   files.FS
	nodeID string

	// These are unset until the process is known to be a seat's. `sim start` knows at once.
	seat       *seat
	datacenter *datacenter
	options    Options
	// recovery is the configuration in peers.json, if a server has found that file.
	recovery *member.Config

	// These are nil until it has booted, and server stays so in a client agent.
	life   member.Life
	server *server
	local  *local.State

	// wan is closed, and has no members, in an agent that is outside that pool.
	lan, wan *pool
	// isReacting is true while news from gossip waits to be acted on. hasNewServer is part of that news.
	isReacting, hasNewServer bool
	// routes counts, for each datacenter, the moves to another of its servers.
	routes    map[string]int
	forwards  []*forward
	departure departure
	// exitStatus is what the process ends with once isExiting is true, and killedBy what a crash looks like.
	isExiting            bool
	exitStatus, killedBy int
}

func (f *Fleet) newAgent(p *machine.Process) *agent {
	a := &agent{fleet: f, process: p, disk: p.Files, routes: map[string]int{}, killedBy: machine.SIGKILL.Status()}
	a.lan, a.wan = newPool(a, false), newPool(a, true)
	p.OnSignal = a.signal
	return a
}

func (a *agent) now() time.Duration { return a.fleet.world.Loop.Now() }

func (a *agent) random() *sim.Stream { return a.fleet.world.Random.Stream("consul " + a.seat.name()) }

func (a *agent) hasWAN() bool { return a.config.Server && a.config.Ports.SerfWAN > 0 }

// boot runs an agent that has been opened.
func (a *agent) boot() {
	if m := a.seat.member; m != nil {
		m.Boot()
		return
	}
	a.life = a.seat.relay.Boot(a.halted)
	// Real client agents shuffle their servers.
	a.routes[a.datacenter.name] = a.random().Below(member.MaxMachines)
	a.start()
}

// start is the agent's first work in its own process. A server's Raft has started by then.
func (a *agent) start() {
	c := a.config
	local.WarnOfName(a.logLocal, "Node", "node_name", c.NodeName)
	a.local = local.New(local.Agent{
		Node:  local.DescribeNode(a.nodeID, c.NodeName, c.Datacenter, c.Advertise, c.AdvertiseWAN, c.NodeMeta),
		Files: a.disk, DataDir: c.DataDir, Random: a.fleet.world.Random.Stream("anti-entropy " + a.seat.name()),
		Now: a.now, After: a.afterLocally, Logf: a.logLocal, AskServers: a.askServers,
	})
	if a.hasWAN() {
		a.wan.open(c.NodeName+"."+c.Datacenter, a.seat.wan)
	}
	a.lan.open(c.NodeName, a.seat.lan)
	a.wan.rejoin()
	a.lan.rejoin()
	if err := a.local.Start(c.Services, c.Checks); err != nil {
		a.log("ERROR", "", `Error starting agent: error="%v"`, err)
		a.exit(statusFailure)
		return
	}
	a.reportServices()
	a.logListeners()
	if !a.lan.joinAtStart(c.Join) || !a.wan.joinAtStart(c.JoinWAN) {
		a.exit(statusFailure)
		return
	}
	a.log("INFO", "", "started state syncer")
	a.announce("Consul agent running!")
	a.lan.keepJoining(a.retryJoin())
	a.wan.keepJoining(c.RetryJoinWAN)
	a.life.After(0, a.tick)
}

func (a *agent) tick() {
	a.life.After(tickInterval, a.tick)
	a.watchForwards()
	if a.server != nil {
		a.server.tick()
	}
}

// afterLocally runs the timers of the local state, any of which may remove a service.
func (a *agent) afterLocally(d time.Duration, work func()) *sim.Timer {
	return a.life.After(d, func() {
		work()
		a.reportServices()
	})
}

func (a *agent) reportServices() {
	s := a.seat
	if s.relay == nil || !a.fleet.world.Bus.Detailed {
		return
	}
	var names []string
	for _, service := range a.local.Services() {
		names = append(names, record.Display(service.Service))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if !slices.Equal(names, s.services) {
		s.services = names
		s.relay.Report()
	}
}

// noteChange follows a change in one of the agent's pools, which may be made from outside its process.
func (a *agent) noteChange() {
	if !a.isReacting {
		a.isReacting = true
		a.life.After(0, a.react)
	}
}

// react acts on all that gossip has said since the last call.
func (a *agent) react() {
	a.isReacting = false
	a.lan.saveSnapshot()
	a.wan.saveSnapshot()
	if a.server != nil {
		a.server.followGossip()
	} else if a.hasNewServer {
		a.local.ServerUp()
	}
	a.hasNewServer = false
}

// hearOfLeader is the event that a new leader sends round its datacenter.
func (a *agent) hearOfLeader(node string) {
	a.logf("INFO", "New leader elected: payload=%s", node)
	if a.server == nil {
		a.local.ServerUp()
	}
}

// reload reads the configuration again, and takes from it what Consul can change while it runs.
func (a *agent) reload() error {
	a.log("INFO", "", "Reloading configuration...")
	fresh, err := a.load()
	if err != nil {
		a.printFailure(err)
		err = listErrors("Failed to reload configs")
	} else {
		a.config.LogLevel, a.config.NodeMeta = fresh.LogLevel, fresh.NodeMeta
		if err = a.local.Reload(fresh.NodeMeta, fresh.Services, fresh.Checks); err != nil {
			err = listErrors(fmt.Sprint("Failed to reload configs: ", err))
		}
		a.reportServices()
	}
	if err != nil {
		a.log("ERROR", "", `Reload config failed: error="%v"`, err)
	}
	return err
}
