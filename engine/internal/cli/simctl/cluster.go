package simctl

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/etcd"
	etcdconfig "raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/sim"
)

const (
	defaultMembers    = 3
	maxClusterMembers = 27
	// electionsToWait is how many election timeouts a cluster gets to start, or a member to be elected.
	electionsToWait = 30
)

var validName = regexp.MustCompile(`^[A-Za-z][\w.-]{0,31}$`)

func defineCluster(flags *pflag.FlagSet) action {
	config := declareConfiguration(flags)
	names := flags.StringSlice("members", nil, "their names, as a,b,c or a@east,b@west; or how many (3)")
	clients := flags.StringSlice("clients", nil, "Consul: client agents, named as the members are; or how many")
	token := flags.String("initial-cluster-token", etcdconfig.DefaultToken, "etcd: mixed into the IDs")
	endpoints := flags.StringSlice("endpoints", nil, "etcd: where the members take clients, as HOST or HOST:PORT")
	tls := flags.Bool("tls", false, "etcd: serve https and want client certificates, which are written where kubeadm does")
	return func(c *call) error {
		if len(c.args) == 0 || len(c.args) > 2 {
			return errUsage
		}
		if c.args[0] != etcd.Product && c.args[0] != consul.Product {
			return fmt.Errorf("%q is not a kind of cluster that Raftarium has; use etcd or consul", c.args[0])
		}
		plan := clusterSpec{product: c.args[0], name: strings.Join(c.args[1:], ""), members: *names, config: config}
		if plan.product != etcd.Product && (*tls || *endpoints != nil) {
			return errors.New("--tls and --endpoints are settings of etcd, not of " + plan.product)
		}
		plan.clients = *clients
		if plan.product != consul.Product && plan.clients != nil {
			return errors.New("--clients is a setting of Consul, not of " + plan.product)
		}
		plan.layout.Token = *token
		if *tls {
			plan.layout.TLS = &etcd.TLSLayout{WantsCertificate: true}
		}
		if err := plan.place(*endpoints); err != nil {
			return err
		}
		return c.found(c.Task, plan)
	}
}

// place gives the first members their addresses. With no members named, there is one for each.
func (plan *clusterSpec) place(endpoints []string) error {
	for _, text := range endpoints {
		address := client.ParseEndpoint(text).Resolved()
		address.Port = cmp.Or(address.Port, "2379")
		if machine.IsWildcard(address.Host) || slices.Contains(plan.layout.Addresses, address) {
			return fmt.Errorf("--endpoints: %q is not HOST or HOST:PORT, or is given twice", text)
		}
		plan.layout.Addresses = append(plan.layout.Addresses, address)
	}
	if plan.members == nil && endpoints != nil {
		plan.members = []string{strconv.Itoa(len(endpoints))}
	}
	return nil
}

// clusterSpec is a cluster to be made. An empty name, or no members, stands for the default.
type clusterSpec struct {
	product, name    string
	layout           etcd.Layout
	members, clients []string
	config           *configuration
	// age is how long the cluster is taken to have run already.
	age time.Duration
	// isShaped is true of a default cluster that a client's command has given addresses or TLS.
	isShaped bool
}

func (o *Operator) found(task *sim.Task, plan clusterSpec) error {
	taken, stem, name := o.takenNames(), "m", plan.name
	if plan.product == consul.Product {
		// Client agents may have been started first, and be waiting for these servers.
		for _, waiting := range o.Consul.Serverless() {
			delete(taken, waiting)
		}
		stem, name = "s", cmp.Or(name, unusedName(taken, "dc1", "dc"))
	}
	name = cmp.Or(name, unusedName(taken, etcd.Product, etcd.Product))
	if err := claim(taken, name, "cluster"); err != nil {
		return err
	}
	members, err := newMembers(taken, plan.members, stem)
	if err != nil {
		return err
	}
	clients, err := newClients(taken, plan.clients)
	if err != nil {
		return err
	}
	if len(o.World.Relays)+len(clients) > member.MaxRelays {
		return fmt.Errorf("a run can have at most %d client agents", member.MaxRelays)
	}
	if len(o.World.Members())+len(members) > member.MaxMembers {
		return fmt.Errorf("a run can have at most %d members", member.MaxMembers)
	}
	if len(plan.layout.Addresses) > len(members) {
		return fmt.Errorf("there are %d endpoints for %d members", len(plan.layout.Addresses), len(members))
	}
	for _, m := range members {
		if err := plan.config.configure(o, plan.product, m); err != nil {
			return err
		}
	}
	if len(o.World.Groups) == 0 && !o.Etcd.Launched && !o.Consul.Launched {
		o.FoundedFirst = !plan.isShaped
	}
	var group *member.Group
	canElect := true
	if plan.product == consul.Product {
		canElect = plan.config.chooseFounders(members)
		if group, err = o.Consul.Found(name, members); err == nil {
			err = o.addClients(group, clients)
		}
	} else {
		group, err = o.Etcd.Found(name, members, plan.layout)
	}
	if err != nil || !canElect {
		return err
	}
	if plan.age > 0 {
		group.Age(plan.age)
	}
	limit := electionsToWait * members[0].Settings.ElectionTimeout
	if !task.Poll(task.Now()+limit, group.Settled) && group.Leader() == nil {
		return declinef("cluster %s elected no leader in %v", name, limit)
	}
	return nil
}

