package config

import "flag"

// FlagNames lists the flags that `etcd --help` does for a series, with their dashes.
func FlagNames(series string) (names []string) {
	newFlagSet(&Config{Options: Defaults()}, series).VisitAll(func(declared *flag.Flag) {
		if declared.Usage != "" {
			names = append(names, "--"+declared.Name)
		}
	})
	return names
}
