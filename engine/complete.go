package engine

import (
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/cli/certs"
	"raftarium/engine/internal/cli/consulctl"
	"raftarium/engine/internal/cli/curl"
	"raftarium/engine/internal/cli/etcdctl"
	"raftarium/engine/internal/cli/replicate"
	"raftarium/engine/internal/cli/systemd"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/consul/config"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/shell"
)

// Complete lists up to 200 words that could finish the last one of a line. Each starts with that
// word just as it was typed, and is quoted to match. One that ends in / or = may go on. It has no
// effect on the run.
func (t Terminal) Complete(line string) []string { return t.run.complete(1, line) }

// Complete is Terminal.Complete with this terminal's variables, machine and working directory.
func (t ExtraTerminal) Complete(line string) []string { return t.run.complete(t.number, line) }

func (r *Run) complete(terminal int, line string) []string {
	members, servers := machines(r.world.MembersOf(etcd.Product)), machines(r.world.MembersOf(consul.Product))
	etcdNames := etcdctl.Names{
		Members: members.names(), Keys: members.keys, MemberIDs: members.ids, Users: members.users, Roles: members.roles,
	}
	agents := r.operator.Consul.Names()
	consulNames := consulctl.Names{Servers: agents, Datacenters: servers.clusters(), Keys: servers.keys}
	daemonNames := replicate.Names{Servers: agents, Datacenters: servers.clusters()}
	return r.console.Complete(terminal, line, map[string]shell.Completer{
		"sim":              r.operator.Complete,
		"etcdctl":          etcdNames.Complete,
		"etcd":             r.completeEtcd,
		"ssh":              r.completeSSH,
		"systemctl":        systemd.CompleteSystemctl,
		"journalctl":       systemd.CompleteJournalctl,
		"openssl":          certs.CompleteOpenSSL,
		"kubeadm":          certs.CompleteKubeadm,
		"curl":             curl.Complete,
		"etcdutl":          etcdNames.Complete,
		"consul":           func(p shell.Partial) []string { return completeConsul(p, consulNames) },
		"consul-replicate": daemonNames.CompleteReplicator,
		"consul-template":  daemonNames.CompleteTemplater,
	})
}

func (r *Run) completeEtcd(p shell.Partial) []string {
	if strings.HasPrefix(p.Word, "-") {
		return r.operator.Etcd.FlagNames()
	}
	return p.Paths(p.Word)
}

// completeConsul adds `consul agent` to the commands of the client.
func completeConsul(p shell.Partial, names consulctl.Names) []string {
	switch {
	case len(p.Args) == 1:
		return append(names.Complete(p), "agent")
	case p.Args[1] != "agent":
		return names.Complete(p)
	}
	values := func(flag, typed string, _ map[string]string) []string {
		switch flag {
		case "-config-file", "-config-dir", "-data-dir", "-pid-file":
			return p.Paths(typed)
		case "-join", "-join-wan", "-retry-join", "-retry-join-wan":
			return names.Servers
		case "-datacenter":
			return names.Datacenters
		default:
			return nil
		}
	}
	return shell.Usage{Flags: shell.GoFlags(config.Flags()), Values: values}.Complete(p, p.Args[2:])
}

// completeSSH completes a host, and after it a command. The files that it offers are this machine's.
func (r *Run) completeSSH(p shell.Partial) (hosts []string) {
	if at := slices.IndexFunc(p.Args[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }); at >= 0 {
		return p.Command(p.Args[at+2:])
	}
	for _, m := range r.world.Machines.Machines() {
		hosts = append(hosts, m.Hosts()...)
	}
	return hosts
}

// machines are the members of one product.
type machines []*member.Member

func (all machines) names() (names []string) {
	for _, m := range all {
		names = append(names, m.Name)
	}
	return names
}

func (all machines) clusters() (names []string) {
	for _, m := range all {
		names = append(names, m.Group.Name)
	}
	return slices.Compact(names)
}

// near lists the member that a name or an address stands for, and then its cluster. Anything
// unknown, such as a variable, stands for the first member.
func (all machines) near(place string) machines {
	if len(all) == 0 {
		return nil
	}
	place = strings.Replace(strings.TrimPrefix(place, "http://"), "localhost", "127.0.0.1", 1)
	host, _, _ := strings.Cut(place, ":")
	at := slices.IndexFunc(all, func(m *member.Member) bool { return m.Name == host || m.Address == place || m.Group.Name == place })
	chosen := all[max(at, 0)]
	return append(machines{chosen}, chosen.Group.Members...)
}

// keys reads a store directly, since a request would take time and change the run.
func (all machines) keys(place string) (keys []string) {
	near := all.near(place)
	if at := slices.IndexFunc(near, func(m *member.Member) bool { return m.Node() != nil }); at >= 0 {
		for _, key := range near[at].Node().Machine.Keys() {
			keys = append(keys, record.Raw(key.Key))
		}
	}
	return keys
}

func (all machines) users(place string) []string { return etcd.UsersAndRoles(all.near(place)).Users }

func (all machines) roles(place string) []string { return etcd.UsersAndRoles(all.near(place)).Roles }

func (all machines) ids(place string) (ids []string) {
	for _, m := range all.near(place) {
		ids = append(ids, strconv.FormatUint(m.ID, 16))
	}
	return ids
}
