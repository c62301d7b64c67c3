package certs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
)

// node is what kubeadm knows of the machine that it makes certificates for.
type node struct {
	name, folder string
	// hosts go into both the server's certificate and the peer's. Each may have more of its own.
	hosts, serverHosts, peerHosts []string
	life, authorityLife           time.Duration
}

func (n node) hostsOf(role pki.KubeadmRole) []string {
	if role == pki.KubeadmPeer {
		return slices.Concat(n.hosts, n.peerHosts)
	}
	return slices.Concat(n.hosts, n.serverHosts)
}

// kubeadmFile is what bears on etcd's certificates in an InitConfiguration and a ClusterConfiguration.
type kubeadmFile struct {
	NodeRegistration struct{ Name string }
	LocalAPIEndpoint struct{ AdvertiseAddress string }
	Etcd             struct {
		Local    struct{ ServerCertSANs, PeerCertSANs []string }
		External *struct{}
	}
	CertificatesDir                                        string
	CertificateValidityPeriod, CACertificateValidityPeriod string
}

var (
	documentSeparator = regexp.MustCompile(`(?m)^---\s*$`)
	hostPattern       = regexp.MustCompile(`^[\w*.:-]+$`)
)

// configure takes the node from a file, if one is named, and the rest from the machine.
func (k *kubeadm) configure(name, folder string) (err error) {
	var file kubeadmFile
	if name != "" {
		if file, err = k.readConfig(name); err != nil {
			return err
		}
	}
	k.folder = path.Clean(cmp.Or(folder, file.CertificatesDir, pki.KubeadmFolder))
	k.name = cmp.Or(file.NodeRegistration.Name, k.Machine().Hostname())
	k.hosts = k.Machine().Hosts()
	if address := file.LocalAPIEndpoint.AdvertiseAddress; address != "" {
		k.hosts = []string{address}
	}
	if !machine.IsIP(k.name) {
		k.hosts = append(k.hosts, k.name)
	}
	k.serverHosts, k.peerHosts = file.Etcd.Local.ServerCertSANs, file.Etcd.Local.PeerCertSANs
	for _, host := range slices.Concat(k.hosts, k.serverHosts, k.peerHosts) {
		if !hostPattern.MatchString(host) {
			const format = "altname '%s' is not a valid IP address, DNS label or a DNS label with subdomain wildcards"
			return fmt.Errorf(format, host)
		}
	}
	if k.life, err = time.ParseDuration(cmp.Or(file.CertificateValidityPeriod, pki.KubeadmLife.String())); err != nil {
		return err
	}
	k.authorityLife, err = time.ParseDuration(cmp.Or(file.CACertificateValidityPeriod, pki.KubeadmAuthorityLife.String()))
	return err
}

func (k *kubeadm) readConfig(name string) (file kubeadmFile, err error) {
	text, err := k.read(name)
	if err != nil {
		return file, wrap(err, "unable to read config from %q ", name)
	}
	k.Spend(200 * len(text))
	for _, document := range documentSeparator.Split(text, -1) {
		if strings.TrimSpace(document) == "" {
			continue
		}
		converted, err := yaml.YAMLToJSON([]byte(document))
		if err == nil {
			err = json.Unmarshal(converted, &file)
		}
		if err != nil {
			return file, wrap(err, "could not interpret %s", name)
		}
	}
	if file.Etcd.External != nil {
		return file, refusal.Errorf("%s: etcd.external is not modelled", name)
	}
	return file, nil
}
