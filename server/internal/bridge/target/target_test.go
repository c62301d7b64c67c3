package target

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"raftarium/server/internal/realtest"
)

// resolve takes flags, and variables as NAME=VALUE.
func resolve(words ...string) (*Targets, error) {
	flags, env := pflag.NewFlagSet("", pflag.ContinueOnError), map[string]string{}
	settings := Declare(flags)
	if err := flags.Parse(words); err != nil {
		return nil, err
	}
	for _, assignment := range flags.Args() {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	return settings.Resolve(func(name string) string { return env[name] })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// expect reads a key at the one target, and checks the words of the outcome.
func expect(t *testing.T, want string, words ...string) {
	t.Helper()
	targets, patience := must(resolve(words...)), time.Minute
	if want != success && !strings.HasPrefix(want, "unauthorised") {
		patience = 200 * time.Millisecond // a client that cannot connect tries for all of it
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var err error
	if len(targets.Consul) > 0 {
		_, _, err = must(targets.DialConsul(targets.Consul[0])).KV().Get("k", nil)
		err = targets.Explain(targets.Consul[0], err)
	} else if client, dialErr := targets.DialEtcd(ctx, targets.Etcd[0]); dialErr != nil {
		err = targets.Explain(targets.Etcd[0], dialErr)
	} else {
		defer client.Close()
		_, err = client.Get(ctx, "k")
		err = targets.Explain(targets.Etcd[0], err)
	}
	if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
		t.Errorf("%v: wanted %q, got %q", words, want, got)
	}
}

const success = "<nil>"

func write(t *testing.T, content []byte) string {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// certificate is its own authority, and serves both ends of a connection on loopback.
func certificate(t *testing.T, name string) (cert, key string) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = name
	signed := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	return write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	serverCert, serverKey := certificate(t, "server")
	cert, key := certificate(t, "client")
	url := realtest.StartEtcd(t, realtest.Etcd37, 1, "--cert-file", serverCert, "--key-file", serverKey, "--client-cert-auth", "--trusted-ca-file", cert)[0].URL
	bare := strings.TrimPrefix(url, "https://")

	expect(t, success, "--etcd", url, "--cacert", serverCert, "--cert", cert, "--key", key)
	expect(t, success, "--etcd", bare, "ETCDCTL_CACERT="+serverCert, "ETCDCTL_CERT="+cert, "ETCDCTL_KEY="+key)
	expect(t, success, "--etcd", url, "--insecure-skip-tls-verify", "--cert", cert, "--key", key)
	expect(t, "TLS: its certificate is signed by an unknown authority; give --cacert", "--etcd", url, "--cert", cert, "--key", key)
	expect(t, "check --cert and --key", "--etcd", url, "--cacert", serverCert)
	expect(t, "expects TLS", "--etcd", bare)
}

func TestPassword(t *testing.T) {
	t.Parallel()
	url := realtest.StartEtcd(t, realtest.Etcd37, 1, "--bcrypt-cost", "4")[0].URL
	admin := must(must(resolve("--etcd", url)).DialEtcd(t.Context(), url))
	defer admin.Close()
	must(admin.UserAdd(t.Context(), "root", "s3cret"))
	must(admin.UserAdd(t.Context(), "guest", "s3cret"))
	must(admin.UserGrantRole(t.Context(), "root", "root"))
	must(admin.AuthEnable(t.Context()))

	expect(t, success, "--etcd", url, "--user", "root:s3cret")
	expect(t, success, "--etcd", url, "--user", "root", "ETCDCTL_PASSWORD=s3cret", "ETCDCTL_USER=guest")
	expect(t, "unauthorised: it wants a user", "--etcd", url)
	expect(t, "unauthorised: the user or the password is wrong", "--etcd", url, "--user", "root", "--password", "s3cret?")
	expect(t, "unauthorised: this user lacks", "--etcd", url, "ETCDCTL_USER=guest:s3cret")
	expect(t, "it does not use TLS", "--etcd", strings.Replace(url, "http", "https", 1))
}

func TestUnreachable(t *testing.T) {
	t.Parallel()
	address := realtest.FreeAddress(t)
	expect(t, "connection refused", "--etcd", address)
	expect(t, "connection refused", "--etcd", address, "--user", "root:s3cret")
	expect(t, "connection refused", "--consul", address)
}

func TestConsulSettings(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	agent := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := r.Header.Get("X-Consul-Token"); token == "" {
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		} else {
			http.Error(w, fmt.Sprintf("%d letters in %s", len(token), token), http.StatusInternalServerError)
		}
	}))
	defer agent.Close()
	ca := "CONSUL_CACERT=" + write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: agent.Certificate().Raw}))
	file := write(t, []byte("s3cret-file\n"))

	expect(t, "unknown authority; give --ca-file", "--consul", agent.URL)
	expect(t, "redirect", "--consul", agent.URL, ca)
	expect(t, "6 letters in [hidden]", "--consul", agent.Listener.Addr().String(), ca, "CONSUL_HTTP_SSL=true", "CONSUL_HTTP_TOKEN=s3cret")
	expect(t, "11 letters in [hidden]", "--consul", agent.URL, ca, "CONSUL_HTTP_TOKEN=s3cret", "CONSUL_HTTP_TOKEN_FILE="+file)
	expect(t, "6 letters in [hidden]", "--consul", agent.URL, "CONSUL_HTTP_SSL_VERIFY=false", "--token=s3cret", "CONSUL_HTTP_TOKEN_FILE="+file)
}

