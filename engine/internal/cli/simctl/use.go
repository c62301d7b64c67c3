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
		return fmt.Errorf("%q has no other release; there are %s", c.args[0], strings.Join(slices.Sorted(maps.Keys(c.Installers)), " and "))
	}
	return install(c.args[1])
}
