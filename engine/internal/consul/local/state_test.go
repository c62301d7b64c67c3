package local

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

const (
	node      = "app"
	roundTrip = time.Millisecond
)

// rig is an agent's state with a store for its servers.
type rig struct {
	*State
	t       *testing.T
	loop    *sim.Loop
	disk    files.FS
	process *sim.Process
	catalog *consuldb.Store
	// writes counts the requests that have reached the catalog's log.
	writes uint64
	isDown bool
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, loop: &sim.Loop{}, catalog: consuldb.New()}
	t.Cleanup(r.loop.Close)
	r.disk = files.NewPool(r.loop.Now).NewDisk().In("/")
	r.restart()
	return r
}

// restart kills the agent, if it has been started, and starts it on the same disk.
func (r *rig) restart(configured ...client.ServiceDefinition) {
	if r.process != nil {
		r.process.Kill()
	}
	r.process = sim.NewProcess(r.loop, func(work func()) { work() })
	r.State = New(Agent{
		Node: DescribeNode("", node, "dc1", "10.0.0.1", "10.0.0.1", nil), Files: r.disk, DataDir: "data",
		Random: sim.NewRandom(1).Stream("test"), Now: r.loop.Now, After: r.process.After,
		Logf: func(string, string, ...any) {},
		AskServers: func(request client.ConsulRequest, respond func(any, error)) {
			r.process.After(roundTrip, func() { respond(r.serveCatalog(request)) })
		},
	})
	if err := r.Start(configured, nil); err != nil {
		r.t.Fatal(err)
	}
	r.sleep(time.Second)
}

func (r *rig) serveCatalog(request client.ConsulRequest) (any, error) {
	if r.isDown {
		return nil, errors.New("No cluster leader")
	}
	switch request := request.(type) {
	case client.NodeServicesRequest:
		services, _ := r.catalog.NodeServices(request.Node)
		return client.Indexed[*consuldb.NodeServices]{Value: services}, nil
	case client.ChecksRequest:
		checks, _ := r.catalog.Checks(request.Filter)
		return client.Indexed[[]consuldb.Check]{Value: checks}, nil
	case client.RegisterRequest:
		return nil, r.write(consuldb.Command{Register: &request.Registration})
	default:
		return nil, r.write(consuldb.Command{Deregister: new(request.(client.DeregisterRequest).Deregistration)})
	}
}

func (r *rig) write(command consuldb.Command) error {
	r.writes++
	return r.catalog.Apply(r.writes, &command).Err
}

func (r *rig) sleep(d time.Duration) {
	isOver := false
	r.loop.After(d, func() { isOver = true })
	for !isOver {
		r.loop.Step(sim.Forever)
	}
}

// try waits for the reply.
func (r *rig) try(request client.ConsulRequest) (err error) {
	isAnswered := false
	r.Answer(request, func(_ any, failure error) { isAnswered, err = true, failure })
	for deadline := r.loop.Now() + time.Second; !isAnswered; {
		if !r.loop.Step(deadline) {
			r.t.Fatalf("%+v had no answer", request)
		}
	}
	return err
}

func (r *rig) ask(request client.ConsulRequest) {
	r.t.Helper()
	if err := r.try(request); err != nil {
		r.t.Fatal(err)
	}
}

func defined(name string, checks ...client.CheckDefinition) client.ServiceDefinition {
	return client.ServiceDefinition{Service: consuldb.Service{Service: name}, Checks: checks}
}

func (r *rig) add(name string, checks ...client.CheckDefinition) {
	r.t.Helper()
	r.ask(client.AddServiceRequest{Definition: defined(name, checks...)})
}

func (r *rig) pass(id, output string) {
	r.t.Helper()
	r.ask(client.UpdateCheckRequest{ID: id, Status: consuldb.Passing, Output: output})
}

// expect compares the catalog with a list of services, and then of checks as ID=STATUS with any output after a colon.
func (r *rig) expect(when string, want ...string) {
	r.t.Helper()
	var got []string
	if found, _ := r.catalog.NodeServices(node); found != nil {
		for _, service := range found.Services {
			got = append(got, service.ID)
		}
	}
	checks, _ := r.catalog.Checks(consuldb.CheckFilter{})
	for _, check := range checks {
		got = append(got, strings.TrimSuffix(check.CheckID+"="+check.Status+":"+check.Output, ":"))
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("%s, the catalog has %q, want %q", when, got, want)
	}
}

func ttl(id string, d time.Duration) client.CheckDefinition {
	return client.CheckDefinition{ID: id, TTL: d}
}

func TestTheCatalogHasAChangeByTheTimeOfItsReply(t *testing.T) {
	r := newRig(t)
	r.add("web", ttl("", time.Hour))
	r.expect("after a registration", "web", "service:web=critical")
	r.pass("service:web", "up")
	r.expect("after an update", "web", "service:web=passing:up")
	r.ask(client.AddServiceRequest{Definition: defined("web", ttl("new", time.Hour)), ReplaceChecks: true})
	r.expect("after its checks were replaced", "web", "new=critical")
	r.ask(client.RemoveServiceRequest{ID: "web"})
	r.expect("after its removal")
}

