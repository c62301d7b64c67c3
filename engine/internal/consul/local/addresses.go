package local

import (
	"maps"
	"net/netip"

	"raftarium/engine/internal/consuldb"
)

// withOwnAddress tags a service's address for both networks, if it is an IP address and no other has been given.
func withOwnAddress(row consuldb.Service) map[string]consuldb.ServiceAddress {
	ip, err := netip.ParseAddr(row.Address)
	if err != nil {
		return row.TaggedAddresses
	}
	family := "_ipv4"
	if ip.Is6() {
		family = "_ipv6"
	}
	own := consuldb.ServiceAddress{Address: row.Address, Port: row.Port}
	tagged := map[string]consuldb.ServiceAddress{"lan" + family: own, "wan" + family: own}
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
