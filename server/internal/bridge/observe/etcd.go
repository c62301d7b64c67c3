package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"raftarium/server/internal/bridge/board"
	"raftarium/server/internal/bridge/target"
)

// endpoint is one etcd address, and the last that was heard from it.
type endpoint struct {
	address string
	report  func(board.Standing) // nil if it was discovered
	stop    context.CancelFunc

	cluster *etcdCluster
	status  *pb.StatusResponse
	link    *etcdLink // nil while it does not answer
	// problem is why it does not answer, and keysProblem why its keys cannot be read.
	problem, keysProblem string
	// refusal is why it answers and withholds its status. The status is then only a glimpse.
	refusal string
	// behind counts the committed entries that it is known not to have applied.
	behind uint64
}

// etcdLink is a connection to one member. It uses gRPC directly, where a failure to connect comes
// at once and with its cause. The client's own calls wait for their deadline.
type etcdLink struct {
	address, member string
	id              uint64
	client          *clientv3.Client
	maintenance     pb.MaintenanceClient
	kv              pb.KVClient
}

// etcdCluster is the endpoints that give one cluster ID.
type etcdCluster struct {
	*Observer
	name    string
	id      uint64
	members []*pb.Member
	// checking is held through a check, so that the load of two never adds up.
	checking sync.Mutex
}

var (
	largeAnswers = grpc.MaxCallRecvMsgSize(64 << 20)
	errRenamed   = errors.New("the member has a new name")
	errReplaced  = errors.New("another member or an older store now answers at this address")
)

func (c *etcdCluster) Name() string { return c.name }

func (o *Observer) addEndpoint(ctx context.Context, address string, report func(board.Standing)) {
	own, stop := context.WithCancel(ctx)
	e := &endpoint{address: address, report: report, stop: stop}
	o.endpoints = append(o.endpoints, e)
	o.work.Go(func() {
		for more := true; more; more = pause(own, retryEvery) {
			err := o.follow(ctx, own, e)
			for errors.Is(err, errRenamed) {
				err = o.follow(ctx, own, e)
			}
			if own.Err() != nil {
				return
			}
			problem := o.explain(address, err)
			o.mutex.Lock()
			e.link, e.problem, e.keysProblem, e.refusal = nil, problem, "", ""
			o.publishEndpoint(e)
			o.mutex.Unlock()
		}
	})
}

// follow polls an endpoint and watches its keys, until a poll fails. It lives in ctx, and what it
// discovers lives in outer.
func (o *Observer) follow(outer, ctx context.Context, e *endpoint) error {
	client, err := o.options.Targets.DialEtcd(ctx, e.address)
	if err != nil {
		return err
	}
	defer client.Close()
	var keys sync.WaitGroup
	defer keys.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	connection := client.ActiveConnection()
	link := &etcdLink{address: e.address, client: client, maintenance: pb.NewMaintenanceClient(connection), kv: pb.NewKVClient(connection)}
	for first := true; ; first = false {
		heard, err := o.poll(ctx, e, link)
		if err == nil {
			err = o.record(outer, e, link, heard)
		}
		if err != nil {
			return err
		}
		if first {
			keys.Go(func() { o.watchEtcdKeys(ctx, e, link) })
		}
		wait := pollEvery
		if heard.refusal != "" {
			wait = glimpseEvery
		}
		if !pause(ctx, wait) {
			return ctx.Err()
		}
	}
}

// etcdAnswer is what one poll of a member found.
type etcdAnswer struct {
	status  *pb.StatusResponse
	members []*pb.Member
	refusal string
	behind  uint64
}

