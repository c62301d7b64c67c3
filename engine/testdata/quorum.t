# Without a quorum, commands fail as they do on real etcd 3.7.4, and after as long.
$ sim elect m2
$ etcdctl put a 1
OK
$ sim crash m2 m3
$ time etcdctl put early 1 --command-timeout=15s
Error: etcdserver: request timed out

real	0m7.021s
[1]
$ time etcdctl put late 1
Error: context deadline exceeded

real	0m5.020s
[1]
$ time etcdctl put late 2 --command-timeout=15s
Error: context deadline exceeded

real	0m15.020s
[1]
$ etcdctl get a
Error: context deadline exceeded
[1]
$ etcdctl get a --consistency=s
a
1
$ printf '\nput t 1\n\n\n' | timeout 20 etcdctl txn
[124]
$ etcdctl member list
Error: context deadline exceeded
[1]
$ etcdctl member list --consistency=s | wc -l
3
$ etcdctl endpoint status | cut -d, -f9,14
 false, etcdserver: no leader
$ etcdctl endpoint health
127.0.0.1:2379 is unhealthy: failed to commit proposal: context deadline exceeded
Error: unhealthy cluster
[1]
$ etcdctl --endpoints=m2 endpoint status
Failed to get the status of endpoint 127.0.0.1:22379 (context deadline exceeded)
[1]
$ sim leader
sim leader: cluster etcd has no leader
[1]
$ sim start m2; sleep 8
$ etcdctl get "" --prefix
a
1
# A write that timed out at a lone leader commits when the quorum returns.
$ sim elect m1; sim crash m2
$ etcdctl put timed-out 1
Error: context deadline exceeded
[1]
$ sim logs m1 | grep -c 'stepped down to follower since quorum is not active' | grep -vx 0 | wc -l
1
$ sim start m2; sleep 8
$ etcdctl get timed-out --print-value-only
1
# A write passed to a leader that has just died is lost.
$ sim start m3; sleep 1; sim elect m2; sim crash m2
$ etcdctl put gone 1 --command-timeout=15s
Error: etcdserver: request timed out, possibly due to previous leader failure
[1]
$ etcdctl get gone
# A client tries its other endpoints.
$ etcdctl --endpoints=m2,m3 put b 1
OK
$ sim check
ok
