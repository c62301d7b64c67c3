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
		return nil, refusal.Errorf("blocking on a service's ?hash is not modelled; block on /v1/catalog/service with ?index")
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

// severities has the states of a service from best to worst, and healthStatuses has the HTTP status of each.
var (
	severities     = []string{consuldb.Passing, consuldb.Warning, consuldb.Critical, inMaintenance}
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

func (e *exchange) healthOfOwn(isWanted func(consuldb.Service) bool) ([]ownHealth, error) {
	services, err := call[[]consuldb.Service](e, client.OwnServicesRequest{})
	if err != nil {
		return nil, err
	}
	checks, err := call[[]consuldb.Check](e, client.OwnChecksRequest{})
	byService := map[string][]consuldb.Check{}
	for _, check := range checks {
		byService[check.ServiceID] = append(byService[check.ServiceID], check)
	}
	all := []ownHealth{}
	for _, service := range services {
		if isWanted(service) {
			all = append(all, showOwnHealth(service, slices.Concat(byService[""], byService[service.ID])))
		}
	}
	return all, err
}

func showOwnHealth(service consuldb.Service, checks []consuldb.Check) ownHealth {
	health := ownHealth{AggregatedStatus: consuldb.Passing, Service: new(showOwnService(service))}
	health.Checks = each(checks, func(c consuldb.Check) agentCheck {
		state := c.Status
		if c.CheckID == "_node_maintenance" || strings.HasPrefix(c.CheckID, "_service_maintenance:") {
			state = inMaintenance
		}
		health.AggregatedStatus = worseOf(health.AggregatedStatus, state)
		return agentCheck{
			Node: c.Node, CheckID: c.CheckID, Name: c.Name, Status: c.Status, Notes: c.Notes, Output: c.Output,
			ServiceID: c.ServiceID, ServiceName: c.ServiceName, ServiceTags: c.ServiceTags,
		}
	})
	return health
}

func (e *exchange) ownHealthByID() (any, error) {
	if e.name == "" {
		return nil, errors.New("Bad request: Missing serviceID") // Consul gives this and the next a 500.
	}
	found, err := e.healthOfOwn(func(s consuldb.Service) bool { return s.ID == e.name })
	if err != nil {
		return nil, err
	}
	if len(found) > 0 {
		state := found[0].AggregatedStatus
		return e.answerHealth(healthStatuses[state], state, found[0]), nil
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
	found, err := e.healthOfOwn(func(s consuldb.Service) bool { return s.Service == e.name })
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return e.answerHealth(client.StatusNotFound, fmt.Sprintf("ServiceName %s Not Found", e.name), found), nil
	}
	state := consuldb.Passing
	for _, health := range found {
		state = worseOf(state, health.AggregatedStatus)
	}
	return e.answerHealth(healthStatuses[state], state, found), nil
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
