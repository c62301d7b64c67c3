package gateway

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/mvcc"
)

// enum is a type of int32 whose values have names.
type enum interface {
	// names returns the type's name in etcd's API, and those of its values in order.
	names() (own string, values []string)
}

// enumJSON is a value's name, or its number if it has none.
func enumJSON(e enum, value int32) ([]byte, error) {
	if _, names := e.names(); value >= 0 && int(value) < len(names) {
		return json.Marshal(names[value])
	}
	return json.Marshal(value)
}

// isUnknownName is true of a name that an enum lacks. Like an unknown field, it is dropped.
func isUnknownName(target reflect.Value, t token) bool {
	e, isEnum := reflect.TypeAssert[enum](target)
	if !isEnum {
		return false
	}
	name, isName := t.text()
	_, names := e.names()
	return isName && !slices.Contains(names, name)
}

// setScalar stores a token, if it suits the target. It returns the name of the target's kind, for an error.
func setScalar(target reflect.Value, t token) (kind string, ok bool) {
	text, isString := t.text()
	if !isString {
		text = t.raw
	}
	switch value := target.Interface().(type) {
	case bool:
		target.SetBool(t.raw == "true")
		return "bool", t.raw == "true" || t.raw == "false"
	case string:
		target.SetString(text)
		return "string", isString
	case mvcc.Bytes:
		decoded, err := base64For(text).DecodeString(text)
		target.SetString(string(decoded))
		return "bytes", isString && err == nil
	case enum:
		if _, names := value.names(); isString {
			target.SetInt(int64(max(slices.Index(names, text), 0)))
			return "enum", true
		}
		n, err := strconv.ParseInt(wholeNumber(text), 10, 32)
		target.SetInt(n)
		return "enum", err == nil
	case uint64:
		n, err := strconv.ParseUint(wholeNumber(text), 10, 64)
		target.SetUint(n)
		return "uint64", err == nil
	default:
		n, err := strconv.ParseInt(wholeNumber(text), 10, 64)
		target.SetInt(n)
		return "int64", err == nil
	}
}

// base64For allows either alphabet, with or without padding.
func base64For(text string) *base64.Encoding {
	encoding := base64.StdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.URLEncoding
	}
	if len(text)%4 != 0 {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	return encoding
}

var numberPattern = regexp.MustCompile(`^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$`)

// wholeNumber rewrites a number such as 1.5e1 in plain digits. It is empty if the number is not whole, or is vast.
func wholeNumber(text string) string {
	const mostDigits = 20
	parts := numberPattern.FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	sign, fraction := parts[1], parts[3]
	digits := strings.TrimLeft(parts[2]+fraction, "0")
	if digits == "" {
		return "0"
	}
	exponent, err := strconv.ParseInt(parts[4], 10, 32)
	if err != nil && parts[4] != "" {
		return ""
	}
	significant := strings.TrimRight(digits, "0")
	zeros := exponent - int64(len(fraction)) + int64(len(digits)-len(significant))
	if zeros < 0 || zeros > mostDigits {
		return ""
	}
	return sign + significant + strings.Repeat("0", int(zeros))
}

// setLegacyScalar is setScalar for the legacy gateway, which leaves most of the work to encoding/json.
func setLegacyScalar(target reflect.Value, text string) error {
	unquoted := strings.TrimSuffix(strings.TrimPrefix(text, `"`), `"`)
	switch value := target.Interface().(type) {
	case mvcc.Bytes:
		var decoded []byte
		err := legacyUnmarshal(text, &decoded)
		target.SetString(string(decoded))
		return err
	case enum:
		if own, names := value.names(); unquoted != text {
			if !slices.Contains(names, unquoted) {
				return fmt.Errorf("unknown value %q for enum %s", unquoted, own)
			}
			text = strconv.Itoa(slices.Index(names, unquoted))
		}
	case int64, uint64:
		text = unquoted
	}
	return legacyUnmarshal(text, target.Addr().Interface())
}

// legacyUnmarshal keeps only the text of an error, so that the end of a value is not taken for that of the body.
func legacyUnmarshal(text string, target any) error {
	if err := json.Unmarshal([]byte(text), target); err != nil {
		return errors.New(err.Error())
	}
	return nil
}
