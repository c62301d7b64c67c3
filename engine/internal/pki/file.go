package pki

import (
	"encoding/pem"
	"errors"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
)

// A file here is PEM whose blocks have headers and no body.
const (
	certificateType = "CERTIFICATE"
	requestType     = "CERTIFICATE REQUEST"
	keyType         = "PRIVATE KEY"
)

// maxFileBytes keeps a handshake cheap, since a server reads its certificate for each.
const maxFileBytes = 256 << 10

// Encode returns the content of a certificate's file.
func (c Certificate) Encode() string { return c.encode(certificateType) }

// EncodeRequest returns the content of a file that asks an authority for this certificate.
func (c Certificate) EncodeRequest() string { return c.encode(requestType) }

func (c Certificate) encode(kind string) string {
	facts := map[string]string{}
	for name, field := range c.texts() {
		if *field != "" {
			facts[name] = *field
		}
	}
	for name, field := range c.lists() {
		if len(*field) > 0 {
			facts[name] = strings.Join(*field, " ")
		}
	}
	facts["Authority"] = strconv.FormatBool(c.Authority)
	if kind == certificateType {
		facts["Not-Before"] = c.NotBefore.Format(time.RFC3339)
		facts["Not-After"] = c.NotAfter.Format(time.RFC3339)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Headers: facts}))
}

func (c *Certificate) texts() map[string]*string {
	return map[string]*string{
		"Subject": &c.Subject, "Subject-Name": &c.SubjectName, "Key": (*string)(&c.Key), "Serial": &c.Serial,
		"Issuer": &c.Issuer, "Issuer-Name": &c.IssuerName, "Issuer-Key": (*string)(&c.IssuerKey),
	}
}

func (c *Certificate) lists() map[string]*[]string {
	return map[string]*[]string{
		"Names": &c.Names, "Usages": &c.Usages, "Key-Usages": &c.KeyUsages,
		"Extensions": &c.Extensions, "Critical": &c.Critical,
	}
}

func decode(facts map[string]string) (c Certificate) {
	for name, field := range c.texts() {
		*field = facts[name]
	}
	for name, field := range c.lists() {
		*field = strings.Fields(facts[name])
	}
	c.Authority = facts["Authority"] == "true"
	return c
}

// Encode returns the content of a key's file.
func (k Key) Encode() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: keyType, Headers: map[string]string{"Key": string(k)}}))
}

// blocks returns the headers of each block of a type.
func blocks(text, kind string) (all []map[string]string) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == kind && block.Headers["Key"] != "" {
			all = append(all, block.Headers)
		}
	}
	return all
}

// CheckFile refuses a file that is too long, or that holds a real certificate or key.
func CheckFile(name, text string) error {
	if len(text) > maxFileBytes {
		return refusal.Errorf("%s is too long: the limit for certificates' files is %d KiB", name, maxFileBytes>>10)
	}
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if len(block.Bytes) > 0 {
			const format = "%s holds a real %s, and cryptography is not modelled; make one here with openssl"
			return refusal.Errorf(format, name, strings.ToLower(block.Type))
		}
	}
	return nil
}

// ParseCertificates returns the certificates in a file, in order.
func ParseCertificates(text string) (all []Certificate) {
	for _, facts := range blocks(text, certificateType) {
		var errBefore, errAfter error
		c := decode(facts)
		c.NotBefore, errBefore = time.Parse(time.RFC3339, facts["Not-Before"])
		c.NotAfter, errAfter = time.Parse(time.RFC3339, facts["Not-After"])
		if errBefore == nil && errAfter == nil {
			all = append(all, c)
		}
	}
	return all
}

// ParseRequest returns what the first request in a file asks for.
func ParseRequest(text string) (wanted Certificate, found bool) {
	all := blocks(text, requestType)
	if len(all) == 0 {
		return wanted, false
	}
	return decode(all[0]), true
}

// ParseKey returns the first key in a file.
func ParseKey(text string) (key Key, found bool) {
	all := blocks(text, keyType)
	if len(all) == 0 {
		return "", false
	}
	return Key(all[0]["Key"]), true
}

// The texts are those of Go's crypto/tls and crypto/x509.
var (
	ErrNoCertificateData = errors.New("tls: failed to find any PEM data in certificate input")
	ErrNoKeyData         = errors.New("tls: failed to find any PEM data in key input")
	ErrKeyMismatch       = errors.New("tls: private key does not match public key")
	errKeyForCertificate = errors.New("tls: failed to find certificate PEM data in certificate input, " +
		"but did find a private key; PEM inputs may have been switched")
	errCertificateForKey = errors.New("tls: found a certificate rather than a key in the PEM for the private key")
	errKeyTypeMismatch   = errors.New("tls: private key type does not match public key type")
	errKeyAmongRoots     = errors.New("x509: malformed tbs certificate")
)

// Read returns a file of certificates or keys. The error is Go's, or a refusal.
func Read(disk files.FS, name string) (string, error) {
	text, err := disk.Read(name)
	if err != nil {
		return "", files.GoError("open", name, err)
	}
	return text, CheckFile(name, text)
}

// LoadChain reads a certificate with any intermediates, and checks that a key is its own. The errors are Go's.
func LoadChain(disk files.FS, certificateFile, keyFile string) ([]Certificate, error) {
	certificateText, err := Read(disk, certificateFile)
	if err != nil {
		return nil, err
	}
	keyText, err := Read(disk, keyFile)
	if err != nil {
		return nil, err
	}
	chain := ParseCertificates(certificateText)
	key, found := ParseKey(keyText)
	switch {
	case len(chain) == 0 && len(blocks(certificateText, keyType)) > 0:
		return nil, errKeyForCertificate
	case len(chain) == 0:
		return nil, ErrNoCertificateData
	case !found && len(blocks(keyText, certificateType)) > 0:
		return nil, errCertificateForKey
	case !found:
		return nil, ErrNoKeyData
	case key == chain[0].Key:
		return chain, nil
	}
	have, _ := key.Kind()
	if want, _ := chain[0].Key.Kind(); have != want {
		return nil, errKeyTypeMismatch
	}
	return nil, ErrKeyMismatch
}

// LoadCertificates reads the certificates in a file, which may be none. The error is Go's.
func LoadCertificates(disk files.FS, name string) ([]Certificate, error) {
	text, err := Read(disk, name)
	if err != nil {
		return nil, err
	}
	return ParseCertificates(text), nil
}

// LoadRoots is LoadCertificates for etcd, which takes every block in a file of authorities for a certificate.
func LoadRoots(disk files.FS, name string) ([]Certificate, error) {
	text, err := Read(disk, name)
	if err != nil {
		return nil, err
	}
	if _, hasKey := ParseKey(text); hasKey {
		return nil, errKeyAmongRoots
	}
	return ParseCertificates(text), nil
}
