package etcd

import (
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
)

// chooseMachine gives the process a machine that has its addresses.
func (l *launch) chooseMachine() error {
	p, o := l.process, l.options
	network := p.Machine.Network
	listened := slices.Concat(o.ListenPeer, o.ListenClient, o.ListenClientHTTP, o.ListenMetrics)
	hosts := remoteHosts(listened)
	listensEverywhere := slices.ContainsFunc(listened, func(u client.URL) bool { return machine.IsWildcard(u.Host) })
	for _, host := range remoteHosts(slices.Concat(o.AdvertisePeer, o.AdvertiseClient)) {
		// An address that it only advertises may be mistyped. A name is taken to be in the DNS.
		if !machine.IsIP(host) || listensEverywhere {
			hosts = append(hosts, host)
		}
	}
	if len(hosts) == 0 {
		return nil
	}
	if err := p.ClaimHosts(hosts, o.Name, !network.Local.IsTaken()); err != nil {
		return err
	}
	l.chooseDisk()
	return nil
}

func remoteHosts(urls client.URLs) (hosts []string) {
	for _, url := range urls {
		if machine.IsRemote(url.Host) {
			hosts = append(hosts, url.Host)
		}
	}
	return hosts
}

// chooseDisk is for a process that has moved to another machine. Its files stay those of the shell that it was
// typed in, unless its own machine has the data folder, or the shell's is another member's.
func (l *launch) chooseDisk() {
	p := l.process
	own := p.Machine.Disk.In(p.Files.Directory())
	stored := storedAt(p.Files, l.logPath())
	if own.Exists(l.logPath()) || stored != nil && stored.name != l.options.Name {
		l.dataDisk = own
	}
}
