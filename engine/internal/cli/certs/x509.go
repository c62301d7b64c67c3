package certs

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"path"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
)

const (
	defaultDays = 30
	// maxDays keeps a year to four digits.
	maxDays = 1_000_000
	// maxSerialDigits is well above the 20 bytes that X.509 allows.
	maxSerialDigits = 100
)

// x509 shows a certificate, after signing it if it is given a key.
func (o *openssl) x509() error {
	days, err := o.number("days", defaultDays)
	if err != nil {
		return err
	}
	if days < -1 {
		return errors.New("x509: -days parameter arg must be >= -1")
	}
	var c pki.Certificate
	if o.has("req", "CA", "key", "signkey") {
		c, err = o.signInput(days)
	} else {
		c, err = o.readCertificate()
	}
	if err != nil {
		return err
	}
	return o.showCertificate(c)
}

func (o *openssl) readCertificate() (pki.Certificate, error) {
	all, err := o.loadCertificates(o.value("in"), "certificate")
	if err != nil {
		return pki.Certificate{}, err
	}
	return all[0], nil
}

// signInput signs a request, or signs a certificate again.
func (o *openssl) signInput(days int) (c pki.Certificate, err error) {
	// The extensions are checked before anything is read.
	if err := o.extendFromFile(new(pki.Certificate)); err != nil {
		return c, err
	}
	if o.has("req") {
		c, err = o.acceptRequest()
	} else {
		c, err = o.readCertificate()
	}
	switch {
	case err != nil:
		return c, err
	case o.has("key", "signkey") && o.has("CA"):
		return c, errors.New("Cannot use both -key/-signkey and -CA option")
	case o.has("CA") && !o.has("req") && !c.IsSelfSigned():
		return c, errors.New("Error with certificate to be certified - should be self-signed")
	case o.has("key", "signkey"):
		c.Key, err = o.loadKey(o.value("key", "signkey"), "private key")
	case !o.has("CA"):
		err = errors.New("We need a private key to sign with, use -key or -CAkey or -CA with private key")
	}
	if err := cmp.Or(err, o.extendFromFile(&c)); err != nil {
		return c, err
	}
	return o.sign(c, days)
}

// extendFromFile adds the extensions in -extfile. It reads that only once, since it may be a pipe.
func (o *openssl) extendFromFile(c *pki.Certificate) error {
	if !o.has("extfile") {
		return nil
	}
	if o.extensionFile == nil {
		loaded, err := o.loadConfig(o.value("extfile"))
		if err != nil {
			return err
		}
		o.extensionFile = &loaded
	}
	section := cmp.Or(o.value("extensions"), o.extensionFile.get(defaultSection, "extensions"), defaultSection)
	return o.extendFrom(c, *o.extensionFile, section, "Error checking extension section")
}

func (o *openssl) acceptRequest() (pki.Certificate, error) {
	wanted, err := o.loadRequest(o.value("in"), "certificate request input")
	if err != nil {
		return wanted, err
	}
	granted, err := o.copyExtensions(wanted)
	if err == nil {
		o.Errorf("Certificate request self-signature ok\nsubject=%s\n", wanted.SubjectName)
	}
	return granted, err
}

// copyExtensions drops the extensions that a request asks for, unless the signer has said to copy them.
func (o *openssl) copyExtensions(wanted pki.Certificate) (pki.Certificate, error) {
	switch mode := o.value("copy_extensions"); strings.ToLower(mode) {
	case "copy", "copyall":
		return wanted, nil
	case "", "none":
		return pki.Certificate{Subject: wanted.Subject, SubjectName: wanted.SubjectName, Key: wanted.Key}, nil
	default:
		return wanted, fmt.Errorf("Invalid extension copy option: %s", mode)
	}
}

// sign dates a certificate, and has -CA issue it. Without that it is its own issuer.
func (o *openssl) sign(c pki.Certificate, days int) (_ pki.Certificate, err error) {
	if days > maxDays {
		return c, refusal.Errorf("-days is too large: the limit is %d", maxDays)
	}
	c.NotBefore = today(o.Process).Truncate(time.Second)
	c.NotAfter = c.NotBefore.AddDate(0, 0, days)
	issuer := c
	if o.has("CA") {
		if issuer, err = o.loadAuthority(); err != nil {
			return c, err
		}
	} else if len(c.Extensions) == 0 {
		// A root of X.509's first version has no way to say that it is one, and is taken to be.
		c.Authority = true
	}
	c.Serial, err = o.nextSerial()
	return issuer.Issue(c), err
}

