package certs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
)

// attributes has the short and the long name of each part of a subject.
var attributes = []option{
	{"CN", "commonName"}, {"O", "organizationName"}, {"OU", "organizationalUnitName"}, {"C", "countryName"},
	{"ST", "stateOrProvinceName"}, {"L", "localityName"}, {"DC", "domainComponent"}, {"UID", "userId"},
	{"emailAddress", "emailAddress"}, {"serialNumber", "serialNumber"}, {"street", "streetAddress"},
	{"postalCode", "postalCode"},
}

var (
	// subjectPart is what follows one slash of -subj, where a backslash escapes the next character.
	subjectPart   = regexp.MustCompile(`/((?:[^/\\]|\\.)+)`)
	escapePattern = regexp.MustCompile(`\\(.)`)
)

// req makes or shows a request for a certificate. With -x509 or -CA it makes the certificate itself.
func (o *openssl) req() error {
	signs := o.has("x509", "CA")
	days, err := o.number("days", defaultDays)
	switch {
	case err != nil:
		return err
	case days <= 0:
		return o.misuse("Non-positive number %q for option -days", o.value("days"))
	case o.has("days") && !signs:
		o.Errorf("Ignoring -days without -x509; not generating a certificate\n")
	}
	settings, _ := o.parseConfig("", systemConfig) // It has no error in it.
	if o.has("config") {
		if settings, err = o.loadConfig(o.value("config")); err != nil {
			return err
		}
	}
	var c pki.Certificate
	isNew := o.has("new", "newkey") || signs && !o.has("in")
	if !isNew {
		if c, err = o.readRequest(signs); err != nil {
			return err
		}
	}
	if isNew || signs {
		if err := o.addRequestedExtensions(&c, settings, signs); err != nil {
			return err
		}
	}
	if isNew {
		if c.Key, err = o.provideKey(settings); err != nil {
			return err
		}
	}
	if isNew || o.has("subj") {
		if err := o.nameSubject(&c, settings); err != nil {
			return err
		}
	}
	if signs {
		if c, err = o.signRequest(c, days, isNew); err != nil {
			return err
		}
	}
	return o.showRequest(c, signs)
}

func (o *openssl) readRequest(signs bool) (pki.Certificate, error) {
	c, err := o.loadRequest(o.value("in"), "X509 request")
	if err != nil || !signs {
		return c, err
	}
	return o.copyExtensions(c)
}

func (o *openssl) signRequest(c pki.Certificate, days int, isNew bool) (pki.Certificate, error) {
	if !isNew && !o.has("CA") {
		if !o.has("key") {
			return c, errors.New("Must provide a signature key using -key or provide -CA / -CAkey")
		}
		var err error
		if c.Key, err = o.loadKey(o.value("key"), "private key"); err != nil {
			return c, err
		}
	}
	return o.sign(c, days)
}

func (o *openssl) addRequestedExtensions(c *pki.Certificate, settings config, signs bool) error {
	section, kind := cmp.Or(o.value("reqexts"), settings.get("req", "req_extensions")), "request"
	if signs {
		section, kind = cmp.Or(o.value("extensions"), settings.get("req", "x509_extensions")), "x509"
	}
	if section != "" {
		if err := o.extendFrom(c, settings, section, "Error checking "+kind+" extension section"); err != nil {
			return err
		}
	}
	var added []option
	for _, text := range o.all("addext") {
		name, value, _ := strings.Cut(text, "=")
		added = append(added, option{strings.TrimSpace(name), strings.TrimSpace(value)})
	}
	err := o.extend(c, settings, added)
	if errors.Is(err, errBadExtension) {
		return errors.New("Error checking extensions defined using -addext")
	}
	return err
}

// provideKey reads the key of a new request, or makes and writes one.
func (o *openssl) provideKey(settings config) (pki.Key, error) {
	if o.has("key") {
		return o.loadKey(o.value("key"), "private key")
	}
	if !o.has("nodes", "noenc") && settings.get("req", "encrypt_key") != "no" {
		return "", refusal.Errorf("keys with a pass phrase are not modelled; add -nodes")
	}
	algorithm, parameter, _ := strings.Cut(cmp.Or(o.value("newkey"), "rsa"), ":")
	if algorithm == "rsa" {
		parameter = cmp.Or(parameter, settings.get("req", "default_bits"))
	}
	key, err := o.newKey(algorithm, parameter)
	if err != nil {
		return "", err
	}
	err = o.write(cmp.Or(o.value("keyout"), settings.get("req", "default_keyfile")), key.Encode())
	if err == nil {
		o.Errorf("-----\n")
	}
	return key, err
}

// nameSubject takes the subject from -subj, or else from the configuration.
func (o *openssl) nameSubject(c *pki.Certificate, settings config) error {
	parts, err := o.subjectParts(settings)
	if err != nil {
		return err
	}
	var shown []string
	c.Subject = ""
	for _, part := range parts {
		at := findName(attributes, part.name)
		switch {
		case at < 0:
			o.Errorf("req warning: Skipping unknown subject name attribute %q\n", part.name)
		case part.value == "":
			o.Errorf("req warning: No value provided for subject name attribute %q, skipped\n", part.name)
		case strings.ContainsFunc(part.value, unicode.IsControl) || part.value != strings.TrimSpace(part.value):
			return refusal.Errorf("control characters and outer spaces in a subject, as in %q, are not modelled", part.value)
		default:
			shown = append(shown, attributes[at].name+" = "+quoteAttribute(part.value))
			if attributes[at].name == "CN" {
				c.Subject = part.value
			}
		}
	}
	c.SubjectName = strings.Join(shown, ", ")
	return nil
}

func (o *openssl) subjectParts(settings config) (parts []option, err error) {
	if !o.has("subj") {
		parts, _ = settings.section(settings.get("req", "distinguished_name"))
		if settings.get("req", "prompt") != "no" || len(parts) == 0 {
			return nil, refusal.Errorf("asking for the subject is not modelled; give -subj, or `prompt = no` in -config")
		}
		// A number before a dot lets a section have a name twice.
		for i, part := range parts {
			parts[i].name = part.name[strings.Index(part.name, ".")+1:]
		}
		return parts, nil
	}
	subject := o.value("subj")
	if !strings.HasPrefix(subject, "/") {
		return nil, fmt.Errorf("req: subject name is expected to be in the format /type0=value0/type1=value1/type2=... "+
			`where characters may be escaped by \. This name is not in that format: '%s'`, subject)
	}
	o.Spend(100 * len(subject))
	for _, match := range subjectPart.FindAllStringSubmatch(subject, -1) {
		name, value, found := strings.Cut(match[1], "=")
		if !found {
			return nil, fmt.Errorf("req: Missing '=' after RDN type string '%s' in subject name string", name)
		}
		parts = append(parts, option{name, escapePattern.ReplaceAllString(value, "$1")})
	}
	return parts, nil
}

func quoteAttribute(value string) string {
	value = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)
	if strings.ContainsAny(value, ",+<>;") {
		return `"` + value + `"`
	}
	return value
}

func (o *openssl) showRequest(c pki.Certificate, isSigned bool) error {
	describe, encode := describeRequest, pki.Certificate.EncodeRequest
	if isSigned {
		describe, encode = describeCertificate, pki.Certificate.Encode
	} else if o.has("verify") {
		o.Errorf("Certificate request self-signature verify OK\n")
	}
	var text string
	if o.has("text") {
		text += describe(c)
	}
	if o.has("subject") {
		text += "subject=" + c.SubjectName + "\n"
	}
	if !o.has("noout") {
		text += encode(c)
	}
	return o.write(o.value("out"), text)
}
