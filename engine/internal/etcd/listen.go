package etcd

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/sim"
)

// service is what a port is for.
type service int

const (
	servesPeers service = iota
	// servesClients is gRPC, and HTTP too unless the member has ports for that alone.
	servesClients
	servesClientHTTP
	servesMetrics
)

// listener is what a process has bound at one URL.
type listener struct {
	launch  *launch
	service service
	// tls is nil for http.
	tls *portTLS
	// takesPlain is true if the address was listed with both schemes, and so serves either.
	takesPlain bool
}

// portTLS is the TLS of a member's ports for clients, or of those for peers.
type portTLS struct {
	config.TLS
	disk files.FS
	// roots are read once, at the start. The member's own certificate is read for each connection, as etcd
	// does, so a renewed one needs no restart.
	roots []pki.Certificate
}

// listen binds every port, as etcd does before it looks at its data.
func (l *launch) listen() (err error) {
	o := l.options
	l.log.info("configuring peer listeners", "listen-peer-urls", o.ListenPeer)
	l.peerTLS, err = l.loadTLS(o.PeerTLS, "peer", o.ListenPeer)
	if err != nil {
		return err
	}
	l.logTLS("peer", l.peerTLS)
	if err := l.bind(o.ListenPeer, servesPeers, l.peerTLS); err != nil {
		return err
	}
	l.log.info("configuring client listeners", "listen-client-urls", o.ListenClient)
	l.clientTLS, err = l.loadTLS(o.ClientTLS, "client", slices.Concat(o.ListenClient, o.ListenClientHTTP))
	if _, isWorded := errors.AsType[startError](err); isWorded {
		return err
	} else if err != nil {
		return startError{"fatal", "listener failed", err}
	}
	l.logTLS("client", l.clientTLS)
	for _, url := range o.ListenClientHTTP {
		if slices.ContainsFunc(o.ListenClient, func(other client.URL) bool { return other.Address == url.Address }) {
			return fmt.Errorf("cannot bind both --listen-client-urls and --listen-client-http-urls on the same url %s", url)
		}
	}
	return cmp.Or(
		l.bind(o.ListenClient, servesClients, l.clientTLS),
		l.bind(o.ListenClientHTTP, servesClientHTTP, l.clientTLS),
		l.bind(o.ListenMetrics, servesMetrics, l.clientTLS),
	)
}

func (l *launch) logTLS(kind string, t *portTLS) {
	if !t.Empty() {
		const format = "cert = %s, key = %s, client-cert=%s, client-key=%s, trusted-ca = %s, client-cert-auth = %t, crl-file = "
		l.log.info("starting with "+kind+" TLS", "tls-info",
			fmt.Sprintf(format, t.CertFile, t.KeyFile, t.ClientCertFile, t.ClientKeyFile, t.TrustedCAFile, t.CertAuth))
	}
}

func (l *launch) bind(urls client.URLs, kind service, tls *portTLS) error {
	for _, url := range urls {
		bound := &listener{launch: l, service: kind}
		switch {
		case url.Secure && tls.Empty() && kind == servesPeers:
			return fmt.Errorf("cannot listen on TLS for %s: KeyFile and CertFile are not presented", url.Address)
		case url.Secure && tls.Empty():
			const format = "TLS key/cert (--cert-file, --key-file) must be provided for client url %s with HTTPS scheme"
			return fmt.Errorf(format, url)
		case url.Secure:
			bound.tls = tls
		case !tls.Empty() && kind == servesClients:
			l.log.warn("scheme is http or unix while key and cert files are present; ignoring key and cert files",
				"client-url", url)
		case !tls.Empty() && kind == servesPeers:
			l.log.warn("scheme is HTTP while key and cert files are present; ignoring key and cert files", "peer-url", url)
		}
		if !url.Secure && tls.CertAuth && kind == servesClients {
			l.log.warn("scheme is http or unix while --client-cert-auth is enabled; ignoring client cert auth for this URL",
				"client-url", url)
		} else if !url.Secure && tls.CertAuth && kind == servesPeers {
			l.log.warn("scheme is HTTP while --peer-client-cert-auth is enabled; ignoring client cert auth for this URL",
				"peer-url", url)
		}
		if forClients := kind == servesClients || kind == servesClientHTTP; forClients {
			hasTwin := slices.Contains(urls, client.URL{Secure: !url.Secure, Address: url.Address})
			if hasTwin && !url.Secure {
				continue
			}
			bound.takesPlain = hasTwin
		}
		if err := l.process.Bind(url.Address, bound); err != nil {
			l.hintHolder(url.Address)
			return fmt.Errorf("listen tcp %s: bind: %w", url.Resolved(), err)
		}
	}
	return nil
}

