// Package target is the real clusters that the command line names: their addresses, the settings
// of the official clients, and plain words for what goes wrong.
package target

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	consul "github.com/hashicorp/consul/api"
	"github.com/spf13/pflag"

	"raftarium/server/internal/userfile"
)

// Settings are what the flags say, before files are read and the environment is consulted.
type Settings struct {
	// Etcd and Consul are addresses as typed.
	Etcd, Consul []string

	CACert, Cert, Key, User, Password string
	SkipVerify                        bool

	ConsulToken, ConsulTokenFile           string
	ConsulCAFile, ConsulCAPath             string
	ConsulCert, ConsulKey, ConsulTLSServer string
}

// Declare adds --etcd, --consul and the clients' flags.
func Declare(flags *pflag.FlagSet) *Settings {
	s := DeclareCredentials(flags)
	flags.StringSliceVar(&s.Etcd, "etcd", nil, "watch a real etcd cluster at these `ENDPOINTS`")
	flags.StringSliceVar(&s.Consul, "consul", nil, "watch real Consul agents at these `ADDRESSES`")
	return s
}

// DeclareCredentials adds only the clients' flags. No default comes from the environment here,
// since help would print it.
func DeclareCredentials(flags *pflag.FlagSet) *Settings {
	s := &Settings{}
	flags.StringVar(&s.CACert, "cacert", "", "etcd: trust the CA in this `FILE` ($ETCDCTL_CACERT)")
	flags.StringVar(&s.Cert, "cert", "", "etcd: the client certificate's `FILE` ($ETCDCTL_CERT)")
	flags.StringVar(&s.Key, "key", "", "etcd: the client key's `FILE` ($ETCDCTL_KEY)")
	flags.StringVar(&s.User, "user", "", "etcd: log in as `NAME[:PASSWORD]` ($ETCDCTL_USER)")
	flags.StringVar(&s.Password, "password", "", "etcd: the `PASSWORD` of --user ($ETCDCTL_PASSWORD)")
	flags.BoolVar(&s.SkipVerify, "insecure-skip-tls-verify", false, "etcd: accept any server certificate ($ETCDCTL_INSECURE_SKIP_TLS_VERIFY)")
	flags.StringVar(&s.ConsulToken, "token", "", "Consul: the ACL `TOKEN` ($CONSUL_HTTP_TOKEN)")
	flags.StringVar(&s.ConsulTokenFile, "token-file", "", "Consul: read the ACL token from this `FILE` ($CONSUL_HTTP_TOKEN_FILE)")
	flags.StringVar(&s.ConsulCAFile, "ca-file", "", "Consul: trust the CA in this `FILE` ($CONSUL_CACERT)")
	flags.StringVar(&s.ConsulCAPath, "ca-path", "", "Consul: trust the CAs in this `FOLDER` ($CONSUL_CAPATH)")
	flags.StringVar(&s.ConsulCert, "client-cert", "", "Consul: the client certificate's `FILE` ($CONSUL_CLIENT_CERT)")
	flags.StringVar(&s.ConsulKey, "client-key", "", "Consul: the client key's `FILE` ($CONSUL_CLIENT_KEY)")
	flags.StringVar(&s.ConsulTLSServer, "tls-server-name", "", "Consul: the `NAME` in the server's certificate ($CONSUL_TLS_SERVER_NAME)")
	return s
}

// Resolve fills gaps from the environment, reads the files and checks the addresses. It dials
// nothing. Only flags name addresses: ETCDCTL_ENDPOINTS and CONSUL_HTTP_ADDR do not.
func (s Settings) Resolve(getenv func(string) string) (*Targets, error) {
	t := &Targets{identities: map[string]Identity{}, logins: map[string]*login{}}
	if len(s.Etcd) > 0 {
		if err := s.resolveEtcd(t, getenv); err != nil {
			return nil, err
		}
	}
	if len(s.Consul) > 0 {
		if err := s.resolveConsul(t, getenv); err != nil {
			return nil, err
		}
	}
	t.etcdHTTP, t.consulHTTP = t.newHTTPClient(t.etcdTLS), t.newHTTPClient(t.consulTLS)
	return t, nil
}

