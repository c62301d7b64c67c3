package local

import (
	"bytes"
	"encoding/json"
	"regexp"
)

const longestDNSLabel = 63

// Consul's own pattern lets a backslash through too.
var notInDNSLabel = regexp.MustCompile(`[^A-Za-z0-9\\-]`)

// asLogged replaces the bytes that are not UTF-8, as the JSON of a log entry does. The catalog would otherwise never
// match the agent, and each full sync would register the definition again.
func asLogged[Definition any](given Definition) (logged Definition) {
	text, _ := json.Marshal(given) // It is plain data.
	if !bytes.Contains(text, []byte(`\ufffd`)) || json.Unmarshal(text, &logged) != nil {
		return given
	}
	return logged
}

// WarnOfName logs Consul's warning if a name cannot be a label in DNS. The kind is "Node" or "Service".
func WarnOfName(logf func(level, format string, args ...any), kind, field, name string) {
	const format = "%s name will not be discoverable via DNS due to %s: %s=%s"
	if notInDNSLabel.MatchString(name) {
		const cause = "invalid characters. Valid characters include all alpha-numerics and dashes."
		logf("WARN", format, kind, cause, field, name)
	} else if len(name) > longestDNSLabel {
		logf("WARN", format, kind, "it being too long. Valid lengths are between 1 and 63 bytes.", field, name)
	}
}
