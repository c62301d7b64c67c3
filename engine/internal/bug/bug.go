// Package bug is the table of switches. Each brings back one historical fault as a small branch in
// the engine, and is named after its public report.
package bug

import (
	"fmt"
	"slices"
	"strings"
)

// Name identifies a switch.
type Name string

// The switches. All says what each does.
const (
	DropUnwantedReads     Name = "etcd-18667"
	ForgetPeersOnLeave    Name = "consul-750"
	AdvanceIndexEarly     Name = "etcd-13766"
	RevokeWithoutLeading  Name = "etcd-15247"
	SkipLockRecheck       Name = "etcd-11456"
	AnswerBeforeSync      Name = "etcd-14370"
	DropBoundaryTombstone Name = "etcd-18089"
	KeepWatchCursor       Name = "etcd-15271"
	AnswerProgressAtOnce  Name = "etcd-15220"
	SkipCompactedNotice   Name = "etcd-17529"
	ProgressBeforeStart   Name = "etcd-20221"
	LowerFutureCursor     Name = "etcd-20221-snapshot"
	KeepPermissionCache   Name = "etcd-14571"
	DefragWithoutIndex    Name = "etcd-14685"
	IgnoreScheduledMark   Name = "etcd-17780"
	SkipLoneTombstone     Name = "etcd-19179"
	DeletePendingSnapshot Name = "etcd-18055"
	DefragDuringInstall   Name = "etcd-20271"
	ServeStaleAtOnce      Name = "consul-4554"
)

// Product is the one that has the bug.
func (n Name) Product() string {
	product, _, _ := strings.Cut(string(n), "-")
	return product
}

// Switch describes one fault.
type Switch struct {
	Name    Name
	Summary string
	// Since has the first release with the fault in each series that gained it, and is empty if every older release
	// had it. FixedIn has the first release without it in each series that got the fix, and is empty if none has yet.
	// Both are oldest first.
	Since   []string
	FixedIn []string
	// Carried is the first prerelease of the next series with the fix, if that series had begun without it.
	Carried string
	// Needs is another fault, without which this one cannot show. Every release that had this one had that too.
	Needs Name
}

// All lists every switch.
func All() []Switch {
	return []Switch{{
		Name:    DropUnwantedReads,
		Summary: "a member with no waiting client drops a transaction's reads, so it never checks them",
		FixedIn: []string{"3.7.0-rc.0"},
	}, {
		Name:    ForgetPeersOnLeave,
		Summary: "a server that leaves blanks its own list of peers, so it can never campaign again",
		FixedIn: []string{"0.7"},
	}, {
		Name:    AdvanceIndexEarly,
		Summary: "the store's index advances before an entry is applied, so a commit and a crash in between lose it",
		Since:   []string{"3.5.0"},
		FixedIn: []string{"3.5.3"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    RevokeWithoutLeading,
		Summary: "a member revokes expired leases without making sure that it still leads",
		FixedIn: []string{"3.4.31", "3.5.13"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    SkipLockRecheck,
		Summary: "a waiter is given a lock without a check that its own key is still there",
		FixedIn: []string{"3.5.0"},
	}, {
		Name:    AnswerBeforeSync,
		Summary: "a sole voter applies and answers a write before its log is synced",
		FixedIn: []string{"3.4.21", "3.5.5"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    DropBoundaryTombstone,
		Summary: "compaction discards a delete at the very revision that it keeps, so a watch from there misses it",
		FixedIn: []string{"3.4.34", "3.5.16"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    KeepWatchCursor,
		Summary: "a watcher's position does not advance while it keeps up, so a snapshot replays its past",
		FixedIn: []string{"3.4.25", "3.5.8"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    AnswerProgressAtOnce,
		Summary: "a request for progress is answered at once, so the notice overtakes changes that are still to be sent",
		FixedIn: []string{"3.4.25", "3.5.8"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    SkipCompactedNotice,
		Summary: "a slow watcher that has no room for the news of a compaction is moved past the lost changes in silence",
		FixedIn: []string{"3.4.31", "3.5.13"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    ProgressBeforeStart,
		Summary: "a watcher of a future revision is sent progress notices, so its client resumes too early",
		FixedIn: []string{"3.4.38", "3.5.22", "3.6.2"},
		Carried: "3.7.0-beta.0",
	}, {
		Name:    LowerFutureCursor,
		Summary: "a snapshot moves a watcher of a future revision back to the present",
		FixedIn: []string{"3.4.38", "3.5.22", "3.6.2"},
		Carried: "3.7.0-beta.0",
	}, {
		Name:    KeepPermissionCache,
		Summary: "a member that installs a snapshot keeps its old permissions, so it alone refuses or allows a write",
		Since:   []string{"3.4.20", "3.5.5"},
		FixedIn: []string{"3.4.22", "3.5.6"},
	}, {
		Name:    DefragWithoutIndex,
		Summary: "defragmentation commits new rows under the old index, so after a crash their entries are applied again",
		Since:   []string{"3.5.0"},
		FixedIn: []string{"3.5.6"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    IgnoreScheduledMark,
		Summary: "a restart ignores an unfinished compaction's revision, so the revision falls if its rows are gone",
		FixedIn: []string{"3.4.32", "3.5.14"},
		Carried: "3.6.0-rc.0",
		Needs:   DropBoundaryTombstone,
	}, {
		Name:    SkipLoneTombstone,
		Summary: "a restart leaves out of the index a key that has only its delete, so the resumed compaction drops that",
		FixedIn: []string{"3.4.36", "3.5.18"},
		Carried: "3.6.0-rc.0",
	}, {
		Name:    DeletePendingSnapshot,
		Summary: "saving a leader's snapshot deletes an older one that is still to be opened, and the member panics",
		Since:   []string{"3.4.8"},
	}, {
		Name:    DefragDuringInstall,
		Summary: "defragmentation can rename a copy of the old database over a snapshot that is being installed",
		FixedIn: []string{"3.4.38", "3.5.23", "3.6.5"},
		Carried: "3.7.0-beta.0",
	}, {
		Name:    ServeStaleAtOnce,
		Summary: "a server answers stale reads before it has ever heard from a leader",
		FixedIn: []string{"1.2.3"},
	}}
}

// Lookup finds a switch by name.
func Lookup(name string) (Name, error) {
	if !slices.ContainsFunc(All(), func(s Switch) bool { return s.Name == Name(name) }) {
		return "", fmt.Errorf("no switch is named %q; `sim bug list` shows them", name)
	}
	return Name(name), nil
}

// Needs is the switch without which this one cannot show, or is empty.
func (n Name) Needs() Name {
	all := All()
	return all[slices.IndexFunc(all, func(s Switch) bool { return s.Name == n })].Needs
}

// Set holds the switches that are on.
type Set map[Name]bool

// Without returns the switches that are on here and off in another set.
func (s Set) Without(other Set) Set {
	rest := Set{}
	for name, on := range s {
		rest[name] = on && !other[name]
	}
	return rest
}

// Names lists the switches that are on, in the table's order.
func (s Set) Names() []string {
	var names []string
	for _, known := range All() {
		if s[known.Name] {
			names = append(names, string(known.Name))
		}
	}
	return names
}