func (s Settings) resolveEtcd(t *Targets, getenv func(string) string) error {
	t.user, t.password = cmp.Or(s.User, getenv("ETCDCTL_USER")), cmp.Or(s.Password, getenv("ETCDCTL_PASSWORD"))
	if t.password == "" {
		t.user, t.password, _ = strings.Cut(t.user, ":")
	}
	if (t.user == "") != (t.password == "") {
		return errors.New("etcd needs both a user and a password: give --user and ETCDCTL_PASSWORD, or --user NAME:PASSWORD")
	}
	skip, err := boolean(getenv, "ETCDCTL_INSECURE_SKIP_TLS_VERIFY", false)
	if err != nil {
		return err
	}
	t.etcdTLS = &tls.Config{InsecureSkipVerify: s.SkipVerify || skip} //nolint:gosec // The user asked for it.
	err = pemFiles{
		caFlag:    "--cacert",
		pairFlags: "--cert and --key",
		ca:        cmp.Or(s.CACert, getenv("ETCDCTL_CACERT")),
		cert:      cmp.Or(s.Cert, getenv("ETCDCTL_CERT")),
		key:       cmp.Or(s.Key, getenv("ETCDCTL_KEY")),
	}.loadInto(t.etcdTLS)
	if err != nil {
		return err
	}
	secure := t.etcdTLS.InsecureSkipVerify || t.etcdTLS.RootCAs != nil || t.etcdTLS.Certificates != nil
	t.Etcd, err = normalizeAll(s.Etcd, secure, "2379")
	return err
}

// pemFiles names the files of a client's TLS settings. Each may be empty.
type pemFiles struct {
	ca, cert, key string
	// caFlag and pairFlags label errors.
	caFlag, pairFlags string
}

func (f pemFiles) loadInto(config *tls.Config) error {
	if f.ca != "" {
		text, err := userfile.ReadText(f.ca)
		if err != nil {
			return fmt.Errorf("%s: %w", f.caFlag, err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return fmt.Errorf("%s: %s holds no PEM certificate", f.caFlag, f.ca)
		}
	}
	if (f.cert == "") != (f.key == "") {
		return fmt.Errorf("%s must be given together", f.pairFlags)
	}
	if f.cert != "" {
		pair, err := loadKeyPair(f.cert, f.key)
		if err != nil {
			return fmt.Errorf("%s: %w", f.pairFlags, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}

func loadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	cert, certErr := userfile.ReadText(certFile)
	key, keyErr := userfile.ReadText(keyFile)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

func (s Settings) resolveConsul(t *Targets, getenv func(string) string) error {
	// As in Consul's own client, a flag beats a variable, and then a file beats a token.
	token, file := s.ConsulToken, s.ConsulTokenFile
	if token == "" && file == "" {
		token, file = getenv(consul.HTTPTokenEnvName), getenv(consul.HTTPTokenFileEnvName)
	}
	t.token = token
	if file != "" {
		text, err := userfile.ReadText(file)
		if err != nil {
			return fmt.Errorf("--token-file: %w", err)
		}
		if !utf8.Valid(text) {
			return fmt.Errorf("--token-file: %s is not UTF-8; save it as UTF-8", file)
		}
		t.token = cmp.Or(strings.TrimSpace(string(text)), token)
	}
	if auth := getenv(consul.HTTPAuthEnvName); auth != "" {
		t.basicAuth = &consul.HttpBasicAuth{}
		t.basicAuth.Username, t.basicAuth.Password, _ = strings.Cut(auth, ":")
	}
	secure, badSSL := boolean(getenv, consul.HTTPSSLEnvName, false)
	verify, badVerify := boolean(getenv, consul.HTTPSSLVerifyEnvName, true)
	err := cmp.Or(badSSL, badVerify)
	if err != nil {
		return err
	}
	files := pemFiles{
		caFlag:    "--ca-file",
		pairFlags: "--client-cert and --client-key",
		ca:        cmp.Or(s.ConsulCAFile, getenv(consul.HTTPCAFile)),
		cert:      cmp.Or(s.ConsulCert, getenv(consul.HTTPClientCert)),
		key:       cmp.Or(s.ConsulKey, getenv(consul.HTTPClientKey)),
	}
	settings := consul.TLSConfig{
		Address:            cmp.Or(s.ConsulTLSServer, getenv(consul.HTTPTLSServerName)),
		InsecureSkipVerify: !verify,
	}
	// As in Consul's own client, a file of authorities beats a folder of them.
	if files.ca == "" {
		settings.CAPath = cmp.Or(s.ConsulCAPath, getenv(consul.HTTPCAPath))
	}
	t.consulTLS, err = consul.SetupTLSConfig(&settings)
	if err != nil {
		return fmt.Errorf("the TLS settings for Consul: %w", err)
	}
	if err := files.loadInto(t.consulTLS); err != nil {
		return err
	}
	t.Consul, err = normalizeAll(s.Consul, secure, "8500")
	return err
}

func boolean(getenv func(string) string, name string, fallback bool) (bool, error) {
	value, err := strconv.ParseBool(cmp.Or(getenv(name), strconv.FormatBool(fallback)))
	if err != nil {
		return false, fmt.Errorf("%s must be true or false", name)
	}
	return value, nil
}
