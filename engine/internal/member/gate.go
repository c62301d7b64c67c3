package member

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// Limits for one direction of a link.
const (
	maxRules     = 50
	maxHeld      = 1000
	maxHeldShown = 5
)

// ErrNoSuchMessage answers a rule for one message that has already arrived, or never set out.
var ErrNoSuchMessage = errors.New("no such message is in flight or held")

// Rule holds or drops messages as they arrive.
type Rule struct {
	Filter
	Drop bool
	// After is how many it has yet to let pass, and Count how many it has yet to catch. With a Count
	// of 0 it never ends.
	After, Count int
}

// gate stands at the far end of one direction of a link.
type gate struct {
	from, to *Member
	link     *sim.Link
	rules    []*Rule // newest first, which is the order they are asked in
	flying   []*parcel
	held     []*parcel
	// answered is when it last delivered an answer to a Raft message.
	answered time.Duration
}

func (m *Member) gateTo(to *Member) *gate {
	g := m.gates[to]
	if g == nil {
		g = &gate{from: m, to: to, link: m.world.Network.Link(m.Name, to.Name)}
		m.gates[to] = g
	}
	return g
}

// LastAnswerFrom is when a peer's answer to a Raft message last reached this member, or 0.
func (m *Member) LastAnswerFrom(peer *Member) time.Duration {
	if g := peer.gates[m]; g != nil {
		return g.answered
	}
	return 0
}

// AddRule sets a rule on the messages from m to another member, in place of any that picks the same
// ones. A rule that drops starts with those already held.
func (m *Member) AddRule(to *Member, rule Rule) error {
	g, now := m.gateTo(to), m.world.Loop.Now()
	if rule.Sent > 0 {
		rule.Count = 1
		switch {
		case !rule.Drop && slices.ContainsFunc(g.held, rule.matches):
			return nil
		case rule.Sent < now && !slices.ContainsFunc(slices.Concat(g.flying, g.held), rule.matches):
			return ErrNoSuchMessage
		}
	}
	g.endRules(func(old *Rule) bool { return old.covers(rule.Filter) && rule.covers(old.Filter) })
	if len(g.rules) >= maxRules {
		return fmt.Errorf("the link from %s to %s has %d rules, which is the limit", m.Name, to.Name, maxRules)
	}
	g.rules = slices.Insert(g.rules, 0, &rule)
	if rule.Drop {
		g.discard("", func(p *parcel) bool { return slices.Contains(g.rules, &rule) && g.catches(&rule, p) })
	}
	if rule.Sent >= now {
		m.world.Loop.After(rule.Sent-now+time.Microsecond, g.expire)
	}
	g.report()
	return nil
}

// Unblock delivers held messages in order, and ends the rules that pick no others. With a count, it
// delivers that many at most, and the rules stand.
func (m *Member) Unblock(to *Member, filter Filter, count int) {
	g, left := m.gateTo(to), count
	ended := count == 0 && g.endRules(func(rule *Rule) bool { return filter.covers(rule.Filter) })
	freed := g.take(func(p *parcel) bool {
		if !filter.matches(p) {
			return false
		}
		left--
		return count == 0 || left >= 0
	})
	if ended || len(freed) > 0 {
		g.report()
	}
	for _, p := range freed {
		if g.link.Cut {
			g.drop(p, "the link was cut")
		} else {
			g.note(p, "release", "")
			p.deliver()
		}
	}
}

// Hindered reports whether a rule with no end catches m's messages of these kinds to another member,
// or the answers.
func (m *Member) Hindered(to *Member, kinds ...string) bool {
	stops := func(g *gate, kind string) bool {
		return slices.ContainsFunc(g.rules, func(rule *Rule) bool {
			return rule.Count == 0 && slices.ContainsFunc(messageTypes(), func(t messageType) bool { return t.kind == kind && rule.takes(t) })
		})
	}
	return slices.ContainsFunc(kinds, func(kind string) bool { return stops(m.gateTo(to), kind) || stops(to.gateTo(m), kind+answerSuffix) })
}

// mutes reports whether a heartbeat may as well be lost at the outset: a rule with no end would drop
// it, or already holds one. Reporting each as it arrived would leave a run no idle time to fold.
func (g *gate) mutes(p *parcel) bool {
	at := slices.IndexFunc(g.rules, func(rule *Rule) bool { return rule.matches(p) })
	if at < 0 || g.rules[at].After > 0 || g.rules[at].Count > 0 {
		return false
	}
	return g.rules[at].Drop || slices.ContainsFunc(g.held, func(old *parcel) bool {
		return typeOf(old.message) == typeOf(p.message) && old.message.Term == p.message.Term
	})
}

