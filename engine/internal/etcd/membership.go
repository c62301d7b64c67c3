package etcd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/rpcerr"
)

// The texts are etcd's.
var (
	errTransferTimeout = member.Ambiguous(rpcerr.Error{
		Code: rpcerr.Unknown, Message: "etcdserver: request timed out, leader transfer took too long", Named: true,
	})
	errBadURLs = rpcerr.Error{
		Code: rpcerr.InvalidArgument, Message: "etcdserver: given member URLs are invalid", Named: true,
	}
	errRemoved = errors.New("the member has been permanently removed from the cluster")
)

const (
	// A peer counts towards a healthy quorum once it has been connected for this long.
	healthInterval = 5 * time.Second
	// A learner may lack this share of the leader's log, and still be promoted.
	learnerLag = 0.1
	// A removed member stays up this long, so that its last answers get out.
	removalGrace = time.Second
)

func (d *data) sortMembers() {
	slices.SortFunc(d.members, func(a, b client.Member) int { return cmp.Compare(a.ID, b.ID) })
}

func (d *data) member(id uint64) (client.Member, bool) {
	if at := slices.IndexFunc(d.members, func(m client.Member) bool { return m.ID == id }); at >= 0 {
		return d.members[at], true
	}
	return client.Member{}, false
}

func (d *data) editMember(id uint64, edit func(*client.Member)) {
	d.members = slices.Clone(d.members)
	for i := range d.members {
		if d.members[i].ID == id {
			edit(&d.members[i])
		}
	}
}

func (d *data) config() (config member.Config) {
	for _, m := range d.members {
		config = config.With(m.ID, !m.IsLearner)
	}
	return config
}

func (d *data) change(c client.MemberChange) {
	switch c.Verb {
	case "add":
		d.members = append(slices.Clone(d.members), client.Member{ID: c.ID, PeerURLs: c.PeerURLs, IsLearner: c.Learner})
		d.sortMembers()
	case "promote":
		d.editMember(c.ID, func(m *client.Member) { m.IsLearner = false })
	case "update":
		d.editMember(c.ID, func(m *client.Member) { m.PeerURLs = c.PeerURLs })
	default: // remove one, or by force all the others
		d.members = slices.DeleteFunc(slices.Clone(d.members), func(m client.Member) bool {
			goes := (m.ID == c.ID) == (c.Verb == "remove")
			if goes {
				d.removed = append(slices.Clip(d.removed), m.ID)
			}
			return goes
		})
		d.editMember(c.ID, func(m *client.Member) { m.IsLearner = false })
	}
}

func (s *server) applyMemberChange(c client.MemberChange, waiting *member.Call) {
	before := s.members
	s.change(c)
	s.cluster.reconnect()
	for _, m := range before {
		if _, stays := s.member(m.ID); !stays {
			s.logMemberChange("remove", m)
		}
	}
	if changed, isMember := s.member(c.ID); isMember && c.Verb != "force" {
		s.logMemberChange(c.Verb, changed)
	}
	if slices.Contains(s.removed, s.node.ID) {
		s.leaving = true
		s.node.After(removalGrace, s.exitRemoved)
	}
	if waiting != nil {
		s.log.info("applied a configuration change through raft", "local-member-id", hexID(s.node.ID),
			"raft-conf-change-node-id", hexID(c.ID))
		list := s.memberList()
		if added, _ := s.member(c.ID); c.Verb == "add" {
			list.Member = &added
		}
		waiting.Answer(list, nil)
	}
}

func (s *server) exitRemoved() {
	s.node.Logf("WARN", "%v", errRemoved)
	s.log.warn("server error", "error", errRemoved)
	s.log.warn("data-dir used by this member must be removed")
	s.launch.exitStatus, s.launch.isClosing = 0, true
	s.node.Exit(func() {})
}

func (s *server) isLearner() bool {
	self, _ := s.member(s.node.ID)
	return self.IsLearner
}

func (s *server) memberList() client.Members {
	list := client.Members{Header: s.header(), Members: s.members}
	list.Header.Revision = 0
	return list
}

func (s *server) listMembers(call *member.Call, serializable bool) {
	// A server before 3.5 always answers from its own memory.
	local := serializable || seriesOf(s.node.Version) < "3.5"
	s.read(call, local, func() { call.Answer(s.memberList(), nil) })
}

// tally counts the voters, those that have ever started, and those connected for long enough.
func (s *server) tally(except uint64) (voters, started, healthy int) {
	for _, m := range s.members {
		if m.IsLearner || m.ID == except {
			continue
		}
		voters++
		if m.Name != "" {
			started++
		}
		since, connected := s.connectedTo(m.ID)
		if m.ID == s.node.ID || connected && s.node.Now()-since >= healthInterval {
			healthy++
		}
	}
	return voters, started, healthy
}

func (s *server) connectedTo(id uint64) (since time.Duration, connected bool) {
	m := s.node.Group.ByID(id)
	since, connected = s.connectedSince[m]
	return since, connected && m.ID == id && m.Running()
}

