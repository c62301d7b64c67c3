package external

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// harmlessFields are those of etcd's Auth service that hold no secret, in lower case.
var harmlessFields = []string{"name", "user", "role", "options", "perm", "key", "range_end", "rangeend"}

// authFields reads the body of a request to etcd's Auth service. As in the gateway, only its first value counts.
func (r Request) authFields() (fields map[string]json.RawMessage, isAuth bool, err error) {
	if strings.HasPrefix(r.Target, "/v1/") || !strings.Contains(r.Target, "/auth/") || strings.TrimSpace(r.Body) == "" {
		return nil, false, nil
	}
	err = json.NewDecoder(strings.NewReader(r.Body)).Decode(&fields)
	return fields, true, err
}

// passwordIn is empty unless the field is one.
func passwordIn(name string, value json.RawMessage) (password string) {
	if strings.EqualFold(name, "password") {
		_ = json.Unmarshal(value, &password) // A value of another type is no password that etcd would take.
	}
	return password
}

func (r Request) passwords() (passwords []string) {
	fields, _, _ := r.authFields() // A body that cannot be read gives etcd no password.
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if password := passwordIn(name, fields[name]); password != "" {
			passwords = append(passwords, password)
		}
	}
	return passwords
}

// bodyWithoutPasswords also replaces what etcd rejects or passes over, which may be a password that was sent
// wrongly. The replacement is rejected or passed over in its turn.
func (r Request) bodyWithoutPasswords(standIns map[string]string) string {
	fields, isAuth, err := r.authFields()
	if !isAuth {
		return r.Body
	} else if err != nil {
		return "malformed"
	}
	isChanged := !json.Valid([]byte(r.Body))
	for name, value := range fields {
		switch password := passwordIn(name, value); {
		case slices.Contains(harmlessFields, strings.ToLower(name)), string(value) == `""`, string(value) == "null":
			continue
		case password != "":
			fields[name], _ = json.Marshal(standIns[password]) // A text can always be written.
		case value[0] == '"':
			fields[name] = json.RawMessage(`"concealed"`)
		default:
			fields[name] = json.RawMessage("0")
		}
		isChanged = true
	}
	if !isChanged {
		return r.Body
	}
	body, _ := json.Marshal(fields) // Every value has been read or written as JSON.
	return string(body)
}
