package member

import (
	"time"

	"raftarium/engine/internal/sim"
	"raftarium/engine/trace"
)

// DiskFault is what is wrong with its disk.
func (m *Member) DiskFault() sim.DiskFault { return m.disk.Fault() }

// SetDiskFault slows, stalls or mends its disk.
func (m *Member) SetDiskFault(fault sim.DiskFault) {
	if fault == m.disk.Fault() {
		return
	}
	m.stallEnd.Cancel()
	if loop := m.world.Loop; fault.StalledUntil > 0 {
		endStall := func() { m.SetDiskFault(sim.DiskFault{Latency: fault.Latency}) }
		m.stallEnd = loop.After(fault.StalledUntil-loop.Now(), endStall)
	}
	m.disk.SetFault(fault)
	m.world.Bus.Emit(m.diskFaultEvent())
}

func (m *Member) diskFaultEvent() trace.DiskFault {
	fault := m.disk.Fault()
	return trace.DiskFault{
		Member: m.Name, Latency: fault.Latency.Microseconds(), StalledUntil: fault.StalledUntil.Microseconds(),
	}
}

func (m *Member) diskIsFaulty() bool { return m.disk.Fault() != sim.DiskFault{} }

// WatchDelay is how long its watch streams sleep before each response.
func (m *Member) WatchDelay() time.Duration { return m.watchDelay }

// SetWatchDelay only records the fault. The member's product carries it out.
func (m *Member) SetWatchDelay(delay time.Duration) {
	m.watchDelay = delay
	m.world.Bus.Emit(m.watchFaultEvent())
}

func (m *Member) watchFaultEvent() trace.WatchFault {
	return trace.WatchFault{Member: m.Name, Delay: m.watchDelay.Microseconds()}
}

// SetFault changes the link from one host to another. A new burst begins with the link down.
func (w *World) SetFault(from, to Host, fault sim.Fault) {
	link := w.Wire(from, to)
	if fault.Burst != link.Burst {
		link.Flip.Cancel()
		if fault.Burst != (sim.Burst{}) {
			fault.Cut = true
			w.flipLater(from, to, fault.Burst.Down)
		}
	}
	if link.Fault != fault {
		link.SetFault(fault)
		w.Bus.Emit(linkEvent(from, to, link))
		w.Disturbances++
		from.linkChanged()
	}
}

// SetBaseLatency gives the link from one host to another a latency that is no fault, and so outlasts mending.
func (w *World) SetBaseLatency(from, to Host, latency time.Duration) {
	link := w.Wire(from, to)
	if link.BaseLatency != latency {
		link.SetBaseLatency(latency)
		w.Bus.Emit(linkEvent(from, to, link))
	}
}

func (w *World) flipLater(from, to Host, in time.Duration) {
	link := w.Wire(from, to)
	link.Flip = w.Loop.After(in, func() {
		fault, next := link.Fault, link.Burst.Up
		fault.Cut = !fault.Cut
		if fault.Cut {
			next = link.Burst.Down
		}
		w.flipLater(from, to, next)
		w.SetFault(from, to, fault)
	})
}
