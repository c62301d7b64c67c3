package pki

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// A chain longer than this is taken to be a loop.
const maxChain = 10

// Client is what the side that connects brings to a handshake.
type Client struct {
	// Chain is empty if it has no certificate.
	Chain []Certificate
	// Roots are the authorities that it trusts. No authority of a run is among a system's own.
	Roots      []Certificate
	SkipVerify bool
	// Allows, if set, has the last word on the server's certificate.
	Allows func(Certificate) bool
}

// Server is what the side that listens brings to a handshake.
type Server struct {
	Chain []Certificate
	// WantsCertificate makes it turn away a client whose certificate is not from one of Roots.
	WantsCertificate bool
	Roots            []Certificate
	// Allows, if set, has the last word on a client's certificate.
	Allows func(Certificate) bool
}

// Problem is a reason why a handshake fails.
type Problem int

// The problems.
const (
	// PlainClient is a client that speaks no TLS to a server that does, and PlainServer the reverse.
	PlainClient Problem = iota + 1
	PlainServer
	NoCertificate
	UnknownAuthority
	Expired
	WrongName
	WrongUsage
	// ServerFault is a server that cannot read its own certificate.
	ServerFault
)

// Failure is a handshake that failed.
type Failure struct {
	Problem Problem
	// ByServer is true if the server turned the client away, and false if the client gave up.
	ByServer bool
	// Certificate is the one at fault, if any.
	Certificate Certificate
	// text is what Go says on the side that found the problem.
	text string
}

func (f *Failure) Error() string { return f.text }

// Reject is the failure of a server that turns a client away for a reason of its own.
func Reject(problem Problem, text string) error {
	return &Failure{Problem: problem, ByServer: true, text: text}
}

// ServerError is what a server written in Go logs of the failure.
func (f *Failure) ServerError() string {
	if f.ByServer {
		return f.text
	}
	return "remote error: tls: bad certificate"
}

// Handshake connects a client to a server at a host. A side that speaks no TLS is nil. It returns the
// common name of the client's certificate, if the server has verified one. An error is a *Failure.
func Handshake(client *Client, server *Server, host string, now time.Time) (commonName string, err error) {
	const (
		notTLS     = "tls: first record does not look like a TLS handshake"
		notAllowed = "client certificate authentication failed" // etcd says so on either side.
	)
	switch {
	case client == nil && server == nil:
		return "", nil
	case client == nil:
		return "", &Failure{Problem: PlainClient, ByServer: true, text: notTLS}
	case server == nil:
		return "", &Failure{Problem: PlainServer, text: notTLS}
	}
	if !client.SkipVerify {
		if failure := Verify(server.Chain, client.Roots, ServerAuth, host, now); failure != nil {
			return "", failure
		}
	}
	if client.Allows != nil && (client.SkipVerify || !client.Allows(server.Chain[0])) {
		return "", &Failure{Problem: WrongName, Certificate: server.Chain[0], text: notAllowed}
	}
	if !server.WantsCertificate {
		return "", nil
	}
	if len(client.Chain) == 0 {
		return "", &Failure{Problem: NoCertificate, ByServer: true, text: "tls: client didn't provide a certificate"}
	}
	if failure := Verify(client.Chain, server.Roots, ClientAuth, "", now); failure != nil {
		failure.ByServer = true
		return "", failure
	}
	if server.Allows != nil && !server.Allows(client.Chain[0]) {
		return "", &Failure{Problem: WrongName, ByServer: true, Certificate: client.Chain[0], text: notAllowed}
	}
	return client.Chain[0].Subject, nil
}

// Verify checks a chain in the order that Go does. An empty usage or host is not checked.
func Verify(chain, roots []Certificate, usage Usage, host string, now time.Time) *Failure {
	leaf := chain[0]
	if failure := leaf.checkDates(now); failure != nil {
		return failure
	}
	if host != "" && !leaf.ValidFor(host) {
		return leaf.fail(WrongName, leaf.ExplainWrongName(host))
	}
	path, failure := FindPath(chain, roots, now)
	if failure != nil {
		return failure
	}
	for _, c := range path {
		if failure := c.checkDates(now); failure != nil {
			return failure
		}
	}
	if usage != "" && slices.ContainsFunc(path, func(c Certificate) bool { return !c.UsableFor(usage) }) {
		return leaf.fail(WrongUsage, "certificate specifies an incompatible key usage")
	}
	return nil
}

