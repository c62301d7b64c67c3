package engine

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestANilDereferenceInAMemberFailsTheRun(t *testing.T) {
	run := New(Options{})
	defer run.Close()
	if _, err := run.Execute("sim cluster etcd"); err != nil {
		t.Fatal(err)
	}
	m2, err := run.world.Lookup("m2")
	if err != nil {
		t.Fatal(err)
	}
	m2.Node().After(time.Second, func() {
		var nothing *Run
		nothing.steps++
	})
	for _, command := range []string{"sleep 5", "etcdctl put a 1"} {
		_, err := run.Execute(command)
		if !errors.Is(err, ErrEngineFault) || !strings.Contains(err.Error(), "nil pointer dereference") {
			t.Errorf("%s: %v", command, err)
		}
	}
}
