package pki

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"raftarium/engine/internal/sim"
)

func TestAChainIsFollowedAsGoDoes(t *testing.T) {
	random := Random(rand.New(rand.NewPCG(1, 2)).IntN) //nolint:gosec // No key here is real.
	fresh := func(name string, isAuthority bool, names ...string) Certificate {
		c := Certificate{Subject: name, SubjectName: "CN = " + name, Authority: isAuthority, Names: names}
		c = c.Fresh(KubeadmKeyKind, sim.Epoch, Year, random)
		return c.Issue(c)
	}
	root, namesake := fresh("ca", true), fresh("ca", true)
	expired := root
	expired.NotAfter = sim.Epoch
	middle, notAuthority := root.Issue(fresh("middle", true)), root.Issue(fresh("plain", false))
	leaf := fresh("m1", false, "10.0.0.1", "*.example", "DNS:10.0.0.2")
	signed := []Certificate{root.Issue(leaf)}
	if again := ParseCertificates(signed[0].Encode()); len(again) != 1 || again[0].Encode() != signed[0].Encode() ||
		!reflect.DeepEqual(again[0].Names, signed[0].Names) {
		t.Errorf("it was read back as %+v", again)
	}
	for name, test := range map[string]struct {
		chain, roots []Certificate
		host, want   string
	}{
		"a wildcard":                {signed, []Certificate{root}, "m1.example", ""},
		"a wildcard is one label":   {signed, []Certificate{root}, "a.m1.example", "valid for *.example, 10.0.0.2, not a.m1"},
		"an address as a host name": {signed, []Certificate{root}, "10.0.0.2", "valid for 10.0.0.1, not 10.0.0.2"},
		"an intermediate":           {[]Certificate{middle.Issue(leaf), middle}, []Certificate{root}, "", ""},
		"a missing intermediate":    {[]Certificate{middle.Issue(leaf)}, []Certificate{root}, "", "unknown authority"},
		"an issuer that is none":    {[]Certificate{notAuthority.Issue(leaf), notAuthority}, []Certificate{root}, "", "cannot sign"},
		"a root of the same name":   {signed, []Certificate{namesake}, "", "crypto/rsa: verification error"},
		"an expired root":           {signed, []Certificate{expired}, "", "has expired"},
		"a bundle during a renewal": {signed, []Certificate{namesake, expired, root}, "", ""},
		"its own root, untrusted":   {[]Certificate{signed[0], root}, nil, "", "unknown authority"},
	} {
		failure := Verify(test.chain, test.roots, ServerAuth, test.host, sim.Epoch.Add(Day))
		if (failure == nil) != (test.want == "") || failure != nil && !strings.Contains(failure.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, failure, test.want)
		}
	}
}