// vetStrictly refuses a change after which the members that are up would not be a quorum.
// Older releases add a member only while every voter is connected.
func (s *server) vetStrictly(c client.MemberChange) error {
	s.notePeers() // a peer may have connected since the last tick
	target, known := s.member(c.ID)
	voters, started, healthy := s.tally(0)
	switch c.Verb {
	case "add":
		quorum := (voters+1)/2 + 1
		needed := quorum
		if bug.Before(s.node.Version, "3.5.30", "3.6.11", "3.7.0-beta.0") {
			needed = voters
		}
		if voters > 1 && started < quorum && !c.Learner {
			return rpcerr.ErrMemberNotEnoughStarted
		}
		if voters > 1 && healthy < needed {
			return rpcerr.ErrUnhealthy
		}
	case "promote":
		if target.IsLearner && started+1 < (voters+1)/2+1 {
			return rpcerr.ErrMemberNotEnoughStarted
		}
	case "remove":
		remaining, stillStarted, _ := s.tally(c.ID)
		if _, connected := s.connectedTo(c.ID); known && !target.IsLearner && stillStarted < remaining/2+1 {
			return rpcerr.ErrMemberNotEnoughStarted
		} else if known && !target.IsLearner && (connected || c.ID == s.node.ID) && healthy-1 < remaining/2+1 {
			return rpcerr.ErrUnhealthy
		}
	}
	return nil
}

// vetAtLeader makes the checks that need the latest membership.
func (s *server) vetAtLeader(c client.MemberChange) error {
	target, known := s.member(c.ID)
	isWanted := func(url string) bool { return slices.Contains(c.PeerURLs, url) }
	urlTaken := slices.ContainsFunc(s.members, func(m client.Member) bool {
		return m.ID != c.ID && slices.ContainsFunc(m.PeerURLs, isWanted)
	})
	lag, _ := s.node.Raft.Lag(c.ID)
	last, _ := s.node.Raft.LastEntry()
	switch {
	case !known && c.Verb != "add":
		return rpcerr.ErrMemberNotFound
	case urlTaken:
		return rpcerr.ErrPeerURLExist
	case c.Learner && len(s.config().Learners) >= s.options.MaxLearners:
		return rpcerr.ErrTooManyLearners
	case c.Verb == "promote" && !target.IsLearner:
		return rpcerr.ErrMemberNotLearner
	case c.Verb == "promote" && float64(lag) > learnerLag*float64(last):
		return rpcerr.ErrLearnerNotReady
	case c.Verb == "add":
		return s.cluster.await(c, &s.data)
	default:
		return nil
	}
}

func (s *server) changeMember(call *member.Call, c client.MemberChange) {
	if c.Verb == "add" || c.Verb == "update" {
		if _, err := client.ParseURLs(strings.Join(c.PeerURLs, ",")); err != nil {
			call.Answer(nil, errBadURLs)
			return
		}
	}
	if c.Verb == "add" {
		c.ID = sha1Prefix(fmt.Appendf(nil, "%s%d %d", strings.Join(c.PeerURLs, ""), s.node.Now(), call.ID))
	}
	if err := s.vetStrictly(c); err != nil && s.options.StrictReconfigCheck {
		s.logChangeRejected(c.Verb, err)
		call.Answer(nil, err)
		return
	}
	call.WhenDone(s.node.After(s.timeout(), func() { call.Answer(nil, errTimeout) }).Cancel)
	// The member that was asked answers once it has applied the change itself.
	s.waiting[call.ID] = call
	call.WhenDone(func() { delete(s.waiting, call.ID) })
	proposed := false
	s.atLeader(call, "member "+c.Verb, func(leader *server, respond func(any, error)) {
		leader.await(func() bool {
			if !proposed && call.Open() && leader.node.Steady() {
				proposed = true
				leader.proposeChange(call.ID, c, respond)
			}
			return proposed || !call.Open() || !leader.node.Raft.IsLeader()
		})
	})
}

func (s *server) proposeChange(request uint64, c client.MemberChange, respond func(any, error)) {
	if err := s.vetAtLeader(c); err != nil {
		respond(nil, err)
		return
	}
	next, name := s.data, s.node.Group.ByID(c.ID).Name
	next.change(c)
	const counting = "As a voter it counts towards the quorum at once, started or not; as a learner it does not."
	words := map[string][2]string{
		"add":     {"add " + name, name + " joins. " + counting},
		"remove":  {"drop " + name, name + " is removed for good. Its ID can never be used again."},
		"promote": {name + " votes", name + " has caught up, and becomes a voter."},
		"update":  {"move " + name, name + " has new peer URLs."},
	}[c.Verb]
	s.node.Membership.Propose(next.config(), words[0], words[1], encode(command{Request: request, Member: &c})...)
}

func (s *server) moveLeader(call *member.Call, to uint64) {
	switch target, known := s.member(to); {
	case !s.node.Raft.IsLeader():
		call.Answer(nil, rpcerr.ErrNotLeader)
	case !known || target.IsLearner:
		call.Answer(nil, rpcerr.ErrBadLeaderTransferee)
	default:
		heir := s.node.Group.ByID(to)
		s.logTransfer("starting", heir)
		s.node.After(0, func() { s.node.Raft.TransferLeader(heir) })
		call.WhenDone(s.node.After(s.timeout(), func() { call.Answer(nil, errTransferTimeout) }).Cancel)
		s.await(func() bool {
			if call.Open() && s.node.Raft.Leader() == heir {
				s.logTransfer("finished", heir)
				call.Answer(s.header(), nil)
			}
			return !call.Open()
		})
	}
}