func (o *Observer) poll(ctx context.Context, e *endpoint, link *etcdLink) (heard etcdAnswer, err error) {
	committed := o.committedAround(e)
	heard.status, err = link.status(ctx)
	if target.NeedsLogin(err) {
		heard.refusal = o.explain(e.address, err)
		if glimpsed, failure := o.glimpse(ctx, link); failure == nil {
			heard.status, err = glimpsed, nil
		}
	}
	if err != nil {
		return heard, err
	}
	heard.behind = shortOf(committed, heard.status.RaftAppliedIndex)
	if heard.refusal != "" || heard.status.IsLearner { // a learner refuses to list the members
		return heard, nil
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	listed, err := pb.NewClusterClient(link.client.ActiveConnection()).MemberList(ctx, &pb.MemberListRequest{})
	heard.members = listed.GetMembers()
	if target.NeedsLogin(err) {
		return heard, nil // the failure to read its keys names the cause
	}
	return heard, err
}

// committedAround is the highest commit index of the members that answer in an endpoint's cluster.
func (o *Observer) committedAround(e *endpoint) (committed uint64) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, other := range o.endpoints {
		if e.link != nil && other.link != nil && other.cluster == e.cluster {
			committed = max(committed, other.status.RaftIndex)
		}
	}
	return committed
}

// record takes in a poll and publishes it. It fails if the link can no longer stand for the member that answered.
func (o *Observer) record(ctx context.Context, e *endpoint, link *etcdLink, heard etcdAnswer) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	status, header := heard.status, heard.status.Header
	if e.link != nil && (header.MemberId != link.id || header.Revision < e.status.Header.Revision) {
		return errReplaced
	}
	if heard.refusal != "" && header.ClusterId == 0 {
		header.ClusterId = o.clusterListing(header.MemberId)
		if header.ClusterId == 0 {
			return fmt.Errorf("%s; its metrics say that it is member %x of etcd %s, and has applied entry %d",
				heard.refusal, header.MemberId, status.Version, status.RaftAppliedIndex)
		}
	}
	// Unrelated clusters that were founded with the same flags have the same IDs.
	for _, other := range o.endpoints {
		if other != e && other.link != nil && other.link.id == header.MemberId && other.cluster.id == header.ClusterId {
			return fmt.Errorf("it has the cluster ID and member ID of %s, so it is not shown; if it is in another cluster, give it a bridge of its own", other.address)
		}
	}
	c := o.clusterFor(ctx, e, header.ClusterId)
	e.cluster, e.status, e.problem, e.refusal, e.behind = c, status, "", heard.refusal, heard.behind
	if len(heard.members) > 0 && (status.Leader == header.MemberId || !c.hearsLeader()) {
		c.members = heard.members
	}
	name := c.nameOf(header.MemberId)
	if e.link == nil {
		link.id, link.member, e.link = header.MemberId, name, link
	}
	if name != link.member { // it has only now told the others its name
		e.link = nil
		return errRenamed
	}
	o.publishEndpoint(e)
	if o.options.Discover {
		c.discover(ctx)
	}
	return nil
}

// clusterListing returns the ID of the cluster that lists a member, or 0.
func (o *Observer) clusterListing(member uint64) uint64 {
	for _, c := range o.etcds {
		if slices.ContainsFunc(c.members, func(m *pb.Member) bool { return m.ID == member }) {
			return c.id
		}
	}
	return 0
}

func (l *etcdLink) status(ctx context.Context) (*pb.StatusResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	status, err := l.maintenance.Status(ctx, &pb.StatusRequest{})
	if err == nil && status.Header == nil {
		err = errors.New("it answers, but not as etcd does")
	}
	return status, err
}

// clusterFor finds the cluster with an ID. One that was made afresh at the same address keeps its name.
func (o *Observer) clusterFor(ctx context.Context, e *endpoint, id uint64) *etcdCluster {
	if at := slices.IndexFunc(o.etcds, func(c *etcdCluster) bool { return c.id == id }); at >= 0 {
		return o.etcds[at]
	}
	if old := e.cluster; old != nil && len(old.links()) == 0 {
		old.id, old.members = id, nil
		o.withdraw("agreement", old.name, "")
		return old
	}
	c := &etcdCluster{Observer: o, id: id, name: o.board.Name(fmt.Sprint("etcd ", len(o.etcds)), "etcd")}
	o.etcds = append(o.etcds, c)
	o.work.Go(func() { c.patrol(ctx) })
	return c
}

