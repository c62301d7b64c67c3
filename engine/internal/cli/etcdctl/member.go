package etcdctl

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
)

func parsePeerURLs(text string) ([]string, error) {
	urls, err := client.ParseURLs(text)
	return urls.Strings(), err
}

func (in *invocation) changeMember(change client.MemberChange, peerURLs string) (list client.Members, err error) {
	etcd, err := in.connect()
	if err == nil && peerURLs != "" {
		change.PeerURLs, err = parsePeerURLs(peerURLs)
	}
	if err != nil {
		return list, err
	}
	return etcd.ChangeMember(in.deadline(), change)
}

// printChange has no fields or table form, as in the real program.
func (in *invocation) printChange(simple string, list client.Members) error {
	if in.format == "fields" || in.format == "table" {
		return fail(statusBadFeature, "%s not supported as output format", in.format)
	}
	if in.format == "simple" {
		in.Printf("%s", simple)
	} else {
		in.printReport(report{json: list, hexIDs: in.hex && in.release.hexInMemberJSON})
	}
	return nil
}

func defineMemberAdd(flags *pflag.FlagSet) action {
	peerURLs := flags.String("peer-urls", "", "where its peers will reach it, such as http://127.0.0.1:42380")
	learner := flags.Bool("learner", false, "add it without a vote")
	return func(in *invocation, args []string) error {
		switch {
		case len(args) == 0:
			return fail(statusBadArguments, "member name not provided")
		case len(args) > 1:
			text := "too many arguments"
			for _, arg := range args {
				if strings.HasPrefix(strings.ToLower(arg), "http") {
					text += ", did you mean --peer-urls=" + arg
				}
			}
			return fail(statusBadArguments, "%s", text)
		case *peerURLs == "":
			return fail(statusBadArguments, "member peer urls not provided")
		}
		list, err := in.changeMember(client.MemberChange{Verb: "add", Name: args[0], Learner: *learner}, *peerURLs)
		if err != nil {
			return err
		}
		var cluster []string
		for _, m := range list.Members {
			if m.ID == list.Member.ID {
				m.Name = args[0]
			}
			for _, peerURL := range m.PeerURLs {
				cluster = append(cluster, m.Name+"="+peerURL)
			}
		}
		return in.printChange(fmt.Sprintf(
			"Member %16x added%s to cluster %16x\n\nETCD_NAME=%q\nETCD_INITIAL_CLUSTER=%q\nETCD_INITIAL_ADVERTISE_PEER_URLS=%q\nETCD_INITIAL_CLUSTER_STATE=\"existing\"\n",
			list.Member.ID, map[bool]string{true: " as learner"}[*learner && in.release.saysLearner], list.Header.ClusterID, args[0], strings.Join(cluster, ","), *peerURLs), list)
	}
}

// defineMemberChange serves the verbs that take an ID. Done is how their output words it.
func defineMemberChange(verb, done string) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		peerURLs := ""
		if verb == "update" {
			flags.StringVar(&peerURLs, "peer-urls", "", "its new peer URLs")
		}
		return func(in *invocation, args []string) error {
			if len(args) != 1 {
				return fail(statusBadArguments, "member ID is not provided")
			}
			id, err := strconv.ParseUint(args[0], 16, 64)
			if err != nil {
				return fail(statusBadArguments, "bad member ID arg (%v), expecting ID in Hex", err)
			}
			if verb == "update" && peerURLs == "" {
				return fail(statusBadArguments, "member peer urls not provided")
			}
			list, err := in.changeMember(client.MemberChange{Verb: verb, ID: id}, peerURLs)
			if err != nil {
				return err
			}
			return in.printChange(fmt.Sprintf("Member %16x %s cluster %16x\n", id, done, list.Header.ClusterID), list)
		}
	}
}

func defineMoveLeader(*pflag.FlagSet) action {
	return func(in *invocation, args []string) error {
		if len(args) != 1 {
			return fail(statusBadArguments, "move-leader command needs 1 argument")
		}
		target, err := strconv.ParseUint(args[0], 16, 64)
		if err != nil {
			return fail(statusBadArguments, "%w", err)
		}
		all, err := in.connect()
		if err != nil {
			return err
		}
		deadline := in.deadline()
		for _, endpoint := range all.Endpoints() {
			etcd, err := in.dial(in.Task, []string{endpoint})
			if err != nil {
				return err
			}
			status, err := etcd.Status(deadline)
			if err != nil {
				return err
			}
			if status.Leader != status.Header.MemberID {
				continue
			}
			if _, err := etcd.MoveLeader(deadline, target); err != nil {
				return err
			}
			return in.printAs(fmt.Sprintf("Leadership transferred from %x to %x\n", status.Leader, target), struct{}{}, "")
		}
		return fail(statusBadArguments, "no leader endpoint given at %v", all.Endpoints())
	}
}
