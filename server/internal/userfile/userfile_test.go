package userfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAHugeFileIsRefused(t *testing.T) {
	name := filepath.Join(t.TempDir(), "huge")
	if err := os.WriteFile(name, make([]byte, maxFileBytes+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(name); err == nil || !strings.HasSuffix(err.Error(), "huge is over the limit of 16 MiB") {
		t.Errorf("got %v", err)
	}
}
