package etcd

import (
	"errors"
	"fmt"
	"slices"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/rpcerr"
)

// This file decides who may do what. Each error that it returns says why, through rpcerr.Deny.

func showName(name string) string { return record.Brief(record.Display(name)) }

// deny explains an error of the auth store. Lack is what the user lacks, should that be the cause.
func (s *server) deny(err error, who auth.Identity, lack string) error {
	why := showName(who.User) + " " + lack
	switch {
	case errors.Is(err, rpcerr.ErrUserEmpty):
		why = "authentication is on, and the request names no user"
	case errors.Is(err, rpcerr.ErrAuthOldRevision):
		const format = "a user or a role changed on the way: the request has auth revision %d, and the store is at %d"
		why = fmt.Sprintf(format, who.Revision, s.auth.Revision())
	case !s.auth.HasUser(who.User):
		why = "there is no user named " + showName(who.User)
	}
	return rpcerr.Deny(err, why)
}

func (s *server) denyLogin(err error, user string) error {
	if errors.Is(err, rpcerr.ErrAuthNotEnabled) {
		return err
	}
	if errors.Is(err, rpcerr.ErrAuthFailed) && s.auth.HasUser(user) {
		s.log.info("invalid password", "user-name", user)
	}
	s.log.warn("invalid authentication was requested", "user", user, "error", err)
	if errors.Is(err, rpcerr.ErrNoPasswordUser) {
		return s.deny(err, auth.Identity{User: user}, "has no password, and is known only by a certificate")
	}
	lack := "has a different password"
	if standIn := s.cluster.fleet.Passwords.StandInWith(s.auth.PasswordHash(user)); standIn != "" {
		lack += fmt.Sprintf(". A saved run keeps none that was typed at a prompt, so here it is %q", standIn)
	}
	return s.deny(err, auth.Identity{User: user}, lack)
}

func (s *server) checkRoot(who auth.Identity, label string) error {
	if err := s.auth.CheckRoot(who); err != nil {
		return s.deny(err, who, "does not have the role root, which "+label+" needs")
	}
	return nil
}

// checkKeys checks one access. Because, if not empty, says why the request needs it.
func (s *server) checkKeys(who auth.Identity, access auth.Access, span mvcc.Span, because string) error {
	err := s.auth.CheckKeys(&s.permissions, who, access, span)
	if err == nil {
		return nil
	}
	wanted := "read "
	if access == auth.Write {
		wanted = "write "
	}
	if span.End != "" {
		wanted += "all of "
	}
	wanted += showSpan(span)
	if s.auth.CheckKeys(new(s.auth.BuildCache()), who, access, span) == nil {
		return s.deny(err, who, "may "+wanted+", but "+s.node.Name+"'s permission cache is out of date")
	}
	return s.deny(err, who, "has no role that may "+wanted+because)
}

// checkLease checks an access to every key that is on a lease, since a lease itself belongs to nobody.
func (s *server) checkLease(who auth.Identity, access auth.Access, matches func(lease int64) bool) error {
	if s.auth.CheckRoot(who) == nil {
		return nil
	}
	for _, kv := range s.store.Live() {
		span := mvcc.Span{Key: kv.Key}
		if kv.Lease != 0 && matches(kv.Lease) && s.auth.CheckKeys(&s.permissions, who, access, span) != nil {
			return s.checkKeys(who, access, span, ", which is on lease "+leaseName(kv.Lease))
		}
	}
	return nil
}

func isLease(id int64) func(int64) bool { return func(lease int64) bool { return lease == id } }

// checkGate makes the checks that come before a request is started.
func (s *server) checkGate(who auth.Identity, request client.EtcdRequest) error {
	switch s.authRules.needOf(request) {
	case needsRoot:
		_, label := labelOf(request)
		return s.checkRoot(who, label)
	case needsUser:
		if err := s.auth.CheckUser(who); err != nil {
			return s.deny(err, who, "")
		}
	}
	switch r := request.(type) {
	case client.KeepAliveRequest:
		return s.checkLease(who, auth.Write, isLease(r.ID))
	case client.LeaseListRequest:
		return s.checkLease(who, auth.Read, func(int64) bool { return true })
	case client.TimeToLiveRequest:
		if err := s.auth.CheckUser(who); err != nil {
			return s.deny(err, who, "")
		}
		if r.Keys {
			return s.checkLease(who, auth.Read, isLease(r.ID))
		}
	}
	return nil
}

