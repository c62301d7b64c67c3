package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"raftarium/engine/evidence"
	"raftarium/server/internal/inspect/agreement"
	"raftarium/server/internal/inspect/datadir"
)

// cluster is the data of one etcd cluster.
type cluster struct {
	name string
	// id is 0 if there is no WAL to give it.
	id      uint64
	sources []*source
	// logged is the same cluster in the report of the logs, if it is there.
	logged *evidence.Cluster
	// names are unique among all clusters.
	names map[uint64]string

	log *datadir.Committed
	// compared has the source of each of stores.
	compared []*source
	stores   []*agreement.Store
	result   *agreement.Result
}

func hex(id uint64) string { return strconv.FormatUint(id, 16) }

// shortID stands for a member that has no name, and tells apart two that share one.
func shortID(id uint64) string { return fmt.Sprintf("%.8s", hex(id)) }

// groupSources goes by the cluster ID and the history of each WAL, and by the members of a database that has no WAL.
func groupSources(sources []*source) (clusters []*cluster) {
	for _, s := range sources {
		if s.wal == nil {
			continue
		}
		at := slices.IndexFunc(clusters, func(c *cluster) bool {
			return !slices.ContainsFunc(c.sources, func(other *source) bool { return datadir.AreStrangers(s.wal, other.wal) })
		})
		if at < 0 {
			at, clusters = len(clusters), append(clusters, &cluster{id: s.wal.ClusterID})
		}
		clusters[at].sources = append(clusters[at].sources, s)
	}
	for _, s := range sources {
		if s.wal != nil {
			continue
		}
		home := homeOf(s, clusters)
		if home == nil {
			home = &cluster{}
			clusters = append(clusters, home)
		}
		home.sources = append(home.sources, s)
	}
	return clusters
}

// homeOf is the cluster of a database that has no WAL. It is nil if there is none, or if several are as likely.
func homeOf(s *source, clusters []*cluster) *cluster {
	homes := slices.DeleteFunc(slices.Clone(clusters), func(c *cluster) bool {
		return !slices.ContainsFunc(s.memberIDs(), c.knows)
	})
	if len(homes) > 1 {
		homes = slices.DeleteFunc(homes, func(c *cluster) bool {
			db := c.newestDatabase()
			return db != nil && db.ClusterVersion != s.db.ClusterVersion
		})
	}
	if len(homes) != 1 {
		return nil
	}
	return homes[0]
}

func (c *cluster) knows(id uint64) bool {
	return slices.ContainsFunc(c.sources, func(s *source) bool { return slices.Contains(s.memberIDs(), id) })
}

// newestDatabase has the latest membership. It is nil if there is no database.
func (c *cluster) newestDatabase() (newest *datadir.Database) {
	for _, s := range c.sources {
		if s.db != nil && c.followsLog(s) && (newest == nil || s.db.Index > newest.Index) {
			newest = s.db
		}
	}
	return newest
}

// followsLog is false for a database that may be from before a restore, which counts the entries afresh.
func (c *cluster) followsLog(s *source) bool {
	isRestored := func(other *source) bool { return other.wal != nil && other.wal.IsRestored }
	return s.wal != nil || !slices.ContainsFunc(c.sources, isRestored)
}

// ownNames are the names that the data gives to members. One that has never started has an empty one.
func (c *cluster) ownNames() map[uint64]string {
	names := map[uint64]string{}
	byProgress := func(a, b *source) int { return cmp.Compare(a.progress(), b.progress()) }
	for _, s := range slices.SortedStableFunc(slices.Values(c.sources), byProgress) {
		if s.wal != nil {
			names[s.wal.MemberID] += ""
			maps.Copy(names, s.wal.Names)
		}
		if s.db != nil {
			for _, member := range s.db.Members {
				names[member.ID] = cmp.Or(member.Name, names[member.ID])
			}
		}
	}
	return names
}

func (c *cluster) isRemoved(id uint64) bool {
	db := c.newestDatabase()
	return db != nil && slices.Contains(db.Removed, id)
}

func (c *cluster) nameOf(id uint64) string {
	if id == 0 {
		return ""
	}
	return cmp.Or(c.names[id], shortID(id))
}

// namer keeps the names of clusters, members and copies apart.
type namer map[string]bool

func (n namer) claim(name, suffix string) string {
	unique := name
	for try := 1; n[unique]; try++ {
		unique = fmt.Sprintf("%s (%s)", name, suffix)
		if try > 1 || suffix == "" {
			unique = fmt.Sprintf("%s (%d)", name, try+1)
		}
	}
	n[unique] = true
	return unique
}

