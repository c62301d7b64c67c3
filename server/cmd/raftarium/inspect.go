package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"raftarium/server/internal/inspect"
	"raftarium/server/wire/inspection"
	"raftarium/static"
)

// inspector holds the flags of `raftarium inspect`.
type inspector struct {
	cmd                *cobra.Command
	site               fs.FS
	out                string
	isJSON, withValues bool
}

func inspectCommand() *cobra.Command {
	site, _ := static.Site() // Only a page needs it, and readAsset says so.
	return inspectWith(site)
}

func inspectWith(site fs.FS) *cobra.Command {
	i := &inspector{site: site}
	i.cmd = &cobra.Command{
		Use:   "inspect PATH... [--json] [--values] [-o OUT]",
		Short: "Read a real incident's logs and data, and show what happened",
		Long: "Read a real incident's logs and data, and show what happened.\n\n" +
			"PATH is a log of etcd or Consul, a data folder or snapshot of etcd, a folder or .tar.gz of any of these,\n" +
			"or - for standard input. No input is changed.\n\n" +
			"It prints a summary, and serves the page on loopback until Ctrl-C. With --json or -o it serves nothing.",
		Example: "  raftarium inspect m1.log m2.log m3.log data.tar.gz\n" +
			"  journalctl -u etcd | raftarium inspect - --json\n" +
			"  raftarium inspect incident/ -o post-mortem.html",
		DisableFlagsInUseLine: true,
		RunE:                  func(_ *cobra.Command, paths []string) error { return i.run(paths) },
	}
	flags := i.cmd.Flags()
	flags.BoolVar(&i.isJSON, "json", false, "print the facts as JSON, and not the summary")
	flags.BoolVar(&i.withValues, "values", false, "show values, and not only their sizes and checksums")
	flags.StringVarP(&i.out, "output", "o", "", "write `OUT`: a trace (.json), or one page that works offline (.html)")
	return i.cmd
}

func (i *inspector) run(paths []string) error {
	if len(paths) == 0 {
		return errors.New("inspect needs a path: a log, a data folder, a snapshot, an archive, or - for standard input")
	}
	if err := i.checkOutput(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(i.cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	options := inspect.Options{Values: i.withValues, Stdin: i.cmd.InOrStdin(), Output: i.out}
	document, err := inspect.Read(ctx, paths, options)
	switch {
	case ctx.Err() != nil:
		return exitStatus(statusInterrupted)
	case errors.Is(err, inspect.ErrOutputIsInput):
		return fmt.Errorf("%s was not written: %w", i.out, err)
	case err != nil:
		return err
	}
	i.printProblems(inspect.Problems(document))
	if inspect.IsEmpty(document) {
		return errors.New("no input is a log of etcd or Consul that shows a member, or data of etcd that can be read")
	}
	if err := i.print(document); err != nil {
		return err
	}
	if i.out != "" {
		return i.write(document)
	}
	if i.isJSON {
		return nil
	}
	return i.serve(ctx, document)
}

func (i *inspector) isPage() bool { return strings.EqualFold(filepath.Ext(i.out), ".html") }

// checkOutput fails before the reading, which can take minutes.
func (i *inspector) checkOutput() error {
	if !i.cmd.Flags().Changed("output") {
		return nil
	}
	if !i.isPage() && !strings.EqualFold(filepath.Ext(i.out), ".json") {
		return fmt.Errorf("-o %q must end in .json or .html, which chooses what to write", i.out)
	}
	if folder, err := os.Stat(filepath.Dir(i.out)); err != nil || !folder.IsDir() {
		return fmt.Errorf("%s cannot be written: there is no folder %s", i.out, filepath.Dir(i.out))
	}
	if i.isPage() {
		_, err := readAsset(i.site, inspectionTemplate)
		return err
	}
	return nil
}

func (i *inspector) printProblems(problems []string) {
	const most = 20
	for _, problem := range problems[:min(len(problems), most)] {
		i.cmd.PrintErrln("raftarium:", problem)
	}
	if len(problems) > most {
		i.cmd.PrintErrf("raftarium: %d more inputs had problems, which --json lists.\n", len(problems)-most)
	}
}

func (i *inspector) print(document *inspection.Document) error {
	if !i.isJSON {
		_, err := fmt.Fprint(i.cmd.OutOrStdout(), inspect.Text(document))
		return err
	}
	encoder := json.NewEncoder(i.cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(inspect.FactsOf(document))
}

func (i *inspector) write(document *inspection.Document) error {
	content, err := json.Marshal(document)
	if err == nil && i.isPage() {
		// An inspection is not played, so its page needs no engine.
		content, err = fillOfflinePage(i.site, inspectionTemplate, "An inspection", content, nil)
	}
	if err == nil {
		err = replaceFile(i.out, content, nil)
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", i.out, err)
	}
	held := "real names and keys, but no values"
	if i.withValues {
		held = "real names, keys and VALUES"
	}
	i.cmd.PrintErrf("Wrote %s. It holds %s.\n", i.out, held)
	return nil
}

func (i *inspector) serve(ctx context.Context, document *inspection.Document) error {
	content, err := json.Marshal(document)
	if err != nil {
		return err
	}
	listener, err := listen(ctx, "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := inspect.NewServer(content, pageFiles())
	i.cmd.Printf("\nThe page is at %s\n", server.URL(listener.Addr()))
	i.cmd.Println("Whoever has that address on this machine can read what was inspected. Ctrl-C ends it.")
	return serve(ctx, listener, server)
}
