package rpcerr

func named(code Code, message string) error { return Error{Code: code, Message: message, Named: true} }

// These come from the client's side of a connection.
var (
	ErrDeadline          = named(DeadlineExceeded, "context deadline exceeded")
	ErrConnectionRefused = Errorf(Unavailable, "connection refused")
	// After ErrConnectionLost, the request may have taken effect.
	ErrConnectionLost = Errorf(Unavailable, "error reading from server: EOF")
)

// The rest have the names, codes and texts of etcd's package rpctypes. These are about keys and leases.
var (
	ErrEmptyKey         = named(InvalidArgument, "etcdserver: key is not provided")
	ErrKeyNotFound      = named(InvalidArgument, "etcdserver: key not found")
	ErrValueProvided    = named(InvalidArgument, "etcdserver: value is provided")
	ErrLeaseProvided    = named(InvalidArgument, "etcdserver: lease is provided")
	ErrTooManyOps       = named(InvalidArgument, "etcdserver: too many operations in txn request")
	ErrDuplicateKey     = named(InvalidArgument, "etcdserver: duplicate key given in txn request")
	ErrRequestTooLarge  = named(InvalidArgument, "etcdserver: request is too large")
	ErrCompacted        = named(OutOfRange, "etcdserver: mvcc: required revision has been compacted")
	ErrFutureRev        = named(OutOfRange, "etcdserver: mvcc: required revision is a future revision")
	ErrNoSpace          = named(ResourceExhausted, "etcdserver: mvcc: database space exceeded")
	ErrLeaseNotFound    = named(NotFound, "etcdserver: requested lease not found")
	ErrLeaseExist       = named(FailedPrecondition, "etcdserver: lease already exists")
	ErrLeaseTTLTooLarge = named(OutOfRange, "etcdserver: too large lease TTL")
)

// These are about membership.
var (
	ErrMemberNotFound   = named(NotFound, "etcdserver: member not found")
	ErrPeerURLExist     = named(FailedPrecondition, "etcdserver: Peer URLs already exists")
	ErrTooManyLearners  = named(FailedPrecondition, "etcdserver: too many learner members in cluster")
	ErrMemberNotLearner = named(FailedPrecondition, "etcdserver: can only promote a learner member")
	ErrLearnerNotReady  = named(FailedPrecondition,
		"etcdserver: can only promote a learner member which is in sync with leader")
	ErrMemberNotEnoughStarted = named(FailedPrecondition,
		"etcdserver: re-configuration failed due to not enough started members")
	ErrNotSupportedForLearner = named(FailedPrecondition, "etcdserver: rpc not supported for learner")
	ErrBadLeaderTransferee    = named(FailedPrecondition, "etcdserver: bad leader transferee")
)

// These are about the state of a member or its cluster.
var (
	ErrNoLeader               = named(Unavailable, "etcdserver: no leader")
	ErrNotLeader              = named(FailedPrecondition, "etcdserver: not leader")
	ErrTooManyRequests        = named(ResourceExhausted, "etcdserver: too many requests")
	ErrUnhealthy              = named(Unavailable, "etcdserver: unhealthy cluster")
	ErrCorrupt                = named(DataLoss, "etcdserver: corrupt cluster")
	ErrTimeout                = named(Unavailable, "etcdserver: request timed out")
	ErrTimeoutDueToLeaderFail = named(Unavailable,
		"etcdserver: request timed out, possibly due to previous leader failure")
)

// These refuse a request on a watch stream. On the wire they are only the text of a response's cancel reason.
var (
	ErrEmptyWatcherRange  = named(InvalidArgument, "mvcc: watcher range is empty")
	ErrWatcherDuplicateID = named(AlreadyExists, "mvcc: duplicate watch ID provided on the WatchStream")
)
