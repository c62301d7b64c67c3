package inspect_test

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"

	"raftarium/server/internal/inspect"
	"raftarium/server/internal/inspect/inspecttest"
)

// useScratch gives Read a temporary folder of its own, which must be empty when the test ends.
func useScratch(t *testing.T) string {
	t.Helper()
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("%v was left behind", left)
		}
	})
	return scratch
}

// fingerprint has the mode, time and hash of everything in a folder.
func fingerprint(t *testing.T, root string) map[string]string {
	t.Helper()
	prints := map[string]string{}
	must(t, filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		must(t, err)
		prints[name] = fmt.Sprint(info.Mode(), info.ModTime())
		if !info.IsDir() {
			prints[name] += fmt.Sprint(sha256.Sum256(readFile(t, name)))
		}
		return nil
	}))
	return prints
}

func setModes(t *testing.T, root string, folder, file fs.FileMode) {
	t.Helper()
	for name := range fingerprint(t, root) {
		mode := file
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			mode = folder
		}
		must(t, os.Chmod(name, mode))
	}
}

func TestNoInputChanges(t *testing.T) {
	root := t.TempDir()
	must(t, os.CopyFS(root, os.DirFS(filepath.Join(incidents, "etcd-leader-killed-then-paused"))))
	// etcd itself would repair the torn WAL, and fill the empty database.
	torn := walFilesIn(t, puts(50).write(t, root, 1, 7))[0]
	must(t, os.Truncate(torn, int64(bytes.Index(readFile(t, torn), []byte("k40")))))
	puts(50).write(t, root, 2)
	must(t, os.Truncate(inspecttest.DatabaseIn(puts(50).write(t, root, 3)), 0))
	t.Cleanup(func() { setModes(t, root, 0o700, 0o600) })
	for _, modes := range [][2]fs.FileMode{{0o700, 0o600}, {0o500, 0o400}} {
		setModes(t, root, modes[0], modes[1])
		before := fingerprint(t, root)
		document, err := inspect.Read(t.Context(), []string{root}, inspect.Options{Values: true})
		must(t, err)
		expect(t, "diverged keys", inspect.FactsOf(document).DivergedKeys, "[k7]")
		if after := fingerprint(t, root); !maps.Equal(before, after) {
			t.Errorf("the inputs were\n%v\nand are\n%v", before, after)
		}
	}
}

func TestADataFolderIsFoundFromAnyOfItsLevels(t *testing.T) {
	root := t.TempDir()
	folder := puts(5).write(t, root, 2)
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(folder, link))
	paths := []string{root, link}
	for _, level := range []string{"", "member", "member/wal", "member/snap", "member/snap/db"} {
		paths = append(paths, filepath.Join(folder, level))
	}
	// Naming a file twice does not make two members.
	for _, given := range append(slices.Collect(slices.Chunk(paths, 1)), paths) {
		stores := read(t, given...).Data.Clusters[0].Stores
		if len(stores) != 1 || stores[0].Name != "m2" || stores[0].WAL == nil || stores[0].Database == nil {
			t.Errorf("%v: %+v", given, stores)
		}
	}
}

func TestAnOlderFolderOfAMemberIsACopy(t *testing.T) {
	document := read(t, puts(3).write(t, t.TempDir(), 1), puts(5).write(t, t.TempDir(), 1))
	expectSaid(t, document, "Read the data of m1 and copy of m1.", "copy of m1 is behind", "agree, as far as each has got")
	expect(t, "leaders, of which one vote counted twice would be proof", leadersOf(document), "[]")
}

func TestMembersOfTwoClustersAreNotCompared(t *testing.T) {
	root, stranger := t.TempDir(), history{inspecttest.Put("k0", "other")}
	puts(1).write(t, root, 1)
	stranger.writeWAL(t, filepath.Join(root, "stranger"), 0xbeef, 2)
	must(t, stranger.store().Save(inspecttest.DatabaseIn(filepath.Join(root, "stranger"))))
	document := read(t, root)
	expectProblems(t, document, `2 clusters, here called etcd and etcd \(beef\)\. They have different IDs`)
	expect(t, "diverged keys", inspect.FactsOf(document).DivergedKeys, "[]")
	expectSaid(t, document, "Read the data of m1.", "Read the data of m2 (2).")
}

