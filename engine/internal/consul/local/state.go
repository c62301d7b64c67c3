// Package local is the services and checks that one agent owns, and the anti-entropy that keeps the catalog in line
// with them. Servers and client agents have it alike.
package local

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// An agent may own this many services, and this many checks. Real ones have no limit.
const maxOwned = 1000

// Agent is what the state needs of the process that it is in.
type Agent struct {
	// Node is the agent's own entry in the catalog.
	Node consuldb.Node
	// DataDir is a folder of Files. It is empty for an agent that keeps nothing, as in dev mode.
	Files   files.FS
	DataDir string
	Random  *sim.Stream
	Now     func() time.Duration
	After   func(time.Duration, func()) *sim.Timer
	Logf    func(level, format string, args ...any)
	// AskServers makes a request, and calls respond once, at once or later.
	AskServers func(request client.ConsulRequest, respond func(reply any, err error))
}

// State is what one life of an agent owns.
type State struct {
	agent Agent
	// What has been removed stays in these until the catalog has lost it too.
	services map[string]*service
	checks   map[string]*check
	// checksByService has the same checks, by the ID of their service and then by their own.
	checksByService map[string]map[string]*check
	syncer
}

// entry is how a service or a check stands with the catalog.
type entry struct {
	isSynced, isRemoved bool
	// isConfigured is true of what came from the agent's configuration, which is not kept in its data folder.
	isConfigured bool
}

type service struct {
	entry
	row consuldb.Service
}

// New returns a state that owns nothing.
func New(agent Agent) *State {
	return &State{
		agent: agent, services: map[string]*service{}, checks: map[string]*check{},
		checksByService: map[string]map[string]*check{},
	}
}

// Start takes the services and checks of the agent's configuration, then those in its data folder, and begins
// anti-entropy.
func (s *State) Start(services []client.ServiceDefinition, checks []client.CheckDefinition) error {
	if err := s.configureServices(services); err != nil {
		return err
	}
	if err := s.configureChecks(checks); err != nil {
		return err
	}
	s.restore()
	s.scheduleFullSync(0)
	return nil
}

// Reload replaces what came from the agent's configuration. A check that stays keeps its state.
func (s *State) Reload(
	meta map[string]string, services []client.ServiceDefinition, checks []client.CheckDefinition,
) error {
	s.agent.Node.Meta = withSegment(meta)
	before := s.Checks()
	for _, row := range s.Services() {
		if s.services[row.ID].isConfigured {
			s.putService(&service{entry{isRemoved: true}, row})
		}
	}
	for _, row := range before {
		if s.checks[row.CheckID].isConfigured {
			s.removeCheck(row.CheckID)
		}
	}
	err := s.configureServices(services)
	if err != nil {
		err = fmt.Errorf("Failed reloading services: %w", err)
	} else if err = s.configureChecks(checks); err != nil {
		err = fmt.Errorf("Failed reloading checks: %w", err)
	}
	for _, row := range before {
		if owned := s.check(row.CheckID); owned != nil && row.ServiceID != "" && s.service(row.ServiceID) == nil {
			s.removeCheck(row.CheckID)
		} else if owned != nil && owned.isConfigured {
			owned.row.Status, owned.row.Output = row.Status, row.Output
		}
	}
	s.scheduleFullSync(0)
	return err
}

func (s *State) configureServices(services []client.ServiceDefinition) error {
	for _, definition := range services {
		if err := s.addService(definition, entry{isConfigured: true}); err != nil {
			return fmt.Errorf("Failed to register service %q: %w", definition.Service.Service, err)
		}
	}
	return nil
}

func (s *State) configureChecks(checks []client.CheckDefinition) error {
	for _, definition := range checks {
		if err := s.addCheck(definition, entry{isConfigured: true}); err != nil {
			return fmt.Errorf("Failed to register check '%s': %w", definition.Name, err)
		}
		// Consul forgets to name the type of a check that a configuration defines outside any service.
		definition = asLogged(definition)
		s.checks[cmp.Or(definition.ID, definition.Name)].row.Type = ""
	}
	return nil
}

// Answer serves a request about what the agent owns. The reply to a change waits until the agent has tried to pass
// it to the catalog, and is a success even if that failed.
func (s *State) Answer(request client.ConsulRequest, respond func(reply any, err error)) {
	reply, err := s.serve(request)
	if _, isChange := reply.(client.NoContent); !isChange || err != nil {
		respond(reply, err)
		return
	}
	s.waiting = append(s.waiting, func() { respond(reply, nil) })
	s.pushChanges()
}