// UsableFor reports whether the certificate's extended key usage allows a use.
func (c Certificate) UsableFor(usage Usage) bool {
	return len(c.Usages) == 0 || slices.Contains(c.Usages, string(usage)) ||
		slices.Contains(c.Usages, "anyExtendedKeyUsage")
}

func (c Certificate) fail(problem Problem, text string) *Failure {
	return &Failure{Problem: problem, Certificate: c, text: "tls: failed to verify certificate: x509: " + text}
}

func (c Certificate) checkDates(now time.Time) *Failure {
	const format = "certificate has expired or is not yet valid: current time %s is %s %s"
	switch today := now.Format(time.RFC3339); {
	case now.Before(c.NotBefore):
		return c.fail(Expired, fmt.Sprintf(format, today, "before", c.NotBefore.Format(time.RFC3339)))
	case now.After(c.NotAfter):
		return c.fail(Expired, fmt.Sprintf(format, today, "after", c.NotAfter.Format(time.RFC3339)))
	default:
		return nil
	}
}

// FindPath follows a chain from its leaf to one of the roots, and returns as much of the way as it has found.
// Among issuers it prefers one that is valid now, and otherwise it leaves the dates to its caller.
func FindPath(chain, roots []Certificate, now time.Time) (path []Certificate, failure *Failure) {
	at, candidates := chain[0], slices.Concat(roots, chain[1:])
	for range maxChain {
		path = append(path, at)
		isAt := func(root Certificate) bool { return root.Key == at.Key && root.Serial == at.Serial }
		if slices.ContainsFunc(roots, isAt) {
			return path, nil
		}
		issuer, doubt := findIssuer(at, candidates, now)
		if issuer == nil || at.IsSelfSigned() && isAt(*issuer) {
			return path, chain[0].fail(UnknownAuthority, "certificate signed by unknown authority"+doubt)
		}
		at = *issuer
	}
	return path, chain[0].fail(UnknownAuthority, "certificate signed by unknown authority")
}

// findIssuer returns the candidate that signed a certificate. If none did but one has the name, it returns
// Go's remark on that one.
func findIssuer(of Certificate, candidates []Certificate, now time.Time) (issuer *Certificate, doubt string) {
	for i, c := range candidates {
		if !c.isNamedBy(of) {
			continue
		}
		cause := c.whyNotIssuer(of)
		switch {
		case cause != "" && doubt == "":
			const format = " (possibly because of %q while trying to verify candidate authority certificate %q)"
			doubt = fmt.Sprintf(format, cause, c.Subject)
		case cause == "" && (issuer == nil || issuer.checkDates(now) != nil):
			issuer = &candidates[i]
		}
	}
	return issuer, doubt
}

func (c Certificate) whyNotIssuer(of Certificate) string {
	if !c.Authority || len(c.KeyUsages) > 0 && !slices.Contains(c.KeyUsages, "keyCertSign") {
		return "x509: invalid signature: parent certificate cannot sign this kind of certificate"
	}
	switch algorithm, _ := c.Key.Kind(); {
	case c.Key == of.IssuerKey:
		return ""
	case algorithm == "ec":
		return "x509: ECDSA verification failure"
	case algorithm == "ed25519":
		return "x509: Ed25519 verification failure"
	default:
		return "crypto/rsa: verification error"
	}
}

// ValidFor reports whether a host is among the certificate's names. A wildcard stands for one label.
func (c Certificate) ValidFor(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return slices.Contains(c.Names, address.String())
	}
	_, domain, _ := strings.Cut(host, ".")
	return slices.ContainsFunc(c.Names, func(name string) bool {
		return strings.EqualFold(name, host) || strings.EqualFold(name, "*."+domain)
	})
}

// ExplainWrongName is what Go says of a host that the certificate is not valid for.
func (c Certificate) ExplainWrongName(host string) string {
	alike, addresses := c.SplitNames()
	if isIP(host) {
		alike = addresses
	}
	switch {
	case len(alike) > 0:
		return "certificate is valid for " + strings.ReplaceAll(strings.Join(alike, ", "), "DNS:", "") + ", not " + host
	case isIP(host):
		return "cannot validate certificate for " + host + " because it doesn't contain any IP SANs"
	case len(c.Names) == 0 && strings.EqualFold(c.Subject, host):
		return "certificate relies on legacy Common Name field, use SANs instead"
	default:
		return "certificate is not valid for any names, but wanted to match " + host
	}
}

func isIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}
