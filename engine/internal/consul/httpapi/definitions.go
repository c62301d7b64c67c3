package httpapi

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
)

// These are the routes that change the services and checks that an agent owns.

// checkFields are what a check of a service and a check by itself have in common. Some have a second name.
type checkFields struct {
	Name, Notes, Status                          string
	TTL, Interval, Timeout                       duration
	OutputMaxSize                                int
	SuccessBeforePassing, FailuresBeforeCritical int

	DeregisterCriticalServiceAfter duration
	DeregisterSnake                duration `json:"deregister_critical_service_after"`

	HTTP, Method, Body, TCP, GRPC string
	Header                        map[string][]string
	GRPCUseTLS, TLSSkipVerify     bool
	TLSSkipVerifySnake            bool `json:"tls_skip_verify"`
	AliasNode, AliasService       string

	ScriptArgs               []string
	Args                     []string `json:"args"`
	ScriptArgsSnake          []string `json:"script_args"`
	DockerContainerID, Shell string
	DockerContainerIDSnake   string `json:"docker_container_id"`
}

type loneCheck struct {
	checkFields
	ID               checkID
	Token, ServiceID string
	ServiceIDSnake   string `json:"service_id"`
}

// serviceCheck accepts a ServiceID, which means nothing in it.
type serviceCheck struct {
	checkFields
	CheckID                         checkID
	ServiceID, ProxyHTTP, ProxyGRPC string
	ServiceIDSnake                  string `json:"service_id"`
}

type serviceChecks []serviceCheck

type serviceBody struct {
	Kind                     serviceKind
	ID, Name, Address, Token string
	Tags                     []string
	TaggedAddresses          map[string]consuldb.ServiceAddress
	TaggedAddressesSnake     map[string]consuldb.ServiceAddress `json:"tagged_addresses"`
	Meta                     map[string]string
	Port                     int
	Check                    serviceCheck
	Checks                   serviceChecks
	Weights                  *consuldb.Weights
	EnableTagOverride        bool
	EnableTagOverrideSnake   bool `json:"enable_tag_override"`
	Proxy, Connect           any
}

// probe names the kind of a check that an agent would run at intervals, or is "".
func (c checkFields) probe() string {
	switch {
	case c.GRPC != "":
		return "gRPC"
	case c.HTTP != "":
		return "HTTP"
	case c.TCP != "":
		return "TCP"
	case len(c.ScriptArgs)+len(c.Args)+len(c.ScriptArgsSnake) > 0:
		return "script"
	default:
		return ""
	}
}

// validate fails as Consul does, and then refuses a sound check of any kind but TTL.
func (c checkFields) validate() error {
	probe, isAlias := c.probe(), c.AliasNode != "" || c.AliasService != ""
	var why string
	switch {
	case c.Interval > 0 && c.TTL > 0:
		why = "Interval and TTL cannot both be specified"
	case probe != "" && c.Interval <= 0:
		why = "Interval must be > 0 for Script, HTTP, or TCP checks"
	case probe != "" && isAlias:
		why = "Interval cannot be set for Alias checks"
	case isAlias && c.TTL > 0:
		why = "TTL must be not be set for Alias checks"
	case probe == "" && !isAlias && c.TTL <= 0:
		why = "TTL must be > 0 for TTL checks"
	case c.OutputMaxSize < 0:
		why = "MaxOutputMaxSize must be positive"
	case probe != "" || isAlias:
		return refusal.Errorf("Consul's %s checks are not modelled; use a TTL check", cmp.Or(probe, "alias"))
	default:
		return nil
	}
	return badRequest("Invalid check: %s", why)
}

func (c checkFields) definition(id checkID) client.CheckDefinition {
	return client.CheckDefinition{
		ID: string(id), Name: c.Name, Notes: c.Notes, Status: c.Status,
		TTL: time.Duration(c.TTL), OutputMaxSize: c.OutputMaxSize,
		DeregisterCriticalServiceAfter: time.Duration(cmp.Or(c.DeregisterCriticalServiceAfter, c.DeregisterSnake)),
	}
}

func isState(status string) bool {
	return status == consuldb.Passing || status == consuldb.Warning || status == consuldb.Critical
}

