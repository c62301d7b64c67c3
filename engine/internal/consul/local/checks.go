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
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/sim"
)

// These are Consul's defaults.
const (
	maxOutputBytes = 4096
	// A service is removed no sooner than this after its check turned critical, and at one of the reaper's rounds.
	shortestCriticalTime = time.Minute
	reapInterval         = 30 * time.Second
)

var errNoTTL = errors.New("TTL must be > 0 for TTL checks")

type check struct {
	entry
	row consuldb.Check
	// definition has no TTL for a check of maintenance.
	definition client.CheckDefinition
	expiry     *sim.Timer
	// lastOutput is what the last update said.
	lastOutput string
	// removal runs while the check is critical, if its service is to be removed for that.
	removal *sim.Timer
}

// check returns nil unless the agent owns it.
func (s *State) check(id string) *check {
	if owned := s.checks[id]; owned != nil && !owned.isRemoved {
		return owned
	}
	return nil
}

// Checks lists those that the agent owns, by ID.
func (s *State) Checks() (rows []consuldb.Check) {
	for _, id := range slices.Sorted(maps.Keys(s.checks)) {
		if owned := s.check(id); owned != nil {
			rows = append(rows, owned.row)
		}
	}
	return rows
}

func (s *State) checksOf(serviceID string) (checks []*check) {
	for _, owned := range s.checks {
		if !owned.isRemoved && owned.row.ServiceID == serviceID {
			checks = append(checks, owned)
		}
	}
	slices.SortFunc(checks, func(a, b *check) int { return cmp.Compare(a.row.CheckID, b.row.CheckID) })
	return checks
}

func (s *State) addCheck(definition client.CheckDefinition, origin entry) error {
	if definition.TTL <= 0 {
		return fmt.Errorf("Check is not valid: %w", errNoTTL)
	}
	return s.insertCheck(definition, origin)
}

func (s *State) insertCheck(definition client.CheckDefinition, origin entry) error {
	definition.ID = cmp.Or(definition.ID, definition.Name)
	service := s.service(definition.ServiceID)
	switch {
	case definition.ID == "":
		return errors.New("CheckID missing")
	case definition.ServiceID != "" && service == nil:
		return fmt.Errorf("ServiceID %q does not exist", definition.ServiceID)
	case s.checks[definition.ID] == nil && len(s.checks) >= maxOwned:
		return refusal.Errorf("an agent can have at most %d checks", maxOwned)
	}
	row := consuldb.Check{Node: s.agent.Node.Node, CheckID: definition.ID, Name: definition.Name, Notes: definition.Notes, Type: "ttl"}
	if definition.TTL == 0 {
		row.Type = "maintenance"
	}
	if service != nil {
		row.ServiceID, row.ServiceName, row.ServiceTags = service.row.ID, service.row.Service, service.row.Tags
	}
	status, output := cmp.Or(definition.Status, consuldb.Critical), ""
	if old := s.check(definition.ID); old != nil {
		// A check that is registered again keeps its state.
		status, output = old.row.Status, old.row.Output
		old.stopTimers()
	} else if last, isValid := s.lastUpdate(definition.ID); isValid {
		status, output = last.Status, last.Output
	}
	added := &check{entry: origin, row: row, definition: definition}
	s.checks[definition.ID] = added
	s.setStatus(added, status, output)
	s.startTTL(added)
	if !origin.isConfigured {
		s.save(checksFolder, definition.ID, definition)
	}
	return nil
}

func (c *check) stopTimers() {
	c.expiry.Cancel()
	c.removal.Cancel()
}

func (s *State) removeCheck(id string) {
	owned := s.check(id)
	if owned == nil {
		return
	}
	owned.stopTimers()
	s.checks[id] = &check{entry: entry{isRemoved: true}, row: owned.row}
	s.forget(checksFolder, id)
	s.forget(updatesFolder, id)
}

func (s *State) updateCheck(id, status, output string) error {
	owned := s.check(id)
	if owned == nil || owned.definition.TTL == 0 {
		return fmt.Errorf("CheckID %q does not have associated TTL", id)
	}
	if len(output) > maxOutputBytes {
		output = fmt.Sprintf("%s ... (captured %d of %d bytes)", output[:maxOutputBytes], maxOutputBytes, len(output))
	}
	owned.lastOutput = output
	s.setStatus(owned, status, output)
	s.startTTL(owned)
	s.save(updatesFolder, id, update{status, output, s.agent.Now() + owned.definition.TTL})
	return nil
}

func (s *State) startTTL(c *check) {
	if c.definition.TTL == 0 {
		return
	}
	c.expiry.Cancel()
	var expiry *sim.Timer
	expiry = s.agent.After(c.definition.TTL, func() {
		// A timer that is stopped while the agent is paused may have fired already.
		if c.expiry != expiry || s.checks[c.row.CheckID] != c {
			return
		}
		s.agent.Logf("WARN", "Check missed TTL, is now critical: check=%s", c.row.CheckID)
		output := "TTL expired"
		if c.lastOutput != "" {
			output += " (last output before timeout follows): " + c.lastOutput
		}
		s.setStatus(c, consuldb.Critical, output)
		s.pushChanges()
	})
	c.expiry = expiry
}

// setStatus leaves a change of output alone to the next full sync, as Consul spares its servers such writes too.
func (s *State) setStatus(c *check, status, output string) {
	c.row.Output = output
	if c.row.Status == status {
		return
	}
	c.row.Status, c.isSynced = status, false
	c.removal.Cancel()
	if after := c.definition.DeregisterCriticalServiceAfter; after > 0 && status == consuldb.Critical && c.row.ServiceID != "" {
		after = max(after, shortestCriticalTime)
		c.removal = s.agent.After(after+reapInterval-(s.agent.Now()+after)%reapInterval, func() {
			const format = "deregistered service with critical health due to exceeding health check's " +
				"'deregister_critical_service_after' timeout: service=%s check=%s"
			s.agent.Logf("INFO", format, c.row.ServiceID, c.row.CheckID)
			s.removeService(c.row.ServiceID)
			s.pushChanges()
		})
	}
}

func (s *State) setMaintenance(r client.MaintenanceRequest) error {
	definition := client.CheckDefinition{ID: "_node_maintenance", Name: "Node Maintenance Mode"}
	subject := "node"
	if r.ServiceID != "" {
		definition = client.CheckDefinition{ID: "_service_maintenance:" + r.ServiceID, Name: "Service Maintenance Mode", ServiceID: r.ServiceID}
		subject = "service"
	}
	switch {
	case r.ServiceID != "" && s.service(r.ServiceID) == nil:
		return client.StatusError{Code: client.StatusNotFound, Body: fmt.Sprintf("No service registered with ID %q", r.ServiceID)}
	case !r.Enable:
		s.removeCheck(definition.ID)
		return nil
	case s.check(definition.ID) != nil:
		return nil
	}
	definition.Notes = cmp.Or(r.Reason, "Maintenance mode is enabled for this "+subject+", but no reason was provided. This is a default message.")
	return s.insertCheck(definition, entry{})
}
