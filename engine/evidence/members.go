package evidence

import (
	"cmp"
	"path"
	"slices"
)

// maxMembers is the most that a cluster has over the whole of its logs. The lines of any more count as nobody's.
const maxMembers = 250

// member is a Member while it is being worked out. One with no Name stands for lines whose author cannot be told.
type member struct {
	Member
	// segments and facts are in order of time.
	segments []*segment
	facts    []*fact
	gaps     []gap
	// mixed says that some of its lines may count as nobody's, so that their absence proves nothing.
	mixed bool
	// nameRank says how sure its name is.
	nameRank int
}

// directory completes identities from all that a cluster's segments know.
type directory map[identity]identity

func (d directory) add(i identity) {
	if i.id != "" {
		d[identity{id: i.id}] = i.or(d[identity{id: i.id}])
	}
	if i.address != "" && i.name != "" {
		d[identity{address: i.address}] = identity{address: i.address, name: i.name}
	}
}

func (d directory) complete(i identity) identity {
	i = i.or(d[identity{id: i.id}])
	return i.or(d[identity{address: i.address}])
}

// keyOf is the part of an identity that lasts: an ID of etcd's, or the name of a Consul server if that is known.
func (c *cluster) keyOf(i identity) identity {
	if c.Product == etcd {
		return identity{id: i.id}
	}
	i = c.directory.complete(i)
	switch {
	case i.name != "":
		return identity{name: i.name}
	case i.address != "":
		return identity{address: i.address}
	}
	return identity{id: i.id}
}

func (c *cluster) find(i identity) *member { return c.byKey[c.keyOf(i)] }

// enrol finds or makes the member with an identity. It returns nil if that tells too little.
func (c *cluster) enrol(i identity) *member {
	key := c.keyOf(i)
	if key == (identity{}) || c.byKey[key] == nil && len(c.members) == maxMembers {
		return nil
	}
	if c.byKey[key] == nil {
		c.byKey[key] = &member{}
		c.members = append(c.members, c.byKey[key])
	}
	m, i := c.byKey[key], c.directory.complete(i)
	m.ID, m.Address = cmp.Or(i.id, m.ID), cmp.Or(i.address, m.Address)
	m.offerName(i.name, namedByOthers)
	return m
}

// A name is surer the higher its rank.
const (
	namedByOthers = iota + 1
	namedByData
	namedInOwnLog
	namedWithID
)

func (m *member) offerName(name string, rank int) {
	if name != "" && rank >= m.nameRank {
		m.Name, m.nameRank = name, rank
	}
}

// identifyMembers finds the cluster's members, and the author of each segment.
func (c *cluster) identifyMembers(names map[string]string) {
	c.directory, c.byKey = directory{}, map[identity]*member{}
	for _, s := range c.segments {
		s.distrustMixed()
		for _, known := range s.known {
			c.directory.add(s.complete(known))
		}
		if s.product == consul {
			c.directory.add(s.complete(s.self))
		}
	}
	for _, s := range c.segments {
		s.member = c.enrol(s.complete(s.self))
		if s.member != nil {
			s.member.offerName(s.self.name, namedInOwnLog)
			if s.nameSigned {
				s.member.offerName(s.self.name, namedWithID)
			}
		}
	}
	for _, s := range c.segments {
		for _, known := range s.known {
			c.enrol(s.complete(known))
		}
	}
	c.placeAnonymous()
	for _, m := range c.members {
		m.offerName(names[m.ID], namedByData)
		m.Unnamed = m.nameRank == 0
		if c.Product == etcd {
			m.Name = cmp.Or(m.Name, shortID(m.ID))
		}
		m.Name = cmp.Or(m.Name, m.Address, shortID(m.ID))
	}
}

// distrustMixed forgets what a segment took for its own from lines that may have been another's.
func (s *segment) distrustMixed() {
	switch {
	case s.client || s.overflows():
		s.self = identity{}
	case !s.run.mixed:
	case s.product == consul:
		s.self, s.version = identity{address: s.self.address}, ""
	case !s.nameSigned:
		s.self.name = ""
	}
}

// placeAnonymous finds authors for the segments in which no line says whose it is.
func (c *cluster) placeAnonymous() {
	type origin struct{ stem, host string }
	authors, byName := map[origin][]*member{}, map[string]*member{}
	for _, m := range c.members {
		if m.Name != "" {
			byName[m.Name] = m
		}
	}
	copies, isListed := map[copyKey]*member{}, false
	for _, s := range c.segments {
		if s.member == nil {
			continue
		}
		s.member.segments = append(s.member.segments, s)
		for _, o := range []origin{{s.stem, s.host}, {"", s.host}} {
			if len(authors[o]) < 2 && !slices.Contains(authors[o], s.member) && o != (origin{}) {
				authors[o] = append(authors[o], s.member)
			}
		}
		for _, f := range s.facts {
			isListed = isListed || f.voters != ""
			if f.precision < second {
				copies[f.copyKey()] = s.member
			}
		}
	}
	only := func(o origin) *member {
		if len(authors[o]) != 1 {
			return nil
		}
		return authors[o][0]
	}
	for _, s := range c.segments {
		if s.member != nil || s.client || s.run.mixed {
			continue
		}
		candidates := []*member{
			only(origin{s.stem, s.host}), only(origin{"", s.host}), byName[s.host], byName[path.Base(s.stem)],
		}
		if s.self.name != "" {
			candidates = []*member{byName[s.self.name]}
		}
		at := slices.IndexFunc(candidates, func(m *member) bool { return m != nil && m.couldWrite(s, copies) })
		if at >= 0 {
			s.member = candidates[at]
		} else if s.self.name == "" && isListed {
			s.member = c.onlyPossibleAuthor(s, copies)
		}
	}
	if len(c.members) == 0 {
		c.nameByOrigin()
	}
}

// onlyPossibleAuthor rules out the members that were writing another log at the time, and those that the segment has
// for peers. The caller makes sure that some line lists all the members.
func (c *cluster) onlyPossibleAuthor(s *segment, copies map[copyKey]*member) (author *member) {
	if len(s.facts) == 0 || len(c.members) > maxConfiguration {
		return nil
	}
	others := map[*member]bool{}
	for _, f := range s.facts {
		if f.misses() || f.kind == PeerBack || f.detail == "forced out" {
			others[c.find(f.peer)] = true
		}
	}
	for _, m := range c.members {
		if others[m] || !m.couldWrite(s, copies) {
			continue
		}
		if author != nil {
			return nil
		}
		author = m
	}
	return author
}

// couldWrite reports whether a segment is free of the member's own in time, or else a copy of one.
func (m *member) couldWrite(s *segment, copies map[copyKey]*member) bool {
	after, _ := slices.BinarySearchFunc(m.segments, s.last.time-second, func(own *segment, t int64) int {
		return cmp.Compare(own.first.time, t)
	})
	overlaps := after > 0 && m.segments[after-1].last.time > s.first.time+second
	return !overlaps || slices.ContainsFunc(s.facts, func(f *fact) bool { return copies[f.copyKey()] == m })
}

// nameByOrigin makes a member of each host or input, for logs that name nobody.
func (c *cluster) nameByOrigin() {
	byName := map[string]*member{}
	for _, s := range c.segments {
		if s.client {
			continue
		}
		name := cmp.Or(s.self.name, s.host, printable(path.Base(s.stem), maxName))
		if byName[name] == nil && len(c.members) < maxMembers {
			byName[name] = &member{Member: Member{Name: name}}
			byName[name].offerName(s.self.name, namedInOwnLog)
			c.members = append(c.members, byName[name])
		}
		s.member = byName[name]
	}
}
