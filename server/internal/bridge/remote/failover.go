package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	consul "github.com/hashicorp/consul/api"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"raftarium/engine/outside"
	"raftarium/server/internal/bridge/target"
)

// How long an address gets to answer before the next is tried.
const failoverTimeout = time.Second

// aimed are the requests that act on the very member that is asked, so no other may stand in for it.
var aimed = []string{"Leave", "Join", "Defragment"}

// standIn is set on a connection that names no address, when the first address does not answer.
type standIn struct {
	first string
	// unrelated is true if the first address has never been placed, so it may be in another cluster.
	unrelated bool
}

// permit refuses what must reach the first address, or at least its cluster.
func (s *standIn) permit(method string) error {
	switch {
	case s == nil || slices.Contains(reads, method):
		return nil
	case s.unrelated:
		return fmt.Errorf("refused: %s has never answered, so the others may be another cluster; to change one, name its address", s.first)
	case slices.Contains(aimed, method):
		return fmt.Errorf("refused: %s does not answer, and this acts on one member; name the member that you mean", s.first)
	}
	return nil
}

// fellows lists the addresses that may stand in for one: the voters of its cluster, or
// if that is unknown, of any.
func (s *session) fellows(of string, known []string) []string {
	first := s.targets.Recall(of)
	return slices.DeleteFunc(slices.Clone(known), func(address string) bool {
		other := s.targets.Recall(address)
		return other.Cluster == "" || other.Learner || other.Name == first.Name || first.Cluster != "" && other.Cluster != first.Cluster
	})
}

// pick chooses the address for a command that names none: the first, or else a fellow that answers.
// With no answer at all it keeps the first, so that the command fails in its client's words.
func (s *session) pick(task *outside.Task, known []string, answers func(context.Context, string) bool) (string, *standIn) {
	first, fellows := known[0], s.fellows(known[0], known)
	if len(fellows) == 0 {
		return first, nil
	}
	for _, address := range append([]string{first}, fellows...) {
		// An address that is known to be silent is not waited for as long, in case it hangs.
		patience := failoverTimeout
		if s.targets.Recall(address).Silent {
			patience /= 5
		}
		up, _ := await(s, task, task.Now()+patience, true, func(ctx context.Context) (bool, error) { return answers(ctx, address), nil })
		if up && address == first {
			break
		}
		if up {
			unrelated := s.targets.Recall(first).Cluster == ""
			if unrelated {
				s.remark("%s has never answered, so this goes to %s, in %s", first, address, s.targets.Recall(address).Cluster)
			}
			return address, &standIn{first: first, unrelated: unrelated}
		}
	}
	return first, nil
}

func (s *session) etcdAnswers(ctx context.Context, endpoint string) bool {
	client, err := s.etcdClient(ctx, []string{endpoint})
	if err == nil {
		_, err = pb.NewMaintenanceClient(client.ActiveConnection()).Status(ctx, &pb.StatusRequest{})
	}
	return err == nil || target.NeedsLogin(err)
}

func (s *session) consulAnswers(ctx context.Context, address string) bool {
	_, err := s.agentAt(ctx, address)
	return err == nil || errors.As(err, new(consul.StatusError))
}
