package certs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
)

const kubeadmUsage = `Only etcd's certificates are modelled:

  kubeadm certs check-expiration
  kubeadm certs renew NAME|all
  kubeadm init phase certs etcd-ca|NAME

NAME is etcd-server, etcd-peer, etcd-healthcheck-client or apiserver-etcd-client.
The flags are --cert-dir and --config.
`

// kubeadm is one run of the program.
type kubeadm struct {
	*shell.Process
	node
}

func runKubeadm(p *shell.Process) int {
	flags := pflag.NewFlagSet("kubeadm", pflag.ContinueOnError)
	folder := flags.String("cert-dir", "", "")
	configFile := flags.String("config", "", "")
	help := flags.BoolP("help", "h", false, "")
	flags.String("kubeconfig", "", "")
	flags.String("kubernetes-version", "", "")
	flags.IntP("v", "v", 0, "")
	if !p.ParseFlags(flags, p.Args[1:]) {
		return 1
	}
	if *help || flags.NArg() == 0 || flags.Arg(0) == "help" {
		p.Printf("%s", kubeadmUsage)
		return 0
	}
	k := &kubeadm{Process: p}
	err := k.configure(*configFile, *folder)
	if err == nil {
		err = k.run(flags.Args())
	}
	if refusal.Is(err) {
		return p.Refuse(1, "%v", err)
	} else if err != nil {
		p.Errorf("%v\nTo see the stack trace of this error execute with --v=5 or higher\n", err)
		return 1
	}
	return 0
}

func (k *kubeadm) run(words []string) error {
	// Before Kubernetes 1.20, `certs` was under `alpha`.
	command := strings.TrimPrefix(strings.Join(words, " "), "alpha ")
	switch command {
	case "certs check-expiration":
		return k.checkExpiration()
	case "certs renew all":
		return k.renewAll()
	}
	for _, role := range append([]pki.KubeadmRole{pki.KubeadmAuthority}, pki.KubeadmLeaves...) {
		if command == "certs renew "+role.Name && role != pki.KubeadmAuthority {
			return k.renew(role)
		}
		if command == "init phase certs "+role.Name {
			return wrap(k.initialize(role), "error execution phase certs/%s", role.Name)
		}
	}
	return refusal.Errorf("%q is not modelled; only etcd's certificates are, as `kubeadm --help` lists", command)
}

// wrap puts a text before an error, if there is one.
func wrap(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}

func (k *kubeadm) exists(role pki.KubeadmRole) (hasCertificate, hasKey bool) {
	certFile, keyFile := role.Files(k.folder)
	return k.Files.Exists(certFile), k.Files.Exists(keyFile)
}

func (k *kubeadm) read(name string) (string, error) {
	text, err := pki.Read(k.Files, name)
	k.Spend(shell.ItemSteps + 10*len(text))
	return text, err
}

func (k *kubeadm) loadCertificate(role pki.KubeadmRole) (pki.Certificate, error) {
	name, _ := role.Files(k.folder)
	text, err := k.read(name)
	if err == nil {
		if all := pki.ParseCertificates(text); len(all) > 0 {
			return all[0], nil
		}
		err = fmt.Errorf("error reading %s: data does not contain any valid RSA or ECDSA certificates", name)
	}
	return pki.Certificate{}, wrap(err, "couldn't load the certificate file %s", name)
}

func (k *kubeadm) loadKey(role pki.KubeadmRole) (pki.Key, error) {
	_, name := role.Files(k.folder)
	text, err := k.read(name)
	if err == nil {
		if key, found := pki.ParseKey(text); found {
			return key, nil
		}
		err = fmt.Errorf("error reading private key file %s: data does not contain a valid RSA or ECDSA private key", name)
	}
	return "", wrap(err, "couldn't load the private key file %s", name)
}

// loadAuthority returns the authority, if this machine has what it takes to sign as it.
func (k *kubeadm) loadAuthority() (authority pki.Certificate, err error) {
	role := pki.KubeadmAuthority
	if hasCertificate, hasKey := k.exists(role); !hasCertificate && !hasKey {
		return authority, fmt.Errorf("couldn't load %s certificate authority from %s", role.Stem, k.folder)
	}
	if authority, err = k.loadCertificate(role); err != nil {
		return authority, wrap(err, "failure loading %s certificate authority: failed to load certificate", role.Stem)
	}
	key, err := k.loadKey(role)
	switch {
	case err != nil:
		return authority, wrap(err, "failure loading %s certificate authority: failed to load key", role.Stem)
	case !authority.Authority:
		return authority, fmt.Errorf("%s certificate is not a certificate authority", role.Stem)
	case key != authority.Key:
		return authority, errors.New("x509: provided PrivateKey doesn't match parent's PublicKey")
	default:
		return authority, nil
	}
}

func (k *kubeadm) write(role pki.KubeadmRole, c pki.Certificate) error {
	certFile, keyFile := role.Files(k.folder)
	err := k.Files.WriteAll(keyFile, c.Key.Encode())
	if err == nil {
		err = k.Files.WriteAll(certFile, c.Encode())
	}
	return wrap(err, "failure while saving %s certificate and key", role.Stem)
}

// isExternal reports whether the authority's key is kept somewhere else.
func (k *kubeadm) isExternal() bool {
	hasCertificate, hasKey := k.exists(pki.KubeadmAuthority)
	return hasCertificate && !hasKey
}

