package transport

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Limits for one link.
const (
	maxRules     = 50
	maxHeld      = 1000
	maxHeldShown = 5
)

// ErrNoSuchMessage refuses a rule for one message that has already arrived, or never set out.
var ErrNoSuchMessage = errors.New("no such message is in flight or held")

// Link is one direction between two members. Its rules stand at the far end, so they also catch what
// is already in flight. It outlasts the processes at both ends.
type Link struct {
	// OnChange, if set, is called after any change to the rules or to what they hold.
	OnChange func()
	Refusal  Refusal

	network    *Network
	from, to   string
	wire       *sim.Link
	filter     linkFilter
	inFlight   []*Envelope
	lastAnswer time.Duration
}

// Refusal is why the processes at the ends of a link cannot use it, such as a wrong URL or certificate.
// The zero value is none.
type Refusal struct {
	Why string
	// All is false if only snapshots fail, since they need a connection of their own.
	All bool
}

// NewLink makes the link from one member to another. The caller keeps it.
func (n *Network) NewLink(from, to string) *Link {
	return &Link{network: n, from: from, to: to, wire: n.wires.Link(from, to)}
}

// Cut reports whether the wire is cut.
func (l *Link) Cut() bool { return l.wire.Cut }

// Sealed reports whether a rule with no end catches every message.
func (l *Link) Sealed() bool { return l.filter.sealed() }

// LastAnswer is when the link last delivered an answer to a Raft message, or 0.
func (l *Link) LastAnswer() time.Duration { return l.lastAnswer }

// Blocks reports whether a rule with no end catches messages of a kind on this link, or their answers
// on the link back.
func (l *Link) Blocks(kind string, back *Link) bool {
	return l.filter.blocks(kind) || back.filter.blocks(kind+answerSuffix)
}

// AddRule sets a rule, in place of any that picks the same messages. A rule that drops starts with
// the messages that are already held.
func (l *Link) AddRule(rule Rule) error {
	filter := &l.filter
	now := l.network.loop.Now()
	if rule.Sent > 0 {
		rule.Count = 1
		isHeld := slices.ContainsFunc(filter.held, rule.matches)
		if isHeld && !rule.Drop {
			return nil
		}
		if rule.Sent < now && !isHeld && !slices.ContainsFunc(l.inFlight, rule.matches) {
			return ErrNoSuchMessage
		}
	}
	filter.endRules(func(old *Rule) bool { return old.covers(rule.Filter) && rule.covers(old.Filter) })
	if len(filter.rules) >= maxRules {
		return fmt.Errorf("the link from %s to %s has %d rules, which is the limit", l.from, l.to, maxRules)
	}
	filter.rules = slices.Insert(filter.rules, 0, &rule)
	if rule.Drop {
		l.dropHeld("", func(e *Envelope) bool {
			return slices.Contains(filter.rules, &rule) && rule.matches(e) && filter.count(&rule)
		})
	}
	if rule.Sent >= now {
		l.network.loop.After(rule.Sent-now+time.Microsecond, l.expireRules)
	}
	l.report()
	return nil
}

// Release delivers the held messages that a filter picks, in order, and ends the rules that pick no
// others. With a count, it delivers that many at most, and the rules stand.
func (l *Link) Release(picked Filter, count int) {
	ended := count == 0 && l.filter.endRules(func(rule *Rule) bool { return picked.covers(rule.Filter) })
	matched := 0
	released := l.filter.takeHeld(func(e *Envelope) bool {
		if !picked.matches(e) {
			return false
		}
		matched++
		return count == 0 || matched <= count
	})
	if ended || len(released) > 0 {
		l.report()
	}
	for _, e := range released {
		if l.Cut() {
			l.drop(e, "the link was cut")
		} else {
			l.reportCatch(e, "release", "")
			e.deliver()
		}
	}
}

// Disconnect loses what is held for a process that has ended.
func (l *Link) Disconnect(receiver *Endpoint) {
	if l.dropHeld(l.to+" went down", func(e *Envelope) bool { return e.receiver == receiver }) {
		l.report()
	}
}

// arrive ends a flight. An envelope that cannot be delivered is beyond the rules.
func (l *Link) arrive(e *Envelope) {
	if at := slices.Index(l.inFlight, e); at == 0 && len(l.inFlight) > 1 {
		// A slow link has many in flight, and moving them all up for each arrival would be quadratic.
		l.inFlight[0] = nil
		l.inFlight = l.inFlight[1:]
	} else {
		l.inFlight = slices.Delete(l.inFlight, at, at+1)
	}
	if len(l.filter.rules) == 0 || !e.deliverable() || !l.intercept(e) {
		e.deliver()
	}
	if len(l.filter.rules) > 0 {
		l.expireRules()
	}
}

// intercept holds or drops an envelope if a rule catches it, and reports whether one did.
func (l *Link) intercept(e *Envelope) bool {
	rule := l.filter.match(e, l.report)
	if rule == nil {
		return false
	}
	changed := rule.Count > 0
	switch {
	case rule.Drop:
		l.drop(e, "")
	case len(l.filter.held) >= maxHeld:
		l.drop(e, fmt.Sprintf("the link already holds %d messages", maxHeld))
	default:
		l.filter.held = append(l.filter.held, e)
		l.reportCatch(e, "hold", "")
		changed = true
	}
	if changed {
		l.report()
	}
	return true
}

// expireRules ends the rules for single messages that can no longer come.
func (l *Link) expireRules() {
	now := l.network.loop.Now()
	expired := func(rule *Rule) bool {
		return rule.Sent > 0 && rule.Sent < now && !slices.ContainsFunc(l.inFlight, rule.matches)
	}
	if l.filter.endRules(expired) {
		l.report()
	}
}

// dropHeld drops the held envelopes that are chosen, and reports whether there were any.
func (l *Link) dropHeld(why string, chosen func(*Envelope) bool) bool {
	taken := l.filter.takeHeld(chosen)
	for _, e := range taken {
		l.drop(e, why)
	}
	return len(taken) > 0
}

func (l *Link) drop(e *Envelope, why string) {
	l.reportCatch(e, "drop", why)
	e.reportOutcome(false)
}

func (l *Link) reportCatch(e *Envelope, action, why string) {
	if bus := l.network.bus; bus.Detailed {
		bus.Emit(trace.Catch{
			From: l.from, To: l.to, Kind: e.Message.Kind, Answer: e.Message.Answer, Index: e.Message.Index,
			Sent: e.sent.Microseconds(), Action: action, Why: why,
		})
	}
}

func (l *Link) report() {
	l.network.bus.Emit(l.event())
	if l.OnChange != nil {
		l.OnChange()
	}
}

// State returns the events that rebuild the link's rules and held messages from nothing.
func (l *Link) State() []trace.Event {
	if len(l.filter.rules)+len(l.filter.held) == 0 {
		return nil
	}
	return []trace.Event{l.event()}
}

func (l *Link) event() trace.Gate {
	held := l.filter.held
	event := trace.Gate{From: l.from, To: l.to, Held: len(held)}
	for _, rule := range l.filter.rules {
		shown := trace.Rule{
			Action: "hold", Types: rule.Types, Index: rule.Index, Sent: rule.Sent.Microseconds(),
			After: rule.After, Count: rule.Count,
		}
		if rule.Drop {
			shown.Action = "drop"
		}
		event.Rules = append(event.Rules, shown)
	}
	for _, e := range held[:min(len(held), maxHeldShown)] {
		event.First = append(event.First, trace.Held{Sent: e.sent.Microseconds(), Message: e.Message})
	}
	return event
}
