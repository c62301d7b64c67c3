// Package listen puts real ports in front of a run. It only translates between sockets and the run's calls, and
// listens on nothing but the loopback interface.
package listen

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/soheilhy/cmux"

	"raftarium/engine/external"
	"raftarium/server/internal/live"
)

// A new connection has this long to say which protocol it speaks, and a request to send its header.
const greetingTimeout = 10 * time.Second

// A client has this long to read an answer whose sender has ended.
const drainTimeout = time.Second

// Ports has a real port for each member of a run. It is open for as long as the member's process lives.
type Ports struct {
	// IsFree takes any free port for each member, and not its usual one.
	IsFree bool
	// OnError is told of a port that could not be opened.
	OnError func(error)

	mutex sync.Mutex
	run   *live.Run
	ports []*port
	names names
}

// Endpoint is where a real program reaches a member.
type Endpoint struct{ Member, Product, Cluster, Address string }

type port struct {
	Endpoint
	// simulated is the member's address in the run.
	simulated string
	// advertised are the hosts by which a Consul agent's peers know it.
	advertised [2]string
	pid        int
	// reading is shut while the member's process is silent.
	reading gate
	// listener is nil while the port is closed, and close until it is served.
	listener net.Listener
	close    func()
}

// Update opens and closes ports as the members' processes begin and end. A member keeps its address throughout.
func (p *Ports) Update(members []external.Port) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, member := range members {
		at := slices.IndexFunc(p.ports, func(known *port) bool { return known.Member == member.Member })
		if at < 0 {
			at = len(p.ports)
			p.ports = append(p.ports, &port{Endpoint: Endpoint{Member: member.Member, Product: member.Product, Cluster: member.Cluster}})
		}
		known := p.ports[at]
		if known.pid == member.PID {
			known.reading.set(member.IsSilent)
			continue
		}
		known.shut()
		known.reading.set(member.IsSilent)
		known.pid, known.simulated, known.advertised = member.PID, member.Address, member.Advertised
		if member.PID == 0 {
			continue
		}
		if err := p.open(known); err != nil {
			p.OnError(err)
		}
	}
}

// Serve begins to answer on the ports. Until then, a client that connects waits.
func (p *Ports) Serve(run *live.Run) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.run = run
	for _, known := range p.ports {
		if known.listener != nil {
			p.serve(known)
		}
	}
}

// Close closes every port and connection.
func (p *Ports) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, known := range p.ports {
		known.shut()
	}
}

// Endpoints lists those of the members that have ever had one.
func (p *Ports) Endpoints() (endpoints []Endpoint) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, known := range p.ports {
		if known.Address != "" {
			endpoints = append(endpoints, known.Endpoint)
		}
	}
	return endpoints
}

func (p *Ports) open(known *port) error {
	address := known.Address
	if address == "" {
		address = p.firstAddress(known)
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil && known.Address == "" {
		return fmt.Errorf("%s cannot have its usual port; --free-ports takes any that is free: %w", known.Member, err)
	} else if err != nil {
		return fmt.Errorf("%s cannot have its port again: %w", known.Member, err)
	}
	known.Address, known.listener = listener.Addr().String(), listener
	if p.run != nil {
		p.serve(known)
	}
	return nil
}

// firstAddress is the member's usual port at 127.0.0.1, the only loopback address that every system has. Members
// that are told apart by their addresses, as Consul's are, would all want the same, so only the first gets it.
func (p *Ports) firstAddress(known *port) string {
	_, number, _ := net.SplitHostPort(known.simulated) // With none, the port is any.
	usual := net.JoinHostPort("127.0.0.1", number)
	isTaken := slices.ContainsFunc(p.ports, func(other *port) bool { return other.Address == usual })
	if p.IsFree || isTaken {
		return "127.0.0.1:0"
	}
	return usual
}

func (p *Ports) serve(known *port) {
	door := &door{ports: p, run: p.run, member: known.Member, cluster: known.Cluster}
	listener := p.names.track(known.listener, &known.reading)
	web := &http.Server{Handler: door, ReadHeaderTimeout: greetingTimeout}
	if known.Product != "etcd" {
		go ignoreClosing(func() error { return web.Serve(listener) })
		known.close = func() {
			if known.reading.isShut() {
				// What a paused process never read must not reach its next life.
				listener.closeAll()
			}
			go drain(web, listener)
		}
		return
	}
	protocols, rpc := cmux.New(listener), door.newRPCServer()
	protocols.SetReadTimeout(greetingTimeout)
	forRPC, forWeb := protocols.Match(cmux.HTTP2()), protocols.Match(cmux.Any())
	go ignoreClosing(func() error { return rpc.Serve(forRPC) })
	go ignoreClosing(func() error { return web.Serve(forWeb) })
	go ignoreClosing(protocols.Serve)
	known.close = func() {
		listener.closeAll()
		// These wait for their handlers, which may be waiting for the run, and it is the run that closes a port.
		go rpc.Stop()
		go ignoreClosing(web.Close)
	}
}

// drain closes each connection once its call has ended. An agent's last answer, as to `consul leave`, is still on its
// way when the process ends.
func drain(web *http.Server, listener *trackingListener) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	_ = web.Shutdown(ctx) // Whatever is left is closed next.
	listener.closeAll()
}

// ignoreClosing runs a server, whose only way to end is with an error that says so.
func ignoreClosing(serve func() error) { _ = serve() }

func (p *port) shut() {
	if p.listener != nil {
		_ = p.listener.Close() // It accepts nothing more either way.
	}
	if p.close != nil {
		p.close()
	}
	p.listener, p.close = nil, nil
}
