package files

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func newPool() *Pool { return NewPool(func() time.Duration { return 0 }) }

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// counter is an attachment that knows how many times it has been copied, and whether it is gone.
type counter struct {
	copies  int
	removed bool
}

func (c *counter) Copy() Attachment { return &counter{copies: c.copies + 1} }
func (c *counter) Size() int64      { return 7 }
func (c *counter) Removed()         { c.removed = true }

func TestAnAttachmentMovesWithItsFileAndIsCopiedWithIt(t *testing.T) {
	disk, original := newPool().NewDisk().In(Home), &counter{}
	must(t, disk.Attach("a/log", "text", original), disk.Rename("a", "b"), Copy(disk, "b", disk, "c", func(int) {}))
	moved, _ := disk.Stat("b/log")
	copied, _ := disk.Stat("c/log")
	if moved.Attachment != original || copied.Attachment.(*counter).copies != 1 || copied.Size != 7 || original.removed {
		t.Errorf("moved %+v, copied %+v", moved, copied)
	}
	must(t, disk.Remove("b", true), disk.Write("c/log", "other"))
	if overwritten, _ := disk.Stat("c/log"); !original.removed || overwritten.Attachment != nil {
		t.Errorf("removed %+v, overwritten %+v", original, overwritten)
	}
}

func TestAMountIsAnotherNameForItsTarget(t *testing.T) {
	pool := newPool()
	local, other := pool.NewDisk(), pool.NewDisk()
	other.Mount("/data", local, "/data")
	other.Mount("/var/lib/etcd", other, "/data/m2")
	here, there := local.In("/"), other.In("/var/lib")
	must(t, there.WriteAll("etcd/member/db", "x"))
	if !here.Exists("/data/m2/member/db") || !slices.Equal(there.List("."), []string{"etcd"}) {
		t.Errorf("the target has %v, and the folder above the mount %v", here.List("/data"), there.List("."))
	}
	must(t, there.Rename("etcd", "old"))
	if here.Exists("/data/m2") || !slices.Equal(there.List("."), []string{"old"}) {
		t.Errorf("the target has %v, and the folder above the mount %v", here.List("/data"), there.List("."))
	}
}

func TestErrorsAreThoseOfTheSystemCalls(t *testing.T) {
	disk := newPool().NewDisk().In(Home)
	must(t, disk.WriteAll("full/file", ""), disk.MakeDirectory("empty"))
	for name, c := range map[string]struct{ got, want error }{
		"writing in no folder":     {disk.Write("none/file", ""), ErrNotExist},
		"writing below a file":     {disk.WriteAll("full/file/below", ""), ErrNotDirectory},
		"making a folder twice":    {disk.MakeDirectory("empty"), ErrExist},
		"removing a folder":        {disk.Remove("empty", false), ErrIsDirectory},
		"replacing a full folder":  {disk.Rename("empty", "full"), ErrNotEmpty},
		"moving a folder into it":  {disk.Rename("full", "full/inside"), ErrInvalid},
		"copying a folder into it": {Copy(disk, "full", disk, "full/inside", func(int) {}), ErrInvalid},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestRemovingAFileGivesItsSpaceBackEvenIfItIsOpen(t *testing.T) {
	pool := newPool()
	disk := pool.NewDisk().In(Home)
	open, err := disk.Open("log", false)
	must(t, err, disk.WriteAll("folder/large", strings.Repeat("x", MaxFileBytes)), disk.Remove("log", false), disk.Remove("folder", true))
	_, err = open.Write([]byte("late"))
	if err != nil || pool.bytes != 0 || pool.count != 0 {
		t.Errorf("got %v, with %d bytes in %d files", err, pool.bytes, pool.count)
	}
}
