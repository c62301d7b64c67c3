package consuldb

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
)

var (
	errMissingNode    = errors.New("Missing node registration")
	errMissingService = errors.New("Missing service registration")
	errMissingID      = errors.New("object missing primary index")
)

// Registration adds or updates a node, and with it perhaps a service and checks.
type Registration struct {
	Node    Node
	Service *Service `json:",omitempty"`
	Checks  []Check  `json:",omitempty"`
	// SkipNodeUpdate leaves a node that exists as it is.
	SkipNodeUpdate bool `json:",omitempty"`
}

// Deregistration removes a service, or else a check, or else the whole node.
type Deregistration struct{ Node, ServiceID, CheckID string }

func (c *change) register(r *Registration) error {
	name := r.Node.Node
	if !r.SkipNodeUpdate || c.nodes.get(foldedID(name)) == nil {
		if err := c.setNode(r.Node); err != nil {
			return fmt.Errorf("failed inserting node: %w", err)
		}
	}
	if r.Service != nil {
		if err := c.setService(name, *r.Service); err != nil {
			return fmt.Errorf("failed inserting service: %w", err)
		}
	}
	for _, check := range r.Checks {
		if check.Node != name {
			return fmt.Errorf("check node %q does not match node %q", check.Node, name)
		}
		if err := c.setCheck(check); err != nil {
			return fmt.Errorf("failed inserting check: %w on node %q", err, name)
		}
	}
	return nil
}

func (c *change) deregister(d *Deregistration) {
	switch {
	case d.ServiceID != "":
		c.deleteService(d.Node, d.ServiceID)
	case d.CheckID != "":
		c.deleteCheck(d.Node, d.CheckID)
	default:
		c.deleteNode(d.Node)
	}
}

// setNode finds the node by its ID before its name, so a node can be renamed.
func (c *change) setNode(node Node) error {
	old := c.nodesByID.get(foldedID(node.ID))
	namesake := c.nodes.get(foldedID(node.Node))
	switch {
	case old == nil:
		if node.ID != "" && namesake != nil && namesake.ID != "" && c.isAlive(namesake) {
			return fmt.Errorf("Error while renaming Node ID: %q: %w", node.ID, reservedError(node, namesake))
		}
		old = namesake
	case old.Node != node.Node:
		if namesake != nil && namesake.ID != node.ID && c.isAlive(namesake) {
			const format = "Error while renaming Node ID: %q (%s): %w"
			return fmt.Errorf(format, node.ID, node.Address, reservedError(node, namesake))
		}
		c.deleteNode(old.Node)
	}
	node.CreateIndex = c.index
	if old != nil {
		node.CreateIndex, node.ModifyIndex = old.CreateIndex, old.ModifyIndex
		if reflect.DeepEqual(&node, old) {
			return nil
		}
	}
	node.ModifyIndex = c.index
	if namesake != nil {
		c.nodesByID.delete(foldedID(namesake.ID))
	}
	c.insertNode(&node)
	c.indexes.Nodes = c.index
	c.touchServicesOf(node.Node)
	return nil
}

func (t *tables) insertNode(node *Node) {
	t.nodes.put(foldedID(node.Node), node)
	if node.ID != "" {
		t.nodesByID.put(foldedID(node.ID), node)
	}
}

// isAlive reports whether gossip vouches for a node, which then keeps its name against a newcomer.
func (c *change) isAlive(node *Node) bool {
	check := c.checks.get(foldedID(node.Node, SerfCheckID))
	return check != nil && check.Status != Critical
}

func reservedError(wanted Node, holder *Node) error {
	const format = "Node name %s is reserved by node %s with name %s (%s)"
	return fmt.Errorf(format, wanted.Node, holder.ID, holder.Node, holder.Address)
}

func (c *change) deleteNode(name string) {
	node := c.nodes.get(foldedID(name))
	if node == nil {
		return
	}
	for _, session := range c.sessionsByNode.under(foldedID(name)) {
		c.endSession(EndedSession{Session: session, Cause: NodeRemoved})
	}
	for _, service := range c.services.under(foldedID(name)) {
		c.deleteService(name, service.ID)
	}
	for _, check := range c.checks.under(foldedID(name)) {
		c.deleteCheck(name, check.CheckID)
	}
	c.nodes.delete(foldedID(name))
	c.nodesByID.delete(foldedID(node.ID))
	c.indexes.Nodes = c.index
}

