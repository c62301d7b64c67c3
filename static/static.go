// Package static embeds the built site. `make site` writes it to site/, which git ignores.
package static

import (
	"embed"
	"io/fs"
)

// The pattern matches this file too, so the package builds before the site does.
//
//go:embed all:*
var files embed.FS

// Site returns the built site, or false if this binary was made without it.
func Site() (fs.FS, bool) {
	site, err := fs.Sub(files, "site")
	if err == nil {
		_, err = fs.Stat(site, "index.html")
	}
	return site, err == nil
}
