// Package library has the functions of consul-template 0.25.0 that only compute, and the values that templates
// are given. A function that can do more work than its arguments and its result show counts that on a meter.
package library

import (
	"encoding/base64"
	"strings"
	"text/template"

	"raftarium/engine/internal/cli/replicate/internal/render"
	"raftarium/engine/internal/refusal"
)

// functions are those that need the meter.
type functions struct{ meter render.Meter }

// Functions makes the functions of one execution, with a scratch pad of their own.
func Functions(meter render.Meter) template.FuncMap {
	f := functions{meter}
	pad := &Scratch{meter: meter, values: map[string]any{}}
	return template.FuncMap{
		"scratch": func() *Scratch { return pad },

		"base64Decode":    base64Decoder("base64Decode", base64.StdEncoding),
		"base64Encode":    base64Encoder(base64.StdEncoding),
		"base64URLDecode": base64Decoder("base64URLDecode", base64.URLEncoding),
		"base64URLEncode": base64Encoder(base64.URLEncoding),
		"indent":          f.indent,
		"join":            f.join,
		"regexMatch":      f.regexMatch,
		"regexReplaceAll": f.regexReplaceAll,
		"replaceAll":      f.replaceAll,
		"sha256Hex":       sha256Hex,
		"split":           split,
		"toLower":         strings.ToLower,
		"toTitle":         strings.Title, //nolint:staticcheck // The real function is this one, with its faults.
		"toUpper":         strings.ToUpper,
		"trimSpace":       strings.TrimSpace,

		"parseBool":    parser("parseBool", parseBool),
		"parseFloat":   parser("parseFloat", parseFloat),
		"parseInt":     parseInt,
		"parseUint":    parser("parseUint", parseUint),
		"parseJSON":    f.parseJSON,
		"toJSON":       f.toJSON,
		"toJSONPretty": f.toJSONPretty,
		"toYAML":       f.toYAML,

		"byKey":          f.byKey,
		"byMeta":         f.byMeta,
		"byTag":          f.byTag,
		"contains":       func(item, list any) bool { return f.in(list, item) },
		"containsAll":    func(items []any, list any) bool { return f.countIn(list, items) == len(items) },
		"containsAny":    func(items []any, list any) bool { return f.countIn(list, items) > 0 },
		"containsNone":   func(items []any, list any) bool { return f.countIn(list, items) == 0 },
		"containsNotAll": func(items []any, list any) bool { return f.countIn(list, items) < len(items) },
		"explode":        f.explode,
		"explodeMap":     f.explodeMap,
		"in":             f.in,
		"loop":           f.loop,

		"add":      arithmetic("add", add[int64], add[uint64], add[float64]),
		"subtract": arithmetic("subtract", subtract[int64], subtract[uint64], subtract[float64]),
		"multiply": arithmetic("multiply", multiply[int64], multiply[uint64], multiply[float64]),
		"divide":   arithmetic("divide", divide[int64], divide[uint64], divide[float64]),
		"modulo":   arithmetic[int64, uint64, float64]("modulo", modulo, modulo, nil),
		"minimum":  chooser("minimum", -1),
		"maximum":  chooser("maximum", +1),

		"secret":    refused("secret", "Vault"),
		"secrets":   refused("secrets", "Vault"),
		"connect":   refused("connect", "Connect"),
		"caRoots":   refused("caRoots", "Connect"),
		"caLeaf":    refused("caLeaf", "Connect"),
		"plugin":    refused("plugin", "plugins"),
		"sockaddr":  refused("sockaddr", "network interfaces"),
		"parseYAML": refused("parseYAML", "the reading of YAML in a template"),
		"toTOML":    refused("toTOML", "TOML"),
	}
}

func refused(name, feature string) any {
	return func(...any) (any, error) {
		return nil, refusal.Errorf("%s is not supported: Raftarium does not model %s", name, feature)
	}
}