func (c *change) setService(node string, service Service) error {
	if err := ValidateMeta(service.Meta, false); err != nil {
		return fmt.Errorf("Invalid Service Meta for node %s and serviceID %s: %w", node, service.ID, err)
	}
	if c.nodes.get(foldedID(node)) == nil {
		return errMissingNode
	}
	if service.ID == "" {
		return fmt.Errorf("failed inserting service: %w", errMissingID)
	}
	if service.Weights == nil || service.Weights.Validate() != nil {
		service.Weights = &Weights{Passing: 1, Warning: 1}
	}
	service.Node, service.CreateIndex = node, c.index
	if old := c.services.get(foldedID(node, service.ID)); old != nil {
		service.CreateIndex, service.ModifyIndex = old.CreateIndex, old.ModifyIndex
		if reflect.DeepEqual(&service, old) {
			return nil
		}
		c.servicesByName.delete(foldedID(old.Service, node, old.ID))
	}
	service.ModifyIndex = c.index
	c.insertService(&service)
	c.indexes.Services = c.index
	c.touchService(service.Service)
	return nil
}

func (t *tables) insertService(service *Service) {
	t.services.put(foldedID(service.Node, service.ID), service)
	t.servicesByName.put(foldedID(service.Service, service.Node, service.ID), service)
}

func (c *change) deleteService(node, id string) {
	service := c.services.get(foldedID(node, id))
	if service == nil {
		return
	}
	for _, check := range c.checksOf(node, id) {
		c.deleteCheck(node, check.CheckID)
	}
	c.services.delete(foldedID(node, id))
	c.servicesByName.delete(foldedID(service.Service, node, id))
	c.indexes.Services, c.indexes.Checks = c.index, c.index
	if c.hasInstance(service.Service) {
		c.touchService(service.Service)
		return
	}
	c.serviceIndexes.delete(foldedID(service.Service))
	c.indexes.Extinction = c.index
}

func (t *tables) hasInstance(service string) bool {
	return t.servicesByName.first(foldedID(service), 1) != nil
}

// setCheck moves the table's index even if the check stays as it is, as Consul does.
func (c *change) setCheck(check Check) error {
	if c.nodes.get(foldedID(check.Node)) == nil {
		return errMissingNode
	}
	if check.ServiceID != "" {
		service := c.services.get(foldedID(check.Node, check.ServiceID))
		if service == nil {
			return errMissingService
		}
		check.ServiceName, check.ServiceTags = service.Service, service.Tags
	}
	if check.CheckID == "" {
		return fmt.Errorf("failed inserting check: %w", errMissingID)
	}
	check.Status = cmp.Or(check.Status, Critical)
	check.CreateIndex = c.index
	old := c.checks.get(foldedID(check.Node, check.CheckID))
	if old != nil {
		check.CreateIndex, check.ModifyIndex = old.CreateIndex, old.ModifyIndex
	}
	if old == nil || !check.IsSame(*old) {
		check.ModifyIndex = c.index
		c.touchServicesWith(&check)
	}
	if check.Status == Critical {
		c.endSessionsOfCheck(&check, CheckFailed)
	}
	c.insertCheck(&check)
	c.indexes.Checks = c.index
	return nil
}

func (t *tables) insertCheck(check *Check) {
	if old := t.checks.get(foldedID(check.Node, check.CheckID)); old != nil {
		t.removeCheck(old)
	}
	t.checks.put(foldedID(check.Node, check.CheckID), check)
	t.checksByService.put(foldedID(check.Node, check.ServiceID, check.CheckID), check)
	t.checksByServiceName.put(foldedID(check.ServiceName, check.Node, check.CheckID), check)
}

func (t *tables) removeCheck(check *Check) {
	t.checks.delete(foldedID(check.Node, check.CheckID))
	t.checksByService.delete(foldedID(check.Node, check.ServiceID, check.CheckID))
	t.checksByServiceName.delete(foldedID(check.ServiceName, check.Node, check.CheckID))
}

// IsSame compares two checks as Consul does, apart from their types and indexes.
func (c Check) IsSame(other Check) bool {
	c.Type, c.CreateIndex, c.ModifyIndex = other.Type, other.CreateIndex, other.ModifyIndex
	return reflect.DeepEqual(c, other)
}

func (c *change) deleteCheck(node, id string) {
	check := c.checks.get(foldedID(node, id))
	if check == nil {
		return
	}
	c.touchServicesWith(check)
	if check.ServiceID == "" {
		c.indexes.Services = c.index
	}
	c.removeCheck(check)
	c.indexes.Checks = c.index
	c.endSessionsOfCheck(check, CheckRemoved)
}

// touchServicesWith moves the index of each service whose health depends on a check.
func (c *change) touchServicesWith(check *Check) {
	if check.ServiceID == "" {
		c.touchServicesOf(check.Node)
	} else {
		c.touchService(check.ServiceName)
	}
}

func (c *change) touchServicesOf(node string) {
	for _, service := range c.services.under(foldedID(node)) {
		c.touchService(service.Service)
	}
}

func (c *change) touchService(name string) {
	c.serviceIndexes.put(foldedID(name), &ServiceIndex{name, c.index})
}
