package session_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"raftarium/engine/internal/cli/session"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/sim"
)

// contend has ann, bob and cy queue for a lock, a second apart, and hold it for 20 s each. At 5 s it calls
// disturb with their tasks. It returns who was granted the lock at which second, and who failed.
func contend(t *testing.T, disturb func(loop *sim.Loop, ann, bob *sim.Task)) string {
	t.Helper()
	world := member.NewWorld(1, &record.Bus{})
	defer world.Loop.Close()
	release, err := etcd.ParseRelease(etcd.DefaultVersion)
	if err != nil {
		t.Fatal(err)
	}
	members := []*member.Member{{Name: "m1", Release: release}}
	fleet := etcd.NewFleet(world)
	if _, err := fleet.Found("etcd", members, etcd.Layout{}); err != nil {
		t.Fatal(err)
	}
	var log []string
	var tasks []*sim.Task
	for i, name := range []string{"ann", "bob", "cy"} {
		dial := func(task *sim.Task) (client.Etcd, error) {
			return client.DialEtcd(client.Caller{Task: task, Name: name}, fleet, client.EtcdConfig{}, nil)
		}
		tasks = append(tasks, world.Loop.Go(func(task *sim.Task) {
			task.Sleep(time.Duration(i+2) * time.Second)
			c := session.Contender{Task: task, Dial: dial, Bus: world.Bus, Lock: "l", TTL: 6, Timeout: time.Second}
			err := c.Contend(func(*session.Turn) error {
				log = append(log, fmt.Sprintf("%s at %d", name, task.Now()/time.Second))
				task.Sleep(20 * time.Second)
				return nil
			})
			if err != nil {
				log = append(log, fmt.Sprintf("%s: %v", name, err))
			}
		}))
	}
	world.Loop.After(5*time.Second, func() { disturb(world.Loop, tasks[0], tasks[1]) })
	for running := true; running; {
		running = world.Loop.Step(2 * time.Minute)
	}
	return strings.Join(log, ", ")
}

func TestTheLockPassesInTheOrderOfTheQueue(t *testing.T) {
	for name, test := range map[string]struct {
		disturb func(loop *sim.Loop, ann, bob *sim.Task)
		want    string
	}{
		"each unlocks": {func(_ *sim.Loop, _, _ *sim.Task) {}, "ann at 2, bob at 22, cy at 42"},
		"SIGTERM unlocks at once": {
			func(_ *sim.Loop, ann, _ *sim.Task) { ann.Terminate(false) }, "ann at 2, bob at 5, cy at 25",
		},
		"SIGKILL leaves it to the lease": {
			func(_ *sim.Loop, ann, _ *sim.Task) { ann.Terminate(true) }, "ann at 2, bob at 10, cy at 30",
		},
		"a waiter that lost its lease is passed over": {
			func(loop *sim.Loop, _, bob *sim.Task) {
				bob.Pause()
				loop.After(20*time.Second, bob.Continue)
			},
			"ann at 2, cy at 22, bob: mutex: session is expired",
		},
	} {
		if got := contend(t, test.disturb); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
