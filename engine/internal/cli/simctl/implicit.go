package simctl

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

// This file makes the cluster that a command needs, in a run that has none.

var (
	defaultNames     = []string{"m1", "m2", "m3"}
	defaultServers   = []string{"s1", "s2", "s3"}
	defaultAddresses = []string{"127.0.0.1:2379", "127.0.0.1:22379", "127.0.0.1:32379"}
)

// implicitBoot is a default cluster that is starting.
type implicitBoot struct {
	first   *sim.Task
	waiting []*sim.Task
}

// Ensure makes a product's default cluster, if the run has none of that product.
func (o *Operator) Ensure(task *sim.Task, product string) error {
	if o.has(task, product) {
		return nil
	}
	return o.foundImplicitly(task, clusterSpec{product: product})
}

// EnsureEtcd is Ensure for a client's command, which shapes the cluster: its endpoints give the addresses, and
// its certificates turn TLS on.
func (o *Operator) EnsureEtcd(task *sim.Task, config client.EtcdConfig) error {
	// The simulator's own clients name members, and so shape nothing. A load dials for every request.
	if config.From == nil {
		return o.Ensure(task, etcd.Product)
	}
	layout := layoutFor(config)
	isShaped := layout.Addresses != nil || layout.TLS != nil
	o.WantsOwnCluster = isShaped
	if o.has(task, etcd.Product) {
		return nil
	}
	plan := clusterSpec{product: etcd.Product, layout: layout, isShaped: isShaped}
	if count := len(layout.Addresses); count > defaultMembers {
		plan.members = []string{strconv.Itoa(count)}
	}
	err := o.foundImplicitly(task, plan)
	if err == nil && isShaped && config.Assumed != nil {
		config.Assumed(o.describeShape(layout))
	}
	return err
}

// has waits for a default cluster that is starting, so that clients go on in their order. It reports whether the
// run has a cluster of a product, or is making its own.
func (o *Operator) has(task *sim.Task, product string) bool {
	if boot := o.booting[product]; boot != nil {
		boot.waiting = append(boot.waiting, task)
		// The first client may have been stopped, and is then not waited for.
		for o.booting[product] == boot && !boot.first.Paused() {
			task.AwaitUntil(task.Now()+time.Second, func() bool { return o.booting[product] != boot })
		}
	}
	ofProduct := func(group *member.Group) bool { return group.Product == product }
	isLaunched := product == etcd.Product && o.Etcd.Launched || product == consul.Product && o.Consul.Launched
	return isLaunched || slices.ContainsFunc(o.World.Groups, ofProduct)
}

func (o *Operator) foundImplicitly(task *sim.Task, plan clusterSpec) error {
	boot := &implicitBoot{first: task}
	if o.booting == nil {
		o.booting = map[string]*implicitBoot{}
	}
	o.booting[plan.product] = boot
	defer func() {
		delete(o.booting, plan.product)
		for _, waiter := range boot.waiting {
			waiter.Wake()
		}
	}()
	plan.config = declareConfiguration(pflag.NewFlagSet("", pflag.ContinueOnError))
	// The default cluster is treated as if it had run since time 0.
	plan.age = task.Now()
	return o.found(task, plan)
}

// layoutFor returns a layout in which a client would find what it expects.
func layoutFor(config client.EtcdConfig) (layout etcd.Layout) {
	isSecure, isUsual := len(config.Endpoints) == 0 && config.TLS.Given(), true
	var addresses []machine.Address
	for _, text := range config.Endpoints {
		endpoint := client.ParseEndpoint(text)
		isSecure = isSecure || endpoint.Secure(config.TLS)
		address := endpoint.Resolved()
		if machine.IsWildcard(address.Host) {
			address.Host = "127.0.0.1"
		}
		if address.Port != "" && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
			usual := slices.Index(defaultNames, address.Host)
			isNamed := usual >= 0 && strings.HasSuffix(defaultAddresses[usual], ":"+address.Port)
			isUsual = isUsual && (isNamed || slices.Contains(defaultAddresses, address.String()))
		}
	}
	if !isUsual {
		layout.Addresses = addresses
	}
	if from := config.From; len(config.Endpoints) == 0 && from != nil && from != from.Network.Local {
		layout.Addresses = []machine.Address{{Host: from.Name, Port: "2379"}}
	}
	if isSecure {
		layout.TLS = &etcd.TLSLayout{WantsCertificate: config.TLS.Certificate != "", Client: config.TLS}
	}
	return layout
}

func (o *Operator) describeShape(layout etcd.Layout) string {
	var places []string
	for _, m := range o.World.MembersOf(etcd.Product) {
		places = append(places, m.Name+" at "+m.Address)
	}
	text := "there was no cluster, so one was made for this command: " + strings.Join(places, ", ")
	if layout.TLS == nil {
		return text
	}
	tls := layout.TLS.Client
	text += ". It serves https, with certificates in /etc/kubernetes/pki/etcd"
	named := slices.DeleteFunc([]string{tls.CA, tls.Certificate, tls.Key}, func(name string) bool { return name == "" })
	if len(named) > 0 {
		text += ", and accepts " + strings.Join(named, ", ")
	}
	return text
}

// ExpectService starts the default cluster for a program that looks for etcd or Consul on its machine.
func (o *Operator) ExpectService(p *shell.Process, name string) error {
	switch name {
	case etcd.Product:
		assume := func(text string) { p.Assume("%s", text) }
		return o.EnsureEtcd(p.Task, client.EtcdConfig{From: p.Machine(), Assumed: assume})
	case consul.Product:
		return o.Ensure(p.Task, consul.Product)
	default:
		return nil
	}
}

// ExpectHost starts the default cluster for a login to one of its members.
func (o *Operator) ExpectHost(p *shell.Process, host string) error {
	switch {
	case o.World.HasName(host):
		return nil
	case slices.Contains(defaultNames, host):
		return o.Ensure(p.Task, etcd.Product)
	case slices.Contains(defaultServers, host):
		return o.Ensure(p.Task, consul.Product)
	default:
		return nil
	}
}
