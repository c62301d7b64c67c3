package etcd

import "raftarium/engine/internal/etcd/config"

// FlagNames lists the modelled flags of the release that `etcd` runs on the operator's machine.
func (f *Fleet) FlagNames() []string {
	return config.FlagNames(seriesOf(f.releaseOn(f.world.Machines.Local).Version))
}
