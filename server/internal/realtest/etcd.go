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
	var founders []string
	for i := range members {
		founders = append(founders, fmt.Sprintf("m%d=http://%s", i+1, FreeAddress(t)))
	}
	var cluster Cluster
	for _, founder := range founders {
		cluster = append(cluster, startMember(t, program, founder, founders, flags))
	}
	for _, server := range cluster {
		server.awaitLog("serving client traffic", "serving insecure client requests") // The second is in 3.4's text.
	}
	return cluster
}

// JoinEtcd runs a member that has been added to a cluster. It and all the members are written NAME=PEER_URL.
func JoinEtcd(t testing.TB, program, member string, all []string) *Server {
	t.Helper()
	server := startMember(t, program, member, all, []string{"--initial-cluster-state", "existing"})
	server.awaitLog("serving client traffic")
	return server
}

func startMember(t testing.TB, program, member string, all, flags []string) *Server {
	t.Helper()
	name, peer, _ := strings.Cut(member, "=")
	url := "http://" + FreeAddress(t)
	if slices.Contains(flags, "--cert-file") {
		url = strings.Replace(url, "http", "https", 1)
	}
	data := filepath.Join(t.TempDir(), "data")
	server := newServer(t, name, url, "now serving peer/client/metrics", append([]string{
		Program(t, program), "--name", name, "--data-dir", data, "--logger", "zap",
		"--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", strings.Join(all, ","),
		"--heartbeat-interval", "50", "--election-timeout", "500", "--unsafe-no-fsync",
	}, flags...))
	server.DataDir = data
	server.start()
	return server
}
