package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// archive packs dir under its own name. Order, dates, owners and modes do not depend on the machine.
func archive(dir, out string, date time.Time) error {
	var packed bytes.Buffer
	var add func(name string, mode fs.FileMode, size int) (io.Writer, error)
	var finish func() error
	if strings.HasSuffix(out, ".zip") {
		writer := zip.NewWriter(&packed)
		finish = writer.Close
		add = func(name string, mode fs.FileMode, _ int) (io.Writer, error) {
			header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: date}
			header.SetMode(mode)
			return writer.CreateHeader(header)
		}
	} else {
		compressor := gzip.NewWriter(&packed)
		writer := tar.NewWriter(compressor)
		finish = func() error { return errors.Join(writer.Close(), compressor.Close()) }
		add = func(name string, mode fs.FileMode, size int) (io.Writer, error) {
			return writer, writer.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: int64(size), ModTime: date})
		}
	}

	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if strings.TrimSuffix(name, ".exe") == "raftarium" {
			mode = 0o755
		}
		writer, err := add(filepath.Base(dir)+"/"+name, mode, len(content))
		if err == nil {
			_, err = writer.Write(content)
		}
		return err
	})
	err = errors.Join(err, finish())
	if err != nil {
		return err
	}
	return os.WriteFile(out, packed.Bytes(), 0o644) //nolint:gosec // It is to be published.
}
