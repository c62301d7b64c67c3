package inspect

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// What one file may unpack to. The allowance is for the blank ends of WALs, which gzip shrinks a thousandfold.
const (
	unpackedAllowance = 2 << 30
	unpackedRatio     = 100
	maxUnpackedBytes  = 32 << 30
	// A .tar.gz of .tar.gz files of gzipped logs has five layers.
	maxLayers = 5
)

var (
	errOverBudget = fmt.Errorf("it unpacks to more than %d GiB and %d times its size, or to more than %d GiB, "+
		"and the rest was not read; if you trust it, unpack it yourself",
		unpackedAllowance>>30, unpackedRatio, maxUnpackedBytes>>30)
	errOverLimit = errors.New("the limit on unpacking was reached")
	errCutShort  = errors.New("the packed file is cut short")
	errTooDeep   = fmt.Errorf("it is inside more than %d layers of tar and gzip", maxLayers)
)

// budget counts the bytes of one file, those that gzip makes of them, and those that tar does. tar can make more than
// it is given, out of a sparse file.
type budget struct {
	ctx                         context.Context
	packed, inflated, extracted int64
	isSpent                     bool
}

func (b *budget) check() error {
	limit := min(unpackedAllowance+unpackedRatio*b.packed, maxUnpackedBytes)
	b.isSpent = b.isSpent || max(b.inflated, b.extracted) > limit
	if b.isSpent {
		return errOverLimit
	}
	return b.ctx.Err()
}

func (b *budget) meter(source io.Reader, count *int64) io.Reader {
	return &meter{budget: b, source: source, count: count}
}

// meter repeats its first error, so that a reader which has looked ahead does not lose it.
type meter struct {
	budget *budget
	source io.Reader
	count  *int64
	err    error
}

func (m *meter) Read(buffer []byte) (n int, err error) {
	if m.err == nil {
		m.err = m.budget.check()
	}
	if m.err == nil {
		n, m.err = m.source.Read(buffer)
		*m.count += int64(n)
	}
	if errors.Is(m.err, io.ErrUnexpectedEOF) {
		m.err = errCutShort
	}
	return n, m.err
}

func (g *gatherer) takeGzip(in input) {
	if in.depth == maxLayers {
		g.problems.add(in.name, errTooDeep)
		return
	}
	inflated, err := gzip.NewReader(in.content)
	if err != nil {
		g.noteBrokenArchive(in, err)
		return
	}
	content := in.budget.meter(inflated, &in.budget.inflated)
	g.take(input{in.name, strings.TrimSuffix(in.place, ".gz"), content, "", in.budget, in.depth + 1})
}

// takeTar never gives a name from the archive to the file system, and makes no link or folder. So no name can lead
// out of the temporary folder.
func (g *gatherer) takeTar(in input) {
	if in.depth == maxLayers {
		g.problems.add(in.name, errTooDeep)
		return
	}
	for archive := tar.NewReader(in.content); g.files <= maxFiles; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// gzip's checksum comes after the end of the archive.
			_, err = io.Copy(io.Discard, in.content)
			g.noteBrokenArchive(in, err)
			return
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			g.noteBrokenArchive(in, err)
			return
		}
		inner := path.Clean("/" + header.Name)
		switch header.Typeflag {
		case tar.TypeDir, tar.TypeXGlobalHeader:
		case tar.TypeReg, tar.TypeGNUSparse:
			if header.Size > maxUnpackedBytes {
				in.budget.isSpent = true
				return
			}
			content := in.budget.meter(archive, &in.budget.extracted)
			g.take(input{in.name + inner, in.place + inner, content, "", in.budget, in.depth + 1})
		default:
			g.files++
			g.problems.add(in.name+inner, errors.New("it is a link or a special file, which is not followed in an archive"))
		}
	}
}

func (g *gatherer) noteBrokenArchive(in input, err error) {
	switch {
	case err == nil || in.budget.isSpent:
	case isEnd(err):
		g.problems.add(in.name, errors.New("the archive is cut short. It was read up to there"))
	default:
		g.problems.add(in.name, fmt.Errorf("the archive is damaged (%w). It was read up to there", err))
	}
}

func isEnd(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errCutShort)
}

// spool copies content to a new file, leaving holes for blank blocks. If the content is cut short, so is the file,
// and whatever reads the file says so.
func spool(folder string, content io.Reader) (name string, err error) {
	file, err := os.CreateTemp(folder, "data-")
	if err != nil {
		return "", err
	}
	var size int64
	var readErr error
	for block := make([]byte, 64<<10); readErr == nil && err == nil; {
		var n int
		n, readErr = io.ReadFull(content, block)
		if bytes.Count(block[:n], []byte{0}) < n {
			_, err = file.WriteAt(block[:n], size)
		}
		size += int64(n)
	}
	if err := errors.Join(err, file.Truncate(size), file.Close()); err != nil {
		return "", fmt.Errorf("it could not be unpacked (%s); set TMPDIR to a folder with more room", causeOf(err).Error())
	}
	if !isEnd(readErr) {
		return "", fmt.Errorf("it could not be unpacked: %w", readErr)
	}
	return file.Name(), nil
}
