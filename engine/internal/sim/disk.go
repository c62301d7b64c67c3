package sim

import (
	"cmp"
	"time"
)

const (
	syncFastest = 600 * time.Microsecond
	syncSlowest = 1200 * time.Microsecond
)

// Disk decides when writes become durable. A write is a function that changes its owner's durable
// state: the disk calls it when a later Sync completes, and never if a crash comes first.
type Disk struct {
	loop      *Loop
	random    *Stream
	fault     DiskFault
	unsynced  []func()
	syncs     []*pendingSync
	busyUntil time.Duration
}

// DiskFault is what is wrong with a disk. The zero value is a healthy one.
type DiskFault struct {
	Latency      time.Duration // replaces the time that a sync takes, when set
	StalledUntil time.Duration
}

type pendingSync struct {
	takes    time.Duration // on a healthy disk
	complete func()
	timer    *Timer
}

// NewDisk makes an idle disk.
func NewDisk(loop *Loop, random *Stream) *Disk { return &Disk{loop: loop, random: random} }

// Write buffers one atomic change.
func (d *Disk) Write(change func()) { d.unsynced = append(d.unsynced, change) }

// Sync makes every earlier write durable, then calls done. Syncs complete in order.
func (d *Disk) Sync(done func()) {
	batch := d.unsynced
	sync := &pendingSync{takes: d.random.Between(syncFastest, syncSlowest), complete: func() {
		d.syncs = d.syncs[1:]
		for _, change := range batch {
			change()
		}
		done()
	}}
	d.unsynced, d.syncs = nil, append(d.syncs, sync)
	d.schedule(sync)
}

func (d *Disk) schedule(sync *pendingSync) {
	d.busyUntil = max(d.busyUntil, d.loop.now, d.fault.StalledUntil) + cmp.Or(d.fault.Latency, sync.takes)
	sync.timer = d.loop.At(d.busyUntil, phaseWorld, sync.complete)
}

// Fault is what is wrong with it.
func (d *Disk) Fault() DiskFault { return d.fault }

// SetFault changes the disk. The syncs under way start again, at the new pace.
func (d *Disk) SetFault(fault DiskFault) {
	d.fault, d.busyUntil = fault, 0
	for _, sync := range d.syncs {
		sync.timer.Cancel()
		d.schedule(sync)
	}
}

// Crash loses every write whose sync has not completed. A fault stays.
func (d *Disk) Crash() {
	for _, sync := range d.syncs {
		sync.timer.Cancel()
	}
	d.unsynced, d.syncs, d.busyUntil = nil, nil, 0
}