// hintHolder names the member that has a port which this process wanted.
func (l *launch) hintHolder(address machine.Address) {
	bound, _ := l.process.Machine.Connect(address) // With nothing there, it is the address that is wrong.
	if holder, isEtcd := bound.(*listener); isEtcd && holder.launch.seat != nil {
		const format = "%s already listens at %s. Choose other ports, or end its cluster with `sim stop %s`."
		l.process.Hint = fmt.Sprintf(format, holder.launch.seat.Name, address.Resolved(), holder.launch.seat.Group.Name)
	}
}

// loadTLS reads the files for one kind of port, and first makes them if the member is to sign its own.
func (l *launch) loadTLS(settings config.TLS, kind string, urls client.URLs) (t *portTLS, err error) {
	t = &portTLS{TLS: settings, disk: l.process.Files}
	if t.Auto && !t.Empty() {
		l.log.warn("ignoring " + kind + " auto TLS since certs given")
		t.Auto = false
	}
	if t.Auto {
		// etcd replaces every other setting, so such a port asks nobody for a certificate.
		t.TLS = config.TLS{Auto: true}
		t.disk = l.dataDisk
		t.CertFile = path.Join(l.options.DataDir, "fixtures", kind, "cert.pem")
		t.KeyFile = path.Join(l.options.DataDir, "fixtures", kind, "key.pem")
		if err := l.signOwn(t, urls); err != nil {
			return nil, startError{"fatal", "failed to get " + kind + " self-signed certs", err}
		}
	}
	if t.TrustedCAFile != "" {
		t.roots, err = pki.LoadRoots(t.disk, t.TrustedCAFile)
	}
	isUsed := slices.ContainsFunc(urls, func(u client.URL) bool { return u.Secure })
	if isUsed && !t.Empty() {
		_, unreadable := t.chain(t.CertFile, t.KeyFile)
		_, unreadableAsClient := t.chain(t.ClientCertFile, t.ClientKeyFile)
		err = cmp.Or(unreadable, unreadableAsClient, t.checkAllowed(), err)
	}
	if !isUsed && kind == "client" {
		err = nil
	}
	return t, err
}

func (l *launch) signOwn(t *portTLS, urls client.URLs) error {
	const mostYears = 200 // A duration holds little more.
	if l.options.SelfSignedYears == 0 {
		return errors.New("selfSignedCertValidity is invalid,it should be greater than 0")
	}
	if t.disk.Exists(t.CertFile) && t.disk.Exists(t.KeyFile) {
		return nil
	}
	own := pki.Certificate{SubjectName: "O = etcd", Authority: true, Usages: []string{string(pki.ServerAuth)}}
	for _, url := range urls {
		own.Names = append(own.Names, url.Host)
	}
	life := time.Duration(min(l.options.SelfSignedYears, mostYears)) * pki.Year
	own = own.Fresh("ec:secp521r1", l.fleet.date(), life, l.fleet.keyRandom())
	own.KeyUsages = []string{"digitalSignature", "keyEncipherment", "cRLSign"}
	l.log.warn("automatically generate certificates",
		"certificate-validity-bound-not-after", own.NotAfter.Format(time.RFC3339))
	return errors.Join(t.disk.WriteAll(t.CertFile, own.Issue(own).Encode()), t.disk.WriteAll(t.KeyFile, own.Key.Encode()))
}

func (t *portTLS) chain(certFile, keyFile string) ([]pki.Certificate, error) {
	if (certFile == "") != (keyFile == "") {
		return nil, fmt.Errorf("KeyFile and CertFile must both be present[key: %v, cert: %v]", keyFile, certFile)
	}
	if certFile == "" {
		return nil, nil
	}
	return pki.LoadChain(t.disk, certFile, keyFile)
}

