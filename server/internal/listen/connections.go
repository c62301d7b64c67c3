package listen

import (
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
)

// MaxConnections is the most that may be open on all ports together. One more is closed at once.
const MaxConnections = 2000

// names gives each open connection the lowest number that is free. The run keeps a little for each name of a
// client, so names are used again.
type names struct {
	mutex sync.Mutex
	open  []*connection // by number, from 0; nil where that is free
}

type connection struct {
	net.Conn
	names    *names
	listener *trackingListener
	number   int
	name     string
}

// localAddress leads back to its connection. Both gRPC and net/http tell a handler the local address of its call.
type localAddress struct {
	net.Addr
	connection *connection
}

// trackingListener names the connections that it accepts, and can close them all.
type trackingListener struct {
	net.Listener
	names   *names
	reading *gate
	// closed ends every wait at the gate.
	closed  chan struct{}
	closing sync.Once
}

// gate holds back whoever passes it, for as long as it is shut. The zero value is open.
type gate struct {
	// opened is nil unless the gate is shut.
	opened atomic.Pointer[chan struct{}]
}

func (g *gate) isShut() bool { return g.opened.Load() != nil }

// set is for one goroutine at a time.
func (g *gate) set(isShut bool) {
	if isShut {
		g.opened.CompareAndSwap(nil, new(make(chan struct{})))
	} else if opened := g.opened.Swap(nil); opened != nil {
		close(*opened)
	}
}

func (n *names) track(listener net.Listener, reading *gate) *trackingListener {
	return &trackingListener{Listener: listener, names: n, reading: reading, closed: make(chan struct{})}
}

// awaitProcess blocks while the member's process is silent, and fails once that has ended. The kernel still takes
// connections and bytes meanwhile, but no handshake or ping is answered, which is how a client finds out.
func (l *trackingListener) awaitProcess() error {
	if opened := l.reading.opened.Load(); opened != nil {
		select {
		case <-*opened:
		case <-l.closed:
		}
	}
	select {
	case <-l.closed:
		return net.ErrClosed
	default:
		return nil
	}
}

func (l *trackingListener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		named := &connection{Conn: accepted, names: l.names, listener: l}
		if l.awaitProcess() == nil && l.names.add(named) {
			return named, nil
		}
		_ = accepted.Close() // The client sees that it is closed.
	}
}

func (l *trackingListener) closeAll() {
	l.closing.Do(func() { close(l.closed) })
	l.names.mutex.Lock()
	open := slices.Clone(l.names.open)
	l.names.mutex.Unlock()
	for _, c := range open {
		if c != nil && c.listener == l {
			_ = c.Close() // It may be closed already.
		}
	}
}

func (c *connection) Read(buffer []byte) (int, error) {
	count, err := c.Conn.Read(buffer)
	if ended := c.listener.awaitProcess(); ended != nil {
		return 0, ended
	}
	return count, err
}

func (c *connection) LocalAddr() net.Addr { return localAddress{c.Conn.LocalAddr(), c} }

func (n *names) add(c *connection) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	c.number = slices.Index(n.open, nil)
	if c.number < 0 && len(n.open) == MaxConnections {
		return false
	} else if c.number < 0 {
		c.number, n.open = len(n.open), append(n.open, nil)
	}
	n.open[c.number], c.name = c, fmt.Sprint("connection ", c.number+1)
	return true
}

func (c *connection) Close() error {
	n := c.names
	n.mutex.Lock()
	if n.open[c.number] == c {
		n.open[c.number] = nil
	}
	n.mutex.Unlock()
	return c.Conn.Close()
}

// of takes the local address of a connection. It returns false if that has been closed.
func (n *names) of(local net.Addr) (name string, isOpen bool) {
	c := local.(localAddress).connection
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return c.name, n.open[c.number] == c
}
