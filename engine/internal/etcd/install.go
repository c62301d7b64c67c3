package etcd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
)

// This file is the half of `sim cluster` and `sim start` that an installer would do: it gives a member a
// machine, addresses and a systemd service.

// standardDataDir is where packages and kubeadm keep a member's data. Here it is another name for /data/NAME.
const standardDataDir = "/var/lib/etcd"

// Layout is where the members of a new cluster listen, and how.
type Layout struct {
	Token string
	// Addresses are the client ports of the first members. The rest get the next ones that are free.
	Addresses []machine.Address
	// TLS is nil for plain HTTP.
	TLS *TLSLayout
}

// Found makes a cluster of members that have their names and releases, and starts them.
func (f *Fleet) Found(name string, members []*member.Member, layout Layout) (*member.Group, error) {
	c := f.newCluster(name)
	c.tls = layout.TLS
	c.group.ClientVariables = layout.TLS.clientVariables()
	addresses := f.spread(layout.Addresses, len(members))
	list := client.InitialCluster{}
	taken := slices.Clone(addresses)
	for i, m := range members {
		peer := client.URL{Secure: layout.TLS != nil, Address: nextPort(addresses[i], taken)}
		taken = append(taken, peer.Address)
		list[m.Name] = client.URLs{peer}
		m.Address = addresses[i].String()
	}
	c.founding, c.foundsAgain = newFounding(list, cmp.Or(layout.Token, config.DefaultToken)), true
	for _, m := range members {
		m.ID = c.founding.idOf(m.Name)
		c.seat(m, m.Name, list[m.Name])
	}
	c.group.Members = members
	return c.group, f.world.Found(c.group)
}

// spread extends some addresses to a count. After one on another machine come that machine's neighbours in number.
func (f *Fleet) spread(given []machine.Address, count int) []machine.Address {
	var addresses []machine.Address
	for _, address := range given {
		addresses = append(addresses, address.Resolved())
	}
	for len(addresses) < count {
		if last := len(addresses) - 1; last >= 0 && machine.IsRemote(addresses[last].Host) {
			addresses = append(addresses, nextHost(addresses[last], addresses))
		} else {
			addresses = append(addresses, f.freeLoopback(addresses))
		}
	}
	return addresses
}

// freeLoopback follows the ports of etcd's own Procfile for as long as they stay below 65536.
func (f *Fleet) freeLoopback(coming []machine.Address) machine.Address {
	for number := 1; ; number++ {
		address := machine.Address{Host: "127.0.0.1", Port: "2379"}
		if number > 6 {
			address.Host = fmt.Sprint("127.0.0.", number)
		} else if number > 1 {
			address.Port = fmt.Sprint(number, "2379")
		}
		if !f.isTaken(address) && !slices.Contains(coming, address) {
			return address
		}
	}
}

func (f *Fleet) isTaken(address machine.Address) bool {
	text := address.String()
	return slices.ContainsFunc(f.seats, func(s *seat) bool { return s.Address == text })
}

// clientAddressFor is where a member that has only been given a peer URL will take clients.
func (f *Fleet) clientAddressFor(peer client.URL) machine.Address {
	address := peer.Resolved()
	stem, isUsual := strings.CutSuffix(address.Port, "80")
	address.Port = stem + "79"
	if !isUsual && machine.IsRemote(address.Host) {
		address.Port = "2379"
	} else if !isUsual || f.isTaken(address) {
		return f.freeLoopback(nil)
	}
	return address
}

func nextPort(after machine.Address, taken []machine.Address) machine.Address {
	port, _ := strconv.Atoi(after.Port) // It has been parsed as digits.
	for slices.Contains(taken, after) {
		port++
		after.Port = strconv.Itoa(port)
	}
	return after
}

// nextHost counts up an IP address, or the number in the first label of a name.
func nextHost(after machine.Address, taken []machine.Address) machine.Address {
	for slices.Contains(taken, after) {
		after.Host = machine.NextHost(after.Host)
	}
	return after
}