func (o *openssl) loadAuthority() (authority pki.Certificate, err error) {
	all, err := o.loadCertificates(o.value("CA"), "CA certificate")
	if err != nil {
		return authority, err
	}
	key, err := o.loadKey(cmp.Or(o.value("CAkey"), o.value("CA")), "CA private key")
	if err == nil && key != all[0].Key {
		err = errors.New("CA certificate and CA private key do not match")
	}
	return all[0], err
}

// nextSerial is the number that was given, or the next in the authority's file, or else a random one.
func (o *openssl) nextSerial() (string, error) {
	if o.has("set_serial") {
		digits, isHex := strings.CutPrefix(o.value("set_serial"), "0x")
		serial, ok := parseSerial(digits, isHex)
		if !ok {
			return "", fmt.Errorf("%s: Use -help for summary.", o.command)
		}
		return serialText(serial), nil
	}
	next := fmt.Sprintf("%02x", 1+o.Random(127)) + pki.Random(o.Random).Hex(19)
	file := cmp.Or(o.value("CAserial"), strings.TrimSuffix(o.value("CA"), path.Ext(o.value("CA")))+".srl")
	if !o.has("CA") || o.command != "x509" || !o.has("CAserial", "CAcreateserial") && !o.Files.Exists(file) {
		return next, nil
	}
	if o.Files.Exists(file) || !o.has("CAcreateserial") {
		text, err := o.read(file)
		if err != nil {
			return "", err
		}
		last, ok := parseSerial(strings.TrimSpace(text), true)
		if !ok {
			return "", fmt.Errorf("Unable to load number from %s", file)
		}
		next = serialText(last.Add(last, big.NewInt(1)))
	}
	return next, o.write(file, strings.ToUpper(next)+"\n")
}

func parseSerial(digits string, isHex bool) (*big.Int, bool) {
	base := 10
	if isHex {
		base = 16
	}
	if len(digits) > maxSerialDigits || strings.HasPrefix(digits, "-") {
		return nil, false
	}
	return new(big.Int).SetString(digits, base)
}

func serialText(serial *big.Int) string { return cmp.Or(fmt.Sprintf("%x", serial.Bytes()), "00") }

// showCertificate prints what the options ask for, in their order.
func (o *openssl) showCertificate(c pki.Certificate) error {
	var text strings.Builder
	var shown []string
	for _, given := range o.options {
		if !slices.Contains(shown, given.name) {
			text.WriteString(o.describePart(c, given.name))
			shown = append(shown, given.name)
		}
	}
	seconds, err := o.number("checkend", 0)
	if err != nil {
		return err
	}
	willExpire := o.has("checkend") && c.NotAfter.Unix()-today(o.Process).Unix() <= int64(seconds)
	if o.has("checkend") {
		text.WriteString(choose(willExpire, "Certificate will expire\n", "Certificate will not expire\n"))
	} else {
		for _, check := range []option{{"checkhost", "Hostname"}, {"checkip", "IP"}} {
			if host := o.value(check.name); host != "" {
				verdict := choose(matchesHost(c, host), "does", "does NOT")
				fmt.Fprintf(&text, "%s %s %s match certificate\n", check.value, host, verdict)
			}
		}
		text.WriteString(choose(o.has("noout"), "", c.Encode()))
	}
	if err := o.write(o.value("out"), text.String()); err != nil || !willExpire {
		return err
	}
	return errReported
}

func (o *openssl) describePart(c pki.Certificate, name string) string {
	start, end := "notBefore="+formatDate(c.NotBefore)+"\n", "notAfter="+formatDate(c.NotAfter)+"\n"
	switch name {
	case "text":
		return describeCertificate(c)
	case "subject":
		return "subject=" + c.SubjectName + "\n"
	case "issuer":
		return "issuer=" + c.IssuerName + "\n"
	case "serial":
		return "serial=" + strings.ToUpper(c.Serial) + "\n"
	case "startdate":
		return start
	case "enddate":
		return end
	case "dates":
		return start + end
	case "ext":
		wanted := strings.Split(strings.ReplaceAll(o.value("ext"), " ", ""), ",")
		isUnwanted := func(extension string) bool { return !slices.Contains(wanted, extension) }
		c.Extensions = slices.DeleteFunc(slices.Clone(c.Extensions), isUnwanted)
		if len(c.Extensions) == 0 {
			o.Errorf("No extensions in certificate\n")
		}
		return describeExtensions(c, 0)
	default:
		return ""
	}
}

func choose(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}
