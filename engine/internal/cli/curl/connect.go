package curl

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/sim"
)

const (
	defaultConnectTime = 5 * time.Minute
	// A server that has taken the connection and says nothing is looked at again, at least this often.
	longestSilence = 250 * time.Millisecond

	openSSL         = "OpenSSL/3.0.19"
	untrustedAdvice = `More details here: https://curl.se/docs/sslcerts.html

curl failed to verify the legitimacy of the server and therefore could not
establish a secure connection to it. To learn more about this situation and
how to fix it, please visit the web page mentioned above.
`
)

// findPort is the part of connecting that may first have to start a cluster. That takes none of the transfer's time.
func (t *transfer) findPort() (client.HTTPPort, error) {
	tls := t.tls
	tls.Disk, tls.Key = t.Files, cmp.Or(tls.Key, tls.Certificate)
	before := t.Task.Now()
	port, err := t.dial(t.Task, client.HTTPTarget{
		From: t.Machine(), URL: serverOf(t.location), Path: t.location.Path, TLS: tls,
		Assumed: func(text string) { t.Assume("%s", text) },
	})
	t.began += t.Task.Now() - before
	return port, err
}

// connect makes a connection and its handshake. It waits for a server that is paused or not yet ready.
func (t *transfer) connect() (client.HTTPHandler, error) {
	server := serverOf(t.location)
	t.trace("*   Trying %s...\n", server.Resolved())
	port, err := t.findPort()
	if err != nil {
		return nil, t.explain(err, nil)
	}
	t.trace("* Connected to %s (%s) port %s (#0)\n", server.Host, server.Resolved().Host, server.Port)
	var tls *pki.Client
	deadline := t.deadline()
	if server.Secure {
		deadline = min(deadline, t.Task.Now()+cmp.Or(t.connectTime, defaultConnectTime))
		if tls, err = t.loadTLS(); err != nil {
			return nil, err
		}
	}
	for wait := time.Millisecond; ; wait = min(2*wait, longestSilence) {
		handler, err := port.AcceptHTTP(t.Machine(), server.Host, tls)
		if !errors.Is(err, client.ErrNotServing) {
			return handler, t.explain(err, tls)
		}
		if t.Task.Now() >= deadline {
			return nil, t.timeOut(server.Secure).withHint(hintOf(server, err))
		}
		t.Task.Sleep(min(wait, deadline-t.Task.Now()))
		if now, _ := t.findPort(); now != port {
			return nil, fail(statusReceiveError, "Recv failure: Connection reset by peer")
		}
	}
}

func (t *transfer) timeOut(inHandshake bool) *failure {
	if inHandshake {
		return fail(statusTimedOut, "SSL connection timeout")
	}
	const format = "Operation timed out after %d milliseconds with %d bytes received"
	return fail(statusTimedOut, format, t.elapsed().Milliseconds(), t.received)
}

func hintOf(server client.URL, err error) string {
	failed, _ := errors.AsType[client.ConnectError](err)
	hint := fmt.Sprintf("%s: %v", server.Address, failed.Cause)
	if failed.Detail != "" {
		hint += "; " + failed.Detail
	}
	return hint
}

// explain puts a connection that failed into curl's words. Any other error stays as it is.
func (t *transfer) explain(err error, tls *pki.Client) error {
	if _, isConnect := errors.AsType[client.ConnectError](err); !isConnect {
		return err
	}
	server := serverOf(t.location)
	if failed, isTLS := errors.AsType[*pki.Failure](err); isTLS {
		return t.explainHandshake(failed, tls)
	}
	var failed *failure
	switch {
	case errors.Is(err, machine.ErrNoSuchHost):
		failed = fail(statusNoHost, "Could not resolve host: %s", server.Host)
	case errors.Is(err, client.ErrWrongPort):
		failed = fail(statusProtocol, "Received HTTP/0.9 when not allowed")
	default:
		const format = "Failed to connect to %s port %s after %d ms: Couldn't connect to server"
		failed = fail(statusNoConnection, format, server.Host, server.Port, t.elapsed().Milliseconds())
	}
	return failed.withHint(hintOf(server, err))
}

