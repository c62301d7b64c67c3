package auth

import "raftarium/engine/internal/password"

// Verb is one call of etcd's Auth service, in etcdctl's words.
type Verb string

// The verbs. Logging in is not among them, because it changes nothing in the store.
const (
	Enable  Verb = "auth enable"
	Disable Verb = "auth disable"
	Status  Verb = "auth status"

	AddUser        Verb = "user add"
	DeleteUser     Verb = "user delete"
	GetUser        Verb = "user get"
	ListUsers      Verb = "user list"
	ChangePassword Verb = "user passwd"
	GrantRole      Verb = "user grant-role"
	RevokeRole     Verb = "user revoke-role"

	AddRole          Verb = "role add"
	DeleteRole       Verb = "role delete"
	GetRole          Verb = "role get"
	ListRoles        Verb = "role list"
	GrantPermission  Verb = "role grant-permission"
	RevokePermission Verb = "role revoke-permission"
)

// IsQuery reports whether the verb only reads. etcd sends those through the log all the same.
func (v Verb) IsQuery() bool {
	return v == Status || v == GetUser || v == ListUsers || v == GetRole || v == ListRoles
}

// Request reads or changes the store. Each verb looks at only the fields that it needs.
type Request struct {
	Verb Verb
	User string `json:",omitempty"`
	Role string `json:",omitempty"`
	// Password is for AddUser and ChangePassword. It is never encoded: Hashed replaces it before it is logged.
	Password     string          `json:"-"`
	Origin       password.Origin `json:"-"`
	PasswordHash string          `json:",omitempty"`
	// NoPassword adds a user who can be known only by a certificate.
	NoPassword bool `json:",omitempty"`
	// Permission is what to grant, or has the range to revoke.
	Permission *Permission `json:",omitempty"`
}

// Hashed returns the request with a hash in place of its password. As in etcd, a user may be added with an
// empty password, but a change to an empty one leaves no password that works.
func (r Request) Hashed(passwords *password.Registry) Request {
	r.PasswordHash = ""
	if r.Verb == AddUser || r.Verb == ChangePassword && r.Password != "" {
		r.PasswordHash = passwords.Hash(password.Given{Text: r.Password, Origin: r.Origin})
	}
	r.Password = ""
	return r
}

// Size is the number of bytes in a request's names and keys.
func (r Request) Size() int {
	size := len(r.User) + len(r.Role)
	if r.Permission != nil {
		size += len(r.Permission.Key) + len(r.Permission.End)
	}
	return size
}

// Answer is what a query found. Its JSON is etcd's.
type Answer struct {
	// Enabled and Revision answer Status.
	Enabled  bool   `json:"enabled,omitempty"`
	Revision uint64 `json:"authRevision,omitempty"`
	// Users answers ListUsers.
	Users []string `json:"users,omitempty"`
	// Roles answers ListRoles and GetUser.
	Roles []string `json:"roles,omitempty"`
	// Permissions answers GetRole.
	Permissions []Permission `json:"perm,omitempty"`
}
