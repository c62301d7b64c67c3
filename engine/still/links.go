package still

import (
	"fmt"
	"slices"
	"strings"
)

const mostFaultsTold = 8

func (s *scene) cut(a, b string) bool { return s.links[way{a, b}].Cut && s.links[way{b, a}].Cut }

// faulty reports whether something is wrong with a link. The latency that it was built with is no fault.
func (s *scene) faulty(a, b string) bool {
	return slices.ContainsFunc([]way{{a, b}, {b, a}}, func(w way) bool {
		link, gate := s.links[w], s.gates[w]
		return link.Cut || link.Latency != link.BaseLatency || link.Loss > 0 || len(gate.Rules) > 0 || gate.Held > 0
	})
}

// faultOf words what is wrong with one direction of a link, and any latency that has been set on it.
func (s *scene) faultOf(from, to string) string {
	link, gate := s.links[way{from, to}], s.gates[way{from, to}]
	if link.Cut {
		return "cut"
	}
	var faults []string
	if link.Latency > 0 {
		faults = append(faults, duration(link.Latency))
	}
	if link.Loss > 0 {
		faults = append(faults, number(link.Loss*100)+"% lost")
	}
	for _, rule := range gate.Rules {
		fault := "a rule " + rule.Action + "s " + strings.TrimSpace(listOf(rule.Types)+" messages")
		if rule.Index > 0 {
			fault += fmt.Sprint(" with entry ", rule.Index)
		}
		if !slices.Contains(faults, fault) {
			faults = append(faults, fault)
		}
	}
	if gate.Held > 0 {
		faults = append(faults, count(gate.Held, "message")+" held")
	}
	return strings.Join(faults, ", ")
}

// faultsAmong tells every faulty link, drawn or not. Members with the same faults share a sentence.
func (s *scene) faultsAmong(members []*member) []string {
	type bundle struct {
		fault    string
		from, to []*member
	}
	var bundles []bundle
	for _, from := range members {
		var own []bundle
		for _, to := range members {
			fault := s.faultOf(from.name, to.name)
			if fault == "" || from == to {
				continue
			}
			if at := slices.IndexFunc(own, func(b bundle) bool { return b.fault == fault }); at >= 0 {
				own[at].to = append(own[at].to, to)
			} else {
				own = append(own, bundle{fault, []*member{from}, []*member{to}})
			}
		}
		for _, b := range own {
			if at := slices.IndexFunc(bundles, func(old bundle) bool { return old.fault == b.fault && slices.Equal(old.to, b.to) }); at >= 0 {
				bundles[at].from = append(bundles[at].from, from)
			} else {
				bundles = append(bundles, b)
			}
		}
	}
	var sentences []string
	told := map[way]bool{}
	for _, b := range bundles {
		var ways []way
		for _, from := range b.from {
			for _, to := range b.to {
				ways = append(ways, way{from.name, to.name})
			}
		}
		if !slices.ContainsFunc(ways, func(w way) bool { return !told[w] }) {
			continue
		}
		arrow := " → "
		if !slices.ContainsFunc(ways, func(w way) bool { return s.faultOf(w.to, w.from) != b.fault }) {
			arrow = " ↔ "
			for _, w := range ways {
				told[way{w.to, w.from}] = true
			}
		}
		sentences = append(sentences, inBrief(b.from, members)+arrow+inBrief(b.to, members)+": "+b.fault)
	}
	if len(sentences) > mostFaultsTold {
		sentences = append(sentences[:mostFaultsTold], "Other links have faults too.")
	}
	return sentences
}

// inBrief names a whole cluster or site in place of its members.
func inBrief(group, all []*member) string {
	whole := func(belongs func(*member) bool) bool {
		n := 0
		for _, m := range all {
			if belongs(m) {
				n++
				if !slices.Contains(group, m) {
					return false
				}
			}
		}
		return n > 1
	}
	var names []string
	for _, m := range group {
		name := m.name
		if whole(func(other *member) bool { return other.process.Cluster == m.process.Cluster }) {
			name = m.process.Cluster
		} else if m.process.Site != "" && whole(func(other *member) bool { return other.process.Site == m.process.Site }) {
			name = "site " + m.process.Site
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
