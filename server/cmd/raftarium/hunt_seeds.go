package main

import (
	"fmt"
	"strconv"
	"strings"
)

// seedRange includes both ends.
type seedRange struct{ first, last uint64 }

func (r seedRange) count() float64 { return float64(r.last-r.first) + 1 }

func parseSeeds(text string) (seedRange, error) {
	firstText, lastText, isRange := strings.Cut(text, "..")
	if !isRange {
		lastText = firstText
	}
	first, firstErr := strconv.ParseUint(firstText, 10, 63)
	last, lastErr := strconv.ParseUint(lastText, 10, 63)
	switch {
	case firstErr != nil || lastErr != nil:
		return seedRange{}, fmt.Errorf("--seeds %q is not A..B, two whole numbers below 2^63 such as 1..1000", text)
	case first > last:
		return seedRange{}, fmt.Errorf("--seeds %s is empty, since %d is above %d", text, first, last)
	}
	return seedRange{first, last}, nil
}

// shard returns part I of N, which count from 1. The parts are in order, and their sizes differ by one at most.
func (r seedRange) shard(text string) (seedRange, error) {
	partText, partsText, _ := strings.Cut(text, "/")
	part, partErr := strconv.ParseUint(partText, 10, 63)
	parts, partsErr := strconv.ParseUint(partsText, 10, 63)
	seeds := r.last - r.first + 1
	switch {
	case partErr != nil || partsErr != nil:
		return r, fmt.Errorf("--shard %q is not I/N, two whole numbers such as 1/4", text)
	case parts == 0:
		return r, fmt.Errorf("--shard %s splits the seeds into no parts", text)
	case part == 0:
		const why = "the parts count from 1, so add 1 to an index that counts from 0, such as JOB_COMPLETION_INDEX"
		return r, fmt.Errorf("--shard %s: %s", text, why)
	case part > parts:
		return r, fmt.Errorf("--shard %s: the last part is %d/%[2]d", text, parts)
	case parts > seeds:
		return r, fmt.Errorf("--shard %s has more parts than there are seeds in %d..%d", text, r.first, r.last)
	}
	// The first parts take one each of the seeds that are left over.
	start := func(before uint64) uint64 { return r.first + before*(seeds/parts) + min(before, seeds%parts) }
	return seedRange{start(part - 1), start(part) - 1}, nil
}
