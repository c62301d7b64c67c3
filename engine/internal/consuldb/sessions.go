package consuldb

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const uuidLength = 36

// checkSessionID fails as the index of Consul's table does.
func checkSessionID(id string) error {
	digits := strings.ReplaceAll(id, "-", "")
	var err error
	switch {
	case len(id) != uuidLength:
		err = errors.New("UUID must be 36 characters")
	case len(id)-len(digits) > 4:
		err = fmt.Errorf(`UUID should have maximum of 4 "-"; got %d`, len(id)-len(digits))
	case len(digits)%2 != 0:
		err = errors.New("Input (without hyphens) must be even length")
	default:
		if _, invalid := hex.DecodeString(digits); invalid != nil {
			err = fmt.Errorf("Invalid UUID: %w", invalid)
		}
	}
	if err != nil {
		return fmt.Errorf("failed session lookup: index error: %w", err)
	}
	return nil
}

// session returns nil if there is no such session. Its error is for an ID that is no UUID.
func (t *tables) session(id string) (*Session, error) {
	return t.sessions.get(foldedID(id)), checkSessionID(id)
}

// Session returns nil if there is no such session. Its error is for an ID that is no UUID.
func (s *Store) Session(id string) (*Session, error) { return s.session(id) }

// Sessions lists those of a node, or with "" all, in the order of their IDs.
func (s *Store) Sessions(node string) []Session {
	if node == "" {
		return s.sessions.under("")
	}
	return s.sessionsByNode.under(foldedID(node))
}

func (c *change) createSession(session Session) error {
	if c.nodes.get(foldedID(session.Node)) == nil {
		return errMissingNode
	}
	for _, id := range session.CheckIDs() {
		switch check := c.checks.get(foldedID(session.Node, id)); {
		case check == nil:
			return fmt.Errorf("Missing check '%s' registration", id)
		case check.Status == Critical:
			return fmt.Errorf("Check '%s' is in critical state", id)
		}
	}
	session.CreateIndex, session.ModifyIndex = c.index, c.index
	c.insertSession(&session)
	c.indexes.Sessions = c.index
	c.Created = &session
	return nil
}

func (t *tables) insertSession(session *Session) {
	t.sessions.put(foldedID(session.ID), session)
	t.sessionsByNode.put(foldedID(session.Node, session.ID), session)
	for _, id := range session.CheckIDs() {
		t.sessionsByCheck.put(foldedID(session.Node, id, session.ID), session)
	}
}

func (c *change) destroySession(id string) error {
	session, err := c.session(id)
	if session != nil {
		c.endSession(EndedSession{Session: *session, Cause: Destroyed})
	}
	return err
}

// endSession frees or deletes the session's keys in the same entry.
func (c *change) endSession(ended EndedSession) {
	c.sessions.delete(foldedID(ended.ID))
	c.sessionsByNode.delete(foldedID(ended.Node, ended.ID))
	for _, id := range ended.CheckIDs() {
		c.sessionsByCheck.delete(foldedID(ended.Node, id, ended.ID))
	}
	c.indexes.Sessions = c.index
	ended.Keys = c.keysBySession.under(foldedID(ended.ID))
	for _, key := range ended.Keys {
		if ended.Behavior == BehaviorDelete {
			c.deleteKey(key)
			continue
		}
		freed := *c.keys.get(key)
		freed.Session = ""
		c.setKey(freed)
	}
	c.Ended = append(c.Ended, ended)
}

func (c *change) endSessionsOfCheck(check *Check, cause Cause) {
	for _, session := range c.sessionsByCheck.under(foldedID(check.Node, check.CheckID)) {
		c.endSession(EndedSession{Session: session, Cause: cause, Check: check.CheckID})
	}
}
