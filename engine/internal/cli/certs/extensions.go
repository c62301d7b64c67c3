package certs

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
)

// maxNames is the most alternative names in one certificate.
const maxNames = 1000

// keyUsages and extendedKeyUsages have each usage's name, and the words that openssl prints for it.
var (
	keyUsages = []option{
		{"digitalSignature", "Digital Signature"}, {"nonRepudiation", "Non Repudiation"},
		{"keyEncipherment", "Key Encipherment"}, {"dataEncipherment", "Data Encipherment"},
		{"keyAgreement", "Key Agreement"}, {"keyCertSign", "Certificate Sign"}, {"cRLSign", "CRL Sign"},
	}
	extendedKeyUsages = []option{
		{"serverAuth", "TLS Web Server Authentication"}, {"clientAuth", "TLS Web Client Authentication"},
		{"codeSigning", "Code Signing"}, {"emailProtection", "E-mail Protection"}, {"timeStamping", "Time Stamping"},
		{"OCSPSigning", "OCSP Signing"}, {"anyExtendedKeyUsage", "Any Extended Key Usage"},
	}
)

// ignoredExtensions decide nothing in a handshake, and are left out of a certificate.
var ignoredExtensions = []string{"subjectKeyIdentifier", "authorityKeyIdentifier", "nsCertType", "nsComment"}

var errBadExtension = errors.New("bad extension")

// extendFrom gives a certificate the extensions in a section of a configuration. If OpenSSL would reject one,
// the error is the complaint and the section's name.
func (o *openssl) extendFrom(c *pki.Certificate, from config, section, complaint string) error {
	settings, found := from.section(section)
	err := o.extend(c, from, settings)
	if !found || errors.Is(err, errBadExtension) {
		return errors.New(complaint + " " + section)
	}
	return err
}

// extend gives a certificate some extensions, in place of any that it has of the same names.
func (o *openssl) extend(c *pki.Certificate, from config, settings []option) error {
	for _, setting := range settings {
		if slices.Contains(ignoredExtensions, setting.name) {
			continue
		}
		value, isCritical := strings.CutPrefix(setting.value, "critical,")
		items, err := listItems(strings.TrimSpace(value), from)
		if err != nil {
			return err
		}
		o.Spend(shell.ItemSteps * len(items))
		switch setting.name {
		case pki.SubjectAltName:
			c.Names, err = parseNames(items)
		case pki.KeyUsage:
			c.KeyUsages, err = parseUsages(items, keyUsages)
		case pki.ExtendedKeyUsage:
			c.Usages, err = parseUsages(items, extendedKeyUsages)
		case pki.BasicConstraints:
			c.Authority, err = parseConstraints(items)
		default:
			err = refusal.Errorf("the extension %q is not modelled", setting.name)
		}
		if err != nil {
			return err
		}
		isThis := func(name string) bool { return name == setting.name }
		c.Extensions = append(slices.DeleteFunc(c.Extensions, isThis), setting.name)
		c.Critical = slices.DeleteFunc(c.Critical, isThis)
		if isCritical {
			c.Critical = append(c.Critical, setting.name)
		}
	}
	return nil
}

// listItems reads "NAME:VALUE, NAME", or the section that "@SECTION" stands for.
func listItems(value string, from config) (items []option, err error) {
	if section, isSection := strings.CutPrefix(value, "@"); isSection {
		items, _ = from.section(section)
	} else {
		for item := range strings.SplitSeq(value, ",") {
			name, value, _ := strings.Cut(item, ":")
			items = append(items, option{strings.TrimSpace(name), strings.TrimSpace(value)})
		}
	}
	if len(items) == 0 {
		return nil, errBadExtension
	}
	return items, nil
}

func parseNames(items []option) (names []string, err error) {
	if len(items) > maxNames {
		return nil, refusal.Errorf("too many alternative names: the limit is %d", maxNames)
	}
	for _, item := range items {
		kind, _, _ := strings.Cut(item.name, ".")
		address, notAddress := netip.ParseAddr(item.value)
		switch {
		case item.value == "":
			return nil, errBadExtension
		case strings.ContainsFunc(item.value, unicode.IsSpace):
			return nil, refusal.Errorf("a name with a space, as in %q, is not modelled", item.value)
		case kind == "IP" && notAddress == nil:
			names = append(names, address.String())
		case kind == "DNS" && notAddress == nil:
			names = append(names, "DNS:"+item.value)
		case kind == "DNS":
			names = append(names, item.value)
		case slices.Contains([]string{"email", "URI", "RID", "dirName", "otherName"}, kind):
			return nil, refusal.Errorf("alternative names of the kind %s are not modelled; use DNS or IP", kind)
		default:
			return nil, errBadExtension
		}
	}
	return names, nil
}

// findName returns the place in a table of what has a name, in its short form or its long one, or -1.
func findName(table []option, name string) int {
	return slices.IndexFunc(table, func(row option) bool { return name == row.name || name == row.value })
}

func parseUsages(items, known []option) (usages []string, err error) {
	for _, item := range items {
		at := findName(known, item.name)
		if at < 0 {
			return nil, errBadExtension
		}
		if !slices.Contains(usages, known[at].name) {
			usages = append(usages, known[at].name)
		}
	}
	return usages, nil
}

func parseConstraints(items []option) (isAuthority bool, err error) {
	for _, item := range items {
		switch value := strings.ToLower(item.value); {
		case item.name == "pathlen":
			return false, refusal.Errorf("pathlen is not modelled")
		case item.name == "CA" && slices.Contains([]string{"true", "yes", "y"}, value):
			isAuthority = true
		case item.name != "CA" || !slices.Contains([]string{"false", "no", "n"}, value):
			return false, errBadExtension
		}
	}
	return isAuthority, nil
}
