package scenarios_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheTwinsOfClientIncidentsDifferOnlyInTheirSwitch(t *testing.T) {
	stepOrCommand := regexp.MustCompile(`(?m)^(##|\$|>) .*`)
	outline := func(name string) []string {
		content, err := os.ReadFile(filepath.Clean("incidents/" + name + ".md"))
		if err != nil {
			t.Fatal(err)
		}
		return stepOrCommand.FindAllString(strings.Replace(string(content), "$ sim bug on ", "$ sim bug off ", 1), -1)
	}
	for _, name := range []string{"etcd-11456", "etcd-18089", "etcd-15271"} {
		if story, twin := outline(name), outline(name+".fixed"); !slices.Equal(story, twin) || !slices.Contains(twin, "$ sim bug off "+name) {
			t.Errorf("%s runs\n%q\nand its twin\n%q", name, story, twin)
		}
	}
}
