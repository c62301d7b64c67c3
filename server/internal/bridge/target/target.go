package target

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	consul "github.com/hashicorp/consul/api"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
)

const (
	connectTimeout = 5 * time.Second
	maxAnswerBytes = 256 << 20
)

// Targets makes clients, and only for addresses that it knows. It is safe for concurrent use.
type Targets struct {
	// Etcd and Consul are the command line's addresses, in order, as SCHEME://HOST:PORT.
	Etcd, Consul []string

	user, password, token string
	basicAuth             *consul.HttpBasicAuth
	etcdTLS, consulTLS    *tls.Config
	etcdHTTP, consulHTTP  *http.Client

	mutex                        sync.Mutex
	admittedEtcd, admittedConsul []string
	identities                   map[string]Identity // by address
	logins                       map[string]*login   // by their endpoints
}

// AdmitEtcd adds an endpoint that a member list gave. Call it only if the user asked for discovery.
func (t *Targets) AdmitEtcd(endpoint string) (string, error) {
	return t.admit(t.Etcd, &t.admittedEtcd, endpoint)
}

// AdmitConsul is AdmitEtcd for an agent.
func (t *Targets) AdmitConsul(address string) (string, error) {
	return t.admit(t.Consul, &t.admittedConsul, address)
}

func (t *Targets) admit(named []string, admitted *[]string, address string) (string, error) {
	secure := len(named) > 0 && !slices.ContainsFunc(named, func(a string) bool { return !isSecure(a) })
	address, err := normalize(address, secure, "")
	if err != nil {
		return "", err
	}
	if secure && !isSecure(address) {
		return "", fmt.Errorf("%s has no TLS, unlike the addresses on the command line, so credentials will not be sent there", address)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if !slices.Contains(named, address) && !slices.Contains(*admitted, address) {
		*admitted = append(*admitted, address)
	}
	return address, nil
}

// AllEtcd is the named endpoints, and then the admitted ones.
func (t *Targets) AllEtcd() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Concat(t.Etcd, t.admittedEtcd)
}

// AllConsul is the named agents, and then the admitted ones.
func (t *Targets) AllConsul() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Concat(t.Consul, t.admittedConsul)
}

// Match finds the one of known that an address means, with or without its scheme.
func Match(known []string, address string) (string, bool) {
	for _, candidate := range known {
		same, err := normalize(address, isSecure(candidate), "")
		if err == nil && loopbackAsNumber(same) == loopbackAsNumber(candidate) {
			return candidate, true
		}
	}
	return "", false
}

func loopbackAsNumber(address string) string {
	return strings.Replace(address, "://localhost:", "://127.0.0.1:", 1)
}

// DialEtcd makes a client, which the caller closes. The client logs in when a request first needs
// that, and never learns other endpoints.
func (t *Targets) DialEtcd(ctx context.Context, endpoints ...string) (*clientv3.Client, error) {
	var known []string
	for _, endpoint := range endpoints {
		address, ok := Match(t.AllEtcd(), endpoint)
		if !ok {
			return nil, notNamed(endpoint)
		}
		known = append(known, address)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t.user == "" {
		return t.dialEtcd(known)
	}
	login := t.loginFor(known)
	return t.dialEtcd(known, grpc.WithChainUnaryInterceptor(login.unary), grpc.WithChainStreamInterceptor(login.stream))
}

func (t *Targets) dialEtcd(endpoints []string, options ...grpc.DialOption) (*clientv3.Client, error) {
	config := clientv3.Config{
		Endpoints: endpoints, Logger: zap.NewNop(),
		DialOptions: append(options, grpc.WithNoProxy(), grpc.WithConnectParams(grpc.ConnectParams{
			// A member that comes back should be seen soon, however long it was away.
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: connectTimeout,
		})),
	}
	if slices.ContainsFunc(endpoints, isSecure) {
		config.TLS = t.etcdTLS
	}
	return clientv3.New(config)
}

// DialConsul makes a client for one agent. It sends nothing, and needs no closing.
func (t *Targets) DialConsul(address string) (*consul.Client, error) {
	return t.dialConsul(t.consulHTTP, address, "")
}

// DialConsulAs is DialConsul with another token, unless that is empty. Every request runs in ctx,
// since some of the client's calls take no context.
func (t *Targets) DialConsulAs(ctx context.Context, address, token string) (*consul.Client, error) {
	client := *t.consulHTTP
	client.Transport = within{ctx, client.Transport}
	return t.dialConsul(&client, address, token)
}

type within struct {
	ctx  context.Context
	next http.RoundTripper
}

func (w within) RoundTrip(request *http.Request) (*http.Response, error) {
	return w.next.RoundTrip(request.WithContext(w.ctx))
}

func (t *Targets) dialConsul(client *http.Client, address, token string) (*consul.Client, error) {
	known, ok := Match(t.AllConsul(), address)
	if !ok {
		return nil, notNamed(address)
	}
	scheme, host, _ := strings.Cut(known, "://")
	return consul.NewClient(&consul.Config{Scheme: scheme, Address: host, HttpClient: client, Token: cmp.Or(token, t.token), HttpAuth: t.basicAuth})
}

// EtcdHTTP is the client that asks an address what it is. It has no timeout, so give each request a context.
func (t *Targets) EtcdHTTP() *http.Client { return t.etcdHTTP }

func notNamed(address string) error {
	return fmt.Errorf("%q is not among the addresses that raftarium was started with", address)
}

// newHTTPClient uses no proxy, follows no redirect and dials only known addresses.
func (t *Targets) newHTTPClient(config *tls.Config) *http.Client {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if _, ok := Match(slices.Concat(t.AllEtcd(), t.AllConsul()), address); !ok {
			return nil, notNamed(address)
		}
		return (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
	}
	return &http.Client{
		Transport: bounded{&http.Transport{DialContext: dial, TLSClientConfig: config.Clone(), TLSHandshakeTimeout: connectTimeout, IdleConnTimeout: time.Minute}},
		CheckRedirect: func(*http.Request, []*http.Request) error {
			return errors.New("it answered with a redirect, which raftarium does not follow")
		},
	}
}

// bounded limits the memory that one answer can take.
type bounded struct{ *http.Transport }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.Transport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}

func isSecure(address string) bool { return strings.HasPrefix(address, "https://") }

func normalizeAll(addresses []string, secure bool, defaultPort string) ([]string, error) {
	var all []string
	for _, address := range addresses {
		address, err := normalize(address, secure, defaultPort)
		if err != nil {
			return nil, err
		}
		if _, repeated := Match(all, address); !repeated {
			all = append(all, address)
		}
	}
	return all, nil
}

func normalize(address string, secure bool, defaultPort string) (string, error) {
	if strings.ContainsAny(address, "@?") { // not quoted, since it may hold a secret
		return "", errors.New("an address cannot hold credentials or a query; use --user or --token")
	}
	full := strings.TrimSpace(address)
	if !strings.Contains(full, "://") {
		full = map[bool]string{false: "http://", true: "https://"}[secure] + full
	}
	parsed, err := url.Parse(full)
	if err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && strings.Trim(parsed.Path, "/") == "" {
		if port, err := strconv.ParseUint(cmp.Or(parsed.Port(), defaultPort), 10, 16); err == nil && port > 0 {
			return parsed.Scheme + "://" + net.JoinHostPort(strings.ToLower(parsed.Hostname()), fmt.Sprint(port)), nil
		}
	}
	return "", fmt.Errorf("%q is not an address: write HOST:PORT, with http:// or https:// before it if you like", address)
}