func (s *State) serve(request client.ConsulRequest) (reply any, err error) {
	switch r := request.(type) {
	case client.OwnServicesRequest:
		return s.Services(), nil
	case client.OwnChecksRequest:
		return s.Checks(), nil
	case client.AddServiceRequest:
		err = s.replaceService(r)
	case client.RemoveServiceRequest:
		s.removeService(r.ID)
		if r.ID == "" {
			err = errors.New("ServiceID missing")
		}
	case client.AddCheckRequest:
		err = s.addCheck(r.Definition, entry{})
	case client.RemoveCheckRequest:
		s.removeCheck(r.ID)
		if r.ID == "" {
			err = errNoCheckID
		}
	case client.UpdateCheckRequest:
		err = s.updateCheck(r.ID, r.Status, r.Output)
	case client.MaintenanceRequest:
		err = s.setMaintenance(r)
	default:
		err = fmt.Errorf("rpc: can't find method for a %T", request)
	}
	return client.NoContent{}, err
}

// service returns nil unless the agent owns it.
func (s *State) service(id string) *service {
	if owned := s.services[id]; owned != nil && !owned.isRemoved {
		return owned
	}
	return nil
}

// Services lists those that the agent owns, by ID.
func (s *State) Services() (rows []consuldb.Service) {
	for _, id := range slices.Sorted(maps.Keys(s.services)) {
		if owned := s.service(id); owned != nil {
			rows = append(rows, owned.row)
		}
	}
	return rows
}

func (s *State) replaceService(r client.AddServiceRequest) error {
	id := cmp.Or(r.Definition.Service.ID, r.Definition.Service.Service)
	before := s.checksOf(id)
	if err := s.addService(r.Definition, entry{}); err != nil || !r.ReplaceChecks {
		return err
	}
	for _, old := range before {
		if s.checks[old.row.CheckID] == old {
			s.removeCheck(old.row.CheckID)
		}
	}
	return nil
}

func (s *State) addService(definition client.ServiceDefinition, origin entry) error {
	definition = asLogged(definition)
	row := definition.Service
	row.ID = cmp.Or(row.ID, row.Service)
	checks, newChecks := nameChecks(row, definition.Checks), 0
	for _, check := range checks {
		if s.checks[check.ID] == nil {
			newChecks++
		}
	}
	switch {
	case row.Service == "":
		return errors.New("Service name missing")
	case s.services[row.ID] == nil && len(s.services) >= maxOwned, len(s.checks)+newChecks > maxOwned:
		return refusal.Errorf("an agent can have at most %d services, and as many checks", maxOwned)
	case slices.ContainsFunc(checks, func(c client.CheckDefinition) bool { return c.TTL <= 0 }):
		return fmt.Errorf("Check is not valid: %w", errNoTTL)
	}
	if err := checkTaggedAddresses(row); err != nil {
		return err
	}
	WarnOfName(s.agent.Logf, "Service", "service", row.Service)
	row.Weights = cmp.Or(row.Weights, &consuldb.Weights{Passing: 1, Warning: 1})
	row.TaggedAddresses = withOwnAddress(row)
	s.putService(&service{origin, row})
	if !origin.isConfigured {
		s.save(servicesFolder, row.ID, savedService{row})
	}
	for _, check := range checks {
		if err := s.addCheck(check, origin); err != nil {
			return err
		}
	}
	return nil
}

// nameChecks gives a service's checks their default IDs and names.
func nameChecks(row consuldb.Service, definitions []client.CheckDefinition) (named []client.CheckDefinition) {
	for i, check := range definitions {
		id := "service:" + row.ID
		if len(definitions) > 1 {
			id += fmt.Sprint(":", i+1)
		}
		check.ID, check.Name = cmp.Or(check.ID, id), cmp.Or(check.Name, "Service '"+row.Service+"' check")
		check.ServiceID = row.ID
		named = append(named, check)
	}
	return named
}

// putService takes a service that the catalog does not have yet in that form.
func (s *State) putService(owned *service) {
	if old := s.services[owned.row.ID]; old == nil || old.isSynced {
		s.pendingServices = append(s.pendingServices, owned.row.ID)
	}
	s.services[owned.row.ID] = owned
}

func (s *State) removeService(id string) {
	owned := s.service(id)
	if owned == nil {
		return
	}
	for _, check := range s.checksOf(id) {
		s.removeCheck(check.row.CheckID)
	}
	s.putService(&service{entry{isRemoved: true}, owned.row})
	s.forget(servicesFolder, id)
}
