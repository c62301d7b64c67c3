package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/refusal"
)

// The parser is recursive, and deep recursion overflows the stack in WebAssembly.
const (
	maxFileBytes = 64 << 10
	maxBrackets  = 200
)

var (
	deepLine = regexp.MustCompile(`(?m)^[ ?:-]{200}`)
	tlsKey   = regexp.MustCompile(`(-file|auto-tls|cert-auth|-allowed-\w+)$`)
)

// sections maps the two parts of the file that are about TLS to the prefixes of their flags.
var sections = map[string]string{"client-transport-security": "", "peer-transport-security": "peer-"}

// readFile sets the flags that a YAML file names. As etcd does, it passes over keys that it does not know.
func (f *flagSet) readFile(disk files.FS, name string) error {
	f.isFile = true
	text, err := disk.Read(name)
	if err != nil {
		return files.GoError("open", name, err)
	}
	brackets := strings.Count(text, "[") + strings.Count(text, "{")
	if len(text) > maxFileBytes || brackets > maxBrackets || deepLine.MatchString(text) {
		const format = "%s is over the limit of %d KiB, or of %d brackets or levels"
		return refusal.Errorf(format, name, maxFileBytes>>10, maxBrackets)
	}
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return fmt.Errorf("error converting YAML to JSON: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(converted))
	decoder.UseNumber()
	var document any
	if err := decoder.Decode(&document); err != nil {
		return err
	}
	settings, isMap := document.(map[string]any)
	if !isMap && document != nil {
		return cannotUnmarshal(kindOf(document), "value of type embed.configYAML")
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if err := f.setKey(key, settings[key]); err != nil {
			return err
		}
	}
	return nil
}

func (f *flagSet) setKey(key string, value any) error {
	prefix, isSection := sections[key]
	if !isSection {
		// TLS is set only in those sections.
		if tlsKey.MatchString(key) {
			return nil
		}
		return f.setValue(key, key, value)
	}
	section, _ := value.(map[string]any)
	for _, inner := range slices.Sorted(maps.Keys(section)) {
		name := prefix + inner
		if strings.HasPrefix(inner, "allowed-") {
			name = cmp.Or(prefix, "client-") + "cert-" + inner
		}
		if err := f.setValue(key+"."+inner, name, section[inner]); err != nil {
			return err
		}
	}
	return nil
}

// setValue gives a flag a value of the file, which must be of the type that etcd's own field has.
func (f *flagSet) setValue(key, name string, value any) error {
	declared := f.Lookup(name)
	if declared == nil || value == nil || value == "" {
		return nil
	}
	text, wanted := fmt.Sprint(value), typeOf(declared)
	if name == "log-outputs" || name == "cipher-suites" || strings.Contains(name, "-allowed-") && f.series >= "3.6" {
		wanted = "[]string"
	}
	switch value.(type) {
	case []any:
		if wanted == "[]string" || strings.Contains(name, "-allowed-") {
			return f.Set(name, strings.Join(strings.Fields(strings.Trim(text, "[]")), ","))
		}
	case json.Number:
		if wanted == "time.Duration" {
			text += "ns"
		}
		if wanted != "bool" && !strings.HasSuffix(wanted, "string") && f.Set(name, text) == nil {
			return nil
		}
	case bool:
		if wanted == "bool" {
			return f.Set(name, text)
		}
	case string:
		if wanted != "string" {
			break
		}
		if err := f.Set(name, text); err != nil {
			return fmt.Errorf("unexpected error setting up %s: %w", name, err)
		}
		return nil
	}
	kind, holder := kindOf(value), "configYAML.Config"
	if kind == "number" && wanted != "bool" && !strings.HasSuffix(wanted, "string") {
		kind += " " + fmt.Sprint(value)
	}
	if strings.Contains(key, ".") {
		holder = "securityConfig.configJSON"
	} else if strings.HasSuffix(name, "-urls") || slices.Contains([]string{"cors", "host-whitelist", "feature-gates"}, name) {
		holder = "configYAML.configJSON"
	}
	return cannotUnmarshal(kind, "struct field "+holder+"."+key+" of type "+wanted)
}

func typeOf(declared *flag.Flag) string {
	if _, isMilliseconds := declared.Value.(*milliseconds); isMilliseconds {
		return "uint"
	}
	if _, isSwitch := declared.Value.(interface{ IsBoolFlag() bool }); isSwitch {
		return "bool"
	}
	if getter, ok := declared.Value.(flag.Getter); ok {
		return fmt.Sprintf("%T", getter.Get())
	}
	return "string"
}

func kindOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "bool"
	case []any:
		return "array"
	default:
		return "object"
	}
}

func cannotUnmarshal(kind, into string) error {
	return fmt.Errorf("error unmarshaling JSON: while decoding JSON: json: cannot unmarshal %s into Go %s", kind, into)
}
