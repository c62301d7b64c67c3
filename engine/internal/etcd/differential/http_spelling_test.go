package differential

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file writes one request in any of the ways that the gateway reads, or in a way that it does not.

var (
	bytesFields = []string{"key", "range_end", "value"}
	enumValues  = map[string][]string{
		"sort_order":  {"NONE", "ASCEND", "DESCEND"},
		"sort_target": {"KEY", "VERSION", "CREATE", "MOD", "VALUE"},
		"result":      {"EQUAL", "GREATER", "LESS", "NOT_EQUAL"},
		"target":      {"VERSION", "CREATE", "MOD", "VALUE", "LEASE"},
		"filters":     {"NOPUT", "NODELETE"},
		"permType":    {"READ", "WRITE", "READWRITE"},
		"action":      {"GET", "ACTIVATE", "DEACTIVATE"},
		"alarm":       {"NONE", "NOSPACE", "CORRUPT"},
	}
)

// verbatim is text that goes into a body as it is.
type verbatim string

func (g *generator) spellPath(path string) string {
	for _, aliased := range []string{"revoke", "timetolive", "leases"} {
		if path == "/v3/lease/"+aliased && g.oneIn(3) {
			path = "/v3/kv/lease/" + aliased
		}
	}
	if g.oneIn(10) {
		return strings.Replace(path, "/v3/", "/v3beta/", 1)
	}
	return path
}

// varyWatch sets the options that leave the watch sure to end with a put.
func (g *generator) varyWatch(create object) {
	create["prev_kv"], create["fragment"], create["progress_notify"] = g.oneIn(2), g.oneIn(4), g.oneIn(4)
	create["watch_id"] = json.Number(fmt.Sprint(sometimes(g, 3, g.IntN(100))))
	create["filters"] = sometimes(g, 3, []any{"NODELETE"})
}

func (g *generator) spell(message object) string {
	if len(message) == 0 && g.oneIn(2) {
		return ""
	}
	// The gateway takes no notice of what follows a message, except on a stream.
	return g.space() + g.spellValue("", message) + sometimes(g, 30, pick(g, "\n", " x", "]"))
}

func (g *generator) space() string { return sometimes(g, 6, pick(g, " ", "\n", "\t ", "\r\n  ")) }

func (g *generator) spellValue(field string, value any) string {
	switch v := value.(type) {
	case object:
		return "{" + strings.Join(g.spellFields(v), ","+g.space()) + g.space() + "}"
	case []any:
		return "[" + strings.Join(each(v, func(item any) string { return g.space() + g.spellValue(field, item) }), ",") + "]"
	case json.Number:
		return g.spellNumber(field, v.String())
	case string:
		return g.spellString(field, v)
	case verbatim:
		return string(v)
	default:
		return show(v)
	}
}

func (g *generator) spellFields(message object) (fields []string) {
	for _, name := range slices.Sorted(maps.Keys(message)) {
		text := g.spellValue(name, message[name])
		_, isSpoilt := message[name].(verbatim)
		isZero := !isSpoilt && slices.Contains([]string{"null", "false", "0", `""`, "[]"}, text)
		if isZero && !g.oneIn(4) {
			continue
		}
		if isZero && g.oneIn(3) {
			text = "null"
		}
		if g.oneIn(3) {
			name = camelCase(name)
		}
		fields = append(fields, show(name)+g.space()+":"+g.space()+text)
	}
	if g.oneIn(15) {
		fields = append(fields, pick(g, `"colour":"é"`, `"Key":7`, `"extra":{"key":[1,{"a":"]}\""}]}`, `"":null`))
	}
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return fields
}

func camelCase(name string) string {
	first, rest, isCompound := strings.Cut(name, "_")
	if !isCompound {
		return name
	}
	return first + camelCase(strings.ToUpper(rest[:1])+rest[1:])
}

func (g *generator) spellNumber(field, digits string) string {
	if names := enumValues[field]; names != nil {
		return pick(g, digits, show(names[digits[0]-'0']))
	}
	if g.oneIn(8) {
		digits += pick(g, ".0", "e0", ".00E+0", "E-0")
	} else if strings.HasSuffix(digits, "00") && g.oneIn(2) {
		digits = strings.TrimSuffix(digits, "00") + "e2"
	}
	return pick(g, digits, `"`+digits+`"`)
}

func (g *generator) spellString(field, text string) string {
	switch number := slices.Index(enumValues[field], text); {
	case number == 0 && g.oneIn(4):
		return `"unheard of"`
	case number >= 0 && g.oneIn(3):
		return fmt.Sprint(number)
	case slices.Contains(bytesFields, field) && g.oneIn(2):
		text = pick(g, text, strings.TrimRight(text, "="))
		return show(pick(g, text, strings.NewReplacer("+", "-", "/", "_").Replace(text)))
	case text != "" && text[0] < 0x80 && g.oneIn(20):
		return fmt.Sprintf(`"\u%04x%s`, text[0], show(text[1:])[1:])
	default:
		return show(text)
	}
}

// spoil returns a body that the gateway must refuse, and leaves the message as it is.
func (g *generator) spoil(path string, message object) string {
	whole := g.spellValue("", message)
	switch n := g.IntN(10); {
	case n < 1 || len(message) == 0:
		return pick(g, "[]", "null", "7", `"text"`, "key=x", "{'a':1}", "{,}", whole[:len(whole)-1]+",}")
	case n < 3:
		return whole[:1+g.IntN(len(whole)-1)]
	case n < 4 && strings.HasSuffix(path, "/range"):
		return g.spellValue("", with(message, pick(g, "sort_order", "sort_target"), verbatim(pick(g, "5", "-1"))))
	case n < 4 && strings.HasSuffix(path, "/txn"):
		return pick(g,
			`{"success":[{"request_get":{"key":"YQ=="}}]}`, `{"failure":[null]}`,
			`{"success":[{"request_put":{"key":"YQ=="}, "requestRange":{"key":"YQ=="}}]}`,
			`{"compare":[{"key":"YQ==","version":1,"value":"YQ=="}]}`)
	default:
		return g.spellValue("", g.spoilField(message))
	}
}

// spoilField gives one field, at any depth, a value of the wrong kind, or a second value.
func (g *generator) spoilField(message object) object {
	name := pick(g, slices.Sorted(maps.Keys(message))...)
	wrong := []verbatim{"[[]]", "1.5", "1e99", verbatim(`null, "` + camelCase(name) + `": null`)}
	switch value := message[name].(type) {
	case object:
		if len(value) > 0 && !g.oneIn(4) {
			return with(message, name, g.spoilField(value))
		}
	case []any:
		if len(value) > 0 && !g.oneIn(4) {
			spoilt := slices.Clone(value)
			at := g.IntN(len(value))
			spoilt[at] = g.spoilField(value[at].(object))
			return with(message, name, spoilt)
		}
		wrong = append(wrong, "{}", `"a"`)
	case json.Number:
		if enumValues[name] == nil {
			wrong = append(wrong, `"x"`, `""`, `" 1"`, `"01"`, `"0x10"`, `"+1"`, "9223372036854775808", "true", "{}")
		}
	case bool:
		wrong = append(wrong, `"true"`, "1", "{}")
	case string:
		wrong = append(wrong, "false", "{}", "\"\xff\"")
		if slices.Contains(bytesFields, name) {
			wrong = append(wrong, `"my key!"`, `"a"`, `"YQ="`, `"é"`, `"a+b_"`, "12")
		}
	}
	return with(message, name, pick(g, wrong...))
}

func with(message object, name string, value any) object {
	changed := maps.Clone(message)
	changed[name] = value
	return changed
}
