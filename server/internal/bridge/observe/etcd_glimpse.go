package observe

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"raftarium/server/internal/bridge/target"
)

const maxMetricsBytes = 4 << 20

var (
	memberIDMetric = regexp.MustCompile(`^etcd_server_id\{server_id="([0-9a-f]+)"\}`)
	versionMetric  = regexp.MustCompile(`^etcd_server_version\{server_version="([^"]+)"\}`)
)

// glimpse stands in for the status of a member that refuses it without a login, as newer releases do.
// The member's metrics give its position, and its refusal of a watch names its cluster and term. A
// learner takes no watch, so its ClusterId is 0. RaftTerm is 0 if it follows a leader that it does not name.
func (o *Observer) glimpse(ctx context.Context, link *etcdLink) (*pb.StatusResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link.address+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	response, err := o.options.Targets.EtcdHTTP().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	status, hasLeader := statusInMetrics(io.LimitReader(response.Body, maxMetricsBytes))
	if status.Header.MemberId == 0 {
		return nil, errors.New("its metrics do not name it")
	}
	header := link.watchHeader(ctx)
	status.Header.ClusterId = header.GetClusterId()
	if !hasLeader || status.Leader != 0 {
		status.RaftTerm = header.GetRaftTerm()
	}
	return status, nil
}

func statusInMetrics(metrics io.Reader) (status *pb.StatusResponse, hasLeader bool) {
	status = &pb.StatusResponse{Header: &pb.ResponseHeader{}}
	gauges := map[string]float64{}
	for lines := bufio.NewScanner(metrics); lines.Scan(); {
		line := lines.Text()
		if id := memberIDMetric.FindStringSubmatch(line); id != nil {
			status.Header.MemberId, _ = strconv.ParseUint(id[1], 16, 64) // the pattern allows only digits
		} else if version := versionMetric.FindStringSubmatch(line); version != nil {
			status.Version = version[1]
		} else if name, value, found := strings.Cut(line, " "); found {
			gauges[name], _ = strconv.ParseFloat(value, 64) // a comment has no value
		}
	}
	status.Header.Revision = int64(gauges["etcd_debugging_mvcc_current_revision"])
	status.RaftIndex = uint64(gauges["etcd_server_proposals_committed_total"])
	status.RaftAppliedIndex = uint64(gauges["etcd_server_proposals_applied_total"])
	status.DbSize = int64(gauges["etcd_mvcc_db_total_size_in_bytes"])
	status.IsLearner = gauges["etcd_server_is_learner"] == 1
	if gauges["etcd_server_is_leader"] == 1 {
		status.Leader = status.Header.MemberId
	}
	return status, gauges["etcd_server_has_leader"] == 1
}

// watchHeader returns the header of the member's first answer to a watch, or nil if it gives none.
func (l *etcdLink) watchHeader(ctx context.Context) *pb.ResponseHeader {
	stream, err := pb.NewWatchClient(l.client.ActiveConnection()).Watch(target.Anonymously(ctx))
	if err != nil {
		return nil
	}
	create := &pb.WatchRequest_CreateRequest{CreateRequest: &pb.WatchCreateRequest{Key: []byte(everything)}}
	_ = stream.Send(&pb.WatchRequest{RequestUnion: create}) // Recv fails too if this does
	response, _ := stream.Recv()
	return response.GetHeader()
}
