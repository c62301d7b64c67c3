package member

import (
	"errors"
	"fmt"

	"raftarium/engine/internal/sim"
)

// ErrEngineFault is a panic that the real program would not have. The run cannot go on.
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
	} else {
		m.world.Fail("member "+m.Name, cause)
	}
	m.halt(Crashed, string(text))
}

// PanicAtStart reports a real panic that came before the member had a process.
func (m *Member) PanicAtStart(text string) {
	if m.node == nil {
		m.status, m.panic = Crashed, text
		m.Report()
	}
}

// Fail ends the run with an engine fault. Only the first is kept, because the others may follow from it.
func (w *World) Fail(where string, cause sim.Panic) {
	if w.Fault == nil {
		w.Fault = fmt.Errorf("%w, in %s; please report it with the commands and the seed, %d: %v\n\n%s",
			ErrEngineFault, where, w.Random.Seed(), cause.Value, cause.Stack)
	}
}

// must is for an error that only a fault of ours can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
