package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/refusal"
)

// These two limits on a body of JSON are Raftarium's.
const (
	maxBodyBytes = 512 << 10
	maxNesting   = 32
)

// decode reads the first value in the body, and turns away a field that it does not know. Its error is a refusal,
// or the cause alone: each route has its own words before that.
func (e *exchange) decode(value any) error {
	switch {
	case len(e.Body) > maxBodyBytes:
		return refusal.Errorf("a body of JSON can have at most %d KiB", maxBodyBytes>>10)
	case nestingOf(e.Body) > maxNesting:
		return refusal.Errorf("a body of JSON can be nested at most %d deep", maxNesting)
	}
	err := decodeStrictly(e.Body, value)
	if mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch {
		return reword(mismatch)
	}
	return err
}

func decodeStrictly(text string, value any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}

// decodeRequest is decode with the words that most routes have.
func (e *exchange) decodeRequest(value any) error {
	return decodeFailure("Request decode failed", e.decode(value))
}

func decodeFailure(words string, err error) error {
	if err == nil || refusal.Is(err) {
		return err
	}
	return badRequest("%s: %v", words, err)
}

func nestingOf(text string) (deepest int) {
	depth, isInString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			isInString = !isInString
		case isInString && c == '\\':
			i++
		case isInString:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}

// Consul has a type of its own for each of these strings, and its errors name the type.
type (
	nodeID      string
	checkID     string
	serviceKind string
	behavior    string
)

// consulTypes has Consul's name for each type that a body is decoded into.
var consulTypes = map[string]string{
	"nodeID": "types.NodeID", "checkID": "types.CheckID", "serviceKind": "structs.ServiceKind",
	"behavior": "structs.SessionBehavior", "ServiceCheck": "structs.ServiceCheck",
	"Weights": "structs.Weights", "ServiceAddress": "structs.ServiceAddress",
	"registerBody": "structs.RegisterRequest", "serviceRow": "structs.NodeService",
	"checkBody": "structs.HealthCheck", "checkBodies": "structs.HealthChecks", "serviceChecks": "structs.CheckTypes",
	"checkUpdate": "agent.checkUpdate", "autopilotBody": "api.AutopilotConfiguration",
	"txnOps": "api.TxnOps", "txnOp": "api.TxnOp",
	"keyOp": "api.KVTxnOp", "nodeOp": "api.NodeTxnOp", "serviceOp": "api.ServiceTxnOp", "checkOp": "api.CheckTxnOp",
	"keyVerb": "api.KVOp", "nodeVerb": "api.NodeOp", "serviceVerb": "api.ServiceOp", "checkVerb": "api.CheckOp",
	"Node": "api.Node", "agentService": "api.AgentService", "agentWeights": "api.AgentWeights",
	"agentCheck": "api.HealthCheck",
}

// reword says that a value has the wrong type, in the names of Consul's types. The structs that Consul decodes
// through an alias have no name there, and so none here.
func reword(mismatch *json.UnmarshalTypeError) error {
	wanted := mismatch.Type.String()
	if qualifier, name, isNamed := strings.Cut(wanted, "."); isNamed && consulTypes[name] != "" {
		wanted = qualifier[:strings.LastIndexAny(qualifier, "]*")+1] + consulTypes[name]
	} else if isNamed {
		wanted = "struct"
	}
	if mismatch.Field == "" {
		return fmt.Errorf("json: cannot unmarshal %s into Go value of type %s", mismatch.Value, wanted)
	}
	ownersPackage, owner, _ := strings.Cut(consulTypes[mismatch.Struct], ".")
	if ownersPackage == "api" {
		wanted = strings.Replace(wanted, "structs.", "api.", 1)
	}
	field := strings.ReplaceAll(mismatch.Field, "checkFields.", "")
	// Consul's Go does not say where the value is in a service's check, or in a check's definition.
	if first, _, _ := strings.Cut(field, "."); owner == "" && (first == "Check" || first == "Checks") {
		field = first
	} else if outer, _, isInside := strings.Cut(field, ".Definition."); isInside {
		field = outer + ".Definition"
	}
	const format = "json: cannot unmarshal %s into Go struct field %s.%s of type %s"
	return fmt.Errorf(format, mismatch.Value, owner, field, wanted)
}

// duration is text such as "10s", or a number of nanoseconds. Any other value is taken for 0.
type duration time.Duration

func (d *duration) UnmarshalJSON(text []byte) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	switch value := value.(type) {
	case string:
		parsed, err := time.ParseDuration(value)
		if err != nil {
			return consuldb.DurationError(err)
		}
		*d = duration(parsed)
	case float64:
		// What a larger number converts to depends on the processor.
		const limit = 1 << 62
		*d = duration(max(-limit, min(value, limit)))
	}
	return nil
}

func (d duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// isBlank reports whether decoded JSON has nothing in it but zero values. Client libraries send such objects for
// the features that a program does not use.
func isBlank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			// An empty sidecar asks for one with every default.
			isSidecar := field != nil && strings.HasPrefix(strings.ToLower(name), "sidecar")
			if isSidecar || !isBlank(field) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	default:
		return value == nil || value == "" || value == false || value == 0.0
	}
}

func refuseConnect(kind serviceKind, proxy, connect any) error {
	if kind != "" || !isBlank(proxy) || !isBlank(connect) {
		return refusal.Errorf("Consul's Connect is not modelled; leave out the service's Kind, Proxy and Connect")
	}
	return nil
}