// nameClusters gives clusters and members the names that the report has for the same IDs, or else their own.
func nameClusters(clusters []*cluster, report *evidence.Report) {
	clusterNames, memberNames := namer{}, namer{}
	for _, logged := range report.Clusters {
		clusterNames[logged.Name] = true
		for _, member := range logged.Members {
			memberNames[member.Name] = true
		}
	}
	isTaken := map[string]bool{}
	for _, c := range clusters {
		at := slices.IndexFunc(report.Clusters, func(l evidence.Cluster) bool { return !isTaken[l.Name] && c.is(l) })
		switch {
		case at >= 0:
			c.logged, c.name = &report.Clusters[at], report.Clusters[at].Name
			isTaken[c.name] = true
		case c.id != 0:
			c.name = clusterNames.claim("etcd", shortID(c.id))
		default:
			c.name = clusterNames.claim("etcd", "")
		}
		c.nameMembers(memberNames)
		c.nameSources(memberNames)
	}
}

func (c *cluster) is(logged evidence.Cluster) bool {
	if logged.Product != "etcd" {
		return false
	}
	if logged.ID != "" && c.id != 0 {
		return logged.ID == hex(c.id)
	}
	return slices.ContainsFunc(logged.Members, func(member evidence.Member) bool {
		id, err := strconv.ParseUint(member.ID, 16, 64)
		return err == nil && c.knows(id)
	})
}

func (c *cluster) nameMembers(taken namer) {
	c.names = map[uint64]string{}
	if c.logged != nil {
		for _, member := range c.logged.Members {
			if id, err := strconv.ParseUint(member.ID, 16, 64); err == nil {
				c.names[id] = member.Name
			}
		}
	}
	own := c.ownNames()
	// A member that has replaced another of the same name gets the plain one.
	for _, isRemoved := range []bool{false, true} {
		for _, id := range slices.Sorted(maps.Keys(own)) {
			if c.names[id] == "" && c.isRemoved(id) == isRemoved {
				c.names[id] = taken.claim(showName(cmp.Or(own[id], shortID(id))), shortID(id))
			}
		}
	}
}

// nameSources also puts the members first, in order of name.
func (c *cluster) nameSources(taken namer) {
	foremost := map[uint64]*source{}
	for _, s := range c.sources {
		if s.wal == nil {
			continue
		}
		if rival := foremost[s.wal.MemberID]; rival == nil || s.progress() > rival.progress() {
			foremost[s.wal.MemberID] = s
		}
	}
	for _, s := range c.sources {
		switch base := filepath.Base(s.origin); {
		case s.wal != nil && foremost[s.wal.MemberID] == s:
			s.name, s.isMember = c.nameOf(s.wal.MemberID), true
		case s.wal != nil:
			s.name = taken.claim("copy of "+c.nameOf(s.wal.MemberID), "")
		case base == "db" || taken[showName(base)]:
			s.name = taken.claim(showName(s.origin), "")
		default:
			s.name = taken.claim(showName(base), "")
		}
	}
	slices.SortStableFunc(c.sources, func(a, b *source) int {
		switch {
		case a.isMember == b.isMember:
			return cmp.Compare(a.name, b.name)
		case a.isMember:
			return -1
		default:
			return 1
		}
	})
}

// members are the sources that stand for members.
func (c *cluster) members() []*source {
	return slices.DeleteFunc(slices.Clone(c.sources), func(s *source) bool { return !s.isMember })
}

func (c *cluster) compare(ctx context.Context, checksums *agreement.Checksums, scratch string) (err error) {
	var wals []*datadir.WAL
	for _, s := range c.sources {
		if s.wal != nil {
			wals = append(wals, s.wal)
		}
		if s.db != nil {
			c.compared = append(c.compared, s)
			c.stores = append(c.stores, &agreement.Store{Database: s.db, FollowsLog: c.followsLog(s)})
		}
	}
	c.log = datadir.Join(wals)
	input := agreement.Input{Stores: c.stores, Log: c.log, Checksums: checksums, Scratch: scratch}
	c.result, err = agreement.Compare(ctx, input)
	return err
}

// placeOf is the place of a source among the stores, if all its rows could be read.
func (c *cluster) placeOf(s *source) (place int, isRead bool) {
	place = slices.Index(c.compared, s)
	return place, place >= 0 && c.stores[place].Damage == nil
}
