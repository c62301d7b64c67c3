package consulctl

import (
	"flag"
	"strings"

	"raftarium/engine/internal/client"
)

func defineMaint(flags *flag.FlagSet) action {
	var request client.MaintenanceRequest
	flags.BoolVar(&request.Enable, "enable", false, "start maintenance")
	disable := flags.Bool("disable", false, "end maintenance")
	flags.StringVar(&request.Reason, "reason", "", "why, for those who look at the check")
	flags.StringVar(&request.ServiceID, "service", "", "the ID of a service, in place of the whole node")
	return func(in *invocation, _ []string) error {
		isChange := request.Enable || *disable
		switch {
		case request.Enable && *disable:
			return say("Only one of -enable or -disable may be provided")
		case !request.Enable && request.Reason != "":
			return say("Reason may only be provided with -enable")
		case !isChange && request.ServiceID != "":
			return say("Service requires either -enable or -disable")
		}
		var self client.Self
		err := in.ask("Error querying Consul agent", func(consul client.Consul) (err error) {
			self, err = client.Ask(consul, client.SelfRequest{})
			return err
		})
		switch {
		case err != nil:
			return err
		case isChange:
			return in.setMaintenance(request)
		default:
			return in.listMaintenance(self.Member.Name)
		}
	}
}

func (in *invocation) setMaintenance(request client.MaintenanceRequest) error {
	stem, subject := "disabl", "node"
	if request.Enable {
		stem = "enabl"
	}
	if request.ServiceID != "" {
		subject = "service"
	}
	err := in.ask("Error "+stem+"ing "+subject+" maintenance", func(consul client.Consul) error {
		_, err := client.Ask(consul, request)
		return err
	})
	switch {
	case err != nil:
		return err
	case request.ServiceID != "":
		in.Printf("Service maintenance is now %sed for %q\n", stem, request.ServiceID)
	default:
		in.Printf("Node maintenance is now %sed\n", stem)
	}
	return nil
}

func (in *invocation) listMaintenance(node string) error {
	return in.ask("Error getting checks", func(consul client.Consul) error {
		checks, err := client.Ask(consul, client.OwnChecksRequest{})
		for _, check := range checks {
			if check.CheckID == "_node_maintenance" {
				in.Printf("Node:\n  Name:   %s\n  Reason: %s\n\n", node, check.Notes)
			} else if strings.HasPrefix(check.CheckID, "_service_maintenance:") {
				in.Printf("Service:\n  ID:     %s\n  Reason: %s\n\n", check.ServiceID, check.Notes)
			}
		}
		return err
	})
}
