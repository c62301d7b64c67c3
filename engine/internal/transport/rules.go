package transport

import "slices"

// Rule holds or drops messages as they arrive.
type Rule struct {
	Filter
	Drop bool
	// After is how many messages it has yet to let pass.
	After int
	// Count is how many it has yet to catch. A rule with a Count of 0 never ends.
	Count int
}

// linkFilter is the rules of one link and the envelopes that they hold.
type linkFilter struct {
	// rules are asked in order, newest first.
	rules []*Rule
	held  []*Envelope
}

// match returns the rule that catches an arriving envelope, or nil. It counts the envelope against each
// rule that it asks, and calls counted for each whose count has changed without its catching.
func (f *linkFilter) match(e *Envelope, counted func()) *Rule {
	for _, rule := range f.rules {
		if !rule.matches(e) {
			continue
		}
		if f.count(rule) {
			return rule
		}
		counted()
	}
	return nil
}

// count counts a matching message against a rule, which may end with it, and reports whether it is caught.
func (f *linkFilter) count(rule *Rule) (caught bool) {
	switch {
	case rule.After > 0:
		rule.After--
		return false
	case rule.Count == 1:
		f.endRules(func(other *Rule) bool { return other == rule })
	case rule.Count > 1:
		rule.Count--
	}
	return true
}

// mutes reports whether a heartbeat may as well be lost at the outset: a rule with no end would drop
// it, or already holds one like it. Reporting each as it arrived would leave a run no idle time to fold.
func (f *linkFilter) mutes(e *Envelope) bool {
	at := slices.IndexFunc(f.rules, func(rule *Rule) bool { return rule.matches(e) })
	if at < 0 || f.rules[at].After > 0 || f.rules[at].Count > 0 {
		return false
	}
	return f.rules[at].Drop || slices.ContainsFunc(f.held, func(old *Envelope) bool {
		return typeOf(old.Message) == typeOf(e.Message) && old.Message.Term == e.Message.Term
	})
}

// blocks reports whether a rule with no end catches messages of a kind.
func (f *linkFilter) blocks(kind string) bool {
	for _, t := range messageTypes() {
		takesForEver := func(rule *Rule) bool { return rule.Count == 0 && rule.takes(t) }
		if t.kind == kind && slices.ContainsFunc(f.rules, takesForEver) {
			return true
		}
	}
	return false
}

// sealed reports whether a rule with no end catches every message from now on.
func (f *linkFilter) sealed() bool {
	return slices.ContainsFunc(f.rules, func(rule *Rule) bool {
		return rule.After == 0 && rule.Count == 0 && rule.covers(Filter{})
	})
}

// endRules removes the rules that are chosen, and reports whether there were any.
func (f *linkFilter) endRules(chosen func(*Rule) bool) bool {
	before := len(f.rules)
	f.rules = slices.DeleteFunc(f.rules, chosen)
	return len(f.rules) < before
}

// takeHeld removes the held envelopes that are chosen. It asks once about each, in order.
func (f *linkFilter) takeHeld(chosen func(*Envelope) bool) []*Envelope {
	var taken, kept []*Envelope
	for _, e := range f.held {
		if chosen(e) {
			taken = append(taken, e)
		} else {
			kept = append(kept, e)
		}
	}
	f.held = kept
	return taken
}
