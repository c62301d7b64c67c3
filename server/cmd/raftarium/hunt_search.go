package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"raftarium/engine/hunt"
)

// search tries seeds on every core. Seeds are handed out in order and each one begun is finished, so
// the find is that of the lowest failing seed, however the threads ran.
func search(ctx context.Context, try func(uint64) *hunt.Find, seeds seedRange, progress func(tried uint64)) (lowest *hunt.Find, tried uint64) {
	var lock sync.Mutex
	var workers sync.WaitGroup
	next := seeds.first
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			lock.Lock()
			defer lock.Unlock()
			for next <= seeds.last && lowest == nil && ctx.Err() == nil {
				seed := next
				next++
				lock.Unlock()
				find := try(seed)
				lock.Lock()
				if find != nil && (lowest == nil || seed < lowest.Seed) {
					lowest = find
				}
				tried++
				progress(tried)
			}
		})
	}
	workers.Wait()
	return lowest, tried
}

// meter draws a progress bar on a terminal. Anywhere else it prints a line now and then.
type meter struct {
	out      io.Writer
	terminal bool
	shown    time.Time
}

func newMeter(out io.Writer) *meter {
	m := &meter{out: out, shown: time.Now()}
	if file, ok := out.(*os.File); ok {
		info, err := file.Stat()
		m.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb"
	}
	return m
}

func (m *meter) show(share float64, label string) {
	const width, redraw, repeat = 30, 100 * time.Millisecond, 10 * time.Second
	switch since, filled := time.Since(m.shown), int(share*width); {
	case m.terminal && since >= redraw:
		_, _ = fmt.Fprintf(m.out, "\r[%s%s] %s\x1b[K", strings.Repeat("#", filled), strings.Repeat(".", width-filled), label)
	case since >= repeat:
		_, _ = fmt.Fprintln(m.out, label)
	default:
		return
	}
	m.shown = time.Now()
}

func (m *meter) clear() {
	if m.terminal {
		_, _ = fmt.Fprint(m.out, "\r\x1b[K")
	}
}
