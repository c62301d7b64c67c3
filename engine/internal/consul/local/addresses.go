package local

import (
	"fmt"
	"maps"
	"net/netip"
	"strings"

	"raftarium/engine/internal/consuldb"
)

// checkTaggedAddresses leaves out wan_ipv6, as Consul does.
func checkTaggedAddresses(row consuldb.Service) error {
	for _, tag := range []string{"lan_ipv4", "wan_ipv4", "lan_ipv6"} {
		tagged, isGiven := row.TaggedAddresses[tag]
		if _, family, _ := strings.Cut(tag, "_"); isGiven && familyOf(tagged.Address) != family {
			return fmt.Errorf("Service tagged address %q must be a valid %s address", tag, family)
		}
	}
	return nil
}

// familyOf is empty for anything but an IP address.
func familyOf(address string) string {
	switch ip, err := netip.ParseAddr(address); {
	case err != nil:
		return ""
	case ip.Unmap().Is4():
		return "ipv4"
	default:
		return "ipv6"
	}
}

// withOwnAddress tags a service's address for both networks, if it is an IP address and no other has been given.
func withOwnAddress(row consuldb.Service) map[string]consuldb.ServiceAddress {
	family := familyOf(row.Address)
	if family == "" {
		return row.TaggedAddresses
	}
	own := consuldb.ServiceAddress{Address: row.Address, Port: row.Port}
	tagged := map[string]consuldb.ServiceAddress{"lan_" + family: own, "wan_" + family: own}
	maps.Copy(tagged, row.TaggedAddresses)
	return tagged
}

// DescribeNode is an agent's entry in the catalog, with the addresses and the metadata that each agent adds.
func DescribeNode(id, name, datacenter, lanHost, wanHost string, meta map[string]string) consuldb.Node {
	node := consuldb.Node{
		ID: id, Node: name, Address: lanHost, Datacenter: datacenter,
		TaggedAddresses: map[string]string{"lan": lanHost, "lan_ipv4": lanHost, "wan": wanHost, "wan_ipv4": wanHost},
	}
	node.Meta = withSegment(meta)
	return node
}

func withSegment(meta map[string]string) map[string]string {
	all := map[string]string{"consul-network-segment": ""}
	maps.Copy(all, meta)
	return all
}
