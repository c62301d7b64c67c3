package config

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

func (b *builder) readDefinitions() {
	for _, check := range elementsOf[settings](b.settings, "checks") {
		b.Checks = append(b.Checks, b.readCheck(check))
	}
	for _, service := range elementsOf[settings](b.settings, "services") {
		b.Services = append(b.Services, b.readService(service))
	}
}

func (b *builder) readCheck(given settings) client.CheckDefinition {
	b.checkDurations("check["+given.text("id")+"].", checkShape, given)
	return client.CheckDefinition{
		ID: given.text("id"), Name: given.text("name"), Notes: given.text("notes"),
		ServiceID: given.text("service_id"), Status: given.text("status"), TTL: given.duration("ttl"),
		DeregisterCriticalServiceAfter: given.duration("deregister_critical_service_after"),
	}
}

// checksOf lists a service's checks in the order that gives them their numbers.
func checksOf(service settings) []settings {
	checks := elementsOf[settings](service, "checks")
	if service.has("check") {
		checks = append(checks, valueOf[settings](service, "check"))
	}
	return checks
}

func (b *builder) readService(given settings) (definition client.ServiceDefinition) {
	for _, check := range checksOf(given) {
		definition.Checks = append(definition.Checks, b.readCheck(check))
	}
	weights := consuldb.Weights{Passing: or(given, "weights.passing", 1), Warning: or(given, "weights.warning", 1)}
	service := consuldb.Service{
		ID: given.text("id"), Service: given.text("name"), Tags: elementsOf[string](given, "tags"),
		Address: given.text("address"), Port: given.integer("port"), Meta: entriesOf[string](given, "meta"),
		Weights: &weights, EnableTagOverride: given.isTrue("enable_tag_override"),
	}
	for network, place := range entriesOf[settings](given, "tagged_addresses") {
		if service.TaggedAddresses == nil {
			service.TaggedAddresses = map[string]consuldb.ServiceAddress{}
		}
		address := consuldb.ServiceAddress{Address: place.text("address"), Port: place.integer("port")}
		service.TaggedAddresses[network] = address
	}
	if err := consuldb.ValidateMeta(service.Meta, false); err != nil {
		b.replaceDeferred("invalid meta for service %s: %v", service.Service, err)
	}
	if err := service.Weights.Validate(); err != nil {
		b.replaceDeferred("Invalid weight definition for service %s: %v", service.Service, err)
	}
	definition.Service = service
	return definition
}
