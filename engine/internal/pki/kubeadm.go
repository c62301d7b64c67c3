package pki

// These are where kubeadm keeps certificates, what keys it gives them, and how long they last.
const (
	KubeadmFolder        = "/etc/kubernetes/pki"
	KubeadmKeyKind       = "rsa:2048"
	KubeadmLife          = Year
	KubeadmAuthorityLife = 10 * Year
)

// KubeadmRole is one of the certificates that kubeadm makes for etcd.
type KubeadmRole struct {
	// Name is its word on kubeadm's command line, and Description is what kubeadm calls it in a sentence.
	Name, Description string
	// Stem is its files' path below kubeadm's folder, without ".crt" or ".key".
	Stem string
	// subject is empty if the certificate is named after its machine.
	subject string
}

// The roles.
var (
	KubeadmAuthority = KubeadmRole{"etcd-ca", "self-signed CA to provision identities for etcd", "etcd/ca", "etcd-ca"}
	KubeadmServer    = KubeadmRole{"etcd-server", "certificate for serving etcd", "etcd/server", ""}
	KubeadmPeer      = KubeadmRole{
		"etcd-peer", "certificate for etcd nodes to communicate with each other", "etcd/peer", "",
	}

	// KubeadmLeaves are the roles that the authority signs for, by name.
	KubeadmLeaves = []KubeadmRole{
		{
			"apiserver-etcd-client", "certificate the apiserver uses to access etcd",
			"apiserver-etcd-client", "kube-apiserver-etcd-client",
		},
		{
			"etcd-healthcheck-client", "certificate for liveness probes to healthcheck etcd",
			"etcd/healthcheck-client", "kube-etcd-healthcheck-client",
		},
		KubeadmPeer, KubeadmServer,
	}
)

// Files returns the paths of the role's certificate and key, below a folder such as KubeadmFolder.
func (r KubeadmRole) Files(folder string) (certificate, key string) {
	return folder + "/" + r.Stem + ".crt", folder + "/" + r.Stem + ".key"
}

// Template is what kubeadm asks for in this role, on a node that has a name and is reached at some hosts.
func (r KubeadmRole) Template(node string, hosts []string) Certificate {
	c := Certificate{Subject: r.subject, Usages: []string{string(ClientAuth)}}
	switch {
	case r == KubeadmAuthority:
		c = Certificate{Subject: r.subject, Authority: true, Names: []string{r.subject}}
	case r.subject == "":
		c = Certificate{Subject: node, Usages: []string{string(ServerAuth), string(ClientAuth)}}
		seen := map[string]bool{}
		for _, names := range [][]string{hosts, {"localhost", "127.0.0.1", "::1"}} {
			for _, name := range names {
				if !seen[name] {
					c.Names = append(c.Names, name)
				}
				seen[name] = true
			}
		}
	}
	c.SubjectName = "CN = " + c.Subject
	return c
}
