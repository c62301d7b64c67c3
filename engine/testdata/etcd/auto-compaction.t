# By age: every 10 s, the leader forgets what is more than 10 s old.
$ sim cluster etcd --auto-compaction-retention 10s
$ etcdctl put k old; etcdctl put k middle; sleep 15; etcdctl put k new
OK
OK
OK
$ etcdctl get k --rev 2 --print-value-only
old
$ sleep 8; etcdctl get k --rev 2
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ etcdctl get k --rev 3 --print-value-only
middle
# By revision: every five minutes, it keeps that many.
$ sim cluster etcd few --members r1 --auto-compaction-mode revision --auto-compaction-retention 2
$ export ETCDCTL_ENDPOINTS=r1; for i in 2 3 4 5 6; do etcdctl put k $i; done >/dev/null; sleep 290
$ etcdctl get k --rev 3 --print-value-only; sleep 10
3
$ etcdctl get k --rev 4 --print-value-only; etcdctl get k --rev 3
4
Error: etcdserver: mvcc: required revision has been compacted
[1]
$ sim cluster etcd bad --auto-compaction-mode weekly
sim cluster: --auto-compaction-mode is periodic or revision, not "weekly"
[1]
$ sim cluster etcd bad --auto-compaction-retention -1
sim cluster: --auto-compaction-retention must be hours, or a time from 1s such as 5m, not "-1"
[1]
$ sim cluster etcd bad --auto-compaction-mode revision --auto-compaction-retention 1h
sim cluster: --auto-compaction-retention must be a number of revisions in that mode
[1]
$ sim check
ok
