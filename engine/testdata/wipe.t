# The leader remembers what a wiped member had acknowledged, and the library panics on hearing it.
$ sim elect m1
$ etcdctl put a 1
OK
$ sim wipe m3; sim start m3; sleep 1
$ sim logs m3 | grep PANIC | cut -d' ' -f3-
PANIC tocommit(10) is out of range [lastIndex(0)]. Was the raft log corrupted, truncated, or lost?
$ sim timeout m3
sim timeout: m3 is crashed; `sim start m3` brings it back
[1]
$ etcdctl put b 2
OK
# A new leader has no such memory, so the member catches up.
$ sim elect m2; sim start m3; sleep 1
$ etcdctl --endpoints=m3 get b
b
2
$ sim check
broken: panic: m3 died of a panic, "tocommit(10) is out of range *", in cluster etcd, at *; repaired at * (glob)
[1]
