package client

import (
	"time"

	"raftarium/engine/internal/consuldb"
)

// These are the requests that an agent answers by itself, about itself and the services and checks that it owns.

// ServiceDefinition is a service as it is given to an agent. With no ID, it has its name for one.
type ServiceDefinition struct {
	Service consuldb.Service
	Checks  []CheckDefinition
}

// CheckDefinition is a TTL check, the only kind that is modelled. One of a service needs no ID and no name.
type CheckDefinition struct {
	ID, Name, Notes, ServiceID string
	// Status is the first, which is critical if this is empty.
	Status                         string
	TTL                            time.Duration
	DeregisterCriticalServiceAfter time.Duration
	// OutputMaxSize, if set, lowers the agent's limit on the check's output.
	OutputMaxSize int
}

// AddServiceRequest gives the agent a service. With ReplaceChecks, the service loses the checks that are not named.
type AddServiceRequest struct {
	consulReply[NoContent]
	Definition    ServiceDefinition
	ReplaceChecks bool
}

// RemoveServiceRequest removes a service with its checks. It succeeds even if there is none.
type RemoveServiceRequest struct {
	consulReply[NoContent]
	ID string
}

// AddCheckRequest gives the agent a check.
type AddCheckRequest struct {
	consulReply[NoContent]
	Definition CheckDefinition
}

// RemoveCheckRequest succeeds even if there is no such check.
type RemoveCheckRequest struct {
	consulReply[NoContent]
	ID string
}

// UpdateCheckRequest sets the state of a TTL check, and starts its timer again.
type UpdateCheckRequest struct {
	consulReply[NoContent]
	ID, Status, Output string
}

// MaintenanceRequest adds or removes the critical check that takes a service, or with no ID the node, out of use.
type MaintenanceRequest struct {
	consulReply[NoContent]
	ServiceID string
	Enable    bool
	Reason    string
}

// OwnServicesRequest lists the agent's services by ID.
type OwnServicesRequest struct {
	consulReply[[]consuldb.Service]
}

// OwnChecksRequest lists the agent's checks by ID.
type OwnChecksRequest struct {
	consulReply[[]consuldb.Check]
}

// ReloadRequest has the agent read its configuration again.
type ReloadRequest struct{ consulReply[NoContent] }

// SelfRequest asks the agent about itself.
type SelfRequest struct{ consulReply[Self] }

// Self is an agent's account of itself.
type Self struct {
	Member GossipMember
	Meta   map[string]string
	// Stats are the sections of `consul info`, each with its figures.
	Stats map[string]map[string]string
	// Settings are the agent's configuration, under the names of Consul's DebugConfig.
	Settings map[string]any
}