// install gives the member a machine and a configuration for its peer URL, unless it has them.
func (s *seat) install() error {
	options := s.options()
	if s.machine != nil && (!s.isAdded || slices.Equal(options.AdvertisePeer, s.peerURLs) || s.StoredTerm() > 0) {
		return nil
	}
	peer, c := s.peerURLs[0], s.cluster
	host, err := s.provideMachine(peer.Host)
	if err != nil {
		return err
	}
	advertised := client.URL{Secure: c.tls != nil, Address: client.ParseEndpoint(s.Address).Address}
	if machine.IsRemote(advertised.Host) && host.Network.Find(advertised.Host) != host {
		advertised.Address = c.fleet.clientAddressFor(peer)
	}
	s.machine = host
	options.Name = s.listedAs
	options.WALDir = ""
	options.AdvertisePeer, options.AdvertiseClient = s.peerURLs, client.URLs{advertised}
	options.ListenPeer = client.URLs{listenedAt(host, peer)}
	options.ListenClient = client.URLs{listenedAt(host, advertised)}
	options.ListenClientHTTP, options.ListenMetrics = nil, nil
	options.InitialCluster, options.InitialClusterToken = c.founding.list.String(), c.founding.token
	if machine.IsRemote(advertised.Host) && host.HasOwnLoopback() {
		loopback := advertised
		loopback.Host = "127.0.0.1"
		options.ListenClient = append(options.ListenClient, loopback)
	}
	options.DataDir = s.installService()
	options.ClientTLS, options.PeerTLS = config.TLS{}, config.TLS{}
	if c.tls != nil || peer.Secure {
		err = s.installTLS(&options)
	}
	s.Options = options
	s.Address = advertised.Address.String()
	return err
}

// provideMachine finds or makes the machine for a host. The first member of etcd is on the operator's own.
func (s *seat) provideMachine(host string) (m *machine.Machine, err error) {
	fleet := s.cluster.fleet
	network := fleet.world.Machines
	isEtcd := func(p *machine.Process) bool { return p.Args[0] == Product }
	isFirst := !network.Local.IsTaken() && !slices.ContainsFunc(network.Local.Processes(), isEtcd)
	onLoopback := !machine.IsRemote(s.cluster.seats[0].peerURLs[0].Host)
	switch {
	case machine.IsRemote(host) && network.Find(host) != nil:
		m = network.Find(host)
	case isFirst:
		m = network.Local
	case machine.IsRemote(host) && !onLoopback:
		m, err = network.Provide(host)
	default:
		m, err = network.ProvideNeighbour(s.Name)
	}
	if err != nil {
		return nil, err
	}
	m.ShareData()
	if machine.IsRemote(host) {
		m.Claim(host)
	}
	m.Claim(s.Name)
	return m, nil
}

// listenedAt is the URL to bind for one that is advertised. etcd binds addresses and not names.
func listenedAt(m *machine.Machine, advertised client.URL) client.URL {
	if machine.IsRemote(advertised.Host) && !machine.IsIP(advertised.Host) {
		advertised.Host = m.ProvideIP()
	}
	return advertised
}

// installService gives the member a unit, and returns its data folder. A machine's second member has its name in both.
func (s *seat) installService() (dataDir string) {
	disk := s.machine.Disk
	name, own := Product, "/data/"+s.Name
	if s.unit != s.machine.Unit(name) && (s.machine.Unit(name).Loaded != "" || disk.In("/").Exists(unitPath(name))) {
		name += "-" + s.Name
	}
	s.unit = s.machine.Unit(name)
	s.installedAs = ""
	switch root := disk.In("/"); {
	case root.Locate(standardDataDir) == root.Locate(own):
	case name != Product || root.Exists(standardDataDir):
		return own
	default:
		disk.Mount(standardDataDir, disk, own)
	}
	return standardDataDir
}

func unitPath(name string) string { return "/etc/systemd/system/" + name + ".service" }

// writeService writes the unit and its variables, if the settings have changed since it last did.
func (s *seat) writeService() error {
	defaults, _ := ParseRelease(s.Version) // It has been parsed before.
	current := config.Config{Settings: s.Settings, Options: s.options()}
	current.ForceNewCluster = false // `sim start` gives it for one start.
	text := current.Environment(seriesOf(s.Version), config.Config{Settings: defaults.Settings, Options: config.Defaults()})
	if text == s.installedAs {
		return nil
	}
	s.installedAs = text
	root, variables := s.machine.Disk.In("/"), "/etc/default/"+s.unit.Name
	state := config.StateExisting
	if s.isFounder() {
		state = config.StateNew
	}
	err := root.WriteAll(variables, text+"ETCD_INITIAL_CLUSTER_STATE="+state+"\n")
	if s.unit.Loaded == "" {
		s.unit.Description, s.unit.Enabled = "etcd key-value store", true
		s.unit.Loaded = "[Unit]\nDescription=" + s.unit.Description + "\n\n[Service]\nEnvironmentFile=-" + variables +
			"\nExecStart=/usr/bin/etcd\n\n[Install]\nWantedBy=multi-user.target\n"
		err = errors.Join(err, root.WriteAll(unitPath(s.unit.Name), s.unit.Loaded))
	}
	return err
}
