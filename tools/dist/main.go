// Command dist does the parts of a release that must come out the same on any machine. tools/dist.mk calls it.
//
//	dist notices PLATFORM...   print the dependencies' licences; stdin lists the bundled npm packages' folders
//	dist archive DIR OUT       pack DIR as a .tar.gz or a .zip, dated SOURCE_DATE_EPOCH
//	dist checksums FILE...     print what sha256sum would
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) > 1 && args[0] == "notices":
		return printNotices(os.Stdout, os.Stdin, args[1:])
	case len(args) == 3 && args[0] == "archive":
		seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64)
		if err != nil {
			return fmt.Errorf("SOURCE_DATE_EPOCH: %w", err)
		}
		return archive(args[1], args[2], time.Unix(seconds, 0).UTC())
	case len(args) > 1 && args[0] == "checksums":
		for _, name := range args[1:] {
			content, err := os.ReadFile(name) //nolint:gosec // The Makefile names the file.
			if err != nil {
				return err
			}
			fmt.Printf("%x  %s\n", sha256.Sum256(content), filepath.Base(name))
		}
		return nil
	}
	return errors.New("usage: dist notices PLATFORM... | archive DIR OUT | checksums FILE")
}