func (t *transfer) explainHandshake(failed *pki.Failure, tls *pki.Client) *failure {
	server := serverOf(t.location)
	switch {
	case failed.Problem == pki.PlainClient:
		return fail(statusEmptyReply, "Empty reply from server").withHint(server.Address.String() + " speaks https")
	case failed.Problem == pki.PlainServer:
		const format = "OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to %s "
		return fail(statusHandshake, format, server.Address).withHint(server.Address.String() + " speaks plain http")
	case failed.Problem == pki.ServerFault:
		return fail(statusHandshake, "%s: error:0A000438:SSL routines::tlsv1 alert internal error", openSSL)
	case failed.ByServer:
		alert := cmp.Or(alerts[failed.Problem], "0A000412:SSL routines::sslv3 alert bad certificate")
		return fail(statusReceiveError, "OpenSSL SSL_read: %s: error:%s, errno 0", openSSL, alert)
	}
	// Go looks at a certificate's names before its issuer, and OpenSSL after.
	leaf := failed.Certificate
	if failed.Problem == pki.WrongName {
		failed = cmp.Or(pki.Verify([]pki.Certificate{leaf}, tls.Roots, "", "", t.Task.Date(sim.Epoch)), failed)
	}
	problem := "unable to get local issuer certificate"
	switch {
	case failed.Problem == pki.WrongName:
		const format = "SSL: no alternative certificate subject name matches target host name '%s'"
		return fail(statusUntrusted, format, server.Host)
	case failed.Problem == pki.Expired && t.Task.Date(sim.Epoch).Before(leaf.NotBefore):
		problem = "certificate is not yet valid"
	case failed.Problem == pki.Expired:
		problem = "certificate has expired"
	case failed.Problem == pki.WrongUsage:
		problem = "unsuitable certificate purpose"
	case leaf.IssuerKey == leaf.Key:
		problem = "self-signed certificate"
	}
	return fail(statusUntrusted, "SSL certificate problem: %s", problem)
}

// alerts are what OpenSSL makes of a server's reasons to turn a client away.
var alerts = map[pki.Problem]string{
	pki.NoCertificate:    "0A00045C:SSL routines::tlsv13 alert certificate required",
	pki.UnknownAuthority: "0A000418:SSL routines::tlsv1 alert unknown ca",
	pki.Expired:          "0A000415:SSL routines::sslv3 alert certificate expired",
}

func (t *transfer) loadTLS() (tls *pki.Client, err error) {
	tls = &pki.Client{SkipVerify: t.tls.SkipVerify}
	if name := t.tls.Certificate; name != "" {
		if tls.Chain, err = loadIdentity(t.Files, name, cmp.Or(t.tls.Key, name)); err != nil {
			return nil, err
		}
	}
	if name := t.tls.CA; name != "" && !tls.SkipVerify {
		// A file that cannot be read and one with no certificate get the same words.
		tls.Roots, _ = pki.LoadCertificates(t.Files, name)
		if len(tls.Roots) == 0 {
			return nil, fail(statusBadAuthority, "error setting certificate file: %s", name)
		}
	}
	return tls, nil
}

func loadIdentity(disk files.FS, certificate, key string) ([]pki.Certificate, error) {
	if chain, err := pki.LoadCertificates(disk, certificate); len(chain) == 0 {
		cause := "error:0480006C:PEM routines::no start line"
		if err != nil {
			cause = "error:80000002:system library::No such file or directory"
		}
		const format = "could not load PEM client certificate from %s, OpenSSL error %s, " +
			"(no key found, wrong pass phrase, or wrong file format?)"
		return nil, fail(statusOwnCertificate, format, certificate, cause)
	}
	chain, err := pki.LoadChain(disk, certificate, key)
	if err != nil {
		return nil, fail(statusOwnCertificate, "unable to set private key file: '%s' type PEM", key)
	}
	return chain, nil
}