func (e *exchange) addService() (any, error) {
	var body serviceBody
	if err := e.decodeRequest(&body); err != nil {
		return nil, err
	}
	if err := body.validate(); err != nil {
		return nil, err
	}
	checks, err := body.checks()
	if err != nil {
		return nil, err
	}
	service := consuldb.Service{
		ID: body.ID, Service: body.Name, Tags: body.Tags, Address: body.Address, Meta: body.Meta, Port: body.Port,
		Weights: body.Weights, EnableTagOverride: body.EnableTagOverride || body.EnableTagOverrideSnake,
	}
	if len(body.TaggedAddresses) > 0 {
		service.TaggedAddresses = body.TaggedAddresses
	} else if len(body.TaggedAddressesSnake) > 0 {
		service.TaggedAddresses = body.TaggedAddressesSnake
	}
	const replace = "replace-existing-checks"
	return e.perform(client.AddServiceRequest{
		Definition:    client.ServiceDefinition{Service: service, Checks: checks},
		ReplaceChecks: e.Query.Has(replace) && cmp.Or(e.Query.Get(replace), "true") == "true",
	})
}

func (b *serviceBody) validate() error {
	switch {
	case b.Name == "":
		return badRequest("Missing service name")
	case consuldb.IsAnyAddress(b.Address):
		return badRequest("Invalid service address")
	}
	if b.Weights != nil {
		if err := b.Weights.Validate(); err != nil {
			return badRequest("Invalid Weights: %v", err)
		}
	}
	if err := consuldb.ValidateMeta(b.Meta, false); err != nil {
		return badRequest("Invalid Service Meta: %v", err)
	}
	return refuseConnect(b.Kind, b.Proxy, b.Connect)
}

func (b *serviceBody) checks() ([]client.CheckDefinition, error) {
	checks := b.Checks
	if !reflect.ValueOf(b.Check).IsZero() {
		checks = slices.Insert(checks, 0, b.Check)
	}
	for _, check := range checks {
		if err := check.validate(); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(checks, func(c serviceCheck) bool { return c.Status != "" && !isState(c.Status) }) {
		return nil, badRequest("Status for checks must 'passing', 'warning', 'critical'")
	}
	return each(checks, func(c serviceCheck) client.CheckDefinition { return c.definition(c.CheckID) }), nil
}

func (e *exchange) removeService() (any, error) {
	return e.perform(client.RemoveServiceRequest{ID: e.name})
}

func (e *exchange) addCheck() (any, error) {
	var body loneCheck
	switch err := e.decodeRequest(&body); {
	case err != nil:
		return nil, err
	case body.Name == "":
		return nil, badRequest("Missing check name")
	case body.Status != "" && !isState(body.Status):
		return nil, badRequest("Bad check status")
	}
	if err := body.validate(); err != nil {
		return nil, err
	}
	definition := body.definition(body.ID)
	definition.ServiceID = cmp.Or(body.ServiceID, body.ServiceIDSnake)
	return e.perform(client.AddCheckRequest{Definition: definition})
}

func (e *exchange) removeCheck() (any, error) {
	return e.perform(client.RemoveCheckRequest{ID: e.name})
}

func markCheck(status string) handler {
	return func(e *exchange) (any, error) {
		return e.perform(client.UpdateCheckRequest{ID: e.name, Status: status, Output: e.Query.Get("note")})
	}
}

type checkUpdate struct{ Status, Output string }

func (e *exchange) updateCheck() (any, error) {
	var body checkUpdate
	if err := e.decodeRequest(&body); err != nil {
		return nil, err
	}
	if !isState(body.Status) {
		return nil, badRequest("Invalid check status: '%s'", body.Status)
	}
	return e.perform(client.UpdateCheckRequest{ID: e.name, Status: body.Status, Output: body.Output})
}

func (e *exchange) setServiceMaintenance() (any, error) {
	if e.name == "" {
		return nil, badRequest("Missing service ID")
	}
	return e.setMaintenance()
}

// setMaintenance is for the service in the path, or with none for the node.
func (e *exchange) setMaintenance() (any, error) {
	if !e.Query.Has("enable") {
		return nil, badRequest("Missing value for enable")
	}
	enable, err := strconv.ParseBool(e.Query.Get("enable"))
	if err != nil {
		return nil, badRequest("Invalid value for enable: %q", e.Query.Get("enable"))
	}
	return e.perform(client.MaintenanceRequest{ServiceID: e.name, Enable: enable, Reason: e.Query.Get("reason")})
}
