package auth

import (
	"cmp"
	"slices"

	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/rpcerr"
)

// Access is what a permission allows.
type Access int

// The kinds of access have etcd's numbers.
const (
	Read Access = iota
	Write
	ReadWrite
)

// AccessNames are etcd's, in the order of their numbers.
func AccessNames() []string { return []string{"READ", "WRITE", "READWRITE"} }

// Permission allows one kind of access to a range of keys, which is given as an mvcc.Span is. Its JSON is etcd's.
type Permission struct {
	Access Access     `json:"permType,omitempty"`
	Key    mvcc.Bytes `json:"key,omitempty"`
	End    mvcc.Bytes `json:"range_end,omitempty"`
}

// Span is the permission's keys.
func (p Permission) Span() mvcc.Span { return mvcc.Span{Key: p.Key, End: p.End} }

// Allows reports whether the permission gives Read or Write access.
func (p Permission) Allows(access Access) bool { return p.Access == access || p.Access == ReadWrite }

// HasKeys is false for a range that no key can be in.
func (p Permission) HasKeys() bool {
	return p.Key != "" && (p.End == "" || p.End == mvcc.Unbounded || p.Key < p.End)
}

// grant replaces a permission for the same range. Like etcd, it looks only at the first that starts at the key.
func (r *Role) grant(p Permission) {
	byKey := func(a, b Permission) int { return cmp.Compare(a.Key, b.Key) }
	r.Permissions = slices.Clone(r.Permissions)
	if at, found := slices.BinarySearchFunc(r.Permissions, p, byKey); found && r.Permissions[at].End == p.End {
		r.Permissions[at] = p
		return
	}
	r.Permissions = append(r.Permissions, p)
	slices.SortFunc(r.Permissions, byKey)
}

func (r *Role) revoke(p Permission) error {
	kept := slices.DeleteFunc(slices.Clone(r.Permissions), func(own Permission) bool { return own.Span() == p.Span() })
	if len(kept) == len(r.Permissions) {
		return rpcerr.ErrPermissionNotGranted
	}
	r.Permissions = kept
	return nil
}

// Identity is who made a request, with the auth revision at which a member saw that. The zero Identity is nobody.
type Identity struct {
	User     string `json:",omitempty"`
	Revision uint64 `json:",omitempty"`
}

// CheckUser returns nil if a request comes from anybody at all.
func (s *Store) CheckUser(who Identity) error {
	if s.Enabled && who.Revision == 0 {
		return rpcerr.ErrUserEmpty
	}
	return nil
}

// CheckRoot returns nil if a request comes from a user with the role Root. It does not look at the revision.
func (s *Store) CheckRoot(who Identity) error {
	switch {
	case !s.Enabled || s.HasRole(who.User, Root):
		return nil
	case who.User == "":
		return rpcerr.ErrUserEmpty
	case !s.HasUser(who.User):
		return rpcerr.ErrUserNotFound
	default:
		return rpcerr.ErrPermissionDenied
	}
}

// PermissionCache is what each user might read and write when the cache was built. etcd keeps one in memory, and
// checks keys against it and not against the store. The zero PermissionCache allows nothing.
type PermissionCache struct{ built Store }

// BuildCache copies nothing, since a store's slices are never changed in place.
func (s *Store) BuildCache() PermissionCache { return PermissionCache{*s} }

// CheckKeys returns nil if a request may read, or write, the whole of a span. Only the role Root is looked up
// in the store itself.
func (s *Store) CheckKeys(cache *PermissionCache, who Identity, access Access, span mvcc.Span) error {
	switch {
	case !s.Enabled:
		return nil
	case who.Revision == 0:
		return rpcerr.ErrUserEmpty
	case who.Revision < s.Revision():
		return rpcerr.ErrAuthOldRevision
	case s.HasRole(who.User, Root) || covers(cache.built.permissionsOf(who.User, access, span), span):
		return nil
	default:
		return rpcerr.ErrPermissionDenied
	}
}

// permissionsOf lists those of a user's permissions that give an access and may overlap a span.
func (s *Store) permissionsOf(user string, access Access, span mvcc.Span) (found []Permission) {
	at, exists := s.findUser(user)
	if !exists {
		return nil
	}
	wanted := boundsOf(span)
	for _, name := range s.Users[at].Roles {
		role, exists := s.findRole(name)
		if !exists {
			continue
		}
		for _, p := range s.Roles[role].Permissions {
			if p.Key > span.Key && !wanted.endsAfter(p.Key) {
				break
			}
			if p.Allows(access) && p.HasKeys() && boundsOf(p.Span()).endsAfter(span.Key) {
				found = append(found, p)
			}
		}
	}
	return found
}

// covers reports whether permissions leave no gap in a span. It sorts them.
func covers(permissions []Permission, span mvcc.Span) bool {
	slices.SortFunc(permissions, func(a, b Permission) int { return cmp.Compare(a.Key, b.Key) })
	wanted, reached := boundsOf(span), span.Key
	for _, p := range permissions {
		if p.Key > reached {
			return false
		}
		given := boundsOf(p.Span())
		if given.isOpen {
			return true
		}
		reached = max(reached, given.end)
		if !wanted.endsAfter(reached) {
			return true
		}
	}
	return false
}

// bounds is where a span stops: before a key, or nowhere.
type bounds struct {
	end    mvcc.Bytes
	isOpen bool
}

func boundsOf(span mvcc.Span) bounds {
	if span.End == "" {
		return bounds{end: span.Key + "\x00"}
	}
	return bounds{end: span.End, isOpen: span.End == mvcc.Unbounded}
}

func (b bounds) endsAfter(key mvcc.Bytes) bool { return b.isOpen || b.end > key }
