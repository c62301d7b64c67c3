package httpapi

import (
	"cmp"
	"slices"
	"strconv"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

func (e *exchange) checksOfNode() (any, error) {
	return e.listChecks("node name", consuldb.CheckFilter{Node: e.name})
}

func (e *exchange) checksOfService() (any, error) {
	return e.listChecks("service name", consuldb.CheckFilter{Service: e.name, NodeMeta: e.nodeMeta()})
}

func (e *exchange) checksInState() (any, error) {
	return e.listChecks("check state", consuldb.CheckFilter{State: e.name, NodeMeta: e.nodeMeta()})
}

func (e *exchange) listChecks(named string, filter consuldb.CheckFilter) (any, error) {
	options, err := e.namedRead(named)
	if err != nil {
		return nil, err
	}
	checks, err := discover[[]consuldb.Check](e, options, func(query client.Query) client.ConsulRequest {
		return client.ChecksRequest{Query: query, Filter: filter}
	})
	return each(checks, listCheck), err
}

type instanceHealth struct {
	Node    consuldb.Node
	Service serviceRow
	Checks  []checkRow
}

func (e *exchange) healthOfInstances() (any, error) {
	instances, err := e.instances(true)
	if err != nil {
		return nil, err
	}
	if e.Query.Has("passing") {
		onlyPassing, err := strconv.ParseBool(cmp.Or(e.Query.Get("passing"), "true"))
		if err != nil {
			e.dropMeta()
			return nil, badRequest("Invalid value for ?passing")
		}
		if onlyPassing {
			instances = keepPassing(instances)
		}
	}
	return encodeEach(instances, func(instance consuldb.Instance) instanceHealth {
		return instanceHealth{instance.Node, listService(instance.Service), each(instance.Checks, listCheck)}
	})
}

// keepPassing fills each gap with the last instance, as Consul does. So its result is not in the order of the nodes.
func keepPassing(instances []consuldb.Instance) []consuldb.Instance {
	kept := slices.Clone(instances)
	isNotPassing := func(check consuldb.Check) bool { return check.Status != consuldb.Passing }
	for i := 0; i < len(kept); {
		if slices.ContainsFunc(kept[i].Checks, isNotPassing) {
			kept[i] = kept[len(kept)-1]
			kept = kept[:len(kept)-1]
		} else {
			i++
		}
	}
	return kept
}