func TestAFullSyncRestoresAServiceAndRemovesAPlantedOne(t *testing.T) {
	r := newRig(t)
	r.add("web", ttl("beat", time.Hour))
	_ = r.write(consuldb.Command{Deregister: &consuldb.Deregistration{Node: node, ServiceID: "web"}})
	for _, name := range []string{"planted", ServerService} {
		_ = r.write(consuldb.Command{Register: &consuldb.Registration{
			Node: r.agent.Node, Service: &consuldb.Service{ID: name, Service: name},
			Checks: []consuldb.Check{{Node: node, CheckID: "stray"}, {Node: node, CheckID: consuldb.SerfCheckID}},
		}})
	}
	r.sleep(fullSyncInterval - 2*time.Second)
	r.expect("within a minute", "consul", "planted", "serfHealth=critical", "stray=critical")
	r.sleep(fullSyncInterval + 2*time.Second)
	r.expect("within two", "consul", "web", "beat=critical", "serfHealth=critical")
	before := r.writes
	if r.sleep(10 * time.Minute); r.writes != before {
		t.Errorf("%d writes with nothing to mend", r.writes-before)
	}
}

func TestARestartKeepsServicesAndEveryStateThatHasNotExpired(t *testing.T) {
	r := newRig(t)
	r.add("web", ttl("long", time.Hour), ttl("short", 20*time.Second))
	r.add("gone")
	r.ask(client.RemoveServiceRequest{ID: "gone"})
	r.pass("long", "fine")
	r.pass("short", "fine")
	r.process.Kill()
	r.sleep(30 * time.Second)
	r.catalog = consuldb.New()
	r.restart(defined("configured"))
	r.expect("after a restart", "configured", "web", "long=passing:fine", "short=critical")
	r.restart()
	r.expect("without its configuration", "web", "long=passing:fine", "short=critical")
}

func TestAFailedSyncIsRetried(t *testing.T) {
	r := newRig(t)
	r.isDown = true
	r.restart()
	r.add("web", ttl("beat", time.Hour))
	r.isDown = false
	r.sleep(retryInterval - 2*time.Second)
	r.expect("before the retry")
	r.sleep(retryInterval + 2*time.Second)
	r.expect("after it", "web", "beat=critical")

	r.isDown = true
	r.pass("beat", "")
	r.isDown = false
	r.add("db")
	r.expect("with the next change", "db", "web", "beat=passing")

	r.isDown = true
	r.ask(client.RemoveServiceRequest{ID: "web"})
	r.isDown = false
	r.ServerUp()
	r.sleep(serverUpStagger + time.Second)
	r.expect("after news of a server", "db")
}

func TestAChangeDuringAWriteIsNotLost(t *testing.T) {
	r := newRig(t)
	r.Answer(client.AddServiceRequest{Definition: defined("web", ttl("beat", time.Hour))}, func(any, error) {})
	r.pass("beat", "")
	r.expect("after an update", "web", "beat=passing")
	r.Answer(client.RemoveServiceRequest{ID: "web"}, func(any, error) {})
	r.add("web", ttl("beat", time.Hour))
	r.expect("after it came back", "web", "beat=critical")
}

func TestACheckExpiresAndThenTakesItsServiceAlong(t *testing.T) {
	r := newRig(t)
	r.add("web", client.CheckDefinition{ID: "beat", TTL: 10 * time.Second, DeregisterCriticalServiceAfter: time.Second})
	for range 20 {
		r.pass("beat", "up")
		r.sleep(9 * time.Second)
	}
	r.expect("while it is renewed", "web", "beat=passing:up")
	r.sleep(shortestCriticalTime)
	r.expect("for a minute", "web", "beat=critical:TTL expired (last output before timeout follows): up")
	r.sleep(reapInterval + 2*time.Second)
	r.expect("after the reaper's round")
}

func TestAChangeOfOutputAloneWaitsForMinutes(t *testing.T) {
	r := newRig(t)
	r.add("web", ttl("beat", time.Hour))
	r.pass("beat", "one")
	r.pass("beat", "two")
	r.sleep(outputInterval/2 - time.Second)
	r.expect("after a full sync", "web", "beat=passing:one")
	r.sleep(outputInterval + 2*time.Second)
	r.expect("in the end", "web", "beat=passing:two")
}

func TestAReloadReplacesOnlyWhatWasConfigured(t *testing.T) {
	r := newRig(t)
	r.restart(defined("old", ttl("a", time.Hour)), defined("kept", ttl("b", time.Hour)))
	r.add("mine")
	r.pass("b", "up")
	if err := r.Reload(nil, []client.ServiceDefinition{defined("kept", ttl("b", time.Hour)), defined("new")},
		nil); err != nil {
		t.Fatal(err)
	}
	r.sleep(time.Second)
	r.expect("after a reload", "kept", "mine", "new", "b=passing:up")
}

func TestAnAgentAtItsLimitRefusesOnlyWhatIsNew(t *testing.T) {
	r := newRig(t)
	for i := range maxOwned {
		r.add(fmt.Sprint("s", i), ttl("", time.Hour))
	}
	r.add("s0", ttl("", time.Hour))
	for _, request := range []client.ConsulRequest{
		client.AddServiceRequest{Definition: defined("more")}, client.AddCheckRequest{Definition: ttl("more", time.Hour)},
	} {
		if err := r.try(request); !refusal.Is(err) {
			t.Errorf("%T: got %v", request, err)
		}
	}
}

func TestFourTimesTheServicesAllocateAboutFourTimesAsMuch(t *testing.T) {
	cost := func(count int) float64 {
		var before, after runtime.MemStats
		r := newRig(t)
		runtime.ReadMemStats(&before)
		for i := range count {
			r.add(fmt.Sprint("s", i), ttl("", time.Hour))
		}
		// All are pending at once after a restart with an empty catalog.
		r.catalog = consuldb.New()
		r.restart()
		for i := range count {
			r.ask(client.RemoveServiceRequest{ID: fmt.Sprint("s", i)})
		}
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if ratio := cost(800) / cost(200); ratio > 6 {
		t.Errorf("%.1f times as much", ratio)
	}
}
