package consul

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/sim"
)

// logLine is a line of an agent's log. It is given its date only if someone reads it.
type logLine struct {
	at                  time.Duration
	level, source, text string
}

func (l logLine) String() string {
	date := sim.Epoch.Add(l.at).UTC().Format("2006-01-02T15:04:05.000Z")
	return fmt.Sprintf("    %s %-7s agent%s: %s", date, "["+l.level+"]", l.source, l.text)
}

var logLevels = []string{"TRACE", "DEBUG", "INFO", "WARN", "ERROR"}

// print writes a line to standard output. The source is the logger's name after "agent", such as ".server.raft".
func (a *agent) print(level, source, format string, args ...any) {
	if slices.Index(logLevels, level) >= slices.Index(logLevels, a.config.LogLevel) {
		a.process.Print(logLine{a.now(), level, source, fmt.Sprintf(format, args...)})
	}
}

// log also gives the line to `sim logs`.
func (a *agent) log(level, source, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	a.print(level, source, "%s", text)
	a.seat.Logf(level, "%s", strings.Join(strings.Fields(text), " "))
}

// role is "server" or "client", which also names the logger of that part.
func (a *agent) role() string {
	if a.config.Server {
		return "server"
	}
	return "client"
}

// logf logs as the server or the client.
func (a *agent) logf(level, format string, args ...any) { a.log(level, "."+a.role(), format, args...) }

// logLocal logs for the local state, which starts the lines of anti-entropy with that logger's name.
func (a *agent) logLocal(level, format string, args ...any) {
	if rest, isOwn := strings.CutPrefix(format, "anti_entropy: "); isOwn {
		a.log(level, ".anti_entropy", rest, args...)
	} else {
		a.log(level, "", format, args...)
	}
}

// announce writes one of the lines that are no part of the log.
func (a *agent) announce(text string) { a.process.Print(machine.Text("==> " + text)) }

func (a *agent) printBanner() {
	const format = `           Version: 'v%s'
           Node ID: '%s'
         Node name: '%s'
        Datacenter: '%s' (Segment: '%s')
            Server: %t (Bootstrap: %t)
       Client Addr: %v (HTTP: %d, HTTPS: %d, gRPC: %d, DNS: %d)
      Cluster Addr: %s (LAN: %d, WAN: %d)
           Encrypt: Gossip: %t, TLS-Outgoing: false, TLS-Incoming: false, Auto-Encrypt-TLS: false

==> Log data will now stream in as it occurs:
`
	c, ports, segment := a.config, a.config.Ports, ""
	if c.Server {
		segment = "<all>"
	}
	banner := fmt.Sprintf(format, a.version(), a.nodeID, c.NodeName, c.Datacenter, segment, c.Server, c.Bootstrap,
		c.ClientHosts, ports.HTTP, ports.HTTPS, ports.GRPC, ports.DNS, c.Advertise, ports.SerfLAN, ports.SerfWAN,
		c.EncryptKey != "")
	for line := range strings.SplitSeq(banner, "\n") {
		a.process.Print(machine.Text(line))
	}
}

// version is that of the agent's seat, or before it has one, of the seat whose service it is.
func (a *agent) version() string {
	s := a.seat
	if s == nil {
		s = find(a.fleet.seats, func(s *seat) bool { return s.installation != nil && s.installation.unit == a.process.Unit })
	}
	if s == nil {
		return DefaultVersion
	}
	return s.release.Version
}

func (a *agent) logListeners() {
	c := a.config
	for _, host := range c.DNSHosts {
		a.print("INFO", "", "Started DNS server: address=%s:%d network=udp", host, c.Ports.DNS)
		a.print("INFO", "", "Started DNS server: address=%s:%d network=tcp", host, c.Ports.DNS)
	}
	for _, host := range c.HTTPHosts {
		a.print("INFO", "", "Started HTTP server: address=%s:%d network=tcp", host, c.Ports.HTTP)
	}
	for _, host := range c.GRPCHosts {
		a.print("INFO", "", "Started gRPC server: address=%s:%d network=tcp", host, c.Ports.GRPC)
	}
}

func (a *agent) logShutdown() {
	c := a.config
	a.print("INFO", "", "Requesting shutdown")
	a.print("INFO", "."+a.role(), "shutting down %s", a.role())
	a.lan.shutDown()
	a.wan.shutDown()
	a.print("INFO", "", "consul %s down", a.role())
	a.print("INFO", "", "shutdown complete")
	for _, host := range c.DNSHosts {
		a.print("INFO", "", "Stopping server: protocol=DNS address=%s:%d network=tcp", host, c.Ports.DNS)
		a.print("INFO", "", "Stopping server: protocol=DNS address=%s:%d network=udp", host, c.Ports.DNS)
	}
	for _, host := range c.HTTPHosts {
		a.print("INFO", "", "Stopping server: protocol=HTTP address=%s:%d network=tcp", host, c.Ports.HTTP)
	}
	a.print("INFO", "", "Waiting for endpoints to shut down")
	a.print("INFO", "", "Endpoints down")
	a.log("INFO", "", "Exit code: code=%d", a.exitStatus)
}

// log logs as one of the two libraries of gossip, serf or memberlist.
func (p *pool) log(level, library, format string, args ...any) {
	source := "." + p.agent.role() + "." + library + "." + strings.ToLower(p.kind())
	p.agent.log(level, source, library+": "+format, args...)
}

// logJoin keeps the line out of `sim logs`, which an agent that retries every second would fill.
func (p *pool) logJoin(level, format string, args ...any) { p.agent.print(level, "", format, args...) }

func (p *pool) logEvent(of *pool, was, is status) {
	a := p.agent
	event := map[status]string{alive: "Join", failed: "Failed", left: "Leave"}[is]
	if event == "" || is == alive && was == leaving {
		return
	}
	if is == failed && was == alive {
		source := "." + a.role() + ".memberlist." + strings.ToLower(p.kind())
		a.print("INFO", source, "memberlist: Marking %s as failed, suspect timeout reached", of.name)
	}
	if is == left && was == failed {
		event += " (forced)"
	}
	p.log("INFO", "serf", "EventMember%s: %s %s", event, of.name, of.address.Host)
	if p.isWAN {
		change := map[status]string{alive: "join", failed: "failed", left: "leave"}[is]
		a.print("INFO", ".server", "Handled event for server in area: event=member-%s server=%s area=wan", change, of.name)
	}
	if p.isWAN || !of.isServer() {
		return
	}
	verbs := [2]string{"adding server", "removing server"}
	if p.isServer() {
		verbs = [2]string{"Adding LAN server", "Removing LAN server"}
	}
	verb, c := verbs[0], of.agent.config
	if is != alive {
		verb = verbs[1]
	}
	const format = `%s: server="%s (Addr: tcp/%s:%d) (DC: %s)"`
	a.print("INFO", "."+a.role(), format, verb, of.name, c.Advertise, c.Ports.Server, c.Datacenter)
}

func (p *pool) logConflict(known *sighting, other *pool) {
	// memberlist numbers its states.
	state := 0
	if known.status == failed {
		state = 2
	}
	const format = "Conflicting address for %s. Mine: %s Theirs: %s Old state: %d"
	p.log("ERROR", "memberlist", format, other.name, known.of.address, other.address, state)
}
