// Package auth is etcd's auth store: users, roles, their permissions, and the switch that makes them count.
// Its errors are those of package rpcerr.
package auth

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
	"slices"

	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/rpcerr"
)

// Root names both the user that enabling needs and the role that may do anything.
const Root = "root"

// MaxRecords is the most users, roles, granted roles and permissions that a store holds, counted together.
const MaxRecords = 10_000

var errFull = refusal.Errorf("the limit is %d users, roles, grants and permissions in all", MaxRecords)

// Store is a value. Its slices are replaced and never changed in place, so a copy is a snapshot. The zero Store
// is that of a new cluster. The fields are exported only so that a backup can hold them.
type Store struct {
	Enabled bool `json:",omitempty"`
	// Changes counts the changes that moved the revision.
	Changes uint64 `json:",omitempty"`
	// Users and Roles are in order of name.
	Users []User `json:",omitempty"`
	Roles []Role `json:",omitempty"`
	// Fingerprint is equal in stores that have had the same changes, and 0 in one that has had none.
	Fingerprint uint64 `json:",omitempty"`
}

// User has its roles in order. A role that is named here need not exist if it is Root.
type User struct {
	Name         string
	PasswordHash string   `json:",omitempty"`
	NoPassword   bool     `json:",omitempty"`
	Roles        []string `json:",omitempty"`
}

// Role has its permissions in order of their first key.
type Role struct {
	Name        string
	Permissions []Permission `json:",omitempty"`
}

// Revision is the auth revision.
func (s *Store) Revision() uint64 { return 1 + s.Changes }

func (s *Store) findUser(name string) (at int, found bool) {
	return slices.BinarySearchFunc(s.Users, name, func(u User, name string) int { return cmp.Compare(u.Name, name) })
}

func (s *Store) findRole(name string) (at int, found bool) {
	return slices.BinarySearchFunc(s.Roles, name, func(r Role, name string) int { return cmp.Compare(r.Name, name) })
}

// HasUser reports whether a user exists.
func (s *Store) HasUser(name string) bool {
	_, found := s.findUser(name)
	return found
}

// HasRole reports whether a user exists and holds a role.
func (s *Store) HasRole(user, role string) bool {
	at, found := s.findUser(user)
	return found && slices.Contains(s.Users[at].Roles, role)
}

// PasswordHash is empty if there is no such user.
func (s *Store) PasswordHash(user string) string {
	at, found := s.findUser(user)
	if !found {
		return ""
	}
	return s.Users[at].PasswordHash
}

// CheckPassword returns nil if the user may log in with the password that has this hash.
func (s *Store) CheckPassword(user, hash string) error {
	switch at, found := s.findUser(user); {
	case !s.Enabled:
		return rpcerr.ErrAuthNotEnabled
	case found && s.Users[at].NoPassword:
		return rpcerr.ErrNoPasswordUser
	case !found || s.Users[at].PasswordHash != hash:
		return rpcerr.ErrAuthFailed
	default:
		return nil
	}
}

// Query answers a request whose verb is a query.
func (s *Store) Query(r Request) (answer Answer, err error) {
	switch r.Verb {
	case GetUser:
		at, found := s.findUser(r.User)
		if !found {
			return answer, rpcerr.ErrUserNotFound
		}
		answer.Roles = s.Users[at].Roles
	case GetRole:
		at, found := s.findRole(r.Role)
		if !found {
			return answer, rpcerr.ErrRoleNotFound
		}
		answer.Permissions = s.Roles[at].Permissions
	case ListUsers:
		for _, user := range s.Users {
			answer.Users = append(answer.Users, user.Name)
		}
	case ListRoles:
		for _, role := range s.Roles {
			answer.Roles = append(answer.Roles, role.Name)
		}
	default:
		answer.Enabled, answer.Revision = s.Enabled, s.Revision()
	}
	return answer, nil
}

// Change carries out a request that has been Hashed. A request that fails, or finds its work done, changes nothing.
func (s *Store) Change(r Request) (changed bool, err error) {
	if s.isAlreadySo(r) {
		return false, nil
	}
	next := *s
	if err := next.edit(r); err != nil {
		return false, err
	}
	if next.records() > MaxRecords {
		return false, errFull
	}
	if r.Verb != Enable {
		next.Changes++
	}
	sum := fnv.New64a()
	if err := json.NewEncoder(sum).Encode([]any{s.Fingerprint, r}); err != nil {
		return false, err
	}
	next.Fingerprint = sum.Sum64()
	*s = next
	return true, nil
}