// branchPageOf is the offset of the root of the bucket of keys.
func branchPageOf(t *testing.T, path string) (page uint64, offset int) {
	t.Helper()
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true})
	must(t, err)
	defer db.Close()
	must(t, db.View(func(tx *bolt.Tx) error {
		page = uint64(tx.Bucket([]byte("key")).Root())
		return nil
	}))
	return page, int(page) * db.Info().PageSize
}

func TestABadDatabaseIsNamedAndTheRestIsRead(t *testing.T) {
	root := t.TempDir()
	puts(1000).write(t, root, 2, 3)
	puts(1000).write(t, root, 3)
	path := inspecttest.DatabaseIn(puts(1000).write(t, root, 1))
	sound := readFile(t, path)
	page, branch := branchPageOf(t, path)
	leaf := int(binary.NativeEndian.Uint64(sound[branch+24:])) * os.Getpagesize()
	check := func(problem string) {
		t.Helper()
		document := read(t, root)
		expectProblems(t, document, `disk8.member.snap.db: .*`+problem)
		expectSaid(t, document, "m1 1-1003 1003 2 - - - -", "1 key differs by value: k3.")
	}
	for problem, damage := range map[string]func([]byte) []byte{
		"database is empty":                    func([]byte) []byte { return nil },
		"database is cut short":                func(c []byte) []byte { return c[:branch] },
		"its first pages are corrupt":          func(c []byte) []byte { clear(c[:2*os.Getpagesize()]); return c },
		"database is corrupt.*overwritten":     func(c []byte) []byte { clear(c[branch:][:16]); return c },
		"database is corrupt.*in use twice":    func(c []byte) []byte { binary.NativeEndian.PutUint64(c[branch+24:], page); return c },
		"database is corrupt.*refers to page":  func(c []byte) []byte { c[branch+29] = 1; return c },
		"database is corrupt.*(bbolt|decoded)": func(c []byte) []byte { c[leaf+23] = 0x70; return c },
		"snapshot is corrupt.*SHA-256":         func(c []byte) []byte { return append(c, make([]byte, sha256.Size)...) },
	} {
		writeFile(t, path, damage(slices.Clone(sound)))
		check(problem)
	}
	running, err := bolt.Open(writeFile(t, path, sound), 0o600, nil)
	must(t, err)
	defer running.Close()
	check("database is locked, as by a running etcd")
}

func TestRandomDamageNeverEndsTheProcess(t *testing.T) {
	folder := puts(300).write(t, t.TempDir(), 1)
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The damage must be the same in every run.
	for _, path := range []string{inspecttest.DatabaseIn(folder), walFilesIn(t, folder)[0]} {
		sound, noticed := readFile(t, path), 0
		used := len(bytes.TrimRight(sound, "\x00"))
		for range 100 {
			damaged := slices.Clone(sound)
			for range 8 {
				// Most of a page's structure is at its start.
				damaged[random.IntN(used/4096)*4096+random.IntN(64)] = byte(random.Uint32())
			}
			writeFile(t, path, damaged)
			noticed += min(len(inspect.Problems(read(t, folder))), 1)
		}
		if noticed < 50 {
			t.Errorf("%s: only %d of 100 were noticed", path, noticed)
		}
		writeFile(t, path, sound)
	}
}

