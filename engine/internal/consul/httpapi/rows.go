package httpapi

import (
	"cmp"
	"encoding/json"
	"time"

	"raftarium/engine/internal/consuldb"
)

// Consul has two forms of a service and of a check: the catalog's, and that of its client library, which an agent's
// own routes and transactions use. The order of their fields is that of the JSON.

// serviceRow is a service in the catalog's form.
type serviceRow struct {
	Kind                     serviceKind `json:",omitempty"`
	ID, Service              string
	Tags                     []string
	Address                  string
	TaggedAddresses          map[string]consuldb.ServiceAddress `json:",omitempty"`
	Meta                     map[string]string
	Port                     int
	Weights                  *consuldb.Weights
	EnableTagOverride        bool
	Proxy, Connect           any
	CreateIndex, ModifyIndex uint64
}

// noProxy is what Consul shows for a service that is no proxy.
type noProxy struct{ MeshGateway, Expose struct{} }

func showService(s consuldb.Service) serviceRow {
	return serviceRow{
		ID: s.ID, Service: s.Service, Tags: s.Tags, Address: s.Address, TaggedAddresses: s.TaggedAddresses,
		Meta: s.Meta, Port: s.Port, Weights: s.Weights, EnableTagOverride: s.EnableTagOverride,
		Proxy: noProxy{}, Connect: struct{}{}, CreateIndex: s.CreateIndex, ModifyIndex: s.ModifyIndex,
	}
}

// listService is showService for all routes but that of transactions, which alone has null for no tags.
func listService(s consuldb.Service) serviceRow {
	s.Tags = orEmpty(s.Tags)
	return showService(s)
}

func (s serviceRow) stored() *consuldb.Service {
	return &consuldb.Service{
		ID: s.ID, Service: s.Service, Tags: s.Tags, Address: s.Address, TaggedAddresses: s.TaggedAddresses,
		Meta: s.Meta, Port: s.Port, Weights: s.Weights, EnableTagOverride: s.EnableTagOverride,
	}
}

// agentService is a service in the client library's form.
type agentService struct {
	Kind                     serviceKind `json:",omitempty"`
	ID, Service              string
	Tags                     []string
	Meta                     map[string]string
	Port                     int
	Address                  string
	TaggedAddresses          map[string]consuldb.ServiceAddress `json:",omitempty"`
	Weights                  agentWeights
	EnableTagOverride        bool
	CreateIndex, ModifyIndex uint64 `json:",omitempty"`
	ContentHash              string `json:",omitempty"`
	Proxy, Connect           any    `json:",omitempty"`
	Namespace                string `json:",omitempty"`
}

type agentWeights consuldb.Weights

func showOwnService(s consuldb.Service) agentService {
	return agentService{
		ID: s.ID, Service: s.Service, Tags: orEmpty(s.Tags), Meta: orEmptyMap(s.Meta), Port: s.Port, Address: s.Address,
		TaggedAddresses: s.TaggedAddresses, Weights: agentWeights(*s.Weights), EnableTagOverride: s.EnableTagOverride,
	}
}

// checkRow is a check in the catalog's form. It differs from the store's only in always having a Definition.
type checkRow struct {
	Node, CheckID, Name, Status, Notes, Output string
	ServiceID, ServiceName                     string
	ServiceTags                                []string
	Type                                       string
	Definition                                 consuldb.CheckDefinition
	CreateIndex, ModifyIndex                   uint64
}

func showCheck(c consuldb.Check) checkRow { return checkRow(c) }

// listCheck is to showCheck as listService is to showService.
func listCheck(c consuldb.Check) checkRow {
	c.ServiceTags = orEmpty(c.ServiceTags)
	return showCheck(c)
}

// checkBody is a checkRow as a client may write it.
type checkBody struct {
	Node                        string
	CheckID                     checkID
	Name, Status, Notes, Output string
	ServiceID, ServiceName      string
	ServiceTags                 []string
	Type                        string
	Definition                  definitionBody
	CreateIndex, ModifyIndex    uint64
}

func (c checkBody) stored() consuldb.Check {
	return consuldb.Check{
		Node: c.Node, CheckID: string(c.CheckID), Name: c.Name, Status: c.Status, Notes: c.Notes, Output: c.Output,
		ServiceID: c.ServiceID, ServiceName: c.ServiceName, ServiceTags: c.ServiceTags, Type: c.Type,
		Definition: consuldb.CheckDefinition(c.Definition),
	}
}

type definitionBody consuldb.CheckDefinition

// UnmarshalJSON passes over the fields that it does not know, and takes a duration in either form.
func (d *definitionBody) UnmarshalJSON(text []byte) error {
	var body struct {
		consuldb.CheckDefinition
		Interval, Timeout, DeregisterCriticalServiceAfter, TTL duration
	}
	err := json.Unmarshal(text, &body)
	*d = definitionBody(body.CheckDefinition)
	d.Interval, d.Timeout, d.TTL = body.Interval.textOrNone(), body.Timeout.textOrNone(), time.Duration(body.TTL)
	d.DeregisterCriticalServiceAfter = body.DeregisterCriticalServiceAfter.textOrNone()
	return err
}

func (d duration) textOrNone() string {
	if d == 0 {
		return ""
	}
	return time.Duration(d).String()
}

// agentCheck is a check in the client library's form.
type agentCheck struct {
	Node, CheckID, Name, Status, Notes, Output string
	ServiceID, ServiceName                     string
	ServiceTags                                []string
	Type                                       string
	Namespace                                  string `json:",omitempty"`
	Definition                                 agentDefinition
	CreateIndex, ModifyIndex                   uint64
}

type agentDefinition struct {
	Interval, Timeout, DeregisterCriticalServiceAfter duration
	HTTP                                              string
	Header                                            map[string][]string
	Method, Body                                      string
	TLSSkipVerify                                     bool
	TCP                                               string
}

// UnmarshalJSON passes over the fields that it does not know, and takes each duration by either of its names.
func (d *agentDefinition) UnmarshalJSON(text []byte) error {
	type lenient agentDefinition
	var body struct {
		lenient
		IntervalDuration, TimeoutDuration, DeregisterCriticalServiceAfterDuration duration
	}
	err := json.Unmarshal(text, &body)
	*d = agentDefinition(body.lenient)
	d.Interval, d.Timeout = cmp.Or(body.IntervalDuration, d.Interval), cmp.Or(body.TimeoutDuration, d.Timeout)
	if after := body.DeregisterCriticalServiceAfterDuration; after != 0 {
		d.DeregisterCriticalServiceAfter = after
	}
	return err
}

func (d agentDefinition) stored() consuldb.CheckDefinition {
	return consuldb.CheckDefinition{
		HTTP: d.HTTP, TLSSkipVerify: d.TLSSkipVerify, Header: d.Header, Method: d.Method, Body: d.Body, TCP: d.TCP,
		Interval: d.Interval.textOrNone(), Timeout: d.Timeout.textOrNone(),
		DeregisterCriticalServiceAfter: d.DeregisterCriticalServiceAfter.textOrNone(),
	}
}
