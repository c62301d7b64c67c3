package sim_test

import (
	"slices"
	"testing"
	"time"

	"raftarium/engine/internal/sim"
)

func runFor(loop *sim.Loop, d time.Duration) {
	for limit := loop.Now() + d; loop.Step(limit); {
		continue
	}
}

func TestACrashKeepsOnlyWhatASyncCompleted(t *testing.T) {
	loop := &sim.Loop{}
	disk := sim.NewDisk(loop, sim.NewRandom(1).Stream("disk"))
	var stored []string
	write := func(what string) { disk.Write(func() { stored = append(stored, what) }) }

	write("synced")
	disk.Sync(func() { stored = append(stored, "told") })
	write("after the sync began")
	runFor(loop, time.Second)
	write("in a sync that the crash cut short")
	disk.Sync(func() { t.Error("a sync completed after the crash") })
	write("never synced")
	disk.Crash()
	disk.Sync(func() {})
	runFor(loop, time.Second)

	if !slices.Equal(stored, []string{"synced", "told"}) {
		t.Errorf("the disk holds %q", stored)
	}
}

func TestALinkKeepsOrderAndLosesItsShare(t *testing.T) {
	loop := &sim.Loop{}
	network := sim.NewNetwork(loop, sim.NewRandom(1))
	network.Link("a", "b").SetFault(sim.Fault{Loss: 0.25})
	var arrived []int
	for i := range 2000 {
		network.Link("a", "b").Send(false, func() { arrived = append(arrived, i) })
	}
	runFor(loop, time.Second)
	if !slices.IsSorted(arrived) || len(arrived) < 1400 || len(arrived) > 1600 {
		t.Errorf("%d of 2000 arrived; in order: %t", len(arrived), slices.IsSorted(arrived))
	}

	network.Link("a", "b").SetFault(sim.Fault{Cut: true})
	_, lostThere := network.Link("a", "b").Send(false, func() {})
	_, lostBack := network.Link("b", "a").Send(false, func() {})
	if !lostThere || lostBack || network.Connected("b", "a") {
		t.Errorf("with one direction cut: lost there %t, lost back %t", lostThere, lostBack)
	}
}

// Saved scenarios replay only while these draws stay the same.
func TestAStreamDependsOnItsSeedAndNameAlone(t *testing.T) {
	random := sim.NewRandom(1)
	random.Stream("another").Below(10)
	stream := random.Stream("election m1")
	if got := []int{stream.Below(1000), stream.Below(1000), stream.Below(1000)}; !slices.Equal(got, []int{974, 439, 4}) {
		t.Errorf("got %v", got)
	}
}
