package consulctl

import (
	"cmp"
	"encoding/base64"
	"flag"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
)

const statusNoMembers = 2

func listDatacenters(in *invocation, args []string) error {
	if err := atMost(0, args); err != nil {
		return err
	}
	return in.ask("Error listing datacenters", func(consul client.Consul) error {
		names, err := consul.Datacenters()
		if err == nil {
			in.Printf("%s\n", strings.Join(names, "\n"))
		}
		return err
	})
}

func defineMembers(flags *flag.FlagSet) action {
	detailed := flags.Bool("detailed", false, "print each agent's tags")
	wan := flags.Bool("wan", false, "list the servers of every datacenter")
	filter := flags.String("status", ".*", "a pattern that the status must match")
	return func(in *invocation, _ []string) error {
		pattern, err := regexp.Compile(*filter)
		if err != nil {
			return say("Failed to compile status regexp: %v", err)
		}
		var members []client.GossipMember
		err = in.ask("Error retrieving members", func(consul client.Consul) (err error) {
			members, err = consul.Members(*wan)
			return err
		})
		if err != nil {
			return err
		}
		members = slices.DeleteFunc(members, func(m client.GossipMember) bool { return !pattern.MatchString(m.Status) })
		if len(members) == 0 {
			return exitStatus(statusNoMembers)
		}
		slices.SortFunc(members, func(a, b client.GossipMember) int {
			return cmp.Or(cmp.Compare(segmentOf(a), segmentOf(b)), cmp.Compare(a.Name, b.Name))
		})
		if *detailed && members[0].Tags == nil {
			return refusal.Errorf("-detailed is not supported on a real cluster")
		}
		in.printColumns(memberRows(members, *detailed))
		return nil
	}
}

func segmentOf(m client.GossipMember) string {
	if m.IsClient {
		return "<default>"
	}
	return "<all>"
}

func memberRows(members []client.GossipMember, isDetailed bool) [][]string {
	rows := [][]string{{"Node", "Address", "Status", "Type", "Build", "Protocol", "DC", "Segment"}}
	if isDetailed {
		rows = [][]string{{"Node", "Address", "Status", "Tags"}}
	}
	for _, m := range members {
		row, kind := []string{m.Name, m.Address, m.Status}, "server"
		if m.IsClient {
			kind = "client"
		}
		if isDetailed {
			row = append(row, showTags(m))
		} else {
			row = append(row, kind, m.Version, "2", m.Datacenter, segmentOf(m))
		}
		rows = append(rows, row)
	}
	return rows
}

func showTags(m client.GossipMember) string {
	tags := map[string]string{}
	maps.Copy(tags, m.Tags)
	tags["segment"] = segmentOf(m)
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		pairs = append(pairs, name+"="+tags[name])
	}
	return strings.Join(pairs, ",")
}

func defineJoin(flags *flag.FlagSet) action {
	wan := flags.Bool("wan", false, "join the WAN pool, which federates datacenters")
	return func(in *invocation, addresses []string) error {
		if len(addresses) == 0 {
			return say("At least one address to join must be specified.")
		}
		joined := 0
		for _, address := range addresses {
			join := func(consul client.Consul) error { return consul.Join(address, *wan) }
			if err := in.ask("Error joining address '"+address+"'", join); err != nil {
				in.ReportRefusal(err)
				in.Errorf("%v\n", err)
			} else {
				joined++
			}
		}
		if joined == 0 {
			return say("Failed to join any nodes.")
		}
		in.Printf("Successfully joined cluster by contacting %d nodes.\n", joined)
		return nil
	}
}

func generateKey(in *invocation, _ []string) error {
	var key [32]byte
	for i := range key {
		key[i] = byte(in.Random(256))
	}
	in.Printf("%s\n", base64.StdEncoding.EncodeToString(key[:]))
	return nil
}

func leave(in *invocation, args []string) error {
	if len(args) > 0 {
		return say("Error found unexpected args: %v", args)
	}
	err := in.ask("Error leaving", client.Consul.Leave)
	if err == nil {
		in.Printf("Graceful leave complete\n")
	}
	return err
}

func defineForceLeave(flags *flag.FlagSet) action {
	prune := flags.Bool("prune", false, "also drop it from the list of members")
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return say("A single node name must be specified to force leave.")
		}
		return in.ask("Error force leaving", func(consul client.Consul) error { return consul.ForceLeave(args[0], *prune) })
	}
}

func listPeers(in *invocation, _ []string) error {
	return in.ask("Error getting peers: Failed to retrieve raft configuration", func(consul client.Consul) error {
		peers, err := consul.Peers(in.query)
		rows := [][]string{{"Node", "ID", "Address", "State", "Voter", "RaftProtocol"}}
		for _, peer := range peers {
			state := "follower"
			if peer.Leader {
				state = "leader"
			}
			rows = append(rows, []string{peer.Node, peer.ID, peer.Address, state, strconv.FormatBool(peer.Voter), peer.Protocol})
		}
		if err == nil {
			in.printColumns(rows)
		}
		return err
	})
}

func defineRemovePeer(flags *flag.FlagSet) action {
	address := flags.String("address", "", "the server's Raft address, or its name")
	id := flags.String("id", "", "the server's node ID")
	return func(in *invocation, _ []string) error {
		switch {
		case *address == "" && *id == "":
			return say("Error removing peer: an address or id is required for the peer to remove")
		case *address != "" && *id != "":
			return say("Error removing peer: cannot give both an address and id")
		}
		err := in.ask("Error removing peer", func(consul client.Consul) error { return consul.RemovePeer(in.query.Datacenter, *id, *address) })
		if err == nil && *id == "" {
			in.Printf("Removed peer with address %q\n", *address)
		} else if err == nil {
			in.Printf("Removed peer with id %q\n", *id)
		}
		return err
	}
}
