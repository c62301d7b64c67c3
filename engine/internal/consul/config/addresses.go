package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/internal/refusal"
)

const (
	anyHost    = "0.0.0.0"
	unixScheme = "unix://"
	portOff    = -1
)

func isAny(host string) bool { return host == anyHost || host == "::" || host == "[::]" }

func isSocket(host string) bool { return strings.HasPrefix(host, unixScheme) }

func (b *builder) port(name string) int {
	port := b.integer("ports." + name)
	if port > 65535 {
		b.deferError("ports.%s: invalid port: %d", name, port)
	}
	if port <= 0 {
		return portOff
	}
	return port
}

func (b *builder) readPorts() error {
	b.Ports = Ports{
		DNS: b.port("dns"), HTTP: b.port("http"), HTTPS: b.port("https"), Server: b.port("server"),
		GRPC: b.port("grpc"), SerfLAN: b.port("serf_lan"), SerfWAN: b.port("serf_wan"),
	}
	for _, use := range []string{"proxy", "sidecar", "expose"} {
		if b.port(use+"_min_port") > b.port(use+"_max_port") {
			return fmt.Errorf("%[1]s_min_port must be less than %[1]s_max_port. To disable, set both to zero.", use)
		}
	}
	return nil
}

func (b *builder) readAddresses() error {
	bind := b.hosts("bind_addr")
	switch {
	case len(bind) == 0:
		return errors.New("bind_addr cannot be empty")
	case len(bind) > 1:
		return errors.New("bind_addr cannot contain multiple addresses. Use 'addresses.{dns,http,https}' instead.")
	case isSocket(bind[0]):
		return errors.New("bind_addr cannot be a unix socket")
	case isAny(b.text("advertise_addr")):
		return errors.New("Advertise address cannot be 0.0.0.0, :: or [::]")
	case isAny(b.text("advertise_addr_wan")):
		return errors.New("Advertise WAN address cannot be 0.0.0.0, :: or [::]")
	}
	b.Bind = bind[0]
	b.Advertise = cmp.Or(b.oneIP("advertise_addr"), b.Bind)
	if isAny(b.Advertise) {
		b.Advertise = b.host.PrivateIP()
	}
	b.BindLAN = cmp.Or(b.oneIP("serf_lan"), b.Bind)
	b.BindWAN = cmp.Or(b.oneIP("serf_wan"), b.Bind)
	b.oneIP("advertise_addr") // Consul reads this key twice, and so reports a mistake in it twice.
	b.AdvertiseWAN = cmp.Or(b.oneIP("advertise_addr_wan"), b.Advertise)

	b.ClientHosts = b.ips("client_addr")
	b.DNSHosts = b.listenHosts("dns", b.Ports.DNS)
	b.HTTPHosts = b.listenHosts("http", b.Ports.HTTP)
	b.httpsHosts = b.listenHosts("https", b.Ports.HTTPS)
	b.GRPCHosts = b.listenHosts("grpc", b.Ports.GRPC)
	return nil
}

// hosts reads IP addresses and Unix sockets, with spaces between. It gives none if one of them is bad.
func (b *builder) hosts(key string) (hosts []string) {
	for host := range strings.FieldsSeq(b.expand(key, b.text(key))) {
		ip, err := netip.ParseAddr(host)
		switch {
		case isSocket(host):
			b.noteUnmodelled(key, "Unix sockets")
		case err != nil && !isAny(host):
			b.deferError("%s: invalid ip address: %s", key, host)
			return nil
		case !ip.Is4():
			b.noteUnmodelled(key, "IPv6")
		}
		hosts = append(hosts, host)
	}
	return hosts
}

func (b *builder) ips(key string) []string {
	hosts := b.hosts(key)
	if slices.ContainsFunc(hosts, isSocket) {
		b.deferError("%s cannot be a unix socket", key)
		return nil
	}
	return hosts
}

func (b *builder) oneIP(key string) string {
	ips := b.ips(key)
	if len(ips) > 1 {
		b.deferError("%s: multiple addresses found: %s", key, strings.Join(ips, " "))
	}
	if len(ips) != 1 {
		return ""
	}
	return ips[0]
}

