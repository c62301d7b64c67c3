package bug

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// InRelease returns the switches of the faults that one release of a product had.
func InRelease(product, release string) Set {
	set := Set{}
	for _, s := range All() {
		if s.Name.Product() == product && s.affects(release) {
			set[s.Name] = true
		}
	}
	return set
}

// Versions says which releases had the fault.
func (s Switch) Versions() string {
	text := strings.Replace(s.Name.Product(), "consul", "Consul", 1)
	if len(s.Since) > 0 {
		text += " from " + strings.Join(s.Since, " and ") + ","
	}
	if len(s.FixedIn) == 0 {
		return text + " not yet fixed"
	}
	return text + " before " + strings.Join(s.FixedIn, " and ")
}

// Fixes is FixedIn, with the prerelease that the fix was Carried to.
func (s Switch) Fixes() []string {
	if s.Carried == "" {
		return s.FixedIn
	}
	return append(slices.Clip(s.FixedIn), s.Carried)
}

func (s Switch) affects(release string) bool {
	return !Before(release, s.Since...) && (len(s.FixedIn) == 0 || Before(release, s.Fixes()...))
}

// Before reports whether a release lacks a change, given the first release that has the change in
// each series that got it, oldest first.
func Before(release string, firsts ...string) bool {
	own := parseVersion(release)
	// The change that counts is the one in the release's own series, or else in the next that had one.
	for _, text := range firsts {
		first := parseVersion(text)
		if slices.Compare(own.numbers[:2], first.numbers[:2]) <= 0 {
			return own.compare(first) < 0
		}
	}
	return false
}

type version struct {
	numbers [3]int
	stage   string // alpha.N, beta.N, rc.N or release, which sort in that order
}

func parseVersion(text string) (v version) {
	numbers, stage, _ := strings.Cut(text, "-")
	for i, number := range strings.SplitN(numbers, ".", len(v.numbers)) {
		v.numbers[i], _ = strconv.Atoi(number) // the products have vetted it
	}
	v.stage = cmp.Or(stage, "release")
	return v
}

func (v version) compare(other version) int {
	return cmp.Or(slices.Compare(v.numbers[:], other.numbers[:]), cmp.Compare(v.stage, other.stage))
}
