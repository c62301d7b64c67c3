package rpcerr

import "errors"

// These turn a request away because of who sent it.
var (
	ErrUserEmpty        = named(InvalidArgument, "etcdserver: user name is empty")
	ErrPermissionDenied = named(PermissionDenied, "etcdserver: permission denied")
	ErrInvalidAuthToken = named(Unauthenticated, "etcdserver: invalid auth token")
	ErrAuthOldRevision  = named(InvalidArgument, "etcdserver: revision of auth store is old")
)

// These refuse a login.
var (
	ErrAuthNotEnabled = named(FailedPrecondition, "etcdserver: authentication is not enabled")
	ErrAuthFailed     = named(InvalidArgument, "etcdserver: authentication failed, invalid user ID or password")
	ErrNoPasswordUser = Errorf(Unknown, "auth: authentication failed, password was given for no password user")
)

// These are about managing users and roles.
var (
	ErrRootUserNotExist     = named(FailedPrecondition, "etcdserver: root user does not exist")
	ErrRootRoleNotExist     = named(FailedPrecondition, "etcdserver: root user does not have root role")
	ErrUserAlreadyExist     = named(FailedPrecondition, "etcdserver: user name already exists")
	ErrUserNotFound         = named(FailedPrecondition, "etcdserver: user name not found")
	ErrRoleAlreadyExist     = named(FailedPrecondition, "etcdserver: role name already exists")
	ErrRoleNotFound         = named(FailedPrecondition, "etcdserver: role name not found")
	ErrRoleEmpty            = named(InvalidArgument, "etcdserver: role name is empty")
	ErrRoleNotGranted       = named(FailedPrecondition, "etcdserver: role is not granted to the user")
	ErrPermissionNotGiven   = named(InvalidArgument, "etcdserver: permission not given")
	ErrPermissionNotGranted = named(FailedPrecondition, "etcdserver: permission is not granted to the role")
	ErrInvalidAuthMgmt      = named(InvalidArgument, "etcdserver: invalid auth management")
	ErrPasswordTooLong      = Errorf(Unknown, "bcrypt: password length exceeds 72 bytes")
)

type denial struct {
	error
	why string
}

func (d denial) Unwrap() error { return d.error }

// Deny adds to an error the reason why auth turned the request away, in plain words. Its text stays the same,
// since real etcd gives no reason.
func Deny(err error, why string) error { return denial{err, why} }

// WhyDenied returns the reason that Deny gave an error, or "".
func WhyDenied(err error) string {
	denied, _ := errors.AsType[denial](err)
	return denied.why
}

// WithCode returns a denial as it reads where a client does not turn it into a named error: with its code.
func WithCode(denied error) error {
	status := Of(denied)
	status.Named = false
	return Deny(status, WhyDenied(denied))
}
