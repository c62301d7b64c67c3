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
		if s.Name.Product() == product {
			set[s.Name] = s.affects(parseVersion(release))
		}
	}
	return set
}

// Versions says which releases had the fault.
func (s Switch) Versions() string {
	text := strings.Replace(s.Name.Product(), "consul", "Consul", 1)
	if s.Since != "" {
		text += " from " + s.Since + ","
	}
	return text + " before " + strings.Join(s.FixedIn, " and ")
}

func (s Switch) affects(release version) bool {
	if s.Since != "" && release.compare(parseVersion(s.Since)) < 0 {
		return false
	}
	// The fix that counts is the one in its own series, or else in the next that had one.
	for _, text := range s.FixedIn {
		if fix := parseVersion(text); slices.Compare(release.numbers[:2], fix.numbers[:2]) <= 0 {
			return release.compare(fix) < 0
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