func TestSecretsAreReadByTheirByteOrderMark(t *testing.T) {
	agent := httptest.NewTLSServer(http.NotFoundHandler())
	agent.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: agent.Certificate().Raw})
	for _, marked := range []encoding.Encoding{
		unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		token := write(t, must(marked.NewEncoder().Bytes([]byte("s3cret\r\n"))))
		ca := write(t, must(marked.NewEncoder().Bytes(authority)))
		targets := must(resolve("--consul", agent.URL, "--token-file", token, "--ca-file", ca, "--etcd", agent.URL, "--cacert", ca))
		if targets.token != "s3cret" || targets.consulTLS.RootCAs == nil || !targets.consulTLS.RootCAs.Equal(targets.etcdTLS.RootCAs) {
			t.Errorf("%v: the token is %q, or the authority was not read", marked, targets.token)
		}
	}
	for content, want := range map[string]string{"s\x003\x00": "UTF-16 without a byte-order mark", "s3cr\xe9t": "is not UTF-8"} {
		_, err := resolve("--consul", agent.URL, "--token-file", write(t, []byte(content)))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for words, want := range map[string]string{ //nolint:gosec // The password is made up.
		"--etcd http://root:s3cret@a.invalid:1":     "cannot hold credentials",
		"--etcd unix://socket":                      "is not an address",
		"--etcd a.invalid:99999":                    "is not an address",
		"--etcd a.invalid --user root":              "both a user and a password",
		"--etcd a.invalid --cert c":                 "together",
		"--etcd a.invalid --cacert target.go":       "no PEM certificate",
		"--consul a.invalid --token-file missing":   "--token-file: open missing",
		"--consul a.invalid CONSUL_HTTP_SSL=s3cret": "CONSUL_HTTP_SSL must be",
	} {
		_, err := resolve(strings.Fields(words)...)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: wanted %q, got %q", words, want, got)
		}
	}
}

func TestOnlyNamedOrAdmittedAddressesGetAClient(t *testing.T) {
	other := realtest.FreeAddress(t)
	targets := must(resolve("--etcd", "https://"+realtest.FreeAddress(t), "ETCDCTL_ENDPOINTS="+other, "CONSUL_HTTP_ADDR="+other))
	_, etcdErr := targets.DialEtcd(t.Context(), other)
	_, consulErr := targets.DialConsul(other)
	_, httpErr := targets.EtcdHTTP().Get("https://" + other) //nolint:bodyclose // There is no response.
	for _, err := range []error{etcdErr, consulErr, httpErr} {
		if !strings.Contains(fmt.Sprint(err), "is not among the addresses") {
			t.Errorf("got %v", err)
		}
	}
	if _, err := targets.AdmitEtcd("http://" + other); err == nil {
		t.Error("an endpoint without TLS was admitted")
	}
	_ = must(targets.DialEtcd(t.Context(), must(targets.AdmitEtcd("https://"+other)))).Close()
}
