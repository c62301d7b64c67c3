package etcd

import (
	"cmp"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
)

// This file finds the place in the picture for a process that has learnt who it is. Real etcd has nothing like it.

// takeSeat finds the member's place in a cluster: that of its ID, or a free one of its name, or a new one.
func (l *launch) takeSeat(c *cluster, id uint64) (err error) {
	if l.seat != nil && l.seat.cluster != c {
		return refusal.Errorf("its data folder is from the cluster %s; start it with `etcd`", c.group.Name)
	}
	byID := c.group.ByID(id)
	l.seat = cmp.Or(
		l.seat,
		findSeat(c.seats, func(s *seat) bool { return s.Member == byID && !s.isLive() }),
		findSeat(c.seats, func(s *seat) bool { return s.listedAs == l.options.Name && !s.isLive() }),
	)
	if l.seat == nil {
		l.seat, err = c.addSeat(l.options.Name, l.options.AdvertisePeer, l.release)
	}
	return err
}

// seatFounders gives every founder a seat, and returns their IDs in the order of those seats.
func (l *launch) seatFounders(plan founding, self string) (ids []uint64, err error) {
	if len(plan.members) > member.MaxMachines {
		const format = "--initial-cluster has %d members, and the limit is %d"
		return nil, refusal.Errorf(format, len(plan.members), member.MaxMachines)
	}
	c := l.chooseCluster(plan.list, self)
	seats := map[*seat]uint64{}
	for _, name := range plan.list.Names() {
		s := l.seatForFounder(c, name, plan.list[name], name == self)
		if _, taken := seats[s]; s == nil || taken {
			s, err = c.addSeat(name, plan.list[name], l.release)
			if err != nil {
				return nil, err
			}
		}
		if name == self {
			l.seat = s
		}
		seats[s] = plan.idOf(name)
	}
	for _, s := range c.seats {
		if id, isFounder := seats[s]; isFounder {
			ids = append(ids, id)
			c.group.Retire(id, s.Member)
			if s.ID == 0 && s.Awaited == 0 {
				s.Renumber(id)
			}
		}
	}
	return ids, nil
}

func (l *launch) seatForFounder(c *cluster, name string, urls client.URLs, isSelf bool) *seat {
	if isSelf && l.seat != nil {
		return l.seat
	}
	usable := func(s *seat) bool { return s != l.seat && (!isSelf || !s.isLive()) }
	hasURLs := func(s *seat) bool { return s.isAt(urls) }
	return cmp.Or(
		findSeat(c.seats, func(s *seat) bool { return usable(s) && s.listedAs == name && hasURLs(s) }),
		findSeat(c.seats, func(s *seat) bool { return usable(s) && s.listedAs == name }),
		findSeat(c.seats, func(s *seat) bool { return usable(s) && hasURLs(s) && (s.isLive() || s.process == nil) }),
	)
}

// chooseCluster finds the cluster that a list of founders is about, or makes one. It is the cluster that has
// one of them by name and URL, or a process at another's URL, or that has had this member on this machine.
func (l *launch) chooseCluster(list client.InitialCluster, self string) *cluster {
	here := l.process.Machine
	isListed := func(s *seat) bool {
		return slices.ContainsFunc(list.Names(), func(name string) bool {
			// A loopback URL means another place on a machine that has a loopback address of its own.
			isElsewhere := !machine.IsRemote(list[name][0].Host) && s.machine != nil && !s.machine.SharesPorts(here)
			isThatMember := s.listedAs == name || s.isLive()
			if name == self {
				// Another process at this member's own URL only shows that it advertises the default.
				isThatMember = s.listedAs == name && !s.isLive()
			}
			return isThatMember && !isElsewhere && s.isAt(list[name])
		})
	}
	ranHere := func(s *seat) bool { return s.listedAs == self && !s.isLive() && s.machine == here }
	if related := cmp.Or(l.seat, findSeat(l.fleet.seats, isListed), findSeat(l.fleet.seats, ranHere)); related != nil {
		return related.cluster
	}
	return l.fleet.newCluster(l.fleet.unusedClusterName(list))
}

// isAt reports whether the member's peers expect it at some URLs, however those are spelt.
func (s *seat) isAt(urls client.URLs) bool {
	return s.peerURLs.Resolved().Match(urls.Resolved(), s.cluster.fleet.world.Machines) == nil
}

// takeID makes the seat the one that answers to an ID. A copy of its folder may have run in another.
func (s *seat) takeID(id uint64) {
	for _, other := range s.cluster.seats {
		if other != s && other.ID == id && !other.isLive() {
			other.Renumber(0)
		}
	}
	if s.ID != id {
		s.Renumber(id)
	}
}
