package certs

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"raftarium/engine/internal/pki"
)

// This file is -text. It leaves out what only cryptography could give: a key's numbers, the identifiers that are
// hashed from them, and the signature.

func formatDate(date time.Time) string { return date.UTC().Format("Jan _2 15:04:05 2006 GMT") }

func describeCertificate(c pki.Certificate) string {
	var text strings.Builder
	version := choose(len(c.Extensions) > 0, "3 (0x2)", "1 (0x0)")
	fmt.Fprintf(&text, "Certificate:\n    Data:\n        Version: %s\n", version)
	fmt.Fprintf(&text, "        Serial Number:%s\n", describeSerial(c.Serial))
	fmt.Fprintf(&text, "        Issuer: %s\n        Validity\n", c.IssuerName)
	fmt.Fprintf(&text, "            Not Before: %s\n", formatDate(c.NotBefore))
	fmt.Fprintf(&text, "            Not After : %s\n", formatDate(c.NotAfter))
	text.WriteString(describeSubject(c))
	if len(c.Extensions) > 0 {
		text.WriteString("        X509v3 extensions:\n" + describeExtensions(c, 12))
	}
	return text.String()
}

func describeRequest(c pki.Certificate) string {
	return "Certificate Request:\n    Data:\n        Version: 1 (0x0)\n" + describeSubject(c) + "        Attributes:\n" +
		choose(len(c.Extensions) == 0, "            (none)\n", "") +
		"            Requested Extensions:\n" + describeExtensions(c, 16)
}

func describeSerial(serial string) string {
	if small, err := strconv.ParseInt(serial, 16, 64); err == nil {
		return fmt.Sprintf(" %d (%#[1]x)", small)
	}
	var pairs []string
	for pair := range slices.Chunk([]byte(serial), 2) {
		pairs = append(pairs, string(pair))
	}
	return "\n            " + strings.Join(pairs, ":")
}

func describeSubject(c pki.Certificate) string {
	const next = "\n                "
	key := "ED25519"
	switch algorithm, parameter := c.Key.Kind(); algorithm {
	case "rsa":
		key = "rsaEncryption" + next + "Public-Key: (" + parameter + " bit)"
	case "ec":
		on, _ := findCurve(parameter) // Only a file that was edited has another.
		key = fmt.Sprint("id-ecPublicKey", next, "Public-Key: (", on.bits, " bit)",
			next, "ASN1 OID: ", on.name, next, "NIST CURVE: ", on.nistName)
	}
	return "        Subject: " + c.SubjectName + "\n        Subject Public Key Info:\n" +
		"            Public Key Algorithm: " + key + "\n"
}

func describeExtensions(c pki.Certificate, indent int) string {
	var text strings.Builder
	margin := strings.Repeat(" ", indent)
	shown := map[string]bool{}
	for _, name := range c.Extensions {
		if shown[name] {
			continue
		}
		shown[name] = true
		if title, items := describeExtension(c, name); title != "" {
			mark := choose(slices.Contains(c.Critical, name), "critical", "")
			fmt.Fprintf(&text, "%sX509v3 %s: %s\n%[1]s    %[4]s\n", margin, title, mark, strings.Join(items, ", "))
		}
	}
	return text.String()
}

func describeExtension(c pki.Certificate, name string) (title string, items []string) {
	switch name {
	case pki.BasicConstraints:
		return "Basic Constraints", []string{choose(c.Authority, "CA:TRUE", "CA:FALSE")}
	case pki.KeyUsage:
		for _, usage := range keyUsages {
			if slices.Contains(c.KeyUsages, usage.name) {
				items = append(items, usage.value)
			}
		}
		return "Key Usage", items
	case pki.ExtendedKeyUsage:
		for _, name := range c.Usages {
			if at := findName(extendedKeyUsages, name); at >= 0 {
				items = append(items, extendedKeyUsages[at].value)
			}
		}
		return "Extended Key Usage", items
	case pki.SubjectAltName:
		for _, name := range c.Names {
			items = append(items, describeName(name))
		}
		return "Subject Alternative Name", items
	default:
		return "", nil
	}
}

func describeName(name string) string {
	address, err := netip.ParseAddr(name)
	if err != nil {
		return "DNS:" + strings.TrimPrefix(name, "DNS:")
	}
	if address.Is4() {
		return "IP Address:" + name
	}
	var groups []string
	for group := range slices.Chunk(address.AsSlice(), 2) {
		groups = append(groups, fmt.Sprintf("%X", int(group[0])<<8|int(group[1])))
	}
	return "IP Address:" + strings.Join(groups, ":")
}
