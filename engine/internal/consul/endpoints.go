package consul

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
	"raftarium/engine/internal/member"
	"raftarium/engine/trace"
)

// execute carries a request out at the server that it was routed to.
func (s *server) execute(r request, respond responder) {
	denial := s.authorize(r.token)
	if q, isQuery := s.queryFor(r.body, denial != nil); isQuery {
		if err := s.checkQuery(r.body, denial); err != nil {
			respond(nil, err)
		} else {
			s.block(r, q, respond)
		}
		return
	}
	if txn, isTxn := r.body.(client.TxnRequest); isTxn && (denial == nil || errors.Is(denial, errDenied)) {
		s.transact(r, txn.Ops, denial, respond)
		return
	}
	if denial != nil {
		respond(nil, denial)
		return
	}
	switch body := r.body.(type) {
	case client.WriteRequest:
		s.writeKey(r, body.Write.Op(), respond)
	case client.CreateSessionRequest:
		s.createSession(r, body.Session, respond)
	case client.DestroySessionRequest:
		s.destroySession(r, body.ID, respond)
	case client.RenewSessionRequest:
		respond(s.renewSession(body.ID))
	case client.RegisterRequest:
		s.register(r, body.Registration, respond)
	case client.DeregisterRequest:
		s.deregister(r, body.Deregistration, respond)
	default:
		s.operate(r, respond)
	}
}

// operate carries out the requests that are an operator's.
func (s *server) operate(r request, respond responder) {
	switch body := r.body.(type) {
	case client.RestoreRequest:
		s.write(r, consuldb.Command{Restore: &body.Backup}, respond, noContent)
	case client.SaveRequest:
		index, term := s.node.Applier.Applied()
		s.node.Bus().Emit(trace.Backup{Cluster: s.node.Group.Name, ID: r.id, Index: index})
		respond(s.store.Backup(index, term), nil)
	case client.PeersRequest:
		respond(s.peers(), nil)
	case client.RemovePeerRequest:
		s.removePeer(body.ID, body.Address, respond)
	case client.AutopilotConfigRequest:
		if config := s.store.Autopilot(); config != nil {
			respond(*config, nil)
		} else {
			respond(nil, errors.New("autopilot config not initialized yet"))
		}
	case client.SetAutopilotRequest:
		s.write(r, consuldb.Command{Autopilot: &body.Change}, respond, wasDone)
	case client.ClusterHealthRequest:
		respond(s.leadership.health.last, nil)
	default:
		respond(nil, fmt.Errorf("rpc: can't find method for a %T", body))
	}
}

// written is the reply to a write, with the entry that the write became.
type written struct {
	reply   any
	receipt member.Receipt
}

// write proposes a request's command, and answers with what reply makes of the result.
func (s *server) write(r request, c consuldb.Command, respond responder, reply func(consuldb.Result) any) {
	s.propose(command{r.id, r.origin, c}, func(result consuldb.Result, receipt member.Receipt) {
		if result.Err != nil {
			respond(nil, result.Err)
		} else {
			respond(written{reply(result), receipt}, nil)
		}
	})
}

func noContent(consuldb.Result) any      { return client.NoContent{} }
func wasDone(result consuldb.Result) any { return !result.Declined }

func checkKey(op consuldb.KeyOp) error {
	if op.Key == "" && op.Verb != consuldb.DeleteTree {
		return errors.New("Must provide key")
	}
	return nil
}

func (s *server) writeKey(r request, op consuldb.KeyOp, respond responder) {
	switch err := checkKey(op); {
	case err != nil:
		respond(nil, err)
	case s.isLockDelayed(op):
		respond(false, nil)
	default:
		s.write(r, consuldb.Command{Key: &op}, respond, wasDone)
	}
}

// transact with a denial refuses each operation by itself, and filters the rows that it reads to none.
func (s *server) transact(r request, ops []consuldb.Op, denial error, respond responder) {
	type reply = client.Indexed[consuldb.TxnResult]
	ops = slices.Clone(ops)
	var refused consuldb.TxnResult
	for i := range ops {
		if err := s.prepareOp(&ops[i], denial); err != nil {
			refused.Errors = append(refused.Errors, consuldb.OpError{OpIndex: i, What: err.Error()})
		}
	}
	switch {
	case refused.Errors != nil:
		respond(reply{Value: refused, Meta: s.queryMeta()}, nil)
	case r.isRead():
		s.afterConfirming(r, respond, func() bool {
			result := s.store.ReadTxn(ops)
			if denial != nil {
				result.Results = result.Results[:0]
			}
			respond(reply{Value: result, Meta: s.queryMeta()}, nil)
			return true
		})
	default:
		s.write(r, consuldb.Command{Txn: ops}, respond, func(result consuldb.Result) any {
			return reply{Value: result.Txn}
		})
	}
}

// prepareOp checks an operation, and replaces it by a copy that has its defaults.
func (s *server) prepareOp(op *consuldb.Op, denial error) error {
	var err error
	switch {
	case op.KV != nil:
		err = checkKey(*op.KV)
		if op.KV.Verb == consuldb.Get || op.KV.Verb == consuldb.GetTree {
			return err
		}
		if denial == nil && s.isLockDelayed(*op.KV) {
			return fmt.Errorf("failed to lock key %q due to lock delay", op.KV.Key)
		}
	case !op.Writes():
		return nil
	case op.Node != nil:
		err = op.Node.Node.Prepare()
	case op.Service != nil:
		op.Service = new(*op.Service)
		err = op.Service.Service.Prepare()
	case op.Check != nil:
		op.Check = new(*op.Check)
		op.Check.Check.Prepare()
	}
	return cmp.Or(err, denial)
}

func (s *server) createSession(r request, session consuldb.Session, respond responder) {
	if err := session.Prepare(s.config.SessionTTLMin); err != nil {
		respond(nil, err)
		return
	}
	session.ID = s.newSessionID()
	s.write(r, consuldb.Command{CreateSession: &session}, respond, func(consuldb.Result) any { return session.ID })
}

func (s *server) destroySession(r request, id string, respond responder) {
	if id == "" {
		respond(nil, errors.New("Must provide ID"))
		return
	}
	s.write(r, consuldb.Command{DestroySession: id}, respond, noContent)
}

// renewSession writes no entry, so a leader that has been deposed without knowing it still says yes.
func (s *server) renewSession(id string) (*consuldb.Session, error) {
	session, err := s.store.Session(id)
	if session != nil {
		s.leadership.sessions.start(*session, trace.Session{Change: "renewed"})
	}
	return session, err
}

func (s *server) register(r request, registration consuldb.Registration, respond responder) {
	if err := registration.Prepare(); err != nil {
		respond(nil, err)
		return
	}
	registration.Node.Datacenter = s.config.Datacenter
	s.write(r, consuldb.Command{Register: &registration}, respond, noContent)
}

func (s *server) deregister(r request, deregistration consuldb.Deregistration, respond responder) {
	if deregistration.Node == "" {
		respond(nil, errors.New("Must provide node"))
		return
	}
	s.write(r, consuldb.Command{Deregister: &deregistration}, respond, noContent)
}
