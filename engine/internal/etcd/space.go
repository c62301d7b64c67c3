package etcd

import (
	"cmp"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

var errNoSpaceAfterWrite = member.Ambiguous(rpcerr.ErrNoSpace)

const (
	defaultQuota = 2 << 30
	// What the quota reckons that a put or a lease costs, beyond its key and value.
	rowCost, leaseCost = 256, 64

	pageBytes = 4096
	// An empty database file has this many pages in use, and one free.
	emptyPages = 4
	// bbolt lets a leaf hold this many rows however large they are, and splits it at the next.
	leafRows = 4
	// etcd commits its writes to the file in batches, this far apart.
	batchInterval = 100 * time.Millisecond

	// Defragmenting takes about this long for each whole MiB in use.
	defragmentPerMiB = 10 * time.Millisecond
)

// databaseFile estimates a member's bbolt file, which shrinks only when it is defragmented.
type databaseFile struct {
	size int64
	// lastLeaf holds the sizes of the newest rows, while each of them is larger than a page.
	lastLeaf [leafRows]int64
	rows     int
	// batchEnds is when the commit is due that takes the newest large row.
	batchEnds time.Duration
}

// write grows the file as bbolt does for large rows. Each commit copies the whole last leaf to free
// pages, or else to the end of the file, before it frees the old copy. So the file grows in jumps of
// several rows, and can end up beyond the quota. InUse is from before the changes.
func (f *databaseFile) write(changes []mvcc.Change, inUse int64, now time.Duration) {
	for _, change := range changes {
		row := int64(len(change.Key) + len(change.Value))
		if change.Deleted || row <= pageBytes {
			f.rows = 0
			continue
		}
		leaves := f.addRow(row)
		// The later rows of a batch share the copy that its first row made.
		if now >= f.batchEnds {
			f.batchEnds = now + batchInterval
			free := max(f.size-inUse, 0)
			for _, leaf := range leaves {
				free = f.allocate(leaf, free)
			}
		}
	}
}

// addRow puts a row in the last leaf, and returns the sizes of the leaves that must be written.
func (f *databaseFile) addRow(row int64) (leaves []int64) {
	if f.rows == leafRows {
		const half = leafRows / 2
		leaves = append(leaves, sum(f.lastLeaf[:half]))
		f.rows = copy(f.lastLeaf[:], f.lastLeaf[half:])
	}
	f.lastLeaf[f.rows] = row
	f.rows++
	return append(leaves, sum(f.lastLeaf[:f.rows]))
}

func sum(sizes []int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}

// allocate finds room for a leaf, and returns the free space that is left.
func (f *databaseFile) allocate(bytes, free int64) int64 {
	// The free space is known only to the nearest page.
	if bytes <= free+pageBytes {
		return free - bytes
	}
	f.size += (bytes + pageBytes - 1) / pageBytes * pageBytes
	return free
}

func (d *data) bytesInUse() int64 {
	return (emptyPages + (d.store.Size()+pageBytes/2)/pageBytes) * pageBytes
}

func (d *data) databaseSize() int64 { return max(d.file.size, d.bytesInUse()) + pageBytes }

func (s *server) quota() int64 { return cmp.Or(s.options.Quota, defaultQuota) }

// cost is what a command may add to the database. Deleting costs nothing, so it works when that is full.
func cost(c command) int64 {
	switch {
	case c.Grant != nil:
		return leaseCost
	case c.Op != nil && c.Op.Put != nil:
		return rowCost + int64(c.Op.Size())
	case c.Op != nil && c.Op.Txn != nil:
		branchCost := func(ops []mvcc.Op) (total int64) {
			for _, op := range ops {
				total += cost(command{Op: &op})
			}
			return total
		}
		return max(branchCost(c.Op.Txn.Then), branchCost(c.Op.Txn.Else))
	default:
		return 0
	}
}

func (s *server) overQuota(c command) bool {
	added := cost(c)
	return s.quota() > 0 && added > 0 && s.databaseSize()+added >= s.quota()
}

// runOutOfSpace raises the alarm, and then answers the call, if there is one.
func (s *server) runOutOfSpace(call *member.Call, answer error) {
	s.raise(client.Alarm{MemberID: s.node.ID, Type: client.NoSpace})
	if call == nil {
		return
	}
	s.await(func() bool {
		if s.alarmed(client.NoSpace) {
			call.Answer(nil, answer)
		}
		return !call.Open()
	})
}

// defragment gives back the space that compaction has freed, on this member alone. The member goes
// on with Raft meanwhile, but it applies nothing and reads nothing.
func (s *server) defragment(call *member.Call) {
	s.log.info("starting defragment")
	s.node.Backend.Defragment(member.Defragmentation{
		OmitsIndex: s.node.Bugs[bug.DefragWithoutIndex],
		SkipsGuard: s.node.Bugs[bug.DefragDuringInstall],
		Begin: func() time.Duration {
			s.log.info("defragmenting", "current-db-size-bytes", s.databaseSize(), "current-db-size-in-use-bytes", s.bytesInUse())
			return time.Duration(s.bytesInUse()>>20) * defragmentPerMiB
		},
		Pack: func(image member.Image) member.Image { return image.(data).packed() },
		Done: func() {
			s.data = s.packed()
			s.log.info("finished defragmenting directory", "current-db-size-bytes", s.databaseSize())
			s.log.info("finished defragment")
			call.Answer(s.header(), nil)
		},
	})
}

// packed is the same state in a file with no free pages.
func (d data) packed() data {
	d.file = databaseFile{size: d.bytesInUse()}
	return d
}

// whenUnlocked goes on with a call once no defragmentation locks the store, unless its client gives up meanwhile.
func (s *server) whenUnlocked(call *member.Call, next func()) {
	if !s.node.Backend.Locked() {
		next()
		return
	}
	s.await(func() bool {
		isDue := call.Open() && !s.node.Backend.Locked()
		if isDue {
			next()
		}
		return isDue || !call.Open()
	})
}
