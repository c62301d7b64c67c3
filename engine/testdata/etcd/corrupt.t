# The leader takes itself to be right, and passes over a member that is behind its revision.
$ sim cluster etcd --version 3.6.17 --corrupt-check-time 3s; sim elect m2
$ for v in x y z; do etcdctl put key $v; done | grep -c OK; etcdctl compact 4
3
compacted revision 4
$ printf '\nput other 1\nget key --rev=3\n\n\n' | etcdctl txn
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ etcdctl put more 1; sleep 10; etcdctl alarm list
OK
$ sim logs m2 | grep 'finished peer corruption check' | tail -1
*finished peer corruption check* (glob)
# Once the odd member leads, it accuses a good one.
$ sim elect m1; sleep 7; etcdctl alarm list
memberID:443629905751424238  alarm:CORRUPT
$ etcdctl put more 2
Error: etcdserver: corrupt cluster
[1]
$ etcdctl get key --print-value-only
z
$ etcdctl endpoint health
127.0.0.1:2379 is unhealthy: failed to commit proposal: Active Alarm(s): CORRUPT
Error: unhealthy cluster
[1]
