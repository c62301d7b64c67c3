package etcd

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
)

// These are where kubeadm keeps etcd's certificates, and how many years it gives them.
const (
	kubeadmFolder    = "/etc/kubernetes/pki/etcd/"
	authorityYears   = 10
	certificateYears = 1
)

// TLSLayout is the TLS of a new cluster.
type TLSLayout struct {
	// WantsCertificate has the members turn away a client that has none.
	WantsCertificate bool
	// Client names more files that a client expects. Those that are missing are written.
	Client client.TLSFiles
}

// installTLS writes the member's certificates where kubeadm does, and has the options name them.
func (s *seat) installTLS(options *Options) error {
	fleet := s.cluster.fleet
	layout := cmp.Or(s.cluster.tls, &TLSLayout{})
	names := slices.Concat(s.machine.Hosts(), []string{"localhost", "127.0.0.1", "::1"})
	if host := options.AdvertiseClient[0].Host; !slices.Contains(names, host) {
		names = append(names, host)
	}
	both := []string{string(pki.ServerAuth), string(pki.ClientAuth)}
	own := pki.Certificate{Subject: s.listedAs, Names: names, Usages: both}
	authority := fleet.provideAuthority(layout.Client)
	var err error
	// The operator needs the clients' files too, if that is another machine.
	for _, m := range []*machine.Machine{s.machine, s.machine.Network.Local} {
		w := certificateWriter{fleet: fleet, authority: authority, disk: m.Disk.In(kubeadmFolder)}
		w.write("ca.crt", "ca.key", authority)
		w.issue("server.crt", "server.key", own)
		w.issue("peer.crt", "peer.key", own)
		w.issue("healthcheck-client.crt", "healthcheck-client.key", clientCertificate("kube-etcd-healthcheck-client"))
		w.issue("../apiserver-etcd-client.crt", "../apiserver-etcd-client.key", clientCertificate("kube-apiserver-etcd-client"))
		if named := layout.Client; named.Given() {
			w.disk = m.Disk.In(named.Disk.Directory())
			w.write(named.CA, "", authority)
			w.issue(named.Certificate, named.Key, own)
		}
		err = errors.Join(err, w.err)
	}
	options.PeerTLS = config.TLS{
		CertFile: kubeadmFolder + "peer.crt", KeyFile: kubeadmFolder + "peer.key", TrustedCAFile: kubeadmFolder + "ca.crt", CertAuth: true,
	}
	if s.cluster.tls != nil {
		options.ClientTLS = config.TLS{CertFile: kubeadmFolder + "server.crt", KeyFile: kubeadmFolder + "server.key"}
	}
	if layout.WantsCertificate {
		options.ClientTLS.TrustedCAFile, options.ClientTLS.CertAuth = kubeadmFolder+"ca.crt", true
	}
	// kubeadm probes a member at a plain port beside its others.
	if peer := options.ListenPeer[0]; s.cluster.tls != nil && peer.Port == "2380" && s.machine.HasOwnLoopback() {
		options.ListenMetrics = client.URLs{{Address: machine.Address{Host: "127.0.0.1", Port: "2381"}}}
	}
	return err
}

func clientCertificate(subject string) pki.Certificate {
	return pki.Certificate{Subject: subject, Usages: []string{string(pki.ClientAuth)}}
}

// provideAuthority returns the run's authority. It is the one that the first client trusts, if that exists.
func (f *Fleet) provideAuthority(first client.TLSFiles) pki.Certificate {
	if f.authority == nil && first.CA != "" {
		if trusted, _ := pki.LoadCertificates(first.Disk, first.CA); len(trusted) > 0 {
			f.authority = &trusted[0]
		}
	}
	if f.authority == nil {
		now := f.date().Truncate(time.Second)
		root := pki.Certificate{Subject: "etcd-ca", Key: f.newKey(), Authority: true, NotBefore: now, NotAfter: now.AddDate(authorityYears, 0, 0)}
		f.authority = new(root.Issue(root))
	}
	return *f.authority
}

// certificateWriter writes certificates that are missing, and keeps its first error.
type certificateWriter struct {
	fleet     *Fleet
	authority pki.Certificate
	disk      files.FS
	err       error
}

func (w *certificateWriter) issue(certFile, keyFile string, c pki.Certificate) {
	c.Key = w.fleet.newKey()
	c.NotBefore = w.fleet.date().Truncate(time.Second)
	c.NotAfter = c.NotBefore.AddDate(certificateYears, 0, 0)
	w.write(certFile, keyFile, w.authority.Issue(c))
}

func (w *certificateWriter) write(certFile, keyFile string, c pki.Certificate) {
	if certFile == "" || w.disk.Exists(certFile) || w.err != nil {
		return
	}
	text := c.Encode()
	if path.Clean(certFile) == path.Clean(keyFile) {
		text += c.Key.Encode()
	} else if keyFile != "" {
		w.err = w.disk.WriteAll(keyFile, c.Key.Encode())
	}
	w.err = cmp.Or(w.err, w.disk.WriteAll(certFile, text))
}
