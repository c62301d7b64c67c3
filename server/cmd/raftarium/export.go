package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"raftarium/engine/recording"
	"raftarium/engine/still"
	"raftarium/static"
)

// exporter holds the flags of `raftarium export`.
type exporter struct {
	cmd       *cobra.Command
	site      fs.FS
	out, view string
	step      int
}

func exportCommand() *cobra.Command {
	site, _ := static.Site() // only a page needs it, and offlinePage says so
	return exportFrom(site)
}

func exportFrom(site fs.FS) *cobra.Command {
	e := &exporter{site: site}
	e.cmd = &cobra.Command{
		Use:   "export NAME|FILE -o OUT",
		Short: "Write a scenario as a picture, an offline page or a trace",
		Long: "Write a scenario as a picture, an offline page or a trace. OUT's ending chooses:\n\n" +
			"  .svg   a still of one view, at the end of one step\n" +
			"  .html  one page that works with no network\n" +
			"  .json  the story and its whole trace",
		Example: "  raftarium export etcd-18667 -o logs.svg\n  raftarium export outage.md -o vote.svg --view messages --step 2",
		RunE:    func(_ *cobra.Command, names []string) error { return e.export(names) },
	}
	flags := e.cmd.Flags()
	flags.StringVarP(&e.out, "output", "o", "", "the file to write: .svg, .html or .json")
	flags.StringVar(&e.view, "view", "logs", "what a still shows: logs, topology or messages")
	flags.IntVar(&e.step, "step", 0, "the step whose end a still shows; 0 is the introduction (default the last)")
	return e.cmd
}

func (e *exporter) export(names []string) error {
	if len(names) != 1 {
		return errors.New("export needs one scenario: a file, or a name from `raftarium list`")
	}
	ending := strings.ToLower(filepath.Ext(e.out))
	if err := e.checkFlags(ending); err != nil {
		return err
	}
	source, builtIn, err := load(names[0])
	if err != nil {
		return err
	}
	if !builtIn && sameFile(names[0], e.out) {
		return fmt.Errorf("%s is the scenario itself; give -o another file", e.out)
	}
	options := still.Options{View: e.view}
	if e.cmd.Flags().Changed("step") {
		options.Step = &e.step
	}
	story, err := recording.Describe(source.Path, source.Content)
	if err != nil {
		return err
	}
	if err := options.Check(story); err != nil {
		return err
	}
	recorded, err := recording.Record(source.Path, source.Content)
	if err != nil {
		return err
	}
	if !builtIn {
		// An export is for other people, who have no business with the author's folders.
		recorded.Story.Path = filepath.Base(source.Path)
	}
	var content []byte
	switch ending {
	case ".svg":
		content, err = still.Draw(recorded, options)
	case ".html":
		content, err = offlinePage(e.site, recorded)
	default:
		content = recorded.JSON()
	}
	if err != nil {
		return err
	}
	if err := replaceFile(e.out, content, nil); err != nil {
		return fmt.Errorf("%s was not written: %w", e.out, err)
	}
	for _, note := range recorded.Story.Notes {
		e.cmd.PrintErrf("%s:%d: %s\n", source.Path, note.Line, note.Text)
	}
	for _, mismatch := range recorded.Mismatches {
		if mismatch.Diff == "" {
			e.cmd.PrintErrf("%s:%d: warning: %s; the export shows what happened\n", source.Path, mismatch.Line, mismatch.Cause)
			continue
		}
		e.cmd.PrintErrf("%s:%d: warning: not as expected (- expected, + actual); the export shows what happened\n%s\n",
			source.Path, mismatch.Line, mismatch.Diff)
	}
	return nil
}

func (e *exporter) checkFlags(ending string) error {
	if e.out == "" {
		return errors.New("export needs -o OUT, a file that ends in .svg, .html or .json")
	}
	if !slices.Contains([]string{".svg", ".html", ".json"}, ending) {
		return fmt.Errorf("%s must end in .svg, .html or .json, which chooses what to write", e.out)
	}
	for _, flag := range []string{"view", "step"} {
		if ending != ".svg" && e.cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s is only for .svg; a %s file holds the whole run", flag, ending)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

const (
	offlineTemplate    = "assets/offline-*.html"
	inspectionTemplate = "assets/inspection-*.html"
)

func offlinePage(site fs.FS, recorded *recording.Recording) ([]byte, error) {
	engine, err := readAsset(site, "assets/engine-*.wasm")
	if err != nil {
		return nil, err
	}
	return fillOfflinePage(site, offlineTemplate, recorded.Story.Title, recorded.JSON(), engine)
}

// fillOfflinePage fills one of the site's templates in one pass, so that a title cannot bring in a placeholder.
func fillOfflinePage(site fs.FS, pattern, title string, content, engine []byte) ([]byte, error) {
	template, err := readAsset(site, pattern)
	if err != nil {
		return nil, err
	}
	return []byte(strings.NewReplacer(
		"@@TITLE@@", html.EscapeString(title),
		"@@RECORDING@@", gzipBase64(content),
		"@@ENGINE@@", gzipBase64(engine),
	).Replace(string(template))), nil
}

func readAsset(site fs.FS, pattern string) ([]byte, error) {
	if paths, _ := fs.Glob(site, pattern); len(paths) == 1 {
		return fs.ReadFile(site, paths[0])
	}
	return nil, fmt.Errorf("this binary was built without the page's %s; build it with `make build`", pattern)
}

func gzipBase64(content []byte) string {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	// Writing to memory cannot fail.
	_, _ = zip.Write(content)
	_ = zip.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}
