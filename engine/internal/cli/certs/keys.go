package certs

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/refusal"
)

// curve is one of the curves that etcd can use.
type curve struct {
	name, nistName string
	bits           int
}

var curves = []curve{{"prime256v1", "P-256", 256}, {"secp384r1", "P-384", 384}, {"secp521r1", "P-521", 521}}

func findCurve(name string) (curve, error) {
	for _, c := range curves {
		if name == c.name || name == c.nistName {
			return c, nil
		}
	}
	return curve{}, refusal.Errorf("the curve %q is not modelled; use prime256v1, secp384r1 or secp521r1", name)
}

// newKey makes a key. The parameter is its size or curve, which -pkeyopt can give instead.
func (o *openssl) newKey(algorithm, parameter string) (pki.Key, error) {
	for _, setting := range o.all("pkeyopt") {
		name, value, _ := strings.Cut(setting, ":")
		if name != "rsa_keygen_bits" && name != "ec_paramgen_curve" {
			return "", refusal.Errorf("-pkeyopt %s is not modelled", name)
		}
		parameter = value
	}
	switch strings.ToLower(algorithm) {
	case "rsa":
		bits, err := strconv.Atoi(cmp.Or(parameter, "2048"))
		if err != nil {
			return "", o.misuse("Can't parse %q as a number", parameter)
		}
		// Go's TLS takes no other sizes.
		if bits < 1024 || bits > 8192 {
			return "", refusal.Errorf("a key of %d bits is not modelled; use 1024 to 8192", bits)
		}
		return pki.NewKey(fmt.Sprint("rsa:", bits), o.Random), nil
	case "ec":
		if parameter == "" {
			return "", fmt.Errorf("%s: Error generating %s key", o.command, algorithm)
		}
		c, err := findCurve(parameter)
		return pki.NewKey("ec:"+c.name, o.Random), err
	case "ed25519":
		return pki.NewKey("ed25519", o.Random), nil
	default:
		return "", refusal.Errorf("the algorithm %q is not modelled; use RSA, EC or ED25519", algorithm)
	}
}

func (o *openssl) writeNewKey(algorithm, parameter string) error {
	key, err := o.newKey(algorithm, parameter)
	if err != nil {
		return err
	}
	if err := o.write(o.value("out"), key.Encode()); refusal.Is(err) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", o.command, err)
	}
	return nil
}

func (o *openssl) genrsa() error {
	if len(o.operands) > 1 {
		return fmt.Errorf("Extra arguments given.\n%s: Use -help for summary.", o.command)
	}
	return o.writeNewKey("rsa", strings.Join(o.operands, ""))
}

func (o *openssl) ecparam() error {
	if !o.has("genkey") || !o.has("name") {
		return refusal.Errorf("only -genkey with -name is modelled")
	}
	return o.writeNewKey("ec", o.value("name"))
}

func (o *openssl) genpkey() error {
	if !o.has("algorithm") {
		return fmt.Errorf("%s: Use -help for summary.", o.command)
	}
	return o.writeNewKey(o.value("algorithm"), "")
}
