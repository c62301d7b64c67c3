package library

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/consuldb"
)

// These types have the names and the fields of consul-template's own, since templates spell them.

// KeyPair is what ls and tree give. Key is relative to the prefix, and Path is whole.
type KeyPair struct {
	Path, Key, Value                           string
	CreateIndex, ModifyIndex, LockIndex, Flags uint64
	Session                                    string
}

// HealthService is an instance, as service gives it. Its Address is its node's if it has none of its own.
type HealthService struct {
	Node, NodeID, NodeAddress                  string
	NodeTaggedAddresses, NodeMeta, ServiceMeta map[string]string
	Address, ID, Name                          string
	Tags                                       []string
	Checks                                     []HealthCheck
	Status                                     string
	Port                                       int
	Weights                                    consuldb.Weights
}

// HealthCheck is a check of an instance, or of its node.
type HealthCheck struct {
	Node, CheckID, Name, Status, Notes, Output string
	ServiceID, ServiceName                     string
	ServiceTags                                []string
	Type                                       string
	Definition                                 noDefinition
	CreateIndex, ModifyIndex                   uint64
}

// noDefinition is the definition of a check that no agent runs, which is all that the catalog has of a TTL check.
type noDefinition struct{}

func (noDefinition) MarshalJSON() ([]byte, error) {
	return json.RawMessage(`{"Interval":"0s","Timeout":"0s","DeregisterCriticalServiceAfter":"0s","HTTP":"",` +
		`"Header":null,"Method":"","Body":"","TLSSkipVerify":false,"TCP":""}`), nil
}

// CatalogSnippet is a service, as services gives it.
type CatalogSnippet struct {
	Name string
	Tags []string
}

// Node is what nodes gives.
type Node struct {
	ID, Node, Address, Datacenter string
	TaggedAddresses, Meta         map[string]string
}

// Format keeps an address, which differs from run to run, out of the output.
func (n *Node) Format(out fmt.State, verb rune) {
	if n != nil {
		_, _ = fmt.Fprintf(out, fmt.FormatString(out, verb), *n)
	}
}

// CatalogNode is what node gives. It is empty for a node that does not exist.
type CatalogNode struct {
	Node     *Node
	Services []CatalogNodeService
}

// Format is as for Node.
func (n *CatalogNode) Format(out fmt.State, verb rune) {
	if n != nil {
		_, _ = fmt.Fprintf(out, fmt.FormatString(out, verb), *n)
	}
}

// CatalogNodeService is an instance on one node.
type CatalogNodeService struct {
	ID, Service       string
	Tags              []string
	Meta              map[string]string
	Port              int
	Address           string
	EnableTagOverride bool
}

func sortedTags(tags []string) []string {
	return append([]string{}, slices.Sorted(slices.Values(tags))...)
}

// Maintenance is the state of an instance that `consul maint` has taken out of use.
const Maintenance = "maintenance"

// statusOf is the worst of an instance's checks.
func statusOf(checks []consuldb.Check) string {
	order := []string{consuldb.Passing, consuldb.Warning, consuldb.Critical, Maintenance}
	worst := 0
	for _, check := range checks {
		status := check.Status
		if check.CheckID == "_node_maintenance" || strings.HasPrefix(check.CheckID, "_service_maintenance:") {
			status = Maintenance
		}
		worst = max(worst, slices.Index(order, status))
	}
	return order[worst]
}

// HealthServices lists the instances that are in one of some states, or with "any" all, by node and ID.
func HealthServices(instances []consuldb.Instance, states []string) []HealthService {
	list := []HealthService{}
	for _, instance := range instances {
		node, service, status := instance.Node, instance.Service, statusOf(instance.Checks)
		if !slices.Contains(states, status) && !slices.Contains(states, "any") {
			continue
		}
		list = append(list, HealthService{
			Node: node.Node, NodeID: node.ID, NodeAddress: node.Address, NodeTaggedAddresses: node.TaggedAddresses,
			NodeMeta: node.Meta, ServiceMeta: service.Meta, Address: cmp.Or(service.Address, node.Address),
			ID: service.ID, Name: service.Service, Tags: sortedTags(service.Tags),
			Checks: healthChecks(instance.Checks), Status: status, Port: service.Port, Weights: *service.Weights,
		})
	}
	slices.SortFunc(list, func(a, b HealthService) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.ID, b.ID))
	})
	return list
}

func healthChecks(checks []consuldb.Check) []HealthCheck {
	list := []HealthCheck{}
	for _, c := range checks {
		list = append(list, HealthCheck{
			Node: c.Node, CheckID: c.CheckID, Name: c.Name, Status: c.Status, Notes: c.Notes, Output: c.Output,
			ServiceID: c.ServiceID, ServiceName: c.ServiceName, ServiceTags: append([]string{}, c.ServiceTags...),
			Type: c.Type, CreateIndex: c.CreateIndex, ModifyIndex: c.ModifyIndex,
		})
	}
	return list
}

// CatalogSnippets lists services by name.
func CatalogSnippets(tagsOf map[string][]string) (list []CatalogSnippet) {
	for _, name := range slices.Sorted(maps.Keys(tagsOf)) {
		list = append(list, CatalogSnippet{name, sortedTags(tagsOf[name])})
	}
	return list
}

func nodeOf(n consuldb.Node) Node {
	return Node{n.ID, n.Node, n.Address, n.Datacenter, n.TaggedAddresses, n.Meta}
}

// Nodes lists nodes by name.
func Nodes(rows []consuldb.Node) []Node {
	list := []Node{}
	for _, row := range rows {
		list = append(list, nodeOf(row))
	}
	slices.SortFunc(list, func(a, b Node) int { return cmp.Compare(a.Node, b.Node) })
	return list
}

// CatalogNodeOf lists a node's instances by name and ID.
func CatalogNodeOf(found *consuldb.NodeServices) *CatalogNode {
	if found == nil {
		return &CatalogNode{}
	}
	services := []CatalogNodeService{}
	for _, s := range found.Services {
		services = append(services, CatalogNodeService{
			s.ID, s.Service, sortedTags(s.Tags), s.Meta, s.Port, s.Address, s.EnableTagOverride,
		})
	}
	slices.SortFunc(services, func(a, b CatalogNodeService) int {
		return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.ID, b.ID))
	})
	return &CatalogNode{Node: new(nodeOf(found.Node)), Services: services}
}
