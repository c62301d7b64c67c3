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
	// A change of a check's output alone reaches the catalog after between a half and one and a half times this.
	outputInterval = 5 * time.Minute
)

var (
	errNoTTL     = errors.New("TTL must be > 0 for TTL checks")
	errNoCheckID = errors.New("CheckID missing")
)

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
	// deferral runs while the catalog is spared a change of the output.
	deferral *sim.Timer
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

// checksOf lists those of a service that the agent owns, by ID.
func (s *State) checksOf(serviceID string) (checks []*check) {
	for _, id := range slices.Sorted(maps.Keys(s.checksByService[serviceID])) {
		if owned := s.check(id); owned != nil {
			checks = append(checks, owned)
		}
	}
	return checks
}

// putCheck takes a check that the catalog does not have yet in that form.
func (s *State) putCheck(c *check) {
	id, serviceID := c.row.CheckID, c.row.ServiceID
	old := s.checks[id]
	if old == nil || old.isSynced {
		s.pendingChecks = append(s.pendingChecks, id)
	}
	if old != nil {
		s.dropCheck(old)
	}
	if s.checksByService[serviceID] == nil {
		s.checksByService[serviceID] = map[string]*check{}
	}
	s.checks[id], s.checksByService[serviceID][id] = c, c
}

// dropCheck forgets a check, and tells the catalog nothing.
func (s *State) dropCheck(c *check) {
	c.expiry.Cancel()
	c.removal.Cancel()
	c.deferral.Cancel()
	delete(s.checks, c.row.CheckID)
	siblings := s.checksByService[c.row.ServiceID]
	delete(siblings, c.row.CheckID)
	if len(siblings) == 0 {
		delete(s.checksByService, c.row.ServiceID)
	}
}

// after runs work for a check later, unless the check has been replaced, and then pushes what has changed.
func (s *State) after(delay time.Duration, c *check, slot **sim.Timer, work func()) {
	(*slot).Cancel()
	var timer *sim.Timer
	timer = s.agent.After(delay, func() {
		// A timer that is stopped while the agent is paused may have fired already.
		if *slot == timer && s.checks[c.row.CheckID] == c {
			*slot = nil
			work()
			s.pushChanges()
		}
	})
	*slot = timer
}

func stop(slot **sim.Timer) {
	(*slot).Cancel()
	*slot = nil
}

func (s *State) addCheck(definition client.CheckDefinition, origin entry) error {
	if definition.TTL <= 0 {
		return fmt.Errorf("Check is not valid: %w", errNoTTL)
	}
	return s.insertCheck(definition, origin)
}

func (s *State) insertCheck(definition client.CheckDefinition, origin entry) error {
	definition = asLogged(definition)
	definition.ID = cmp.Or(definition.ID, definition.Name)
	service := s.service(definition.ServiceID)
	switch {
	case definition.ID == "":
		return errNoCheckID
	case definition.ServiceID != "" && service == nil:
		return fmt.Errorf("ServiceID %q does not exist", definition.ServiceID)
	case s.checks[definition.ID] == nil && len(s.checks) >= maxOwned:
		return refusal.Errorf("an agent can have at most %d checks", maxOwned)
	}
	row := consuldb.Check{
		Node: s.agent.Node.Node, CheckID: definition.ID, Name: definition.Name, Notes: definition.Notes, Type: "ttl",
	}
	if definition.TTL == 0 {
		row.Type = "maintenance"
	}
	if service != nil {
		row.ServiceID, row.ServiceName, row.ServiceTags = service.row.ID, service.row.Service, service.row.Tags
	}
	row.Status = cmp.Or(definition.Status, consuldb.Critical)
	if old := s.check(definition.ID); old != nil {
		// A check that is registered again keeps its state.
		row.Status, row.Output = old.row.Status, old.row.Output
	} else if last, isValid := s.lastUpdate(definition.ID); isValid {
		row.Status, row.Output = last.Status, last.Output
	}
	added := &check{entry: origin, row: row, definition: definition}
	s.putCheck(added)
	s.startTTL(added)
	if !origin.isConfigured {
		s.save(checksFolder, definition.ID, savedCheckOf(definition))
	}
	return nil
}

