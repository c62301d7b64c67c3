package external

import (
	"bytes"
	"compress/flate"
	"io"
	"iter"
	"strings"
)

// Lines are compressed once they have this many bytes.
const blockBytes = 64 << 10

// packedLines is a list of lines that takes little memory. A full record stays for as long as its run does, and as
// inputs it took 11 MB.
type packedLines struct {
	blocks []block
	// latest has the lines that are in no block yet, and latestCount is their number.
	latest      []byte
	latestCount int
	// packer is used again for each block, since it takes a megabyte.
	packer *flate.Writer
}

type block struct {
	packed []byte
	count  int
}

// spare is an empty buffer in which to make the next line.
func (p *packedLines) spare() []byte { return p.latest[len(p.latest):] }

// add takes a line with its newline.
func (p *packedLines) add(line []byte) {
	p.latest = append(p.latest, line...)
	p.latestCount++
	if len(p.latest) < blockBytes {
		return
	}
	// None of this can fail, with a valid level and a buffer in memory.
	var packed bytes.Buffer
	if p.packer == nil {
		p.packer, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	p.packer.Reset(&packed)
	_, _ = p.packer.Write(p.latest)
	_ = p.packer.Close()
	p.blocks = append(p.blocks, block{bytes.Clone(packed.Bytes()), p.latestCount})
	p.latest, p.latestCount = p.latest[:0], 0
}

// close frees what only adding needs.
func (p *packedLines) close() { p.packer, p.latest = nil, bytes.Clone(p.latest) }

// after yields the lines that follow so many, each with its newline. It unpacks only the blocks that it comes to.
func (p *packedLines) after(count int) iter.Seq[string] {
	return func(yield func(string) bool) {
		skip := count
		yieldAll := func(text string) bool {
			for line := range strings.Lines(text) {
				if skip > 0 {
					skip--
				} else if !yield(line) {
					return false
				}
			}
			return true
		}
		for _, b := range p.blocks {
			if skip >= b.count {
				skip -= b.count
			} else if !yieldAll(b.unpack()) {
				return
			}
		}
		if skip < p.latestCount {
			yieldAll(string(p.latest))
		}
	}
}

func (b block) unpack() string {
	var text strings.Builder
	_, _ = io.Copy(&text, flate.NewReader(bytes.NewReader(b.packed))) // It is whole, and in memory.
	return text.String()
}
