package listen

import (
	"encoding/json"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/external"
)

// A member's addresses in the run may be anyone's in the real network. This file keeps them from a client that
// follows what it is told.

var (
	memberPaths = regexp.MustCompile(`^/v3(beta)?/cluster/member/`)
	agentPaths  = regexp.MustCompile(`^/v1/(agent|catalog|coordinate|health|operator|status)/`)
)

// translateAddresses puts the run's addresses into a request, and returns what takes them out of its answer.
func (d *door) translateAddresses(request *external.Request) func(body string) string {
	switch {
	case memberPaths.MatchString(request.Target):
		return d.withRealClientURLs
	case agentPaths.MatchString(request.Target):
		outward, inward := d.ports.standIns()
		request.Target, request.Body = replaceHosts(request.Target, inward), replaceHosts(request.Body, inward)
		return func(body string) string { return replaceHosts(body, outward) }
	default:
		return func(body string) string { return body }
	}
}

// realClientURLs is where a real program reaches an etcd member. It is empty if the member has no real port.
func (d *door) realClientURLs(name string, simulated []string) []string {
	if len(simulated) == 0 {
		return nil
	}
	var host string
	if first, err := url.Parse(simulated[0]); err == nil {
		host = strings.Replace(first.Host, "localhost", "127.0.0.1", 1)
	}
	d.ports.mutex.Lock()
	defer d.ports.mutex.Unlock()
	// Members of different clusters may have had the same address, each on its own machine or in its own time.
	for _, matches := range []func(*port) bool{
		func(known *port) bool {
			return known.Cluster == d.cluster && known.simulated == host && known.Member == name
		},
		func(known *port) bool { return known.Cluster == d.cluster && known.simulated == host },
		func(known *port) bool { return known.Cluster == d.cluster && known.Member == name },
		func(known *port) bool { return known.simulated == host },
	} {
		if at := slices.IndexFunc(d.ports.ports, matches); at >= 0 && d.ports.ports[at].Address != "" {
			return []string{"http://" + d.ports.ports[at].Address}
		}
	}
	return nil
}

// withRealClientURLs changes a list of members from the gateway, and keeps the rest of its text as it is.
func (d *door) withRealClientURLs(body string) string {
	var listing struct {
		Members []struct {
			Name       string
			ClientURLs json.RawMessage
		}
	}
	_ = json.Unmarshal([]byte(body), &listing) // An error page lists no members.
	const field = `"clientURLs":`
	var done strings.Builder
	for _, member := range listing.Members {
		var simulated []string
		if json.Unmarshal(member.ClientURLs, &simulated) != nil {
			continue
		}
		urls, _ := json.Marshal(append([]string{}, d.realClientURLs(member.Name, simulated)...)) // They are plain text.
		before, after, _ := strings.Cut(body, field+string(member.ClientURLs))
		done.WriteString(before + field + string(urls))
		body = after
	}
	return done.String() + body
}

// standIns gives a loopback address, in 127.1.0.0/16, to each other address that a Consul agent advertises. Consul
// names an agent by its ports for Raft and gossip, which have no real counterparts to name instead.
func (p *Ports) standIns() (outward, inward map[netip.Addr]netip.Addr) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	outward, inward = map[netip.Addr]netip.Addr{}, map[netip.Addr]netip.Addr{}
	for i, known := range p.ports {
		for j, host := range known.advertised {
			simulated, err := netip.ParseAddr(host)
			if err != nil || simulated.IsLoopback() || outward[simulated].IsValid() {
				continue
			}
			number := j<<15 + i + 1
			standIn := netip.AddrFrom4([4]byte{127, 1, byte(number >> 8), byte(number)})
			outward[simulated], inward[standIn] = standIn, simulated
		}
	}
	return outward, inward
}

// hostPattern matches what may be an IPv4 address, or an IPv6 one in brackets or as a whole string.
var hostPattern = regexp.MustCompile(`\b\d+\.\d+\.\d+\.\d+\b|\[[\da-f]*:[\da-f:]+\]|"[\da-f]*:[\da-f:]+"`)

func replaceHosts(text string, with map[netip.Addr]netip.Addr) string {
	if len(with) == 0 {
		return text
	}
	return hostPattern.ReplaceAllStringFunc(text, func(found string) string {
		host, _ := netip.ParseAddr(strings.Trim(found, `[]"`)) // What is no address has no replacement.
		switch other, isKnown := with[host]; {
		case !isKnown:
			return found
		case found[0] == '"':
			return `"` + other.String() + `"`
		default:
			return other.String()
		}
	})
}
