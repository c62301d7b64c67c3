package evidence

import (
	"cmp"
	"strings"
)

// rule is a message that means something.
type rule struct {
	// pattern is the whole message. A name in braces captures a field, and {_} is text that is passed over.
	pattern string
	// kind is that of the event which it tells, if any.
	kind   Kind
	detail string
	// peer, index and took name the fields that hold those, if they are not called so.
	peer, index, took string
	// boots marks a message that is among the first of a process.
	boots bool
	// early marks one that etcd 3.4 writes before it has chosen its logger.
	early bool
	// then notes whatever else the line tells. It may change the fact, or take its kind away.
	then func(*segment, *record, *fact)

	parts []part
}

// part is literal text, and then a capture unless the pattern ends there.
type part struct{ literal, capture string }

// ruleSet holds rules by the first byte of their pattern. The first that matches wins.
type ruleSet [256][]*rule

func newRuleSet(rules []rule) *ruleSet {
	set := new(ruleSet)
	for i := range rules {
		r := &rules[i]
		for rest := r.pattern; rest != ""; {
			var p part
			p.literal, rest, _ = strings.Cut(rest, "{")
			p.capture, rest, _ = strings.Cut(rest, "}")
			r.parts = append(r.parts, p)
		}
		r.peer, r.index, r.took = cmp.Or(r.peer, "peer"), cmp.Or(r.index, "index"), cmp.Or(r.took, "took")
		set[r.pattern[0]] = append(set[r.pattern[0]], r)
	}
	return set
}

// match finds the rule for a record, and adds its captures to the record's fields.
func (set *ruleSet) match(rec *record) *rule {
	rec.own = len(rec.fields)
	if rec.message == "" {
		return nil
	}
	candidates := set[rec.message[0]]
	if length := hexLength(rec.message); length > 0 && strings.HasPrefix(rec.message[length:], " ") {
		if r := firstMatch(set['{'], rec); r != nil {
			return r
		}
	}
	return firstMatch(candidates, rec)
}

func firstMatch(rules []*rule, rec *record) *rule {
	for _, r := range rules {
		if r.matches(rec) {
			return r
		}
		rec.fields = rec.fields[:rec.own]
	}
	return nil
}

// matches never backtracks, so its time is linear.
func (r *rule) matches(rec *record) bool {
	rest := rec.message
	for i, p := range r.parts {
		var ok bool
		rest, ok = strings.CutPrefix(rest, p.literal)
		if !ok {
			return false
		}
		if p.capture == "" {
			break
		}
		next := ""
		if i+1 < len(r.parts) {
			next = r.parts[i+1].literal
		}
		length := captureLength(p.capture, rest, next)
		if length < 0 {
			return false
		}
		rec.fields = append(rec.fields, field{key: p.capture, raw: rest[:length]})
		rest = rest[length:]
	}
	return rest == ""
}

// captureLength is how much of text a capture takes, or -1. The literal next comes after it.
func captureLength(capture, text, next string) int {
	switch capture {
	case "self", "peer", "cluster", "id":
		return cmp.Or(hexLength(text), -1)
	case "term", "index", "n":
		return cmp.Or(len(text)-len(strings.TrimLeft(text, "0123456789")), -1)
	case "quoted-request", "quoted":
		length, _ := endOfString(text)
		return length
	}
	if next == "" {
		return len(text)
	}
	return strings.Index(text, next)
}

// hexLength is the length of the ID of etcd's that text starts with, or 0.
func hexLength(text string) int {
	length := 0
	for length < len(text) && (isDigit(text[length]) || 'a' <= text[length] && text[length] <= 'f') {
		length++
	}
	if length > 16 {
		return 0
	}
	return length
}

// etcdID returns text if it is an ID. A member logs 0 for one that it does not know yet.
func etcdID(text string) string {
	if text == "0" || hexLength(text) != len(text) {
		return ""
	}
	return text
}
