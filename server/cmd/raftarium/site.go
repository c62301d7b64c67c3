package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/spf13/cobra"

	"raftarium/server/internal/site"
	"raftarium/static"
)

func siteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "site DIR",
		Short: "Write the static site, for any file host",
		Long: "Write the page and the embeddable player to DIR. They work on any file host, under any path.\n\n" +
			"Run it again to upgrade. Nothing is deleted, so pages that are already open still find their own engine.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("site needs one folder to write to, such as `raftarium site public/raftarium`")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	force := cmd.Flags().Bool("force", false, "overwrite files, such as index.html, that raftarium did not write")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, err := builtSite()
		if err != nil {
			return err
		}
		kept, err := site.Write(files, args[0], *force)
		if conflict := new(site.ConflictError); errors.As(err, &conflict) {
			return fmt.Errorf("%w; choose another folder, or add --force", err)
		} else if err != nil {
			return err
		}
		for _, path := range kept {
			cmd.PrintErrf("raftarium: kept your own %s\n", path)
		}
		cmd.Printf("Wrote the site to %s\n", args[0])
		return nil
	}
	return cmd
}

// pageFiles serves the site. In a binary that has none, it says so.
func pageFiles() http.Handler {
	files, err := builtSite()
	if err == nil {
		return site.Handler(files)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, fmt.Sprintf("There is no page: %v. The members' ports and `raftarium exec` work without it.", err), http.StatusNotFound)
	})
}

// embeddedSite is a variable so that a test can stand for a binary that has none.
var embeddedSite = static.Site

func builtSite() (fs.FS, error) {
	files, built := embeddedSite()
	if !built {
		return nil, errors.New("this binary was built without the site; build it with `make build`")
	}
	return files, nil
}