func TestOtherProgramsFilesAreNamed(t *testing.T) {
	root := t.TempDir()
	puts(1).write(t, root, 1)
	for _, name := range []string{"raft/raft.db", "raft/peers.info", "node-id", "serf/local.snapshot"} {
		writeFile(t, filepath.Join(root, "consul", name), []byte("x"))
	}
	writeFile(t, filepath.Join(root, "logs.zip"), []byte("PK\x03\x04"))
	writeFile(t, filepath.Join(root, "photo.png"), []byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"))
	other, err := bolt.Open(filepath.Join(root, "other"), 0o600, nil)
	must(t, errors.Join(err, other.Close()))
	document := read(t, root)
	expectProblems(t, document, `consul.*: it is Consul's data`, `logs\.zip is a zip archive`, `photo\.png`,
		`other: it is a bbolt database, but not etcd's`)
	expectSaid(t, document, "Read the data of m1.")
}

func TestAnArchiveWritesNothingOutsideAndFollowsNoLink(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	puts(5).write(t, root, 1)
	target := inspecttest.DatabaseIn(puts(5).write(t, outside, 2))
	archives, before := t.TempDir(), fingerprint(t, outside)
	useScratch(t)
	for _, prefix := range []string{outside + "/", "../../" + filepath.Base(outside) + "/", "link/"} {
		content := tarOf(t, root, func(name string) string { return prefix + name },
			&tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: outside},
			&tar.Header{Name: "hard/db", Typeflag: tar.TypeLink, Linkname: target})
		document := read(t, writeFile(t, filepath.Join(archives, "a.tgz"), gzipped(t, content)))
		expectProblems(t, document, `a\.tgz/link: it is a link`, `a\.tgz/hard/db: it is a link`)
		expectSaid(t, document, "Read the data of m1. ")
	}
	if !maps.Equal(before, fingerprint(t, outside)) {
		t.Error("the folder outside has changed")
	}
}

func TestADamagedArchiveIsReadUpToTheDamage(t *testing.T) {
	root := t.TempDir()
	puts(5).write(t, root, 2)
	puts(5).write(t, root, 1)
	whole := tarOf(t, root, unchanged)
	cut := gzipped(t, whole[:bytes.Index(whole, []byte("disk8"))+100])
	document := read(t, writeFile(t, filepath.Join(t.TempDir(), "a.tar.gz"), cut[:len(cut)-8]))
	expectProblems(t, document, `a\.tar\.gz: the archive is cut short`)
	expectSaid(t, document, "Read the data of m2.")
}

func TestUnpackingIsBounded(t *testing.T) {
	archives := t.TempDir()
	useScratch(t)
	headerOf := func(size int64) []byte {
		var header bytes.Buffer
		must(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "snap/db", Size: size}))
		return gzipped(t, header.Bytes())
	}
	// gzip files can be joined, so the test need not compress all that the reader would unpack.
	blanks := bytes.Repeat(gzipped(t, make([]byte, 8<<20)), 512)
	onion := []byte("core")
	for range 7 {
		onion = gzipped(t, onion)
	}
	for name, test := range map[string]struct {
		content []byte
		problem string
	}{
		"declared": {headerOf(1 << 40), "it unpacks to more than"},
		"bomb":     {gzipped(t, append(headerOf(4<<30), blanks...)), "it unpacks to more than"},
		"onion":    {onion, "it is inside more than 5 layers"},
	} {
		expectProblems(t, read(t, writeFile(t, filepath.Join(archives, name), test.content)), name+": "+test.problem)
	}
}

func TestAnInterruptRemovesWhatWasUnpacked(t *testing.T) {
	root := t.TempDir()
	puts(5).write(t, root, 1)
	content, scratch := tarOf(t, root, unchanged), useScratch(t)
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, feed := io.Pipe()
	defer feed.Close()
	go func() {
		defer interrupt()
		// The pipe then falls silent, and never ends.
		_, _ = feed.Write(content[:len(content)-2048])
		if unpacked, _ := filepath.Glob(filepath.Join(scratch, "*", "*")); len(unpacked) == 0 {
			t.Error("nothing was unpacked")
		}
	}()
	if _, err := inspect.Read(ctx, []string{"-"}, inspect.Options{Stdin: stdin}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestThereIsALimitOnDatabases(t *testing.T) {
	root := t.TempDir()
	for i := range 21 {
		must(t, puts(i).store().Save(filepath.Join(root, fmt.Sprintf("%02d.db", i))))
	}
	document := read(t, root)
	expectProblems(t, document, `20\.db: it was not read, since the limit is 20 databases`)
	expect(t, "verdict", document.Data.Clusters[0].Verdict, "agree")
}