func (s *Store) isAlreadySo(r Request) bool {
	return r.Verb == Enable && s.Enabled || r.Verb == Disable && !s.Enabled ||
		r.Verb == GrantRole && s.HasRole(r.User, r.Role)
}

func (s *Store) records() int {
	count := len(s.Users) + len(s.Roles)
	for i := range s.Users {
		count += len(s.Users[i].Roles)
	}
	for i := range s.Roles {
		count += len(s.Roles[i].Permissions)
	}
	return count
}

// locksRootOut reports whether a request would leave nobody who can manage the store.
func (s *Store) locksRootOut(r Request) bool {
	return s.Enabled && (r.Verb == DeleteUser && r.User == Root || r.Verb == DeleteRole && r.Role == Root ||
		r.Verb == RevokeRole && r.User == Root && r.Role == Root)
}

func (s *Store) edit(r Request) error {
	if s.locksRootOut(r) {
		return rpcerr.ErrInvalidAuthMgmt
	}
	switch r.Verb {
	case Enable:
		return s.enable()
	case Disable:
		s.Enabled = false
		return nil
	case AddUser:
		return s.addUser(r)
	case DeleteUser, ChangePassword, GrantRole, RevokeRole:
		return s.editUser(r)
	case AddRole:
		return s.addRole(r.Role)
	case DeleteRole, GrantPermission, RevokePermission:
		return s.editRole(r)
	default:
		return rpcerr.Errorf(rpcerr.Unimplemented, "unknown method %q", r.Verb)
	}
}

func (s *Store) enable() error {
	if !s.HasUser(Root) {
		return rpcerr.ErrRootUserNotExist
	}
	if !s.HasRole(Root, Root) {
		return rpcerr.ErrRootRoleNotExist
	}
	s.Enabled = true
	return nil
}

func (s *Store) addUser(r Request) error {
	at, found := s.findUser(r.User)
	switch {
	case r.User == "":
		return rpcerr.ErrUserEmpty
	case found:
		return rpcerr.ErrUserAlreadyExist
	}
	s.Users = inserted(s.Users, at, User{Name: r.User, PasswordHash: r.PasswordHash, NoPassword: r.NoPassword})
	return nil
}

func (s *Store) editUser(r Request) error {
	at, found := s.findUser(r.User)
	if !found {
		return rpcerr.ErrUserNotFound
	}
	s.Users = slices.Clone(s.Users)
	user := &s.Users[at]
	place, isHeld := slices.BinarySearch(user.Roles, r.Role)
	switch r.Verb {
	case DeleteUser:
		s.Users = slices.Delete(s.Users, at, at+1)
	case ChangePassword:
		user.PasswordHash = r.PasswordHash
	case GrantRole:
		if _, exists := s.findRole(r.Role); !exists && r.Role != Root {
			return rpcerr.ErrRoleNotFound
		}
		user.Roles = inserted(user.Roles, place, r.Role)
	default:
		if !isHeld {
			return rpcerr.ErrRoleNotGranted
		}
		user.Roles = without(user.Roles, place)
	}
	return nil
}

func (s *Store) addRole(name string) error {
	at, found := s.findRole(name)
	switch {
	case name == "":
		return rpcerr.ErrRoleEmpty
	case found:
		return rpcerr.ErrRoleAlreadyExist
	}
	s.Roles = inserted(s.Roles, at, Role{Name: name})
	return nil
}

func (s *Store) editRole(r Request) error {
	at, found := s.findRole(r.Role)
	switch {
	case r.Verb != DeleteRole && r.Permission == nil:
		return rpcerr.ErrPermissionNotGiven
	case !found:
		return rpcerr.ErrRoleNotFound
	case r.Verb == DeleteRole:
		s.deleteRole(at)
		return nil
	}
	s.Roles = slices.Clone(s.Roles)
	if r.Verb == GrantPermission {
		s.Roles[at].grant(*r.Permission)
		return nil
	}
	return s.Roles[at].revoke(*r.Permission)
}

func (s *Store) deleteRole(at int) {
	s.Users = slices.Clone(s.Users)
	for i, user := range s.Users {
		if place, isHeld := slices.BinarySearch(user.Roles, s.Roles[at].Name); isHeld {
			s.Users[i].Roles = without(user.Roles, place)
		}
	}
	s.Roles = without(s.Roles, at)
}

func inserted[T any](list []T, at int, item T) []T {
	return slices.Concat(list[:at], []T{item}, list[at:])
}

func without[T any](list []T, at int) []T { return slices.Concat(list[:at], list[at+1:]) }
