package consul

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"raftarium/engine/internal/consul/config"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
)

// This file is the half of `sim cluster` and `sim start` that an installer would do: it gives an agent a machine,
// addresses, a configuration and a systemd service.

// Consul's usual ports.
const (
	portRaft = 8300
	portLAN  = 8301
	portWAN  = 8302
	portHTTP = 8500
)

// installation is what `sim` has given an agent.
type installation struct {
	machine *machine.Machine
	unit    *machine.Unit
	// folder holds the configuration.
	folder string
	host   string
	// text is the configuration as it was last written. It was made from chosen, and Consul reads it as written.
	text            string
	chosen, written Options
}

// Found makes a datacenter of servers that have their names and releases, and starts them.
func (f *Fleet) Found(name string, servers []*member.Member) (*member.Group, error) {
	d := find(f.datacenters, func(d *datacenter) bool { return d.group.Name == name })
	if d == nil {
		d = f.newDatacenter(name, name)
	}
	if err := f.AddServers(d.group, servers); err != nil {
		return nil, err
	}
	var failures error
	for _, m := range servers {
		failures = errors.Join(failures, m.Start())
	}
	return d.group, failures
}

func (f *Fleet) datacenterOf(group *member.Group) *datacenter {
	return find(f.datacenters, func(d *datacenter) bool { return d.group == group })
}

// AddServers installs more servers in a datacenter, and does not start them.
func (f *Fleet) AddServers(group *member.Group, servers []*member.Member) (err error) {
	d := f.datacenterOf(group)
	for i, m := range servers {
		installed, failure := d.install(m.Name, "127.0.0.", len(f.world.MembersOf(Product))+i+1)
		if err = failure; err != nil {
			servers = servers[:i]
			break
		}
		s := d.seatServer(m, m.Name)
		s.adopt(installed)
		m.Address = s.shownAddress()
	}
	if len(servers) > 0 {
		d.addToGroup(servers...)
	}
	return err
}

// AddClients installs a client agent for each name and site, and does not start them.
func (f *Fleet) AddClients(group *member.Group, places []member.Whereabouts) (added []member.Host, err error) {
	if err := f.haveRoomForClients(len(places)); err != nil {
		return nil, err
	}
	d, first := f.datacenterOf(group), group.Members[0].Release
	for _, place := range places {
		installed, err := d.install(place.Name, "127.0.1.", 1)
		if err != nil {
			return added, err
		}
		release, servers := first, first.Options.(Options)
		release.Bugs = maps.Clone(first.Bugs)
		release.Options = Options{
			LeaveOnTerminate: !servers.Legacy, Legacy: servers.Legacy,
			ACLToken: servers.ACLToken, AutopilotConfig: servers.AutopilotConfig,
		}
		s := d.seatClient(place.Name, place.Site, place.Name, release)
		s.adopt(installed)
		f.world.AddRelay(s.relay)
		added = append(added, s.relay)
	}
	return added, nil
}

// install finds an agent a machine, at the first free loopback address from a number on. In a datacenter that
// was started by hand on other addresses, it counts on from those.
func (d *datacenter) install(name, network string, number int) (i *installation, err error) {
	machines := d.fleet.world.Machines
	i = &installation{host: fmt.Sprint(network, number)}
	if len(d.seats) > 0 && machine.IsRemote(d.seats[0].lan.Host) && len(d.group.Members) > 0 {
		i.host = d.seats[0].lan.Host
	}
	isAt := func(s *seat) bool { return s.lan.Host == i.host || s.http.Host == i.host }
	for slices.ContainsFunc(d.fleet.seats, isAt) || machines.Find(i.host) != nil {
		i.host = machine.NextHost(i.host)
	}
	// The first member of a run is on the operator's own machine.
	local := machines.Local
	isFirst := len(local.Hosts()) == 0 && len(local.Processes()) == 0 && machines.Find(name) == nil
	switch {
	case machine.IsRemote(i.host):
		i.machine, err = machines.Provide(i.host)
	case isFirst && !hasConsulFiles(local):
		i.machine = local
	default:
		i.machine, err = machines.ProvideNeighbour(name)
	}
	if err != nil {
		return nil, err
	}
	i.machine.ShareData()
	if i.machine == local {
		local.ClaimAsGuest(name)
	} else {
		i.machine.Claim(name)
	}
	service := Product
	if hasConsulFiles(i.machine) {
		service += "-" + name
	}
	i.unit, i.folder = i.machine.Unit(service), "/etc/"+service+".d"
	return i, nil
}

func unitPath(service string) string { return "/etc/systemd/system/" + service + ".service" }

func hasConsulFiles(m *machine.Machine) bool {
	root := m.Disk.In("/")
	return root.Exists(unitPath(Product)) || root.Exists("/etc/consul.d")
}

func (s *seat) adopt(i *installation) {
	s.installation = i
	s.raft, s.lan, s.http = addressOf(i.host, portRaft), addressOf(i.host, portLAN), addressOf(i.host, portHTTP)
	if s.member != nil {
		s.wan = addressOf(i.host, portWAN)
	}
}

