package sim

import "time"

const (
	syncFastest = 600 * time.Microsecond
	syncSlowest = 1200 * time.Microsecond
)

// Disk decides when writes become durable. A write is a function that changes its owner's durable
// state: the disk calls it when a later Sync completes, and never if a crash comes first.
type Disk struct {
	loop      *Loop
	random    *Stream
	unsynced  []func()
	syncs     []*Timer
	busyUntil time.Duration
}

// NewDisk makes an idle disk.
func NewDisk(loop *Loop, random *Stream) *Disk { return &Disk{loop: loop, random: random} }

// Write buffers one atomic change.
func (d *Disk) Write(change func()) { d.unsynced = append(d.unsynced, change) }

// Sync makes every earlier write durable, then calls done. Syncs complete in order.
func (d *Disk) Sync(done func()) {
	batch := d.unsynced
	d.unsynced = nil
	d.busyUntil = max(d.busyUntil, d.loop.now) + d.random.Between(syncFastest, syncSlowest)
	d.syncs = append(d.syncs, d.loop.After(d.busyUntil-d.loop.now, func() {
		d.syncs = d.syncs[1:]
		for _, change := range batch {
			change()
		}
		done()
	}))
}

// Crash loses every write whose sync has not completed.
func (d *Disk) Crash() {
	for _, sync := range d.syncs {
		sync.Cancel()
	}
	d.unsynced, d.syncs, d.busyUntil = nil, nil, 0
}
