package record

import (
	"slices"
	"strings"
)

// Side is the members of which one claim is true, where members disagree.
type Side struct {
	Claim   string
	Members []string
}

// Sides groups members by a claim about the one at each place, smallest group first. It leaves out a
// member whose claim is empty.
func Sides(members []string, claimOf func(place int) string) []Side {
	var sides []Side
	for place, member := range members {
		claim := claimOf(place)
		if claim == "" {
			continue
		}
		at := slices.IndexFunc(sides, func(other Side) bool { return other.Claim == claim })
		if at < 0 {
			at = len(sides)
			sides = append(sides, Side{Claim: claim})
		}
		sides[at].Members = append(sides[at].Members, member)
	}
	slices.SortStableFunc(sides, func(a, b Side) int { return len(a.Members) - len(b.Members) })
	return sides
}

// Contrast writes sides with the two forms of a verb, as in "m3 holds a = 1 while m1 and m2 hold a = 2".
func Contrast(sides []Side, singular, plural string) string {
	var clauses []string
	for _, side := range sides {
		verb := plural
		if len(side.Members) == 1 {
			verb = singular
		}
		clauses = append(clauses, List(side.Members)+" "+verb+" "+side.Claim)
	}
	return strings.Join(clauses, " while ")
}