// spawnService brings the service's files up to date, and makes its process.
func (s *seat) spawnService() (*machine.Process, error) {
	i := s.installation
	if i.unit.Running() {
		return nil, fmt.Errorf("the service %s is running something else", i.unit.Name)
	}
	root, arguments := i.machine.Disk.In("/"), []string{Product, "agent", "-config-dir=" + i.folder}
	if i.unit.Loaded == "" {
		i.unit.Description, i.unit.Enabled = "Consul agent", true
		i.unit.Loaded = "[Unit]\nDescription=" + i.unit.Description + "\n\n[Service]\nExecStart=/usr/bin/consul agent " +
			arguments[2] + "\nExecReload=/bin/kill -HUP $MAINPID\n\n[Install]\nWantedBy=multi-user.target\n"
		if err := root.WriteAll(unitPath(i.unit.Name), i.unit.Loaded); err != nil {
			return nil, err
		}
	}
	if err := s.writeConfiguration(); err != nil {
		return nil, err
	}
	// An operator may have given the service another command line since.
	if last := s.agent; last != nil {
		arguments, root = last.process.Args, last.process.Files
	}
	return i.unit.Spawn(machine.Invocation{Args: arguments, Files: root}), nil
}

// writeConfiguration leaves alone a file that has been edited, unless `sim` has been given other settings since.
func (s *seat) writeConfiguration() error {
	i, options := s.installation, s.release.Options.(Options)
	root, file := i.machine.Disk.In("/"), i.folder+"/consul.json"
	present, _ := root.Read(file) // A file that has been removed counts as edited.
	if i.text != "" && present != i.text && reflect.DeepEqual(options, i.chosen) {
		return nil
	}
	text, _ := json.MarshalIndent(s.settings(options), "", "  ") // It is plain data.
	i.text, i.chosen = string(text)+"\n", options
	if present == i.text {
		return nil
	}
	if err := root.WriteAll(file, i.text); err != nil {
		return err
	}
	written, err := config.Load([]string{"-config-file=" + file}, config.HostOf(i.machine, root))
	i.written = optionsOf(written)
	return err
}

// settings are the keys of an agent's configuration file.
func (s *seat) settings(options Options) map[string]any {
	d, host := s.datacenter, s.installation.host
	settings := map[string]any{
		"node_name": s.name(), "datacenter": d.configuredName(), "data_dir": "/data/" + s.name(),
		"server": s.member != nil, "bind_addr": host, "client_addr": host, "disable_update_check": true,
		"leave_on_terminate": options.LeaveOnTerminate, "skip_leave_on_interrupt": options.SkipLeaveOnInterrupt,
		"retry_join": s.joinAddresses(options.Join), "retry_interval": "1s",
	}
	if machine.IsRemote(host) {
		settings["client_addr"] = "0.0.0.0"
	}
	if first := d.seats[0].agent; first != nil && first.lan.key != "" {
		settings["encrypt"] = first.lan.key
	}
	if options.ACLToken != "" {
		tokens := map[string]string{"master": options.ACLToken}
		settings["acl"] = map[string]any{"enabled": true, "default_policy": "deny", "tokens": tokens}
	}
	if s.member == nil {
		return settings
	}
	settings["autopilot"] = map[string]any{"cleanup_dead_servers": options.AutopilotConfig.CleanupDeadServers}
	if options.Bootstrap {
		settings["bootstrap"] = true
	} else if options.BootstrapExpect > 0 {
		settings["bootstrap_expect"] = options.BootstrapExpect
	}
	if others := s.federation(); others != nil {
		settings["retry_join_wan"], settings["retry_interval_wan"] = others, "1s"
	}
	return settings
}

// joinAddresses are those of the servers that are named, or with nil of the datacenter's other servers.
func (s *seat) joinAddresses(names []string) []string {
	addresses := []string{}
	for _, other := range s.datacenter.seats {
		if names == nil && other.member != nil && other != s {
			addresses = append(addresses, shortened(other.lan, portLAN))
		}
	}
	for _, name := range names {
		if other := s.datacenter.fleet.named(name); other != nil {
			addresses = append(addresses, shortened(other.lan, portLAN))
		} else if name != "none" {
			addresses = append(addresses, name)
		}
	}
	return addresses
}

// federation lists the servers that `sim` has installed in the other datacenters.
func (s *seat) federation() (addresses []string) {
	for _, other := range s.datacenter.fleet.seats {
		if other.installation != nil && other.wan.Port != "" && other.datacenter != s.datacenter {
			addresses = append(addresses, shortened(other.wan, portWAN))
		}
	}
	return addresses
}

func shortened(address machine.Address, usualPort int) string {
	if address == addressOf(address.Host, usualPort) {
		return address.Host
	}
	return address.String()
}

// retryJoin is that of the configuration, unless `sim start --join` has named others for an agent that it did
// not install.
func (a *agent) retryJoin() config.Retry {
	retry := a.config.RetryJoin
	if a.seat.installation == nil && a.options.Join != nil {
		retry.Addresses = a.seat.joinAddresses(a.options.Join)
	}
	return retry
}