// links returns one connection to each member that answers.
func (c *etcdCluster) links() []*etcdLink {
	var links []*etcdLink
	for _, m := range c.roster() {
		if e := c.endpointOf(m); e != nil && e.link != nil {
			links = append(links, e.link)
		}
	}
	return links
}

func (c *etcdCluster) hearsLeader() bool {
	return len(c.members) > 0 && slices.ContainsFunc(c.endpoints, func(e *endpoint) bool {
		return e.cluster == c && e.link != nil && e.refusal == "" && e.status.Leader == e.link.id
	})
}

// roster is the members by name. Until one lists them, those that have answered are all that is known.
func (c *etcdCluster) roster() []*pb.Member {
	members := slices.Clone(c.members)
	for _, e := range c.endpoints {
		if len(c.members) == 0 && e.cluster == c && e.status.Header.ClusterId == c.id {
			members = append(members, &pb.Member{ID: e.status.Header.MemberId, IsLearner: e.status.IsLearner})
		}
	}
	slices.SortFunc(members, func(a, b *pb.Member) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return slices.CompactFunc(members, func(a, b *pb.Member) bool { return a.ID == b.ID })
}

// nameOf is a member's name in the trace. One that has not started has only its ID.
func (c *etcdCluster) nameOf(id uint64) string {
	name := fmt.Sprintf("%x", id)
	if at := slices.IndexFunc(c.members, func(m *pb.Member) bool { return m.ID == id }); at >= 0 && c.members[at].Name != "" {
		if own := c.members[at].Name; slices.ContainsFunc(c.members, func(m *pb.Member) bool { return m.ID != id && m.Name == own }) {
			name = fmt.Sprintf("%s-%.4s", own, name)
		} else {
			name = own
		}
	}
	return c.board.Name(c.name+" "+name, name)
}

// endpointOf finds where a member is dialled: where it answers, or last did, or says that it would.
func (c *etcdCluster) endpointOf(m *pb.Member) *endpoint {
	var silent *endpoint
	for _, e := range c.endpoints {
		answered := e.cluster == c && e.status.Header.MemberId == m.ID
		if answered && e.link != nil {
			return e
		}
		if silent == nil && e.link == nil && (answered || advertises(m, e.address)) {
			silent = e
		}
	}
	return silent
}

func advertises(m *pb.Member, address string) bool {
	return slices.ContainsFunc(m.ClientURLs, func(url string) bool {
		_, same := target.Match([]string{address}, url)
		return same
	})
}

// discover dials the members that no endpoint stands for, and drops those that have left.
func (c *etcdCluster) discover(ctx context.Context) {
	c.endpoints = slices.DeleteFunc(c.endpoints, func(e *endpoint) bool {
		wanted := func(other *etcdCluster) bool {
			return slices.ContainsFunc(other.members, func(m *pb.Member) bool { return advertises(m, e.address) })
		}
		if e.report != nil || slices.ContainsFunc(c.etcds, wanted) {
			return false
		}
		e.stop()
		return true
	})
	for _, m := range c.members {
		taken := slices.ContainsFunc(c.endpoints, func(e *endpoint) bool { return advertises(m, e.address) })
		if taken || c.endpointOf(m) != nil || len(c.endpoints) >= len(c.options.Targets.Etcd)+maxDiscovered {
			continue
		}
		for _, url := range m.ClientURLs {
			if address, err := c.options.Targets.AdmitEtcd(url); err == nil {
				c.addEndpoint(ctx, address, nil)
				break
			}
		}
	}
}

func hostPort(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		return rest
	}
	return address
}
