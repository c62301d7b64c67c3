package realtest

import (
	"os"
	"path/filepath"
	"testing"
)

// With a wrong root, every test against a real program would be skipped and none would fail.
func TestTheProgramsAreSoughtBesideTheMakefile(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := os.Stat(filepath.Join(moduleRoot, "Makefile")); err != nil {
		t.Error(err)
	}
}
