package sim

import (
	"cmp"
	"time"
)

const (
	localFastest = 250 * time.Microsecond
	localSlowest = 450 * time.Microsecond
	wideFastest  = 10 * time.Millisecond
	wideSlowest  = 20 * time.Millisecond
	jitterMax    = 150 * time.Microsecond
)

// Network joins named machines by one-way links. A link keeps its messages in order, as TCP does.
type Network struct {
	loop   *Loop
	random *Random
	sites  map[string]string
	links  map[[2]string]*Link
}

// Link is one direction between two machines.
type Link struct {
	Fault
	// BaseLatency, if set, replaces the latency that the link drew at random. It is not a fault.
	BaseLatency time.Duration
	// Flip is the timer that next cuts or mends the link, while it has a Burst.
	Flip        *Timer
	loop        *Loop
	random      *Stream
	base        time.Duration
	lastArrival time.Duration
}

// Fault is what is wrong with a link. The zero value is a healthy one.
type Fault struct {
	Cut     bool
	Latency time.Duration // replaces the link's own when set
	Loss    float64
	Burst   Burst
}

// Burst cuts a link for Down and mends it for Up, in turn.
type Burst struct{ Down, Up time.Duration }

// NewNetwork makes a network with no faults.
func NewNetwork(loop *Loop, random *Random) *Network {
	return &Network{loop: loop, random: random, sites: map[string]string{}, links: map[[2]string]*Link{}}
}

// Place puts a machine at a site. Links between two different sites are slower, also those already in use.
func (n *Network) Place(machine, site string) {
	if n.sites[machine] == site {
		return
	}
	n.sites[machine] = site
	// Each link draws from a stream of its own, so the order of the map does not matter.
	for ends, link := range n.links {
		if (ends[0] == machine || ends[1] == machine) && n.apart(ends[0], ends[1]) {
			link.base = link.random.Between(wideFastest, wideSlowest)
		}
	}
}

// apart reports whether two machines are at different sites.
func (n *Network) apart(a, b string) bool {
	return n.sites[a] != "" && n.sites[b] != "" && n.sites[a] != n.sites[b]
}

// Link returns the link from one machine to another.
func (n *Network) Link(from, to string) *Link {
	link, ok := n.links[[2]string{from, to}]
	if ok {
		return link
	}
	link = &Link{loop: n.loop, random: n.random.Stream("link " + from + ">" + to)}
	if n.apart(from, to) {
		link.base = link.random.Between(wideFastest, wideSlowest)
	} else {
		link.base = link.random.Between(localFastest, localSlowest)
	}
	n.links[[2]string{from, to}] = link
	return link
}

// Existing returns a link, or nil if it has never been used. A link draws its latency when it is made, so
// code that only reports on the run must not make one.
func (n *Network) Existing(from, to string) *Link { return n.links[[2]string{from, to}] }

// Carries reports whether messages can pass one way. Like Existing, it makes no link.
func (n *Network) Carries(from, to string) bool {
	link := n.Existing(from, to)
	return link == nil || link.open()
}

// Connected reports whether messages can pass both ways.
func (n *Network) Connected(a, b string) bool { return n.Link(a, b).open() && n.Link(b, a).open() }

func (l *Link) open() bool { return !l.Cut && l.Loss < 1 }

// Delay is how long a message takes now, before any jitter.
func (l *Link) Delay() time.Duration { return cmp.Or(l.Latency, l.BaseLatency, l.base) }

// Send calls arrive after the returned flight time, unless the message is lost at the outset.
// A steady message takes no jitter, which keeps an idle cluster periodic and its trace small.
func (l *Link) Send(steady bool, arrive func()) (flight time.Duration, lost bool) {
	flight = l.Delay()
	if l.Cut || l.Loss > 0 && l.random.Chance(l.Loss) {
		return flight, true
	}
	if !steady {
		flight += l.random.Between(0, jitterMax)
	}
	l.lastArrival = max(l.lastArrival, l.loop.now+flight)
	flight = l.lastArrival - l.loop.now
	l.loop.Later(flight, arrive)
	return flight, false
}

// SetBaseLatency changes the link's own latency. Later messages do not queue behind slow ones.
func (l *Link) SetBaseLatency(latency time.Duration) {
	l.BaseLatency = latency
	l.lastArrival = 0
}

// SetFault changes the link. Messages sent after a change of latency do not queue behind slow ones.
func (l *Link) SetFault(fault Fault) {
	if fault.Latency != l.Latency {
		l.lastArrival = 0
	}
	l.Fault = fault
}
