// Package release says which known bugs a release of etcd or Consul has, and moves an incident's story onto
// such a release. All that it knows comes from the table of switches and from the products.
package release

import (
	"fmt"
	"regexp"
	"strings"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/consul"
	"raftarium/engine/internal/etcd"
	"raftarium/engine/internal/member"
)

type product struct {
	name, title string
	// modelled says in words which versions parse takes.
	modelled string
	parse    func(version string) (member.Release, error)
}

// No version is taken by both, so a version tells its product.
var products = []product{
	{etcd.Product, "etcd", "3.4 to 3.7", etcd.ParseRelease},
	{consul.Product, "Consul", "0.5 to 1.x", consul.ParseRelease},
}

// Release is one version of a product.
type Release struct {
	// Product is "etcd" or "Consul", as it is written in a sentence.
	Product, Version string
	// ModelledAs is the release that it behaves as, apart from its bugs, if that is another.
	ModelledAs string
	// Bugs are those that Raftarium knows, in the order of its table.
	Bugs []Bug
}

func (r Release) String() string { return r.Product + " " + r.Version }

// Bug is a fault that has a switch.
type Bug struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Since has the first release with the bug in each series that gained it. It is empty if that is not known.
	Since []string `json:"since"`
	// FixedIn has the first release with the fix in each series that got it. It is empty if there is no fix.
	FixedIn []string `json:"fixedIn"`
}

// Versions says what is known of the releases that have the bug.
func (b Bug) Versions() string {
	since, fix := "first release not known", "no fixed release"
	if len(b.Since) > 0 {
		since = "since " + strings.Join(b.Since, ", ")
	}
	if len(b.FixedIn) > 0 {
		fix = "fixed in " + strings.Join(b.FixedIn, ", ")
	}
	return since + "; " + fix
}

func describe(s bug.Switch) Bug {
	// The page takes an empty list, and not null.
	since, fixedIn := append([]string{}, s.Since...), append([]string{}, s.FixedIn...)
	return Bug{Name: string(s.Name), Summary: s.Summary, Since: since, FixedIn: fixedIn}
}

// Parse reads a version as `sim cluster --version` does.
func Parse(version string) (Release, error) {
	var modelled []string
	for _, p := range products {
		if found, err := p.release(version); err == nil {
			return found, nil
		}
		modelled = append(modelled, p.title+" "+p.modelled)
	}
	return Release{}, fmt.Errorf("the version %q is not modelled; give one such as 3.5.9, of %s",
		version, strings.Join(modelled, " or "))
}

func (p product) release(version string) (Release, error) {
	parsed, err := p.parse(version)
	if err != nil {
		return Release{}, err
	}
	found := Release{Product: p.title, Version: parsed.Version, ModelledAs: parsed.ModelledAs}
	for _, s := range bug.All() {
		if parsed.Bugs[s.Name] {
			found.Bugs = append(found.Bugs, describe(s))
		}
	}
	return found, nil
}

var bugMark = regexp.MustCompile(`(?m)^<!-- bug: (.*) -->$`)

// BugOf returns the bug that an incident shows: the switch that its bug mark names, or else the switch of its own
// name. An incident that comes from a mistake or from the product's design has none.
func BugOf(name, source string) (Bug, bool) {
	if mark := bugMark.FindStringSubmatch(source); mark != nil {
		name = mark[1]
	}
	for _, s := range bug.All() {
		if string(s.Name) == name {
			return describe(s), true
		}
	}
	return Bug{}, false
}
