package observe

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	consul "github.com/hashicorp/consul/api"
	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
)

const (
	anonymousAccessor = "00000000-0000-0000-0000-000000000002"
	// unusedName ends a key that no ACL rule names, so a read of it shows what the rules on its prefix allow.
	unusedName   = "raftarium-acl-probe"
	maxRulePaths = 100
)

// aclHolder is a token or a role. Only a token from before Consul 1.4 has rules of its own.
type aclHolder struct {
	AccessorID, Rules string
	Policies, Roles   []struct{ ID string }
}

// hidden says why a listing of a prefix may lack keys, or returns "" if it is certain to be whole.
// Consul leaves out of a listing the keys that a token may not read, and before 1.11 it does not say so.
func (d *datacenter) hidden(ctx context.Context, via route, prefix string, listing *consul.QueryMeta) (string, error) {
	where := fmt.Sprintf("under %q in %s", brief(prefix), d.name)
	if prefix == "" {
		where = "in " + d.name
	}
	denied := "ACLs do not let the token read every key " + where
	unknown := "ACLs may hide keys " + where + `, and to rule that out the token needs acl = "read"`
	if listing.ResultsFilteredByACLs {
		return denied, nil
	}
	var token aclHolder
	_, err := via.agent.client.Raw().Query("/v1/acl/token/self", &token, via.query(ctx))
	if statusCode(err) == http.StatusUnauthorized { // the agent has ACLs off
		if on, err := aclsAreOn(ctx, via); !on {
			return "", err
		}
		return "ACLs may hide keys " + where + ", which has them on while the agent that is asked does not", nil
	}
	// Consul does not tell the anonymous token of filtering.
	if err == nil && token.AccessorID != anonymousAccessor && d.tellsOfFiltering(via.agent) {
		return "", nil
	}
	var paths []string
	if err == nil {
		paths, err = rulePaths(ctx, via, token)
	}
	if err != nil && statusCode(err) != http.StatusForbidden {
		return "", err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(path, prefix) })
	paths = slices.Compact(slices.Sorted(slices.Values(append(paths, prefix))))
	if len(paths) > maxRulePaths {
		return fmt.Sprintf("ACLs may hide keys %s, where the token has over %d rules", where, maxRulePaths), nil
	}
	switch refusal := readEach(ctx, via, paths); {
	case statusCode(refusal) == http.StatusForbidden:
		return denied, nil
	case refusal != nil:
		return "", refusal
	case err != nil:
		return unknown, nil
	}
	return "", nil
}

// aclsAreOn asks the datacenter itself: with ACLs off it accepts any token.
func aclsAreOn(ctx context.Context, via route) (bool, error) {
	query := via.query(ctx)
	query.Token = unusedName
	_, _, err := via.agent.client.KV().Get(unusedName, query)
	if statusCode(err) == http.StatusForbidden {
		return true, nil
	}
	return false, err
}

// tellsOfFiltering reports whether an agent and all the datacenter's servers are known to be 1.11 or later.
func (d *datacenter) tellsOfFiltering(a *agent) bool {
	tells := func(version string) bool {
		var major, minor int
		_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
		return err == nil && (major > 1 || major == 1 && minor >= 11)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return len(d.reports) > 0 && tells(a.self.Config.Version) &&
		!slices.ContainsFunc(d.reports, func(report consul.ServerHealth) bool { return !tells(report.Version) })
}

// rulePaths lists every name in the rules of a token or a role. The paths of its key rules are among them.
func rulePaths(ctx context.Context, via route, holder aclHolder) ([]string, error) {
	paths, err := namesIn(holder.Rules)
	if err != nil {
		return nil, err
	}
	for kind, links := range map[string][]struct{ ID string }{"policy": holder.Policies, "role": holder.Roles} {
		for _, link := range links {
			var linked aclHolder
			if _, err := via.agent.client.Raw().Query("/v1/acl/"+kind+"/"+link.ID, &linked, via.query(ctx)); err != nil {
				return nil, err
			}
			more, err := rulePaths(ctx, via, linked)
			if err != nil {
				return nil, err
			}
			paths = append(paths, more...)
		}
	}
	return paths, nil
}

func namesIn(rules string) (names []string, err error) {
	file, err := hcl.Parse(rules)
	if err != nil {
		return nil, fmt.Errorf("the token's ACL rules cannot be read: %w", err)
	}
	ast.Walk(file, func(node ast.Node) (ast.Node, bool) {
		if key, ok := node.(*ast.ObjectKey); ok {
			names = append(names, fmt.Sprint(key.Token.Value()))
		}
		return node, true
	})
	return names, nil
}

// readEach has Consul judge each path, as a key and as a prefix. It refuses to read a key that it would hide.
func readEach(ctx context.Context, via route, paths []string) error {
	for _, path := range paths {
		for _, key := range []string{path, path + unusedName} {
			if key == "" {
				continue
			}
			if _, _, err := via.agent.client.KV().Get(key, via.query(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}