func (k *kubeadm) checkExpiration() error {
	table := tabwriter.NewWriter(k.Out, 10, 4, 3, ' ', 0)
	external := fmt.Sprintf("%-8s", choose(k.isExternal(), "yes", "no"))
	addRow := func(role pki.KubeadmRole, last ...string) error {
		if hasCertificate, _ := k.exists(role); !hasCertificate {
			fmt.Fprintf(table, "!MISSING! %s%s\n", role.Name, strings.Repeat("\t", 2+len(last)))
			return nil
		}
		c, err := k.loadCertificate(role)
		left := residualTime(c.NotAfter.Sub(today(k.Process)))
		cells := []string{role.Name, c.NotAfter.Format("Jan 02, 2006 15:04 MST"), left}
		fmt.Fprintln(table, strings.Join(append(cells, last...), "\t"))
		return err
	}
	fmt.Fprintln(table, "CERTIFICATE\tEXPIRES\tRESIDUAL TIME\tCERTIFICATE AUTHORITY\tEXTERNALLY MANAGED")
	for _, role := range pki.KubeadmLeaves {
		if err := addRow(role, pki.KubeadmAuthority.Name, external); err != nil {
			return err
		}
	}
	fmt.Fprintln(table, "\nCERTIFICATE AUTHORITY\tEXPIRES\tRESIDUAL TIME\tEXTERNALLY MANAGED")
	if err := addRow(pki.KubeadmAuthority, external); err != nil {
		return err
	}
	_ = table.Flush() // A program takes no notice of a closed pipe.
	return nil
}

// residualTime rounds down to one unit. A command takes no time here, and a real one takes some, so a
// certificate that has just been renewed has 364d.
func residualTime(left time.Duration) string {
	if left < -time.Second {
		return "<invalid>"
	}
	left = max(left-time.Nanosecond, 0)
	for i, unit := range []time.Duration{pki.Year, pki.Day, time.Hour, time.Minute} {
		if left >= unit {
			return fmt.Sprintf("%d%c", left/unit, "ydhm"[i])
		}
	}
	return fmt.Sprintf("%ds", left/time.Second)
}

func (k *kubeadm) renewAll() error {
	for _, role := range pki.KubeadmLeaves {
		if err := k.renew(role); err != nil {
			return err
		}
	}
	k.Printf("\nDone renewing certificates. You must restart the kube-apiserver, kube-controller-manager, " +
		"kube-scheduler and etcd, so that they can use the new certificates.\n")
	return nil
}

// renew replaces a certificate and its key. The names are those of the old one, whatever the machine's are now.
func (k *kubeadm) renew(role pki.KubeadmRole) error {
	if hasCertificate, _ := k.exists(role); !hasCertificate {
		k.Printf("MISSING! %s\n", role.Description)
		return nil
	}
	if k.isExternal() {
		k.Printf("Detected external %s, %s can't be renewed\n", pki.KubeadmAuthority.Stem, role.Description)
		return nil
	}
	old, err := k.loadCertificate(role)
	if err != nil {
		return err
	}
	authority, err := k.loadAuthority()
	if err != nil {
		return err
	}
	old.Authority = false
	renewed := authority.Issue(old.Fresh(pki.KubeadmKeyKind, today(k.Process), k.life, k.Random))
	if err := k.write(role, renewed); err != nil {
		return err
	}
	k.Printf("%s renewed\n", role.Description)
	return nil
}

// initialize makes a certificate and its key, unless they are there.
func (k *kubeadm) initialize(role pki.KubeadmRole) error {
	if hasCertificate, hasKey := k.exists(role); hasCertificate || hasKey {
		return k.checkExisting(role)
	}
	c := role.Template(k.name, k.hostsOf(role))
	if role == pki.KubeadmAuthority {
		c = c.Fresh(pki.KubeadmKeyKind, today(k.Process), k.authorityLife, k.Random)
		c = c.Issue(c)
	} else {
		authority, err := k.loadAuthority()
		if err != nil {
			return wrap(err, "couldn't load CA certificate %s", pki.KubeadmAuthority.Name)
		}
		hosts, addresses := c.SplitNames()
		c.Names = append(slices.Sorted(slices.Values(hosts)), addresses...)
		c = authority.Issue(c.Fresh(pki.KubeadmKeyKind, today(k.Process), k.life, k.Random))
	}
	k.Printf("[certs] Generating %q certificate and key\n", role.Stem)
	if err := k.write(role, c); err != nil {
		return err
	}
	if hosts, addresses := c.SplitNames(); slices.Contains(c.Usages, string(pki.ServerAuth)) {
		k.Printf("[certs] %s serving cert is signed for DNS names %v and IPs %v\n", role.Stem, hosts, addresses)
	}
	return nil
}

func (k *kubeadm) checkExisting(role pki.KubeadmRole) error {
	c, err := k.loadCertificate(role)
	if err != nil {
		return wrap(err, "failure loading %s certificate", role.Stem)
	}
	_, err = k.loadKey(role)
	if role == pki.KubeadmAuthority {
		k.Printf("[certs] Using existing %s %scertificate authority\n", role.Stem, choose(err != nil, "keyless ", ""))
		return nil
	}
	if err != nil {
		return wrap(err, "failure loading %s key", role.Stem)
	}
	authority, err := k.loadCertificate(pki.KubeadmAuthority)
	if err != nil {
		return wrap(err, "couldn't load CA certificate %s", pki.KubeadmAuthority.Name)
	}
	failure := pki.Verify([]pki.Certificate{c}, []pki.Certificate{authority}, "", "", today(k.Process))
	if failure != nil {
		return fmt.Errorf("[certs] certificate %s not signed by CA certificate %s: %s",
			role.Stem, pki.KubeadmAuthority.Stem, strings.TrimPrefix(failure.Error(), "tls: failed to verify certificate: "))
	}
	k.Printf("[certs] Using existing %s certificate and key on disk\n", role.Stem)
	return nil
}
