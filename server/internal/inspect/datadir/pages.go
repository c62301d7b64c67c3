package datadir

import (
	"context"
	"encoding/binary"
	"io"

	bolt "go.etcd.io/bbolt"
)

// The layout of a page, which bbolt keeps private. It is in the byte order of the machine that wrote it.
const (
	pageHeaderBytes    = 16
	branchElementBytes = 16
	branchFlag         = 0x01
	leafFlag           = 0x02
)

// checkBuckets makes sure that the pages of each bucket form a tree. Damage can make a page its own descendant.
// bbolt then descends until memory runs out, which no recover can catch.
func checkBuckets(ctx context.Context, tx *bolt.Tx, file io.ReaderAt) error {
	pageBytes := int64(tx.DB().Info().PageSize)
	trees := pageTrees{file, pageBytes, make([]bool, tx.Size()/pageBytes)}
	if err := trees.check(ctx, uint64(tx.Cursor().Bucket().Root())); err != nil {
		return err
	}
	return tx.ForEach(func(_ []byte, bucket *bolt.Bucket) error {
		// A small bucket is inline, and has no pages.
		if bucket == nil || bucket.Root() == 0 {
			return nil
		}
		return trees.check(ctx, uint64(bucket.Root()))
	})
}

type pageTrees struct {
	file      io.ReaderAt
	pageBytes int64
	isSeen    []bool
}

func (t pageTrees) check(ctx context.Context, root uint64) error {
	for pending := []uint64{root}; len(pending) > 0 && ctx.Err() == nil; {
		id := pending[len(pending)-1]
		if id >= uint64(len(t.isSeen)) {
			return corruption("it refers to page %d, and has only %d", id, len(t.isSeen))
		}
		if t.isSeen[id] {
			return corruption("page %d is in use twice", id)
		}
		t.isSeen[id] = true
		children, err := t.childrenOf(id)
		if err != nil {
			return err
		}
		pending = append(pending[:len(pending)-1], children...)
	}
	return ctx.Err()
}

// childrenOf lists the last child first, so that a stack reads the file forwards.
func (t pageTrees) childrenOf(id uint64) (children []uint64, err error) {
	offset := int64(id) * t.pageBytes
	header := make([]byte, pageHeaderBytes)
	if _, err := t.file.ReadAt(header, offset); err != nil {
		return nil, err
	}
	flags, count := binary.NativeEndian.Uint16(header[8:]), int(binary.NativeEndian.Uint16(header[10:]))
	isBranch := flags == branchFlag && count > 0
	if binary.NativeEndian.Uint64(header) != id || !isBranch && flags != leafFlag {
		return nil, corruption("page %d has been overwritten", id)
	}
	if !isBranch {
		return nil, nil
	}
	elements := make([]byte, count*branchElementBytes)
	if _, err := t.file.ReadAt(elements, offset+pageHeaderBytes); err != nil {
		return nil, corruption("page %d cannot be read: %w", id, err)
	}
	for end := len(elements); end > 0; end -= branchElementBytes {
		children = append(children, binary.NativeEndian.Uint64(elements[end-8:]))
	}
	return children, nil
}
