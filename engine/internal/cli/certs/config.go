package certs

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"raftarium/engine/internal/refusal"
)

const defaultSection = "default"

// systemConfig is what matters here of the openssl.cnf that comes with OpenSSL.
const systemConfig = `[req]
x509_extensions = v3_ca
[v3_ca]
basicConstraints = critical,CA:true
[v3_req]
basicConstraints = CA:FALSE
keyUsage = nonRepudiation, digitalSignature, keyEncipherment
`

// maxValueBytes is OpenSSL's own limit on a value once its variables are expanded.
const maxValueBytes = 65536

// variablePattern matches $name, $section::name, and either in braces or parentheses.
var variablePattern = regexp.MustCompile(`\$[{(]?(?:(\w+)::)?(\w+)[})]?`)

// config is a file in the format of openssl.cnf.
type config struct {
	// names lists each section's names in order.
	names  map[string][]string
	values map[configKey]string
}

type configKey struct{ section, name string }

// get returns a value from a section, or else from the top of the file.
func (c config) get(section, name string) string {
	return cmp.Or(c.values[configKey{section, name}], c.values[configKey{defaultSection, name}])
}

// section returns a section's settings in order.
func (c config) section(name string) (settings []option, found bool) {
	names, found := c.names[name]
	for _, key := range names {
		settings = append(settings, option{key, c.values[configKey{name, key}]})
	}
	return settings, found
}

func (o *openssl) loadConfig(name string) (config, error) {
	text, err := o.read(name)
	if err != nil {
		return config{}, err
	}
	return o.parseConfig(name, text)
}

func (o *openssl) parseConfig(file, text string) (config, error) {
	c := config{names: map[string][]string{defaultSection: nil}, values: map[configKey]string{}}
	section := defaultSection
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		name, value, isSetting := strings.Cut(line, "=")
		value, isExpanded := o.expand(c, section, strings.Trim(strings.TrimSpace(value), `"'`))
		switch {
		case line == "":
		case strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]"):
			section = strings.TrimSpace(line[1 : len(line)-1])
			if _, isKnown := c.names[section]; !isKnown {
				c.names[section] = nil
			}
		case strings.HasPrefix(line, "."):
			return c, refusal.Errorf("%s:%d: directives such as .include are not modelled", file, i+1)
		case !isSetting || !isExpanded:
			return c, fmt.Errorf("%s: Error on line %d of config file %q", o.command, i+1, file)
		default:
			key := configKey{section, strings.TrimSpace(name)}
			if _, isKnown := c.values[key]; !isKnown {
				c.names[section] = append(c.names[section], key.name)
			}
			c.values[key] = value
		}
	}
	return c, nil
}

// expand replaces the variables in a value. It fails if one has no value, or if the result is too long.
func (o *openssl) expand(c config, section, value string) (expanded string, ok bool) {
	ok = true
	length := len(value)
	expanded = variablePattern.ReplaceAllStringFunc(value, func(variable string) string {
		parts := variablePattern.FindStringSubmatch(variable)
		text := c.get(cmp.Or(parts[1], section), parts[2])
		if parts[1] == "ENV" {
			text = cmp.Or(o.Getenv(parts[2]), text)
		}
		length += len(text)
		ok = ok && text != "" && length <= maxValueBytes
		if !ok {
			return ""
		}
		o.Spend(10 * len(text))
		return text
	})
	return expanded, ok
}
