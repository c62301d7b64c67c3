package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	consul "github.com/hashicorp/consul/api"
	clientv3 "go.etcd.io/etcd/client/v3"

	"raftarium/engine"
	"raftarium/engine/outside"
	"raftarium/engine/trace"
	"raftarium/server/internal/bridge/target"
)

const (
	inspectTimeout = 5 * time.Second
	commandLimit   = 5 * time.Minute
	holdsData      = "a scenario may overwrite or corrupt data, so it runs only on an empty cluster"
)

// Run plays a scenario's commands on a real cluster. Close it when done.
type Run struct {
	// Notes say how the cluster is known to differ from the scenario's.
	Notes   []string
	session *session
}

// Begin checks that the cluster is empty and fits the plan. It writes nothing.
func (p *Plan) Begin(ctx context.Context, targets *target.Targets) (*Run, error) {
	r := &Run{session: newSession(ctx, targets, true, func(trace.Event) {})}
	r.session.aliases = &aliasTable{}
	inspect := r.inspectEtcd
	if p.Consul {
		inspect = r.inspectConsul
	}
	if err := inspect(p.clusters); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Execute runs a command to its end, with no standard input.
func (r *Run) Execute(command string) (engine.Exchange, error) {
	s := r.session
	limit := time.AfterFunc(commandLimit, s.end)
	s.catchUp()
	s.shell.Submit(command)
	s.drive(func() bool { return s.shell.State().Busy })
	if !limit.Stop() {
		return engine.Exchange{Command: command}, errors.New("the command was still running after 5 minutes; put `timeout SECONDS` before it")
	} else if err := s.ctx.Err(); err != nil {
		return engine.Exchange{Command: command}, err
	}
	return s.shell.Last(), nil
}

// Close ends every job and connection. What the scenario wrote stays in the cluster.
func (r *Run) Close() { r.session.close() }

// at puts questions to one address, and explains a failure to get answers.
func (r *Run) at(address string, questions func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(r.session.ctx, inspectTimeout)
	defer cancel()
	if err := questions(ctx); err != nil {
		return fmt.Errorf("%s: %w", address, r.session.targets.Explain(address, err))
	}
	return nil
}

func (r *Run) inspectEtcd(clusters []wanted) error {
	s := r.session
	names, clusterID := numbered("m", 0, len(s.targets.Etcd)), uint64(0)
	for i, endpoint := range s.targets.Etcd {
		err := r.at(endpoint, func(ctx context.Context) error {
			client, err := s.etcdClient(ctx, []string{endpoint})
			if err != nil {
				return err
			}
			// Members can disagree, so each is asked.
			keys, err := client.Get(ctx, "", clientv3.WithPrefix(), clientv3.WithCountOnly())
			switch {
			case err != nil:
				return err
			case keys.Count > 0:
				return fmt.Errorf("it holds keys (%d); %s", keys.Count, holdsData)
			case i > 0 && keys.Header.ClusterId != clusterID:
				return fmt.Errorf("it is not in the same cluster as %s", s.targets.Etcd[0])
			case i > 0:
				return nil
			case keys.Header.Revision > 1:
				r.Notes = append(r.Notes, fmt.Sprintf("the cluster is at revision %d, and a scenario starts at 1", keys.Header.Revision))
			}
			// A lease with no key yet is still someone's, and a scenario can list and revoke it.
			if held, err := client.Leases(ctx); err != nil {
				return err
			} else if len(held.Leases) > 0 {
				return fmt.Errorf("it holds leases (%d); %s", len(held.Leases), holdsData)
			}
			clusterID = keys.Header.ClusterId
			if len(clusters) == 0 {
				return nil
			}
			names = clusters[0].members
			list, listErr := client.MemberList(ctx)
			status, statusErr := client.Status(ctx, endpoint)
			if err := cmp.Or(listErr, statusErr); err != nil {
				return err
			}
			return r.fit(clusters[0], len(list.Members), status.Version)
		})
		if err != nil {
			return err
		}
	}
	r.cast(false, names, s.targets.Etcd)
	return nil
}

func (r *Run) inspectConsul(clusters []wanted) error {
	s := r.session
	addresses, version := map[string][]string{}, ""
	for _, address := range s.targets.Consul {
		err := r.at(address, func(ctx context.Context) error {
			self, err := s.agentAt(ctx, address)
			addresses[self.Datacenter], version = append(addresses[self.Datacenter], address), cmp.Or(version, self.Version)
			client, dialErr := s.targets.DialConsul(address)
			if err := cmp.Or(err, dialErr); err != nil {
				return err
			}
			return requireEmptyConsul(ctx, client)
		})
		if err != nil {
			return err
		}
	}
	if len(clusters) == 0 {
		r.cast(true, numbered("s", 0, len(s.targets.Consul)), s.targets.Consul)
	}
	for _, w := range clusters {
		err := r.at(s.targets.Consul[0], func(ctx context.Context) error {
			client, err := s.targets.DialConsul(s.targets.Consul[0])
			if err != nil {
				return err
			}
			peers, err := client.Status().PeersWithQueryOptions(queryOptions(ctx, outside.Query{Datacenter: w.name}))
			if err != nil {
				return fmt.Errorf("the scenario needs a datacenter named %s: %w", w.name, err)
			}
			return r.fit(w, len(peers), version)
		})
		if err != nil {
			return err
		}
		r.cast(true, w.members, addresses[w.name])
	}
	return nil
}

// requireEmptyConsul looks in every datacenter, since a scenario can write to any.
func requireEmptyConsul(ctx context.Context, client *consul.Client) error {
	names, err := datacenters(ctx, client)
	if err != nil {
		return err
	}
	for _, name := range names {
		options := queryOptions(ctx, outside.Query{Datacenter: name})
		keys, meta, keysErr := client.KV().Keys("", "/", options)
		services, _, servicesErr := client.Catalog().Services(options)
		delete(services, "consul")
		if err := cmp.Or(keysErr, servicesErr); err != nil {
			return err
		} else if len(keys) > 0 || meta.ResultsFilteredByACLs || len(services) > 0 {
			return fmt.Errorf("datacenter %s holds keys or services; %s", name, holdsData)
		}
	}
	return nil
}

// fit refuses a cluster of another size. Another release is only noted: trying one is a use of this.
func (r *Run) fit(w wanted, members int, version string) error {
	if members != len(w.members) {
		return fmt.Errorf("`sim cluster` asks for %d members, and this cluster has %d", len(w.members), members)
	}
	if w.version != "" && !strings.HasPrefix(version+".", strings.TrimPrefix(w.version, "v")+".") {
		r.Notes = append(r.Notes, fmt.Sprintf("`sim cluster` asks for version %s, and this cluster runs %s", w.version, version))
	}
	if len(w.settings) > 0 {
		r.Notes = append(r.Notes, "these flags of `sim cluster` are neither applied nor checked: "+strings.Join(w.settings, ", "))
	}
	return nil
}

func (r *Run) cast(consul bool, names, addresses []string) {
	addresses = slices.Concat(addresses, make([]string, len(names)))
	for i, name := range names {
		r.session.aliases.add(consul, name, addresses[i])
	}
}