// isGuarded reports whether checkGate has anything to say about a kind of request.
func (s *server) isGuarded(request client.EtcdRequest) bool {
	if r, asksTTL := request.(client.TimeToLiveRequest); asksTTL && r.Keys && s.authRules.guardsLeaseKeys {
		return true
	}
	return s.authRules.needOf(request) != needsNobody
}

// checkEntry is made by every member as it applies a command, so a denied write still takes a place in the log.
func (s *server) checkEntry(c *command) error {
	switch {
	case !s.auth.Enabled:
		return nil
	case c.Op != nil:
		return s.checkOp(c.As, *c.Op)
	case c.Revoke != nil:
		return s.checkLease(c.As, auth.Write, isLease(*c.Revoke))
	case c.Auth != nil && !s.isOpenTo(c.As, *c.Auth):
		return s.checkRoot(c.As, string(c.Auth.Verb))
	default:
		return nil
	}
}

// isOpenTo reports whether a request to the auth store needs no role root: users may look at what is their own.
func (s *server) isOpenTo(who auth.Identity, r auth.Request) bool {
	return r.Verb == auth.Status && s.authRules.openStatus || r.Verb == auth.GetUser && r.User == who.User ||
		r.Verb == auth.GetRole && s.auth.HasRole(who.User, r.Role)
}

func (s *server) checkOp(who auth.Identity, op mvcc.Op) error {
	if !s.auth.Enabled {
		return nil
	}
	if op.Txn != nil {
		return s.checkTxn(who, op.Txn)
	}
	return s.checkPart(who, op, "")
}

// checkTxn checks both branches, whichever would run.
func (s *server) checkTxn(who auth.Identity, txn *mvcc.Txn) error {
	for _, compare := range txn.If {
		if err := s.checkKeys(who, auth.Read, compare.Span, ", which the transaction compares"); err != nil {
			return err
		}
	}
	const because = ", and a transaction needs the rights for both of its branches"
	for _, op := range slices.Concat(txn.Then, txn.Else) {
		var err error
		switch {
		case op.Txn != nil && s.authRules.guardsNestedTxns:
			err = s.checkTxn(who, op.Txn)
		case op.Txn != nil:
		case op.Put != nil && !s.authRules.guardsTxnPuts:
			err = s.checkKeys(who, auth.Write, op.Span(), because)
		default:
			err = s.checkPart(who, op, because)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkPart checks a range, a put or a delete.
func (s *server) checkPart(who auth.Identity, op mvcc.Op, because string) error {
	if op.Range != nil {
		return s.checkKeys(who, auth.Read, op.Span(), because)
	}
	err := s.checkKeys(who, auth.Write, op.Span(), because)
	if err == nil && op.Put != nil && op.Put.Lease != 0 {
		err = s.checkLease(who, auth.Write, isLease(op.Put.Lease))
	}
	if err == nil && (op.Put != nil && op.Put.PrevKV || op.Delete != nil && op.Delete.PrevKV) {
		err = s.checkKeys(who, auth.Read, op.Span(), ", and the request asks for what was there before")
	}
	return err
}

// checkWatch is made once, so a watcher outlives its permission. An error reads as the response's cancel reason.
func (s *server) checkWatch(from credentials, span mvcc.Span) error {
	if span.End == mvcc.Unbounded && !s.authRules.guardsOpenWatches {
		span.End = ""
	}
	who, err := s.identity(from)
	if err == nil {
		err = s.checkKeys(who, auth.Read, span, "")
	}
	switch {
	case err == nil:
		return nil
	case !s.authRules.explainsWatches:
		err = rpcerr.Deny(rpcerr.ErrPermissionDenied, rpcerr.WhyDenied(err))
	}
	return rpcerr.WithCode(err)
}