// takenNames maps each name in use to what it names.
func (o *Operator) takenNames() map[string]string {
	taken := map[string]string{}
	for _, h := range o.World.Hosts() {
		place := h.Whereabouts()
		taken[place.Site], taken[place.Name], taken[place.Cluster] = "site", "member", "cluster"
	}
	return taken
}

func unusedName(taken map[string]string, first, stem string) string {
	for name, number := first, 2; ; name, number = stem+strconv.Itoa(number), number+1 {
		if taken[name] == "" {
			return name
		}
	}
}

func claim(taken map[string]string, name, kind string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot be a name: start with a letter, and use up to 32 letters, digits, dots, dashes and underscores", name)
	}
	if taken[name] != "" {
		return fmt.Errorf("there is already a %s named %s", taken[name], name)
	}
	taken[name] = kind
	return nil
}

// claimSite accepts the name of a site or a cluster that exists, or a name that is free.
func claimSite(taken map[string]string, site string) error {
	if taken[site] == "site" || taken[site] == "cluster" {
		return nil
	}
	if !validName.MatchString(site) || taken[site] == "member" {
		return fmt.Errorf("%q cannot be the name of a site", site)
	}
	taken[site] = "site"
	return nil
}

func newMembers(taken map[string]string, specs []string, stem string) (members []*member.Member, err error) {
	count := defaultMembers
	if len(specs) > 0 {
		count, specs = countOf(specs, stem)
	}
	if count < 1 || count > maxClusterMembers {
		return nil, fmt.Errorf("a cluster has 1 to %d members, not %d", maxClusterMembers, count)
	}
	places, err := claimPlaces(taken, specs, count, stem)
	for _, place := range places {
		members = append(members, &member.Member{Name: place.Name, Site: place.Site})
	}
	return members, err
}

func newClients(taken map[string]string, specs []string) ([]member.Whereabouts, error) {
	const stem = "c"
	count, specs := countOf(specs, stem)
	if count < 0 || count > member.MaxRelays {
		return nil, fmt.Errorf("a run can have 0 to %d client agents, not %d", member.MaxRelays, count)
	}
	return claimPlaces(taken, specs, count, stem)
}

// countOf reads a list of names, or a number, for which it returns no names. With no stem there can be no number.
func countOf(specs []string, stem string) (count int, names []string) {
	if n, err := strconv.Atoi(strings.Join(specs, ",")); err == nil && stem != "" {
		return n, nil
	}
	return len(specs), specs
}

// claimPlaces reads each NAME or NAME@SITE, or with none makes names from a stem.
func claimPlaces(taken map[string]string, specs []string, count int, stem string) ([]member.Whereabouts, error) {
	var places []member.Whereabouts
	for i := range count {
		spec := unusedName(taken, stem+"1", stem)
		if len(specs) > 0 {
			spec = specs[i]
		}
		name, site, placed := strings.Cut(spec, "@")
		if err := claim(taken, name, "member"); err != nil {
			return nil, err
		}
		if placed {
			if err := claimSite(taken, site); err != nil {
				return nil, err
			}
		}
		places = append(places, member.Whereabouts{Name: name, Site: site})
	}
	return places, nil
}
