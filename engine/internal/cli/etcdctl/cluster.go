package etcdctl

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/sim"
)

// declareCluster returns a function that lists the endpoints to ask one by one.
func declareCluster(flags *pflag.FlagSet) func(*invocation) ([]string, error) {
	whole := flags.Bool("cluster", false, "ask every member in the member list")
	return func(in *invocation) ([]string, error) {
		// With no endpoints the real program asks nobody, and fails only if it needs the member list.
		if in.noEndpoints && *whole {
			return nil, fail(statusError, noEndpointsText)
		}
		if in.noEndpoints {
			return nil, in.vetFormat()
		}
		connect := in.connectAsNobody
		if *whole {
			connect = in.connect
		}
		etcd, err := connect()
		if err != nil {
			return nil, withLoginStatus(statusError, err)
		}
		if !*whole {
			return etcd.Endpoints(), nil
		}
		list, err := etcd.Members(in.deadline(), !in.release.listsLinearizably)
		if err != nil {
			return nil, fmt.Errorf("failed to fetch endpoints from etcd cluster member list: %w", err)
		}
		var endpoints []string
		for _, member := range list.Members {
			endpoints = append(endpoints, member.ClientURLs...)
		}
		return endpoints, nil
	}
}

// askEach puts a question to each endpoint in turn, and returns the last failure.
func (in *invocation) askEach(endpoints []string, what string, ask func(endpoint string, etcd client.Etcd) error) (failed error) {
	for _, endpoint := range endpoints {
		etcd, err := in.dial(in.Task, []string{endpoint})
		if isLoginError(err) {
			return err
		}
		if err == nil {
			err = ask(endpoint, etcd)
		}
		if err != nil {
			in.hintDenied(err)
			in.Errorf("Failed to get the %s of endpoint %s (%v)\n", what, endpoint, err)
			failed = err
		}
	}
	return failed
}

type health struct {
	Endpoint string `json:"endpoint"`
	Health   bool   `json:"health"`
	Took     string `json:"took"`
	Error    string `json:"error,omitempty"`
}

func defineHealth(flags *pflag.FlagSet) action {
	list := declareCluster(flags)
	return func(in *invocation, _ []string) error {
		endpoints, err := list(in)
		if err != nil {
			return err
		}
		var results []health
		var probes []func(*sim.Task)
		for _, endpoint := range endpoints {
			probes = append(probes, func(task *sim.Task) {
				result := in.probe(task, endpoint)
				results = append(results, result)
			})
		}
		in.Task.Parallel(probes)

		say := in.Errorf
		if in.release.healthOnOutput {
			say = in.Printf
		}
		out := report{headings: []string{"endpoint", "health", "took", "error"}, json: results}
		for _, h := range results {
			out.rows = append(out.rows, []string{h.Endpoint, strconv.FormatBool(h.Health), h.Took, h.Error})
			out.fields += fmt.Sprintf("\"Endpoint\" : %q\n\"Health\" : %t\n\"Took\" : %s\n\"Error\" : %s\n\n", h.Endpoint, h.Health, h.Took, h.Error)
			if !h.Health {
				err = fail(statusError, "unhealthy cluster")
			}
			if in.format == "simple" && h.Health {
				say("%s is healthy: successfully committed proposal: took = %s\n", h.Endpoint, h.Took)
			} else if in.format == "simple" {
				in.Errorf("%s is unhealthy: failed to commit proposal: %s\n", h.Endpoint, h.Error)
			}
		}
		if in.format != "simple" {
			in.printReport(out)
		}
		return err
	}
}

func (in *invocation) probe(task *sim.Task, endpoint string) health {
	start, deadline := task.Now(), in.deadline()
	etcd, err := in.dial(task, []string{endpoint})
	if isLoginError(err) {
		return health{Endpoint: endpoint, Error: err.Error()}
	}
	if err == nil {
		_, _, err = etcd.Do(deadline, mvcc.Op{Range: &mvcc.Range{Span: mvcc.Span{Key: "health"}}})
	}
	result := health{Endpoint: endpoint, Took: (task.Now() - start).String()}
	// A member that denies the read has reached its quorum all the same.
	if err != nil && !errors.Is(err, rpcerr.ErrPermissionDenied) {
		result.Error = err.Error()
	} else if in.release.healthHeedsAlarms {
		result.Error = describeAlarms(etcd.Alarms(deadline))
	}
	result.Health = result.Error == ""
	return result
}

// describeAlarms is empty if none is raised.
func describeAlarms(list client.Alarms, err error) (text string) {
	if err != nil {
		return "Unable to fetch the alarm list"
	}
	for _, alarm := range list.Alarms {
		text = cmp.Or(text, "Active Alarm(s): ") + alarm.Type.String() + " "
	}
	return text
}

