package member

import (
	"time"

	"raftarium/engine/internal/trap"
)

// Defragmentation is a request to copy the database to a new file, and to give the copy its name.
type Defragmentation struct {
	// Begin runs when its turn has come, and says how long the copying will take.
	Begin func() time.Duration
	// Pack returns the copy of an image. It must stand for the same state.
	Pack func(Image) Image
	Done func()
	// OmitsIndex leaves the consistent index out of the commit that it starts with.
	OmitsIndex bool
	// SkipsGuard lets it run while the applier installs a snapshot.
	SkipsGuard bool
}

// Defragment starts a defragmentation, after those that were asked for before it.
func (b *Backend) Defragment(request Defragmentation) {
	if b.defragmenter == nil {
		b.defragmenter = b.process.NewRoutine(func() {
			for ; len(b.defragmentations) > 0; b.defragmentations = b.defragmentations[1:] {
				b.defragment(b.defragmentations[0])
			}
		})
	}
	b.defragmentations = append(b.defragmentations, request)
	if !b.defragmenter.Busy() {
		b.defragmenter.Run()
	}
}

func (b *Backend) defragment(request Defragmentation) {
	routine := b.defragmenter
	if !request.SkipsGuard {
		b.waits.until(routine, func() bool { return !b.isGuarded })
		b.isGuarded = true
	}
	original, copying := b.open, request.Begin()
	b.setHasCopy(true)

	capture := b.source.capture
	if request.OmitsIndex {
		capture = func() checkpoint { return b.source.capture().stampedWith(b.indexed) }
	}
	copied := b.awaitCommit(routine, capture)

	original.isLocked = true
	b.traps.await(routine, trap.BeforeDefragCopy, nil)
	if copying > 0 {
		routine.Sleep(copying)
	}
	b.traps.await(routine, trap.BeforeDefragRename, nil)
	b.rename(original, copied)
	b.wal.durable.RewriteStore(request.Pack)
	b.setHasCopy(false)
	original.isLocked = false

	if original != b.open {
		b.close(original)
	}
	if !request.SkipsGuard {
		b.isGuarded = false
	}
	request.Done()
}

// rename gives the database's name to the copy of one, whichever file has the name now. A snapshot that is
// pending will take it next, and a restart would use that one.
func (b *Backend) rename(original *database, copied checkpoint) {
	if b.named != original && len(b.pending) == 0 {
		b.wal.durable.store = copied
	}
	b.named = original
}

func (b *Backend) setHasCopy(has bool) {
	files := b.wal.durable.side
	files.HasCopy = has
	b.setSideFiles(files)
}

// Locked is true while a defragmentation keeps all readers and writers from the store.
func (b *Backend) Locked() bool { return b.open.isLocked }
