package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"raftarium/server/internal/userfile"
)

// replaceFile swaps the content in at once, so that a failure leaves the old file whole, or none.
// If original is not nil, the file is replaced only if it still holds that.
func replaceFile(name string, content, original []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(name); err == nil {
		mode = info.Mode()
		if !mode.IsRegular() {
			return errors.New("it is not a regular file")
		} else if mode.Perm()&0o222 == 0 {
			return errors.New("it is read-only")
		}
		name, err = filepath.EvalSymlinks(name)
		if err != nil {
			return err
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(name), ".raftarium-*")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", filepath.Dir(name), failure.Err) // the draft's name would only puzzle
	} else if err != nil {
		return err
	}
	_, err = draft.Write(content)
	err = errors.Join(err, draft.Chmod(mode), draft.Close())
	if err == nil && original != nil {
		err = checkUnchanged(name, original)
	}
	if err == nil {
		err = os.Rename(draft.Name(), name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}

func checkUnchanged(name string, original []byte) error {
	current, err := userfile.Read(name)
	if err == nil && !bytes.Equal(current, original) {
		return errors.New("it changed while it ran; run it again")
	}
	return err
}
