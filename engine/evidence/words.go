package evidence

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// describe says an event in plain words.
func (e *Event) describe() string {
	text := cmp.Or(e.Member, "a member") + " " + e.predicate()
	if e.Count > 1 {
		text += fmt.Sprintf(" (%s)", count(e.Count, "line"))
	}
	return text
}

func (e *Event) predicate() string {
	peer, inTerm, vote := cmp.Or(e.Peer, "a peer"), optional(" in term %d", e.Term), cmp.Or(e.Detail, "vote")
	why := optional(" (%s)", e.Detail)
	switch e.Kind {
	case Started:
		if e.Detail == "new" {
			return "started with no data"
		}
		return "started from its data"
	case Ready:
		return "caught up, and began to serve"
	case Stopping:
		return cmp.Or(stopReasons[e.Detail], "began to shut down")
	case Crashed:
		return "crashed" + why
	case Silent:
		return "went silent"
	case Resumed:
		return "logged again, with no restart"
	case Recovered:
		return "was given a new set of members by " + e.Detail
	case Follower, Candidate:
		return "became a " + string(e.Kind) + inTerm
	case PreCandidate:
		return "asked for pre-votes" + inTerm
	case Leader:
		return "won " + termName(e.Term)
	case Follows:
		return "learnt that " + peer + " leads" + optional(" term %d", e.Term)
	case LostLeader:
		return "lost its leader, " + peer
	case Voted:
		return "gave " + peer + " its " + vote + inTerm
	case RefusedVote:
		return "refused " + peer + " its " + vote + inTerm
	case GotVote:
		return "got the " + vote + " of " + peer + inTerm
	case SteppedDown:
		return "stepped down, for want of a quorum"
	case Transfer:
		return "began to hand the lead to " + peer
	case NoLeader:
		return "had no leader for a request"
	case Added, Promoted, Removed:
		return "logged that " + membershipChange(e.Kind, peer, e.Detail)
	case Configuration:
		return "counts " + listOf(e.Voters) + " as the voters"
	case PeerLost:
		return "lost contact with " + peer + why
	case PeerBack:
		return "made contact with " + peer
	case PeerUnhealthy:
		return "found " + peer + " unhealthy" + why
	case Gossip:
		return "heard by gossip: " + peer + " " + gossipNews[e.Detail]
	case Rejected:
		return "logged a refused connection" + why
	case ClockDrift:
		return "found that the clock of " + peer + " differs by " + span(e.Took)
	}
	return e.storagePredicate(peer)
}

func (e *Event) storagePredicate(peer string) string {
	atIndex := optional(" at entry %d", e.Index)
	switch e.Kind {
	case SnapshotSaved:
		return "saved a snapshot" + atIndex
	case SnapshotSent:
		return "began to send " + peer + " a snapshot" + atIndex
	case SnapshotInstalled:
		return "installed the leader's snapshot" + atIndex
	case Restored:
		return "restored a backup" + atIndex
	case Compacted:
		return "compacted its history" + optional(" up to revision %d", e.Index)
	case Defragmented:
		return "defragmented its database"
	case Alarm:
		return "logged the alarm " + e.Detail + optional(", raised by %s", e.Peer)
	case AlarmCleared:
		return "logged that the alarm " + e.Detail + " was cleared"
	case SlowSync:
		return "took " + span(e.Took) + " to sync its log"
	case SlowRequest:
		return "took " + span(e.Took) + " over a request"
	case LateHeartbeat:
		return "was " + span(e.Took) + " late with a heartbeat to " + peer
	}
	return "failed to apply " + describeRequest(e.Keys) + optional(" (%s)", e.Detail)
}

var stopReasons = map[string]string{
	"signal": "began to shut down, on a signal", "leave": "began to leave the cluster",
	"removed": "began to shut down, since it was removed",
}

var gossipNews = map[string]string{
	"alive": "joined", "suspect": "may have failed", "failed": "failed", "left": "left", "forced out": "was forced out",
}

func membershipChange(kind Kind, peer, detail string) string {
	switch kind {
	case Promoted:
		return peer + " was promoted to a voter"
	case Removed:
		return peer + " was removed" + optional(" by %s", detail)
	}
	return peer + " was added" + optional(" as a %s", detail)
}

func describeRequest(keys []string) string {
	if len(keys) == 0 {
		return "a request"
	}
	return "a request that writes " + listOf(keys)
}

func termName(term uint64) string { return cmp.Or(optional("term %d", term), "an election") }

func ledTerm(term uint64) string { return cmp.Or(optional("term %d", term), "an unknown term") }

// optional formats a value, unless it is zero.
func optional[T comparable](format string, value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprintf(format, value)
}

// count writes "1 line" or "2,000 lines".
func count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	switch {
	case n == 1:
		return digits + " " + noun
	case strings.HasSuffix(noun, "h"):
		return digits + " " + noun + "es"
	}
	return digits + " " + noun + "s"
}

// listOf writes "a, b and c". A long list ends with how many more there are.
func listOf(items []string) string {
	const most = 7
	if len(items) > most {
		items = append(items[:most-1:most-1], fmt.Sprintf("%d more", len(items)-most+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// span writes a duration to about two figures.
func span(micros int64) string {
	switch {
	case micros < millisecond:
		return "under 1 ms"
	case micros < second:
		return fmt.Sprintf("%d ms", micros/millisecond)
	case micros < 10*second && micros%second != 0:
		return fmt.Sprintf("%.1f s", float64(micros)/float64(second))
	case micros < 2*minute:
		return fmt.Sprintf("%d s", (micros+second/2)/second)
	case micros < 2*hour:
		return fmt.Sprintf("%d min", micros/minute)
	case micros < 2*day:
		return fmt.Sprintf("%.1f h", float64(micros)/float64(hour))
	}
	return fmt.Sprintf("%d days", micros/day)
}
