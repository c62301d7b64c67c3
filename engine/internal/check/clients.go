package check

import "raftarium/engine/trace"

// clients holds the memory of the checks that judge what watchers and lock holders are told.
type clients struct{}

func (c *Checker) observeClients(trace.Event) {}
