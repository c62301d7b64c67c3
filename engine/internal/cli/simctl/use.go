package simctl

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// use chooses the release of a program.
func use(c *call) error {
	if len(c.args) != 2 {
		return errUsage
	}
	install := c.Installers[c.args[0]]
	if install == nil {
		programs := strings.Join(slices.Sorted(maps.Keys(c.Installers)), " and ")
		return fmt.Errorf("only %s have other releases, and not %q", programs, c.args[0])
	}
	return install(c.args[1])
}
