package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
)

// These are the routes that read the services and checks that an agent owns.

func (e *exchange) ownServices() (any, error) {
	services, err := call[[]consuldb.Service](e, client.OwnServicesRequest{})
	byID := map[string]agentService{}
	for _, service := range services {
		byID[service.ID] = showOwnService(service)
	}
	return byID, err
}

func (e *exchange) ownChecks() (any, error) {
	checks, err := call[[]consuldb.Check](e, client.OwnChecksRequest{})
	byID := map[string]checkRow{}
	for _, check := range checks {
		byID[check.CheckID] = listCheck(check)
	}
	return byID, err
}

func (e *exchange) ownService() (any, error) {
	if err := e.readWait(&client.Query{}); err != nil {
		return nil, err
	}
	services, err := call[[]consuldb.Service](e, client.OwnServicesRequest{})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(services, func(s consuldb.Service) bool { return s.ID == e.name })
	if at < 0 {
		return nil, failure(client.StatusNotFound, "unknown service ID: %s", e.name)
	}
	shown := showOwnService(services[at])
	hash := fnv.New64a()
	_ = json.NewEncoder(hash).Encode(shown) // It is plain data, and a hash cannot fail.
	shown.ContentHash = strconv.FormatUint(hash.Sum64(), 16)
	if e.Query.Get("hash") == shown.ContentHash {
		return nil, refusal.Errorf("blocking on a service's ?hash is not modelled; use the catalog's ?index")
	}
	e.responseHeader.Add("X-Consul-Contenthash", shown.ContentHash)
	return shown, nil
}

// ownHealth is one of an agent's services, with its own checks and those of the node.
type ownHealth struct {
	AggregatedStatus string
	Service          *agentService
	Checks           []agentCheck
}

const inMaintenance = "maintenance"

// severities has the states of a check from best to worst. healthStatuses has the HTTP status of a service's state.
var (
	severities     = []string{consuldb.Passing, consuldb.Warning, consuldb.Critical}
	healthStatuses = map[string]int{
		consuldb.Passing: client.StatusOK, consuldb.Warning: client.StatusTooManyRequests,
		consuldb.Critical: client.StatusServiceUnavailable, inMaintenance: client.StatusServiceUnavailable,
	}
)

func worseOf(a, b string) string {
	if slices.Index(severities, b) > slices.Index(severities, a) {
		return b
	}
	return a
}

// ownInstances has an agent's services, and its checks by the ID of their service.
type ownInstances struct {
	services []consuldb.Service
	checks   map[string][]consuldb.Check
}

func (e *exchange) ownInstances(isWanted func(consuldb.Service) bool) (ownInstances, error) {
	own := ownInstances{checks: map[string][]consuldb.Check{}}
	services, err := call[[]consuldb.Service](e, client.OwnServicesRequest{})
	if err != nil {
		return own, err
	}
	own.services = slices.DeleteFunc(services, func(s consuldb.Service) bool { return !isWanted(s) })
	checks, err := call[[]consuldb.Check](e, client.OwnChecksRequest{})
	for _, check := range checks {
		own.checks[check.ServiceID] = append(own.checks[check.ServiceID], check)
	}
	return own, err
}

// stateOf is the worst state of the node's checks and of those of some services.
func (own ownInstances) stateOf(services ...consuldb.Service) string {
	state := consuldb.Passing
	for _, id := range append(each(services, func(s consuldb.Service) string { return s.ID }), "") {
		for _, c := range own.checks[id] {
			state = worseOf(state, c.Status)
			if c.CheckID == "_node_maintenance" || strings.HasPrefix(c.CheckID, "_service_maintenance:") {
				return inMaintenance
			}
		}
	}
	return state
}

func (own ownInstances) show(service consuldb.Service) ownHealth {
	checks := each(slices.Concat(own.checks[""], own.checks[service.ID]), func(c consuldb.Check) agentCheck {
		return agentCheck{
			Node: c.Node, CheckID: c.CheckID, Name: c.Name, Status: c.Status, Notes: c.Notes, Output: c.Output,
			ServiceID: c.ServiceID, ServiceName: c.ServiceName, ServiceTags: c.ServiceTags,
		}
	})
	return ownHealth{own.stateOf(service), new(showOwnService(service)), checks}
}

func (e *exchange) ownHealthByID() (any, error) {
	if e.name == "" {
		return nil, errors.New("Bad request: Missing serviceID") // Consul gives this and the next a 500.
	}
	own, err := e.ownInstances(func(s consuldb.Service) bool { return s.ID == e.name })
	if err != nil {
		return nil, err
	}
	if len(own.services) > 0 {
		health := own.show(own.services[0])
		return e.answerHealth(healthStatuses[health.AggregatedStatus], health.AggregatedStatus, health), nil
	}
	reason := fmt.Sprintf("ServiceId %s not found", e.name)
	e.setReason(client.StatusNotFound, reason)
	if e.wantsText() {
		return reason, nil // Consul sends this one as JSON all the same.
	}
	return ownHealth{AggregatedStatus: consuldb.Critical}, nil
}

func (e *exchange) ownHealthByName() (any, error) {
	if e.name == "" {
		return nil, errors.New("Bad request: Missing service Name")
	}
	own, err := e.ownInstances(func(s consuldb.Service) bool { return s.Service == e.name })
	if err != nil {
		return nil, err
	}
	all, err := encodeEach(own.services, own.show)
	if len(own.services) == 0 {
		return e.answerHealth(client.StatusNotFound, fmt.Sprintf("ServiceName %s Not Found", e.name), all), nil
	}
	state := own.stateOf(own.services...)
	return e.answerHealth(healthStatuses[state], state, all), err
}

func (e *exchange) wantsText() bool {
	return strings.HasPrefix(e.Header.Get("Accept"), "text/plain") || e.Query.Get("format") == "text"
}

// setReason may be given a name from the path, which has only printable characters and so cannot end the header.
func (e *exchange) setReason(status int, reason string) {
	e.status = status
	e.responseHeader.Add("X-Consul-Reason", reason)
}

func (e *exchange) answerHealth(status int, reason string, details any) any {
	e.setReason(status, reason)
	if !e.wantsText() {
		return details
	}
	e.responseHeader.Add("Content-Type", "text/plain")
	return verbatim(reason)
}
