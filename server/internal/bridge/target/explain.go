package target

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

const probeTimeout = time.Second

// causes go from the words of Go, gRPC, etcd and Consul to ours. gRPC keeps only an error's text, so
// text is what can be matched. Advice is for etcd, and then for Consul.
var causes = []struct {
	signs  []string
	cause  string
	advice [2]string
}{
	{[]string{"connection refused", "actively refused"}, "connection refused: nothing is listening there", [2]string{}},
	{[]string{"no such host", "server misbehaving"}, "its host name was not found", [2]string{}},
	{[]string{"no route to host", "network is unreachable"}, "unreachable: there is no route to it", [2]string{}},
	{[]string{"unknown authority", "certificate is not trusted"}, "TLS: its certificate is signed by an unknown authority", [2]string{"give --cacert", "give --ca-file"}},
	{
		[]string{"tls: certificate required", "tls: bad certificate", "tls: unknown certificate"}, "TLS: it wants a client certificate that it trusts",
		[2]string{"check --cert and --key", "check --client-cert and --client-key"},
	},
	{[]string{"HTTP response to HTTPS client", "does not look like a TLS handshake"}, "TLS: it does not use TLS; write http://", [2]string{}},
	{[]string{"HTTP request to an HTTPS server", "malformed HTTP response \"\\x15"}, "TLS: it expects TLS; write https://", [2]string{}},
	{[]string{"request body too large"}, "its answer is over 256 MiB; ask for less", [2]string{}},
	{[]string{"user name is empty"}, "unauthorised: it wants a user and a password; give --user", [2]string{}},
	{[]string{"etcdserver: permission denied"}, "unauthorised: this user lacks the permission", [2]string{}},
	{[]string{"ACL not found"}, "unauthorised: it does not know this ACL token", [2]string{}},
	{[]string{"response code: 403"}, "unauthorised: permission denied; give an ACL token that allows this, with --token-file or CONSUL_HTTP_TOKEN", [2]string{}},
	{[]string{"response code: 401"}, "unauthorised: it wants a user and a password; set CONSUL_HTTP_AUTH", [2]string{}},
}

// Explain returns an error that names the cause of a failure at an address, and holds no secret. It
// leaves the address out. etcd's client reports a failure to connect as a timeout or a hang-up, so after one
// Explain spends up to a second on a request of its own.
func (t *Targets) Explain(address string, err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	endpoint, isEtcd := Match(t.AllEtcd(), address)
	late := strings.Contains(text, "deadline exceeded")
	if isEtcd && (late || strings.Contains(text, "server preface") || strings.Contains(text, "handshake failed") && hungUp(text)) {
		if late {
			text = "no answer in time, though it takes connections; its cluster may have no leader"
		} else if strings.Contains(text, "HTTP/1.1 header") { // a peer port passes the probe
			text = "it speaks HTTP, but not etcd's client protocol; give a client port, and not a peer port"
		}
		if failure := t.probe(endpoint); failure != nil {
			text = failure.Error()
		}
	}
	for _, known := range causes {
		if slices.ContainsFunc(known.signs, func(sign string) bool { return strings.Contains(text, sign) }) {
			advice := known.advice[map[bool]int{true: 0, false: 1}[isEtcd]]
			return explained{strings.TrimSuffix(known.cause+"; "+advice, "; "), err}
		}
	}
	if _, detail, ok := strings.Cut(text, "x509: "); ok {
		text = "TLS: " + detail
	} else if strings.Contains(text, "deadline exceeded") || strings.Contains(text, "i/o timeout") {
		text = "no answer in time"
	} else if probed := isEtcd && strings.Contains(text, "/version"); probed && isSecure(endpoint) {
		text = "TLS: it hung up; if it does not use TLS, write http://, and if it does, check --cert and --key"
	} else if probed {
		text = "it hung up; if it expects TLS, write https://"
	}
	return explained{t.Redact(text), err}
}

func hungUp(text string) bool {
	return strings.Contains(text, "EOF") || strings.Contains(text, "connection reset")
}

// Redact hides the password and the token in a text.
func (t *Targets) Redact(text string) string {
	secrets := []string{t.password, t.token}
	if t.basicAuth != nil {
		secrets = append(secrets, t.basicAuth.Password)
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}

func (t *Targets) probe(endpoint string) error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/version", nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := t.etcdHTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10)); strings.Contains(string(body), "HTTPS server") {
		return errors.New(string(body))
	} else if !strings.Contains(string(body), "etcdserver") {
		return errors.New("it answers, but not as etcd does")
	}
	return nil
}

// explained matches its cause for errors.Is, but does not give it away: its text is not redacted.
type explained struct {
	text  string
	cause error
}

func (e explained) Error() string { return e.text }

func (e explained) Is(other error) bool { return errors.Is(e.cause, other) }
