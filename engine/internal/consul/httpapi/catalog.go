package httpapi

import (
	"fmt"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

// The catalog's writes take their datacenter from the body alone. Consul accepts a Token there, and does not use it.

type registerBody struct {
	Datacenter, Token         string
	ID                        nodeID
	Node, Address             string
	TaggedAddresses, NodeMeta map[string]string
	Service                   *serviceRow
	Check                     *checkBody
	Checks                    checkBodies
	SkipNodeUpdate            bool
}

type checkBodies []checkBody

type deregisterBody struct {
	Datacenter, Token, Node, Address, ServiceID string
	CheckID                                     checkID
}

func (e *exchange) decodeCatalogWrite(body any) error {
	err := e.decode(body)
	if err != nil && err.Error() == `json: unknown field "Namespace"` {
		err = fmt.Errorf("%w - Namespaces is a Consul Enterprise feature", err)
	}
	return decodeFailure("Request decode failed", err)
}

func (e *exchange) register() (any, error) {
	var body registerBody
	if err := e.decodeCatalogWrite(&body); err != nil {
		return nil, err
	}
	registration := consuldb.Registration{SkipNodeUpdate: body.SkipNodeUpdate}
	registration.Checks = each(body.Checks, checkBody.stored)
	registration.Node = consuldb.Node{
		ID: string(body.ID), Node: body.Node, Address: body.Address, TaggedAddresses: body.TaggedAddresses,
		Meta: body.NodeMeta,
	}
	if service := body.Service; service != nil {
		if err := refuseConnect(service.Kind, service.Proxy, service.Connect); err != nil {
			return nil, err
		}
		registration.Service = service.stored()
	}
	if body.Check != nil {
		registration.Checks = append(registration.Checks, body.Check.stored())
	}
	return e.confirm(client.RegisterRequest{Query: client.Query{Datacenter: body.Datacenter}, Registration: registration})
}

func (e *exchange) deregister() (any, error) {
	var body deregisterBody
	if err := e.decodeCatalogWrite(&body); err != nil {
		return nil, err
	}
	return e.confirm(client.DeregisterRequest{
		Query:          client.Query{Datacenter: body.Datacenter},
		Deregistration: consuldb.Deregistration{Node: body.Node, ServiceID: body.ServiceID, CheckID: string(body.CheckID)},
	})
}

func (e *exchange) datacenters() (any, error) {
	if err := e.refuseCache(); err != nil {
		return nil, err
	}
	return call[[]string](e, client.DatacentersRequest{})
}

func (e *exchange) nodes() (any, error) {
	options, err := e.readOptions()
	if err != nil {
		return nil, err
	}
	nodes, err := discover[[]consuldb.Node](e, options, func(query client.Query) client.ConsulRequest {
		return client.NodesRequest{Query: query, NodeMeta: e.nodeMeta()}
	})
	return orEmpty(nodes), err
}

func (e *exchange) services() (any, error) {
	options, err := e.readOptions()
	if err != nil {
		return nil, err
	}
	if err := e.refuseCache(); err != nil {
		return nil, err
	}
	tags, err := discover[map[string][]string](e, options, func(query client.Query) client.ConsulRequest {
		return client.ServicesRequest{Query: query, NodeMeta: e.nodeMeta()}
	})
	return orEmptyMap(tags), err
}

func (e *exchange) instances(withChecks bool) ([]consuldb.Instance, error) {
	options, err := e.namedRead("service name")
	if err != nil {
		return nil, err
	}
	if err := e.refuseCache(); err != nil {
		return nil, err
	}
	return discover[[]consuldb.Instance](e, options, func(query client.Query) client.ConsulRequest {
		return client.InstancesRequest{
			Query: query, Service: e.name, Tags: e.Query["tag"], NodeMeta: e.nodeMeta(), WithChecks: withChecks,
		}
	})
}

// flatInstance is a service and its node in one object.
type flatInstance struct {
	ID, Node, Address, Datacenter       string
	TaggedAddresses, NodeMeta           map[string]string
	ServiceKind, ServiceID, ServiceName string
	ServiceTags                         []string
	ServiceAddress                      string
	ServiceTaggedAddresses              map[string]consuldb.ServiceAddress `json:",omitempty"`
	ServiceWeights                      *consuldb.Weights
	ServiceMeta                         map[string]string
	ServicePort                         int
	ServiceEnableTagOverride            bool
	ServiceProxy                        noProxy
	ServiceConnect                      struct{}
	CreateIndex, ModifyIndex            uint64
}

func (e *exchange) catalogInstances() (any, error) {
	instances, err := e.instances(false)
	if err != nil {
		return nil, err
	}
	return encodeEach(instances, func(instance consuldb.Instance) flatInstance {
		n, s := instance.Node, instance.Service
		return flatInstance{
			ID: n.ID, Node: s.Node, Address: n.Address, Datacenter: n.Datacenter,
			TaggedAddresses: n.TaggedAddresses, NodeMeta: n.Meta,
			ServiceID: s.ID, ServiceName: s.Service, ServiceTags: orEmpty(s.Tags), ServiceAddress: s.Address,
			ServiceTaggedAddresses: s.TaggedAddresses, ServiceWeights: s.Weights, ServiceMeta: orEmptyMap(s.Meta),
			ServicePort: s.Port, ServiceEnableTagOverride: s.EnableTagOverride,
			CreateIndex: s.CreateIndex, ModifyIndex: s.ModifyIndex,
		}
	})
}

// nodeWith is a node with its services, as a list or by their IDs.
type nodeWith[Services any] struct {
	Node     *consuldb.Node
	Services Services
}

func (e *exchange) nodeServices() (*consuldb.NodeServices, error) {
	options, err := e.namedRead("node name")
	if err != nil {
		return nil, err
	}
	return discover[*consuldb.NodeServices](e, options, func(query client.Query) client.ConsulRequest {
		return client.NodeServicesRequest{Query: query, Node: e.name}
	})
}

func (e *exchange) nodeWithServicesByID() (any, error) {
	var shown *nodeWith[map[string]serviceRow]
	found, err := e.nodeServices()
	if found != nil {
		shown = &nodeWith[map[string]serviceRow]{&found.Node, map[string]serviceRow{}}
		for _, service := range found.Services {
			shown.Services[service.ID] = listService(service)
		}
	}
	return shown, err
}

func (e *exchange) nodeWithServiceList() (any, error) {
	var shown nodeWith[[]serviceRow]
	found, err := e.nodeServices()
	if found != nil {
		shown.Node = &found.Node
		for _, service := range found.Services {
			shown.Services = append(shown.Services, listService(service))
		}
	}
	return shown, err
}