// arrive ends a flight. A message that cannot be delivered is beyond the rules.
func (g *gate) arrive(p *parcel) {
	if at := slices.Index(g.flying, p); at == 0 && len(g.flying) > 1 {
		g.flying[0], g.flying = nil, g.flying[1:]
	} else {
		g.flying = slices.Delete(g.flying, at, at+1)
	}
	if len(g.rules) == 0 || !p.deliverable() || !g.intercept(p) {
		p.deliver()
	}
	if len(g.rules) > 0 {
		g.expire()
	}
}

func (g *gate) intercept(p *parcel) bool {
	for _, rule := range g.rules {
		if !rule.matches(p) {
			continue
		}
		changed := rule.After > 0 || rule.Count > 0
		caught := g.catches(rule, p)
		switch {
		case !caught:
		case rule.Drop:
			g.drop(p, "")
		case len(g.held) >= maxHeld:
			g.drop(p, fmt.Sprintf("the link already holds %d messages", maxHeld))
		default:
			g.held, changed = append(g.held, p), true
			g.note(p, "hold", "")
		}
		if changed {
			g.report()
		}
		if caught {
			return true
		}
	}
	return false
}

// catches counts a message against a rule, which may end with it.
func (g *gate) catches(rule *Rule, p *parcel) bool {
	switch {
	case !rule.matches(p):
		return false
	case rule.After > 0:
		rule.After--
		return false
	case rule.Count == 1:
		g.endRules(func(other *Rule) bool { return other == rule })
	case rule.Count > 1:
		rule.Count--
	}
	return true
}

// expire ends the rules for single messages that can no longer come.
func (g *gate) expire() {
	now := g.from.world.Loop.Now()
	if g.endRules(func(rule *Rule) bool {
		return rule.Sent > 0 && rule.Sent < now && !slices.ContainsFunc(g.flying, rule.matches)
	}) {
		g.report()
	}
}

func (g *gate) endRules(ends func(*Rule) bool) (some bool) {
	before := len(g.rules)
	g.rules = slices.DeleteFunc(g.rules, ends)
	return len(g.rules) < before
}

// take removes the held messages that are chosen, asking once about each, in order.
func (g *gate) take(chosen func(*parcel) bool) (taken []*parcel) {
	var kept []*parcel
	for _, p := range g.held {
		if chosen(p) {
			taken = append(taken, p)
		} else {
			kept = append(kept, p)
		}
	}
	g.held = kept
	return taken
}

func (g *gate) discard(why string, chosen func(*parcel) bool) (some bool) {
	taken := g.take(chosen)
	for _, p := range taken {
		g.drop(p, why)
	}
	return len(taken) > 0
}

func (g *gate) drop(p *parcel, why string) {
	g.note(p, "drop", why)
	p.reportSnapshot(false)
}

// dropHeld loses what was held for a process that has ended, along with its connections.
func (n *Node) dropHeld() {
	for _, from := range n.world.Members() {
		if g := from.gates[n.Member]; g != nil && g.discard(n.Name+" went down", func(p *parcel) bool { return p.receiver == n }) {
			g.report()
		}
	}
}

func (g *gate) note(p *parcel, action, why string) {
	if bus, m := g.from.world.Bus, p.message; bus.Detailed {
		bus.Emit(trace.Catch{
			From: m.From, To: m.To, Kind: m.Kind, Answer: m.Answer, Sent: p.sent.Microseconds(), Action: action, Index: m.Index, Why: why,
		})
	}
}

func (g *gate) report() { g.from.world.Bus.Emit(g.event()) }

func (g *gate) event() trace.Gate {
	event := trace.Gate{From: g.from.Name, To: g.to.Name, Held: len(g.held)}
	for _, rule := range g.rules {
		shown := trace.Rule{Action: "hold", Types: rule.Types, Index: rule.Index, Sent: rule.Sent.Microseconds(), After: rule.After, Count: rule.Count}
		if rule.Drop {
			shown.Action = "drop"
		}
		event.Rules = append(event.Rules, shown)
	}
	for _, p := range g.held[:min(len(g.held), maxHeldShown)] {
		event.First = append(event.First, trace.Held{Sent: p.sent.Microseconds(), Message: p.message})
	}
	return event
}
