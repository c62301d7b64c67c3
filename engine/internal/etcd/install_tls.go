package etcd

import (
	"cmp"
	"errors"
	"path"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
)

// TLSLayout is the TLS of a new cluster.
type TLSLayout struct {
	// WantsCertificate has the members turn away a client that has none.
	WantsCertificate bool
	// Client names more files that a client expects. Those that are missing are written.
	Client client.TLSFiles
}

// clientVariables are those with which etcdctl gets in. A nil layout needs none.
func (l *TLSLayout) clientVariables() []string {
	if l == nil {
		return nil
	}
	caFile, _ := pki.KubeadmAuthority.Files(pki.KubeadmFolder)
	variables := []string{"ETCDCTL_CACERT=" + caFile}
	if l.WantsCertificate {
		certFile, keyFile := pki.KubeadmServer.Files(pki.KubeadmFolder)
		variables = append(variables, "ETCDCTL_CERT="+certFile, "ETCDCTL_KEY="+keyFile)
	}
	return variables
}

// installTLS writes the member's certificates where kubeadm does, and has the options name them.
func (s *seat) installTLS(options *Options) error {
	fleet := s.cluster.fleet
	layout := cmp.Or(s.cluster.tls, &TLSLayout{})
	hosts := append(s.machine.Hosts(), options.AdvertiseClient[0].Host)
	authority := fleet.provideAuthority(layout.Client)
	caFile, caKeyFile := pki.KubeadmAuthority.Files(pki.KubeadmFolder)
	var err error
	// The operator needs the clients' files too, if that is another machine.
	for _, m := range []*machine.Machine{s.machine, s.machine.Network.Local} {
		w := certificateWriter{fleet: fleet, authority: authority, disk: m.Disk.In("/")}
		w.write(caFile, caKeyFile, authority)
		for _, role := range pki.KubeadmLeaves {
			certFile, keyFile := role.Files(pki.KubeadmFolder)
			w.issue(certFile, keyFile, role.Template(s.listedAs, hosts))
		}
		if named := layout.Client; named.Given() {
			w.disk = m.Disk.In(named.Disk.Directory())
			w.write(named.CA, "", authority)
			w.issue(named.Certificate, named.Key, pki.KubeadmServer.Template(s.listedAs, hosts))
		}
		err = errors.Join(err, w.err)
	}
	options.PeerTLS = config.TLS{TrustedCAFile: caFile, CertAuth: true}
	options.PeerTLS.CertFile, options.PeerTLS.KeyFile = pki.KubeadmPeer.Files(pki.KubeadmFolder)
	if s.cluster.tls != nil {
		options.ClientTLS.CertFile, options.ClientTLS.KeyFile = pki.KubeadmServer.Files(pki.KubeadmFolder)
	}
	if layout.WantsCertificate {
		options.ClientTLS.TrustedCAFile, options.ClientTLS.CertAuth = caFile, true
	}
	// kubeadm probes a member at a plain port beside its others.
	if peer := options.ListenPeer[0]; s.cluster.tls != nil && peer.Port == "2380" && s.machine.HasOwnLoopback() {
		options.ListenMetrics = client.URLs{{Address: machine.Address{Host: "127.0.0.1", Port: "2381"}}}
	}
	return err
}

// provideAuthority returns the run's authority. It is the one that the first client trusts, if that exists.
func (f *Fleet) provideAuthority(first client.TLSFiles) pki.Certificate {
	if f.authority == nil && first.CA != "" {
		if trusted, _ := pki.LoadCertificates(first.Disk, first.CA); len(trusted) > 0 {
			f.authority = &trusted[0]
		}
	}
	if f.authority == nil {
		root := pki.KubeadmAuthority.Template("", nil)
		root = root.Fresh(pki.KubeadmKeyKind, f.date(), pki.KubeadmAuthorityLife, f.keyRandom())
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
	c = c.Fresh(pki.KubeadmKeyKind, w.fleet.date(), pki.KubeadmLife, w.fleet.keyRandom())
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
