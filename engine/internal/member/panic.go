package member

import (
	"errors"
	"fmt"

	"raftarium/engine/internal/sim"
)

// ErrEngineFault is a panic in a member that the real program would not have. The run cannot go on.
var ErrEngineFault = errors.New("the engine has a fault")

// RealPanic is the value to panic with where the real program panics too. It kills that member, and
// nothing else.
type RealPanic string

// guard runs a piece of the process's work, and then whatever that has made ready.
func (m *Member) guard(work func()) {
	node := m.node
	defer func() {
		if recovered := recover(); recovered != nil {
			m.die(sim.PanicOf(recovered))
		}
	}()
	work()
	if node.Alive() {
		node.loop.poll()
	}
}

func (m *Member) die(cause sim.Panic) {
	text, isReal := cause.Value.(RealPanic)
	if isReal {
		m.Logf("PANIC", "%s", text)
	} else if m.world.Fault == nil {
		m.world.Fault = fmt.Errorf("%w, in member %s; please report it with the commands and the seed, %d: %v\n\n%s",
			ErrEngineFault, m.Name, m.world.Random.Seed(), cause.Value, cause.Stack)
	}
	m.halt(Crashed, string(text))
}

// must is for an error that only a fault of ours can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
