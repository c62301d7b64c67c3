package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"raftarium/engine/hunt"
)

const (
	statusFound       = 1
	statusInterrupted = 130
	// A run keeps little and throws much away, so the usual 100 would spend its time collecting.
	huntGCPercent = 800
)

// hunter holds the flags of `raftarium hunt`.
type hunter struct {
	cmd                                 *cobra.Command
	bugs                                []string
	product, seeds, shard, output, page string
}

func huntCommand() *cobra.Command {
	h := &hunter{}
	h.cmd = &cobra.Command{
		Use:   "hunt",
		Short: "Search random workloads and faults for a broken check, and shrink the find",
		Long: "Search random workloads and faults for a broken check, and shrink the find to a short scenario.\n\n" +
			"The exit status is 0 if nothing breaks, 1 on a find, 2 if an input is unusable, and 130 after Ctrl-C.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait for the run under way
			defer stop()
			return h.hunt(ctx)
		},
	}
	flags := h.cmd.Flags()
	flags.StringSliceVar(&h.bugs, "bug", nil, "turn on the switch with this `name`; may be repeated")
	flags.StringVar(&h.product, "product", "", "try only the seeds of this `product`: etcd or consul")
	flags.StringVar(&h.seeds, "seeds", "1..3000", "the seeds to try, as `A..B` or one number")
	flags.StringVar(&h.shard, "shard", "", "try only part `I/N` of the seeds, from 1/N to N/N")
	flags.StringVarP(&h.output, "output", "o", "", "write the find to this `file` (default: a new hunt-CHECK-SEED.t)")
	flags.StringVar(&h.page, "url", "http://127.0.0.1:8642/", "the `address` of the page that the link opens")
	return h.cmd
}

func (h *hunter) hunt(ctx context.Context) error {
	seeds, err := parseSeeds(h.seeds)
	if err == nil && h.cmd.Flags().Changed("shard") {
		seeds, err = seeds.shard(h.shard)
	}
	if err != nil {
		return err
	}
	tryer, err := hunt.New(h.bugs...)
	if err == nil && h.product != "" {
		tryer, err = tryer.Only(h.product)
	}
	if err != nil {
		return err
	}
	if err := h.vetDestinations(); err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(huntGCPercent))
	began, meter := time.Now(), newMeter(h.cmd.ErrOrStderr())
	find, tried := search(ctx, tryer.Try, seeds, func(tried uint64) {
		meter.show(float64(tried)/seeds.count(), fmt.Sprintf("%d of %.0f seeds", tried, seeds.count()))
	})
	meter.clear()
	switch {
	case find != nil:
		return h.report(shrink(ctx, find, meter), len(find.Commands))
	case ctx.Err() != nil:
		h.cmd.Printf("stopped: nothing broke in the first %d seeds; --seeds %d..%d goes on from there\n", tried, seeds.first+tried, seeds.last)
		return exitStatus(statusInterrupted)
	}
	h.cmd.Printf("ok: nothing broke in seeds %d..%d (%.1fs)\n", seeds.first, seeds.last, time.Since(began).Seconds())
	return nil
}

// vetDestinations refuses now what would otherwise fail after a long search.
func (h *hunter) vetDestinations() error {
	if page, err := url.Parse(h.page); err != nil || page.Scheme == "" || page.Host == "" && page.Scheme != "file" || strings.Contains(h.page, "#") {
		return fmt.Errorf("--url %q is not the address of a page, such as http://127.0.0.1:8642/", h.page)
	}
	if !h.cmd.Flags().Changed("output") {
		return nil
	}
	if info, err := os.Stat(h.output); h.output == "" || err == nil && info.IsDir() {
		return fmt.Errorf("-o %q is not the name of a file", h.output)
	}
	if info, err := os.Stat(filepath.Dir(h.output)); err != nil || !info.IsDir() {
		return fmt.Errorf("-o %s: there is no folder %s", h.output, filepath.Dir(h.output))
	}
	return nil
}

// shrink keeps what it has if it is interrupted.
func shrink(ctx context.Context, find *hunt.Find, meter *meter) *hunt.Find {
	defer meter.clear()
	shrinker := hunt.Shrink(find)
	for ctx.Err() == nil && shrinker.Step() {
		failed, of := shrinker.Progress()
		meter.show(float64(failed)/float64(max(of, 1)), fmt.Sprintf("shrinking seed %d: %d commands", find.Seed, len(shrinker.Best().Commands)))
	}
	return shrinker.Best()
}

// report prints the link even if the file cannot be written, since the link holds the whole find.
func (h *hunter) report(find *hunt.Find, unshrunk int) error {
	stem := fmt.Sprintf("hunt-%s-%d", find.Check, find.Seed)
	h.cmd.Printf("broken: %s: %s\n", find.Check, find.Text)
	h.cmd.Printf("found by seed %d, and shrunk from %d commands to %d\n", find.Seed, unshrunk, len(find.Commands))
	name, err := h.write(stem, find.Transcript())
	if err == nil {
		h.cmd.Printf("wrote %s\n", name)
	}
	h.cmd.Printf("with `raftarium serve` running, this opens it:\n%s#%s\n", h.page, linkTo(find, stem+".t"))
	if err != nil {
		return fmt.Errorf("the scenario was not written: %w", err)
	}
	return exitStatus(statusFound)
}

// write replaces a file only if -o names it.
func (h *hunter) write(stem, transcript string) (name string, err error) {
	const readable = 0o644
	if h.output != "" {
		if strings.EqualFold(filepath.Ext(h.output), ".md") {
			transcript = "```console\n" + transcript + "```\n"
		}
		return h.output, os.WriteFile(h.output, []byte(transcript), readable)
	}
	for copies, name := 1, stem+".t"; ; name = fmt.Sprintf("%s-%d.t", stem, copies) {
		file, err := os.OpenFile(filepath.Clean(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, readable)
		copies++
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return name, err
		}
		_, err = file.WriteString(transcript)
		return name, errors.Join(err, file.Close())
	}
}
