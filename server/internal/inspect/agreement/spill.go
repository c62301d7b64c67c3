package agreement

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
)

const (
	// A part is meant to hold the keys of this many bytes of databases.
	databaseBytesPerPart = 16 << 20
	maxParts             = 1024
	blockBytes           = 16 << 10
)

// record is a row of a store without its value, or else an entry's write to a key.
type record struct {
	key []byte
	// store is the place of the row's store, or fromLog.
	store int
	// Holding has the row. Of a write, only Revision.Main is set, to the entry's index.
	Holding
}

const fromLog = -1

// spill sorts records into parts by their key, through a temporary file. Comparing one part at a time needs little
// memory, however many keys there are. Within a part, records keep their order.
type spill struct {
	file  *os.File
	size  int64
	seed  maphash.Seed
	parts []part
	// err is the first failure to write.
	err error
}

type part struct {
	blocks []block
	// tail has the records that are not in a block yet.
	tail []byte
}

type block struct {
	offset int64
	length int
}

func newSpill(folder string, databaseBytes int64) (*spill, error) {
	file, err := os.CreateTemp(folder, "keys-")
	parts := make([]part, min(databaseBytes/databaseBytesPerPart+1, maxParts))
	return &spill{file: file, seed: maphash.MakeSeed(), parts: parts}, err
}

func (s *spill) close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

func (s *spill) add(r record) {
	p := &s.parts[maphash.Bytes(s.seed, r.key)%uint64(len(s.parts))]
	numbers := [...]int64{
		int64(len(r.key)), int64(r.store), int64(r.State), r.Revision.Main, r.Revision.Sub, r.Lease, int64(r.Bytes),
		int64(r.Checksum),
	}
	for _, number := range numbers {
		p.tail = binary.AppendVarint(p.tail, number)
	}
	p.tail = append(p.tail, r.key...)
	if len(p.tail) < blockBytes {
		return
	}
	if _, err := s.file.WriteAt(p.tail, s.size); err != nil && s.err == nil {
		s.err = fmt.Errorf("the keys could not be sorted; set TMPDIR to a folder with more room: %w", err)
	}
	p.blocks = append(p.blocks, block{s.size, len(p.tail)})
	s.size += int64(len(p.tail))
	p.tail = p.tail[:0]
}

// each visits the records of a part. A record's key is good only during its visit.
func (s *spill) each(p *part, visit func(record)) error {
	var buffer []byte
	for _, b := range p.blocks {
		buffer = append(buffer[:0], make([]byte, b.length)...)
		if _, err := s.file.ReadAt(buffer, b.offset); err != nil {
			return err
		}
		eachInBlock(buffer, visit)
	}
	eachInBlock(p.tail, visit)
	return nil
}

func eachInBlock(data []byte, visit func(record)) {
	next := func() int64 {
		number, length := binary.Varint(data)
		data = data[length:]
		return number
	}
	for len(data) > 0 {
		var r record
		keyBytes := next()
		r.store, r.State = int(next()), State(next())
		r.Revision.Main, r.Revision.Sub = next(), next()
		r.Lease, r.Bytes, r.Checksum = next(), int(next()), uint64(next())
		r.key, data = data[:keyBytes], data[keyBytes:]
		visit(r)
	}
}