func defineStatus(flags *pflag.FlagSet) action {
	type endpointStatus struct {
		Endpoint string
		Status   client.Status
	}
	list := declareCluster(flags)
	return func(in *invocation, _ []string) error {
		endpoints, err := list(in)
		if err != nil {
			return err
		}
		out := report{headings: []string{
			"endpoint", "ID", "version", "storage version", "db size", "in use", "percentage not in use", "quota", "is leader",
			"is learner", "raft term", "raft index", "raft applied index", "errors", "downgrade target version", "downgrade enabled",
		}}
		var results []endpointStatus
		failed := in.askEach(endpoints, "status", func(endpoint string, etcd client.Etcd) error {
			status, err := etcd.Status(in.deadline())
			if !in.release.reportsSpace {
				status.StorageVersion, status.DBSizeQuota, status.DowngradeInfo = "", 0, nil
			}
			if err == nil {
				results = append(results, endpointStatus{endpoint, status})
				out.rows = append(out.rows, statusRow(endpoint, status))
				out.fields += in.statusFields(endpoint, status)
			}
			return err
		})
		if isLoginError(failed) {
			return failed
		}
		if !in.release.reportsSpace {
			out.without("storage version", "in use", "percentage not in use", "quota")
			out.without("downgrade target version", "downgrade enabled")
		}
		out.json = results
		in.printReport(out)
		if failed != nil {
			return errAlreadySaid
		}
		return nil
	}
}

func statusRow(endpoint string, s client.Status) []string {
	return []string{
		endpoint, fmt.Sprintf("%x", s.Header.MemberID), s.Version, s.StorageVersion, byteSize(s.DBSize), byteSize(s.DBSizeInUse),
		fmt.Sprintf("%d%%", 100-s.DBSizeInUse*100/s.DBSize), byteSize(s.DBSizeQuota),
		strconv.FormatBool(s.Leader == s.Header.MemberID), strconv.FormatBool(s.IsLearner),
		fmt.Sprint(s.RaftTerm), fmt.Sprint(s.RaftIndex), fmt.Sprint(s.RaftAppliedIndex), strings.Join(s.Errors, ", "), "", "false",
	}
}

func (in *invocation) statusFields(endpoint string, s client.Status) string {
	r := in.release
	return in.headerFields(s.Header) + fields("Version", s.Version) +
		fieldsIf(r.reportsSpace, "StorageVersion", s.StorageVersion) + fields("DBSize", s.DBSize) +
		fieldsIf(r.reportsSpace, "DBSizeInUse", s.DBSizeInUse, "DBSizeQuota", s.DBSizeQuota) +
		fields("Leader", s.Leader, "IsLearner", s.IsLearner, "RaftIndex", s.RaftIndex) +
		fieldsIf(r.statusRepeatsTerm, "RaftTerm", s.RaftTerm) +
		fields("RaftAppliedIndex", s.RaftAppliedIndex, "Errors", s.Errors, "Endpoint", endpoint) +
		fieldsIf(r.reportsSpace, "DowngradeTargetVersion", "", "DowngradeEnabled", false) + "\n"
}

func defineHashKV(flags *pflag.FlagSet) action {
	type endpointHash struct {
		Endpoint string
		HashKV   client.HashKV
	}
	list := declareCluster(flags)
	revision := flags.Int64("rev", 0, "hash the history up to this revision")
	return func(in *invocation, _ []string) error {
		endpoints, err := list(in)
		if err != nil {
			return err
		}
		out := report{headings: []string{"endpoint", "hash", "hash revision"}}
		var results []endpointHash
		failed := in.askEach(endpoints, "hash", func(endpoint string, etcd client.Etcd) error {
			hash, err := etcd.HashKV(in.deadline(), *revision)
			if !in.release.reportsHashedRev {
				hash.HashRevision = 0
			}
			if err == nil {
				results = append(results, endpointHash{endpoint, hash})
				out.rows = append(out.rows, []string{endpoint, fmt.Sprint(hash.Hash), fmt.Sprint(hash.HashRevision)})
				out.fields += in.headerFields(hash.Header) + fields("Endpoint", endpoint, "Hash", hash.Hash) +
					fieldsIf(in.release.reportsHashedRev, "HashRevision", hash.HashRevision) + "\n"
			}
			return err
		})
		if isLoginError(failed) {
			return failed
		}
		if !in.release.reportsHashedRev {
			out.without("hash revision")
		}
		out.json = results
		in.printReport(out)
		return failed
	}
}

func defineMemberList(flags *pflag.FlagSet) action {
	consistency := declareConsistency(flags)
	return func(in *invocation, _ []string) error {
		serializable, err := consistency()
		if err != nil {
			return err
		}
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		list, err := etcd.Members(in.deadline(), serializable || !in.release.listsLinearizably)
		if err != nil {
			return err
		}
		if in.hex && in.format == "json" && !in.release.hexInMemberJSON {
			in.Printf("%s\n", in.release.memberListJSON(list))
			return nil
		}
		out := report{
			headings: []string{"ID", "Status", "Name", "Peer Addrs", "Client Addrs", "Is Learner"},
			json:     list, fields: in.headerFields(list.Header), hexIDs: in.hex,
		}
		for _, m := range list.Members {
			out.rows = append(out.rows, []string{
				fmt.Sprintf("%x", m.ID), map[bool]string{true: "unstarted", false: "started"}[m.Name == ""], m.Name,
				strings.Join(m.PeerURLs, ","), strings.Join(m.ClientURLs, ","), strconv.FormatBool(m.IsLearner),
			})
			out.fields += fields("ID", in.id(m.ID), "Name", m.Name)
			for _, url := range m.PeerURLs {
				out.fields += fields("PeerURL", url)
			}
			for _, url := range m.ClientURLs {
				out.fields += fields("ClientURL", url)
			}
			out.fields += fields("IsLearner", m.IsLearner) + "\n"
		}
		in.printReport(out)
		return nil
	}
}
