package sim

import (
	"cmp"
	"slices"
	"time"
)

const (
	syncFastest = 600 * time.Microsecond
	syncSlowest = 1200 * time.Microsecond
)

// Disk decides when writes become durable. A write is a function that changes its owner's durable
// state: the disk calls it when a later Sync completes, and never if a crash comes first.
type Disk struct {
	loop       *Loop
	random     *Stream
	fault      DiskFault
	writes     []func() // not yet durable, oldest first
	unsynced   int      // the number of newest writes that no pending sync covers
	syncs      []pendingSync
	complete   func()
	generation int
	busyUntil  time.Duration
}

// DiskFault is what is wrong with a disk. The zero value is a healthy one.
type DiskFault struct {
	Latency      time.Duration // replaces the time that a sync takes, when set
	StalledUntil time.Duration
}

type pendingSync struct {
	takes  time.Duration // on a healthy disk
	writes int
	done   func()
}

// NewDisk makes an idle disk.
func NewDisk(loop *Loop, random *Stream) *Disk {
	d := &Disk{loop: loop, random: random}
	d.abandonSchedule()
	return d
}

// abandonSchedule turns the completions that are scheduled into events that do nothing. Few are ever
// cancelled, and a Timer for every sync makes a loaded cluster about 2% slower in WebAssembly.
func (d *Disk) abandonSchedule() {
	d.busyUntil = 0
	d.generation++
	generation := d.generation
	d.complete = func() {
		if d.generation == generation {
			d.completeOldest()
		}
	}
}

// Write buffers one atomic change.
func (d *Disk) Write(change func()) {
	d.writes = append(d.writes, change)
	d.unsynced++
}

// Sync makes every earlier write durable, then calls done. Syncs complete in order.
func (d *Disk) Sync(done func()) {
	d.syncs = append(d.syncs, pendingSync{takes: d.random.Between(syncFastest, syncSlowest), writes: d.unsynced, done: done})
	d.unsynced = 0
	d.schedule(&d.syncs[len(d.syncs)-1])
}

func (d *Disk) schedule(sync *pendingSync) {
	d.busyUntil = max(d.busyUntil, d.loop.now, d.fault.StalledUntil) + cmp.Or(d.fault.Latency, sync.takes)
	d.loop.schedule(d.busyUntil, phaseWorld, d.complete, nil)
}

func (d *Disk) completeOldest() {
	sync := d.syncs[0]
	for _, change := range d.writes[:sync.writes] {
		change()
	}
	d.syncs, d.writes = slices.Delete(d.syncs, 0, 1), slices.Delete(d.writes, 0, sync.writes)
	sync.done()
}

// Fault returns what is wrong with the disk.
func (d *Disk) Fault() DiskFault { return d.fault }

// SetFault changes the disk. The syncs under way start again, at the new pace.
func (d *Disk) SetFault(fault DiskFault) {
	d.fault = fault
	d.abandonSchedule()
	for i := range d.syncs {
		d.schedule(&d.syncs[i])
	}
}

// Crash loses every write whose sync has not completed. A fault stays.
func (d *Disk) Crash() {
	d.abandonSchedule()
	d.writes = nil
	d.unsynced = 0
	d.syncs = nil
}
