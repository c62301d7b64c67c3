// Package pki models TLS with no cryptography. A certificate is a small file of facts, a key is a name,
// and a handshake is a comparison of those facts.
package pki

import (
	"encoding/pem"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/sim"
)

// Usage is what a certificate may be used for.
type Usage string

// The usages have OpenSSL's names.
const (
	ServerAuth Usage = "serverAuth"
	ClientAuth Usage = "clientAuth"
)

// Key names a key pair. Whoever has the key's file holds the private half.
type Key string

// NewKey makes a key that is like no other.
func NewKey(random *sim.Stream) Key {
	return Key(fmt.Sprintf("%08x%08x", random.Below(1<<31-1), random.Below(1<<31-1)))
}

// Certificate says that an issuer vouches for a key.
type Certificate struct {
	// Subject and Issuer are common names.
	Subject, Issuer string
	// Names are the host names and IP addresses that it is valid for.
	Names               []string
	NotBefore, NotAfter time.Time
	Key, IssuerKey      Key
	// Authority is true if it may issue others.
	Authority bool
	// Usages is empty if it may be used for anything.
	Usages []string
}

const (
	certificateType = "CERTIFICATE"
	keyType         = "PRIVATE KEY"
)

// Issue completes a certificate as one that this authority has signed.
func (c Certificate) Issue(leaf Certificate) Certificate {
	leaf.Issuer = c.Subject
	leaf.IssuerKey = c.Key
	return leaf
}

// Encode returns the content of a certificate's file.
func (c Certificate) Encode() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: certificateType, Headers: map[string]string{
		"Subject": c.Subject, "Issuer": c.Issuer, "Names": strings.Join(c.Names, " "),
		"Not-Before": c.NotBefore.Format(time.RFC3339), "Not-After": c.NotAfter.Format(time.RFC3339),
		"Key": string(c.Key), "Issuer-Key": string(c.IssuerKey),
		"Authority": strconv.FormatBool(c.Authority), "Usages": strings.Join(c.Usages, " "),
	}}))
}

// Encode returns the content of a key's file.
func (k Key) Encode() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: keyType, Headers: map[string]string{"Key": string(k)}}))
}

// blocks returns the headers of each block of a type. A real certificate or key has none, and is passed over.
func blocks(text, kind string) (all []map[string]string) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == kind && block.Headers["Key"] != "" {
			all = append(all, block.Headers)
		}
	}
	return all
}

// ParseCertificates returns the certificates in a file, in order.
func ParseCertificates(text string) (all []Certificate) {
	for _, facts := range blocks(text, certificateType) {
		notBefore, errBefore := time.Parse(time.RFC3339, facts["Not-Before"])
		notAfter, errAfter := time.Parse(time.RFC3339, facts["Not-After"])
		if errBefore == nil && errAfter == nil {
			all = append(all, Certificate{
				Subject: facts["Subject"], Issuer: facts["Issuer"], Names: strings.Fields(facts["Names"]),
				NotBefore: notBefore, NotAfter: notAfter, Key: Key(facts["Key"]), IssuerKey: Key(facts["Issuer-Key"]),
				Authority: facts["Authority"] == "true", Usages: strings.Fields(facts["Usages"]),
			})
		}
	}
	return all
}

// ParseKey returns the first key in a file.
func ParseKey(text string) (key Key, found bool) {
	all := blocks(text, keyType)
	if len(all) == 0 {
		return "", false
	}
	return Key(all[0]["Key"]), true
}

// The texts are those of Go's crypto/tls.
var (
	ErrNoCertificateData = errors.New("tls: failed to find any PEM data in certificate input")
	ErrNoKeyData         = errors.New("tls: failed to find any PEM data in key input")
	ErrKeyMismatch       = errors.New("tls: private key does not match public key")
)

// LoadChain reads a certificate with any intermediates, and checks that a key is its own. The errors are Go's.
func LoadChain(disk files.FS, certificateFile, keyFile string) ([]Certificate, error) {
	chain, err := LoadCertificates(disk, certificateFile)
	if err != nil {
		return nil, err
	}
	text, err := disk.Read(keyFile)
	if err != nil {
		return nil, files.GoError("open", keyFile, err)
	}
	key, found := ParseKey(text)
	switch {
	case len(chain) == 0:
		return nil, ErrNoCertificateData
	case !found:
		return nil, ErrNoKeyData
	case key != chain[0].Key:
		return nil, ErrKeyMismatch
	default:
		return chain, nil
	}
}

// LoadCertificates reads the certificates in a file, which may be none. The error is Go's.
func LoadCertificates(disk files.FS, name string) ([]Certificate, error) {
	text, err := disk.Read(name)
	if err != nil {
		return nil, files.GoError("open", name, err)
	}
	return ParseCertificates(text), nil
}
