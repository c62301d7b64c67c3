package still

import (
	"slices"
	"strings"

	"raftarium/engine/trace"
)

// nameOf is a cluster's title: its name, its release, and whether a bug switch makes it unlike that release.
func nameOf(cluster trace.Cluster, members []*member) string {
	process := spokesman(members).process
	product := cluster.Product + " " + process.Version
	if cluster.Product == "consul" {
		product = strings.TrimSpace("Consul " + process.Version)
	}
	switch {
	case process.ModelledAs != "":
		product += " (modelled as " + process.ModelledAs + ")"
	case cluster.Product == "consul":
		product += " (model)"
	}
	if slices.ContainsFunc(members, func(m *member) bool { return len(m.process.BugsAdded) > 0 }) {
		product += ", bug on"
	}
	if slices.ContainsFunc(members, func(m *member) bool { return len(m.process.BugsRemoved) > 0 }) {
		product += ", bug off"
	}
	if cluster.Name == cluster.Product {
		return product
	}
	return cluster.Name + " · " + product
}

// noteReleases says how members are unlike their releases, for which a title may have no room.
func noteReleases(c *canvas, members []*member) {
	var remarks []string
	holders := map[string][]string{}
	add := func(m *member, remark string) {
		if holders[remark] == nil {
			remarks = append(remarks, remark)
		}
		holders[remark] = append(holders[remark], m.name)
	}
	for _, m := range members {
		if m.process.ModelledAs != "" {
			add(m, "Release "+m.process.Version+" is modelled as "+m.process.ModelledAs)
		}
		for _, name := range m.process.BugsAdded {
			// The release may have it all the same, since a cluster that names no version has every switch off.
			add(m, "Bug "+name+", which is off by default, is switched on")
		}
		for _, name := range m.process.BugsRemoved {
			add(m, "Bug "+name+", which the release had, is switched off")
		}
	}
	for _, remark := range remarks {
		c.note(remark + " for " + listOf(holders[remark]) + ".")
	}
}
