package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	consul "github.com/hashicorp/consul/api"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"raftarium/engine/outside"
	"raftarium/server/internal/bridge/target"
)

// How long one target gets to say who it is.
const lookUpTimeout = 2 * time.Second

func (s *session) dialEtcd(task *outside.Task, program string, endpoints []string) (outside.Etcd, error) {
	if err := s.permit(program); err != nil {
		return nil, err
	}
	known := s.targets.AllEtcd()
	if len(known) == 0 {
		return nil, errors.New("raftarium was started with no etcd endpoint")
	}
	c := &etcdConnection{session: s, task: task}
	if len(endpoints) == 0 {
		var endpoint string
		endpoint, c.standIn = s.pick(task, known, s.etcdAnswers)
		endpoints, c.unnamed = []string{s.aliases.shown(endpoint)}, true
	}
	for _, typed := range endpoints {
		endpoint, err := s.resolve(task, known, typed, s.memberName)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(typed, ":") {
			typed = s.aliases.shown(endpoint)
		}
		c.shown, c.endpoints = append(c.shown, typed), append(c.endpoints, endpoint)
	}
	return c, nil
}

func (s *session) dialConsul(task *outside.Task, program, typed, token string) (outside.Consul, error) {
	if err := s.permit(program); err != nil {
		return nil, err
	}
	known := s.targets.AllConsul()
	if len(known) == 0 {
		return nil, errors.New("raftarium was started with no Consul address")
	}
	c := &consulConnection{session: s, task: task, token: token, unnamed: typed == ""}
	if c.unnamed {
		c.address, c.standIn = s.pick(task, known, s.consulAnswers)
	} else {
		address, err := s.resolve(task, known, typed, func(ctx context.Context, address string) (string, error) {
			self, err := s.agentAt(ctx, address)
			return self.NodeName, err
		})
		if err != nil {
			return nil, err
		}
		c.address = address
	}
	if program != "consul" { // the daemons need to know their datacenter
		self, err := ask(c, "Agent", func(ctx context.Context, _ *consul.Client) (agentConfig, error) { return s.agentAt(ctx, c.address) })
		if err != nil {
			return nil, err
		}
		c.agent = outside.Agent{Name: self.NodeName, Datacenter: self.Datacenter}
	}
	return c, nil
}

// resolve turns what was typed into one of known, and never into anything else.
func (s *session) resolve(task *outside.Task, known []string, typed string, nameAt func(context.Context, string) (string, error)) (string, error) {
	if s.aliases != nil {
		return s.aliases.resolve(typed)
	}
	if address, ok := target.Match(known, typed); ok {
		return address, nil
	}
	for _, address := range known {
		if typed != "" && s.targets.Recall(address).Name == typed {
			return address, nil
		}
	}
	for _, address := range known {
		if typed == "" || strings.Contains(typed, ":") {
			break
		}
		name, _ := await(s, task, task.Now()+lookUpTimeout, false, func(ctx context.Context) (string, error) { return nameAt(ctx, address) })
		if name == typed {
			return address, nil
		}
	}
	return "", fmt.Errorf("refused: %q is neither an address that raftarium was started with (%s) nor the name of a member that has been seen at one",
		typed, strings.Join(known, ", "))
}

func (s *session) memberName(ctx context.Context, endpoint string) (string, error) {
	client, err := s.etcdClient(ctx, []string{endpoint})
	if err != nil {
		return "", err
	}
	list, err := clientv3.RetryClusterClient(client).MemberList(ctx, &pb.MemberListRequest{})
	for _, member := range list.GetMembers() {
		if member.GetID() == list.GetHeader().GetMemberId() {
			return member.GetName(), nil
		}
	}
	return "", err
}

type agentConfig struct{ NodeName, Datacenter, Version string }

func (s *session) agentAt(ctx context.Context, address string) (agentConfig, error) {
	var self struct{ Config agentConfig }
	client, err := s.targets.DialConsul(address)
	if err == nil {
		_, err = client.Raw().Query("/v1/agent/self", &self, new(consul.QueryOptions).WithContext(ctx))
	}
	return self.Config, err
}
