//go:build !unix

package main

import "os"

// sharesKeysWith is true, because a console gives Ctrl-C to every process that is attached to it.
func sharesKeysWith(*os.Process) bool { return true }
