// Package pki models TLS with no cryptography. A certificate is a small file of facts, a key is a name,
// and a handshake is a comparison of those facts.
package pki

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Usage is what a certificate may be used for.
type Usage string

// The usages have OpenSSL's names.
const (
	ServerAuth Usage = "serverAuth"
	ClientAuth Usage = "clientAuth"
)

// The extensions of X.509 that are modelled, by OpenSSL's names.
const (
	BasicConstraints = "basicConstraints"
	KeyUsage         = "keyUsage"
	ExtendedKeyUsage = "extendedKeyUsage"
	SubjectAltName   = "subjectAltName"
)

// Day is the unit in which the tools count a certificate's life, and Year is what they take a year to be.
const (
	Day  = 24 * time.Hour
	Year = 365 * Day
)

// Random returns a number below n.
type Random func(n int) int

// Hex returns some random bytes in hexadecimal.
func (random Random) Hex(bytes int) string {
	var text strings.Builder
	for range bytes {
		fmt.Fprintf(&text, "%02x", random(256))
	}
	return text.String()
}

// Key names a key pair, as in "rsa:2048/9f86d081884c7d65". Whoever has the key's file holds the private half.
type Key string

// NewKey makes a key that is like no other. Its kind is "rsa:BITS", "ec:CURVE" or "ed25519".
func NewKey(kind string, random Random) Key { return Key(kind + "/" + random.Hex(8)) }

// Kind returns the key's algorithm, and its size or curve.
func (k Key) Kind() (algorithm, parameter string) {
	kind, _, _ := strings.Cut(string(k), "/")
	algorithm, parameter, _ = strings.Cut(kind, ":")
	return algorithm, parameter
}

// Certificate says that an issuer vouches for a key.
type Certificate struct {
	// Subject and Issuer are common names.
	Subject, Issuer string
	// SubjectName and IssuerName are the whole names, as OpenSSL prints them: "O = etcd, CN = m1".
	SubjectName, IssuerName string
	// Names are the host names and IP addresses that it is valid for. An address that was entered as a host
	// name keeps the prefix "DNS:", and so matches nothing.
	Names               []string
	NotBefore, NotAfter time.Time
	Key, IssuerKey      Key
	// Authority is true if it may issue others.
	Authority bool
	// Usages is empty if it may be used for anything, and so is KeyUsages.
	Usages, KeyUsages []string
	// Serial is in hexadecimal.
	Serial string
	// Extensions lists those that it has, in order, and Critical those that are marked so.
	Extensions, Critical []string
}

// Issue completes a certificate as one that this authority has signed.
func (c Certificate) Issue(leaf Certificate) Certificate {
	leaf.Issuer = c.Subject
	leaf.IssuerName = c.SubjectName
	leaf.IssuerKey = c.Key
	return leaf
}

// IsSelfSigned reports whether the certificate is its own issuer.
func (c Certificate) IsSelfSigned() bool { return c.Key == c.IssuerKey && c.isNamedBy(c) }

// isNamedBy reports whether the certificate has the name that another gives for its issuer.
func (c Certificate) isNamedBy(other Certificate) bool {
	return c.Subject == other.Issuer && c.SubjectName == other.IssuerName
}

// Fresh gives a certificate a new key, a serial number and a life that starts now, as programs in Go make them.
// It has yet to be issued.
func (c Certificate) Fresh(kind string, now time.Time, life time.Duration, random Random) Certificate {
	c.Key = NewKey(kind, random)
	c.Serial = fmt.Sprintf("%02x", 1+random(127)) + random.Hex(7)
	c.NotBefore = now.Truncate(time.Second)
	c.NotAfter = c.NotBefore.Add(life)
	c.KeyUsages = []string{"digitalSignature", "keyEncipherment"}
	if c.Authority {
		c.KeyUsages = append(c.KeyUsages, "keyCertSign")
	}
	c.Critical = []string{KeyUsage, BasicConstraints}
	c.Extensions = []string{KeyUsage}
	if len(c.Usages) > 0 {
		c.Extensions = append(c.Extensions, ExtendedKeyUsage)
	}
	c.Extensions = append(c.Extensions, BasicConstraints)
	if hosts, addresses := c.SplitNames(); len(c.Names) > 0 {
		c.Names = slices.Concat(hosts, addresses)
		c.Extensions = append(c.Extensions, SubjectAltName)
	}
	return c
}

// SplitNames sorts the certificate's names into host names and IP addresses.
func (c Certificate) SplitNames() (hosts, addresses []string) {
	for _, name := range c.Names {
		if isIP(name) {
			addresses = append(addresses, name)
		} else {
			hosts = append(hosts, name)
		}
	}
	return hosts, addresses
}
