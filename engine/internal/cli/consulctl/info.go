package consulctl

import (
	"maps"
	"slices"

	"raftarium/engine/internal/client"
)

func showInfo(in *invocation, _ []string) error {
	return in.ask("Error querying agent", func(consul client.Consul) error {
		self, err := client.Ask(consul, client.SelfRequest{})
		for _, section := range slices.Sorted(maps.Keys(self.Stats)) {
			in.Printf("%s:\n", section)
			figures := self.Stats[section]
			for _, name := range slices.Sorted(maps.Keys(figures)) {
				in.Printf("\t%s = %s\n", name, figures[name])
			}
		}
		return err
	})
}

func reload(in *invocation, _ []string) error {
	return in.ask("Error reloading", func(consul client.Consul) error {
		_, err := client.Ask(consul, client.ReloadRequest{})
		if err == nil {
			in.Printf("Configuration reload triggered\n")
		}
		return err
	})
}
