# A full database refuses writes until it is compacted, defragmented and disarmed.
$ sim cluster etcd --quota-backend-bytes 1000000
$ while head -c 100000 /dev/zero | etcdctl put blob > /dev/null; do :; done
Error: etcdserver: mvcc: database space exceeded
$ etcdctl alarm list
memberID:13195394291058371180  alarm:NOSPACE
$ etcdctl --endpoints=m2 put small 1; etcdctl lease grant 10
Error: etcdserver: mvcc: database space exceeded
Error: failed to grant lease (etcdserver: mvcc: database space exceeded)
[1]
$ etcdctl endpoint health
127.0.0.1:2379 is unhealthy: failed to commit proposal: Active Alarm(s): NOSPACE
Error: unhealthy cluster
[1]
$ etcdctl get blob --keys-only | head -1; etcdctl del blob
blob
1
$ etcdctl compact $(etcdctl get blob -w fields | grep '"Revision"' | cut -d' ' -f3)
compacted revision * (glob)
# Compaction frees pages, but the file keeps its size.
$ etcdctl alarm disarm; head -c 100000 /dev/zero | etcdctl put blob
memberID:13195394291058371180  alarm:NOSPACE
Error: etcdserver: mvcc: database space exceeded
[1]
$ etcdctl defrag --cluster
Finished defragmenting etcd member[http://127.0.0.1:32379]. took * (glob)
Finished defragmenting etcd member[http://127.0.0.1:22379]. took * (glob)
Finished defragmenting etcd member[http://127.0.0.1:2379]. took * (glob)
# The alarm outlives its cause, and a restart. So does the defragmentation.
$ sim crash m1 m2 m3; sim start m1 m2 m3; sleep 8; etcdctl put small 1
Error: etcdserver: mvcc: database space exceeded
[1]
$ etcdctl alarm disarm; head -c 100000 /dev/zero | etcdctl put blob; sim check
memberID:13195394291058371180  alarm:NOSPACE
OK
ok
