# A slow disk slows each write. A stalled follower costs nothing, and a stalled majority blocks.
$ sim cluster etcd --snapshot-count 5 --snapshot-catchup-entries 2; sim elect m1
$ sim disk etcd --latency 200ms; etcdctl --command-timeout=150ms put a 1; etcdctl put a 2
Error: context deadline exceeded
OK
$ sim disk etcd --restore; sim disk m3 --stall 60; etcdctl --command-timeout=150ms put a 3
OK
$ sim disk m2 --stall 0.5; etcdctl --command-timeout=150ms put a 4; sleep 0.5; etcdctl get a --print-value-only
Error: context deadline exceeded
4
# A stall outlasts the process. Healing ends it.
$ sim crash m3; sim start m3; sleep 3; etcdctl --endpoints=m3 get a
Error: context deadline exceeded
[1]
$ sim heal; sleep 8; etcdctl --endpoints=m3 get a --print-value-only
4
# A trap picks its entry by key, lets some pass, and holds all that comes after.
$ sim trap m2 before-apply --key b --after 1; etcdctl put b 1; etcdctl put c 1; etcdctl put b 2; etcdctl put c 2; sleep 0.2
OK
OK
OK
OK
$ etcdctl --endpoints=m2 get b d --consistency=s
b
1
c
1
$ sim trap m2 --release; etcdctl --endpoints=m2 get b d --consistency=s
b
2
c
2
# A ranged delete and a transaction may write a key too.
$ sim trap m2 after-apply --key b --count 2 --run 'echo sprung'; etcdctl put c 3; etcdctl del b c; sleep 0.1
OK
Warning: Keys between "b" and "c" will be deleted. Please interrupt the command within next 2 seconds to cancel. You can provide `--range` flag to avoid the delay.
sprung
1
$ printf '\nput b 3\n\n\n' | etcdctl txn >/dev/null; sleep 0.1; etcdctl put b 4; sleep 0.1
sprung
OK
# A held answer comes late. One that dies with its member leaves the write in place.
$ sim trap m1 before-answer --for 0.3 --count 2; etcdctl --command-timeout=200ms put d 1; etcdctl put d 2
Error: context deadline exceeded
OK
$ sim trap m1 before-answer --key d --crash; etcdctl put d 3
Error: rpc error: code = Unavailable desc = error reading from server: EOF
[1]
$ sim start m1; sleep 5; sim elect m1; etcdctl get d --print-value-only
3
# A trap waits through a restart, and can catch a snapshot.
$ sim crash m3; for i in {1..12}; do etcdctl put k$i v; done | wc -l
12
$ sim trap m3 before-snapshot --crash; sim trap m3 after-snapshot; sim start m3; sleep 1; sim pause m3
sim pause: m3 is crashed; `sim start m3` brings it back
[1]
$ sim start m3; sleep 1; sim logs m3 | grep -o 'trap at.*'; sim trap m3 --clear; sleep 8; etcdctl --endpoints=m3 get k12 --print-value-only
trap at before-snapshot: crash
trap at after-snapshot: hold
v
$ sim trap m2 before-commit --run 'echo before'; sim trap m2 after-commit --run 'crash m2'; etcdctl put f 1; sleep 0.3; sim pause m2
OK
before
sim pause: m2 is crashed; `sim start m2` brings it back
[1]
# A bursty link starts cut, and is whole in turn.
$ sim link m1 m3 --burst 500ms/300ms; etcdctl --command-timeout=200ms put g 1; sleep 0.35; etcdctl --command-timeout=150ms put g 2; sleep 0.25; etcdctl --command-timeout=200ms put g 3
Error: context deadline exceeded
OK
Error: context deadline exceeded
[1]
$ sim heal; sim start m2; sleep 5; sim check
ok
$ sim chaos --for 8 --every 1 --dry-run
sim at 44.550 disk m3 --stall 6280ms
sim at 44.634 isolate m2
sim at 44.982 heal m2
sim at 46.482 disk m1 --latency 241ms
sim at 46.508 disk m1 --restore
sim at 47.716 link m1 m3 --burst 2301ms/81ms
sim at 49.207 crash m2
sim at 50.830 link m1 m3 --restore
sim at 50.830 start m2
sim at 50.833 heal m1,m2,m3
$ sim trap --help
sim trap: hold or crash a member at a point in its work
usage: sim trap MEMBER [POINT]
      --after int    first let it pass this many times
      --clear        with no point: remove the traps, and let what is held go on
      --count int    act this many times (default 1)
      --crash        kill it there with SIGKILL
      --for string   hold it for this long, such as 2s
      --hold         keep it there until --release; this is the default, unless --run is given
      --key string   only at an entry that may write this key
      --release      with no point: let what is held go on, and keep the traps
      --run string   start this verb or shell line at the next millisecond
points:
  before-sync            new entries or a vote are in memory, and not yet on disk
  after-sync             they are on disk, and no peer has been told so
  before-apply           a committed entry is about to be applied
  after-apply            it has been applied to the store in memory
  before-commit          the store is about to be written to disk
  after-commit           the store is on disk
  before-answer          an answer is about to leave for a client
  before-snapshot        a snapshot has been received, and is not yet on disk
  after-snapshot         it has replaced the log and the store
  before-open-snapshot   a received snapshot's file is about to be renamed over the database
  after-open-snapshot    it has been, and the member still uses the old database
  after-compact-batch    a compaction has committed a full batch
  before-compact-finish  its full batches are done, and it is not yet marked as finished
  before-defrag-copy     a defragmentation has committed and locked the database
  before-defrag-rename   its copy is about to be renamed over the database
$ sim trap m1 2>&1 | head -1
sim trap: wrong arguments
$ sim trap m1 nowhere
sim trap: no point is named "nowhere"; `sim trap --help` lists them
[1]
$ sim trap m9 before-sync
sim trap: no member is named "m9"; there are m1, m2, m3
[1]
$ sim trap m1 before-sync --crash --for 1
sim trap: a trap either holds or crashes; to do both, add --run with `sleep` and `sim crash` to a hold
[1]
$ sim trap m1 before-commit --key a
sim trap: before-commit is not about one entry, so it takes no --key
[1]
$ sim trap m1 before-sync --count 0
sim trap: --count must be from 1 to 1000
[1]
$ sim trap m1 before-sync --run 'if'
sim trap: if: syntax error: `if` must be followed by a statement list
[1]
$ sim trap m1 --release
sim trap: nothing is held there; --clear removes a trap that has not been reached
[1]
$ sim trap m1 --release --crash
sim trap: --release and --clear take no other flag
[1]
$ sim disk m1 --stall 0
sim disk: --stall must be more than 0
[1]
$ sim disk m1 --latency 200
sim disk: a latency of 3m20s is over the limit of 1m0s; a bare number is seconds
[1]
$ sim disk m1 --stall soon
sim disk: --stall: invalid time interval "soon"; write it like 2, 0.5 or 250ms
[1]
$ sim link m1 m2 --burst 2s
sim link: a burst of "2s" is not DOWN/UP, two times of at least 10ms, such as 2s/200ms
[1]
$ sim chaos --faults wipe
sim chaos: no kind of fault is named "wipe"; there are crash, pause, partition, link, disk, trap
[1]
$ sim chaos --every 1ms
sim chaos: a fault every 1ms for 30s is more than 1000 faults
[1]
$ sim cluster consul --strict-reconfig-check
sim cluster: --strict-reconfig-check is a setting of etcd, not of consul
[1]
