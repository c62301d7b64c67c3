package consulctl

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul/config"
	"raftarium/engine/internal/consuldb"
)

// These commands are about the services that one agent owns, and the files that define them.

// configHost describes the machine, and counts the work of reading its files.
func (in *invocation) configHost() config.Host {
	host := config.HostOf(in.Machine(), in.Files)
	host.Spend = in.Spend
	return host
}

func defineValidate(flags *flag.FlagSet) action {
	format := flags.String("config-format", "", "how to read the files, whatever they are called: json or hcl")
	quiet := flags.Bool("quiet", false, "print nothing if the configuration is valid")
	return func(in *invocation, paths []string) error {
		switch {
		case len(paths) == 0:
			return say("Must specify at least one config file or directory")
		case *format != "" && *format != "json" && *format != "hcl":
			return say("-config-format must be either 'hcl' or 'json")
		}
		if err := config.Validate(paths, *format, in.configHost()); err != nil {
			return in.configError("Config validation failed", err)
		}
		if !*quiet {
			in.Printf("Configuration is valid!\n")
		}
		return nil
	}
}

// configError puts the command's words before an error in a file, unless the real program panics over it.
func (in *invocation) configError(failure string, err error) error {
	if _, isPanic := errors.AsType[config.Panic](err); isPanic {
		text, status := config.Failure(err)
		in.Errorf("%s", text)
		return exitStatus(status)
	}
	return say("%s: %w", failure, err)
}

func (in *invocation) servicesInFiles(paths []string) ([]client.ServiceDefinition, error) {
	definitions, err := config.Services(paths, in.configHost())
	if err != nil {
		return nil, in.configError("Error", err)
	}
	return definitions, nil
}

func defineRegister(flags *flag.FlagSet) action {
	var service consuldb.Service
	flags.StringVar(&service.Service, "name", "", "the service's name, if no file is given")
	flags.StringVar(&service.ID, "id", "", "the ID of this instance (default: its name)")
	flags.StringVar(&service.Address, "address", "", "the service's address (default: the agent's)")
	flags.IntVar(&service.Port, "port", 0, "the service's port")
	flags.Func("tag", "a tag; may be repeated", func(tag string) error {
		service.Tags = append(service.Tags, tag)
		return nil
	})
	meta := pairsFlag(flags, "meta", "KEY=VALUE to describe the service; may be repeated")
	tagged := pairsFlag(flags, "tagged-address", "NETWORK=HOST[:PORT]; may be repeated")
	refuseKind, refuseNamespace := unmodelledFlag(flags, "kind", "Connect"), namespaceFlag(flags)
	return func(in *invocation, paths []string) (err error) {
		service.Meta = *meta
		service.TaggedAddresses, err = parseTaggedAddresses(*tagged)
		if err := cmp.Or(err, refuseKind(), refuseNamespace()); err != nil {
			return err
		}
		definitions := []client.ServiceDefinition{{Service: service}}
		switch {
		case len(paths) == 0 && service.Service == "":
			return say("Service registration requires at least one argument or flags.")
		case len(paths) > 0 && service.Service != "":
			return say("Service registration requires arguments or -id, not both.")
		case len(paths) > 0:
			if definitions, err = in.servicesInFiles(paths); err != nil {
				return err
			}
		}
		for _, definition := range definitions {
			if err := in.register(definition); err != nil {
				return err
			}
		}
		return nil
	}
}

func parseTaggedAddresses(given map[string]string) (addresses map[string]consuldb.ServiceAddress, err error) {
	for _, network := range slices.Sorted(maps.Keys(given)) {
		address := consuldb.ServiceAddress{Address: given[network]}
		colon := strings.LastIndexByte(address.Address, ':')
		if colon >= 0 && !strings.HasSuffix(address.Address, "]") {
			host := address.Address[:colon]
			if strings.Contains(host, ":") && !strings.HasPrefix(host, "[") {
				return nil, say("Invalid Tagged Address: address %s: too many colons in address", address.Address)
			}
			if address.Port, err = strconv.Atoi(address.Address[colon+1:]); err != nil {
				return nil, say("Invalid Tagged Address: %w", err)
			}
			address.Address = strings.Trim(host, "[]")
		}
		if addresses == nil {
			addresses = map[string]consuldb.ServiceAddress{}
		}
		addresses[network] = address
	}
	return addresses, nil
}

func (in *invocation) register(definition client.ServiceDefinition) error {
	name := definition.Service.Service
	err := in.ask(fmt.Sprintf("Error registering service %q", name), func(consul client.Consul) error {
		if problem := faultOf(definition); problem != "" {
			return client.StatusError{Code: client.StatusBadRequest, Body: problem}
		}
		_, err := client.Ask(consul, client.AddServiceRequest{Definition: definition})
		return err
	})
	if err == nil {
		in.Printf("Registered service: %s\n", name)
	}
	return err
}

// faultOf is what an agent's HTTP layer would hold against a service, which this program's requests do not pass.
func faultOf(definition client.ServiceDefinition) string {
	service := definition.Service
	switch err := consuldb.ValidateMeta(service.Meta, false); {
	case service.Service == "":
		return "Missing service name"
	case consuldb.IsAnyAddress(service.Address):
		return "Invalid service address"
	case err != nil:
		return "Invalid Service Meta: " + err.Error()
	}
	for _, check := range definition.Checks {
		if check.TTL <= 0 {
			return "Invalid check: TTL must be > 0 for TTL checks"
		}
		if !slices.Contains([]string{"", consuldb.Passing, consuldb.Warning, consuldb.Critical}, check.Status) {
			return "Status for checks must 'passing', 'warning', 'critical'"
		}
	}
	return ""
}

func defineDeregister(flags *flag.FlagSet) action {
	id := flags.String("id", "", "the instance to remove, if no file is given")
	refuseNamespace := namespaceFlag(flags)
	return func(in *invocation, paths []string) (err error) {
		definitions := []client.ServiceDefinition{{Service: consuldb.Service{ID: *id}}}
		switch {
		case len(paths) == 0 && *id == "":
			return say("Service deregistration requires at least one argument or -id.")
		case len(paths) > 0 && *id != "":
			return say("Service deregistration requires arguments or -id, not both.")
		case len(paths) > 0:
			definitions, err = in.servicesInFiles(paths)
		}
		if err := cmp.Or(err, refuseNamespace()); err != nil {
			return err
		}
		for _, definition := range definitions {
			if err := in.deregister(definition.Service); err != nil {
				return err
			}
		}
		return nil
	}
}

func (in *invocation) deregister(service consuldb.Service) error {
	id := cmp.Or(service.ID, service.Service)
	if id == "" {
		return nil
	}
	// The real program says "registering" here too.
	err := in.ask(fmt.Sprintf("Error registering service %q", service.Service), func(consul client.Consul) error {
		_, err := client.Ask(consul, client.RemoveServiceRequest{ID: id})
		return err
	})
	if err == nil {
		in.Printf("Deregistered service: %s\n", id)
	}
	return err
}
