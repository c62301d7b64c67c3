package consulctl

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
)

// pairsFlag declares a flag that is given once for each KEY=VALUE.
func pairsFlag(flags *flag.FlagSet, name, usage string) *map[string]string {
	var pairs map[string]string
	flags.Func(name, usage, func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if !found {
			return say("Missing \"=\" value in argument: %s", text)
		}
		if pairs == nil {
			pairs = map[string]string{}
		}
		pairs[key] = value
		return nil
	})
	return &pairs
}

// unmodelledFlag declares a real flag that help does not list. The function that it returns refuses any value.
func unmodelledFlag(flags *flag.FlagSet, name, feature string) (refuse func() error) {
	value := flags.String(name, "", "not supported")
	return func() error {
		if *value == "" {
			return nil
		}
		return refusal.Errorf("-%s is not supported: Raftarium does not model %s", name, feature)
	}
}

func namespaceFlag(flags *flag.FlagSet) (refuse func() error) {
	return unmodelledFlag(flags, "namespace", "Consul Enterprise")
}

func defineCatalogNodes(flags *flag.FlagSet) action {
	detailed := flags.Bool("detailed", false, "also print whole IDs, tagged addresses and metadata")
	service := flags.String("service", "", "list only the nodes that have this service, once for each instance")
	meta := pairsFlag(flags, "node-meta", "KEY=VALUE that a node must have; may be repeated")
	refuseFilter := unmodelledFlag(flags, "filter", "filter expressions")
	refuseNear := unmodelledFlag(flags, "near", "network coordinates")
	return func(in *invocation, args []string) error {
		if err := cmp.Or(atMost(0, args), refuseFilter(), refuseNear()); err != nil {
			return err
		}
		nodes, err := in.readNodes(*service, *meta)
		if err != nil {
			return err
		}
		if len(nodes) == 0 {
			in.Errorf("No nodes match the given query - try expanding your search.\n")
			return nil
		}
		in.printColumns(nodeRows(nodes, *detailed))
		return nil
	}
}

// catalogQuery leaves out -stale, which Consul's commands for the catalog accept and do not use.
func (in *invocation) catalogQuery() client.Query {
	return client.Query{Datacenter: in.query.Datacenter}
}

func (in *invocation) readNodes(service string, meta map[string]string) (nodes []consuldb.Node, err error) {
	if service == "" {
		err = in.ask("Error listing nodes", func(consul client.Consul) error {
			reply, err := client.Ask(consul, client.NodesRequest{Query: in.catalogQuery(), NodeMeta: meta})
			nodes = reply.Value
			return err
		})
		return nodes, err
	}
	err = in.ask("Error listing nodes for service", func(consul client.Consul) error {
		reply, err := client.Ask(consul, client.InstancesRequest{Query: in.catalogQuery(), Service: service, NodeMeta: meta})
		for _, instance := range reply.Value {
			nodes = append(nodes, instance.Node)
		}
		return err
	})
	return nodes, err
}

func nodeRows(nodes []consuldb.Node, detailed bool) [][]string {
	rows := [][]string{{"Node", "ID", "Address", "DC"}}
	if detailed {
		rows[0] = append(rows[0], "TaggedAddresses", "Meta")
	}
	for _, node := range nodes {
		row := []string{node.Node, node.ID, node.Address, node.Datacenter}
		if detailed {
			row = append(row, joinPairs(node.TaggedAddresses), joinPairs(node.Meta))
		} else {
			row[1], _, _ = strings.Cut(node.ID, "-")
		}
		rows = append(rows, row)
	}
	return rows
}

func joinPairs(pairs map[string]string) string {
	var texts []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		texts = append(texts, key+"="+pairs[key])
	}
	return strings.Join(texts, ", ")
}

func defineCatalogServices(flags *flag.FlagSet) action {
	node := flags.String("node", "", "list only the services of this node")
	withTags := flags.Bool("tags", false, "also print each service's tags")
	meta := pairsFlag(flags, "node-meta", "KEY=VALUE that a service's node must have; may be repeated")
	refuseNamespace := namespaceFlag(flags)
	return func(in *invocation, args []string) error {
		if err := cmp.Or(atMost(0, args), refuseNamespace()); err != nil {
			return err
		}
		tags, err := in.readServiceTags(*node, *meta)
		if err != nil {
			return err
		}
		names := slices.Sorted(maps.Keys(tags))
		switch {
		case len(names) == 0:
			in.Errorf("No services match the given query - try expanding your search.\n")
		case *withTags:
			var text strings.Builder
			table := tabwriter.NewWriter(&text, 0, 0, 6, ' ', 0)
			for _, name := range names {
				_, _ = fmt.Fprintf(table, "%s\t%s\n", name, strings.Join(slices.Sorted(slices.Values(tags[name])), ","))
			}
			_ = table.Flush() // A builder cannot fail.
			in.Printf("%s\n", strings.TrimSpace(text.String()))
		default:
			in.Printf("%s\n", strings.Join(names, "\n"))
		}
		return nil
	}
}

// readServiceTags maps each service to its tags. For one node, Consul takes no notice of the metadata.
func (in *invocation) readServiceTags(node string, meta map[string]string) (tags map[string][]string, err error) {
	if node == "" {
		err = in.ask("Error listing services", func(consul client.Consul) error {
			reply, err := client.Ask(consul, client.ServicesRequest{Query: in.catalogQuery(), NodeMeta: meta})
			tags = reply.Value
			return err
		})
		return tags, err
	}
	tags = map[string][]string{}
	err = in.ask("Error listing services for node", func(consul client.Consul) error {
		reply, err := client.Ask(consul, client.NodeServicesRequest{Query: in.catalogQuery(), Node: node})
		if reply.Value != nil {
			for _, service := range reply.Value.Services {
				tags[service.Service] = append(tags[service.Service], service.Tags...)
			}
		}
		return err
	})
	return tags, err
}
