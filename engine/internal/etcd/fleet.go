// Package etcd is etcd's server on the shared member and store: how its process starts, its request path,
// state machine, defaults and errors.
package etcd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
)

// Product names etcd in the trace and in commands.
const Product = "etcd"

// Fleet is all the etcd of a run: its clusters, and the release that is installed.
type Fleet struct {
	// Launched is true once someone has run `etcd`. No cluster is then made for a client that finds none.
	Launched bool
	// Passwords are those of all clusters, since a backup can take a hash from one to another.
	Passwords password.Registry
	// OnToken, if set, is told the random part of each token that a member makes.
	OnToken func(prefix string)

	world *member.World
	seats []*seat
	// release is what `etcd` runs, on a machine that has had no member since it was chosen.
	release   member.Release
	installed map[*machine.Machine]*seat
	// authority issues the certificates of `sim cluster etcd --tls`.
	authority *pki.Certificate
}

// seat is a member as the picture has it. Processes and data folders come and go, and it stays.
type seat struct {
	*member.Member
	cluster *cluster
	// listedAs is the name that etcd knows it by, and peerURLs where its peers expect it.
	listedAs string
	peerURLs client.URLs
	// isAdded is true from `member add` until the next start. It may then have been given another URL.
	isAdded bool
	// process and launch are the latest. They are nil until the first start.
	process *machine.Process
	launch  *launch
	// unit is its service, if `sim` has installed one. installedAs is the text of that service's variables.
	unit        *machine.Unit
	machine     *machine.Machine
	installedAs string
}

// NewFleet makes a run's etcd, with no members.
func NewFleet(world *member.World) *Fleet {
	return &Fleet{world: world, release: defaultRelease(), installed: map[*machine.Machine]*seat{}}
}

// Release is the one that a new cluster runs.
func (f *Fleet) Release() member.Release { return asShipped(f.release) }

// Install makes a release the one that `etcd` runs on every machine, from its next start.
func (f *Fleet) Install(version string) error {
	release, err := ParseRelease(version)
	if err == nil {
		f.release = release
		clear(f.installed)
	}
	return err
}

// HasInstalled reports whether `sim` has given a member of this name the data folder /data/NAME, or would.
func (f *Fleet) HasInstalled(name string) bool {
	s := findSeat(f.seats, func(s *seat) bool { return s.Name == name })
	return s != nil && (s.unit != nil || s.isAdded && s.process == nil)
}

// releaseOn returns the release that `etcd` runs on a machine, with its defaults.
func (f *Fleet) releaseOn(m *machine.Machine) member.Release {
	release := f.Release()
	if last := f.installed[m]; last != nil {
		release = asShipped(last.Release)
	}
	for name, on := range f.world.Bugs {
		if name.Product() == Product {
			release.Bugs[name] = on
		}
	}
	return release
}

func (s *seat) options() Options { return s.Options.(Options) }

func (s *seat) server() *server {
	if node := s.Node(); node != nil {
		return node.Machine.(*server)
	}
	return nil
}

// isLive reports whether it has a process, even one that is paused.
func (s *seat) isLive() bool { return s.Node() != nil }

// seatOf finds the seat of one of the fleet's members.
func (f *Fleet) seatOf(m *member.Member) *seat {
	return findSeat(f.seats, func(s *seat) bool { return s.Member == m })
}

func findSeat(seats []*seat, matches func(*seat) bool) *seat {
	if at := slices.IndexFunc(seats, matches); at >= 0 {
		return seats[at]
	}
	return nil
}

// addSeat gives a cluster one more member, which has not started. A cluster joins the run with its first.
func (c *cluster) addSeat(name string, peerURLs client.URLs, release member.Release) (*seat, error) {
	world := c.fleet.world
	if len(c.seats) >= member.MaxMachines || len(world.Members()) >= member.MaxMembers {
		const format = "no machine can be made for %q: a cluster can have at most %d over its life, and a run %d"
		return nil, refusal.Errorf(format, name, member.MaxMachines, member.MaxMembers)
	}
	release.Bugs = maps.Clone(release.Bugs)
	m := &member.Member{Name: world.UnusedName(cmp.Or(name, peerURLs[0].Host), c.group.Name), Release: release}
	m.Address = c.fleet.clientAddressFor(peerURLs[0]).String()
	s := c.seat(m, name, peerURLs)
	if len(c.seats) == 1 {
		c.group.Members = []*member.Member{m}
		world.AddGroup(c.group)
	} else {
		c.group.Add(m)
	}
	m.Report()
	return s, nil
}

func (c *cluster) seat(m *member.Member, name string, peerURLs client.URLs) *seat {
	s := &seat{Member: m, cluster: c, listedAs: name, peerURLs: peerURLs}
	c.seats = append(c.seats, s)
	c.fleet.seats = append(c.fleet.seats, s)
	return s
}

// unusedClusterName follows `sim cluster`, and passes over the names that the cluster's members want.
func (f *Fleet) unusedClusterName(members client.InitialCluster) string {
	name := Product
	for number := 2; f.world.HasName(name) || members[name] != nil; number++ {
		name = fmt.Sprint(Product, number)
	}
	return name
}