// asClient is what the member brings when it connects to a peer.
func (t *portTLS) asClient() (*pki.Client, error) {
	chain, err := t.chain(cmp.Or(t.ClientCertFile, t.CertFile), cmp.Or(t.ClientKeyFile, t.KeyFile))
	return &pki.Client{Chain: chain, Roots: t.roots, SkipVerify: t.Auto, Allows: t.allows()}, err
}

func (t *portTLS) checkAllowed() error {
	if t.AllowedCNs == "" || t.AllowedHostnames == "" {
		return nil
	}
	return fmt.Errorf("AllowedCNs and AllowedHostnames are mutually exclusive (cns=%q, hostnames=%q)",
		strings.Split(t.AllowedCNs, ","), strings.Split(t.AllowedHostnames, ","))
}

// allows is the test of the allowed names, or nil if there are none. etcd makes it of the peers that it
// connects to, as well as of those that connect to it.
func (t *portTLS) allows() func(pki.Certificate) bool {
	switch {
	case t.AllowedCNs != "":
		return func(c pki.Certificate) bool { return slices.Contains(strings.Split(t.AllowedCNs, ","), c.Subject) }
	case t.AllowedHostnames != "":
		return func(c pki.Certificate) bool {
			return slices.ContainsFunc(strings.Split(t.AllowedHostnames, ","), c.ValidFor)
		}
	default:
		return nil
	}
}

// connection is a client's or a peer's, once its handshake is over.
type connection struct {
	*listener
	// commonName is that of the certificate that it was verified by, if any.
	commonName string
}

// accept makes the handshake with whoever connects from a machine to a host. TLS is nil for a plain connection.
func (b *listener) accept(from *machine.Machine, host string, tls *pki.Client) (c connection, err error) {
	var server *pki.Server
	if t := b.tls; t != nil && (tls != nil || !b.takesPlain) {
		server = &pki.Server{WantsCertificate: t.CertAuth || t.TrustedCAFile != "", Roots: t.roots, Allows: t.allows()}
		server.Chain, err = t.chain(t.CertFile, t.KeyFile)
		if err != nil {
			return c, pki.Reject(pki.ServerFault, err.Error())
		}
	}
	c.listener = b
	c.commonName, err = pki.Handshake(tls, server, host, b.launch.fleet.date())
	if err == nil && server != nil && server.WantsCertificate && b.service == servesPeers && !b.tls.SkipSANCheck {
		err = checkSource(tls.Chain[0], from, host)
	}
	return c, err
}

// checkSource is etcd's check that a peer connects from an address which its certificate names.
func checkSource(leaf pki.Certificate, from *machine.Machine, host string) error {
	sources := from.Hosts()
	if !machine.IsRemote(host) || len(sources) == 0 {
		sources = []string{"127.0.0.1", "localhost"}
	}
	if len(leaf.Names) == 0 || slices.ContainsFunc(sources, leaf.ValidFor) {
		return nil
	}
	source := sources[max(0, slices.IndexFunc(sources, machine.IsIP))]
	if hosts, _ := leaf.SplitNames(); len(hosts) > 0 {
		return pki.Reject(pki.WrongName, fmt.Sprintf("tls: %q does not match any of DNSNames %q", source, hosts))
	}
	return pki.Reject(pki.WrongName, "x509: "+leaf.ExplainWrongName(source))
}

// logRejection logs a handshake that failed, on the side that listens.
func (b *listener) logRejection(err error) {
	failure, isTLS := errors.AsType[*pki.Failure](err)
	s := b.launch.server
	if !isTLS || b.tls == nil || s == nil {
		return
	}
	message := "rejected connection on client endpoint"
	if b.service == servesPeers {
		message = "rejected connection on peer endpoint"
	}
	s.alert(message, "error", failure.ServerError())
}

// date is the time of day.
func (f *Fleet) date() time.Time { return sim.Epoch.Add(f.world.Loop.Now()) }

func (f *Fleet) keyRandom() pki.Random { return f.world.Random.Stream("etcd keys").Below }
