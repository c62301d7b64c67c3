package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"raftarium/server/internal/bridge/target"
)

// endpoint is one etcd address, and the last that was heard from it.
type endpoint struct {
	address string
	report  func(clusters []string, problem string) // nil if it was discovered
	stop    context.CancelFunc

	cluster *etcdCluster
	status  *pb.StatusResponse
	link    *etcdLink // nil while it does not answer
	// problem is why it does not answer, and keysProblem why its keys cannot be read.
	problem, keysProblem string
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
	// A status names the alarms. Listing them would put an entry in the log each time.
	alarmPattern = regexp.MustCompile(`alarm:\s*(\w+)`)
	largeAnswers = grpc.MaxCallRecvMsgSize(64 << 20)
	errRenamed   = errors.New("the member has a new name")
	errReplaced  = errors.New("another member or an older store now answers at this address")
)

func (c *etcdCluster) Name() string { return c.name }

func (o *Observer) addEndpoint(ctx context.Context, address string, report func([]string, string)) {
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
			e.link, e.problem, e.keysProblem = nil, problem, ""
			o.publishEndpoint(e)
			o.mutex.Unlock()
		}
	})
}

// follow polls an endpoint and watches its keys, until a poll fails. It lives in ctx, and what it
// discovers lives in outer.
func (o *Observer) follow(outer, ctx context.Context, e *endpoint) error {
	dialling, cancel := context.WithTimeout(ctx, askTimeout)
	client, err := o.options.Targets.DialEtcd(dialling, e.address)
	if cancel(); err != nil {
		return err
	}
	defer client.Close()
	var keys sync.WaitGroup
	defer keys.Wait()
	ctx, cancel = context.WithCancel(ctx)
	defer cancel()

	connection := client.ActiveConnection()
	link := &etcdLink{address: e.address, client: client, maintenance: pb.NewMaintenanceClient(connection), kv: pb.NewKVClient(connection)}
	for {
		status, members, err := link.poll(ctx)
		if err != nil {
			return err
		}
		o.mutex.Lock()
		first := e.link == nil
		if !first && (status.Header.MemberId != link.id || status.Header.Revision < e.status.Header.Revision) {
			o.mutex.Unlock()
			return errReplaced
		}
		c := o.clusterFor(outer, e, status.Header.ClusterId)
		if e.cluster, e.status, e.problem = c, status, ""; len(members) > 0 && (status.Leader == status.Header.MemberId || !c.hearsLeader()) {
			c.members = members
		}
		name := c.nameOf(status.Header.MemberId)
		if first {
			link.id, link.member, e.link = status.Header.MemberId, name, link
		}
		if name != link.member { // it has only now told the others its name
			e.link = nil
			o.mutex.Unlock()
			return errRenamed
		}
		o.publishEndpoint(e)
		if o.options.Discover {
			c.discover(outer)
		}
		o.mutex.Unlock()
		if first {
			keys.Go(func() { o.watchEtcdKeys(ctx, e, link) })
		}
		if !pause(ctx, pollEvery) {
			return ctx.Err()
		}
	}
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

func (l *etcdLink) poll(ctx context.Context) (*pb.StatusResponse, []*pb.Member, error) {
	status, err := l.status(ctx)
	if err != nil || status.IsLearner { // a learner refuses to list the members
		return status, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	listed, err := pb.NewClusterClient(l.client.ActiveConnection()).MemberList(ctx, &pb.MemberListRequest{})
	return status, listed.GetMembers(), err
}

// clusterFor finds the cluster with an ID. One that was made afresh at the same address keeps its name.
func (o *Observer) clusterFor(ctx context.Context, e *endpoint, id uint64) *etcdCluster {
	if at := slices.IndexFunc(o.etcds, func(c *etcdCluster) bool { return c.id == id }); at >= 0 {
		return o.etcds[at]
	}
	if old := e.cluster; old != nil && len(old.links()) == 0 {
		old.id, old.members = id, nil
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
		return e.cluster == c && e.link != nil && e.status.Leader == e.link.id
	})
}

// roster is the members by name. With only learners to ask, they are all that is known.
func (c *etcdCluster) roster() []*pb.Member {
	members := slices.Clone(c.members)
	for _, e := range c.endpoints {
		if len(c.members) == 0 && e.cluster == c && e.link != nil {
			members = append(members, &pb.Member{ID: e.link.id, IsLearner: e.status.IsLearner})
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