func (b *builder) listenHosts(protocol string, port int) []string {
	own := b.hosts("addresses." + protocol)
	switch {
	case port == portOff:
		return nil
	case len(own) > 0:
		return own
	default:
		return b.ClientHosts
	}
}

func (b *builder) joinAddresses(key string) (addresses []string) {
	for _, given := range elementsOf[string](b.settings, key) {
		if strings.Contains(given, "provider=") {
			b.noteUnmodelled(key, "cloud auto-join")
		}
		if expanded := b.expand(key, given); expanded != given {
			addresses = append(addresses, strings.Fields(expanded)...)
		} else if given != "" {
			addresses = append(addresses, given)
		}
	}
	return addresses
}

// checkListeners finds two uses of one address and port.
func (b *builder) checkListeners() error {
	if slices.ContainsFunc(b.DNSHosts, isSocket) {
		return errors.New("DNS address cannot be a unix socket")
	}
	if slices.ContainsFunc(elementsOf[string](b.settings, "recursors"), isAny) {
		return errors.New("DNS recursor address cannot be 0.0.0.0, :: or [::]")
	}
	type listener struct {
		use   string
		hosts []string
		port  int
	}
	listeners := []listener{
		{"DNS", b.DNSHosts, b.Ports.DNS}, {"HTTP", b.HTTPHosts, b.Ports.HTTP}, {"HTTPS", b.httpsHosts, b.Ports.HTTPS},
		{"RPC Advertise", []string{b.Advertise}, b.Ports.Server},
		{"Serf Advertise LAN", []string{b.Advertise}, b.Ports.SerfLAN},
	}
	if b.Ports.SerfWAN != portOff {
		listeners = append(listeners, listener{"Serf Advertise WAN", []string{b.AdvertiseWAN}, b.Ports.SerfWAN})
	}
	uses := map[string]string{}
	for _, l := range listeners {
		for _, host := range l.hosts {
			address := fmt.Sprintf("%s:%d", host, l.port)
			if other, isTaken := uses[address]; isTaken {
				return fmt.Errorf("%s address %s already configured for %s", l.use, address, other)
			}
			uses[address] = l.use
		}
	}
	return nil
}

// These are the forms of go-sockaddr's templates that are understood.
var (
	templateAction = regexp.MustCompile(`(?s)\{\{(.*?)(\}\}|$)`)
	ownAddress     = regexp.MustCompile("^(GetPrivateIPs?|GetInterfaceIP +[\"`]([\\w.-]+)[\"`])$")
	inNetwork      = regexp.MustCompile(
		`^GetPrivateInterfaces *(?:\| *include +"network" +"([^"]*)" *)?\| *attr +"address"$`)
)

// expand fills in a go-sockaddr template. A machine has one interface besides lo, which goes by any name.
func (b *builder) expand(key, template string) string {
	return templateAction.ReplaceAllStringFunc(template, func(action string) string {
		pipeline, isClosed := strings.CutSuffix(action[len("{{"):], "}}")
		pipeline = strings.Trim(pipeline, "- \t\r\n")
		if match := ownAddress.FindStringSubmatch(pipeline); isClosed && match != nil {
			if match[2] == "lo" {
				return "" // GetInterfaceIP passes over an address that cannot be routed.
			}
			return b.host.PrivateIP()
		}
		if match := inNetwork.FindStringSubmatch(pipeline); isClosed && match != nil {
			if network, err := netip.ParsePrefix(cmp.Or(match[1], "0.0.0.0/0")); err == nil {
				if ip, _ := netip.ParseAddr(b.host.PrivateIP()); network.Contains(ip) {
					return ip.String()
				}
				return ""
			}
		}
		const format = "%s: the template %s is not supported: Raftarium knows GetPrivateIP, " +
			`GetInterfaceIP "NAME", and GetPrivateInterfaces | include "network" "CIDR" | attr "address"`
		b.unchecked = cmp.Or(b.unchecked, refusal.Errorf(format, key, action))
		return ""
	})
}
