package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the linker in `make install` and `make dist`.
var version string

func describeVersion() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = strings.TrimPrefix(info.Main.Version, "v")
	}
	if name == "" {
		name = "(devel)"
	}
	return fmt.Sprintf("%s (%s, %s/%s)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// addVersion gives root a command and a flag that print the same line.
func addVersion(root *cobra.Command) {
	root.Version = describeVersion()
	root.SetVersionTemplate("raftarium {{.Version}}\n")
	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { cmd.Println("raftarium", root.Version) },
	})
}
