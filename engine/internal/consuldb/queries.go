package consuldb

import (
	"slices"
	"strings"
)

// Each query of the catalog returns the index that a blocking query compares. A filter of nodes' metadata may be nil.

// Instance is a service with its node, and with the checks of both.
type Instance struct {
	Node    Node
	Service Service
	Checks  []Check
}

// NodeServices is a node with all that is registered on it.
type NodeServices struct {
	Node     Node
	Services []Service
}

// Node returns nil if no node has the name.
func (s *Store) Node(name string) *Node { return s.nodes.get(foldedID(name)) }

// Service returns nil if the node has no such service.
func (s *Store) Service(node, id string) *Service { return s.services.get(foldedID(node, id)) }

// Check returns nil if the node has no such check.
func (s *Store) Check(node, id string) *Check { return s.checks.get(foldedID(node, id)) }

func (n *Node) matches(filter map[string]string) bool {
	for key, wanted := range filter {
		if value, has := n.Meta[key]; !has || value != wanted {
			return false
		}
	}
	return true
}

// Nodes lists the nodes by name.
func (s *Store) Nodes(filter map[string]string) ([]Node, uint64) {
	return slices.DeleteFunc(s.nodes.under(""), func(n Node) bool { return !n.matches(filter) }), s.indexes.Nodes
}

// ServiceTags maps the name of each service to the tags of all its instances, sorted.
func (s *Store) ServiceTags(filter map[string]string) (map[string][]string, uint64) {
	tags := map[string][]string{}
	for _, service := range s.services.under("") {
		if s.Node(service.Node).matches(filter) {
			tags[service.Service] = append(tags[service.Service], service.Tags...)
		}
	}
	for name, all := range tags {
		slices.Sort(all)
		tags[name] = append([]string{}, slices.Compact(all)...)
	}
	return tags, s.ServiceTagsIndex(filter)
}

// ServiceTagsIndex is the index of ServiceTags alone. Like the other such methods, it reads no list.
func (s *Store) ServiceTagsIndex(filter map[string]string) uint64 {
	if len(filter) > 0 {
		return max(s.indexes.Services, s.indexes.Nodes)
	}
	return s.indexes.Services
}

// Instances lists those of a service that have all the tags. WithChecks also decides the index of a service that
// has never existed.
func (s *Store) Instances(name string, tags []string, filter map[string]string, withChecks bool) ([]Instance, uint64) {
	var instances []Instance
	for _, service := range s.servicesByName.under(foldedID(name)) {
		node := s.Node(service.Node)
		if !node.matches(filter) || !service.hasTags(tags) {
			continue
		}
		instance := Instance{Node: *node, Service: service}
		if withChecks {
			instance.Checks = append(s.checksOf(service.Node, ""), s.checksOf(service.Node, service.ID)...)
		}
		instances = append(instances, instance)
	}
	return instances, s.InstancesIndex(name, withChecks)
}

// ListsMoreChecksThan reports whether the instances of a service have so many checks, if each counts its node's.
func (s *Store) ListsMoreChecksThan(name string, limit int) bool {
	for _, service := range s.servicesByName.under(foldedID(name)) {
		if limit -= len(s.checksOf(service.Node, "")) + len(s.checksOf(service.Node, service.ID)); limit < 0 {
			return true
		}
	}
	return false
}

// InstancesIndex is the index of Instances alone.
func (s *Store) InstancesIndex(name string, withChecks bool) uint64 {
	return s.serviceIndex(name, s.hasInstance(name), withChecks)
}

func (s *Service) hasTags(tags []string) bool {
	lacks := func(wanted string) bool {
		return !slices.ContainsFunc(s.Tags, func(tag string) bool { return strings.EqualFold(tag, wanted) })
	}
	return !slices.ContainsFunc(tags, lacks)
}

func (s *Store) serviceIndex(name string, exists, withChecks bool) uint64 {
	own := s.serviceIndexes.get(foldedID(name))
	switch {
	case !exists && s.indexes.Extinction > 0:
		return s.indexes.Extinction
	case own != nil:
		return own.Index
	case withChecks:
		return s.indexes.Catalog()
	default:
		return max(s.indexes.Nodes, s.indexes.Services)
	}
}

// checksOf lists the checks of one service on a node, or with "" those of the node itself.
func (t *tables) checksOf(node, serviceID string) []Check {
	return t.checksByService.under(foldedID(node, serviceID))
}

// NodeServices finds a node by its name, or by the start of its ID if no other has the same. It returns nil if none.
func (s *Store) NodeServices(nameOrID string) (*NodeServices, uint64) {
	node := s.findNode(nameOrID)
	if node == nil {
		return nil, 0
	}
	return &NodeServices{*node, s.services.under(foldedID(node.Node))}, s.NodeServicesIndex(nameOrID)
}

// NodeServicesIndex is the index of NodeServices alone.
func (s *Store) NodeServicesIndex(nameOrID string) uint64 {
	if s.findNode(nameOrID) == nil {
		return 0
	}
	return max(s.indexes.Nodes, s.indexes.Services)
}

func (s *Store) findNode(nameOrID string) *Node {
	const shortestID = 2
	if node := s.Node(nameOrID); node != nil || len(nameOrID) < shortestID {
		return node
	}
	// Consul compares whole bytes of an ID. It drops an odd character at the end, and counts hyphens for that.
	nameOrID = nameOrID[:len(nameOrID)&^1]
	if strings.Count(nameOrID, "-")%2 != 0 {
		return nil
	}
	if found := s.nodesByID.first(strings.ToLower(nameOrID), 2); len(found) == 1 {
		return &found[0]
	}
	return nil
}

// AnyState stands for all three states of a check.
const AnyState = "any"

// CheckFilter chooses checks. An empty field chooses all.
type CheckFilter struct {
	Node, Service, State string
	NodeMeta             map[string]string
}

// Checks lists checks by node and ID.
func (s *Store) Checks(f CheckFilter) ([]Check, uint64) {
	var checks []Check
	switch {
	case f.Node != "":
		checks = s.checks.under(foldedID(f.Node))
	case f.Service != "":
		checks = s.checksByServiceName.under(foldedID(f.Service))
	default:
		checks = s.checks.under("")
	}
	return slices.DeleteFunc(checks, func(check Check) bool {
		isOtherService := f.Service != "" && !strings.EqualFold(f.Service, check.ServiceName)
		isOtherState := f.State != "" && f.State != AnyState && f.State != check.Status
		return isOtherService || isOtherState || !s.Node(check.Node).matches(f.NodeMeta)
	}), s.ChecksIndex(f)
}

// ChecksIndex is the index of Checks alone.
func (s *Store) ChecksIndex(f CheckFilter) uint64 {
	if f.Service != "" && len(f.NodeMeta) > 0 {
		return s.serviceIndex(f.Service, true, true)
	}
	return s.indexes.Checks
}