func (s *State) removeCheck(id string) {
	owned := s.check(id)
	if owned == nil {
		return
	}
	s.putCheck(&check{entry: entry{isRemoved: true}, row: owned.row})
	s.forget(checksFolder, id)
	s.forget(updatesFolder, id)
}

func (s *State) updateCheck(id, status, output string) error {
	owned := s.check(id)
	if owned == nil || owned.definition.TTL == 0 {
		return fmt.Errorf("CheckID %q does not have associated TTL", id)
	}
	if limit := min(cmp.Or(owned.definition.OutputMaxSize, maxOutputBytes), maxOutputBytes); len(output) > limit {
		output = fmt.Sprintf("%s ... (captured %d of %d bytes)", output[:limit], limit, len(output))
	}
	// The log holds JSON, so the catalog could never match other bytes.
	output = string([]rune(output))
	owned.lastOutput = output
	s.setStatus(owned, status, output)
	s.startTTL(owned)
	s.save(updatesFolder, id, update{status, output, s.agent.Now() + min(owned.definition.TTL, sim.Forever)})
	return nil
}

func (s *State) startTTL(c *check) {
	if c.definition.TTL == 0 {
		return
	}
	s.after(c.definition.TTL, c, &c.expiry, func() {
		s.agent.Logf("WARN", "Check missed TTL, is now critical: check=%s", c.row.CheckID)
		output := "TTL expired"
		if c.lastOutput != "" {
			output += " (last output before timeout follows): " + c.lastOutput
		}
		s.setStatus(c, consuldb.Critical, output)
	})
}

// setStatus spares the servers a change of the output alone, for some minutes.
func (s *State) setStatus(c *check, status, output string) {
	switch {
	case c.row.Status != status:
		s.queueCheck(c)
	case c.row.Output != output && c.deferral == nil:
		s.after(s.agent.Random.Between(outputInterval/2, outputInterval*3/2), c, &c.deferral, func() { s.queueCheck(c) })
	}
	c.row.Status, c.row.Output = status, output
	if status != consuldb.Critical {
		stop(&c.removal)
	} else if c.removal == nil {
		s.startRemoval(c)
	}
}

// startRemoval is for a check that has been reported critical, or has expired. To begin as critical is not enough.
func (s *State) startRemoval(c *check) {
	after := c.definition.DeregisterCriticalServiceAfter
	if after <= 0 || c.row.ServiceID == "" {
		return
	}
	after = min(max(after, shortestCriticalTime), sim.Forever)
	s.after(after+reapInterval-(s.agent.Now()+after)%reapInterval, c, &c.removal, func() {
		const format = "Check for service has been critical for too long; deregistered service: service=%s check=%s"
		s.agent.Logf("INFO", format, c.row.ServiceID, c.row.CheckID)
		s.removeService(c.row.ServiceID)
	})
}

func (s *State) setMaintenance(r client.MaintenanceRequest) error {
	definition := client.CheckDefinition{ID: "_node_maintenance", Name: "Node Maintenance Mode"}
	subject := "node"
	if r.ServiceID != "" {
		definition = client.CheckDefinition{
			ID: "_service_maintenance:" + r.ServiceID, Name: "Service Maintenance Mode", ServiceID: r.ServiceID,
		}
		subject = "service"
	}
	switch {
	case r.ServiceID != "" && s.service(r.ServiceID) == nil:
		why := fmt.Sprintf("No service registered with ID %q", r.ServiceID)
		return client.StatusError{Code: client.StatusNotFound, Body: why}
	case !r.Enable:
		s.removeCheck(definition.ID)
		return nil
	case s.check(definition.ID) != nil:
		return nil
	}
	const noReason = "Maintenance mode is enabled for this %s, but no reason was provided. This is a default message."
	definition.Notes = cmp.Or(r.Reason, fmt.Sprintf(noReason, subject))
	return s.insertCheck(definition, entry{})
}
