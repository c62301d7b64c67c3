package bug

import (
	"strings"
	"testing"
)

func TestEachReleaseHasTheFaultsThatItShippedWith(t *testing.T) {
	for release, want := range map[string]string{
		"etcd 3.4.3":         "18667 15247 11456 14370 18089 15271 15220 17529 20221 20221-snapshot 17780 19179 20271",
		"etcd 3.4.21":        "18667 15247 11456 18089 15271 15220 17529 20221 20221-snapshot 14571 17780 19179 18055 20271",
		"etcd 3.4.23":        "18667 15247 11456 18089 15271 15220 17529 20221 20221-snapshot 17780 19179 18055 20271",
		"etcd 3.4.34":        "18667 11456 20221 20221-snapshot 19179 18055 20271",
		"etcd 3.5.0":         "18667 13766 15247 14370 18089 15271 15220 17529 20221 20221-snapshot 14685 17780 19179 18055 20271",
		"etcd 3.5.3":         "18667 15247 14370 18089 15271 15220 17529 20221 20221-snapshot 14685 17780 19179 18055 20271",
		"etcd 3.5.5":         "18667 15247 18089 15271 15220 17529 20221 20221-snapshot 14571 14685 17780 19179 18055 20271",
		"etcd 3.5.12":        "18667 15247 18089 17529 20221 20221-snapshot 17780 19179 18055 20271",
		"etcd 3.5.16":        "18667 20221 20221-snapshot 19179 18055 20271",
		"etcd 3.6.0-alpha.0": "18667 13766 15247 14370 18089 15271 15220 17529 20221 20221-snapshot 14685 17780 19179 18055 20271",
		"etcd 3.6.0-rc.0":    "18667 20221 20221-snapshot 18055 20271",
		"etcd 3.7.0-alpha.0": "18667 20221 20221-snapshot 18055 20271",
		"etcd 3.6.0":         "18667 20221 20221-snapshot 18055 20271",
		"etcd 3.6.2":         "18667 18055 20271",
		"etcd 3.7.0-beta.0":  "18667 18055",
		"etcd 3.7.0-rc.0":    "18055",
		"etcd 3.7.4":         "18055",
		"consul 0.6.4":       "750 4554",
		"consul 0.7.0":       "4554",
		"consul 1.2.2":       "4554",
		"consul 1.2.3":       "",
		"consul 1.10.0":      "",
	} {
		product, number, _ := strings.Cut(release, " ")
		if got := strings.ReplaceAll(strings.Join(InRelease(product, number).Names(), " "), product+"-", ""); got != want {
			t.Errorf("%s has %q, not %q", release, got, want)
		}
	}
}
