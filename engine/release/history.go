package release

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/bug"
)

// History has the answer for every version of a product, worked out ahead. The gallery looks a version up in it,
// and so needs neither the engine nor a copy of its rule.
type History struct {
	Product string `json:"product"`
	// Modelled says in words which versions are.
	Modelled string `json:"modelled"`
	// Spans are the modelled versions, oldest first. Each lasts until the next, and the last until End.
	Spans []Span `json:"spans"`
	// End is the series that follows the modelled ones.
	End string `json:"end"`
	// Prereleases says whether a version such as 3.7.0-rc.0 is modelled.
	Prereleases bool `json:"prereleases"`
	// Defaults has the release that a bare series stands for, unless that is its first.
	Defaults []string `json:"defaults"`
	// Newest has the last release that the model follows, for each series in which later ones are taken to be alike.
	Newest []string `json:"newest"`
	Bugs   []Bug    `json:"bugs"`
}

// Span is a stretch of versions that have the same bugs.
type Span struct {
	// From is a release, or a bare series, which begins before its first prerelease.
	From string   `json:"from"`
	Bugs []string `json:"bugs"`
}

// series is the first two numbers of a version.
type series struct{ major, minor int }

// No version that a product takes has a higher number in its series.
const lastMajor, lastMinor = 9, 99

func (s series) String() string { return fmt.Sprintf("%d.%d", s.major, s.minor) }

func (s series) next() series {
	if s.minor == lastMinor {
		return series{s.major + 1, 0}
	}
	return series{s.major, s.minor + 1}
}

// split reads a version of the table. The patch of a bare series is -1.
func split(version string) (s series, patch int) {
	numbers, _, _ := strings.Cut(version, "-")
	parts := []int{0, 0, -1}
	for i, number := range strings.SplitN(numbers, ".", len(parts)) {
		parts[i], _ = strconv.Atoi(number) // The table holds only good versions.
	}
	return series{parts[0], parts[1]}, parts[2]
}

// Histories returns etcd's and Consul's.
func Histories() (histories []History) {
	for _, p := range products {
		histories = append(histories, p.history())
	}
	return histories
}

func (p product) history() History {
	h := History{Product: p.title, Modelled: p.modelled}
	var changes []string
	for _, s := range bug.All() {
		if s.Name.Product() == p.name {
			h.Bugs = append(h.Bugs, describe(s))
			changes = slices.Concat(changes, s.Since, s.Fixes())
		}
	}
	// The bugs can change at a release that the table names, and at either end of that release's series.
	followsChange := true
	for s := (series{}); s.major <= lastMajor; s = s.next() {
		usual, err := p.release(s.String())
		if err != nil {
			continue
		}
		if usual.Version != s.String()+".0" {
			h.Defaults = append(h.Defaults, usual.Version)
		}
		if late, _ := p.release(s.String() + ".99"); strings.HasPrefix(late.ModelledAs, s.String()+".") {
			h.Newest = append(h.Newest, late.ModelledAs)
		}
		first := s.String() + ".0-alpha.0"
		_, err = p.release(first)
		h.Prereleases, h.End = err == nil, s.next().String()
		if !h.Prereleases {
			first = s.String() + ".0"
		}
		within := releasesIn(s, changes)
		if followsChange || len(within) > 0 {
			h.Spans = append(h.Spans, p.span(s.String(), first))
		}
		for _, version := range within {
			h.Spans = append(h.Spans, p.span(version, version))
		}
		followsChange = len(within) > 0
	}
	return h
}

// releasesIn returns the distinct releases of one series among some versions, oldest first.
func releasesIn(s series, versions []string) (within []string) {
	for _, version := range versions {
		own, patch := split(version)
		if own != s {
			continue
		}
		if patch < 0 {
			version += ".0"
		}
		within = append(within, version)
	}
	slices.SortFunc(within, func(a, b string) int {
		switch {
		case a == b:
			return 0
		case bug.Before(a, b):
			return -1
		}
		return 1
	})
	return slices.Compact(within)
}

func (p product) span(from, release string) Span {
	return Span{From: from, Bugs: append([]string{}, bug.InRelease(p.name, release).Names()...)}
}
