package transport

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/trace"
)

// messageType is a message's name in the trace, and the library's. Neither decides the other.
type messageType struct{ kind, library string }

const answerSuffix = "-answer"

func typeOf(message trace.Message) messageType {
	if message.Answer {
		return messageType{message.Kind + answerSuffix, message.Library}
	}
	return messageType{message.Kind, message.Library}
}

func messageTypes() []messageType {
	return []messageType{
		{"append", "MsgApp"}, {"append-answer", "MsgAppResp"},
		{"commit", "MsgApp"}, {"commit-answer", "MsgAppResp"},
		{"heartbeat", "MsgHeartbeat"}, {"heartbeat-answer", "MsgHeartbeatResp"},
		{"confirm", "MsgHeartbeat"}, {"confirm-answer", "MsgHeartbeatResp"},
		{"pre-vote", "MsgPreVote"}, {"pre-vote-answer", "MsgPreVoteResp"},
		{"vote", "MsgVote"}, {"vote-answer", "MsgVoteResp"},
		{"read", "MsgReadIndex"}, {"read-answer", "MsgReadIndexResp"},
		{"forward", ""}, {"forward-answer", ""},
		{"snapshot", "MsgSnap"},
		{"propose", "MsgProp"},
		{"transfer", "MsgTransferLeader"}, {"transfer", "MsgTimeoutNow"},
	}
}

func (t messageType) named(name string) bool {
	return name != "" && (strings.EqualFold(name, t.kind) || strings.EqualFold(name, t.library))
}

// Filter picks out messages on a link. The zero value picks all.
type Filter struct {
	// Types are kinds of the trace, or the library's names.
	Types []string
	// Index is an entry that the message carries, or else the index that it names.
	Index uint64
	Sent  time.Duration
}

// MessageTypes lists the names that a Filter takes.
func MessageTypes() (kinds, library []string) {
	for _, t := range messageTypes() {
		kinds = append(kinds, t.kind)
		if t.library != "" && !slices.Contains(library, t.library) {
			library = append(library, t.library)
		}
	}
	return slices.Compact(kinds), library
}

// Vet refuses a type that no message has.
func (f Filter) Vet() error {
	kinds, library := MessageTypes()
	for _, name := range f.Types {
		if !slices.ContainsFunc(messageTypes(), func(t messageType) bool { return t.named(name) }) {
			return fmt.Errorf("no type of message is named %q\nthe types are %s\nthe library's names are %s",
				name, strings.Join(kinds, ", "), strings.Join(library, ", "))
		}
	}
	return nil
}

func (f Filter) takes(t messageType) bool {
	return len(f.Types) == 0 || slices.ContainsFunc(f.Types, t.named)
}

func (f Filter) matches(e *Envelope) bool {
	last := e.Message.Index
	count := uint64(max(e.Message.Count, 1))
	carriesIndex := f.Index <= last && last-f.Index < count
	return f.takes(typeOf(e.Message)) && (f.Sent == 0 || f.Sent == e.sent) && (f.Index == 0 || carriesIndex)
}

// covers reports whether the filter picks every message that another picks.
func (f Filter) covers(other Filter) bool {
	return (f.Sent == 0 || f.Sent == other.Sent) && (f.Index == 0 || f.Index == other.Index) &&
		!slices.ContainsFunc(messageTypes(), func(t messageType) bool { return other.takes(t) && !f.takes(t) })
}
