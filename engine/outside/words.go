package outside

import "raftarium/engine/internal/record"

// These let the bridge word what it finds in a real cluster as the checks word it in a simulated one.

// Side is the members of which one claim is true.
type Side = record.Side

// Sides groups members by a claim about the one at each place, smallest group first.
func Sides(members []string, claimOf func(place int) string) []Side {
	return record.Sides(members, claimOf)
}

// Contrast writes sides as one sentence, with the two forms of a verb.
func Contrast(sides []Side, singular, plural string) string {
	return record.Contrast(sides, singular, plural)
}

// List writes items as "a, b and c".
func List(items []string) string { return record.List(items) }

// Clipped turns any bytes into the trace's display text, cutting it if it is over most bytes.
func Clipped(raw string, most int) string { return record.Clipped(raw, most) }

// Display turns any bytes into the trace's display text, whole.
func Display(raw string) string { return record.Display(raw) }

// Brief shortens text that is to go in a label or a sentence.
func Brief(text string) string { return record.Brief(text) }

// Count writes "1 key" or "2 keys".
func Count(n int, noun string) string { return record.Count(n, noun) }
