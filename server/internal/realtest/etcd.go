package realtest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// StartEtcd runs members m1, m2 and so on of Etcd37 or Etcd34, and waits until all serve. With
// --cert-file among the flags, clients use TLS.
func StartEtcd(t testing.TB, program string, members int, flags ...string) Cluster {
	t.Helper()
	binary, scheme := Program(t, program), "http://"
	if slices.Contains(flags, "--cert-file") {
		scheme = "https://"
	}
	var founders []string
	for i := range members {
		founders = append(founders, fmt.Sprintf("m%d=http://%s", i+1, FreeAddress(t)))
	}
	var cluster Cluster
	for _, founder := range founders {
		name, peer, _ := strings.Cut(founder, "=")
		url := scheme + FreeAddress(t)
		server := newServer(t, name, url, "now serving peer/client/metrics", append([]string{
			binary, "--name", name, "--data-dir", filepath.Join(t.TempDir(), "data"), "--logger", "zap",
			"--listen-client-urls", url, "--advertise-client-urls", url,
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", strings.Join(founders, ","),
			"--heartbeat-interval", "50", "--election-timeout", "500", "--unsafe-no-fsync",
		}, flags...))
		server.start()
		cluster = append(cluster, server)
	}
	for _, server := range cluster {
		server.awaitLog("serving client traffic")
	}
	return cluster
}
