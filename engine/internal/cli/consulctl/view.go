package consulctl

import (
	"cmp"
	"encoding/json"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

const anyState = "any"

var checkStates = []string{anyState, consuldb.Passing, consuldb.Warning, consuldb.Critical}

// view is what a watch follows.
type view struct {
	kind, key, prefix, service, state string
	tags                              []string
	passingOnly                       bool
}

// fetch returns the view's value and its index. The value has the JSON of Consul's client library, whose fields and
// their order are not those of the HTTP API.
func (v view) fetch(consul client.Consul, query client.Query) (any, uint64, error) {
	switch v.kind {
	case "key":
		pairs, meta, err := consul.Get(query, v.key)
		if len(pairs) == 0 {
			return nil, meta.Index, err
		}
		return pairOf(pairs[0]), meta.Index, err
	case "keyprefix":
		pairs, meta, err := consul.List(query, v.prefix)
		if len(pairs) == 0 {
			return nil, meta.Index, err
		}
		return convert(pairs, pairOf), meta.Index, err
	case "services":
		reply, err := client.Ask(consul, client.ServicesRequest{Query: query})
		tags := map[string][]string{}
		for name, own := range reply.Value {
			tags[name] = orEmpty(own)
		}
		return tags, reply.Meta.Index, err
	case "nodes":
		reply, err := client.Ask(consul, client.NodesRequest{Query: query})
		return orEmpty(reply.Value), reply.Meta.Index, err
	case "service":
		return v.fetchInstances(consul, query)
	default:
		return v.fetchChecks(consul, query)
	}
}

func (v view) fetchInstances(consul client.Consul, query client.Query) (any, uint64, error) {
	request := client.InstancesRequest{Query: query, Service: v.service, Tags: v.tags, WithChecks: true}
	reply, err := client.Ask(consul, request)
	isFailing := func(check consuldb.Check) bool { return check.Status != consuldb.Passing }
	entries := []watchedInstance{}
	for _, instance := range reply.Value {
		if !v.passingOnly || !slices.ContainsFunc(instance.Checks, isFailing) {
			checks := convert(instance.Checks, checkOf)
			entries = append(entries, watchedInstance{instance.Node, serviceOf(instance.Service), checks})
		}
	}
	return entries, reply.Meta.Index, err
}

func (v view) fetchChecks(consul client.Consul, query client.Query) (any, uint64, error) {
	filter := consuldb.CheckFilter{Service: v.service}
	if v.service == "" {
		filter.State = cmp.Or(v.state, anyState)
		if !slices.Contains(checkStates, filter.State) {
			return nil, 0, say("Unsupported state: %s", v.state)
		}
	}
	reply, err := client.Ask(consul, client.ChecksRequest{Query: query, Filter: filter})
	return convert(reply.Value, checkOf), reply.Meta.Index, err
}

func convert[From, To any](rows []From, one func(From) To) []To {
	converted := make([]To, len(rows))
	for i, row := range rows {
		converted[i] = one(row)
	}
	return converted
}

func orEmpty[Row any](rows []Row) []Row { return append([]Row{}, rows...) }

type watchedPair struct {
	Key                                        string
	CreateIndex, ModifyIndex, LockIndex, Flags uint64
	Value                                      []byte
	Session                                    string
}

func pairOf(p consuldb.Pair) watchedPair {
	if len(p.Value) == 0 {
		p.Value = nil
	}
	return watchedPair{p.Key, p.CreateIndex, p.ModifyIndex, p.LockIndex, p.Flags, p.Value, p.Session}
}

type watchedInstance struct {
	Node    consuldb.Node
	Service watchedService
	Checks  []watchedCheck
}

type watchedService struct {
	ID, Service              string
	Tags                     []string
	Meta                     map[string]string
	Port                     int
	Address                  string
	TaggedAddresses          map[string]consuldb.ServiceAddress `json:",omitempty"`
	Weights                  *consuldb.Weights
	EnableTagOverride        bool
	CreateIndex, ModifyIndex uint64
	Proxy                    struct{ MeshGateway, Expose struct{} }
	Connect                  struct{}
}

func serviceOf(s consuldb.Service) watchedService {
	return watchedService{
		ID: s.ID, Service: s.Service, Tags: orEmpty(s.Tags), Meta: s.Meta, Port: s.Port, Address: s.Address,
		TaggedAddresses: s.TaggedAddresses, Weights: s.Weights, EnableTagOverride: s.EnableTagOverride,
		CreateIndex: s.CreateIndex, ModifyIndex: s.ModifyIndex,
	}
}

type watchedCheck struct {
	Node, CheckID, Name, Status, Notes, Output, ServiceID, ServiceName string
	ServiceTags                                                        []string
	Type                                                               string
	Definition                                                         json.RawMessage
	CreateIndex, ModifyIndex                                           uint64
}

// noDefinition is what the library makes of the empty definition that the catalog has for an agent's check.
const noDefinition = `{"Interval":"0s","Timeout":"0s","DeregisterCriticalServiceAfter":"0s",` +
	`"HTTP":"","Header":null,"Method":"","Body":"","TLSSkipVerify":false,"TCP":""}`

func checkOf(c consuldb.Check) watchedCheck {
	return watchedCheck{
		c.Node, c.CheckID, c.Name, c.Status, c.Notes, c.Output, c.ServiceID, c.ServiceName,
		orEmpty(c.ServiceTags), c.Type, json.RawMessage(noDefinition), c.CreateIndex, c.ModifyIndex,
	}
}
