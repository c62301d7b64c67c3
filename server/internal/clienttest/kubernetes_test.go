//go:build unix

package clienttest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"raftarium/server/internal/realtest"
)

const configMaps = "/api/v1/namespaces/default/configmaps"

// apiServer is a real kube-apiserver that keeps its objects in a run.
type apiServer struct {
	t                      *testing.T
	address, folder, token string
}

func startAPIServer(t *testing.T, r *run) *apiServer {
	s := &apiServer{t, realtest.FreeAddress(t), t.TempDir(), rand.Text()}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	encoded, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	must(t, os.WriteFile(s.file("accounts.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}), 0o600))
	must(t, os.WriteFile(s.file("tokens.csv"), []byte(s.token+",tester,1,system:masters\n"), 0o600))
	log, err := os.Create(s.file("log"))
	must(t, err)
	defer log.Close()

	_, port, _ := net.SplitHostPort(s.address)
	process := exec.Command(realtest.Program(t, "kube-apiserver"), //nolint:gosec // The program is one of our tools.
		fmt.Sprintf("--etcd-servers=http://%s,http://%s,http://%s", r.addresses["m1"], r.addresses["m2"], r.addresses["m3"]),
		"--bind-address=127.0.0.1", "--secure-port="+port, "--cert-dir=.", "--token-auth-file=tokens.csv",
		// It advertises a loopback address only if it publishes no endpoints.
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-issuer=https://"+s.address, "--service-account-key-file=accounts.key",
		"--service-account-signing-key-file=accounts.key", "--authorization-mode=RBAC",
	)
	process.Dir, process.Env, process.Stdout, process.Stderr = s.folder, []string{}, log, log
	must(t, process.Start())
	t.Cleanup(func() {
		_, _ = process.Process.Kill(), process.Wait()
		if text, _ := os.ReadFile(s.file("log")); t.Failed() {
			t.Logf("its log ends:\n%s", text[max(0, len(text)-4000):])
		}
	})
	return s
}

func (s *apiServer) file(name string) string { return filepath.Join(s.folder, name) }

// open trusts only the certificate that this server has made for itself.
func (s *apiServer) open(method, path, body string) (*http.Response, error) {
	certificate, err := os.ReadFile(s.file("apiserver.crt"))
	if err != nil {
		return nil, err
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	trust.RootCAs.AppendCertsFromPEM(certificate)
	request, err := http.NewRequestWithContext(patient(s.t), method, "https://"+s.address+path, strings.NewReader(body))
	must(s.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}}
	return (&http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}).Do(request)
}

// await repeats a request until it gets one of some statuses, and returns the body.
func (s *apiServer) await(method, path, body string, statuses ...int) (text []byte) {
	s.t.Helper()
	realtest.Eventually(s.t, func() error {
		response, err := s.open(method, path, body)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		text, err = io.ReadAll(response.Body)
		if !slices.Contains(statuses, response.StatusCode) {
			return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
		}
		return err
	})
	return text
}

// create takes a conflict to mean that an earlier try, whose answer was lost, has succeeded.
func (s *apiServer) create(name string) {
	s.t.Helper()
	s.await("POST", configMaps, fmt.Sprintf(`{"metadata":{"name":%q}}`, name), http.StatusCreated, http.StatusConflict)
}

type object struct{ Metadata struct{ Name string } }

// This runs alone, since the other tests would starve the server's start, and could take the port picked for it.
func TestKubernetesKeepsItsObjectsAndAWatchThroughACrashOfTheLeader(t *testing.T) {
	r := up(t, "sim cluster etcd")
	s := startAPIServer(t, r)
	s.await("GET", "/readyz", "", http.StatusOK)
	watch, err := s.open("GET", configMaps+"?watch=true", "")
	must(t, err)
	defer watch.Body.Close()
	events := json.NewDecoder(watch.Body)

	var created []string
	createAndSee := func(name string) {
		s.create(name)
		created = append(created, name)
		var event struct {
			Type   string
			Object object
		}
		must(t, events.Decode(&event))
		if event.Type != "ADDED" || event.Object.Metadata.Name != name {
			t.Fatalf("after %s was created, the watch gave %+v", name, event)
		}
	}
	createAndSee("first")
	// The watch on etcd may be at any member, so more than one leader is crashed.
	for round := range 3 {
		leader := r.exec("sim leader")
		r.exec("sim crash " + leader)
		createAndSee(fmt.Sprint("second-", round))
		r.exec("sim start " + leader + "; until etcdctl --endpoints=127.0.0.1:2379 endpoint health --cluster; do sleep 0.2; done")
	}

	s.await("GET", "/readyz", "", http.StatusOK)
	var list struct{ Items []object }
	must(t, json.Unmarshal(s.await("GET", configMaps, "", http.StatusOK), &list))
	var listed []string
	for _, item := range list.Items {
		listed = append(listed, item.Metadata.Name)
	}
	stored := strings.Fields(r.exec("etcdctl get /registry/configmaps/default/ --prefix --keys-only | cut -d/ -f5"))
	if !slices.Equal(listed, created) || !slices.Equal(stored, created) {
		t.Errorf("it created %v, but lists %v, and etcd has %v", created, listed, stored)
	}
}
