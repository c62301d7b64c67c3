package certs

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
)

var purposes = map[string]pki.Usage{"": "", "any": "", "sslserver": pki.ServerAuth, "sslclient": pki.ClientAuth}

// verify checks the first certificate in each file.
func (o *openssl) verify() error {
	if _, isKnown := purposes[o.value("purpose")]; !isKnown {
		return refusal.Errorf("-purpose %s is not modelled; use sslserver or sslclient", o.value("purpose"))
	}
	roots, err := o.loadBundles(o.all("CAfile", "trusted"))
	if err != nil {
		return err
	}
	intermediates, err := o.loadBundles(o.all("untrusted"))
	if err != nil {
		return err
	}
	names := o.operands
	if len(names) == 0 {
		names = []string{""}
	}
	o.status = 2
	var outcome error
	for _, name := range names {
		all, err := o.loadCertificates(name, "certificate file")
		if err == nil {
			o.Spend(shell.ItemSteps * 10 * (len(roots) + len(intermediates)))
			err = o.verifyChain(slices.Concat(all[:1], intermediates), roots, choose(name == "", "stdin", name))
		}
		if refusal.Is(err) {
			return err
		} else if err != nil {
			o.Errorf("%v\n", err)
			outcome = errReported
		}
	}
	return outcome
}

func (o *openssl) loadBundles(names []string) (all []pki.Certificate, err error) {
	for _, name := range names {
		some, err := o.loadCertificates(name, "")
		if refusal.Is(err) {
			return nil, err
		} else if err != nil {
			return nil, errors.New("Error loading file " + name)
		}
		all = append(all, some...)
	}
	return all, nil
}

func (o *openssl) verifyChain(chain, roots []pki.Certificate, name string) (err error) {
	now := today(o.Process)
	path, failure := o.findPath(chain, roots, now)
	fault := func(depth, code int, text string) {
		o.Errorf("%s\nerror %d at %d depth lookup: %s\n", path[depth].SubjectName, code, depth, text)
		err = fmt.Errorf("error %s: verification failed", name)
	}
	switch top := len(path) - 1; {
	case failure != nil && path[top].IsSelfSigned() && top == 0:
		fault(top, 18, "self-signed certificate")
	case failure != nil && path[top].IsSelfSigned():
		fault(top, 19, "self-signed certificate in certificate chain")
	case failure != nil || top == 0 && !path[top].IsSelfSigned() && !o.has("partial_chain"):
		fault(top, 20, "unable to get local issuer certificate")
		return err
	case !path[top].IsSelfSigned() && !o.has("partial_chain"):
		fault(top, 2, "unable to get issuer certificate")
		return err
	}
	if usage := purposes[o.value("purpose")]; usage != "" && !path[0].UsableFor(usage) {
		fault(0, 26, "unsuitable certificate purpose")
	}
	if host := o.value("verify_hostname"); host != "" && !matchesHost(path[0], host) {
		fault(0, 62, "hostname mismatch")
	} else if address := o.value("verify_ip"); address != "" && !path[0].ValidFor(address) {
		fault(0, 64, "IP address mismatch")
	}
	for depth, c := range slices.Backward(path) {
		if now.Before(c.NotBefore) {
			fault(depth, 9, "certificate is not yet valid")
		} else if now.After(c.NotAfter) {
			fault(depth, 10, "certificate has expired")
		}
	}
	if err == nil {
		o.Printf("%s: OK\n", name)
	}
	return err
}

// findPath goes on past a trusted certificate to a root that signed itself, as OpenSSL does and Go does not.
func (o *openssl) findPath(chain, roots []pki.Certificate, now time.Time) ([]pki.Certificate, *pki.Failure) {
	selfSigned := slices.DeleteFunc(slices.Clone(roots), func(c pki.Certificate) bool { return !c.IsSelfSigned() })
	if path, failure := pki.FindPath(slices.Concat(chain, roots), selfSigned, now); failure == nil {
		return path, nil
	}
	return pki.FindPath(chain, roots, now)
}

// matchesHost is OpenSSL's check, which unlike Go's falls back on the common name.
func matchesHost(c pki.Certificate, host string) bool {
	if hosts, _ := c.SplitNames(); len(hosts) == 0 && !machine.IsIP(host) {
		c.Names = []string{c.Subject}
	}
	return c.ValidFor(host)
}
